//! `--shard` and `merge`.

use crate::long_runs::{cases, mixed_corpus, tree, untimed};
use crate::support::{Folder, MINE, rows};

/// Solves each shard into `I.csv`, and returns those names, last first.
fn solve_shards(folder: &Folder, arguments: &str, count: usize) -> String {
    let solve = |index| {
        folder.run(&format!("solve {arguments} --shard {index}/{count} --csv {index}.csv"));
        format!("{index}.csv ")
    };
    (1..=count).rev().map(solve).collect()
}

#[test]
fn merged_shards_are_the_plain_run() {
    let folder = mixed_corpus();
    for arguments in ["t --check", "t/3.in", "t/1.in t/1.in gone t/4.in t/9.in t/4.in"] {
        folder.run(&format!("solve {arguments} --csv whole.csv")).exits(2);
        for count in [1, 2, 3, 7, 30] {
            let shards = solve_shards(&folder, arguments, count);
            folder.run(&format!("merge {shards} --csv m.csv")).exits(0);
            assert_eq!(untimed(&folder, "m.csv"), untimed(&folder, "whole.csv"), "{count}");
        }
    }
}

#[test]
fn a_merged_csv_is_a_finished_run() {
    let folder = Folder::with(&[("a.in", &cases(9))]);
    let shards = solve_shards(&folder, "a.in", 2);
    folder.run(&format!("merge {shards} --csv m.csv")).exits(0).says("merged 9 rows from 2 shards");
    folder.run("solve a.in --csv m.csv --resume").exits(0).says("resumed after 9 rows");
    assert_eq!(folder.run(&format!("merge {shards} --csv -")).stdout, folder.read("m.csv"));
}

#[test]
fn shards_write_each_answer_file_whole() {
    let folder = mixed_corpus();
    folder.run("solve t --answers whole").exits(2);
    solve_shards(&folder, "t --answers out", 3);
    assert_eq!(tree(&folder, "out"), tree(&folder, "whole"));
}

#[test]
fn parts_are_balanced_for_one_huge_file_and_for_many_small_ones() {
    let folder = Folder::with(&[("huge.in", &cases(2000))]);
    (0..2000).for_each(|number| folder.write(format!("t/{number}.in"), MINE[0]));
    for corpus in ["huge.in", "t"] {
        solve_shards(&folder, corpus, 4);
        let sizes = [1, 2, 3, 4].map(|index| rows(&folder.read(&format!("{index}.csv"))).len());
        assert_eq!(sizes, [500; 4]);
    }
}

#[test]
fn hard_cases_at_a_regular_interval_are_shared_out() {
    let folder = Folder::with(&[("a.in", &"1 1\nY\n1 1\nY\n1 1\nY\n1 2\nYx\n".repeat(400))]);
    for index in 1..=4 {
        let rows = folder.run(&format!("solve a.in --shard {index}/4 --csv -")).exits(0).rows();
        let hard = rows.iter().filter(|row| row["targets"] == "1").count();
        assert!((90..=110).contains(&hard), "{hard}");
    }
}

#[test]
fn shards_from_separate_copies_of_a_corpus_merge() {
    let here = mixed_corpus();
    let there = mixed_corpus();
    here.run("solve t --shard 1/2 --csv 1.csv -j 1");
    there.run("solve t --shard 2/2 --csv 2.csv -j 5");
    ["2.csv", "2.csv.json"].iter().for_each(|name| here.write(name, there.read(name)));
    here.run("merge 1.csv 2.csv --csv m.csv").exits(0);
    here.run("solve t --csv whole.csv");
    assert_eq!(untimed(&here, "m.csv"), untimed(&here, "whole.csv"));
}

#[test]
fn shards_of_a_pipe_merge_with_a_warning() {
    let folder = Folder::new();
    for index in 1..=2 {
        folder.feed(&format!("solve --shard {index}/2 --csv {index}.csv"), cases(5)).exits(0);
    }
    let run = folder.run("merge 1.csv 2.csv --csv -").exits(0).says("the shards read a pipe");
    assert_eq!(run.rows().len(), 5);
}

#[test]
fn merge_names_the_shard_at_fault_and_writes_nothing() {
    let folder = Folder::with(&[("a.in", &cases(9)), ("b.in", &cases(9)), ("m.csv", "earlier")]);
    solve_shards(&folder, "a.in", 3);
    folder.run("solve b.in --shard 2/3 --csv corpus.csv").exits(0);
    folder.run("solve a.in --shard 2/3 --verify --csv options.csv").exits(0);
    folder.run("solve a.in --shard 2/40 --csv count.csv").exits(0);
    let csv = folder.read("2.csv");
    let run_file = folder.read("2.csv.json");
    for (name, csv, run_file) in [
        ("copy", &*csv, &*run_file),
        ("unfinished", &csv, &run_file.replace("\"finished\": true", "\"finished\": false")),
        ("cut", &csv[..csv.len() - 5], &run_file),
        ("swapped", &folder.read("3.csv"), &run_file),
    ] {
        folder.write(format!("{name}.csv"), csv);
        folder.write(format!("{name}.csv.json"), run_file);
    }
    folder.write("alone.csv", csv);
    let before = tree(&folder, ".");
    for (second, message) in [
        ("", "shard 2/3 is missing"),
        ("gone.csv", "cannot read gone.csv"),
        ("2.csv copy.csv", "shard 2/3 is doubled: 2.csv and copy.csv"),
        ("unfinished.csv", "shard 2/3 is unfinished: run it again with --resume"),
        ("corpus.csv", "corpus.csv is from another run than 1.csv: it is of another corpus"),
        ("options.csv", "options.csv is from another run than 1.csv: its options differ"),
        ("count.csv", "count.csv is from another run than 1.csv: it is shard 2/40"),
        ("alone.csv", "the run file alone.csv.json is missing"),
        ("cut.csv", "cut.csv is cut or edited"),
        ("swapped.csv", "was edited"),
    ] {
        folder.run(&format!("merge {second} 1.csv 3.csv --csv m.csv")).exits(2).says(message);
    }
    folder.run("merge count.csv --csv m.csv").exits(2).says("39 of the 40 shards are missing");
    folder.run("merge 1.csv 2.csv 3.csv --csv 2.csv").exits(2).says("2.csv is an input");
    assert_eq!(tree(&folder, "."), before);
}

#[cfg(unix)]
#[test]
fn merge_takes_more_shards_than_the_usual_limit_on_open_files() {
    let folder = Folder::with(&[("a.in", &cases(100))]);
    let shards = solve_shards(&folder, "a.in", 40);
    let run = folder.shell(&format!("ulimit -S -n 30; gridmill merge {shards} --csv -"));
    assert_eq!(run.exits(0).rows().len(), 100);
}

#[test]
fn a_shard_counts_from_one() {
    for shard in ["0/2", "3/2", "1/0", "2", "a/b"] {
        Folder::new().run(&format!("solve --shard {shard}")).exits(2).says("I from 1 to N");
    }
}
