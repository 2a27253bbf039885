//! Gridmill's connection to a supervisor, over which it starts a program and collects its two
//! output streams in bounded memory.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read};
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use parking_lot::Mutex;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{ioctl_fionread, retry_on_intr};

use super::protocol::{self, ResourceUsage, RunFailure, StartRequest};
use super::suspension::{SuspensionMeter, TICK};
use super::{os, start_failure};
use crate::exec::program::OutputRule;
use crate::support::units::counted;

/// Every supervisor that is alive, or `None` once an interruption has stopped them.
static ALIVE: Mutex<Option<Vec<Weak<SupervisorHandle>>>> = Mutex::new(Some(Vec::new()));

/// Ends every supervisor, and returns once they and their programs are gone.
pub(crate) fn stop_supervisors() {
    let alive = ALIVE.lock().take().unwrap_or_default();
    let handles: Vec<_> = alive.iter().filter_map(Weak::upgrade).collect();
    handles.iter().for_each(|handle| handle.close());
    handles.iter().for_each(|handle| handle.wait());
}

/// Fails after [`stop_supervisors`].
pub(super) fn ensure_not_stopped() -> Result<()> {
    ensure!(ALIVE.lock().is_some(), "interrupted");
    Ok(())
}

/// A supervisor, which ends when this is dropped.
pub(super) struct SupervisorHandle {
    socket: UnixStream,
    process: Mutex<Child>,
}

impl SupervisorHandle {
    pub(super) fn start() -> Result<Arc<Self>> {
        let mut alive = ALIVE.lock();
        let alive = alive.as_mut().context("interrupted")?;
        let handle = Arc::new(Self::spawn().context("cannot start a supervising process")?);
        alive.retain(|handle| handle.strong_count() > 0);
        alive.push(Arc::downgrade(&handle));
        Ok(handle)
    }

    fn spawn() -> io::Result<Self> {
        let (socket, far_end) = UnixStream::pair()?;
        let process = Command::new(os::own_executable()?)
            .arg0("gridmill")
            .arg(protocol::SUPERVISOR_FLAG)
            .stdin(OwnedFd::from(far_end))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // It must outlive a signal to gridmill's whole group, to clean up after it.
            .process_group(0)
            .spawn()?;
        Ok(Self { socket, process: Mutex::new(process) })
    }

    /// Runs a program once. After an error or too much output, the supervisor cannot be used again.
    pub(super) fn run(
        &self,
        request: &StartRequest,
        stdin: &File,
        output_limit: usize,
    ) -> Result<(ResourceUsage, Output)> {
        let capture = Capture::new().context("cannot make a pipe")?;
        let [stdout, stderr] = capture.writers();
        protocol::send_request(&self.socket, request, [stdin.as_fd(), stdout, stderr])
            .map_err(lost)?;
        let rule = request.program.streams.output_rule;
        let output = capture.read_until(self.socket.as_fd(), output_limit, rule);
        let output = output.context("cannot read the program's output")?;
        if output.overflowed {
            self.close();
        }
        match protocol::receive(&self.socket).map_err(lost)? {
            Ok(measurement) => Ok((measurement, output)),
            Err(RunFailure::CannotStart { os_error, message }) => {
                Err(start_failure::explain(&request.program, os_error, message))
            }
            Err(RunFailure::Other(message)) => Err(anyhow!(message)),
        }
    }

    /// Tells the supervisor to kill what it is running, and to end.
    fn close(&self) {
        // This fails only if the supervisor is gone already.
        let _ = self.socket.shutdown(Shutdown::Write);
    }

    fn wait(&self) {
        // This fails only if the supervisor is gone already.
        let _ = self.process.lock().wait();
    }
}

impl Drop for SupervisorHandle {
    fn drop(&mut self) {
        self.close();
        self.wait();
    }
}

/// Keeps only the text of `error`. Otherwise a broken socket would be mistaken for a closed
/// standard output, on which gridmill exits quietly.
fn lost(error: io::Error) -> anyhow::Error {
    anyhow!("lost the process that supervises the program: {error}")
}

/// This many bytes are kept from the start of standard error, and as many from its end. That is
/// enough for the longest crash report that is common, a Java stack trace of 1,024 frames.
const STDERR_END: usize = 128 << 10;

struct Capture {
    stdout: Pipe,
    stderr: Pipe,
    suspension: SuspensionMeter,
    /// How many bytes were dropped from the middle of standard error.
    dropped: u64,
}

/// What a program wrote.
#[derive(Default)]
pub(super) struct Output {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// How many bytes count towards the limit.
    pub bytes: u64,
    /// The output went past its limit, and is cut there.
    pub is_cut: bool,
    /// It went past its limit, and that decides the verdict before the time does.
    pub overflowed: bool,
    /// For how long gridmill was suspended. A program blocks on a full pipe during that time.
    pub unattended: Duration,
}

impl Capture {
    fn new() -> io::Result<Self> {
        let suspension = SuspensionMeter::start();
        Ok(Self { stdout: Pipe::new()?, stderr: Pipe::new()?, suspension, dropped: 0 })
    }

