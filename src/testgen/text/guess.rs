//! Guesses which numbers of a text are counts, and what they count.
//!
//! Each way to read a section has a cost, which is low if an earlier number explains its size. A
//! shortest-path search through the lines finds the cheapest layouts.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::layout::{Field, Layout, MAX_FIELDS, Row, Rule, Scale, Section, Size};
use super::words::{Text, sample};

/// Past this many sections, or this many considered, the rest of the text stays one section.
const MAX_SECTIONS: usize = 40;
const MAX_STEPS: usize = 20_000;
/// A section's size is looked for in this many of the numbers before it.
const NEAREST_COUNTS: usize = 10;
/// A guess about the lines of a section looks at this many of them.
const LINES_SAMPLED: usize = 16;
/// A list or a string starts at one of the first so many words of its line.
const STARTS_TRIED: usize = 4;

/// The cost of a line whose size no count explains, such as a header.
const UNEXPLAINED: usize = 30;
/// The cost of a list without a count, whether of words or of equally wide lines.
const UNCOUNTED: usize = 2 * UNEXPLAINED;
/// The cost of taking all the rest for one section, which is the last resort.
const ALL_THE_REST: usize = 3 * UNEXPLAINED;
/// The cost of each field of a record, since wide lines are more often lists.
const A_FIELD: usize = 3;
/// The cost of a fit that is often a coincidence, as that of a short list is.
const BY_CHANCE: usize = 20;
/// The cost of a count that an earlier section uses too.
const USED_AGAIN: usize = 12;
/// The cost of a count that gives both the height and the width of a section.
const SQUARE: usize = 4;
/// The cost of taking wide lines for records, or narrow ones for lists.
const ODD_WIDTH: usize = 10;
/// A trusted rule costs this many times less.
const TRUST: usize = 4;

/// Some number or other fits a list that is shorter than this.
const MIN_TELLING_LENGTH: usize = 3;
/// By one of the scales, a count below this fits almost any small section.
const MIN_SCALED_COUNT: usize = 4;
/// The widths of lines show a pattern only if they change at least this often.
const MIN_PATTERN_CHANGES: usize = 3;
/// A string leaves the other words of its line unexplained, and up to this many add to its cost.
const MAX_WORDS_CHARGED: usize = 2;

/// How a size may follow from a count n, as for n − 1 edges or n rows in a border, with the cost.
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

/// From one to `most` layouts, the likeliest first. Rules that are as in `trusted` are preferred.
/// From now on, drafts of `text` keep the totals that it has in the likeliest.
pub(crate) fn layouts(
    text: &mut Text,
    trusted: &FxHashMap<usize, Rule>,
    most: usize,
) -> Vec<Layout> {
    let end = text.line_count();
    let differs = |line: &usize| *line == end || text.width(*line) != text.width(*line - 1);
    let changes = (1..=end).filter(differs).map(|line| line as u32).collect();
    let reader = Reader { text, changes };
    // Each section that was considered, and the index here of the one before it.
    let mut steps: Vec<(Section, Option<usize>)> = Vec::new();
    let mut queue = BinaryHeap::from([Reverse((0, None::<usize>))]);
    let mut visits = FxHashMap::<usize, usize>::default();
    let mut layouts = Vec::new();
    while layouts.len() < most
        && let Some(Reverse((cost, last))) = queue.pop()
    {
        let line = last.map_or(0, |last| steps[last].0.lines.end);
        let visits = visits.entry(line).or_default();
        *visits += 1;
        if *visits > most {
            continue;
        }
        let path = std::iter::successors(last, |&step| steps[step].1);
        let mut sections: Vec<_> = path.map(|step| steps[step].0.clone()).collect();
        sections.reverse();
        if line == end {
            layouts.push(Layout::new(text, sections));
            continue;
        }
        // A long file of cases is read in full only once other edits have dropped some.
        let is_given_up = sections.len() >= MAX_SECTIONS || steps.len() > MAX_STEPS;
        for (section, price) in reader.next_sections(&sections, line) {
            if !is_given_up || section.lines.end == end {
                let is_trusted = trusted.get(&sections.len()) == Some(&section.rule);
                let price = if is_trusted { price / TRUST } else { price };
                queue.push(Reverse((cost + price, Some(steps.len()))));
                steps.push((section, last));
            }
        }
    }
    text.totals = layouts[0].totals(text);
    layouts
}

