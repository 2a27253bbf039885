//! Recognises the crash reports of the usual contest languages.

/// How many stack frames are shown.
const FRAMES: usize = 4;

/// A fault that a language's runtime has reported.
pub(super) struct CrashReport {
    /// What went wrong, in the runtime's words.
    pub headline: String,
    /// Where in the program, if the headline does not say.
    pub place: Option<String>,
    /// Text that is the same whenever this fault happens.
    pub signature: String,
    /// The indices of the lines that are worth showing.
    pub lines: Vec<usize>,
}

/// Undefined behaviour comes late in the list, because a program usually runs on after that report.
pub(super) fn recognise(lines: &[String]) -> Option<CrashReport> {
    let formats = [sanitizer, rust_panic, python, java, cpp_library, undefined_behaviour, other];
    formats.iter().find_map(|format| format(lines))
}

impl CrashReport {
    /// A fault that is identified by its `kind` and its place.
    fn new(headline: &str, kind: &str, place: Option<&str>, lines: Vec<usize>) -> Self {
        // The stack or the memory can run out at any line, so there the place is left out.
        let exhausted = ["stack-overflow", "StackOverflow", "Recursion", "Memory", "out-of-memory"];
        let is_anywhere = exhausted.iter().any(|word| kind.contains(word));
        let signature = match place.filter(|_| !is_anywhere) {
            Some(place) => format!("{kind} at {place}"),
            None if kind.contains("Assertion") => format!("{kind} {}", without_values(headline)),
            None => kind.to_owned(),
        };
        Self { headline: headline.to_owned(), place: place.map(str::to_owned), signature, lines }
    }
}

/// `==7==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x60...`, and then frames such as
/// `#0 0x55... in main a.cpp:5`.
fn sanitizer(lines: &[String]) -> Option<CrashReport> {
    let (start, report) = lines.iter().enumerate().find_map(|(index, line)| {
        let (_, report) = line.split_once("ERROR: ").or_else(|| line.split_once("WARNING: "))?;
        report.split_once(": ")?.0.ends_with("Sanitizer").then_some((index, report))
    })?;
    let headline = [" on ", " (", " 0x"].iter().fold(report, |text, end| before(text, end));
    let find = |text: &str| (start..lines.len()).find(|&index| lines[index].contains(text));
    let first_frame = find(" #0 ").unwrap_or(lines.len());
    let frames = (first_frame..lines.len()).map_while(|index| {
        let (_number, frame) = lines[index].trim().strip_prefix('#')?.split_once(' ')?;
        Some((index, frame.split_once(" in ").map_or(frame, |(_address, named)| named)))
    });
    let library_signs = ["sanitizer", "libasan", "/usr/", "/lib/", "sysdeps"];
    let is_library = |frame: &str| library_signs.iter().any(|sign| frame.contains(sign));
    let own = frames.clone().find(|(_, frame)| frame.contains(['/', ':']) && !is_library(frame));
    let mut shown: Vec<_> = (start..first_frame).take(FRAMES).collect();
    shown.extend(frames.take(FRAMES).chain(own).map(|(index, _)| index));
    shown.extend([" is located ", "<== Memory access", "SUMMARY: "].into_iter().filter_map(find));
    let kind = headline.replace(|c: char| c.is_ascii_digit(), "");
    Some(CrashReport::new(headline, &kind, own.map(|own| own.1), shown))
}

/// `thread 'main' panicked at a.rs:2:5:`, with the message on the next line.
fn rust_panic(lines: &[String]) -> Option<CrashReport> {
    let start =
        lines.iter().position(|line| line.contains("' ") && line.contains(" panicked at "))?;
    let place = lines[start].split_once(" panicked at ")?.1.trim_end_matches(':');
    let is_message = |&index: &usize| {
        !["note: ", "stack backtrace"].iter().any(|other| lines[index].starts_with(other))
    };
    let shown: Vec<_> = (start..lines.len()).take_while(is_message).take(FRAMES).collect();
    let message = shown.get(1).map_or("", |&index| &lines[index]);
    // The message may quote the input. It is needed only where the place is in the library.
    let kind = if place.contains("/library/") { without_values(message) } else { "panic".into() };
    Some(CrashReport::new(&format!("panicked: {message}"), &kind, Some(place), shown))
}

/// Indented frames such as `File "a.py", line 3, in main`, and then `IndexError: ...`.
fn python(lines: &[String]) -> Option<CrashReport> {
    let is_frame = |line: &String| line.starts_with("  File \"") && line.contains("\", line ");
    let frame = lines.iter().rposition(is_frame)?;
    let end = (frame..lines.len()).find(|&index| !lines[index].starts_with(' '))?;
    let start = lines[..frame].iter().rposition(|line| line.contains("Traceback (most recent"));
    let frames = (start.unwrap_or(frame)..=frame).rev().filter(|&index| is_frame(&lines[index]));
    let first_shown = frames.take(FRAMES - 1).last().unwrap_or(frame);
    let shown = start.into_iter().chain((first_shown..=end).rev().take(4 * FRAMES)).collect();
    let place = lines[frame].trim().trim_start_matches("File ").replace('"', "");
    Some(CrashReport::new(&lines[end], before(&lines[end], ":"), Some(&place), shown))
}

