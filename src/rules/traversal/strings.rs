//! Moves violations from a string's content to where the file spells them.

use bstr::ByteSlice;
use memchr::memmem::Finder;

use crate::finding::Violation;
use crate::location::Span;
use crate::syntax::Value;
use crate::syntax::escape::RawOffsets;

/// The `violations` must be in order. `spelled` is the string as the file has it, with its quotes.
pub fn relocate(string: Value, content: &[u8], spelled: &[u8], violations: &mut [Violation]) {
    let start = string.span().start;
    if string.is_verbatim() {
        let mut offsets = RawOffsets::new(spelled);
        for found in violations {
            let from = offsets.advance_to(found.span.start);
            found.span = start + from..start + offsets.clone().advance_to(found.span.end);
        }
        return;
    }
    let mut both = Spellings { content, spelled };
    let mut passed = 0;
    for found in violations {
        let in_rest =
            found.span.start.checked_sub(passed).map(|from| from..found.span.end - passed);
        let left = both.spelled.len();
        found.span = match in_rest.and_then(|span| both.advance_to(span)) {
            Some(span) => {
                start + spelled.len() - left + span.start..start + spelled.len() - left + span.end
            }
            None => string.span(),
        };
        passed = content.len() - both.content.len();
    }
}

/// What is left of a string's content, and of its spelling in TOML or YAML.
///
/// Their parsers give no offsets within a string. But indentation and folding leave words
/// as they are, so the nth occurrence of a word in one is the nth in the other.
struct Spellings<'a> {
    content: &'a [u8],
    spelled: &'a [u8],
}

impl Spellings<'_> {
    /// Turns a span of the content into the same span of the spelling, and moves both past it.
    fn advance_to(&mut self, span: Span) -> Option<Span> {
        let marked = &self.content[span.clone()];
        let word = marked.trim_with(|sign| matches!(sign, '"' | '\'' | '\\'));
        let word_start = span.start + marked.find(word)?;
        let finder = Finder::new(word);
        let earlier = finder.find_iter(&self.content[..word_start]).count();
        // After one miss the two no longer line up, and searching again would take quadratic time.
        let spelled = std::mem::take(&mut self.spelled);
        let start = finder.find_iter(spelled).nth(earlier)?;
        let end = start + word.len();
        (self.content, self.spelled) = (&self.content[word_start + word.len()..], &spelled[end..]);
        let with_quotes =
            start.checked_sub(word_start - span.start).map(|from| from..from + span.len());
        Some(
            with_quotes
                .filter(|span| spelled.get(span.clone()) == Some(marked))
                .unwrap_or(start..end),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::Spellings;

    #[test]
    fn a_word_is_found_at_the_same_count() {
        let mut both = Spellings { content: br#"k "k" "k""#, spelled: br#"  k  "k" \"k\""# };
        assert_eq!(both.advance_to(2..5), Some(5..8));
        assert_eq!(both.advance_to(2..5), Some(4..5));
    }
}
