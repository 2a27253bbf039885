//! Finds what matters in a program's standard error.
//!
//! The line that names a fault can be anywhere: Python prints it last, Java first, and a sanitizer
//! puts it between the program's own debugging output and a long legend. So the usual formats are
//! recognised, in [`formats`]. Of any other text, the first and the last lines are shown.

mod formats;
#[cfg(test)]
mod tests;

use formats::RuntimeFault;

use crate::support::units::lossless;

/// A longer line is cut short.
const LINE_CHARACTERS: usize = 200;

/// How many lines are shown from each end of a text in no known format.
const FIRST_LINES: usize = 4;
const LAST_LINES: usize = 6;

/// A line in no known format is taken to name a fault if it has one of these words.
const FAULT_WORDS: [&str; 9] =
    ["error", "fail", "fatal", "exception", "abort", "assert", "invalid", "panic", "corrupt"];

/// What interpreters say when they cannot load a script.
const LOAD_FAILURES: [&str; 5] = [
    "No such file",
    "Could not find or load",
    "Unable to access jarfile",
    "Syntax error",
    "syntax error",
];

pub(crate) struct ErrorOutput {
    /// Without blank lines and colour codes.
    lines: Vec<String>,
    fault: Option<RuntimeFault>,
}

impl ErrorOutput {
    pub(crate) fn read(stderr: &[u8]) -> Self {
        let text = lossless(stderr);
        let lines = text.lines().map(|line| anstream::adapter::strip_str(line).to_string());
        let lines = lines.map(|line| line.trim_end().replace('\t', "    "));
        let lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
        Self { fault: formats::recognise(&lines), lines }
    }

    pub(crate) fn contains(&self, text: &str) -> bool {
        self.lines.iter().any(|line| line.contains(text))
    }

    /// Whether it holds a report in a known format, such as a traceback.
    pub(crate) fn names_fault(&self) -> bool {
        self.fault.is_some()
    }

    /// Whether the program seems to have crashed or failed to load, whatever its exit status.
    pub(crate) fn shows_crash(&self) -> bool {
        self.names_fault() || LOAD_FAILURES.iter().any(|failure| self.contains(failure))
    }

    pub(crate) fn shows_failed_assertion(&self) -> bool {
        self.fault.as_ref().is_some_and(|fault| fault.headline.to_lowercase().contains("assert"))
    }

    /// The gist on one line, unless nothing was written.
    pub(crate) fn summary(&self) -> Option<String> {
        if let Some(RuntimeFault { headline, place, .. }) = &self.fault {
            let place = place.as_ref().map(|place| format!(" (at {})", shortened(place)));
            return Some(shortened(headline.trim()) + &place.unwrap_or_default());
        }
        let lines: Vec<&str> = self.lines.iter().map(|line| line.trim()).collect();
        let is_short = lines.iter().map(|line| line.len() + 1).sum::<usize>() <= LINE_CHARACTERS;
        Some(match lines[..] {
            [] => return None,
            [only] => shortened(only),
            _ if is_short => lines.join(" | "),
            [first, .., last] => {
                let telling = lines.iter().rfind(|line| has_fault_word(line));
                let first = telling.filter(|&&line| line != last).unwrap_or(&first);
                format!("{} | ... | {}", shortened(first), shortened(last))
            }
        })
    }

    /// The summary as the end of a message, or nothing.
    pub(crate) fn quotation(&self) -> String {
        self.summary().map(|summary| format!("; it said: {summary}")).unwrap_or_default()
    }

    /// The lines that show the fault, with `...` for each gap. One line alone is left to the summary.
    pub(crate) fn excerpt(&self) -> Vec<String> {
        let count = self.lines.len();
        let mut shown = match &self.fault {
            Some(fault) => fault.lines.clone(),
            None => (0..FIRST_LINES)
                .chain(count.saturating_sub(LAST_LINES)..count)
                .chain(self.lines.iter().rposition(|line| has_fault_word(line)))
                .collect(),
        };
        shown.retain(|&index| index < count);
        shown.sort_unstable();
        shown.dedup();
        let mut excerpt = Vec::new();
        for (position, &index) in shown.iter().enumerate().filter(|_| shown.len() > 1) {
            if position > 0 && shown[position - 1] + 1 < index {
                excerpt.push("...".to_owned());
            }
            excerpt.push(shortened(&self.lines[index]));
        }
        excerpt
    }

    /// Text that identifies the fault and does not depend on the input. It is empty if the program
    /// only wrote what looks like debugging output.
    pub(crate) fn signature(&self) -> String {
        match &self.fault {
            Some(fault) => fault.signature.clone(),
            None => {
                let line = self.lines.iter().rfind(|line| has_fault_word(line));
                line.map(|line| without_values(line)).unwrap_or_default()
            }
        }
    }
}

fn has_fault_word(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    FAULT_WORDS.iter().any(|word| line.contains(word))
}

/// The words of `text` that cannot have come from the input: no numbers, addresses or quotations.
fn without_values(text: &str) -> String {
    let unquoted = text.split(['\'', '"']).step_by(2);
    let words = unquoted.flat_map(|part| part.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let is_plain = |word: &&str| !word.is_empty() && !word.contains(|c: char| c.is_ascii_digit());
    words.filter(is_plain).collect::<Vec<_>>().join(" ")
}

fn shortened(line: &str) -> String {
    match line.char_indices().nth(LINE_CHARACTERS) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line.to_owned(),
    }
}
