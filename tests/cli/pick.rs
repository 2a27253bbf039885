//! `pick`: cases by number, from results, and without repeats.

use crate::long_runs::{cases, tree};
use crate::packing::{DEFLATED, gzip, tar, zip};
use crate::support::{BOMBS, Folder, MINE};

/// Case `number` of [`cases`].
fn case(number: usize) -> String {
    cases(number)[cases(number - 1).len()..].to_owned()
}

#[test]
fn a_numbered_case_comes_out_in_the_exact_form() {
    let folder = Folder::new();
    folder.write("a.in.gz", gzip(cases(50).replace('\n', " \r\n").replace('Y', "y")));
    let run = folder.run("pick a.in.gz --case 46").exits(0).says("picked 1 case from 1 file");
    assert_eq!(run.stdout, format!("1\n{}", case(46)));
    folder.feed("validate --icpc", run.stdout).exits(42);
    let run = folder.run("pick a.in.gz --case 7,2 --case 7").exits(0);
    assert_eq!(run.stdout, format!("2\n{}{}", case(2), case(7)));
    assert_eq!(folder.feed("pick", MINE[0]).exits(0).stdout, MINE[0]);
    folder.run("pick a.in.gz --case 51").exits(2).says("has 50 cases, so there is no case 51");
}

#[cfg(unix)]
#[test]
fn a_source_is_read_once_and_no_further_than_is_needed() {
    let folder = Folder::with(&[("r.csv", "file,case\n<stdin>,9\n<stdin>,3\n<stdin>,9\n")]);
    let run = folder.shell("yes '1 2 Yx' | gridmill pick --results r.csv").exits(0);
    assert_eq!(run.stdout, "2\n1 2\nYx\n1 2\nYx\n");
}

#[test]
fn failed_cases_become_tests_wherever_their_files_are() {
    let wrong = "Case #1: 5\nCase #2: 7\n";
    let folder = Folder::with(&[("t/=a.in", BOMBS[0]), ("t/=a.ans", wrong), ("t/b.in", MINE[0])]);
    folder.write("t/c.zip", zip(DEFLATED, &[("d/1.in", MINE[0]), ("d/1.ans", "No luck!")]));
    folder.write("t/e.tar", tar(&[("1.in", BOMBS[0]), ("1.ans", wrong)]));
    folder.run("solve t --check --csv r.csv").exits(2);
    folder.run("pick --results r.csv --failed --out f --with-answers").exits(0);
    let bomb = "1\n1 3\nY#x\n";
    let no_way = "Case #1: -1\n";
    let expected = [
        ("a-case-2.ans", no_way),
        ("a-case-2.in", bomb),
        ("c-zip-d-1-case-1.ans", MINE[1]),
        ("c-zip-d-1-case-1.in", MINE[0]),
        ("e-tar-1-case-2.ans", no_way),
        ("e-tar-1-case-2.in", bomb),
    ];
    assert_eq!(tree(&folder, "f"), expected.map(|(name, text)| (name.into(), text.into())));

    let run = folder.run("pick --results r.csv --failed").exits(2).says("cannot be one input");
    assert_eq!(run.stdout, "");
}

#[test]
fn the_slowest_rows_are_distinct_cases() {
    let folder = Folder::with(&[("a.in", &cases(5))]);
    folder.run("solve a.in --csv r.csv").exits(0);
    let csv = "solve_ns;case;file\n5;1;a.in\n90;4;a.in\n80;4;a.in\n;5;a.in\n7.0;2;a.in\n7;3;a.in\n";
    folder.write("r.csv", csv);
    let run = folder.run("pick --results r.csv --slowest 2").exits(0);
    assert_eq!(run.stdout, format!("2\n{}{}", case(2), case(4)));
}

#[test]
fn a_row_without_a_case_is_the_whole_file() {
    let folder = Folder::with(&[("a.in", BOMBS[0]), ("b.in", &cases(3)), ("c.in", &cases(9))]);
    folder.run("solve . --csv r.csv").exits(0);
    let csv = "file,verdict,case\n./a.in,TLE,\n./b.in,WA,3\n./c.in,AC,\n";
    folder.write("r.csv", csv);
    let run = folder.run("pick --results r.csv --failed").exits(0);
    assert_eq!(run.stdout, format!("3{}{}", &BOMBS[0][1..], case(3)));
    assert_eq!(folder.feed("pick --results -", "file\na.in\n").exits(0).stdout, BOMBS[0]);
}

#[test]
fn unique_keeps_the_first_of_identical_cases() {
    let folder = Folder::with(&[("a.in", &cases(20)), ("b.in", &cases(20))]);
    let run = folder.run("pick a.in b.in --unique").exits(0).says("left out 27 repeated cases");
    assert_eq!(run.stdout, format!("13\n{}", cases(13)));
}

