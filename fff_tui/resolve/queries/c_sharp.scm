; Definitions. A namespace is no scope, so its types are at the top of their file.
[(block) (for_statement) (using_statement) (fixed_statement) (catch_clause) (switch_body) (switch_expression_arm)
 (while_statement) (query_expression) (arrow_expression_clause) (switch_section)] @scope
[(class_declaration name: (_) @name) (record_declaration name: (_) @name)] @class
(struct_declaration name: (_) @name) @struct
(interface_declaration name: (_) @name) @interface
(enum_declaration name: (_) @name) @enum
(enum_member_declaration name: (_) @name) @enumerator
(delegate_declaration name: (_) @name) @type @scope
([(class_declaration (modifier) @_word) (struct_declaration (modifier) @_word) (record_declaration (modifier) @_word)]
  @part (#eq? @_word "partial") (#set! partial))
[(class_declaration (base_list (_) @base)) (struct_declaration (base_list (_) @base))
 (record_declaration (base_list (_) @base)) (interface_declaration (base_list (_) @base))]
(type_parameter name: (_) @name) @type_parameter
(method_declaration returns: (_) @returns name: (_) @name) @function
(method_declaration (explicit_interface_specifier) @owner @outside)
(local_function_statement type: (_) @returns name: (_) @name) @function
(constructor_declaration name: (_) @name) @constructor
[(lambda_expression) (anonymous_method_expression) (accessor_declaration) (indexer_declaration) (operator_declaration)
 (conversion_operator_declaration)] @function
(lambda_expression parameters: (implicit_parameter) @parameter)
[(method_declaration parameters: (_ [(parameter) (array_type)] @formal))
 (local_function_statement parameters: (_ [(parameter) (array_type)] @formal))]
(parameter name: (_) @name) @parameter
(parameter type: (_) @type)
[(class_declaration (parameter_list (parameter) @member)) (struct_declaration (parameter_list (parameter) @member))
 (record_declaration (parameter_list (parameter) @member))]
(parameter "=") @optional
((parameter (modifier) @_word) @optional (#eq? @_word "this"))
((parameter_list type: (array_type) @type name: (_) @name) @parameter (#set! chained))
((array_type) @_type (#set! rest))
[(field_declaration (variable_declaration) @pattern) (event_field_declaration (variable_declaration) @pattern)] @field
[(property_declaration type: (_) @type name: (_) @name) (event_declaration type: (_) @type name: (_) @name)] @field
(property_declaration (explicit_interface_specifier) @owner)
(local_declaration_statement (variable_declaration) @pattern) @variable
[(for_statement (variable_declaration) @pattern) (using_statement (variable_declaration) @pattern)
 (fixed_statement (variable_declaration) @pattern) (foreach_statement left: (_) @pattern)] @variable
(foreach_statement right: (_) @outside) @scope
(foreach_statement type: (_) @type)
(variable_declaration type: (_) @type (variable_declarator) @pattern)
(variable_declarator . (identifier) @pattern)
(variable_declarator "=" (_) @value)
[(declaration_expression type: (_) @type name: (_) @name) (declaration_pattern type: (_) @type name: (_) @name)
 (catch_declaration type: (_) @type name: (_) @name) (recursive_pattern name: (_) @name) (from_clause name: (_) @name)
 (parenthesized_variable_designation name: (_) @name) (let_clause name: (_) @name) (join_clause name: (_) @name)
 (query_expression name: (_) @name) (join_into_clause (identifier) @name)] @variable

; Types and expressions
[(_ type: [(identifier) @as_type (generic_name (identifier) @as_type) (qualified_name name: (identifier) @as_type)])
 (method_declaration returns: (identifier) @as_type) (type_argument_list (identifier) @as_type)
 (base_list (identifier) @as_type) (as_expression right: (identifier) @as_type)
 (qualified_name qualifier: (identifier) @as_type) (explicit_interface_specifier (identifier) @as_type)]
[(member_access_expression expression: _ @object name: [(identifier) @property (generic_name (identifier) @property)])
 (qualified_name qualifier: (_) @object name: [(identifier) @property (generic_name (identifier) @property)])]
[(member_access_expression name: (_) @inner) (qualified_name name: (_) @inner) (nullable_type type: (_) @inner)
 (parenthesized_expression (_) @inner) (postfix_unary_expression (_) @inner)
 (primary_constructor_base_type . (_) @inner)]
(conditional_access_expression condition: (_) @object [(member_binding_expression name: (identifier) @property)
  (invocation_expression function: (member_binding_expression name: (identifier) @property))])
(generic_name (identifier) @generic (type_argument_list (_) @type_argument))
(invocation_expression function: (_) @callee)
(invocation_expression function: [(identifier) @as_callee_or_local
  (member_access_expression name: [(identifier) @as_any (generic_name (identifier) @as_method)])])
[(object_creation_expression type: (_) @instance @variant) (cast_expression type: (_) @instance)
 (as_expression right: (_) @instance)]
(initializer_expression (assignment_expression left: (identifier) @key))
(argument name: (_) @keyword)
[(attribute_argument name: (_) @as_unknown) (attribute name: (_) @as_unknown) (subpattern . (identifier) @as_unknown)
 (with_initializer . (_) @as_unknown) (anonymous_object_creation_expression (identifier) @as_unknown . "=")
 (tuple_element name: (_) @as_unknown) (goto_statement (identifier) @as_unknown) (labeled_statement . (_) @as_unknown)
 (namespace_declaration name: (_) @as_unknown) (file_scoped_namespace_declaration name: (_) @as_unknown)]
((accessor_declaration body: (_ [(assignment_expression right: (_) @as_unknown)
  (_ (assignment_expression right: (_) @as_unknown))])) (#eq? @as_unknown "value"))
"this" @self
"base" @super
[(comment) (string_literal_content) (verbatim_string_literal) (raw_string_content) (string_content)] @text
