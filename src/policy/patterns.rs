//! Path patterns, as `exclude`, `include`, `rules` and `[[allow]]` take them.
//!
//! A pattern starts at the root, and `*` stays within one name. One with a
//! wildcard and no slash matches at any depth. Matching a folder matches all in it.

use std::sync::Arc;

use globset::{Candidate, GlobBuilder, GlobSet};

use super::origin::{Origin, PolicyFile};
use super::syntax::Text;
use crate::error::{Error, Result};

const WILDCARDS: [char; 5] = ['*', '?', '[', '{', '\\'];

#[derive(Debug, Default)]
pub struct Patterns {
    globs: GlobSet,
    origins: Vec<Origin>,
}

impl Patterns {
    pub fn new<'a>(
        file: &Arc<PolicyFile>,
        patterns: impl IntoIterator<Item = &'a Text>,
    ) -> Result<Self> {
        let mut globs = GlobSet::builder();
        let mut origins = Vec::new();
        for pattern in patterns {
            let origin = file.origin(pattern);
            let text = file.filled("pattern", pattern)?;
            if text.starts_with('!') {
                return Err(origin.error("a pattern cannot be negated", "List the paths to match."));
            }
            let anywhere = if !text.contains('/') && text.contains(WILDCARDS) { "**/" } else { "" };
            let itself = format!("{anywhere}{}", unrooted(text).trim_end_matches('/'));
            for glob in [format!("{itself}/**"), itself] {
                let glob =
                    GlobBuilder::new(&glob).literal_separator(true).backslash_escape(true).build();
                globs.add(glob.map_err(|error| {
                    origin
                        .error(format!("invalid pattern: {}", error.kind()), "Correct the pattern.")
                })?);
            }
            origins.push(origin);
        }
        let globs = globs.build().map_err(|error| Error::new(error, "Use simpler patterns."))?;
        Ok(Self { globs, origins })
    }

    pub fn is_match(&self, path: &[u8]) -> bool {
        !self.globs.is_empty() && self.globs.is_match_candidate(&Candidate::from_bytes(path))
    }

    /// The positions, in the list given to [`Patterns::new`], of the patterns that match.
    pub fn matching(&self, path: &[u8]) -> impl Iterator<Item = usize> + use<> {
        self.globs.matches_candidate(&Candidate::from_bytes(path)).into_iter().map(|glob| glob / 2)
    }

    pub fn origin(&self, position: usize) -> &Origin {
        &self.origins[position]
    }

    pub fn first_match(&self, path: &[u8]) -> Option<&Origin> {
        self.matching(path).next().map(|position| self.origin(position))
    }
}

pub fn unrooted(path: &str) -> &str {
    path.trim_start_matches("./").trim_start_matches('/')
}

/// The file or folder that holds everything the pattern can match.
pub fn fixed_start(pattern: &str) -> &str {
    let pattern = unrooted(pattern);
    match pattern.find(WILDCARDS) {
        Some(wildcard) => &pattern[..pattern[..wildcard].rfind('/').unwrap_or(0)],
        None => pattern.trim_end_matches('/'),
    }
}
