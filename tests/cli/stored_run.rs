//! A run in each format of the run file, which every later release must still resume and merge.
//!
//! Never regenerate a `tests/fixtures/format-*` folder: they stand for the results that users
//! have on disk. Each is `solve corpus --check` in three shards. The second shard was killed:
//! within a row in format 1, and within an input in the others.

use crate::long_runs::untimed;
use crate::support::{Folder, MINE, Row};

const MERGE: &str = "merge 3.csv 1.csv 2.csv --csv merged.csv";

fn stored_run(format: u32) -> Folder {
    Folder::with_copy_of(&format!("tests/fixtures/format-{format}"))
}

/// Asserts that the CSV `name` has the cells of the stored `whole.csv`. Later columns are empty.
#[track_caller]
fn assert_is_whole(folder: &Folder, name: &str) {
    let filled = |name| -> Vec<Row> {
        let mut rows = untimed(folder, name);
        rows.iter_mut().for_each(|row| row.retain(|_, cell| !cell.is_empty()));
        rows
    };
    assert_eq!(filled(name), filled("whole.csv"));
}

fn resume(shard: u32) -> String {
    format!("solve corpus --check --shard {shard}/3 --csv {shard}.csv --resume")
}

#[test]
fn a_stored_run_is_resumed_and_merged_and_then_grows() {
    for (format, rows) in [(1, 3), (2, 4), (3, 4)] {
        let folder = stored_run(format);
        folder.run(MERGE).exits(2).says("shard 2/3 is unfinished");
        folder.run(&resume(2)).exits(2).says(&format!("resumed after {rows} rows"));
        folder.run(MERGE).exits(0);
        assert_is_whole(&folder, "merged.csv");

        folder.write("corpus/0.in", MINE[0]);
        let update = "solve ./corpus --check --csv merged.csv --resume";
        folder.run(update).says("files unchanged, 1 added, 0 changed, 0 removed");
        folder.run("solve ./corpus --check --csv fresh.csv");
        assert_eq!(untimed(&folder, "merged.csv"), untimed(&folder, "fresh.csv"));
        assert_eq!(folder.read("merged.csv.json"), folder.read("fresh.csv.json"));
    }
}

#[test]
fn a_run_without_a_hash_for_each_input_is_refused_if_one_has_changed() {
    for format in [1, 2] {
        let folder = stored_run(format);
        folder.write("corpus/2.in", folder.read("corpus/2.in").replace('x', "."));
        folder.run(&resume(2)).exits(2).says("contents have changed");
    }
}

#[test]
fn a_shard_that_follows_an_edit_no_longer_merges_with_old_ones() {
    let folder = stored_run(1);
    folder.run(&resume(2)).says("resumed after");
    folder.write("corpus/2.in", folder.read("corpus/2.in").replace('x', "."));
    folder.run(&resume(2)).says("resumed after");
    folder.run(MERGE).exits(2).says("contents have changed");
}

#[test]
fn old_shards_merge_with_a_new_one_once_they_are_resumed() {
    let folder = stored_run(1);
    folder.write("2.csv", "");
    folder.run("solve corpus --check --shard 2/3 --csv 2.csv").exits(2);
    folder.run(MERGE).exits(2).says("run shard 1/3 again with --resume");
    for shard in [1, 3] {
        folder.run(&resume(shard)).says("resumed after");
    }
    folder.run(MERGE).exits(0);
    assert_is_whole(&folder, "merged.csv");
}

#[test]
fn a_list_of_solvers_keeps_the_meaning_that_it_had_in_its_run() {
    let folder = stored_run(2);
    folder.write("2.csv.json", folder.read("2.csv.json").replace("auto", "auto,held-karp"));
    folder.write("2.csv", folder.read("2.csv").replace("bomb-man,auto", "bomb-man,held-karp"));
    let with = |solvers| folder.run(&format!("{} --solver {solvers}", resume(2)));
    with("auto,held-karp").exits(2).says("it had --solver held-karp");
    with("held-karp").says("resumed after 4 rows");
}

#[test]
fn the_errors_of_a_problem_that_lacked_the_solver_are_replaced_by_answers() {
    let folder = stored_run(2);
    let solve = "solve corpus/2.in corpus/10.in --solver bfs";
    folder.run(&format!("{solve} --csv fresh.csv")).exits(0);
    let fresh = folder.read("fresh.csv");
    let answered = fresh.lines().nth(1).unwrap();
    let error = "corpus/2.in,1,bomb-man,bfs,error,,,,2,1,1,9,0,,bomb-man has no solver 'bfs',";
    folder.write("old.csv", fresh.replace(answered, error));
    folder.write("old.csv.json", folder.read("fresh.csv.json"));

    folder.run(&format!("{solve} --csv old.csv --resume")).exits(0).says("0 added, 1 changed");
    assert_eq!(untimed(&folder, "old.csv"), untimed(&folder, "fresh.csv"));
}
