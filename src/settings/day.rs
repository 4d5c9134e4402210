//! Dates in settings. A day ends at midnight UTC, so that every machine agrees on it.

use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use toml::Spanned;

use super::{Origin, SettingsFile};
use crate::error::Result;

#[derive(Debug, Clone)]
pub struct Day {
    pub date: Date,
    pub is_over: bool,
    pub origin: Origin,
}

impl Day {
    /// Takes a TOML date, or the same in quotes.
    pub fn read(
        file: &Arc<SettingsFile>,
        key: &str,
        setting: &Spanned<toml::Value>,
    ) -> Result<Self> {
        let written = match setting.get_ref() {
            toml::Value::Datetime(moment) => moment.to_string(),
            other => other.as_str().unwrap_or_default().to_owned(),
        };
        let origin = file.origin(setting);
        // jiff would take a date with a time too, and drop the time.
        let Some(date) = written.parse::<Date>().ok().filter(|date| date.to_string() == written)
        else {
            return Err(origin.error(
                format!("`{key}` is not a date"),
                "Write a day with no time, as in 2027-03-01.",
            ));
        };
        Ok(Self { date, is_over: date < Offset::UTC.to_datetime(Timestamp::now()).date(), origin })
    }
}
