//! Finds records of several lines, such as the cases of a file, so that they can be dropped whole.

use super::edit::Edit;
use super::words::{Draft, Text};

/// At most this many ways to divide the text are tried.
const MAX_DIVISIONS: usize = 4;

/// All the divisions of a text together may look at this many cases for each line, within bounds.
const STEPS_A_LINE: usize = 8;
const MIN_STEPS: usize = 20_000;
const MAX_STEPS: usize = 1 << 22;

/// A header line and the lines that follow it. Their number is the sum of the header's first three
/// numbers, each times its factor, and `extra`.
#[derive(Clone, Copy, Hash)]
struct Part {
    factors: [usize; 3],
    extra: isize,
}

impl Part {
    fn all() -> Vec<Self> {
        let sums = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0], [2, 0, 0], [0, 0, 1], [0, 1, 1]];
        let sums = sums.into_iter().chain([[1, 0, 1], [1, 1, 1]]);
        sums.flat_map(|factors| [0, 1, -1, 2, 3, 4].map(|extra| Self { factors, extra })).collect()
    }

    /// Where the part that starts at `line` ends.
    fn end(self, text: &Text, line: usize) -> Option<usize> {
        let mut lines = 0_usize;
        for (position, factor) in self.factors.into_iter().enumerate().filter(|it| it.1 > 0) {
            lines = lines.checked_add(text.count_at(line, position)?.checked_mul(factor)?)?;
        }
        lines.checked_add_signed(self.extra)?.checked_add(line + 1)
    }
}

pub(super) fn edits<'a>(text: &'a Text) -> Vec<Edit<'a>> {
    let parts = Part::all();
    let mut edits = Vec::new();
    // The number of cases is alone on the first line, or else they go on to the end or a sentinel.
    let is_counted = text.line_count() > 2 && text.width(0) == 1;
    let count = is_counted.then(|| text.count_at(0, 0)).flatten().filter(|&count| count > 1);
    for count in count.map(Some).into_iter().chain([None]) {
        let first = usize::from(count.is_some());
        let mut divider = Divider {
            text,
            first,
            count,
            steps_left: (STEPS_A_LINE * text.line_count()).clamp(MIN_STEPS, MAX_STEPS),
        };
        let single = parts.iter().map(|&part| vec![part]);
        let double = parts.iter().flat_map(|&a| parts.iter().map(move |&b| vec![a, b]));
        // No parts at all stands for cases that start at each line that is as wide as the first.
        let mut divisions: Vec<Vec<u32>> = Vec::new();
        for parts in single.chain([Vec::new()]).chain(double) {
            let Some(starts) = divider.starts(&parts).filter(|it| !divisions.contains(it)) else {
                continue;
            };
            divisions.push(starts.clone());
            let doubt = divisions.len() * if count.is_some() { 1 } else { 2 };
            edits.push(Edit::new(("cases", first, parts), doubt, starts.len() - 1, move |gone| {
                let mut draft = Draft::new(text);
                for cases in gone.ranges() {
                    let lines = starts[cases.start] as usize..starts[cases.end] as usize;
                    draft.dropped_lines[lines].fill(true);
                }
                count.inspect(|count| draft.set(0, count - gone.len()));
                Some(draft.finish())
            }));
            if divisions.len() == MAX_DIVISIONS {
                break;
            }
        }
    }
    edits
}

struct Divider<'a> {
    text: &'a Text<'a>,
    /// The line where the first case starts.
    first: usize,
    count: Option<usize>,
    /// Most guesses fail at once, but a very regular text could keep each going to its end.
    steps_left: usize,
}

impl Divider<'_> {
    /// Where each case starts and the last one ends, if cases that consist of `parts` fit the text.
    fn starts(&mut self, parts: &[Part]) -> Option<Vec<u32>> {
        let text = self.text;
        let end = self.text.line_count();
        // Lines of their own are dropped by other edits.
        if matches!(parts, [Part { factors: [0, 0, 0], extra: 0 }]) {
            return None;
        }
        let mut line = self.first;
        let mut starts = Vec::new();
        let mut widths = [None; 2];
        // A single line that is left over is a sentinel.
        while line < end.saturating_sub(usize::from(self.count.is_none())) {
            self.steps_left = self.steps_left.checked_sub(1)?;
            starts.push(line as u32);
            if parts.is_empty() {
                let is_alike = |&next: &usize| text.width(next) == text.width(line);
                line = (line + 1..end).find(is_alike).unwrap_or(end);
            }
            for (part, width) in parts.iter().zip(&mut widths) {
                if line >= end || text.width(line) != *width.get_or_insert(text.width(line)) {
                    return None;
                }
                line = part.end(text, line)?;
            }
            if self.count.is_some_and(|count| starts.len() > count) {
                return None;
            }
        }
        // The last case lacks the blank line that separates the others.
        let has_blanks = starts.get(1).is_some_and(|&start| text.width(start as usize - 1) == 0);
        let fits = line <= end + usize::from(has_blanks)
            && self.count.map_or(starts.len() > 1, |count| starts.len() == count);
        starts.push(line.min(end) as u32);
        fits.then_some(starts)
    }
}
