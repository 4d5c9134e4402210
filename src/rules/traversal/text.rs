//! Shows a visitor the documents and members that stand at its words in free text.

use std::collections::HashMap;

use bstr::ByteSlice;
use foldhash::fast::RandomState;

use super::cursor::Fragment;
use super::document::{Content, Embedding, StringReader, walk};
use super::passages::{Passages, Unit};
use super::{Visitor, version_1};
use crate::digest::{Digest, combine, digest_without_spaces};
use crate::finding::Violation;
use crate::input::FileKind;
use crate::location::Span;
use crate::syntax::text::{
    Certainty, Dialect, Item, Items, Member, continues_json, earlier_lines, enclosing_key,
    is_inline_code, is_mention, key_before, line_outside_code, without_prefixes,
};
use crate::syntax::{Document, Kind, MAX_DEPTH, SyntaxError};

#[derive(Clone, Copy)]
pub struct TextStyle {
    pub dialect: Dialect,
    pub mentions: Mentions,
}

/// Which items in a sentence or in inline code are only mentioned, and so are no findings.
#[derive(Clone, Copy, PartialEq)]
pub enum Mentions {
    None,
    /// Those that do not hold their rule's marker.
    Unmarked,
    All,
}

impl TextStyle {
    pub const PLAIN: Self = Self { dialect: Dialect::Plain, mentions: Mentions::Unmarked };

    pub fn of(kind: FileKind) -> Self {
        match (kind.is_log(), kind.takes_bare_keys()) {
            (true, _) => Self { dialect: Dialect::Log, mentions: Mentions::None },
            (false, true) => Self { dialect: Dialect::Output, ..Self::PLAIN },
            (false, false) => Self::PLAIN,
        }
    }

    /// The style of the strings in a document of this text.
    fn of_strings_in(self, document: &Document) -> Self {
        // A lone string, such as logfmt's `msg="…"`, is still a part of its line.
        let is_lone = document.roots().all(|root| root.kind() == Kind::String);
        let is_output = is_lone && matches!(self.dialect, Dialect::Log | Dialect::Output);
        Self {
            dialect: if is_output { Dialect::Output } else { Dialect::Plain },
            mentions: if self.mentions == Mentions::None {
                Mentions::None
            } else {
                Mentions::Unmarked
            },
        }
    }
}

impl StringReader for TextStyle {
    fn read(self, visitor: &impl Visitor, string: Content) -> Result<Vec<Violation>, SyntaxError> {
        let Content { text, source_above, keys_above, depth_left } = string;
        let reader = match source_above {
            Some(outer) => TextReader::of_string(text, self, outer, depth_left),
            None => TextReader::of_file(text, Self::PLAIN, Unit::Paragraph),
        };
        TextReader { keys_above, ..reader }.read(visitor, 0..text.len())
    }
}

impl<'a> Embedding<'a, TextStyle> {
    pub fn in_file(source: &'a [u8], offset: usize) -> Self {
        Self {
            source,
            offset,
            depth_left: MAX_DEPTH,
            is_file: true,
            string_style: Some(TextStyle::PLAIN),
            outer_key: None,
            keys_above: Vec::new(),
            fragment: None,
            is_cut_out: false,
        }
    }
}

pub struct TextReader<'a> {
    text: &'a [u8],
    style: TextStyle,
    /// If the text is a string's content, this is its file up to that string.
    outer: &'a [u8],
    /// The keys above that string that could be a rule's field.
    keys_above: Vec<Vec<u8>>,
    depth_left: usize,
    items: Items<'a>,
    passages: Passages<'a>,
    /// By the offset of the opening bracket. One pair may hold thousands of keys.
    bracket_digests: HashMap<usize, Digest, RandomState>,
    /// The documents that were read so far, in order.
    pub documents: Vec<Span>,
}

impl<'a> TextReader<'a> {
    pub fn of_file(text: &'a [u8], style: TextStyle, unit: Unit) -> Self {
        let passages = Passages::new(text, unit);
        Self { passages, ..Self::of_string(text, style, b"", MAX_DEPTH - 1) }
    }

    fn of_string(text: &'a [u8], style: TextStyle, outer: &'a [u8], depth_left: usize) -> Self {
        let items = Items::new(text, style.dialect, depth_left);
        let passages = Passages::new(text, Unit::String);
        Self {
            text,
            style,
            outer,
            keys_above: Vec::new(),
            depth_left,
            items,
            passages,
            bracket_digests: HashMap::default(),
            documents: Vec::new(),
        }
    }

    /// `part` must be whole records. This fails only where strings in strings nest past the limit.
    pub fn read(
        &mut self,
        visitor: &impl Visitor,
        part: Span,
    ) -> Result<Vec<Violation>, SyntaxError> {
        let (text, mut at) = (&self.text[..part.end], part.start);
        self.items.enter(part);
        let (mut items, mut violations) = (Vec::new(), Vec::new());
        while let Some(word) = visitor.next_word(text, at) {
            at = self.items.at_word(word, &mut items);
            let first = violations.len();
            for item in items.drain(..) {
                let mut found = match item {
                    Item::Document(span, document) => self.document(visitor, span, &document)?,
                    Item::Member(member) => self.member(visitor, &member)?,
                };
                // A list is read as a document and as the value of its key, and counts once.
                let earlier: &[Violation] = &violations[first..];
                found.retain(|found| !has_violation_at(earlier, found));
                violations.extend(found.into_iter().map(Violation::without_correction));
            }
        }
        Ok(violations)
    }

