//! Lists the ways to satisfy a schema: one for each combination of its branches.
//!
//! With `allOf: [A, oneOf: [B, C]]`, those are A with B, and A with C. Combinations multiply, so
//! past a limit a choice is no longer split, and all of its branches count as optional parts.

use std::collections::VecDeque;

use foldhash::HashSet;

use super::graph::{Graph, NodeId};

/// A single `oneOf` may still have any number of branches.
const MOST_COMBINATIONS: usize = 256;

/// How many parts and members may be handled while all schemas of a source are combined.
pub const MOST_STEPS: usize = 20_000_000;

/// The schemas take more than [`MOST_STEPS`] to combine.
#[derive(Debug)]
pub struct TooIntricate;

#[derive(Default)]
pub struct Steps(usize);

impl Steps {
    pub fn take(&mut self, count: usize) -> Result<(), TooIntricate> {
        self.0 += count;
        if self.0 > MOST_STEPS { Err(TooIntricate) } else { Ok(()) }
    }
}

/// The schemas that apply to a value once a branch of each choice is picked.
#[derive(Clone, Default)]
pub struct Combination {
    /// All of these apply. The outermost comes first.
    pub parts: Vec<NodeId>,
    /// These may apply.
    pub optional: Vec<NodeId>,
}

#[derive(Clone, Default)]
struct Unfinished<'a> {
    combination: Combination,
    /// The parts, as a set. A cycle of references ends where it meets one of them again.
    included: HashSet<NodeId>,
    open_choices: VecDeque<&'a [NodeId]>,
}

pub struct Expander<'a> {
    pub graph: &'a Graph,
    /// For each node, the node that it is only a reference to, or else itself.
    pub targets: &'a [NodeId],
    pub steps: &'a mut Steps,
}

impl<'a> Expander<'a> {
    pub fn combinations(&mut self, schema: NodeId) -> Result<Vec<Combination>, TooIntricate> {
        let mut finished = Vec::new();
        let mut queue = VecDeque::from([self.include(Unfinished::default(), schema)?]);
        let mut split_before = HashSet::default();
        while let Some(mut next) = queue.pop_front() {
            let Some(branches) = next.open_choices.pop_front() else {
                finished.push(self.finish(next)?);
                continue;
            };
            self.steps.take(branches.len())?;
            let has_room = finished.len() + queue.len() + branches.len() <= MOST_COMBINATIONS;
            // A `Cat` that extends `Pet`, which is one of `Cat` and `Dog`, has made its choice.
            if branches.iter().any(|branch| next.included.contains(&self.target(*branch))) {
                queue.push_front(next);
            } else if split_before.insert(branches.as_ptr()) || has_room {
                for branch in branches {
                    self.steps.take(next.size())?;
                    queue.push_back(self.include(next.clone(), *branch)?);
                }
            } else {
                next.combination.optional.extend(branches);
                queue.push_front(next);
            }
        }
        Ok(finished)
    }

    fn target(&self, node: NodeId) -> NodeId {
        self.targets.get(node.0 as usize).copied().unwrap_or(node)
    }

    /// Adds a schema and all of its parts, and notes their choices.
    fn include(
        &mut self,
        mut into: Unfinished<'a>,
        schema: NodeId,
    ) -> Result<Unfinished<'a>, TooIntricate> {
        let mut pending = vec![schema];
        while let Some(node) = pending.pop().map(|node| self.target(node)) {
            self.steps.take(1)?;
            if !into.included.insert(node) {
                continue;
            }
            into.combination.parts.push(node);
            if let Some(links) = &self.graph[node].links {
                pending.extend(links.parts.iter().rev());
                into.open_choices.extend(links.choices.iter().map(Vec::as_slice));
                into.combination.optional.extend(&links.optional);
            }
        }
        Ok(into)
    }

    /// Adds all that the optional parts link to, which is optional too.
    fn finish(&mut self, unfinished: Unfinished) -> Result<Combination, TooIntricate> {
        let Unfinished { mut combination, mut included, .. } = unfinished;
        let mut pending = std::mem::take(&mut combination.optional);
        while let Some(node) = pending.pop().map(|node| self.target(node)) {
            self.steps.take(1)?;
            if included.insert(node) {
                combination.optional.push(node);
                pending.extend(self.graph[node].linked());
            }
        }
        Ok(combination)
    }
}

impl Unfinished<'_> {
    fn size(&self) -> usize {
        self.combination.parts.len() + self.combination.optional.len() + self.open_choices.len()
    }
}

/// For each node, the node at the end of its chain of bare references. Each chain is walked once.
pub fn reference_targets(graph: &Graph) -> Vec<NodeId> {
    let mut targets: Vec<Option<NodeId>> = vec![None; graph.nodes.len()];
    let mut chain = Vec::new();
    for start in 0..graph.nodes.len() {
        let mut node = NodeId(start as u32);
        let end = loop {
            if let Some(known) = targets[node.0 as usize] {
                break known;
            }
            // For now each node is its own target, which ends a chain that comes back to it.
            targets[node.0 as usize] = Some(node);
            chain.push(node);
            match only_refers_to(graph, node) {
                Some(next) => node = next,
                None => break node,
            }
        };
        chain.drain(..).for_each(|link| targets[link.0 as usize] = Some(end));
    }
    targets.into_iter().flatten().collect()
}

fn only_refers_to(graph: &Graph, id: NodeId) -> Option<NodeId> {
    let node = &graph[id];
    let links = node.links.as_ref().filter(|_| node.shape.says_nothing() && !node.is_deprecated)?;
    match links.parts[..] {
        [target] if links.choices.is_empty() && links.optional.is_empty() => Some(target),
        _ => None,
    }
}
