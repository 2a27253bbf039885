//! Jobs that are interrupted, suspended or cancelled.
//!
//! The tests and the programs wait for each other through pipes. Descriptor 9 is a pipe that every
//! descendant of gridmill inherits, so it reaches its end exactly when they are all gone.

use super::{RIGHT, verdict, with_solution};
use crate::support::{Folder, Run, column, rows};

/// Leaves a background process, an orphan and one in a session of its own, and never ends.
const DESCENDANTS: &str = "sleep 400 & (sleep 400 &)
if command -v setsid; then setsid sh -c 'sleep 400 &'; fi
echo started >&9; exec sleep 400";

/// Starts `judge` as the process `$job`. Once the program has written a line to descriptor 9, which
/// is then in `$line`, it runs `action`. It ends with the job's status when no descendant is left.
fn during_a_run(folder: &Folder, options: &str, action: &str) -> Run {
    folder.shell(&format!(
        "mkfifo pipe
        gridmill judge t --exec 'sh solution.sh' --csv v.csv {options} 9> pipe & job=$!
        exec 8< pipe; read line <&8
        {action}
        cat <&8; wait $job"
    ))
}

fn verdicts(folder: &Folder) -> String {
    column(&rows(&folder.read("v.csv")), "verdict").join(" ")
}

#[test]
fn no_descendant_outlives_the_time_limit() {
    let folder = with_solution(DESCENDANTS);
    during_a_run(&folder, "--time-limit 1s", "echo $line").exits(1).prints("started");
    assert_eq!(verdicts(&folder), "TLE");
}

#[test]
fn no_descendant_outlives_an_interruption_or_a_kill() {
    for (signal, number) in [("INT", 2), ("KILL", 9)] {
        let folder = with_solution(DESCENDANTS);
        during_a_run(&folder, "--time-limit 500s", &format!("kill -{signal} $job"))
            .exits(128 + number);
        assert_eq!(verdicts(&folder), "");
    }
}

/// Suspends the `processes` for longer than the program may run. On its first run the program waits
/// for that to begin, and then prints more than a pipe holds.
fn suspend(processes: &str) {
    let folder = with_solution(&format!(
        "mkdir first && {{ exec 7<> go; echo $$ $PPID >&9; read _ <&7; }}; printf %300000s; {RIGHT}"
    ));
    folder.shell("mkfifo go").exits(0);
    let action = format!("kill -STOP {processes}; echo > go; sleep 1.1; kill -CONT {processes}");
    let run = during_a_run(&folder, "--time-limit 1s", &action);
    assert_eq!((verdicts(&folder).as_str(), run.status), ("AC", 0), "{}", run.stderr);
}

#[test]
fn suspending_the_whole_job_is_no_time_out() {
    suspend("$job $line");
}

#[test]
fn suspending_only_gridmill_as_a_terminal_does_is_no_time_out() {
    suspend("$job");
}

#[test]
fn a_job_that_is_cancelled_from_the_deepest_process_up_records_no_crash() {
    let folder =
        with_solution(&format!("[ -e healthy ] || {{ echo $$ >&9; exec sleep 400; }}; {RIGHT}"));
    // The second line shows that gridmill has seen the program's end before its own signal comes.
    let cancel = "kill -TERM $line; read line <&8; kill -TERM $job";
    during_a_run(&folder, "--time-limit 500s", cancel).exits(128 + 15);
    assert_eq!(verdicts(&folder), "");
    folder.write("healthy", "");
    folder.run("judge t --exec 'sh solution.sh' --csv v.csv --time-limit 500s --resume").exits(0);
    assert_eq!(verdicts(&folder), "AC");
}

#[test]
fn only_a_signal_that_comes_every_time_is_a_crash() {
    verdict(&format!("mkdir first && kill -KILL $$; {RIGHT}"), "", "AC");
    verdict(&format!("mkdir first && exit 143; {RIGHT}"), "", "AC");
    assert_eq!(verdict("kill -TERM $$", "", "RE")["message"], "signal 15 (SIGTERM)");
}

#[test]
fn an_interrupted_checker_leaves_no_files() {
    let folder = with_solution(RIGHT);
    folder.write("check.sh", "dirname $1 >&9; exec sleep 400");
    let action =
        "[ -d $line ] && echo existed; kill -TERM $job; wait $job; [ -d $line ] || echo gone";
    let run = during_a_run(&folder, "--checker 'sh check.sh' --time-limit 60s", action);
    assert_eq!(run.stdout, "existed\ngone\n");
}
