(class_specifier name: (_) @declarator body: (_)) @class
(alias_declaration name: (_) @name) @type
(concept_definition name: (_) @name) @trait
((namespace_definition
  name: [(namespace_identifier) @name (nested_namespace_specifier (_) @container . (namespace_identifier) @name .)])
  @module (#set! declaration))

(raw_string_literal) @text
