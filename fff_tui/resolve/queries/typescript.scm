; Definitions
(abstract_class_declaration name: (_) @name) @class
[(class_declaration (class_heritage [(extends_clause) @base (implements_clause (_) @base)]))
 (abstract_class_declaration (class_heritage [(extends_clause) @base (implements_clause (_) @base)]))
 (class (class_heritage [(extends_clause) @base (implements_clause (_) @base)]))]
(extends_clause value: (_) @generic)
(extends_clause type_arguments: (type_arguments (_) @type_argument))
(interface_declaration name: (_) @name) @interface
(interface_declaration (extends_type_clause type: (_) @base))
(interface_declaration body: (interface_body [(call_signature) (construct_signature)] @signature))
(interface_declaration body: (interface_body (index_signature type: (_) @indexed)))
(object_type) @interface
(object_type [(call_signature) (construct_signature)] @signature)
(type_alias_declaration name: (_) @name value: (_) @value) @type @scope
(enum_declaration name: (_) @name) @enum
(enum_body name: (_) @name) @constant
(enum_assignment name: (_) @name) @constant
[(internal_module name: (identifier) @name) (module name: (identifier) @name)] @module @scope
[(internal_module body: (_) @transparent) (module body: (_) @transparent)]
(type_parameter name: (_) @name) @type_parameter
(type_parameter constraint: (constraint (_) @base))
(type_parameter !constraint value: (default_type (_) @base))
[(infer_type . (type_identifier) @name) (mapped_type_clause name: (_) @name)] @type_parameter
[(conditional_type) (index_signature)] @scope
(index_signature name: (_) @parameter)

[(function_signature name: (_) @name) (method_signature name: (_) @name) (abstract_method_signature name: (_) @name)
 (call_signature) (construct_signature) (function_type) (constructor_type)] @function
(method_signature "get" name: (_) @as_getter)
[(function_declaration return_type: (_) @returns) (function_expression return_type: (_) @returns)
 (arrow_function return_type: (_) @returns) (method_definition return_type: (_) @returns)
 (function_signature return_type: (_) @returns) (method_signature return_type: (_) @returns)
 (abstract_method_signature return_type: (_) @returns) (call_signature return_type: (_) @returns)
 (function_type return_type: (_) @returns) (generator_function_declaration return_type: (_) @returns)
 (construct_signature type: (_) @returns) (constructor_type type: (_) @returns)]

[(public_field_definition name: (_) @name) (property_signature name: (_) @name)] @field
[(public_field_definition type: (_) @type) (property_signature type: (_) @type) (variable_declarator type: (_) @type)]
(public_field_definition value: (_) @value)
((required_parameter pattern: (this)) @_parameter (#set! receiver))
[(required_parameter pattern: (_) @pattern) (optional_parameter pattern: (_) @pattern)] @parameter
([(required_parameter [(accessibility_modifier) "readonly"]) (optional_parameter [(accessibility_modifier) "readonly"])]
  @_parameter (#set! is_also_field))
((optional_parameter) @_parameter (#set! optional))
[(required_parameter type: (_) @type) (optional_parameter type: (_) @type) (required_parameter value: (_) @value)]
(import_require_clause (identifier) @name source: (string (_) @source)) @import

; Types and expressions
(nested_type_identifier module: (_) @object name: (_) @property @inner)
(nested_identifier object: (_) @object property: (_) @property @inner)
(generic_type name: (_) @generic type_arguments: (type_arguments (_) @type_argument))
[(call_expression type_arguments: (type_arguments (_) @type_argument))
 (new_expression type_arguments: (type_arguments (_) @type_argument))]
((array_type (_) @type_argument) (#set! builtin "Array"))
(tuple_type) @tuple
(lookup_type . (_) @indexes (literal_type (string (string_fragment) @index)))
[(type_annotation (_) @inner) (parenthesized_type (_) @inner) (readonly_type (_) @inner) (type_query (_) @inner)
 (union_type (_) @inner) (intersection_type (_) @inner) (non_null_expression (_) @inner)
 (conditional_type consequence: (_) @inner alternative: (_) @inner)]
(as_expression . (_) @value (_) @type @instance .)
(as_expression . (_) @inner "const")
(satisfies_expression . (_) @value @inner (_) @type .)
(this_type) @self
((predefined_type) @_name (#eq? @_name "string") (#set! builtin "string"))
((predefined_type) @_name (#eq? @_name "number") (#set! builtin "number"))
((predefined_type) @_name (#eq? @_name "boolean") (#set! builtin "boolean"))
(switch_statement value: (_ (member_expression object: (identifier) @tested property: (_) @tag))
  body: (switch_body (switch_case) @then))
(switch_case value: (_) @tag_value)
(if_statement condition: (_ (binary_expression left: (member_expression object: (identifier) @tested property: (_) @tag)
  "===" right: (_) @tag_value)) consequence: (_) @then)
(class_body (public_field_definition "static") @static)
