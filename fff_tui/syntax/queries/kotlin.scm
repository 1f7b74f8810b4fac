(class_declaration "interface" name: (_) @name) @interface
(class_declaration (modifiers (class_modifier "enum")) name: (_) @name) @enum
(class_declaration name: (_) @name) @class
(object_declaration name: (_) @name) @class
(companion_object name: (_) @name) @class
(type_alias type: (_) @name) @type
(enum_entry (identifier) @name) @enumerator

(function_declaration name: (_) @name (function_body)) @function
((function_declaration name: (_) @name) @function (#set! declaration))
(secondary_constructor "constructor" @name) @method

(property_declaration (modifiers (property_modifier "const")) (variable_declaration (identifier) @name)) @constant
(property_declaration (variable_declaration (identifier) @name)) @variable
(class_parameter ["val" "var"] . (identifier) @name) @field
[(anonymous_initializer) (lambda_literal) (getter) (setter)] @local

(import (qualified_identifier (identifier) @imported .) @import (identifier) @alias)
(import (qualified_identifier) @import "*")
((import (qualified_identifier (identifier) @imported .) @import .) @statement (#not-match? @statement "[*]"))

[(line_comment) (block_comment) (string_literal) (multiline_string_literal)] @text

; A class or function whose body does not parse.
(ERROR "class" . (identifier) @name) @class
(ERROR "fun" . (identifier) @name @function)
