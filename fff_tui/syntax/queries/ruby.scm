(class name: [(constant) @name (scope_resolution scope: (_)? @container name: (_) @name)]) @class
(module name: [(constant) @name (scope_resolution scope: (_)? @container name: (_) @name)]) @module

(method name: (_) @name) @method
(singleton_method object: (_) @container name: (_) @name) @method
((alias name: (simple_symbol) @name) @method (#set! trim_start "1"))
(alias name: [(identifier) (operator) (setter)] @name) @method
((call method: (identifier) @callee arguments: (argument_list . (simple_symbol) @name)) @method
  (#any-of? @callee "alias_method" "define_method") (#set! trim_start "1"))
((call method: (identifier) @callee arguments: (argument_list (simple_symbol) @name @field))
  (#any-of? @callee "attr_reader" "attr_writer" "attr_accessor" "attr") (#set! trim_start "1"))

(assignment left: [(constant) @name (scope_resolution scope: (_) @container name: (_) @name)]) @constant
(assignment left: (left_assignment_list (constant) @name)) @constant
(operator_assignment left: (constant) @name) @constant
((assignment left: (global_variable) @name) @variable (#set! assignment))

((call method: (identifier) @callee arguments: (argument_list . (string) @import))
  (#any-of? @callee "require" "require_relative" "load"))

[(comment) (string) (heredoc_body) (regex)] @text
(interpolation) @code
