//! Where the rows of each input are in a CSV on the disk, and putting them in order.
//!
//! A run only ever adds rows at the end of its CSV, where a kill cannot harm the others. If a
//! resumed run has to drop rows, or its new rows belong among the old ones, it writes a second
//! file, which then takes the place of the first in one step.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use csv::ByteRecord;

use super::csv_writer::RowBuffer;
use super::kind::CsvKind;
use super::load::RunRows;
use super::output::Output;
use super::run_file::RunFile;
use crate::support::order::Order;

/// Consecutive rows of one input. In `judge` it is the one row of an input and a program.
#[derive(Clone)]
pub(super) struct RowGroup {
    pub(super) input: usize,
    /// Always 0 in `solve`.
    pub(super) program: usize,
    pub(super) rows: u64,
    pub(super) bytes: Range<u64>,
}

/// The rows of a CSV that count. Any other bytes in the file are to be dropped.
#[derive(Default)]
pub(super) struct StoredRows {
    pub(super) header_bytes: u64,
    pub(super) groups: Vec<RowGroup>,
}

impl StoredRows {
    /// Adds the next cases of an input of `solve`.
    pub(super) fn add_cases(&mut self, next: RowGroup) {
        match self.groups.last_mut() {
            Some(last) if last.input == next.input && last.bytes.end == next.bytes.start => {
                last.rows += next.rows;
                last.bytes.end = next.bytes.end;
            }
            _ if next.rows > 0 => self.groups.push(next),
            _ => {}
        }
    }

    /// Sorts the groups as a fresh run would write them. In `judge` a later row replaces an earlier
    /// one of the same input and program, and a group without rows leaves neither.
    pub(super) fn sort(&mut self, kind: CsvKind) {
        let replaces = kind == CsvKind::Judge;
        let key = |group: &RowGroup| (group.input, group.program);
        if replaces {
            self.groups.reverse();
        }
        self.groups.order_by(|a, b| key(a).cmp(&key(b)));
        if replaces {
            self.groups.dedup_by_key(|group| key(group));
            self.groups.retain(|group| group.rows > 0);
        }
    }

    pub(super) fn rows(&self) -> u64 {
        self.groups.iter().map(|group| group.rows).sum()
    }

    /// The length of the CSV, if it begins with exactly these rows in this order.
    pub(super) fn length_if_in_place(&self) -> Option<u64> {
        let follow = |end, group: &RowGroup| (group.bytes.start == end).then_some(group.bytes.end);
        self.groups.iter().try_fold(self.header_bytes, follow)
    }

    /// The text of the header of `csv`, and then of these rows.
    pub(super) fn text(&self, csv: &File) -> io::Result<impl Read + Send + use<>> {
        let mut ranges = VecDeque::new();
        ranges.push_back(0..self.header_bytes);
        for group in &self.groups {
            match ranges.back_mut() {
                Some(last) if last.end == group.bytes.start => last.end = group.bytes.end,
                _ => ranges.push_back(group.bytes.clone()),
            }
        }
        Ok(FileRanges { file: csv.try_clone()?, ranges })
    }

    /// Replaces `csv`, which is open at `output`, with a file of these rows of `run`, each after
    /// `edit` has seen it.
    pub(super) fn rewrite(
        &mut self,
        csv: &mut File,
        output: &Output,
        run: &RunFile,
        edit: &dyn Fn(&RowGroup, &mut ByteRecord),
    ) -> Result<()> {
        let was_cut = || format!("{} was cut during the run", output.path().display());
        let mut reader = RunRows::open(Box::new(self.text(csv)?), run)?.with_context(was_cut)?;
        let header = run.kind().header();
        let mut draft = output.create()?;
        draft.write_all(header.as_bytes())?;
        self.header_bytes = header.len() as u64;
        let mut length = self.header_bytes;
        let mut row = ByteRecord::new();
        let mut buffer = RowBuffer::default();
        for group in &mut self.groups {
            let start = length;
            for _ in 0..group.rows {
                ensure!(reader.read(&mut row)?, was_cut());
                edit(group, &mut row);
                buffer.verbatim(&row)?;
                let text = buffer.take()?;
                draft.write_all(&text)?;
                length += text.len() as u64;
            }
            group.bytes = start..length;
        }
        draft.sync()?;
        drop(reader);
        *csv = draft.replace_locked()?;
        Ok(())
    }
}

struct FileRanges {
    file: File,
    ranges: VecDeque<Range<u64>>,
}

impl Read for FileRanges {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.ranges.pop_front_if(|range| range.is_empty()).is_some() {}
        let Some(range) = self.ranges.front_mut() else { return Ok(0) };
        self.file.seek(SeekFrom::Start(range.start))?;
        let count = (&self.file).take(range.end - range.start).read(out)?;
        range.start += count as u64;
        Ok(count)
    }
}
