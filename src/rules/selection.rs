//! The rules that apply to a path, and the search for their words alone.
//!
//! A rule on a common word, such as `id`, must not have the files parsed that it leaves out.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use super::RuleSet;
use super::words::Words;

#[derive(Debug)]
pub(super) struct Selection {
    /// Tells the selections of one rule set apart.
    pub number: usize,
    pub rules: Positions,
    pub words: Words,
}

/// Of rules in their rule set.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Positions {
    pub retired: Vec<usize>,
    pub vocabularies: Vec<usize>,
}

#[derive(Debug, Default)]
pub(super) struct Selections {
    /// Where no rule depends on the path, every file shares this one and needs no lookup.
    shared: OnceLock<Option<Arc<Selection>>>,
    by_rules: RwLock<HashMap<Positions, Arc<Selection>, foldhash::fast::RandomState>>,
    /// For the tests that show the prefilter to change no finding.
    pub finds_words_everywhere: bool,
}

impl RuleSet {
    pub(super) fn select(&self, path: &[u8]) -> Arc<Selection> {
        let shared = self.selections.shared.get_or_init(|| {
            let is_same_everywhere =
                self.infos().all(|info| info.paths.is_none() && info.source.is_none());
            is_same_everywhere.then(|| self.look_up(path))
        });
        shared.clone().unwrap_or_else(|| self.look_up(path))
    }

    fn look_up(&self, path: &[u8]) -> Arc<Selection> {
        let rules = Positions {
            retired: positions(&self.retired, |rule| rule.applies_to(path)),
            vocabularies: positions(&self.vocabularies, |rule| rule.info.applies_to(path)),
        };
        let known = &self.selections.by_rules;
        if let Some(selection) = known.read().unwrap_or_else(PoisonError::into_inner).get(&rules) {
            return Arc::clone(selection);
        }
        let words = self.words_of(&rules);
        let mut known = known.write().unwrap_or_else(PoisonError::into_inner);
        let number = known.len();
        Arc::clone(
            known
                .entry(rules.clone())
                .or_insert_with(|| Arc::new(Selection { number, rules, words })),
        )
    }

    fn words_of(&self, rules: &Positions) -> Words {
        if self.selections.finds_words_everywhere {
            return Words::everywhere();
        }
        let retired = rules.retired.iter().map(|position| &self.retired[*position]);
        Words::new(retired, rules.vocabularies.iter().map(|position| &self.vocabularies[*position]))
    }
}

fn positions<T>(rules: &[T], applies: impl Fn(&T) -> bool) -> Vec<usize> {
    (0..rules.len()).filter(|position| applies(&rules[*position])).collect()
}
