//! Finds a program and starts it.

use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::{env, io, iter};

use rustix::fs::{Access, access};
use rustix::process::Pid;

use crate::exec::process::program::Program;
use crate::exec::process::unix::sys;

/// Starts `program` as the leader of a new process group. The caller must reap it.
pub(super) fn launch(program: &Program, [stdin, stdout, stderr]: [OwnedFd; 3]) -> io::Result<Pid> {
    let words: Vec<_> =
        iter::once(&program.name).chain(&program.arguments).map(String::as_str).collect();
    let mut command = sys::forking_command(&locate(&program.name)?, &words)?;
    command.stdin(stdin).stdout(stdout).stderr(stderr).process_group(0);
    Ok(Pid::from_child(&command.spawn()?))
}

/// As in a shell, a name with a slash is a path, and any other is looked up in `PATH`.
fn locate(name: &str) -> io::Result<PathBuf> {
    if name.contains('/') {
        return Ok(name.into());
    }
    let directories = env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
    let mut candidates = env::split_paths(&directories).map(|directory| directory.join(name));
    let found = candidates.find(|path| path.is_file() && access(path, Access::EXEC_OK).is_ok());
    found.ok_or_else(|| {
        io::Error::other(format!(
            "not found in PATH (for a file in this directory, write ./{name})"
        ))
    })
}

#[cfg(test)]
mod tests {
    use std::fs::File;

    use rustix::process::{WaitOptions, waitpid};

    use super::*;

    fn output_of(line: &str) -> io::Result<String> {
        let (reader, writer) = io::pipe()?;
        let streams = [File::open("/dev/null")?.into(), writer.try_clone()?.into(), writer.into()];
        let pid = launch(&line.parse().unwrap(), streams)?;
        waitpid(Some(pid), WaitOptions::empty())?;
        io::read_to_string(reader)
    }

    #[test]
    fn passes_each_word_as_it_is() {
        let output = output_of(r#"sh -c 'printf "[%s]" "$0" "$@"' a 'b c' '' *"#).unwrap();
        assert_eq!(output, "[a][b c][][*]");
    }

    #[test]
    fn a_broken_pipe_kills_as_it_would_in_a_shell() {
        assert_eq!(output_of("sh -c 'kill -PIPE $$; echo survived'").unwrap(), "");
    }

    #[test]
    fn says_why_a_program_cannot_start() {
        let error = |line| output_of(line).unwrap_err();
        assert!(error("no-such-program").to_string().contains("./no-such-program"));
        assert_eq!(error("./no-such-program").kind(), io::ErrorKind::NotFound);
        assert_eq!(error("/dev/null").kind(), io::ErrorKind::PermissionDenied);
        assert_eq!(error("sh a\0b").kind(), io::ErrorKind::InvalidInput);
    }
}
