//! `--resume` after a cut and after the corpus has changed, and what it refuses.

use std::fs;

use crate::long_runs::{cases, mixed_corpus, tree, untimed};
use crate::support::{BOMBS, Folder, MINE, Run, rows};

/// Cuts the CSV of `solve` at every `step`th byte, and around every line end, and resumes it.
fn assert_resumes_from_any_cut(folder: &Folder, arguments: &str, step: usize) {
    let command = format!("solve {arguments} --csv r.csv --resume");
    let status = folder.run(&command).status;
    let whole = folder.read("r.csv");
    let expected = untimed(folder, "r.csv");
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
    let whole = folder.read("r.csv");
    let expected = tree(&folder, "out");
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
    let edit = |name: &'static str, from: &'static str, to: &'static str| {
        move |folder: &Folder| folder.write(name, folder.read(name).replace(from, to))
    };
    let remove = |folder: &Folder| fs::remove_file(folder.path("r.csv.json")).unwrap();
    let refusals: [(Change, &str, &str); 15] = [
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
        (&|_| {}, "t --check --exclude 2.in", "t/2.in, which still exists and is left out"),
        (&|_| {}, "mistyped --check", "t/1.in, which still exists"),
        (&|folder| fs::rename(folder.path("t"), folder.path("u")).unwrap(), "t --check", "left as"),
        (&edit("r.csv", "t/1.in,1,", "t/1.in,2,"), "t --check", "its row 1 is not what this run"),
        (&edit("r.csv", "file,", "path,"), "t --check", "its header is not"),
        (&edit("r.csv.json", "\"format\": 3", "\"format\": 99"), "t --check", "has format 99"),
        (&edit("r.csv.json", "}", ""), "t --check", "r.csv.json is damaged"),
        (&remove, "t --check", "the run file r.csv.json is missing"),
    ];
    for (change, arguments, message) in refusals {
        let folder =
            Folder::with(&[("t/1.in", BOMBS[0]), ("t/1.ans", BOMBS[1]), ("t/2.in", MINE[0])]);
        folder.write("t/2.ans", MINE[1]);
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

/// Resumes `r.csv`, and asserts that the result is that of a fresh run.
#[track_caller]
fn update(folder: &Folder, arguments: &str) -> Run {
    let run = folder.run(&format!("solve {arguments} --csv r.csv --resume"));
    folder.run(&format!("solve {arguments} --csv fresh.csv")).exits(run.status);
    assert_eq!(untimed(folder, "r.csv"), untimed(folder, "fresh.csv"));
    assert_eq!(folder.read("r.csv.json"), folder.read("fresh.csv.json"));
    run
}

#[test]
fn only_the_added_and_the_changed_files_are_solved() {
    let folder = mixed_corpus();
    update(&folder, "t --check");
    let before = rows(&folder.read("r.csv"));
    folder.write("t/0.in", cases(2));
    folder.write("t/10.in", MINE[0]);
    folder.write("t/1.ans", BOMBS[1]);
    folder.write("t/4.in", cases(1));
    folder.write("t/6.in", folder.read("t/6.in"));
    fs::remove_file(folder.path("t/8.zip")).unwrap();
    update(&folder, "t --check").says("6 files unchanged, 2 added, 2 changed, 2 removed");
    // The timings show which rows are the old ones.
    let after = rows(&folder.read("r.csv"));
    for name in ["t/3.in", "t/6.in", "t/7.in.gz", "t/9.in"] {
        assert!(before.iter().filter(|row| row["file"] == name).all(|row| after.contains(row)));
    }
    update(&folder, "t --check").says("10 files unchanged, 0 added, 0 changed, 0 removed");
}

#[test]
fn paths_may_be_spelled_and_ordered_in_another_way() {
    let folder = Folder::with(&[("t/1.in", BOMBS[0]), ("t/2.in", MINE[0]), ("t/2.ans", "")]);
    update(&folder, "t --check").says("the answer file t/2.ans");
    for paths in ["./t", "t//", "t/2.in ./t/./1.in", "t"] {
        update(&folder, &format!("{paths} --check"))
            .says("resumed after 3 rows")
            .says("2 files unchanged, 0 added");
    }
}

#[test]
fn a_file_that_is_left_out_of_an_archive_still_exists() {
    let folder = mixed_corpus();
    update(&folder, "t");
    folder.run("solve t --exclude a.in --csv r.csv --resume").exits(2).says("t/8.zip/a.in, which");
}

#[test]
fn the_shards_of_a_corpus_that_has_grown_still_merge() {
    let folder = mixed_corpus();
    for added in ["t/10.in", "t/0.in", "t/30.in"] {
        folder.write(added, cases(7));
        for shard in 1..=3 {
            folder.run(&format!("solve t --shard {shard}/3 --csv {shard}.csv --resume"));
        }
        folder.run("merge 1.csv 2.csv 3.csv --csv r.csv").exits(0);
        update(&folder, "t").says("0 added, 0 changed, 0 removed");
    }
}

#[test]
fn answer_files_follow_a_corpus_that_has_grown_around_an_unfinished_input() {
    let folder = Folder::with(&[("t/1.in", &cases(3)), ("t/3.in", &cases(9))]);
    folder.run("solve t --answers out --csv r.csv").exits(0);
    folder.write("r.csv", folder.read("r.csv").split_inclusive('\n').take(8).collect::<String>());
    folder.write("t/2.in", MINE[0]);
    fs::remove_dir_all(folder.path("out")).unwrap();
    let run = folder.run("solve t --answers out --csv r.csv --resume").exits(0);
    run.says("13 cases in 3 files").says("resumed after 7 rows");
    folder.run("solve t --answers fresh").exits(0);
    assert_eq!(tree(&folder, "out"), tree(&folder, "fresh"));
}

#[test]
fn a_csv_that_a_spreadsheet_has_saved_is_brought_back_to_its_form() {
    let folder = Folder::with(&[("t/1.in", BOMBS[0])]);
    update(&folder, "t");
    let csv = folder.read("r.csv");
    folder.write("r.csv", format!("\u{FEFF}{}", csv.replace('\n', "\r\n")));
    folder.write("t/2.in", MINE[0]);
    update(&folder, "t").says("resumed after 2 rows");
    assert!(folder.read("r.csv").starts_with(&csv));
}

#[test]
fn a_run_file_that_is_cut_among_its_hashes_keeps_what_it_still_vouches_for() {
    let folder = Folder::with(&[("t/1.in", BOMBS[0]), ("t/2.in", MINE[0])]);
    update(&folder, "t");
    let run_file = folder.read("r.csv.json").replace("\"finished\": true", "\"finished\": false");
    folder.write("r.csv.json", &run_file[..run_file.find("t/2.in").unwrap()]);
    update(&folder, "t").says("resumed after 2 rows");
}

#[test]
fn a_generated_corpus_grows_and_kept_rows_get_the_families_that_are_known_today() {
    let folder = Folder::new();
    let generate = |files| format!("gen bomb-man --size 5x5 --seed 1 --files {files} --out t");
    folder.run(&generate(2)).exits(0);
    fs::rename(folder.path("t/bomb-man-gen"), folder.path("record")).unwrap();
    update(&folder, "t");
    fs::rename(folder.path("record"), folder.path("t/bomb-man-gen")).unwrap();
    folder.run(&generate(3)).exits(0);
    update(&folder, "t").says("2 files unchanged, 1 added");
    assert!(rows(&folder.read("r.csv")).iter().all(|row| !row["family"].is_empty()));
}
