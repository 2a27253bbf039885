//! `judge`, with real child processes.

mod causes;
mod checkers;
mod limits;
mod signals;
mod stored_runs;
mod submissions;

use crate::support::{BOMBS, Folder, GRIDMILL, MINE, Row, Run, column, rows};

/// Prints the answers of [`BOMBS`].
const RIGHT: &str = "printf 'Case #1: 5\\nCase #2: -1\\n'";

/// A folder with one test, and `script` as `solution.sh`.
fn with_solution(script: &str) -> Folder {
    Folder::with(&[("t/1.in", BOMBS[0]), ("t/1.ans", BOMBS[1]), ("solution.sh", script)])
}

/// Judges `solution.sh`. Unless `options` set a time limit, it is one that no load can break.
fn judge(folder: &Folder, options: &str) -> Run {
    let limit = if options.contains("--time-limit") { "" } else { "--time-limit 60s" };
    folder.run(&format!("judge t --exec 'sh solution.sh' --csv - {options} {limit}"))
}

/// The row of `script`, which must get `verdict`.
#[track_caller]
fn verdict(script: &str, options: &str, verdict: &str) -> Row {
    let run = judge(&with_solution(script), options);
    let row = run.exits(i32::from(verdict != "AC")).rows().remove(0);
    assert_eq!(row["verdict"], verdict, "{row:?}");
    row
}

fn number(row: &Row, name: &str) -> u64 {
    row[name].parse().unwrap()
}

#[test]
fn a_right_program_passes_without_a_line_for_each_file() {
    let folder = Folder::with_samples();
    folder.write("samples/unanswered.in", MINE[0]);
    let run = folder.run(&format!(
        "judge samples --exec '\"{GRIDMILL}\" solve -q' --time-limit 60s --csv v.csv"
    ));
    let run = run.exits(0).says("7 files: 7 AC").says("slowest: ").says("wall");
    assert_eq!((run.stderr.lines().count(), run.stdout.as_str()), (4, ""));
    let csv = folder.read("v.csv");
    assert!(csv.starts_with("file,verdict,wall_ns,cpu_ns,memory_bytes,message,program,case\n"));
    assert!(
        rows(&csv).iter().all(|row| number(row, "wall_ns") > 0 && number(row, "memory_bytes") > 0)
    );
    folder.run("report v.csv --html v.html").exits(0);
}

#[test]
fn a_wrong_answer_shows_the_first_case_that_differs() {
    let run = judge(&with_solution("echo Case '#1:' 5 Case '#2:' 77"), "").exits(1);
    let complaint = "case 2: expected 'Case #2: -1', got 'Case #2: 77'";
    assert_eq!(run.rows()[0]["message"], complaint);
    assert_eq!([&run.rows()[0]["program"], &run.rows()[0]["case"]], ["sh solution.sh", "2"]);
    assert!(!run.says(&format!("WA: t/1.in: {complaint}")).stderr.contains("known mistake"));
}

#[test]
fn a_wrong_answer_file_is_suspected_and_the_program_is_not() {
    let folder = with_solution(RIGHT);
    folder.write("t/1.ans", "Case #1: 4\nCase #2: -1\n");
    let said = judge(&folder, "").exits(1).says("check the answer file").stderr;
    assert!(!said.contains("known mistake") && !said.contains("stress"));
}

#[test]
fn layout_does_not_change_the_verdict() {
    verdict("printf 'Case #1: 5  \\r\\n\\r\\nCase #2: -1'", "", "AC");
    verdict("printf 'case #1: 5\\ncase #2: -1\\n'", "", "WA");
    verdict(&format!("{RIGHT}; echo more"), "", "WA");
    assert!(verdict("printf '\\377\\376'", "", "WA")["message"].contains("\\xFF"));
}

#[test]
fn a_program_gets_any_input_in_the_contests_own_form() {
    let folder = with_solution(&format!("cat > seen; {RIGHT}"));
    folder.write("t/1.in", "\u{feff}Sample Input\r\n1 3 yXX 1 3 Y#x");
    judge(&folder, "").exits(0).says("dropped a title");
    assert_eq!(folder.read("seen"), BOMBS[0]);
}

