//! Guesses which numbers of a text are counts, and what they count.
//!
//! A layout divides the lines into sections. Each way to read a section has a cost, which is low if
//! an earlier number explains its size, and a shortest-path search finds the cheapest layouts.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::words::{Text, sample};

const MAX_LAYOUTS: usize = 24;
const MAX_SECTIONS: usize = 40;

/// A line of more words than this is a list, and not a header or a record with fields.
pub(super) const MAX_FIELDS: usize = 8;

/// The cost of a line whose size no count explains, such as a header.
const UNEXPLAINED: usize = 30;
/// The cost of a fit that is often a coincidence, as that of a short list is.
const BY_CHANCE: usize = 20;
/// The cost of a count that an earlier section uses too.
const USED_AGAIN: usize = 12;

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

    /// An extra entry comes first. Where one is lacking, it is that of the first item.
    pub(super) fn entries_of(self, items: Range<usize>) -> Range<usize> {
        let start = (items.start * self.factor).saturating_add_signed(self.extra.signum());
        start..start + items.len() * self.factor
    }

    pub(super) fn items_of(self, entries: Range<usize>) -> Range<usize> {
        let item = |entry: usize| entry.saturating_add_signed(-self.extra.signum()) / self.factor;
        item(entries.start)..item(entries.end - 1) + 1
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

    /// What gives the number of its entries: its lines, or else the words of its only line.
    pub(super) fn size(&self) -> Option<Size> {
        match self.rule.row {
            Row::Words { size, .. } if !self.is_run() => Some(size),
            _ => self.rule.height,
        }
    }

    pub(super) fn uses(&self, count: Field) -> bool {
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

/// The words at one position in the lines of a section, or those of its lists.
#[derive(PartialEq)]
pub(super) struct Column {
    /// Its first word.
    pub(super) field: Field,
    /// Whether it is a single word that is not in a list.
    pub(super) is_alone: bool,
    /// A sample of its integers.
    pub(super) numbers: Vec<i64>,
    /// A sample of its other words.
    pub(super) strings: Vec<usize>,
}

pub(super) struct Layout {
    pub(super) sections: Vec<Section>,
    pub(super) columns: Vec<Column>,
}

impl Layout {
    fn new(text: &Text, sections: Vec<Section>) -> Self {
        let mut columns = Vec::new();
        for (index, section) in sections.iter().enumerate() {
            for position in 0..=section.last_column() {
                let is_string = matches!(section.rule.row, Row::Characters { position: it, .. } if it == position);
                let (mut numbers, mut strings) = (Vec::new(), Vec::new());
                let lines = sample(section.lines.clone(), 100);
                for word in lines.flat_map(|line| sample(section.column(text, line, position), 100))
                {
                    match text.number(word).filter(|_| !is_string) {
                        Some(number) => numbers.push(number),
                        None => strings.push(word),
                    }
                }
                if !numbers.is_empty() || !strings.is_empty() {
                    let field = Field { section: index, position };
                    let is_alone = !section.is_run() && position < section.last_column();
                    columns.push(Column { field, is_alone, numbers, strings });
                }
            }
        }
        Self { sections, columns }
    }

    pub(super) fn rules(&self) -> Vec<Rule> {
        self.sections.iter().map(|section| section.rule).collect()
    }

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
            layouts.push(Layout::new(text, sections));
            continue;
        }
        let is_given_up = sections.len() >= MAX_SECTIONS || steps.len() > 20_000;
        for (section, price) in reader.next_sections(&sections, line) {
            if !is_given_up || section.lines.end == end {
                let is_counted = section.rule.height.is_some() || section.lines.len() == 1;
                let is_trusted = is_counted && trusted.get(sections.len()) == Some(&section.rule);
                let price = if is_trusted { price / 4 } else { price };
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
                (field, value, rank + if is_used { USED_AGAIN } else { 0 })
            })
            .collect();
        let changes = &self.changes[self.changes.partition_point(|&at| at as usize <= line)..];
        let alike = changes[0] as usize - line;

        let mut heights = vec![(1, None, 0)];
        for &(count, value, price) in &counts {
            // Another count may give the lines of each record, as for the layers of a box. Blank
            // lines may come between those.
            let others = counts.iter().filter(|it| it.0 != count && it.1 > 2 && value > 2).take(3);
            let layers = others.flat_map(|&(_, lines, _)| {
                [(0, 0), (1, 0), (1, -1)].map(|(gap, extra)| Scale { factor: lines + gap, extra })
            });
            for (scale, more) in SCALES.into_iter().chain(layers.map(|it| (it, UNEXPLAINED))) {
                if let Some(height) = scale.of(value).filter(|&it| it > 0 && it <= end - line) {
                    let by_chance = if height == 1 { BY_CHANCE / 2 } else { 0 };
                    heights.push((height, Some(Size { count, scale }), price + more + by_chance));
                }
            }
        }
        if alike > 1 {
            heights.push((alike, None, 2 * UNEXPLAINED));
        }
        if changes.len() > 1 {
            heights.push((end - line, None, UNEXPLAINED * (2 + changes.len().min(MAX_SECTIONS))));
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
        let mut rows = Vec::new();
        for first in (1..4).filter(|_| lines.len() > 1) {
            let fits = |line| {
                text.count_at(line, first - 1).is_some_and(|it| first + it == text.width(line))
            };
            if some_lines.clone().all(fits) {
                rows.push((Row::Ragged { first }, if is_even { BY_CHANCE } else { 0 }));
            }
        }
        let is_wide = some_lines.clone().any(|line| text.width(line) > MAX_FIELDS);
        if !is_even {
            rows.push((Row::Fields, if is_wide { 2 * UNEXPLAINED } else { BY_CHANCE }));
            rows.push((Row::Ragged { first: 0 }, UNEXPLAINED + BY_CHANCE));
            return rows;
        }
        let is_header = lines.len() == 1 && height.is_none() && width > 0;
        rows.push(match is_wide {
            true => (Row::Ragged { first: 0 }, 2 * UNEXPLAINED),
            false => {
                (Row::Fields, if is_header { UNEXPLAINED } else { (3 * width).min(BY_CHANCE) })
            }
        });

        let sizes = |length: usize, position: usize| {
            let own = (0..position).filter(|_| lines.len() == 1).filter_map(move |position| {
                Some((
                    Field { section, position },
                    text.count_at(lines.start, position)?,
                    BY_CHANCE,
                ))
            });
            counts.iter().copied().chain(own).flat_map(move |(count, value, price)| {
                let is_used = height.is_some_and(|height| height.count == count);
                let price =
                    price + if is_used { 4 } else { 0 } + if length < 3 { BY_CHANCE } else { 0 };
                let fitting = SCALES.into_iter().filter(move |it| it.0.of(value) == Some(length));
                fitting.map(move |(scale, more)| (Size { count, scale }, price + more))
            })
        };
        for first in 0..width.min(4) {
            for (size, price) in sizes(width - first, first) {
                let is_odd = first > 0 && size.count.section != section;
                rows.push((
                    Row::Words { first, size },
                    price + if is_odd { UNEXPLAINED } else { 0 },
                ));
            }
            let word = |line: usize| text.words_of(line).start + first;
            let length = text.word(word(lines.start)).len();
            if length > 1 && some_lines.clone().all(|line| text.word(word(line)).len() == length) {
                let is_number = some_lines.clone().all(|line| text.number(word(line)).is_some());
                // A string leaves the words around it unexplained.
                let more = if is_number { BY_CHANCE } else { 0 } + (width - 1).min(2) * BY_CHANCE;
                let row = |size| Row::Characters { position: first, size };
                rows.extend(sizes(length, first).map(|(size, price)| (row(size), price + more)));
            }
        }
        rows
    }
}
