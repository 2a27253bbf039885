//! `--checker`: another program decides whether an output is right.
//!
//! | Convention | Arguments | Accepts by | Rejects by |
//! |---|---|---|---|
//! | testlib | input, output, answer | exit status 0 | 1 or 2 |
//! | ICPC | input, answer, feedback folder; it reads the output | 42 | 43 |
//! | CMS | input, answer, output | printing 1 | printing less |
//!
//! A checker that is called by the wrong convention tends to accept everything. So before its
//! first acceptance is trusted, it is shown the right output and some nonsense.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::Result;

use super::comparison::{Mismatch, Test};
use super::error_output::ErrorOutput;
use super::process::{Crash, Execution, ExitReason, ScratchFolder};
use super::program::Program;
use super::tool::{Convention, ICPC_ACCEPTED, Tool, ToolError};

/// Each placeholder, and its path within the scratch folder. The ICPC convention is that the
/// feedback folder's path ends in a slash.
const PLACEHOLDERS: [(&str, &str); 4] = [
    ("{input}", "input"),
    ("{output}", "output"),
    ("{answer}", "answer"),
    ("{feedback}", "feedback/"),
];

/// The arguments of each convention. Without placeholders, those of testlib are appended.
const TESTLIB_FORM: [&str; 3] = ["{input}", "{output}", "{answer}"];
const ICPC_FORM: [&str; 3] = ["{input}", "{answer}", "{feedback}"];
const CMS_FORM: [&str; 3] = ["{input}", "{answer}", "{output}"];

/// No problem has this for an answer.
const NONSENSE: &[u8] = b"gridmill wrote this nonsense, -7x9, to see that the checker can reject\n";

/// testlib's exit status for a number of points.
const POINTS: i32 = 7;
/// testlib's "wrong answer" and "presentation error", and ICPC's "wrong answer".
const REJECTED: [i32; 3] = [1, 2, ICPC_REJECTED];
const ICPC_REJECTED: i32 = 43;

/// A checker has hung if it takes this many of the program's time limits, and at least this long.
const TIME_LIMITS: u32 = 5;
const MIN_TIME: Duration = Duration::from_secs(10);

const MAX_FEEDBACK: u64 = 64 << 10;

pub(crate) struct Checker {
    pub(crate) tool: Tool,
    /// Whether it accepts by exit status 42, so that 0 is a malfunction. It is known once the
    /// checker has been tried.
    is_icpc: OnceLock<Result<bool, ToolError>>,
}

/// What a checker is shown.
#[derive(Clone, Copy)]
struct Question<'a> {
    test: &'a Test,
    /// The output as a file, and on standard input.
    file: &'a [u8],
    stdin: &'a [u8],
    /// What is appended to a command without placeholders.
    form: [&'a str; 3],
    time: Duration,
}

/// What one run of the checker gave.
struct Response {
    crash: Option<Crash>,
    execution: Execution,
    feedback: Vec<u8>,
}

impl Checker {
    pub(crate) fn new(tool: Tool) -> Self {
        Self { tool, is_icpc: OnceLock::new() }
    }

    /// Why the checker rejects `output`, if it does. `time_limit` is the tested program's.
    pub(crate) fn check(
        &self,
        test: &Test,
        output: &[u8],
        time_limit: Duration,
    ) -> Result<Option<Mismatch>, ToolError> {
        let time = time_limit.saturating_mul(TIME_LIMITS).max(MIN_TIME);
        let question = Question { test, file: output, stdin: output, form: TESTLIB_FORM, time };
        let rejection = self.rejection(question).map_err(|error| error.on_input(&test.input))?;
        Ok(rejection.map(|message| Mismatch { message, case: None }))
    }

    fn is_of_icpc_package(&self) -> bool {
        self.tool.convention == Convention::Icpc
    }

    fn rejection(&self, question: Question) -> Result<Option<String>, ToolError> {
        let (response, right) = (self.ask(question)?, question.about(&question.test.expected));
        let is_rejected = match response.status() {
            Some(ICPC_ACCEPTED) if self.is_of_icpc_package() => false,
            Some(ICPC_REJECTED) if self.is_of_icpc_package() => true,
            _ if self.is_of_icpc_package() => {
                return Err(self.failure(&response, ", and not with 42 or 43"));
            }
            // testlib's `_pc` exits with the share that it gives, which may be any status.
            _ if response.is_partial() => true,
            Some(0 | ICPC_ACCEPTED) if response.score().is_some_and(|score| score < 1.0) => {
                // A checker may print a number for other reasons. It then does so for the right
                // output too, and rejects nonsense by its exit status.
                self.ask(right)?.score() == Some(1.0)
                    || self.ask(question.about(NONSENSE)).is_ok_and(|it| it.status() == Some(0))
            }
            Some(0 | ICPC_ACCEPTED) => false,
            // An interpreter also exits with 1 or 2 when the script is broken. If the checker
            // crashes on the expected output too, then the program's output was not the cause.
            Some(status)
                if REJECTED.contains(&status)
                    && !(response.shows_crash() && self.ask(right)?.shows_crash()) =>
            {
                true
            }
            Some(POINTS) => {
                return Err(self.failure(
                    &response,
                    ", by which testlib gives points, and points are not supported",
                ));
            }
            _ => return Err(self.failure(&response, "")),
        };
        if is_rejected {
            let fallback = || {
                format!(
                    "the checker rejects the output with exit status {}",
                    response.status().unwrap_or(0)
                )
            };
            return Ok(Some(
                response
                    .reason()
                    .map_or_else(fallback, |reason| format!("the checker says: {reason}")),
            ));
        }
        match self.is_icpc.get_or_init(|| self.try_out(question)).clone()? {
            true if response.status() == Some(0) => {
                Err(self.failure(&response, ", although it accepts the right output by 42"))
            }
            _ => Ok(None),
        }
    }

