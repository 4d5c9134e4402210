//! The order in which packed objects are quickest to read.

use std::collections::HashMap;
use std::hash::Hash;

use foldhash::fast::RandomState;

/// Orders the indices of `wanted` so that each object comes soon after its delta base. In that
/// order, reading an object applies only one delta, and the cache can stay small.
///
/// Each wanted object comes with its base, so that threads can look those up beforehand.
/// Objects with no position are loose, and come first.
pub(super) fn reading_order<P: Copy + Eq + Hash>(
    wanted: &[Option<(P, Option<P>)>],
    base_of: impl Fn(P) -> Option<P>,
) -> Vec<usize> {
    let mut order = Vec::with_capacity(wanted.len());
    let mut forest = Forest {
        nodes: HashMap::with_capacity_and_hasher(wanted.len(), RandomState::default()),
        roots: Vec::new(),
    };
    for (index, position) in wanted.iter().enumerate() {
        match position {
            Some((position, base)) => forest.add(index, *position, *base, &base_of),
            None => order.push(index),
        }
    }
    let Forest { mut nodes, roots: mut stack } = forest;
    while let Some(node) = stack.pop().and_then(|position| nodes.remove(&position)) {
        order.extend(node.wanted_at);
        stack.extend(node.deltas);
    }
    // Deltas that form a cycle have no root, but must still be read, so that they fail.
    order.extend(nodes.into_values().flat_map(|node| node.wanted_at));
    order
}

/// The wanted objects and their bases, as trees in which a base is the parent of its deltas.
struct Forest<P> {
    nodes: HashMap<P, DeltaNode<P>, RandomState>,
    roots: Vec<P>,
}

struct DeltaNode<P> {
    /// The indices at which this object is wanted. A mere base has none.
    wanted_at: Vec<usize>,
    deltas: Vec<P>,
}

impl<P: Copy + Eq + Hash> Forest<P> {
    fn node(&mut self, position: P) -> &mut DeltaNode<P> {
        self.nodes
            .entry(position)
            .or_insert_with(|| DeltaNode { wanted_at: Vec::new(), deltas: Vec::new() })
    }

    fn add(
        &mut self,
        index: usize,
        mut position: P,
        mut next: Option<P>,
        base_of: impl Fn(P) -> Option<P>,
    ) {
        let mut is_linked = self.nodes.contains_key(&position);
        self.node(position).wanted_at.push(index);
        while !is_linked {
            let Some(base) = next else { return self.roots.push(position) };
            is_linked = self.nodes.contains_key(&base);
            self.node(base).deltas.push(position);
            position = base;
            next = if is_linked { None } else { base_of(base) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::reading_order;

    #[test]
    fn each_object_follows_its_base_and_none_is_lost() {
        // The base of 111 is 11, whose base is 1. The base of 7 is itself.
        let base_of = |position: u32| {
            if position == 7 { Some(7) } else { Some(position / 10).filter(|base| *base > 0) }
        };
        for (wanted, expected) in [
            (&[Some(111), Some(1), Some(11)][..], &[1, 2, 0][..]),
            (&[Some(111), Some(2), Some(1), Some(21)], &[1, 3, 2, 0]),
            (&[Some(11), None, Some(11)], &[1, 0, 2]),
            (&[Some(7), Some(1)], &[1, 0]),
        ] {
            let with_bases = Vec::from_iter(wanted.iter().map(|at| at.map(|at| (at, base_of(at)))));
            assert_eq!(reading_order(&with_bases, base_of), expected, "{wanted:?}");
        }
    }
}
