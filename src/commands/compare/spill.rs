//! Temporary files for the rows that a join has no room for in memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};

use anyhow::{Context, Result};

use super::join::Entry;

/// Few enough for any system's limit on open files, even when a partition is split again.
const PARTITIONS: usize = 48;

/// All rows of one case go to the same partition, so each partition can be joined by itself.
pub(super) struct Spill {
    /// Chooses the bits of a key that pick the partition, so that each level splits differently.
    depth: usize,
    partitions: Vec<Option<Partition>>,
}

/// A file with a line of JSON for each row. It has no name, so it vanishes however the run ends.
pub(super) struct Partition(BufWriter<File>);

impl Spill {
    pub(super) fn new(depth: usize) -> Self {
        Self { depth, partitions: (0..PARTITIONS).map(|_| None).collect() }
    }

    pub(super) fn write(&mut self, run: usize, entry: &Entry) -> Result<()> {
        let bits = (entry.key >> (32 * self.depth)) as u32;
        let slot = &mut self.partitions[bits as usize % PARTITIONS];
        let mut write = || -> io::Result<()> {
            let Partition(file) = match slot {
                Some(partition) => partition,
                None => slot.insert(Partition(BufWriter::new(tempfile::tempfile()?))),
            };
            serde_json::to_writer(&mut *file, &(run, entry))?;
            file.write_all(b"\n")
        };
        write().with_context(failure)
    }

    pub(super) fn into_partitions(self) -> impl Iterator<Item = Partition> {
        self.partitions.into_iter().flatten()
    }
}

impl Partition {
    /// Gives `each` the entries in the order in which they were written, each with its run.
    pub(super) fn read(self, mut each: impl FnMut(usize, Box<Entry>) -> Result<()>) -> Result<()> {
        let mut file = self.0.into_inner().with_context(failure)?;
        file.rewind().with_context(failure)?;
        for line in BufReader::new(file).lines() {
            let (run, entry) = serde_json::from_str(&line.with_context(failure)?)?;
            each(run, entry)?;
        }
        Ok(())
    }
}

fn failure() -> String {
    format!("cannot keep unmatched rows in a temporary file in {}", std::env::temp_dir().display())
}
