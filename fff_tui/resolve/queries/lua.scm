; Definitions. Any file may assign to a global, so only a function that this file declares counts as one.
[(block) (for_statement) (repeat_statement)] @scope
(repeat_statement body: (_) @transparent)
(function_declaration "local" name: (identifier) @name) @function
((function_declaration . "function" name: (identifier) @name) @function @_declaration
  (#match? @_declaration "^function") (#set! global))
(function_declaration name: [(dot_index_expression table: (_) @owner field: (_) @name)
  (method_index_expression table: (_) @owner method: (_) @name)] @outside) @function
(assignment_statement (variable_list . (dot_index_expression table: (_) @owner field: (_) @name) .)
  (expression_list . (function_definition) .)) @function
(function_definition) @function
(parameters name: (_) @parameter)
(for_statement clause: [(for_numeric_clause name: (_) @name) (for_generic_clause (variable_list name: (_) @name))])
  @variable
(for_statement clause: (for_generic_clause (expression_list) @outside))
(for_statement clause: (for_numeric_clause "=" (_) @outside))

; A local table is like a class, whose members are the functions that this file adds to it.
((variable_declaration (assignment_statement (variable_list . (identifier) @name .)
  (expression_list . (table_constructor) .))) @class (#set! named_as "variable") (#set! literal))
(variable_declaration [(variable_list name: (_) @name)
  (assignment_statement (variable_list name: (_) @name) (expression_list) @value)]) @variable

; Expressions
(dot_index_expression table: (_) @object field: (_) @property @inner)
(method_index_expression table: (_) @object method: (_) @property @inner)
(parenthesized_expression (_) @inner)
((identifier) @self (#eq? @self "self"))
((function_definition parameters: (_ (identifier) @_name)) @opaque (#eq? @_name "self"))
[(field . name: (identifier) @as_unknown) (attribute (_) @as_unknown) (goto_statement (_) @as_unknown)
 (label_statement (_) @as_unknown)]
(field "[" name: (identifier) @as_any)
[(comment) (comment_content) (string_content)] @text
