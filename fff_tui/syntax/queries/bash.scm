(function_definition name: (_) @name) @function
((command name: (_) @callee argument: [(word) (concatenation)] @name @macro)
  (#eq? @callee "alias") (#match? @name "^[^=$'\"]+=") (#set! until "="))

((variable_assignment name: (variable_name) @name) @variable (#set! assignment))
(command (variable_assignment)) @local

((command name: (_) @callee . argument: (_) @import) (#any-of? @callee "source" "."))

[(comment) (string) (raw_string) (heredoc_body)] @text

; A function whose body does not parse.
(program (command . name: (command_name) @name @function .) . (ERROR . "("))
