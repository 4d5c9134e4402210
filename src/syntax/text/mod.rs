//! Finds data in free text: logs, text files, Markdown and the content of strings.
//!
//! [`Items`] starts at one of the rules' words and looks around it. If the word is inside a JSON
//! document, that document is the item (`documents`). Otherwise it may be the key or the value of
//! a single member, as in `{'a': 1, …` or `a=1`. One recognizer reads every such spelling:
//! `member` has the table of separators and decides what is a key, `quotes` has the table of
//! quotes, and `literal` reads the value.
//!
//! The other files tell what stands around an item: its `brackets`, the key `enclosing` it, and
//! whether it is only a `mention` in prose.

mod brackets;
mod documents;
mod enclosing;
mod lines;
mod literal;
mod member;
mod mention;
mod quotes;

use std::collections::HashSet;
use std::iter::Peekable;

use bstr::ByteSlice;

pub use self::brackets::{Brackets, without_prefixes};
pub use self::documents::Documents;
pub use self::enclosing::{continues_json, earlier_lines, enclosing_key, key_before};
use self::lines::{line_end, line_start, trim_spacing};
use self::literal::is_word_character;
pub use self::member::{Certainty, Member};
pub use self::mention::{is_inline_code, is_mention, line_outside_code};
use self::quotes::LONGEST_KEY;
use super::Document;
use crate::input::LOOK_BEHIND;
use crate::location::Span;

/// A name or a token may have a colon of its own, so this many are tried on each side of a word.
const SEPARATORS_TRIED: usize = 2;

/// The kinds of text differ in what they take for a key.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// Only a quoted name before a literal is a key.
    Plain,
    /// A program printed it, so a bare name is a key too.
    Output,
    /// It is output, and a quoted name is a key whatever follows its colon.
    Log,
    /// It is YAML that does not parse, so any name before a colon is a key.
    Yaml,
}

pub enum Item<'a> {
    /// The spans in the document count from the start of this one.
    Document(Span, Document<'a>),
    Member(Member),
}

/// Gives the items that stand at the words of a text. Each item is given once.
pub struct Items<'a> {
    text: &'a [u8],
    dialect: Dialect,
    depth_left: usize,
    documents: Peekable<Documents<'a>>,
    /// Where the last document before the word ends.
    floor: usize,
    /// Where the last member that was read ends.
    read_up_to: usize,
    tried_separators: HashSet<usize, foldhash::fast::RandomState>,
    pub brackets: Brackets<'a>,
}

impl<'a> Items<'a> {
    pub fn new(text: &'a [u8], dialect: Dialect, depth_left: usize) -> Self {
        Self {
            text,
            dialect,
            depth_left,
            documents: Documents::new(text, 0..0, depth_left).peekable(),
            floor: 0,
            read_up_to: 0,
            tried_separators: HashSet::default(),
            brackets: Brackets::new(text),
        }
    }

    /// Moves on to a later part of the text. No document may cross its ends.
    pub fn enter(&mut self, part: Span) {
        self.floor = part.start;
        self.documents = Documents::new(self.text, part, self.depth_left).peekable();
    }

    /// Adds the items at a word, and gives the offset from which to search for the next word.
    pub fn at_word(&mut self, word: usize, items: &mut Vec<Item<'a>>) -> usize {
        while let Some((span, _)) = self.documents.next_if(|(span, _)| span.end <= word) {
            self.floor = span.end;
        }
        if let Some((span, document)) = self.documents.next_if(|(span, _)| span.start <= word) {
            // A list or a string may also be the value of a key, which gives its tokens a meaning.
            if self.text[span.start] != b'{' {
                self.add_member(separator_before(self.text, span.start), items);
            }
            self.floor = span.end;
            items.push(Item::Document(span, document));
            return self.floor;
        }
        let text = self.text;
        let ceiling = self.documents.peek().map_or(text.len(), |(span, _)| span.start);
        let start = line_start(text, word, LONGEST_KEY).max(self.floor);
        let end = line_end(text, word, LONGEST_KEY).min(ceiling);
        let separators = |span: Span| {
            memchr::memchr2_iter(b':', b'=', &text[span.clone()]).map(move |at| span.start + at)
        };
        let before = separators(start..word).rev().take(SEPARATORS_TRIED);
        for separator in before.chain(separators(word..end).take(SEPARATORS_TRIED)) {
            self.add_member(Some(separator), items);
        }
        if word >= self.read_up_to {
            let separator = self.separator_of_list(word);
            self.add_member(separator, items);
        }
        word + 1
    }

    fn add_member(&mut self, separator: Option<usize>, items: &mut Vec<Item<'a>>) {
        let untried = separator.filter(|at| self.tried_separators.insert(*at));
        if let Some(member) =
            untried.and_then(|at| Member::at_separator(self.text, at, self.dialect))
        {
            self.read_up_to = self.read_up_to.max(member.span().end);
            items.push(Item::Member(member));
        }
    }

