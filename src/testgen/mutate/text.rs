//! Edits a text of any format, by the same guesses of its layout that shrink it.
//!
//! An edit is a few random choices: a place, and what to do there. We count how often each choice
//! has given a valid input, and drop most edits with a bad choice before the validator sees them.

use std::cell::LazyCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::values::Editor;
use super::{Mutant, Mutator};
use crate::generators::StableRng;
use crate::task::Cases;
use crate::testgen::text::{
    Dimension, Edit, Entries, Items, List, Row, Text, cuts, integer, layouts,
};

/// A mutant gets at most this many edits.
const MAX_EDITS: usize = 5;

/// This many edits are drawn, at most, to find one that is likely to be valid.
const DRAWS: usize = 40;

/// A choice that was never valid is still made once in this many draws, since the others may have
/// been to blame.
const RAREST: usize = 40;

/// How many of the likeliest layouts are used.
const LAYOUTS: usize = 4;

/// A text that is too long is cut down to at most this many items of one list.
const KEPT_ITEMS: usize = 32;

pub(crate) struct TextMutator {
    /// Numbers that may be limits of the problem, in rising order.
    limits: Vec<i64>,
    /// By the hash of a choice.
    records: FxHashMap<u64, Record>,
    /// That of all the mutants.
    total: Record,
}

#[derive(Clone, Copy, Default)]
struct Record {
    tried: usize,
    valid: usize,
}

impl Record {
    fn add(&mut self, is_valid: bool) {
        self.tried += 1;
        self.valid += usize::from(is_valid);
    }

    /// In how many of [`RAREST`] draws the choice is kept. A few rejections count for little.
    fn chance(self) -> usize {
        RAREST * (self.valid + 2) / (self.tried + 2)
    }
}

impl TextMutator {
    /// The validators' `flags`, such as `max_n=200`, tell some of the problem's limits.
    pub(crate) fn new<'a>(flags: impl Iterator<Item = &'a String>) -> Self {
        let words = flags.flat_map(|flag| flag.split(|letter: char| !letter.is_ascii_digit()));
        let stated = words.filter_map(|word| integer(word.as_bytes()));
        let usual = [1, 2, 3, 4, 5, 6, 9, 12, 18].map(|digits| 10_i64.pow(digits));
        let mut limits: Vec<_> = stated.filter(|&limit| limit > 1).chain(usual).collect();
        limits.sort_unstable();
        limits.dedup();
        Self { limits, records: FxHashMap::default(), total: Record::default() }
    }

    /// `bytes` after one edit, whose choices are added to `choices`.
    fn edited(
        &self,
        bytes: &[u8],
        other: &[u8],
        max_size: usize,
        choices: &mut Vec<u64>,
        rng: &mut StableRng,
    ) -> Option<Vec<u8>> {
        let mut text = Text::new(bytes);
        let layouts = layouts(&mut text, &FxHashMap::default(), LAYOUTS);
        let cuts = LazyCell::new(|| cuts(&text, &layouts));
        for _ in 0..DRAWS {
            let rank = if rng.one_in(4) { rng.below(layouts.len()) } else { 0 };
            let mut editor = Editor::new(&text, &layouts[rank], &self.limits, rng);
            editor.note(("rank", rank));
            let edited = match editor.rng.below(16) {
                _ if bytes.len() > max_size => editor.cut(&cuts, true),
                0..2 => editor.cut(&cuts, false),
                2..6 => editor.grow(max_size),
                6 if editor.rng.one_in(2) => editor.join(other),
                6 => editor.move_lines(),
                _ => editor.change_values(None),
            };
            let Some(edited) = edited.filter(|edited| edited != bytes) else { continue };
            let made = editor.choices;
            let record = |choice| self.records.get(choice).copied().unwrap_or_default();
            let worst = made.iter().map(record).map(Record::chance).min().unwrap_or(RAREST);
            if edited.len() <= max_size.max(bytes.len()) && rng.below(RAREST) < worst.max(1) {
                choices.extend(made);
                return Some(edited);
            }
        }
        None
    }
}

impl Mutator for TextMutator {
    fn mutated(
        &self,
        parent: &Cases,
        other: &Cases,
        max_size: usize,
        rng: &mut StableRng,
    ) -> Option<Mutant> {
        let mut bytes = parent.input();
        let mut choices = Vec::new();
        for _ in 0..MAX_EDITS {
            bytes = Arc::new(self.edited(&bytes, &other.input(), max_size, &mut choices, rng)?);
            // Each further edit may spoil the input, so there are few while few mutants are valid.
            if rng.below(self.total.tried) >= self.total.valid {
                break;
            }
        }
        (bytes.len() <= max_size).then_some(Mutant { cases: Cases::Text(bytes), choices })
    }

    fn learn(&mut self, choices: &[u64], is_valid: bool) {
        self.total.add(is_valid);
        choices.iter().for_each(|&choice| self.records.entry(choice).or_default().add(is_valid));
    }
}

