//! `gridmill report`, from CSVs to the page's text. `.ci/browser` tries the page in a browser.

use std::fmt::Write;

use crate::support::{BOMBS, Folder, MINE};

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

struct Page {
    status: i32,
    html: String,
    stderr: String,
}

/// The text of `html`, with its tags taken for spaces.
fn text_of(html: &str) -> String {
    let texts = html.split('<').filter_map(|tag| Some(tag.split_once('>')?.1));
    texts.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

impl Page {
    /// Runs `report` on the `csvs` in `folder`.
    fn of(folder: &Folder, csvs: &str) -> Self {
        let run = folder.run(&format!("report {csvs} --html r.html"));
        let html = std::fs::read_to_string(folder.path("r.html")).unwrap_or_default();
        Self { status: run.status, html, stderr: run.stderr }
    }

    #[track_caller]
    fn assert_says(&self, words: &str) {
        let text = text_of(self.html.split_once("</style>").unwrap().1);
        assert!(text.contains(words), "`{words}` is not in: {text:.8000}");
    }

    fn headline(&self) -> String {
        text_of(&self.html[self.html.find("<h1>").unwrap()..self.html.find("</h1>").unwrap()])
    }

    fn charts(&self) -> usize {
        self.html.matches("card chart").count()
    }

    fn pictures(&self) -> usize {
        self.html.matches("card picture").count()
    }
}

/// Reports on `csvs`, saved as `0.csv`, `1.csv` and so on.
fn report(csvs: &[&str]) -> Page {
    let folder = Folder::new();
    let names: Vec<_> = (0..csvs.len()).map(|index| format!("{index}.csv")).collect();
    names.iter().zip(csvs).for_each(|(name, csv)| folder.write(name, csv));
    Page::of(&folder, &names.join(" "))
}

/// A CSV of `solver` with a row for each status, answer and time, which are cases 1, 2 and so on.
fn solver_csv(solver: &str, rows: &[(&str, &str, u64)]) -> String {
    generated(SOLVE, rows.len() as u64, |index| {
        let (status, answer, time) = rows[index as usize];
        format!("a.in,{},walk,{solver},{status},{answer},,,5,5,1,10,{time},,", index + 1)
    })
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
    run.assert_says("3 of 7 results failed");
    run.assert_says("Results 5 Failed 2 40.0% Solved 2 40.0% Unreachable 1 20.0%");
    run.assert_says("auto 1 – 100 ns 200 ns 200 ns 300 ns 1 3 reference 0 50.0x on 1 case 5.00 µs");
    run.assert_says("1.csv 1 3.00 ms 3.00 ms 3.00 ms 3.00 ms 1.00 MiB 2");
    run.assert_says("maze auto 100 ns 300 ns – – maze ./mine – 1.20 µs 3.00x too few rounds");
    run.assert_says("Every case is listed.");
    assert_eq!(run.charts(), 8);
}

#[test]
fn users_text_is_unguarded_and_escaped() {
    let run = report(&[SOLVE, &BENCH.replace("./mine", "<u>")]);
    run.assert_says("1 wrong answer =b.in case&nbsp;1 · auto expected &#60;b&#62;7&#60;/b&#62;");
    assert!(!run.html.contains("<u>"));
}

#[test]
fn a_spreadsheets_copy_gives_the_same_page() {
    let copy = format!("\u{FEFF}{}", SOLVE.replace(',', ";").replace('\n', ";verdict\r\n"));
    assert_eq!(report(&[&copy]).html, report(&[SOLVE]).html);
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
    assert_eq!((run.status, &*run.html), (2, ""));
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
    run.assert_says(
        "runtime error crash.in 1 ns 0.csv gridmill show crash.in accepted slow.in 9.00 µs",
    );
}

#[test]
fn the_page_stays_small_with_every_limit_exceeded() {
    let long = "&".repeat(120);
    let name = |n: u64| format!("{long}{n}");
    let solve = generated(SOLVE, 63 * 128, |n| {
        let size = 2_f64.powf((n / 63) as f64 / 2.0) as u64;
        let problem = name(n % 7);
        let solver = name(n / 7 % 9);
        let case = n / 63;
        let check = if n / 63 % 4 == 0 { "fail" } else { "pass" };
        format!(
            "{long},{case},{problem},{solver},solved,{size},,,{size},1,1,1,{size},{check},{long}"
        )
    });
    let judge = generated(JUDGE, 300, |n| format!("{long},RE,{n},{n},{n},{long}"));
    let bench = generated(BENCH, 63 * 101, |n| {
        format!("{},{},{},1,1,,{n}", name(n % 7), name(n / 63), name(n / 7 % 9))
    });
    let run = report(&[&solve, &judge, &bench]);
    assert_eq!(run.status, 0, "{}", run.stderr);
    assert!(run.html.len() < 5_000_000, "{} bytes", run.html.len());
    assert!(run.headline().contains("results failed"));
    run.assert_says("Left out: 309 rows of the table.");
    run.assert_says("The charts show 8 of the 9");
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
            &csv(BENCH, "walk,maze # crates,auto,2,1,#,#"),
        ]);
        assert_eq!((run.status, run.charts()), (0, 7), "{}", run.stderr);
    }
}

