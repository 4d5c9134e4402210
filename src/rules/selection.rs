//! Picks the rules that apply to a path, and builds the search for their words.
//!
//! Each set of rules has its own search. Otherwise a rule on a common word, such as `id`, would
//! have files parsed that its `paths` leave out.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use foldhash::HashMap;

use super::info::RuleInfo;
use super::rule::Rule;
use super::words::Words;
use crate::input::{FileKind, is_test};
use crate::settings::fixed_start;

#[derive(Debug)]
pub(super) struct Selection {
    /// Tells the selections of one rule set apart.
    pub number: usize,
    /// Indexes of the rules that apply.
    pub rules: Vec<usize>,
    pub words: Words,
    /// Some rule is for this very file, so it is parsed even if it holds no word.
    pub needs_every_file: bool,
}

/// Each selection is built once, when the first file needs it.
#[derive(Debug, Default)]
pub(super) struct Selections {
    /// Indexes of the rules that apply to a path unless it is one of their exceptions.
    general_rules: Vec<usize>,
    /// Indexes of the rules that single out paths anywhere, as `*.log` does.
    rules_for_root: Vec<usize>,
    /// Indexes of the rules that single out this file, or paths in this folder. A path is tested
    /// only against the rules of the folders above it, however many rules there are.
    rules_by_start: HashMap<Vec<u8>, Vec<usize>>,
    /// What most paths get, for data and for source code. These need no lookup and no lock.
    usual: [OnceLock<Arc<Selection>>; 2],
    by_rules: RwLock<HashMap<Vec<usize>, Arc<Selection>>>,
    /// Turns the prefilter off, for the tests that show it to change no finding.
    pub finds_words_everywhere: bool,
}

/// Whether the rule applies to a path that none of its settings names.
fn is_general(info: &RuleInfo) -> bool {
    info.paths.is_none() && info.only_file.is_none()
}

/// The files and folders that hold every path which the rule singles out.
fn starts(info: &RuleInfo) -> Vec<Vec<u8>> {
    match &info.paths {
        Some(paths) => paths.written.iter().map(|pattern| fixed_start(pattern).into()).collect(),
        None if info.only_file.is_some() => vec![Vec::new()],
        None => info.except_paths.iter().map(|path| path.to_vec()).collect(),
    }
}

impl Selections {
    pub fn new(rules: &[Box<dyn Rule>]) -> Self {
        let mut selections = Self::default();
        for (index, info) in rules.iter().map(|rule| rule.info()).enumerate() {
            selections.general_rules.extend(is_general(info).then_some(index));
            for start in starts(info) {
                selections.rules_by_start.entry(start).or_default().push(index);
            }
        }
        selections.rules_for_root = selections.rules_by_start.remove(&[][..]).unwrap_or_default();
        selections
    }

    pub fn select(
        &self,
        rules: &[Box<dyn Rule>],
        path: &[u8],
        kind: FileKind,
    ) -> Cow<'_, Arc<Selection>> {
        if kind.is_code() && is_test(path) {
            return Cow::Owned(self.look_up(rules, Vec::new()));
        }
        let look_up = || {
            let mut indexes = self.general_rules.clone();
            indexes.extend(self.rules_near(path));
            indexes.sort_unstable();
            indexes.dedup();
            indexes.retain(|index| rules[*index].info().reads(path, kind));
            self.look_up(rules, indexes)
        };
        let mut near = self.rules_near(path).map(|index| rules[index].info());
        if near.all(|info| info.applies_to(path) == is_general(info)) {
            Cow::Borrowed(self.usual[usize::from(kind.is_code())].get_or_init(look_up))
        } else {
            Cow::Owned(look_up())
        }
    }

    /// Indexes of the rules that might single out the path. An index may repeat.
    fn rules_near(&self, path: &[u8]) -> impl Iterator<Item = usize> {
        let ends = memchr::memchr_iter(b'/', path).chain([path.len()]);
        let ends = ends.take_while(|_| !self.rules_by_start.is_empty());
        let below_root = ends.filter_map(|end| self.rules_by_start.get(&path[..end])).flatten();
        self.rules_for_root.iter().chain(below_root).copied()
    }

    fn look_up(&self, all: &[Box<dyn Rule>], rules: Vec<usize>) -> Arc<Selection> {
        let known = &self.by_rules;
        if let Some(selection) = known.read().unwrap_or_else(PoisonError::into_inner).get(&rules) {
            return Arc::clone(selection);
        }
        let words = if self.finds_words_everywhere {
            Words::everywhere()
        } else {
            Words::new(rules.iter().flat_map(|index| all[*index].words()).collect())
        };
        let needs_every_file = rules.iter().any(|index| all[*index].info().only_file.is_some());
        let mut known = known.write().unwrap_or_else(PoisonError::into_inner);
        let selection =
            Selection { number: known.len(), rules: rules.clone(), words, needs_every_file };
        Arc::clone(known.entry(rules).or_insert(selection.into()))
    }
}
