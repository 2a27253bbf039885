//! A run in each format of the run file, which every later release must still resume and merge.
//!
//! Never regenerate `tests/fixtures/format-1` or `format-2`: they stand for the results that users
//! have on disk. Each is `solve corpus --check` in three shards. The second shard was killed:
//! within a row in format 1, and within an input in format 2.

use crate::long_runs::untimed;
use crate::support::{Folder, checkout};

const MERGE: &str = "merge 3.csv 1.csv 2.csv --csv merged.csv";

fn stored_run(format: u32) -> Folder {
    let folder = Folder::new();
    let stored = checkout(&format!("tests/fixtures/format-{format}/."));
    let stored = shlex::try_quote(stored.to_str().unwrap()).unwrap();
    folder.shell(&format!("cp -R {stored} . && chmod -R u+w .")).exits(0);
    folder
}

fn resume(shard: u32) -> String {
    format!("solve corpus --check --shard {shard}/3 --csv {shard}.csv --resume")
}

#[test]
fn a_stored_run_is_resumed_and_merged() {
    for (format, rows) in [(1, 3), (2, 4)] {
        let folder = stored_run(format);
        folder.run(MERGE).exits(2).says("shard 2/3 is unfinished");
        folder.run(&resume(2)).exits(1).says(&format!("resumed after {rows} rows"));
        folder.run(MERGE).exits(0);
        assert_eq!(untimed(&folder, "merged.csv"), untimed(&folder, "whole.csv"));
        folder.run("solve corpus --check --csv merged.csv --resume").says("resumed after");
    }
}

#[test]
fn a_stored_run_of_other_inputs_is_refused() {
    for format in [1, 2] {
        let folder = stored_run(format);
        folder.write("corpus/2.in", folder.read("corpus/2.in").replace('x', "."));
        folder.run(&resume(2)).exits(2).says("contents have changed");
    }
}

#[test]
fn old_shards_merge_with_a_new_one_once_they_are_resumed() {
    let folder = stored_run(1);
    folder.write("2.csv", "");
    folder.run("solve corpus --check --shard 2/3 --csv 2.csv").exits(1);
    folder.run(MERGE).exits(2).says("run shard 1/3 again with --resume");
    for shard in [1, 3] {
        folder.run(&resume(shard)).says("resumed after");
    }
    folder.run(MERGE).exits(0);
    assert_eq!(untimed(&folder, "merged.csv"), untimed(&folder, "whole.csv"));
}