#[test]
fn works_in_a_pipe() {
    let run =
        Folder::new().feed("report -q - --html -", SOLVE).exits(0).prints("2 of 5 results failed");
    assert!(run.stdout.starts_with("<!doctype html>") && run.stderr.is_empty());
    run.prints("reference against auto");
}

#[test]
fn an_input_is_neither_overwritten_nor_counted_twice() {
    let folder = Folder::with(&[("a.csv", JUDGE)]);
    folder.run("report a.csv --html a.csv").exits(2);
    assert_eq!(folder.read("a.csv"), JUDGE);
    assert_eq!(
        Page::of(&folder, "a.csv ./a.csv").stderr,
        "warning: ./a.csv is named twice, and counted once\nwrote a report of 2 rows to r.html\n",
    );
}

#[test]
fn different_answers_come_first_even_if_no_row_failed() {
    let answering =
        |solver, answer| solver_csv(solver, &[("solved", "4", 1), ("solved", answer, 1)]);
    let page = report(&[&answering("auto", "5"), &answering("auto", "6")]);
    assert_eq!(page.headline(), "Answers differ on 1 case");
    page.assert_says("1 disagreement a.in case&nbsp;2 auto · 0.csv says 5; auto · 1.csv says 6");

    // The first solver has no answer that the other two could differ from.
    let refusing = solver_csv("reference", &[("solved", "4", 1), ("error", "", 1)]);
    let page = report(&[&refusing, &answering("auto", "5"), &answering("bfs", "6")]);
    assert_eq!(page.headline(), "Answers differ on 1 case; 1 of 6 results failed");
}

#[test]
fn ratios_cover_only_the_cases_that_both_got_right() {
    let auto =
        solver_csv("auto", &[("solved", "4", 10), ("solved", "5", 900), ("solved", "6", 900)]);
    let reference =
        solver_csv("reference", &[("solved", "4", 80), ("error", "", 1), ("error", "", 1)]);
    let page = report(&[&auto, &reference]);
    page.assert_says("reference 2 8.00x on 1 case");
    page.assert_says("a.in, case 1 reference 80 ns 10 ns 8.00x");
    assert!(!page.html.contains("fastest"));

    let run = |verdict, time| generated(JUDGE, 1, |_| format!("a.in,{verdict},{time},1,1,"));
    let page = report(&[&run("RE", 1), &run("AC", 50), &run("AC", 100)]);
    page.assert_says("0.csv 1 – no file that both got right – – – – – 1");
    page.assert_says("2.csv 0 2.00x on 1 file");
}

