(class_definition name: (identifier) @name) @class
(function_definition name: (identifier) @name) @function
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)])) @type

(assignment left: (identifier) @name right: (lambda)) @function
((assignment left: [
  (identifier) @name
  (pattern_list [(identifier) @name (list_splat_pattern (identifier) @name) (tuple_pattern (identifier) @name)])
  (tuple_pattern [(identifier) @name (list_splat_pattern (identifier) @name) (tuple_pattern (identifier) @name)])
  (list_pattern [(identifier) @name (list_splat_pattern (identifier) @name)])]) @variable
  (#set! assignment))
((assignment left: [
  (attribute object: (identifier) @object attribute: (identifier) @name)
  (pattern_list [
    (attribute object: (identifier) @object attribute: (identifier) @name)
    (list_splat_pattern (attribute object: (identifier) @object attribute: (identifier) @name))
    (tuple_pattern (attribute object: (identifier) @object attribute: (identifier) @name))])
  (tuple_pattern (attribute object: (identifier) @object attribute: (identifier) @name))
  (list_pattern (attribute object: (identifier) @object attribute: (identifier) @name))]) @field
  (#eq? @object "self") (#set! assignment) (#set! on_self))

(import_statement name: [(dotted_name) @import (aliased_import name: (_) @import alias: (_) @alias)])
(import_from_statement module_name: (_) @import
  name: [(dotted_name) @imported (aliased_import name: (_) @imported alias: (_) @alias)])
(import_from_statement module_name: (_) @import (wildcard_import))

[(comment) (string)] @text

; A class or function that does not parse.
(ERROR "class" . (identifier) @name @class)
(ERROR "def" . (identifier) @name @function)
