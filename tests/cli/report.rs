//! `gridmill report`, from CSVs to the page's text. `.ci/browser` tries the page in a browser.

use std::fmt::Write;
use std::fs;

use assert_cmd::cargo::cargo_bin_cmd;

const SOLVE: &str = "\
file,case,problem,solver,status,answer,x,y,width,height,targets,parse_ns,solve_ns,check,message
a.in,1,walk,auto,solved,4,,,5,5,1,10,100,pass,
a.in,2,walk,auto,unreachable,,,,9,9,1,10,200,missing,
'=b.in,1,walk,auto,solved,6,,,7,7,1,10,900,fail,expected <b>7</b>
a.in,1,walk,reference,solved,4,,,5,5,1,10,5000,pass,
c.in,,,,invalid,,,,,,,,,fail,no grid
";
const JUDGE: &str = "\
file,verdict,wall_ns,cpu_ns,memory_bytes,message
a.in,AC,3000000,2000000,1048576,
b.in,TLE,2000000000,1900000000,4194304,stopped
";
const BENCH: &str = "\
problem,workload,contestant,round,cases,parse_ns,solve_ns
walk,maze,auto,1,10,1000,3000
walk,maze,./mine,1,100,,120000
";

struct Run {
    status: i32,
    page: String,
    stderr: String,
}

impl Run {
    /// Asserts that the page says `words`, with its tags taken for spaces.
    #[track_caller]
    fn assert_says(&self, words: &str) {
        let texts = self.page.split('<').filter_map(|tag| Some(tag.split_once('>')?.1));
        let text = texts.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
        assert!(text.contains(words), "`{words}` is not in: {text:.20000}");
    }
}

