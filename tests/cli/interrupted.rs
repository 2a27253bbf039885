//! Real runs that are stopped by signals, or whose inputs change while they run.
//!
//! Nothing here depends on how fast a run is. A run is paused by a standard error that is full, and
//! is stopped in the middle of an input by turning that input into a pipe that delivers only part.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use crate::long_runs::{cases, tree, untimed};
use crate::support::{Folder, TIME_OUT, column, rows};

const SOLVE: &str = "solve t -j 1 --answers out --csv r.csv --resume";

/// More than one chunk of cases, and few enough bytes to fit into a pipe.
const CASES: usize = 1100;

/// A child process that is killed when the test ends.
struct Running {
    child: Child,
    stderr: UnixStream,
    /// The bytes that were put into its standard error to fill it.
    filler: u64,
}

impl Running {
    /// Starts `command` so that it blocks at its first message, until [`Self::release`].
    fn paused(mut command: Command) -> Self {
        let (stderr, mut theirs) = UnixStream::pair().unwrap();
        theirs.set_nonblocking(true).unwrap();
        let filler = std::iter::from_fn(|| theirs.write(&[0; 1024]).ok()).sum::<usize>() as u64;
        theirs.set_nonblocking(false).unwrap();
        stderr.set_read_timeout(Some(TIME_OUT)).unwrap();
        let child = command.stdin(Stdio::piped()).stderr(OwnedFd::from(theirs)).spawn().unwrap();
        Self { child, stderr, filler }
    }

    fn start(command: Command) -> Self {
        let mut running = Self::paused(command);
        running.release();
        running
    }

    fn release(&mut self) {
        self.stderr.read_exact(&mut vec![0; self.filler as usize]).unwrap();
    }

    fn wait_for_csv(&mut self, folder: &Folder, text: &str) {
        wait_until(|| {
            assert!(self.child.try_wait().unwrap().is_none(), "the run ended early");
            fs::read_to_string(folder.path("r.csv")).is_ok_and(|csv| csv.contains(text))
        });
    }

    /// Waits for the run to end. Returns its status and its messages.
    fn finish(mut self) -> (ExitStatus, String) {
        let mut said = String::new();
        self.stderr.read_to_string(&mut said).unwrap();
        wait_until(|| self.child.try_wait().unwrap().is_some());
        (self.child.wait().unwrap(), said)
    }

