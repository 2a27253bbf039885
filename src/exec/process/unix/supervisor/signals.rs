//! Turns signals into bytes on a socket, so that one `poll` waits for both signals and gridmill.

use std::io::{self, Read};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::retry_on_intr;
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::{flag, low_level::pipe};

use crate::exec::process::unix::sys;

pub(super) struct Signals {
    /// Gets a byte for each signal.
    wake_reader: UnixStream,
    terminated: Arc<AtomicBool>,
}

impl Signals {
    /// Catching a signal also resets it to its default action in the programs that we start, even
    /// if gridmill was started with the signal ignored.
    pub(super) fn catch() -> io::Result<Self> {
        let (wake_reader, wake_writer) = UnixStream::pair()?;
        let terminated = Arc::default();
        for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM] {
            flag::register(signal, Arc::clone(&terminated))?;
            pipe::register(signal, wake_writer.try_clone()?)?;
        }
        pipe::register(SIGCHLD, wake_writer)?;
        sys::unblock_signals();
        Ok(Self { wake_reader, terminated })
    }

    /// Sleeps until a child ends, `timeout` passes or `socket` is readable, and tells whether it
    /// is readable. Fails if this process was told to end, so that it can clean up first.
    pub(super) fn wait(&self, socket: &UnixStream, timeout: Option<&Timespec>) -> io::Result<bool> {
        let mut sources =
            [&self.wake_reader, socket].map(|source| PollFd::new(source, PollFlags::IN));
        retry_on_intr(|| poll(&mut sources, timeout))?;
        let [was_signalled, readable] = sources.map(|source| !source.revents().is_empty());
        if was_signalled {
            // Bytes left over only make the next wait short.
            let _count = (&self.wake_reader).read(&mut [0; 256])?;
        }
        if self.terminated.load(Ordering::SeqCst) {
            return Err(io::Error::other("a signal ended the process that supervises the program"));
        }
        Ok(readable)
    }
}
