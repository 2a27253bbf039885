//! Guesses which numbers of a text are counts, and what they count.
//!
//! A layout divides the lines into sections. Each way to read a section has a cost, which is low if
//! an earlier number explains its size, and a shortest-path search finds the cheapest layouts.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::words::{Text, sample};

const MAX_LAYOUTS: usize = 8;
const MAX_SECTIONS: usize = 40;

/// A line of more words than this is a list, and not a header or a record with fields.
pub(super) const MAX_FIELDS: usize = 8;

/// How a size may follow from a count n, as in n − 1 edges or a border around n rows, with the cost.
const SCALES: [(Scale, usize); 8] = [
    (Scale::SAME, 0),
    (Scale { factor: 1, extra: -1 }, 8),
    (Scale { factor: 1, extra: 1 }, 18),
    (Scale { factor: 2, extra: 0 }, 18),
    (Scale { factor: 1, extra: 2 }, 24),
    (Scale { factor: 3, extra: 0 }, 26),
    (Scale { factor: 2, extra: 1 }, 26),
    (Scale { factor: 2, extra: -1 }, 28),
];

/// `factor` entries for each item, and `extra` more.
#[derive(Clone, Copy, PartialEq, Hash)]
pub(super) struct Scale {
    pub(super) factor: usize,
    pub(super) extra: isize,
}

impl Scale {
    pub(super) const SAME: Self = Self { factor: 1, extra: 0 };

    fn of(self, count: usize) -> Option<usize> {
        count.checked_mul(self.factor)?.checked_add_signed(self.extra)
    }
}

/// A word in the first line of a section. Unlike a word's number, this stays the same when lists
/// become shorter.
#[derive(Clone, Copy, PartialEq, Hash)]
pub(super) struct Field {
    pub(super) section: usize,
    pub(super) position: usize,
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub(super) struct Size {
    pub(super) count: Field,
    pub(super) scale: Scale,
}

/// What the lines of a section hold.
#[derive(Clone, Copy, PartialEq, Hash)]
pub(super) enum Row {
    /// Words that each have their own meaning.
    Fields,
    /// A list of words, from position `first` on.
    Words { first: usize, size: Size },
    /// A string, as the word at `position`.
    Characters { position: usize, size: Size },
    /// Lists of differing lengths from position `first` on, each after its length if `first > 0`.
    Ragged { first: usize },
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub(super) struct Rule {
    /// The number of lines, if a count gives it.
    pub(super) height: Option<Size>,
    pub(super) row: Row,
}

#[derive(Clone)]
pub(super) struct Section {
    pub(super) lines: Range<usize>,
    pub(super) rule: Rule,
}

impl Section {
    /// Whether its lines are the entries of a list.
    pub(super) fn is_run(&self) -> bool {
        self.lines.len() > 1 || self.rule.height.is_some()
    }

    /// The words at positions from this one on are all of one kind, and make up one column.
    pub(super) fn last_column(&self) -> usize {
        match self.rule.row {
            Row::Words { first, .. } | Row::Ragged { first } => first,
            Row::Fields | Row::Characters { .. } => MAX_FIELDS - 1,
        }
    }

    /// The words of `line` that are in `column`.
    pub(super) fn column(&self, text: &Text, line: usize, column: usize) -> Range<usize> {
        let words = text.words_of(line);
        let start = words.end.min(words.start + column);
        start..if column == self.last_column() { words.end } else { words.end.min(start + 1) }
    }

    pub(super) fn row_size(&self) -> Option<Size> {
        match self.rule.row {
            Row::Words { size, .. } | Row::Characters { size, .. } => Some(size),
            Row::Fields | Row::Ragged { .. } => None,
        }
    }

    fn uses(&self, count: Field) -> bool {
        [self.rule.height, self.row_size()].iter().flatten().any(|size| size.count == count)
    }

