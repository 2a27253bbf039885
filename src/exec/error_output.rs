//! Finds what matters in a program's standard error.
//!
//! The line that names a fault can be anywhere: Python prints it last, Java first, and a sanitizer
//! puts it between the program's own debugging output and a long legend. So the usual formats are
//! recognised, in [`super::crash_report`]. Of any other text, the first and the last lines are
//! shown.

use super::crash_report::{CrashReport, recognise, without_values};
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

pub(super) struct ErrorOutput {
    /// Without blank lines and colour codes.
    lines: Vec<String>,
    fault: Option<CrashReport>,
}

impl ErrorOutput {
    pub(super) fn read(stderr: &[u8]) -> Self {
        let text = lossless(stderr);
        let lines = text.lines().map(|line| anstream::adapter::strip_str(line).to_string());
        let lines = lines.map(|line| line.trim_end().replace('\t', "    "));
        let lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
        Self { fault: recognise(&lines), lines }
    }

    pub(super) fn contains(&self, text: &str) -> bool {
        self.lines.iter().any(|line| line.contains(text))
    }

    /// Whether it holds a report in a known format, such as a traceback.
    pub(super) fn has_crash_report(&self) -> bool {
        self.fault.is_some()
    }

    /// Whether the program seems to have crashed or failed to load, whatever its exit status.
    pub(super) fn shows_crash(&self) -> bool {
        self.has_crash_report() || LOAD_FAILURES.iter().any(|failure| self.contains(failure))
    }

    /// Whether it shows a crash other than a failed assertion.
    pub(super) fn shows_accident(&self) -> bool {
        let Some(CrashReport { headline, .. }) = &self.fault else { return self.shows_crash() };
        // Rust's `assert!` with a message looks like any panic, so only those of the language count.
        let accidents = ["index out of bounds", "attempt to ", "called `", "range ", "byte index"];
        match headline.strip_prefix("panicked: ") {
            Some(message) => accidents.iter().any(|start| message.starts_with(start)),
            None => !headline.to_lowercase().contains("assert"),
        }
    }

