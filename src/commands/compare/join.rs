//! Brings together the rows that several runs have for each case: a symmetric hash join.
//!
//! A row waits in a hash table until every other run has given its row for the same case. The
//! stream that is furthest behind is read next, so runs in the same order keep the table nearly
//! empty, and only the rows that some run lacks stay in it. If too many rows wait, as when the
//! orders differ, they are moved to temporary files and joined at the end. So memory is bounded
//! for any input, and the result never depends on the order.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_128;

use crate::results::{CaseRow, CsvKind};
use crate::support::order::Order;

/// Roughly how many bytes of rows may wait in memory.
const MEMORY_FOR_WAITING_ROWS: usize = 24 << 20;

/// A temporary file that is still too large is split again, up to this depth. Beyond it, the
/// rows can only be countless repeats of one case, which no split would separate.
const DEEPEST_SPILL: usize = 3;

/// Few enough for any system's limit on open files, even when a partition is split again.
const PARTITIONS: usize = 48;

/// A row, with what it is joined by.
#[derive(Serialize, Deserialize)]
pub(crate) struct Entry {
    /// A hash of what identifies the case. With 128 bits, no two cases share one.
    pub(crate) key: u128,
    /// Which of the joined runs it is from.
    run: usize,
    /// Only rows with the same `pair` are joined. It stands for a pair of contestants.
    pub(super) pair: usize,
    /// The row's place in its run.
    pub(crate) position: u64,
    pub(crate) row: CaseRow,
}

impl Entry {
    pub(crate) fn new(kind: CsvKind, run: usize, pair: usize, position: u64, row: CaseRow) -> Self {
        let key = Self::key_of(kind, &row).wrapping_add(pair as u128);
        Self { key, run, pair, position, row }
    }

    /// A hash of the case that `row` is about.
    pub(crate) fn key_of(kind: CsvKind, row: &CaseRow) -> u128 {
        // A row of `judge` is about a whole file, whichever case it names.
        let case = row.case.filter(|_| kind == CsvKind::Solve).unwrap_or(0);
        let file = row.file.strip_prefix("./").unwrap_or(&row.file);
        XxHash3_128::oneshot_with_seed(case, file.as_bytes())
    }

    /// An estimate that includes its share of the table.
    fn memory(&self) -> usize {
        let CaseRow { file, problem, contestant, message, family, .. } = &self.row;
        let texts = [file, problem, contestant, message, family];
        2 * size_of::<Self>() + texts.map(String::len).iter().sum::<usize>()
    }
}

/// Is given the rows of one case, by run. A run that lacks the case has `None`.
type Sink<'a> = dyn FnMut(&[Option<Box<Entry>>]) -> Result<()> + 'a;

/// Calls `sink` once for each case. If a run has a case twice, its rows are joined in turn.
///
/// One of the `streams` may hold the rows of several runs, as a CSV with several contestants does.
/// `stream_of` has the stream of each run.
pub(crate) fn join(
    streams: &mut [impl Iterator<Item = Entry>],
    stream_of: &[usize],
    sink: &mut Sink,
) -> Result<()> {
    join_within(MEMORY_FOR_WAITING_ROWS, streams, stream_of, sink)
}

fn join_within(
    memory_limit: usize,
    streams: &mut [impl Iterator<Item = Entry>],
    stream_of: &[usize],
    sink: &mut Sink,
) -> Result<()> {
    let mut table = WaitingRows::new(stream_of.len(), memory_limit, 0);
    // For each stream, the number of the case that it gave last, in the order of first sightings.
    let mut progress = vec![0; streams.len()];
    let mut open: Vec<usize> = (0..streams.len()).collect();
    while let Some(&stream) = open.iter().min_by_key(|&&stream| progress[stream]) {
        if let Some(entry) = streams[stream].next() {
            progress[stream] = table.add(Box::new(entry), sink)?;
            continue;
        }
        open.retain(|&other| other != stream);
        for (has_ended, &own) in table.has_ended.iter_mut().zip(stream_of) {
            *has_ended |= own == stream;
        }
    }
    table.finish(sink)
}

#[derive(Default)]
struct WaitingRows {
    cases: HashMap<u128, WaitingCase>,
    has_ended: Vec<bool>,
    sightings: u64,
    memory: usize,
    memory_limit: usize,
    /// How often these rows have been through a temporary file.
    depth: usize,
    /// Temporary files with a line of JSON for each row, if memory has run out. They have no names,
    /// so they vanish however the run ends. Each has all the rows of its cases.
    partitions: Vec<BufWriter<File>>,
}

struct WaitingCase {
    number: u64,
    by_run: Vec<VecDeque<Box<Entry>>>,
}

impl WaitingCase {
    fn take_group(&mut self) -> Vec<Option<Box<Entry>>> {
        self.by_run.iter_mut().map(VecDeque::pop_front).collect()
    }

    fn is_empty(&self) -> bool {
        self.by_run.iter().all(VecDeque::is_empty)
    }
}

