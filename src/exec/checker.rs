//! `--checker`: another program decides whether an output is right.
//!
//! It can follow either of the two common conventions. A testlib checker takes the paths of the
//! input, the output and the answer, and exits with 0, 1 or 2. An ICPC output validator takes the
//! input, the answer and a feedback folder, reads the output, and exits with 42 or 43.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::comparison::{Mismatch, Test};
use super::error_output::ErrorOutput;
use super::process::{Crash, Execution, ScratchFolder};
use super::program::Program;
use super::tool::{ICPC_ACCEPTED, Tool, ToolError};

/// Each placeholder, and its path within the scratch folder. The ICPC convention is that the
/// feedback folder's path ends in a slash.
const PLACEHOLDERS: [(&str, &str); 4] = [
    ("{input}", "input"),
    ("{output}", "output"),
    ("{answer}", "answer"),
    ("{feedback}", "feedback/"),
];

/// testlib's "wrong answer" and "presentation error", and ICPC's "wrong answer".
const REJECTED: [i32; 3] = [1, 2, 43];

/// A checker has hung if it takes this many of the program's time limits, and at least this long.
const TIME_LIMITS: u32 = 5;
const MIN_TIME: Duration = Duration::from_secs(10);

const MAX_FEEDBACK: u64 = 64 << 10;

pub(crate) struct Checker {
    pub(super) tool: Tool,
}

/// What one run of the checker gave.
struct Response {
    status: i32,
    execution: Execution,
    feedback: Vec<u8>,
}

impl Checker {
    pub(crate) fn new(tool: Tool) -> Self {
        Self { tool }
    }

    /// Why the checker rejects `output`, if it does. `time_limit` is the tested program's.
    pub(super) fn check(
        &self,
        test: &Test,
        output: &[u8],
        time_limit: Duration,
    ) -> Result<Option<Mismatch>, ToolError> {
        let time = time_limit.saturating_mul(TIME_LIMITS).max(MIN_TIME);
        let Response { status, execution, feedback } = self.ask(test, output, time)?;
        if status == 0 || status == ICPC_ACCEPTED {
            return Ok(None);
        }
        // An interpreter also exits with 1 or 2 when the script is broken. If the checker crashes
        // on the expected output too, then the program's output was not the cause.
        let is_broken = || -> Result<bool, ToolError> {
            let has_crashed = |run: &Execution| ErrorOutput::read(&run.stderr).shows_crash();
            Ok(has_crashed(&execution)
                && has_crashed(&self.ask(test, &test.expected, time)?.execution))
        };
        if !REJECTED.contains(&status) || is_broken()? {
            return Err(self.tool.crashed(&Crash::Status(status), &execution));
        }
        let sources = [&feedback, &execution.stderr, &execution.stdout];
        let reason = sources.into_iter().find_map(|text| ErrorOutput::read(text).summary());
        let message = match reason {
            Some(reason) => format!("the checker says: {reason}"),
            None => format!("the checker rejects the output with exit status {status}"),
        };
        Ok(Some(Mismatch { message, case: None }))
    }

    fn ask(&self, test: &Test, output: &[u8], time: Duration) -> Result<Response, ToolError> {
        let folder = write_files(test, output).map_err(|error| {
            self.tool.error(format_args!("cannot be given its temporary files: {error}"))
        })?;
        let command = with_paths(self.tool.program(), folder.path());
        let (status, execution) = self.tool.run(&command, output, time)?;
        let mut feedback = Vec::new();
        // Most checkers write no such file.
        let _ = File::open(folder.path().join("feedback/judgemessage.txt"))
            .and_then(|file| file.take(MAX_FEEDBACK).read_to_end(&mut feedback));
        Ok(Response { status, execution, feedback })
    }
}

fn write_files(test: &Test, output: &[u8]) -> io::Result<ScratchFolder> {
    let folder = ScratchFolder::new()?;
    let [input, received, answer, feedback] =
        PLACEHOLDERS.map(|(_, name)| folder.path().join(name));
    fs::write(input, &*test.input)?;
    fs::write(received, output)?;
    fs::write(answer, &test.expected)?;
    fs::create_dir(feedback)?;
    Ok(folder)
}

/// `checker` with its placeholders replaced by paths in `folder`. If it has none, the paths of the
/// input, the output and the answer are appended.
fn with_paths(checker: &Program, folder: &Path) -> Program {
    let mut command = checker.clone();
    for word in &mut command.arguments {
        *word = fill(&word.to_string_lossy(), folder);
    }
    if command.arguments == checker.arguments {
        let paths = PLACEHOLDERS[..3].iter().map(|(_, name)| folder.join(name).into_os_string());
        command.arguments.extend(paths);
    }
    command
}

fn fill(word: &str, folder: &Path) -> OsString {
    let mut filled = OsString::new();
    for piece in word.split_inclusive('}') {
        let found =
            PLACEHOLDERS.iter().find_map(|(key, name)| Some((piece.strip_suffix(key)?, name)));
        match found {
            Some((text, name)) => filled.extend([text.as_ref(), folder.join(name).as_os_str()]),
            None => filled.push(piece),
        }
    }
    filled
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn arguments(line: &str) -> Vec<OsString> {
        with_paths(&line.parse().unwrap(), Path::new("/t {input}")).arguments
    }

    #[test]
    fn fills_in_placeholders_wherever_they_stand() {
        assert_eq!(
            arguments("check --in={input} {}{answer},{feedback}"),
            ["--in=/t {input}/input", "{}/t {input}/answer,/t {input}/feedback/"]
        );
    }

    #[test]
    fn appends_the_paths_in_the_order_of_testlib() {
        assert_eq!(
            arguments("check {other}"),
            ["{other}", "/t {input}/input", "/t {input}/output", "/t {input}/answer"]
        );
    }
}
