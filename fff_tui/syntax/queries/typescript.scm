(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(type_alias_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @enum
(enum_body [(property_identifier) @name @enumerator (enum_assignment name: (_) @name) @enumerator])
(internal_module name: [(identifier) @name (nested_identifier object: (_) @container property: (_) @name)]) @module
(module name: [(identifier) @name (string (_) @name)]) @module

((function_signature name: (_) @name) @function (#set! declaration))
((method_signature name: (_) @name) @method (#set! declaration))
((abstract_method_signature name: (_) @name) @method (#set! declaration))

(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)]) @method
(public_field_definition name: (_) @name) @field
(interface_body (property_signature name: (property_identifier) @name) @field)
(type_alias_declaration value: [
  (object_type (property_signature name: (property_identifier) @name) @field)
  (intersection_type (object_type (property_signature name: (property_identifier) @name) @field))])
((required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name) @field (#set! on_self))
((optional_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name) @field (#set! on_self))

(import_require_clause (identifier) @alias source: (_) @import)
