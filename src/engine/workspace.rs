//! `check PATH…`: the findings of a project as it is on disk.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use bstr::BString;

use super::files::{CheckedFile, check_buffer, scan_targets, scan_unsaved, verify_pins};
use super::judge::baseline::Accepted;
use super::judge::{Judge, Judged};
use super::outcome::{Mode, Outcome};
use super::pins::Breach;
use crate::disk::{Disk, Target, Untracked};
use crate::error::{Error, Result};

use crate::input::{Bytes, Content};
use crate::policy::{Baseline, Policy};

const STANDARD_INPUT: &[u8] = b"<stdin>";

#[derive(Debug)]
pub struct Workspace {
    pub disk: Disk,
    pub policy: Policy,
    pub baseline: Baseline,
    /// The findings on disk that the baseline lists. Finding them reads every file, so that waits
    /// until a checked record is not where its line says.
    listed: OnceLock<Result<Vec<Judged>>>,
}

impl Workspace {
    pub fn new(disk: Disk, policy: Policy) -> Result<Self> {
        let baseline = Baseline::read(&disk)?;
        Ok(Self::with_baseline(disk, policy, baseline))
    }

    pub fn with_baseline(disk: Disk, policy: Policy, baseline: Baseline) -> Self {
        Self { disk, policy, baseline, listed: OnceLock::new() }
    }

    /// The path `-` is standard input, which stands for the file `input_name` if that is given.
    pub fn check_paths(&self, paths: &[PathBuf], input_name: Option<&Path>) -> Result<Outcome> {
        let Self { disk, policy, .. } = self;
        let (dashes, paths): (Vec<_>, Vec<_>) =
            paths.iter().partition(|path| path.as_os_str() == "-");
        let targets =
            paths.into_iter().map(|path| disk.target(path)).collect::<Result<Vec<_>>>()?;
        let (mut scanned, mut breaches) = self.read(&targets, Untracked::UnlessIgnored)?;
        if !dashes.is_empty() {
            let path = input_name.map_or(STANDARD_INPUT.into(), |name| disk.path_of(name));
            let name_error = |error| Error::io("read", Path::new("-"), error);
            let content = Content::of_stream(std::io::stdin(), None, name_error)?;
            let (input, breach) = scan_unsaved(policy, &path, content, &|| disk.large_files())?;
            scanned.push((path, input));
            breaches.extend(breach);
        }
        let skipped = count_skipped(&scanned);
        let (paths, mut findings) = self.judge(scanned, &breaches);
        if targets.iter().any(|target| target.holds(b"")) {
            self.accepted().waive_all(&mut findings);
        } else {
            findings = self.waive_part(findings, &paths)?;
        }
        Ok(Outcome { skipped, ..Outcome::new(Mode::Files, findings, paths.len()) })
    }

    /// Every file that Git tracks, as it is on disk.
    pub fn check_tracked(&self) -> Result<Outcome> {
        let (scanned, breaches) = self.read(&[self.disk.folder(b"")], Untracked::Skipped)?;
        let skipped = count_skipped(&scanned);
        let (paths, mut findings) = self.judge(scanned, &breaches);
        self.accepted().waive_all(&mut findings);
        Ok(Outcome { skipped, ..Outcome::new(Mode::Files, findings, paths.len()) })
    }

    /// The findings of `bytes`, were they the file at `path`. Waived ones are left out.
    pub fn check_buffer(&self, path: &[u8], bytes: Bytes) -> Result<Vec<Judged>> {
        let mut findings =
            self.waive_part(check_buffer(&self.policy, path, bytes)?, &[path.into()])?;
        findings.retain(|finding| finding.waiver().is_none());
        Ok(findings)
    }

    pub(super) fn accepted(&self) -> Accepted<'_> {
        Accepted { baseline: &self.baseline, files: &self.disk }
    }

    /// Every file in scope, and their findings with all waivers but the baseline's.
    pub(super) fn survey(&self, untracked: Untracked) -> Result<(Vec<BString>, Vec<Judged>)> {
        let (scanned, breaches) = self.read(&[self.disk.folder(b"")], untracked)?;
        Ok(self.judge(scanned, &breaches))
    }

    fn read(
        &self,
        targets: &[Target],
        untracked: Untracked,
    ) -> Result<(Vec<CheckedFile>, Vec<Breach>)> {
        let Self { disk, policy, .. } = self;
        Ok((scan_targets(disk, policy, targets, untracked)?, verify_pins(disk, policy, targets)?))
    }

    fn judge(&self, scanned: Vec<CheckedFile>, breaches: &[Breach]) -> (Vec<BString>, Vec<Judged>) {
        let checked = scanned.into_iter().filter(|(_, file)| !file.is_skipped);
        let (paths, findings): (_, Vec<_>) =
            checked.map(|(path, file)| (path, file.findings)).unzip();
        (paths, Judge::new(&self.policy, breaches).judge(findings.into_iter().flatten().collect()))
    }

    /// Gives the findings of the files at `paths` the waivers that a check of everything would.
    fn waive_part(&self, mut findings: Vec<Judged>, paths: &[BString]) -> Result<Vec<Judged>> {
        if self.accepted().are_at_listed_paths(&findings) {
            self.accepted().waive_all(&mut findings);
            return Ok(findings);
        }
        let paths: HashSet<&[u8]> = paths.iter().map(|path| path.as_slice()).collect();
        let elsewhere = self.listed()?.iter().filter(|finding| !paths.contains(&*finding.path));
        findings.extend(elsewhere.cloned());
        findings.sort_by(Judged::by_place);
        self.accepted().waive_all(&mut findings);
        findings.retain(|finding| paths.contains(&*finding.path) || !finding.can_be_accepted());
        Ok(findings)
    }

    fn listed(&self) -> Result<&[Judged]> {
        let survey = || {
            let (_, mut findings) = self.survey(Untracked::UnlessIgnored)?;
            findings.retain(|finding| self.accepted().lists(finding));
            Ok(findings)
        };
        self.listed.get_or_init(survey).as_deref().map_err(Clone::clone)
    }
}

fn count_skipped(scanned: &[CheckedFile]) -> usize {
    scanned.iter().filter(|(_, file)| file.is_skipped).count()
}
