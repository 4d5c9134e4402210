//! Where the aliases and merge keys of a YAML document lead.
//!
//! Nothing is copied, but a few lines of aliases can stand for billions of values. So each step
//! through repeated values is counted. Once the steps are used up, aliases are no longer followed,
//! and [`Document::check_alias_limit`] fails.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::fast::RandomState;

use super::{Document, Kind, MAX_DEPTH, Value};

const STEPS_PER_VALUE: usize = 1000;
const MOST_STEPS: usize = 20_000_000;
/// Reading this many bytes of a repeated string counts as one more step.
const BYTES_PER_STEP: usize = 64;
/// A merged member is stored, so it counts as this many steps.
const STEPS_PER_MERGED_MEMBER: usize = 4;

/// All values are known by their ids.
#[derive(Debug, Default)]
pub(super) struct Aliases {
    targets: HashMap<usize, usize, RandomState>,
    /// The aliases that would nest values deeper than [`MAX_DEPTH`].
    too_deep: HashSet<usize, RandomState>,
    /// The merge keys whose members are all in `merged_keys`.
    merge_keys: HashSet<usize, RandomState>,
    /// For each object, the keys of the members that it takes from others.
    merged_keys: HashMap<usize, Vec<usize>, RandomState>,
    steps: AtomicUsize,
    most_steps: usize,
    first_refused: OnceLock<usize>,
}

impl Aliases {
    /// `targets` pairs each alias with the value that it stands for.
    pub fn new(document: &Document, targets: Vec<(usize, usize)>, merge_keys: Vec<usize>) -> Self {
        // An alias inside its own target repeats nothing new, and following it would never end.
        let is_outside =
            |(alias, target): &(usize, usize)| !document.value(*target).ids().contains(alias);
        let mut aliases = Self {
            targets: targets.into_iter().filter(is_outside).collect(),
            merge_keys: merge_keys.into_iter().collect(),
            most_steps: MOST_STEPS.min(STEPS_PER_VALUE.saturating_mul(document.nodes.len())),
            ..Self::default()
        };
        let mut heights = vec![0; document.nodes.len()];
        for root in document.roots() {
            aliases.prepare(root, 0, &mut heights);
        }
        aliases
    }

    /// Works out the merges in a value, and how many levels it has once aliases are followed.
    /// A target ends before its alias starts, so it is always prepared first.
    fn prepare(&mut self, value: Value, depth: usize, heights: &mut [usize]) -> usize {
        let members = value.written_members().flat_map(<[Value; 2]>::from);
        let children = members.chain(value.written_items());
        let tallest = children.map(|child| self.prepare(child, depth + 1, heights)).max();
        let mut height = tallest.map_or(0, |tallest| tallest + 1);
        if let Some(target) = self.target(value.id()) {
            if depth + heights[target] <= MAX_DEPTH {
                height = heights[target];
            } else {
                self.too_deep.insert(value.id());
            }
        }
        if value.written_members().any(|(key, _)| self.is_merge_key(key.id())) {
            self.merge_into(value);
        }
        heights[value.id()] = height;
        height
    }

    /// An object's own keys win over merged ones, and an earlier source wins over a later one.
    fn merge_into(&mut self, object: Value) {
        let (merges, own): (Vec<_>, Vec<_>) =
            object.written_members().partition(|(key, _)| self.is_merge_key(key.id()));
        let mut names: HashSet<_, RandomState> = own.iter().map(|(key, _)| key.raw()).collect();
        let mut merged = Vec::new();
        for (merge_key, value) in merges {
            let Some(sources) = self.sources(value) else {
                // The key stays a member, which tells that the object may have more.
                self.merge_keys.remove(&merge_key.id());
                continue;
            };
            for key in sources.into_iter().flat_map(|source| self.keys_of(source)) {
                if !self.spend(STEPS_PER_MERGED_MEMBER, merge_key.id()) {
                    break;
                }
                if !key.is_container() && names.insert(key.raw()) {
                    merged.push(key.id());
                }
            }
        }
        self.merged_keys.insert(object.id(), merged);
    }