#[test]
fn the_headline_says_what_was_not_covered() {
    let folder = Folder::with(&[("t/a.in", BOMBS[0]), ("t/a.ans", BOMBS[1]), ("t/b.in", MINE[0])]);
    let headline = |csvs| Page::of(&folder, csvs).headline();
    folder.run("solve t --csv whole.csv").exits(0);
    assert_eq!(headline("whole.csv"), "No failure in 3 cases");

    let csv = folder.read("whole.csv");
    let run_file = folder.read("whole.csv.json");
    folder.write("cut.csv", csv.split_inclusive('\n').take(2).collect::<String>());
    folder.write("cut.csv.json", run_file.replace("\"finished\": true", "\"finished\": false"));
    assert!(headline("cut.csv").contains("the run of cut.csv was interrupted"));
    assert!(headline("cut.csv").starts_with("Incomplete results for 1 case"));
    folder.write("cut.csv.json", &run_file);
    assert!(headline("cut.csv").contains("rows that the run wrote are missing from cut.csv"));
    assert!(headline("cut.csv whole.csv").contains("some solver or program was not run on 1 case"));

    folder.run("solve t --check --csv half.csv");
    assert!(headline("half.csv").contains("1 case could not be checked"));

    folder.run("solve t --shard 1/2 --csv 1.csv").exits(0);
    folder.run("solve t --shard 2/2 --csv 2.csv").exits(0);
    assert!(headline("1.csv").contains("the run is missing 1 shard"));
    assert_eq!(headline("1.csv 2.csv"), "No failure in 3 cases");

    folder.write("bad.in", "3\n1 1\nY\n1 2\nY?\n1 1\nY\n");
    folder.run("solve bad.in --csv bad.csv").exits(2);
    assert!(headline("bad.csv").contains("1 file had bad input, and any cases after it were not"));
}

/// Six rounds of each contestant, with its `parse_ns` and `solve_ns` for ten cases.
fn bench_csv(workloads: &[&str], contestants: &[(&str, u64, u64)]) -> String {
    let mut csv = format!("{},status,message\n", BENCH.lines().next().unwrap());
    for workload in workloads {
        for (name, parse, solve) in contestants {
            (1..=6).for_each(|n| {
                writeln!(csv, "walk,{workload},{name},{n},10,{parse},{solve},,").unwrap()
            });
        }
    }
    csv
}

#[test]
fn two_benchmark_runs_stand_side_by_side() {
    let run = |solve| bench_csv(&["maze"], &[("auto", 1000, solve)]);
    let page = report(&[&run(1000), &run(5000)]);
    page.assert_says("0.csv against 1.csv");
    page.assert_says("walk, maze auto 200 ns 600 ns 3.00x +200% slower");
    report(&[&(run(1000) + &run(5000))]).assert_says("auto 200 ns 600 ns 3.00x +200% slower");
}

#[test]
fn a_benchmarks_ratio_is_the_one_that_bench_printed() {
    let folder = Folder::new();
    let table = folder
        .run_briefly("bench bomb-man --family open --size 6x6 --solver auto,dijkstra --csv b.csv")
        .exits(0)
        .stdout;
    let line = table.lines().find(|line| line.contains("dijkstra")).unwrap();
    let ratio = line.split(' ').find_map(|word| word.strip_suffix('x')).unwrap();
    Page::of(&folder, "b.csv").assert_says(&format!(" {ratio}x "));
}

#[test]
fn a_contestant_that_failed_a_benchmark_is_a_failure() {
    let csv = bench_csv(&["maze"], &[("auto", 1, 1)])
        + "walk,maze (failed),./mine,0,1,,9,failed,WA: no\n";
    let page = report(&[&csv]);
    assert_eq!(page.headline(), "1 failure in the benchmark");
    page.assert_says("./mine on walk, maze WA: no");
    page.assert_says("maze ./mine – – failed WA: no");
}

#[test]
fn a_sweep_is_one_chart_with_a_line_for_each_contestant() {
    for (workloads, title) in [
        (
            ["generator size 10", "generator size 100", "generator size 1000"],
            "generator: time against size",
        ),
        (["noise 5x5", "noise 10x10", "noise 20x20"], "noise: time against size"),
        (
            ["open 9x9 1 crate", "open 9x9 4 crates", "open 9x9 8 crates"],
            "open 9x9: time against crates",
        ),
    ] {
        let page = report(&[&bench_csv(&workloads, &[("auto", 1, 100), ("dijkstra", 1, 9000)])]);
        page.assert_says(title);
        assert_eq!((page.charts(), page.html.matches("<circle").count()), (1, 6));
        assert!(page.html.find("card chart") < page.html.find("<table"));
    }
}

