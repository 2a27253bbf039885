//! `--resume` after a cut, and what it refuses.

use std::fs;

use crate::long_runs::{mixed_corpus, tree, untimed};
use crate::support::{BOMBS, Folder, MINE};

/// Cuts the CSV of `solve` at every `step`th byte, and around every line end, and resumes it.
fn assert_resumes_from_any_cut(folder: &Folder, arguments: &str, step: usize) {
    let command = format!("solve {arguments} --csv r.csv --resume");
    let status = folder.run(&command).status;
    let (whole, expected) = (folder.read("r.csv"), untimed(folder, "r.csv"));
    assert!(expected.len() > 3);
    let line_ends = whole.match_indices('\n').flat_map(|(at, _)| [at, at + 1]);
    for cut in (0..whole.len()).step_by(step).chain(line_ends) {
        let kept = &whole.as_bytes()[..cut];
        folder.write("r.csv", kept);
        folder.run(&command).exits(status);
        assert_eq!(untimed(folder, "r.csv"), expected, "cut at {cut}");
        // The old timings show that no whole row was done again.
        let whole_lines = kept.iter().rposition(|&byte| byte == b'\n').unwrap_or(0);
        assert!(folder.read("r.csv").starts_with(&whole[..whole_lines]), "cut at {cut}");
    }
}

#[test]
fn a_csv_cut_anywhere_is_finished_with_the_same_rows() {
    assert_resumes_from_any_cut(&mixed_corpus(), "t --check", 7);
}

#[test]
fn so_is_a_shard() {
    for shard in 1..=3 {
        assert_resumes_from_any_cut(&mixed_corpus(), &format!("t --check --shard {shard}/3"), 61);
    }
}

#[test]
fn so_is_a_run_that_names_files_twice() {
    let paths = "t/1.in t/1.in t/9.in t/9.in t/2.in t/2.in t/3.in t/3.in t/4.in t/4.in";
    assert_resumes_from_any_cut(&mixed_corpus(), paths, 1000);
}

#[test]
fn answer_files_are_completed_too() {
    let folder = mixed_corpus();
    let command = "solve t --answers out --csv r.csv --resume";
    folder.run(command).exits(2);
    let (whole, expected) = (folder.read("r.csv"), tree(&folder, "out"));
    assert_eq!(expected.len(), 7);
    for (cut, _) in whole.match_indices('\n') {
        folder.write("r.csv", &whole[..=cut]);
        fs::remove_dir_all(folder.path("out")).unwrap();
        folder.run(command).exits(2);
        assert_eq!(tree(&folder, "out"), expected, "cut at {cut}");
    }
}

#[test]
fn earlier_rows_count_towards_the_exit_status() {
    let folder = Folder::with(&[("a.in", MINE[0]), ("a.ans", "No luck!\n")]);
    folder.run("solve a.in --check --csv r.csv").exits(1);
    folder.run("solve a.in --check --csv r.csv --resume -j 3").exits(1).says("resumed after 1 row");
}

#[test]
fn a_csv_inside_the_corpus_does_not_change_it() {
    let folder = Folder::with(&[("1.in", BOMBS[0])]);
    folder.run("solve . --answers . --csv r.csv").exits(0);
    folder.run("solve . --answers . --csv r.csv --resume").exits(0).says("resumed after 2 rows");
}

#[test]
fn another_run_is_refused_and_left_as_it_is() {
    type Change<'a> = &'a dyn Fn(&Folder);
    let changed = "the inputs' paths or contents have changed";
    let edit = |name: &'static str, from: &'static str, to: &'static str| {
        move |folder: &Folder| folder.write(name, folder.read(name).replace(from, to))
    };
    let remove = |folder: &Folder| fs::remove_file(folder.path("r.csv.json")).unwrap();
    let refusals: [(Change, &str, &str); 17] = [
        (&|_| {}, "t --check --time-limit 1m", "against --time-limit 1m"),
        (&|_| {}, "t --check --repeat 3", "it had no --repeat, against --repeat 3"),
        (&|_| {}, "t", "it had --check, against no --check"),
        (&|_| {}, "t --check --verify", "it had no --verify, against --verify"),
        (
            &|_| {},
            "t --check --solver reference",
            "it had --solver auto, against --solver reference",
        ),
        (&|_| {}, "t --check --problem bomb-man", "against --problem bomb-man"),
        (&|_| {}, "t --check --shard 1/2", "it is shard 1/1, not one of 2"),
        (&|_| {}, "t --check --exclude 2.in", "another corpus, with 2 inputs against 1"),
        (&|_| {}, "t/2.in t/1.in --check", changed),
        (&edit("t/1.in", "Y#x", "Y.x"), "t --check", changed),
        (&edit("t/1.ans", "5", "6"), "t --check", changed),
        (&|folder| folder.write("t/3.in", MINE[0]), "t --check", "with 2 inputs against 3"),
        (&edit("r.csv", "t/1.in,1,", "t/1.in,2,"), "t --check", "its row 1 is not what this run"),
        (&edit("r.csv", "file,", "path,"), "t --check", "its header is not"),
        (&edit("r.csv.json", "\"format\": 2", "\"format\": 99"), "t --check", "has format 99"),
        (&edit("r.csv.json", "}", ""), "t --check", "r.csv.json is damaged"),
        (&remove, "t --check", "the run file r.csv.json is missing"),
    ];
    for (change, arguments, message) in refusals {
        let folder =
            Folder::with(&[("t/1.in", BOMBS[0]), ("t/1.ans", BOMBS[1]), ("t/2.in", MINE[0])]);
        folder.run("solve t --check --csv r.csv").exits(0);
        change(&folder);
        let before = tree(&folder, ".");
        folder.run(&format!("solve {arguments} --csv r.csv --resume")).exits(2).says(message);
        assert_eq!(tree(&folder, "."), before, "{message}");
    }
}

#[test]
fn another_shard_is_refused() {
    let folder = Folder::with(&[("a.in", BOMBS[0])]);
    folder.run("solve a.in --shard 1/2 --csv r.csv").exits(0);
    folder.run("solve a.in --shard 2/2 --csv r.csv --resume").exits(2).says("shard 1/2, not 2/2");
}

#[test]
fn a_stream_cannot_be_resumed() {
    let folder = Folder::with(&[("a.in", MINE[0])]);
    folder.feed("solve --csv r.csv --resume", MINE[0]).exits(0);
    folder.feed("solve --csv r.csv --resume", MINE[0]).exits(2).says("whether a pipe gives");
    folder.run("solve a.in --csv - --resume").exits(2).says("needs --csv to be a regular file");
}
