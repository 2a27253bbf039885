//! What shapes a run's rows besides its corpus and its options: programs, a checker, files of rules.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::fingerprint::{FileHash, WatchedFile, plain_spelling};
use super::run_plan::RunPlan;

/// It replaces the hash of a file that changed during the run, so that no version matches it.
const SPOILED_HASH: &str = "changed during the run";

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Tools {
    #[serde(default)]
    pub(super) programs: Vec<ProgramRecord>,
    /// The files that shape every row. `None` if they are not known.
    pub(super) files: Option<Vec<FileHash>>,
    /// For those of the files that are sources, a hash of the compiler and its flags.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) builds: BTreeMap<String, String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct ProgramRecord {
    pub(super) command: String,
    pub(super) files: Vec<FileHash>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) build: Option<String>,
}

impl Tools {
    /// Hashes the programs and files of `plan`, and adds them to those that are `watched`.
    pub(super) fn of(plan: &RunPlan, watched: &mut Vec<WatchedFile>) -> Self {
        // Many programs share an interpreter or a header.
        let mut known: HashMap<PathBuf, FileHash> = HashMap::new();
        let mut hash_files = |paths: &[PathBuf]| -> Vec<FileHash> {
            let hash = |path: &PathBuf| {
                let watch = || watched.push_mut(WatchedFile::by_contents(path)).entry();
                known.entry(path.clone()).or_insert_with(watch).clone()
            };
            paths.iter().filter(|path| path.is_file()).map(hash).collect()
        };
        let files = Some(hash_files(&plan.files));
        let programs = plan.programs.iter().map(|program| ProgramRecord {
            command: program.name.clone(),
            files: hash_files(&program.files),
            build: program.build.clone(),
        });
        Self { programs: programs.collect(), files, builds: plan.builds.clone() }
    }

    /// Records that the file at `path` has changed during the run.
    pub(super) fn spoil(&mut self, path: &str) {
        let of_programs = self.programs.iter_mut().flat_map(|program| &mut program.files);
        let files = of_programs.chain(self.files.iter_mut().flatten());
        for file in files.filter(|file| file.path == path) {
            file.hash = Some(SPOILED_HASH.to_owned());
        }
    }

    pub(super) fn program(&self, command: &str) -> Option<&ProgramRecord> {
        self.programs.iter().find(|program| program.has_command(command))
    }

    pub(super) fn is_file_of_a_program(&self, path: &str) -> bool {
        self.programs.iter().flat_map(|program| &program.files).any(|file| file.path == path)
    }

    /// A difference in what shapes every row.
    pub(super) fn difference_in_common_files(&self, other: &Self) -> Option<String> {
        let is_rebuilt =
            |name: &&String| other.builds.get(*name).is_some_and(|it| *it != self.builds[*name]);
        difference_in_files(self.files.as_ref()?, other.files.as_ref()?)
            .or_else(|| self.builds.keys().find(is_rebuilt).map(|name| built_otherwise(name)))
    }

    pub(super) fn difference_in_programs(&self, other: &Self) -> Option<String> {
        let mut pairs = self.programs.iter().zip(&other.programs);
        pairs.find_map(|(ours, theirs)| ours.difference(theirs))
    }
}

impl ProgramRecord {
    pub(super) fn has_command(&self, command: &str) -> bool {
        plain_spelling(&self.command) == plain_spelling(command)
    }

    pub(super) fn difference(&self, other: &Self) -> Option<String> {
        difference_in_files(&self.files, &other.files)
            .or_else(|| (self.build != other.build).then(|| built_otherwise(&self.command)))
    }
}

fn built_otherwise(program: &str) -> String {
    format!("{program} was built with another compiler, other flags or other variables")
}

fn difference_in_files(ours: &[FileHash], theirs: &[FileHash]) -> Option<String> {
    if ours.len() == theirs.len() {
        let (file, _) = ours.iter().zip(theirs).find(|(a, b)| a.hash != b.hash)?;
        return Some(format!("{} has changed: it was run with another version", file.path));
    }
    let lacks = |files: &[FileHash], file: &FileHash| files.iter().all(|it| it.path != file.path);
    let odd = ours.iter().chain(theirs).find(|file| lacks(ours, file) || lacks(theirs, file));
    let name = odd.map_or("a file that the command names", |file| &file.path);
    Some(format!("{name} has changed: it exists for only one of the two runs"))
}
