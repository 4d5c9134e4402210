//! YAML: templates, aliases, tags, and documents that do not parse.
