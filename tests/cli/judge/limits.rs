//! The limits on time, memory, output and the stack.
//!
//! Where a program sleeps, the sleep is what is being measured. It only has to last at least as
//! long as it should, so load on the machine cannot change the outcome.

use super::{RIGHT, judge, number, verdict, with_solution};
use crate::support::BOMBS;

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
    let row = verdict(&format!("{RIGHT}; exec sleep 0.21"), "--time-limit 200ms", "TLE");
    assert!(number(&row, "wall_ns") > 200_000_000);
}

#[test]
#[cfg(target_os = "linux")]
fn the_stack_limit_is_raised_or_there_is_one_warning() {
    let folder = with_solution(&format!("ulimit -s > stack; {RIGHT}"));
    folder.write("t/2.in", BOMBS[0]);
    let command =
        "gridmill judge t --exec 'sh solution.sh' -j 2 --memory-limit 32M --time-limit 60s";
    let is_forbidden = folder.shell("ulimit -S -s 32768").status != 0;
    folder.shell(&format!("ulimit -S -s 4096; {command}")).exits(0);
    assert!(is_forbidden || folder.read("stack") == "32768\n");

    let run = folder.shell(&format!("ulimit -s 4096; {command}")).exits(0);
    let was_raised = folder.read("stack") == "32768\n";
    assert_eq!(run.stderr.matches("warning").count(), usize::from(!was_raised));
}

#[test]
fn the_cpu_clock_counts_work_and_not_sleep() {
    let row = verdict(&format!("sleep 0.6; {RIGHT}"), "--clock cpu --time-limit 500ms", "AC");
    assert!(number(&row, "wall_ns") > 600_000_000);
    let in_a_child = "sh -c 'while :; do :; done'; exit";
    let row = verdict(in_a_child, "--clock cpu --time-limit 100ms", "TLE");
    assert_eq!(row["message"], "past the CPU time limit of 100 ms");
    assert!(number(&row, "cpu_ns") > 100_000_000);
}

#[test]
fn the_cpu_clock_does_not_wait_for_ever() {
    let row = verdict("exec sleep 400", "--clock cpu --time-limit 500ms", "TLE");
    assert!(row["message"].contains("mostly asleep or blocked"), "{row:?}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_time_out_on_a_crowded_core_says_that_it_waited() {
    let folder = with_solution("while :; do :; done");
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let (_, allowed) = status.split_once("Cpus_allowed_list:").unwrap();
    let core = allowed.trim_start().split(|c: char| !c.is_ascii_digit()).next().unwrap();
    let run = folder.shell(&format!(
        "for _ in 1 2 3 4; do taskset -c {core} sh -c 'until [ -e over ]; do :; done' & done
        taskset -c {core} gridmill judge t --exec 'sh solution.sh' --time-limit 200ms
        status=$?; touch over; wait; exit $status"
    ));
    // On a machine that is very busy besides, the program cannot even use up its time.
    let (status, outcome) = if run.status == 2 { (2, "gets no verdict") } else { (1, "TLE") };
    run.exits(status).says(outcome).says("waiting for a core");
}

#[test]
fn many_jobs_get_the_open_files_that_they_need() {
    // No run ends before all have begun.
    let wait = "touch at.$$; until set -- at.*; [ $# -ge 16 ]; do sleep 0.1; done";
    let folder = with_solution(&format!("{wait}; {RIGHT}"));
    (2..=16).for_each(|file| folder.write(format!("t/{file}.in"), BOMBS[0]));
    let judge = "gridmill judge t --exec 'sh solution.sh' -j 16 --time-limit 60s";
    folder.shell(&format!("ulimit -S -n 40; {judge}")).exits(0).says("16 AC");
}

#[test]
#[cfg(target_os = "linux")]
fn the_core_limit_is_the_one_that_also_stops_a_piped_dump() {
    let folder = with_solution(&format!("grep core /proc/self/limits > core; {RIGHT}"));
    judge(&folder, "").exits(0);
    // Nothing can raise a hard limit of 0.
    let limit = if folder.shell("ulimit -H -c").stdout == "0\n" { "0" } else { "1" };
    assert_eq!(folder.read("core").split_whitespace().nth(4), Some(limit));
}
