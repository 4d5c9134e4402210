//! Hashes of content, which ignore layout, key order and the spelling of strings and numbers.
//!
//! Baselines store them, so they must never change. An alias counts as it is written.

use std::collections::HashMap;
use std::sync::Arc;

use bstr::ByteSlice;
use foldhash::fast::RandomState;
use xxhash_rust::xxh3::{xxh3_128, xxh3_128_with_seed};

use super::{Kind, Value};
use crate::digest::{Digest, combine};

/// Digests of containers this long are cached, so that nested records are hashed only once.
const CACHED_SIZE: usize = 512;

/// Members to leave out of a digest, at any depth.
#[derive(Debug, Default)]
pub struct Omissions {
    pub keys: Vec<String>,
    /// These are left out only if their value is an object in which nothing remains.
    pub keys_when_empty: Vec<String>,
}

/// Digests values of one document.
#[derive(Default)]
pub struct Digester {
    omissions: Option<Arc<Omissions>>,
    cache: HashMap<usize, Digest, RandomState>,
}

impl Digester {
    pub const EMPTY_OBJECT: Digest = 0;

    pub fn omitting(omissions: Arc<Omissions>) -> Self {
        Self { omissions: Some(omissions), cache: HashMap::default() }
    }

    pub fn digest(&mut self, value: Value) -> Digest {
        let is_long = value.ids().len() > 1 && value.extent().len() >= CACHED_SIZE;
        if is_long && let Some(digest) = self.cache.get(&value.id()) {
            return *digest;
        }
        let digest = match value.kind() {
            Kind::Object => value
                .written_members()
                .filter_map(|(key, value)| self.member(key, value))
                .fold(Self::EMPTY_OBJECT, Digest::wrapping_add),
            Kind::Array => {
                value.written_items().fold(1, |digest, item| combine(digest, self.digest(item)))
            }
            _ if let Some(text) = value.written_text() => xxh3_128_with_seed(&text, 1),
            Kind::Number => number(value.raw()).unwrap_or_else(|| xxh3_128(value.raw())),
            _ => xxh3_128(value.raw()),
        };
        if is_long {
            self.cache.insert(value.id(), digest);
        }
        digest
    }

    /// The digest of one member of an object, or nothing if it is left out.
    pub fn member(&mut self, key: Value, value: Value) -> Option<Digest> {
        if self.omissions.as_ref().is_some_and(|omit| key.is_any_of(&omit.keys)) {
            return None;
        }
        let digest = self.digest(value);
        let is_omitted = digest == Self::EMPTY_OBJECT
            && self.omissions.as_ref().is_some_and(|omit| key.is_any_of(&omit.keys_when_empty));
        let name = key.written_text()?;
        (!is_omitted).then_some(combine(xxh3_128(&name), digest))
    }
}

/// Formatters turn `1.0` into `1` and `1e3` into `1000`, so this hashes the exact decimal value.
fn number(raw: &[u8]) -> Option<Digest> {
    let (mantissa, exponent) = match raw.find_byteset("eE") {
        Some(at) => (&raw[..at], raw[at + 1..].to_str().ok()?.parse::<i64>().ok()?),
        None => (raw, 0),
    };
    raw.last().filter(|byte| byte.is_ascii_digit())?;
    let fraction = mantissa.find_byte(b'.').map_or(0, |at| mantissa.len() - at - 1);
    let digits: Vec<u8> = mantissa.iter().copied().filter(u8::is_ascii_digit).collect();
    let Some((first, last)) = digits.find_not_byteset("0").zip(digits.rfind_not_byteset("0"))
    else {
        return Some(xxh3_128(b"0"));
    };
    let scale = i128::from(exponent) + (digits.len() - 1 - last) as i128 - fraction as i128;
    let seed = if raw[0] == b'-' { 2 } else { 3 };
    Some(combine(xxh3_128_with_seed(&digits[first..=last], seed), scale as u128))
}
