//! Makes the text of whole files on many threads, in order and in bounded memory, and puts them
//! into a folder, each whole or not at all, with a record of the command that made them.

use std::fs;
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::exec::Tool;
use crate::problem::{Answer, Solver};
use crate::results::{AtomicFile, OutputGuard, OutputKind};
use crate::support::files::write_failure;
use crate::support::pipeline::{Flow, Pipeline};
use crate::task::{Cases, Task};
use crate::testgen::CaseGenerator;

/// A thread makes about this many cells at a time.
const CHUNK_CELLS: usize = 1 << 18;
const MAX_CHUNK_CASES: usize = 1024;

/// Which files there are to make.
pub(crate) struct FilePlan<'a> {
    pub(super) task: &'a Task,
    pub(super) files: u64,
    /// How many cases a file has, by its number from 0.
    pub(super) cases: &'a (dyn Fn(u64) -> u64 + Sync),
    /// If files are made in chunks of so many cases, all must have as many cases as the first.
    pub(super) cases_per_chunk: Option<u64>,
    /// Whether the right output of each file is worked out too.
    pub(super) with_answers: bool,
    /// Makes some cases of a file. The file and the cases count from 0.
    pub(super) make: &'a (dyn Fn(u64, Range<u64>) -> Result<Cases> + Sync),
}

/// Some consecutive cases of one file.
#[derive(Default)]
pub(super) struct FileChunk {
    pub(super) file: u64,
    pub(super) cases: u64,
    ends_file: bool,
    pub(super) input: Vec<u8>,
    /// Empty unless the answers were asked for.
    pub(super) output: Vec<u8>,
    /// The same, and only for a built-in problem.
    pub(super) answers: Vec<Answer>,
}

impl FilePlan<'_> {
    /// `None` where a validator and a reference need a whole file at once.
    pub(super) fn cases_per_chunk(generator: &CaseGenerator) -> Option<u64> {
        let by_cells = (CHUNK_CELLS / generator.sizes.max.area()).clamp(1, MAX_CHUNK_CASES);
        (generator.task.format.is_solvable() && generator.program().is_none())
            .then_some(by_cells as u64)
    }

    /// Gives `sink` every chunk of every file, in order.
    pub(super) fn write(
        &self,
        jobs: usize,
        mut sink: impl FnMut(FileChunk) -> Result<()> + Send,
    ) -> Result<()> {
        let per_chunk = self.cases_per_chunk.unwrap_or(u64::MAX);
        let chunks_a_file = (self.cases)(0).div_ceil(per_chunk);
        let chunks = self.files.checked_mul(chunks_a_file).and_then(|count| count.try_into().ok());
        let sources = chunks.context("that is too many cases")?;
        Pipeline { jobs, sources, window: 2 * jobs }.map(
            || None,
            |solver, index| {
                let file = index as u64 / chunks_a_file;
                let first = index as u64 % chunks_a_file * per_chunk;
                self.chunk(
                    file,
                    first..(self.cases)(file).min(first.saturating_add(per_chunk)),
                    solver,
                )
            },
            |chunk| sink(chunk?).map(Flow::Continue),
        )
    }

    /// `solver` is kept from one of a thread's chunks to the next, so that it reuses its memory.
    fn chunk(
        &self,
        file: u64,
        range: Range<u64>,
        solver: &mut Option<Box<dyn Solver>>,
    ) -> Result<FileChunk> {
        let cases = (self.make)(file, range.clone())?;
        let wanted = range.end - range.start;
        // A user's generator decides for itself how many cases its input holds.
        let count = cases.len() as u64;
        let is_generated = self.task.generator.is_some();
        ensure!(
            count == wanted || is_generated,
            "the validator accepts these cases alone, but not {wanted} in one file; lower \
             --cases-per-file"
        );
        let ends_file = range.end == (self.cases)(file);
        let mut chunk = FileChunk { file, cases: count, ends_file, ..FileChunk::default() };
        if range.start == 0 {
            self.task.format.write_opening(
                if is_generated { count } else { (self.cases)(file) },
                &mut chunk.input,
            );
        }
        cases.write(&mut chunk.input);
        match cases.built_in() {
            _ if !self.with_answers => {}
            Some((problem, grids)) => {
                let solver = solver.get_or_insert_with(|| problem.auto().build());
                for (case, grid) in (range.start..).zip(grids) {
                    let answer = solver.solve(grid)?;
                    problem.rules().write_answer(case + 1, answer, &mut chunk.output);
                    chunk.answers.push(answer);
                }
            }
            None => chunk.output = self.task.test(&cases, Tool::DEFAULT_TIME)?.expected,
        }
        Ok(chunk)
    }
}

/// Every extension under which an earlier run may have left an answer.
pub(crate) const ANSWER_EXTENSIONS: [&str; 2] = ["ans", "out"];

