//! A schema as plain tables, which outlive the files that they were read from.
//!
//! Schemas refer to each other in cycles, so they do so by their positions in these tables.

use std::ops::Index;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use regex::bytes::{Regex, RegexBuilder};

use super::types::Types;
use crate::digest::Digest;

/// The name of a member, as its number in [`Graph::names`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(pub u32);

/// The default is [`NodeId::ANY`], which no file holds.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ShapeId(pub u32);

/// One schema as it is written.
#[derive(Debug, Clone)]
pub struct Node {
    /// What its own keywords say, without its links.
    pub shape: ShapeId,
    pub is_deprecated: bool,
    /// It stands under `then`, `else` or the like, so it applies only to some objects.
    pub is_conditional: bool,
    pub description: Option<Box<str>>,
    pub links: Option<Box<Links>>,
}

/// The other schemas that apply to the same value.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Links {
    /// `$ref` and `allOf`.
    pub parts: Vec<NodeId>,
    /// The branches of each `oneOf` and `anyOf`.
    pub choices: Vec<Vec<NodeId>>,
    /// `then`, `else` and the like. They may declare members, and they demand nothing.
    pub optional: Vec<NodeId>,
}

/// What a value should look like.
#[derive(Debug, Clone)]
pub struct Shape {
    pub types: Types,
    /// The digests of `enum` or `const`, in order.
    pub values: Option<Vec<Digest>>,
    /// `properties`, in the order of [`Name`].
    pub members: Vec<(Name, NodeId)>,
    /// `patternProperties`.
    pub patterns: Vec<(Arc<KeyPattern>, NodeId)>,
    /// `additionalProperties`, where that is a schema.
    pub other_members: Option<NodeId>,
    /// `additionalProperties` is false.
    pub is_closed: bool,
    /// In order, and with no repeats.
    pub required: Vec<Name>,
    pub items: Option<NodeId>,
}

#[derive(Debug)]
pub struct KeyPattern {
    text: String,
    compiled: OnceLock<Option<Regex>>,
}

#[derive(Debug)]
pub struct Graph {
    pub names: HashMap<Box<[u8]>, Name>,
    pub nodes: Vec<Node>,
    pub shapes: Vec<Shape>,
}

impl NodeId {
    /// The schema that says nothing.
    pub const ANY: Self = Self(0);
}

impl ShapeId {
    /// Most schemas give only a type, so each set of types has one shape that they all share.
    pub fn of_types(types: Types) -> Self {
        Self(types.number())
    }

    pub fn says_nothing(self) -> bool {
        self == Self::of_types(Types::ALL)
    }
}

impl Node {
    pub fn empty() -> Self {
        Self {
            shape: ShapeId::of_types(Types::ALL),
            is_deprecated: false,
            is_conditional: false,
            description: None,
            links: None,
        }
    }

    pub fn linked(&self) -> impl Iterator<Item = NodeId> {
        self.links.iter().flat_map(|links| {
            links.parts.iter().chain(links.choices.iter().flatten()).chain(&links.optional).copied()
        })
    }
}

impl Shape {
    pub fn of_types(types: Types) -> Self {
        Self {
            types,
            values: None,
            members: Vec::new(),
            patterns: Vec::new(),
            other_members: None,
            is_closed: false,
            required: Vec::new(),
            items: None,
        }
    }

    pub fn member(&self, name: Name) -> Option<NodeId> {
        let position = self.members.binary_search_by_key(&name, |(own, _)| *own).ok()?;
        Some(self.members[position].1)
    }

    /// The schema for a key that `properties` does not list.
    pub fn undeclared_member(&self, key: &[u8]) -> Option<NodeId> {
        let matching = self.patterns.iter().find(|(pattern, _)| pattern.matches(key));
        matching.map(|(_, schema)| *schema).or(self.other_members)
    }

    pub fn takes_undeclared_members(&self) -> bool {
        !self.patterns.is_empty() || self.other_members.is_some()
    }

    pub fn describes_members(&self) -> bool {
        !self.members.is_empty() || self.takes_undeclared_members()
    }

    /// The schemas of the values that it holds.
    pub fn children(&self) -> impl Iterator<Item = NodeId> {
        let members = self.members.iter().map(|(_, schema)| *schema);
        let patterns = self.patterns.iter().map(|(_, schema)| *schema);
        members.chain(patterns).chain(self.other_members).chain(self.items)
    }

    fn gives_only_types(&self) -> bool {
        self.values.is_none()
            && !self.is_closed
            && self.required.is_empty()
            && self.children().next().is_none()
    }
}

impl KeyPattern {
    pub fn new(text: String) -> Arc<Self> {
        Arc::new(Self { text, compiled: OnceLock::new() })
    }

    /// A pattern that the `regex` crate does not take, such as one that looks ahead, matches every
    /// key. That way it never rules a schema out.
    fn matches(&self, key: &[u8]) -> bool {
        // In JSON Schema, classes such as `\w` and `\d` are ASCII.
        let compile = || RegexBuilder::new(&self.text).unicode(false).build().ok();
        self.compiled.get_or_init(compile).as_ref().is_none_or(|regex| regex.is_match(key))
    }
}

impl Graph {
    pub fn new() -> Self {
        Self {
            names: HashMap::default(),
            nodes: vec![Node::empty()],
            shapes: Types::each_set().map(Shape::of_types).collect(),
        }
    }

    pub fn add_name(&mut self, text: &[u8]) -> Name {
        let next = Name(self.names.len() as u32);
        match self.names.get(text) {
            Some(known) => *known,
            None => *self.names.entry(text.into()).or_insert(next),
        }
    }

    pub fn add_node(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        NodeId(self.nodes.len() as u32 - 1)
    }

    pub fn add_shape(&mut self, shape: Shape) -> ShapeId {
        if shape.gives_only_types() {
            return ShapeId::of_types(shape.types);
        }
        self.shapes.push(shape);
        ShapeId(self.shapes.len() as u32 - 1)
    }

    pub fn node_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.0 as usize]
    }
}

impl Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

impl Index<ShapeId> for Graph {
    type Output = Shape;

    fn index(&self, id: ShapeId) -> &Shape {
        &self.shapes[id.0 as usize]
    }
}
