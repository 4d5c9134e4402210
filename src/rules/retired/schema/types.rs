//! The `type` keyword, as a set.

use bstr::ByteSlice;

use crate::syntax::{Kind, Value};

/// A set of JSON types, with one bit for each.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Types(u8);

impl Types {
    pub const NONE: Self = Self(0);
    pub const NULL: Self = Self(1);
    const BOOLEAN: Self = Self(1 << 1);
    const INTEGER: Self = Self(1 << 2);
    const FRACTION: Self = Self(1 << 3);
    const STRING: Self = Self(1 << 4);
    const ARRAY: Self = Self(1 << 5);
    const OBJECT: Self = Self(1 << 6);
    pub const ALL: Self = Self((1 << 7) - 1);

    /// Every possible set, in the order of [`Types::number`].
    pub fn each_set() -> impl Iterator<Item = Self> {
        (0..=Self::ALL.0).map(Self)
    }

    pub fn number(self) -> u32 {
        self.0.into()
    }

    /// Reads one name or a list of them. Gives nothing if JSON Schema knows none of the names.
    pub fn read(keyword: Value) -> Option<Self> {
        Self::named(keyword).or_else(|| keyword.items().filter_map(Self::named).reduce(Self::union))
    }

    fn named(name: Value) -> Option<Self> {
        // In YAML, `type: null` without quotes is the value and not the name.
        if name.kind() == Kind::Null {
            return Some(Self::NULL);
        }
        match &*name.text()? {
            b"null" => Some(Self::NULL),
            b"boolean" => Some(Self::BOOLEAN),
            b"integer" => Some(Self::INTEGER),
            b"number" => Some(Self::INTEGER.union(Self::FRACTION)),
            b"string" => Some(Self::STRING),
            b"array" => Some(Self::ARRAY),
            b"object" => Some(Self::OBJECT),
            _ => None,
        }
    }

    fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn admit(self, value: Value) -> bool {
        let own = match value.kind() {
            Kind::Null => Self::NULL,
            Kind::Boolean => Self::BOOLEAN,
            Kind::Number if is_whole(value) => Self::INTEGER,
            Kind::Number => Self::FRACTION,
            Kind::String => Self::STRING,
            Kind::Array => Self::ARRAY,
            Kind::Object => Self::OBJECT,
            Kind::Alias => Self::ALL,
        };
        self.intersection(own) != Self::NONE
    }
}

/// JSON Schema counts `1.0` as an integer.
fn is_whole(number: Value) -> bool {
    number.raw().to_str_lossy().parse::<f64>().is_ok_and(|number| number.fract() == 0.0)
}
