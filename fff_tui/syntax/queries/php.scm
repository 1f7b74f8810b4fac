(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(trait_declaration name: (_) @name) @trait
(enum_declaration name: (_) @name) @enum
(enum_case name: (_) @name) @enumerator

(function_definition name: (_) @name) @function
(method_declaration name: (_) @name body: (_)) @method
((method_declaration name: (_) @name) @method (#set! declaration))

(const_element . (name) @name) @constant
((function_call_expression function: (_) @callee
  arguments: (arguments . (argument (_ . (string_content) @name .)))) @macro
  (#any-of? @callee "define" "\\define"))
(property_element name: (variable_name (name) @name)) @field
((property_promotion_parameter name: (variable_name (name) @name)) @field (#set! on_self))

(namespace_use_declaration
  (namespace_use_clause . [(qualified_name (name) @imported) (name) @imported] @import alias: (_)? @alias))
(namespace_use_declaration (namespace_name) @import
  body: (namespace_use_group (namespace_use_clause . (name) @imported alias: (_)? @alias)))
(require_expression [(string) (encapsed_string)] @import)
(require_once_expression [(string) (encapsed_string)] @import)
(include_expression [(string) (encapsed_string)] @import)
(include_once_expression [(string) (encapsed_string)] @import)

[(comment) (string) (encapsed_string) (heredoc) (nowdoc) (text)] @text
