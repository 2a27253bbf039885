//! `bench`. No test here depends on how long anything takes.

use crate::support::{Folder, MINE, Run, column, rows, with_enough_time};

const SMALL: &str = "bench bomb-man --family open --size 5x5";
const HEADER: &str = "problem,workload,contestant,round,cases,parse_ns,solve_ns";

#[test]
fn the_table_and_the_samples_cover_each_contestant_on_each_workload() {
    let folder = Folder::new();
    let run = folder
        .run_briefly("bench --family maze,open --size 9x9 --csv b.csv")
        .exits(0)
        .says("4 workloads");
    let run = run
        .prints("bomb-man: ")
        .prints("crafting-mines: ")
        .prints("maze 9x9")
        .prints("95% interval");
    assert!(run.stdout.contains("dijkstra takes ") && !run.stdout.contains("reference"));

    let csv = folder.read("b.csv");
    assert!(csv.starts_with(&format!("{HEADER},status,message\n")));
    let firsts: Vec<_> = rows(&csv).into_iter().filter(|row| row["round"] == "1").collect();
    assert_eq!(column(&firsts, "contestant")[..3], ["auto", "dijkstra", "held-karp"]);
    assert!(firsts.iter().all(|row| row["parse_ns"].parse::<u64>().is_ok()));
    folder.run("report b.csv --html b.html").exits(0);
}

#[test]
fn a_path_is_a_workload_for_each_of_its_problems() {
    let folder = Folder::with_samples();
    folder.write("samples/bad.in", "?");
    let run =
        folder.run_briefly("bench samples --solver auto,auto --csv -").exits(2).says("bad.in:1:1");
    let firsts: Vec<_> = run.rows().into_iter().filter(|row| row["round"] == "1").collect();
    assert_eq!(column(&firsts, "contestant"), ["auto", "auto (2)", "auto", "auto (2)"]);
    assert_eq!(column(&firsts, "workload"), ["samples"; 4]);
    folder.run("bench samples --csv samples/bad.in").exits(2).says("is an input");
}

#[test]
fn each_named_solver_is_timed_on_the_problems_that_have_it() {
    let folder = Folder::with_samples();
    let bench = |options: &str| folder.run_briefly(&format!("bench {options} --csv -"));
    let timed = |run: Run| {
        let firsts = run.exits(0).rows().into_iter().filter(|row| row["round"] == "1");
        Vec::from_iter(firsts.map(|row| format!("{} {}", row["problem"], row["contestant"])))
    };
    for workloads in ["samples", "--family open --size 5x5"] {
        let run = bench(&format!("{workloads} --solver dijkstra,bfs"));
        assert_eq!(timed(run), ["bomb-man dijkstra", "crafting-mines bfs"]);
    }
    let run =
        bench("samples --solver dijkstra,held-karp").says("crafting-mines, samples is left out");
    assert_eq!(timed(run), ["bomb-man dijkstra", "bomb-man held-karp"]);
    assert_eq!(timed(bench("samples --solver dijkstra")), ["bomb-man dijkstra"]);
    bench("samples/bomb-man --solver dijkstra,bfs").exits(2).says("has no solver 'bfs'");
}

#[test]
fn a_sweep_has_a_workload_for_each_step() {
    let run = Folder::new()
        .run_briefly("bench --problem bomb-man --sweep-size 6,8x4 --sweep-targets 1,3");
    run.exits(0).prints("noise 6x6 1 crate").prints("noise 8x4 3 crates").says("4 workloads");
}

#[test]
fn a_solver_beyond_its_limits_says_so() {
    let run = Folder::new()
        .run("bench --problem bomb-man --family open --targets 12 --solver reference --time 60s");
    run.exits(2).prints("beyond this solver's limit").says("reference was not timed");
}

