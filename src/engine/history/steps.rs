//! Compares each commit with its parents.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use bstr::BString;
use foldhash::fast::RandomState;
use indicatif::ProgressBar;
use rayon::prelude::*;

use crate::digest::Digest;
use crate::engine::compare::{BaseChanges, CleanBlobs, Comparer, Difference, Move, skipped_paths};
use crate::engine::scan::FileScan;
use crate::error::Result;
use crate::finding::{Finding, sort_by_place};
use crate::git::{Change, Graph, Introduction, ObjectId, Objects, Snapshot};
use crate::policy::Policy;
use crate::rules::FileCheck;

/// A finding's identity, and the file that holds it.
pub(super) type Holding = (Digest, Arc<[u8]>);

pub(super) fn holding(finding: &Finding) -> Holding {
    (finding.digest(), Arc::clone(&finding.path))
}

/// What one commit did.
pub(super) struct CommitChanges {
    pub commit: ObjectId,
    /// The findings that it brought in, in the order of their places.
    pub new: Vec<Finding>,
    pub stripped: Vec<Finding>,
    /// Read only if the commit brought a finding in.
    pub introduction: Option<Arc<Introduction>>,
    /// What changed against its first parent, and against the others if a finding may have come
    /// from them.
    pub parents: Vec<ParentChange>,
    /// How many of the versions of files that it added were checked.
    pub files: usize,
    /// How many were skipped.
    pub skipped: usize,
}

/// What became of the findings of one parent.
pub(super) struct ParentChange {
    pub parent: ObjectId,
    /// The findings that the commit has and this parent lacks.
    pub arrived: Vec<Holding>,
    pub gone: Vec<Holding>,
    pub moves: Vec<Move>,
}

pub(super) struct CommitComparer<'a> {
    pub objects: &'a Objects,
    /// The graph must already hold the commits and their parents.
    pub graph: &'a Graph<'a>,
    pub policy: &'a Policy,
    pub progress: &'a ProgressBar,
}

impl<'a> CommitComparer<'a> {
    /// `commits` come parents first.
    pub fn of(&self, commits: &[ObjectId]) -> Result<Vec<CommitChanges>> {
        self.objects
            .fetch_missing(commits.iter().filter_map(|id| Some(self.graph.get(*id)?.tree)))?;
        self.begin("listing changes", commits.len());
        // A merge repeats the changes of whole branches. Keeping those for every merge would take
        // quadratic memory, so they are listed when their turn comes.
        let list = |id: &ObjectId| {
            self.progress.inc(1);
            let parents = self.parents(*id);
            (parents.len() <= 1).then(|| self.diff(*id, parents.first())).transpose()
        };
        let diffs = commits.par_iter().map(list).collect::<Result<Vec<_>>>()?;
        let clean = self.clean_blobs(diffs.iter().flatten().flat_map(|diff| &diff.changes))?;

        self.begin("comparing commits", commits.len());
        let comparer = Comparer {
            objects: self.objects,
            policy: self.policy,
            counts_shared: false,
            clean: &clean,
        };
        let step = |(id, diff): (&ObjectId, Option<BaseChanges<'a>>)| {
            self.progress.inc(1);
            let first = diff.map_or_else(|| self.diff(*id, self.parents(*id).first()), Ok)?;
            self.step(&comparer, *id, first)
        };
        commits.par_iter().zip(diffs).map(step).collect()
    }

    fn begin(&self, stage: &'static str, length: usize) {
        self.progress.set_position(0);
        self.progress.set_length(length as u64);
        self.progress.set_message(stage);
    }

