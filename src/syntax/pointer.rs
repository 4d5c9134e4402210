//! JSON Pointers, as settings write them.

use super::Value;

/// The unescaped parts of a pointer, or `None` if the text is not one.
pub fn split(pointer: &str) -> Option<Vec<String>> {
    let mut parts = pointer.split('/');
    parts.next().filter(|start| start.is_empty())?;
    let unescape = |part: &str| {
        let is_valid = part.split('~').skip(1).all(|rest| rest.starts_with(['0', '1']));
        is_valid.then(|| part.replace("~1", "/").replace("~0", "~"))
    };
    parts.map(unescape).collect()
}

/// The member or item that one part of a pointer names.
pub fn child<'a>(value: Value<'a>, part: &str) -> Option<Value<'a>> {
    value.get(part).or_else(|| value.items().nth(part.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn a_pointer_starts_with_a_slash_and_has_two_escapes() {
        assert_eq!(split("/a~1b/~01/").unwrap(), ["a/b", "~1", ""]);
        assert_eq!(split(""), Some(Vec::new()));
        assert_eq!([split("a/b"), split("/a~")], [None, None]);
    }
}
