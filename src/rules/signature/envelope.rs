//! Verifies one envelope against its own signature.

use super::canonical::{self, SortedMembers};
use super::settings::SignatureSettings;
use crate::rules::traversal::Cursor;
use crate::syntax::{Kind, Value};

pub struct Envelope<'a> {
    names: &'a SignatureSettings,
    object: Value<'a>,
    /// The object that holds the signature, unless it is missing or empty.
    block: Option<Value<'a>>,
    recorded_length: Option<Value<'a>>,
}

impl<'a> Envelope<'a> {
    /// Gives nothing for any other object, or for a stub such as documentation and tests show.
    pub fn recognize(object: Value<'a>, names: &'a SignatureSettings) -> Option<Self> {
        object.get(&names.when.key).filter(|value| value.is(&names.when.value))?;
        let block = object.get(&names.block.key).filter(|block| is_filled_object(*block));
        let recorded_length = names.length.iter().try_fold(object, |value, key| value.get(key));
        let envelope = Self { names, object, block, recorded_length: not_null(recorded_length) };
        let is_stub = envelope.recorded_length.is_none()
            && envelope.in_block(&names.block.coverage).is_none();
        (!is_stub).then_some(envelope)
    }

    /// Says what is wrong with the signature, if anything is.
    pub fn fault(&self, cursor: &Cursor) -> Option<String> {
        let names = &self.names.block;
        let is_not_true = |flag: Option<Value>| flag.is_none_or(|flag| flag.raw() != b"true");
        let digest_of = |key| not_null(self.in_block(key)).map(|hash| cursor.digest(hash));
        let parts = [&names.flag, &names.hash, &names.source_hash].map(|key| self.in_block(key));
        if parts.iter().flatten().any(|part| part.kind() == Kind::Alias) {
            // This is a template, and its signature has yet to be filled in.
            None
        } else if self.block.is_some() && is_not_true(self.in_block(&names.flag)) {
            Some(format!("`{}` is not true in the envelope's signature", names.flag))
        } else if digest_of(&names.hash) != digest_of(&names.source_hash) {
            Some(format!("the envelope's `{}` and `{}` differ", names.source_hash, names.hash))
        } else if !self.was_edited() {
            None
        } else if self.block.is_none() {
            Some(format!("the envelope has lost its `{}`", names.key))
        } else {
            Some("the envelope was edited after it was signed".to_owned())
        }
    }

    /// A producer may begin to sign more members than the rule knows of. Its hash then cannot be
    /// computed here, but an untouched envelope still has its recorded length. The length is also
    /// the cheaper test, so it comes first.
    fn was_edited(&self) -> bool {
        !self.has_recorded_length()
            && !self.has_recorded_hash()
            && canonical::can_be_rebuilt(self.object)
    }

    fn has_recorded_length(&self) -> bool {
        let number = |value: Value| str::from_utf8(value.raw()).ok()?.parse::<f64>().ok();
        let recorded = self.recorded_length.and_then(number);
        recorded.is_some_and(|recorded| recorded == canonical::length(self.object) as f64)
    }

    fn has_recorded_hash(&self) -> bool {
        let recorded = self.in_block(&self.names.block.hash);
        recorded.is_some_and(|recorded| recorded.is(&canonical::hash(&self.signed_members())))
    }

    fn signed_members(&self) -> SortedMembers<'a> {
        let names = self.names;
        let of_envelope = |key: &'a String| (key, self.object.get(key));
        let of_block = names.block.signed.iter().map(|key| (key, self.in_block(key)));
        let always = names.signed.iter().map(of_envelope);
        let optional = names.signed_if_filled.iter().map(of_envelope);
        let filled = optional.filter(|(_, value)| value.is_some_and(is_filled_object));
        let all = of_block.chain(always).chain(filled);
        all.map(|(key, value)| (key.as_bytes().into(), value)).collect()
    }

    fn in_block(&self, key: &str) -> Option<Value<'a>> {
        self.block?.get(key)
    }
}

fn is_filled_object(value: Value) -> bool {
    value.members().next().is_some()
}

fn not_null(value: Option<Value>) -> Option<Value> {
    value.filter(|value| value.kind() != Kind::Null)
}
