//! Follows a `$ref` to a value, in the same file or in another file of the repository.

use std::borrow::Cow;

use bstr::{BString, ByteSlice};
use foldhash::HashMap;
use percent_encoding::percent_decode_str;
use typed_arena::Arena;

use crate::error::Result;
use crate::rules::source::{Source, holds_data};
use crate::syntax::{Document, Value, pointer};

/// Reads the file at a path from the repository's root, if there is one.
pub type ReadFile<'a> = dyn FnMut(&str) -> Result<Option<Source>> + 'a;

/// A file's position and a value's id, which together tell the value from every other.
pub type ValueKey = (usize, usize);

/// A table with an entry for some values of the schema's files. Ids are dense, so for a large
/// schema this is several times quicker than a hash map.
#[derive(Default)]
pub struct ByValue<T>(Vec<Vec<T>>);

impl<T: Clone + Default> ByValue<T> {
    pub fn entry(&mut self, at: Located) -> &mut T {
        let (file, id) = at.key();
        self.0.resize_with(self.0.len().max(file + 1), Vec::new);
        let entries = &mut self.0[file];
        if entries.len() <= id {
            entries.resize(id + 1, T::default());
        }
        &mut entries[id]
    }
}

/// A value in one of the schema's files.
#[derive(Clone, Copy)]
pub struct Located<'a> {
    /// The file's position in the order that the files were opened.
    pub file: usize,
    /// Where `#` points: the root of the file, or the nearest schema around that has an `$id`.
    pub base: Value<'a>,
    pub value: Value<'a>,
}

impl<'a> Located<'a> {
    /// Another value under the same base.
    pub fn with(self, value: Value<'a>) -> Self {
        Self { value, ..self }
    }

    pub fn key(self) -> ValueKey {
        (self.file, self.value.id())
    }
}

pub struct Resolver<'a, 'read> {
    /// In these arenas, the values of one file stay valid while another file is opened.
    sources: &'a Arena<Source>,
    documents: &'a Arena<Document<'a>>,
    read_file: &'read mut ReadFile<'read>,
    /// The files that were opened, each with its content.
    files: Vec<(&'a Source, &'a Document<'a>)>,
    /// The position of each file that was asked for, if it exists.
    positions: HashMap<String, Option<usize>>,
    /// The schemas that have an `$id`, by that address.
    by_address: HashMap<String, Located<'a>>,
    /// The schemas that have an `$anchor`, by the key of their base and the anchor.
    by_anchor: HashMap<(ValueKey, String), Located<'a>>,
    /// The members of each object that a pointer went through, as one may list thousands.
    members: HashMap<ValueKey, HashMap<Cow<'a, [u8]>, Value<'a>>>,
}

impl<'a, 'read> Resolver<'a, 'read> {
    pub fn new(
        sources: &'a Arena<Source>,
        documents: &'a Arena<Document<'a>>,
        read_file: &'read mut ReadFile<'read>,
    ) -> Self {
        Self {
            sources,
            documents,
            read_file,
            files: Vec::new(),
            positions: HashMap::default(),
            by_address: HashMap::default(),
            by_anchor: HashMap::default(),
            members: HashMap::default(),
        }
    }

    /// Parses a file, and gives its position.
    pub fn open(&mut self, source: Source) -> Result<usize> {
        let source = &*self.sources.alloc(source);
        let position = self.files.len();
        self.files.push((source, self.documents.alloc(source.parse()?)));
        self.positions.insert(source.file.path.to_string(), Some(position));
        Ok(position)
    }

    /// One for each document of the file.
    pub fn roots(&self, file: usize) -> impl Iterator<Item = Located<'a>> + use<'a> {
        self.files[file].1.roots().map(move |root| Located { file, base: root, value: root })
    }

    pub fn source(&self, file: usize) -> &'a Source {
        self.files[file].0
    }

    pub fn paths(&self) -> Vec<BString> {
        self.files.iter().map(|(source, _)| source.file.path.clone()).collect()
    }

    pub fn check_aliases(&self) -> Result<()> {
        self.files.iter().try_for_each(|(source, document)| source.check_aliases(document))
    }

