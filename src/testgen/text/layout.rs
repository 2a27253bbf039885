//! One reading of a text: its lines divided into sections, with the counts that give their sizes.

use std::ops::Range;

use super::words::{Text, Total, sample};

/// A line of more words than this is a list, and not a header or a record with fields.
pub(crate) const MAX_FIELDS: usize = 8;

/// A column keeps the words of this many lines, and this many from each.
const SAMPLED: usize = 100;

/// A smaller number is a sum by chance too often.
const MIN_TOTAL: usize = 10;

/// `factor` entries for each item, and `extra` more.
#[derive(Clone, Copy, PartialEq, Hash)]
pub(crate) struct Scale {
    pub(crate) factor: usize,
    pub(crate) extra: isize,
}

impl Scale {
    pub(crate) const SAME: Self = Self { factor: 1, extra: 0 };

    pub(crate) fn of(self, count: usize) -> Option<usize> {
        count.checked_mul(self.factor)?.checked_add_signed(self.extra)
    }

    /// An extra entry comes first. Where one is lacking, it is that of the first item.
    pub(crate) fn entries_of(self, items: Range<usize>) -> Range<usize> {
        let start = (items.start * self.factor).saturating_add_signed(self.extra.signum());
        start..start + items.len() * self.factor
    }

    pub(crate) fn items_of(self, entries: Range<usize>) -> Range<usize> {
        let item = |entry: usize| entry.saturating_add_signed(-self.extra.signum()) / self.factor;
        item(entries.start)..item(entries.end - 1) + 1
    }
}

/// A word in the first line of a section. Unlike a word's number, this stays the same when lists
/// become shorter.
#[derive(Clone, Copy, PartialEq, Hash)]
pub(crate) struct Field {
    pub(crate) section: usize,
    pub(crate) position: usize,
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub(crate) struct Size {
    pub(crate) count: Field,
    pub(crate) scale: Scale,
}

/// What the lines of a section hold.
#[derive(Clone, Copy, PartialEq, Hash)]
pub(crate) enum Row {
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
pub(crate) struct Rule {
    /// The number of lines, if a count gives it.
    pub(crate) height: Option<Size>,
    pub(crate) row: Row,
}

#[derive(Clone)]
pub(crate) struct Section {
    pub(crate) lines: Range<usize>,
    pub(crate) rule: Rule,
}

impl Section {
    /// Whether its lines are the entries of a list.
    pub(crate) fn is_run(&self) -> bool {
        self.lines.len() > 1 || self.rule.height.is_some()
    }

    /// The words at positions from this one on are all of one kind, and make up one column.
    pub(crate) fn last_column(&self) -> usize {
        match self.rule.row {
            Row::Words { first, .. } | Row::Ragged { first } => first,
            Row::Fields | Row::Characters { .. } => MAX_FIELDS - 1,
        }
    }

    /// The words of `line` that are in `column`.
    pub(crate) fn column(&self, text: &Text, line: usize, column: usize) -> Range<usize> {
        let words = text.words_of(line);
        let start = words.end.min(words.start + column);
        start..if column == self.last_column() { words.end } else { words.end.min(start + 1) }
    }

    pub(crate) fn row_size(&self) -> Option<Size> {
        match self.rule.row {
            Row::Words { size, .. } | Row::Characters { size, .. } => Some(size),
            Row::Fields | Row::Ragged { .. } => None,
        }
    }

    /// What gives the number of its entries: its lines, or else the words of its only line.
    pub(crate) fn size(&self) -> Option<Size> {
        match self.rule.row {
            Row::Words { size, .. } if !self.is_run() => Some(size),
            _ => self.rule.height,
        }
    }

    pub(crate) fn uses(&self, count: Field) -> bool {
        [self.rule.height, self.row_size()].iter().flatten().any(|size| size.count == count)
    }

