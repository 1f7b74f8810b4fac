; Definitions. A function that assigns without `local` may mean its caller's variable, so that defines nothing.
((function_definition name: (_) @name) @function (#set! global))
((declaration_command ["local" "declare" "typeset"] [(variable_name) (variable_assignment)] @pattern) @variable
  (#not-match? @variable "^\\w+ +-\\w*[gpfF]"))
(program [(variable_assignment) @parameter (declaration_command ["export" "readonly"] (variable_assignment) @parameter)
  (for_statement variable: (_) @parameter)])
(variable_assignment name: (variable_name) @pattern)
(variable_assignment value: (_) @value)

; Expressions
(command_name (word) @as_method)
(command (variable_assignment name: (_) @as_unknown))
(word) @as_unknown
[(comment) (string_content) (raw_string) (ansi_c_string) (heredoc_body) (heredoc_content)] @text