    /// Records a schema's `$id`, and gives the schema with the base that then holds inside it.
    pub fn add_id(&mut self, schema: Located<'a>, id: &str) -> Located<'a> {
        // Before draft 2019-09, an anchor was written as `"$id": "#name"`.
        if let Some(anchor) = id.strip_prefix('#') {
            self.add_anchor(schema, anchor);
            return schema;
        }
        let rebased = Located { base: schema.value, ..schema };
        self.by_address.entry(id.trim_end_matches('#').to_owned()).or_insert(rebased);
        rebased
    }

    pub fn add_anchor(&mut self, schema: Located<'a>, anchor: &str) {
        self.by_anchor.insert((schema.with(schema.base).key(), anchor.to_owned()), schema);
    }

    /// Gives the schema or file that the part of a reference before `#` names.
    pub fn find_base(&mut self, from: Located<'a>, address: &str) -> Result<Option<Located<'a>>> {
        if address.is_empty() {
            return Ok(Some(from.with(from.base)));
        }
        let own_id = self.step(from.with(from.base), "$id").and_then(|id| id.value.text());
        let own_id = own_id.unwrap_or_default();
        let own_id = own_id.to_str_lossy();
        let published_in = folder_of(&own_id);
        let addresses = [format!("{published_in}{address}"), address.to_owned()];
        if let Some(known) = addresses.iter().find_map(|address| self.by_address.get(address)) {
            return Ok(Some(*known));
        }
        // Schemas that are published in one folder are kept in one folder too.
        let relative = address.strip_prefix(published_in).unwrap_or(address);
        let Some(path) = join(&self.files[from.file].0.file.path.to_str_lossy(), relative) else {
            return Ok(None);
        };
        Ok(self.find_file(path)?.and_then(|file| self.roots(file).next()))
    }

    fn find_file(&mut self, path: String) -> Result<Option<usize>> {
        if let Some(known) = self.positions.get(&path) {
            return Ok(*known);
        }
        let source = if holds_data(path.as_bytes()) { (self.read_file)(&path)? } else { None };
        let position = source.map(|source| self.open(source)).transpose()?;
        self.positions.insert(path, position);
        Ok(position)
    }

    /// Follows the decoded part of a reference after `#`, which is a JSON Pointer or an anchor.
    pub fn find_fragment(&mut self, base: Located<'a>, fragment: &str) -> Option<Located<'a>> {
        let Some(steps) = pointer::split(fragment) else {
            return self.by_anchor.get(&(base.key(), fragment.to_owned())).copied();
        };
        // Bundlers leave each `$id` in place, and still write pointers from the root of the file.
        let mut starts = [base].into_iter().chain(self.roots(base.file).next());
        starts.find_map(|start| steps.iter().try_fold(start, |at, step| self.step(at, step)))
    }

    fn step(&mut self, from: Located<'a>, step: &str) -> Option<Located<'a>> {
        let by_key =
            || from.value.members().filter_map(|(key, value)| Some((key.text()?, value))).collect();
        let member = self.members.entry(from.key()).or_insert_with(by_key).get(step.as_bytes());
        let item = || from.value.items().nth(step.parse().ok()?);
        Some(from.with(member.copied().or_else(item)?))
    }
}

/// The path or address up to and including its last slash.
fn folder_of(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |slash| slash + 1)]
}

/// The path that a relative address in the file `from` names. Gives nothing for a URL, an absolute
/// path, or a path that leaves the repository.
fn join(from: &str, address: &str) -> Option<String> {
    let address = percent_decode_str(address).decode_utf8().ok()?;
    if address.starts_with('/') || address.contains([':', '\\', '\0']) {
        return None;
    }
    let mut names = Vec::new();
    for name in folder_of(from).split('/').chain(address.split('/')) {
        match name {
            "" | "." => {}
            ".." => _ = names.pop()?,
            _ => names.push(name),
        }
    }
    Some(names.join("/"))
}

#[cfg(test)]
mod tests {
    use super::join;

    #[test]
    fn an_address_names_only_files_of_the_repository() {
        for (address, path) in [
            ("user.yaml", Some("api/v1/user.yaml")),
            ("./parts//a%20b.json", Some("api/v1/parts/a b.json")),
            ("../../user.yaml", Some("user.yaml")),
            ("../../../user.yaml", None),
            ("%2e%2e/%2e%2e/%2e%2e/user.yaml", None),
            ("/user.yaml", None),
            ("https://example.com/user.yaml", None),
        ] {
            assert_eq!(join("api/v1/openapi.yaml", address).as_deref(), path, "{address}");
        }
    }
}
