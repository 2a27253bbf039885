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

use super::comparison::{Decision, Mismatch, Test, number, quoted};
use super::error_output::ErrorOutput;
use super::process::{Crash, Execution, ScratchFolder};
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
    accepts_by_42: OnceLock<Result<bool, ToolError>>,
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
    execution: Execution,
    /// Its files, which are removed with this.
    folder: ScratchFolder,
}

impl Checker {
    pub(crate) fn new(tool: Tool) -> Self {
        Self { tool, accepts_by_42: OnceLock::new() }
    }

    /// `time_limit` is the tested program's.
    pub(crate) fn check(
        &self,
        test: &Test,
        output: &[u8],
        time_limit: Duration,
    ) -> Result<Decision, ToolError> {
        let time = time_limit.saturating_mul(TIME_LIMITS).max(MIN_TIME);
        let question = Question { test, file: output, stdin: output, form: TESTLIB_FORM, time };
        self.decide(question).map_err(|error| error.on_input(&test.input))
    }

    fn is_of_icpc_package(&self) -> bool {
        self.tool.convention == Convention::Icpc
    }

    fn decide(&self, question: Question) -> Result<Decision, ToolError> {
        let response = self.ask(question)?;
        let is_rejection = self.is_rejection(&response, question)?;
        let is_read = !is_rejection || question.test.flags.forbids_score_on_rejection;
        let read = |name| if is_read { self.number_in(name, &response) } else { Ok(None) };
        let score = read("score.txt")?;
        let score_multiplier = read("score_multiplier.txt")?;
        if is_rejection {
            if score.into_iter().chain(score_multiplier).any(|number| number != 0.0) {
                return Err(self.tool.error("rejects an output, but also gives it a score"));
            }
            let status = response.status().unwrap_or(0);
            let message = match response.reason() {
                Some(reason) => format!("the checker says: {reason}"),
                None => format!("the checker rejects the output with exit status {status}"),
            };
            let mismatch = Some(Mismatch { message, case: None });
            return Ok(Decision { mismatch, ..Decision::default() });
        }
        let accepts_by_42 = self.accepts_by_42.get_or_init(|| self.try_out(question)).clone()?;
        if accepts_by_42 && response.status() == Some(0) {
            return Err(self.failure(&response, ", although it accepts the right output by 42"));
        }
        Ok(Decision { mismatch: None, score, score_multiplier })
    }

    /// The number in the feedback file `name`, if the checker of an ICPC package has written one.
    fn number_in(&self, name: &str, response: &Response) -> Result<Option<f64>, ToolError> {
        let text = self.is_of_icpc_package().then(|| response.feedback(name));
        let Some(text) = text.flatten() else { return Ok(None) };
        if let Some(number) = number(String::from_utf8_lossy(&text).trim().as_bytes()) {
            return Ok(Some(number));
        }
        let text = quoted(Some(&text));
        Err(self.tool.error(format_args!("wrote {text} to {name}, which is not a number")))
    }

