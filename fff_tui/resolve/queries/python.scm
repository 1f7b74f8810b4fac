; Definitions
(class_definition name: (_) @name) @class
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript)] @base))
(class_definition superclasses: (argument_list (subscript subscript: (identifier) @takes)))
(function_definition name: (_) @name) @function
(function_definition return_type: (_) @returns @outside)
(lambda body: (_) @result) @function
((decorated_definition (decorator) @_decorator definition: (function_definition name: (_) @as_getter))
  (#match? @_decorator "property$|\\.getter$"))
((decorated_definition (decorator) @_decorator definition: (function_definition name: (_) @as_overload))
  (#match? @_decorator "overload$|\\.setter$|\\.deleter$"))
[(class_definition type_parameters: (_ (type (identifier) @type_parameter)))
 (function_definition type_parameters: (_ (type (identifier) @type_parameter)))]
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)]) right: (_) @value) @type

(parameters (identifier) @parameter)
(lambda_parameters (identifier) @parameter)
(parameters [(list_splat_pattern) (dictionary_splat_pattern)] @parameter)
(lambda_parameters [(list_splat_pattern) (dictionary_splat_pattern)] @parameter)
(typed_parameter . (_) @pattern type: (_) @type) @parameter
(default_parameter name: (_) @name value: (_) @value) @parameter
(typed_default_parameter name: (_) @name type: (_) @type value: (_) @value) @parameter
((list_splat_pattern (_) @pattern) (#set! many "list"))
((dictionary_splat_pattern (_) @pattern) (#set! many "dict"))
([(keyword_separator) (positional_separator)] @_separator (#set! receiver))

((assignment left: (identifier) @name right: (call function: (_) @_maker)) @type_parameter
  (#match? @_maker "TypeVar$"))
((assignment right: (call function: (_) @_maker
  arguments: (argument_list (keyword_argument name: (_) @_bound value: (_) @base))))
  (#match? @_maker "TypeVar$") (#eq? @_bound "bound"))
((keyword_argument name: (_) @_bound value: (string (string_content) @embedded)) (#eq? @_bound "bound"))
((assignment left: (attribute object: (identifier) @_self attribute: (_) @name)) @field
  (#any-of? @_self "self" "cls") (#set! on_self))
((assignment left: (pattern_list (attribute object: (identifier) @_self attribute: (_) @name))) @field
  (#eq? @_self "self") (#set! on_self))
(assignment left: (_) @pattern) @variable
(assignment type: (_) @type)
(assignment right: (_) @value @inner)
((named_expression name: (_) @name value: (_) @value @inner) @variable (#set! hoisted))
((for_statement left: (_) @pattern right: (_) @value) @variable (#set! via "__iter__? __item__"))
((for_in_clause left: (_) @pattern right: (_) @value) @variable (#set! via "__iter__? __item__"))
((as_pattern . (_) @value alias: (_) @pattern) @variable (#set! via "__enter__? __aenter__?") (#set! instance))
(as_pattern (case_pattern) (identifier) @name) @variable
(as_pattern_target (_) @pattern)
(case_pattern (dotted_name . (identifier) @name .)) @variable
(keyword_pattern (dotted_name . (identifier) @name .)) @variable
[(global_statement (_) @name) (nonlocal_statement (_) @name)] @outer
[(pattern_list) (tuple_pattern) (list_pattern) (tuple) (expression_list)] @tuple
[(dictionary_comprehension) (set_comprehension)] @scope
([(list_comprehension body: (_) @type_argument) (generator_expression body: (_) @type_argument)] @scope
  (#set! builtin "list"))

; Imports
((import_statement name: (dotted_name . (identifier) @name) @source) @import (#set! binds_first_part))
(import_statement name: (aliased_import name: (_) @source))
(import_from_statement module_name: (_) @source)
(import_from_statement name: (dotted_name (identifier) @name @imported)) @import
(aliased_import name: (dotted_name . (identifier) @imported .) alias: (_) @name) @import
(aliased_import alias: (_) @name) @import
(wildcard_import) @wildcard

; Expressions
(attribute object: (_) @object attribute: (_) @property @inner)
(member_type (_) @object (identifier) @property @inner)
((call function: (identifier) @_name) @super (#eq? @_name "super"))
((call function: (_) @callee) (#not-eq? @callee "super"))
(keyword_argument name: (_) @keyword value: (_) @keyed)
((subscript value: (_) @generic subscript: (_) @type_argument) (#set! via "__getitem__"))
(generic_type (identifier) @generic (type_parameter (_) @type_argument))
(return_statement (_) @returned)
[(parenthesized_expression (_) @inner) (await (_) @inner) (expression_statement (_) @inner) (type (_) @inner)]
[(union_type (_) @inner) (binary_operator left: (_) @inner "|" right: (_) @inner)]
([(boolean_operator (_) @inner) (conditional_expression . (_) @inner (_) (_) @inner)] (#set! alternatives))
((list) @list (#set! builtin "list"))
((type (string (string_content) @embedded)) (#match? @embedded "^[\\w.]*[A-Z][a-z]|\\["))
(string (string_content) @inner)
[(comment) (string_content)] @text
([(if_statement condition: [
   (call function: (_) @_test arguments: (argument_list . (identifier) @tested . (_) @narrows_to))
   (boolean_operator left: (call function: (_) @_test arguments: (argument_list . (identifier) @tested . (_) @narrows_to))
     "and")] consequence: (_) @then)
  (elif_clause condition: (call function: (_) @_test arguments: (argument_list . (identifier) @tested . (_) @narrows_to))
   consequence: (_) @then)] (#eq? @_test "isinstance"))
(keyword_pattern . (identifier) @key)
(class_pattern . (dotted_name . (identifier) @variant .) (case_pattern) @keys)
(none) @nothing
