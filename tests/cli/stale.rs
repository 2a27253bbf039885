//! Results of an earlier run never pass for current ones, and are not lost to a mistyped path.

use crate::long_runs::{cases, tree};
use crate::support::{BOMBS, Folder, MINE, rows};

#[test]
fn a_run_that_can_read_nothing_leaves_the_csv_alone() {
    let folder = Folder::with(&[("a.in", BOMBS[0]), ("empty.in", ""), ("cut.zip", "PK")]);
    folder.run("solve a.in --csv r.csv").exits(0);
    let before = tree(&folder, ".");
    for paths in ["nosuch", "nosuch other", "empty.in", "cut.zip", "-", "nosuch --shard 2/2"] {
        folder.run(&format!("solve {paths} --csv r.csv")).exits(2).says("r.csv is left as it was");
        assert_eq!(tree(&folder, "."), before, "{paths}");
    }
    folder.run("solve nosuch a.in --csv r.csv").exits(2);
    assert_eq!(rows(&folder.read("r.csv")).len(), 3);
    folder.feed("solve --csv r.csv", MINE[0]).exits(0);
    assert_eq!(rows(&folder.read("r.csv"))[0]["answer"], "4");
}

#[test]
fn the_answer_file_of_an_input_that_has_become_invalid_is_renamed() {
    let folder = Folder::with(&[("t/2.in", MINE[0])]);
    let broken = ["?".to_owned(), format!("{}1 2\nY?\n", cases(3000))];
    for (broken, stale) in broken.iter().zip(["out/1.ans.stale", "out/1.ans.stale-2"]) {
        folder.write("t/1.in", BOMBS[0]);
        folder.run("solve t --answers out").exits(0);
        folder.write("t/1.in", broken);
        folder.run("solve t --answers out").exits(2).says(&format!("old out/1.ans to {stale},"));
        assert_eq!(folder.read(stale), BOMBS[1]);
    }
    assert_eq!(folder.files("out"), ["1.ans.stale", "1.ans.stale-2", "2.ans"]);
}

#[test]
fn the_official_answer_of_an_invalid_input_stays_and_is_named() {
    for (input, answers) in [("1.in", "."), ("input/1.in", "output")] {
        let answer = format!("{answers}/1.ans");
        let folder = Folder::with(&[(input, "?"), (&answer, BOMBS[1])]);
        let run = folder.run(&format!("solve {input} --answers {answers} -q"));
        run.exits(2).says("1.ans is left as it was");
        assert_eq!(folder.read(&answer), BOMBS[1]);
    }
}

#[test]
fn an_official_answer_that_differs_is_replaced_or_hidden_only_with_force() {
    for (official, answers) in [
        ("in/1.ans", "in"),
        ("in/1.out", "in"),
        ("out/1.ans", "out"),
        ("out/1.out", "in"),
        ("other/1.ans", "other"),
    ] {
        let folder = Folder::with(&[("in/1.in", MINE[0]), ("other/1.in", BOMBS[0])]);
        folder.write(official, "2 0\nBlocks: 5\n");
        let before = tree(&folder, ".");
        let solve = format!("solve in --answers {answers}");
        folder.run(&solve).exits(2).says(&format!("{official} differs")).says("--force");
        assert_eq!(tree(&folder, "."), before);
        folder.run(&format!("{solve} --force")).exits(0);
        assert_eq!(folder.read(&format!("{answers}/1.ans")), MINE[1]);
    }
}

#[test]
fn the_report_says_that_an_official_answer_differed() {
    let folder = Folder::with(&[("t/1.in", MINE[0]), ("t/1.ans", "No luck!\n")]);
    folder.run("solve t --answers t --csv r.csv").exits(2);
    folder.run("report r.csv --html -").prints("--answers disagreed with 1 official answer");
    folder.run("solve t --answers t --csv r.csv --resume --force").exits(0);
    folder.run("report r.csv --html -").prints("No failure");
}

#[test]
fn gen_keeps_the_answer_of_an_input_that_force_leaves_the_same() {
    let folder = Folder::new();
    folder.run("gen bomb-man --seed 1 --out c --with-answers").exits(0);
    let answer = folder.read("c/bomb-man-001.ans");
    folder.run("gen bomb-man --seed 1 --out c --force").exits(0);
    assert_eq!(folder.read("c/bomb-man-001.ans"), answer);
}

#[test]
fn an_official_answer_that_agrees_stays_and_any_other_answer_is_replaced() {
    let official = "\u{FEFF}Sample output\r\n2 0\r\nBlocks:  4";
    let folder = Folder::with(&[("t/1.in", MINE[0]), ("t/1.ans", official), ("new/1.ans", "old")]);
    folder.run("solve t --answers t").exits(0);
    folder.run("solve t --answers new").exits(0);
    assert_eq!([folder.read("t/1.ans"), folder.read("new/1.ans")], [official, MINE[1]]);
}