/// Reports on `csvs`, saved as `0.csv`, `1.csv` and so on.
fn report(csvs: &[&str]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let mut command = cargo_bin_cmd!("gridmill");
    command.current_dir(&folder).args(["report", "--html", "r.html"]);
    for (index, csv) in csvs.iter().enumerate() {
        let name = format!("{index}.csv");
        fs::write(folder.path().join(&name), csv).unwrap();
        command.arg(name);
    }
    let output = command.output().unwrap();
    Run {
        status: output.status.code().unwrap(),
        page: fs::read_to_string(folder.path().join("r.html")).unwrap_or_default(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

/// The header of `sample`, and `count` rows made by `row`.
fn generated(sample: &str, count: u64, row: impl Fn(u64) -> String) -> String {
    let mut csv = sample.lines().next().unwrap().to_owned();
    (0..count).for_each(|index| write!(csv, "\n{}", row(index)).unwrap());
    csv
}

#[test]
fn sums_up_a_mix_of_kinds() {
    let run = report(&[SOLVE, JUDGE, BENCH]);
    assert_eq!((run.status, &*run.stderr), (0, "wrote a report of 9 rows to r.html\n"));
    run.assert_says("3 of 7 cases failed");
    run.assert_says("Cases 5 Failed 2 40.0% Solved 2 40.0% Unreachable 1 20.0%");
    run.assert_says("auto 1 200 ns fastest 900 ns 900 ns 1.20 µs 1 3 reference 0 5.00 µs 25.0×");
    run.assert_says("1.csv 1 3.00 ms 2.00 s 2.00 s 4.00 MiB 2");
    run.assert_says("maze 400 ns fastest 1.20 µs 3.00×");
    run.assert_says("Every case is listed.");
    assert_eq!(run.page.matches("<svg").count(), 7);
}

#[test]
fn users_text_is_unguarded_and_escaped() {
    let run = report(&[SOLVE, &BENCH.replace("./mine", "<u>")]);
    run.assert_says("1 wrong answer =b.in case&nbsp;1 · auto expected &#60;b&#62;7&#60;/b&#62;");
    assert!(!run.page.contains("<u>"));
}

#[test]
fn a_spreadsheets_copy_gives_the_same_page() {
    let copy = format!("\u{FEFF}{}", SOLVE.replace(',', ";").replace('\n', ";verdict\r\n"));
    assert_eq!(report(&[&copy]).page, report(&[SOLVE]).page);
}

#[test]
fn a_bad_row_or_file_is_named_and_the_rest_is_reported() {
    let run = report(&[&SOLVE.replace("5000", "5E+03"), "a,b\n1,2\n"]);
    let fault = "0.csv:5: column `solve_ns`: `5E+03` is not a whole number in plain digits";
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains(fault) && run.stderr.contains("1.csv: the first row is not"));
    run.assert_says(&format!("incomplete. Rows or files that could not be read: 2. {fault}"));
    run.assert_says("2 of 4 cases failed");
}

#[test]
fn without_a_readable_row_there_is_no_page() {
    let run = report(&[&generated(BENCH, 1, |_| "walk,maze,auto,1,0,1,1".to_owned())]);
    assert_eq!((run.status, &*run.page), (2, ""));
    assert!(run.stderr.contains("0.csv:2: column `cases`: `0` is too few"));
}

#[test]
fn a_header_alone_is_an_empty_run() {
    let run = report(&[SOLVE.lines().next().unwrap()]);
    assert_eq!(run.status, 0);
    run.assert_says("No results");
}

#[test]
fn a_flood_of_one_failure_hides_neither_another_nor_the_slowest() {
    let run = report(&[&generated(JUDGE, 5000, |index| match index {
        4000 => "slow.in,AC,9000,,,".to_owned(),
        4999 => "crash.in,RE,1,,,".to_owned(),
        _ => format!("{index}.in,WA,5,,,"),
    })]);
    run.assert_says("Listed: 1,000 of 4,999 failures");
    run.assert_says("Left out here, but counted above: 3,999 cases.");
    run.assert_says("runtime error crash.in 1 ns 0.csv accepted slow.in 9.00 µs");
}

#[test]
fn the_page_stays_small_with_every_limit_exceeded() {
    let long = "&".repeat(120);
    let name = |n: u64| format!("{long}{n}");
    let solve = generated(SOLVE, 63 * 128, |n| {
        let size = 2_f64.powf((n / 63) as f64 / 2.0) as u64;
        let (problem, solver) = (name(n % 7), name(n / 7 % 9));
        format!("{long},{n},{problem},{solver},solved,{size},,,{size},1,1,1,{size},fail,{long}")
    });
    let judge = generated(JUDGE, 300, |n| format!("{long},RE,{n},{n},{n},{long}"));
    let bench = generated(BENCH, 63 * 101, |n| {
        format!("{},{},{},1,1,,{n}", name(n % 7), name(n / 63), name(n / 7 % 9))
    });
    let run = report(&[&solve, &judge, &bench]);
    assert_eq!(run.status, 0, "{}", run.stderr);
    assert!(run.page.len() < 5_000_000, "{} bytes", run.page.len());
    for omitted in ["6 problems of solve", "8 solvers", "8 contestants", "100 workloads"] {
        run.assert_says(&format!("Only the first {omitted} are compared"));
    }
}

#[test]
fn extreme_numbers_are_drawn() {
    for numbers in [[0, 0], [u64::MAX, u64::MAX], [0, u64::MAX]] {
        let csv = |sample, row: &str| {
            generated(sample, 2, |index| row.replace('#', &numbers[index as usize].to_string()))
        };
        let run = report(&[
            &csv(SOLVE, "a,#,walk,auto,solved,#,,,#,#,#,#,#,,"),
            &csv(JUDGE, "a,AC,#,#,#,"),
            &csv(BENCH, "walk,maze,auto,1,1,#,#"),
        ]);
        assert_eq!((run.status, run.page.matches("<svg").count()), (0, 7), "{}", run.stderr);
    }
}

#[test]
fn works_in_a_pipe() {
    let mut command = cargo_bin_cmd!("gridmill");
    let run = command.args(["report", "-q", "-", "--html", "-"]).write_stdin(JUDGE).assert();
    let page = String::from_utf8(run.success().stderr("").get_output().stdout.clone()).unwrap();
    assert!(page.starts_with("<!doctype html>") && page.contains("1 of 2 cases failed"));
}

#[test]
fn an_input_is_neither_overwritten_nor_counted_twice() {
    let folder = tempfile::tempdir().unwrap();
    let csv = folder.path().join("a.csv");
    fs::write(&csv, JUDGE).unwrap();
    let report_to = |html| {
        let arguments = ["report", "a.csv", "./a.csv", "--html", html];
        cargo_bin_cmd!("gridmill").current_dir(&folder).args(arguments).assert()
    };
    report_to("a.csv").code(2);
    assert_eq!(fs::read_to_string(csv).unwrap(), JUDGE);
    report_to("r.html").success().stderr(
        "warning: ./a.csv is named twice, and counted once\nwrote a report of 2 rows to r.html\n",
    );
}
