//! Where a YAML stream divides into documents.

use bstr::ByteSlice;

use crate::location::Span;

/// The part of a stream that holds the offset and is one document, with its directives.
/// A line that starts with `---` begins a document whatever surrounds it, so this needs no parse.
pub fn around(text: &[u8], at: usize) -> Span {
    let is_marker = |newline: &usize| text.get(newline + 4).is_none_or(u8::is_ascii_whitespace);
    let with_directives = |newline: usize| {
        let lines = text[..=newline].lines_with_terminator().rev();
        newline + 1
            - lines.take_while(|line| line.starts_with(b"%")).map(<[u8]>::len).sum::<usize>()
    };
    let later = text[at..].find_iter("\n---").map(|newline| at + newline).filter(is_marker);
    let end = later.map(with_directives).find(|end| *end > at).unwrap_or(text.len());
    let earlier = text[..end].rfind_iter("\n---").filter(is_marker);
    earlier.map(with_directives).find(|start| *start <= at).unwrap_or(0)..end
}

#[cfg(test)]
mod tests {
    use super::around;

    #[test]
    fn every_offset_gives_the_same_documents() {
        let documents =
            ["a: 1\n----: 2\n", "--- b\n...\n", "%YAML 1.2\n%TAG ! x\n---\r\nc: 1\n", "---"];
        let (text, mut start) = (documents.concat(), 0);
        for document in documents {
            let span = start..start + document.len();
            span.clone().for_each(|at| assert_eq!(around(text.as_bytes(), at), span, "at {at}"));
            start = span.end;
        }
    }
}
