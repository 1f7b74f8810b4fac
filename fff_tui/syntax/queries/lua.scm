(function_declaration name: [(identifier) @name (dot_index_expression table: (_) @container field: (_) @name)]) @function
(function_declaration name: (method_index_expression table: (_) @container method: (_) @name)) @method
(assignment_statement
  (variable_list . name: [
    (identifier) @name
    (dot_index_expression table: (_) @container field: (_) @name)
    (bracket_index_expression table: (_) @container field: (string content: (_) @name))])
  (expression_list . value: (function_definition))) @function
(field name: [(identifier) @name (string content: (_) @name)] value: (function_definition)) @function
(field name: (identifier) @name value: (function_call arguments: (arguments (function_definition)))) @function

; A name for what another module defines.
((assignment_statement (variable_list . name: (identifier) @name)
  (expression_list . value: [(function_call name: (identifier) @callee)
                             (dot_index_expression table: (function_call name: (identifier) @callee))])) @variable
  (#eq? @callee "require") (#set! declaration))
((assignment_statement
  (variable_list name: [(identifier) @name (dot_index_expression table: (_) @container field: (_) @name)])) @variable
  (#set! assignment))
[(function_definition) (for_statement) (while_statement)] @local

((function_call name: (identifier) @callee arguments: (arguments . (string content: (_) @import)))
  (#eq? @callee "require"))

[(comment) (string)] @text