#[test]
fn nothing_is_overwritten() {
    let folder =
        Folder::with(&[("a.in", &cases(3)), ("o/a-case-1.in", "mine"), ("o/a-case-2.ans", "mine")]);
    folder.run("pick a.in --out o").exits(0);
    folder.run("pick a.in --out o").exits(0).says("the folder already had 3 of them");
    let names = ["a-case-1-2.in", "a-case-1.in", "a-case-2-2.in", "a-case-2.ans", "a-case-3.in"];
    assert_eq!(folder.files("o"), names);
    assert_eq!([folder.read("o/a-case-1.in"), folder.read("o/a-case-2.ans")], ["mine"; 2]);
}

#[test]
fn picking_nothing_is_no_fault() {
    let folder = Folder::with(&[("a.in", BOMBS[0])]);
    folder.run("solve a.in --csv r.csv").exits(0);
    for out in ["", "--out o"] {
        let run = folder.run(&format!("pick --results r.csv --failed {out}")).exits(0);
        assert_eq!(run.says("picked no case").stdout, "");
    }
}

#[test]
fn what_cannot_be_picked_is_trouble_and_the_rest_is_still_picked() {
    let folder = Folder::with(&[("a.in", &cases(2)), ("bad.in", "1 2\nY?\n")]);
    let csv = "file,case\ngone.in,1\nbad.in,1\na.in,x\na.in,0\na.in,2\na.in,3\n";
    let mut run = folder.feed("pick --results -", csv).exits(2);
    for cause in ["gone.in: cannot be read", "bad.in:2:2", "<stdin>:4", "count from 1", "no case 3"]
    {
        run = run.says(cause);
    }
    assert_eq!(run.stdout, format!("1\n{}", case(2)));
    folder.feed("pick --results - --failed", csv).exits(2).says("--failed needs a column");
    folder.feed("pick --results - --slowest 1", csv).exits(2).says("--slowest needs a column");
    folder.feed("pick --results -", "name\na.in\n").exits(2).says("no column `file`");
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
#[test]
fn the_cases_of_a_problem_file_get_their_answers_from_its_reference() {
    let problem = "header = '{rows} {columns}'\nrows = [1, 9]\ncolumns = [1, 9]\ncases = [1, 9]\n\
                   floor = '.'\nwall = '#'\nreference = 'tail -n 1'\n";
    let folder =
        Folder::with(&[("p.toml", problem), ("t/a.in", "3\n1 1\n.\n1 2\r\n#.\r\n1 1\n.\n")]);
    let run = folder.run("pick t --problem p.toml --unique").exits(0);
    assert_eq!(run.stdout, "2\n1 1\n.\n1 2\n#.\n");
    folder.run("pick t --problem p.toml --case 2 --out o --with-answers").exits(0);
    assert_eq!(
        [folder.read("o/a-case-2.in"), folder.read("o/a-case-2.ans")],
        ["1\n1 2\n#.\n", "#.\n"]
    );
}

#[test]
fn an_input_that_has_changed_since_its_results_is_not_picked_from() {
    let old = "1\n1 2\nYx\n";
    let new = "1\n1 2\nxY\n";
    let folder = Folder::with(&[("a.in", old)]);
    folder.run("solve a.in --csv r.csv").exits(0);
    let pick = |text, is_newer| {
        folder.write_dated("a.in", text, is_newer);
        folder.run("pick --results r.csv")
    };
    assert_eq!(pick(old, true).exits(0).never_says("warning").stdout, old);
    for is_newer in [true, false] {
        assert_eq!(pick(new, is_newer).exits(2).says("has changed since the run").stdout, "");
    }
    std::fs::remove_file(folder.path("r.csv.json")).unwrap();
    assert_eq!(pick(new, true).exits(2).says("has changed since r.csv was written").stdout, "");
}

#[test]
fn without_a_run_file_a_case_must_fit_its_row() {
    let folder = Folder::with(&[("a.in", "1 3\nYxx\n")]);
    let csv = folder.run("solve a.in --csv -").exits(0).stdout;
    folder.feed("pick --results -", &*csv).exits(0).prints("Yxx");
    // One has another size, and one only another answer.
    for other in ["1 4\nYxx.\n", "1 3\nxYx\n"] {
        folder.write("a.in", other);
        let run = folder.feed("pick --results -", &*csv).exits(2).says("a.in has changed");
        assert_eq!(run.stdout, "");
    }
    let verdicts = "file,verdict,wall_ns\na.in,WA,5\n";
    let run = folder.feed("pick --results -", verdicts).exits(2).says("neither a run file nor");
    assert_eq!(run.stdout, "");
}

#[test]
fn no_case_comes_from_a_file_whose_checksum_fails() {
    let mut damaged = gzip(cases(20_000));
    let checksum = damaged.len() - 8;
    damaged[checksum] ^= 1;
    let folder = Folder::new();
    folder.write("a.in.gz", &damaged);
    for command in ["pick a.in.gz --case 1", "pick --case 1", "show a.in.gz", "show -"] {
        let run = folder.feed(command, damaged.clone()).exits(2).says("cut or corrupt");
        assert_eq!(run.stdout, "");
    }
    folder.run("solve a.in.gz --csv r.csv").exits(2);
    let page = folder.run("report r.csv --html -").exits(0).prints("Left out:").stdout;
    assert!(!page.contains("card picture"));
    assert_eq!(folder.feed("pick --case 2", gzip(cases(3))).stdout, format!("1\n{}", case(2)));
}

#[test]
fn sorted_results_are_not_taken_for_a_changed_corpus() {
    let folder = Folder::with(&[("a.in", "1 1\nY\n"), ("b.in", "1 2\nYx\n")]);
    folder.run("solve a.in b.in --csv r.csv").exits(0);
    let csv = folder.read("r.csv");
    let lines: Vec<_> = csv.lines().collect();
    folder.write("r.csv", [lines[0], lines[2], lines[1]].join("\n"));
    folder
        .run("pick --results r.csv")
        .exits(0)
        .never_says("warning")
        .prints("2\n1 2\nYx\n1 1\nY\n");
}

#[test]
fn picking_nothing_from_an_interrupted_run_says_that_it_lacks_rows() {
    let folder = Folder::with(&[("a.in", BOMBS[0])]);
    folder.run("solve a.in --csv r.csv").exits(0);
    let run_file = folder.read("r.csv.json");
    folder.write("r.csv.json", run_file.replace("\"finished\": true", "\"finished\": false"));
    let run = folder.run("pick --results r.csv --failed").exits(2).says("picked no case");
    run.says("the run of r.csv was interrupted before its end");
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
#[test]
fn the_files_of_a_raw_run_are_copied_whole() {
    let folder =
        Folder::with(&[("t/1.in", "a"), ("t/1.ans", "a"), ("t/2.in", "b \r\n"), ("t/2.ans", "c")]);
    folder.run("judge t --raw --exec cat --time-limit 60s --csv v.csv").exits(1);
    folder
        .run("pick --results v.csv --failed --out f --with-answers")
        .exits(0)
        .never_says("warning");
    assert_eq!(
        tree(&folder, "f"),
        [("2.ans", "c"), ("2.in", "b \r\n")].map(|(a, b)| (a.into(), b.into()))
    );
    folder.run("pick --results v.csv").exits(2).says("cannot be one input");
    let run = folder.run("pick --results v.csv --failed").exits(0);
    assert_eq!(run.stdout, "b \r\n");
}

#[test]
fn paths_that_end_alike_get_numbered_names_and_keep_them() {
    let folder = Folder::new();
    let input = |number: usize| format!("1\n1 {}\nY{}\n", number + 1, "x".repeat(number));
    (1..=9).for_each(|number| {
        folder.write(format!("t/{number}/{}.in", "a".repeat(60)), input(number))
    });
    folder.run("pick t --out o").exits(0);
    folder.run("pick t/9 t/3 t/5 --out o").exits(0).says("the folder already had 3 of them");
    let files = folder.files("o");
    assert_eq!(files.len(), 9);
    assert!(
        files[7].ends_with("a-case-1-9.in") && folder.read(&format!("o/{}", files[7])) == input(9)
    );
}

#[test]
fn a_case_with_a_row_for_each_contestant_is_picked_once() {
    let folder = Folder::with(&[("a.in", "2\n1 2\nYx\n1 3\nY.x\n")]);
    let csv = folder.run("solve a.in --csv -").exits(0).stdout;
    let wrong = "a.in,2,bomb-man,./mine,solved,99,,,3,1,1,,5,fail,expected another answer";
    let padding = ",".repeat(csv.lines().next().unwrap().split(',').count() - 15);
    let csv = format!("{csv}{wrong}{padding}\n{wrong}{padding}\n");
    let picked =
        |options: &str| folder.feed(&format!("pick --results - {options}"), &*csv).exits(0);
    assert_eq!(picked("--failed").stdout, "1\n1 3\nY.x\n");
    assert_eq!(picked("--slowest 5").stdout, folder.read("a.in"));
}