#[test]
fn programs_are_told_apart_by_their_commands_and_their_csvs() {
    let path = |who| format!("{who}/grid-problems/week-12/a-rather-long-folder/verdicts.csv");
    let csv = |program| format!("file,verdict,wall_ns,program,case\na.in,AC,5,{program},\n");
    let folder = Folder::with(&[(&path("alice"), &csv("./sol")), (&path("bob"), &csv("./sol"))]);
    let both = format!("{} {}", path("alice"), path("bob"));
    let page = Page::of(&folder, &both);
    page.assert_says("./sol · alice/grid-problems/");
    page.assert_says("./sol · bob/grid-problems/");

    // Without a `program` column, the command comes from the run file.
    folder.write(path("bob"), JUDGE);
    folder.write(
        path("bob") + ".json",
        r#"{"format": 1, "command": "judge", "options": {"exec": "python3 bob.py"}, "inputs": 2,
            "shard": {"index": 1, "count": 1}, "split": [], "finished": true, "rows": 2}"#,
    );
    Page::of(&folder, &both).assert_says("python3 bob.py");
}

#[test]
#[cfg(unix)]
fn the_command_of_a_listed_case_shows_that_case() {
    let name = "-it's $(touch oops) a;b.in";
    let folder = Folder::with(&[(name, BOMBS[0])]);
    folder.run(&format!("solve --csv r.csv -- {}", shlex::try_quote(name).unwrap())).exits(0);
    let html = Page::of(&folder, "r.csv").html;
    let commands = html.split("class=\"show\">").filter_map(|rest| rest.split('<').next());
    let command = commands.into_iter().find(|it| it.ends_with("--case 2")).unwrap();
    let command = command.replace("&#39;", "'").replace("&#34;", "\"");
    folder.shell(&command).exits(0).prints("case 2").prints("unreachable");
    assert!(!folder.path("oops").exists());
}

#[test]
fn a_case_is_drawn_only_while_its_input_is_unchanged() {
    let folder =
        Folder::with(&[("a.in", MINE[0]), ("a.ans", "0 0\nBlocks: 9\n"), ("b.in", MINE[0])]);
    folder.run("solve a.in b.in --check --csv r.csv").exits(2);
    let page = Page::of(&folder, "r.csv");
    assert_eq!(page.pictures(), 2);
    page.assert_says("crafting-mines, 3x2 with 1 diamond: 4 blocks");

    folder.write_dated("a.in", MINE[0], true);
    assert_eq!(Page::of(&folder, "r.csv").pictures(), 2);
    folder.write_dated("b.in", &MINE[0].replace('O', "-"), false);
    let page = Page::of(&folder, "r.csv");
    assert_eq!(page.pictures(), 1);
    page.assert_says("Left out: b.in case&nbsp;1 · auto (solved,");
}

#[test]
fn a_pictures_title_and_legend_are_html() {
    let folder = Folder::with(&[("a.in", MINE[0])]);
    folder.run("solve a.in --csv r.csv").exits(0);
    let html = Page::of(&folder, "r.csv").html;
    let picture = html.split_once("card picture").unwrap().1.split_once("</figure>").unwrap().0;
    assert!(picture.contains("<h3>crafting-mines, 3x2 with 1 diamond: 4 blocks"), "{picture}");
    assert!(picture.contains("</svg>start</li>") && !picture.contains("<text"), "{picture}");
}

#[test]
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn another_file_of_the_same_name_is_never_drawn_under_a_verdict() {
    let folder = Folder::with(&[("run/a.in", MINE[0])]);
    folder.write_dated("a.in", "1 1 0 0\nS\n", false);
    folder.shell("cd run; gridmill judge a.in --exec true --time-limit 60s --csv v.csv").exits(1);
    let page = Page::of(&folder, "run/v.csv");
    page.assert_says("crafting-mines, 3x2");
    assert_eq!(page.pictures(), 1);
    folder.shell("cp run/v.csv* .; rm run/a.in").exits(0);
    for csv in ["v.csv", "run/v.csv"] {
        let page = Page::of(&folder, csv);
        assert_eq!(page.pictures(), 0);
        page.assert_says("Left out: a.in");
    }
    // A row of judge says nothing of its grid.
    folder.shell("rm v.csv.json; touch v.csv").exits(0);
    let page = Page::of(&folder, "v.csv");
    assert_eq!(page.pictures(), 0);
    page.assert_says("No run file lies beside v.csv");
}

#[test]
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn a_page_of_judge_counts_runs_and_names_the_mistake_and_fail_fast() {
    let folder = Folder::with(&[("t/1.in", "1 1 0 0\nS\n"), ("t/2.in", "2 1 0 0\nS-\n")]);
    let page = |options| {
        folder
            .run(&format!("judge t --exec 'echo No Luck!' --time-limit 60s --csv v.csv {options}"))
            .exits(1);
        Page::of(&folder, "v.csv")
    };
    let both = page("--exec 'echo No luck!'");
    assert_eq!(both.headline(), "2 of 4 runs failed");
    both.assert_says(
        "The outputs of echo No Luck! match the known mistake capital-luck: it prints",
    );
    assert_eq!(
        page("--fail-fast").headline(),
        "1 of 1 file failed Not everything is covered: the run of v.csv stopped early because of --fail-fast."
    );
}

