//! Uses of tokens: in places that must hold one, under reason keys, and as slips anywhere.

use super::walk::Walk;
use crate::document::{Kind, Value};
use crate::finding::{Digest, quote};
use crate::policy::Vocabulary;

impl<'a> Walk<'a> {
    pub(super) fn check_slots(&mut self, object: Value<'a>) {
        for vocabulary in &self.checker.policy.vocabularies {
            for slot in &vocabulary.slots {
                if object.has_member(&slot.when.key, &slot.when.value) {
                    self.follow_slot(vocabulary, object, &slot.path);
                }
            }
        }
    }

    fn follow_slot(&mut self, vocabulary: &Vocabulary, object: Value<'a>, path: &[String]) {
        let Some((name, rest)) = path.split_first() else { return };
        for (key, value) in object.members().filter(|(key, _)| key.is(name)) {
            self.inside(object, key, |walk| {
                if !rest.is_empty() {
                    return walk.follow_slot(vocabulary, value, rest);
                }
                let is_member = value.text().is_some_and(|text| vocabulary.member(&text).is_some());
                if !is_member && !walk.judged.contains(&value.id()) {
                    walk.judged.extend(value.ids());
                    let record = walk.contents.digest(object);
                    walk.report_unknown(vocabulary, value, record);
                }
            });
        }
    }

    pub(super) fn check_token_use(&mut self, string: Value<'a>, text: &[u8]) {
        let Some(vocabulary) = self.checker.policy.vocabulary_of(text) else { return };
        if vocabulary.member(text).is_some() || self.judged.contains(&string.id()) {
            return;
        }
        let member =
            self.trail.iter().rev().find_map(|step| Some((step.container, step.key.as_ref()?)));
        let claims_to_be_a_token = text.starts_with(vocabulary.prefix.as_bytes())
            && member.as_ref().is_some_and(|(_, key)| vocabulary.is_token_key(key));
        if claims_to_be_a_token || vocabulary.is_near(text) {
            let record = self.contents.digest(member.map_or(string, |(holder, _)| holder));
            self.report_unknown(vocabulary, string, record);
        }
    }

    pub(super) fn report_unknown(
        &mut self,
        vocabulary: &Vocabulary,
        token: Value<'a>,
        record: Digest,
    ) {
        let code = &vocabulary.unknown_token;
        let nearest = vocabulary.nearest(&token.text().unwrap_or_default());
        let message =
            format!("{} is not a token of the {} vocabulary", describe(token), vocabulary.id);
        self.report(code, token, record, message).advice =
            Some(format!("The nearest member is `{nearest}`. {}", code.help));
    }
}

/// A value as a message names it.
pub(super) fn describe(value: Value) -> String {
    match (value.kind(), value.text()) {
        (_, Some(text)) if text.is_empty() => "an empty string".to_owned(),
        (_, Some(text)) => quote(&text),
        (Kind::Object, _) => "an object".to_owned(),
        (Kind::Array, _) => "an array".to_owned(),
        _ => quote(value.raw()),
    }
}