    fn parents(&self, commit: ObjectId) -> &'a [ObjectId] {
        self.graph.get(commit).map_or(&[], |commit| &commit.parents)
    }

    fn diff(&self, commit: ObjectId, parent: Option<&ObjectId>) -> Result<BaseChanges<'a>> {
        let snapshot = |id: ObjectId| match self.graph.get(id) {
            Some(commit) => Ok(Snapshot::of_tree(self.objects, commit.tree)),
            None => Snapshot::of_commit(self.objects, id),
        };
        let base = parent.map_or(Ok(Snapshot::empty(self.objects)), |parent| snapshot(*parent))?;
        let mut changes = snapshot(commit)?.changes_since(&base, |_| true)?;
        let skipped = skipped_paths(self.policy, &changes);
        changes.retain(|change| self.policy.scope.contains(&change.path));
        Ok(BaseChanges { changes, skipped, allows: &self.policy.allows })
    }

    /// Reads each blob once, in pack order, so that comparing returns only to the few with
    /// findings.
    fn clean_blobs<'c>(
        &self,
        changes: impl Iterator<Item = &'c Change> + Clone,
    ) -> Result<CleanBlobs> {
        self.objects.fetch_missing(changes.clone().flat_map(Change::blobs))?;
        let mut paths: HashMap<_, _, RandomState> = HashMap::default();
        for change in changes {
            let rules = self.policy.rules.for_file(&change.path);
            // Versions of a log share most records, which comparing them skips.
            if !rules.kind().is_log() {
                paths.extend(change.blobs().map(|id| ((id, rules.key()), change.path.as_slice())));
            }
        }
        self.begin("reading files", paths.len());
        let blobs = Vec::from_iter(paths);
        let clean = self.objects.in_pack_order(
            &blobs,
            |((id, _), _)| Some(*id),
            |&((id, key), path)| {
                self.progress.inc(1);
                let rules = self.policy.rules.for_file(path);
                let scanned = FileScan::new(self.policy, &rules, path).blob(self.objects, id)?;
                // The same blob may be skipped at one path and included at another.
                Ok((scanned.findings.is_empty() && !scanned.is_skipped).then_some((id, key)))
            },
        )?;
        Ok(clean.into_iter().flatten().collect())
    }

    fn step(
        &self,
        comparer: &Comparer,
        commit: ObjectId,
        first: BaseChanges<'a>,
    ) -> Result<CommitChanges> {
        let parents = self.parents(commit);
        let mut diffs = vec![first];
        let adds_files = added_paths(&diffs[0]).next().is_some();
        // A merge that adds no file to its first parent cannot bring a finding in.
        for parent in parents.iter().skip(1).filter(|_| adds_files) {
            diffs.push(self.diff(commit, Some(parent))?);
        }
        let differences =
            diffs.iter().map(|diff| comparer.difference(diff)).collect::<Result<Vec<_>>>()?;
        let stripped = comparer
            .stripped(&diffs, differences.iter().flat_map(|difference| &difference.gone))?;
        let (files, skipped) = count_own_files(&diffs, &differences[0].skipped);
        let (mut new, parents) = split(comparer, differences, parents);
        comparer.drop_explained(&mut new, &stripped);
        sort_by_place(&mut new);
        let brought_any = !new.is_empty() || !stripped.is_empty();
        let introduction =
            brought_any.then(|| self.objects.introduction(commit)).transpose()?.map(Arc::new);
        Ok(CommitChanges { commit, new, stripped, introduction, parents, files, skipped })
    }
}

/// Sets the commit's own new findings apart from what it did with those of each parent.
fn split(
    comparer: &Comparer,
    differences: Vec<Difference>,
    parents: &[ObjectId],
) -> (Vec<Finding>, Vec<ParentChange>) {
    // Only the findings that the first parent lacks are traced into the other parents. Tracing all
    // would take quadratic memory.
    let traced: HashSet<_> = differences[0].new.iter().map(|finding| finding.digest()).collect();
    let mut changes = Vec::new();
    let mut lists = Vec::new();
    for (position, Difference { new, gone, mut moves, .. }) in differences.into_iter().enumerate() {
        let is_traced = |identity: &Digest| position == 0 || traced.contains(identity);
        let holdings = |findings: &[Finding]| {
            findings.iter().map(holding).filter(|(identity, _)| is_traced(identity)).collect()
        };
        moves.retain(|moved| is_traced(&moved.identity));
        moves.shrink_to_fit();
        changes.extend(parents.get(position).map(|&parent| ParentChange {
            parent,
            arrived: holdings(&new),
            gone: holdings(&gone),
            moves,
        }));
        lists.push(new);
    }
    let mut new = comparer.new_against_all(lists);
    new.shrink_to_fit();
    (new, changes)
}

/// The files that a commit adds or edits, skipped ones too.
fn added_paths<'a>(diff: &'a BaseChanges) -> impl Iterator<Item = &'a BString> {
    let added = diff.changes.iter().filter(|change| change.new.is_some());
    added.map(|change| &change.path).chain(&diff.skipped)
}

/// How many of the files that differ from those of every parent were checked, and how many were
/// skipped.
fn count_own_files(diffs: &[BaseChanges], skipped_for_content: &[BString]) -> (usize, usize) {
    let skipped = diffs[0].skipped.iter().chain(skipped_for_content);
    let others: Vec<HashSet<_, RandomState>> =
        diffs[1..].iter().map(|diff| added_paths(diff).collect()).collect();
    let is_own = |path: &&BString| others.iter().all(|paths| paths.contains(path));
    let skipped = skipped.filter(is_own).count();
    (added_paths(&diffs[0]).filter(is_own).count() - skipped, skipped)
}