#[test]
fn a_sentence_says_who_is_faster() {
    let run = |solver, time| solver_csv(solver, &[("solved", "4", time)]);
    let page =
        report(&[&run("auto", 100), &run("slow", 4120), &run("quick", 50), &run("alike", 101)]);
    page.assert_says("auto is 41.2x as fast as slow, on the 1 case that both got right.");
    page.assert_says("quick is 2.00x as fast as auto,");
    page.assert_says("alike is about as fast as auto,");
    let bench = bench_csv(&["maze", "open"], &[("auto", 0, 100), ("dijkstra", 0, 900)]);
    report(&[&bench])
        .assert_says("auto is 9.00x as fast as dijkstra, in the geometric mean of 2 workloads.");
}

#[test]
fn many_shards_are_pooled_and_a_repeated_one_is_not() {
    let shard = |n| {
        generated(SOLVE, 2, |case| format!("{n}.in,{},walk,auto,solved,4,,,5,5,1,10,9,,", case + 1))
    };
    let shards: Vec<_> = (0..50).chain([25]).map(shard).collect();
    let shards: Vec<_> = shards.iter().map(String::as_str).collect();
    assert_eq!(report(&shards[..50]).headline(), "No failure in 100 cases");
    assert!(report(&shards).headline().contains("was not run on 98 cases"));
}

#[test]
fn no_faster_case_is_drawn_in_the_place_of_a_slow_one() {
    let folder = Folder::with(&[("a.in", "1 2\nYx\n")]);
    let solved = folder.run("solve a.in --csv -").exits(0).stdout;
    let row = |n| format!("gone.in,{n},bomb-man,auto,solved,4,,,5,5,1,10,9000000000,,");
    folder.write("slow.csv", generated(SOLVE, 3, |n| row(n + 1)));
    folder.write("quick.csv", solved);
    assert_eq!(Page::of(&folder, "quick.csv").pictures(), 1);
    let page = Page::of(&folder, "quick.csv slow.csv");
    assert_eq!(page.pictures(), 0);
    page.assert_says(
        "Left out: gone.in case&nbsp;3 · auto (solved, 9.00 s): its file is not found.",
    );
}

#[test]
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn the_headline_names_a_program_that_could_not_be_built() {
    let folder = Folder::with(&[("t/1.in", "1"), ("t/1.ans", "1"), ("broken.rs", "fn main( {")]);
    let judge = "judge t --raw --exec broken.rs --exec cat --time-limit 60s";
    folder.run(&format!("{judge} --shard 1/2 --csv 1.csv")).exits(2);
    folder.run(&format!("{judge} --shard 2/2 --csv 2.csv")).exits(2);
    folder.run("merge 1.csv 2.csv --csv all.csv");
    for csvs in ["1.csv 2.csv", "all.csv"] {
        let headline = Page::of(&folder, csvs).headline();
        assert!(headline.starts_with("Incomplete") && headline.contains("broken.rs"), "{headline}");
    }
}

#[test]
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn the_headline_of_a_package_says_whether_its_submissions_are_as_expected() {
    let folder = Folder::with(&[
        ("p/problem.yaml", "problem_format_version: 2025-09\nlimits: {time_limit: 60}\n"),
        ("p/data/secret/1.in", "1\n"),
        ("p/data/secret/1.ans", "1\n"),
        ("p/submissions/accepted/a/run", "#!/bin/sh\ncat\n"),
        ("p/submissions/wrong_answer/b/run", "#!/bin/sh\necho 2\n"),
    ]);
    folder.run("judge p --csv r.csv").exits(0);
    assert_eq!(Page::of(&folder, "r.csv").headline(), "2 submissions as expected");
    folder.write("r.csv", folder.read("r.csv").lines().next().unwrap());
    assert!(Page::of(&folder, "r.csv").headline().starts_with("No results"));
    folder.write("p/submissions/wrong_answer/b/run", "#!/bin/sh\ncat\n");
    folder.run("judge p --csv r.csv").exits(1);
    assert_eq!(Page::of(&folder, "r.csv").headline(), "1 of 2 submissions not as expected");

    // A run file that does not record the expectations cannot clear the package.
    let mut run: serde_json::Value = serde_json::from_str(&folder.read("r.csv.json")).unwrap();
    run.as_object_mut().unwrap().retain(|key, _| key != "grading" && key != "standings");
    folder.write("r.csv.json", run.to_string());
    assert!(
        Page::of(&folder, "r.csv").headline().contains("does not say what the package expects")
    );
}

