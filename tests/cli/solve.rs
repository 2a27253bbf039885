//! `gridmill solve`.

use gridmill::Problem;

use crate::long_runs::untimed;
use crate::support::{BOMBS, Folder, MINE, column, rows};

#[test]
fn every_solver_passes_the_samples() {
    let folder = Folder::with_samples();
    for problem in Problem::all() {
        for solver in problem.solvers() {
            let line =
                format!("solve samples/{problem} --check --verify --solver {solver} --csv -");
            let rows = folder.run(&line).exits(0).rows();
            assert!(rows.len() >= 5);
            assert!(rows.iter().all(|row| row["check"] == "pass" && row["solver"] == solver));
        }
    }
}

#[test]
fn one_input_prints_exactly_what_the_judge_expects() {
    for [input, answer] in [BOMBS, MINE] {
        let folder = Folder::with(&[("a.in", input)]);
        for run in
            [folder.run("solve a.in"), folder.feed("solve", input), folder.feed("solve -", input)]
        {
            assert_eq!(run.exits(0).stdout, answer);
        }
    }
}

#[test]
fn several_inputs_get_headings_in_natural_order() {
    let folder = Folder::with(&[("t/10.in", BOMBS[0]), ("t/2.in", MINE[0])]);
    let run = folder.run("solve t -q").exits(0);
    assert_eq!(run.stdout, format!("==> t/2.in <==\n{}==> t/10.in <==\n{}", MINE[1], BOMBS[1]));
    assert_eq!(run.stderr, "");
}

#[test]
fn the_csv_has_its_columns_and_each_case_its_own_times() {
    let folder = Folder::with(&[("1.in", BOMBS[0]), ("2.in", MINE[0])]);
    let run = folder.run("solve 1.in 2.in --csv r.csv").exits(0);
    assert_eq!(run.says("3 cases in 2 files: 2 solved, 1 unreachable").says("slowest:").stdout, "");
    let csv = folder.read("r.csv");
    let expected = [
        "file,case,problem,solver,status,answer,x,y,width,height,targets,parse_ns,solve_ns,check,message,family",
        "1.in,1,bomb-man,auto,solved,5,,,3,1,2,",
        "1.in,2,bomb-man,auto,unreachable,,,,3,1,1,",
        "2.in,1,crafting-mines,auto,solved,4,2,0,3,2,1,",
    ];
    assert_eq!(csv.lines().count(), expected.len());
    for (line, start) in csv.lines().zip(expected) {
        assert!(line.starts_with(start), "{line}");
    }
    for row in rows(&csv) {
        assert!(row["parse_ns"].parse::<u64>().is_ok() && row["solve_ns"].parse::<u64>().is_ok());
    }
}

#[test]
fn order_does_not_depend_on_the_jobs() {
    let case = |width: usize| format!("1 {}\nY{}x\n", width + 2, ".".repeat(width));
    let input: String = (0..5000).map(|number| case(number % 97)).collect();
    let folder = Folder::with(&[("t/1.in", &input), ("t/2.in", MINE[0]), ("t/3.in", &input)]);
    let alone = folder.run("solve t -j 1").exits(0).prints("Case #5000: 54\n").stdout;
    assert_eq!(folder.run("solve t -j 7").stdout, alone);
}

#[test]
fn check_tells_pass_fail_and_missing_apart() {
    let folder = Folder::with(&[
        ("t/1.in", BOMBS[0]),
        ("t/1.ans", "Case #1: 5\nCase #2: 7\n"),
        ("t/2.in", MINE[0]),
        ("t/3.in", BOMBS[0]),
        ("t/3.ans", "Case #1: 5\n"),
        ("t/4.in", MINE[0]),
        ("t/4.ans", &MINE[1].repeat(2)),
    ]);
    let run = folder.run("solve t --check --csv -").exits(2);
    let run = run.says("no answer file for 1 case, starting with t/2.in");
    let run = run.says("t/1.in, case 2: expected 'Case #2: 7', got 'Case #2: -1'");
    assert_eq!(column(&run.rows(), "check"), ["pass", "fail", "missing", "pass", "fail", "fail"]);
    folder.run("solve t --check --exclude 2.in").exits(1);
    for _fresh_then_resumed in 0..2 {
        folder.run("solve t --check --csv r.csv --resume -q").exits(2).says("no answer file");
    }
    folder.run("solve t/2.in --check").exits(2).says("found no answer file");
}

