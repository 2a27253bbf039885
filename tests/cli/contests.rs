//! Several packages in one run of `judge` or `validate`.

use crate::support::{Folder, Run, column, rows};

/// Adds the package `c/NAME`, whose solution prints `answer` for the input 5.
fn add_problem(folder: &Folder, name: &str, rules: &str, answer: &str) {
    let files = [
        ("problem.yaml", format!("limits:\n  time_limit: 60\n{rules}")),
        ("data/secret/1.in", "5\n".to_owned()),
        ("data/secret/1.ans", "1.0\n".to_owned()),
        ("submissions/accepted/a.sh", format!("#!/bin/sh\necho {answer}\n")),
        ("input_validators/v.sh", "#!/bin/sh\nread n; [ $n = 5 ] && exit 42\n".to_owned()),
    ];
    files.iter().for_each(|(file, text)| folder.write(format!("c/{name}/{file}"), text));
    folder.shell(&format!("chmod +x c/{name}/*/*.sh c/{name}/*/*/*.sh")).exits(0);
}

/// Only `b` allows a tolerance, and its solution needs it.
fn contest() -> Folder {
    let folder = Folder::with(&[("c/problems.yaml", "- id: a\n"), ("c/README.md", "")]);
    add_problem(&folder, "a", "", "1.0");
    add_problem(&folder, "b", "validator_flags: float_tolerance 0.1\n", "1.01");
    folder
}

/// The rows of the last table, each with single spaces.
fn table(run: &Run) -> Vec<String> {
    let rows = run.stdout.lines().skip_while(|line| !line.starts_with("problem ")).skip(1);
    rows.map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn each_problem_has_its_own_rules_and_its_own_row() {
    let folder = contest();
    for paths in ["c", "c/a c/b", "c/a/data c/b c/b"] {
        let run = folder.run(&format!("judge {paths}")).exits(0).says("2 problems: 2 passed");
        assert_eq!(table(&run), ["c/a 1 1 1 0 0 passed", "c/b 1 1 1 0 0 passed"]);
    }
    folder.shell("tar cf c.tar c; gridmill judge c.tar").exits(0).says("2 passed");
    let run = folder.run("judge c --exec 'echo 1.01'").exits(1);
    assert_eq!(table(&run), ["c/a 1 1 0 1 0 failed", "c/b 1 1 1 0 0 passed"]);
    folder.run("judge c --exec 'echo 1.01' --exclude a").exits(0).never_says("warning");
    folder.run("judge c --exec 'echo 1.01' --raw").exits(1).says("2 WA");
}

#[test]
fn the_worst_problem_gives_the_exit_status_and_stops_no_other() {
    let folder = contest();
    folder.write("c/b/data/secret/2.in", "6\n");
    let run = folder.run("validate c").exits(1).says("invalid: c/b/data/secret/2.in");
    assert_eq!(table(&run), ["c/a 1 0 0 0 passed", "c/b 2 1 0 0 failed"]);

    add_problem(&folder, "10", "validation: custom interactive\n", "1.0");
    folder.write("c/9/problem.yaml", "name: no tests yet\n");
    let json = folder.run("judge c --json").exits(2).json();
    let problems = json["problems"].as_array().unwrap();
    let statuses: Vec<_> = problems.iter().map(|it| it["exit_status"].as_u64().unwrap()).collect();
    assert_eq!(statuses, [2, 2, 0, 0]);
    assert!(problems[1]["error"].as_str().unwrap().contains("interactive"));
    assert_eq!(problems[2]["summary"]["files"], 1);
}

#[test]
fn an_input_beside_the_packages_is_not_passed_over() {
    let folder = contest();
    folder.write("c/draft/1.in", "5\n");
    folder.run("judge c").exits(2).says("c/draft/1.in lies in none").says("2 passed");
    folder.run("judge c --exclude draft").exits(0);
}

#[test]
fn each_problem_has_its_own_csv_to_resume() {
    let folder = contest();
    let command = "judge c --exec 'echo 1.01' --csv v.csv --keep-output kept --resume";
    folder.run(command).exits(1);
    assert_eq!(column(&rows(&folder.read("v-a.csv")), "verdict"), ["WA"]);
    assert_eq!(column(&rows(&folder.read("v-b.csv")), "verdict"), ["AC"]);
    assert!(folder.files("kept").iter().all(|file| file.starts_with("a/")));
    assert_eq!(folder.run(command).exits(1).stderr.matches("resumed after 1 row").count(), 2);
    folder.run("judge c --csv -").exits(2).says("must name a file");
}

#[test]
fn the_report_names_a_problem_that_was_not_judged() {
    let folder = contest();
    let page_after = |status| {
        folder.run("judge c --csv v.csv --resume").exits(status);
        folder.run("report v-a.csv v-b.csv --html -").exits(0).stdout
    };
    assert!(page_after(0).contains("2 submissions as expected"));
    add_problem(&folder, "b", "validation: custom interactive\n", "1.0");
    let page = page_after(2);
    assert!(page.contains("Incomplete results") && page.contains("c/b was not judged"));
    add_problem(&folder, "b", "validator_flags: float_tolerance 0.1\n", "1.01");
    assert!(page_after(0).contains("2 submissions as expected"));
}

#[test]
fn the_problems_share_the_jobs() {
    let folder = contest();
    for problem in ["a", "b"] {
        for test in 2..=4 {
            folder.write(format!("c/{problem}/data/secret/{test}.in"), test.to_string());
            folder.write(format!("c/{problem}/data/secret/{test}.ans"), "1.0");
        }
    }
    // Each run needs one of two places, and fails if both are taken.
    let script = "for place in 1 2 none; do mkdir $place && break; done
        [ $place != none ] && sleep 0.05 && rmdir $place && echo 1.0";
    folder.write("run", script);
    folder.run("judge c -j 2 --exec 'sh run'").exits(0);
}
