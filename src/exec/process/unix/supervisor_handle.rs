//! Gridmill's connection to a supervisor, and the list of all supervisors.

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
use super::protocol::{self, ResourceUsage, RunFailure, StartRequest};
use super::suspension::SuspensionMeter;
use super::{os, start_failure};
use crate::support::sync::Locked;

static REGISTRY: Locked<Registry> = Locked::new(Registry { handles: Vec::new(), stopped: false });

/// Every supervisor that is alive, so that an interruption can stop them.
struct Registry {
    handles: Vec<Weak<SupervisorHandle>>,
    stopped: bool,
}

impl Registry {
    fn ensure_not_stopped(&self) -> Result<()> {
        ensure!(!self.stopped, "interrupted");
        Ok(())
    }
}

/// Ends every supervisor, and returns once they and their programs are gone.
pub(crate) fn stop_supervisors() {
    let handles: Vec<_> = {
        let mut registry = REGISTRY.lock();
        registry.stopped = true;
        registry.handles.iter().filter_map(Weak::upgrade).collect()
    };
    handles.iter().for_each(|handle| handle.close());
    handles.iter().for_each(|handle| handle.wait());
}

/// Fails after [`stop_supervisors`].
pub(super) fn ensure_not_stopped() -> Result<()> {
    REGISTRY.lock().ensure_not_stopped()
}

/// A supervisor, which ends when this is dropped.
pub(super) struct SupervisorHandle {
    socket: UnixStream,
    process: Locked<Child>,
}

impl SupervisorHandle {
    pub(super) fn start() -> Result<Arc<Self>> {
        let mut registry = REGISTRY.lock();
        registry.ensure_not_stopped()?;
        let handle = Arc::new(Self::spawn().context("cannot start a supervising process")?);
        registry.handles.retain(|handle| handle.strong_count() > 0);
        registry.handles.push(Arc::downgrade(&handle));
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
        Ok(Self { socket, process: Locked::new(process) })
    }

    /// Runs a program once. After an error or too much output, the supervisor cannot be used again.
    pub(super) fn run(
        &self,
        request: &StartRequest,
        stdin: &File,
        output_limit: usize,
    ) -> Result<(ResourceUsage, Output)> {
        let capture = Capture::new(output_limit).context("cannot make a pipe")?;
        let ([stdout, stderr], meter) = (capture.writers(), SuspensionMeter::start());
        protocol::send_request(&self.socket, request, [stdin.as_fd(), stdout, stderr])
            .map_err(lost)?;
        let output = capture.read_until(self.socket.as_fd(), meter);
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
