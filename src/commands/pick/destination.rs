//! Where picked cases go: into one input on standard output, or into a file each.

use std::collections::HashMap;
use std::fs;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, ensure};
use tempfile::SpooledTempFile;
use twox_hash::XxHash3_128;

use crate::cli::{Console, Context};
use crate::exec::Tool;
use crate::input::corpus::{Corpus, Input, test_stem};
use crate::results::{Output, OutputKind};
use crate::support::units::counted;
use crate::task::{Cases, InputFormat, Task, read_answer_file};

/// Up to this size, the cases for standard output wait in memory and not in a scratch file.
const IN_MEMORY: usize = 4 << 20;

/// A file's name keeps so many characters from the end of its source's path. Even at four bytes
/// each, the name stays within the usual limit of 255.
const NAME_CHARACTERS: usize = 52;

pub(super) trait Destination {
    /// Takes `case`, which is the `number`th of `input`. Returns false if it had that already.
    fn add(&mut self, input: &Input, number: u64, case: &Cases) -> Result<bool>;

    /// It is told how many `cases` it has been given.
    fn finish(self: Box<Self>, _cases: u64) -> Result<()> {
        Ok(())
    }
}

/// An input may begin with its number of cases, so nothing is printed until all are known.
pub(super) struct OneInput<'a> {
    console: &'a Console,
    format: Option<InputFormat>,
    waiting: BufWriter<SpooledTempFile>,
}

impl<'a> OneInput<'a> {
    pub(super) fn new(console: &'a Console) -> Self {
        Self { console, format: None, waiting: BufWriter::new(SpooledTempFile::new(IN_MEMORY)) }
    }
}

const SCRATCH_FAILURE: &str = "cannot keep the cases in a scratch file; TMPDIR says where";

impl Destination for OneInput<'_> {
    fn add(&mut self, input: &Input, _: u64, case: &Cases) -> Result<bool> {
        let format = case.format();
        let is_first = self.format.is_none();
        let first = self.format.get_or_insert_with(|| format.clone()).problem_name();
        let this = format.problem_name();
        ensure!(
            first == this,
            "{} is {this} and the cases before it are {first}, so they cannot be one input; give \
             --out",
            input.name()
        );
        ensure!(
            is_first || format.has_cases(),
            "these files were judged whole, so they cannot be one input; give --out"
        );
        let mut text = Vec::new();
        case.write(&mut text);
        self.waiting.write_all(&text).context(SCRATCH_FAILURE).map(|()| true)
    }

    fn finish(mut self: Box<Self>, cases: u64) -> Result<()> {
        let Some(format) = &self.format else { return Ok(()) };
        let max_cases = format.cases_per_input().max as u64;
        if cases > max_cases {
            self.console.warn(format_args!(
                "the problem allows only {} in one input; --out writes a file for each",
                counted(max_cases, "case")
            ));
        }
        self.waiting.rewind().context(SCRATCH_FAILURE)?;
        let mut stdout = Output::stdout().create()?;
        let mut opening = Vec::new();
        format.write_opening(cases, &mut opening);
        stdout.write_all(&opening)?;
        io::copy(self.waiting.get_mut(), &mut stdout)?;
        Ok(stdout.finish()?)
    }
}

/// Writes case 46 of `tests/big/1.in` as `big-1-case-46.in`, if all sources are in `tests`.
pub(super) struct CaseFolder<'a> {
    path: &'a Path,
    /// It gives the answers, if they are wanted.
    task: Option<&'a Task>,
    /// The deepest folder that holds all the sources. It is left out of the names.
    common: PathBuf,
    /// For each stem that several tests want, the hashes of the inputs under its numbered names.
    /// Without it, each further test would have to read all those files again.
    taken: HashMap<String, TakenNames>,
    context: &'a Context,
}

#[derive(Default)]
struct TakenNames {
    /// The names up to this number are not free.
    count: u64,
    by_hash: HashMap<u128, u64>,
}

