//! Drops entries from lists of lines, words or characters, and lowers the counts to match.

use std::hash::Hash;
use std::ops::Range;

use super::edit::{Edit, Items, doubt};
use super::layout::{Field, Layout, Row, Scale};
use super::words::{Draft, Text, sample};

/// Whether a section is a triangle is told from this many of its lines.
const LINES_SAMPLED: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Entries {
    Lines,
    /// In each line, the words from this position on.
    Words(usize),
    /// In each line, the characters of the word at this position.
    Characters(usize),
    /// The words from this one on, however they are divided into lines.
    WordsFrom(usize),
    /// The lines and columns of half of a matrix with this many items on a side.
    Triangle(usize),
}

#[derive(Clone, PartialEq)]
pub(crate) struct List {
    pub(crate) lines: Range<usize>,
    pub(crate) entries: Entries,
    pub(crate) scale: Scale,
}

impl List {
    pub(crate) fn new(lines: Range<usize>, entries: Entries) -> Self {
        Self { lines, entries, scale: Scale::SAME }
    }

    /// The same list with `factor` entries for each item, and `extra` more.
    pub(super) fn scaled(self, factor: usize, extra: isize) -> Self {
        Self { scale: Scale { factor, extra }, ..self }
    }

    /// The entries that belong to the items `gone`, if there are `length` in all.
    fn entries_of(&self, gone: &Items, length: usize) -> impl Iterator<Item = Range<usize>> {
        let entries = gone.ranges().map(|items| self.scale.entries_of(items));
        entries.take_while(move |it| it.start < length).map(move |it| it.start..it.end.min(length))
    }

