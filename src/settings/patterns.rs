//! The path patterns of settings such as `exclude` and `paths`.
//!
//! A pattern starts at the repository's root, and `*` stays within one name. A pattern with a
//! wildcard and no slash, such as `*.log`, matches at any depth. A pattern that matches a folder
//! matches everything in it, so `.` matches every file.

use std::collections::HashMap;
use std::sync::Arc;

use globset::{Candidate, Glob, GlobBuilder, GlobSet};

use super::{Origin, SettingsFile, Text};
use crate::error::{Error, Result};

const WILDCARDS: [char; 5] = ['*', '?', '[', '{', '\\'];

#[derive(Debug, Default)]
pub struct Patterns {
    /// The patterns, grouped by the folder that they start with. One automaton for a thousand
    /// wildcards is slow, and a path can match only the groups of the folders above it.
    groups: HashMap<Vec<u8>, Group, foldhash::fast::RandomState>,
    /// The folders whose every entry a pattern such as `vendor/**` matches.
    emptied_folders: GlobSet,
    origins: Vec<Origin>,
}

#[derive(Debug)]
struct Group {
    /// Each pattern has two globs: one for itself, and one for everything below a match.
    globs: GlobSet,
    /// The position of each pattern in the list given to [`Patterns::new`].
    positions: Vec<usize>,
}

impl Patterns {
    pub fn new<'a>(
        file: &Arc<SettingsFile>,
        patterns: impl IntoIterator<Item = &'a Text>,
    ) -> Result<Self> {
        let (mut emptied_folders, mut origins) = (Vec::new(), Vec::new());
        let mut by_folder: HashMap<Vec<u8>, (Vec<Glob>, Vec<usize>)> = HashMap::new();
        for pattern in patterns {
            let origin = file.origin(pattern);
            let text = from_root(file.non_blank("pattern", pattern)?, &origin)?;
            let fixed = &text[..text.find(WILDCARDS).unwrap_or(text.len())];
            let (folder, rest) = text.split_at(fixed.rfind('/').map_or(0, |slash| slash + 1));
            let (globs, positions) = by_folder.entry(folder.into()).or_default();
            globs.extend([glob(rest, &origin)?, glob(&format!("{rest}/**"), &origin)?]);
            positions.push(origins.len());
            if let Some(folder) =
                ["/**/*", "/**", "/*"].iter().find_map(|ending| text.strip_suffix(ending))
            {
                emptied_folders.push(glob(folder, &origin)?);
            }
            origins.push(origin);
        }
        let group = |(folder, (globs, positions))| {
            Ok((folder, Group { globs: glob_set(globs)?, positions }))
        };
        let groups = by_folder.into_iter().map(group).collect::<Result<_>>()?;
        Ok(Self { groups, emptied_folders: glob_set(emptied_folders)?, origins })
    }

    /// The groups of the folders on the way to the path, each with the rest of the path.
    fn groups_along<'a>(
        &'a self,
        path: &'a [u8],
    ) -> impl Iterator<Item = (&'a Group, Candidate<'a>)> {
        let starts = [0].into_iter().chain(memchr::memchr_iter(b'/', path).map(|slash| slash + 1));
        let starts = starts.take_while(|_| !self.groups.is_empty());
        starts.filter_map(|start| {
            Some((self.groups.get(&path[..start])?, Candidate::from_bytes(&path[start..])))
        })
    }

    pub fn is_match(&self, path: &[u8]) -> bool {
        self.groups_along(path).any(|(group, rest)| group.globs.is_match_candidate(&rest))
    }

    /// Whether the patterns match every path that the folder could hold.
    pub fn cover_folder(&self, folder: &[u8]) -> bool {
        self.is_match(folder)
            || self.emptied_folders.is_match_candidate(&Candidate::from_bytes(folder))
    }

    /// The positions, in the list given to [`Patterns::new`], of the patterns that match.
    pub fn matching(&self, path: &[u8]) -> Vec<usize> {
        let mut positions = Vec::new();
        for (group, rest) in self.groups_along(path) {
            let globs = group.globs.matches_candidate(&rest);
            positions.extend(globs.into_iter().map(|glob| group.positions[glob / 2]));
        }
        positions.sort_unstable();
        positions
    }

    pub fn origin(&self, position: usize) -> &Origin {
        &self.origins[position]
    }

    pub fn first_match(&self, path: &[u8]) -> Option<&Origin> {
        self.matching(path).first().map(|position| self.origin(*position))
    }
}

