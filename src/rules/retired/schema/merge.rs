//! Merges the shapes of a schema's parts into one shape.

use foldhash::HashMap;

use super::expand::{Combination, Steps, TooIntricate};
use super::graph::{Graph, Links, Name, Node, NodeId, Shape, ShapeId};
use super::types::Types;

/// Remembers what it has made. Merging recursive schemas ends only because it comes back to those.
#[derive(Default)]
pub struct Merger {
    shapes: HashMap<[Vec<ShapeId>; 2], ShapeId>,
    nodes: HashMap<Links, NodeId>,
}

impl Merger {
    pub fn merge(
        &mut self,
        graph: &mut Graph,
        combination: &Combination,
        steps: &mut Steps,
    ) -> Result<ShapeId, TooIntricate> {
        let key = [&combination.parts, &combination.optional].map(|nodes| {
            distinct(nodes.iter().map(|node| graph[*node].shape).filter(|id| !id.says_nothing()))
        });
        if let ([only], []) = (&key[0][..], &key[1][..]) {
            return Ok(*only);
        }
        if let Some(known) = self.shapes.get(&key) {
            return Ok(*known);
        }
        steps.take(key.iter().flatten().map(|id| size_of(&graph[*id])).sum())?;
        let shape = self.merge_shapes(graph, &key[0], &key[1]);
        Ok(*self.shapes.entry(key).or_insert(graph.add_shape(shape)))
    }

    /// The optional shapes add members and items, and no demand.
    fn merge_shapes(
        &mut self,
        graph: &mut Graph,
        parts: &[ShapeId],
        optional: &[ShapeId],
    ) -> Shape {
        let mut merged = Shape::of_types(Types::ALL);
        parts.iter().for_each(|part| add_demands(&mut merged, &graph[*part]));
        merged.required = distinct(merged.required);

        let (mut members, mut other_members, mut items) = (Vec::new(), Vec::new(), Vec::new());
        let all = parts.iter().map(|id| (id, false)).chain(optional.iter().map(|id| (id, true)));
        for (id, is_optional) in all {
            let (shape, declare) = (&graph[*id], |schema| Declaration { schema, is_optional });
            members.extend(shape.members.iter().map(|(name, schema)| (*name, declare(*schema))));
            other_members.extend(shape.other_members.map(declare));
            items.extend(shape.items.map(declare));
            merged.patterns.extend_from_slice(&shape.patterns);
        }
        members.sort_by_key(|(name, _): &(Name, _)| *name);
        for same_name in members.chunk_by(|one, other| one.0 == other.0) {
            let declarations = same_name.iter().map(|(_, declaration)| *declaration);
            let schema = self.join(graph, &declarations.collect::<Vec<_>>());
            merged.members.extend(schema.map(|schema| (same_name[0].0, schema)));
        }
        merged.other_members = self.join(graph, &other_members);
        merged.items = self.join(graph, &items);
        merged
    }

    /// One schema for a value that several parts describe.
    fn join(&mut self, graph: &mut Graph, declarations: &[Declaration]) -> Option<NodeId> {
        if declarations.len() < 2 {
            return declarations.first().map(|only| only.schema);
        }
        let schemas = |are_optional: bool| {
            let wanted = declarations.iter().filter(|one| one.is_optional == are_optional);
            distinct(wanted.map(|one| one.schema))
        };
        let (parts, mut branches) = (schemas(false), schemas(true));
        // It may be that none of the optional parts applies.
        if !parts.is_empty() && !branches.is_empty() {
            branches.push(NodeId::ANY);
        }
        let choices = Vec::from_iter((!branches.is_empty()).then_some(branches));
        let links = Links { parts, choices, optional: Vec::new() };
        Some(*self.nodes.entry(links).or_insert_with_key(|links| {
            graph.add_node(Node { links: Some(Box::new(links.clone())), ..Node::empty() })
        }))
    }
}

/// What one part says about a member, or about the items.
#[derive(Clone, Copy)]
struct Declaration {
    schema: NodeId,
    is_optional: bool,
}

fn add_demands(merged: &mut Shape, part: &Shape) {
    merged.types = merged.types.intersection(part.types);
    merged.is_closed |= part.is_closed;
    merged.required.extend(&part.required);
    if let Some(allowed) = &part.values {
        let values = merged.values.get_or_insert_with(|| allowed.clone());
        values.retain(|value| allowed.binary_search(value).is_ok());
    }
}

fn size_of(shape: &Shape) -> usize {
    shape.children().count() + shape.required.len() + shape.values.as_ref().map_or(0, Vec::len)
}

/// Sorted, and with no repeats.
pub fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items.dedup();
    items
}