    pub(crate) fn drop(&self, text: &Text, gone: &Items, draft: &mut Draft) {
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
            Entries::Triangle(items) => {
                let is_upper = text.width(self.lines.start) > 1;
                let first = if is_upper { 0 } else { items.saturating_sub(self.lines.len()) };
                for (line, item) in self.lines.clone().zip(first..) {
                    let words = &mut draft.dropped_words[text.words_of(line)];
                    let first = if is_upper { items.saturating_sub(words.len()) } else { 0 };
                    (first..).zip(&mut *words).for_each(|(item, it)| *it = gone.contains(item));
                    draft.dropped_lines[line] = gone.contains(item) || !words.contains(&false);
                }
            }
            Entries::Characters(position) => {
                let mut kept = Vec::new();
                for word in self.lines.clone().filter_map(|it| text.words_of(it).nth(position)) {
                    let old = text.word(word);
                    let mut next = 0;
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
pub(crate) struct Dimension {
    pub(crate) items: usize,
    pub(crate) counts: Vec<usize>,
    pub(crate) lists: Vec<List>,
}

impl Dimension {
    /// The `items` of one `list`, whose number the word `count` gives, if there is one.
    pub(crate) fn of_list(list: List, items: usize, count: Option<usize>) -> Self {
        Self { items, counts: Vec::from_iter(count), lists: vec![list] }
    }

    /// What `counts`, which are equal, count in `layout`.
    pub(crate) fn of(text: &Text, layout: &Layout, counts: &[Field]) -> Self {
        let words: Vec<_> = counts.iter().map(|&count| layout.word(text, count)).collect();
        let items = text.number(words[0]).unwrap_or(0) as usize;
        let mut lists = Vec::new();
        for section in &layout.sections {
            let across = match section.rule.row {
                Row::Words { first, size } => Some((size, Entries::Words(first))),
                Row::Characters { position, size } => Some((size, Entries::Characters(position))),
                Row::Fields | Row::Ragged { .. } => None,
            };
            let lines = section.lines.clone();
            let height = section.lines.len();
            let is_slope = |width: &dyn Fn(usize) -> usize| {
                sample(0..height, LINES_SAMPLED).all(|at| text.width(lines.start + at) == width(at))
            };
            let is_triangle = height > 2 && (is_slope(&|at| at + 1) || is_slope(&|at| height - at));
            let down = if is_triangle { Entries::Triangle(items) } else { Entries::Lines };
            let down = section.rule.height.map(|size| (size, down));
            for (size, entries) in down.into_iter().chain(across) {
                if counts.contains(&size.count) {
                    lists.push(List { lines: lines.clone(), entries, scale: size.scale });
                }
            }
        }
        Self { items, counts: words, lists }
    }

    pub(crate) fn drop(&self, text: &Text, gone: &Items, draft: &mut Draft) {
        for &count in &self.counts {
            let old = text.number(count).unwrap_or(0);
            draft.set(count, old.saturating_sub_unsigned(gone.len() as u64));
        }
        self.lists.iter().for_each(|list| list.drop(text, gone, draft));
    }

    /// The text with the `items` followed by so many copies of themselves.
    pub(crate) fn with_copies(
        &self,
        text: &Text,
        items: Range<usize>,
        copies: usize,
    ) -> Option<Vec<u8>> {
        let mut draft = Draft::new(text);
        self.counts.iter().for_each(|&count| draft.set(count, self.items + items.len() * copies));
        for list in &self.lists {
            let entries = list.scale.entries_of(items.clone());
            for mut words in list.lines.clone().map(|line| text.words_of(line)) {
                match list.entries {
                    Entries::Lines => break,
                    Entries::Words(first) => {
                        let start = words.start + first + entries.start;
                        let end = Some(start + entries.len()).filter(|&end| end <= words.end)?;
                        let block: Vec<_> = (start..end).map(|word| text.word(word)).collect();
                        let all = [vec![text.word(end - 1)], block.repeat(copies)].concat();
                        draft.replace(end - 1, &all.join(&text.separator));
                    }
                    Entries::Characters(position) => {
                        let word = words.nth(position)?;
                        let longer = with_copies(text.word(word), entries.clone(), copies)?;
                        draft.replace(word, &longer);
                    }
                    Entries::WordsFrom(_) | Entries::Triangle(_) => return None,
                }
            }
        }
        // Lines are copied last and from the end, so that they are as wide as the others, and do not
        // move the lines that are still to be copied.
        let widened = draft.finish();
        let mut lines: Vec<_> = widened.split_inclusive(|&byte| byte == b'\n').collect();
        for list in self.lists.iter().rev().filter(|list| list.entries == Entries::Lines) {
            let entries = list.scale.entries_of(items.clone());
            let block = list.lines.start + entries.start..list.lines.start + entries.end;
            lines = with_copies(&lines, block.clone(), copies)
                .filter(|_| block.end <= list.lines.end)?;
        }
        Some(lines.concat())
    }

    /// The edits that drop items, and change nothing that refers to them.
    pub(crate) fn edits<'a>(self, text: &'a Text, key: impl Hash, doubt: usize) -> Vec<Edit<'a>> {
        let mut edits = Vec::new();
        if let [List { lines, entries: Entries::Characters(position), .. }] = &self.lists[..]
            && lines.len() == 1
            && let Some(word) = text.words_of(lines.start).nth(*position)
        {
            edits.push(self.clone().evenly(text, word, (&key, "evenly"), doubt::SMALL * doubt));
        }
        edits.push(Edit::new(key, doubt, self.items, move |gone| {
            let mut draft = Draft::new(text);
            self.drop(text, gone, &mut draft);
            Some(draft.finish())
        }));
        edits
    }

    /// The edit that drops the `i`th occurrence of every character of `word` at once. That keeps
    /// brackets balanced, and characters equally frequent.
    fn evenly<'a>(self, text: &'a Text, word: usize, key: impl Hash, doubt: usize) -> Edit<'a> {
        let string = text.word(word);
        let most = frequencies(string).into_iter().max().unwrap_or(0);
        Edit::new(key, doubt, most, move |occurrences| {
            let mut seen = [0; 256];
            let mut kept = string.to_vec();
            kept.retain(|&byte| {
                seen[usize::from(byte)] += 1;
                !occurrences.contains(seen[usize::from(byte)] - 1)
            });
            let gone = (string.len() - kept.len()) / self.lists[0].scale.factor;
            let mut draft = Draft::new(text);
            self.drop(text, &Items::of(0..gone), &mut draft);
            draft.replace(word, &kept);
            Some(draft.finish())
        })
    }
}

/// How often each byte occurs in `string`.
pub(crate) fn frequencies(string: &[u8]) -> [usize; 256] {
    let mut counts = [0; 256];
    string.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
    counts
}

fn with_copies<T: Copy>(all: &[T], block: Range<usize>, copies: usize) -> Option<Vec<T>> {
    let copied = all.get(block.clone())?.repeat(copies);
    Some([&all[..block.end], &copied, &all[block.end..]].concat())
}
