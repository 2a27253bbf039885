//! `compare`.

use crate::support::{Folder, column};

const SOLVE: &str = "file,case,problem,solver,status,answer,x,y,width,height,targets,parse_ns,solve_ns,check,message";
const JUDGE: &str = "file,verdict,wall_ns,cpu_ns,memory_bytes,message,program,case";
const BENCH: &str = "problem,workload,contestant,round,cases,parse_ns,solve_ns,status,message";

fn csv(header: &str, rows: impl IntoIterator<Item: AsRef<str>>) -> String {
    rows.into_iter().fold(format!("{header}\n"), |csv, row| csv + row.as_ref() + "\n")
}

fn solved(case: u64, answer: u64, time: u64) -> String {
    format!("a.in,{case},bomb-man,auto,solved,{answer},,,5,5,1,10,{time},,")
}

fn folder(old: &str, new: &str) -> Folder {
    Folder::with(&[("old.csv", old), ("new.csv", new)])
}

#[test]
fn two_solvers_agree_on_the_samples() {
    let folder = Folder::with_samples();
    folder.run("solve samples --csv auto.csv").exits(0);
    let reference = folder.run("solve samples --check --solver reference --csv -").exits(0).stdout;
    let run = folder.feed("compare auto.csv -", reference).exits(0);
    run.prints("11 cases in both: 11 with the same answer").prints("11 cases that both got right");
}

#[test]
fn a_different_answer_or_a_lost_case_is_a_finding_but_a_new_case_is_not() {
    let old = csv(SOLVE, [solved(1, 4, 100), solved(2, 5, 100)]);
    let compared = |new: &[String]| folder(&old, &csv(SOLVE, new)).run("compare old.csv new.csv");
    let run = compared(&[solved(2, 6, 1), solved(1, 4, 300)]).exits(1);
    run.prints("1 case whose answer differs").prints("a.in, case 2  5    6").prints("takes 3.00x");
    compared(&[solved(2, 5, 100)]).exits(1).prints("1 case only in the old run\n");
    let more = [solved(1, 4, 100), solved(3, 1, 1), solved(2, 5, 100)];
    compared(&more).exits(0).prints("1 case only in the new run").prints("takes 1.00x");
    let refusal = "a.in,2,bomb-man,auto,error,,,,5,5,1,10,1,,too many crates".to_owned();
    compared(&[solved(1, 4, 100), refusal]).exits(1).prints("solver error  too many crates");
}

#[test]
fn another_diamond_at_the_same_distance_is_another_answer() {
    let row = |x| csv(SOLVE, [format!("a.in,1,crafting-mines,auto,solved,4,{x},0,5,5,2,1,1,,")]);
    folder(&row(1), &row(2)).run("compare old.csv new.csv").exits(1).prints("4 at (2, 0)");
}

#[test]
fn the_threshold_applies_to_the_total_time() {
    let folder = folder(
        &csv(SOLVE, [solved(1, 4, 900), solved(2, 5, 100)]),
        &csv(SOLVE, [solved(1, 4, 800), solved(2, 5, 400)]),
    );
    let run = folder.run("compare old.csv new.csv").exits(0).prints("takes 1.20x");
    run.prints("a.in, case 2  100 ns  400 ns   4.00x\n    a.in, case 1  900 ns  800 ns  0.889x");
    folder.run("compare old.csv new.csv --threshold 20%").exits(0);
    folder.run("compare old.csv new.csv --threshold 19%").exits(1).says("20.0% slower");
}

#[test]
fn the_joined_rows_are_written() {
    let folder = folder(
        &csv(SOLVE, [solved(1, 4, 100), solved(2, 5, 1), format!("'={}", solved(3, 5, 1))]),
        &csv(SOLVE, [solved(1, 4, 250), solved(2, 6, 1)]),
    );
    let rows = folder.run("compare old.csv new.csv --csv -").exits(1).says("differs").rows();
    assert_eq!(column(&rows, "file"), ["a.in", "a.in", "'=a.in"]);
    assert_eq!(column(&rows, "new_answer"), ["4", "6", ""]);
    assert_eq!(column(&rows, "ratio"), ["2.5", "", ""]);
    assert_eq!(column(&rows, "result"), ["same", "differs", "only in the old run"]);
    folder.run("compare old.csv new.csv --csv new.csv").exits(2).says("is an input");
}

#[test]
fn runs_in_opposite_orders_are_joined_through_temporary_files() {
    let cases = 1..=50_000;
    let old = csv(SOLVE, cases.clone().map(|case| solved(case, case, 100)));
    let new = csv(SOLVE, cases.rev().skip(1).map(|case| solved(case, case.max(2), 200)));
    let run = folder(&old, &new).run("compare old.csv new.csv").exits(1).prints("takes 2.00x");
    run.prints("1 whose answer differs, 49,998 with the same answer").prints("a.in, case 50000");
}

