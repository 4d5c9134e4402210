//! A parsed document: one flat list of eight-byte nodes over its text.

use std::borrow::Cow;
use std::ops::Range;

use super::escape::unescape;
use crate::location::Span;

/// Set in a string's `tail` when it holds a backslash. Offsets fit in 31 bits.
pub(super) const ESCAPED: u32 = 1 << 31;

/// A value or a key. Its first byte in the text tells its kind.
#[derive(Debug, Clone, Copy)]
pub(super) struct Node {
    pub start: u32,
    /// A scalar's end in the text, or the index after a container's last descendant.
    pub tail: u32,
}

#[derive(Debug)]
pub struct Document<'a> {
    pub(super) text: Cow<'a, [u8]>,
    /// In the order of the text; an object's keys and values alternate.
    pub(super) nodes: Vec<Node>,
    /// Where each node starts and ends in its file, unless `text` is the file's own.
    pub(super) origins: Option<Vec<[u32; 2]>>,
    /// The ids of the strings that TOML wrote as dates or times, in order.
    pub(super) dates: Vec<usize>,
}

impl Document<'_> {
    /// The text that [`Value::extent`] refers to.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    pub fn roots(&self) -> impl Iterator<Item = Value<'_>> {
        siblings(self, 0..self.nodes.len())
    }
}

fn siblings<'a>(
    document: &'a Document<'a>,
    mut ids: Range<usize>,
) -> impl Iterator<Item = Value<'a>> {
    std::iter::from_fn(move || {
        let value = Value { document, id: ids.next()? };
        ids.start = value.ids().end;
        Some(value)
    })
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Object,
    Array,
    String,
    Number,
    Boolean,
    Null,
    /// In YAML, a value that is written elsewhere.
    Alias,
}

#[derive(Debug, Clone, Copy)]
pub struct Value<'a> {
    document: &'a Document<'a>,
    id: usize,
}

impl<'a> Value<'a> {
    fn node(self) -> Node {
        self.document.nodes[self.id]
    }

    /// Unique within the document, and ascending in the order of the text.
    pub fn id(self) -> usize {
        self.id
    }

    /// The ids of this value and of everything in it.
    pub fn ids(self) -> Range<usize> {
        self.id..if self.is_container() { self.node().tail as usize } else { self.id + 1 }
    }

    pub fn kind(self) -> Kind {
        match self.document.text[self.node().start as usize] {
            b'{' => Kind::Object,
            b'[' => Kind::Array,
            b'"' => Kind::String,
            b't' | b'f' => Kind::Boolean,
            b'n' => Kind::Null,
            b'*' => Kind::Alias,
            _ => Kind::Number,
        }
    }

    pub fn is_date(self) -> bool {
        self.document.dates.binary_search(&self.id).is_ok()
    }

    fn is_container(self) -> bool {
        matches!(self.kind(), Kind::Object | Kind::Array)
    }

    /// A span of [`Document::text`] that holds this value and none that follows it.
    pub fn extent(self) -> Span {
        let next = self.document.nodes.get(self.ids().end);
        self.node().start as usize
            ..next.map_or(self.document.text.len(), |node| node.start as usize)
    }

    /// A scalar's text, or a container's opening bracket.
    fn token(self) -> Span {
        let Node { start, tail } = self.node();
        let end = if self.is_container() { start + 1 } else { tail & !ESCAPED };
        start as usize..end as usize
    }

    /// What to mark in the file.
    pub fn span(self) -> Span {
        let Some(origins) = &self.document.origins else { return self.token() };
        let [start, end] = origins[self.id];
        start as usize..end as usize
    }

    /// Whether [`Value::span`] covers exactly the bytes of [`Value::raw`].
    pub fn is_verbatim(self) -> bool {
        self.document.origins.is_none()
    }

    /// A scalar's own text, with a string's quotes.
    pub fn raw(self) -> &'a [u8] {
        &self.document.text[self.token()]
    }

    /// A string's content. It is bytes, as stray bytes and lone surrogates are kept.
    #[inline]
    pub fn text(self) -> Option<Cow<'a, [u8]>> {
        let [b'"', content @ .., b'"'] = self.raw() else { return None };
        Some(if self.node().tail & ESCAPED == 0 {
            content.into()
        } else {
            unescape(content).into()
        })
    }

    pub fn is(self, text: &str) -> bool {
        self.text().is_some_and(|own| *own == *text.as_bytes())
    }

    pub fn is_any_of(self, texts: &[impl AsRef<str>]) -> bool {
        self.text().is_some_and(|own| texts.iter().any(|text| *own == *text.as_ref().as_bytes()))
    }

    fn children(self, of_kind: Kind) -> impl Iterator<Item = Self> {
        let end = if self.kind() == of_kind { self.ids().end } else { self.id };
        siblings(self.document, self.id + 1..end)
    }

    /// An array's items; none for any other value.
    pub fn items(self) -> impl Iterator<Item = Self> {
        self.children(Kind::Array)
    }

    /// An object's keys and values, duplicates too; none for any other value.
    pub fn members(self) -> impl Iterator<Item = (Self, Self)> {
        let mut children = self.children(Kind::Object);
        std::iter::from_fn(move || children.next().zip(children.next()))
    }

    pub fn get_all(self, key: &str) -> impl Iterator<Item = Self> {
        self.members().filter(move |(own, _)| own.is(key)).map(|(_, value)| value)
    }

    /// Of duplicate keys the last counts, as in most readers.
    pub fn member(self, key: &str) -> Option<(Self, Self)> {
        self.members().filter(|(own, _)| own.is(key)).last()
    }

    pub fn get(self, key: &str) -> Option<Self> {
        self.member(key).map(|(_, value)| value)
    }

    pub fn has_member(self, key: &str, text: &str) -> bool {
        self.get_all(key).any(|value| value.is(text))
    }
}
