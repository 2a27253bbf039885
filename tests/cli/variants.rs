//! `gridmill solve` with several solvers and programs.

use crate::support::{BOMBS, Folder, MINE, column, rows};

fn mixed_corpus() -> Folder {
    Folder::with(&[("t/1.in", BOMBS[0]), ("t/2.in", MINE[0])])
}

#[test]
fn each_solver_runs_on_the_problems_that_have_it() {
    let folder = mixed_corpus();
    for (names, solvers) in [
        ("dijkstra,bfs", "dijkstra dijkstra bfs"),
        ("dijkstra", "dijkstra dijkstra auto"),
        ("bfs,auto", "auto auto bfs auto"),
        ("auto --solver held-karp", "auto held-karp auto held-karp auto"),
        ("bfs,bfs", "auto auto bfs bfs (2)"),
    ] {
        let rows = folder.run(&format!("solve t --solver {names} --csv -")).exits(0).rows();
        assert_eq!(column(&rows, "solver").join(" "), solvers);
    }
    let run = folder.run("solve t/1.in --solver dijkstra,held-karp").exits(0);
    assert_eq!(run.says("checks: 2 pass").stdout, BOMBS[1]);
    folder.run("solve t --solver auto,dijkstra,bfs --answers out").exits(0);
    assert_eq!([folder.read("out/1.ans"), folder.read("out/2.ans")], [BOMBS[1], MINE[1]]);
}

#[test]
#[cfg(unix)]
fn a_program_gets_one_case_at_a_time_and_is_compared_with_the_first_solver() {
    let folder = mixed_corpus();
    let line = "solve t/1.in --exec 'sh -c \"cat >> given; echo Case \\#1: 5\"' --time-limit 1m";
    let run = folder.run(&format!("{line} -j 1 --csv -")).exits(1);
    let run = run.says("gridmill stress bomb-man --from t/1.in --exec ");
    let rows = run.says("says 5, but auto says unreachable").says("1 failed").rows();
    assert_eq!(folder.read("given"), "1\n1 3\nYxx\n1\n1 3\nY#x\n");
    assert_eq!(column(&rows, "check"), ["", "pass", "", "fail"]);
    assert_eq!(column(&rows, "answer"), ["5", "5", "", "5"]);
    assert!(rows[1]["parse_ns"].is_empty() && rows[1]["solver"].starts_with("sh -c"));
}

#[test]
#[cfg(unix)]
fn under_check_every_contestant_is_compared_with_the_answer_file() {
    let folder = mixed_corpus();
    folder.write("t/1.ans", "Case #1: 5\nCase #2: 5\n");
    let programs = "--exec 'echo Case \\#1: 5' --time-limit 1m --check --csv -";
    let rows = folder.run(&format!("solve t/1.in {programs}")).exits(1).rows();
    assert_eq!(column(&rows, "check"), ["pass", "pass", "fail", "pass"]);

    // Without an answer file, a disagreement is still found.
    let programs = "--exec 'echo 2 0 Blocks: 4' --exec 'echo 2 1 Blocks: 4' --time-limit 1m";
    let rows = folder.run(&format!("solve t/2.in {programs} --check --csv -")).exits(2).rows();
    assert_eq!(column(&rows, "check"), ["missing", "missing", "fail"]);
    assert_eq!(column(&rows, "y"), ["0", "0", "1"]);
}

#[test]
#[cfg(unix)]
fn a_program_without_an_answer_gets_its_verdict_and_is_a_finding() {
    let folder = mixed_corpus();
    for (program, verdict) in [
        ("false", "RE: "),
        ("echo 2 0 blocks: 4", "WA: "),
        ("echo 2 0 Blocks: 04", "WA: "),
        ("echo No luck! No luck!", "WA: "),
    ] {
        let line = format!("solve t/2.in --exec '{program}' --time-limit 1m --csv -");
        let rows = folder.run(&line).exits(1).rows();
        assert_eq!([&rows[1]["status"], &rows[1]["check"]], ["error", "fail"]);
        assert!(rows[1]["message"].starts_with(verdict), "{}", rows[1]["message"]);
    }
    folder.run("solve t/2.in --exec 'sleep 600' --time-limit 100ms --csv r.csv").exits(1);
    assert!(rows(&folder.read("r.csv"))[1]["message"].starts_with("TLE: "));
    folder.run("solve t --exec ./absent").exits(2).says("absent");
}

