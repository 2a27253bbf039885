//! The edits that give a column of a text new values: numbers, a graph, or characters.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use rustc_hash::FxBuildHasher;

use crate::generators::StableRng;
use crate::support::bounds::Bounds;
use crate::support::order::Order;
use crate::testgen::text::{Column, Draft, Field, Layout, Row, Scalar, Text, frequencies};

/// Small numbers, among which ties are common, go up to this one.
const SMALL: usize = 30;

/// Different numbers are drawn only from a range up to this wide. In a wider one they differ anyway.
const MAX_DISTINCT_RANGE: u64 = 1 << 22;

/// Symbols that many problems use. The given tests may lack one, as an empty maze lacks walls.
const USUAL_SYMBOLS: &[u8] = b"##..*+-?xX";

/// Makes one edit of a text, and notes the choices on the way.
pub(super) struct Editor<'a> {
    pub(super) text: &'a Text<'a>,
    pub(super) layout: &'a Layout,
    pub(super) limits: &'a [i64],
    pub(super) rng: &'a mut StableRng,
    /// A hash of what is being edited. The same choice at another place counts apart.
    pub(super) place: u64,
    pub(super) choices: Vec<u64>,
}

impl<'a> Editor<'a> {
    pub(super) fn new(
        text: &'a Text,
        layout: &'a Layout,
        limits: &'a [i64],
        rng: &'a mut StableRng,
    ) -> Self {
        Self { text, layout, limits, rng, place: 0, choices: Vec::new() }
    }

    pub(super) fn enter(&mut self, place: impl Hash) {
        self.place = FxBuildHasher.hash_one((self.place, place));
        self.choices.push(self.place);
    }

    pub(super) fn note(&mut self, choice: impl Hash) {
        self.choices.push(FxBuildHasher.hash_one((self.place, choice)));
    }

    /// One of `count` answers to `question`.
    pub(super) fn choose(&mut self, question: &str, count: usize) -> usize {
        let answer = self.rng.below(count);
        self.note((question, answer));
        answer
    }

