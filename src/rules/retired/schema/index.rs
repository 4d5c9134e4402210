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
