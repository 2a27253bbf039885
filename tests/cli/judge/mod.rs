//! `judge`, with real child processes.

use std::process::Stdio;
use std::time::Duration;

use crate::support::{BOMBS, Folder, GRIDMILL, MINE, Row, Run, column, rows};

/// Prints the answers of [`BOMBS`].
const RIGHT: &str = "printf 'Case #1: 5\\nCase #2: -1\\n'";

/// A folder with one test, and `script` as `solution.sh`.
fn with_solution(script: &str) -> Folder {
    Folder::with(&[("t/1.in", BOMBS[0]), ("t/1.ans", BOMBS[1]), ("solution.sh", script)])
}

fn judge(folder: &Folder, options: &str) -> Run {
    folder.run(&format!("judge t --exec 'sh solution.sh' --csv - {options}"))
}

/// The row of `script`, which gets `verdict`. Time is no object unless `options` say so.
#[track_caller]
fn verdict(script: &str, options: &str, verdict: &str) -> Row {
    let patience = if options.contains("--time-limit") { "" } else { "--time-limit 60s" };
    let run = judge(&with_solution(script), &format!("{options} {patience}"));
    let row = run.exits(i32::from(verdict != "AC")).rows().remove(0);
    assert_eq!(row["verdict"], verdict, "{row:?}");
    row
}

fn number(row: &Row, name: &str) -> u64 {
    row[name].parse().unwrap()
}

/// Whether any process whose id is a line of `file` still runs, after they have had time to end.
fn any_survives(folder: &Folder, file: &str) -> bool {
    let script = format!("for id in $(cat {file}); do kill -0 $id && exit 0; done; exit 1");
    (0..100).all(|_| {
        std::thread::sleep(Duration::from_millis(50));
        folder.shell(&script).status == 0
    })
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
    assert!(!run.says(&format!("WA: t/1.in: {complaint}")).stderr.contains("known mistake"));
}

