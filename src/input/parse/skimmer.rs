//! Finds where the cases of a file begin, without reading their rows.
//!
//! In a clean file, a header is one line of numbers and each row is one line of cells. The header
//! then tells the length of its case, and so where the next header is. That lets one thread hand
//! out whole cases far faster than the others can parse them.
//!
//! What it finds is only a prediction. It comes true if a [`Reader`](super::Reader) that starts at
//! one [`Bookmark`] arrives exactly at the next, and the caller must check that.

use std::sync::Arc;

use rawzip::{FileReader, ReaderAt};

use crate::problem::{Field, Format, Problem};

/// The most bytes that are looked at to find a header, with any empty lines before it.
pub(crate) const HEADER_ROOM: usize = 64;

/// Behind a case of this many bytes only the next header is read. Smaller cases are read in bulk,
/// which is cheaper than a system call for each.
const LARGE_CASE: u64 = 4 << 10;
const BULK: usize = 64 << 10;

/// The place just before a case's header, with all that a reader needs to go on from there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bookmark {
    /// In bytes. It is always the start of a line.
    pub(crate) offset: u64,
    pub(super) line: u64,
    /// The number of cases before it.
    pub(crate) cases: u64,
    pub(crate) problem: Problem,
    pub(super) stated_cases: Option<u64>,
}

pub(crate) struct Skimmer {
    file: Arc<FileReader>,
    /// Its first `filled` bytes are the file's, from `buffer_offset` on.
    buffer: Vec<u8>,
    filled: usize,
    buffer_offset: u64,
    /// The latest header that was found, and the extent of its case.
    place: Bookmark,
    case: TextLength,
    /// The latest header that was read in full.
    pattern: Option<Pattern>,
}

/// What a header has in common with the others whose cases are as long. Most files have only a few
/// sizes, and comparing with this is far quicker than reading the numbers.
#[derive(Clone, Copy)]
struct Pattern {
    text: u128,
    /// All of the width, the height and the line end, and enough of the rest to tell it is digits.
    mask: u128,
}

/// A length of text.
#[derive(Clone, Copy)]
struct TextLength {
    bytes: u64,
    lines: u64,
}

/// A line of numbers with single spaces between them.
struct NumberLine {
    values: [u32; 4],
    count: usize,
    /// In bytes, with the line end.
    length: usize,
    line_end: usize,
    /// The bytes of the first two numbers, which are the width and the height of a header.
    size_length: usize,
}

impl Skimmer {
    /// `None` unless `file` is plain text that begins with a clean header, or with a number of
    /// cases and a clean header. `forced` overrides the guess of the problem.
    pub(crate) fn new(file: &Arc<FileReader>, forced: Option<Problem>) -> Option<Self> {
        let mut top = [0; HEADER_ROOM];
        let length = file.read_at(&mut top, 0).ok()?;
        let count = NumberLine::read(&top[..length]).filter(|line| line.count == 1);
        let offset = count.as_ref().map_or(0, |line| line.length);
        let header = NumberLine::read(&top[offset..length])?;
        let first_cell = *top[..length].get(offset + header.length)?;
        let problem = Problem::all().find(|&problem| {
            forced.is_none_or(|forced| forced == problem)
                && problem.format().header.len() == header.count
                && problem.format().symbols.recognise(first_cell).is_some()
        })?;
        let place = Bookmark {
            offset: offset as u64,
            line: 1 + u64::from(count.is_some()),
            cases: 0,
            problem,
            stated_cases: count.map(|line| line.values[0].into()),
        };
        let case = header.case(problem.format())?;
        Some(Self {
            file: file.clone(),
            buffer: Vec::new(),
            filled: 0,
            buffer_offset: 0,
            place,
            case,
            pattern: None,
        })
    }

    /// Moves past one case, and past more until there are `max_cases` or they have `enough_bytes`.
    /// It stops before a case that no clean header follows, such as the file's last, and returns
    /// `None` if it could not move at all.
    pub(crate) fn advance(&mut self, max_cases: u64, enough_bytes: u64) -> Option<Bookmark> {
        let start = self.place;
        let format = self.place.problem.format();
        loop {
            let offset = self.place.offset + self.case.bytes;
            let lines = self.case.lines;
            let pattern = self.pattern;
            let text = self.text_at(offset);
            let mut blank = TextLength { bytes: 0, lines: 0 };
            if !pattern.is_some_and(|pattern| pattern.fits(text)) {
                let Some(found) = find_header(text, format) else { break };
                (blank, self.case, self.pattern) = found;
            }
            self.place.offset = offset + blank.bytes;
            self.place.line += lines + blank.lines;
            self.place.cases += 1;
            if self.place.cases - start.cases >= max_cases
                || self.place.offset - start.offset >= enough_bytes
            {
                break;
            }
        }
        (self.place.cases > start.cases).then_some(self.place)
    }

