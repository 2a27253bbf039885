//! Drops items that other numbers refer to, such as the vertices of a graph or the positions that
//! queries ask about, and renumbers the references.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::edit::{Edit, Items};
use super::layout::{Field, Layout, Row, Section, Size};
use super::lists::{Dimension, Entries, List};
use super::words::{Draft, Text, sample};

/// What becomes of a reference to an item that is dropped.
#[derive(Clone, Copy, PartialEq, Hash)]
enum Dangling {
    /// It refers to the nearest item before that one. Ranges stay in order.
    Moves,
    /// Its entry goes too. That leaves a subgraph, or a shorter permutation.
    Goes,
    /// It refers to a neighbour in the graph that this section holds, and the loops and double
    /// edges that result go. That contracts edges, so a connected graph stays connected.
    Merges(usize),
}

/// Some of the numbers in a column.
struct Column {
    field: Field,
    is_alone: bool,
    values: Vec<i64>,
}

/// The edits that drop what the counts of `layout` count, if it is the `rank`th likeliest.
pub(super) fn edits<'a>(text: &'a Text, layout: &'a Layout, rank: usize) -> Vec<Edit<'a>> {
    let rules: Vec<_> = layout.sections.iter().map(|section| section.rule).collect();
    let (rules, columns) = (FxBuildHasher.hash_one(rules), columns(text, layout));
    let mut fields = layout.fields(text);
    fields.retain(|&(field, value)| value > 1 || value == 1 && layout.is_count(field));
    let mut groups: Vec<Vec<Field>> = fields.iter().map(|field| vec![field.0]).collect();
    // Equal counts may have to stay equal, and together they need no guess of which counts what.
    for &(field, value) in fields.iter().filter(|_| rank == 0) {
        let equal: Vec<_> = fields.iter().filter(|it| it.1 == value).map(|it| it.0).collect();
        let counts = equal.iter().copied().filter(|&it| layout.is_count(it)).collect();
        for group in [counts, equal] {
            if group.len() > 1 && group[0] == field && !groups.contains(&group) {
                groups.push(group);
            }
        }
    }
    let mut edits = Vec::new();
    for counts in groups {
        let dimension = Dimension::of(text, layout, &counts);
        let bytes: usize =
            dimension.lists.iter().map(|it| text.bytes_of(it.lines.clone()).len()).sum();
        let is_minor = bytes < text.bytes.len() / 8;
        let doubt = (1 + 2 * rank) * counts.len().min(2) * if is_minor { 3 } else { 1 };
        if !dimension.lists.is_empty() {
            edits.extend(dimension.clone().edits(text, (rules, &counts), doubt));
        } else if rank > 1 {
            continue;
        }
        let (items, shared) = (dimension.items, Arc::new((dimension, counts.clone())));
        let choices = choices(&columns, &counts, items);
        for (index, (name, chosen)) in
            choices.into_iter().enumerate().take(if rank < 2 { 9 } else { 2 })
        {
            let mut masks = vec![0_u8; layout.sections.len()];
            chosen.iter().for_each(|it| masks[it.field.section] |= 1 << it.field.position);
            let has = |value| chosen.iter().any(|it| !it.is_alone && it.values.contains(&value));
            let bases: &[i64] = match (has(items as i64), has(0)) {
                (true, _) => &[1],
                (false, true) => &[0, 1],
                (false, false) => &[1, 0],
            };
            let none = chosen.iter().flat_map(|it| &it.values).copied().min().unwrap_or(0);
            for (later, &base) in bases.iter().enumerate() {
                let plain = Renumbering {
                    text,
                    layout,
                    shared: shared.clone(),
                    masks: masks.clone(),
                    base,
                    none,
                    dangling: Dangling::Moves,
                };
                for dangling in plain.treatments() {
                    let renumbering = Renumbering { dangling, ..plain.clone() };
                    let key = (rules, &counts, name, base, dangling);
                    let doubt = doubt * (1 + index) * (1 + 2 * later);
                    let mut edit =
                        Edit::new(key, doubt, items, move |gone| renumbering.without(gone));
                    // A bound on coordinates can be far larger than the text.
                    edit.max_blocks = edit.max_blocks.min(text.word_count());
                    edits.push(edit);
                }
            }
        }
    }
    edits.iter_mut().for_each(|edit| edit.layout = Some(layout));
    edits
}