/// Two groups with 30 and 70 points, of which `partly` gets the first.
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn package_with_points() -> Folder {
    let group = |points| format!("accept_score: {points}\nrange: 0 {points}\n");
    Folder::with(&[
        ("p/problem.yaml", "type: scoring\n"),
        ("p/data/testdata.yaml", "on_reject: continue\n"),
        (
            "p/data/secret/testdata.yaml",
            "on_reject: continue\ngrader_flags: accept_if_any_accepted",
        ),
        ("p/data/secret/easy/testdata.yaml", &group(30)),
        ("p/data/secret/easy/1.in", "1\n"),
        ("p/data/secret/easy/1.ans", "1\n"),
        ("p/data/secret/hard/testdata.yaml", &group(70)),
        ("p/data/secret/hard/1.in", "2\n"),
        ("p/data/secret/hard/1.ans", "2\n"),
        ("p/submissions/accepted/right/run", "#!/bin/sh\ncat\n"),
        ("p/submissions/partially_accepted/partly/run", "#!/bin/sh\necho 1\n"),
    ])
}

#[test]
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn a_package_shows_its_groups_and_points_and_only_unexpected_failures_are_red() {
    let folder = package_with_points();
    folder.run("judge p --time-limit 60s --csv r.csv").exits(0);
    // The wall time must not be what is shown.
    let slow = folder.read("r.csv").lines().enumerate().fold(String::new(), |csv, (line, row)| {
        let mut cells: Vec<_> = row.split(',').collect();
        cells[2] = if line > 0 { "777000000" } else { cells[2] };
        csv + &cells.join(",") + "\n"
    });
    folder.write("r.csv", slow);
    let page = Page::of(&folder, "r.csv");
    page.assert_says("Submission easy (30) hard (70) Points Slowest As expected");
    page.assert_says("right AC 30 AC 70 100 ");
    page.assert_says("partly AC 30 WA 30 ");
    page.assert_says("in CPU time, against the limit of 60.0 s");
    page.assert_says("Failed 0 besides 1 expected");
    page.assert_says("expected wrong answer");
    assert!(!page.html.contains("bad\"") && !page.html.contains("777 ms"));

    folder.write("p/submissions/accepted/right/run", "#!/bin/sh\necho 2\n");
    folder.run("judge p --time-limit 60s --csv r.csv").exits(1);
    let page = Page::of(&folder, "r.csv");
    page.assert_says("no it gets WA on secret/easy/1");
    assert!(page.html.contains("<span class=\"bad\">WA</span>"));
}

#[test]
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn the_shards_of_a_package_are_graded_together() {
    let folder = package_with_points();
    folder.write("p/submissions/wrong_answer/never/run", "#!/bin/sh\ncat\n");
    for shard in 1..=2 {
        folder.run(&format!("judge p --time-limit 60s --shard {shard}/2 --csv {shard}.csv"));
    }
    assert!(Page::of(&folder, "1.csv").headline().contains("the run is missing 1 shard"));
    let page = Page::of(&folder, "1.csv 2.csv");
    assert_eq!(page.headline(), "1 of 3 submissions not as expected");
    page.assert_says("right AC 30 AC 70 100 ");
}