    /// [`HEADER_ROOM`] bytes of the file, or fewer at its end or if it cannot be read.
    #[inline]
    fn text_at(&mut self, offset: u64) -> &[u8] {
        if offset + HEADER_ROOM as u64 > self.buffer_offset + self.filled as u64 {
            let wanted = if self.case.bytes >= LARGE_CASE { HEADER_ROOM } else { BULK };
            self.buffer.resize(wanted.max(self.buffer.len()), 0);
            self.filled = self.file.read_at(&mut self.buffer[..wanted], offset).unwrap_or(0);
            self.buffer_offset = offset;
        }
        let text = &self.buffer[(offset - self.buffer_offset) as usize..self.filled];
        &text[..text.len().min(HEADER_ROOM)]
    }
}

/// The empty lines at the start of `text`, the case whose header follows them, and its pattern.
#[inline]
fn find_header(text: &[u8], format: &Format) -> Option<(TextLength, TextLength, Option<Pattern>)> {
    let mut rest = text;
    let mut lines = 0;
    while let [b'\n', after @ ..] | [b'\r', b'\n', after @ ..] = rest {
        rest = after;
        lines += 1;
    }
    let blank = TextLength { bytes: (text.len() - rest.len()) as u64, lines };
    let header = NumberLine::read(rest)?;
    Some((blank, header.case(format)?, Pattern::of(&header, rest)))
}

impl Pattern {
    /// `None` if `header`, which begins `text`, is unusually long.
    #[inline]
    fn of(header: &NumberLine, text: &[u8]) -> Option<Self> {
        let first_bytes = |count| Some(u128::MAX >> (8 * size_of::<u128>().checked_sub(count)?));
        let high_halves = first_bytes(header.length)? & u128::from_le_bytes([0xF0; _]);
        let line_end = first_bytes(header.length)? ^ first_bytes(header.length - header.line_end)?;
        let mask = first_bytes(header.size_length)? | high_halves | line_end;
        Some(Self { text: u128::from_le_bytes(*text.first_chunk()?), mask })
    }

    #[inline]
    fn fits(self, text: &[u8]) -> bool {
        text.first_chunk().is_some_and(|&it| (u128::from_le_bytes(it) ^ self.text) & self.mask == 0)
    }
}

impl NumberLine {
    #[inline]
    fn read(text: &[u8]) -> Option<Self> {
        let mut values = [0_u32; 4];
        let mut at = 0;
        let mut size_length = 0;
        for index in 0..values.len() {
            let start = at;
            let mut value = 0_u32;
            while let digit @ b'0'..=b'9' = *text.get(at)? {
                value = value.checked_mul(10)?.checked_add((digit - b'0').into())?;
                at += 1;
            }
            values[index] = value;
            size_length = if index < 2 { at } else { size_length };
            let line_end = match text[at..] {
                _ if at == start => return None,
                [b' ', ..] => 0,
                [b'\n', ..] => 1,
                [b'\r', b'\n', ..] => 2,
                _ => return None,
            };
            if line_end > 0 {
                let count = index + 1;
                let length = at + line_end;
                return Some(Self { values, count, length, line_end, size_length });
            }
            at += 1;
        }
        None
    }

    /// The extent of a case with this header, if its rows end as the header does.
    #[inline]
    fn case(&self, format: &Format) -> Option<TextLength> {
        let side = |field| {
            let value = self.values[format.header.iter().position(|&other| other == field)?];
            (value as usize <= format.product.side).then_some(u64::from(value))
        };
        if self.count != format.header.len() {
            return None;
        }
        let width = side(Field::Width)?;
        let height = side(Field::Height)?;
        let bytes = self.length as u64 + (width + self.line_end as u64) * height;
        Some(TextLength { bytes, lines: 1 + height })
    }
}
