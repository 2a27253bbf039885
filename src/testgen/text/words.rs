//! A text as lines of words, and changes to it that leave the rest of its whitespace as it was.

use std::ops::Range;

/// Most words end within this many bytes.
const SHORT_WORD: usize = 32;

/// A text of less than 4 GiB. Lines and words are numbered from 0 through the whole text.
pub(crate) struct Text<'a> {
    pub(crate) bytes: &'a [u8],
    /// Where each word starts, and then where the text ends.
    words: Vec<u32>,
    /// The first byte and the first word of each line, and then the same for the end of the text.
    lines: Vec<(u32, u32)>,
    /// A comma if commas separate words, and otherwise a space.
    pub(super) separator: u8,
    /// Every draft keeps these true.
    pub(super) totals: Vec<Total>,
}

/// A word whose value is the sum of the words `parts`, which are in order, divided by `divisor`.
pub(crate) struct Total {
    pub(crate) word: usize,
    pub(crate) parts: Vec<u32>,
    pub(crate) divisor: i128,
}

impl<'a> Text<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        let follows_digit = |at: usize| at > 0 && bytes[at - 1].is_ascii_digit();
        let has_commas =
            bytes.contains(&b',') && memchr::memchr_iter(b',', bytes).all(follows_digit);
        let separator = if has_commas { b',' } else { b' ' };
        let is_gap = |byte: u8| byte.is_ascii_whitespace() || byte == separator;
        let mut words = Vec::new();
        let mut lines = Vec::new();
        let mut previous = b'\n';
        for (at, &byte) in (0..).zip(bytes) {
            if previous == b'\n' {
                lines.push((at, words.len() as u32));
            }
            if is_gap(previous) && !is_gap(byte) {
                words.push(at);
            }
            previous = byte;
        }
        lines.push((bytes.len() as u32, words.len() as u32));
        words.push(bytes.len() as u32);
        Self { bytes, words, lines, separator, totals: Vec::new() }
    }

    pub(crate) fn line_count(&self) -> usize {
        self.lines.len() - 1
    }

    pub(crate) fn word_count(&self) -> usize {
        self.words.len() - 1
    }

    pub(crate) fn words_of(&self, line: usize) -> Range<usize> {
        self.lines[line].1 as usize..self.lines[line + 1].1 as usize
    }

    /// How many words `line` has.
    pub(crate) fn width(&self, line: usize) -> usize {
        self.words_of(line).len()
    }

    pub(crate) fn bytes_of(&self, lines: Range<usize>) -> Range<usize> {
        self.lines[lines.start].0 as usize..self.lines[lines.end].0 as usize
    }

    pub(crate) fn word(&self, word: usize) -> &'a [u8] {
        let padded = &self.bytes[self.words[word] as usize..self.words[word + 1] as usize];
        // Either the word or the whitespace after it may be long, so both ends are searched from.
        let padded = match padded.iter().take(SHORT_WORD).position(u8::is_ascii_whitespace) {
            Some(length) => &padded[..length],
            None => padded.trim_ascii_end(),
        };
        // A separator comes right after a digit, so there is at most one.
        padded.strip_suffix(&[self.separator]).unwrap_or(padded)
    }

    pub(crate) fn number(&self, word: usize) -> Option<i64> {
        integer(self.word(word))
    }

    /// The number at `position` in `line`, if there is one that could count something.
    pub(crate) fn count_at(&self, line: usize, position: usize) -> Option<usize> {
        self.number(self.words_of(line).nth(position)?)?.try_into().ok()
    }

    /// The word just before position `first` of `line`, which gives the length of a list there.
    pub(crate) fn word_before(&self, line: usize, first: usize) -> Option<usize> {
        self.words_of(line).take(first).next_back()
    }

    fn span(&self, word: usize) -> Range<usize> {
        let start = self.words[word] as usize;
        start..start + self.word(word).len()
    }
}