    /// The numbers in it that could be counts, if it is the `index`th.
    pub(super) fn counts(&self, text: &Text, index: usize) -> impl Iterator<Item = (Field, usize)> {
        let fields = match self.rule.row {
            _ if self.lines.len() > 1 => 0,
            Row::Words { first, .. } | Row::Ragged { first } => first,
            Row::Characters { position, .. } => position,
            Row::Fields => MAX_FIELDS,
        };
        (0..fields).filter_map(move |position| {
            Some((Field { section: index, position }, text.count_at(self.lines.start, position)?))
        })
    }
}

/// The words at one position in the lines of a section, or those of its lists.
#[derive(PartialEq)]
pub(crate) struct Column {
    /// Its first word.
    pub(crate) field: Field,
    /// Whether it is a single word that is not in a list.
    pub(crate) is_alone: bool,
    /// Whether it holds sizes, which cannot change on their own.
    pub(crate) is_count: bool,
    /// A sample of its integers.
    pub(crate) numbers: Vec<i64>,
    /// A sample of its other words.
    pub(crate) strings: Vec<usize>,
}

/// A number that stands alone and is not negative, so that it could be a count or a bound.
#[derive(Clone, Copy)]
pub(crate) struct Scalar {
    pub(crate) field: Field,
    pub(crate) word: usize,
    pub(crate) value: usize,
    /// Whether it gives the size of a section.
    pub(crate) is_count: bool,
}

pub(crate) struct Layout {
    pub(crate) sections: Vec<Section>,
    pub(crate) columns: Vec<Column>,
    pub(crate) scalars: Vec<Scalar>,
}

impl Layout {
    pub(super) fn new(text: &Text, sections: Vec<Section>) -> Self {
        let mut columns = Vec::new();
        let mut scalars = Vec::new();
        for (index, section) in sections.iter().enumerate() {
            let is_count = |field: Field| {
                section.rule.row == (Row::Ragged { first: field.position + 1 })
                    || sections.iter().any(|section| section.uses(field))
            };
            for (field, value) in section.counts(text, index) {
                let word = text.words_of(section.lines.start).start + field.position;
                scalars.push(Scalar { field, word, value, is_count: is_count(field) });
            }
            for position in 0..=section.last_column() {
                let is_string = matches!(section.rule.row, Row::Characters { position: at, .. } if at == position);
                let mut numbers = Vec::new();
                let mut strings = Vec::new();
                let words = |line| sample(section.column(text, line, position), SAMPLED);
                for word in sample(section.lines.clone(), SAMPLED).flat_map(words) {
                    match text.number(word).filter(|_| !is_string) {
                        Some(number) => numbers.push(number),
                        None => strings.push(word),
                    }
                }
                if !numbers.is_empty() || !strings.is_empty() {
                    let field = Field { section: index, position };
                    let is_alone = !section.is_run() && position < section.last_column();
                    columns.push(Column {
                        field,
                        is_alone,
                        is_count: is_count(field),
                        numbers,
                        strings,
                    });
                }
            }
        }
        Self { sections, columns, scalars }
    }

    /// The numbers that are the sum of a column, or half of it as for the degrees of a graph.
    pub(super) fn totals(&self, text: &Text) -> Vec<Total> {
        let possible = || self.scalars.iter().filter(|it| it.value >= MIN_TOTAL && !it.is_count);
        let mut totals = Vec::new();
        for column in self.columns.iter().filter(|it| !it.is_alone && possible().next().is_some()) {
            let words = self.words(text, column.field);
            let sum: i128 = words.clone().filter_map(|it| text.number(it)).map(i128::from).sum();
            for divisor in [1, 2] {
                if let Some(total) = possible().find(|it| it.value as i128 * divisor == sum) {
                    let parts = words.clone().map(|word| word as u32).collect();
                    totals.push(Total { word: total.word, parts, divisor });
                }
            }
        }
        totals
    }

    pub(crate) fn rules(&self) -> Vec<Rule> {
        self.sections.iter().map(|section| section.rule).collect()
    }

    pub(crate) fn word(&self, text: &Text, field: Field) -> usize {
        text.words_of(self.sections[field.section].lines.start).start + field.position
    }

    /// All the words of the column that starts at `field`.
    pub(crate) fn words(&self, text: &Text, field: Field) -> impl Iterator<Item = usize> + Clone {
        let section = &self.sections[field.section];
        section.lines.clone().flat_map(move |line| section.column(text, line, field.position))
    }
}