    /// The numbers in it that could be counts, if it is the `section`th.
    fn counts(&self, text: &Text, section: usize) -> impl Iterator<Item = (Field, usize)> {
        let fields = match self.rule.row {
            _ if self.lines.len() > 1 => 0,
            Row::Words { first, .. } | Row::Ragged { first } => first,
            Row::Characters { position, .. } => position,
            Row::Fields => MAX_FIELDS,
        };
        (0..fields).filter_map(move |position| {
            Some((Field { section, position }, text.count_at(self.lines.start, position)?))
        })
    }
}

pub(super) struct Layout {
    pub(super) sections: Vec<Section>,
}

impl Layout {
    /// The numbers that stand alone, with their values.
    pub(super) fn fields(&self, text: &Text) -> Vec<(Field, usize)> {
        let sections = self.sections.iter().enumerate();
        sections.flat_map(|(index, section)| section.counts(text, index)).collect()
    }

    pub(super) fn word(&self, text: &Text, field: Field) -> usize {
        text.words_of(self.sections[field.section].lines.start).start + field.position
    }

    /// Whether the column that starts at `field` holds sizes, which cannot change on their own.
    pub(super) fn is_count(&self, field: Field) -> bool {
        self.sections[field.section].rule.row == (Row::Ragged { first: field.position + 1 })
            || self.sections.iter().any(|section| section.uses(field))
    }
}

/// At least one layout, the likeliest first. Rules that are as in `trusted` are preferred.
pub(super) fn guess(text: &Text, trusted: &[Rule]) -> Vec<Layout> {
    let end = text.line_count();
    let differs = |line: &usize| *line == end || text.width(*line) != text.width(*line - 1);
    let changes = (1..=end).filter(differs).map(|line| line as u32).collect();
    let reader = Reader { text, changes };
    // Each section that was considered, and the index here of the one before it.
    let mut steps: Vec<(Section, Option<usize>)> = Vec::new();
    let mut queue = BinaryHeap::from([Reverse((0, None::<usize>))]);
    let (mut visits, mut layouts) = (FxHashMap::<usize, usize>::default(), Vec::new());
    while layouts.len() < MAX_LAYOUTS
        && let Some(Reverse((cost, last))) = queue.pop()
    {
        let line = last.map_or(0, |last| steps[last].0.lines.end);
        let visits = visits.entry(line).or_default();
        *visits += 1;
        if *visits > MAX_LAYOUTS {
            continue;
        }
        let path = std::iter::successors(last, |&step| steps[step].1);
        let mut sections: Vec<_> = path.map(|step| steps[step].0.clone()).collect();
        sections.reverse();
        if line == end {
            layouts.push(Layout { sections });
            continue;
        }
        let is_given_up = sections.len() >= MAX_SECTIONS || steps.len() > 20_000;
        for (section, price) in reader.next_sections(&sections, line) {
            if !is_given_up || section.lines.end == end {
                let is_counted = section.rule.height.is_some() || section.lines.len() == 1;
                let is_trusted = is_counted && trusted.get(sections.len()) == Some(&section.rule);
                let price = if is_trusted { price / 3 } else { price };
                queue.push(Reverse((cost + price, Some(steps.len()))));
                steps.push((section, last));
            }
        }
    }
    layouts
}

struct Reader<'a> {
    text: &'a Text<'a>,
    /// The lines that are not as wide as the one before, and then the end of the text.
    changes: Vec<u32>,
}

/// A number that could be a count, its value, and the cost of taking it for one.
type Count = (Field, usize, usize);

impl Reader<'_> {
    /// The ways to read a section from `line` on, after the sections `before`, with their costs.
    fn next_sections(&self, before: &[Section], line: usize) -> Vec<(Section, usize)> {
        let (text, end) = (self.text, self.text.line_count());
        // Counts tend to be near what they count, to be in the same order, and to be used once.
        let nearest = before.iter().enumerate().rev();
        let nearest = nearest.flat_map(|(index, section)| section.counts(text, index)).take(10);
        let counts: Vec<Count> = (nearest.enumerate())
            .map(|(rank, (field, value))| {
                let is_used = before.iter().any(|section| section.uses(field));
                (field, value, rank + if is_used { 5 } else { 0 })
            })
            .collect();
        let changes = &self.changes[self.changes.partition_point(|&at| at as usize <= line)..];
        let alike = changes[0] as usize - line;

        let mut heights = vec![(1, None, 20)];
        for &(count, value, price) in &counts {
            for (scale, more) in SCALES {
                if let Some(height) = scale.of(value).filter(|&it| it > 0 && it <= end - line) {
                    let by_chance = if height == 1 { 2 } else { 0 };
                    heights.push((
                        height,
                        Some(Size { count, scale }),
                        20 + price + more + by_chance,
                    ));
                }
            }
        }
        if alike > 1 {
            heights.push((alike, None, 60));
        }
        if changes.len() > 1 {
            heights.push((end - line, None, 40 + 30 * changes.len().min(MAX_SECTIONS)));
        }
        let mut sections = Vec::new();
        for (height, size, price) in heights {
            let lines = line..line + height;
            for (row, more) in self.rows(&lines, height <= alike, size, &counts, before.len()) {
                let section = Section { lines: lines.clone(), rule: Rule { height: size, row } };
                sections.push((section, price + more));
            }
        }
        sections
    }

