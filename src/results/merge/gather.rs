//! Checks that some CSVs are exactly the shards of one finished run.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::results::run_file::RunFile;

/// How many missing shards are named one by one.
const MISSING_NAMED: usize = 8;

/// The shards in their order, or all that is wrong with them.
pub(super) fn gather(paths: &[PathBuf]) -> Result<Vec<(&Path, RunFile)>, Vec<String>> {
    let mut faults = Vec::new();
    let mut loaded = Vec::new();
    for path in paths {
        let found = fs::metadata(path).with_context(|| format!("cannot read {}", path.display()));
        match found.and_then(|_| RunFile::load(path)) {
            Ok(run_file) => loaded.push((path.as_path(), run_file)),
            Err(error) => faults.push(format!("{error:#}")),
        }
    }
    // All are compared with one model. It is a run file that records as much as any, and among
    // those the one that most others agree with, since that is the run that was meant.
    let rank = |run: &RunFile| {
        let agreeing = loaded.iter().filter(|(_, other)| other.difference(run).is_none()).count();
        (run.finished, run.format, run.fingerprint_in(1).is_some(), agreeing)
    };
    let Some((model_path, model)) = loaded.iter().rev().max_by_key(|(_, run)| rank(run)).cloned()
    else {
        return Err(faults);
    };
    let mut shards: BTreeMap<u32, (&Path, RunFile)> = BTreeMap::new();
    for (path, run_file) in loaded {
        let (name, shard) = (path.display(), run_file.shard);
        if let Some(difference) = run_file.difference(&model) {
            faults.push(format!(
                "{name} is from another run than {}: {difference}",
                model_path.display()
            ));
        } else if let Some((other, _)) = shards.get(&shard.index) {
            faults.push(format!("shard {shard} is doubled: {} and {name}", other.display()));
        } else {
            if let Some(inconsistency) = run_file.inconsistency() {
                faults.push(format!("{name} must be made again: {inconsistency}"));
            } else if !run_file.finished {
                faults.push(format!(
                    "shard {shard} is unfinished: run it again with --resume to complete {name}"
                ));
            }
            shards.insert(shard.index, (path, run_file));
        }
    }
    faults.extend(incomparable(&shards));
    let count = model.shard.count;
    let missing = (1..=count).filter(|index| !shards.contains_key(index)).take(MISSING_NAMED);
    faults.extend(missing.map(|index| format!("shard {index}/{count} is missing")));
    let all_missing = count as usize - shards.len();
    if all_missing > MISSING_NAMED {
        faults.push(format!("{all_missing} of the {count} shards are missing in all"));
    }
    if faults.is_empty() { Ok(shards.into_values().collect()) } else { Err(faults) }
}

/// A run that began in format 2 has no fingerprint in common with a run file of format 1.
fn incomparable(shards: &BTreeMap<u32, (&Path, RunFile)>) -> Vec<String> {
    let lacks = |run: &RunFile, format| {
        run.finished && !run.has_read_a_pipe() && run.fingerprint_in(format).is_none()
    };
    let Some((newer, _)) = shards.values().find(|(_, run)| lacks(run, 1)) else {
        return Vec::new();
    };
    let complaint = |(older, run): &(&Path, RunFile)| {
        format!(
            "the run file of {} has format 1, and cannot be compared with that of {}: run shard \
             {} again with --resume, which updates it and solves nothing twice",
            older.display(),
            newer.display(),
            run.shard
        )
    };
    shards.values().filter(|(_, run)| lacks(run, 2)).map(complaint).collect()
}
