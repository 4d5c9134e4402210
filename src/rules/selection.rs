//! The rules that apply to a path, and the search for their words alone.
//!
//! A rule on a common word, such as `id`, must not have the files parsed that it leaves out.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use super::words::Words;
use super::{RuleInfo, RuleSet};
use crate::input::{FileKind, is_test};

#[derive(Debug)]
pub(super) struct Selection {
    /// Tells the selections of one rule set apart.
    pub number: usize,
    pub rules: Positions,
    pub words: Words,
}

/// Of rules in their rule set.
#[derive(Debug, Default, Clone, PartialEq, Eq, Hash)]
pub(super) struct Positions {
    pub retired: Vec<usize>,
    pub vocabularies: Vec<usize>,
}

#[derive(Debug, Default)]
pub(super) struct Selections {
    /// For data and for code. Where no rule depends on the path, files share these with no lookup
    /// and no lock.
    shared: [OnceLock<Option<Arc<Selection>>>; 2],
    by_rules: RwLock<HashMap<Positions, Arc<Selection>, foldhash::fast::RandomState>>,
    /// For the tests that show the prefilter to change no finding.
    pub finds_words_everywhere: bool,
}

impl RuleSet {
    pub(super) fn select(&self, path: &[u8], kind: FileKind) -> Cow<'_, Arc<Selection>> {
        if kind.is_code() && is_test(path) {
            return Cow::Owned(self.look_up(Positions::default()));
        }
        let applying = || {
            let reads_kind = |info: &RuleInfo| info.in_code || !kind.is_code();
            self.look_up(Positions {
                retired: positions(&self.retired, |rule| {
                    reads_kind(&rule.info) && rule.applies_to(path)
                }),
                vocabularies: positions(&self.vocabularies, |rule| {
                    reads_kind(&rule.info) && rule.info.applies_to(path)
                }),
            })
        };
        let shared = self.selections.shared[usize::from(kind.is_code())].get_or_init(|| {
            self.infos().all(|info| info.paths.is_none() && info.source.is_none()).then(applying)
        });
        shared.as_ref().map_or_else(|| Cow::Owned(applying()), Cow::Borrowed)
    }

    fn look_up(&self, rules: Positions) -> Arc<Selection> {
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
