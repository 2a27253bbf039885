//! The one way for a command to get its problem, its inputs and its programs.
//!
//! [`Context::open`] chooses the problem, puts the options on top, picks the reference, says which
//! rules it found, refuses those that it cannot follow, builds the programs and settles the limits.
//! No command can therefore forget a step.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};

use super::args::{Patterns, TaskOptions};
use super::console::BOLD;
use super::context::Context;
use super::programs::LeftOut;
use crate::exec::{Clock, Comparison, LetterCase, Program, Tester, Tool, is_source_name};
use crate::input::corpus::Corpus;
use crate::support::units::{bytes, counted, duration, printable};
use crate::task::{Concern, InputFormat, Task, TaskSource};

/// What a command is going to do with a problem.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// Run programs on the inputs, by default the problem's own submissions. The command derives
    /// the time limit, because those runs are among its rows.
    Judge,
    /// Run programs on the inputs, by default the problem's own tests, and on new ones. Deriving the
    /// time limit is slow, so the command does that only when a program needs it.
    Stress,
    /// Time programs on new inputs.
    Hunt,
    /// Time programs on the inputs.
    Bench,
    Validate,
    Generate,
    /// Copy the inputs.
    Pick,
    /// Solve or draw the inputs, which takes none of the rules of a package that they lie in.
    Read,
}

pub(crate) struct Request<'a> {
    pub(crate) purpose: Purpose,
    /// The problem that the command line names. Without one, it is the problem that all the paths
    /// belong to, or else each input is recognised as one of a built-in problem.
    pub(crate) problem: Option<&'a TaskSource>,
    /// Whether to take the inputs as they are, unless a `problem` is named.
    pub(crate) is_raw: bool,
    /// Where the inputs are, if the command reads any. No path means standard input.
    pub(crate) paths: Option<&'a [PathBuf]>,
    pub(crate) patterns: &'a Patterns,
    pub(crate) options: &'a [&'a dyn TaskOptions],
    /// The programs to test.
    pub(crate) programs: &'a [Program],
}

pub(crate) struct Opened {
    pub(crate) task: Arc<Task>,
    /// It is empty if the command reads no inputs.
    pub(crate) corpus: Arc<Corpus>,
    pub(crate) testers: Vec<Tester>,
    /// The programs that cannot be run. Only `judge` goes on without them.
    pub(crate) left_out: Vec<LeftOut>,
}

impl Purpose {
    fn runs_programs(self) -> bool {
        matches!(self, Self::Judge | Self::Stress | Self::Hunt | Self::Bench)
    }

    fn makes_inputs(self) -> bool {
        matches!(self, Self::Stress | Self::Hunt | Self::Generate)
    }

    fn validates(self) -> bool {
        self == Self::Validate || self.makes_inputs()
    }

    /// The concerns of the obstacles that rule it out.
    fn ruled_out_by(self) -> &'static [Concern] {
        match self {
            Self::Judge => &[Concern::Kind, Concern::Runs, Concern::Checker, Concern::Grading],
            _ if self.runs_programs() => &[Concern::Kind, Concern::Runs, Concern::Checker],
            _ => &[],
        }
    }
}

impl Request<'_> {
    /// A request for no problem, inputs or programs, to fill in from.
    pub(crate) fn new(purpose: Purpose) -> Self {
        static EVERY_FILE: Patterns = Patterns { include: Vec::new(), exclude: Vec::new() };
        Self {
            purpose,
            problem: None,
            is_raw: false,
            paths: None,
            patterns: &EVERY_FILE,
            options: &[],
            programs: &[],
        }
    }

    fn source(&self) -> Option<TaskSource> {
        let paths = self.paths.filter(|_| self.purpose != Purpose::Read && !self.is_raw);
        let is_any_text = self.is_raw
            || self.purpose.makes_inputs()
            || self.options.iter().any(|it| it.define_inputs());
        (self.problem.cloned())
            .or_else(|| TaskSource::owning_all(paths?))
            .or(is_any_text.then_some(TaskSource::Raw))
    }
}

impl Context {
    pub(crate) fn open(&self, request: Request) -> Result<Opened> {
        let purpose = request.purpose;
        // A package may make a temporary folder, which an interruption must remove.
        self.outputs();
        let programs = self.expand(request.programs)?;
        let mut task = match request.source() {
            Some(source) => source.load()?,
            None => Task::of(InputFormat::BuiltIn(None)),
        };
        request.options.iter().try_for_each(|options| options.apply(&mut task, &self.console))?;
        // `judge` compares with answer files, and needs the reference only for a test that has none.
        task.choose_reference(if purpose == Purpose::Judge { &[] } else { &programs });
        let task = self.adopt(task);
        task.ensure_followed(purpose.ruled_out_by())?;
        self.introduce(&task, purpose);
        if purpose.validates() {
            task.causes(&[Concern::Validators]).iter().for_each(|cause| self.console.error(cause));
        }

        let corpus = self.inputs(&task, &request)?;
        let mut opened = Opened { task, corpus, testers: Vec::new(), left_out: Vec::new() };
        if purpose == Purpose::Judge {
            (opened.testers, opened.left_out) = self.entrants(&opened.task, &programs)?;
        } else {
            opened.testers = self.testers(&opened.task, &programs)?;
        }
        if matches!(purpose, Purpose::Hunt | Purpose::Bench) && !programs.is_empty() {
            self.derive_time_limit(&opened.task, &mut opened.testers)?;
        }
        Ok(opened)
    }

