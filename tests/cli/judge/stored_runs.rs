//! Sharding, resuming and merging the CSVs of `judge`.

use super::{RIGHT, with_solution};
use crate::support::{BOMBS, Folder, MINE, column, rows};

/// The rows of a CSV, without what was measured.
fn outcomes(folder: &Folder, name: &str) -> Vec<[Option<String>; 5]> {
    let columns = ["file", "verdict", "message", "program", "case"];
    rows(&folder.read(name)).iter().map(|row| columns.map(|name| row.get(name).cloned())).collect()
}

#[test]
fn shards_and_resumed_runs_give_the_rows_of_a_plain_run() {
    let folder = with_solution(&format!("echo >> runs; {RIGHT}"));
    (2..=9).for_each(|number| {
        folder.write(format!("t/{number}.in"), [BOMBS[0], MINE[0], "?"][number % 3])
    });
    let judge = |options: &str| {
        folder.run(&format!("judge t --exec 'sh solution.sh' --time-limit 60s {options}"))
    };
    let outcomes = |name| outcomes(&folder, name);
    judge("--csv plain.csv").exits(2);
    for shard in [1, 2] {
        judge(&format!("--shard {shard}/2 --csv {shard}.csv"));
    }
    folder.run("merge 2.csv 1.csv --csv merged.csv").exits(0);
    assert_eq!(outcomes("merged.csv"), outcomes("plain.csv"));

    let whole = folder.read("plain.csv");
    let plain = outcomes("plain.csv");
    for length in (0..whole.len()).step_by(97) {
        folder.write("plain.csv", &whole[..length]);
        judge("--csv plain.csv --resume").exits(2).says("9 files: 4 AC, 2 WA, 3 invalid");
        assert_eq!(outcomes("plain.csv"), plain);
    }
    folder.write("runs", "");
    judge("--csv plain.csv --resume").says("resumed after 9 rows");
    assert_eq!(folder.read("runs"), "");
    judge("--csv plain.csv --resume --clock cpu").exits(2).says("--clock");
}

#[test]
fn several_programs_are_sharded_and_resumed_file_by_file() {
    let folder = with_solution(RIGHT);
    (2..=3).for_each(|number| folder.write(format!("t/{number}.in"), BOMBS[0]));
    let judge = |options: &str| {
        let programs = "--exec 'sh solution.sh' --exec true";
        folder.run(&format!("judge t {programs} --time-limit 60s {options}")).exits(1)
    };
    judge("--csv plain.csv");
    let plain = outcomes(&folder, "plain.csv");
    judge("--shard 1/2 --csv 1.csv");
    judge("--shard 2/2 --csv 2.csv");
    folder.run("merge 2.csv 1.csv --csv merged.csv").exits(0);
    assert_eq!(outcomes(&folder, "merged.csv"), plain);

    let three_rows: String = folder.read("plain.csv").split_inclusive('\n').take(4).collect();
    folder.write("plain.csv", three_rows);
    judge("--csv plain.csv --resume").says("resumed after 3 rows").says("1 passed every file");
    assert_eq!(outcomes(&folder, "plain.csv"), plain);
}

#[test]
fn a_rebuilt_program_or_checker_does_not_pass_for_the_old_one() {
    let commands = [
        ("--exec 'sh solution.sh'", "solution.sh"),
        ("--exec true --exec 'sh -c \"sh solution.sh | cat\"'", "solution.sh"),
        ("--exec true --checker 'sh check.sh'", "check.sh"),
    ];
    for (command, rebuilt) in commands {
        let folder = with_solution(RIGHT);
        folder.write("t/2.in", BOMBS[0]);
        folder.write("check.sh", "exit 0");
        let judge = |options| folder.run(&format!("judge t {command} --time-limit 60s {options}"));
        judge("--shard 1/2 --csv 1.csv");
        judge("--shard 1/2 --csv 1.csv --resume").says("resumed");
        let earlier = folder.read("1.csv");
        folder.write(rebuilt, "exit 1");
        judge("--shard 2/2 --csv 2.csv");
        folder.run("merge 1.csv 2.csv --csv merged.csv").exits(2).says(rebuilt);
        let resumed = judge("--shard 1/2 --csv 1.csv --resume");
        if rebuilt == "check.sh" {
            resumed.exits(2).says(rebuilt);
            assert_eq!(folder.read("1.csv"), earlier);
        } else {
            resumed.says("0 added, 1 changed");
            folder.run("merge 1.csv 2.csv --csv merged.csv").exits(0);
        }
    }
}

/// A program that notes its `name` in the file `runs`, and then does `script`.
fn write_counted(folder: &Folder, path: &str, name: &str, script: &str) {
    let runs = folder.path("runs");
    folder.write(path, format!("#!/bin/sh\necho {name} >> '{}'\n{script}\n", runs.display()));
    folder.shell(&format!("chmod +x {path}")).exits(0);
}

/// Resumes `r.csv`, asserts that it gets the rows of a fresh run, and tells which programs ran.
#[track_caller]
fn update(folder: &Folder, arguments: &str) -> String {
    let judge = |csv| folder.run(&format!("judge {arguments} --time-limit 60s -j 1 --csv {csv}"));
    folder.write("runs", "");
    let status = judge("r.csv --resume").status;
    let runs = folder.read("runs").replace('\n', "");
    judge("fresh.csv").exits(status);
    assert_eq!(outcomes(folder, "r.csv"), outcomes(folder, "fresh.csv"));
    runs
}