    /// The objects that the value of a merge key names, if they can all be known.
    fn sources<'a>(&self, value: Value<'a>) -> Option<Vec<Value<'a>>> {
        let followed = |value: Value<'a>| match value.kind() {
            Kind::Alias => Some(value.with_id(self.follow(value.id())?)),
            _ => Some(value),
        };
        let object = |value: Value<'a>| {
            self.count_step(0);
            followed(value).filter(|value| value.kind() == Kind::Object)
        };
        match followed(value)? {
            list if list.kind() == Kind::Array => list.written_items().map(object).collect(),
            single => Some(vec![object(single)?]),
        }
    }

    fn keys_of<'a>(&self, object: Value<'a>) -> impl Iterator<Item = Value<'a>> {
        let own = object.written_members().map(|(key, _)| key);
        let merged = self.merged_keys(object.id()).iter().map(move |key| object.with_id(*key));
        own.filter(|key| !self.is_merge_key(key.id())).chain(merged)
    }

    pub fn target(&self, alias: usize) -> Option<usize> {
        self.targets.get(&alias).copied()
    }

    /// The target of an alias, unless it is past a limit.
    pub fn follow(&self, alias: usize) -> Option<usize> {
        let target = self.target(alias)?;
        if self.too_deep.contains(&alias) {
            self.first_refused.get_or_init(|| alias);
            return None;
        }
        self.spend(0, alias).then_some(target)
    }

    /// Counts one step to a repeated value whose text has this length.
    pub fn count_step(&self, length: usize) {
        self.steps.fetch_add(1 + length / BYTES_PER_STEP, Ordering::Relaxed);
    }

    /// Counts steps, and says whether any were left. If not, the value `id` gets the blame.
    fn spend(&self, steps: usize, id: usize) -> bool {
        let has_steps = self.steps.fetch_add(steps, Ordering::Relaxed) < self.most_steps;
        if !has_steps {
            self.first_refused.get_or_init(|| id);
        }
        has_steps
    }

    pub fn first_refused(&self) -> Option<usize> {
        self.first_refused.get().copied()
    }

    pub fn is_merge_key(&self, key: usize) -> bool {
        self.merge_keys.contains(&key)
    }

    pub fn merged_keys(&self, object: usize) -> &[usize] {
        self.merged_keys.get(&object).map_or(&[], Vec::as_slice)
    }
}

#[cfg(test)]
mod tests {
    use bstr::ByteSlice;

    use crate::syntax::{Kind, Value, yaml};

    fn show(value: Value) -> String {
        let members = value.members().map(|(key, value)| format!("{}={}", show(key), show(value)));
        let parts = Vec::from_iter(members.chain(value.items().map(show)));
        match value.kind() {
            Kind::Object | Kind::Array => format!("({})", parts.join(" ")),
            Kind::Alias => "?".to_owned(),
            _ => value.raw().to_str_lossy().replace('"', ""),
        }
    }

    #[test]
    fn aliases_and_merge_keys_are_followed() {
        for (text, expected) in [
            ("[&a x, *a, {*a : 1}]", "(x x (x=1))"),
            ("[&a {k: 1, l: 1}, {<<: *a, k: 2}]", "((k=1 l=1) (k=2 l=1))"),
            ("[&a {k: 1}, &b {<<: *a}, {<<: [*b, {k: 2, l: 2}]}]", "((k=1) (k=1) (k=1 l=2))"),
            ("{'<<': {k: 1}}", "(<<=(k=1))"),
            ("&a {k: *a, <<: *a}", "(k=? <<=?)"),
        ] {
            let document = yaml::parse(text).unwrap();
            assert_eq!(document.roots().map(show).collect::<String>(), expected);
            assert!(document.check_alias_limit().is_ok());
        }
    }

    #[test]
    fn following_stops_at_the_limits() {
        for (item, count) in [("[*@, *@, *@]", 40), ("[*@]", 600)] {
            let items = (1..count).map(|number| {
                format!("- &{number} {}\n", item.replace('@', &(number - 1).to_string()))
            });
            let document = yaml::parse(&format!("- &0 [x]\n{}", String::from_iter(items))).unwrap();
            assert!(document.check_alias_limit().is_ok());
            assert!(document.roots().map(show).collect::<String>().contains('?'));
            assert!(document.check_alias_limit().is_err());
        }
    }
}
