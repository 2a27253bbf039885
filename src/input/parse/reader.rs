//! The cases of one input, one after another.

use std::io::Read;
use std::time::Duration;

use fearless_simd::Level;

use super::error::{Diagnostic, ParseError, Position};
use super::header::{Header, Opening, positive, read_opening};
use super::rows::Rows;
use super::scanner::Scanner;
use super::skimmer::Bookmark;
use super::window::{Buffer, Source, Window};
use crate::grid::Grid;
use crate::problem::{Field, Format, Problem, SizeLimits};
use crate::support::units::{counted, grouped};

/// Reads the cases of one input in any accepted form, compressed or not, in constant memory.
///
/// The problem is recognised by the numbers at the top. An error is the last item.
///
/// ```
/// use gridmill::Reader;
///
/// let mut reader = Reader::new("3 1 0 0\nS-*\n3 1 0 0\nS0*\n".as_bytes());
/// assert_eq!(reader.next().unwrap()?.width(), 3);
/// assert_eq!(reader.problem().unwrap().name(), "crafting-mines");
/// assert_eq!(reader.next().unwrap().unwrap_err().position(), Some((4, 2)));
/// # Ok::<(), gridmill::ParseError>(())
/// ```
pub struct Reader<'a> {
    scanner: Scanner<'a>,
    pub(super) level: Level,
    /// Chooses between the contest's limits and gridmill's own.
    pub(super) limits: fn(&Format) -> &SizeLimits,
    problem: Option<Problem>,
    opening: Option<Opening>,
    stated_cases: Option<u64>,
    cases: u64,
    next: Next,
    warnings: Vec<Diagnostic>,
}

enum Next {
    Case,
    /// A fault of the whole file, which was found behind the last valid case.
    Error(Diagnostic),
    End,
}

impl<'a> Reader<'a> {
    /// A reader of `source`, which needs no buffering.
    pub fn new(source: impl Read + Send + 'a) -> Self {
        Self::with(Box::new(source), None, Buffer::default())
    }

    /// `problem` overrides the guess.
    pub(crate) fn with(source: Source<'a>, problem: Option<Problem>, buffer: Buffer) -> Self {
        Self {
            scanner: Scanner::new(source, buffer),
            level: Level::new(),
            limits: |format| &format.product,
            problem,
            opening: None,
            stated_cases: None,
            cases: 0,
            next: Next::Case,
            warnings: Vec::new(),
        }
    }

    /// A reader that goes on from `bookmark`. `source` is plain text, and begins there.
    pub(crate) fn from_bookmark(source: Source<'a>, bookmark: Bookmark, buffer: Buffer) -> Self {
        let Bookmark { offset, line, cases, problem, stated_cases } = bookmark;
        let opening = Some(Opening { problem, case_count: None, header: Vec::new().into_iter() });
        let mut reader =
            Self { opening, stated_cases, cases, ..Self::with(source, Some(problem), buffer) };
        reader.scanner.window.origin = offset;
        reader.scanner.advance_lines(0, line as usize - 1);
        reader
    }

    /// The reader's place in a plain text file, if another case follows at the start of a line.
    pub(crate) fn bookmark(&self) -> Option<Bookmark> {
        let Self { cases, stated_cases, .. } = *self;
        let Position { line, column } = self.scanner.position();
        let offset = self.scanner.window.origin + self.scanner.window.consumed();
        let problem = self.problem.filter(|_| matches!(self.next, Next::Case) && column == 1)?;
        Some(Bookmark { offset, line, cases, problem, stated_cases })
    }

    /// The problem that the input holds. It is known once a case has been read.
    pub fn problem(&self) -> Option<Problem> {
        self.problem
    }

    /// How many cases have been read.
    #[inline]
    pub(crate) fn cases(&self) -> u64 {
        self.cases
    }

    /// Whether nothing is left to read: no case and no fault.
    #[inline]
    pub(crate) fn is_finished(&self) -> bool {
        matches!(self.next, Next::End)
    }

    /// Whether the input states its number of cases.
    pub(super) fn is_counted(&self) -> bool {
        self.stated_cases.is_some()
    }

