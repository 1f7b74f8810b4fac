(class_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(struct_declaration name: (_) @name) @struct
(interface_declaration name: (_) @name) @interface
(enum_declaration name: (_) @name) @enum
(enum_member_declaration name: (_) @name) @enumerator
(delegate_declaration name: (_) @name) @type
((namespace_declaration name: [(identifier) @name (qualified_name qualifier: (_) @container name: (_) @name)]) @module
  (#set! declaration))

(method_declaration name: (_) @name body: (_)) @method
((method_declaration name: (_) @name) @method (#set! declaration))
(constructor_declaration name: (_) @name) @method
(destructor_declaration name: (_) @name) @method
(operator_declaration "operator" @name) @method
(conversion_operator_declaration "operator" @name) @method
(indexer_declaration "this" @name) @method
(local_function_statement name: (_) @name) @function

(field_declaration (modifier "const") (variable_declaration (variable_declarator name: (_) @name) @constant))
(field_declaration (variable_declaration (variable_declarator name: (_) @name) @field))
(event_field_declaration (variable_declaration (variable_declarator name: (_) @name) @field))
(event_declaration name: (_) @name) @field
(property_declaration name: (_) @name) @field
(record_declaration (parameter_list (parameter name: (_) @name) @field))

(using_directive name: (_) @alias (qualified_name) @import)
(using_directive !name [(identifier) (qualified_name)] @import)

[(comment) (string_literal) (verbatim_string_literal) (raw_string_literal) (interpolated_string_expression)] @text
