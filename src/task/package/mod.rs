//! A contest package as a source of a [`Task`](super::Task): its rules, programs and tests.
//!
//! Loading a package only reads it. Its programs are built when they are needed, and they run in a
//! temporary folder, so that nothing is written into the package.

mod contents;
mod expectation;
mod icpc;
mod polygon;
mod yaml;

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};

use crate::exec::{CheckFlags, Program, Tool, ToolRole};
use crate::input::corpus::{Corpus, Filter, Input, Layout, PackageRoot, Recognition};
use crate::support::units::{bytes, duration};
use contents::Contents;
pub(crate) use expectation::Expectation;

pub(crate) struct Package {
    pub(crate) root: PackageRoot,
    pub(crate) tests: Vec<Input>,
    pub(crate) rules: Rules,
    /// By each test's path within the package.
    settings: HashMap<PathBuf, TestSettings>,
    contents: Contents,
}

/// What a package's files say.
#[derive(Default)]
pub(crate) struct Rules {
    /// Its format, as words for the user.
    pub(crate) format: String,
    /// Its kind, if that is one that gridmill cannot judge.
    refused_kind: Option<&'static str>,
    pub(crate) time_limit: Option<TimeLimit>,
    pub(crate) memory_limit: Option<u64>,
    pub(crate) output_limit: Option<usize>,
    pub(crate) checker: Option<Tool>,
    /// Those that this machine can run.
    pub(crate) validators: Vec<Tool>,
    pub(crate) submissions: Vec<Submission>,
    /// Says which tests it declares and lacks.
    pub(crate) missing_tests: Option<String>,
    /// What could change a verdict and is not followed, each as a clause.
    pub(crate) unfollowed: Vec<String>,
    /// The same for the validity of an input.
    pub(crate) unused_validators: Vec<String>,
    /// The settings of an input that is not one of its tests.
    default_settings: TestSettings,
}

#[derive(Clone, Copy)]
pub(crate) enum TimeLimit {
    Stated(Duration),
    /// The slowest run of an accepted submission times `factor`, rounded up to a multiple of
    /// `step`.
    Derived {
        factor: f64,
        step: Duration,
    },
}

pub(crate) struct Submission {
    pub(crate) program: Program,
    pub(crate) expectation: Expectation,
    /// Whether the package recommends it as the reference.
    is_model: bool,
    /// Whether the package lets its times count towards a derived limit.
    is_timed: bool,
}

/// What a package says about one test.
#[derive(Clone, Default)]
pub(crate) struct TestSettings {
    /// The name by which an [`Expectation`] knows the test, such as `secret/large/07`.
    pub(crate) name: String,
    pub(crate) group: String,
    pub(crate) check_flags: CheckFlags,
    /// For each validator. Those past its end get none.
    pub(crate) validator_flags: Vec<Vec<String>>,
}

impl Package {
    pub(crate) fn load(root: &PackageRoot) -> Result<Self> {
        let mut contents = Contents::list(root)?;
        let tests = Corpus::find_with(
            std::slice::from_ref(&root.path),
            &Filter::default(),
            Recognition::ByName,
        )
        .inputs;
        let places: Vec<_> = tests.iter().filter_map(|test| root.place_of(test)).collect();
        let (rules, settings) = match root.layout {
            Layout::Icpc => icpc::read(&mut contents, &places)?,
            Layout::Polygon => polygon::read(&mut contents, &places)?,
        };
        Ok(Self {
            root: root.clone(),
            tests,
            rules,
            settings: places.into_iter().zip(settings).collect(),
            contents,
        })
    }

    /// Fails for a kind of problem in which a program does not simply answer an input.
    pub(crate) fn ensure_judgeable(&self) -> Result<()> {
        match self.rules.refused_kind {
            Some(kind) => {
                bail!("{} is {kind} problem, which gridmill cannot judge", self.root.path.display())
            }
            None => Ok(()),
        }
    }

