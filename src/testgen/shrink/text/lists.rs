//! Drops entries from lists of lines, words or characters, and lowers the counts to match.

use std::cmp::Reverse;
use std::hash::Hash;
use std::ops::Range;

use super::edit::{Edit, Items};
use super::layout::{Field, Layout, MAX_FIELDS, Row, Scale};
use super::words::{Draft, Text, sample};

/// This many of the longest lines are also shortened one at a time.
const LINES_TRIED_ALONE: usize = 24;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Entries {
    Lines,
    /// In each line, the words from this position on.
    Words(usize),
    /// In each line, the characters of the word at this position.
    Characters(usize),
    /// The words from this one on, however they are divided into lines.
    WordsFrom(usize),
}

#[derive(Clone, PartialEq)]
pub(super) struct List {
    pub(super) lines: Range<usize>,
    pub(super) entries: Entries,
    pub(super) scale: Scale,
}

impl List {
    pub(super) fn new(lines: Range<usize>, entries: Entries) -> Self {
        Self { lines, entries, scale: Scale::SAME }
    }

    /// The entries that belong to the items `gone`, if there are `length` in all.
    fn entries_of(&self, gone: &Items, length: usize) -> impl Iterator<Item = Range<usize>> {
        let entries = gone.ranges().map(|items| self.scale.entries_of(items));
        entries.take_while(move |it| it.start < length).map(move |it| it.start..it.end.min(length))
    }

    pub(super) fn drop(&self, text: &Text, gone: &Items, draft: &mut Draft) {
        let mark = |dropped: &mut [bool]| {
            self.entries_of(gone, dropped.len()).for_each(|entries| dropped[entries].fill(true));
        };
        match self.entries {
            Entries::Lines => mark(&mut draft.dropped_lines[self.lines.clone()]),
            Entries::Words(first) => {
                for words in self.lines.clone().map(|line| text.words_of(line)) {
                    mark(&mut draft.dropped_words[words.end.min(words.start + first)..words.end]);
                }
            }
            Entries::WordsFrom(word) => {
                mark(&mut draft.dropped_words[word..]);
                for line in self.lines.clone().filter(|&line| text.width(line) > 0) {
                    draft.dropped_lines[line] =
                        !draft.dropped_words[text.words_of(line)].contains(&false);
                }
            }
            Entries::Characters(position) => {
                let mut kept = Vec::new();
                for word in self.lines.clone().filter_map(|line| text.words_of(line).nth(position))
                {
                    let (old, mut next) = (text.word(word), 0);
                    kept.clear();
                    for entries in self.entries_of(gone, old.len()) {
                        kept.extend_from_slice(&old[next..entries.start]);
                        next = entries.end;
                    }
                    kept.extend_from_slice(&old[next..]);
                    // A string that is shorter than the others in its column must not vanish.
                    draft.replace(word, if kept.is_empty() { &old[..1] } else { &kept });
                }
            }
        }
    }
}

/// Some items, the counts that give their number, and the lists with an entry for each of them.
#[derive(Clone, PartialEq)]
pub(super) struct Dimension {
    pub(super) items: usize,
    pub(super) counts: Vec<usize>,
    pub(super) lists: Vec<List>,
}

impl Dimension {
    /// What `counts`, which are equal, count in `layout`.
    pub(super) fn of(text: &Text, layout: &Layout, counts: &[Field]) -> Self {
        let mut lists = Vec::new();
        for section in &layout.sections {
            let across = match section.rule.row {
                Row::Words { first, size } => Some((size, Entries::Words(first))),
                Row::Characters { position, size } => Some((size, Entries::Characters(position))),
                Row::Fields | Row::Ragged { .. } => None,
            };
            let down = section.rule.height.map(|size| (size, Entries::Lines));
            for (size, entries) in down.into_iter().chain(across) {
                if counts.contains(&size.count) {
                    lists.push(List { lines: section.lines.clone(), entries, scale: size.scale });
                }
            }
        }
        let counts: Vec<_> = counts.iter().map(|&count| layout.word(text, count)).collect();
        Self { items: text.number(counts[0]).unwrap_or(0) as usize, counts, lists }
    }

    pub(super) fn drop(&self, text: &Text, gone: &Items, draft: &mut Draft) {
        for &count in &self.counts {
            draft.set(
                count,
                text.number(count).unwrap_or(0).saturating_sub_unsigned(gone.len() as u64),
            );
        }
        self.lists.iter().for_each(|list| list.drop(text, gone, draft));
    }

    fn without(&self, text: &Text, gone: &Items) -> Vec<u8> {
        let mut draft = Draft::new(text);
        self.drop(text, gone, &mut draft);
        draft.finish()
    }

