; Definitions
[(block) (for_statement) (catch_clause) (try_with_resources_statement) (switch_block)] @scope
[(class_declaration name: (_) @name) (record_declaration name: (_) @name)] @class
([(interface_declaration name: (_) @name) (annotation_type_declaration name: (_) @name)] @interface (#set! functional))
(enum_declaration name: (_) @name) @enum
(class_declaration superclass: (superclass (_) @base))
[(class_declaration interfaces: (_ (type_list (_) @base))) (enum_declaration interfaces: (_ (type_list (_) @base)))
 (record_declaration interfaces: (_ (type_list (_) @base))) (interface_declaration (extends_interfaces (type_list (_) @base)))]
(object_creation_expression type: (_) @base (class_body) @body) @class
(enum_constant name: (_) @name) @enumerator
(type_parameter (type_identifier) @name) @type_parameter
(type_parameter (type_bound (_) @base))

[(method_declaration type: (_) @returns name: (_) @name)
 (annotation_type_element_declaration type: (_) @returns name: (_) @name)] @function
[(constructor_declaration name: (_) @name) (compact_constructor_declaration name: (_) @name)] @constructor
(lambda_expression) @function
(lambda_expression parameters: (identifier) @parameter)
(lambda_expression body: (expression) @result)
(inferred_parameters (identifier) @parameter)
(formal_parameter type: (_) @type name: (_) @name) @parameter
((spread_parameter [(type_identifier) (generic_type) (scoped_type_identifier) (integral_type) (array_type)] @type
  (variable_declarator) @pattern) @parameter (#set! many "Array"))

[(field_declaration type: (_) @type declarator: (_) @pattern) (constant_declaration type: (_) @type declarator: (_) @pattern)] @field
(local_variable_declaration type: (_) @type declarator: (_) @pattern) @variable
(variable_declarator name: (_) @pattern)
(variable_declarator value: (_) @value)
((variable_declarator dimensions: (_)) @_declarator (#set! many "Array"))
((enhanced_for_statement type: (_) @type name: (_) @name value: (_) @value) @variable @scope (#set! via "__item__"))
(resource type: (_) @type name: (_) @name value: (_) @value) @variable
(catch_formal_parameter (catch_type) @type name: (_) @name) @variable
(instanceof_expression right: (_) @type name: (_) @name) @variable
[(type_pattern (_) @type (identifier) @name) (record_pattern_component (_) @type (identifier) @name)] @variable

; Imports
(import_declaration (scoped_identifier name: (_) @name @as_any) .) @import
(import_declaration (_) @inner (asterisk)) @wildcard

; Types and expressions
(scoped_identifier scope: (_) @object name: (_) @property @inner)
(scoped_type_identifier . (_) @object (type_identifier) @property @inner .)
(field_access object: (_) @object field: (identifier) @property @inner)
(field_access object: (_) @instance field: (this))
(method_invocation name: (_) @callee @property @as_method)
(method_invocation object: (_) @object)
(method_reference . (_) @object (identifier) @property @as_method .)
(object_creation_expression type: (_) @instance)
(object_creation_expression type: [(type_identifier) @as_constructor (generic_type (type_identifier) @as_constructor)
  (scoped_type_identifier (type_identifier) @as_constructor .)
  (generic_type (scoped_type_identifier (type_identifier) @as_constructor .))])
(element_value_pair key: (_) @annotation_key @as_method)
(switch_label (identifier) @case)
(switch_expression condition: (_) @switched)
(generic_type . (_) @generic)
(generic_type (type_arguments (_) @type_argument))
(cast_expression type: (_) @instance)
((class_literal (_) @type_argument) (#set! builtin "Class"))
([(array_type element: (_) @type_argument) (array_creation_expression type: (_) @type_argument)] (#set! builtin "Array"))
((array_access array: (_) @inner) (#set! via "__item__"))
[(parenthesized_expression (_) @inner) (wildcard (_) @inner .) (catch_type (_) @inner) (annotated_type (_) @inner .)]
(ternary_expression consequence: (_) @inner alternative: (_) @inner)
(assignment_expression left: (_) @target @inner right: (_) @assigned)
(return_statement (_) @returned)
(this) @self
(super) @super
([(string_literal) (binary_expression (string_literal))] @_literal (#set! builtin "String"))
([(true) (false) (boolean_type) (instanceof_expression) (unary_expression operator: "!")
  (binary_expression operator: ["==" "!=" "<" ">" "<=" ">=" "&&" "||"])] @_literal (#set! builtin "boolean"))
(binary_expression left: (_) @inner)
[(unary_expression operand: (_) @inner) (update_expression (_) @inner)]
((decimal_integer_literal) @_literal (#match? @_literal "[lL]$") (#set! builtin "long"))
([(decimal_integer_literal) (hex_integer_literal)] @_literal (#set! builtin "int"))
((decimal_floating_point_literal) @_literal (#match? @_literal "[fF]$") (#set! builtin "float"))
((decimal_floating_point_literal) @_literal (#set! builtin "double"))
((character_literal) @_literal (#set! builtin "char"))
[(integral_type) (floating_point_type)] @primitive
[(line_comment) (block_comment) (string_fragment) (multiline_string_fragment)] @text
(record_declaration parameters: (formal_parameters (formal_parameter) @member @accessor))
([(method_declaration (modifiers "private")) (field_declaration (modifiers "private"))] @_own (#set! private))
