(class name: [(constant) @name (scope_resolution scope: (_)? @container name: (_) @name)]) @class
(module name: [(constant) @name (scope_resolution scope: (_)? @container name: (_) @name)]) @module

(method name: (_) @name) @method
(singleton_method object: (_) @container name: (_) @name) @method
((alias name: [(simple_symbol) (identifier) (operator) (setter)] @name) @method (#set! after ":"))

; Calls that define methods, in Ruby itself, Rails, RSpec and Rake. Each pattern takes some 10 ms to compile.
((call method: (identifier) @callee arguments: (argument_list .
  [(simple_symbol) @name (string . (string_content) @name .) (pair key: [(simple_symbol) (hash_key_symbol)] @name)])) @method
  (#any-of? @callee "alias_method" "define_method" "define_singleton_method" "task" "multitask") (#set! after ":"))
((call method: (identifier) @callee arguments: (argument_list . (simple_symbol) @name . [(lambda) (call)])) @method
  (#eq? @callee "scope") (#set! after ":"))
((call method: (identifier) @callee arguments: (argument_list (_) . (simple_symbol) @name @method))
  (#match? @callee "^def_(instance_)?delegators$") (#set! after ":") (#set! declaration))
((call method: (identifier) @callee arguments: (argument_list [(simple_symbol) @name (string . (string_content) @name .)] @field))
  (#match? @callee "^(attr|(thread_)?[cm]?attr_(reader|writer|accessor)|class_attribute|delegate)$") (#set! after ":"))
((call !receiver method: (identifier) @callee
  arguments: (argument_list . [(simple_symbol) @name (pair key: (hash_key_symbol) @name value: [(hash) (array) (symbol_array)])])) @field
  (#match? @callee "^(has_(many|one)(_attached)?|(has_and_)?belongs_to(_many)?|(alias_)?attribute|enum|let!?|subject!?)$")
  (#set! after ":"))
((call receiver: (constant) @object method: (identifier) @callee arguments: (argument_list (simple_symbol) @name @field))
  (#any-of? @object "Struct" "Data") (#any-of? @callee "new" "define") (#set! after ":"))

((call method: (identifier) @callee arguments: (argument_list . [(string) (constant) (scope_resolution)] @name) block: (_)) @test
  (#match? @callee "^([fx]?(describe|context|it)|specify|feature|scenario|test|shared_(examples(_for)?|context))$")
  (#set! unquoted))

((assignment left: (constant) @name right: (call receiver: (constant) @object method: (identifier) @callee)) @class
  (#any-of? @object "Struct" "Data" "Class" "Module") (#any-of? @callee "new" "define"))
(assignment left: [(constant) @name (scope_resolution scope: (_) @container name: (_) @name)]) @constant
(assignment left: (left_assignment_list (constant) @name)) @constant
(operator_assignment left: (constant) @name) @constant
((assignment left: (global_variable) @name) @variable (#set! assignment))

((call method: (identifier) @callee arguments: (argument_list . (string) @import))
  (#any-of? @callee "require" "require_relative" "load"))

[(comment) (string) (heredoc_body) (regex)] @text
