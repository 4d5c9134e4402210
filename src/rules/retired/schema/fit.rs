//! Scores how well a value agrees with a shape.
//!
//! A member that agrees is a point for the shape. One that is unknown, wrong, or required and
//! missing is a point against it. An object fits if its score is above zero and it has no member
//! that the shape forbids. Recordings are often trimmed or out of date, so a fit asks for much less
//! than validation would.

use std::borrow::Cow;

use foldhash::HashMap;

use super::forms::{Form, Forms};
use super::graph::{Graph, Name, NodeId, Shape, ShapeId};
use super::types::Types;
use crate::syntax::{Digester, Kind, MAX_DEPTH, Value};

#[derive(Clone, Copy)]
pub struct Fit {
    pub score: isize,
    has_forbidden_member: bool,
}

impl Fit {
    pub fn holds(self) -> bool {
        self.score > 0 && !self.has_forbidden_member
    }
}

/// A member of an object in a checked document.
pub struct Entry<'doc> {
    /// Absent if the schema never mentions the key.
    pub name: Option<Name>,
    key: Cow<'doc, [u8]>,
    value: Value<'doc>,
}

/// Compares the values of one document with shapes, and compares no pair twice.
pub struct Scorer<'a> {
    graph: &'a Graph,
    forms: &'a Forms,
    /// These are by the id of the value.
    fits: HashMap<(ShapeId, usize), Fit>,
    agreeing_items: HashMap<(NodeId, usize), bool>,
    digester: Digester,
    depth: usize,
}

impl<'a> Scorer<'a> {
    pub fn new(graph: &'a Graph, forms: &'a Forms) -> Self {
        Self {
            graph,
            forms,
            fits: HashMap::default(),
            agreeing_items: HashMap::default(),
            digester: Digester::default(),
            depth: 0,
        }
    }

    /// The members of an object, in the order of [`Name`]. Of duplicates, the last counts.
    pub fn entries<'doc>(&self, object: Value<'doc>) -> Vec<Entry<'doc>> {
        let entry = |(key, value): (Value<'doc>, _)| {
            let key = key.text().unwrap_or_default();
            Entry { name: self.graph.names.get(&*key).copied(), key, value }
        };
        let mut entries: Vec<_> = object.members().map(entry).collect();
        entries.reverse();
        entries.sort_by_key(|entry| entry.name);
        entries.dedup_by(|one, other| one.name.is_some() && one.name == other.name);
        entries
    }

    fn fit(&mut self, shape: ShapeId, object: Value) -> Fit {
        if let Some(known) = self.fits.get(&(shape, object.id())) {
            return *known;
        }
        let fit = self.fit_entries(shape, &self.entries(object));
        self.fits.insert((shape, object.id()), fit);
        fit
    }

    pub fn fit_entries(&mut self, shape: ShapeId, entries: &[Entry]) -> Fit {
        let shape = &self.graph[shape];
        // Each required member counts as missing until it is met.
        let mut fit = Fit { score: -(shape.required.len() as isize), has_forbidden_member: false };
        for entry in entries {
            let is_required = |name| shape.required.binary_search(&name).is_ok();
            fit.score += isize::from(entry.name.is_some_and(is_required));
            if let Some(schema) = entry.name.and_then(|name| shape.member(name)) {
                fit.score += if self.agrees_with_schema(schema, entry.value) { 1 } else { -1 };
                fit.has_forbidden_member |= self.forbids(schema);
            } else if let Some(schema) = shape.undeclared_member(&entry.key) {
                fit.has_forbidden_member |= self.forbids(schema);
            } else {
                fit.score -= 1;
                fit.has_forbidden_member |= shape.is_closed;
            }
        }
        fit
    }

    /// Whether the schema is `false`. Parts of `allOf` with different types admit no value either,
    /// but people write those to override a type, so such a member is only wrong.
    fn forbids(&self, schema: NodeId) -> bool {
        self.graph[schema].shape == ShapeId::of_types(Types::NONE)
    }

    fn agrees_with_schema(&mut self, schema: NodeId, value: Value) -> bool {
        // Through YAML aliases, values can nest deeper than any document does.
        if self.depth == MAX_DEPTH {
            return true;
        }
        self.depth += 1;
        let agrees = self.forms[schema].iter().any(|form| self.agrees(form.shape, value));
        self.depth -= 1;
        agrees
    }

    fn agrees(&mut self, id: ShapeId, value: Value) -> bool {
        let shape = &self.graph[id];
        match value.kind() {
            Kind::Null => true,
            _ if !self.admits(shape, value) => false,
            Kind::Array => match shape.items.zip(value.items().next()) {
                Some((schema, first)) => self.item_agrees(schema, first),
                None => true,
            },
            Kind::Object if !shape.members.is_empty() && value.members().next().is_some() => {
                self.fit(id, value).holds()
            }
            _ => true,
        }
    }

    fn item_agrees(&mut self, schema: NodeId, item: Value) -> bool {
        if let Some(known) = self.agreeing_items.get(&(schema, item.id())) {
            return *known;
        }
        let agrees = self.agrees_with_schema(schema, item);
        self.agreeing_items.insert((schema, item.id()), agrees);
        agrees
    }

    /// Whether the value has the shape's type, and is in its `enum`.
    fn admits(&mut self, shape: &Shape, value: Value) -> bool {
        let is_listed =
            |values: &Vec<_>| values.binary_search(&self.digester.digest(value)).is_ok();
        shape.types.admit(value) && shape.values.as_ref().is_none_or(is_listed)
    }

    /// The forms that a value is taken for. Each test is dropped if it would leave none.
    pub fn closest_forms(&mut self, forms: Vec<Form>, value: Value) -> Vec<Form> {
        if forms.len() < 2 {
            return forms;
        }
        let graph = self.graph;
        let forms = prefer(forms, |form| self.admits(&graph[form.shape], value));
        let mut forms = prefer(forms, |form| self.agrees(form.shape, value));
        if value.kind() == Kind::Object {
            // A form that says nothing about members has no score, so none can beat it.
            let mut score = |form: &Form| {
                graph[form.shape].describes_members().then(|| self.fit(form.shape, value).score)
            };
            let top_score = forms.iter().filter_map(&mut score).max();
            forms.retain(|form| score(form).is_none_or(|score| Some(score) == top_score));
        }
        forms
    }
}

fn prefer(forms: Vec<Form>, test: impl FnMut(&Form) -> bool) -> Vec<Form> {
    let passing: Vec<_> = forms.iter().copied().filter(test).collect();
    if passing.is_empty() { forms } else { passing }
}