#[test]
fn a_wrong_answer_file_is_suspected_and_the_program_is_not() {
    let folder = with_solution(RIGHT);
    folder.write("t/1.ans", "Case #1: 4\nCase #2: -1\n");
    assert!(
        !judge(&folder, "").exits(1).says("check the answer file").stderr.contains("known mistake")
    );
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
fn a_crash_is_named_with_its_last_words() {
    assert_eq!(
        verdict("echo oh no >&2; exit 3", "", "RE")["message"],
        "exit status 3; it said: oh no"
    );
    assert!(verdict(&format!("{RIGHT}; kill -SEGV $$"), "", "RE")["message"].contains("SIGSEGV"));
}

/// Starts sleepers in the background, as orphans and in a session of their own, and then waits.
const BROOD: &str = "sleep 300 & echo $! >> ids
(sleep 300 & echo $! >> ids)
if command -v setsid; then setsid sh -c 'echo $$ >> ids; exec sleep 300' & fi
echo $$ >> ids; sleep 0.1; touch ready; exec sleep 300";

#[test]
fn no_descendant_outlives_the_time_limit() {
    let folder = with_solution(BROOD);
    let row = judge(&folder, "--time-limit 500ms").exits(1).rows().remove(0);
    assert_eq!(row["verdict"], "TLE");
    assert!(folder.read("ids").lines().count() >= 3 && !any_survives(&folder, "ids"));
}

#[test]
fn no_descendant_outlives_an_interruption_or_a_kill() {
    for signal in ["INT", "KILL"] {
        let folder = with_solution(BROOD);
        let mut command = folder.command("judge t --exec 'sh solution.sh' --time-limit 200s");
        let mut judge = command.stderr(Stdio::null()).spawn().unwrap();
        while !folder.path("ready").exists() {
            std::thread::sleep(Duration::from_millis(10));
        }
        folder.shell(&format!("kill -{signal} {}", judge.id())).exits(0);
        assert_eq!(judge.wait().unwrap().code(), None);
        assert!(!any_survives(&folder, "ids"), "{signal}");
    }
}

#[test]
fn endless_output_is_cut_off() {
    verdict("yes", "", "OLE");
    verdict("yes >&2", "--time-limit 300ms", "TLE");
    let row = verdict("yes | head -c 50000000 >&2; exit 1", "", "RE");
    assert!(row["message"].len() < 300);
}

#[test]
fn peak_memory_is_the_programs_own() {
    // Judging this file takes gridmill itself more than the limit.
    let folder = with_solution("echo No luck!");
    folder.shell("gridmill gen crafting-mines --family open --size 8000x5000 --targets 0 > t/1.in; rm t/1.ans").exits(0);
    folder.write("t/2.in", "1 1 0 0\nS\n");
    let rows = judge(&folder, "--memory-limit 16M --time-limit 60s -j 1").exits(0).rows();
    assert!(rows.iter().all(|row| number(row, "memory_bytes") < 16 << 20));
}

#[test]
fn only_touched_memory_counts() {
    // dd reserves a whole block, and touches only what it reads.
    verdict(
        &format!("dd bs=1024k count=1 > /dev/null; dd bs=1048576k < /dev/null; {RIGHT}"),
        "--memory-limit 32M",
        "AC",
    );
    let touching = format!("dd bs=65536k count=1 < /dev/zero > /dev/null; {RIGHT}");
    assert!(number(&verdict(&touching, "--memory-limit 32M", "MLE"), "memory_bytes") > 32 << 20);
    let runaway = verdict("x=y; while :; do x=$x$x; done", "--memory-limit 32M", "MLE");
    assert!(number(&runaway, "memory_bytes") < 1 << 30);
}

#[test]
fn finishing_just_past_the_limit_is_too_late() {
    let row = verdict(&format!("{RIGHT}; sleep 0.21"), "--time-limit 200ms", "TLE");
    assert!(number(&row, "wall_ns") > 200_000_000);
}

#[test]
fn a_borderline_time_under_load_is_taken_again_alone() {
    // The first of the two runs is a little too slow, and no later one is.
    let folder =
        with_solution(&format!("echo >> runs; mkdir slow && sleep 4.1 || sleep 0.5; {RIGHT}"));
    folder.write("t/2.in", BOMBS[0]);
    assert_eq!(
        column(&judge(&folder, "--time-limit 4s -j 2").exits(0).rows(), "verdict"),
        ["AC", "AC"]
    );
    assert_eq!(folder.read("runs").lines().count(), 3);
}

#[test]
#[cfg(target_os = "linux")]
fn the_stack_limit_is_raised_or_there_is_one_warning() {
    let folder = with_solution(&format!("ulimit -s > stack; {RIGHT}"));
    folder.write("t/2.in", BOMBS[0]);
    let command = "gridmill judge t --exec 'sh solution.sh' -j 2 --memory-limit 32M";
    let is_forbidden = folder.shell("ulimit -S -s 32768").status != 0;
    folder.shell(&format!("ulimit -S -s 4096; {command}")).exits(0);
    assert!(is_forbidden || folder.read("stack") == "32768\n");

    let run = folder.shell(&format!("ulimit -s 4096; {command}")).exits(0);
    let was_raised = folder.read("stack") == "32768\n";
    assert_eq!(run.stderr.matches("warning").count(), usize::from(!was_raised));
}

#[test]
fn a_program_that_cannot_start_is_one_error() {
    let folder = with_solution("");
    (2..30).for_each(|number| folder.write(format!("t/{number}.in"), BOMBS[0]));
    for program in ["./nope", "nope", "./solution.sh", "./t"] {
        let run = folder.run(&format!("judge t --exec {program}")).exits(2).says(program);
        assert_eq!(run.stderr.lines().count(), 1, "{}", run.stderr);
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
    judge().says("known mistake capital-luck: it prints 'No Luck!'");

    // Here the mistake would have shown, and does not.
    folder.write("samples/quiet.in", "1 1 0 0\nS\n");
    folder.write("loud.sh", "cat > $$; grep -q '^1 1 0 0' $$ && echo No luck! || gridmill solve -q $$ | sed s/luck/Luck/");
    assert!(!judge().stderr.contains("known mistake"));
}

#[test]
fn shards_and_resumed_runs_give_the_rows_of_a_plain_run() {
    let folder = with_solution(&format!("echo >> runs; {RIGHT}"));
    (2..=9).for_each(|number| {
        folder.write(format!("t/{number}.in"), [BOMBS[0], MINE[0], "?"][number % 3])
    });
    let judge = |options: &str| folder.run(&format!("judge t --exec 'sh solution.sh' {options}"));
    let outcomes = |name| {
        let rows = rows(&folder.read(name));
        rows.iter()
            .map(|row| ["file", "verdict", "message"].map(|name| row[name].clone()))
            .collect::<Vec<_>>()
    };
    judge("--csv plain.csv").exits(2);
    for shard in [1, 2] {
        judge(&format!("--shard {shard}/2 --csv {shard}.csv"));
    }
    folder.run("merge 2.csv 1.csv --csv merged.csv").exits(0);
    assert_eq!(outcomes("merged.csv"), outcomes("plain.csv"));

    let (whole, plain) = (folder.read("plain.csv"), outcomes("plain.csv"));
    for length in (0..whole.len()).step_by(47) {
        folder.write("plain.csv", &whole[..length]);
        judge("--csv plain.csv --resume").exits(2).says("9 files: 4 AC, 2 WA, 3 invalid");
        assert_eq!(outcomes("plain.csv"), plain);
    }
    folder.write("runs", "");
    judge("--csv plain.csv --resume").says("resumed after 9 rows");
    assert_eq!(folder.read("runs"), "");
    judge("--csv plain.csv --resume --time-limit 3s").exits(2).says("--time-limit");
}