fn columns(text: &Text, layout: &Layout) -> Vec<Column> {
    let mut columns = Vec::new();
    for (index, section) in layout.sections.iter().enumerate() {
        for position in 0..=section.last_column() {
            let field = Field { section: index, position };
            let lines = sample(section.lines.clone(), 100);
            let words = lines.flat_map(|line| sample(section.column(text, line, position), 100));
            let values: Vec<_> = words.filter_map(|word| text.number(word)).collect();
            let is_string =
                matches!(section.rule.row, Row::Characters { position: it, .. } if it == position);
            if !values.is_empty() && !is_string && !layout.is_count(field) {
                let is_alone = !section.is_run() && position < section.last_column();
                columns.push(Column { field, is_alone, values });
            }
        }
    }
    columns
}

/// Sets of the columns that may refer to `items` items, the likeliest first, each with a number
/// that names it.
fn choices<'a>(
    columns: &'a [Column],
    counts: &[Field],
    items: usize,
) -> Vec<(usize, Vec<&'a Column>)> {
    let items = items as i64;
    let fits = |it: &Column| it.values.iter().all(|value| (-1..=items).contains(value));
    let reaches =
        |it: &Column, low: i64| it.values.iter().any(|&value| low < value && value <= items);
    // A column of only the smallest numbers is more likely the type of a query, or a weight.
    let is_spread = |it: &Column| reaches(it, (items / 3).min(4));
    let tests: [&dyn Fn(&Column) -> bool; 8] = [
        &|it| !it.is_alone && fits(it) && is_spread(it),
        &|it| fits(it) && is_spread(it),
        &|it| it.is_alone,
        // Queries of different types mix references and other numbers in one column.
        &|it| is_spread(it) && (it.is_alone || it.field.position > 0),
        &|_| true,
        &|it| !it.is_alone && it.field.position < 2,
        // Coordinates take turns to refer to rows and to columns.
        &|it| !it.is_alone && it.field.position % 2 == 0,
        &|it| !it.is_alone && it.field.position % 2 == 1,
    ];
    let mut choices: Vec<(usize, Vec<&Column>)> = Vec::new();
    for (name, test) in tests.into_iter().enumerate() {
        let is_after =
            |it: &&Column| it.field.section >= counts[0].section && !counts.contains(&it.field);
        let chosen: Vec<_> =
            columns.iter().filter(is_after).filter(|it| reaches(it, 0) && test(it)).collect();
        let is_same = |other: &[&Column]| {
            other.iter().map(|it| it.field).eq(chosen.iter().map(|it| it.field))
        };
        if !chosen.is_empty() && !choices.iter().any(|other| is_same(&other.1)) {
            choices.push((name, chosen));
        }
    }
    choices
}

/// One guess of which numbers refer to a dimension's items, and of how to keep them valid.
#[derive(Clone)]
struct Renumbering<'a> {
    text: &'a Text<'a>,
    layout: &'a Layout,
    shared: Arc<(Dimension, Vec<Field>)>,
    /// For each section, a bit for each column that holds references.
    masks: Vec<u8>,
    /// The number of the first item.
    base: i64,
    /// The smallest number in those columns. If it is below `base`, it stands for no item.
    none: i64,
    dangling: Dangling,
}

/// A word, the entry of its section's list that it is in, and the item that it refers to.
#[derive(Clone, Copy)]
struct Reference {
    word: usize,
    entry: usize,
    item: usize,
}