    /// If the word is an item of a list, the separator after the list's key.
    fn separator_of_list(&mut self, word: usize) -> Option<usize> {
        let text = self.text;
        let line = line_start(text, word, LONGEST_KEY);
        if self.dialect != Dialect::Plain && text[line..word].contains_str("- ") {
            let above = &text[word.saturating_sub(LOOK_BEHIND)..line];
            let mut lines = above.lines_with_terminator().rev();
            let key_line = lines.find(|line| !line.contains_str("- ") || line.contains_str(":\n"));
            if let Some(colon) = key_line.and_then(|line| line.trim_ascii_end().last())
                && *colon == b':'
            {
                return text.element_offset(colon);
            }
        }
        // Indexing brackets is slow, and a word in the middle of prose does not need it.
        let before = text[line..word].trim_end_with(is_word_character);
        let starts_item = matches!(trim_spacing(before), [] | [.., b'[' | b',']);
        if !starts_item && quotes::quote_at_end(before).is_empty() {
            return None;
        }
        let bracket = self.brackets.opening(word).filter(|at| text[*at] != b'{')?;
        separator_before(text, bracket)
    }
}

/// The offset of the `:` or `=` that the value at `start` follows.
fn separator_before(text: &[u8], start: usize) -> Option<usize> {
    let before = trim_spacing(&text[..start]);
    let before = trim_spacing(before.strip_suffix(b"Array").unwrap_or(before));
    matches!(before.last()?, b':' | b'=').then(|| before.len() - 1)
}

#[cfg(test)]
pub(super) mod tests {
    use super::{Certainty, Dialect, Item, Items};

    /// The items that hold `key` or `TO_KEN`.
    pub fn items(text: &str, dialect: Dialect) -> Vec<Item<'_>> {
        let (mut items, mut found) = (Items::new(text.as_bytes(), dialect, 9), Vec::new());
        items.enter(0..text.len());
        let next_word =
            |text: &str| [text.find("key"), text.find("TO_KEN")].into_iter().flatten().min();
        let mut at = 0;
        while let Some(distance) = next_word(&text[at..]) {
            at = items.at_word(at + distance, &mut found);
        }
        found.retain(|item| match item {
            Item::Document(..) => true,
            Item::Member(member) => next_word(&text[member.span()]).is_some(),
        });
        found
    }

    #[track_caller]
    fn assert_keys(dialect: Dialect, cases: &[(&str, &str)]) {
        for (text, expected) in cases {
            let spans = items(text, dialect).into_iter().filter_map(|item| match item {
                Item::Document(span, _) => Some(span),
                Item::Member(member) => (member.certainty == Certainty::Key).then(|| member.span()),
            });
            assert_eq!(
                Vec::from_iter(spans.map(|span| &text[span])).join("|"),
                *expected,
                "{text}"
            );
        }
    }

    #[test]
    fn any_text_has_documents_and_quoted_keys() {
        assert_keys(
            Dialect::Plain,
            &[
                (r#"[#1] at 12:00 {"key": 1} [2]"#, r#"{"key": 1}"#),
                (r#"{"key": {"key": 1}, "key": "cu"#, r#""key": |{"key": 1}|"key": "#),
                ("{'key': None, 'a': [1, 'TO_KEN'], 'key': f(1)}", "'key': None|'a': [1, 'TO_KEN'"),
                (
                    "[a] \"a\": [\n[b] \"x\",\n[c] \"TO_KEN\"\n",
                    "\"a\": [\n[b] \"x\",\n[c] \"TO_KEN\"",
                ),
                (r#"m="{\"key\": 1}" n="key""#, r#""{\"key\": 1}""#),
                (r#"1, \"a\": \"TO_KEN\", \"key"#, r#"\"a\": \"TO_KEN\""#),
                (r#"1,"{""a b key"": """"}""#, r#"""a b key"": """""#),
                ("<a>{&quot;key&quot;:-1.5}</a>", "&quot;key&quot;:-1.5"),
                ("\x1b[34m\"key\"\x1b[0m: \x1b[1m1", "\"key\"\x1b[0m: \x1b[1m1"),
                (r#"x ? "key" : "b"; if y == 'key': 1; "key": {{ e }}"#, ""),
                (r#"grep '"key":' a; key: 1; key=1; "a": TO_KEN"#, ""),
            ],
        );
    }

    #[test]
    fn output_has_bare_keys() {
        assert_keys(
            Dialect::Output,
            &[
                ("{ a: 'x', key: { b: 1 } }", "key: "),
                ("a=1 key=b c=TO_KEN.", "key=b|c=TO_KEN"),
                ("a: TO_KEN for now", "a: TO_KEN"),
                ("\x1b[1;36mkey\x1b[0m=1", "key\x1b[0m=1"),
                ("1 | key:\n2 |   a: 1", "key:"),
                ("a:\n- b\n- TO_KEN\nc:", "a:\n- b\n- TO_KEN"),
                (r#"{"key"=>1}"#, r#""key"=>1"#),
                ("key: is gone\nkey = 1\nkey==1\nkey::new\n'key': f()\n1 key:\n2 a", ""),
                ("if key:\n  pass\n- key:\n- other\ngrep 'key=' a", ""),
            ],
        );
    }

    #[test]
    fn a_log_takes_any_value_after_a_quoted_key() {
        assert_keys(
            Dialect::Log,
            &[
                ("{'key': Packet(a=1), 'key':", "'key': |'key':"),
                (r#"no 'key'; grep '"key":' a; grep '"key":\s*1' a"#, ""),
            ],
        );
    }
}