#[test]
fn the_summary_compares_the_contestants_by_problem_and_family() {
    let folder = Folder::new();
    let shape = "--family maze,open --size 9x9 --seed 1 --out c";
    folder.run(&format!("gen bomb-man {shape} --targets 2 --files 2 --cases-per-file 40")).exits(0);
    folder.run(&format!("gen crafting-mines {shape} --files 4")).exits(0);
    let line = "solve c --solver auto,dijkstra,bfs --csv r.csv";
    folder.run(line).exits(0).prints("maze").says("slowest: bfs on crafting-mines");

    let fresh = folder.run(&format!("{line} --json -q")).exits(0).json();
    assert_eq!([&fresh["cases"], &fresh["rows"], &fresh["checks"]["pass"]], [84, 168, 84]);
    let maze = &fresh["problems"][0]["families"][0];
    let dijkstra = &maze["contestants"][1];
    assert_eq!([&maze["name"], &dijkstra["name"]], ["maze", "dijkstra"]);
    let rows = rows(&folder.read("r.csv"));
    let total = |solver: &str| -> f64 {
        let is_counted = |row: &&crate::support::Row| {
            [&row["problem"], &row["family"], &row["solver"]] == ["bomb-man", "maze", solver]
        };
        rows.iter().filter(is_counted).map(|row| row["solve_ns"].parse::<f64>().unwrap()).sum()
    };
    let ratio = dijkstra["ratio"].as_f64().unwrap();
    assert!((ratio / (total("dijkstra") / total("auto")) - 1.0).abs() < 1e-9);
    assert!(dijkstra["interval"][0].as_f64().unwrap() <= ratio);

    // The slowest cases are the CSV's, and a resumed run adds up to the same.
    let of_auto = rows.iter().filter(|row| row["solver"] == "auto" && row["problem"] == "bomb-man");
    let slowest = of_auto.map(|row| row["solve_ns"].parse::<u64>().unwrap()).max();
    assert_eq!(fresh["problems"][0]["slowest"][0]["solve_ns"].as_u64(), slowest);
    let resumed = folder.run(&format!("{line} --json --resume")).exits(0).json();
    assert_eq!(resumed["problems"][0]["families"], fresh["problems"][0]["families"]);
}

#[test]
fn only_the_unedited_files_of_gen_have_families() {
    let folder = Folder::new();
    let shape = "--family open,caves,maze --size 12x12 --targets 1 --seed 1";
    folder.run(&format!("gen bomb-man {shape} --files 3 --cases-per-file 3000 --out c")).exits(0);
    let mut inputs = folder.files("c");
    inputs.retain(|name| name.ends_with(".in"));
    let edited = format!("c/{}", inputs[1]);
    folder.write(&edited, folder.read(&edited) + "\n");
    folder.write("c/own.in", BOMBS[0]);
    // The families take turns, and with this seed the second one begins.
    for row in folder.run("solve c --csv - -j 2").exits(0).rows() {
        let turn = row["case"].parse::<usize>().unwrap() % 3;
        let is_known = row["file"] != edited && row["file"] != "c/own.in";
        assert_eq!(row["family"], if is_known { ["open", "caves", "maze"][turn] } else { "" });
    }
}

#[test]
fn the_json_names_the_first_failure_and_takes_the_place_of_the_answers() {
    let folder = mixed_corpus();
    assert_eq!(folder.run("solve t --json").exits(0).json()["solved"], 2);
    folder.write("t/1.ans", "Case #1: 5\nCase #2: 7\n");
    let json = folder.run("solve t --check --json").exits(2).json();
    assert_eq!(json["checks"], serde_json::json!({ "pass": 1, "fail": 1, "missing": 1 }));
    assert!(json["first_failure"]["file"] == "t/1.in" && json["first_failure"]["case"] == 2);
    folder.run("solve t --json --csv -").exits(2).says("give --csv a file");
}