#[test]
fn full_pipes_and_unread_input_get_real_verdicts() {
    let folder =
        with_solution("printf %300000s; printf %300000s >&2; cat > /dev/null; cat big.ans");
    folder.shell("gridmill gen crafting-mines --family largest > t/1.in; rm t/1.ans; gridmill solve t/1.in > big.ans").exits(0);
    judge(&folder, "--time-limit 60s").exits(0);
    for (script, expected) in [("cat big.ans", "AC"), ("true", "WA"), ("exit 3", "RE")] {
        folder.write("solution.sh", script);
        assert_eq!(judge(&folder, "--time-limit 60s").rows()[0]["verdict"], expected);
    }
}

#[test]
fn bad_input_is_trouble_and_the_rest_is_judged() {
    let folder = with_solution(RIGHT);
    folder.write("t/0.in", "1\n1 2\nY?\n");
    let run = judge(&folder, "").exits(2).says("t/0.in:3:2").says("1 AC, 1 invalid");
    assert_eq!(column(&run.rows(), "verdict"), ["", "AC"]);
    folder.feed("report - --html r.html", run.stdout).exits(0);
}

#[test]
fn a_known_mistake_is_named_only_if_it_fits_every_file() {
    let folder = Folder::with_samples();
    folder.write("loud.sh", "gridmill solve -q | sed s/luck/Luck/");
    let judge =
        || folder.shell("gridmill judge samples --exec 'sh loud.sh' --time-limit 60s").exits(1);
    judge().says("known mistake capital-luck: it prints 'No Luck!'").says("Kattis");

    // Here the mistake would have shown, and does not.
    folder.write("samples/quiet.in", "1 1 0 0\nS\n");
    folder.write("loud.sh", "cat > $$; grep -q '^1 1 0 0' $$ && echo No luck! || gridmill solve -q $$ | sed s/luck/Luck/");
    assert!(!judge().stderr.contains("known mistake"));
}

#[test]
fn an_answer_file_without_enough_answers_is_broken() {
    let folder = with_solution("cat t/1.ans");
    for answers in ["", " \r\n", "\u{feff}", "Sample Output\n"] {
        folder.write("t/1.ans", answers);
        judge(&folder, "").exits(2).says("t/1.ans: the file is empty or holds no answer");
        folder.run("solve t --check").exits(2).says("t/1.ans: the file is empty");
    }
    folder.write("t/1.ans", "Case #1: 5\n");
    judge(&folder, "").exits(2).says("t/1.ans: it has only 1 answer for 2 cases");
}

#[test]
fn letter_case_is_ignored_on_request_and_hides_no_other_mistake() {
    verdict("echo CASE '#1:' 5 case '#2:' -1", "--ignore-case", "AC");
    assert_eq!(verdict("echo CASE '#1:' 5 case '#2:' 1", "--ignore-case", "WA")["case"], "2");

    let folder = Folder::with(&[("t/1.in", MINE[0]), ("t/2.in", "1 1 0 0\nS\n")]);
    folder.write("solution.sh", "grep -q O && echo 0 2 BLOCKS: 4 || echo NO LUCK!");
    judge(&folder, "--ignore-case").exits(1).says("1 AC, 1 WA").says("known mistake row-first");
}

#[test]
fn the_first_failure_comes_with_the_command_that_shrinks_it() {
    let folder = with_solution("exit 3");
    folder.write("t/0 a.in", MINE[0]);
    let run = judge(&folder, "--clock cpu --ignore-case").exits(1).says(
        "gridmill stress crafting-mines --from 't/0 a.in' --exec 'sh solution.sh' \
         --time-limit 1m --memory-limit 256M --clock cpu --ignore-case\n",
    );
    assert_eq!(run.stderr.matches("gridmill stress").count(), 1);
}

#[test]
fn a_program_gets_no_more_cases_at_once_than_the_contest_sends() {
    let maps = [MINE[0], MINE[0], "1 1 0 0\nS\n"].concat();
    let folder = Folder::with(&[("t/1.in", &maps), ("solution.sh", "echo 2 0 Blocks: 4")]);
    judge(&folder, "").exits(1).says("case 3: expected 'No luck!'");
    folder.write("t/1.in", MINE[0].repeat(3));
    judge(&folder, "").exits(0);

    folder.write("t/1.in", "51\n".to_owned() + &"1 2\nYx\n".repeat(51));
    folder
        .write("solution.sh", "read n; for i in $(seq $n | head -50); do echo Case \\#$i: 2; done");
    judge(&folder, "").exits(0);
}