    fn stop(self, signal: Signal) -> String {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
        let (status, said) = self.finish();
        assert_eq!(status.signal(), Some(signal.as_raw()), "{said}");
        said
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn wait_until(mut is_done: impl FnMut() -> bool) {
    let began = Instant::now();
    while !is_done() {
        assert!(began.elapsed() < TIME_OUT, "timed out");
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// Six inputs, and the results of an uninterrupted run in `whole.csv` and `whole`. The even inputs
/// have a title, which draws a warning, and enough cases that the next input is not read with them.
fn corpus() -> Folder {
    let folder = Folder::new();
    for file in [0, 2, 4] {
        folder.write(format!("t/{file}.in"), format!("Title\n{}", cases(600)));
        folder.write(format!("t/{}.in", file + 1), cases(2 * CASES));
    }
    folder.run("solve t --answers whole --csv whole.csv").exits(0);
    folder
}

/// Runs [`SOLVE`] up to the warning of the even input `file`.
fn pause_at(folder: &Folder, file: usize) -> Running {
    let mut running = Running::paused(folder.command(SOLVE));
    running.wait_for_csv(folder, &format!("t/{file}.in,3,"));
    running
}

/// Runs [`SOLVE`] into the middle of the odd input `file`, and sends it `signal` there.
fn stop_within(folder: &Folder, file: usize, signal: Signal) -> String {
    let name = format!("t/{file}.in");
    let mut running = pause_at(folder, file - 1);
    folder.shell(&format!("mv {name} kept && mkfifo {name}")).exits(0);
    let mut pipe = File::options().read(true).write(true).open(folder.path(&name)).unwrap();
    running.release();
    pipe.write_all(cases(CASES).as_bytes()).unwrap();
    running.wait_for_csv(folder, &format!("{name},500,"));
    let said = running.stop(signal);
    fs::rename(folder.path("kept"), folder.path(&name)).unwrap();
    said
}

fn assert_resumes(folder: &Folder) {
    folder.run(SOLVE).exits(0).says("resumed after");
    assert!(untimed(folder, "r.csv") == untimed(folder, "whole.csv"));
    assert!(tree(folder, "out") == tree(folder, "whole"));
}

#[test]
fn a_run_that_is_killed_again_and_again_ends_with_the_same_results() {
    let folder = corpus();
    let answers = tree(&folder, "whole");
    for file in [1, 3, 5] {
        stop_within(&folder, file, Signal::KILL);
        let visible = tree(&folder, "out").into_iter().filter(|(name, _)| !name.starts_with('.'));
        assert!(visible.collect::<Vec<_>>() == answers[..file]);
    }
    assert_resumes(&folder);
}

#[test]
fn ctrl_c_leaves_whole_rows_and_files_and_says_how_to_go_on() {
    let folder = corpus();
    let answers = tree(&folder, "whole");
    for (file, signal) in [(1, Signal::INT), (3, Signal::TERM)] {
        let said = stop_within(&folder, file, signal);
        assert!(said.contains("the same command with --resume goes on"), "{said}");
        assert!(folder.read("r.csv").ends_with('\n'));
        assert!(untimed(&folder, "whole.csv").starts_with(&untimed(&folder, "r.csv")));
        assert!(tree(&folder, "out") == answers[..file]);
    }
    assert_resumes(&folder);
}

#[test]
fn the_fingerprint_is_of_the_bytes_that_were_solved() {
    let folder = corpus();
    let original = folder.read("t/3.in");
    let mut running = pause_at(&folder, 0);
    folder.write("t/3.in", cases(49));
    running.release();
    assert!(running.finish().0.success());

    folder.run(SOLVE).exits(0).says("resumed after");
    folder.write("t/3.in", original);
    folder.run(SOLVE).exits(0).says("5 files unchanged, 0 added, 1 changed");
    assert_resumes(&folder);
}

#[test]
fn after_a_kill_no_row_is_kept_whose_input_has_changed() {
    let folder = corpus();
    stop_within(&folder, 1, Signal::KILL);
    stop_within(&folder, 3, Signal::KILL);
    for name in ["t/1.in", "t/3.in"] {
        folder.write(name, folder.read(name).replacen("Y.x", "Y#x", 1));
    }
    folder.run("solve t --answers whole --csv whole.csv").exits(0);
    folder.run(SOLVE).exits(0).says("2 files unchanged, 2 added, 2 changed");
    assert_resumes(&folder);
}

#[test]
fn an_unfinished_input_may_change_behind_its_rows() {
    let folder = corpus();
    stop_within(&folder, 1, Signal::KILL);
    folder.write("t/1.in", cases(2 * CASES + 1));
    folder.run("solve t --answers whole --csv whole.csv").exits(0);
    folder.run(SOLVE).exits(0).says("2 files unchanged, 4 added, 0 changed");
    assert_resumes(&folder);
}

#[test]
fn a_kill_while_a_csv_is_brought_up_to_date_loses_neither_old_rows_nor_new_ones() {
    let folder = corpus();
    folder.shell("mkdir later && mv t/0.in t/1.in later").exits(0);
    folder.run(SOLVE).exits(0);
    folder.shell("mv later/* t").exits(0);
    stop_within(&folder, 1, Signal::KILL);
    let csv = folder.read("r.csv");
    let before = rows(&csv[..=csv.rfind('\n').unwrap()]);
    assert!(before.len() > 4 * CASES + 500);
    assert_resumes(&folder);
    // The timings show that no row was made twice.
    let after = rows(&folder.read("r.csv"));
    assert!(before.iter().step_by(97).all(|row| after.contains(row)));
}

#[test]
fn rows_do_not_wait_for_more_input_and_ctrl_c_promises_no_resuming_of_a_pipe() {
    for csv in ["r.csv", "-"] {
        let folder = Folder::new();
        let mut command = folder.command(&format!("solve --csv {csv}"));
        command.stdout(File::create(folder.path("r.csv")).unwrap());
        let mut running = Running::start(command);
        running.child.stdin.as_mut().unwrap().write_all(cases(20).as_bytes()).unwrap();
        running.wait_for_csv(&folder, "<stdin>,2,");
        let said = running.stop(Signal::INT);
        assert!(said.contains("whole rows") && said.contains("cannot be resumed"), "{said}");
        assert_eq!(rows(&folder.read("r.csv"))[1]["answer"], "3");
    }
}

#[test]
fn two_runs_cannot_write_one_csv() {
    let folder = Folder::with(&[("a.in", &cases(1))]);
    let mut first = Running::start(folder.command("solve --csv r.csv"));
    first.wait_for_csv(&folder, "file,case,");
    folder.run("solve a.in --csv r.csv").exits(2).says("another run is writing r.csv");
    first.child.stdin.take().unwrap().write_all(cases(3).as_bytes()).unwrap();
    assert!(first.finish().0.success());
    assert_eq!(rows(&folder.read("r.csv")).len(), 3);
}

/// An SMB mount refuses writes to a file that has a shared lock.
#[test]
fn a_draft_is_written_under_an_exclusive_lock() {
    let folder = Folder::new();
    fs::create_dir(folder.path("o")).unwrap();
    let mut running = Running::start(folder.command("solve --answers o"));
    running.child.stdin.as_mut().unwrap().write_all(cases(3000).as_bytes()).unwrap();
    let draft = || Some(folder.path("o").join(folder.files("o").pop()?));
    wait_until(|| draft().is_some_and(|path| path.metadata().unwrap().len() > 0));
    let locked = File::open(draft().unwrap()).unwrap().try_lock_shared();
    assert!(matches!(locked, Err(fs::TryLockError::WouldBlock)));
}

#[test]
fn ctrl_c_keeps_the_rounds_that_bench_has_finished() {
    // The warm-up and three rounds are over when the program is started for the fifth time.
    let script = "echo >> runs; [ $(wc -l < runs) -lt 5 ] || { touch waits; sleep 600; }; cat";
    let folder = Folder::with(&[("a.in", "1\n"), ("a.ans", "1\n"), ("p.sh", script)]);
    let line = "bench a.in --raw --exec 'sh ./p.sh' --time 1h --time-limit 1h --csv r.csv";
    let mut command = folder.command(line);
    command.stdout(File::create(folder.path("table")).unwrap());
    let running = Running::start(command);
    wait_until(|| folder.path("waits").exists());
    let said = running.stop(Signal::INT);
    assert!(said.contains("interrupted") && !said.contains("failed"), "{said}");
    assert_eq!(column(&rows(&folder.read("r.csv")), "round"), ["1", "2", "3"]);
    assert!(folder.read("table").contains("median time per case"));
}

#[test]
fn the_run_file_stays_valid_json_while_a_long_first_input_gets_its_rows() {
    let folder = Folder::with(&[("a.in", &cases(30_000))]);
    folder.shell("ulimit -f 1200; gridmill solve a.in --csv r.csv").exits(2).says("too large");
    let run: serde_json::Value = serde_json::from_str(&folder.read("r.csv.json")).unwrap();
    assert!(run["hashes"].as_array().unwrap().len() > 1);
}
