//! Gridmill's hold on a supervisor, and the list of them all.

use std::fs::File;
use std::io;
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Weak};

use anyhow::{Context, Result, anyhow, ensure};

use super::capture::{Capture, Output};
use super::os;
use super::protocol::{self, Job, Ready, Reply, Report};
use crate::support::sync::Locked;

static ALL: Locked<Roll> = Locked::new(Roll { links: Vec::new(), stopped: false });

struct Roll {
    links: Vec<Weak<Link>>,
    stopped: bool,
}

impl Roll {
    fn ensure_open(&self) -> Result<()> {
        ensure!(!self.stopped, "interrupted");
        Ok(())
    }
}

/// Kills every running program with its descendants, and returns once they are gone.
/// Current and later runs fail.
pub(crate) fn stop_all() {
    let links: Vec<_> = {
        let mut all = ALL.lock();
        all.stopped = true;
        all.links.iter().filter_map(Weak::upgrade).collect()
    };
    links.iter().for_each(|link| link.hang_up());
    links.iter().for_each(|link| link.wait());
}

/// Fails after [`stop_all`].
pub(super) fn ensure_not_stopped() -> Result<()> {
    ALL.lock().ensure_open()
}

/// A supervisor, which ends when this is dropped.
pub(super) struct Link {
    socket: UnixStream,
    supervisor: Locked<Child>,
}

impl Link {
    pub(super) fn start(job: &Job) -> Result<(Arc<Self>, Ready)> {
        let link = {
            let mut all = ALL.lock();
            all.ensure_open()?;
            let link = Arc::new(Self::spawn().context("cannot start a supervising process")?);
            all.links.retain(|link| link.strong_count() > 0);
            all.links.push(Arc::downgrade(&link));
            link
        };
        protocol::send(&link.socket, job).map_err(lost)?;
        let ready = protocol::receive(&link.socket).map_err(lost)?;
        Ok((link, ready))
    }

    fn spawn() -> io::Result<Self> {
        let (socket, far_end) = UnixStream::pair()?;
        let supervisor = Command::new(os::own_executable()?)
            .arg0("gridmill")
            .arg(protocol::SUPERVISOR_FLAG)
            .stdin(OwnedFd::from(far_end))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // It must outlive a signal to gridmill's whole group, to clean up after it.
            .process_group(0)
            .spawn()?;
        Ok(Self { socket, supervisor: Locked::new(supervisor) })
    }

    /// Runs the program once. An error or an overflow uses the supervisor up.
    pub(super) fn run(&self, stdin: &File, output_limit: usize) -> Result<(Report, Output)> {
        let mut capture = Capture::new(output_limit).context("cannot make a pipe")?;
        let [stdout, stderr] = capture.writers();
        protocol::send_streams(&self.socket, [stdin.as_fd(), stdout, stderr]).map_err(lost)?;
        let output =
            capture.read_until(self.socket.as_fd()).context("cannot read the program's output")?;
        if output.overflowed {
            self.hang_up();
        }
        let reply: Reply = protocol::receive(&self.socket).map_err(lost)?;
        Ok((reply.map_err(anyhow::Error::msg)?, output))
    }

    fn hang_up(&self) {
        // It fails only if the supervisor is gone already.
        let _ = self.socket.shutdown(Shutdown::Write);
    }

    fn wait(&self) {
        // Likewise.
        let _ = self.supervisor.lock().wait();
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.hang_up();
        self.wait();
    }
}

/// Keeps only the text of `error`, lest a broken socket be taken for gridmill's own closed output.
fn lost(error: io::Error) -> anyhow::Error {
    anyhow!("lost the process that supervises the program: {error}")
}
