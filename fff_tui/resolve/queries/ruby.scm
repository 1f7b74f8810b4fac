; Definitions. A module without methods is only a namespace, which many files reopen: it is no scope.
(class name: [(constant) @name (scope_resolution name: (_) @as_unknown)]) @class
(module name: (constant) @name body: (_ [(method) (singleton_method) (singleton_class)])) @class
(module name: (scope_resolution)) @class
(module name: (_) @as_unknown)
([(class body: (_ (call !receiver method: (_) @_name arguments: (_ (_) @base))))
  (module body: (_ (call !receiver method: (_) @_name arguments: (_ (_) @base))))] (#eq? @_name "include"))
(class superclass: (_ (_) @base))
[(method name: (_) @name) (singleton_method object: (self) name: (_) @name) (singleton_method)] @function
(alias name: (_) @name) @function
((call !receiver method: (_) @_name arguments: (_ (simple_symbol) @name)) @field
  (#any-of? @_name "attr_reader" "attr_accessor"))
[(method) (singleton_method) (class) (module) (singleton_class)] @isolated
[(singleton_method) (singleton_class)] @static @opaque
[(block) (do_block) (lambda)] @scope
(lambda body: (_) @transparent @plain)
[(method_parameters (_) @parameter) (block_parameters (_) @parameter) (lambda_parameters (_) @parameter)]
[(optional_parameter name: (_) @pattern) (keyword_parameter name: (_) @pattern) (splat_parameter name: (_) @pattern)
 (hash_splat_parameter name: (_) @pattern) (block_parameter name: (_) @pattern)]
[(left_assignment_list) (destructured_left_assignment) (destructured_parameter) (rest_assignment)] @tuple
(assignment left: (constant) @name right: (_) @value) @constant
([(assignment left: (instance_variable) @name right: (_) @value)
  (operator_assignment left: (instance_variable) @name operator: "||=" right: (_) @value)]
  @field (#set! on_self) (#set! refers))
([(assignment left: [(identifier) (left_assignment_list)] @pattern) (operator_assignment left: (identifier) @pattern)
  (exception_variable (identifier) @name) (for pattern: (_) @pattern) (as_pattern name: (_) @name)
  (array_pattern [(identifier) (splat_parameter)] @pattern) (in_clause pattern: (identifier) @name)
  (keyword_pattern value: (identifier) @name) (keyword_pattern key: (hash_key_symbol) @name !value)]
  @variable (#set! reassigns))
(assignment left: (identifier) right: (call method: (identifier) @_name) @value (#eq? @_name "new"))
[(then) (else) (do) (do_block) (if_modifier) (unless_modifier) (binary) (conditional)] @branch

; Only in a method is `self` known to be an instance. A block may be run with any `self`, as by `instance_eval`.
[(class body: (_ (_) @opaque)) (module body: (_ (_) @opaque)) (block) @opaque (do_block) @opaque]
[(class body: (_ (method) @plain)) (module body: (_ (method) @plain))]
((call receiver: (_) method: (_) @_name block: (_) @plain)
  (#match? @_name "^(each.*|(flat_)?map!?|select!?|reject!?|find|(any|all|none)[?]|inject|reduce|tap|times|sort_by)$"))
[(class body: (_ (assignment) @static)) (module body: (_ (assignment) @static))]

; Expressions
(call receiver: (_) @object method: (_) @property)
((call receiver: (_) @instance method: (_) @_name) (#eq? @_name "new"))
(call !receiver method: (identifier) @as_callee)
[(assignment left: (call method: (_) @as_unknown)) (pair key: (hash_key_symbol) @as_unknown) (setter (_) @as_unknown)]
(scope_resolution scope: (_) @object name: (_) @property @inner)
(parenthesized_statements . (_) @inner .)
(self) @self
[(comment) (string_content) (heredoc_content)] @text
