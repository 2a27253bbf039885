//! What became of one file, and its row in `judge`'s CSV.

use std::io::{self, Write};
use std::time::Duration;

use csv::StringRecord;

use crate::exec::verdict::{Ruling, Verdict};
use crate::input::parse::Diagnostic;
use crate::results::csv::RowWriter;
use crate::results::csv::cell::unguard;

pub(crate) struct Judgement {
    pub(crate) file: String,
    pub(crate) warnings: Vec<String>,
    /// A file that cannot be read gets no verdict.
    pub(crate) outcome: Result<(Ruling, Usage), Diagnostic>,
}

#[derive(Clone, Copy)]
pub(crate) struct Usage {
    pub(crate) wall: Duration,
    pub(crate) cpu: Duration,
    pub(crate) memory: u64,
}

impl Judgement {
    pub(crate) const COLUMNS: [&str; 6] =
        ["file", "verdict", "wall_ns", "cpu_ns", "memory_bytes", "message"];

    pub(crate) fn write(&self, row: &mut RowWriter<impl Write>) -> io::Result<()> {
        let (verdict, usage, message) = match &self.outcome {
            Ok((ruling, usage)) => (ruling.verdict.name(), Some(usage), ruling.message.clone()),
            Err(fault) => ("", None, fault.to_string()),
        };
        row.text(&self.file);
        row.text(verdict);
        row.number(usage.map(|usage| usage.wall.as_nanos()));
        row.number(usage.map(|usage| usage.cpu.as_nanos()));
        row.number(usage.map(|usage| usage.memory));
        row.text(&message);
        row.end()
    }

    /// `None` if `row` is not one that [`Self::write`] makes.
    pub(crate) fn read(row: &StringRecord) -> Option<Self> {
        let (file, verdict, wall, cpu, memory, message): (&str, &str, _, _, Option<u64>, &str) =
            row.deserialize(None).ok()?;
        let message = unguard(message).to_owned();
        let outcome = if verdict.is_empty() {
            Err(Diagnostic::general(message))
        } else {
            let verdict = Verdict::ALL.into_iter().find(|known| known.name() == verdict)?;
            let [wall, cpu] = [wall, cpu].map(|time: Option<u64>| time.map(Duration::from_nanos));
            Ok((
                Ruling::new(verdict, message, None),
                Usage { wall: wall?, cpu: cpu?, memory: memory? },
            ))
        };
        Some(Self { file: unguard(file).to_owned(), warnings: Vec::new(), outcome })
    }
}
