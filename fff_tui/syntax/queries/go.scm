(function_declaration name: (_) @name) @function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @container)) name: (_) @name) @method
((method_elem name: (_) @name) @method (#set! declaration))

(type_spec name: (_) @name type: (struct_type)) @struct
(type_spec name: (_) @name type: (interface_type)) @interface
(type_spec name: (_) @name) @type
(type_alias name: (_) @name) @type
(field_declaration (field_identifier) @name) @field

((const_spec (identifier) @name) @constant (#not-eq? @name "_"))
((var_spec (identifier) @name) @variable (#not-eq? @name "_"))
(func_literal) @local

(import_spec name: (package_identifier)? @alias path: (_) @import)

[(comment) (interpreted_string_literal) (raw_string_literal)] @text
