; Definitions
(class_specifier name: (type_identifier) @name body: (_)) @class
[(class_specifier (base_class_clause [(type_identifier) (template_type) (qualified_identifier)] @base))
 (struct_specifier (base_class_clause [(type_identifier) (template_type) (qualified_identifier)] @base))]
(alias_declaration name: (_) @name type: (_) @value) @type
((enum_specifier ["class" "struct"] name: (type_identifier) @name body: (_)) @enum (#set! scoped))
(function_definition declarator: [(function_declarator declarator: (qualified_identifier scope: (_) @owner))
  (_ (function_declarator declarator: (qualified_identifier scope: (_) @owner)))])
[(qualified_identifier name: (_) @pattern) (reference_declarator (_) @pattern) (structured_binding_declarator (_) @pattern)]
(optional_parameter_declaration type: (_) @type declarator: (_) @pattern default_value: (_) @value) @parameter
((for_range_loop type: (_) @type declarator: (_) @pattern right: (_) @value) @variable @scope (#set! via "value_type"))
[(if_statement) (catch_clause)] @scope
(lambda_expression) @function
(template_declaration parameters: (_) . (_) @templated)
[(type_parameter_declaration (type_identifier) @name) (optional_type_parameter_declaration name: (_) @name)] @type_parameter

; Types and expressions
(qualified_identifier scope: (_) @object name: [(identifier) (type_identifier)] @property @inner)
(qualified_identifier scope: (_) @object name: (template_type name: (_) @property) @inner)
(template_type name: (_) @generic arguments: (template_argument_list (_) @type_argument))
(new_expression type: (_) @instance)
((call_expression function: [(template_function name: (_) @_name arguments: (template_argument_list . (_) @instance))
  (qualified_identifier name: (template_function name: (_) @_name arguments: (template_argument_list . (_) @instance)))])
  (#match? @_name "_cast$|^make_(unique|shared)$"))
(this) @self
(raw_string_content) @text
(namespace_definition name: (_) @namespace)
