//! Pairs the findings of equal records between two sides, one for one.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use bstr::BString;
use foldhash::fast::RandomState;

use crate::digest::{Digest, combine, digest_bytes};
use crate::engine::counts::Counts;
use crate::finding::{Finding, Surroundings};

/// The findings of the head or of a base.
pub struct Side {
    findings: Vec<Finding>,
    /// For each finding, whether an `[[allow]]` of that side covers it.
    is_allowed: Vec<bool>,
}

impl Side {
    pub fn new(findings: Vec<Finding>, is_allowed: impl Fn(&Finding) -> bool) -> Self {
        Self { is_allowed: findings.iter().map(is_allowed).collect(), findings }
    }
}

/// Where a finding's partner may be.
#[derive(Clone, Copy)]
enum Within {
    SameFile,
    /// Both are under an `[[allow]]`, or neither is.
    SameAllowance,
    /// A record may move under an `[[allow]]`. One that moves out from under it is new.
    AnyFileNotAllowed,
}

/// Picks the lines around a counted finding that must be equal for two to pair.
type Look = fn(&Surroundings) -> Digest;

/// Each round pairs some of the findings that are left, the closest matches first.
const ROUNDS: [(Option<Look>, Within); 7] = [
    // Counted findings are all equal, so those that look alike pair first.
    (Some(|lines| lines.with_both_neighbours), Within::SameFile),
    (Some(|lines| lines.with_line_above), Within::SameAllowance),
    (Some(|lines| lines.line), Within::SameFile),
    (Some(|lines| lines.line), Within::SameAllowance),
    // Records in the same file pair first, so that it is the copy elsewhere that is left over.
    (None, Within::SameFile),
    (None, Within::SameAllowance),
    (None, Within::AnyFileNotAllowed),
];

/// For each finding of `after`, its partner's position in `before`. The earliest pair first.
pub fn pair(after: &Side, before: &Side) -> Vec<Option<usize>> {
    let mut partners = vec![None; after.findings.len()];
    let mut is_taken = vec![false; before.findings.len()];
    for (look, within) in ROUNDS {
        if !partners.contains(&None) || !is_taken.contains(&false) {
            break;
        }
        let key = |finding: &Finding, is_allowed: bool| {
            let lines = match look {
                Some(look) => look(&finding.details()?.surroundings?),
                None => 0,
            };
            let place = match within {
                Within::SameFile => digest_bytes(&finding.path),
                Within::SameAllowance | Within::AnyFileNotAllowed => is_allowed.into(),
            };
            Some(combine(combine(finding.digest(), lines), place))
        };
        let mut free: HashMap<Digest, Vec<usize>, RandomState> = HashMap::default();
        for position in (0..is_taken.len()).rev().filter(|position| !is_taken[*position]) {
            if let Some(key) = key(&before.findings[position], before.is_allowed[position]) {
                free.entry(key).or_default().push(position);
            }
        }
        let mut waiting =
            Vec::from_iter((0..partners.len()).filter(|position| partners[*position].is_none()));
        // Of a moved record and its backup, the one with the shorter path is the record.
        waiting.sort_by_key(|position| after.findings[*position].path.len());
        for position in waiting {
            let partner = &mut partners[position];
            let wants_allowed =
                after.is_allowed[position] && !matches!(within, Within::AnyFileNotAllowed);
            *partner = key(&after.findings[position], wants_allowed)
                .and_then(|key| free.get_mut(&key)?.pop());
            if let Some(position) = *partner {
                is_taken[position] = true;
            }
        }
    }
    partners
}

/// A record that went from one file to another.
pub struct Move {
    pub identity: Digest,
    pub from: Arc<[u8]>,
    pub to: Arc<[u8]>,
}

#[derive(Default)]
pub struct Difference {
    pub new: Vec<Finding>,
    pub gone: Vec<Finding>,
    pub moves: Vec<Move>,
    /// How many of the head's findings the base had.
    pub existing: usize,
    /// The head's files that were skipped for their content.
    pub skipped: Vec<BString>,
}

