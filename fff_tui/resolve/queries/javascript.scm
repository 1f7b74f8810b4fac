(class_declaration (class_heritage (_) @base))
(class (class_heritage (_) @base))
(field_definition property: (_) @name) @field
(field_definition value: (_) @value)
(formal_parameters (_) @parameter)
((assignment_expression left: (member_expression object: (this) property: (_) @name) right: (_) @value) @field
  (#set! on_self))
((assignment_expression left: (member_expression
  object: (member_expression object: (_) @owner property: (_) @_prototype) property: (_) @name) right: (_) @value) @field
  (#eq? @_prototype "prototype"))
(class_body (field_definition "static") @static)
