//! Real runs, stopped by signals.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::long_runs::{cases, tree, untimed};
use crate::support::{Folder, rows};

const SOLVE: &str = "solve t -j 2 --answers out --csv r.csv";

/// A folder with the results of an uninterrupted run in `whole.csv` and `whole`.
fn long_corpus() -> Folder {
    let folder = Folder::new();
    // Few rows, but each takes a while.
    let slow = format!("1 17\n{0}Y{0}\n", "x.".repeat(4));
    (0..8).for_each(|file| folder.write(format!("t/{file}.in"), (cases(1) + &slow).repeat(1500)));
    folder.run("solve t --answers whole --csv whole.csv").exits(0);
    folder
}

fn start(mut command: Command) -> Child {
    command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn csv_length(folder: &Folder) -> u64 {
    fs::metadata(folder.path("r.csv")).map_or(0, |found| found.len())
}

/// Whether `child` still runs when `r.csv` is longer than `length`.
fn outlives(child: &mut Child, folder: &Folder, length: u64) -> bool {
    while child.try_wait().unwrap().is_none() {
        if csv_length(folder) > length {
            return true;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    false
}

/// Sends `signal` once `r.csv` is longer than `length`. Returns the last words, if it ended the run.
fn stop(mut child: Child, folder: &Folder, length: u64, signal: Signal) -> Option<String> {
    let _held_open = child.stdin.take();
    if outlives(&mut child, folder, length) {
        kill_process(Pid::from_child(&child), signal).unwrap();
    }
    let output = child.wait_with_output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    let was_stopped = output.status.signal() == Some(signal.as_raw());
    assert!(was_stopped || output.status.success(), "{said}");
    was_stopped.then_some(said)
}

fn assert_resumes(folder: &Folder) {
    folder.run(&format!("{SOLVE} --resume")).exits(0).says("resumed after");
    assert!(untimed(folder, "r.csv") == untimed(folder, "whole.csv"));
    assert!(tree(folder, "out") == tree(folder, "whole"));
}

#[test]
fn a_run_that_is_killed_again_and_again_ends_with_the_same_results() {
    let folder = long_corpus();
    let answers = tree(&folder, "whole");
    let mut kills = 0;
    fs::create_dir(folder.path("out")).unwrap();
    for progress in [0, 1, 100_000].repeat(3) {
        let length = csv_length(&folder) + progress;
        let child = start(folder.command(&format!("{SOLVE} --resume")));
        kills += usize::from(stop(child, &folder, length, Signal::KILL).is_some());
        let mut visible =
            tree(&folder, "out").into_iter().filter(|(name, _)| !name.starts_with('.'));
        assert!(visible.all(|file| answers.contains(&file)));
    }
    assert!(kills > 0);
    assert_resumes(&folder);
}

#[test]
fn ctrl_c_leaves_whole_rows_and_files_and_says_how_to_go_on() {
    let folder = long_corpus();
    let answers = tree(&folder, "whole");
    for signal in [Signal::INT, Signal::TERM] {
        // On a busy machine, a run can be over before the signal is sent.
        let attempt = |_| {
            folder.write("r.csv", "");
            stop(start(folder.command(SOLVE)), &folder, 1000, signal)
        };
        let said = (0..20).find_map(attempt).unwrap();
        assert!(said.contains("the same command with --resume goes on"), "{said}");
        assert!(folder.read("r.csv").ends_with('\n'));
        assert!(untimed(&folder, "whole.csv").starts_with(&untimed(&folder, "r.csv")));
        assert!(tree(&folder, "out").iter().all(|file| answers.contains(file)));
        assert_resumes(&folder);
    }
}

#[test]
fn rows_do_not_wait_for_more_input_and_ctrl_c_promises_no_resuming_of_a_pipe() {
    for csv in ["r.csv", "-"] {
        let folder = Folder::new();
        let mut command = folder.command(&format!("solve --csv {csv}"));
        command.stdout(File::create(folder.path("r.csv")).unwrap());
        let mut child = start(command);
        child.stdin.as_mut().unwrap().write_all(cases(20).as_bytes()).unwrap();
        let said = stop(child, &folder, 200, Signal::INT).unwrap();
        assert!(said.contains("whole rows") && said.contains("cannot be resumed"), "{said}");
        assert_eq!(rows(&folder.read("r.csv"))[1]["answer"], "3");
    }
}

#[test]
fn two_runs_cannot_write_one_csv() {
    let folder = Folder::with(&[("a.in", &cases(1))]);
    let mut first = start(folder.command("solve --csv r.csv"));
    assert!(outlives(&mut first, &folder, 0));
    folder.run("solve a.in --csv r.csv").exits(2).says("another run is writing r.csv");
    first.stdin.take().unwrap().write_all(cases(3).as_bytes()).unwrap();
    assert!(first.wait_with_output().unwrap().status.success());
    assert_eq!(rows(&folder.read("r.csv")).len(), 3);
}
