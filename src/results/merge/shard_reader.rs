//! Reads the rows of one shard, always one row ahead.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use csv::ByteRecord;

use crate::results::resume::whole_lines;
use crate::results::run_file::RunFile;

pub(super) struct ShardReader<'a> {
    pub(super) path: &'a Path,
    csv: csv::Reader<File>,
    pub(super) header: ByteRecord,
    /// The row that comes next, or `None` at the end.
    pub(super) next: Option<ByteRecord>,
}

impl<'a> ShardReader<'a> {
    /// Reads the whole shard once to see that it is intact, so that a fault names the right one.
    pub(super) fn open(path: &'a Path, run: &RunFile) -> Result<Self> {
        let unreadable = || format!("cannot read {}", path.display());
        let file = File::open(path).with_context(unreadable)?;
        let (length, lines) = whole_lines(&file, u64::MAX).with_context(unreadable)?;
        let is_intact = length == file.metadata()?.len() && run.rows == lines.checked_sub(1);
        ensure!(
            is_intact,
            "{} is cut or edited: run its shard again with --resume",
            path.display()
        );

        let mut csv = csv::Reader::from_path(path).with_context(unreadable)?;
        let header = csv.byte_headers().with_context(unreadable)?.clone();
        let mut reader = Self { path, csv, header, next: Some(ByteRecord::new()) };
        reader.advance()?;
        Ok(reader)
    }

    pub(super) fn advance(&mut self) -> Result<()> {
        let unreadable = || format!("cannot read {}", self.path.display());
        if let Some(next) = &mut self.next
            && !self.csv.read_byte_record(next).with_context(unreadable)?
        {
            self.next = None;
        }
        Ok(())
    }
}
