//! Lists the names that a schema deprecates, and says where each of them counts.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};

use super::forms::{Form, Forms};
use super::graph::{Graph, NodeId};
use super::types::Types;

/// Where a name is a finding without the help of a fit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// The name is unlikely to mean anything else, as with `legacy_id`.
    Anywhere,
    /// The name is a plain word, such as `version`, which any other format may use too. Source code
    /// has no objects to fit, and a rule reads it only when asked to, so there the word counts.
    SourceCode,
    /// The schema also has a live member of that name.
    Nowhere,
}

#[derive(Debug)]
pub struct DeprecatedName {
    pub reach: Reach,
    /// That of the first declaration which has one.
    pub description: Option<String>,
}

/// With a `root`, these are only the names that it or the schemas below it deprecate.
pub fn deprecated_names(
    graph: &Graph,
    forms: &Forms,
    root: Option<NodeId>,
) -> BTreeMap<String, DeprecatedName> {
    let reachable = root.map(|root| reachable_from(graph, root));
    let mut descriptions: HashMap<_, Option<&str>> = HashMap::default();
    let mut is_live = vec![false; graph.names.len()];
    for (id, node) in (0..).map(NodeId).zip(&graph.nodes) {
        for (name, member) in &graph[node.shape].members {
            for form in &forms[*member] {
                if form.deprecation.is_none() {
                    is_live[name.0 as usize] |= !node.is_conditional && holds_data(graph, *form);
                } else if reachable.as_ref().is_none_or(|reachable| reachable.contains(&id)) {
                    let known = descriptions.entry(*name).or_default();
                    *known = known.or(description(graph, *member, *form));
                }
            }
        }
    }
    let deprecated = graph.names.iter().filter_map(|(text, name)| {
        let description = descriptions.get(name)?.map(String::from);
        let text = text.to_str().ok().filter(|text| !text.trim().is_empty())?;
        let reach = match is_live[name.0 as usize] {
            true => Reach::Nowhere,
            false if is_compound(text) => Reach::Anywhere,
            false => Reach::SourceCode,
        };
        Some((text.to_owned(), DeprecatedName { reach, description }))
    });
    deprecated.collect()
}

/// What to tell someone who uses a deprecated form of the member whose schema is `member`.
pub fn description(graph: &Graph, member: NodeId, form: Form) -> Option<&str> {
    graph[member].description.as_deref().or(graph[form.deprecation?].description.as_deref())
}

/// A form that only makes a member nullable, or that forbids it, does not keep its name in use.
fn holds_data(graph: &Graph, form: Form) -> bool {
    ![Types::NULL, Types::NONE].contains(&graph[form.shape].types)
}

fn reachable_from(graph: &Graph, root: NodeId) -> HashSet<NodeId> {
    let (mut reached, mut pending) = (HashSet::default(), vec![root]);
    while let Some(id) = pending.pop() {
        if reached.insert(id) {
            pending.extend(graph[id].linked().chain(graph[graph[id].shape].children()));
        }
    }
    reached
}

/// Whether the name joins two words, with `_`, `-`, `.` or a capital letter.
fn is_compound(name: &str) -> bool {
    let signs: Vec<char> = name.chars().collect();
    let has_separator = signs.array_windows().any(|[before, sign, after]| {
        before.is_alphanumeric() && "_-.".contains(*sign) && after.is_alphanumeric()
    });
    has_separator
        || signs.array_windows().any(|[before, sign]| before.is_lowercase() && sign.is_uppercase())
}

#[cfg(test)]
mod tests {
    use super::is_compound;

    #[test]
    fn a_compound_name_joins_two_words() {
        assert!(["legacy_id", "legacyId", "bom-ref", "http.url"].into_iter().all(is_compound));
        assert!(!["version", "_links", "Name", "URL", "sha1", "id_"].into_iter().any(is_compound));
    }
}