    /// `None` unless `input` is one of its tests.
    pub(crate) fn own_settings(&self, input: &Input) -> Option<&TestSettings> {
        self.settings.get(&self.root.place_of(input)?)
    }

    /// The settings of `input`, or those for any input that is not one of its tests.
    pub(crate) fn settings(&self, input: Option<&Input>) -> &TestSettings {
        input.and_then(|input| self.own_settings(input)).unwrap_or(&self.rules.default_settings)
    }

    /// The different values that one of the settings has among the tests, in order.
    pub(crate) fn distinct<'a, T: Ord>(&'a self, value: impl Fn(&'a TestSettings) -> T) -> Vec<T> {
        let mut values: Vec<_> = self.settings.values().map(value).collect();
        values.sort_unstable();
        values.dedup();
        values
    }

    /// The files that its rules were read from.
    pub(crate) fn rule_files(&self) -> &[PathBuf] {
        &self.contents.files_read
    }

    /// The accepted submissions that this machine can run, and that count towards the time limit.
    pub(crate) fn timed_submissions(&self) -> impl Iterator<Item = &Program> {
        self.accepted()
            .filter(|submission| submission.is_timed)
            .map(|submission| &submission.program)
    }

    /// The accepted submission that is likely to be the quickest to give right outputs. It is none
    /// of the `tested` programs, since a program always agrees with itself.
    pub(super) fn reference(&self, tested: &[Program]) -> Option<Tool> {
        let others = self.accepted().filter(|it| !tested.iter().any(|x| x.is_same(&it.program)));
        let best = others.min_by_key(|it| (!it.is_model, it.program.language_rank()));
        best.map(|submission| Tool::new(ToolRole::Reference, submission.program.clone()))
    }

    /// Its rules for judging, each as a phrase, for a run that does not follow them.
    pub(crate) fn judging_rules(&self) -> Vec<String> {
        let Rules { checker, time_limit, memory_limit, .. } = &self.rules;
        let comparison = match checker {
            Some(checker) => format!("its checker {}", checker.program()),
            None if self.root.layout == Layout::Icpc => {
                "the default validator, which ignores the case of letters".to_owned()
            }
            None => "its comparison of words".to_owned(),
        };
        let time = time_limit.map(|limit| match limit {
            TimeLimit::Stated(time) => format!("its limit of {} of CPU time", duration(time)),
            TimeLimit::Derived { .. } => {
                "a limit of CPU time derived from its submissions".to_owned()
            }
        });
        let memory = memory_limit.map(|limit| format!("its memory limit of {}", bytes(limit)));
        [comparison + &self.check_flags_phrase()].into_iter().chain(time).chain(memory).collect()
    }

    /// ` with the flags ...`, or nothing if no test has any.
    pub(crate) fn check_flags_phrase(&self) -> String {
        let mut flags = self.distinct(|settings| settings.check_flags.arguments.join(" "));
        flags.retain(|flags| !flags.is_empty());
        if flags.is_empty() {
            String::new()
        } else {
            format!(", with the flags '{}'", flags.join("' or '"))
        }
    }

    fn accepted(&self) -> impl Iterator<Item = &Submission> {
        let submissions = self.rules.submissions.iter();
        submissions
            .filter(|it| it.expectation.is_accepted() && it.program.missing_language().is_none())
    }
}

impl Rules {
    /// Adds `clause` to what is not followed, unless it is there already.
    fn leave_out(&mut self, clause: impl Into<String>) {
        let clause = clause.into();
        if !self.unfollowed.contains(&clause) {
            self.unfollowed.push(clause);
        }
    }

    /// Adds `validator` if this machine can run it, and returns whether it can.
    fn add_validator(&mut self, validator: Tool) -> bool {
        let lack = validator.program().missing_language();
        match &lack {
            Some(cause) => self
                .unused_validators
                .push(format!("the validator {} was not run: {cause}", validator.program())),
            None => self.validators.push(validator),
        }
        lack.is_none()
    }
}