#[test]
fn an_unfinished_run_is_not_started_again_by_the_same_command() {
    let folder = Folder::with(&[("a.in", &cases(9))]);
    let interrupt = || {
        folder.run("solve a.in --csv r.csv --resume").exits(0);
        let run_file = folder.read("r.csv.json");
        folder.write("r.csv.json", run_file.replace("\"finished\": true", "\"finished\": false"));
    };
    interrupt();
    let before = tree(&folder, ".");
    folder.run("solve a.in --csv r.csv -j 3").exits(2).says("add --resume").says("delete the CSV");
    assert_eq!(tree(&folder, "."), before);
    folder.run("solve a.in --csv r.csv --resume").exits(0).says("resumed after 9 rows");
    folder.run("solve a.in --csv r.csv").exits(0);
    interrupt();
    folder.run("solve a.in --csv r.csv --verify").exits(0);
}

#[test]
fn a_file_of_the_user_is_not_replaced_by_a_run_file() {
    let folder = Folder::with(&[("a.in", MINE[0]), ("r.csv.json", "[1, 2]")]);
    folder.run("solve a.in --csv r.csv").exits(2).says("a file that gridmill did not write");
    assert_eq!(folder.read("r.csv.json"), "[1, 2]");
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
mod programs {
    use super::*;

    const RIGHT: &str = "#!/bin/sh\ncat t/1.ans\n";
    const WRONG: &str = "#!/bin/sh\necho 'No luck!'\n";

    fn with_program() -> Folder {
        let folder =
            Folder::with(&[("t/1.in", MINE[0]), ("t/1.ans", MINE[1]), ("t/2.in", MINE[0])]);
        folder.write("sol", RIGHT);
        folder.shell("chmod +x sol").exits(0);
        folder
    }

    #[test]
    fn a_program_that_has_changed_is_judged_again() {
        for command in ["./sol", "'sh sol'"] {
            let folder = with_program();
            let judge = format!("judge t --exec {command} --time-limit 1m --csv v.csv --resume");
            folder.run(&judge).exits(0);
            folder.write("sol", WRONG);
            folder
                .run(&judge)
                .exits(1)
                .says("2 WA")
                .says("0 programs unchanged, 0 added, 1 changed");
            folder.write("sol", RIGHT);
            folder.run(&judge).exits(0).says("resumed after 0 rows");
            folder.run(&judge).exits(0).says("resumed after 2 rows");
        }
    }

    #[test]
    fn shards_of_two_versions_of_a_program_are_not_merged() {
        let folder = with_program();
        let judge = "judge t --exec 'sh sol' --time-limit 1m";
        folder.run(&format!("{judge} --shard 1/2 --csv 1.csv")).exits(0);
        folder.write("sol", WRONG);
        folder.run(&format!("{judge} --shard 2/2 --csv 2.csv")).exits(1);
        folder.run("merge 1.csv 2.csv --csv v.csv").exits(2).says("sol has changed");
    }

    #[test]
    fn a_program_that_changes_during_the_run_spoils_it_even_if_it_is_put_back() {
        let folder = with_program();
        let replacing = format!("{RIGHT}cp other next && mv next sol\n");
        folder.write("sol", &replacing);
        folder.write("other", WRONG);
        let judge = "judge t -j 1 --exec 'sh sol' --time-limit 1m --csv v.csv --resume";
        folder.run(judge).exits(1).says("sol changed during the run");
        folder.write("sol", &replacing);
        folder.run("merge v.csv --csv m.csv").exits(2).says("sol changed during the run");
        folder.run(judge).says("resumed after 0 rows");
    }
}

#[test]
fn shards_are_not_merged_if_an_input_changed_between_them() {
    for changed in [0, 1] {
        let folder = Folder::new();
        (0..200).for_each(|file| folder.write(format!("t/{file}.in"), MINE[0]));
        folder.run("solve t --shard 1/2 --csv 1.csv").exits(0);
        folder.write(format!("t/{changed}.in"), MINE[0].replace('O', "-"));
        folder.run("solve t --shard 2/2 --csv 2.csv").exits(0);
        folder.run("merge 1.csv 2.csv --csv m.csv").exits(2).says("contents have changed");
    }
}

#[test]
fn rows_that_the_run_file_does_not_vouch_for_are_done_again() {
    let folder = Folder::with(&[("a.in", &cases(9))]);
    folder.run("solve a.in --csv r.csv").exits(0);
    let run_file = folder.read("r.csv.json").replace("\"finished\": true", "\"finished\": false");
    folder.write("r.csv.json", run_file.replace("\"rows\":9", "\"unfinished\":{},\"rows\":4"));
    folder.run("solve a.in --csv r.csv --resume").exits(0).says("resumed after 4 rows");
    assert_eq!(rows(&folder.read("r.csv")).len(), 9);
}