/// Unless they are stopped, these take minutes. Whoever is stopped must still get a row.
#[test]
fn slow_solvers_and_huge_grids_do_not_hold_up_the_run() {
    for (options, last) in [
        ("--problem bomb-man --family open --solver reference", "reference"),
        ("bomb-man --sweep-targets 20 --family open --solver auto,dijkstra", "dijkstra"),
        ("crafting-mines --sweep-size 4000,5000,6000 --family maze --solver bfs", "bfs"),
    ] {
        let run = Folder::new().run(&format!("bench {options} --time 100ms --csv -"));
        let rows = run.rows();
        run.exits(if rows.iter().all(|row| row["status"] == "timed") { 0 } else { 2 });
        assert_eq!(rows.last().unwrap()["contestant"], last);
        assert!(rows.iter().all(|row| row["status"] == "timed" || row["message"].contains("time")));
    }
}

#[test]
fn a_problems_name_is_a_problem_unless_a_file_has_it() {
    let folder = Folder::new();
    let run = folder.run_briefly(&format!("{SMALL} --solver auto")).exits(0).prints("open 5x5");
    assert!(!run.stdout.contains("crafting-mines"));
    folder.run("bench bomb-man --problem crafting-mines").exits(2).says("contradicts");
    folder.run("bench --validator true").exits(2).says("do not follow a validator");
    folder.write("bomb-man", MINE[0]);
    folder.run_briefly("bench bomb-man --solver auto").exits(0).prints("crafting-mines: ");
    folder.run("bench bomb-man --family open").exits(2).says("cannot be used with the PATH");
}

/// A baseline for [`SMALL`] with `rounds` samples, each of these `cases`, `parse_ns` and
/// `solve_ns`.
fn baseline(contestant: &str, rounds: u32, cells: &str) -> String {
    let row = |round| format!("bomb-man,open 5x5,{contestant},{round},{cells}\n");
    format!("{HEADER}\n{}", (1..=rounds).map(row).collect::<String>())
}

#[test]
fn only_a_clear_regression_past_the_threshold_is_a_finding() {
    let folder = Folder::with(&[
        ("instant.csv", &baseline("auto", 6, "1000,1,1")),
        ("few.csv", &baseline("auto", 5, "1000,1,1")),
        ("glacial.csv", &baseline("auto", 6, "1,1,99000000000")),
        ("broken.csv", &baseline("auto", 1, "0,1,1")),
        ("other.csv", &baseline("reference", 6, "1,1,1")),
    ]);
    let against =
        |options: &str| folder.run_briefly(&format!("{SMALL} --solver auto --baseline {options}"));
    against("instant.csv").exits(1).says("regression: auto on bomb-man, open 5x5").prints("slower");
    let tolerated =
        against("instant.csv --threshold 1e15%").exits(0).prints("within the threshold");
    let unjudged = folder.run(&format!("{SMALL} --solver auto --baseline few.csv --time 1m"));
    let unjudged = unjudged.exits(2).prints("too few rounds").says("could not be judged");
    assert!(!tolerated.stdout.contains("slower") && !unjudged.stdout.contains("slower"));
    against("glacial.csv").exits(0).prints("-100%");
    against("broken.csv").exits(2).says("too few");
    against("other.csv").exits(2).says("no contestant on any of these workloads");
    against("instant.csv --csv instant.csv").exits(2).says("is an input");
}

#[test]
fn a_baseline_that_nothing_was_compared_with_is_trouble() {
    let folder = Folder::new();
    let refusal = "bench bomb-man --family open --targets 12 --solver reference --time 60s";
    folder.run(&format!("{refusal} --csv refused.csv")).exits(2);
    folder.run(&format!("{refusal} --baseline refused.csv")).exits(2).says("nothing was compared");
    folder.write("timed.csv", baseline("reference", 6, "1,1,1").replace("5x5", "12 crates"));
    folder.run(&format!("{refusal} --baseline timed.csv")).exits(1).says("regression: reference");
}

#[test]
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn a_program_that_never_ends_is_not_started_again_once_the_time_is_up() {
    let folder = Folder::new();
    let run = folder.run(
        "bench bomb-man --size 5x5 --exec 'sleep 1000' --time 100ms --time-limit 1s --csv b.csv",
    );
    run.exits(1).says("failed: sleep 1000 on bomb-man").says("no time was left");
    let rows = rows(&folder.read("b.csv"));
    let failed: Vec<_> = rows.iter().filter(|row| row["status"] == "failed").collect();
    assert_eq!((failed.len(), &*failed[0]["contestant"]), (1, "sleep 1000"));
    assert_eq!(rows.last().unwrap()["status"], "out of time");
}

