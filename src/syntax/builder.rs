//! Builds a [`Document`] from the values that another parser has read.

use std::collections::HashMap;

use super::MERGE_KEY;
use super::aliases::Aliases;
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
    binaries: Vec<usize>,
    /// The id of each alias, with that of the value which it stands for.
    aliases: Vec<(usize, usize)>,
    merge_keys: Vec<usize>,
    /// The ids of the values that were given each name, and those names in the order of the ids.
    anchors: HashMap<Vec<u8>, Vec<usize>>,
    anchor_names: Vec<(usize, Vec<u8>)>,
}

impl Builder {
    /// The id that the next value will get.
    pub fn next_id(&self) -> usize {
        self.nodes.len()
    }

    /// Whether the value with this id exists, and nothing was added after its end.
    pub fn ends_with_value(&self, id: usize) -> bool {
        let end = |node: &Node| match self.text[node.start as usize] {
            b'{' | b'[' => node.tail as usize,
            _ => id + 1,
        };
        self.nodes.get(id).map(end) == Some(self.nodes.len())
    }

    /// Takes back the value with this id, and all that were added after it.
    pub fn remove_from(&mut self, id: usize) {
        self.text.truncate(self.nodes.get(id).map_or(usize::MAX, |node| node.start as usize));
        self.nodes.truncate(id);
        self.origins.truncate(id);
        for ids in [&mut self.open, &mut self.dates, &mut self.binaries, &mut self.merge_keys] {
            ids.truncate(ids.partition_point(|earlier| *earlier < id));
        }
        self.aliases.truncate(self.aliases.partition_point(|(alias, _)| *alias < id));
        while let Some((_, name)) = self.anchor_names.pop_if(|(named, _)| *named >= id) {
            self.anchors.entry(name).or_default().pop();
        }
    }

    /// Gives the next value a name, by which [`Builder::anchored`] finds it.
    pub fn anchor(&mut self, name: &[u8]) {
        self.anchors.entry(name.to_vec()).or_default().push(self.nodes.len());
        self.anchor_names.push((self.nodes.len(), name.to_vec()));
    }

    /// The id of the latest value with this name.
    pub fn anchored(&self, name: &[u8]) -> Option<usize> {
        self.anchors.get(name)?.last().copied()
    }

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

    /// A date equals the string with the same text, as that is how JSON holds one.
    pub fn date(&mut self, written: &str, origin: Span) {
        self.dates.push(self.nodes.len());
        self.string(written, origin);
    }

    pub fn null(&mut self, origin: Span) {
        self.push(&[b"null"], origin);
    }

    pub fn binary(&mut self, base64: &str, origin: Span) {
        self.binaries.push(self.nodes.len());
        self.string(base64, origin);
    }

    /// A value that cannot be known. `written` tells it from other such values.
    pub fn unknown(&mut self, written: &str, origin: Span) {
        self.push(&[b"**", written.as_bytes()], origin);
    }

    /// A string that a template has yet to fill in. Its digest is that of the string.
    pub fn template(&mut self, content: &str, origin: Span) {
        self.push(&[b"*\"", content.as_bytes(), b"\""], origin);
    }

    /// `target` is the id of the value that has the anchor `name`.
    pub fn alias(&mut self, name: &str, target: usize, origin: Span) {
        self.aliases.push((self.nodes.len(), target));
        self.unknown(name, origin);
    }

    pub fn merge_key(&mut self, origin: Span) {
        self.merge_keys.push(self.nodes.len());
        self.string(MERGE_KEY, origin);
    }

    /// A scalar without quotes. It gets its type as in YAML, and so equals the same value in JSON.
    pub fn plain(&mut self, content: &str, origin: Span) {
        let in_radix =
            |prefix, radix| i128::from_str_radix(content.strip_prefix(prefix)?, radix).ok();
        match content {
            "" | "~" | "null" | "Null" | "NULL" => self.null(origin),
            "true" | "True" | "TRUE" => self.boolean(true, origin),
            "false" | "False" | "FALSE" => self.boolean(false, origin),
            ".inf" | "-.inf" | ".nan" => self.float(&content.replace('.', ""), origin),
            _ if let Some(number) = in_radix("0x", 16).or_else(|| in_radix("0o", 8)) => {
                self.integer(number, origin)
            }
            _ if is_decimal(content) => self.float(content, origin),
            _ => self.string(content, origin),
        }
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
        let mut document = Document {
            text: self.text.into(),
            nodes: self.nodes,
            origins: Some(self.origins),
            dates: self.dates,
            binaries: self.binaries,
            open_ended: Vec::new(),
            aliases: None,
        };
        if !self.aliases.is_empty() || !self.merge_keys.is_empty() {
            let aliases = Aliases::new(&document, self.aliases, self.merge_keys);
            document.aliases = Some(Box::new(aliases));
        }
        document
    }
}

pub(super) fn is_decimal(text: &str) -> bool {
    text.contains(|sign: char| sign.is_ascii_digit()) && text.parse::<f64>().is_ok()
}