    /// The ways to read each of `lines`, which are the `section`th, with their costs.
    fn rows(
        &self,
        lines: &Range<usize>,
        is_even: bool,
        height: Option<Size>,
        counts: &[Count],
        section: usize,
    ) -> Vec<(Row, usize)> {
        let (text, width) = (self.text, self.text.width(lines.start));
        let some_lines = sample(lines.clone(), 16);
        let has_own_length = |first: &usize| {
            let fits =
                |line| text.count_at(line, first - 1) == text.width(line).checked_sub(*first);
            some_lines.clone().all(|line| text.width(line) >= *first && fits(line))
        };
        let mut rows = Vec::new();
        if lines.len() > 1 {
            let price = if is_even { 11 } else { 4 };
            rows.extend((1..4).filter(has_own_length).map(|first| (Row::Ragged { first }, price)));
        }
        if !is_even {
            let is_wide = some_lines.clone().any(|line| text.width(line) > MAX_FIELDS);
            rows.push((Row::Fields, if is_wide { 40 } else { 24 }));
            rows.push((Row::Ragged { first: 0 }, 36));
            return rows;
        }
        rows.push(if width > MAX_FIELDS {
            (Row::Ragged { first: 0 }, 40)
        } else {
            (Row::Fields, 10)
        });

        let sizes = |length: usize, position: usize| {
            let own = (0..position).filter(|_| lines.len() == 1).filter_map(move |position| {
                Some((Field { section, position }, text.count_at(lines.start, position)?, 6))
            });
            let counts = counts.iter().copied().chain(own);
            counts.flat_map(move |(count, value, price)| {
                let is_used = height.is_some_and(|height| height.count == count);
                // A short row fits some count by chance.
                let price = price + if is_used { 5 } else { 0 } + if length < 3 { 10 } else { 0 };
                let fitting = SCALES.into_iter().filter(move |it| it.0.of(value) == Some(length));
                fitting.map(move |(scale, more)| (Size { count, scale }, price + more))
            })
        };
        for first in 0..width.min(4) {
            for (size, price) in sizes(width - first, first) {
                let is_odd = first > 0 && size.count.section != section;
                rows.push((Row::Words { first, size }, price + if is_odd { 20 } else { 0 }));
            }
            let length = |line: usize| text.word(text.words_of(line).start + first).len();
            if length(lines.start) > 1
                && some_lines.clone().all(|it| length(it) == length(lines.start))
            {
                let is_number = text.number(text.words_of(lines.start).start + first).is_some();
                let by_chance = if is_number { 6 + 10 * usize::from(width > 1) } else { 0 };
                rows.extend(sizes(length(lines.start), first).map(|(size, price)| {
                    (Row::Characters { position: first, size }, price + by_chance)
                }));
            }
        }
        rows
    }
}
