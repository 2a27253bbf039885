//! Where picked cases go: into one input on standard output, or into a file each.

use std::fs;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::SpooledTempFile;

use super::{PickEvent, PickSummary, Picked};
use crate::exec::{AnyProblem, Tool};
use crate::input::corpus::{Corpus, Input, test_stem};
use crate::results::{Output, OutputGuard, OutputKind};
use crate::support::units::counted;

/// Up to this size, the cases for standard output wait in memory and not in a scratch file.
const IN_MEMORY: usize = 4 << 20;

/// A file's name keeps so many characters from the end of its source's path. Even at four bytes
/// each, the name stays within the usual limit of 255.
const NAME_CHARACTERS: usize = 52;

type Reporter<'a> = &'a mut dyn FnMut(PickEvent);

pub(super) trait Destination {
    fn add(&mut self, picked: &Picked, report: Reporter) -> Result<()>;
    fn finish(self: Box<Self>, summary: &mut PickSummary, report: Reporter) -> Result<()>;
}

/// An input may begin with its number of cases, so nothing is printed until all are known.
pub(super) struct OneInput {
    problem: Option<AnyProblem>,
    waiting: BufWriter<SpooledTempFile>,
}

impl OneInput {
    pub(super) fn new() -> Self {
        Self { problem: None, waiting: BufWriter::new(SpooledTempFile::new(IN_MEMORY)) }
    }
}

const SCRATCH_FAILURE: &str = "cannot keep the cases in a scratch file; TMPDIR says where";

impl Destination for OneInput {
    fn add(&mut self, picked: &Picked, _: Reporter) -> Result<()> {
        let problem = picked.case.problem();
        let first = self.problem.get_or_insert_with(|| problem.clone());
        ensure!(
            first.name() == problem.name(),
            "{} is {} and the cases before it are {}, so they cannot be one input; give --out",
            picked.input.name(),
            problem.name(),
            first.name()
        );
        self.waiting.write_all(picked.text).context(SCRATCH_FAILURE)
    }

    fn finish(mut self: Box<Self>, summary: &mut PickSummary, report: Reporter) -> Result<()> {
        let Some(problem) = &self.problem else { return Ok(()) };
        let most_cases = problem.contest_rules().cases.most as u64;
        if summary.cases > most_cases {
            report(PickEvent::Warning(format!(
                "the problem allows only {} in one input; --out writes a file for each",
                counted(most_cases, "case")
            )));
        }
        self.waiting.rewind().context(SCRATCH_FAILURE)?;
        let mut stdout = Output::stdout().create()?;
        let mut opening = Vec::new();
        problem.write_opening(summary.cases, &mut opening);
        stdout.write_all(&opening)?;
        io::copy(self.waiting.get_mut(), &mut stdout)?;
        Ok(stdout.finish()?)
    }
}

/// Writes case 46 of `tests/big/1.in` as `big-1-case-46.in`, if all sources are in `tests`.
pub(super) struct CaseFolder<'a> {
    path: &'a Path,
    with_answers: bool,
    /// The deepest folder that holds all the sources. It is left out of the names.
    common: PathBuf,
    guard: OutputGuard<'a>,
    already_there: u64,
}

impl<'a> CaseFolder<'a> {
    pub(super) fn new(path: &'a Path, corpus: &'a Corpus, with_answers: bool) -> Self {
        let guard = OutputGuard::reading(corpus, true);
        Self { path, with_answers, common: corpus.common_folder(), guard, already_there: 0 }
    }

    /// The name is safe in a shell and in a package, whatever that of the source is.
    fn stem(&self, source: &Input, case: u64) -> String {
        let path = test_stem(Path::new(&*source.name()));
        let below = path.strip_prefix(&self.common).unwrap_or(&path).components();
        let parts = below.filter(|part| matches!(part, Component::Normal(_)));
        let parts: Vec<_> = parts.map(|part| part.as_os_str().to_string_lossy()).collect();
        let whole = parts.join("-");
        let words = whole.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let name: Vec<char> = words
            .filter(|word| !word.is_empty())
            .flat_map(|word| word.chars().chain(['-']))
            .collect();
        let tail = String::from_iter(&name[name.len().saturating_sub(NAME_CHARACTERS)..]);
        format!("{}case-{case}", tail.trim_start_matches('-'))
    }

    /// The first of `stem`, `stem-2` and so on that is free, or that already has this very test.
    fn choose_name(&self, stem: &str, input: &[u8], answer: Option<&[u8]>) -> PathBuf {
        let is_free = |path: &Path| path.symlink_metadata().is_err();
        let holds = |path: &Path, text: &[u8]| {
            path.is_file() && fs::read(path).is_ok_and(|found| found == text)
        };
        let mut path = self.path.join(format!("{stem}.in"));
        for attempt in 2_u64.. {
            let beside = path.with_extension("ans");
            let fits = match holds(&path, input) {
                true => answer.is_none_or(|answer| is_free(&beside) || holds(&beside, answer)),
                // An answer that is left over from another input would be taken for this one's.
                false => is_free(&path) && is_free(&beside) && is_free(&path.with_extension("out")),
            };
            if fits {
                break;
            }
            path = self.path.join(format!("{stem}-{attempt}.in"));
        }
        path
    }

    /// Tells whether the file had to be written.
    fn save_unless_there(
        &mut self,
        path: &Path,
        kind: OutputKind,
        text: &[u8],
    ) -> io::Result<bool> {
        if path.exists() {
            return Ok(false);
        }
        let output = self.guard.claim_distinct(path, kind)?;
        output.create_folders()?;
        output.save(text).map(|()| true)
    }
}

impl Destination for CaseFolder<'_> {
    fn add(&mut self, picked: &Picked, report: Reporter) -> Result<()> {
        let input = picked.case.input();
        let solve = || picked.case.test(Tool::USUAL_TIME).map(|test| test.expected);
        let answer = self.with_answers.then(solve).transpose().unwrap_or_else(|cause| {
            let (name, case) = (picked.input.name(), picked.number);
            report(PickEvent::Error(format!("{name}, case {case} gets no answer file: {cause:#}")));
            None
        });
        let path =
            self.choose_name(&self.stem(picked.input, picked.number), &input, answer.as_deref());
        let is_new = self.save_unless_there(&path, OutputKind::TestInput, &input)?;
        self.already_there += u64::from(!is_new);
        if let Some(answer) = answer {
            self.save_unless_there(&path.with_extension("ans"), OutputKind::Answer, &answer)?;
        }
        Ok(())
    }

    fn finish(self: Box<Self>, summary: &mut PickSummary, _: Reporter) -> Result<()> {
        summary.already_there = self.already_there;
        Ok(())
    }
}
