//! Finds the script blocks of a Vue or Svelte component.

use bstr::ByteSlice;

use super::excerpt::Excerpt;
use crate::input::Language;

pub(super) fn scripts(file: &[u8]) -> Vec<Excerpt<'_>> {
    // The names of tags and attributes may be in any letter case.
    let lowercase = file.to_ascii_lowercase();
    let mut scripts = Vec::new();
    let mut from = 0;
    while let Some(attributes_start) = next_script_tag(&lowercase, from) {
        let attributes = up_to_tag_end(&lowercase[attributes_start..]);
        let start = file.len().min(attributes_start + attributes.len() + 1);
        from = start;
        if attributes.ends_with(b"/") {
            continue;
        }
        from = lowercase[start..].find("</script").map_or(file.len(), |length| start + length);
        if let Some(language) = language_of(attributes) {
            scripts.push(Excerpt::verbatim(language, file, start..from));
        }
    }
    scripts
}

/// The offset after the next `<script` that is not commented out.
fn next_script_tag(text: &[u8], mut from: usize) -> Option<usize> {
    let mut has_comment_ends = true;
    loop {
        let start = from + text[from..].find_byte(b'<')?;
        let rest = &text[start..];
        from = start + 1;
        if let Some([b' ' | b'\t' | b'\r' | b'\n' | b'>', ..]) = rest.strip_prefix(b"<script") {
            return Some(start + "<script".len());
        }
        let is_in_string = matches!(text[..start].last(), Some(b'"' | b'\'' | b'`'));
        if has_comment_ends && rest.starts_with(b"<!--") && !is_in_string {
            // A comment that never ends hides nothing, and its end is looked for only once.
            let length = rest.find("-->");
            has_comment_ends = length.is_some();
            from += length.unwrap_or(0);
        }
    }
}

/// The text before the first `>` that is not in quotes, as the one in `generic="A<B>"` is.
fn up_to_tag_end(text: &[u8]) -> &[u8] {
    let mut open_quote = None;
    for (at, byte) in text.iter().enumerate() {
        match (open_quote, byte) {
            (None, b'>') => return &text[..at],
            (None, b'"' | b'\'') => open_quote = Some(byte),
            (Some(quote), _) if quote == byte => open_quote = None,
            _ => {}
        }
    }
    text
}

/// Nothing for a block that holds data or a template.
fn language_of(attributes: &[u8]) -> Option<Language> {
    let words: Vec<_> =
        attributes.fields_with(|sign| sign.is_whitespace() || "=\"'".contains(sign)).collect();
    let value_of = |name: &[u8]| words.windows(2).find(|pair| pair[0] == name).map(|pair| pair[1]);
    match value_of(b"lang").or(value_of(b"type")).unwrap_or_default() {
        b"ts" | b"typescript" | b"text/typescript" => Some(Language::TypeScript),
        b"tsx" => Some(Language::Tsx),
        other if ["json", "template", "html"].iter().any(|end| other.ends_with_str(end)) => None,
        _ => Some(Language::JavaScript),
    }
}

#[cfg(test)]
mod tests {
    use super::{Language, scripts};

    #[test]
    fn each_script_block_has_its_language() {
        use Language::{JavaScript, TypeScript};
        for (file, expected) in [
            (
                "<script>a</script><SCRIPT\nlang=ts>b</SCRIPT >",
                &[(JavaScript, "a"), (TypeScript, "b")][..],
            ),
            ("<script generic=\"A<B>\" lang = 'ts'>a</script>", &[(TypeScript, "a")]),
            ("<!-- <script>a</script> --><script src='b' /><script>c", &[(JavaScript, "c")]),
            (
                "{'<!--'}<script>a</script>--><!-- <script>b",
                &[(JavaScript, "a"), (JavaScript, "b")],
            ),
            ("<script-list>a</script-list><script type=\"application/ld+json\">{}</script>", &[]),
            ("<script ", &[(JavaScript, "")]),
        ] {
            let found = scripts(file.as_bytes());
            let found = found.iter().map(|one| (one.language, str::from_utf8(one.text()).unwrap()));
            assert_eq!(Vec::from_iter(found), expected, "{file}");
        }
    }
}
