//! The small process that stands between gridmill and a program.

mod launch;
mod process_tree;
mod signals;
mod stack;
mod watch;

use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::process::ExitCode;
use std::{env, io};

use rustix::process::{Resource, Rlimit, setrlimit};

use super::os;
use super::protocol;
use signals::Signals;
use stack::StackLimit;
pub(crate) use stack::stack_warning;

/// If this process was started as a supervisor, does that job and returns the status to exit with.
///
/// Call it first in `main`, before there are threads or data.
pub(crate) fn serve_if_asked() -> Option<ExitCode> {
    let asked = env::args_os().nth(1)? == protocol::SUPERVISOR_FLAG;
    // Gridmill notices a failure by the closed socket, and there is nobody else to tell.
    asked.then(|| serve().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS))
}

fn serve() -> io::Result<()> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let signals = Signals::catch()?;
    os::adopt_orphans()?;
    // Programs inherit these limits. A thousand crashes should not leave a thousand core files.
    setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?;
    let stack_limit = StackLimit::inherited();

    loop {
        while !signals.wait(&socket, None)? {}
        let Some((request, streams)) = protocol::receive_request(&socket)? else { return Ok(()) };
        stack_limit.raise_for(request.limits.memory);
        protocol::send_reply(&socket, &watch::run(&request, streams, &socket, &signals))?;
    }
}
