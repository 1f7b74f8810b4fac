(class_declaration declaration_kind: ["class" "actor"] name: (_) @name) @class
(class_declaration declaration_kind: "struct" name: (_) @name) @struct
(class_declaration declaration_kind: "enum" name: (_) @name) @enum
((class_declaration declaration_kind: "extension" name: (_) @name) @extension (#set! declaration))
(protocol_declaration name: (_) @name) @interface
(typealias_declaration name: (type_identifier) @name) @type
((associatedtype_declaration name: (type_identifier) @name) @type (#set! declaration))
(enum_entry name: (simple_identifier) @name) @enumerator

(function_declaration "func" . _ @name) @function
((protocol_function_declaration "func" . _ @name) @function (#set! declaration))
(init_declaration "init" @name) @method
(deinit_declaration "deinit" @name) @method
(subscript_declaration "subscript" @name) @method
(macro_declaration (simple_identifier) @name) @macro

(source_file (property_declaration (value_binding_pattern "let") name: (pattern (simple_identifier) @name)) @constant)
(property_declaration name: (pattern [(simple_identifier) @name (pattern (simple_identifier) @name)])) @variable
((protocol_property_declaration name: (pattern (simple_identifier) @name)) @field (#set! declaration))
(statements) @local

(import_declaration (identifier) @import)

[(comment) (multiline_comment) (line_string_literal) (multi_line_string_literal) (raw_string_literal)] @text

; A function that does not parse.
(ERROR "func" . (simple_identifier) @name @function)