impl WaitingRows {
    fn new(runs: usize, memory_limit: usize, depth: usize) -> Self {
        Self { has_ended: vec![false; runs], memory_limit, depth, ..Self::default() }
    }

    /// Returns the number of the entry's case.
    fn add(&mut self, entry: Box<Entry>, sink: &mut Sink) -> Result<u64> {
        let key = entry.key;
        let case = self.cases.entry(key).or_insert_with(|| {
            self.sightings += 1;
            let by_run = self.has_ended.iter().map(|_| VecDeque::new()).collect();
            WaitingCase { number: self.sightings, by_run }
        });
        let number = case.number;
        self.memory += entry.memory();
        case.by_run[entry.run].push_back(entry);

        // A run that has ended is not waited for, unless its row may be in a temporary file.
        let is_complete = (case.by_run.iter().zip(&self.has_ended))
            .all(|(rows, &has_ended)| !rows.is_empty() || has_ended && self.partitions.is_empty());
        if is_complete {
            let group = case.take_group();
            if case.is_empty() {
                self.cases.remove(&key);
            }
            self.memory -= group.iter().flatten().map(|entry| entry.memory()).sum::<usize>();
            sink(&group)?;
        } else if self.memory > self.memory_limit && self.depth < DEEPEST_SPILL {
            self.move_to_disk().with_context(failure)?;
        }
        Ok(number)
    }

    fn move_to_disk(&mut self) -> io::Result<()> {
        while self.partitions.len() < PARTITIONS {
            self.partitions.push(BufWriter::new(tempfile::tempfile()?));
        }
        for entry in self.take_cases().iter().flat_map(|case| &case.by_run).flatten() {
            // Each depth goes by other bits of the key, and so splits differently.
            let bits = (entry.key >> (32 * self.depth)) as u32;
            let file = &mut self.partitions[bits as usize % PARTITIONS];
            serde_json::to_writer(&mut *file, entry)?;
            file.write_all(b"\n")?;
        }
        Ok(())
    }

    /// Empties the table. The cases come in the order in which they were first seen.
    fn take_cases(&mut self) -> Vec<WaitingCase> {
        self.memory = 0;
        let mut cases: Vec<_> = std::mem::take(&mut self.cases).into_values().collect();
        cases.order_by_key(|case| case.number);
        cases
    }

    /// Gives `sink` all that still waits.
    fn finish(mut self, sink: &mut Sink) -> Result<()> {
        if !self.partitions.is_empty() {
            self.move_to_disk().with_context(failure)?;
        }
        for mut case in self.take_cases() {
            while !case.is_empty() {
                sink(&case.take_group())?;
            }
        }
        for partition in self.partitions {
            let mut table = Self::new(self.has_ended.len(), self.memory_limit, self.depth + 1);
            let mut file = partition.into_inner().with_context(failure)?;
            file.rewind().with_context(failure)?;
            for line in BufReader::new(file).lines() {
                table.add(serde_json::from_str(&line.with_context(failure)?)?, sink)?;
            }
            table.finish(sink)?;
        }
        Ok(())
    }
}

fn failure() -> String {
    format!("cannot keep unmatched rows in a temporary file in {}", std::env::temp_dir().display())
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use proptest::prelude::*;

    use super::*;
    use crate::results::{CaseColumns, CsvReader};

    fn entries(run: usize, cases: &[u64]) -> impl Iterator<Item = Entry> {
        let mut csv = CsvReader::new("t.csv", Cursor::new("file\na.in")).unwrap();
        let columns = CaseColumns::find(&csv).unwrap();
        let mut row = columns.read(&csv.next_row().unwrap().unwrap()).unwrap();
        cases.iter().map(move |&case| {
            row.case = Some(case);
            Entry::new(CsvKind::Solve, run, 0, 0, row.clone())
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(64))]
        #[test]
        fn each_case_is_joined_as_often_as_both_runs_have_it(
            runs in prop::array::uniform2(prop::collection::vec(0..20_u64, 0..30)),
            memory_limit in prop_oneof![Just(3000), Just(usize::MAX)],
        ) {
            // By case: how often it came from both runs, from the first alone, from the second
            // alone.
            let mut found = [[0; 3]; 20];
            let mut streams = [0, 1].map(|run| entries(run, &runs[run]));
            join_within(memory_limit, &mut streams, &[0, 1], &mut |group| {
                let case = |run: usize| Some(group[run].as_ref()?.row.case? as usize);
                match (case(0), case(1)) {
                    (Some(first), Some(second)) if first == second => found[first][0] += 1,
                    (Some(first), None) => found[first][1] += 1,
                    (None, Some(second)) => found[second][2] += 1,
                    other => panic!("{other:?} were joined"),
                }
                Ok(())
            }).unwrap();
            for (case, found) in (0..).zip(found) {
                let [first, second] =
                    runs.each_ref().map(|run| run.iter().filter(|&&it| it == case).count());
                let both = first.min(second);
                prop_assert_eq!(found, [both, first - both, second - both]);
            }
        }
    }
}
