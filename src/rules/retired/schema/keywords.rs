//! Reads the keywords of one schema. Those that say nothing about a fit, such as `minimum`, are
//! passed over.

use bstr::ByteSlice;

use super::graph::{KeyPattern, Links, Name, Node, NodeId, Shape};
use super::read::{Position, Reader, is_true, text_of};
use super::types::Types;
use crate::digest::Digest;
use crate::rules::references::Located;
use crate::syntax::{Digester, Kind, Value};

impl<'a> Reader<'a, '_> {
    /// Fills the node `id` with the schema at `at`.
    pub fn read_schema(&mut self, at: Located<'a>, id: NodeId, position: Position) {
        let (backlog, mut address, mut anchors) = (self.backlog(), None, Vec::new());
        let mut shape = Shape::of_types(if is_false(at.value) { Types::NONE } else { Types::ALL });
        let mut links = Links::default();
        let (mut is_deprecated, mut has_reference, mut description) = (false, false, None);
        let part = Position { is_part: true, ..position };
        let condition = Position { in_condition: true, ..part };

        for (key, value) in at.value.members() {
            let child = at.with(value);
            match &*key.text().unwrap_or_default() {
                b"type" => shape.types = Types::read(value).unwrap_or(Types::ALL),
                b"$id" => address = text_of(value),
                b"$anchor" | b"$dynamicAnchor" => anchors.extend(text_of(value)),
                b"description" => description = Some(value),
                b"deprecated" => is_deprecated = is_true(value),
                b"const" => shape.values = Some(digests([value])),
                b"enum" if value.kind() == Kind::Array => {
                    shape.values = Some(digests(value.items()));
                }
                b"required" => shape.required = self.read_required(value),
                b"properties" => shape.members = self.read_properties(child, position),
                b"patternProperties" => {
                    let position = position_of_map_values(at.value, position);
                    for (pattern, schema) in value.members() {
                        let pattern = pattern.text().unwrap_or_default().to_str_lossy().into();
                        let schema = self.add_schema(at.with(schema), position);
                        shape.patterns.push((KeyPattern::new(pattern), schema));
                    }
                }
                b"additionalProperties" | b"unevaluatedProperties" => {
                    shape.is_closed |= is_false(value);
                    if value.members().next().is_some() {
                        let position = position_of_map_values(at.value, position);
                        shape.other_members = Some(self.add_schema(child, position));
                    }
                }
                b"items" | b"prefixItems" => {
                    shape.items = self.read_items(child, shape.items, position);
                }
                b"$ref" | b"$dynamicRef" | b"$recursiveRef" => {
                    has_reference = true;
                    self.add_reference(child, Some(id));
                }
                b"allOf" => links.parts.extend(self.read_list(child, part)),
                b"oneOf" | b"anyOf" => {
                    let branches = self.read_list(child, part);
                    links.choices.extend((!branches.is_empty()).then_some(branches));
                }
                b"then" | b"else" => links.optional.push(self.add_schema(child, condition)),
                b"dependentSchemas" | b"dependencies" => {
                    let schemas = value.members().map(|(_, schema)| at.with(schema));
                    links.optional.extend(schemas.map(|at| self.add_schema(at, condition)));
                }
                // These only test a value, so they declare no member.
                b"if" | b"not" | b"contains" | b"propertyNames" => {}
                key => self.read_other_key(at.value, key, child),
            }
        }

        let at = address.map_or(at, |address| self.resolver.add_id(at, &address));
        self.rebase_since(backlog, at.base);
        anchors.iter().for_each(|anchor| self.resolver.add_anchor(at, anchor));

        let links = (links != Links::default()).then(|| Box::new(links));
        // A description serves as help, so it is kept only where a deprecation could be near.
        let may_help = is_deprecated || has_reference || links.is_some() || position.is_part;
        *self.graph.node_mut(id) = Node {
            shape: self.graph.add_shape(shape),
            is_deprecated,
            is_conditional: position.in_condition,
            description: description.filter(|_| may_help).and_then(text_of).map(Into::into),
            links,
        };
    }

    fn read_required(&mut self, list: Value) -> Vec<Name> {
        let texts = list.items().filter_map(Value::text);
        let mut names: Vec<_> = texts.map(|text| self.graph.add_name(&text)).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    fn read_properties(&mut self, map: Located<'a>, owner: Position) -> Vec<(Name, NodeId)> {
        let position = Position { in_property: true, is_part: false, ..owner };
        let mut members = Vec::new();
        for (key, schema) in map.value.members() {
            let Some(key) = key.text() else { continue };
            members.push((self.graph.add_name(&key), self.add_schema(map.with(schema), position)));
        }
        // Of duplicate keys the last counts, as in most readers.
        members.reverse();
        members.sort_by_key(|(name, _)| *name);
        members.dedup_by_key(|(name, _)| *name);
        members
    }

    /// An array may have a schema for each position. An item is then taken for any one of them.
    fn read_items(
        &mut self,
        at: Located<'a>,
        known: Option<NodeId>,
        owner: Position,
    ) -> Option<NodeId> {
        let position = Position { is_part: false, ..owner };
        let mut schemas = self.read_list(at, position);
        if at.value.kind() == Kind::Object {
            schemas.push(self.add_schema(at, position));
        }
        schemas.extend(known);
        if schemas.len() < 2 {
            return schemas.pop();
        }
        let links = Links { choices: vec![schemas], ..Links::default() };
        Some(self.graph.add_node(Node { links: Some(Box::new(links)), ..Node::empty() }))
    }

    fn read_list(&mut self, list: Located<'a>, position: Position) -> Vec<NodeId> {
        list.value.items().map(|item| self.add_schema(list.with(item), position)).collect()
    }
}

/// No object can fit a map that declares no member, so the values of such a map stand for
/// themselves, as the items of an array do.
fn position_of_map_values(map: Value, position: Position) -> Position {
    let in_property = position.in_property || map.get("properties").is_some();
    Position { in_property, is_part: false, ..position }
}

fn is_false(value: Value) -> bool {
    value.raw() == b"false"
}

fn digests<'a>(values: impl IntoIterator<Item = Value<'a>>) -> Vec<Digest> {
    let mut digester = Digester::default();
    let mut digests: Vec<_> = values.into_iter().map(|value| digester.digest(value)).collect();
    digests.sort_unstable();
    digests
}
