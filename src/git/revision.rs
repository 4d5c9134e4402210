//! Turns the revisions and ranges that users type into commits.

use bstr::ByteSlice;
use gix_hash::ObjectId;
use gix_object::Kind;

use super::command::output_of;
use super::{Graph, Repo};
use crate::error::{Error, Result};

const SHALLOW_REMEDY: &str = "This clone is shallow. Run `git fetch --unshallow`, or check out with `fetch-depth: 0` \
                      on GitHub or `GIT_DEPTH: 0` on GitLab.";

/// The commits that `tips` reach and `hidden` do not. The first tip is the one that the range
/// ends at, as `B` in `A...B`.
pub struct CommitRange {
    pub tips: Vec<ObjectId>,
    pub hidden: Vec<ObjectId>,
}

impl Repo {
    /// The commit that a revision names.
    pub fn resolve(&self, revision: &str) -> Result<ObjectId> {
        if let Some(commit) = self.try_resolve(revision)? {
            return Ok(commit);
        }
        let remedy = if revision == "HEAD" {
            "There is no commit yet. Make one, or use `driftgate check`."
        } else if self.is_shallow() {
            SHALLOW_REMEDY
        } else {
            "Check its spelling, or `git fetch` it."
        };
        Err(Error::repository(format!("`{revision}` names no commit here"), remedy))
    }

    /// Like [`Self::resolve`], but a partial clone first fetches a commit that it lacks. A CI event
    /// can name a commit that is on no branch.
    pub fn fetch_and_resolve(&self, revision: &str) -> Result<ObjectId> {
        if let Ok(id) = revision.parse() {
            self.objects.fetch_missing([id])?;
        }
        self.resolve(revision)
    }

    /// Like [`Self::resolve`], but returns `None` if the revision names no commit.
    pub fn try_resolve(&self, revision: &str) -> Result<Option<ObjectId>> {
        if let Some((name, steps)) = split_ancestry(revision) {
            let Some(commit) = self.try_resolve(name)? else { return Ok(None) };
            return self.ancestor(commit, steps);
        }
        let Some(id) = self.object_named(revision)? else { return Ok(None) };
        let (kind, peeled) = self.objects.peel(id)?;
        Ok((kind == Kind::Commit).then_some(peeled))
    }

    /// The object that a revision names, which may be a tag. Refs and full ids are looked up here,
    /// as that is quicker than starting Git. Any other spelling is left to Git.
    pub fn object_named(&self, revision: &str) -> Result<Option<ObjectId>> {
        if let Ok(id) = ObjectId::from_hex(revision.as_bytes())
            && id.kind() == self.objects.hash
        {
            return Ok(self.objects.contains(id).then_some(id));
        }
        if let Some(id) = self.ref_target(revision) {
            return Ok(Some(id));
        }
        let arguments = ["rev-parse", "--verify", "--quiet", "--end-of-options", revision];
        let printed = output_of(self.git().args(arguments), b"").unwrap_or_default();
        Ok(ObjectId::from_hex(printed.trim()).ok())
    }

    fn ancestor(&self, mut commit: ObjectId, steps: ParentSteps) -> Result<Option<ObjectId>> {
        let mut graph = self.graph()?;
        for _ in 0..steps.generations {
            let Some(parent) = graph.commit(commit)?.parents.get(steps.parent) else {
                return Ok(None);
            };
            commit = *parent;
        }
        Ok(Some(commit))
    }

    /// The merge bases of a revision and a commit. It is an error if there is none.
    pub fn merge_bases(&self, base: &str, head: ObjectId) -> Result<Vec<ObjectId>> {
        let bases = self.graph()?.merge_bases(self.resolve(base)?, head)?;
        if !bases.is_empty() {
            return Ok(bases);
        }
        let unrelated =
            "Pass a `--base` that shares history with the head, or run `driftgate audit`.";
        Err(Error::repository(
            format!("`{base}` and {} have no merge base here", head.to_hex_with_len(12)),
            if self.is_shallow() { SHALLOW_REMEDY } else { unrelated },
        ))
    }

    pub fn graph(&self) -> Result<Graph<'_>> {
        Ok(Graph::new(&self.objects, self.shallow_commits()?))
    }

    /// Takes `REV`, `A..B` and `A...B`, as `git log` does.
    pub fn range(&self, range: &str) -> Result<CommitRange> {
        fn or_head(revision: &str) -> &str {
            if revision.is_empty() { "HEAD" } else { revision }
        }
        if let Some((left, right)) = range.split_once("...") {
            let tip = self.resolve(or_head(right))?;
            let tips = vec![tip, self.resolve(or_head(left))?];
            Ok(CommitRange { tips, hidden: self.merge_bases(or_head(left), tip)? })
        } else if let Some((left, right)) = range.split_once("..") {
            Ok(CommitRange {
                tips: vec![self.resolve(or_head(right))?],
                hidden: vec![self.resolve(or_head(left))?],
            })
        } else {
            Ok(CommitRange { tips: vec![self.resolve(range)?], hidden: Vec::new() })
        }
    }
}

/// What a suffix `~N` or `^N` asks for: go to the parent at index `parent`, `generations` times.
#[derive(Debug, PartialEq)]
struct ParentSteps {
    parent: usize,
    generations: usize,
}

/// Splits a last `~N` or `^N` off a revision.
fn split_ancestry(revision: &str) -> Option<(&str, ParentSteps)> {
    // In `:/text` and `REV:path`, `~` and `^` have no special meaning.
    let sign = revision.rfind(['~', '^']).filter(|_| !revision.contains(':'))?;
    let digits = &revision[sign + 1..];
    let number: usize = if digits.is_empty() { 1 } else { digits.parse().ok()? };
    let steps = match (&revision[sign..=sign], number) {
        ("^", 1..) => ParentSteps { parent: number - 1, generations: 1 },
        _ => ParentSteps { parent: 0, generations: number },
    };
    Some((&revision[..sign], steps))
}

#[cfg(test)]
mod tests {
    use super::{ParentSteps, split_ancestry};

    #[test]
    fn only_a_last_tilde_or_caret_is_split_off() {
        let split = |name, parent, generations| Some((name, ParentSteps { parent, generations }));
        for (revision, expected) in [
            ("main~3", split("main", 0, 3)),
            ("main^", split("main", 0, 1)),
            ("main~2^2", split("main~2", 1, 1)),
            ("v1^0", split("v1", 0, 0)),
            ("v1^{commit}", None),
            (":/fix~1", None),
            ("main", None),
        ] {
            assert_eq!(split_ancestry(revision), expected, "{revision}");
        }
    }
}