#[test]
fn answers_mirror_the_tree() {
    let folder = Folder::with(&[("t/a/1.in", BOMBS[0]), ("t/b/c/x.in", MINE[0])]);
    assert_eq!(folder.run("solve t/a t/b --answers out").exits(0).stdout, "");
    assert_eq!(folder.files("out"), ["a/1.ans", "b/c/x.ans"]);
    assert_eq!([folder.read("out/a/1.ans"), folder.read("out/b/c/x.ans")], [BOMBS[1], MINE[1]]);
}

#[test]
fn bad_input_keeps_earlier_cases_and_other_files() {
    let folder = Folder::with(&[("t/1.in", "2\n1 3\nYxx\n1 3\nY?x\n"), ("t/2.in", MINE[0])]);
    let run = folder
        .run("solve t --csv -")
        .exits(2)
        .says("t/1.in:5:2: expected '#', '.', 'x' or 'Y', found '?'");
    assert_eq!(column(&run.rows(), "status"), ["solved", "invalid", "solved"]);
}

#[test]
fn a_solver_names_the_limit_that_auto_does_not_have() {
    let input = format!(
        "1\n100 100\nY{}{}\n{}",
        "x".repeat(4),
        ".".repeat(95),
        format!("{}\n", ".".repeat(100)).repeat(99)
    );
    let folder = Folder::new();
    let run = folder.feed("solve --solver reference --csv -", &*input).exits(2);
    assert_eq!(column(&run.says("beyond this solver's limit of 2^28").rows(), "status"), ["error"]);
    assert_eq!(folder.feed("solve", input).exits(0).stdout, "Case #1: 11\n");
}

#[test]
fn a_mistyped_name_gets_the_right_ones() {
    let folder = Folder::with(&[("a.in", MINE[0])]);
    folder.run("solve a.in --solver fast").exits(2).says("auto, reference, dijkstra");
    folder.run("solve a.in --problem mines").exits(2).says("bomb-man, crafting-mines");
    folder.run("solve a.in --solver dijkstra").exits(0).says("dijkstra did not run");
}

#[test]
fn finding_nothing_is_trouble() {
    Folder::with(&[("t/notes.md", "hello")]).run("solve t").exits(2).says("found no input");
}

#[test]
fn a_case_that_reaches_the_time_limit_is_an_error_and_the_run_goes_on() {
    let open_rows = format!("{}\n", ".".repeat(20)).repeat(19);
    let slow = format!("20 20\nY{}{}\n{open_rows}", "x.".repeat(8), "...");
    let folder = Folder::with(&[("a.in", &format!("1 2\nYx\n{slow}1 2\nYx\n"))]);
    let run = folder.run("solve a.in --solver reference --time-limit 1ns --csv -").exits(2);
    let rows = run.says("a.in, case 2: reached the time limit of 1 ns").rows();
    assert_eq!(column(&rows, "status"), ["error"; 3]);
    let rows = folder.run("solve a.in --time-limit 1h --verify --csv -").exits(0).rows();
    assert_eq!(column(&rows, "status"), ["solved"; 3]);
}

#[test]
fn repeating_changes_nothing_but_the_times() {
    let folder = Folder::with_samples();
    folder.run("solve samples --check --csv once.csv").exits(0);
    folder.run("solve samples --check --repeat 5 --csv often.csv").exits(0);
    assert_eq!(untimed(&folder, "once.csv"), untimed(&folder, "often.csv"));
    folder.run("solve samples --repeat 0").exits(2).says("a whole number from 1");
}