pub fn subtract(after: Side, before: Side) -> Difference {
    let partners = pair(&after, &before);
    let (mut after, mut before) = (after.findings, before.findings);
    let mut is_gone = vec![true; before.len()];
    let mut moves = Vec::new();
    for (finding, position) in
        after.iter().zip(&partners).filter_map(|(finding, partner)| Some((finding, (*partner)?)))
    {
        is_gone[position] = false;
        let from = &before[position].path;
        if *from != finding.path {
            moves.push(Move {
                identity: finding.digest(),
                from: Arc::clone(from),
                to: Arc::clone(&finding.path),
            });
        }
    }
    let existing = partners.iter().flatten().count();
    keep(&mut after, partners.iter().map(Option::is_none));
    keep(&mut before, is_gone.into_iter());
    Difference { new: after, gone: before, moves, existing, skipped: Vec::new() }
}

fn keep(findings: &mut Vec<Finding>, mut flags: impl Iterator<Item = bool>) {
    findings.retain(|_| flags.next() == Some(true));
}

/// Takes what is new against each base, and gives what is new against all of them.
///
/// The head may hold as many equal records as the base that has most. Where it has more,
/// those that most bases lack are the new ones.
pub fn new_against_all(
    mut lists: Vec<Vec<Finding>>,
    is_allowed: impl Fn(&Finding) -> bool,
) -> Vec<Finding> {
    let others = lists.split_off(1.min(lists.len()));
    let mut new = lists.pop().unwrap_or_default();
    if others.is_empty() {
        return new;
    }
    let places: Vec<HashSet<_>> =
        others.iter().map(|list| list.iter().map(Finding::sort_key).collect()).collect();
    new.sort_by_cached_key(|finding| {
        Reverse(places.iter().filter(|places| places.contains(&finding.sort_key())).count())
    });
    let key = |finding: &Finding| (finding.digest(), is_allowed(finding));
    for list in &others {
        let mut surplus: Counts<_> = list.iter().map(key).collect();
        new.retain(|finding| surplus.take_one(&key(finding)));
    }
    new
}

#[cfg(test)]
mod tests {
    use super::{Finding, Side, new_against_all, subtract};
    use crate::finding::Violation;
    use crate::policy::Policy;

    /// Each word is a record's number after its file's name. The file `w` is waived.
    fn findings(words: &str) -> Vec<Finding> {
        let code = Policy::built_in().unwrap().rules.unreadable;
        let finding = |word: &str| {
            let (path, record) = word.split_at(1);
            let violation = Violation::new(&code, 0..0, b"", record.parse().unwrap(), word);
            Finding::on_whole_file(violation, path.as_bytes())
        };
        words.split_whitespace().map(finding).collect()
    }

    fn side(words: &str) -> Side {
        Side::new(findings(words), |finding| *finding.path == *b"w")
    }

    fn words(findings: &[Finding]) -> String {
        Vec::from_iter(findings.iter().map(|finding| &*finding.message)).join(" ")
    }

    #[test]
    fn what_is_new_and_what_is_gone() {
        for (before, after, new, gone, moves) in [
            ("a1", "a1", "", "", 0),
            ("a1", "b1", "", "", 1),
            ("b1", "a1 b1", "a1", "", 0),
            ("a1 a1", "a1 a2", "a2", "a1", 0),
            ("a1", "w1", "", "", 1),
            ("w1", "a1", "a1", "w1", 0),
            ("a1", "w1 b1", "w1", "", 1),
        ] {
            let difference = subtract(side(after), side(before));
            let found = (words(&difference.new), words(&difference.gone), difference.moves.len());
            assert_eq!(found, (new.to_owned(), gone.to_owned(), moves), "{before} to {after}");
        }
    }

    #[test]
    fn a_merge_may_hold_as_many_as_the_parent_that_has_most() {
        for (first, second, new) in
            [("a1", "", ""), ("a1", "b2", ""), ("a1", "b1", "a1"), ("a1 c1", "c1", "c1")]
        {
            assert_eq!(
                words(&new_against_all(vec![findings(first), findings(second)], |_| false)),
                new
            );
        }
    }
}
