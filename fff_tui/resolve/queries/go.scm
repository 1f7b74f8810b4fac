; Definitions
[(block) (if_statement) (for_statement) (expression_switch_statement) (type_switch_statement) (expression_case)
 (type_case) (default_case) (communication_case)] @scope
[(function_declaration body: (_) @transparent) (method_declaration body: (_) @transparent)
 (func_literal body: (_) @transparent)]
[(function_declaration name: (_) @name) (method_elem name: (_) @name) (func_literal) (function_type)] @function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name) @function
[(function_declaration result: (_) @returns) (method_declaration result: (_) @returns) (method_elem result: (_) @returns)
 (func_literal result: (_) @returns) (function_type result: (_) @returns)]
((parameter_list) @tuple (#set! collapses))
(parameter_declaration name: (_) @name) @parameter
(parameter_declaration type: (_) @type @instance)
((variadic_parameter_declaration name: (_)? @name type: (_) @type) @parameter (#set! many "slice"))

(type_spec name: (_) @name type: (struct_type) @base) @struct
(type_spec name: (_) @name type: (interface_type) @base) @interface
(type_spec name: (_) @name type: (_) @base) @class
(type_alias name: (_) @name type: (_) @value) @type
(type_parameter_declaration name: (_) @name type: (_) @base) @type_parameter
(struct_type) @struct
(struct_type (field_declaration_list (field_declaration !name type: (_) @base)))
(interface_type) @interface
(interface_type (type_elem (_) @base))
(field_declaration name: (_) @name type: (_) @type) @field
((field_declaration !name type: [(type_identifier) @name (qualified_type name: (_) @name)] @type) @field (#set! refers))

(const_spec name: (identifier) @name) @constant
(var_spec name: (identifier) @name) @variable
[(const_spec type: (_) @type) (var_spec type: (_) @type) (const_spec value: (_) @value) (var_spec value: (_) @value)]
(short_var_declaration left: (_) @pattern right: (_) @value) @variable
(receive_statement left: (_) @pattern ":=" right: (_) @value) @variable
((range_clause left: (_) @pattern ":=" right: (_) @value) @variable (#set! via "__range__"))
(type_switch_statement alias: (_) @pattern value: (_) @value) @variable
(type_switch_statement alias: (_ (_) @tested) (type_case) @then)
(type_case type: (_) @narrows_to)
((expression_list) @tuple (#set! collapses))
(labeled_statement label: (_) @name) @constant

; Imports
(import_spec name: (package_identifier) @name path: (_ (_) @source)) @import
(import_spec !name path: (_ (_) @name @path @source)) @import
(import_spec name: (dot) path: (_ (_) @source)) @wildcard

; Types and expressions
(selector_expression operand: (_) @object field: (_) @property @inner)
(qualified_type package: (_) @object name: (_) @property @inner)
(generic_type type: (_) @generic type_arguments: (type_arguments (_) @type_argument))
((call_expression function: (identifier) @_name arguments: (argument_list . (_) @instance))
  (#any-of? @_name "new" "make" "append"))
((call_expression function: (_) @callee) (#not-match? @callee "^(new|make|append)$"))
(composite_literal type: (_) @type @instance body: (_) @value)
(literal_value) @list
((keyed_element key: (literal_element (identifier) @key)) (#set! key_may_be_value))
(keyed_element value: (_) @keyed)
[(type_assertion_expression type: (_) @instance) (type_conversion_expression type: (_) @instance)]
[(pointer_type (_) @inner) (parenthesized_expression (_) @inner) (parenthesized_type (_) @inner) (type_elem (_) @inner)
 (literal_element (_) @inner) (type_constraint (_) @inner) (slice_expression operand: (_) @inner)
 (unary_expression operator: ["&" "*"] operand: (_) @inner)]
((unary_expression operator: "<-" operand: (_) @inner) (#set! via "__item__"))
((index_expression operand: (_) @generic index: (_) @type_argument) (#set! via "__item__"))
([(slice_type element: (_) @type_argument) (array_type element: (_) @type_argument)
  (implicit_length_array_type element: (_) @type_argument)] (#set! builtin "slice"))
((map_type key: (_) @type_argument value: (_) @type_argument) (#set! builtin "table"))
((channel_type value: (_) @type_argument) (#set! builtin "channel"))
(return_statement (_) @returned)
[(comment) (interpreted_string_literal_content) (raw_string_literal_content)] @text
