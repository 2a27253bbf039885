//! Drops from lists that no layout describes: those without a count, those within a single line,
//! and those whose length is a formula.

use std::cmp::Reverse;
use std::hash::Hash;

use super::edit::{Edit, Items, doubt};
use super::layout::{Field, Layout, MAX_FIELDS, Row};
use super::lists::{Dimension, Entries, List};
use super::words::{Draft, Text, sample};
use crate::support::order::Order;

/// This many of the longest lines are also shortened one at a time.
const LINES_TRIED_ALONE: usize = 24;
/// They are chosen among the first few lines, and a sample of the others.
const FIRST_LINES: usize = 4;
const OTHER_LINES: usize = 1 << 16;
/// The width of a section is taken from this many of its lines.
const LINES_SAMPLED: usize = 64;
/// This many numbers near the top are each tried as the count of all that follows.
const COUNTS_TRIED: usize = 6;
/// A length is at most this many words before what it counts, or into the first line.
const COUNT_REACH: usize = 3;

/// Lengths that are not proportional to their count: of subsets, of a complete binary tree, of a
/// square and of all pairs.
const FORMULAS: [fn(usize) -> Option<usize>; 4] = [
    |n| 1_usize.checked_shl(n.try_into().ok()?),
    |n| Some(1_usize.checked_shl(n.try_into().ok()?)? - 1),
    |n| n.checked_mul(n),
    |n| Some(n.checked_mul(n.saturating_sub(1))? / 2),
];

pub(super) fn edits<'a>(text: &'a Text, layout: &Layout) -> Vec<Edit<'a>> {
    let mut finder = Finder { text, layout, edits: Vec::new() };
    finder.within_sections();
    finder.within_lines();
    finder.after_numbers();
    let end = text.line_count();
    finder.add("all lines", doubt::STRONG, List::new(0..end, Entries::Lines), end, None);
    finder.edits.extend(bracket_groups(text));
    finder.edits
}

struct Finder<'a, 'b> {
    text: &'a Text<'a>,
    layout: &'b Layout,
    edits: Vec<Edit<'a>>,
}

impl Finder<'_, '_> {
    /// Adds the edits that drop some of the `items` of `list`, and lower the word `count`.
    fn add(
        &mut self,
        key: impl Hash,
        doubt: usize,
        list: List,
        items: usize,
        count: Option<usize>,
    ) {
        if items > 1 {
            self.edits.extend(Dimension::of_list(list, items, count).edits(self.text, key, doubt));
        }
    }

    /// Drops a section's lines, its columns, or the same characters of all its strings.
    fn within_sections(&mut self) {
        let text = self.text;
        let doubt = |is_counted| if is_counted { doubt::SEVERE } else { doubt::SLIGHT };
        let sections = self.layout.sections.iter().enumerate();
        for (index, section) in sections.filter(|(_, section)| section.lines.len() > 1) {
            let list = |entries| List::new(section.lines.clone(), entries);
            let down = doubt(section.rule.height.is_some());
            self.add(("lines", index), down, list(Entries::Lines), section.lines.len(), None);

            let across = doubt(section.row_size().is_some());
            let some_lines = sample(section.lines.clone(), LINES_SAMPLED);
            let width = some_lines.clone().map(|line| text.width(line)).max().unwrap_or(0);
            let columns = list(Entries::Words(0));
            self.add(("columns", index), doubt::SOME * across, columns, width, None);
            for position in 0..width.min(MAX_FIELDS) {
                let longest = some_lines.clone().map(|it| string_length(text, it, position)).max();
                let list = list(Entries::Characters(position));
                self.add(("strings", index, position), across, list, longest.unwrap_or(0), None);
            }
        }
    }

    /// Drops words or characters from one of the longest lines.
    fn within_lines(&mut self) {
        let text = self.text;
        let end = text.line_count();
        let first = end.min(FIRST_LINES);
        let bytes = |line| text.bytes_of(line..line + 1).len();
        let mut lines: Vec<_> = (0..first).chain(sample(first..end, OTHER_LINES)).collect();
        lines.order_by_key(|&line| Reverse(bytes(line)));
        for &line in lines.iter().take(LINES_TRIED_ALONE) {
            let words = text.words_of(line);
            let list = |entries| List::new(line..line + 1, entries);
            let doubt = doubt::SLIGHT * (text.bytes.len() / bytes(line)).min(doubt::SEVERE);
            for (position, word) in words.clone().enumerate().take(MAX_FIELDS) {
                let before = word.saturating_sub(COUNT_REACH)..word;
                let count =
                    |length| before.clone().rfind(|&it| text.number(it) == Some(length as i64));
                // The rest of the line may be a list of numbers, of pairs or of triples.
                let rest = words.end - word;
                let fits =
                    |&factor: &usize| rest.is_multiple_of(factor) && count(rest / factor).is_some();
                if let Some(factor) = (1..=3).find(fits) {
                    let row = list(Entries::Words(position)).scaled(factor, 0);
                    let items = rest / factor;
                    self.add(("row", line, position), doubt, row, items, count(items));
                }
                let string = list(Entries::Characters(position));
                let length = string_length(text, line, position);
                self.add(("counted", line, position), doubt, string.clone(), length, count(length));
                self.add(("string", line, position), doubt, string, length, None);
            }
            let is_alone = self.layout.sections.iter().any(|section| {
                section.lines.contains(&line) && section.rule.row == Row::Ragged { first: 0 }
            });
            let doubt = if is_alone { doubt } else { doubt::SOME * doubt };
            if is_alone || end <= FIRST_LINES {
                self.add(("words", line), doubt, list(Entries::Words(0)), words.len(), None);
            }
        }
    }

