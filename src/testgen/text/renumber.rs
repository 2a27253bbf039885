//! Drops items that other numbers refer to, and keeps those references valid.

use rustc_hash::{FxHashMap, FxHashSet};

use super::edit::Items;
use super::layout::{Column, Field, Layout, Row, Section, Size};
use super::lists::{Dimension, Entries, List};
use super::words::{Draft, Text};

/// At most this many sections are each tried as the graph whose edges are contracted.
const GRAPHS_TRIED: usize = 3;

/// What becomes of a reference to an item that is dropped.
#[derive(Clone, Copy, PartialEq, Hash)]
pub(super) enum Dangling {
    /// It refers to the nearest item before that one. The ends of a range stay in order.
    Moves,
    /// Its entry goes too. That leaves a subgraph, or a shorter permutation.
    Goes,
    /// It refers to a neighbour in the graph that this section holds, and the loops and double
    /// edges that result go. That contracts edges, so a connected graph stays connected.
    Merges(usize),
}

/// One guess of which numbers refer to the items of a dimension.
#[derive(Clone)]
pub(super) struct Renumbering<'a> {
    pub(super) text: &'a Text<'a>,
    pub(super) layout: &'a Layout,
    pub(super) counts: Vec<Field>,
    pub(super) dimension: Dimension,
    /// For each section, a bit for each column that holds references.
    masks: Vec<u8>,
    /// The number of the first item.
    pub(super) base: i64,
    /// The number that stands for no item, as for the parent of a root.
    none: Option<i64>,
    pub(super) dangling: Dangling,
}

/// A word, the entry of its section's list that it is in, and the item that it refers to.
struct Reference {
    word: usize,
    entry: Option<usize>,
    item: usize,
}

/// The items that one candidate lacks.
struct Removal<'a> {
    gone: &'a Items,
    /// For each item, the one that it is merged into. Empty if none are merged.
    merged: Vec<u32>,
}

impl Removal<'_> {
    fn target(&self, item: usize) -> usize {
        self.merged.get(item).map_or(item, |&root| root as usize)
    }
}

impl<'a> Renumbering<'a> {
    /// The guess that nothing refers to the items of `dimension`, which `counts` count.
    pub(super) fn new(
        text: &'a Text,
        layout: &'a Layout,
        counts: Vec<Field>,
        dimension: Dimension,
    ) -> Self {
        let masks = vec![0; layout.sections.len()];
        Self {
            text,
            layout,
            counts,
            dimension,
            masks,
            base: 0,
            none: None,
            dangling: Dangling::Moves,
        }
    }

    /// The guesses that `columns` refer to the items, numbered from 0 or from 1, the likelier first.
    pub(super) fn referred_to_by(&self, columns: &[&Column]) -> Vec<Self> {
        let mut guess = self.clone();
        columns.iter().for_each(|it| guess.masks[it.field.section] |= 1 << it.field.position);
        let mut numbers = columns.iter().filter(|it| !it.is_alone).flat_map(|it| &it.numbers);
        let least = numbers.clone().min().copied();
        let bases: &[i64] = match least {
            _ if numbers.any(|&it| it == self.dimension.items as i64) => &[1],
            Some(..=0) => &[0, 1],
            _ => &[1, 0],
        };
        let from = |&base| Self { base, none: least.filter(|&it| it < base), ..guess.clone() };
        bases.iter().map(from).collect()
    }

    pub(super) fn has_references(&self, column: Field) -> bool {
        self.masks[column.section] >> column.position & 1 == 1
    }

    /// This guess with each way to treat dangling references that makes sense for its columns.
    pub(super) fn treatments(&self) -> Vec<Self> {
        let lists = (0..self.masks.len()).filter(|&index| self.is_in_list(index));
        let is_graph = |&index: &usize| {
            self.has_pairs(index) || self.is_ragged(index) || self.first_owner(index).is_some()
        };
        // Merging takes memory for each item.
        let can_merge = self.dimension.items <= self.text.bytes.len();
        let graphs = lists.clone().filter(|index| can_merge && is_graph(index));
        let goes = lists.take(1).map(|_| Dangling::Goes);
        let merges = graphs.take(GRAPHS_TRIED).map(Dangling::Merges);
        let all = merges.chain([Dangling::Moves]).chain(goes);
        all.map(|dangling| Self { dangling, ..self.clone() }).collect()
    }

