; Shared by JavaScript and TypeScript.

; Definitions
[(statement_block) (for_statement) (switch_body) (class_static_block)] @scope
[(class_declaration name: (_) @name) (class)] @class
([(function_declaration name: (_) @name) (generator_function_declaration name: (_) @name)] @function (#set! own_this))
([(function_expression) (generator_function)] @function (#set! own_this))
(function_expression name: (_) @name)
((method_definition name: (_) @name) @function (#set! own_this))
(method_definition "get" name: (_) @as_getter)
(method_definition "set" name: (_) @as_overload)
(arrow_function) @function
(arrow_function parameter: (_) @parameter)
(arrow_function body: (expression) @result)

((variable_declarator name: (_) @pattern value: (call_expression function: (identifier) @_require
  arguments: (arguments (string (string_fragment) @source)))) @import (#eq? @_require "require"))
(variable_declarator name: (_) @pattern) @variable
((variable_declarator value: (_) @value) (#not-match? @value "^require\\([^)]*\\)$"))
(variable_declaration (variable_declarator) @hoisted)
((for_in_statement kind: _ left: (_) @pattern "of" right: (_) @value) @variable @scope (#set! via "__item__"))
(for_in_statement kind: _ left: (_) @pattern "in") @variable @scope
(catch_clause parameter: (_) @pattern) @variable @scope
(object_pattern (_) @pattern)
(pair_pattern key: (_) @key value: (_) @pattern)
(shorthand_property_identifier_pattern) @key
[(object_assignment_pattern left: (_) @pattern) (assignment_pattern left: (_) @pattern)]
((rest_pattern (_) @pattern) (#set! rest))
(array_pattern) @tuple

((object) @class (#set! literal))
(object (spread_element (_) @base))
(pair key: (property_identifier) @name @key value: (_) @value @keyed) @field
((shorthand_property_identifier) @name @field (#set! refers))

; Imports and exports
[(import_statement source: (string (_) @source)) (export_statement source: (string (_) @source))]
((import_clause (identifier) @name) @import (#set! imported "default"))
(namespace_import (identifier) @name) @import
[(import_specifier name: (_) @name @imported !alias) (import_specifier name: (_) @imported alias: (_) @name)] @import
[(export_specifier name: (_) @name @imported !alias) (export_specifier name: (_) @imported alias: (_) @name)] @export
(namespace_export (identifier) @name) @export
((export_statement "*" source: (_)) @wildcard (#set! reexport))
(export_statement declaration: (_) @exported)
(export_statement "default" @name [value: (_) @value declaration: (_ name: (_) @value)]) @export
((assignment_expression left: (member_expression object: (_) @_object property: (_) @name) right: (_) @value) @export
  (#match? @_object "^(module\\.)?exports$"))
((assignment_expression left: (member_expression object: (_) @_object property: (_) @name) right: (_) @value) @export
  (#eq? @_object "module") (#eq? @name "exports"))
((call_expression function: (_) @_require arguments: (arguments (string (string_fragment) @source)))
  (#any-of? @_require "require" "import"))

; Expressions
(member_expression object: (_) @object property: (_) @property @inner)
((call_expression function: (_) @callee) (#not-match? @callee "^(require|import)$"))
(new_expression constructor: (_) @callee)
((subscript_expression object: (_) @inner) (#set! via "__item__"))
((await_expression (_) @inner) (#set! via "__awaited__?"))
(parenthesized_expression (expression) @inner)
(ternary_expression consequence: (_) @inner alternative: (_) @inner)
(binary_expression left: (_) @inner operator: ["||" "??"] right: (_) @inner)
(binary_expression operator: "&&" right: (_) @inner)
(assignment_expression left: (_) @target right: (_) @assigned @inner)
(return_statement (_) @returned)
(this) @self
(super) @super
((array) @list (#set! builtin "Array"))
([(string) (template_string)] @_literal (#set! builtin "string"))
((number) @_literal (#set! builtin "number"))
([(true) (false)] @_literal (#set! builtin "boolean"))
[(comment) (string_fragment) (regex_pattern)] @text
(if_statement condition: (_ (binary_expression left: (identifier) @tested "instanceof" right: (_) @narrows_to))
  consequence: (_) @then)
(class_body (method_definition "static") @static)
