//! Reads a schema's files into a [`Graph`].
//!
//! The work is a list of tasks and not a recursion, so a chain of references may be of any length.
//! [`outline`](super::outline) finds the schemas in a file, and [`keywords`](super::keywords) reads
//! one schema. Both add tasks, and note the references that they meet.

use std::collections::{BTreeSet, VecDeque};

use bstr::{BString, ByteSlice};
use foldhash::{HashMap, HashSet};

use super::graph::{Graph, Node, NodeId};
use crate::error::Result;
use crate::rules::references::{ByValue, Located, Resolver, ValueKey};
use crate::rules::source::split_fragment;
use crate::syntax::Value;

/// What the schema's files say that no finding can enforce.
#[derive(Debug, Default)]
pub struct Unenforced {
    /// How many operations are deprecated.
    pub operations: usize,
    /// How many parameters are deprecated.
    pub parameters: usize,
    /// The references that lead out of the repository or to nothing, as they are written.
    pub references: BTreeSet<String>,
}

/// All that was read.
pub struct Contents {
    pub graph: Graph,
    /// The schemas that an object may be taken for when its parent says nothing about it.
    pub standalone: Vec<NodeId>,
    pub unenforced: Unenforced,
    pub paths: Vec<BString>,
}

/// Where a schema is written.
#[derive(Clone, Copy, Default)]
pub struct Position {
    /// Inside a property, so that it is reached only through that property.
    pub in_property: bool,
    /// Under `then`, `else` or the like.
    pub in_condition: bool,
    /// It is a part or a branch of the schema around it, and means nothing by itself.
    pub is_part: bool,
}

enum Task<'a> {
    Outline(Located<'a>),
    Schema(Located<'a>, NodeId, Position),
}

struct Reference<'a> {
    /// The value of `$ref`.
    text: Located<'a>,
    /// The schema that holds it. A path or a response of OpenAPI has references too.
    holder: Option<NodeId>,
}

pub struct Reader<'a, 'read> {
    pub graph: Graph,
    pub resolver: Resolver<'a, 'read>,
    pub unenforced: Unenforced,
    standalone: Vec<NodeId>,
    tasks: Vec<Task<'a>>,
    references: VecDeque<Reference<'a>>,
    /// The values that have been given a task. References and aliases lead to them again.
    nodes: ByValue<NodeId>,
    is_outlined: ByValue<bool>,
    /// Where each `$ref` of a schema has led, by its base and its text. Most are repeated often.
    targets: HashMap<(ValueKey, &'a [u8]), NodeId>,
    /// The same for the references outside schemas, which need following only once.
    followed: HashSet<(ValueKey, &'a [u8])>,
}

impl<'a, 'read> Reader<'a, 'read> {
    pub fn new(resolver: Resolver<'a, 'read>) -> Self {
        Self {
            graph: Graph::new(),
            resolver,
            unenforced: Unenforced::default(),
            standalone: Vec::new(),
            tasks: Vec::new(),
            references: VecDeque::new(),
            nodes: ByValue::default(),
            is_outlined: ByValue::default(),
            targets: HashMap::default(),
            followed: HashSet::default(),
        }
    }

    /// Asks for the schemas in a value to be found.
    pub fn add_outline(&mut self, at: Located<'a>) {
        if at.value.ids().len() > 1 && !std::mem::replace(self.is_outlined.entry(at), true) {
            self.tasks.push(Task::Outline(at));
        }
    }

    /// Asks for a value to be read as a schema, and gives the node that it will fill.
    pub fn add_schema(&mut self, at: Located<'a>, position: Position) -> NodeId {
        let known = self.nodes.entry(at);
        if *known == NodeId::default() {
            *known = self.graph.add_node(Node::empty());
            self.tasks.push(Task::Schema(at, *known, position));
        }
        let id = *known;
        if !(position.in_property || position.in_condition || position.is_part) {
            self.standalone.push(id);
        }
        id
    }

    pub fn add_reference(&mut self, text: Located<'a>, holder: Option<NodeId>) {
        self.references.push_back(Reference { text, holder });
    }

    /// How many tasks and references are waiting.
    pub fn backlog(&self) -> (usize, usize) {
        (self.tasks.len(), self.references.len())
    }

    /// Gives another base to all that was added since `backlog`. A schema's `$id` may come after
    /// the keywords that it applies to.
    pub fn rebase_since(&mut self, (tasks, references): (usize, usize), base: Value<'a>) {
        for Task::Outline(at) | Task::Schema(at, ..) in &mut self.tasks[tasks..] {
            at.base = base;
        }
        self.references.range_mut(references..).for_each(|reference| reference.text.base = base);
    }

    /// Does every task, and follows every reference.
    pub fn run(&mut self) -> Result<()> {
        self.do_tasks();
        while let Some(reference) = self.references.pop_front() {
            self.follow(reference)?;
            self.do_tasks();
        }
        self.resolver.check_aliases()
    }

    fn do_tasks(&mut self) {
        while let Some(task) = self.tasks.pop() {
            match task {
                Task::Outline(at) => self.read_outline(at),
                Task::Schema(at, id, position) => self.read_schema(at, id, position),
            }
        }
    }

    fn follow(&mut self, Reference { text, holder }: Reference<'a>) -> Result<()> {
        let key = (text.with(text.base).key(), text.value.raw());
        let Some(holder) = holder else {
            if self.followed.insert(key)
                && let Some(target) = self.find_target(text)?
            {
                self.add_outline(target);
            }
            return Ok(());
        };
        let mut part = self.targets.get(&key).copied();
        if part.is_none()
            && let Some(target) = self.find_target(text)?
        {
            let in_property = text.value.raw().contains_str("/properties/");
            part = Some(self.add_schema(target, Position { in_property, ..Position::default() }));
            self.targets.extend(part.map(|part| (key, part)));
        }
        self.graph.node_mut(holder).links.get_or_insert_default().parts.extend(part);
        Ok(())
    }

    /// Notes the reference if it cannot be followed.
    fn find_target(&mut self, text: Located<'a>) -> Result<Option<Located<'a>>> {
        let Some(written) = text_of(text.value) else { return Ok(None) };
        let (address, fragment) = split_fragment(&written);
        let base = self.resolver.find_base(text, address)?;
        let target = base.and_then(|base| self.find_in(base, &fragment.unwrap_or_default()));
        if target.is_none() {
            self.unenforced.references.insert(written);
        }
        Ok(target)
    }

    fn find_in(&mut self, base: Located<'a>, fragment: &str) -> Option<Located<'a>> {
        // The anchors of a file are known only once all of it has been read.
        let is_anchor = !fragment.is_empty() && !fragment.starts_with('/');
        if is_anchor {
            self.add_outline(base);
            self.do_tasks();
        }
        self.resolver.find_fragment(base, fragment)
    }

    pub fn has_schemas(&self) -> bool {
        self.graph.nodes.len() > 1
    }

    pub fn finish(self) -> Contents {
        let Self { graph, standalone, unenforced, resolver, .. } = self;
        Contents { graph, standalone, unenforced, paths: resolver.paths() }
    }
}

/// A string's content, unless that is blank.
pub fn text_of(value: Value) -> Option<String> {
    Some(value.text()?.to_str_lossy().into_owned()).filter(|text| !text.trim().is_empty())
}

pub fn is_true(value: Value) -> bool {
    value.raw() == b"true"
}
