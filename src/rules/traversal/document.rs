//! Walks one document, and enters only the values that hold a word.
//!
//! A value that YAML repeats through an alias is entered at each of its places, since a rule may
//! depend on the keys above it. Its findings are still reported once, where it is written.

use std::collections::HashSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use bstr::ByteSlice;
use foldhash::fast::RandomState;

use super::cursor::{Cursor, Fragment, Step};
use super::strings::relocate;
use super::word_search::ValuesWithWords;
use super::{Checker, Sink, Visit, Visitor};
use crate::finding::Violation;
use crate::input::read_embedded;
use crate::syntax::{Document, Kind, MAX_DEPTH, MERGE_KEY, Problem, SyntaxError, Value};

const LONGEST_FIELD: usize = 256;

/// How a document lies in the text around it.
pub struct Embedding<'a, S> {
    pub source: &'a [u8],
    /// Where in the source the document's spans count from.
    pub offset: usize,
    pub depth_left: usize,
    /// It is the file's own content, and was not found in text.
    pub is_file: bool,
    /// How to read the content of strings. Absent where the same text is also read as a whole.
    pub string_style: Option<S>,
    /// The key that the text shows it to stand under.
    pub outer_key: Option<Vec<u8>>,
    /// See [`Cursor::keys_above`].
    pub keys_above: Vec<Vec<u8>>,
    pub fragment: Option<Fragment>,
    pub is_cut_out: bool,
}

/// Reads what a string holds. That is text, whose documents come back here to be walked.
pub trait StringReader: Copy {
    fn read(self, visitor: &impl Visitor, string: Content) -> Result<Vec<Violation>, SyntaxError>;
}

/// What a string holds, and what stands above it.
pub struct Content<'a> {
    pub text: &'a [u8],
    /// The source up to the string. A binary scalar has none, as it is read like a file.
    pub source_above: Option<&'a [u8]>,
    pub keys_above: Vec<Vec<u8>>,
    pub depth_left: usize,
}

/// The spans of the violations are in the source. This fails if documents in strings nest past
/// the limit, or if a binary scalar cannot be decompressed.
pub fn walk<'a, V: Visitor>(
    visitor: &'a V,
    document: &'a Document,
    mut embedding: Embedding<'a, impl StringReader>,
) -> Result<Vec<Violation>, SyntaxError> {
    let offset = embedding.offset;
    let mut walk = DocumentWalk {
        visitor,
        words: ValuesWithWords::new(visitor, document),
        cursor: Cursor::new(
            embedding.outer_key.take(),
            std::mem::take(&mut embedding.keys_above),
            embedding.fragment,
            embedding.is_cut_out,
        ),
        embedding,
        checkers: visitor.checkers(),
        sink: Sink::default(),
        violations: Vec::new(),
        repeats: document.has_indirect_values().then(Repeats::default),
    };
    for root in document.roots() {
        if walk.embedding.is_file {
            walk.show(Visit::FileRoot(root));
        }
        if walk.words.has(root) {
            walk.visit(root).map_err(|error| error.shifted(offset))?;
        }
    }
    if let Some(Repeats { covered, .. }) = &walk.repeats {
        walk.violations.retain(|found| !covered.contains(&place_and_code(found)));
    }
    Ok(walk.violations.into_iter().map(|found| found.shifted(offset)).collect())
}

struct DocumentWalk<'a, V: Visitor, S> {
    visitor: &'a V,
    words: ValuesWithWords<'a, V>,
    embedding: Embedding<'a, S>,
    cursor: Cursor<'a>,
    checkers: Vec<Box<dyn Checker + 'a>>,
    /// What the checkers report during one visit.
    sink: Sink,
    violations: Vec<Violation>,
    /// Present if the walk can come to a value more than once.
    repeats: Option<Repeats>,
}

#[derive(Default)]
struct Repeats {
    /// The place and the code of each violation so far.
    reported: HashSet<(usize, String), RandomState>,
    /// The places and codes for which another violation stands. See [`Sink::covered`].
    covered: HashSet<(usize, String), RandomState>,
    /// The ids of the lists that were repeated under the nearest key. Once is enough for each.
    lists: HashSet<usize, RandomState>,
}

pub(super) fn place_and_code(found: &Violation) -> (usize, String) {
    (found.span.start, found.code.name.clone())
}

impl<'a, V: Visitor, S: StringReader> DocumentWalk<'a, V, S> {
    fn show(&mut self, visit: Visit<'a, '_>) {
        for checker in &mut self.checkers {
            checker.visit(visit, &self.cursor, &mut self.sink);
        }
        if let Some(Repeats { reported, covered, .. }) = &mut self.repeats {
            self.sink.violations.retain(|found| !reported.contains(&place_and_code(found)));
            reported.extend(self.sink.violations.iter().map(place_and_code));
            covered.extend(self.sink.covered.iter().map(|(at, code)| (*at, code.name.clone())));
        }
        self.sink.covered.clear();
        self.violations.append(&mut self.sink.violations);
    }

    fn visit(&mut self, value: Value<'a>) -> Result<(), SyntaxError> {
        match value.kind() {
            Kind::Object => self.visit_object(value),
            Kind::Array => self.visit_array(value),
            Kind::String | Kind::Alias => self.visit_string(value),
            _ => Ok(()),
        }
    }

