//! The plan as a numbered list.

use super::Picture;
use crate::support::units::{counted, grouped};

impl Picture<'_> {
    /// A line for each move. A plan of more than `most` moves is cut down to its first and last
    /// steps and its events, such as placing a bomb. If `most` is 0, only the events are listed.
    pub(crate) fn steps(&self, most: usize) -> Vec<String> {
        let count = self.annotations.moves.len();
        let width = grouped(count as u64).len();
        let is_shown = |index| count <= most || index < most / 4 || index >= count - most / 4;
        let (mut lines, mut skipped, mut at) = (Vec::new(), 0, self.grid.start());
        let mut events = self.annotations.events.iter().peekable();
        for (index, &action) in self.annotations.moves.iter().enumerate() {
            if let Some(direction) = action {
                at = at.step(direction);
            }
            let text = match (events.next_if(|(when, _)| *when == index), action) {
                (Some((_, event)), _) => event.clone(),
                (None, Some(direction)) if is_shown(index) => {
                    format!("{} {} to {at}", self.annotations.step_verb, direction.name())
                }
                _ => {
                    skipped += 1;
                    continue;
                }
            };
            if skipped > 0 && most > 0 {
                lines.push(format!(
                    "{:width$}  ... {}",
                    "",
                    counted(std::mem::take(&mut skipped), "step")
                ));
            }
            lines.push(format!("{:>width$}  {text}", grouped(index as u64 + 1)));
        }
        lines
    }
}