/// Where a corpus is to go, and what its files are called.
pub(crate) struct FolderPlan<'a> {
    pub(super) path: &'a Path,
    pub(super) files: u64,
    /// A file's name without its extension, by its number from 0.
    pub(super) name: &'a (dyn Fn(u64) -> String + Sync),
    /// What the record is named after.
    pub(super) corpus: &'a str,
    pub(super) command: &'a str,
    pub(super) answer_extension: Option<&'a str>,
    /// Whether files that are there already may be replaced.
    pub(super) force: bool,
}

/// Takes the chunks of the files in order.
pub(crate) struct Folder<'a> {
    plan: FolderPlan<'a>,
    guard: &'a OutputGuard,
    /// Whether the folder had the record of an earlier corpus of this name.
    pub(super) had_record: bool,
    /// The input that is being written, and its answer.
    open: Option<(AtomicFile, Option<AtomicFile>)>,
}

impl<'a> Folder<'a> {
    /// Unless the plan has `force`, this fails before anything is written if a file is in the way.
    pub(super) fn create(plan: FolderPlan<'a>, guard: &'a OutputGuard) -> Result<Self> {
        let folder = Self { plan, guard, had_record: false, open: None };
        let FolderPlan { path, files, force, .. } = folder.plan;
        let earlier =
            [folder.record(), folder.hidden_record()].into_iter().find(|record| record.exists());
        if let Some(earlier) = earlier.as_ref().filter(|_| !force) {
            bail!(
                "{} records an earlier corpus; choose another --out or --prefix, or use --force",
                earlier.display()
            );
        }
        if !force && path.is_dir() {
            let mut paths = (0..files).flat_map(|file| {
                std::iter::once(folder.file(file, "in")).chain(folder.answers(file))
            });
            if let Some(taken) = paths.find(|path| path.symlink_metadata().is_ok()) {
                bail!(
                    "{} exists; choose another --out or --prefix, or replace it with --force",
                    taken.display()
                );
            }
        }
        folder.guard.claim_distinct(&folder.record(), OutputKind::Text)?;
        fs::create_dir_all(path).map_err(|error| write_failure(path, &error))?;
        Ok(Self { had_record: earlier.is_some(), ..folder })
    }

    /// The file that holds the command. Its name has no dot, because Kattis's `verifyproblem`
    /// refuses a hidden file among the tests, and `oj test` one with any other extension.
    pub(super) fn record(&self) -> PathBuf {
        self.plan.path.join(format!("{}-gen", self.plan.corpus.replace('.', "_")))
    }

    pub(super) fn add(&mut self, chunk: &FileChunk) -> Result<()> {
        let (mut input, mut answer) = match self.open.take() {
            Some(open) => open,
            None => {
                let answer_extension = self.plan.answer_extension;
                let create = |extension, kind| {
                    self.guard.claim_distinct(&self.file(chunk.file, extension), kind)?.create()
                };
                let input = create("in", OutputKind::TestInput)?;
                (
                    input,
                    answer_extension
                        .map(|extension| create(extension, OutputKind::Answer))
                        .transpose()?,
                )
            }
        };
        input.write_all(&chunk.input)?;
        answer.as_mut().map_or(Ok(()), |answer| answer.write_all(&chunk.output))?;
        if !chunk.ends_file {
            self.open = Some((input, answer));
            return Ok(());
        }
        // Both are on the disk before either gets its name, so that a full disk leaves neither.
        [Some(&mut input), answer.as_mut()].into_iter().flatten().try_for_each(Write::flush)?;
        // The record waits until now, so that a run that could write nothing does not block the
        // next.
        if chunk.file == 0 {
            let command = format!("{}\n", self.plan.command);
            self.guard
                .claim_distinct(&self.record(), OutputKind::Text)?
                .save(command.as_bytes())?;
            self.guard.claim_distinct(&self.hidden_record(), OutputKind::Text)?.remove()?;
        }
        // An answer to the input that is replaced would be wrong from now on.
        for stale in self.answers(chunk.file).into_iter().filter(|_| self.plan.force) {
            self.guard.claim_distinct(&stale, OutputKind::Answer)?.remove()?;
        }
        input.finish()?;
        Ok(answer.map_or(Ok(()), AtomicFile::finish)?)
    }

    /// Where folders that the first release made have their record.
    fn hidden_record(&self) -> PathBuf {
        self.plan.path.join(format!(".{}.gen", self.plan.corpus))
    }

    fn file(&self, file: u64, extension: &str) -> PathBuf {
        self.plan.path.join(format!("{}.{extension}", (self.plan.name)(file)))
    }

    fn answers(&self, file: u64) -> [PathBuf; 2] {
        ANSWER_EXTENSIONS.map(|extension| self.file(file, extension))
    }
}
