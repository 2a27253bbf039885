//! Shows a failing or slow input, as `stress` and `hunt` end by doing.

use std::fmt::Write;
use std::path::Path;

use anstyle::Style;
use anyhow::Result;

use super::console::{BAD, BOLD, Console, DOUBTFUL};
use super::page::{self, TextTable};
use super::{Exit, summary};
use crate::commands::stress::{FailureReport, Repetition};
use crate::draw::{Picture, SymbolPicture};
use crate::exec::Cases;
use crate::support::units::{counted, duration, printable};

/// An input up to this long is printed whole.
const PRINTED_BYTES: usize = 2000;
const PRINTED_LINES: usize = 60;

/// Prints `report`, ending with `last_line`. What went wrong on the way is returned after that.
pub(super) fn show(report: FailureReport, last_line: &str, console: &Console) -> Result<Exit> {
    let FailureReport { failure, repetition, stopped_after, statements, mistakes, .. } = &report;
    if let Some(time) = *stopped_after {
        console.warn(format_args!(
            "shrinking stopped after {}; `stress --shrink-time` allows more",
            duration(time)
        ));
    }
    let mut text = format!("{BAD}failure:{BAD:#} {}\n", printable(&failure.message));
    failure.details().iter().for_each(|line| _ = writeln!(text, "    {}", printable(line)));
    match *repetition {
        Repetition::Reliable => {}
        Repetition::Unreliable => {
            _ = writeln!(
                text,
                "{DOUBTFUL}The failure did not repeat every time{DOUBTFUL:#} that its input was run again."
            )
        }
        Repetition::Never(runs) => {
            let _ = writeln!(
                text,
                "{DOUBTFUL}The failure did not repeat{DOUBTFUL:#} in {} of the same input, so it was not shrunk.\n\
                 It may come from chance, uninitialised memory, leftover files or a busy machine.",
                counted(runs.into(), "more run")
            );
        }
    }
    let _ = write!(text, "\n{}", input(&failure.cases, failure.culprit));

    let mut table = TextTable::default();
    statements
        .iter()
        .for_each(|(name, statement)| table.row([(BOLD, name), (Style::new(), statement)]));
    let _ = writeln!(text, "{}", table.text("  ", |_| false));
    summary::diagnosis(mistakes).iter().for_each(|line| _ = writeln!(text, "{line}"));
    report.saved.iter().for_each(|(path, has_answer)| text += &saved(path, *has_answer));
    if let Some(path) = &report.unshrunk {
        let _ =
            writeln!(text, "before it was shrunk, it was {}", printable(&path.to_string_lossy()));
    }
    let printed = page::print(&format!("{text}{}", last_line));
    report.trouble.map_or(Ok(()), Err)?;
    printed?;
    Ok(Exit::Finding)
}

/// The text of `cases` if it is short, and a picture of the `shown` one. It ends in an empty line.
pub(super) fn input(cases: &Cases, shown: usize) -> String {
    let (input, mut text) = (cases.input(), String::new());
    let is_printed = input.len() <= PRINTED_BYTES
        && input.split_inclusive(|&byte| byte == b'\n').count() <= PRINTED_LINES;
    if is_printed {
        let _ = writeln!(text, "{}", String::from_utf8_lossy(&input));
    }
    let picture = match cases {
        Cases::BuiltIn(problem, grids) => {
            Picture::of(*problem, &grids[shown]).ok().map(|it| it.text(page::viewport()))
        }
        // The text above is all that a picture of a user's grid would show.
        Cases::Own(..) if is_printed => None,
        Cases::Own(problem, grids) => {
            Some(SymbolPicture::of(&problem.file, &grids[shown]).text(page::viewport()))
        }
    };
    if let Some(picture) = picture {
        if cases.len() > 1 {
            let _ = writeln!(text, "The input has {}. This is case {}:", extent(cases), shown + 1);
        }
        let _ = writeln!(text, "{picture}");
    }
    text
}

/// The line that says where an input is.
pub(super) fn saved(path: &Path, has_answer: bool) -> String {
    let answer = if has_answer {
        "with its answer beside it"
    } else {
        "without an answer, since none could be worked out in time"
    };
    format!("saved as {}, {answer}\n", printable(&path.to_string_lossy()))
}

/// `3 cases of 120 cells`.
pub(super) fn extent(cases: &Cases) -> String {
    format!(
        "{} of {}",
        counted(cases.len() as u64, "case"),
        counted(cases.cell_count() as u64, "cell")
    )
}
