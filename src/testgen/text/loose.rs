//! Drops from lists that no layout describes: those without a count, those within a single line,
//! and those whose length is a formula.

use std::cmp::Reverse;

use super::edit::{Edit, Items, doubt};
use super::layout::{Layout, MAX_FIELDS, Row, Scale};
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

/// Lengths that are not proportional to their count: of subsets, of a complete binary tree, of a
/// square and of all pairs.
const FORMULAS: [fn(usize) -> Option<usize>; 4] = [
    |n| 1_usize.checked_shl(n.try_into().ok()?),
    |n| Some(1_usize.checked_shl(n.try_into().ok()?)? - 1),
    |n| n.checked_mul(n),
    |n| Some(n.checked_mul(n.saturating_sub(1))? / 2),
];

pub(super) fn edits<'a>(text: &'a Text, layout: &Layout) -> Vec<Edit<'a>> {
    let mut edits = Edits { text, all: Vec::new() };
    within_sections(text, layout, &mut edits);
    within_lines(text, layout, &mut edits);
    after_numbers(text, layout, &mut edits);
    let end = text.line_count();
    edits.add(("all lines", 0, 0), doubt::STRONG, end, None, List::new(0..end, Entries::Lines));
    edits.all.extend(bracket_groups(text));
    edits.all
}

struct Edits<'a> {
    text: &'a Text<'a>,
    all: Vec<Edit<'a>>,
}

impl Edits<'_> {
    fn add(
        &mut self,
        key: (&str, usize, usize),
        doubt: usize,
        items: usize,
        count: Option<usize>,
        list: List,
    ) {
        if items > 1 {
            let dimension = Dimension { items, counts: Vec::from_iter(count), lists: vec![list] };
            self.all.extend(dimension.edits(self.text, key, doubt));
        }
    }
}

/// The length of the word at `position` in `line`, or 0 if it is a number or is missing.
fn string_length(text: &Text, line: usize, position: usize) -> usize {
    let word = text.words_of(line).nth(position).filter(|&word| text.number(word).is_none());
    word.map_or(0, |word| text.word(word).len())
}

/// Drops a section's lines, its columns, or the same characters of all its strings.
fn within_sections(text: &Text, layout: &Layout, edits: &mut Edits) {
    for (index, section) in layout.sections.iter().enumerate().filter(|it| it.1.lines.len() > 1) {
        let list = |entries| List::new(section.lines.clone(), entries);
        let some_lines = sample(section.lines.clone(), LINES_SAMPLED);
        let doubt = |is_counted| if is_counted { doubt::SEVERE } else { doubt::SLIGHT };
        let height = section.lines.len();
        edits.add(
            ("lines", index, 0),
            doubt(section.rule.height.is_some()),
            height,
            None,
            list(Entries::Lines),
        );
        let doubt = doubt(section.row_size().is_some());
        let width = some_lines.clone().map(|line| text.width(line)).max().unwrap_or(0);
        edits.add(("columns", index, 0), doubt::SOME * doubt, width, None, list(Entries::Words(0)));
        for position in 0..width.min(MAX_FIELDS) {
            let length = some_lines
                .clone()
                .map(|line| string_length(text, line, position))
                .max()
                .unwrap_or(0);
            edits.add(
                ("strings", index, position),
                doubt,
                length,
                None,
                list(Entries::Characters(position)),
            );
        }
    }
}

