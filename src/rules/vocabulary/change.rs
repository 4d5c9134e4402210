//! Which changes to a vocabulary are its ordinary growth, and so loosen nothing.
//!
//! The gate checks a change again under the rules of its base, to see what the change hides.
//! Declaring a member is how a closed set is meant to grow. So the base's vocabularies first adopt
//! the members that the change declares.

use super::{Token, Vocabulary};
use crate::finding::Finding;
use crate::rules::RuleSet;
use crate::rules::context::find_mut;

impl Vocabulary {
    /// Gives each vocabulary the members that it has in a later version of the rules.
    pub fn adopt_later_members(earlier: &mut RuleSet, later: &RuleSet) {
        for later in later.rules.iter().filter_map(|rule| rule.as_kind::<Self>()) {
            if let Some(vocabulary) = find_mut::<Self>(&mut earlier.rules, &later.info.id) {
                vocabulary.adopt_members(later);
            }
        }
    }

    fn adopt_members(&mut self, later: &Self) {
        let is_replaced = self.info.origin.is_none() && later.info.origin.is_some();
        let mut adopted: Vec<Token> = Vec::new();
        for token in &later.tokens {
            let name = token.name.as_bytes();
            if self.member(name).is_some() {
                // A project may give its own token another category. Taking a category away, or
                // overruling a built-in one, hides wrong rows.
                let keeps_checks = !is_replaced && !token.meaning.category.is_empty();
                adopted.extend(keeps_checks.then(|| token.clone()));
            } else if (token.is_extension || is_replaced) && self.is_near_member(name) {
                self.declared_misspellings.insert(name.to_vec(), token.origin.clone());
            } else if self.has_exact_prefix(name) {
                adopted.push(token.clone());
            }
        }
        adopted.into_iter().for_each(|token| self.insert(token));
    }

    /// Whether a finding under earlier rules is on a row that declares a member in these. Such a
    /// row is the exemption itself, so reporting it would leave no way to land that first.
    pub fn is_on_declaration(rules: &RuleSet, finding: &Finding) -> bool {
        let vocabulary = rules.with_id(finding.code.rule()).and_then(|rule| rule.as_kind::<Self>());
        vocabulary.is_some_and(|vocabulary| {
            let codes = [&vocabulary.unknown_token, &vocabulary.wrong_category];
            codes.iter().any(|code| code.name == finding.code.name)
                && vocabulary.source_files.iter().any(|path| **path == *finding.path)
        })
    }
}
