; Also for C++. Macros and includes come from c_family.py, which removes them before the parse.

(function_definition declarator: (_) @declarator) @function
(struct_specifier name: (_) @declarator body: (_)) @struct
(union_specifier name: (_) @declarator body: (_)) @union
(enum_specifier name: (_) @declarator body: (_)) @enum
(enumerator name: (_) @name) @enumerator

(type_definition declarator: (_) @declarator) @type
(type_definition type: (_ !name body: (_) @owner) . declarator: (type_identifier) @name)

(field_declaration declarator: (_) @declarator) @field
((declaration (storage_class_specifier "extern") declarator: (_) @declarator) @variable (#set! declaration))
(declaration declarator: (_) @declarator) @variable
(compound_statement) @local

[(comment) (string_literal) (system_lib_string)] @text