    /// The program's standard output and error.
    fn writers(&self) -> [BorrowedFd<'_>; 2] {
        [self.stdout.writer.as_fd(), self.stderr.writer.as_fd()]
    }

    /// Reads until `rule` stops the program at its `limit`, or `done` is readable and the pipes
    /// are empty.
    ///
    /// Waiting for the pipes to close would not work: a program may close them early, or leave
    /// them open in a process that it put in the background.
    fn read_until(
        mut self,
        done: BorrowedFd<'_>,
        limit: usize,
        rule: OutputRule,
    ) -> io::Result<Output> {
        let mut is_cut = false;
        loop {
            let sources = [self.stdout.reader.as_fd(), self.stderr.reader.as_fd(), done];
            let mut sources = sources.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
            retry_on_intr(|| poll(&mut sources, Some(&TICK)))?;
            let unattended = self.suspension.tick(false);
            let [has_stdout, has_stderr, is_done] =
                sources.map(|source| !source.revents().is_empty());

            if has_stdout || is_done {
                self.stdout.read_available()?;
            }
            if has_stderr || is_done {
                self.stderr.read_available()?;
            }
            if self.stderr.bytes.len() > 4 * STDERR_END {
                self.drop_middle_of_stderr();
            }

            let mut bytes = self.stdout.bytes.len() as u64;
            if rule == OutputRule::StopCountingErrors {
                bytes += self.stderr.bytes.len() as u64 + self.dropped;
            }
            is_cut |= bytes > limit as u64;
            self.stdout.bytes.truncate(limit);
            let overflowed = is_cut && rule != OutputRule::CheckAtTheEnd;
            if is_done || overflowed {
                let stdout = std::mem::take(&mut self.stdout.bytes);
                let stderr = self.into_stderr();
                return Ok(Output { stdout, stderr, bytes, is_cut, overflowed, unattended });
            }
        }
    }

    fn drop_middle_of_stderr(&mut self) {
        let surplus = self.stderr.bytes.len().saturating_sub(2 * STDERR_END);
        if surplus > 0 {
            self.stderr.bytes.drain(STDERR_END..STDERR_END + surplus);
            self.dropped += surplus as u64;
        }
    }

    fn into_stderr(mut self) -> Vec<u8> {
        self.drop_middle_of_stderr();
        if self.dropped > 0 {
            let notice = format!("\n[gridmill left out {} here]\n", counted(self.dropped, "byte"));
            self.stderr.bytes.splice(STDERR_END..STDERR_END, notice.into_bytes());
        }
        self.stderr.bytes
    }
}

struct Pipe {
    reader: PipeReader,
    /// Held throughout, so that the reader wakes only for data.
    writer: PipeWriter,
    bytes: Vec<u8>,
}

impl Pipe {
    fn new() -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        Ok(Self { reader, writer, bytes: Vec::new() })
    }

    /// Takes what the pipe holds now, so it neither blocks nor chases an endless writer.
    fn read_available(&mut self) -> io::Result<()> {
        let available = ioctl_fionread(&self.reader)?;
        self.bytes.try_reserve(available as usize)?;
        (&self.reader).take(available).read_to_end(&mut self.bytes)?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn output_of(script: &str, limit: usize) -> Output {
        let capture = Capture::new().unwrap();
        let [stdout, stderr] = capture.writers().map(|fd| fd.try_clone_to_owned().unwrap());
        // The shell alone holds this pipe, which therefore ends when the shell does.
        let (done, alive) = io::pipe().unwrap();
        let mut shell = (Command::new("sh").args(["-c", script]))
            .stdin(alive)
            .stdout(stdout)
            .stderr(stderr)
            .spawn()
            .unwrap();
        let output = capture.read_until(done.as_fd(), limit, OutputRule::Stop).unwrap();
        shell.kill().unwrap();
        shell.wait().unwrap();
        output
    }

    #[test]
    fn takes_more_than_a_pipe_holds_from_both_streams() {
        let output = output_of("printf start%999995s end >&2; printf %300000s end", usize::MAX);
        assert!(output.stdout.len() == 300_000 && output.stdout.ends_with(b"end"));
        let stderr = String::from_utf8(output.stderr).unwrap();
        let lines: Vec<_> = stderr.lines().map(str::trim).collect();
        assert_eq!(lines, ["start", "[gridmill left out 737,856 bytes here]", "end"]);
    }

    #[test]
    fn overflows_only_past_the_limit() {
        assert!(!output_of("printf abc", 3).overflowed);
        assert!(output_of("printf abcd", 3).overflowed);
    }

    #[test]
    fn cuts_endless_output_off() {
        let output = output_of("while :; do echo y; done", 5);
        assert!(output.overflowed);
        assert_eq!(output.stdout, b"y\ny\ny");
    }

    #[test]
    fn takes_bytes_that_are_not_text() {
        let output = output_of(r"printf '\377'; printf '\377' >&2", 10);
        assert_eq!((output.stdout, output.stderr), (vec![0xFF], vec![0xFF]));
    }
}
