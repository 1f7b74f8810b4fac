; Definitions. A companion is no scope, so its members are those of its class.
[(block) (for_statement) (when_expression) (catch_block) (do_while_statement)] @scope
(do_while_statement (block) @transparent)
(class_declaration "interface" name: (_) @name) @interface
[(class_declaration name: (_) @name) (object_declaration name: (_) @name) (object_literal)] @class
[(class_declaration [(class_body) (enum_class_body)] @body) (object_declaration (class_body) @body)
 (object_literal (class_body) @body) (enum_entry (class_body) @body)]
[(class_declaration (delegation_specifiers (_) @base)) (object_declaration (delegation_specifiers (_) @base))
 (object_literal (delegation_specifiers (_) @base))]
(enum_entry (identifier) @name) @enumerator
(type_alias type: (_) @name) @type
(type_parameter (identifier) @name) @type_parameter
(function_declaration name: (_) @name) @function
(function_declaration (function_body) @body)
(function_declaration (function_value_parameters) [(user_type) (nullable_type)] @returns)
(function_declaration (function_value_parameters (parameter) @formal))
(function_value_parameters (parameter) @optional . "=")
((function_declaration (function_value_parameters (parameter_modifiers) @formal)) (#eq? @formal "vararg"))
((parameter_modifiers) @_word (#set! rest))
((function_value_parameters (parameter_modifiers) @_word . (parameter) @untyped) (#eq? @_word "vararg"))
[(secondary_constructor) (anonymous_function) (getter) (setter) (lambda_literal)] @function
(function_value_parameters (parameter) @parameter)
(parameter (identifier) @pattern (_) @type)
((class_parameter ["val" "var"] (identifier) @name) @field (#set! primary))
((class_parameter (identifier) @name . ":") @variable (#set! primary))
((class_parameter ":" . (_) @type) @_whole (#not-match? @_whole "vararg "))
[(setter (identifier) @parameter) (lambda_parameters (_) @parameter)]
(catch_block (identifier) @name (user_type) @type) @variable
[(property_declaration [(variable_declaration) (multi_variable_declaration)] @pattern)
 (for_statement [(variable_declaration) (multi_variable_declaration)] @pattern)
 (when_subject (variable_declaration) @pattern)] @variable
[(property_declaration "=" . (_) @value) (when_subject "=" . (_) @value) (for_statement "in" . (_) @outside)]
(variable_declaration (identifier) @pattern)
(variable_declaration ":" . (_) @type)
(multi_variable_declaration) @tuple

; An extension, and most lambdas, may have a receiver whose members are not known.
[(function_declaration [(user_type) (nullable_type) (function_type) (parenthesized_type)] @owner . "." name: (_))
 (property_declaration [(user_type) (nullable_type)] @owner . ".")
 (anonymous_function (user_type) @owner . ".")] @opaque
(lambda_literal) @opaque
((call_expression . [(identifier) @_name (navigation_expression (identifier) @_name .)
  (call_expression . [(identifier) @_name (navigation_expression (identifier) @_name .)])]
  (annotated_lambda (lambda_literal) @plain))
  (#any-of? @_name "let" "also" "use" "forEach" "forEachIndexed" "map" "mapNotNull" "flatMap" "filter" "any" "all"
   "none" "first" "firstOrNull" "find" "takeIf" "repeat" "require" "check" "synchronized" "withLock" "lazy"))

; Types and expressions
(user_type (identifier) @as_type)
(user_type . (identifier) @inner . (type_arguments)? .)
(user_type . (identifier) @object . (identifier) @property @inner .)
(navigation_expression . (_) @object ["." "?."] (identifier) @property @inner .)
(call_expression . (_) @callee (value_arguments) @arguments)
(call_expression . (call_expression) @inner @trailed . (annotated_lambda))
(call_expression . [(identifier) @as_callee (navigation_expression (identifier) @as_callee .)])
(value_argument . (identifier) @keyword . "=")
[(nullable_type (user_type) @inner) (parenthesized_expression (_) @inner) (unary_expression argument: (_) @inner "!!")
 (delegation_specifier [(user_type) @inner (_ . (user_type) @inner)])]
(as_expression right: (_) @instance)
[(qualified_identifier (identifier) @as_unknown) (infix_expression . (_) . (identifier) @as_unknown)
 (return_expression label: (_) @as_unknown) (this_expression (identifier) @as_unknown)
 (super_expression (identifier) @as_unknown) (function_type_parameters (parameter (identifier) @as_unknown))]
(import (qualified_identifier (identifier) @as_type @bare .) .)
((this_expression) @self (#eq? @self "this"))
((super_expression) @super (#eq? @super "super"))
[(line_comment) (block_comment)] @text
(string_content) @text
((string_literal (string_content) @_sign . (string_content) @embedded @first_word) (#eq? @_sign "$"))
