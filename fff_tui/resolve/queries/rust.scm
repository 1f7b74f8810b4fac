; Definitions
[(block) (match_arm) (while_expression) (if_expression)] @scope
(if_expression alternative: (_) @outside)
(struct_item name: (_) @name) @struct
(union_item name: (_) @name) @union
(enum_item name: (_) @name) @enum
((enum_variant name: (_) @name) @enumerator (#set! variant))
[(struct_item body: (ordered_field_declaration_list type: (_) @item))
 (enum_variant body: (ordered_field_declaration_list type: (_) @item))]
(trait_item name: (_) @name) @trait
(trait_item bounds: (trait_bounds (_) @base))
(impl_item type: (_) @owner) @extension
(impl_item trait: (_) @base)
(type_item name: (_) @name type: (_) @value) @type @scope
(associated_type name: (_) @name) @type
(associated_type bounds: (trait_bounds (_) @base))
(type_parameter name: (_) @name) @type_parameter
(type_parameter bounds: (trait_bounds (_) @base))
(where_predicate left: (_) @bounded bounds: (trait_bounds (_) @base))
[(const_item name: (_) @name type: (_) @type) (static_item name: (_) @name type: (_) @type)
 (const_parameter name: (_) @name type: (_) @type)] @constant
(field_declaration name: (_) @name type: (_) @type) @field
((mod_item name: (_) @name body: (_)) @module @scope (#set! closed))
(mod_item name: (_) @name) @module
(macro_definition name: (_) @name) @macro
(macro_rule right: (_) @embedded)

[(function_item name: (_) @name) (function_signature_item name: (_) @name) (closure_expression) (function_type)] @function
[(function_item return_type: (_) @returns) (function_signature_item return_type: (_) @returns)
 (closure_expression return_type: (_) @returns) (function_type return_type: (_) @returns)]
(closure_expression body: (_) @result)
([(self_parameter) (parameter pattern: (self))] @_parameter (#set! receiver))
(parameter pattern: (_) @pattern type: (_) @type) @parameter
(closure_parameters [(identifier) (tuple_pattern) (reference_pattern) (mut_pattern) (struct_pattern)] @parameter)

((let_declaration pattern: (_) @pattern) @variable (#set! type_may_be_inferred))
[(let_declaration type: (_) @type) (let_declaration value: (_) @value)]
(let_condition pattern: (_) @pattern value: (_) @value) @variable
((for_expression pattern: (_) @pattern value: (_) @value) @variable @scope (#set! via "Item"))
(match_expression value: (_) @switched)
((match_pattern . (_) @pattern) @variable (#set! takes_switched))
[(tuple_pattern) (tuple_type) (tuple_expression)] @tuple
[(slice_pattern (_) @pattern) (or_pattern (_) @pattern) (ref_pattern (_) @pattern) (mut_pattern (_) @pattern .)
 (reference_pattern (_) @pattern .) (captured_pattern (_) @pattern)]
((tuple_struct_pattern type: (_) @variant (_) @pattern) (#set! positional))
(struct_pattern type: (_) @variant (field_pattern) @pattern)
(field_pattern name: (field_identifier) @key pattern: (_) @pattern)
(field_pattern name: (shorthand_field_identifier) @key @pattern)

; Imports
(use_declaration argument: [(identifier) @name (scoped_identifier name: (_) @name)]) @import
(use_list [(identifier) @name (scoped_identifier name: (_) @name)]) @import
(scoped_use_list path: [(identifier) @name (scoped_identifier name: (_) @name)] list: (use_list (self))) @import
(scoped_use_list path: (_) @prefix list: (_) @prefixed)
(scoped_use_list path: [(identifier) @as_type (scoped_identifier name: (_) @as_type)])
(use_as_clause path: [(identifier) @written @as_any (scoped_identifier name: (_) @written @as_any)] alias: (_) @name) @import
[(extern_crate_declaration name: (_) @source alias: (_) @name) (extern_crate_declaration name: (_) @source @name !alias)] @import
(use_wildcard) @wildcard
(use_wildcard [(identifier) @as_type (scoped_identifier name: (_) @as_type) (super) (crate) (self)] @inner)
((crate) @_keyword (#set! module "crate"))
((metavariable) @_keyword (#eq? @_keyword "$crate") (#set! module "crate"))
((super) @_keyword (#set! module "super"))

; Types and expressions
[(scoped_identifier path: (_) @object name: (_) @property @inner)
 (scoped_type_identifier path: (_) @object name: (_) @property @inner)]
[(scoped_identifier !path name: (_) @bare @inner) (scoped_type_identifier !path name: (_) @bare @inner)]
[(scoped_identifier path: [(identifier) @as_type (scoped_identifier name: (_) @as_type) (self) @own_module])
 (scoped_type_identifier path: [(identifier) @as_type (scoped_identifier name: (_) @as_type) (self) @own_module])
 (scoped_use_list path: (self) @own_module)]
(call_expression function: [(field_expression field: (_) @as_method)
  (generic_function function: (field_expression field: (_) @as_method))])
(field_expression value: (_) @object field: (field_identifier) @property @inner @as_field)
(field_expression value: (_) @indexes field: (integer_literal) @index)
(call_expression function: (_) @callee)
[(generic_type type: (_) @generic) (generic_type_with_turbofish type: (_) @generic) (generic_function function: (_) @generic)]
[(generic_type type_arguments: (type_arguments [(_type) (type_binding)] @type_argument))
 (generic_type_with_turbofish type_arguments: (type_arguments (_type) @type_argument))
 (generic_function type_arguments: (type_arguments (_type) @type_argument))]
(type_binding name: (_) @argument_name type: (_) @inner)
(struct_expression name: (_) @type @instance body: (_) @value)
(field_initializer field: (_) @key value: (_) @keyed)
(type_cast_expression type: (_) @instance)
[(reference_type type: (_) @inner) (pointer_type type: (_) @inner) (dynamic_type trait: (_) @inner)
 (abstract_type trait: (_) @inner) (bounded_type (_) @inner) (bracketed_type (_) @inner) (qualified_type alias: (_) @inner)
 (reference_expression value: (_) @inner) (parenthesized_expression (_) @inner) (unsafe_block (_) @inner)
 (async_block (_) @inner) (block (_expression) @inner .) (if_expression consequence: (_) @inner)
 (higher_ranked_trait_bound type: (_) @inner) (unary_expression "*" (_) @inner)
 (match_expression body: (match_block (match_arm value: (_) @inner)))]
(block (expression_statement [(unsafe_block) (if_expression) (match_expression) (block)] @inner .) .)
((await_expression (_) @inner) (#set! via "Output?"))
((try_expression (_) @inner) (#set! via "Value"))
((index_expression . (_) @inner (range_expression)) (#set! via ""))
((index_expression . (_) @inner) (#set! via "Indexed"))
((array_type element: (_) @type_argument) (#set! builtin "Vec"))
((array_expression) @list (#set! builtin "Vec"))
((string_literal) @_literal (#set! builtin "str"))
(primitive_type) @primitive
(return_expression (_) @returned)
(self) @self
(macro_invocation macro: [(identifier) @as_macro (scoped_identifier name: (_) @as_macro)] (token_tree) @embedded)
[(line_comment) (block_comment) (doc_comment) (string_content)] @text
((string_content) @_text (#set! formats))