/// The edits that add, drop or move entries of lists.
impl Editor<'_> {
    /// Drops some items as the shrinker would, or nearly all of them from a text that `is_too_long`.
    fn cut(&mut self, cuts: &[Edit], is_too_long: bool) -> Option<Vec<u8>> {
        // Most cuts rest on a wrong guess.
        let cut = cuts.iter().min_by_key(|cut| cut.doubt.pow(2) * self.rng.between(1, DRAWS))?;
        self.enter(("cut", cut.doubt));
        self.enter(cut.key);
        let gone = if is_too_long {
            self.rng.magnitude(KEPT_ITEMS)..cut.items
        } else {
            self.block(cut.items, cut.items)
        };
        (gone.end <= cut.items).then(|| (cut.apply)(&Items::of(gone)))?
    }

    /// Repeats some items, and usually gives their list new values, since it may allow no doubles.
    fn grow(&mut self, max_size: usize) -> Option<Vec<u8>> {
        let dimension = self.dimension()?;
        let lines = &dimension.lists.get(self.rng.below(dimension.lists.len()))?.lines;
        let is_square = dimension.lists.windows(2).any(|pair| pair[0].lines == pair[1].lines);
        let room = max_size as f64 / self.text.bytes.len() as f64;
        let room = if is_square { room.sqrt() } else { room };
        let most = (dimension.items as f64 * (room - 1.0)) as usize;
        let limit = self.rng.pick(self.limits) as usize;
        let added = match limit.checked_sub(dimension.items) {
            Some(added @ 1..) if added <= most && self.rng.one_in(3) => added,
            _ if self.rng.one_in(2) => self.rng.magnitude(most.min(dimension.items)),
            _ => self.rng.magnitude(most),
        };
        self.note(("digits of the length", (dimension.items + added).ilog(3)));
        let mut block = self.block(dimension.items, added);
        if added % block.len() != 0 {
            block.end = block.start + 1;
        }
        let grown = dimension.with_copies(self.text, block.clone(), added / block.len())?;
        if self.choose("new values", 4) == 0 {
            return Some(grown);
        }
        let mut text = Text::new(&grown);
        let layout = layouts(&mut text, &FxHashMap::default(), 1).pop()?;
        let section = layout.sections.iter().position(|it| it.lines.contains(&lines.start))?;
        let mut editor = Editor::new(&text, &layout, self.limits, self.rng);
        editor.place = self.place;
        let changed = editor.change_values(Some(section));
        self.choices.extend(editor.choices);
        changed
    }

    /// Some items to grow: usually those of a count, or else a list that has its own or none.
    fn dimension(&mut self) -> Option<Dimension> {
        let text = self.text;
        let mut counts = self.layout.scalars.clone();
        counts.retain(|it| it.is_count && it.value > 0);
        if let Some(count) = self.any(&counts)
            && !self.rng.one_in(4)
        {
            // Counts that are equal may have to stay so.
            let is_together = self.rng.one_in(4);
            counts.retain(|it| it.field == count.field || is_together && it.value == count.value);
            let counts: Vec<_> = counts.iter().map(|it| it.field).collect();
            self.enter(("grow", counts.len()));
            self.note((&counts, self.layout.rules()));
            return Some(Dimension::of(text, self.layout, &counts));
        }
        let index = self.rng.below(self.layout.sections.len());
        let section = self.layout.sections.get(index)?;
        let line = section.lines.start + self.rng.below(section.lines.len());
        let first = if let Row::Ragged { first } = section.rule.row { first } else { 0 };
        let is_down = self.rng.one_in(2);
        let is_free = match is_down {
            true => section.is_run() && section.rule.height.is_none(),
            false => matches!(section.rule.row, Row::Ragged { .. }),
        };
        // Where the layout says otherwise, this is only right if the layout is wrong.
        if !is_free && !self.rng.one_in(4) {
            return None;
        }
        self.enter(("grow alone", is_down, is_free));
        self.note((index, section.rule));
        let dimension = if is_down {
            let list = List::new(section.lines.clone(), Entries::Lines);
            Dimension::of_list(list, section.lines.len(), None)
        } else {
            let list = List::new(line..line + 1, Entries::Words(first));
            let items = text.width(line).checked_sub(first)?;
            Dimension::of_list(list, items, text.word_before(line, first))
        };
        (dimension.items > 0).then_some(dimension)
    }

    /// Appends the cases of `other`, if the first line of each text is a count of what follows.
    fn join(&mut self, other: &[u8]) -> Option<Vec<u8>> {
        self.enter("join");
        let mut count = 0_i64;
        let mut body = Vec::new();
        for bytes in [self.text.bytes, other] {
            let (first, rest) = bytes.split_at(memchr::memchr(b'\n', bytes)? + 1);
            count = count.checked_add(integer(first.trim_ascii())?)?;
            body.extend_from_slice(rest);
        }
        Some([format!("{count}\n").into_bytes(), body].concat())
    }

    /// Shuffles the lines of a section, or copies some of them over others.
    fn move_lines(&mut self) -> Option<Vec<u8>> {
        let index = self.rng.below(self.layout.sections.len());
        let section = self.layout.sections.get(index)?;
        self.enter(("lines", index, section.rule));
        let mut all: Vec<_> = self.text.bytes.split_inclusive(|&byte| byte == b'\n').collect();
        let lines = &mut all[section.lines.clone()];
        if self.choose("shuffle or copy", 2) == 0 {
            self.shuffle(lines);
        } else {
            for _ in 0..self.rng.magnitude(lines.len()) {
                lines[self.rng.below(lines.len())] = self.rng.pick(lines);
            }
        }
        Some(all.concat())
    }
}
