//! Reads the cases of an input, and its answer file, for every command but `solve`.

use std::borrow::Cow;
use std::io::{self, Read};
use std::sync::Arc;

use super::format::{Cases, InputFormat};
use crate::grid::Grid;
use crate::input::corpus::Input;
use crate::input::decode::{Compression, Source, decode, decompress};
use crate::input::parse::{AnswerReader, Buffer, Diagnostic, OwnReader, Reader, same_words};
use crate::problem::{GridFormat, Problem};
use crate::support::units::{bytes, counted};

/// A test is held in memory, so a file that is read whole may be no larger than this.
const MAX_FILE_BYTES: u64 = 1 << 30;

/// Is given each warning about a file, with its place.
pub(crate) type Warn<'a> = &'a mut dyn FnMut(String);

/// The cases of one input, one at a time. An error is the last item.
pub(crate) struct CaseReader<'a> {
    name: Cow<'a, str>,
    parser: Parser<'a>,
    warn: Warn<'a>,
}

enum Parser<'a> {
    BuiltIn(Reader<'static>),
    Grid(OwnReader<'a>, &'a Arc<GridFormat>),
    /// The only item, until it is taken.
    Whole(Option<Result<Cases, Diagnostic>>),
}

impl InputFormat {
    pub(crate) fn cases<'a>(&'a self, input: &'a Input, warn: Warn<'a>) -> CaseReader<'a> {
        self.read(input.name(), input.open(), warn)
    }

    /// Like [`Self::cases`], but a file whose checksum fails gives no case at all.
    pub(crate) fn verified_cases<'a>(&'a self, input: &'a Input, warn: Warn<'a>) -> CaseReader<'a> {
        // A file without cases is read to its end anyway.
        let source = if self.has_cases() { input.open_verified() } else { input.open() };
        self.read(input.name(), source, warn)
    }

    /// The cases in what a generator has printed.
    pub(crate) fn parse(&self, text: Arc<Vec<u8>>) -> Result<Cases, Diagnostic> {
        if !self.has_cases() {
            return Ok(Cases::Text(text));
        }
        self.read(Cow::default(), Ok(Box::new(io::Cursor::new(text.to_vec()))), &mut drop).whole()
    }

    /// The cases of the input called `name`, which is open as `source`.
    pub(super) fn read<'a>(
        &'a self,
        name: Cow<'a, str>,
        source: io::Result<Source<'static>>,
        warn: Warn<'a>,
    ) -> CaseReader<'a> {
        let parser = match (self, source) {
            (_, Err(error)) => Parser::Whole(Some(Err(Diagnostic::unreadable(&error)))),
            (Self::BuiltIn(problem), Ok(source)) => {
                Parser::BuiltIn(Reader::with(source, *problem, Buffer::default()))
            }
            (Self::Grid(format), Ok(source)) => {
                Parser::Grid(OwnReader::new(source, format), format)
            }
            (Self::Text, Ok(source)) => Parser::Whole(Some(read_raw(&name, source))),
        };
        CaseReader { name, parser, warn }
    }
}

impl Iterator for CaseReader<'_> {
    type Item = Result<Cases, Diagnostic>;

    fn next(&mut self) -> Option<Self::Item> {
        match &mut self.parser {
            Parser::BuiltIn(reader) => {
                let mut grid = Grid::blank();
                let read = reader.read_into(&mut grid).map_err(|error| error.diagnostic);
                for warning in reader.take_warnings() {
                    (self.warn)(warning.in_file(&self.name));
                }
                Some(read.transpose()?.map(|problem| Cases::BuiltIn(problem, vec![grid])))
            }
            Parser::Grid(reader, format) => {
                Some(reader.next()?.map(|grid| Cases::Grid(format.clone(), vec![grid])))
            }
            Parser::Whole(item) => item.take(),
        }
    }
}

impl CaseReader<'_> {
    /// All the cases together.
    pub(crate) fn whole(mut self) -> Result<Cases, Diagnostic> {
        let mut cases = self.next().ok_or_else(|| Diagnostic::general("it holds no case"))??;
        self.try_for_each(|next| next.map(|next| cases.append(next)))?;
        Ok(cases)
    }
}

fn read_raw(name: &str, source: Source) -> Result<Cases, Diagnostic> {
    let name = name.to_ascii_lowercase();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    // Any bytes may be a raw input, so only its name can tell that it is compressed.
    let source = match Compression::EXTENSIONS.contains(&extension) {
        true => decompress(source).map(|(_, bytes)| bytes),
        false => Ok(source),
    };
    read_whole(source).map(|bytes| Cases::Text(Arc::new(bytes)))
}

/// The expected output for `cases` in the answer `file`, which is open as `source`.
pub(crate) fn read_answer_file(
    cases: &Cases,
    file: &Input,
    source: io::Result<Source>,
    warn: Warn,
) -> Result<Vec<u8>, Diagnostic> {
    let expected =
        read_whole(source.and_then(decode).map(|decoded| decoded.text)).and_then(|mut text| {
            match cases.built_in() {
                Some((problem, grids)) => answers_of(text, problem, grids.len(), |warning| {
                    warn(warning.in_file(&file.name()))
                }),
                None => {
                    // Old editors end a file with Ctrl-Z.
                    let end =
                        text.trim_ascii_end().strip_suffix(b"\x1A").map_or(text.len(), <[u8]>::len);
                    text.truncate(end);
                    Ok(text)
                }
            }
        });
    expected.map_err(|error| {
        Diagnostic::general(format!("the answer file {}", error.in_file(&file.name())))
    })
}

/// The expected output in the `text` of an answer file, which must answer each of the `cases`.
fn answers_of(
    text: Vec<u8>,
    problem: Problem,
    cases: usize,
    warn: impl FnMut(&Diagnostic),
) -> Result<Vec<u8>, Diagnostic> {
    let mut reader = AnswerReader::new(Box::new(&text[..]), problem, Buffer::default());
    reader.warning.iter().for_each(warn);
    let mut answers = Vec::new();
    // One answer too many is enough to make every right output differ.
    for case in 0..=cases {
        let before = answers.len();
        reader.read_into(&mut answers)?;
        if answers.len() == before && case < cases {
            // A program that stopped at the same place would otherwise be accepted.
            let found = counted(case as u64, "answer");
            let wanted = counted(cases as u64, "case");
            return Err(Diagnostic::general(format!("it has only {found} for {wanted}")));
        }
        answers.push(b'\n');
    }
    drop(reader);
    // A checker may read by lines, so the file keeps its layout unless it had more than answers.
    Ok(if same_words(&text, &answers) { text } else { answers })
}

fn read_whole(source: io::Result<Source>) -> Result<Vec<u8>, Diagnostic> {
    let mut whole = Vec::new();
    let read = source.and_then(|source| source.take(MAX_FILE_BYTES + 1).read_to_end(&mut whole));
    match read.map_err(|error| Diagnostic::unreadable(&error))? as u64 {
        ..=MAX_FILE_BYTES => Ok(whole),
        _ => Err(Diagnostic::general(format!(
            "it is larger than gridmill's limit of {} for a test",
            bytes(MAX_FILE_BYTES)
        ))),
    }
}