    #[inline]
    pub(crate) fn take_warnings(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.warnings)
    }

    #[inline]
    pub(crate) fn window(&self) -> &Window<'a> {
        &self.scanner.window
    }

    /// The time spent in reading and decoding since this was first called.
    #[inline]
    pub(crate) fn waited(&mut self) -> Duration {
        *self.scanner.window.waited.get_or_insert_default()
    }

    pub(crate) fn into_buffer(mut self) -> Buffer {
        self.take_buffer()
    }

    /// Like [`Self::into_buffer`], which moves the whole reader. Nothing may be read afterwards.
    pub(crate) fn take_buffer(&mut self) -> Buffer {
        self.scanner.window.take_buffer()
    }

    /// Whether the input starts like one: with a known layout, and then a cell.
    pub(crate) fn starts_like_input(&mut self) -> std::io::Result<bool> {
        if let Ok(opening) = read_opening(&mut self.scanner, None, &mut self.warnings)
            && let Some(byte) = self.scanner.word_byte()
            && opening.problem.format().symbols.recognise(byte).is_some()
        {
            return Ok(true);
        }
        self.scanner.window.take_failure_ahead().map_or(Ok(false), Err)
    }

    /// Reads the next case into `grid`'s memory, and returns its problem; `None` at the end.
    pub(crate) fn read_into(&mut self, grid: &mut Grid) -> Result<Option<Problem>, ParseError> {
        let (case, diagnostic) = match std::mem::replace(&mut self.next, Next::End) {
            Next::End => return Ok(None),
            Next::Error(diagnostic) => (None, diagnostic),
            Next::Case => match self.open() {
                Err(diagnostic) => (None, diagnostic),
                Ok(problem) => match self.read_case(problem, grid) {
                    Ok(()) => return Ok(Some(problem)),
                    Err(diagnostic) => (Some(self.cases + 1), diagnostic),
                },
            },
        };
        // A failed read looks like a file that ends too soon.
        self.scanner.window.look_for_corruption();
        let failure = self.scanner.window.take_failure_ahead();
        let diagnostic = failure.as_ref().map_or(diagnostic, Diagnostic::unreadable);
        Err(ParseError { case, diagnostic })
    }

    fn open(&mut self) -> Result<Problem, Diagnostic> {
        if let Some(opening) = &self.opening {
            return Ok(opening.problem);
        }
        let opening = read_opening(&mut self.scanner, self.problem, &mut self.warnings)?;
        let opening = self.opening.insert(opening);
        self.problem = Some(opening.problem);
        let limits = (self.limits)(opening.problem.format());
        if let Some(count) = opening.case_count {
            self.stated_cases = Some(positive(count, "number of cases", limits.cases, limits)?);
        }
        Ok(opening.problem)
    }

    fn read_case(&mut self, problem: Problem, grid: &mut Grid) -> Result<(), Diagnostic> {
        let format = problem.format();
        let limits = (self.limits)(format);
        let Self { scanner, level, opening, .. } = self;
        let header = Header::read(format, limits, |field: Field| {
            match opening.as_mut().and_then(|opening| opening.header.next()) {
                Some(number) => Ok(number),
                None => scanner
                    .number()?
                    .ok_or_else(|| scanner.unexpected(&format!("the {}", field.name()))),
            }
        })?;
        grid.refill(header.width, header.height, |open, targets| {
            Rows { scanner, level: *level, format, header: &header, open, targets }.read()
        })?;
        if let Some(warning) = header.check_start(grid.start(), format.symbols.start)? {
            self.warnings.push(warning);
        }
        if grid.target_count() > limits.targets {
            let found = counted(grid.target_count() as u64, format.target_noun);
            let SizeLimits { owner, targets, .. } = limits;
            let text = format!("this case has {found}, past {owner} limit of {targets}");
            return Err(header.position.says(text));
        }
        self.cases += 1;
        self.next = self.what_follows(limits);
        Ok(())
    }

    fn what_follows(&mut self, limits: &SizeLimits) -> Next {
        let scanner = &mut self.scanner;
        let cases = self.cases;
        let position = scanner.position();
        let expected = || counted(self.stated_cases.unwrap_or_default(), "case");
        let is_last = self.stated_cases == Some(cases);
        Next::Error(if scanner.at_end() {
            match scanner.window.take_failure() {
                Some(failure) => failure,
                None if is_last || self.stated_cases.is_none() => return Next::End,
                None => {
                    let found = grouped(cases);
                    position.says(format!("too few cases: expected {}, found {found}", expected()))
                }
            }
        } else if scanner.number_ahead().is_none() {
            scanner.unexpected(if is_last { "the end of the file" } else { "the next case" })
        } else if is_last {
            position.says(format!("too many cases: expected {}, found another", expected()))
        } else if cases == limits.cases {
            let limit = counted(cases, "case");
            position
                .says(format!("found another case, past {} limit of {limit} a file", limits.owner))
        } else {
            return Next::Case;
        })
    }
}

impl Iterator for Reader<'_> {
    type Item = Result<Grid, ParseError>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut grid = Grid::blank();
        self.read_into(&mut grid).map(|problem| problem.map(|_| grid)).transpose()
    }
}