    /// Whether the `response` to `question` rejects the output. It is an error if it is no answer.
    fn is_rejection(&self, response: &Response, question: Question) -> Result<bool, ToolError> {
        let fails = |explanation| Err(self.failure(response, explanation));
        match (self.tool.convention, response.status()) {
            (Convention::Icpc, Some(ICPC_ACCEPTED)) => Ok(false),
            (Convention::Icpc, Some(ICPC_REJECTED)) => Ok(true),
            (Convention::Icpc, _) => fails(", and not with 42 or 43"),
            // testlib's `_pc` exits with the share that it gives, which may be any status.
            (Convention::Testlib, _) if response.is_partial() => {
                fails(", and gridmill cannot give partial points")
            }
            _ if response.is_partial() => Ok(true),
            (Convention::Testlib, Some(0)) => Ok(false),
            (_, Some(0 | ICPC_ACCEPTED)) => Ok(response.has_low_score()),
            // An interpreter also exits with 1 or 2 when the script is broken. If the checker
            // crashes on the expected output too, then the program's output was not the cause.
            (_, Some(status)) if REJECTED.contains(&status) => {
                let right = question.about(&question.test.expected);
                let is_broken = response.shows_crash() && self.ask(right)?.shows_crash();
                if is_broken { fails("") } else { Ok(true) }
            }
            (_, Some(POINTS)) => {
                fails(", by which testlib gives points, and points are not supported")
            }
            _ => fails(""),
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
        let is_icpc = response.status() == Some(ICPC_ACCEPTED);
        let nonsense = right.about(NONSENSE);
        let may_append =
            self.tool.convention == Convention::Unknown && !has_placeholders(self.tool.program());
        // An ICPC validator reads the output, and takes its second argument for the answer.
        let halves = [Question { stdin: NONSENSE, ..right }, Question { file: NONSENSE, ..right }];
        let accepts_as = |question, form| {
            accepts(Question { form, ..question })
                .is_some_and(|it| !is_icpc || it.status() != Some(0))
        };
        if may_append && is_icpc && !halves.iter().any(|&half| accepts_as(half, TESTLIB_FORM)) {
            let what_it_is = "an ICPC output validator, and would compare the output with itself";
            return Err(self.wrong_form(what_it_is, ICPC_FORM));
        }
        if accepts_as(nonsense, TESTLIB_FORM) {
            if may_append && accepts_as(right, CMS_FORM) && !accepts_as(nonsense, CMS_FORM) {
                let what_it_is = "one of CMS, and would take the output for the answer";
                return Err(self.wrong_form(what_it_is, CMS_FORM));
            }
            self.tool.warn("accepts an output of nonsense, so AC may mean nothing");
        }
        Ok(is_icpc)
    }

    fn ask(&self, question: Question) -> Result<Response, ToolError> {
        let folder = write_files(question.test, question.file).map_err(|error| {
            self.tool.error(format_args!("cannot be given its temporary files: {error}"))
        })?;
        let form = if self.is_of_icpc_package() { ICPC_FORM } else { question.form };
        let mut arguments = with_paths(self.tool.program(), form, folder.path());
        if self.tool.convention != Convention::Unknown {
            arguments.extend(question.test.flags.arguments.iter().map(OsString::from));
        }
        let execution = self.tool.run(&arguments, question.stdin, question.time)?;
        Ok(Response { execution, folder })
    }

    fn failure(&self, response: &Response, explanation: &str) -> ToolError {
        let ending = response.execution.ending();
        let mut said = ErrorOutput::read(&response.execution.stderr).quotation();
        if let Some(text) = ErrorOutput::read(&response.message()).summary() {
            said += &format!("; its judgemessage.txt says: {text}");
        }
        self.tool.error(format_args!("failed with {ending}{explanation}{said}"))
    }

    fn wrong_form(&self, what_it_is: &str, form: [&str; 3]) -> ToolError {
        let command = format!("{} {}", self.tool.program(), form.join(" "));
        self.tool.error(format_args!("seems to be {what_it_is}; give it as '{command}'"))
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
        if let Crash::Status(status) = self.execution.ending() { Some(status) } else { None }
    }

    /// The start of the file `name` in its feedback folder, if it has written that.
    fn feedback(&self, name: &str) -> Option<Vec<u8>> {
        let file = File::open(self.folder.path().join("feedback").join(name)).ok()?;
        let mut text = Vec::new();
        file.take(MAX_FEEDBACK).read_to_end(&mut text).ok().map(|_| text)
    }

    fn message(&self) -> Vec<u8> {
        self.feedback("judgemessage.txt").unwrap_or_default()
    }

    /// Whether its first line is a number, and that is not at least 1.
    fn has_low_score(&self) -> bool {
        let printed = String::from_utf8_lossy(self.execution.stdout.trim_ascii_start());
        let score = printed.lines().next().and_then(|line| line.trim().parse::<f64>().ok());
        score.is_some_and(|score| score < 1.0 || score.is_nan())
    }

    fn is_partial(&self) -> bool {
        self.execution.stderr.starts_with(b"partially correct")
    }

    fn accepts(&self) -> bool {
        matches!(self.status(), Some(0 | ICPC_ACCEPTED))
            && !self.is_partial()
            && !self.has_low_score()
    }

    fn shows_crash(&self) -> bool {
        ErrorOutput::read(&self.execution.stderr).shows_crash()
    }

    fn reason(&self) -> Option<String> {
        let sources = [&self.message(), &self.execution.stderr, &self.execution.stdout];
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