    fn embedding(&self) -> Embedding<'a, TextStyle> {
        Embedding {
            depth_left: self.depth_left,
            is_file: false,
            keys_above: self.keys_above.clone(),
            ..Embedding::in_file(self.text, 0)
        }
    }

    fn document(
        &mut self,
        visitor: &impl Visitor,
        span: Span,
        document: &Document,
    ) -> Result<Vec<Violation>, SyntaxError> {
        let embedding = Embedding {
            offset: span.start,
            string_style: Some(self.style.of_strings_in(document)),
            outer_key: key_before(self.text, span.start),
            is_cut_out: continues_json(self.text, span.start),
            ..self.embedding()
        };
        let mut found = walk(visitor, document, embedding)?;
        self.drop_if_mentioned(visitor, &mut found, span.clone(), span.clone());
        self.documents.push(span);
        Ok(found)
    }

    fn member(
        &mut self,
        visitor: &impl Visitor,
        member: &Member,
    ) -> Result<Vec<Violation>, SyntaxError> {
        let (text, span) = (self.text, member.span());
        if !visitor.reads_fragments() || visitor.next_word(&text[..span.end], span.start).is_none()
        {
            return Ok(Vec::new());
        }
        let document = member.to_document(text);
        let is_key = |found: &Violation| {
            is_key(visitor, text, member, found) || is_for_value(visitor, text, member, found)
        };
        let check = |embedding: Embedding<'a, TextStyle>, record, outer_key| {
            let fragment = Some(Fragment { record });
            let embedding = Embedding { string_style: None, outer_key, fragment, ..embedding };
            walk(visitor, &document, embedding)
                .map(|all| Vec::from_iter(all.into_iter().filter(is_key)))
        };
        // Most members break no rule, and this first check spares them the work below. The
        // empty key stands for whichever key is above the member.
        if check(self.embedding(), 0, Some(Vec::new()))?.is_empty() {
            return Ok(Vec::new());
        }
        let brackets = self.items.brackets.around(span.start);
        let passage = self.passages.digest_at(span.start);
        let record = match &brackets {
            Some(brackets) => self.digest_of_brackets(brackets.clone()),
            None => earlier_lines(text, member, self.outer)
                .map_or(passage, |lines| combine(digest_without_spaces(&lines), passage)),
        };
        let mut found = check(self.embedding(), record, enclosing_key(text, member, self.outer))?;
        if record != passage {
            found.iter_mut().for_each(|found| version_1::had_record(found, text, passage));
        }
        // A bare key on a line with the marker counts even in the middle of a sentence.
        let is_marked = |found: &Violation| has_marker_on_line(visitor, text, found);
        if !(member.is_bare() && found.iter().all(is_marked)) {
            let end = self.items.brackets.closing(span.end).unwrap_or(span.end);
            let holder = brackets.unwrap_or(span.start..end);
            self.drop_if_mentioned(visitor, &mut found, span, holder);
        }
        Ok(found)
    }

    fn digest_of_brackets(&mut self, span: Span) -> Digest {
        let entry = self.bracket_digests.entry(span.start);
        *entry.or_insert_with(|| digest_without_spaces(&without_prefixes(self.text, span)))
    }

    /// `holder` is where a marker would show that the item at `span` is real output.
    fn drop_if_mentioned(
        &self,
        visitor: &impl Visitor,
        found: &mut Vec<Violation>,
        span: Span,
        holder: Span,
    ) {
        let mentions = self.style.mentions;
        if found.is_empty() || mentions == Mentions::None || !is_mention(self.text, span) {
            return;
        }
        let is_held = |marker: &str| self.text[holder.clone()].contains_str(marker);
        found.retain(|found| {
            mentions == Mentions::Unmarked && visitor.marker_of(found).is_some_and(is_held)
        });
    }
}

/// Whether the member is certain enough for this violation of it to count.
fn is_key(visitor: &impl Visitor, text: &[u8], member: &Member, found: &Violation) -> bool {
    match member.certainty {
        Certainty::Key => true,
        Certainty::KeyOfToken if found.span != member.key_span() => true,
        _ => has_marker_on_line(visitor, text, found),
    }
}

/// Whether the one word after the name is what breaks the rule, as in `apiVersion: apps/v1beta1`.
fn is_for_value(visitor: &impl Visitor, text: &[u8], member: &Member, found: &Violation) -> bool {
    let fragment = Some(Fragment { record: 0 });
    let (outer_key, string_style) = (Some(Vec::new()), None);
    let embedding = Embedding {
        is_file: false,
        fragment,
        outer_key,
        string_style,
        ..Embedding::in_file(text, 0)
    };
    member.certainty == Certainty::KeyOfToken
        && walk(visitor, &member.to_document_without_value(text), embedding)
            .is_ok_and(|for_any_value| !has_violation_at(&for_any_value, found))
}

fn has_marker_on_line(visitor: &impl Visitor, text: &[u8], found: &Violation) -> bool {
    visitor.marker_of(found).is_some_and(|marker| {
        line_outside_code(text, found.span.start).any(|part| part.contains_str(marker))
            && !is_inline_code(text, found.span.clone())
    })
}

/// The `earlier` violations are in the order of their places.
fn has_violation_at(earlier: &[Violation], found: &Violation) -> bool {
    let from = earlier.partition_point(|other| other.span.start < found.span.start);
    let mut at_place = earlier[from..].iter().take_while(|other| other.span == found.span);
    at_place.any(|other| other.code.name == found.code.name)
}
