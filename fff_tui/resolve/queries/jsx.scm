[(jsx_opening_element name: (_) @component) (jsx_self_closing_element name: (_) @component)]
([(jsx_opening_element name: (identifier) @intrinsic) (jsx_self_closing_element name: (identifier) @intrinsic)
  (jsx_closing_element name: (identifier) @intrinsic)] (#match? @intrinsic "^[a-z]"))
(jsx_attribute . (property_identifier) @key)
(jsx_attribute (jsx_expression) @keyed)
(jsx_expression (_) @inner)
(jsx_text) @text