    /// The gist on one line, unless nothing was written.
    pub(super) fn summary(&self) -> Option<String> {
        if let Some(CrashReport { headline, place, .. }) = &self.fault {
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
    pub(super) fn quotation(&self) -> String {
        self.summary().map(|summary| format!("; it said: {summary}")).unwrap_or_default()
    }

    /// The lines that show the fault, with `...` for each gap. One line alone is left to the
    /// summary.
    pub(super) fn excerpt(&self) -> Vec<String> {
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
    pub(super) fn signature(&self) -> String {
        if let Some(fault) = &self.fault {
            return fault.signature.clone();
        }
        let line = self.lines.iter().rfind(|line| has_fault_word(line));
        line.map(|line| without_values(line)).unwrap_or_default()
    }
}

fn has_fault_word(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    FAULT_WORDS.iter().any(|word| line.contains(word))
}

fn shortened(line: &str) -> String {
    match line.char_indices().nth(LINE_CHARACTERS) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> ErrorOutput {
        ErrorOutput::read(text.as_bytes())
    }

    fn sanitizer(kind: &str, value: u32) -> String {
        format!(
            "debugging {value}
=================================================================
\x1b[1m\x1b[31m=={value}==ERROR: AddressSanitizer: {kind} on address 0x60{value} at pc 0x5{value}
\x1b[0mWRITE of size {value} at 0x60{value} thread T0
    #0 0x7f{value} in __interceptor_memset ../../src/libsanitizer/interceptors.inc:799
    #1 0x5{value} in main /home/a.cpp:20

SUMMARY: AddressSanitizer: {kind} in __interceptor_memset
Shadow byte legend (one shadow byte represents 8 application bytes):
  Addressable:           00
=={value}==ABORTING"
        )
    }

    fn python(line: u32, exception: &str) -> String {
        format!(
            "Traceback (most recent call last):
  File \"a.py\", line 12, in <module>
    main()
  File \"a.py\", line {line}, in main
    print(cells[index])
{exception}"
        )
    }

    fn java(exception: &str) -> String {
        let library = "\tat java.base/java.util.Objects.checkIndex(Objects.java:361)\n".repeat(5);
        let frames = "\tat Main.search(Main.java:4)\n".repeat(1019);
        format!("Exception in thread \"main\" java.lang.{exception}\n{library}{frames}")
    }

    fn rust(place: &str, message: &str, thread: u32) -> String {
        format!(
            "\nthread 'main' ({thread}) panicked at {place}:\n{message}\nnote: run with \
             `RUST_BACKTRACE=1`"
        )
    }

    /// Reports of different faults, on an input that `value` stands for.
    fn reports(value: u32) -> Vec<String> {
        let row = ".#".repeat(value as usize);
        vec![
            sanitizer("heap-buffer-overflow", value),
            sanitizer("heap-use-after-free", value),
            python(5, "IndexError: list index out of range"),
            python(5, &format!("KeyError: ({value}, '{row}')")),
            python(5, &format!("AssertionError: {row}")),
            python(6, &format!("AssertionError: {row}")),
            python(value, "RecursionError: maximum recursion depth exceeded"),
            java(&format!("IndexOutOfBoundsException: Index {value} out of bounds for length 0")),
            java("StackOverflowError"),
            rust("a.rs:3:9", &format!("index out of bounds: the len is {value}"), value),
            rust("a.rs:4:9", &format!("bad row {row}"), value),
            format!("{row}\nsol: a.cpp:15: int main(): Assertion `n > 5' failed."),
            format!("{row}\nsol: a.cpp:15: int main(): Assertion `n > 6' failed."),
            format!("a.cpp:17:28: runtime error: signed integer overflow: {value} + 1 cannot be"),
            format!("a.cpp:17:28: runtime error: index {value} out of bounds for type 'int [10]'"),
            format!(
                "terminate called after throwing an instance of 'std::out_of_range'
  what():  vector::_M_range_check: __n (which is {value})"
            ),
            "terminate called after throwing an instance of 'std::bad_alloc'".to_owned(),
            format!("TypeError: no '{row}'\n    at main (a.js:1:10)\n\nNode.js v20"),
            format!("panic: runtime error: index out of range [{value}]\n\ngoroutine 1 [running]:"),
            format!("fatal: no room for {value} cells at 0xfe{value}"),
            format!("visiting {value}\n{row}"),
        ]
    }

    #[test]
    fn a_signature_depends_on_the_fault_and_not_on_the_input() {
        let signatures = |value| -> Vec<_> {
            reports(value).iter().map(|text| read(text).signature()).collect()
        };
        let mut all = signatures(3);
        assert_eq!(all, signatures(47));
        all.sort();
        assert!(all.windows(2).all(|pair| pair[0] != pair[1]), "{all:#?}");
    }

    #[test]
    fn a_summary_names_the_fault_and_the_programs_own_line() {
        let summary = |text: &str| read(text).summary().unwrap();
        assert_eq!(
            summary(&sanitizer("stack-buffer-overflow", 8)),
            "AddressSanitizer: stack-buffer-overflow (at main /home/a.cpp:20)"
        );
        assert_eq!(summary(&python(5, "KeyError: 3")), "KeyError: 3 (at a.py, line 5, in main)");
        assert_eq!(
            summary(&java("StackOverflowError")),
            "java.lang.StackOverflowError (at Main.search(Main.java:4))"
        );
        assert_eq!(summary(&rust("a.rs:3:9", "no start", 1)), "panicked: no start (at a.rs:3:9)");
        let wrapped = "Exception in thread \"main\" java.lang.RuntimeException: x
\tat Main.main(Main.java:7)
Caused by: java.lang.NumberFormatException: x
\tat java.base/java.lang.Integer.parseInt(Integer.java:668)
\t... 1 more";
        assert_eq!(
            summary(wrapped),
            "java.lang.NumberFormatException: x (at Main.main(Main.java:7))"
        );
    }

    #[test]
    fn an_excerpt_keeps_the_lines_that_matter_as_they_are() {
        let traceback = python(5, "KeyError: 3");
        assert_eq!(read(&format!("noise\n{traceback}")).excerpt().join("\n"), traceback);
        let excerpt = read(&sanitizer("SEGV", 1)).excerpt();
        assert!(excerpt[0].starts_with("==1==ERROR") && excerpt[4].starts_with("SUMMARY"));
        assert_eq!(excerpt.len(), 5);
        assert_eq!(read(&java("StackOverflowError")).excerpt().len(), 7);
    }

    #[test]
    fn other_text_is_shown_from_both_ends() {
        assert_eq!(read("one\r\n\r\ntwo").summary().unwrap(), "one | two");
        let mut lines: Vec<_> = (1..=100).map(|number| format!("line {number}")).collect();
        assert_eq!(read(&lines.join("\n")).summary().unwrap(), "line 1 | ... | line 100");
        lines[49] = "cannot go on: an error".to_owned();
        let excerpt = read(&lines.join("\n")).excerpt();
        assert_eq!(excerpt[3..8], ["line 4", "...", &lines[49], "...", "line 95"]);
        assert_eq!(read(&"é".repeat(5000)).summary().unwrap().chars().count(), LINE_CHARACTERS + 3);
        assert_eq!(read(" \n").summary(), None);
    }

    #[test]
    fn a_report_that_is_cut_off_anywhere_can_still_be_read() {
        for report in reports(1) {
            for length in 2..report.len().min(600) {
                let said = ErrorOutput::read(&report.as_bytes()[..length]);
                assert!(said.summary().is_some() && said.excerpt().len() < 20, "{report:.length$}");
            }
        }
    }
}
