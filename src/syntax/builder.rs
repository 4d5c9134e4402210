//! Builds a [`Document`] from the values that another parser has read.

use super::value::{Document, Node};
use crate::location::Span;

/// In an object, each key is added as a string just before its value.
///
/// The document's text is the values' decoded content, in order, so the search for
/// the rules' words works on it as it does on JSON. `origin` is a span in the file.
#[derive(Default)]
pub(super) struct Builder {
    text: Vec<u8>,
    nodes: Vec<Node>,
    origins: Vec<[u32; 2]>,
    /// The ids of the containers that are not closed yet.
    open: Vec<usize>,
    dates: Vec<usize>,
}

impl Builder {
    pub fn open_object(&mut self, origin: Span) {
        self.open.push(self.nodes.len());
        self.push(&[b"{"], origin);
    }

    pub fn open_array(&mut self, origin: Span) {
        self.open.push(self.nodes.len());
        self.push(&[b"["], origin);
    }

    pub fn close(&mut self) {
        if let Some(id) = self.open.pop() {
            self.nodes[id].tail = self.nodes.len() as u32;
        }
    }

    pub fn string(&mut self, content: impl AsRef<[u8]>, origin: Span) {
        self.push(&[b"\"", content.as_ref(), b"\""], origin);
    }

    /// It equals the same text as a string, which is how JSON holds a date.
    pub fn date(&mut self, written: &str, origin: Span) {
        self.dates.push(self.nodes.len());
        self.string(written, origin);
    }

    pub fn null(&mut self, origin: Span) {
        self.push(&[b"null"], origin);
    }

    /// `written` has the star.
    pub fn alias(&mut self, written: &str, origin: Span) {
        self.push(&[b"*", written.as_bytes()], origin);
    }

    pub fn boolean(&mut self, flag: bool, origin: Span) {
        self.push(&[if flag { b"true" } else { b"false" }], origin);
    }

    pub fn integer(&mut self, number: i128, origin: Span) {
        self.push(&[number.to_string().as_bytes()], origin);
    }

    /// Takes the digits as written, so that no precision is lost on the way to a digest.
    pub fn float(&mut self, written: &str, origin: Span) {
        let spelled = match written.parse::<f64>() {
            _ if written.contains(|digit: char| digit.is_ascii_digit()) => written,
            Ok(f64::INFINITY) => "Infinity",
            Ok(f64::NEG_INFINITY) => "-Infinity",
            _ => "NaN",
        };
        self.push(&[spelled.as_bytes()], origin);
    }

    fn push(&mut self, parts: &[&[u8]], origin: Span) {
        let start = self.text.len() as u32;
        parts.iter().for_each(|part| self.text.extend_from_slice(part));
        self.nodes.push(Node { start, tail: self.text.len() as u32 });
        self.origins.push([origin.start as u32, origin.end as u32]);
        // The space keeps two values from spelling a word together.
        self.text.push(b' ');
    }

    pub fn finish(self) -> Document<'static> {
        Document {
            text: self.text.into(),
            nodes: self.nodes,
            origins: Some(self.origins),
            dates: self.dates,
        }
    }
}
