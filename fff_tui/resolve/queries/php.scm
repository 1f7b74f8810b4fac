; Definitions. A namespace is no scope, so its classes are at the top of their file.
[(class_declaration name: (_) @name) (anonymous_class)] @class
(interface_declaration name: (_) @name) @interface
(trait_declaration name: (_) @name) @trait
(enum_declaration name: (_) @name) @enum
(enum_case name: (_) @name) @enumerator
; A trait's members come before those of the parent.
(_ body: (declaration_list (use_declaration [(name) (qualified_name)] @base)))
[(class_declaration (base_clause (_) @base)) (anonymous_class (base_clause (_) @base))
 (interface_declaration (base_clause (_) @base))]
[(class_declaration (class_interface_clause (_) @base)) (anonymous_class (class_interface_clause (_) @base))
 (enum_declaration (class_interface_clause (_) @base))]
[(method_declaration name: (_) @name) (function_definition name: (_) @name)] @function @isolated
[(anonymous_function) (arrow_function)] @function
[(method_declaration return_type: (_) @returns) (function_definition return_type: (_) @returns)]
((property_promotion_parameter name: (variable_name (name) @name)) @parameter (#set! is_also_field))
[(simple_parameter name: (_) @pattern) (variadic_parameter name: (_) @pattern)] @parameter
[(simple_parameter type: (_) @type) (property_promotion_parameter type: (_) @type)
 (property_declaration type: (_) @type)]
(property_declaration (property_element name: (_) @pattern)) @field
(const_element . (name) @name) @constant
[(assignment_expression left: [(variable_name) (list_literal)] @pattern right: (_) @value)
 (reference_assignment_expression left: (variable_name) @pattern) (static_variable_declaration name: (_) @pattern)
 (foreach_statement "as" . [(variable_name) (by_ref) (list_literal)] @pattern)
 (foreach_statement (pair (_) @pattern)) (catch_clause type: (_) @type name: (_) @pattern)] @variable
[(global_declaration (_) @pattern) (anonymous_function_use_clause (_) @pattern)] @outer
((variable_name (name) @pattern @inner @as_variable) (#not-eq? @inner "this"))
(by_ref (variable_name) @pattern)
(list_literal) @tuple
[(compound_statement) (colon_block) (case_statement) (default_statement) (catch_clause) (binary_expression)] @branch

; Types and expressions
((variable_name) @self (#eq? @self "$this"))
([(relative_scope) (named_type)] @self (#any-of? @self "self" "static"))
((relative_scope) @super (#eq? @super "parent"))
((named_type (name) @inner @as_type) (#not-match? @inner "^(self|static)$"))
[(optional_type (_) @inner) (union_type (_) @inner) (type_list (_) @inner) (parenthesized_expression (_) @inner)]
[(member_access_expression object: (_) @object name: (name) @property @inner @as_variable)
 (nullsafe_member_access_expression object: (_) @object name: (name) @property @inner @as_variable)
 (scoped_property_access_expression scope: (_) @object name: (variable_name (name) @property @inner))
 (class_constant_access_expression . (_) @object (name) @property @inner @as_constant .)
 (member_call_expression object: (_) @object name: (name) @property @callee @as_method)
 (nullsafe_member_call_expression object: (_) @object name: (name) @property @callee @as_method)
 (scoped_call_expression scope: (_) @object name: (name) @property @callee @as_method)
 (function_call_expression function: (name) @callee @as_method)]
(object_creation_expression . (name) @instance @as_type)
[(base_clause (name) @as_type) (class_interface_clause (name) @as_type) (use_declaration (name) @as_type)
 (class_constant_access_expression . (name) @as_type) (scoped_call_expression scope: (name) @as_type)
 (scoped_property_access_expression scope: (name) @as_type) (binary_expression "instanceof" right: (name) @as_type)
 (namespace_use_clause (qualified_name (name) @as_type) !alias)]
(argument name: (_) @keyword)
(if_statement
  condition: (_ (binary_expression left: (variable_name (name) @tested) "instanceof" right: (_) @narrows_to))
  body: (_) @then)
(name) @as_unknown
[(comment) (string_content) (nowdoc_string) (text)] @text
