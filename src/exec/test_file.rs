//! Reads an input and its answer file as a [`Test`].

use std::io::{self, Read};
use std::sync::OnceLock;

use super::{InputFormat, OwnProblem, Test, Tool};
use crate::grid::Grid;
use crate::input::corpus::Input;
use crate::input::decode::{Compression, Source, decode, decompress};
use crate::input::parse::{AnswerReader, Buffer, Diagnostic, OwnReader, Reader, same_words};
use crate::problem::{Answer, BeyondLimits, Problem};
use crate::results::{BytesRead, Hashing, InputHasher};
use crate::support::units::{bytes, counted};

/// A test is held in memory, so a file that is read whole may be no larger than this.
const LARGEST_FILE: u64 = 1 << 30;

/// A test that was read from a file.
pub(crate) struct TestFile {
    pub(crate) test: Test,
    /// Its cases, if the problem is a built-in one.
    pub(crate) grids: Vec<Grid>,
    /// How many cases it holds. A raw input counts as one.
    pub(crate) case_count: u64,
    answers: OnceLock<Result<Vec<Answer>, BeyondLimits>>,
}

impl InputFormat {
    pub(crate) fn read(
        &self,
        input: &Input,
        warnings: &mut Vec<String>,
    ) -> Result<TestFile, Diagnostic> {
        self.read_and_hash(input, Hashing::default(), warnings).0
    }

    /// Also returns the hashes of the very bytes that the test was made from, for a run file.
    pub(crate) fn read_and_hash(
        &self,
        input: &Input,
        hashing: Hashing,
        warnings: &mut Vec<String>,
    ) -> (Result<TestFile, Diagnostic>, BytesRead) {
        let mut hasher = hashing.start(input);
        let file = match self {
            Self::BuiltIn(forced) => read_built_in(input, &mut hasher, *forced, warnings),
            Self::Own(problem) => read_own(&mut hasher, problem),
            Self::Raw => read_raw(input, &mut hasher),
        };
        (file, hasher.finish())
    }
}

impl TestFile {
    fn new(test: Test, grids: Vec<Grid>) -> Self {
        Self { test, case_count: grids.len().max(1) as u64, grids, answers: OnceLock::new() }
    }

    /// Gridmill's own answers, if it can solve the cases. They are worked out on the first call.
    pub(crate) fn own_answers(&self) -> Option<&[Answer]> {
        let problem = self.test.problem?;
        self.answers.get_or_init(|| problem.answers(&self.grids)).as_deref().ok()
    }

    /// Whether `output` is what gridmill would print, while the answer file says otherwise.
    pub(crate) fn answer_file_is_suspect(&self, output: &[u8]) -> bool {
        let ours = self.test.problem.zip(self.own_answers());
        ours.is_some_and(|(problem, answers)| same_words(&problem.outputs(answers), output))
            && !same_words(&self.test.expected, output)
    }
}

fn read_raw(input: &Input, hasher: &mut InputHasher) -> Result<TestFile, Diagnostic> {
    let name = input.name().to_ascii_lowercase();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let mut source = hasher.open();
    // Any bytes may be a raw input, so only its name can tell that it is compressed.
    if Compression::EXTENSIONS.contains(&extension) {
        source = source.and_then(decompress).map(|(_, bytes)| bytes);
    }
    let bytes = read_whole(source)?;
    let (file, source) = hasher.open_answer().ok_or_else(|| {
        Diagnostic::general("it has no answer file, and with --raw gridmill cannot solve it")
    })?;
    let expected = read_text(source).map_err(|fault| in_answer_file(&file, &fault))?;
    Ok(TestFile::new(Test::raw(bytes, expected), Vec::new()))
}