/// Each of `count` contestants on a `maze` and an `open` case. `row` gives the time and the check.
fn contestants(count: u64, row: impl Fn(u64, &str) -> (u64, &'static str)) -> String {
    generated(&SOLVE.replacen("message", "message,family", 1), 2 * count, |index| {
        let who = index % count;
        let case = index / count;
        let family = ["maze", "open"][case as usize];
        let (time, check) = row(who, family);
        let answer = if check == "fail" { 5 } else { 4 };
        format!("a.in,{},walk,s{who},solved,{answer},,,5,5,1,1,{time},{check},,{family}", case + 1)
    })
}

#[test]
fn times_and_failures_are_broken_down_by_family() {
    let page = report(&[&contestants(3, |who, family| match (who, family) {
        (0, "open") => (400, ""),
        (1, "open") => (100, "pass"),
        (2, "open") => (1, "fail"),
        _ => (100 + 100 * who, ""),
    })]);
    assert_eq!(page.headline(), "1 of 6 results failed");
    page.assert_says(
        "Family Cases Failed Fastest s0 s1 s2 open 1 1 1 of s2 s1 400 ns 100 ns 0.250x – \
         maze 1 0 s0 100 ns 200 ns 2.00x 300 ns 3.00x",
    );
    report(&[&contestants(1, |_, _| (70, ""))]).assert_says("Slowest Total maze 1 0 70 ns");
    assert!(!report(&[SOLVE]).html.contains("by family"));
}

#[test]
fn no_failing_or_winning_contestant_is_dropped() {
    let page = report(&[&contestants(12, |who, family| match (who, family) {
        (9, "open") => (10, ""),
        (10, "maze") => (100, "fail"),
        (11, _) => (50, ""),
        _ => (100, ""),
    })]);
    assert_eq!(page.headline(), "1 of 24 results failed");
    page.assert_says("Fastest s0 s1 s2 s3 s4 s9 s10 s11 ");
    page.assert_says("s8 0 1.00x on 2 cases");
    page.assert_says("s11 is 2.00x as fast as s0");

    let names: Vec<_> = (0..12).map(|who| format!("s{who}")).collect();
    let times: Vec<_> =
        names.iter().zip((1..=12).rev()).map(|(it, n)| (&**it, 0, n * 100)).collect();
    report(&[&bench_csv(&["maze"], &times)]).assert_says("s11 is 12.0x as fast as s0");
}

#[test]
fn runs_of_other_corpora_get_their_own_tables_and_no_warning() {
    let run = |file: &str| generated(JUDGE, 2, |n| format!("{file}/{n}.in,AC,5,5,5,"));
    let page = report(&[&run("sum"), &run("sort"), &run("sum")]);
    assert_eq!(page.headline(), "No failure in 6 runs");
    page.assert_says("Programs in 1.csv");
    page.assert_says("2.csv is about as fast as 0.csv");

    // The same name stands for another grid in each run.
    let folder = Folder::new();
    for (name, grid) in [("one", "1 3\nY.x\n"), ("two", "1 3\nYx.\n")] {
        folder.write("a.in", grid);
        folder.run(&format!("solve a.in --csv {name}.csv")).exits(0);
    }
    let page = Page::of(&folder, "one.csv two.csv");
    assert_eq!(page.headline(), "No failure in 2 cases");
    page.assert_says("bomb-man in two.csv");
}

#[test]
fn a_row_links_to_its_picture_and_empty_columns_are_left_out() {
    let folder = Folder::with(&[("a.in", MINE[0])]);
    folder.run("solve a.in --csv r.csv").exits(0);
    let page = Page::of(&folder, "r.csv");
    page.assert_says("Outcome File Case Time Problem Solver Size Answer Picture Command");
    assert!(page.html.contains("href=\"#picture0\"") && page.html.contains("id=\"picture0\""));
    report(&[JUDGE]).assert_says("Outcome File Time Solver Message Command");
}

#[test]
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn a_known_mistake_survives_shards_unless_one_contradicts_it() {
    let folder = Folder::with(&[("t/1.in", "1 1 0 0\nS\n"), ("t/2.in", "2 1 0 0\nS-\n")]);
    let programs = "--exec 'echo No Luck!' --exec 'sh other'";
    folder.write("other", "read w r; [ $w = 1 ] && echo what || echo No Luck!");
    for shard in 1..=2 {
        let options = format!("--time-limit 60s --shard {shard}/2 --csv {shard}.csv");
        folder.run(&format!("judge t {programs} {options}")).exits(1);
    }
    folder.run("merge 1.csv 2.csv --csv all.csv");
    for csvs in ["1.csv 2.csv", "2.csv 1.csv", "all.csv"] {
        let page = Page::of(&folder, csvs);
        page.assert_says("The outputs of echo No Luck! match the known mistake capital-luck");
        assert!(!page.html.contains("outputs of sh other"));
    }
}