/// Rewrites a pattern as a glob that matches whole paths from the root.
fn from_root(pattern: &str, origin: &Origin) -> Result<String> {
    if pattern.starts_with('!') {
        return Err(origin.error("a pattern cannot be negated", "List the paths to match."));
    }
    if pattern.split('/').any(|name| name == "..") {
        let remedy = "Write the path from the root of the repository.";
        return Err(origin.error("a pattern cannot have `..`", remedy));
    }
    let is_at_any_depth = !pattern.contains('/') && pattern.contains(WILDCARDS);
    Ok(match without_empty_names(pattern) {
        root if root.is_empty() => "*".to_owned(),
        name if is_at_any_depth => format!("**/{name}"),
        path => path,
    })
}

/// Drops the names that lead nowhere, so that `./a//b/` becomes `a/b`.
fn without_empty_names(path: &str) -> String {
    Vec::from_iter(path.split('/').filter(|name| !matches!(*name, "" | "."))).join("/")
}

fn glob(text: &str, origin: &Origin) -> Result<Glob> {
    let glob = GlobBuilder::new(text).literal_separator(true).backslash_escape(true).build();
    glob.map_err(|error| {
        origin.error(format!("invalid pattern: {}", error.kind()), "Correct the pattern.")
    })
}

fn glob_set(globs: Vec<Glob>) -> Result<GlobSet> {
    GlobSet::new(globs).map_err(|error| Error::config(error, "Use simpler patterns."))
}

/// The path without a leading `./` or `/`.
pub fn unrooted(path: &str) -> &str {
    path.trim_start_matches("./").trim_start_matches('/')
}

/// The file or folder that holds everything the pattern can match. The root is the empty path.
pub fn fixed_start(pattern: &str) -> String {
    without_empty_names(match pattern.find(WILDCARDS) {
        Some(wildcard) => &pattern[..pattern[..wildcard].rfind('/').unwrap_or(0)],
        None => pattern,
    })
}

#[cfg(test)]
mod tests {
    use super::{Patterns, SettingsFile, Text, fixed_start};

    fn patterns(pattern: &str) -> Patterns {
        Patterns::new(&SettingsFile::new("", b""), [&Text::new(0..0, pattern.to_owned())]).unwrap()
    }

    #[test]
    fn dots_and_repeated_slashes_have_their_plain_meaning() {
        for (pattern, start, matches) in [
            (".", "", [true, true, true]),
            ("./", "", [true, true, true]),
            ("/", "", [true, true, true]),
            ("x//y", "x/y", [false, true, false]),
            ("/./x/./y/.", "x/y", [false, true, false]),
            (".//x//*.json", "x", [false, false, true]),
            ("./*.json", "", [true, false, false]),
        ] {
            let paths = ["a.json", "x/y/a.json", "x/a.json"];
            let patterns = patterns(pattern);
            assert_eq!(paths.map(|path| patterns.is_match(path.as_bytes())), matches, "{pattern}");
            assert_eq!(fixed_start(pattern), start);
        }
    }

    #[test]
    fn a_pattern_cannot_lead_upwards() {
        let pattern = Text::new(0..0, "a/../b".to_owned());
        assert!(Patterns::new(&SettingsFile::new("", b""), [&pattern]).is_err());
    }

    #[test]
    fn a_folder_is_covered_only_if_every_path_in_it_matches() {
        for (pattern, folder, is_covered) in [
            ("vendor", "vendor", true),
            ("vendor", "vendor/deep", true),
            ("vendor", "app/vendor", false),
            ("vendor/**", "vendor", true),
            ("vendor/*", "vendor", true),
            ("**/cache", "a/cache", true),
            ("*", "a", true),
            ("runs/[!k]*", "runs", false),
            ("runs/?", "runs", false),
            ("runs/*.json", "runs", false),
            ("runs/*/*", "runs", false),
            ("runs/*/*", "runs/a", true),
        ] {
            let patterns = patterns(pattern);
            assert_eq!(
                patterns.cover_folder(folder.as_bytes()),
                is_covered,
                "{pattern} on {folder}"
            );
            let matches = |name: &str| patterns.is_match(format!("{folder}/{name}").as_bytes());
            assert_eq!(["keep.txt", "a/b.json"].into_iter().all(matches), is_covered, "{pattern}");
        }
    }
}
