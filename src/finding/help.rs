//! What to do about a finding.

use std::borrow::Cow;

use serde::Deserialize;

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Help {
    pub remedy: String,
    /// A step that counts only if it comes in an earlier change, such as "To let it go, remove
    /// its pin". [`Help::words`] ends the sentence, as only the report knows what a change is.
    pub do_first: Option<String>,
}

/// The kind of change that is being checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Landing {
    Commit,
    Push,
    PullRequest,
}

impl Help {
    pub fn new(remedy: impl Into<String>) -> Self {
        Self { remedy: remedy.into(), do_first: None }
    }

    pub fn words(&self, landing: Option<Landing>) -> Cow<'_, str> {
        let Some(step) = &self.do_first else { return self.remedy.as_str().into() };
        let change = match landing {
            None => "change",
            Some(Landing::Commit) => "commit",
            Some(Landing::Push) => "push",
            Some(Landing::PullRequest) => "merged pull request",
        };
        format!("{} {step} first, in a {change} of its own.", self.remedy)
            .trim_start()
            .to_owned()
            .into()
    }
}
