//! Finds the shapes that an object fits best, without comparing it with every shape.

use foldhash::{HashMap, HashSet};

use super::forms::Forms;
use super::graph::{Graph, Name, NodeId, ShapeId};
use super::merge::distinct;

/// The shapes of the schemas that stand alone, by the members that they declare.
#[derive(Debug)]
pub struct MemberIndex([ShapeGroup; 2]);

#[derive(Debug)]
struct ShapeGroup {
    declaring: HashMap<Name, Vec<ShapeId>>,
    /// How much lower an object's score is for a member that one of these shapes does not declare.
    /// The member loses its point, and counts against the shape too unless a pattern allows it.
    loss: isize,
}

impl MemberIndex {
    pub fn new(graph: &Graph, forms: &Forms, standalone: &[NodeId]) -> Self {
        let [mut strict, mut lenient] =
            [2, 1].map(|loss| ShapeGroup { declaring: HashMap::default(), loss });
        let shapes = standalone.iter().flat_map(|node| &forms[*node]).map(|form| form.shape);
        for id in distinct(shapes) {
            let shape = &graph[id];
            let group = if shape.takes_undeclared_members() { &mut lenient } else { &mut strict };
            for (name, _) in &shape.members {
                group.declaring.entry(*name).or_default().push(id);
            }
        }
        Self([strict, lenient])
    }

    /// `names` has an entry for each member of the object. `score` gives nothing for a shape that
    /// the object does not fit.
    ///
    /// The rarest name is looked up first. Each shape that has not come up by then lacks all of the
    /// names so far, which caps its score. So a name that most shapes declare, such as `id`, is
    /// seldom looked up at all.
    pub fn best(
        &self,
        names: &[Option<Name>],
        mut score: impl FnMut(ShapeId) -> Option<isize>,
    ) -> Vec<ShapeId> {
        let (mut best, mut top_score) = (Vec::new(), 1);
        let mut tried = HashSet::default();
        for ShapeGroup { declaring, loss } in &self.0 {
            let declaring = |name: &Option<Name>| Some(declaring.get(&(*name)?)?.as_slice());
            let mut lists: Vec<_> =
                names.iter().map(|name| declaring(name).unwrap_or_default()).collect();
            lists.sort_by_key(|shapes| shapes.len());
            for (lacking, shapes) in (0..).zip(lists) {
                if names.len() as isize - lacking * loss < top_score {
                    break;
                }
                for shape in shapes.iter().filter(|shape| tried.insert(**shape)) {
                    match score(*shape) {
                        Some(score) if score > top_score => {
                            (best, top_score) = (vec![*shape], score)
                        }
                        Some(score) if score == top_score => best.push(*shape),
                        _ => {}
                    }
                }
            }
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_set, vec};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::graph::{Node, Shape};
    use super::super::types::Types;
    use super::{Forms, Graph, MemberIndex, Name, NodeId, ShapeId};

    /// Adds a schema with these members. A lenient one takes any other member too.
    fn add(graph: &mut Graph, names: impl IntoIterator<Item = u32>, is_lenient: bool) -> NodeId {
        let shape = graph.add_shape(Shape {
            members: names.into_iter().map(|name| (Name(name), NodeId::ANY)).collect(),
            other_members: is_lenient.then_some(NodeId::ANY),
            ..Shape::of_types(Types::ALL)
        });
        graph.add_node(Node { shape, ..Node::empty() })
    }

    fn index_of(graph: &mut Graph, schemas: &[NodeId]) -> MemberIndex {
        let forms = Forms::new(graph, schemas).unwrap();
        MemberIndex::new(graph, &forms, schemas)
    }

    /// The score of an object in which every declared member agrees.
    fn score(shape: &Shape, names: &[Option<Name>]) -> Option<isize> {
        let for_unknown = if shape.takes_undeclared_members() { 0 } else { -1 };
        let points =
            names.iter().flatten().map(|name| shape.member(*name).map_or(for_unknown, |_| 1));
        Some(points.sum()).filter(|score| *score > 0)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn stopping_early_loses_no_best_shape(
            schemas in vec((btree_set(0..8_u32, 1..7), any::<bool>()), 1..12),
            object in btree_set(0..9_u32, 1..7),
        ) {
            let mut graph = Graph::new();
            let nodes = Vec::from_iter(schemas.into_iter().map(|(names, is_lenient)| add(&mut graph, names, is_lenient)));
            let index = index_of(&mut graph, &nodes);
            let names = Vec::from_iter(object.into_iter().map(|name| Some(Name(name))));
            let score = |shape: ShapeId| score(&graph[shape], &names);

            let shapes = nodes.iter().map(|node| graph[*node].shape);
            let top = shapes.clone().filter_map(score).max();
            let expected = shapes.filter(|shape| top.is_some() && score(*shape) == top);
            let mut best = index.best(&names, score);
            best.sort();
            prop_assert_eq!(best, Vec::from_iter(expected));
        }
    }

    #[test]
    fn a_name_that_every_shape_declares_is_not_looked_up() {
        let mut graph = Graph::new();
        let nodes = Vec::from_iter((2..1000).map(|own| add(&mut graph, [0, 1, own], false)));
        let index = index_of(&mut graph, &nodes);
        let names = [0, 1, 500].map(|name| Some(Name(name)));
        let mut scored = 0;
        let best = index.best(&names, |shape| {
            scored += 1;
            score(&graph[shape], &names)
        });
        assert_eq!((best.len(), scored), (1, 1));
    }
}
