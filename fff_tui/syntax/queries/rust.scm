(function_item name: (_) @name) @function
((function_signature_item name: (_) @name) @function (#set! declaration))
(macro_definition name: (_) @name) @macro

(struct_item name: (_) @name) @struct
(union_item name: (_) @name) @union
(enum_item name: (_) @name) @enum
(trait_item name: (_) @name) @trait
(type_item name: (_) @name) @type
((associated_type name: (_) @name) @type (#set! declaration))
(enum_variant name: (_) @name) @enumerator
(field_declaration name: (_) @name) @field
(const_item name: (_) @name) @constant
(static_item name: (_) @name) @variable

(mod_item name: (_) @name) @module
((impl_item type: [
  (type_identifier) @name
  (primitive_type) @name
  (scoped_type_identifier name: (_) @name)
  (generic_type type: [(type_identifier) @name (scoped_type_identifier name: (_) @name)])
  (reference_type type: [(type_identifier) @name (primitive_type) @name (generic_type type: (type_identifier) @name)])
  (dynamic_type trait: (type_identifier) @name)
  (array_type) @name
  (tuple_type) @name]) @extension (#set! declaration))

(macro_invocation (token_tree) @tokens)
(macro_rule right: (_) @tokens)

(use_declaration argument: [(identifier) @import (scoped_identifier path: (_) @import name: (_) @imported)])
(use_list (scoped_identifier path: (_) @import name: (_) @imported))
(scoped_use_list path: (_) @import
  list: (use_list [(identifier) @imported (self) (use_as_clause path: (identifier) @imported alias: (_) @alias)]))
(use_as_clause path: (scoped_identifier path: (_) @import name: (_) @imported) alias: (_) @alias)
(use_wildcard (_) @import)
(mod_item name: (_) @import !body)

[(line_comment) (block_comment) (string_literal) (raw_string_literal)] @text