    /// Lowers a number near the top, and drops any of the lines or words after it.
    fn after_numbers(&mut self) {
        let Self { text, layout, .. } = *self;
        let end = text.line_count();
        let first_line = (0..end.min(1)).flat_map(|line| text.words_of(line).take(COUNT_REACH));
        let mut counts: Vec<_> = first_line.map(|word| (word, 0)).collect();
        let line_of = |field: Field| layout.sections[field.section].lines.start;
        counts.extend(layout.scalars.iter().map(|it| (it.word, line_of(it.field))));
        counts.sort_unstable();
        counts.dedup();
        counts.retain(|&(count, _)| text.number(count) > Some(1));
        for (index, (count, line)) in counts.into_iter().enumerate().take(COUNTS_TRIED) {
            let lines = List::new(line + 1..end, Entries::Lines);
            let height = lines.lines.len();
            let words = |first| List::new(line..end, Entries::WordsFrom(first));
            let rest = text.word_count() - count - 1;
            self.add(("lines after", index), doubt::SEVERE, lines.clone(), height, Some(count));
            self.add(("words after", index), doubt::SEVERE, words(count + 1), rest, Some(count));
            let next = text.words_of(line).end;
            self.out_of_proportion((index, "lines"), lines, height, count);
            self.out_of_proportion((index, "words"), words(next), text.word_count() - next, count);
        }
    }

    /// Drops from a `list` whose `length` is a multiple or a formula of the word `count`.
    fn out_of_proportion(&mut self, key: (usize, &str), list: List, length: usize, count: usize) {
        let text = self.text;
        let items = text.number(count).unwrap_or(0) as usize;
        if length <= items {
            return;
        }
        // Each item may have many entries, as a layer of a box does. The last may lack the blank
        // line that separates the others.
        let lacking = if list.entries == Entries::Lines { 0..=1 } else { 0..=0 };
        for lacking in lacking.filter(|lacking| (length + lacking).is_multiple_of(items)) {
            let list = list.clone().scaled((length + lacking) / items, -(lacking as isize));
            self.add(("multiple", key), doubt::FAIR, list, items, Some(count));
        }
        if let Some(formula) = FORMULAS.into_iter().find(|it| it(items) == Some(length)) {
            self.edits.push(Edit::new(("formula", key), doubt::FAIR, items, move |gone| {
                let left = items - gone.len();
                let kept = formula(left)?;
                let entries = if gone.contains(0) { 0..length - kept } else { kept..length };
                let mut draft = Draft::new(text);
                list.drop(text, &Items::of(entries), &mut draft);
                draft.set(count, left);
                Some(draft.finish())
            }));
        }
    }
}

/// The length of the word at `position` in `line`, or 0 if it is a number or is missing.
fn string_length(text: &Text, line: usize, position: usize) -> usize {
    let word = text.words_of(line).nth(position).filter(|&word| text.number(word).is_none());
    word.map_or(0, |word| text.word(word).len())
}

/// The edit that replaces a part of an expression in brackets by the first name or number in it.
fn bracket_groups<'a>(text: &'a Text) -> Option<Edit<'a>> {
    let groups = memchr::memchr3_iter(b'(', b'[', b'{', text.bytes).count();
    (groups > 0).then(|| {
        Edit::new("brackets", doubt::SMALL, groups, |gone| {
            let mut out = Vec::new();
            let mut group = 0;
            let mut depth = 0;
            let mut inside = Vec::new();
            for &byte in text.bytes {
                let opens = b"([{".contains(&byte);
                if depth > 0 || opens && gone.contains(group) {
                    depth += i32::from(opens) - i32::from(b")]}".contains(&byte));
                    inside.push(byte);
                    if depth == 0 {
                        let mut atoms = inside.split(|byte| !byte.is_ascii_alphanumeric());
                        out.extend_from_slice(atoms.find(|it| !it.is_empty()).unwrap_or_default());
                        inside.clear();
                    }
                } else {
                    out.push(byte);
                }
                group += usize::from(opens);
            }
            (depth == 0).then_some(out)
        })
    })
}