/// Drops words or characters from one of the longest lines.
fn within_lines(text: &Text, layout: &Layout, edits: &mut Edits) {
    let end = text.line_count();
    let mut lines: Vec<_> =
        (0..end.min(FIRST_LINES)).chain(sample(end.min(FIRST_LINES)..end, OTHER_LINES)).collect();
    lines.order_by_key(|&line| Reverse(text.bytes_of(line..line + 1).len()));
    for &line in lines.iter().take(LINES_TRIED_ALONE) {
        let words = text.words_of(line);
        let list = |entries| List::new(line..line + 1, entries);
        let doubt = doubt::SLIGHT
            * (text.bytes.len() / text.bytes_of(line..line + 1).len()).min(doubt::SEVERE);
        // A length comes shortly before what it counts, perhaps on the line above.
        let count = |word: usize, length: usize| {
            (word.saturating_sub(3)..word).rfind(|&count| text.number(count) == Some(length as i64))
        };
        for (position, word) in words.clone().enumerate().take(MAX_FIELDS) {
            let rest = words.end - word;
            if let Some((count, factor)) = [1, 2, 3].into_iter().find_map(|factor| {
                Some((count(word, rest / factor).filter(|_| rest.is_multiple_of(factor))?, factor))
            }) {
                let list =
                    List { scale: Scale { factor, extra: 0 }, ..list(Entries::Words(position)) };
                edits.add(("row", line, position), doubt, rest / factor, Some(count), list);
            }
            let length = string_length(text, line, position);
            for (name, count) in [("counted", count(word, length)), ("string", None)] {
                edits.add(
                    (name, line, position),
                    doubt,
                    length,
                    count,
                    list(Entries::Characters(position)),
                );
            }
        }
        let is_alone = layout.sections.iter().any(|section| {
            section.lines.contains(&line) && section.rule.row == Row::Ragged { first: 0 }
        });
        let doubt = if is_alone { doubt } else { doubt::SOME * doubt };
        if is_alone || end <= FIRST_LINES {
            edits.add(("words", line, 0), doubt, words.len(), None, list(Entries::Words(0)));
        }
    }
}

/// Lowers a number near the top, and drops any of the lines or words after it.
fn after_numbers(text: &Text, layout: &Layout, edits: &mut Edits) {
    let end = text.line_count();
    let first_line = (0..end.min(1)).flat_map(|line| text.words_of(line).take(3));
    let mut counts: Vec<_> = first_line.map(|word| (word, 0)).collect();
    counts.extend(
        layout.fields(text).into_iter().map(|(field, _)| {
            (layout.word(text, field), layout.sections[field.section].lines.start)
        }),
    );
    counts.sort_unstable();
    counts.dedup();
    counts.retain(|&(count, _)| text.number(count) > Some(1));
    for (index, (count, line)) in counts.into_iter().enumerate().take(COUNTS_TRIED) {
        let lines = List::new(line + 1..end, Entries::Lines);
        let next = text.words_of(line).end;
        let words = |first| List::new(line..end, Entries::WordsFrom(first));
        edits.add(
            ("lines after", index, 0),
            doubt::SEVERE,
            end - line - 1,
            Some(count),
            lines.clone(),
        );
        let items = text.word_count() - count - 1;
        edits.add(("words after", index, 0), doubt::SEVERE, items, Some(count), words(count + 1));

        let items = text.number(count).unwrap_or(0) as usize;
        let lists = [(lines, end - line - 1), (words(next), text.word_count() - next)];
        for (kind, (list, length)) in lists.into_iter().enumerate().filter(|it| it.1.1 > items) {
            // Each item may have many entries, as a layer of a box does. The last may lack the
            // blank line that separates the others.
            for extra in [0, -1] {
                let whole = length.saturating_add_signed(-extra);
                if whole % items == 0 && (kind == 0 || extra == 0) {
                    let scale = Scale { factor: whole / items, extra };
                    edits.add(
                        ("multiple", index, kind),
                        doubt::FAIR,
                        items,
                        Some(count),
                        List { scale, ..list.clone() },
                    );
                }
            }
            if let Some(formula) = FORMULAS.into_iter().find(|it| it(items) == Some(length)) {
                let text = edits.text;
                edits.all.push(Edit::new(
                    ("formula", index, kind),
                    doubt::FAIR,
                    items,
                    move |gone| {
                        let left = items - gone.len();
                        let mut draft = Draft::new(text);
                        let kept = formula(left)?;
                        let entries =
                            if gone.contains(0) { 0..length - kept } else { kept..length };
                        list.drop(text, &Items::default().with([entries]), &mut draft);
                        draft.set(count, left);
                        Some(draft.finish())
                    },
                ));
            }
        }
    }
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