    /// `None` if there are no `items`.
    pub(super) fn any<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.rng.below(items.len())).copied()
    }

    /// From 1 to `longest` neighbours among `count` items.
    pub(super) fn block(&mut self, count: usize, longest: usize) -> Range<usize> {
        let length = self.rng.magnitude(longest.min(count));
        let start = self.rng.between(0, count.saturating_sub(length));
        start..start + length
    }

    pub(super) fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|last| items.swap(last, self.rng.between(0, last)));
    }

    /// Changes some values of any column, or all those of a list in a section that has `grown`.
    pub(super) fn change_values(&mut self, grown: Option<usize>) -> Option<Vec<u8>> {
        let layout = self.layout;
        let mut columns: Vec<_> = layout.columns.iter().filter(|it| !it.is_count).collect();
        columns.retain(|it| grown.is_none_or(|section| it.field.section == section));
        let column = self.any(&columns)?;
        let Field { section, position } = column.field;

        let is_whole = grown.is_some() || !column.is_alone && self.rng.one_in(2);
        // If the layout is wrong, no edit of this column may be valid.
        self.note((section, position, layout.sections[section].rule));
        let has_strings =
            !column.strings.is_empty() && (column.numbers.is_empty() || self.rng.one_in(2));
        if has_strings || self.rng.one_in(12) {
            self.enter(("characters", has_strings));
            self.enter((column.field, is_whole));
            return self.change_characters(column, is_whole);
        }
        let largest = column.numbers.iter().copied().max()?;
        let mut bounds = layout.scalars.clone();
        bounds.retain(|it| it.value as i64 >= largest.max(2));
        if let Some(count) = self.any(&bounds).filter(|_| is_whole && self.rng.one_in(2)) {
            self.enter(("graph", column.field, count.field));
            return self.write_graph(column, count);
        }
        // Columns may have to change together, such as the two ends of a range.
        let reach = self.rng.below(8);
        let mut fields: Vec<_> = columns.iter().map(|it| it.field).collect();
        fields.retain(|it| match reach {
            0 => true,
            1 | 2 => it.section == section,
            3 | 4 => it.section == section && (position..position + 2).contains(&it.position),
            _ => *it == column.field,
        });
        self.enter(("numbers", &fields, is_whole));
        self.change_numbers(&fields, is_whole)
    }

    fn change_numbers(&mut self, fields: &[Field], is_whole: bool) -> Option<Vec<u8>> {
        let text = self.text;
        let words = fields.iter().flat_map(|&field| self.layout.words(text, field));
        let mut words: Vec<_> = words.filter(|&word| text.number(word).is_some()).collect();
        words.sort_unstable();
        let old: Vec<_> = words.iter().filter_map(|&word| text.number(word)).collect();
        let drawn = self.numbers_like(&old)?;
        let count = if is_whole { old.len() } else { self.rng.magnitude(old.len().div_ceil(2)) };
        let mut new = old.clone();
        self.rng.sample(old.len(), count).for_each(|at| new[at] = drawn[at]);

        let width = fields.len();
        match self.choose("order", 8) {
            0 => new.sort_unstable(),
            1 => {
                new.sort_unstable();
                new.reverse();
            }
            2 | 3 => {}
            // The rest keep an order that the old numbers have: in all, in each line, or in a column.
            _ if old.is_sorted() => new.sort_unstable(),
            _ if width > 1 && old.chunks(width).all(<[i64]>::is_sorted) => {
                new.chunks_mut(width).for_each(<[i64]>::sort_unstable);
            }
            _ if old.iter().step_by(width).is_sorted() => {
                let mut lines: Vec<_> = new.chunks(width).collect();
                lines.order_by_key(|line| line[0]);
                new = lines.concat();
            }
            _ => {}
        }
        let mut draft = Draft::new(text);
        words.into_iter().zip(new).for_each(|(word, number)| draft.set(word, number));
        Some(draft.finish())
    }

    /// As many numbers as `old` has. Ties, doubles and extremes are common on purpose.
    fn numbers_like(&mut self, old: &[i64]) -> Option<Vec<i64>> {
        let seen = Bounds::new(*old.iter().min()?, *old.iter().max()?);
        let mut new = old.to_vec();
        let different = BTreeSet::from_iter(old).len() as u64;
        // It may have been a permutation before some of its entries were copied.
        let is_gapless =
            (0..=1).contains(&seen.min) && seen.max.abs_diff(seen.min) + 1 == different;
        if is_gapless && self.choose("permutation", 2) == 0 {
            new = (seen.min..).take(old.len()).collect();
            self.shuffle(&mut new);
            return Some(new);
        }
        match self.choose("source", 12) {
            0 => self.shuffle(&mut new),
            1 => new.fill_with(|| self.rng.pick(old)),
            2 => {
                let nudged = |it: &i64| it.saturating_add(self.rng.pick(&[-2, -1, -1, 1, 1, 2]));
                new = old.iter().map(nudged).collect();
            }
            3 => {
                let top = self.top(seen);
                let factor = (top / seen.max.max(1)).max(2);
                new.iter_mut().for_each(|it| *it = it.saturating_mul(factor));
            }
            _ => {
                let range = self.range(seen);
                let span = range.max.abs_diff(range.min);
                match self.choose("spread", 6) {
                    0 => {
                        let ends =
                            [range.min, range.max, self.rng.within(range), self.rng.within(range)];
                        let few = &ends[self.block(ends.len(), ends.len())];
                        new.fill_with(|| self.rng.pick(few));
                    }
                    1 | 2 if span < MAX_DISTINCT_RANGE => {
                        let distinct = self.rng.sample(span as usize + 1, old.len());
                        distinct.zip(&mut new).for_each(|(at, it)| *it = range.min + at as i64);
                        self.shuffle(&mut new);
                    }
                    _ => new.fill_with(|| self.rng.within(range)),
                }
            }
        }
        Some(new)
    }

    /// A range for numbers that have so far been within `seen`.
    fn range(&mut self, seen: Bounds<i64>) -> Bounds<i64> {
        let top = self.top(seen);
        let bottom = match self.choose("bottom", 8) {
            0 => top.saturating_neg(),
            1 => top.saturating_sub(self.rng.magnitude(SMALL) as i64).max(seen.min),
            2 | 3 => seen.min,
            4 | 5 => 0,
            _ => 1,
        };
        Bounds::new(bottom.min(top), top)
    }

    fn top(&mut self, seen: Bounds<i64>) -> i64 {
        match (self.choose("top", 8), self.any(&self.layout.scalars)) {
            // Numbers are often bounded by another, such as the count of what they refer to.
            (0 | 1, Some(Scalar { field, value, .. })) => {
                self.note(("bound", field));
                value as i64 - self.choose("below the bound", 2) as i64
            }
            (2, _) => {
                let limit = self.rng.pick(self.limits);
                self.note(("limit", limit));
                limit
            }
            (3, _) => seen.max,
            (4, _) => seen.max.saturating_mul(3).max(SMALL as i64),
            _ => self.rng.magnitude(SMALL) as i64,
        }
    }

    /// Writes a random tree or graph: as edges in `column` and the next, as adjacency lists, or as
    /// the parent of each vertex. `count` is the number of vertices.
    fn write_graph(&mut self, column: &Column, count: Scalar) -> Option<Vec<u8>> {
        let text = self.text;
        let layout = self.layout;
        let section = &layout.sections[column.field.section];
        let mut vertices = count.value;
        let next = Field { position: column.field.position + 1, ..column.field };
        let partner = layout.columns.iter().find(|it| it.field == next && !it.numbers.is_empty());
        let mut ends = column.numbers.iter().chain(partner.iter().flat_map(|it| &it.numbers));
        let has_pairs = partner.is_some() && ends.clone().all(|&end| end <= vertices as i64);
        let has_last = ends.clone().any(|&end| end == vertices as i64);
        let base = usize::from(has_last || ends.all(|&end| end > 0));
        let mut draft = Draft::new(text);
        let firsts: Vec<_> = layout.words(text, column.field).collect();
        if !count.is_count {
            vertices = self.rng.between((2 * firsts.len()).isqrt() + 2, firsts.len() + 1);
            draft.set(count.word, vertices);
        }
        if vertices > text.bytes.len() {
            return None;
        }

        let mut names: Vec<_> = (base..base + vertices).collect();
        if self.choose("shuffled names", 2) == 0 {
            self.shuffle(&mut names);
        }
        let mut edges = self.tree(&names);
        if let Row::Ragged { first } = section.rule.row
            && section.lines.len() == vertices
        {
            let mut neighbours = vec![Vec::new(); vertices];
            for [a, b] in edges {
                neighbours[a - base].push(b.to_string());
                neighbours[b - base].push(a.to_string());
            }
            for (line, neighbours) in section.lines.clone().zip(neighbours) {
                let list = section.column(text, line, first);
                draft.dropped_words[list.clone()].get_mut(1..)?.fill(true);
                draft.replace(list.start, neighbours.join(" ").as_bytes());
                text.word_before(line, first).inspect(|&it| draft.set(it, neighbours.len()));
            }
        } else if !has_pairs {
            for (&word, [parent, _]) in firsts.iter().rev().zip(edges.into_iter().rev()) {
                draft.set(word, parent);
            }
        } else {
            let mut known = BTreeSet::from_iter(edges.iter().copied());
            for _ in 0..SMALL * firsts.len().saturating_sub(edges.len()) {
                let end = self.rng.between(1, vertices - 1);
                let edge = [names[self.rng.below(end)], names[end]];
                edges.extend((edges.len() < firsts.len() && known.insert(edge)).then_some(edge));
            }
            self.shuffle(&mut edges);
            let is_directed = self.choose("directed", 2) == 0;
            let places = firsts.into_iter().zip(layout.words(text, next));
            for ((first, second), mut edge) in places.zip(edges) {
                if !is_directed {
                    self.shuffle(&mut edge);
                }
                draft.set(first, edge[0]);
                draft.set(second, edge[1]);
            }
        }
        Some(draft.finish())
    }

    /// The edges of a tree, from parent to child, in which the `names` are in the order of descent.
    fn tree(&mut self, names: &[usize]) -> Vec<[usize; 2]> {
        // A parent is among the first few vertices, which gives stars, or the last, which gives paths.
        let reach = if self.rng.one_in(2) { names.len() } else { self.rng.magnitude(names.len()) };
        let is_deep = !self.rng.one_in(3);
        let edge_to = |child: usize| {
            let step = self.rng.below(reach.min(child));
            [names[if is_deep { child - 1 - step } else { step }], names[child]]
        };
        (1..names.len()).map(edge_to).collect()
    }

    fn change_characters(&mut self, column: &Column, is_whole: bool) -> Option<Vec<u8>> {
        let words: Vec<_> = self.layout.words(self.text, column.field).collect();
        let mut strings: Vec<_> = words.iter().map(|&word| self.text.word(word).to_vec()).collect();
        let chosen = self.rng.below(strings.len());
        let other = self.rng.below(strings.len());
        let length = strings.get(chosen).map(Vec::len).filter(|&length| length > 0)?;
        let part = self.block(length, length);
        match self.choose("change", 12) {
            0 => _ = strings[chosen].drain(part),
            1 | 2 => {
                let copies = strings[chosen][part.clone()].repeat(self.rng.magnitude(SMALL));
                strings[chosen].splice(part.end..part.end, copies);
            }
            3 => strings[chosen] = strings[other].clone(),
            4 => self.shuffle(&mut strings[chosen][part]),
            // A swap keeps a character that must occur once, such as a maze's start.
            5 | 6 => {
                let at = self.rng.below(strings[other].len());
                let moved = strings[chosen][part.start];
                strings[chosen][part.start] = std::mem::replace(strings[other].get_mut(at)?, moved);
            }
            _ => self.replace_characters(&mut strings, is_whole)?,
        }
        let mut draft = Draft::new(self.text);
        words.into_iter().zip(strings).for_each(|(word, string)| draft.replace(word, &string));
        Some(draft.finish())
    }

    /// Replaces a few characters or all, but a digit only by a digit.
    fn replace_characters(&mut self, strings: &mut [Vec<u8>], is_whole: bool) -> Option<()> {
        let old = strings.concat();
        let counts = frequencies(&old);
        let keeps_unique = self.choose("keep what occurs once", 2) == 0;
        let is_kept = |byte: u8| keeps_unique && counts[usize::from(byte)] == 1;
        let example = self.rng.pick(&old);
        let mut alphabet: Vec<u8> = match self.choose("alphabet", 6) {
            _ if example.is_ascii_digit() => (b'0'..=b'9').collect(),
            0 if example.is_ascii_lowercase() => (b'a'..=b'z').collect(),
            0 if example.is_ascii_uppercase() => (b'A'..=b'Z').collect(),
            1 => self.text.bytes.iter().copied().filter(u8::is_ascii_graphic).collect(),
            2 if !example.is_ascii_lowercase() => {
                let symbol = self.rng.pick(USUAL_SYMBOLS);
                self.note(("symbol", symbol));
                vec![example, symbol]
            }
            _ => old.clone(),
        };
        let may_change =
            |byte: u8| !is_kept(byte) && byte.is_ascii_digit() == example.is_ascii_digit();
        alphabet.retain(|&byte| may_change(byte));
        if example.is_ascii_digit() && self.choose("known digits", 2) == 0 {
            alphabet.retain(|&byte| counts[usize::from(byte)] > 0);
        }
        alphabet.sort_unstable();
        alphabet.dedup();
        alphabet.first()?;
        // A few draws make some characters common, and leave others out.
        let mix: Vec<_> =
            (0..self.rng.magnitude(SMALL) + 1).map(|_| self.rng.pick(&alphabet)).collect();

        let border = usize::from(self.choose("keep the border", 3) == 0);
        let one_in =
            if is_whole { 1 } else { old.len() / self.rng.magnitude(old.len().div_ceil(2)) };
        for string in strings.iter_mut().skip(border).rev().skip(border) {
            for byte in string.iter_mut().skip(border).rev().skip(border) {
                if may_change(*byte) && self.rng.one_in(one_in) {
                    *byte = self.rng.pick(&mix);
                }
            }
        }
        Some(())
    }
}
