//! Rules that take their retired fields from a JSON Schema or an OpenAPI file.
