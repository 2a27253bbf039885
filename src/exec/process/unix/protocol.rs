//! The messages between gridmill and a supervisor.
//!
//! For each run, gridmill sends a [`StartRequest`] with the program's three standard streams, and
//! gets a [`Reply`]. Closing the socket ends the supervisor, and any run with it.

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

use crate::exec::process::execution::{Crash, MemoryCause, ResourceLimits};
use crate::exec::program::Program;

/// The argument that makes this executable a supervisor, with the socket as its standard input.
pub(super) const SUPERVISOR_FLAG: &str = "--internal-supervisor";

const STREAMS_SPACE: usize = rustix::cmsg_space!(ScmRights(3));

#[derive(Serialize, Deserialize)]
pub(super) struct StartRequest {
    pub program: Program,
    pub limits: ResourceLimits,
}

pub(super) type Reply = Result<ResourceUsage, RunFailure>;

/// Why a run could not be measured.
#[derive(Serialize, Deserialize)]
pub(super) enum RunFailure {
    CannotStart { os_error: Option<i32>, message: String },
    Other(String),
}

/// The figures of one run, sent once all its processes are gone.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct ResourceUsage {
    pub crash: Option<Crash>,
    pub wall: Duration,
    pub cpu: Duration,
    pub memory: u64,
    /// The part of the wall time that was spent waiting for a core.
    pub waited: Duration,
    /// The part of the wall time for which the program or the supervisor was suspended.
    pub suspended: Duration,
    pub time_out: Option<TimeOut>,
    /// What held the memory, if the program was killed for using too much.
    pub memory_cause: Option<MemoryCause>,
}

/// Why the supervisor killed a program for taking too long.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum TimeOut {
    /// It would have been too slow on an idle machine as well.
    TooSlow,
    /// It got so little of a core that we gave up waiting.
    Starved,
}

pub(super) fn send_reply(mut socket: &UnixStream, reply: &Reply) -> io::Result<()> {
    let mut line = serde_json::to_vec(reply)?;
    line.push(b'\n');
    socket.write_all(&line)
}

/// Reads one line of JSON.
pub(super) fn receive<T: DeserializeOwned>(socket: &UnixStream) -> io::Result<T> {
    let mut line = Vec::new();
    // The two sides take turns, so the buffer cannot swallow a later message.
    if BufReader::new(socket).read_until(b'\n', &mut line)? == 0 {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(serde_json::from_slice(&line)?)
}

pub(super) fn send_request(
    mut socket: &UnixStream,
    request: &StartRequest,
    streams: [BorrowedFd<'_>; 3],
) -> io::Result<()> {
    // Descriptors can only be sent along with data. The other side gets them with the first byte.
    let mut line = vec![0];
    serde_json::to_writer(&mut line, request)?;
    line.push(b'\n');
    let mut space = [MaybeUninit::uninit(); STREAMS_SPACE];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&streams));
    let data = [IoSlice::new(&line)];
    let sent = retry_on_intr(|| sendmsg(socket, &data, &mut control, SendFlags::empty()))?;
    socket.write_all(&line[sent..])
}

/// Returns `None` once the other side has closed the socket.
pub(super) fn receive_request(
    socket: &UnixStream,
) -> io::Result<Option<(StartRequest, [OwnedFd; 3])>> {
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
    let Ok(streams) = streams.try_into() else { return Ok(None) };
    Ok(Some((receive(socket)?, streams)))
}

#[cfg(test)]
mod tests {
    use std::fs::File;
    use std::net::Shutdown;
    use std::os::fd::AsFd;

    use super::*;
    use crate::exec::process::Clock;

    #[test]
    fn carries_any_request_with_its_streams_until_the_socket_closes() {
        let (near, far) = UnixStream::pair().unwrap();
        let (reader, writer) = io::pipe().unwrap();
        let limits = ResourceLimits { time: Duration::MAX, memory: u64::MAX, clock: Clock::Cpu };
        let request = StartRequest { program: "echo 'a\nb'".parse().unwrap(), limits };
        send_request(&near, &request, [reader.as_fd(), writer.as_fd(), writer.as_fd()]).unwrap();
        near.shutdown(Shutdown::Write).unwrap();

        let (request, [_, stdout, _]) = receive_request(&far).unwrap().unwrap();
        assert_eq!(request.program.arguments, ["a\nb"]);
        assert_eq!((request.limits.time, request.limits.memory), (Duration::MAX, u64::MAX));
        File::from(stdout).write_all(b"hello\n").unwrap();
        assert_eq!(BufReader::new(reader).lines().next().unwrap().unwrap(), "hello");
        assert!(receive_request(&far).unwrap().is_none());
    }
}
