//! Text that a POSIX shell will read.

/// One word that the shell takes literally.
pub fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
