//! The projects of the open files, each loaded again when its settings change.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::disk::Disk;
use crate::engine::Workspace;
use crate::error::{Error, Result};
use crate::policy::{Overrides, Policy};

pub struct Projects<'a> {
    overrides: &'a dyn Fn() -> Result<Overrides>,
    config: Option<&'a Path>,
    by_root: HashMap<PathBuf, Project>,
}

#[derive(Default)]
struct Project {
    /// The last settings that loaded, or else the built-in rules. So a typing mistake in the
    /// settings does not stop the checks.
    workspace: Option<Workspace>,
    error: Option<Error>,
    /// The files of settings as they were at the last load. They are compared on each check, as
    /// not every editor reports their changes.
    stamps: Vec<(PathBuf, Stamp)>,
    is_current: bool,
}

/// A file's time and size, if it exists.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(location: &Path) -> Stamp {
    let metadata = location.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl<'a> Projects<'a> {
    pub fn new(overrides: &'a dyn Fn() -> Result<Overrides>, config: Option<&'a Path>) -> Self {
        Self { overrides, config, by_root: HashMap::new() }
    }

    /// The root of each project whose settings did not load, with the reason.
    pub fn errors(&self) -> impl Iterator<Item = (&PathBuf, &Error)> {
        self.by_root.iter().filter_map(|(root, project)| Some((root, project.error.as_ref()?)))
    }

    pub fn workspace(&self, root: &Path) -> Option<&Workspace> {
        self.by_root.get(root)?.workspace.as_ref()
    }

    /// Has every project loaded again. Any saved file may be a new rule file, or hold a record that
    /// the baseline lists.
    pub fn expire(&mut self) {
        self.by_root.values_mut().for_each(|project| project.is_current = false);
    }

    /// Loads a project unless it is up to date, and returns whether it did.
    pub fn refresh(&mut self, root: &Path) -> bool {
        let project = self.by_root.entry(root.to_owned()).or_default();
        if project.is_current
            && project.stamps.iter().all(|(location, known)| stamp(location) == *known)
        {
            return false;
        }
        let load = || {
            let disk = Disk::around(root)?;
            let policy = Policy::read(&disk, &(self.overrides)()?)?;
            Workspace::new(disk, policy)
        };
        let built_in = || {
            Some(Workspace::with_baseline(
                Disk::around(root).ok()?,
                Policy::built_in().ok()?,
                Default::default(),
            ))
        };
        (project.workspace, project.error) = match load() {
            Ok(workspace) => (Some(workspace), None),
            Err(error) => (project.workspace.take().or_else(built_in), Some(error)),
        };
        let mut files = Vec::from_iter(self.config.map(Path::to_owned));
        if let Some(Workspace { disk, policy, .. }) = &project.workspace {
            let at_fault =
                project.error.iter().filter_map(|error| Some(&error.citation.as_ref()?.path));
            files.extend(
                policy.files().into_iter().chain(at_fault).map(|path| disk.location_of(path)),
            );
        }
        project.stamps =
            files.into_iter().map(|location| (location.clone(), stamp(&location))).collect();
        project.is_current = true;
        true
    }
}
