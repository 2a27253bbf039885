//! Several programs in one run, `--fail-fast` and `--keep-output`.

use crate::support::{Folder, MINE, Run, column, rows};

const ALL: &str = "--exec 'sh right.sh' --exec 'sh loud.sh' --exec 'sh crash.sh'";

/// Three tests, of which the last two have no diamond, and three programs.
fn with_submissions() -> Folder {
    Folder::with(&[
        ("t/1.in", MINE[0]),
        ("t/2.in", "1 1 0 0\nS\n"),
        ("t/more/3.in", "2 1 0 0\nS-\n"),
        ("right.sh", "grep -q O && echo 2 0 Blocks: 4 || echo No luck!"),
        ("loud.sh", "grep -q O && echo 2 0 Blocks: 4 || echo No Luck!"),
        ("crash.sh", "echo >> crashes; echo half; echo oh no >&2; exit 3"),
    ])
}

fn judge(folder: &Folder, options: &str) -> Run {
    folder.run(&format!("judge t --time-limit 60s {options}"))
}

/// The words of each line of the table, without the time and its unit.
fn table(run: &Run) -> Vec<String> {
    let is_time = |pair: &[&str]| pair.iter().any(|word| ["µs", "ms", "s"].contains(word));
    let without_time = |line: &str| {
        let mut words: Vec<_> = line.split_whitespace().collect();
        if let Some(start) = words.windows(2).position(is_time) {
            words.drain(start..start + 2);
        }
        words.join(" ")
    };
    run.stdout.lines().take(4).map(without_time).collect()
}

#[test]
fn several_programs_get_a_row_for_each_file_and_a_table() {
    let folder = with_submissions();
    let run = judge(&folder, &format!("{ALL} --csv v.csv")).exits(1);
    assert_eq!(
        table(&run),
        [
            "program AC WA TLE MLE OLE RE slowest first failure known mistake",
            "sh right.sh 3 0 0 0 0 0",
            "sh loud.sh 1 2 0 0 0 0 t/2.in capital-luck",
            "sh crash.sh 0 0 0 0 0 3 t/1.in",
        ]
    );
    run.prints("Kattis").says("1 passed every file").says("WA: sh loud.sh on t/2.in: case 1");
    let rows = rows(&folder.read("v.csv"));
    assert_eq!(
        column(&rows, "file"),
        ["t/1.in", "t/2.in", "t/more/3.in"].map(|file| [file; 3]).concat()
    );
    assert_eq!(column(&rows, "program"), ["sh right.sh", "sh loud.sh", "sh crash.sh"].repeat(3));
    assert_eq!(column(&rows, "verdict").join(" "), "AC AC RE AC WA RE AC WA RE");
    assert_eq!(column(&rows, "case").join(","), ",,,,1,,,1,");
    assert_eq!(judge(&folder, &format!("{ALL} --csv -")).says("first failure").rows().len(), 9);
}

#[test]
fn an_invalid_input_is_one_error_and_a_row_for_each_program() {
    let folder = with_submissions();
    folder.write("t/0.in", "?");
    let run = judge(&folder, &format!("{ALL} --csv -")).exits(2).says("invalid");
    assert_eq!((run.stderr.matches("error:").count(), run.rows().len()), (1, 12));
}

#[test]
fn fail_fast_stops_each_program_at_its_own_first_failure() {
    let folder = with_submissions();
    for jobs in [1, 8] {
        let run = judge(&folder, &format!("{ALL} --fail-fast --csv v.csv -j {jobs}")).exits(1);
        assert_eq!(table(&run)[3], "sh crash.sh 0 0 0 0 0 1 2 t/1.in");
        assert_eq!(column(&rows(&folder.read("v.csv")), "verdict").join(" "), "AC AC RE AC WA AC");
        assert!(jobs > 1 || folder.read("crashes").lines().count() < 3);
    }
    judge(&folder, &format!("{ALL} --fail-fast --csv v.csv --resume")).exits(2).says("leaves gaps");
    judge(&folder, &format!("{ALL} --csv v.csv --resume")).exits(2).says("--fail-fast");
}

#[test]
fn one_program_that_failed_fast_can_be_resumed() {
    let folder = with_submissions();
    let judge =
        |options| judge(&folder, &format!("--exec 'sh loud.sh' --csv v.csv {options}")).exits(1);
    judge("--fail-fast").says("3 files: 1 AC, 1 WA, 1 skipped");
    folder.run("merge v.csv --csv m.csv").exits(2).says("unfinished");
    judge("--fail-fast --resume").says("3 files: 1 AC, 1 WA, 1 skipped");
    judge("--resume").says("3 files: 1 AC, 2 WA\n");
}

#[test]
fn the_output_of_failing_runs_is_kept_until_they_pass() {
    let folder = with_submissions();
    judge(&folder, &format!("{ALL} --keep-output all")).exits(1);
    assert_eq!(folder.files("all").len(), 10);
    assert_eq!(folder.read("all/2-sh-loud.sh/more/3.in.stdout"), "No Luck!\n");
    assert_eq!(folder.read("all/3-sh-crash.sh/1.in.stderr"), "oh no\n");

    judge(&folder, "t/2.in --exec 'sh loud.sh' --keep-output one").exits(1);
    assert_eq!(
        folder.files("one"),
        ["2.in.stderr", "2.in.stdout", "more/3.in.stderr", "more/3.in.stdout"]
    );
    judge(&folder, "--exec 'sh right.sh' --keep-output one").exits(0);
    assert!(folder.files("one").is_empty());
    judge(&folder, "--exec 'sh right.sh' --keep-output t/1.in")
        .exits(2)
        .says("cannot write t/1.in");
}
