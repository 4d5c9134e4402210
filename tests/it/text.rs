//! Keys in logs, text, documentation and strings.
