//! Splits text into words and numbers, and keeps track of the line and column.

use super::error::{Diagnostic, MAX_CHARACTER, Position, first_character, quote};
use super::window::{Buffer, Source, Window};

/// The most consecutive blank space, and the longest title, in bytes. Without a limit, an endless
/// input of blanks would be read for ever.
const MAX_FILLER: usize = 16 << 20;

/// How much of a word is looked at to tell what it is.
pub(super) const WORD_PREVIEW: usize = 40;

/// A number with fewer digits than this cannot overflow.
const SHORT_NUMBER: usize = 16;

const CTRL_Z: u8 = 0x1A;

pub(super) struct Scanner<'a> {
    pub(super) window: Window<'a>,
    position: Position,
    /// Whether only blanks lie between the start of the line and here.
    opens_line: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Number {
    /// Saturated, if the digits overflow.
    pub(super) value: i64,
    pub(super) position: Position,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(source: Source<'a>, buffer: Buffer) -> Self {
        Self { window: Window::new(source, buffer), position: Position::FIRST, opens_line: true }
    }

    /// Takes off compression and encoding. It reads, so it is not part of [`Self::new`].
    pub(super) fn begin(&mut self) {
        self.window.begin();
    }

    #[inline]
    pub(super) fn position(&self) -> Position {
        self.position
    }

    #[inline]
    pub(super) fn opens_line(&self) -> bool {
        self.opens_line
    }

    #[inline]
    pub(super) fn at_end(&mut self) -> bool {
        self.window.peek(1).is_empty()
    }

    /// The next byte, unless a word ends here.
    pub(super) fn word_byte(&mut self) -> Option<u8> {
        let ahead = self.window.peek(2);
        ahead.first().copied().filter(|_| !ends_word(ahead))
    }

    /// The next character; an error holds a byte that is not UTF-8.
    pub(super) fn character(&mut self) -> Option<Result<char, u8>> {
        first_character(self.window.peek(MAX_CHARACTER))
    }

    /// Moves past `count` characters of one byte each, within a line.
    #[inline]
    pub(super) fn advance(&mut self, count: usize) {
        self.window.consume(count);
        self.position.column += count as u64;
        self.opens_line &= count == 0;
    }

    /// Moves past `bytes` that make up `lines` line ends and what precedes them.
    #[inline]
    pub(super) fn advance_lines(&mut self, bytes: usize, lines: usize) {
        if lines > 0 {
            self.window.consume(bytes);
            self.position = Position { line: self.position.line + lines as u64, column: 1 };
            self.opens_line = true;
        }
    }

    /// Moves to the next word or the end.
    #[inline]
    pub(super) fn skip_blanks(&mut self) -> Result<(), Diagnostic> {
        // These are all that a clean file has.
        match self.window.ready() {
            [b'!'..=b'~', ..] => {}
            [b' ', b'!'..=b'~', ..] => {
                self.window.consume(1);
                self.position.column += 1;
            }
            [b'\n', b'!'..=b'~', ..] => self.advance_lines(1, 1),
            _ => return self.skip_any_blanks(),
        }
        Ok(())
    }

    fn skip_any_blanks(&mut self) -> Result<(), Diagnostic> {
        let began = self.position;
        let mut ctrl_z = None;
        for _ in 0..=MAX_FILLER {
            let width = match self.window.peek(2) {
                [] => return Ok(()),
                [b'\r', b'\n', ..] => {
                    self.advance_lines(2, 1);
                    continue;
                }
                [b'\n' | b'\r', ..] => {
                    self.advance_lines(1, 1);
                    continue;
                }
                [CTRL_Z, ..] => {
                    ctrl_z.get_or_insert(self.position);
                    1
                }
                [0xC2, 0xA0, ..] => 2,
                ahead if ends_word(ahead) => 1,
                _ => {
                    return ctrl_z.map_or(Ok(()), |at| {
                        Err(at.says("found a Ctrl-Z before the end of the file"))
                    });
                }
            };
            self.window.consume(width);
            self.position.column += 1;
        }
        Err(began.says("more blank space in a row than gridmill's limit of 16 MiB"))
    }

    /// Moves to the end of the line.
    pub(super) fn skip_line(&mut self) -> Result<(), Diagnostic> {
        let began = self.position;
        for _ in 0..=MAX_FILLER {
            match self.window.peek(1) {
                [] | [b'\n' | b'\r', ..] => return Ok(()),
                _ => self.advance(1),
            }
        }
        Err(began.says("the line is longer than gridmill's limit of 16 MiB"))
    }

    /// The next word without moving past it, cut short if it is long.
    pub(super) fn word(&mut self) -> &[u8] {
        let ready = self.window.ready().iter().take(WORD_PREVIEW);
        let mut length = ready.take_while(|byte| byte.is_ascii_graphic()).count();
        // From there it goes byte by byte, since a pipe may hold nothing past the word's end.
        while length < WORD_PREVIEW && !self.ends_word_after(length) {
            length += 1;
        }
        &self.window.peek(length)[..length]
    }

    fn ends_word_after(&mut self, length: usize) -> bool {
        match &self.window.peek(length + 1)[length..] {
            [0xC2] => ends_word(&self.window.peek(length + 2)[length..]),
            // Inside a word, this byte is the tail of a UTF-8 character.
            [0xA0, ..] if length > 0 => self.window.peek(length)[length - 1].is_ascii(),
            ahead => ends_word(ahead),
        }
    }

    /// The value and the length of the next word, if it is a number.
    #[inline]
    pub(super) fn number_ahead(&mut self) -> Option<(Number, usize)> {
        // Nearly every number is a few digits that have been read already, with what follows them.
        let mut value = 0;
        for (length, &byte) in self.window.ready().iter().take(SHORT_NUMBER).enumerate() {
            match byte {
                b'0'..=b'9' if length == 0 || value > 0 => {
                    value = 10 * value + i64::from(byte - b'0')
                }
                b' ' | b'\n' | b'\r' if length > 0 => {
                    return Some((Number { value, position: self.position }, length));
                }
                _ => break,
            }
        }
        self.any_number_ahead()
    }

    fn any_number_ahead(&mut self) -> Option<(Number, usize)> {
        // What follows a header is a row, which need not be read to its end.
        if let [b'-' | b'+', first, ..] | [first, _, ..] = self.window.ready()
            && !first.is_ascii_digit()
        {
            return None;
        }
        let position = self.position;
        let word = self.word();
        let digits = word.strip_prefix(b"-").or(word.strip_prefix(b"+")).unwrap_or(word);
        // Three zeros or more are a row with zeros for the letter O.
        let is_zero_row = digits.len() >= 3 && digits.iter().all(|&digit| digit == b'0');
        if digits.is_empty() || is_zero_row || !digits.iter().all(u8::is_ascii_digit) {
            return None;
        }
        let push = |value: i64, digit: &u8| {
            value.saturating_mul(10).saturating_add(i64::from(digit - b'0'))
        };
        let size = if word.len() < WORD_PREVIEW { digits.iter().fold(0, push) } else { i64::MAX };
        Some((Number { value: if word[0] == b'-' { -size } else { size }, position }, word.len()))
    }

    /// Moves past the next word and the blanks after it, if it is a number.
    #[inline]
    pub(super) fn number(&mut self) -> Result<Option<Number>, Diagnostic> {
        let Some((number, length)) = self.number_ahead() else { return Ok(None) };
        if number.value.abs() == i64::MAX {
            let word = self.quoted_word();
            return Err(number.position.says(format!("the number {word} overflows every limit")));
        }
        self.advance(length);
        self.skip_blanks()?;
        Ok(Some(number))
    }

    /// What comes next, for a message.
    pub(super) fn quoted_word(&mut self) -> String {
        match self.word() {
            [] => "the end of the file".to_owned(),
            word => quote(word, word.len() == WORD_PREVIEW),
        }
    }

    pub(super) fn says(&self, text: impl Into<String>) -> Diagnostic {
        self.position.says(text)
    }

    /// "expected ..., found ..." at this position.
    pub(super) fn unexpected(&mut self, expected: &str) -> Diagnostic {
        let found = self.quoted_word();
        self.says(format!("expected {expected}, found {found}"))
    }
}

/// A lone 0xA0 is the no-break space of Windows' older encodings.
fn ends_word(ahead: &[u8]) -> bool {
    matches!(ahead, [] | [b' ' | b'\t' | b'\n' | b'\r' | CTRL_Z | 0xA0, ..] | [0xC2, 0xA0, ..])
}
