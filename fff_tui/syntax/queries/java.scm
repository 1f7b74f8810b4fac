(class_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(annotation_type_declaration name: (_) @name) @interface
(enum_declaration name: (_) @name) @enum
(enum_constant name: (_) @name) @enumerator

(method_declaration name: (_) @name body: (_)) @method
((method_declaration name: (_) @name) @method (#set! declaration))
(annotation_type_element_declaration name: (_) @name) @method
(constructor_declaration name: (_) @name) @method
(compact_constructor_declaration name: (_) @name) @method

(field_declaration (modifiers "static" "final") declarator: (variable_declarator name: (_) @name) @constant)
(constant_declaration declarator: (variable_declarator name: (_) @name) @constant)
(field_declaration declarator: (variable_declarator name: (_) @name) @field)
(record_declaration parameters: (formal_parameters (formal_parameter name: (_) @name) @field))

(import_declaration (scoped_identifier) @import (asterisk))
(import_declaration "static" (scoped_identifier scope: (_) @import name: (_) @imported) .)
(import_declaration (scoped_identifier name: (_) @imported) @import .)

[(line_comment) (block_comment) (string_literal)] @text