/// Reads an integer in its usual spelling. A word such as `007` is more likely a string of digits.
pub(crate) fn integer(word: &[u8]) -> Option<i64> {
    let digits = word.strip_prefix(b"-").unwrap_or(word);
    if word != b"0" && !matches!(digits, [b'1'..=b'9', ..]) {
        return None;
    }
    let size = digits.iter().try_fold(0_i64, |size, &digit| {
        size.checked_mul(10)?.checked_add(digit.is_ascii_digit().then(|| i64::from(digit - b'0'))?)
    })?;
    Some(if digits.len() < word.len() { -size } else { size })
}

/// At most `most` evenly spaced members of `range`, with its first and last among them. Guesses
/// look at no more than that, so that they take little time on a large text.
pub(crate) fn sample(range: Range<usize>, most: usize) -> impl Iterator<Item = usize> + Clone {
    let taken = range.len().min(most);
    (0..taken).map(move |index| range.start + index * (range.len() - 1) / (taken - 1).max(1))
}

/// Changes to a text, which may be made in any order.
pub(crate) struct Draft<'a> {
    text: &'a Text<'a>,
    pub(crate) dropped_lines: Vec<bool>,
    pub(crate) dropped_words: Vec<bool>,
    /// For each word, the number of its new spelling from 1, or 0 if it has none.
    replaced: Vec<u32>,
    /// The new spellings one after another, and then 0 and where each of them ends.
    spellings: Vec<u8>,
    ends: Vec<usize>,
}

impl<'a> Draft<'a> {
    pub(crate) fn new(text: &'a Text<'a>) -> Self {
        let dropped_lines = vec![false; text.line_count()];
        let dropped_words = vec![false; text.word_count()];
        let replaced = vec![0; text.word_count()];
        Self { text, dropped_lines, dropped_words, replaced, spellings: Vec::new(), ends: vec![0] }
    }

    /// Of several replacements of one word, the last holds.
    pub(crate) fn replace(&mut self, word: usize, spelling: &[u8]) {
        self.replaced[word] = self.ends.len() as u32;
        self.spellings.extend_from_slice(spelling);
        self.ends.push(self.spellings.len());
    }

    pub(crate) fn set(&mut self, word: usize, number: impl itoa::Integer) {
        self.replace(word, itoa::Buffer::new().format(number).as_bytes());
    }

    fn spelling(&self, word: usize) -> &[u8] {
        match self.replaced[word] as usize {
            0 => self.text.word(word),
            number => &self.spellings[self.ends[number - 1]..self.ends[number]],
        }
    }

    fn update(&mut self, total: &Total) {
        let mut line = 0;
        let mut sum = 0;
        for part in total.parts.iter().map(|&part| part as usize) {
            while self.text.words_of(line).end <= part {
                line += 1;
            }
            if !self.dropped_lines[line] && !self.dropped_words[part] {
                sum += integer(self.spelling(part)).map_or(0, i128::from);
            }
        }
        self.set(total.word, sum / total.divisor);
    }

    pub(crate) fn finish(mut self) -> Vec<u8> {
        let text = self.text;
        for total in &text.totals {
            // An edit of the total itself shows whether it only was one by chance.
            if self.replaced[total.word] == 0 {
                self.update(total);
            }
        }
        let mut out = Vec::new();
        for line in (0..text.line_count()).filter(|&line| !self.dropped_lines[line]) {
            let bytes = text.bytes_of(line..line + 1);
            let words = text.words_of(line);
            let mut is_first = true;
            for word in words.clone().filter(|&word| !self.dropped_words[word]) {
                // The first word that stays takes over the line's indentation.
                out.extend_from_slice(match std::mem::take(&mut is_first) {
                    true => &text.bytes[bytes.start..text.span(words.start).start],
                    false => &text.bytes[text.span(word - 1).end..text.span(word).start],
                });
                out.extend_from_slice(self.spelling(word));
            }
            let tail = words.last().map_or(bytes.start, |word| text.span(word).end);
            out.extend_from_slice(&text.bytes[tail..bytes.end]);
        }
        if !text.bytes.ends_with(b"\n") && out.pop_if(|byte| *byte == b'\n').is_some() {
            out.pop_if(|byte| *byte == b'\r');
        }
        out
    }
}