#[test]
fn programs_are_paired_by_their_commands_and_otherwise_in_order() {
    let old = csv(JUDGE, ["a.in,AC,100,1,1,,./a,", "a.in,WA,100,1,1,no,./b,3"]);
    let new = csv(JUDGE, ["a.in,WA,100,1,1,no,./b,4", "a.in,AC,200,1,1,,./a2,"]);
    let run = folder(&old, &new).run("compare old.csv new.csv").exits(0).prints("takes 2.00x");
    run.prints("`./a` in old.csv (old) against `./a2` in new.csv (new)");

    let without_programs = "file,verdict,wall_ns,cpu_ns,memory_bytes,message\na.in,AC,100,1,1,\n";
    let crash = csv(JUDGE, ["a.in,RE,1,1,1,exit status 3,./a,"]);
    let run = folder(without_programs, &crash).run("compare old.csv new.csv").exits(1);
    run.prints("a.in  AC   RE   exit status 3").prints("no file that both got right");
}

#[test]
fn benchmarks_are_compared_as_a_baseline_is() {
    let samples = |time: u64| {
        csv(BENCH, (1..=6).map(|round| format!("walk,maze,auto,{round},10,500,{time},timed,")))
    };
    let failure = csv(BENCH, ["walk,maze (failed),auto,0,1,,5,failed,says 3 instead of 4"]);
    let folder = folder(&samples(500), &samples(940));
    folder.write("failed.csv", failure);
    folder.run("compare old.csv new.csv").exits(0).prints("100 ns  144 ns  1.44x    +44%  slower");
    folder.run("compare old.csv new.csv --threshold 50%").exits(0).prints("within the threshold");
    folder.run("compare old.csv new.csv --threshold 40%").exits(1).says("44% slower");
    folder.run("compare old.csv failed.csv").exits(1).prints("failed");
    let rows = folder.run("compare old.csv new.csv --csv -").exits(0).rows();
    assert_eq!(column(&rows, "new_median_ns"), ["144"]);
}

#[test]
fn what_cannot_be_compared_is_trouble() {
    let good = csv(SOLVE, [solved(1, 4, 100)]);
    let run = folder(&good, &csv(JUDGE, [""])).run("compare old.csv new.csv");
    run.exits(2).says("old.csv is a CSV of solve and new.csv is one of judge");
    let torn = folder(&good, &format!("{good}a.in,2,bomb"));
    torn.run("compare old.csv new.csv")
        .exits(2)
        .says("new.csv:3: 3 cells")
        .prints("1 case in both");
    torn.run("compare old.csv absent.csv").exits(2).says("cannot read absent.csv");
    torn.run("compare - -").exits(2).says("only one");
}

#[test]
fn cases_without_an_answer_are_not_the_same_and_a_lost_check_differs() {
    let error = "a.in,1,bomb-man,auto,error,,,,5,5,1,10,1,,too many crates".to_owned();
    let run =
        |check| csv(SOLVE, [error.clone(), solved(2, 5, 1).replace("1,,", &format!("1,{check},"))]);
    let same = folder(&run("pass"), &run("pass")).run("compare old.csv new.csv --csv -").exits(2);
    let rows = same
        .says("neither run has a result for 1 case")
        .says("1 with no answer in either run, 1 with the same answer")
        .rows();
    assert_eq!(column(&rows, "result"), ["no result in either run", "same"]);
    let lost = folder(&run("pass"), &run("fail")).run("compare old.csv new.csv").exits(1);
    lost.prints("5 (check: pass)  5 (check: fail)");
}

#[test]
fn runs_of_different_corpora_are_trouble() {
    let folder = Folder::new();
    // The size, the crates and the answer are all the same.
    for (name, grid) in [("old", "1 2\nYx\n"), ("again", "1 2\nYx\n"), ("new", "1 2\nxY\n")] {
        folder.write("a.in", grid);
        folder.run(&format!("solve a.in --csv {name}.csv")).exits(0);
    }
    folder.run("compare old.csv again.csv").exits(0).never_says("warning");
    folder.run("compare old.csv new.csv").exits(2).says("different corpora");
    // Without a run file, the rows can still show it.
    let wider = folder.read("old.csv").replace(",2,1,1,", ",3,1,1,");
    folder.feed("compare old.csv -", wider).exits(2).says("different corpora");
}