    /// Drops the items `gone`. Other lists may lose entries as a result, and for each count of such
    /// a list, this returns the items that are still to be dropped.
    pub(super) fn drop(&self, gone: &Items, draft: &mut Draft) -> Vec<(Field, Items)> {
        let removal = Removal { gone, merged: self.merged(gone) };
        let mut dimension = self.dimension.clone();
        let mut losses: Vec<(Field, Items)> = Vec::new();
        for (index, section) in self.layout.sections.iter().enumerate() {
            if self.masks[index] == 0 {
                continue;
            }
            self.renumber(index, &removal, draft);
            let lost = match self.dangling {
                Dangling::Moves => None,
                _ if self.is_ragged(index) => self.rewrite_ragged(index, &removal, draft),
                _ => self.loses_entries(index).then(|| self.lost_entries(index, &removal)),
            };
            let Some(lost) = lost else { continue };
            match section.size().filter(|size| !self.counts.contains(&size.count)) {
                Some(Size { count, scale }) => {
                    let lost = lost.ranges().map(|entries| scale.items_of(entries));
                    match losses.iter_mut().find(|loss| loss.0 == count) {
                        Some((_, items)) => *items = items.with(lost),
                        None => losses.push((count, Items::default().with(lost))),
                    }
                }
                // These entries go in place of those at the positions of the dropped items.
                None => {
                    let entries = match section.is_run() {
                        true => Entries::Lines,
                        false => Entries::Words(section.last_column()),
                    };
                    dimension.lists.retain(|it| it.lines != section.lines || it.entries != entries);
                    List::new(section.lines.clone(), entries).drop(self.text, &lost, draft);
                }
            }
        }
        dimension.drop(self.text, gone, draft);
        losses
    }

    fn section(&self, index: usize) -> &Section {
        &self.layout.sections[index]
    }

    /// Whether the `index`th section has references in the entries of a list.
    fn is_in_list(&self, index: usize) -> bool {
        let section = self.section(index);
        self.masks[index] >> if section.is_run() { 0 } else { section.last_column() } != 0
    }

    fn is_ragged(&self, index: usize) -> bool {
        self.section(index).is_run() && matches!(self.section(index).rule.row, Row::Ragged { .. })
    }

    /// If the `index`th section has an entry for each item, the item of its first entry.
    fn first_owner(&self, index: usize) -> Option<usize> {
        let Size { count, scale } = self.section(index).size()?;
        let is_own = self.counts.contains(&count) && scale.factor == 1 && scale.extra <= 0;
        is_own.then_some(scale.extra.unsigned_abs())
    }

    /// Whether each line of the `index`th section names the two ends of an edge.
    fn has_pairs(&self, index: usize) -> bool {
        let names_children = self.none.is_some() && self.first_owner(index) == Some(0);
        let has_two = self.section(index).is_run() && self.masks[index].count_ones() > 1;
        has_two && !self.is_ragged(index) && !names_children
    }

    /// Whether the references in the `index`th section decide which of its entries go.
    fn loses_entries(&self, index: usize) -> bool {
        let is_subset = !self.section(index).is_run() && self.first_owner(index).is_none();
        match self.dangling {
            Dangling::Merges(graph) if graph == index => self.has_pairs(index),
            dangling => self.is_in_list(index) && (is_subset || dangling == Dangling::Goes),
        }
    }

    fn references(&self, index: usize, line: usize) -> impl Iterator<Item = Reference> {
        let section = self.section(index);
        let last = section.last_column();
        self.text.words_of(line).enumerate().filter_map(move |(position, word)| {
            let is_reference =
                self.has_references(Field { section: index, position: position.min(last) });
            let number = is_reference.then(|| self.text.number(word))??;
            let item = usize::try_from(number - self.base).ok()?;
            let entry = if section.is_run() {
                Some(line - section.lines.start)
            } else {
                position.checked_sub(last)
            };
            (item < self.dimension.items).then_some(Reference { word, entry, item })
        })
    }

    fn all_references(&self, index: usize) -> impl Iterator<Item = Reference> {
        self.section(index).lines.clone().flat_map(move |line| self.references(index, line))
    }

    /// Calls `visit` with the entry and the ends of each edge of the graph in the `index`th
    /// section. An edge joins an entry's own item to one that it refers to, or else neighbours on a
    /// line.
    fn for_each_edge(&self, index: usize, mut visit: impl FnMut(usize, usize, usize)) {
        if let Some(first) = self.first_owner(index).filter(|_| !self.has_pairs(index)) {
            for Reference { entry, item, .. } in self.all_references(index) {
                entry.inspect(|&entry| visit(entry, first + entry, item));
            }
            return;
        }
        for (entry, line) in self.section(index).lines.clone().enumerate() {
            // A third number is more likely a weight, unless the line is a list, such as a route.
            let most = if self.is_ragged(index) { usize::MAX } else { 2 };
            self.references(index, line).take(most).reduce(|a, b| {
                visit(entry, a.item, b.item);
                b
            });
        }
    }

    /// A union-find in which an item that stays is always a root.
    fn merged(&self, gone: &Items) -> Vec<u32> {
        fn root(parents: &mut [u32], mut item: usize) -> usize {
            while parents[item] as usize != item {
                parents[item] = parents[parents[item] as usize];
                item = parents[item] as usize;
            }
            item
        }
        let Dangling::Merges(graph) = self.dangling else { return Vec::new() };
        let mut parents: Vec<u32> = (0..self.dimension.items as u32).collect();
        // Edges are first followed forward only, so that a child is merged into its parent.
        for is_backward in [false, true] {
            self.for_each_edge(graph, |_, a, b| {
                let (from, to) = if is_backward { (b, a) } else { (a, b) };
                let from = root(&mut parents, from);
                let to = root(&mut parents, to);
                if gone.contains(from) {
                    parents[from] = to as u32;
                }
            });
        }
        for item in 0..parents.len() {
            parents[item] = root(&mut parents, item) as u32;
        }
        parents
    }

