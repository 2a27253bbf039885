//! `bench`. No test here depends on how long anything takes.

use crate::support::{Folder, column, rows};

const SMALL: &str = "bench --problem bomb-man --family open --size 5x5 --time 300ms";

#[test]
fn the_table_and_the_samples_cover_each_contestant_on_each_workload() {
    let folder = Folder::new();
    let run = folder
        .run("bench --family maze,open --size 9x9 --time 1s --csv b.csv")
        .exits(0)
        .says("4 workloads");
    let run = run
        .prints("bomb-man: ")
        .prints("crafting-mines: ")
        .prints("maze 9x9")
        .prints("95% interval");
    assert!(run.stdout.contains("dijkstra takes ") && !run.stdout.contains("reference"));

    let csv = folder.read("b.csv");
    assert!(csv.starts_with("problem,workload,contestant,round,cases,parse_ns,solve_ns\n"));
    let firsts: Vec<_> = rows(&csv).into_iter().filter(|row| row["round"] == "1").collect();
    assert_eq!(column(&firsts, "contestant")[..4], ["auto", "dijkstra", "held-karp", "auto"]);
    assert!(firsts.iter().all(|row| row["parse_ns"].parse::<u64>().is_ok()));
    folder.run("report b.csv --html b.html").exits(0);
}

#[test]
fn a_path_is_a_workload_for_each_of_its_problems() {
    let folder = Folder::with_samples();
    folder.write("samples/bad.in", "?");
    let run = folder
        .run("bench samples --solver auto,auto --time 300ms --csv -")
        .exits(2)
        .says("bad.in:1:1");
    let firsts: Vec<_> = run.rows().into_iter().filter(|row| row["round"] == "1").collect();
    assert_eq!(column(&firsts, "contestant"), ["auto", "auto (2)", "auto", "auto (2)"]);
    assert_eq!(column(&firsts, "workload"), ["samples"; 4]);
    folder.run("bench samples --csv samples/bad.in").exits(2).says("is an input");
}

#[test]
fn a_sweep_has_a_workload_for_each_step() {
    let run = Folder::new()
        .run("bench --problem bomb-man --sweep-size 6,8x4 --sweep-targets 1,3 --time 300ms");
    run.exits(0).prints("noise 6x6 1 crate").prints("noise 8x4 3 crates").says("4 workloads");
}

#[test]
fn a_solver_beyond_its_limits_says_so() {
    let run = Folder::new().run(
        "bench --problem bomb-man --family open --targets 12 --solver auto,reference --time 100ms",
    );
    run.exits(0).prints("beyond this solver's limit");
}

#[test]
fn a_regression_past_the_threshold_is_a_finding() {
    let header = "problem,workload,contestant,round,cases,parse_ns,solve_ns\n";
    let baseline = |cells: &str| format!("{header}bomb-man,open 5x5,auto,1,{cells}\n");
    let folder = Folder::with(&[
        ("instant.csv", &baseline("1000,1,1")),
        ("glacial.csv", &baseline("1,1,99000000000")),
        ("broken.csv", &baseline("0,1,1")),
        ("other.csv", header),
    ]);
    let against =
        |options: &str| folder.run(&format!("{SMALL} --solver auto --baseline {options}"));
    against("instant.csv").exits(1).says("regression: auto on bomb-man, open 5x5");
    against("instant.csv --threshold 1e15%").exits(0);
    against("glacial.csv").exits(0).prints("-100%");
    against("broken.csv").exits(2).says("too few");
    against("other.csv").exits(2).says("no contestant on any of these workloads");
    against("instant.csv --csv instant.csv").exits(2).says("is an input");
}

#[test]
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn a_programs_answers_are_checked_and_its_start_is_mentioned() {
    let folder = Folder::new();
    let run = folder.shell(&format!(
        "gridmill {SMALL} --exec 'gridmill solve -q' --time-limit 60s --csv b.csv"
    ));
    run.exits(0).prints("includes starting its process");
    assert_eq!(rows(&folder.read("b.csv")).last().unwrap()["parse_ns"], "");
    folder
        .run(&format!("{SMALL} --exec 'echo 1'"))
        .exits(1)
        .says("failed: echo 1 on bomb-man")
        .prints("WA");
    folder.run("bench --exec true").exits(2).says("--problem");
}
