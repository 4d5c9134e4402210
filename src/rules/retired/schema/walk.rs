//! Decides what each object on the way to a member is, and so whether the member is deprecated.
//!
//! Nothing is fitted until a deprecated name turns up. Then only the objects above it are, from the
//! root down, as each tells what the next one should be.

use super::Schema;
use super::fit::Scorer;
use super::forms::Form;
use super::graph::{NodeId, ShapeId};
use super::merge::distinct;
use super::names::description;
use crate::rules::traversal::Step;
use crate::syntax::{Kind, Value};

/// Small objects, such as `{name, version}`, turn up inside every kind of document. So a nested
/// object that its parent does not explain needs this many members to be taken for anything.
const FEWEST_NESTED_MEMBERS: usize = 3;

/// A member that the schemas of its object deprecate.
pub struct DeprecatedUse<'a> {
    pub description: Option<&'a str>,
    /// The object's parent or the rule's pointer says what the object is, so that is no guess.
    pub is_certain: bool,
}

/// An object or an array on the way to a member, and what it is taken for.
struct Level {
    /// Its id, and its position in its parent. YAML aliases put one value in several places.
    place: (usize, usize),
    shapes: Vec<ShapeId>,
    is_certain: bool,
}

/// Fits the objects of one document.
pub struct Fitter<'a> {
    schema: &'a Schema,
    scorer: Scorer<'a>,
    /// The way to the last member that was asked about. The next one usually shares most of it.
    levels: Vec<Level>,
}

impl<'a> Fitter<'a> {
    pub fn new(schema: &'a Schema) -> Self {
        Self { schema, scorer: Scorer::new(&schema.graph, &schema.forms), levels: Vec::new() }
    }

    /// `steps` lead from the document's root to `value`. If `is_cut_out`, that root is an inner
    /// part of a document whose start or end was lost.
    pub fn deprecated_use(
        &mut self,
        steps: &[Step],
        value: Value,
        is_cut_out: bool,
    ) -> Option<DeprecatedUse<'a>> {
        let mut is_nested = is_cut_out;
        let mut above: Option<&Step> = None;
        for (depth, step) in steps.iter().enumerate() {
            let place = (step.container.id(), above.map_or(0, |above| above.index));
            if self.levels.get(depth).is_none_or(|level| level.place != place) {
                self.levels.truncate(depth);
                let key = above.and_then(|above| above.key.as_deref());
                let expected = self.expected_under(key, is_nested);
                let (shapes, is_certain) = self.identify(step.container, &expected, is_nested);
                self.levels.push(Level { place, shapes, is_certain });
            }
            is_nested |= step.container.kind() == Kind::Object;
            above = Some(step);
        }
        let key = above?.key.as_deref()?;
        self.verdict(steps.len() - 1, key, value)
    }

    /// The schemas that the last level gives for its member `key`, or for its items.
    fn expected_under(&self, key: Option<&[u8]>, is_nested: bool) -> Vec<NodeId> {
        let Schema { graph, root, .. } = self.schema;
        let shapes = self.levels.last().into_iter().flat_map(|parent| &parent.shapes);
        let name = key.and_then(|key| graph.names.get(key));
        let expected = distinct(shapes.map(|id| &graph[*id]).filter_map(|shape| match key {
            Some(key) => {
                name.and_then(|name| shape.member(*name)).or_else(|| shape.undeclared_member(key))
            }
            None => shape.items,
        }));
        // The rule's pointer is for the document, or for each document in a list of them.
        if expected.is_empty() && !is_nested { Vec::from_iter(*root) } else { expected }
    }

    /// Gives the shapes that a container is taken for, and whether that is certain.
    fn identify(
        &mut self,
        container: Value,
        expected: &[NodeId],
        is_nested: bool,
    ) -> (Vec<ShapeId>, bool) {
        let Schema { graph, forms, root, .. } = self.schema;
        let forms = distinct(expected.iter().flat_map(|schema| &forms[*schema]).copied());
        let closest = self.scorer.closest_forms(forms, container);
        let mut shapes = distinct(closest.iter().map(|form| form.shape));
        if container.kind() == Kind::Object {
            shapes.retain(|shape| graph[*shape].describes_members());
            if shapes.is_empty() && root.is_none() {
                return (self.best_fits(container, is_nested), false);
            }
        }
        (shapes, true)
    }

    fn best_fits(&mut self, object: Value, is_nested: bool) -> Vec<ShapeId> {
        let entries = self.scorer.entries(object);
        let names: Vec<_> = entries.iter().map(|entry| entry.name).collect();
        if is_nested && names.len() < FEWEST_NESTED_MEMBERS {
            return Vec::new();
        }
        self.schema.index().best(&names, |shape| {
            let fit = self.scorer.fit_entries(shape, &entries);
            fit.holds().then_some(fit.score)
        })
    }

    /// The member is deprecated if each of its object's shapes that declares it deprecates it.
    fn verdict(&mut self, depth: usize, key: &[u8], value: Value) -> Option<DeprecatedUse<'a>> {
        let Schema { graph, forms, .. } = self.schema;
        let name = *graph.names.get(key)?;
        let Level { shapes, is_certain, .. } = &self.levels[depth];
        let declarations = distinct(shapes.iter().filter_map(|shape| graph[*shape].member(name)));
        let mut advice = None;
        for member in &declarations {
            let closest = self.scorer.closest_forms(forms[*member].to_vec(), value);
            if closest.iter().any(|form| form.deprecation.is_none()) {
                return None;
            }
            let describe = |form: Form| description(graph, *member, form);
            advice = advice.or_else(|| closest.into_iter().find_map(describe));
        }
        (!declarations.is_empty())
            .then_some(DeprecatedUse { description: advice, is_certain: *is_certain })
    }
}