    /// The number that refers to `item` once the removal is done.
    fn new_number(&self, item: usize, removal: &Removal) -> i64 {
        let item = removal.target(item);
        item.saturating_sub(removal.gone.below(item + 1)) as i64 + self.base
    }

    fn renumber(&self, index: usize, removal: &Removal, draft: &mut Draft) {
        let owner = self.first_owner(index).filter(|_| self.dangling == Dangling::Merges(index));
        for Reference { word, entry, item } in self.all_references(index) {
            // An item whose child was merged into it has no child there any more.
            let own = owner.zip(entry).map(|(first, entry)| first + entry);
            let none = self.none.filter(|_| own != Some(item) && own == Some(removal.target(item)));
            let number = none.unwrap_or_else(|| self.new_number(item, removal));
            if number != item as i64 + self.base {
                draft.set(word, number);
            }
        }
    }

    /// The entries of the `index`th section that dangle, or that merging made loops or doubles.
    fn lost_entries(&self, index: usize, removal: &Removal) -> Items {
        let mut lost = Items::default();
        let mut seen = FxHashMap::default();
        let mut check = |entry: usize, a: usize, b: Option<usize>| {
            let new_a = removal.target(a);
            let new_b = b.map(|b| removal.target(b));
            let mut is_lost = removal.gone.contains(new_a);
            if self.dangling != Dangling::Goes {
                // Loops and doubles that the text had before are allowed, so they stay.
                let has_moved = (new_a, new_b) != (a, b);
                let a = new_a as u32;
                let b = new_b.map_or(u32::MAX, |b| b as u32);
                let double = seen.insert((a.min(b), a.max(b)), has_moved);
                is_lost |= a == b && has_moved || double.is_some_and(|other| other || has_moved);
            }
            if is_lost {
                lost.push(entry..entry + 1);
            }
        };
        if self.dangling == Dangling::Merges(index) {
            self.for_each_edge(index, |entry, a, b| check(entry, a, Some(b)));
        } else {
            for Reference { entry, item, .. } in self.all_references(index) {
                entry.inspect(|&entry| check(entry, item, None));
            }
        }
        lost
    }

    /// Drops dangling references from a section with a list on each line. Returns the lines whose
    /// lists are then too short to mean anything, unless there has to be a line for each item.
    fn rewrite_ragged(&self, index: usize, removal: &Removal, draft: &mut Draft) -> Option<Items> {
        let section = self.section(index);
        let is_graph = self.dangling == Dangling::Merges(index);
        let owner = self.first_owner(index).filter(|_| is_graph);
        // In adjacency lists, an item takes over the neighbours of those that are merged into it.
        let mut edges = Vec::new();
        if owner.is_some() {
            self.for_each_edge(index, |_, a, b| {
                edges.push([a, b].map(|it| removal.target(it) as u32))
            });
            edges.retain(|&[a, b]| a != b && !removal.gone.contains(b as usize));
            edges.sort_unstable();
            edges.dedup();
        }
        let mut edges = edges.into_iter().map(|edge| edge.map(|it| it as usize)).peekable();
        let mut lost = Items::default();
        for (entry, line) in section.lines.clone().enumerate() {
            let list = section.column(self.text, line, section.last_column());
            let mut length = list.len();
            let mut last_dropped = None;
            let mut seen = FxHashSet::default();
            for Reference { word, item, .. } in self.references(index, line) {
                let item = removal.target(item);
                let is_double = |seen: &mut FxHashSet<_>| is_graph && !seen.insert(item);
                if list.contains(&word)
                    && (owner.is_some() || removal.gone.contains(item) || is_double(&mut seen))
                {
                    draft.dropped_words[word] = true;
                    last_dropped = Some(word);
                    length -= 1;
                }
            }
            // The new neighbours take the place of one of the old ones.
            let own = owner.map(|first| first + entry);
            let mut neighbours = String::new();
            while let Some([_, to]) = edges.next_if(|edge| Some(edge[0]) == own) {
                neighbours += &format!(" {}", self.new_number(to, removal));
                length += 1;
            }
            if let Some(word) = last_dropped.filter(|_| !neighbours.is_empty()) {
                draft.dropped_words[word] = false;
                draft.replace(word, neighbours.trim_start().as_bytes());
            }
            self.text.word_before(line, section.last_column()).inspect(|&it| draft.set(it, length));
            if length < list.len().min(if is_graph { 2 } else { 1 }) {
                lost.push(entry..entry + 1);
            }
        }
        self.first_owner(index).is_none().then_some(lost)
    }
}
