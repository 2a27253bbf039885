//! Writes generated cases to a folder or to standard output.

use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use crate::exec::{AnyProblem, Cases};
use crate::results::Output;
use crate::support::units::counted;
use crate::testgen::{
    AnswerSpread, AnyGenerator, Extent, FilePlan, Folder, FolderPlan, Rejections, suite,
    unique_numbers,
};

/// A file has this many cases, unless the problem allows fewer or demands more.
const USUAL_CASES_PER_FILE: usize = 10;

pub(crate) struct GenRequest<'a> {
    pub(crate) problem: &'a AnyProblem,
    /// `None` is standard output.
    pub(crate) folder: Option<&'a Path>,
    /// What the files' names begin with.
    pub(crate) prefix: &'a str,
    /// The extension of the answer files, if there are to be any.
    pub(crate) answer_extension: Option<&'a str>,
    /// Whether to solve a built-in problem's cases for the summary, even without answer files.
    pub(crate) wants_spread: bool,
    pub(crate) force: bool,
    /// The command that makes the same files again, to be kept in the folder.
    pub(crate) command: String,
    pub(crate) jobs: usize,
}

/// Which of a generator's cases to write.
#[derive(Clone, Copy)]
pub(crate) struct CorpusSpan {
    pub(crate) files: u64,
    pub(crate) cases_per_file: u64,
    /// Only this file, or only this case of it or of the whole corpus. Both count from 1.
    pub(crate) only_file: Option<u64>,
    pub(crate) only_case: Option<u64>,
    /// Whether a case that repeats an earlier one is left out.
    pub(crate) is_unique: bool,
}

#[derive(Default)]
pub(crate) struct GenSummary {
    pub(crate) files: u64,
    pub(crate) cases: u64,
    pub(crate) bytes: u64,
    pub(crate) spread: AnswerSpread,
    /// Where the command is kept.
    pub(crate) record: Option<PathBuf>,
    /// Whether that replaced the record of an earlier corpus.
    pub(crate) replaced_record: bool,
    pub(crate) many_rejections: Option<Rejections>,
}

/// Hears how many cases are written, and how many there will be.
type Progress<'a> = &'a (dyn Fn(u64, u64) + Sync);

pub(crate) fn usual_cases_per_file(problem: &AnyProblem) -> u64 {
    problem.contest_rules().cases.nearest(USUAL_CASES_PER_FILE) as u64
}

impl GenRequest<'_> {
    pub(crate) fn write_suite(&self, seed: u64, progress: Progress) -> Result<GenSummary> {
        let files = suite(self.problem, seed)?;
        let name =
            |file: u64| format!("{}-{:02}-{}", self.prefix, file + 1, files[file as usize].0);
        let plan = FilePlan {
            problem: self.problem,
            files: files.len() as u64,
            cases: &|file| files[file as usize].1.len() as u64,
            cases_per_chunk: None,
            with_answers: self.with_answers(),
            make: &|file, _| Ok(files[file as usize].1.clone()),
        };
        let total = files.iter().map(|(_, cases)| cases.len() as u64).sum();
        self.write(&plan, &name, &format!("{}-suite", self.prefix), &|done| progress(done, total))
    }

    pub(crate) fn write_corpus(
        &self,
        generator: &AnyGenerator,
        span: CorpusSpan,
        progress: Progress,
    ) -> Result<GenSummary> {
        let allowed = self.problem.widest_rules();
        let count = usize::try_from(span.cases_per_file).unwrap_or(usize::MAX);
        allowed
            .check_case_count(count)
            .map_err(|cause| anyhow!("with this --cases-per-file, {cause}"))?;
        ensure!(
            span.only_file.is_none() || span.only_case <= Some(span.cases_per_file),
            "a file has only {}",
            counted(span.cases_per_file, "case")
        );
        let (skipped, files, per_file) = span.extent().context("that is too many cases")?;
        let total = files * per_file;
        let numbers = span
            .is_unique
            .then(|| unique_numbers(generator, skipped + total, self.jobs))
            .transpose()?;
        let make = |file: u64, cases: Range<u64>| -> Result<Cases> {
            let number =
                |index: u64| numbers.as_ref().map_or(index + 1, |numbers| numbers[index as usize]);
            let requests =
                cases.map(|case| (number(skipped + file * per_file + case), Extent::Varied));
            generator.cases(&requests.collect::<Vec<_>>())
        };
        let plan = FilePlan {
            problem: self.problem,
            files,
            cases: &|_| per_file,
            cases_per_chunk: FilePlan::cases_per_chunk(generator),
            with_answers: self.with_answers(),
            make: &make,
        };
        let digits = files.to_string().len().max(3);
        let name = |file: u64| format!("{}-{:0digits$}", self.prefix, file + 1);
        let summary = self.write(&plan, &name, self.prefix, &|done| progress(done, total))?;
        Ok(GenSummary { many_rejections: generator.many_rejections(), ..summary })
    }

    fn with_answers(&self) -> bool {
        self.answer_extension.is_some() || self.wants_spread && self.problem.built_in().is_some()
    }

    fn write(
        &self,
        plan: &FilePlan,
        name: &(dyn Fn(u64) -> String + Sync),
        corpus: &str,
        progress: &(dyn Fn(u64) + Sync),
    ) -> Result<GenSummary> {
        let folder = |path| FolderPlan {
            path,
            files: plan.files,
            name,
            corpus,
            command: &self.command,
            answer_extension: self.answer_extension,
            force: self.force,
        };
        let create = |path| Folder::create(folder(path), self.problem.files());
        let (mut folder, mut stdout) =
            (self.folder.map(create).transpose()?, Output::stdout().create()?);
        let mut summary = GenSummary {
            files: plan.files,
            record: folder.as_ref().map(Folder::record),
            replaced_record: folder.as_ref().is_some_and(|folder| folder.had_record),
            ..GenSummary::default()
        };
        plan.write(self.jobs, |chunk| {
            chunk.answers.iter().for_each(|&answer| summary.spread.add(answer));
            summary.cases += chunk.cases;
            summary.bytes += chunk.input.len() as u64;
            progress(summary.cases);
            folder
                .as_mut()
                .map_or_else(|| Ok(stdout.write_all(&chunk.input)?), |folder| folder.add(&chunk))
        })?;
        stdout.finish()?;
        Ok(summary)
    }
}

impl CorpusSpan {
    /// The cases to skip, the files to write, and the cases in each. `None` if that overflows.
    fn extent(self) -> Option<(u64, u64, u64)> {
        let earlier_files = (self.only_file.unwrap_or(1) - 1).checked_mul(self.cases_per_file)?;
        let (skipped, files, per_file) = match (self.only_file, self.only_case) {
            (_, Some(case)) => (earlier_files.checked_add(case - 1)?, 1, 1),
            (Some(_), None) => (earlier_files, 1, self.cases_per_file),
            (None, None) => (0, self.files, self.cases_per_file),
        };
        files.checked_mul(per_file)?.checked_add(skipped).map(|_| (skipped, files, per_file))
    }
}