#[test]
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn tables_fit_the_window_without_breaking_a_word() {
    let program = "gridmill solve --quiet --solver auto --problem bomb-man --jobs 1 -";
    let folder = Folder::with(&[("one-case.in", "1 2\nYx\n")]);
    for columns in [80, 100] {
        let bench = format!("gridmill bench one-case.in --exec '{program}' --time-limit 60s");
        let run = with_enough_time(|time| {
            folder.shell(&format!("COLUMNS={columns} {bench} --time {time}"))
        });
        let run = run.exits(0).prints(program);
        assert!(run.stdout.lines().all(|line| line.chars().count() <= columns), "{}", run.stdout);
    }
}

#[test]
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn a_programs_answers_are_checked_and_its_start_is_mentioned() {
    let folder = Folder::new();
    let line = format!("gridmill {SMALL} --exec 'gridmill solve -q' --time-limit 60s --csv b.csv");
    let run = with_enough_time(|time| folder.shell(&format!("{line} --time {time}")));
    run.exits(0).prints("includes starting its process");
    assert_eq!(rows(&folder.read("b.csv")).last().unwrap()["parse_ns"], "");
    let run = folder.run_briefly(&format!("{SMALL} --exec 'echo 1' --csv b.csv"));
    run.exits(1).says("failed: echo 1 on bomb-man").prints("WA");
    // The failure's row has the numbers that a reader of the first seven columns insists on.
    let failure = rows(&folder.read("b.csv")).pop().unwrap();
    let cells = ["workload", "contestant", "round", "cases", "status"].map(|name| &*failure[name]);
    assert_eq!(cells, ["open 5x5 (failed)", "echo 1", "0", "1", "failed"]);
    assert!(failure["solve_ns"].parse::<u64>().is_ok() && failure["message"].starts_with("WA"));
    folder.run("bench --exec true").exits(2).says("--problem");
}

#[test]
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn any_problem_is_timed_with_raw_and_judged_by_a_checker() {
    let folder = Folder::with(&[("t/1.in", "one two\n"), ("t/1.ans", "one\ntwo\n")]);
    let bench = |options: &str| {
        folder.run_briefly(&format!("bench t --raw --time-limit 60s --exec cat {options}"))
    };
    let rows =
        bench("--exec 'echo one' --csv -").exits(1).says("failed: echo one on raw, t").rows();
    let cells = ["problem", "contestant", "cases", "status"].map(|name| &*rows[0][name]);
    assert_eq!(cells, ["raw", "cat", "1", "timed"]);
    bench("--exec 'echo one' --checker 'grep -q one {output}'").exits(0);
    bench("--checker 'sh -c \"exit 7\"'").exits(2).says("checker");
    folder.write("t/2.in", "three\n");
    bench("").exits(2).says("no answer file");
    folder.run("bench t --raw").exits(2).says("--exec");
}

#[test]
fn the_json_has_the_figures_of_the_table() {
    let folder = Folder::new();
    let line = "bench bomb-man --family open --size 5x5 --solver auto,dijkstra --json -q";
    let json = folder.run_briefly(line).exits(0).json();
    let workload = &json["workloads"][0];
    let second = &workload["contestants"][1];
    assert_eq!((&workload["name"], &second["name"]), (&"open 5x5".into(), &"dijkstra".into()));
    let ratio = &second["ratio"];
    let figures = [&ratio["interval"][0], &ratio["median"], &ratio["interval"][1]];
    assert!(figures.map(|figure| figure.as_f64().unwrap()).is_sorted());
    assert!(workload["contestants"][0]["ratio"].is_null() && json["baseline"].is_null());
    folder.run(&format!("{line} --csv -")).exits(2).says("give --csv a file");
}
