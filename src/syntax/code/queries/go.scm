; Writes
(keyed_element key: (_) @key)
(assignment_statement left: (expression_list (_) @target))
(range_clause left: (expression_list (_) @target))
(inc_statement (_) @target)
(dec_statement (_) @target)
(field_declaration tag: (_) @tag)

; Strings
[(interpreted_string_literal) (raw_string_literal)] @string

(const_spec name: (identifier) @name value: (_) @value)
(const_spec type: (_) @name value: (_) @value)
(var_spec name: (identifier) @name value: (_) @value)
(var_spec type: (_) @name value: (_) @value)
(short_var_declaration left: (expression_list . (identifier) @name .) right: (_) @value)
(assignment_statement
  left: (expression_list . [
    (identifier) @name
    (selector_expression field: (field_identifier) @name)
    (index_expression index: (interpreted_string_literal) @name)
  ] .)
  right: (_) @value)
(keyed_element key: (literal_element (_) @name) value: (_) @value)
(composite_literal type: (slice_type element: (_) @name) body: (_) @value)
(call_expression
  function: [(identifier) @name (selector_expression field: (field_identifier) @name)]
  arguments: (argument_list . (interpreted_string_literal) @value .))
(function_declaration name: (identifier) @name) @value
(method_declaration name: (field_identifier) @name) @value