#[test]
fn a_threshold_that_no_time_was_held_to_is_trouble() {
    let sample = "walk,maze,auto,1,10,5,5,timed,".to_owned();
    for (header, row) in
        [(SOLVE, solved(1, 4, 100)), (JUDGE, "a.in,AC,1,1,1,,./a,".into()), (BENCH, sample)]
    {
        let run = folder(header, &csv(header, [row])).run("compare old.csv new.csv --threshold 5%");
        run.exits(2).says("nothing was held to --threshold");
    }
}

#[test]
fn finding_no_difference_takes_two_finished_runs_with_a_case_in_common() {
    let one = csv(SOLVE, [solved(1, 4, 100)]);
    folder(SOLVE, &one).run("compare old.csv new.csv").exits(2).says("no case in common");

    let folder = Folder::with(&[("a.in", "1 2\nYx\n")]);
    folder.run("solve a.in --csv r.csv").exits(0);
    let run_file = folder.read("r.csv.json");
    folder.write("r.csv.json", run_file.replace("\"finished\": true", "\"finished\": false"));
    folder.run("compare r.csv r.csv").exits(2).says("the run of r.csv was interrupted");
}

#[test]
fn a_time_with_too_few_rounds_does_not_pass_a_threshold() {
    let once = |time| csv(BENCH, [format!("walk,maze,auto,1,10,5,{time},timed,")]);
    let run = folder(&once(5), &once(5000)).run("compare old.csv new.csv --threshold 5%");
    run.exits(2).says("too few rounds to be held to --threshold");
}

/// Forty cases, of `maze` and `open` in turn. Each contestant has a name and a time for a maze.
fn variants(contestants: &[(&str, u64)], wrong: &str) -> String {
    let rows = (1..=40).flat_map(|case| {
        contestants.iter().map(move |&(name, maze_time)| {
            let (family, time) = if case % 2 == 1 { ("maze", maze_time) } else { ("open", 100) };
            let (answer, check) = if name == wrong && case == 3 { (9, "fail") } else { (4, "") };
            format!(
                "a.in,{case},bomb-man,{name},solved,{answer},,,5,5,1,10,{time},{check},,{family}"
            )
        })
    });
    csv(&format!("{SOLVE},family"), rows)
}

#[test]
fn each_contestant_is_compared_with_its_namesake_by_family() {
    let old = variants(&[("auto", 100), ("mine", 100)], "");
    let new = variants(&[("mine", 500), ("auto", 100)], "mine");
    let folder = folder(&old, &new);
    let run = folder.run("compare old.csv new.csv").exits(1);
    let run = run.prints("`mine` in old.csv (old) against `mine` in new.csv (new)");
    let words = run.stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words.contains("maze 20 1 0 1 1.90 µs 9.50 µs 5.00x open 20 0 0 0"), "{words}");

    let json = folder.run("compare old.csv new.csv --json --threshold 10%").exits(1).json();
    let [auto, mine] = [0, 1].map(|pair| &json["pairs"][pair]);
    assert_eq!((&auto["same"], &auto["times"]["ratio"]), (&40.into(), &1.0.into()));
    assert_eq!(auto["times"]["interval"], serde_json::json!([1.0, 1.0]));
    assert_eq!(mine["differing"]["first"][0]["case"], 3);
    assert_eq!(mine["families"][0]["times"]["ratio"], 5.0);
    let bound = |end: usize| mine["times"]["interval"][end].as_f64().unwrap();
    assert!((2.3..2.5).contains(&bound(0)) && (3.5..3.8).contains(&bound(1)), "{mine}");
    assert_eq!((&json["has_differences"], &json["has_regression"]), (&true.into(), &true.into()));

    let rows = folder.run("compare old.csv new.csv --csv -").exits(1).rows();
    assert_eq!((rows.len(), column(&rows, "family")[0]), (80, "maze"));
}

#[test]
fn a_contestant_that_the_new_run_lacks_is_missing() {
    let both = variants(&[("auto", 100), ("mine", 100)], "");
    let folder = folder(&both, &variants(&[("mine", 100)], ""));
    folder.run("compare old.csv new.csv").exits(1).prints("40 cases only in the old run");
    folder.run("compare new.csv old.csv").exits(0).prints("40 with the same answer");
}

#[test]
fn beside_a_program_a_solvers_time_includes_its_parsing() {
    let program = csv(SOLVE, ["a.in,1,bomb-man,./mine,solved,4,,,5,5,1,,300,,"]);
    let folder = folder(&csv(SOLVE, [solved(1, 4, 90)]), &program);
    folder.run("compare old.csv new.csv").exits(0).prints("takes 3.00x");
}
