; Strings
(variable_declarator type: (type_annotation (_) @name) value: (_) @value)
(public_field_definition name: (_) @name value: (_) @value)
(required_parameter pattern: (identifier) @name value: (_) @value)
(as_expression (string) @value (type_identifier) @name)
(type_alias_declaration name: (type_identifier) @name value: (_) @value)
(enum_assignment name: (_) @name value: (_) @value)
(enum_declaration name: (identifier) @name body: (enum_body (enum_assignment value: (_) @value)))
