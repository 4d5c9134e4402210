; Writes
(pair key: (_) @key)
(assignment left: (_) @target "=")
(augmented_assignment left: (_) @target)
(for_statement left: (_) @target)
(as_pattern_target (_) @target)
(pattern_list (_) @target)
(tuple_pattern (_) @target)
(list_pattern (_) @target)
(list_splat_pattern (_) @target)
(call
  function: (_) @callee
  arguments: (argument_list) @key
  (#calls? @callee ".setdefault"))
(call
  function: (_) @callee
  arguments: (argument_list (keyword_argument name: (identifier) @write))
  (#calls? @callee "dict" "update" ".update"))

; Strings
(string) @string

(assignment
  left: [
    (identifier) @name
    (attribute attribute: (identifier) @name)
    (subscript subscript: (string) @name)
  ]
  right: (_) @value)
(assignment type: (type) @name right: (_) @value)
(pair key: (string) @name value: (_) @value)
(keyword_argument name: (identifier) @name value: (_) @value)
(default_parameter name: (identifier) @name value: (_) @value)
(typed_default_parameter name: (identifier) @name type: (type) @name value: (_) @value)
(call function: (identifier) @name arguments: (argument_list . (string) @value .))
(class_definition
  name: (identifier) @name
  body: (block (expression_statement (assignment right: (string) @value))))
(function_definition name: (identifier) @name) @value
