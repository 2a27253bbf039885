//! Standard error: messages, the progress bar and the summary.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Instant;

use anstyle::{AnsiColor, Style};
use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressState, ProgressStyle};
use parking_lot::Mutex;

use crate::input::corpus::Corpus;
use crate::problem::Mistake;
use crate::results::Changes;
use crate::support::units::{counted, duration, grouped, printable};

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const PLAIN: Style = Style::new();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(crate) const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();

/// How many messages of one kind are shown before the rest are only counted.
const SHOWN_OF_A_KIND: u64 = 10;

/// Prints on standard error, and moves the progress bar out of the way while it does.
pub(crate) struct Console {
    pub(crate) began: Instant,
    has_errors: AtomicBool,
    has_findings: AtomicBool,
    is_stdout_reserved: AtomicBool,
    quiet: bool,
    shows_progress: bool,
    bar: ProgressBar,
    /// What it would have printed, while it holds its messages back.
    held: Mutex<Option<String>>,
    errors: AtomicU64,
    warnings: AtomicU64,
    findings: AtomicU64,
}

impl Console {
    pub(crate) fn new(quiet: bool) -> Self {
        Self {
            began: Instant::now(),
            has_errors: AtomicBool::new(false),
            has_findings: AtomicBool::new(false),
            is_stdout_reserved: AtomicBool::new(false),
            quiet,
            shows_progress: !quiet && io::stderr().is_terminal(),
            bar: ProgressBar::hidden(),
            held: Mutex::default(),
            errors: AtomicU64::new(0),
            warnings: AtomicU64::new(0),
            findings: AtomicU64::new(0),
        }
    }

    /// A console without a bar, which prints nothing until it is [released](Self::release).
    pub(super) fn holding_back(quiet: bool) -> Self {
        Self { shows_progress: false, held: Mutex::new(Some(String::new())), ..Self::new(quiet) }
    }

    pub(super) fn release(&self) {
        let held = self.held.lock().take().unwrap_or_default();
        held.lines().for_each(|line| self.print_always(line));
    }

    pub(crate) fn is_quiet(&self) -> bool {
        self.quiet
    }

    /// Keeps standard output for a CSV or for answers, so that tables go to standard error.
    pub(crate) fn reserve_stdout(&self) {
        self.is_stdout_reserved.store(true, Ordering::Relaxed);
    }

    pub(super) fn is_stdout_reserved(&self) -> bool {
        self.is_stdout_reserved.load(Ordering::Relaxed)
    }

    /// Whether a progress bar would be seen, and so is worth measuring the work for.
    pub(crate) fn shows_progress(&self) -> bool {
        self.shows_progress
    }

    /// Whether standard output goes to a terminal on which it would break up the bar.
    pub(crate) fn shares_terminal_with_results(&self) -> bool {
        self.shows_progress && io::stdout().is_terminal()
    }

