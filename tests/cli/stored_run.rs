//! A run in format 1, which every later release must still resume and merge.
//!
//! Never regenerate `tests/fixtures/format-1`: it stands for the results that users have on disk.
//! It is `solve corpus --check` in three shards, the second of them killed within a row.

use crate::long_runs::untimed;
use crate::support::{Folder, checkout};

#[test]
fn a_stored_run_is_resumed_and_merged() {
    let folder = Folder::new();
    let stored = checkout("tests/fixtures/format-1/.");
    let stored = shlex::try_quote(stored.to_str().unwrap()).unwrap();
    folder.shell(&format!("cp -R {stored} . && chmod -R u+w .")).exits(0);
    let merge = "merge 3.csv 1.csv 2.csv --csv merged.csv";
    folder.run(merge).exits(2).says("shard 2/3 is unfinished");
    let resume = "solve corpus --check --shard 2/3 --csv 2.csv --resume";
    folder.run(resume).exits(1).says("resumed after 3 rows");
    folder.run(merge).exits(0);
    assert_eq!(untimed(&folder, "merged.csv"), untimed(&folder, "whole.csv"));
}
