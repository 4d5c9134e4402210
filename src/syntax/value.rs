//! A parsed document: one flat list of eight-byte nodes over its text.
//!
//! A [`Value`] is a position in that list. Its `members` and `items` follow the aliases and merge
//! keys of YAML, so that code which reads values need not know about them. The methods that start
//! with `written_` do not follow them.

use std::borrow::Cow;
use std::ops::Range;

use super::aliases::Aliases;
use super::escape::unescape;
use super::{Problem, SyntaxError};
use crate::location::Span;

/// This bit is set in a string's `tail` when it holds a backslash. Offsets fit in the other 31.
pub(super) const ESCAPED: u32 = 1 << 31;

/// A value or a key. Its first byte in the text tells its kind.
#[derive(Debug, Clone, Copy)]
pub(super) struct Node {
    pub start: u32,
    /// A scalar's end in the text, or the index after a container's last descendant.
    pub tail: u32,
}

#[derive(Debug, Default)]
pub struct Document<'a> {
    pub(super) text: Cow<'a, [u8]>,
    /// In the order of the text; an object's keys and values alternate.
    pub(super) nodes: Vec<Node>,
    /// Where each node starts and ends in its file. JSON needs none, as `text` is then the file.
    pub(super) origins: Option<Vec<[u32; 2]>>,
    /// The ids of the strings that TOML wrote as dates or times, in order.
    pub(super) dates: Vec<usize>,
    /// The ids of the strings that YAML tagged as `!!binary`, in order.
    pub(super) binaries: Vec<usize>,
    /// The ids of the objects to which a template's action may add members, in order.
    pub(super) open_ended: Vec<usize>,
    pub(super) aliases: Option<Box<Aliases>>,
}

impl Document<'_> {
    /// The text that [`Value::extent`] refers to.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    pub fn roots(&self) -> impl Iterator<Item = Value<'_>> {
        self.value(0).siblings(0..self.nodes.len())
    }

    /// Every key and value as it is written, in the order of their ids.
    pub fn values(&self) -> impl Iterator<Item = Value<'_>> {
        (0..self.nodes.len()).map(|id| self.value(id))
    }

    pub(super) fn value(&self, id: usize) -> Value<'_> {
        Value { document: self, id: id as u32, is_repeat: false }
    }

    /// Whether it has aliases, merge keys or binary scalars. Its text then does not show all that
    /// its values hold.
    pub fn has_indirect_values(&self) -> bool {
        self.aliases.is_some() || !self.binaries.is_empty()
    }

    /// Fails if reading the document so far has met an alias that was past the limit.
    pub fn check_alias_limit(&self) -> Result<(), SyntaxError> {
        match self.aliases.as_ref().and_then(|aliases| aliases.first_refused()) {
            Some(id) => {
                Err(SyntaxError { problem: Problem::TooManyAliases, span: self.value(id).span() })
            }
            None => Ok(()),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Object,
    Array,
    String,
    Number,
    Boolean,
    Null,
    /// A value that cannot be known here: an alias that is not followed, or an expression.
    Alias,
}

#[derive(Debug, Clone, Copy)]
pub struct Value<'a> {
    document: &'a Document<'a>,
    id: u32,
    is_repeat: bool,
}

impl<'a> Value<'a> {
    fn node(self) -> Node {
        self.document.nodes[self.id()]
    }

    /// Unique within the document, and ascending in the order of the text.
    pub fn id(self) -> usize {
        self.id as usize
    }

    /// Whether it was reached through an alias or a merge key, and so is written elsewhere.
    pub fn is_repeat(self) -> bool {
        self.is_repeat
    }

    /// The ids of this value and of everything in it.
    pub fn ids(self) -> Range<usize> {
        self.id()..if self.is_container() { self.node().tail as usize } else { self.id() + 1 }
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
        self.document.dates.binary_search(&self.id()).is_ok()
    }

    /// Whether it is a string whose content is bytes in base64.
    pub fn is_binary(self) -> bool {
        self.document.binaries.binary_search(&self.id()).is_ok()
    }

    /// Whether it is an object to which a template's action may add members.
    pub fn is_open_ended(self) -> bool {
        self.document.open_ended.binary_search(&self.id()).is_ok()
    }

    pub fn is_container(self) -> bool {
        matches!(self.kind(), Kind::Object | Kind::Array)
    }

    /// A span of [`Document::text`] that holds this value and none that follows it.
    pub fn extent(self) -> Span {
        let next = self.document.nodes.get(self.ids().end);
        self.node().start as usize
            ..next.map_or(self.document.text.len(), |node| node.start as usize)
    }