fn read_own(hasher: &mut InputHasher, problem: &OwnProblem) -> Result<TestFile, Diagnostic> {
    let source = hasher.open().map_err(|error| Diagnostic::unreadable(&error))?;
    let grids: Vec<_> = OwnReader::new(source, &problem.file).collect::<Result<_, _>>()?;
    let input = problem.file.input(&grids);
    let expected = match hasher.open_answer() {
        Some((file, source)) => read_text(source).map_err(|fault| in_answer_file(&file, &fault))?,
        None => (problem.expected_output(&input, Tool::USUAL_TIME)).map_err(|error| {
            Diagnostic::general(format!("it has no answer file, and {error:#}"))
        })?,
    };
    Ok(TestFile {
        case_count: grids.len() as u64,
        ..TestFile::new(Test::raw(input, expected), Vec::new())
    })
}

fn read_built_in(
    input: &Input,
    hasher: &mut InputHasher,
    forced: Option<Problem>,
    warnings: &mut Vec<String>,
) -> Result<TestFile, Diagnostic> {
    let source = hasher.open().map_err(|error| Diagnostic::unreadable(&error))?;
    let mut reader = Reader::with(source, forced, Buffer::default());
    let grids: Result<Vec<Grid>, _> = reader.by_ref().collect();
    warnings.extend(reader.take_warnings().iter().map(|warning| warning.in_file(&input.name())));
    let grids = grids.map_err(|error| error.diagnostic)?;
    let problem = reader.problem().filter(|_| !grids.is_empty());
    let problem = problem.ok_or_else(|| Diagnostic::general("it holds no case"))?;

    let mut test_file = TestFile::new(Test::of(problem, &grids, &[]), grids);
    test_file.test.expected = match hasher.open_answer() {
        Some((file, source)) => {
            let warn = |warning: &Diagnostic| warnings.push(warning.in_file(&file.name()));
            read_answers(source, problem, test_file.grids.len(), warn)
                .map_err(|fault| in_answer_file(&file, &fault))?
        }
        None => {
            let answers = test_file.answers.get_or_init(|| problem.answers(&test_file.grids));
            problem.outputs(answers.as_ref().map_err(|why| Diagnostic::general(why.to_string()))?)
        }
    };
    Ok(test_file)
}

/// The expected output in an answer file, which must have an answer for each of the `cases`.
fn read_answers(
    source: io::Result<Source>,
    problem: Problem,
    cases: usize,
    warn: impl FnMut(&Diagnostic),
) -> Result<Vec<u8>, Diagnostic> {
    let text = read_text(source)?;
    let mut reader = AnswerReader::new(Box::new(&text[..]), problem, Buffer::default());
    reader.warning.iter().for_each(warn);
    let mut answers = Vec::new();
    // One answer too many is enough to make every right output differ.
    for case in 0..=cases {
        let before = answers.len();
        reader.read_into(&mut answers)?;
        if answers.len() == before && case < cases {
            // A program that stopped at the same place would otherwise be accepted.
            let (found, wanted) = (counted(case as u64, "answer"), counted(cases as u64, "case"));
            return Err(Diagnostic::general(format!("it has only {found} for {wanted}")));
        }
        answers.push(b'\n');
    }
    drop(reader);
    // A checker may read by lines, so the file keeps its layout unless it had more than answers.
    Ok(if same_words(&text, &answers) { text } else { answers })
}

pub(super) fn in_answer_file(file: &Input, fault: &Diagnostic) -> Diagnostic {
    Diagnostic::general(format!("the answer file {}", fault.in_file(&file.name())))
}

pub(super) fn read_text(source: io::Result<Source>) -> Result<Vec<u8>, Diagnostic> {
    read_whole(source.and_then(decode).map(|decoded| decoded.text))
}

fn read_whole(source: io::Result<Source>) -> Result<Vec<u8>, Diagnostic> {
    let mut whole = Vec::new();
    let read = source.and_then(|source| source.take(LARGEST_FILE + 1).read_to_end(&mut whole));
    match read.map_err(|error| Diagnostic::unreadable(&error))? as u64 {
        ..=LARGEST_FILE => Ok(whole),
        _ => Err(Diagnostic::general(format!(
            "it is larger than gridmill's limit of {} for a test",
            bytes(LARGEST_FILE)
        ))),
    }
}
