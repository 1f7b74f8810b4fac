; What JavaScript and TypeScript share.

(class_declaration name: (_) @name) @class
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(method_definition name: [(property_identifier) @name (private_property_identifier) @name (string (_) @name)]) @method
(method_definition name: (computed_property_name) @name) @method

(variable_declarator name: (identifier) @name value: (class)) @class
(variable_declarator name: (identifier) @name
  value: [(arrow_function) (function_expression) (generator_function)]) @function
(pair key: [(property_identifier) @name (string (string_fragment) @name)]
  value: [(arrow_function) (function_expression) (generator_function)]) @method
(assignment_expression
  left: [(identifier) @name (member_expression object: (_) @container property: (_) @name)]
  right: [(arrow_function) (function_expression) (generator_function)]) @function
(class name: (_) @name) @class
(function_expression name: (_) @name) @function

; A function that a call wraps, as in `debounce(() => {})`. What `list.map(() => {})` returns is none.
([(pair key: [(property_identifier) @name (string (string_fragment) @name)]
  value: (call_expression function: [(identifier) @callee (member_expression object: (identifier) property: (_) @callee)]
    arguments: [
      (arguments . [(arrow_function) (function_expression) (generator_function)
                    (call_expression function: (identifier) arguments: (arguments . [(arrow_function) (function_expression)]))])
      (arguments . (string) . [(arrow_function) (function_expression)])])) @method
  (assignment_expression left: (member_expression object: [(identifier) (member_expression)] @container property: (_) @name)
  right: (call_expression function: [(identifier) @callee (member_expression object: (identifier) property: (_) @callee)]
    arguments: [
      (arguments . [(arrow_function) (function_expression) (generator_function)
                    (call_expression function: (identifier) arguments: (arguments . [(arrow_function) (function_expression)]))])
      (arguments . (string) . [(arrow_function) (function_expression)])])) @function]
  (#not-match? @callee "^((flatM|m)ap|filter|reduce|find.*|some|every|sort|from|replace.*|then|catch|set[TI].*|request[AI].*|create.*Server|on|subscribe)$"))
(pair key: (property_identifier) @name value: [
  (parenthesized_expression [(arrow_function) (function_expression)])
  (call_expression function: (member_expression object: (function_expression)))]) @method
((assignment_expression
  left: (member_expression object: (member_expression property: (_) @object) @container property: (_) @name)
  right: (call_expression)) @function
  (#eq? @object "prototype"))

; A name for what another module defines.
((variable_declarator name: (identifier) @name
  value: [(call_expression function: (identifier) @callee)
          (member_expression object: (call_expression function: (identifier) @callee))]) @variable
  (#eq? @callee "require") (#set! declaration))
(lexical_declaration kind: "const" (variable_declarator name: (identifier) @name) @constant)
(variable_declarator name: (identifier) @name) @variable
(export_statement (lexical_declaration (variable_declarator
  name: [(object_pattern [(shorthand_property_identifier_pattern) @name (pair_pattern value: (identifier) @name)
                          (object_assignment_pattern left: (_) @name) (rest_pattern (identifier) @name)
                          (pair_pattern value: [(assignment_pattern left: (identifier) @name)
                                                (object_pattern (shorthand_property_identifier_pattern) @name)])])
         (array_pattern [(identifier) @name (rest_pattern (identifier) @name) (assignment_pattern left: (identifier) @name)])]) @constant))
((variable_declarator
  name: [(object_pattern [(shorthand_property_identifier_pattern) @name (pair_pattern value: (identifier) @name)
                          (object_assignment_pattern left: (_) @name) (rest_pattern (identifier) @name)
                          (pair_pattern value: [(assignment_pattern left: (identifier) @name)
                                                (object_pattern (shorthand_property_identifier_pattern) @name)])])
         (array_pattern [(identifier) @name (rest_pattern (identifier) @name) (assignment_pattern left: (identifier) @name)])]) @constant
  (#set! declaration))
((assignment_expression left: [(member_expression object: (this) property: (_) @name)
                               (array_pattern (member_expression object: (this) property: (_) @name))]) @field
  (#set! assignment) (#set! on_self))
((assignment_expression left: (member_expression object: (_) @object property: (_) @name)) @variable
  (#any-of? @object "exports" "module.exports") (#set! assignment))

; Svelte's `$: doubled = count * 2`.
((labeled_statement label: (_) @label body: (expression_statement (assignment_expression left: (identifier) @name))) @variable
  (#eq? @label "$") (#set! assignment))

; `it("title", …)`, `describe.only("title", …)` and `test.each(rows)("title", …)`.
((call_expression function: (_) @callee arguments: (arguments . [(string) (template_string)] @name)) @test
  (#match? @callee "^([fx]?(describe|it|test)|context|suite|specify)(\\.(describe|only|skip|todo|concurrent|sequential|serial|parallel|fail(s|ing)?|fixme))*(\\.(each|for|skipIf|runIf)\\b|$)")
  (#set! unquoted))

(arrow_function body: (statement_block) @local)
(function_expression body: (_) @local)
(generator_function body: (_) @local)
[(for_statement) (for_in_statement) (class_static_block)] @local

(import_statement (import_clause [(identifier) @alias (namespace_import (identifier) @alias)]) source: (_) @import)
(import_statement
  (import_clause (named_imports (import_specifier name: (_) @imported alias: (_)? @alias))) source: (_) @import)
(import_statement . source: (_) @import)
(export_statement source: (_) @import)
((variable_declarator
  name: [(identifier) @alias (object_pattern (shorthand_property_identifier_pattern) @imported)]
  value: (call_expression function: (identifier) @callee arguments: (arguments (string) @import)))
  (#eq? @callee "require"))

[(comment) (string) (template_string) (regex)] @text

; A class or function that does not parse.
(ERROR "class" . (identifier) @name @class)
(ERROR "function" . (identifier) @name @function)