    /// The edits that drop items, and change nothing that refers to them.
    pub(super) fn edits<'a>(self, text: &'a Text, key: impl Hash, doubt: usize) -> Vec<Edit<'a>> {
        let mut edits = Vec::new();
        if let [List { lines, entries: Entries::Characters(position), .. }] = &self.lists[..]
            && lines.len() == 1
            && let Some(word) = text.words_of(lines.start).nth(*position)
        {
            edits.push(self.clone().evenly(text, text.word(word), (&key, "evenly"), 3 * doubt));
        }
        edits.push(Edit::new(key, doubt, self.items, move |gone| Some(self.without(text, gone))));
        edits
    }

    /// The edit that drops the `i`th occurrence of every character of `string` at once. That keeps
    /// brackets balanced, and characters equally frequent.
    fn evenly<'a>(
        self,
        text: &'a Text,
        string: &'a [u8],
        key: impl Hash,
        doubt: usize,
    ) -> Edit<'a> {
        let mut totals = [0_usize; 256];
        string.iter().for_each(|&byte| totals[usize::from(byte)] += 1);
        let most = totals.into_iter().max().unwrap_or(0);
        let factor = self.lists[0].scale.factor;
        Edit::new(key, doubt, most, move |occurrences| {
            let (mut seen, mut gone, mut kept) = ([0_usize; 256], 0, Vec::new());
            for &byte in string {
                match occurrences.contains(seen[usize::from(byte)]) {
                    true => gone += 1,
                    false => kept.push(byte),
                }
                seen[usize::from(byte)] += 1;
            }
            let Entries::Characters(position) = self.lists[0].entries else { return None };
            let mut draft = Draft::new(text);
            self.drop(text, &Items::default().with(std::iter::once(0..gone / factor)), &mut draft);
            draft.replace(text.words_of(self.lists[0].lines.start).start + position, &kept);
            Some(draft.finish())
        })
    }
}

/// The edits for lists whose length no header gives, and for those that `layout` may have missed.
pub(super) fn edits<'a>(text: &'a Text, layout: &Layout) -> Vec<Edit<'a>> {
    let mut edits = Vec::new();
    let mut add = |key: (&str, usize, usize), doubt, items, count: Option<usize>, list| {
        if items > 1 {
            let dimension = Dimension { items, counts: Vec::from_iter(count), lists: vec![list] };
            edits.extend(dimension.edits(text, key, doubt));
        }
    };
    let string = |line: usize, position: usize| {
        let word = text.words_of(line).nth(position).filter(|&word| text.number(word).is_none());
        word.map_or(0, |word| text.word(word).len())
    };
    for (index, section) in layout.sections.iter().enumerate().filter(|it| it.1.lines.len() > 1) {
        let list = |entries| List::new(section.lines.clone(), entries);
        let some_lines = sample(section.lines.clone(), 64);
        let doubt = |is_counted| if is_counted { 16 } else { 2 };
        let height = section.lines.len();
        add(
            ("lines", index, 0),
            doubt(section.rule.height.is_some()),
            height,
            None,
            list(Entries::Lines),
        );
        let doubt = doubt(section.row_size().is_some());
        let width = some_lines.clone().map(|line| text.width(line)).max().unwrap_or(0);
        add(("columns", index, 0), 4 * doubt, width, None, list(Entries::Words(0)));
        for position in 0..width.min(MAX_FIELDS) {
            let length = some_lines.clone().map(|line| string(line, position)).max().unwrap_or(0);
            add(
                ("strings", index, position),
                doubt,
                length,
                None,
                list(Entries::Characters(position)),
            );
        }
    }

    let end = text.line_count();
    let mut lines: Vec<_> = (0..end.min(4)).chain(sample(end.min(4)..end, 1 << 16)).collect();
    lines.sort_by_key(|&line| Reverse(text.bytes_of(line..line + 1).len()));
    for &line in lines.iter().take(LINES_TRIED_ALONE) {
        let (words, list) = (text.words_of(line), |entries| List::new(line..line + 1, entries));
        let doubt = 2 * (text.bytes.len() / text.bytes_of(line..line + 1).len()).min(16);
        // A length is the word before what it counts, which may be on the line above.
        let count = |word: usize, length: usize| {
            word.checked_sub(1).filter(|&count| text.number(count) == Some(length as i64))
        };
        for (position, word) in words.clone().enumerate().take(MAX_FIELDS) {
            let rest = words.end - word;
            if let Some((count, factor)) = [1, 2, 3].into_iter().find_map(|factor| {
                Some((count(word, rest / factor).filter(|_| rest % factor == 0)?, factor))
            }) {
                let list =
                    List { scale: Scale { factor, extra: 0 }, ..list(Entries::Words(position)) };
                add(("row", line, position), doubt, rest / factor, Some(count), list);
            }
            let length = string(line, position);
            for (name, count) in [("counted", count(word, length)), ("string", None)] {
                add(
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
        let doubt = if is_alone { doubt } else { 4 * doubt };
        if is_alone || end <= 4 {
            add(("words", line, 0), doubt, words.len(), None, list(Entries::Words(0)));
        }
    }

    add(("all lines", 0, 0), 8, end, None, List::new(0..end, Entries::Lines));
    // If every layout is wrong, a number may still count some of the lines or words after it.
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
    for (index, (count, line)) in counts.into_iter().enumerate().take(6) {
        let lines = List::new(line + 1..end, Entries::Lines);
        add(("lines after", index, 0), 16, end - line - 1, Some(count), lines);
        let words = List::new(line..end, Entries::WordsFrom(count + 1));
        add(("words after", index, 0), 16, text.word_count() - count - 1, Some(count), words);
    }
    edits
}