    fn inputs(&self, task: &Task, request: &Request) -> Result<Arc<Corpus>> {
        let purpose = request.purpose;
        let takes_own_tests = purpose == Purpose::Stress && task.generator.is_none();
        let own_tests = task.tests.folder().filter(|_| takes_own_tests).map(std::slice::from_ref);
        let Some(paths) = request.paths.or(own_tests) else {
            return Ok(Arc::default());
        };
        let corpus = self.corpus(paths, request.patterns, &task.format)?;
        if purpose.runs_programs() {
            ensure_no_sources(paths, &corpus)?;
        }
        if purpose.runs_programs() || purpose.validates() {
            let is_given_tests = purpose == Purpose::Stress && request.paths.is_some();
            if !is_given_tests {
                task.causes(&[Concern::Tests]).iter().for_each(|cause| self.console.error(cause));
            }
            for (path, other) in TaskSource::others_in(&corpus, paths, task) {
                self.warn_of_ignored_rules(&path, other.load(), purpose)?;
            }
        }
        Ok(corpus)
    }

    /// Says which rules of a problem in a foreign format the run uses, with the options on top.
    fn introduce(&self, task: &Task, purpose: Purpose) {
        let rules = rules_in_use(task, purpose);
        let Some(format) = task.foreign_format.as_ref().filter(|_| !rules.is_empty()) else {
            return;
        };
        self.console.say(format_args!(
            "{BOLD}{}{BOLD:#} is {}, with {}",
            printable(&task.to_string()),
            printable(format),
            counted(task.tests.inputs.len() as u64, "test")
        ));
        rules.iter().for_each(|rule| self.console.say(format_args!("  {}", printable(rule))));
    }

    /// Warns that the run has tests of the problem at `path`, and does not follow its rules.
    fn warn_of_ignored_rules(
        &self,
        path: &Path,
        task: Result<Task>,
        purpose: Purpose,
    ) -> Result<()> {
        let path = path.display();
        match task {
            Ok(task) if purpose == Purpose::Validate && task.validators.is_empty() => {}
            Ok(task) => {
                if purpose.runs_programs() {
                    task.ensure_followed(&[Concern::Kind])?;
                }
                task.causes(&[Concern::Tests]).iter().for_each(|cause| self.console.warn(cause));
                self.console.warn(format_args!(
                    "these rules of the package {path} are ignored: {}; to follow them, give the \
                     package alone, without --raw or --problem",
                    rules_in_use(&task, purpose).join("; ")
                ));
            }
            Err(error) => self.console.warn(format_args!(
                "the rules of the package {path} are ignored, and cannot be read: {error:#}"
            )),
        }
        Ok(())
    }
}

/// Refuses a source file that was given as a PATH, as a shell does with `--exec subs/*`.
pub(crate) fn ensure_no_sources(paths: &[PathBuf], corpus: &Corpus) -> Result<()> {
    for (path, inputs) in paths.iter().zip(corpus.inputs_by_path()) {
        if let [input] = inputs
            && is_source_name(path)
            && path.is_file()
            && input.answer().is_none()
        {
            let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
            bail!(
                "{} is a source file, and not a test; repeat --exec for each program, or give \
                 their folder as --exec {}",
                path.display(),
                folder.unwrap_or(".".as_ref()).display()
            );
        }
    }
    Ok(())
}

/// The rules of `task` that matter for `purpose`, each with its label.
fn rules_in_use(task: &Task, purpose: Purpose) -> Vec<String> {
    let mut rules = Vec::new();
    if purpose.runs_programs() {
        rules.push(format!("outputs: {}", comparison(task)));
        rules.push(format!("limits: {}", limits(task)));
        if task.streams.uses_files() {
            let input = task.streams.input_file.as_deref().unwrap_or("standard input");
            let output = task.streams.output_file.as_deref().unwrap_or("standard output");
            rules.push(format!("files: a program reads {input}, and writes {output}"));
        }
        let bare = task.tests.inputs.iter().filter(|test| test.answer().is_none()).count();
        if let Some(reference) = task.reference.as_ref().filter(|_| bare > 0) {
            rules.push(format!(
                "answers: from {}, for {} without an answer file",
                reference.program(),
                counted(bare as u64, "test")
            ));
        }
    }
    if purpose.validates() {
        rules.push(format!("validators: {}", names(&task.validators)));
    }
    if purpose.makes_inputs() {
        rules.push(match task.format.is_solvable() {
            true => format!("reference: gridmill's solver of {}", task.name),
            false => format!("reference: {}", names(task.reference.as_slice())),
        });
    }
    rules
}

fn comparison(task: &Task) -> String {
    let settings = task.tests.group_settings().iter();
    let mut flags: BTreeSet<_> = settings.map(|it| it.check_flags.arguments.join(" ")).collect();
    flags.remove("");
    let flags = match flags.is_empty() {
        true => String::new(),
        false => format!(", with the flags '{}'", Vec::from_iter(flags).join("' or '")),
    };
    match &task.comparison {
        Comparison::Checker(checker) => {
            let program = checker.tool.program();
            format!("checked by {program}{}", if program.is_of_package() { &flags } else { "" })
        }
        Comparison::Words(rules) => {
            let mut text = format!("compared {}{flags}", task.word_comparison);
            if rules.letter_case == LetterCase::Ignored {
                text += ", and --ignore-case";
            }
            if rules.has_tolerance() {
                text += ", and --float-tolerance";
            }
            text
        }
    }
}

fn limits(task: &Task) -> String {
    let limits = task.limits();
    let memory = bytes(limits.memory);
    let time = duration(limits.time);
    let clock = if limits.clock == Clock::Cpu { "CPU" } else { "wall" };
    match task.is_time_open() {
        true => format!(
            "{memory}, and at least {time} of {clock} time, as derived from the submissions"
        ),
        false => format!("{memory}, and {time} of {clock} time"),
    }
}

fn names(tools: &[Tool]) -> String {
    let names: Vec<_> = tools.iter().map(|tool| tool.program().typed()).collect();
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}
