//! Collects a program's two output streams as they come, in bounded memory.

use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::{AsFd, BorrowedFd};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{ioctl_fionread, retry_on_intr};

/// How many bytes are kept of standard error.
const STDERR_TAIL: usize = 2048;

pub(super) struct Capture {
    stdout: Pipe,
    stderr: Pipe,
    limit: usize,
}

/// What a program wrote.
pub(super) struct Output {
    pub stdout: Vec<u8>,
    pub stderr: String,
    /// Standard output went past its limit, and is cut there.
    pub overflowed: bool,
}

impl Capture {
    /// Keeps up to `limit` bytes of standard output.
    pub(super) fn new(limit: usize) -> io::Result<Self> {
        Ok(Self { stdout: Pipe::new()?, stderr: Pipe::new()?, limit })
    }

    /// The program's standard output and error.
    pub(super) fn writers(&self) -> [BorrowedFd<'_>; 2] {
        [self.stdout.writer.as_fd(), self.stderr.writer.as_fd()]
    }

    /// Reads until standard output overflows, or `done` is readable and the pipes are empty.
    ///
    /// The end of the pipes would be no sign: a program may close them early, or leave them open
    /// in a process that it put in the background.
    pub(super) fn read_until(&mut self, done: BorrowedFd<'_>) -> io::Result<Output> {
        loop {
            let sources = [self.stdout.reader.as_fd(), self.stderr.reader.as_fd(), done];
            let mut sources = sources.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
            retry_on_intr(|| poll(&mut sources, None))?;
            let [.., is_done] = sources.map(|source| !source.revents().is_empty());

            self.stdout.read_available()?;
            self.stderr.read_available()?;
            self.stderr.bytes.drain(..self.stderr.bytes.len().saturating_sub(STDERR_TAIL));

            let overflowed = self.stdout.bytes.len() > self.limit;
            if is_done || overflowed {
                let mut stdout = std::mem::take(&mut self.stdout.bytes);
                stdout.truncate(self.limit);
                let stderr = String::from_utf8_lossy(&self.stderr.bytes).into_owned();
                return Ok(Output { stdout, stderr, overflowed });
            }
        }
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
    use std::process::Command;

    use super::*;

    fn output_of(script: &str, limit: usize) -> Output {
        let mut capture = Capture::new(limit).unwrap();
        let [stdout, stderr] = capture.writers().map(|fd| fd.try_clone_to_owned().unwrap());
        // The shell alone holds this pipe, which therefore ends when the shell does.
        let (done, alive) = io::pipe().unwrap();
        let mut shell = (Command::new("sh").args(["-c", script]))
            .stdin(alive)
            .stdout(stdout)
            .stderr(stderr)
            .spawn()
            .unwrap();
        let output = capture.read_until(done.as_fd()).unwrap();
        shell.kill().unwrap();
        shell.wait().unwrap();
        output
    }

    #[test]
    fn takes_more_than_a_pipe_holds_from_both_streams() {
        let output = output_of("printf %300000s end >&2; printf %300000s end", usize::MAX);
        assert_eq!((output.stdout.len(), output.stderr.len()), (300_000, STDERR_TAIL));
        assert!(output.stdout.ends_with(b"end") && output.stderr.ends_with("end"));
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
        assert_eq!((output.stdout, output.stderr), (vec![0xFF], "\u{FFFD}".to_owned()));
    }
}
