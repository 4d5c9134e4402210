//! Works out each schema's forms, after which nothing needs to know of `$ref`, `allOf` or `oneOf`.

use std::ops::{Index, Range};

use super::expand::{Combination, Expander, Steps, TooIntricate, reference_targets};
use super::graph::{Graph, NodeId, ShapeId};
use super::merge::Merger;

/// One way to satisfy a schema. A schema with no `oneOf` or `anyOf` has one form.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Form {
    pub shape: ShapeId,
    /// If the form is deprecated, the part whose description explains that best.
    pub deprecation: Option<NodeId>,
}

/// The forms of every schema that a value can be compared with.
#[derive(Debug, Default)]
pub struct Forms {
    all: Vec<Form>,
    /// For each node, its part of `all`. That is empty until its forms are worked out.
    by_node: Vec<Range<u32>>,
}

impl Forms {
    /// Covers `roots`, and the members and items of every shape. Merged shapes join the graph.
    pub fn new(graph: &mut Graph, roots: &[NodeId]) -> Result<Self, TooIntricate> {
        let mut builder = FormsBuilder {
            targets: reference_targets(graph),
            graph,
            forms: Self::default(),
            merger: Merger::default(),
            steps: Steps::default(),
        };
        let mut pending = roots.to_vec();
        let mut shapes_done = 0;
        loop {
            pending.drain(..).try_for_each(|node| builder.add(node))?;
            let Some(shape) = builder.graph.shapes.get(shapes_done) else { break };
            pending.extend(shape.children());
            shapes_done += 1;
        }
        Ok(builder.forms)
    }
}

impl Index<NodeId> for Forms {
    type Output = [Form];

    fn index(&self, node: NodeId) -> &[Form] {
        let Range { start, end } = self.by_node[node.0 as usize];
        &self.all[start as usize..end as usize]
    }
}

struct FormsBuilder<'a> {
    graph: &'a mut Graph,
    targets: Vec<NodeId>,
    forms: Forms,
    merger: Merger,
    steps: Steps,
}

impl FormsBuilder<'_> {
    /// A bare reference shares the forms of its target.
    fn add(&mut self, node: NodeId) -> Result<(), TooIntricate> {
        self.forms.by_node.resize(self.graph.nodes.len(), 0..0);
        let target = self.targets.get(node.0 as usize).copied().unwrap_or(node);
        if self.forms[target].is_empty() {
            let start = self.forms.all.len() as u32;
            self.append_forms(target)?;
            self.forms.by_node[target.0 as usize] = start..self.forms.all.len() as u32;
        }
        self.forms.by_node[node.0 as usize] = self.forms.by_node[target.0 as usize].clone();
        Ok(())
    }

    fn append_forms(&mut self, id: NodeId) -> Result<(), TooIntricate> {
        let node = &self.graph[id];
        if node.links.is_none() {
            let deprecation = node.is_deprecated.then_some(id);
            self.forms.all.push(Form { shape: node.shape, deprecation });
            return Ok(());
        }
        let mut expander =
            Expander { graph: self.graph, targets: &self.targets, steps: &mut self.steps };
        for combination in expander.combinations(id)? {
            let shape = self.merger.merge(self.graph, &combination, &mut self.steps)?;
            self.forms.all.push(Form { shape, deprecation: deprecation(self.graph, &combination) });
        }
        Ok(())
    }
}

/// The part that carries the marker, unless it has no description and another part has one.
fn deprecation(graph: &Graph, combination: &Combination) -> Option<NodeId> {
    let parts = || combination.parts.iter().copied();
    let marked = || parts().filter(|part| graph[*part].is_deprecated);
    let first_marked = marked().next()?;
    let described = marked().chain(parts()).find(|part| graph[*part].description.is_some());
    Some(described.unwrap_or(first_marked))
}