    /// Makes sure that the checker can reject, given a question to which it has said yes. Returns
    /// whether it accepts by exit status 42.
    fn try_out(&self, accepted: Question) -> Result<bool, ToolError> {
        // Nonsense may well make a sound checker fail, which is no acceptance.
        let accepts = |question| self.ask(question).ok().filter(Response::accepts);
        let right = accepted.about(&accepted.test.expected);
        // An answer file need not be a right output.
        let (right, response) = match accepts(right) {
            Some(response) => (right, response),
            None => (accepted, self.ask(accepted)?),
        };
        let (is_icpc, nonsense) = (response.status() == Some(ICPC_ACCEPTED), right.about(NONSENSE));
        let may_append =
            self.tool.convention == Convention::Unknown && !has_placeholders(self.tool.program());
        // An ICPC validator reads the output, and takes its second argument for the answer.
        let halves = [Question { stdin: NONSENSE, ..right }, Question { file: NONSENSE, ..right }];
        let accepts_as = |question, form| {
            accepts(Question { form, ..question })
                .is_some_and(|it| !is_icpc || it.status() != Some(0))
        };
        if may_append && is_icpc && !halves.iter().any(|&half| accepts_as(half, TESTLIB_FORM)) {
            return Err(self.wrong_form(
                "an ICPC output validator, and would compare the output with itself",
                ICPC_FORM,
            ));
        }
        if accepts_as(nonsense, TESTLIB_FORM) {
            if may_append && accepts_as(right, CMS_FORM) && !accepts_as(nonsense, CMS_FORM) {
                return Err(self
                    .wrong_form("one of CMS, and would take the output for the answer", CMS_FORM));
            }
            self.tool.warn(format_args!("accepts an output of nonsense, so AC may mean nothing"));
        }
        Ok(is_icpc)
    }

    fn ask(&self, question: Question) -> Result<Response, ToolError> {
        let folder = write_files(question.test, question.file).map_err(|error| {
            self.tool.error(format_args!("cannot be given its temporary files: {error}"))
        })?;
        let form = if self.is_of_icpc_package() { ICPC_FORM } else { question.form };
        let mut arguments = with_paths(self.tool.program(), form, folder.path());
        let flags = question.test.flags.arguments.iter().filter(|_| self.is_of_icpc_package());
        arguments.extend(flags.map(OsString::from));
        let execution = self.tool.run(&arguments, question.stdin, question.time)?;
        let mut feedback = Vec::new();
        // Most checkers write no such file.
        let _ = File::open(folder.path().join("feedback/judgemessage.txt"))
            .and_then(|file| file.take(MAX_FEEDBACK).read_to_end(&mut feedback));
        let crash = if let ExitReason::Crashed(crash) = &execution.exit_reason {
            Some(crash.clone())
        } else {
            None
        };
        Ok(Response { crash, execution, feedback })
    }

    fn failure(&self, response: &Response, explanation: &str) -> ToolError {
        let crash = response.crash.clone().unwrap_or(Crash::Status(0));
        let [said, feedback] =
            [&response.execution.stderr, &response.feedback].map(|text| ErrorOutput::read(text));
        let feedback = feedback
            .summary()
            .map(|text| format!("; its judgemessage.txt says: {text}"))
            .unwrap_or_default();
        self.tool
            .error(format_args!("failed with {crash}{explanation}{}{feedback}", said.quotation()))
    }

    fn wrong_form(&self, what_it_is: &str, form: [&str; 3]) -> ToolError {
        let command = self.tool.program();
        self.tool.error(format_args!(
            "seems to be {what_it_is}; give it as '{command} {}'",
            form.join(" ")
        ))
    }
}

impl<'a> Question<'a> {
    /// The same question about another `output`.
    fn about(self, output: &'a [u8]) -> Self {
        Self { file: output, stdin: output, ..self }
    }
}

impl Response {
    /// `None` if a signal ended it.
    fn status(&self) -> Option<i32> {
        match self.crash {
            None => Some(0),
            Some(Crash::Status(status)) => Some(status),
            Some(Crash::Signal(_)) => None,
        }
    }

    /// The number that it printed, if that is all that it printed.
    fn score(&self) -> Option<f64> {
        str::from_utf8(&self.execution.stdout).ok()?.trim().parse().ok()
    }

    fn is_partial(&self) -> bool {
        self.execution.stderr.starts_with(b"partially correct")
    }

    fn accepts(&self) -> bool {
        matches!(self.status(), Some(0 | ICPC_ACCEPTED))
            && !self.is_partial()
            && self.score().is_none_or(|score| score >= 1.0)
    }

    fn shows_crash(&self) -> bool {
        ErrorOutput::read(&self.execution.stderr).shows_crash()
    }

    fn reason(&self) -> Option<String> {
        let sources = [&self.feedback, &self.execution.stderr, &self.execution.stdout];
        sources.into_iter().find_map(|text| ErrorOutput::read(text).summary())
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

fn has_placeholders(checker: &Program) -> bool {
    PLACEHOLDERS.iter().any(|(key, _)| checker.has_placeholder(key))
}

/// The arguments of `checker`, with paths in `folder` for its placeholders. If it has none, `form`
/// is appended.
fn with_paths(checker: &Program, form: [&str; 3], folder: &Path) -> Vec<OsString> {
    let appended = form.into_iter().filter(|_| !has_placeholders(checker)).map(Into::into);
    let words = checker.arguments.iter().map(|word| word.to_string_lossy()).chain(appended);
    words.map(|word| fill(&word, folder)).collect()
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
        with_paths(&line.parse().unwrap(), TESTLIB_FORM, Path::new("/t {input}"))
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