/// `Exception in thread "main" java.lang.X: ...`, and then frames such as `at
/// Main.main(Main.java:3)`.
fn java(lines: &[String]) -> Option<CrashReport> {
    let first = lines.iter().position(|line| line.contains("Exception in thread \""))?;
    let cause = (first..lines.len()).rfind(|&index| lines[index].starts_with("Caused by: "));
    let headline = match cause {
        Some(index) => lines[index].trim_start_matches("Caused by: "),
        None => lines[first].split_once("\" ")?.1,
    };
    let mut fault = exception(lines, cause.unwrap_or(first), headline, first);
    if fault.place.is_none() {
        // Java leaves out the frames that a cause shares with the exception that wraps it.
        let outer = exception(lines, first, headline, first);
        fault.lines.extend(&outer.lines);
        fault = CrashReport { lines: fault.lines, ..outer };
    }
    Some(fault)
}

/// An exception on the line `start`, with any frames below it. The line `also_shown` gives context.
fn exception(lines: &[String], start: usize, headline: &str, also_shown: usize) -> CrashReport {
    let frames = (start + 1..lines.len())
        .map_while(|index| Some((index, lines[index].trim_start().strip_prefix("at ")?)));
    let is_library = |frame: &str| frame.starts_with("java.") || frame.contains("node:");
    let own = frames.clone().find(|(_, frame)| !is_library(frame));
    let frames = frames.take(FRAMES).chain(own).map(|(index, _)| index);
    let shown = [also_shown, start].into_iter().chain(frames).collect();
    CrashReport::new(headline, before(headline, ":"), own.map(|own| own.1), shown)
}

/// A failed `assert`, an uncaught exception, or a check of libstdc++'s debug mode.
fn cpp_library(lines: &[String]) -> Option<CrashReport> {
    lines.iter().enumerate().rev().find_map(|(index, line)| {
        let next = lines.get(index + 1).map_or("", |next| next.trim());
        if let Some((place, condition)) = line.split_once(": Assertion ") {
            // The line holds only source text, so its numbers are the same for every input.
            let place = place.split(": ").find(|part| part.ends_with(|c: char| c.is_ascii_digit()));
            let headline = format!("Assertion {condition}");
            Some(CrashReport::new(&headline, &format!("assert {condition}"), place, vec![index]))
        } else if line.contains("terminate called ") {
            let what = next.strip_prefix("what():").map(str::trim);
            let headline = what.map_or(line.clone(), |what| format!("{line}: {what}"));
            let source = without_values(before(what.unwrap_or(""), ": "));
            let shown = (index..=index + usize::from(what.is_some())).collect();
            let thrown = &line[line.find("terminate called ")?..];
            Some(CrashReport::new(&headline, &format!("{thrown} {source}"), None, shown))
        } else if line.starts_with("Error: attempt to ") {
            let headline =
                if line.ends_with('.') { line.clone() } else { format!("{line} {next}") };
            let kind = without_values(before(line, ","));
            Some(CrashReport::new(&headline, &kind, None, vec![index, index + 1]))
        } else {
            None
        }
    })
}

/// `a.cpp:5:3: runtime error: signed integer overflow: ...`
fn undefined_behaviour(lines: &[String]) -> Option<CrashReport> {
    lines.iter().enumerate().rev().find_map(|(index, line)| {
        let (place, what) =
            line.split_once(": runtime error: ").filter(|_| !line.starts_with("panic"))?;
        let kind = without_values(before(what, ":"));
        Some(CrashReport::new(&format!("runtime error: {what}"), &kind, Some(place), vec![index]))
    })
}

/// A line that starts with the name of an exception, as in JavaScript, or with a fixed phrase of
/// the Go or Rust runtime.
fn other(lines: &[String]) -> Option<CrashReport> {
    let phrases = ["panic: ", "fatal error: ", "fatal runtime error: ", "memory allocation of "];
    lines.iter().enumerate().rev().find_map(|(index, line)| {
        let name = before(line, ":");
        let has_frames = lines.get(index + 1).is_some_and(|next| next.starts_with("    at "));
        let prefix = name.strip_suffix("Error").or(name.strip_suffix("Exception"));
        if prefix.is_some_and(|prefix| !prefix.contains(' ') && (!prefix.is_empty() || has_frames))
        {
            return Some(exception(lines, index, line, index));
        }
        let is_known = phrases.iter().any(|phrase| line.starts_with(phrase));
        is_known.then(|| CrashReport::new(line, &without_values(line), None, vec![index]))
    })
}

/// The part of `text` before the first `end`, or all of it.
fn before<'a>(text: &'a str, end: &str) -> &'a str {
    text.split_once(end).map_or(text, |(start, _)| start)
}

/// The words of `text` that cannot have come from the input: no numbers, addresses or quotations.
pub(super) fn without_values(text: &str) -> String {
    let unquoted = text.split(['\'', '"']).step_by(2);
    let words = unquoted.flat_map(|part| part.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let is_plain = |word: &&str| !word.is_empty() && !word.contains(|c: char| c.is_ascii_digit());
    words.filter(is_plain).collect::<Vec<_>>().join(" ")
}