impl Renumbering<'_> {
    /// What gives the number of entries of `section`: its lines, or the words of its only line.
    fn size(section: &Section) -> Option<Size> {
        if section.is_run() { section.rule.height } else { section.row_size() }
    }

    /// If the `index`th section has an entry for each item, the item of its first entry.
    fn first_owner(&self, index: usize) -> Option<usize> {
        let Size { count, scale } = Self::size(&self.layout.sections[index])?;
        let is_own = self.shared.1.contains(&count) && scale.factor == 1 && scale.extra <= 0;
        is_own.then_some(scale.extra.unsigned_abs())
    }

    fn is_ragged(&self, index: usize) -> bool {
        matches!(self.layout.sections[index].rule.row, Row::Ragged { .. })
    }

    /// Whether each line of the `index`th section names two items, as an edge does.
    fn has_pairs(&self, index: usize) -> bool {
        let names_children = self.none < self.base && self.first_owner(index) == Some(0);
        self.layout.sections[index].is_run()
            && self.masks[index].count_ones() > 1
            && !self.is_ragged(index)
            && !names_children
    }

    fn treatments(&self) -> Vec<Dangling> {
        let sections = (0..self.masks.len()).filter(|&index| self.masks[index] != 0);
        let is_list = |index: usize| {
            let section = &self.layout.sections[index];
            section.is_run() || self.masks[index] >> section.last_column() != 0
        };
        let is_graph = |&index: &usize| self.has_pairs(index) || self.first_owner(index).is_some();
        // Merging takes memory for each item.
        let is_few = self.shared.0.items <= self.text.bytes.len();
        let graphs = sections.clone().filter(is_graph).filter(|_| is_few).take(3);
        let goes = sections.clone().any(is_list).then_some(Dangling::Goes);
        graphs.map(Dangling::Merges).chain([Dangling::Moves]).chain(goes).collect()
    }

    fn references(&self, index: usize, line: usize) -> impl Iterator<Item = Reference> {
        let (section, mask) = (&self.layout.sections[index], self.masks[index]);
        let last = section.last_column();
        self.text.words_of(line).enumerate().filter_map(move |(position, word)| {
            (mask >> position.min(last) & 1 == 1).then_some(())?;
            let item = usize::try_from(self.text.number(word)?.checked_sub(self.base)?).ok()?;
            let entry = match section.is_run() {
                true => line - section.lines.start,
                false => position.saturating_sub(last),
            };
            (item < self.shared.0.items).then_some(Reference { word, entry, item })
        })
    }

    /// The edges of the graph in the `index`th section: pairs, or each item and those it names.
    fn for_each_edge(&self, index: usize, mut visit: impl FnMut(usize, usize)) {
        let owner = self.first_owner(index).filter(|_| !self.has_pairs(index));
        for line in self.layout.sections[index].lines.clone() {
            let mut references = self.references(index, line);
            if let Some(first) = owner {
                references.for_each(|it| visit(first + it.entry, it.item));
            } else if let (Some(a), Some(b)) = (references.next(), references.next()) {
                visit(a.item, b.item);
            }
        }
    }

    /// For each item, the one that it is merged into. This is a union-find, in which an item that
    /// stays is always a root.
    fn merged(&self, graph: usize, gone: &Items) -> Vec<u32> {
        fn root(parents: &mut [u32], mut item: usize) -> usize {
            while parents[item] as usize != item {
                parents[item] = parents[parents[item] as usize];
                item = parents[item] as usize;
            }
            item
        }
        let mut parents: Vec<u32> = (0..self.shared.0.items as u32).collect();
        // Edges are first followed forward only, so that a child is merged into its parent.
        for is_backward in [false, true] {
            self.for_each_edge(graph, |a, b| {
                let (from, to) = if is_backward { (b, a) } else { (a, b) };
                let (from, to) = (root(&mut parents, from), root(&mut parents, to));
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

    /// Whether the references in the `index`th section decide which of its entries go. Otherwise
    /// their positions do, if it has an entry for each item.
    fn loses_entries(&self, index: usize) -> bool {
        let section = &self.layout.sections[index];
        let is_row = !section.is_run() && self.masks[index] >> section.last_column() != 0;
        let is_flat =
            is_row || section.is_run() && self.masks[index] != 0 && !self.is_ragged(index);
        match self.dangling {
            Dangling::Moves => false,
            Dangling::Goes => is_flat,
            Dangling::Merges(graph) if graph == index => self.has_pairs(index),
            Dangling::Merges(_) => is_row && self.first_owner(index).is_none(),
        }
    }

    fn without(&self, gone: &Items) -> Option<Vec<u8>> {
        let (text, layout, (dimension, counts)) = (self.text, self.layout, &*self.shared);
        (gone.len() < dimension.items).then_some(())?;
        let merged = match self.dangling {
            Dangling::Merges(graph) => self.merged(graph, gone),
            Dangling::Moves | Dangling::Goes => Vec::new(),
        };
        let target = |item: usize| merged.get(item).map_or(item, |&root| root as usize);
        let number = |item: usize| (item - gone.below(item + 1).min(item)) as i64 + self.base;

        let mut draft = Draft::new(text);
        let mut by_position = dimension.clone();
        // For each count, the items that it loses because their entries refer to dropped items.
        let mut losses: Vec<(Option<Field>, List, Vec<u32>)> = Vec::new();
        for (index, section) in
            layout.sections.iter().enumerate().filter(|it| self.masks[it.0] != 0)
        {
            if self.is_ragged(index) && section.is_run() && self.dangling != Dangling::Moves {
                self.rewrite_ragged(index, gone, &target, &number, &mut draft);
                continue;
            }
            let (loses, owner) = (self.loses_entries(index), self.first_owner(index));
            let is_graph = self.dangling == Dangling::Merges(index);
            let (mut lost, mut seen) = (Vec::new(), FxHashMap::default());
            for line in section.lines.clone() {
                let mut ends = Vec::new();
                for Reference { word, entry, item } in self.references(index, line) {
                    let (new, is_dangling) = (target(item), gone.contains(item));
                    let is_loop =
                        is_graph && is_dangling && owner.is_some_and(|it| it + entry == new);
                    match is_loop && !loses && self.none < self.base {
                        true => draft.set(word, self.none),
                        false if number(new) != item as i64 + self.base => {
                            draft.set(word, number(new))
                        }
                        false => {}
                    }
                    let is_entry = section.is_run()
                        || word >= section.column(text, line, section.last_column()).start;
                    if !loses || !is_entry {
                        continue;
                    }
                    let mut is_lost = gone.contains(new);
                    if self.dangling != Dangling::Goes {
                        ends.push((new as u32, is_dangling));
                        let pair = match (section.is_run(), &ends[..]) {
                            (true, &[a, b]) => Some((a, b)),
                            (false, &[a]) => Some((a, (u32::MAX, false))),
                            _ => None,
                        };
                        if let Some(((a, a_moved), (b, b_moved))) = pair {
                            // Loops and doubles that the text had before are allowed, so they stay.
                            let has_moved = a_moved || b_moved;
                            let double = seen.insert((a.min(b), a.max(b)), has_moved);
                            is_lost |=
                                a == b && has_moved || double.is_some_and(|it| it || has_moved);
                        }
                        if !section.is_run() {
                            ends.clear();
                        }
                    }
                    if is_lost && lost.last() != Some(&(entry as u32)) {
                        lost.push(entry as u32);
                    }
                }
            }
            if loses {
                let is_run = section.is_run();
                by_position.lists.retain(|list| {
                    list.lines != section.lines || is_run != matches!(list.entries, Entries::Lines)
                });
                let entries =
                    if is_run { Entries::Lines } else { Entries::Words(section.last_column()) };
                let size = Self::size(section).filter(|size| !counts.contains(&size.count));
                if let Some(Size { scale, .. }) = size {
                    let shift =
                        |entry: u32| (entry as usize).saturating_add_signed(-scale.extra.signum());
                    lost.iter_mut()
                        .for_each(|entry| *entry = (shift(*entry) / scale.factor) as u32);
                }
                let count = size.map(|size| size.count);
                match losses.iter_mut().find(|it| count.is_some() && it.0 == count) {
                    Some(other) => other.2.extend(lost),
                    None => losses.push((count, List::new(section.lines.clone(), entries), lost)),
                }
            }
        }
        by_position.drop(text, gone, &mut draft);
        for (count, list, mut lost) in losses {
            lost.sort_unstable();
            let mut items = Items::default();
            lost.into_iter().for_each(|item| items.push(item as usize..item as usize + 1));
            match count {
                Some(count) => Dimension::of(text, layout, &[count]).drop(text, &items, &mut draft),
                None => list.drop(text, &items, &mut draft),
            }
        }
        Some(draft.finish())
    }

    /// Renumbers a section with a list on each line, such as adjacency lists.
    fn rewrite_ragged(
        &self,
        index: usize,
        gone: &Items,
        target: &dyn Fn(usize) -> usize,
        number: &dyn Fn(usize) -> i64,
        draft: &mut Draft,
    ) {
        let (text, section) = (self.text, &self.layout.sections[index]);
        let owner = self.first_owner(index).filter(|_| self.dangling == Dangling::Merges(index));
        // An item takes over the neighbours of those that are merged into it.
        let mut edges = Vec::new();
        if owner.is_some() {
            self.for_each_edge(index, |a, b| edges.push((target(a) as u32, target(b) as u32)));
            edges.retain(|&(a, b)| a != b && !gone.contains(b as usize));
            edges.sort_unstable();
            edges.dedup();
        }
        for (entry, line) in section.lines.clone().enumerate() {
            let list: Range<usize> = section.column(text, line, section.last_column());
            let mut length = list.len();
            for Reference { word, item, .. } in self.references(index, line) {
                draft.set(word, number(target(item)));
                if list.contains(&word) && (gone.contains(item) || owner.is_some()) {
                    draft.dropped_words[word] = true;
                    length -= 1;
                }
            }
            let item = owner.map_or(u32::MAX, |first| (first + entry) as u32);
            let own = &edges[edges.partition_point(|edge| edge.0 < item)..];
            let own = own.iter().take_while(|edge| edge.0 == item);
            let neighbours: Vec<_> = own.map(|edge| number(edge.1 as usize).to_string()).collect();
            if !neighbours.is_empty()
                && let Some(word) = list.clone().find(|&word| draft.dropped_words[word])
            {
                draft.dropped_words[word] = false;
                draft.replace(word, neighbours.join(" ").as_bytes());
                length += neighbours.len();
            }
            if section.last_column() > 0 && list.start > text.words_of(line).start {
                draft.set(list.start - 1, length);
            }
        }
    }
}
