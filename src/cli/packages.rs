//! Tells the user which of a package's rules a run follows, and which it does not.

use anyhow::Result;

use super::console::BOLD;
use super::context::Context;
use crate::exec::{Clock, Comparison, LetterCase, ResourceLimits, Tool};
use crate::input::corpus::{Corpus, Layout, PackageRoot};
use crate::support::units::{bytes, counted, duration, printable};
use crate::task::{Package, Task};

/// What a command can use of a package.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PackagePart {
    Tests,
    /// Its comparison of outputs and its limits.
    Judging,
    Validators,
    Reference,
}

impl Context {
    /// If `task` is a package, says what the run uses for each of `parts`, with the options on top.
    pub(crate) fn introduce(&self, task: &Task, parts: &[PackagePart]) -> Result<()> {
        let Some(package) = &task.package else { return Ok(()) };
        if parts.contains(&PackagePart::Judging) {
            package.ensure_judgeable()?;
        }
        let (rules, path) = (&package.rules, package.root.path.to_string_lossy());
        let tests = counted(package.tests.len() as u64, "test");
        self.console.say(format_args!(
            "{BOLD}{}{BOLD:#} is a package in {}, with {tests}",
            printable(&path),
            printable(&rules.format)
        ));
        let say = |label: &str, text: String| {
            self.console.say(format_args!("  {label}: {}", printable(&text)))
        };
        let mut unfollowed = self.unfollowed.lock();
        for part in parts {
            match part {
                PackagePart::Tests => {
                    rules.missing_tests.iter().for_each(|error| self.console.error(error));
                }
                PackagePart::Judging => {
                    say("outputs", comparison(task, package));
                    say("limits", limits(task));
                    let bare = package.tests.iter().filter(|test| test.answer().is_none()).count();
                    if let Some(reference) = task.reference.as_ref().filter(|_| bare > 0) {
                        let (tests, program) = (counted(bare as u64, "test"), reference.program());
                        say(
                            "answers",
                            format!("from {program}, for {tests} without an answer file"),
                        );
                    }
                    unfollowed.extend(rules.unfollowed.iter().cloned());
                }
                PackagePart::Validators => {
                    say("validators", names(&task.validators));
                    unfollowed.extend(rules.unused_validators.iter().cloned());
                }
                PackagePart::Reference if task.format.is_solvable() => {
                    say("reference", format!("gridmill's solver of {}", task.name))
                }
                PackagePart::Reference => say("reference", names(task.reference.as_slice())),
            }
        }
        Ok(())
    }

    /// Adds to what is named below the summary as not followed.
    pub(crate) fn mention_unfollowed(&self, clause: String) {
        self.unfollowed.lock().push(clause);
    }

    /// Warns of each package whose tests are in `corpus`, and whose `part` the run does not use.
    /// `roots` are the packages that the PATHs lie in.
    pub(crate) fn warn_of_ignored_packages(
        &self,
        task: &Task,
        roots: &[Option<PackageRoot>],
        corpus: &Corpus,
        part: PackagePart,
    ) -> Result<()> {
        let mut roots: Vec<_> = roots.iter().flatten().chain(&corpus.packages).collect();
        roots.sort_by_key(|root| &root.path);
        roots.dedup();
        roots.retain(|&root| {
            task.package.is_none()
                && corpus.inputs.iter().any(|input| root.place_of(input).is_some())
        });
        for root in roots {
            let path = root.path.display();
            let package = match Package::load(root) {
                Ok(package) => package,
                Err(error) => {
                    self.console.warn(format_args!(
                        "the rules of the package {path} are ignored, and cannot be read: {error:#}"
                    ));
                    continue;
                }
            };
            let ignored = if part == PackagePart::Judging {
                package.ensure_judgeable()?;
                package.judging_rules()
            } else {
                package
                    .rules
                    .validators
                    .iter()
                    .map(|tool| format!("its validator {}", tool.program()))
                    .collect()
            };
            package.rules.missing_tests.iter().for_each(|warning| self.console.warn(warning));
            if !ignored.is_empty() {
                let advice = "to follow them, give the package alone, without --raw or --problem";
                self.console.warn(format_args!(
                    "these rules of the package {path} are ignored: {}; {advice}",
                    ignored.join("; ")
                ));
            }
        }
        Ok(())
    }
}

fn comparison(task: &Task, package: &Package) -> String {
    let flags = package.check_flags_phrase();
    match &task.comparison {
        Comparison::Checker(checker) if checker.tool.program().is_of_package() => {
            format!("checked by {}{flags}", checker.tool.program())
        }
        Comparison::Checker(checker) => format!("checked by {}", checker.tool.program()),
        Comparison::Words(rules) => {
            let is_default = package.rules.checker.is_none() && package.root.layout == Layout::Icpc;
            let base = if is_default {
                format!("compared as by the default validator{flags}")
            } else {
                "compared word by word".to_owned()
            };
            let options = [
                (rules.letter_case == LetterCase::Ignored, ", and --ignore-case"),
                (rules.has_tolerance(), ", and --float-tolerance"),
            ];
            options
                .iter()
                .filter(|(is_given, _)| *is_given)
                .fold(base, |text, (_, option)| text + option)
        }
    }
}

fn limits(task: &Task) -> String {
    let ResourceLimits { time, memory, clock } = task.limits();
    let (time, memory, clock) =
        (duration(time), bytes(memory), if clock == Clock::Cpu { "CPU" } else { "wall" });
    match task.is_time_open() {
        true => format!(
            "{memory}, and at least {time} of {clock} time, as derived from the accepted \
             submissions"
        ),
        false => format!("{memory}, and {time} of {clock} time"),
    }
}

fn names(tools: &[Tool]) -> String {
    let names: Vec<_> = tools.iter().map(|tool| tool.program().typed()).collect();
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}
