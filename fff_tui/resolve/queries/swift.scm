; Definitions
[(statements) (switch_entry) (catch_block) (if_statement) (while_statement) (for_statement)] @scope
((class_declaration declaration_kind: "extension" name: (_) @owner) @extension @opaque)
((class_declaration declaration_kind: "struct" name: (_) @name) @struct (#set! partial))
((class_declaration declaration_kind: "enum" name: (_) @name) @enum (#set! partial))
((class_declaration declaration_kind: ["class" "actor"] name: (_) @name) @class (#set! partial))
((protocol_declaration name: (_) @name) @interface (#set! partial))
[(class_declaration (inheritance_specifier (user_type) @base))
 (protocol_declaration (inheritance_specifier (user_type) @base))]
(enum_entry name: (simple_identifier) @name) @constant
[(typealias_declaration name: (type_identifier) @name) (associatedtype_declaration name: (type_identifier) @name)] @type
(type_parameter (type_identifier) @name) @type_parameter
[(function_declaration "func" . (simple_identifier) @name)
 (protocol_function_declaration "func" . (simple_identifier) @name)] @function
[(function_declaration "->" . (_) @returns) (protocol_function_declaration "->" . (_) @returns)]
[(function_declaration (parameter) @formal) (protocol_function_declaration (parameter) @formal)]
[(function_declaration (parameter) @optional . "=") (protocol_function_declaration (parameter) @optional . "=")]
[(init_declaration) (subscript_declaration) (lambda_literal) (computed_property)] @function
(parameter . (simple_identifier) @label)
[(parameter (simple_identifier) @name . ":") (lambda_parameter name: (simple_identifier) @name)] @parameter
((parameter "...") @untyped (#set! rest))
[(parameter ":" (_) @type .) (lambda_parameter ":" (_) @type .)]
[(computed_setter (simple_identifier) @name) (willset_clause (simple_identifier) @name)
 (didset_clause (simple_identifier) @name)] @variable @scope
(capture_list_item name: (_) @name value: (_) @value) @variable
(protocol_property_declaration name: (_ bound_identifier: (_) @name) (type_annotation (_) @type)) @field
([(property_declaration name: (pattern bound_identifier: (_) @name)) (property_declaration name: (_ (pattern) @pattern))
  (if_statement bound_identifier: (_) @name) (guard_statement bound_identifier: (_) @name)
  (while_statement bound_identifier: (_) @name) (if_statement (pattern) @pattern) (guard_statement (pattern) @pattern)
  (while_statement (pattern) @pattern) (for_statement item: (_) @pattern) (catch_block error: (_) @pattern)]
  @variable (#set! chained))
((switch_pattern (pattern) @pattern) @variable (#match? @variable "(let|var) "))
[(property_declaration value: (_) @value) (property_declaration (type_annotation (_) @type))
 (if_statement "=" . (_) @value) (guard_statement "=" . (_) @value) (while_statement "=" . (_) @value)]
[(for_statement collection: (_) @outside) (if_statement (else) [(statements) (if_statement)] @outside)]
(guard_statement (statements) @unbound)
((pattern (simple_identifier) @pattern .) @_leaf (#match? @_leaf "^((let|var) )?\\w+$") (#set! positional))
((pattern (pattern) @pattern) (#set! positional))
(catch_block !error) @opaque  ; it has an `error` that is not written

; Types and expressions
(user_type . (type_identifier) @inner . (type_arguments)? .)
(user_type . (type_identifier) @object . (type_identifier) @property @inner .)
(navigation_expression target: (_) @object suffix: (_ suffix: (simple_identifier) @property @inner))
((call_expression . (_) @callee (call_suffix (value_arguments) @arguments)) (#match? @arguments "^[(]"))
(call_expression (call_suffix (lambda_literal) @trailing))
(call_expression . (call_expression) @trailed . (call_suffix . (lambda_literal)))
(call_expression . (_) @callee (call_suffix . (lambda_literal)))
((call_expression . [(simple_identifier) @as_callee_or_local (navigation_expression suffix: (_ (_) @as_method))]
  (call_suffix) @_suffix) (#not-match? @_suffix "^\\["))
(value_argument name: (_) @label)
[(optional_type wrapped: (_) @inner) (postfix_expression target: (_) @inner (bang)) (try_expression expr: (_) @inner)
 (await_expression expr: (_) @inner) (existential_type (_) @inner) (opaque_type (_) @inner)]
[(as_expression (as_operator) . (_) @instance) (constructor_expression constructed_type: (_) @instance)]
[(value_argument_label (_) @as_unknown) (parameter external_name: (_) @as_unknown) (identifier (_) @as_unknown)
 (tuple_type_item (simple_identifier) @as_unknown) (tuple_expression name: (_) @as_unknown)
 (enum_type_parameters (simple_identifier) @as_unknown) (call_suffix name: (_) @as_unknown)
 (pattern (simple_identifier) @as_unknown . ":")]
(self_expression) @self
(super_expression) @super
[(comment) (multiline_comment) (line_str_text) (multi_line_str_text) (raw_str_part) (raw_str_end_part)] @text