    /// Where [`Document::text`] has this scalar, or this container's opening bracket.
    pub fn token(self) -> Span {
        let Node { start, tail } = self.node();
        let end = if self.is_container() { start + 1 } else { tail & !ESCAPED };
        start as usize..end as usize
    }

    /// The part of the file that a finding about this value marks.
    pub fn span(self) -> Span {
        let Some(origins) = &self.document.origins else { return self.token() };
        let [start, end] = origins[self.id()];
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

    /// The content of a string, even of one whose value is unknown as it holds `{{ … }}`.
    pub fn written_text(self) -> Option<Cow<'a, [u8]>> {
        match self.raw() {
            [b'*', b'"', content @ .., b'"'] => Some(content.into()),
            _ => self.text(),
        }
    }

    #[inline]
    pub fn is(self, text: &str) -> bool {
        // Most strings have another length, and a plain one shows that without being read.
        let Node { start, tail } = self.node();
        let could_be = tail & ESCAPED != 0 || tail.wrapping_sub(start) as usize == text.len() + 2;
        could_be && self.text().is_some_and(|own| *own == *text.as_bytes())
    }

    pub fn is_any_of(self, texts: &[impl AsRef<str>]) -> bool {
        self.text().is_some_and(|own| texts.iter().any(|text| *own == *text.as_ref().as_bytes()))
    }

    /// The values that stand side by side in `ids`.
    fn siblings(self, mut ids: Range<usize>) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let value = Self { id: ids.next()? as u32, ..self };
            ids.start = value.ids().end;
            Some(value)
        })
    }

    pub fn written_items(self) -> impl Iterator<Item = Self> {
        let end = if self.kind() == Kind::Array { self.ids().end } else { self.id() };
        self.siblings(self.id() + 1..end)
    }

    pub fn written_members(self) -> impl Iterator<Item = (Self, Self)> {
        let end = if self.kind() == Kind::Object { self.node().tail } else { self.id };
        let mut key = Self { id: self.id + 1, ..self };
        std::iter::from_fn(
            #[inline(always)]
            move || {
                if key.id >= end {
                    return None;
                }
                // A key of JSON is one string, so the text need not be read to step over it.
                let value_id = if key.is_verbatim() { key.id + 1 } else { key.ids().end as u32 };
                let member = (key, Self { id: value_id, ..key });
                key.id = (value_id < end).then(|| member.1.ids().end as u32)?;
                Some(member)
            },
        )
    }

    /// The value that an alias stands for. Asking does not count against the limit.
    pub fn alias_target(self) -> Option<Self> {
        Some(self.repeat_of(self.document.aliases.as_ref()?.target(self.id())?))
    }

    /// Another value of the same document.
    pub(super) fn with_id(self, id: usize) -> Self {
        self.document.value(id)
    }

    fn repeat_of(self, id: usize) -> Self {
        Self { id: id as u32, is_repeat: true, ..self }
    }

    /// What an alias stands for, or else the value itself.
    #[inline]
    pub fn followed(self) -> Self {
        self.document.aliases.as_ref().map_or(self, |aliases| self.followed_in(aliases))
    }

    #[cold]
    fn followed_in(self, aliases: &Aliases) -> Self {
        let target = (self.kind() == Kind::Alias).then(|| aliases.follow(self.id())).flatten();
        let value = target.map_or(self, |id| self.repeat_of(id));
        if value.is_repeat {
            aliases.count_step(value.token().len());
        }
        value
    }

    /// An array's items; none for any other value.
    pub fn items(self) -> impl Iterator<Item = Self> {
        self.written_items().map(Self::followed)
    }

    /// An object's keys and values, duplicates too; none for any other value.
    pub fn members(self) -> impl Iterator<Item = (Self, Self)> {
        let aliases = self.document.aliases.as_ref();
        let own = self
            .written_members()
            .filter(move |(key, _)| aliases.is_none_or(|aliases| !aliases.is_merge_key(key.id())));
        own.chain(self.merged_members()).map(|(key, value)| (key.followed(), value.followed()))
    }

    /// The members that merge keys bring into an object, as they are written elsewhere.
    pub fn merged_members(self) -> impl Iterator<Item = (Self, Self)> {
        let aliases = self.document.aliases.as_ref();
        let keys = aliases.map_or(&[][..], |aliases| aliases.merged_keys(self.id()));
        keys.iter().map(move |key| (self.repeat_of(*key), self.repeat_of(key + 1)))
    }

    pub fn get_all(self, key: &str) -> impl Iterator<Item = Self> {
        self.members().filter(move |(own, _)| own.is(key)).map(|(_, value)| value)
    }

    /// If the key is there several times, the last counts, as it does in most readers.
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
