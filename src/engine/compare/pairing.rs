//! Pairs the findings of equal records between two sides, one for one.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use foldhash::fast::RandomState;

use crate::digest::{Digest, combine, digest_bytes};
use crate::engine::counts::take_one;
use crate::finding::{Finding, Subject, Surroundings};

/// Gives a finding the key by which one round pairs it. A finding with none sits the round out.
type Key = fn(&Finding) -> Option<Digest>;

/// The keys of the head's side and of the base's in each round, the closest match first.
const ROUNDS: [(Key, Key); 7] = [
    // Sites in code are all equal, so those that look alike pair first.
    (in_same_block, in_same_block),
    (below_same_line, below_same_line),
    (in_file_on_same_line, in_file_on_same_line),
    (on_same_line, on_same_line),
    // Records in the same file pair first, so that it is the copy elsewhere that is left over.
    (in_file, in_file),
    (with_waiver, with_waiver),
    // A record may move into a waived path. One that moves out of it is new.
    (anywhere, unless_waived),
];

fn surroundings(finding: &Finding) -> Option<&Surroundings> {
    if let Subject::Code(surroundings) = &finding.subject { Some(surroundings) } else { None }
}

fn in_same_block(finding: &Finding) -> Option<Digest> {
    Some(combine(surroundings(finding)?.with_both_neighbours, in_file(finding)?))
}

fn below_same_line(finding: &Finding) -> Option<Digest> {
    Some(combine(surroundings(finding)?.with_line_above, with_waiver(finding)?))
}

fn in_file_on_same_line(finding: &Finding) -> Option<Digest> {
    Some(combine(surroundings(finding)?.line, in_file(finding)?))
}

fn on_same_line(finding: &Finding) -> Option<Digest> {
    Some(combine(surroundings(finding)?.line, with_waiver(finding)?))
}

fn in_file(finding: &Finding) -> Option<Digest> {
    Some(combine(finding.identity, digest_bytes(&finding.path)))
}

fn with_waiver(finding: &Finding) -> Option<Digest> {
    Some(combine(finding.identity, finding.waiver.is_some().into()))
}

fn anywhere(finding: &Finding) -> Option<Digest> {
    Some(finding.identity)
}

fn unless_waived(finding: &Finding) -> Option<Digest> {
    finding.waiver.is_none().then_some(finding.identity)
}

/// For each of `after`, its partner's position in `before`. The earliest pair first.
pub fn pair(after: &[Finding], before: &[Finding]) -> Vec<Option<usize>> {
    let mut partners = vec![None; after.len()];
    let mut is_taken = vec![false; before.len()];
    for (after_key, before_key) in ROUNDS {
        if !partners.contains(&None) || !is_taken.contains(&false) {
            break;
        }
        let mut free: HashMap<Digest, Vec<usize>, RandomState> = HashMap::default();
        for position in (0..before.len()).rev().filter(|position| !is_taken[*position]) {
            if let Some(key) = before_key(&before[position]) {
                free.entry(key).or_default().push(position);
            }
        }
        for (partner, finding) in
            partners.iter_mut().zip(after).filter(|(partner, _)| partner.is_none())
        {
            *partner = after_key(finding).and_then(|key| free.get_mut(&key)?.pop());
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
}

pub fn subtract(mut after: Vec<Finding>, mut before: Vec<Finding>) -> Difference {
    let partners = pair(&after, &before);
    let mut is_gone = vec![true; before.len()];
    let mut moves = Vec::new();
    for (finding, position) in
        after.iter().zip(&partners).filter_map(|(finding, partner)| Some((finding, (*partner)?)))
    {
        is_gone[position] = false;
        let from = &before[position].path;
        if *from != finding.path {
            moves.push(Move {
                identity: finding.identity,
                from: Arc::clone(from),
                to: Arc::clone(&finding.path),
            });
        }
    }
    let existing = partners.iter().flatten().count();
    keep(&mut after, partners.iter().map(Option::is_none));
    keep(&mut before, is_gone.into_iter());
    Difference { new: after, gone: before, moves, existing }
}

fn keep(findings: &mut Vec<Finding>, mut flags: impl Iterator<Item = bool>) {
    findings.retain(|_| flags.next() == Some(true));
}

/// Takes what is new against each base, and gives what is new against all of them.
///
/// The head may hold as many equal records as the base that has most. Where it has more,
/// those that most bases lack are the new ones.
pub fn new_against_all(mut lists: Vec<Vec<Finding>>) -> Vec<Finding> {
    let others = lists.split_off(1.min(lists.len()));
    let mut new = lists.pop().unwrap_or_default();
    if others.is_empty() {
        return new;
    }
    let places: Vec<HashSet<_>> =
        others.iter().map(|list| list.iter().map(Finding::place).collect()).collect();
    new.sort_by_cached_key(|finding| {
        Reverse(places.iter().filter(|places| places.contains(&finding.place())).count())
    });
    for list in &others {
        let mut surplus: HashMap<_, usize, RandomState> = HashMap::default();
        list.iter().for_each(|finding| *surplus.entry(with_waiver(finding)).or_default() += 1);
        new.retain(|finding| take_one(&mut surplus, &with_waiver(finding)));
    }
    new
}

#[cfg(test)]
mod tests {
    use super::{Finding, new_against_all, subtract};
    use crate::finding::Waiver;
    use crate::policy::Policy;

    /// Each word is a record's number after its file's name. The file `w` is waived.
    fn findings(words: &str) -> Vec<Finding> {
        let code = Policy::built_in().unwrap().rules.unreadable;
        let finding = |word: &str| {
            let (path, record) = word.split_at(1);
            let waiver = (path == "w").then_some(Waiver::Allowed);
            Finding {
                waiver,
                ..Finding::new(&code, path.as_bytes().into(), word.into(), record.parse().unwrap())
            }
        };
        words.split_whitespace().map(finding).collect()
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
            let difference = subtract(findings(after), findings(before));
            let found = (words(&difference.new), words(&difference.gone), difference.moves.len());
            assert_eq!(found, (new.to_owned(), gone.to_owned(), moves), "{before} to {after}");
        }
    }

    #[test]
    fn a_merge_may_hold_as_many_as_the_parent_that_has_most() {
        for (first, second, new) in
            [("a1", "", ""), ("a1", "b2", ""), ("a1", "b1", "a1"), ("a1 c1", "c1", "c1")]
        {
            assert_eq!(words(&new_against_all(vec![findings(first), findings(second)])), new);
        }
    }
}