fn write_test(folder: &Folder, stem: &str, number: u32) {
    folder.write(format!("{stem}.in"), format!("{number}\n"));
    folder.write(format!("{stem}.ans"), format!("{number}\n"));
}

#[test]
fn only_a_changed_program_and_a_changed_test_are_run_again() {
    let folder = Folder::new();
    (1..=3).for_each(|number| write_test(&folder, &format!("t/{number}"), number));
    for name in ["a", "b", "c"] {
        write_counted(&folder, &format!("s/{name}"), name, "cat");
    }
    let all = "t --raw --exec s";
    assert_eq!(update(&folder, all), "abcabcabc");
    write_counted(&folder, "s/b", "b", "echo 2");
    assert_eq!(update(&folder, all), "bbb");
    write_test(&folder, "t/2", 7);
    write_counted(&folder, "s/a2", "n", "cat");
    assert_eq!(update(&folder, all), "nanbcn");
    let without_b = "judge t --raw --exec s/a --time-limit 60s --csv r.csv --resume";
    folder.run(without_b).exits(2).says("which is left out");
    folder.shell("rm s/b t/1.*").exits(0);
    assert_eq!(update(&folder, "./t --raw --exec ./s"), "");
    assert!(!folder.read("r.csv.json").contains("\"/"));
}

#[test]
fn a_failure_that_comes_or_goes_changes_which_later_runs_a_package_skips() {
    let folder = Folder::with(&[("p/problem.yaml", "name: Echo\n")]);
    (2..=4).for_each(|number| write_test(&folder, &format!("p/data/secret/{number}"), number));
    write_counted(&folder, "p/submissions/accepted/a.sh", "a", "cat");
    write_counted(&folder, "p/submissions/run_time_error/w.sh", "w", "grep -v '[13]'");
    assert_eq!(update(&folder, "p"), "awawa");
    write_counted(&folder, "p/submissions/accepted/a.sh", "b", "cat");
    assert_eq!(update(&folder, "./p"), "bbb");
    write_test(&folder, "p/data/secret/3", 5);
    assert_eq!(update(&folder, "p"), "bww");
    write_test(&folder, "p/data/secret/1", 1);
    assert_eq!(update(&folder, "p"), "bw");
    folder.shell("rm p/submissions/run_time_error/w.sh").exits(0);
    assert_eq!(update(&folder, "p"), "");
    assert!(!folder.read("r.csv.json").contains("\"/"));
}

#[test]
fn an_added_failure_ends_a_run_that_fails_fast() {
    let folder = Folder::new();
    (2..=4).for_each(|number| write_test(&folder, &format!("t/{number}"), number));
    write_counted(&folder, "w", "w", "tr 13 00");
    assert_eq!(update(&folder, "t --raw --exec ./w --fail-fast"), "ww");
    write_test(&folder, "t/1", 1);
    assert_eq!(update(&folder, "t --raw --exec ./w --fail-fast"), "w");
}

/// Never regenerate these fixtures: they stand for results that users have on disk. Each is a run
/// in two shards, the second cut within a row. Format 1 has six columns and one program.
#[test]
fn a_released_csv_is_resumed_and_merged() {
    for (fixture, programs, kept) in [
        ("judge-format-1", "--exec 'sh solution.sh'", "1 row"),
        ("judge-format-2", "--exec ./first --exec ./second --checker ./check", "3 rows"),
        ("judge-format-3", "--exec ./first --exec ./second --checker ./check", "3 rows"),
    ] {
        let folder = Folder::with_copy_of(&format!("tests/fixtures/{fixture}"));
        let merge = "merge 2.csv 1.csv --csv merged.csv";
        folder.run(merge).exits(2).says("2.csv");
        let resume =
            format!("judge t {programs} --time-limit 60s --shard 2/2 --csv 2.csv --resume");
        folder.run(&resume).exits(1).says(&format!("resumed after {kept}"));
        folder.run(merge).exits(0);
        let merged = rows(&folder.read("merged.csv"));
        let whole = rows(&folder.read("whole.csv"));
        for name in ["file", "verdict", "message"] {
            assert_eq!(column(&merged, name), column(&whole, name));
        }
        folder.run(&format!("judge t {programs} --time-limit 60s --csv fresh.csv")).exits(1);
        assert_eq!(outcomes(&folder, "merged.csv"), outcomes(&folder, "fresh.csv"));
        let resume = format!("judge t {programs} --time-limit 60s --csv merged.csv --resume");
        folder.run(&resume).says(&format!("resumed after {} rows", whole.len()));
    }
}

#[test]
fn only_the_edited_program_of_a_released_run_is_run_again() {
    let folder = Folder::with_copy_of("tests/fixtures/judge-format-2");
    folder.write("second", folder.read("second") + "# edited\n");
    let judge = "judge t --exec ./first --exec ./second --checker ./check --time-limit 60s";
    let resume =
        |shard| folder.run(&format!("{judge} --shard {shard}/2 --csv {shard}.csv --resume"));
    resume(2).says("1 program unchanged, 0 added, 1 changed");
    let merge = "merge 1.csv 2.csv --csv merged.csv";
    folder.run(merge).exits(2).says("second has changed");
    resume(1).says("resumed after 3 rows");
    folder.run(merge).exits(0);
}