    /// Starts the bar, which counts `unit`s up to `total`. [`Self::finish`] takes it away.
    /// Its prefix, if it is given one, is shown as a second line.
    pub(crate) fn progress(&self, total: Option<u64>, unit: Unit) -> &ProgressBar {
        if self.shows_progress() {
            let bar = if total.is_some() { "{wide_bar} {percent:>3}%" } else { "{spinner}" };
            let left = if total.is_some() { "{left}" } else { "" };
            let amount = match unit {
                Unit::Bytes => "{binary_bytes}, {binary_bytes_per_sec}".to_owned(),
                Unit::Items(name) => format!("{{human_pos}} {name}, {{rate}}/s"),
                Unit::Share => "{elapsed}".to_owned(),
            };
            let rate = |state: &ProgressState, out: &mut dyn std::fmt::Write| {
                let _ = out.write_str(&grouped(state.per_sec() as u64));
            };
            // Before anything has finished there is no rate, and the estimate would be zero.
            let time_left = |state: &ProgressState, out: &mut dyn std::fmt::Write| {
                if state.pos() > 0 {
                    let _ = write!(out, ", {:#} left", HumanDuration(state.eta()));
                }
            };
            let template = format!("{bar} {{msg}}{amount}{left}\n{{prefix}}");
            if let Ok(style) = ProgressStyle::with_template(&template) {
                self.bar.set_style(style.with_key("rate", rate).with_key("left", time_left));
            }
            self.bar.reset();
            self.bar.set_length(total.unwrap_or(u64::MAX));
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        &self.bar
    }

    /// Starts a bar for a search with a budget. The returned function takes the share that is
    /// spent, and a way to describe the state, which is used only if the bar is shown.
    pub(crate) fn budget_progress(&self) -> impl Fn(f64, &dyn Fn() -> String) + Sync {
        const STEPS: f64 = 1000.0;
        let bar = self.progress(Some(STEPS as u64), Unit::Share);
        move |spent, state| {
            if self.shows_progress() {
                bar.set_message(format!("{}, ", state()));
                bar.set_position((STEPS * spent) as u64);
            }
        }
    }

    /// An error in one input. The first few are shown, even with `--quiet`.
    pub(crate) fn error(&self, message: impl Display) {
        self.has_errors.store(true, Ordering::Relaxed);
        if is_among_first(&self.errors) {
            self.labelled(BAD, "error", &message);
        }
    }

    /// Something that the run was there to find, such as a wrong answer. The first few are shown.
    pub(crate) fn finding(&self, label: &str, message: impl Display) {
        self.finding_with(label, message, &[]);
    }

    /// Like [`Self::finding`], with the `details` that belong to it.
    pub(crate) fn finding_with(&self, label: &str, message: impl Display, details: &[String]) {
        if is_among_first(&self.findings) {
            self.finding_in_full(label, message, details);
        }
    }

    /// A finding that is shown however many came before it, with the `details` that belong to it.
    pub(crate) fn finding_in_full(&self, label: &str, message: impl Display, details: &[String]) {
        self.has_findings.store(true, Ordering::Relaxed);
        self.labelled(BAD, label, &message);
        self.quote(details);
    }

    /// The first few warnings are shown, and none with `--quiet`.
    pub(crate) fn warn(&self, message: impl Display) {
        if !self.quiet && is_among_first(&self.warnings) {
            self.labelled(DOUBTFUL, "warning", &message);
        }
    }

    /// A line of the summary, which may hold styles. Text from users must be made [`printable`].
    pub(crate) fn say(&self, line: impl Display) {
        if !self.quiet {
            self.print_always(line);
        }
    }

    /// A line that must not be lost, and so is shown even with `--quiet`.
    pub(crate) fn print_always(&self, line: impl Display) {
        let line = format!("{line}\n");
        if let Some(held) = &mut *self.held.lock() {
            return held.push_str(&line);
        }
        // With standard error gone, there is nowhere to report that.
        let _ = self.bar.suspend(|| anstream::stderr().write_all(line.as_bytes()));
    }

    /// Lines that another program has printed, below the message that they belong to.
    pub(crate) fn quote(&self, lines: &[String]) {
        for line in lines {
            self.print_always(format_args!("  {DIM}|{DIM:#} {}", printable(line)));
        }
    }

    /// The error that ended the run, which is always shown.
    pub(crate) fn fatal(&self, message: impl Display) {
        self.labelled(BAD, "error", &message);
    }

    /// `1.20 s with 2 jobs, 8,000 cases/s`.
    pub(crate) fn pace(&self, jobs: usize, count: u64, plural: &str) -> String {
        let elapsed = self.began.elapsed();
        let rate = count as f64 / elapsed.as_secs_f64().max(1e-9);
        let rate = if rate < 10.0 { format!("{rate:.2}") } else { grouped(rate as u64) };
        format!("{} with {}, {rate} {plural}/s", duration(elapsed), counted(jobs as u64, "job"))
    }

    pub(crate) fn mention_passed_over(&self, corpus: &Corpus) {
        corpus.omissions().for_each(|omission| self.say(omission));
    }

    pub(crate) fn mention_resumed(&self, kept_rows: u64, changes: Option<Changes>) {
        if let Some(changes) = changes {
            let rows = counted(kept_rows, "row");
            self.say(format_args!("resumed after {rows} of an earlier run: {changes}"));
        }
    }

    /// Whether an error has been shown, which makes the exit status 2.
    pub(crate) fn has_errors(&self) -> bool {
        self.has_errors.load(Ordering::Relaxed)
    }

    /// Whether there has been a finding, which makes the exit status at least 1.
    pub(crate) fn has_findings(&self) -> bool {
        self.has_findings.load(Ordering::Relaxed)
    }

    /// Takes the bar away and counts the messages that were not shown. Call it before the summary.
    pub(crate) fn finish(&self) {
        self.bar.finish_and_clear();
        let kinds =
            [(&self.errors, "error"), (&self.warnings, "warning"), (&self.findings, "failure")];
        for (count, noun) in kinds {
            let hidden = count.swap(0, Ordering::Relaxed).saturating_sub(SHOWN_OF_A_KIND);
            if hidden > 0 {
                self.print_always(format_args!(
                    "... and {}",
                    counted(hidden, &format!("more {noun}"))
                ));
            }
        }
    }

    fn labelled(&self, style: Style, label: &str, message: &dyn Display) {
        let message = message.to_string();
        self.print_always(format_args!("{style}{label}:{style:#} {}", printable(&message)));
    }
}

/// Adds a message to the `count` of its kind, and tells whether it is still shown.
fn is_among_first(count: &AtomicU64) -> bool {
    count.fetch_add(1, Ordering::Relaxed) < SHOWN_OF_A_KIND
}

/// What a progress bar counts.
#[derive(Clone, Copy)]
pub(crate) enum Unit {
    Bytes,
    /// Things with this plural name.
    Items(&'static str),
    /// Fractions of a budget. Their number means nothing to the user, so the time is shown instead.
    Share,
}

/// `8 solved, 3 unreachable`, leaving out what did not occur.
pub(crate) fn breakdown<'a>(counts: impl IntoIterator<Item = (u64, &'a str, Style)>) -> String {
    let parts = counts.into_iter().filter(|&(count, ..)| count > 0);
    let parts: Vec<String> = parts
        .map(|(count, name, style)| format!("{style}{} {name}{style:#}", grouped(count)))
        .collect();
    if parts.is_empty() { "none".to_owned() } else { parts.join(", ") }
}

/// What to say of the known mistakes that a program's outputs match.
pub(crate) fn name_mistakes(mistakes: &[&Mistake]) -> Vec<String> {
    let entry =
        |Mistake { name, about, .. }: &&Mistake| format!("{BOLD}{name}{BOLD:#}: it {about}");
    match mistakes {
        [] => Vec::new(),
        [only] => vec![format!("its outputs match the known mistake {}", entry(only))],
        several => {
            let opening =
                "its outputs match each of these known mistakes; more tests may tell them apart";
            let entries = several.iter().map(|mistake| format!("  {}", entry(mistake)));
            std::iter::once(opening.to_owned()).chain(entries).collect()
        }
    }
}