    fn visit_object(&mut self, object: Value<'a>) -> Result<(), SyntaxError> {
        self.show(Visit::Object(object));
        let outer_lists = self.repeats.as_mut().map(|repeats| std::mem::take(&mut repeats.lists));
        let members = object.written_members().chain(object.merged_members());
        for (index, (key, child)) in members.enumerate() {
            self.visit_child(object, index, Some(key.followed()), child)?;
            self.repeats.iter_mut().for_each(|repeats| repeats.lists = HashSet::default());
        }
        if let (Some(repeats), Some(lists)) = (&mut self.repeats, outer_lists) {
            repeats.lists = lists;
        }
        Ok(())
    }

    fn visit_array(&mut self, array: Value<'a>) -> Result<(), SyntaxError> {
        let repeats = self.repeats.as_mut().filter(|_| array.is_repeat());
        if repeats.is_some_and(|repeats| !repeats.lists.insert(array.id())) {
            return Ok(());
        }
        let mut items = array.written_items().enumerate();
        items.try_for_each(|(index, item)| self.visit_child(array, index, None, item))
    }

    #[inline]
    fn visit_child(
        &mut self,
        container: Value<'a>,
        index: usize,
        key: Option<Value<'a>>,
        written: Value<'a>,
    ) -> Result<(), SyntaxError> {
        let key_with_word = key.filter(|key| self.words.has(*key));
        let child = written.followed();
        let child_has_word = self.words.has(child);
        if key_with_word.is_none() && !child_has_word {
            return Ok(());
        }
        self.cursor.steps.push(Step { container, key: key.and_then(Value::written_text), index });
        if let Some(key) = key_with_word {
            self.show(Visit::Member { key, value: child });
        }
        if child_has_word && !self.is_merged_alias(written) {
            self.visit(child)?;
        }
        self.cursor.steps.pop();
        Ok(())
    }

    /// Its members are visited as those of the object that merges them.
    fn is_merged_alias(&self, value: Value) -> bool {
        let nearest_key =
            || self.cursor.steps.iter().rev().take(2).find_map(|step| step.key.as_deref());
        value.kind() == Kind::Alias
            && value.alias_target().is_some()
            && nearest_key() == Some(MERGE_KEY.as_bytes())
    }

    fn visit_string(&mut self, string: Value<'a>) -> Result<(), SyntaxError> {
        let Some(text) = string.written_text() else { return Ok(()) };
        if string.kind() == Kind::String {
            self.show(Visit::String { string, text: &text });
        }
        // What a string holds does not depend on its place, so a repeat has nothing new.
        let Some(style) = self.embedding.string_style.filter(|_| !string.is_repeat()) else {
            return Ok(());
        };
        let inside = match string.is_binary() {
            true => self.read_binary(string, &text, style),
            false => self.read_content(string, &text, style),
        };
        for mut found in inside.map_err(|problem| SyntaxError { problem, span: string.span() })? {
            found.is_in_string = true;
            found.pointer = self.cursor.pointer(&[]);
            self.violations.push(found);
        }
        Ok(())
    }

    fn read_content(
        &self,
        string: Value<'a>,
        text: &[u8],
        style: S,
    ) -> Result<Vec<Violation>, Problem> {
        // With no key, and no string that could be a token, there is nothing to find.
        if memchr::memchr3(b':', b'=', b'"', text).is_none() {
            return Ok(Vec::new());
        }
        // Being in a string counts as a level, or strings in strings would have no limit.
        let depth = self.cursor.steps.len().max(1);
        let depth_left = self.embedding.depth_left.checked_sub(depth).ok_or(Problem::TooDeep)?;
        let (source_above, keys_above) = (Some(self.source_above(string)), self.keys_with_words());
        let content = Content { text, source_above, keys_above, depth_left };
        let mut inside = style.read(self.visitor, content).map_err(|error| error.problem)?;

        inside.sort_by_key(|found| found.span.start);
        let spelled =
            self.embedding.source[self.embedding.offset..].get(string.span()).unwrap_or_default();
        relocate(string, text, spelled, &mut inside);
        Ok(inside)
    }

    /// Base64 has no place that could be marked, so each violation marks the whole scalar.
    fn read_binary(
        &self,
        string: Value<'a>,
        base64: &[u8],
        style: S,
    ) -> Result<Vec<Violation>, Problem> {
        let digits = bstr::concat(base64.fields());
        let bytes = STANDARD_NO_PAD
            .decode(digits.trim_end_with(|sign| sign == '='))
            .map_err(|_| Problem::Undecodable("it is not base64".to_owned()))?;
        let content = read_embedded(bytes).map_err(|why| Problem::Undecodable(why.to_string()))?;
        let Some(content) = content else { return Ok(Vec::new()) };
        let (text, keys_above) = (content.text(), self.keys_with_words());
        let content = Content { text, source_above: None, keys_above, depth_left: MAX_DEPTH - 1 };
        let mut inside = style.read(self.visitor, content).map_err(|error| error.problem)?;
        inside.iter_mut().for_each(|found| found.span = string.span());
        Ok(inside)
    }

    /// The keys above the cursor that could be a rule's field.
    fn keys_with_words(&self) -> Vec<Vec<u8>> {
        let could_be_field =
            |key: &&[u8]| key.len() <= LONGEST_FIELD && self.visitor.next_word(key, 0).is_some();
        self.cursor.keys_above().filter(could_be_field).map(<[u8]>::to_vec).collect()
    }

    /// The source up to the string, or up to the object that a logger wrapped the string in.
    fn source_above(&self, string: Value<'a>) -> &'a [u8] {
        let wrapper = self.cursor.container().filter(|container| container.kind() == Kind::Object);
        let end = self.embedding.offset + wrapper.unwrap_or(string).span().start;
        self.embedding.source.get(..end).unwrap_or_default()
    }
}
