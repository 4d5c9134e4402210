//! Pairs findings of equal records between two sides, one for one.

use std::collections::{HashMap, VecDeque};

use crate::document::{combine, digest_bytes};
use crate::finding::{Digest, Finding};

/// For each of `wanting`, its partner's position in `offered`. The earliest are served first.
pub(super) fn pair(wanting: &[Finding], offered: &[Finding]) -> Vec<Option<usize>> {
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

/// The findings of `after` that have no partner. Those of `before` that have none join `gone`.
pub(super) fn subtract(
    after: Vec<Finding>,
    before: Vec<Finding>,
    gone: &mut Vec<Finding>,
) -> Vec<Finding> {
    let partners = pair(&after, &before);
    let mut before: Vec<_> = before.into_iter().map(Some).collect();
    partners.iter().flatten().for_each(|position| before[*position] = None);
    gone.extend(before.into_iter().flatten());
    after
        .into_iter()
        .zip(partners)
        .filter(|(_, partner)| partner.is_none())
        .map(|(finding, _)| finding)
        .collect()
}
