; Writes
(pair key: [(property_identifier) @write (string) @write (computed_property_name) @key])
(shorthand_property_identifier) @write
(object (method_definition name: (_) @write @key))
(assignment_expression left: (_) @target)
(augmented_assignment_expression left: (_) @target)
(update_expression argument: (_) @target)
(for_in_statement left: (_) @target)
(pair_pattern value: (_) @target)
(assignment_pattern left: (_) @target)
(array_pattern (_) @target)
(rest_pattern (_) @target)

; Strings
[(string) (template_string)] @string

(variable_declarator name: (identifier) @name value: (_) @value)
(assignment_expression
  left: [
    (identifier) @name
    (member_expression property: (_) @name)
    (subscript_expression index: (string) @name)
  ]
  right: (_) @value)
(assignment_pattern left: (identifier) @name right: (_) @value)
(object_assignment_pattern left: (shorthand_property_identifier_pattern) @name right: (_) @value)
(pair key: (_) @name value: (_) @value)
(call_expression function: (identifier) @name arguments: (arguments . (string) @value .))
(function_declaration name: (identifier) @name) @value
(function_expression name: (identifier) @name) @value
(method_definition name: (_) @name) @value
