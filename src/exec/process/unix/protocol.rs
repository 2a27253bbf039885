//! What gridmill and a supervisor say to each other.
//!
//! Gridmill sends a [`Job`] and gets [`Ready`]. Then, for each run, it sends the program's three
//! standard streams and gets a [`Reply`]. Hanging up ends the supervisor, and any run with it.

use std::io::{self, BufRead, BufReader, IoSlice, IoSliceMut, Write};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::io::{FdFlags, fcntl_setfd, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::exec::process::execution::{Crash, ResourceLimits};
use crate::exec::process::program::Program;

/// The argument that makes this executable a supervisor, with the socket as its standard input.
pub(super) const SUPERVISOR_FLAG: &str = "--internal-supervisor";

const STREAMS_SPACE: usize = rustix::cmsg_space!(ScmRights(3));

/// What a supervisor runs, all its life.
#[derive(Serialize, Deserialize)]
pub(super) struct Job {
    pub program: Program,
    pub limits: ResourceLimits,
}

/// A supervisor's greeting.
#[derive(Serialize, Deserialize)]
pub(super) struct Ready {
    pub warning: Option<String>,
}

/// How a run went, or why there is no telling.
pub(super) type Reply = Result<Report, String>;

/// The measurements of one run, sent once all its processes are gone.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Report {
    pub crash: Option<Crash>,
    pub wall: Duration,
    pub cpu: Duration,
    pub memory: u64,
    /// Too slow by more than a busy machine explains.
    pub hopeless: bool,
}

pub(super) fn send(mut socket: &UnixStream, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    socket.write_all(&line)
}

pub(super) fn receive<T: DeserializeOwned>(socket: &UnixStream) -> io::Result<T> {
    let mut line = Vec::new();
    // The two sides take lock, so the buffer cannot swallow a later message.
    if BufReader::new(socket).read_until(b'\n', &mut line)? == 0 {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(serde_json::from_slice(&line)?)
}

pub(super) fn send_streams(socket: &UnixStream, streams: [BorrowedFd<'_>; 3]) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); STREAMS_SPACE];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&streams));
    // Descriptors travel only along with some data.
    retry_on_intr(|| sendmsg(socket, &[IoSlice::new(&[0])], &mut control, SendFlags::empty()))?;
    Ok(())
}

/// `None` once the other side has hung up.
pub(super) fn receive_streams(socket: &UnixStream) -> io::Result<Option<[OwnedFd; 3]>> {
    let mut space = [MaybeUninit::uninit(); STREAMS_SPACE];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    retry_on_intr(|| {
        recvmsg(socket, &mut [IoSliceMut::new(&mut [0])], &mut control, RecvFlags::empty())
    })?;
    let Some(RecvAncillaryMessage::ScmRights(streams)) = control.drain().next() else {
        return Ok(None);
    };
    let streams: Vec<OwnedFd> = streams.collect();
    for stream in &streams {
        fcntl_setfd(stream, FdFlags::CLOEXEC)?;
    }
    Ok(streams.try_into().ok())
}

#[cfg(test)]
mod tests {
    use std::fs::File;
    use std::net::Shutdown;
    use std::os::fd::AsFd;

    use super::*;

    #[test]
    fn carries_the_largest_limits_and_any_argument() {
        let (near, far) = UnixStream::pair().unwrap();
        let limits = ResourceLimits { time: Duration::MAX, memory: u64::MAX };
        send(&near, &Job { program: "echo 'a\nb'".parse().unwrap(), limits }).unwrap();
        let job: Job = receive(&far).unwrap();
        assert_eq!(job.program.arguments, ["a\nb"]);
        assert_eq!((job.limits.time, job.limits.memory), (Duration::MAX, u64::MAX));
    }

    #[test]
    fn carries_streams_until_the_hang_up() {
        let (near, far) = UnixStream::pair().unwrap();
        let (reader, writer) = io::pipe().unwrap();
        send_streams(&near, [reader.as_fd(), writer.as_fd(), writer.as_fd()]).unwrap();
        near.shutdown(Shutdown::Write).unwrap();

        let [_, stdout, _] = receive_streams(&far).unwrap().unwrap();
        File::from(stdout).write_all(b"hello\n").unwrap();
        assert_eq!(BufReader::new(reader).lines().next().unwrap().unwrap(), "hello");
        assert!(receive_streams(&far).unwrap().is_none());
    }
}
