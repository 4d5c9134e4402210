//! Picks the rules that apply to a path, and builds the search for their words.
//!
//! Each set of rules has its own search. Otherwise a rule on a common word, such as `id`, would
//! have files parsed that its `paths` leave out.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use foldhash::fast::RandomState;

use super::info::RuleInfo;
use super::rule::Rule;
use super::words::Words;
use crate::input::{FileKind, is_test};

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
    /// Indexes of the rules that apply to some paths and not to others.
    limited_rules: Vec<usize>,
    /// What most paths get, for data and for source code. These need no lookup and no lock.
    usual: [OnceLock<Arc<Selection>>; 2],
    by_rules: RwLock<HashMap<Vec<usize>, Arc<Selection>, RandomState>>,
    /// Turns the prefilter off, for the tests that show it to change no finding.
    pub finds_words_everywhere: bool,
}

/// Whether the rule applies to a path that none of its settings names.
fn usually_applies(info: &RuleInfo) -> bool {
    info.paths.is_none() && info.only_file.is_none()
}

impl Selections {
    pub fn new(rules: &[Box<dyn Rule>]) -> Self {
        let is_limited = |info: &RuleInfo| !usually_applies(info) || info.except_path.is_some();
        Self { limited_rules: indexes(rules, is_limited), ..Self::default() }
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
        let applies = |info: &RuleInfo| (info.in_code || !kind.is_code()) && info.applies_to(path);
        let look_up = || self.look_up(rules, indexes(rules, applies));
        let mut limited = self.limited_rules.iter().map(|index| rules[*index].info());
        if limited.all(|info| info.applies_to(path) == usually_applies(info)) {
            Cow::Borrowed(self.usual[usize::from(kind.is_code())].get_or_init(look_up))
        } else {
            Cow::Owned(look_up())
        }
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

fn indexes(rules: &[Box<dyn Rule>], is_wanted: impl Fn(&RuleInfo) -> bool) -> Vec<usize> {
    (0..rules.len()).filter(|index| is_wanted(rules[*index].info())).collect()
}
