; Strings
(jsx_attribute (property_identifier) @name [(string) (jsx_expression)] @value)
