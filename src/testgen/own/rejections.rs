//! How often a problem's validator rejects the generated candidates.

use std::fmt;

use crate::support::units::{counted, grouped};

/// An example is shown whole if it has at most this many bytes.
const SHOWN_BYTES: usize = 200;

/// With fewer candidates than this, the rate says little.
const FEWEST_TO_TELL: u64 = 10;

#[derive(Clone, Default)]
pub(crate) struct Rejections {
    pub(super) candidates: u64,
    pub(super) rejected: u64,
    /// The length of the shortest rejected input, its beginning, and the validator's reason.
    example: Option<(usize, String, String)>,
}

impl Rejections {
    /// Counts a rejected `input`, whose candidate is counted already.
    pub(super) fn add(&mut self, input: &[u8], reason: String) {
        self.rejected += 1;
        if self.example.as_ref().is_none_or(|(shortest, ..)| input.len() < *shortest) {
            let shown = String::from_utf8_lossy(&input[..input.len().min(SHOWN_BYTES)]);
            self.example = Some((input.len(), shown.into_owned(), reason));
        }
    }

    /// Whether most candidates were rejected, which the user should hear of.
    pub(crate) fn are_most(&self) -> bool {
        self.candidates >= FEWEST_TO_TELL && 2 * self.rejected > self.candidates
    }
}

impl fmt::Display for Rejections {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let percent = 100 * self.rejected / self.candidates.max(1);
        let (rejected, all) = (grouped(self.rejected), counted(self.candidates, "candidate"));
        write!(f, "the validator rejected {rejected} of {all} ({percent}%)")?;
        if let Some((length, input, reason)) = &self.example {
            let ellipsis = if *length > SHOWN_BYTES { "..." } else { "" };
            write!(f, ", for example {input:?}{ellipsis} with: {reason}")?;
        }
        f.write_str("; the more of its rules the problem file's keys state, the fewer are rejected")
    }
}
