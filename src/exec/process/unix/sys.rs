//! The system calls that neither std nor rustix offers safely.

#![allow(unsafe_code)]

use std::ffi::{CString, OsString, c_char};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::atomic::AtomicPtr;
use std::time::Duration;
use std::{io, mem, ptr};

use rustix::process::Pid;

/// A child that has ended. The figures include the descendants that it waited for.
pub(super) struct Reaped {
    pub pid: Option<Pid>,
    pub status: ExitStatus,
    pub cpu: Duration,
    pub peak_memory: u64,
}

/// Collects `child`, or any child, if it has ended. Fails if there is no such child.
pub(super) fn try_reap(child: Option<Pid>) -> io::Result<Option<Reaped>> {
    const MAXRSS_UNIT: u64 = if cfg!(target_os = "macos") { 1 } else { 1024 };
    let duration = |time: libc::timeval| {
        Duration::from_secs(time.tv_sec as u64) + Duration::from_micros(time.tv_usec as u64)
    };
    let child = child.map_or(-1, Pid::as_raw_pid);
    let mut status = 0;
    // SAFETY: `rusage` holds only integers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { mem::zeroed() };
    // SAFETY: both pointers are to live locals of the types that `wait4` writes.
    match unsafe { libc::wait4(child, &mut status, libc::WNOHANG, &mut usage) } {
        ..0 => Err(io::Error::last_os_error()),
        0 => Ok(None),
        pid => Ok(Some(Reaped {
            pid: Pid::from_raw(pid),
            status: ExitStatus::from_raw(status),
            cpu: duration(usage.ru_utime) + duration(usage.ru_stime),
            peak_memory: usage.ru_maxrss as u64 * MAXRSS_UNIT,
        })),
    }
}

/// Empties this thread's signal mask, which its children inherit.
pub(super) fn unblock_signals() {
    let mut none = mem::MaybeUninit::uninit();
    // SAFETY: `sigemptyset` initialises the set before it is read, and the old mask may be null.
    unsafe {
        libc::sigemptyset(none.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_SETMASK, none.as_ptr(), ptr::null_mut());
    }
}

/// A command that starts by `fork` and `execve`, with `words` as its name and arguments, and
/// `variables` as its whole environment. Its streams, folder and process group can be set, but
/// further arguments and variables are ignored. On Linux the child dies with the thread that spawns
/// it.
///
/// Neither of the methods that std uses would do. After `posix_spawn` the child's peak memory
/// starts at its parent's, code included, and `execvp` passes a file that is no program to a shell.
pub(super) fn forking_command(
    path: &Path,
    words: &[OsString],
    variables: &[OsString],
) -> io::Result<Command> {
    let mut command = Command::new(path);
    let path = CString::new(path.as_os_str().as_bytes())?;
    let words = StringArray::new(words)?;
    let variables = StringArray::new(variables)?;
    let exec = move || {
        #[cfg(target_os = "linux")]
        rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?;
        // SAFETY: `path` is a C string, and the other two are null-terminated arrays of pointers to
        // C strings. The closure owns them all.
        unsafe { libc::execve(path.as_ptr(), words.as_ptr(), variables.as_ptr()) };
        Err(io::Error::last_os_error())
    };
    // SAFETY: `exec` only makes system calls: it takes no lock and allocates nothing.
    unsafe { command.pre_exec(exec) };
    Ok(command)
}

/// C strings with a null-terminated array of pointers to them.
struct StringArray {
    _strings: Vec<CString>,
    /// An `AtomicPtr` is laid out as a pointer is, but may move into a closure that must be `Send`.
    pointers: Vec<AtomicPtr<c_char>>,
}

impl StringArray {
    fn new(texts: &[OsString]) -> io::Result<Self> {
        let strings = texts.iter().map(|text| CString::new(text.as_bytes()));
        let strings = strings.collect::<Result<Vec<_>, _>>()?;
        let pointers = strings.iter().map(|string| string.as_ptr().cast_mut());
        let pointers = pointers.chain([ptr::null_mut()]).map(AtomicPtr::new).collect();
        Ok(Self { _strings: strings, pointers })
    }

    fn as_ptr(&self) -> *const *const c_char {
        self.pointers.as_ptr().cast()
    }
}

/// The first thousand or so processes of a group.
#[cfg(target_os = "macos")]
pub(super) fn group_members(group: Pid) -> Vec<Pid> {
    let mut pids: [libc::pid_t; 1024] = [0; _];
    let size = size_of_val(&pids) as libc::c_int;
    // SAFETY: the call writes at most `size` bytes, which is the size of the buffer.
    unsafe { libc::proc_listpgrppids(group.as_raw_pid(), pids.as_mut_ptr().cast(), size) };
    // Entries that were not written are still zero, which is no pid.
    pids.into_iter().filter_map(Pid::from_raw).collect()
}

/// The bytes of a process that are in memory, or zero if it is gone.
#[cfg(target_os = "macos")]
pub(super) fn resident_size(pid: Pid) -> u64 {
    // SAFETY: the structure holds only integers, for which zero is valid.
    let mut info: libc::rusage_info_v0 = unsafe { mem::zeroed() };
    // SAFETY: for this flavour the call writes one `rusage_info_v0` at the address given.
    unsafe {
        libc::proc_pid_rusage(pid.as_raw_pid(), libc::RUSAGE_INFO_V0, (&raw mut info).cast())
    };
    info.ri_resident_size
}