struct Reader<'a> {
    text: &'a Text<'a>,
    /// The lines that are not as wide as the one before, and then the end of the text.
    changes: Vec<u32>,
}

/// A number that could be a count.
#[derive(Clone, Copy)]
struct Count {
    field: Field,
    value: usize,
    /// The cost of taking it for one.
    price: usize,
}

impl Reader<'_> {
    /// The ways to read a section from `line` on, after the sections `before`, with their costs.
    fn next_sections(&self, before: &[Section], line: usize) -> Vec<(Section, usize)> {
        let text = self.text;
        let end = self.text.line_count();
        // Counts tend to be near what they count, to be in the same order, and to be used once.
        let earlier =
            before.iter().enumerate().rev().flat_map(|(index, it)| it.counts(text, index));
        let mut counts = Vec::new();
        for (rank, (field, value)) in earlier.take(NEAREST_COUNTS).enumerate() {
            let is_used = before.iter().any(|section| section.uses(field));
            counts.push(Count { field, value, price: rank + if is_used { USED_AGAIN } else { 0 } });
        }
        let changes = &self.changes[self.changes.partition_point(|&at| at as usize <= line)..];
        let alike = changes[0] as usize - line;

        let mut heights = vec![(1, None, 0)];
        for &Count { field: count, value, price } in &counts {
            for (scale, more) in SCALES {
                if let Some(height) = scale.of(value).filter(|&it| it > 0 && it <= end - line) {
                    let is_small = height == 1 || value < MIN_SCALED_COUNT && scale != Scale::SAME;
                    let by_chance = if is_small { BY_CHANCE } else { 0 };
                    heights.push((height, Some(Size { count, scale }), price + more + by_chance));
                }
            }
        }
        if alike > 1 {
            heights.push((alike, None, UNCOUNTED));
        }
        if changes.len() > 1 {
            heights.push((end - line, None, ALL_THE_REST));
        }
        let mut sections = Vec::new();
        for (height, size, price) in heights {
            let lines = line..line + height;
            let rows = match changes.partition_point(|&at| (at as usize) < lines.end) {
                0 => self.even_rows(&lines, size, &counts, before.len()),
                changes => self.uneven_rows(&lines, size, changes),
            };
            for (row, more) in rows.into_iter().chain(self.own_lengths(&lines, height <= alike)) {
                let section = Section { lines: lines.clone(), rule: Rule { height: size, row } };
                sections.push((section, price + more));
            }
        }
        sections
    }

    /// The ways to read `lines` as lists that each come after their length.
    fn own_lengths(&self, lines: &Range<usize>, is_even: bool) -> Vec<(Row, usize)> {
        let text = self.text;
        let fits = |&first: &usize| {
            let width = |line| Some(first + text.count_at(line, first - 1)?);
            sample(lines.clone(), LINES_SAMPLED).all(|line| width(line) == Some(text.width(line)))
        };
        let starts = (1..STARTS_TRIED).filter(|_| lines.len() > 1).filter(fits);
        starts.map(|first| (Row::Ragged { first }, if is_even { BY_CHANCE } else { 0 })).collect()
    }

    /// The ways to read `lines`, whose width changes `changes` times, with their costs.
    fn uneven_rows(
        &self,
        lines: &Range<usize>,
        height: Option<Size>,
        changes: usize,
    ) -> Vec<(Row, usize)> {
        let text = self.text;
        let some_lines = sample(lines.clone(), LINES_SAMPLED);
        // Each change may be a header, unless something explains the widths: the type that a query
        // starts with, or a line's place in its record.
        let kind = |line| text.words_of(line).next().map(|word| text.word(word));
        let mut kinds: Vec<_> = some_lines.clone().map(|it| (kind(it), text.width(it))).collect();
        kinds.sort_unstable();
        kinds.dedup();
        let has_types = kinds.len() <= some_lines.clone().count().div_ceil(2)
            && kinds.windows(2).all(|pair| pair[0].0 != pair[1].0);
        let period = height.map_or(1, |height| height.scale.factor);
        let first_like = |line: usize| lines.start + (line - lines.start) % period;
        let repeats = some_lines.clone().all(|it| text.width(it) == text.width(first_like(it)));
        let is_explained = (has_types || repeats) && changes >= MIN_PATTERN_CHANGES;
        let price = if is_explained { BY_CHANCE } else { UNEXPLAINED * changes.min(MAX_SECTIONS) };
        let is_wide = some_lines.clone().any(|line| text.width(line) > MAX_FIELDS);
        let [fields, lists] =
            if is_wide { [price + ODD_WIDTH, price] } else { [price, price + ODD_WIDTH] };
        vec![(Row::Fields, fields), (Row::Ragged { first: 0 }, lists)]
    }

    /// The ways to read `lines`, which are equally wide and the `section`th, with their costs.
    fn even_rows(
        &self,
        lines: &Range<usize>,
        height: Option<Size>,
        counts: &[Count],
        section: usize,
    ) -> Vec<(Row, usize)> {
        let text = self.text;
        let width = self.text.width(lines.start);
        let some_lines = sample(lines.clone(), LINES_SAMPLED);
        let is_header = lines.len() == 1 && height.is_none() && width > 0;
        let mut rows = vec![match width {
            _ if width > MAX_FIELDS => (Row::Ragged { first: 0 }, UNCOUNTED),
            _ if is_header => (Row::Fields, UNEXPLAINED),
            _ => (Row::Fields, (A_FIELD * width).min(BY_CHANCE)),
        }];

        let sizes = |length: usize, position: usize| {
            let own = (0..position).filter(|_| lines.len() == 1).filter_map(move |position| {
                let value = text.count_at(lines.start, position)?;
                Some(Count { field: Field { section, position }, value, price: BY_CHANCE })
            });
            counts.iter().copied().chain(own).flat_map(
                move |Count { field: count, value, price }| {
                    let is_used = height.is_some_and(|height| height.count == count);
                    let price = price
                        + if is_used { SQUARE } else { 0 }
                        + if length < MIN_TELLING_LENGTH { BY_CHANCE } else { 0 };
                    let fitting =
                        SCALES.into_iter().filter(move |it| it.0.of(value) == Some(length));
                    fitting.map(move |(scale, more)| (Size { count, scale }, price + more))
                },
            )
        };
        for first in 0..width.min(STARTS_TRIED) {
            for (size, price) in sizes(width - first, first) {
                // Words before a list are usually there to give its length.
                let is_odd = first > 0 && size.count.section != section;
                let more = if is_odd { UNEXPLAINED } else { 0 };
                rows.push((Row::Words { first, size }, price + more));
            }
            let word = |line: usize| text.words_of(line).start + first;
            let length = text.word(word(lines.start)).len();
            if length > 1 && some_lines.clone().all(|line| text.word(word(line)).len() == length) {
                let is_number = some_lines.clone().all(|line| text.number(word(line)).is_some());
                let more =
                    BY_CHANCE * (usize::from(is_number) + (width - 1).min(MAX_WORDS_CHARGED));
                let row = |size| Row::Characters { position: first, size };
                let strings = sizes(length, first).map(|(size, price)| (row(size), price + more));
                let known = rows.len();
                rows.extend(strings);
                // A long string seldom fits a count by chance, so it should not stay unexplained.
                if rows.len() > known && length > MAX_FIELDS && !is_number {
                    rows[0].1 = UNCOUNTED;
                }
            }
        }
        rows
    }
}
