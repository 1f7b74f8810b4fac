; Also for C++.

; Definitions
[(compound_statement) (for_statement)] @scope
(function_definition declarator: (_) @pattern) @function
(function_definition type: (_) @returns)
(function_definition body: (_) @transparent)
[(function_definition declarator: [(function_declarator parameters: (_) @parameters)
   (_ (function_declarator parameters: (_) @parameters))])
 (declaration declarator: (function_declarator parameters: (_) @parameters))
 (field_declaration declarator: (function_declarator parameters: (_) @parameters))]
(declaration declarator: (_) @pattern) @variable
(field_declaration declarator: (_) @pattern) @field
[(declaration type: (_) @type @returns) (field_declaration type: (_) @type @returns)]
((declaration (storage_class_specifier "extern")) @_declaration (#set! declaration))
(parameter_declaration type: (_) @type) @parameter
(parameter_declaration declarator: (_) @pattern)
(type_definition type: (_) @value declarator: (_) @pattern) @type
((function_declarator declarator: (_) @pattern) (#set! kind "function"))
[(pointer_declarator declarator: (_) @pattern) (array_declarator declarator: (_) @pattern)
 (parenthesized_declarator (_) @pattern) (attributed_declarator . (_) @pattern)]
(init_declarator declarator: (_) @pattern value: (_) @value)

(struct_specifier body: (_)) @struct
(union_specifier body: (_)) @union
[(struct_specifier name: (type_identifier) @name body: (_)) (union_specifier name: (type_identifier) @name body: (_))]
[(struct_specifier body: (field_declaration_list (field_declaration type: (_) @base !declarator)))
 (union_specifier body: (field_declaration_list (field_declaration type: (_) @base !declarator)))]
((enum_specifier name: (type_identifier) @name body: (_)) @enum (#set! open))
(enumerator name: (_) @name) @constant
([(preproc_def name: (_) @name) (preproc_function_def name: (_) @name)] @macro (#set! global))

; Types and expressions
[(struct_specifier name: (_) @as_tag @inner !body) (union_specifier name: (_) @as_tag @inner !body)
 (enum_specifier name: (_) @as_tag @inner !body)]
(field_expression argument: (_) @object field: (_) @property @inner)
(call_expression function: (_) @callee)
(cast_expression type: (_) @instance)
(compound_literal_expression type: (_) @type @instance value: (_) @value)
(initializer_list (initializer_list) @same_type)
(initializer_pair . designator: (field_designator (_) @key @bare) value: (_) @keyed)
[(type_descriptor type: (_) @inner) (parenthesized_expression (_) @inner) (pointer_expression argument: (_) @inner)
 (subscript_expression argument: (_) @inner) (conditional_expression consequence: (_) @inner)
 (assignment_expression left: (_) @inner)]
(return_statement (_) @returned)
[(comment) (string_content) (system_lib_string)] @text
([(preproc_if) (preproc_ifdef) (preproc_else) (preproc_elif)] @_branch (#set! conditional))
([(function_definition (storage_class_specifier "static")) (declaration (storage_class_specifier "static"))] @_own
  (#set! private))
