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
fn an_input_that_has_become_invalid_loses_its_answer_file() {
    for broken in ["?".to_owned(), format!("{}1 2\nY?\n", cases(3000))] {
        let folder = Folder::with(&[("t/1.in", BOMBS[0]), ("t/2.in", MINE[0])]);
        folder.run("solve t --answers out").exits(0);
        folder.write("t/1.in", broken);
        folder.run("solve t --answers out").exits(2).says("removed the old out/1.ans");
        assert_eq!(folder.files("out"), ["2.ans"]);
    }
}

#[test]
fn an_answer_file_beside_an_invalid_input_stays_and_is_named() {
    let folder = Folder::with(&[("1.in", "?"), ("1.ans", BOMBS[1])]);
    folder.run("solve 1.in --answers . -q").exits(2).says("1.ans is left as it was");
    assert_eq!(folder.read("1.ans"), BOMBS[1]);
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
    fn verdicts_of_a_program_that_has_changed_are_not_resumed() {
        for command in ["./sol", "'sh sol'"] {
            let folder = with_program();
            let judge = format!("judge t --exec {command} --time-limit 1m --csv v.csv --resume");
            folder.run(&judge).exits(0);
            folder.write("sol", WRONG);
            folder.run(&judge).exits(2).says("sol has changed");
            folder.write("sol", RIGHT);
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
        folder.run(judge).exits(2).says("sol changed during the run");
        folder.run("merge v.csv --csv m.csv").exits(2).says("sol changed during the run");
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
    folder.write("r.csv.json", run_file.replace("\"rows\": 9", "\"rows\": 4"));
    folder.run("solve a.in --csv r.csv --resume").exits(0).says("resumed after 4 rows");
    assert_eq!(rows(&folder.read("r.csv")).len(), 9);
}