impl<'a> CaseFolder<'a> {
    pub(super) fn new(
        path: &'a Path,
        corpus: &Corpus,
        task: Option<&'a Task>,
        context: &'a Context,
    ) -> Self {
        Self { path, task, common: corpus.common_folder(), taken: HashMap::new(), context }
    }

    /// The name is safe in a shell and in a package, whatever that of the source is.
    fn stem(&self, source: &Input, case: Option<u64>) -> String {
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
        match (tail.trim_matches('-'), case) {
            ("", case) => format!("case-{}", case.unwrap_or(1)),
            (name, Some(case)) => format!("{name}-case-{case}"),
            (name, None) => name.to_owned(),
        }
    }

    /// The first of `stem`, `stem-2` and so on that is free, or that already has this very test.
    fn choose_name(&mut self, stem: &str, input: &[u8], answer: Option<&[u8]>) -> PathBuf {
        let is_free = |path: &Path| path.symlink_metadata().is_err();
        let holds = |path: &Path, text: &[u8]| {
            path.is_file() && fs::read(path).is_ok_and(|found| found == text)
        };
        let mut taken = self.taken.remove(stem).unwrap_or_default();
        let known = taken.by_hash.get(&XxHash3_128::oneshot(input)).copied();
        let mut path = PathBuf::new();
        for number in known.into_iter().chain(taken.count + 1..) {
            let suffix = if number == 1 { String::new() } else { format!("-{number}") };
            path = self.path.join(format!("{stem}{suffix}.in"));
            let beside = path.with_extension("ans");
            let fits = match holds(&path, input) {
                true => answer.is_none_or(|answer| is_free(&beside) || holds(&beside, answer)),
                // An answer that is left over from another input would be taken for this one's.
                false => is_free(&path) && is_free(&beside) && is_free(&path.with_extension("out")),
            };
            if fits {
                break;
            }
            let found = path.is_file().then(|| fs::read(&path).ok()).flatten();
            taken.by_hash.extend(found.map(|text| (XxHash3_128::oneshot(&text), number)));
            taken.count = taken.count.max(number);
        }
        if taken.count > 0 {
            self.taken.insert(stem.to_owned(), taken);
        }
        path
    }

    /// Tells whether the file had to be written.
    fn save_unless_there(&self, path: &Path, kind: OutputKind, text: &[u8]) -> io::Result<bool> {
        if path.exists() {
            return Ok(false);
        }
        let output = self.context.outputs().claim_distinct(path, kind)?;
        output.create_folders()?;
        output.save(text).map(|()| true)
    }
}

impl Destination for CaseFolder<'_> {
    fn add(&mut self, source: &Input, number: u64, case: &Cases) -> Result<bool> {
        let answer = self.task.map(|task| answer_for(task, source, case)).transpose();
        let answer = answer.unwrap_or_else(|cause| {
            let console = &self.context.console;
            let name = source.name();
            console.error(format_args!("{name}, case {number} gets no answer file: {cause:#}"));
            None
        });
        let input = case.input();
        let stem = self.stem(source, case.format().has_cases().then_some(number));
        let path = self.choose_name(&stem, &input, answer.as_deref());
        let is_new = self.save_unless_there(&path, OutputKind::TestInput, &input)?;
        if let Some(answer) = answer {
            self.save_unless_there(&path.with_extension("ans"), OutputKind::Answer, &answer)?;
        }
        Ok(is_new)
    }
}

fn answer_for(task: &Task, source: &Input, case: &Cases) -> Result<Vec<u8>> {
    // A whole file is copied with the answer that it was judged by.
    let Some(file) = source.answer().filter(|_| !task.format.has_cases()) else {
        return Ok(task.test(case, Tool::DEFAULT_TIME)?.expected);
    };
    read_answer_file(case, &file, file.open(), &mut drop).map_err(|error| anyhow!("{error}"))
}
