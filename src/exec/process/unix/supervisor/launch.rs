//! Starts a program.

use std::ffi::OsStr;
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::{io, iter};

use rustix::process::Pid;

use crate::exec::process::program::Program;
use crate::exec::process::unix::sys;

/// Starts `program` as the leader of a new process group. The caller must reap it.
pub(super) fn launch(program: &Program, [stdin, stdout, stderr]: [OwnedFd; 3]) -> io::Result<Pid> {
    let path = program.locate(&program.name).ok_or(io::ErrorKind::NotFound)?;
    let arguments = program.arguments.iter().map(|word| word.as_os_str());
    let words: Vec<_> = iter::once(OsStr::new(&program.name)).chain(arguments).collect();
    let mut command = sys::forking_command(&path, &words)?;
    command.stdin(stdin).stdout(stdout).stderr(stderr).process_group(0);
    if !program.folder.is_empty() {
        command.current_dir(&program.folder);
    }
    Ok(Pid::from_child(&command.spawn()?))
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
        assert_eq!(error("no-such-program").kind(), io::ErrorKind::NotFound);
        assert_eq!(error("./no-such-program").kind(), io::ErrorKind::NotFound);
        assert_eq!(error("/dev/null").kind(), io::ErrorKind::PermissionDenied);
        assert_eq!(error("sh a\0b").kind(), io::ErrorKind::InvalidInput);
    }
}
