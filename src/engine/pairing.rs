//! Pairs findings of equal records between two sides, one for one.

use std::collections::{HashMap, VecDeque};

use bstr::BString;

use crate::document::{combine, digest_bytes};
use crate::finding::{Digest, Finding};

/// For each of `wanting`, its partner's position in `offered`. The earliest are served first.
pub(super) fn pair(wanting: &[&Finding], offered: &[Finding]) -> Vec<Option<usize>> {
    // Records in the same file pair first, so that it is the copy elsewhere that is left over.
    let keys: [fn(&Finding) -> Digest; 2] = [
        |finding| combine(finding.identity, digest_bytes(&finding.path)),
        |finding| finding.identity,
    ];
    let mut partners = vec![None; wanting.len()];
    let mut is_taken = vec![false; offered.len()];
    for key in keys {
        let mut free: HashMap<Digest, VecDeque<usize>> = HashMap::new();
        for (position, finding) in
            offered.iter().enumerate().filter(|(position, _)| !is_taken[*position])
        {
            free.entry(key(finding)).or_default().push_back(position);
        }
        for (partner, finding) in
            partners.iter_mut().zip(wanting).filter(|(partner, _)| partner.is_none())
        {
            *partner = free.get_mut(&key(finding)).and_then(VecDeque::pop_front);
            partner.inspect(|position| is_taken[*position] = true);
        }
    }
    partners
}

/// A record that went from one file to another.
pub(super) struct Move {
    pub identity: Digest,
    pub from: BString,
    pub to: BString,
}

#[derive(Default)]
pub(super) struct Difference {
    pub new: Vec<Finding>,
    pub gone: Vec<Finding>,
    pub moves: Vec<Move>,
}

pub(super) fn subtract(after: Vec<Finding>, before: Vec<Finding>) -> Difference {
    let partners = pair(&Vec::from_iter(&after), &before);
    let mut before: Vec<_> = before.into_iter().map(Some).collect();
    let mut difference = Difference::default();
    for (finding, partner) in after.into_iter().zip(partners) {
        match partner.and_then(|position| before[position].take()) {
            None => difference.new.push(finding),
            Some(earlier) if earlier.path != finding.path => {
                difference.moves.push(Move {
                    identity: finding.identity,
                    from: earlier.path,
                    to: finding.path,
                });
            }
            Some(_) => {}
        }
    }
    difference.gone.extend(before.into_iter().flatten());
    difference
}
