//! Gives an input its right output, and learns which sizes are too much for a user's reference.

use std::time::Duration;

use anyhow::Result;

use crate::exec::{Cases, Test, ToolError};
use crate::grid::Size;
use parking_lot::Mutex;

/// A built-in problem's outputs come from its fastest solver, and a user's from the reference.
///
/// A reference is often a brute force. When it is too slow for an input, the oracle gives no
/// output and lowers [`Self::most_cells`]. Only on a tiny input does a time-out mean that it hangs.
pub(crate) struct Oracle {
    /// How long the reference may take before an input counts as too large for it.
    usual_time: Duration,
    /// How long it may take on a tiny input.
    longest_time: Duration,
    /// A case of up to this many cells is tiny.
    tiny_cells: usize,
    pace: Mutex<Pace>,
}

struct Pace {
    /// The cells of the largest case that the reference has answered in time.
    most_answered: usize,
    most_cells: usize,
    /// The smallest case for which it was too slow.
    too_slow_at: Option<Size>,
}

impl Oracle {
    /// `smallest` is the smallest size that a case can have.
    pub(crate) fn new(usual_time: Duration, longest_time: Duration, smallest: Size) -> Self {
        let tiny_cells = (smallest.width + 2) * (smallest.height + 2);
        let pace = Pace { most_answered: 0, most_cells: usize::MAX, too_slow_at: None };
        Self {
            usual_time,
            longest_time: longest_time.max(usual_time),
            tiny_cells,
            pace: Mutex::new(pace),
        }
    }

    /// `cases` with their right output. `None` if the reference is too slow for them.
    pub(crate) fn test(&self, cases: &Cases) -> Result<Option<Test>> {
        let size = cases.largest_size();
        if size.area() <= self.tiny_cells {
            return cases.test(self.longest_time).map(Some);
        }
        let test = without_time_out(cases.test(self.usual_time))?;
        let mut pace = self.pace.lock();
        if test.is_some() {
            pace.most_answered = pace.most_answered.max(size.area());
        } else {
            // Each time-out costs seconds, so the limit goes half way down on a logarithmic scale.
            let safe = pace.most_answered.min(size.area() / 4).max(1);
            let halfway = (safe as u64 * size.area() as u64).isqrt() as usize;
            pace.most_cells = pace.most_cells.min(halfway.max(self.tiny_cells));
            pace.too_slow_at =
                pace.too_slow_at.into_iter().chain([size]).min_by_key(|size| size.area());
        }
        Ok(test)
    }

    /// The same for an input that is worth a long wait.
    pub(crate) fn test_patiently(&self, cases: &Cases) -> Result<Option<Test>> {
        without_time_out(cases.test(self.longest_time))
    }

    /// Larger cases than this are not worth giving to the reference.
    pub(crate) fn most_cells(&self) -> usize {
        self.pace.lock().most_cells
    }

    /// The smallest size for which the reference was too slow, and the time that it had.
    pub(crate) fn too_slow_at(&self) -> Option<(Size, Duration)> {
        self.pace.lock().too_slow_at.map(|size| (size, self.usual_time))
    }
}

fn without_time_out(test: Result<Test>) -> Result<Option<Test>> {
    match test {
        Err(error) if error.downcast_ref().is_some_and(ToolError::is_time_out) => Ok(None),
        other => other.map(Some),
    }
}
