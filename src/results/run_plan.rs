//! What `solve` and `judge` say about a run before it begins, and what they learn in return.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::kind::CsvKind;
use super::shard::{Selection, Shard};
use crate::exec::Identity;
use crate::input::Hashing;
use crate::input::corpus::Corpus;
use crate::support::units::{counted, grouped};

/// A run that is about to begin.
pub(crate) struct RunPlan<'a> {
    pub(crate) kind: CsvKind,
    /// The options that shape the rows: each flag's name, and its value if it was given.
    pub(crate) options: Vec<(&'static str, Option<String>)>,
    /// The programs of `judge`, named as in the CSV. If one changes, only its own rows are redone.
    pub(crate) programs: Vec<Identity>,
    /// The programs that were given too, but could not be built.
    pub(crate) unbuilt: Vec<String>,
    /// The files besides the corpus that shape every row, such as a checker. Paths that are not
    /// regular files are ignored.
    pub(crate) files: Vec<PathBuf>,
    /// For those of the files that are sources, a hash of the compiler and its flags.
    pub(crate) builds: BTreeMap<String, String>,
    pub(crate) corpus: &'a Corpus,
    pub(crate) reads_answers: bool,
    pub(crate) shard: Shard,
    /// Whether the cases of one input may go to different shards.
    pub(crate) may_split: bool,
    /// Whether a case of `solve` may have several rows, one for each contestant.
    pub(crate) has_rivals: bool,
    pub(crate) csv: Option<&'a Path>,
    pub(crate) resume: bool,
    pub(crate) jobs: usize,
}

/// Where a run begins.
pub(crate) struct RunStart {
    /// What is left to do. In `judge` that is every input of the shard, because each program may
    /// lack a row for it.
    pub(crate) selection: Selection,
    /// What must be hashed while the inputs are read.
    pub(crate) hashing: Hashing,
    /// The number of rows that were kept from an earlier run.
    pub(crate) resumed: u64,
    /// `None` unless an earlier run is resumed.
    pub(crate) changes: Option<Changes>,
    pub(crate) warnings: Vec<String>,
}

impl RunStart {
    /// The start of a run that has no rows yet.
    pub(crate) fn of(plan: &RunPlan) -> Self {
        Self {
            selection: Selection::of_shard(plan.shard, &plan.corpus.inputs, plan.may_split),
            hashing: Hashing::default(),
            resumed: 0,
            changes: None,
            warnings: Vec::new(),
        }
    }
}

/// How a run differs from the earlier one that it resumes.
#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct Changes {
    pub(crate) files: ChangeCounts,
    pub(crate) programs: ChangeCounts,
}

#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct ChangeCounts {
    pub(crate) unchanged: u64,
    /// It includes those that an interrupted run had not reached.
    pub(crate) added: u64,
    pub(crate) changed: u64,
    pub(crate) removed: u64,
}

impl ChangeCounts {
    fn write(self, f: &mut fmt::Formatter<'_>, noun: &str) -> fmt::Result {
        write!(
            f,
            "{} unchanged, {} added, {} changed, {} removed",
            counted(self.unchanged, noun),
            grouped(self.added),
            grouped(self.changed),
            grouped(self.removed)
        )
    }
}

impl fmt::Display for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.files.write(f, "file")?;
        if self.programs.added + self.programs.changed + self.programs.removed > 0 {
            f.write_str("; ")?;
            self.programs.write(f, "program")?;
        }
        Ok(())
    }
}
