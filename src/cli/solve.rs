//! `gridmill solve`.

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anstyle::Style;
use anyhow::Result;
use indicatif::ProgressBar;

use super::console::{BAD, BOLD, Console, DOUBTFUL, GOOD};
use super::options::Recording;
use super::reading::Reading;
use super::{Context, Exit, interrupt, summary, values};
use crate::commands::solve::{Message, Profile, Progress, Settings, SolveRequest, Summary, Totals};
use crate::input::corpus::Corpus;
use crate::problem::AUTO;
use crate::results::Outcome;
use crate::support::units::{bytes, counted, duration, grouped, printable};

const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

/// The progress bar names a case that has been running for this long.
const SLOW_CASE: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill solve < input.txt
  gridmill solve tests/ more.zip --check --csv results.csv")]
pub(super) struct Args {
    /// Files, folders or archives, compressed or not; `-` or none is standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Which solver to use; `gridmill list` describes them
    #[arg(long, value_name = "NAME", default_value = AUTO, value_parser = values::solver())]
    solver: &'static str,

    /// Compare each answer with the one in the answer file beside its input
    #[arg(long)]
    check: bool,

    /// Confirm each answer by playing out a best plan under the problem's rules
    #[arg(long)]
    verify: bool,

    /// Write an answer file for each input into DIR, with the same folders as the inputs
    #[arg(long, value_name = "DIR")]
    answers: Option<PathBuf>,

    /// Give up a case after this long, record an error for it, and go on [default: no limit]
    #[arg(long, value_name = "TIME", value_parser = values::time)]
    time_limit: Option<Duration>,

    /// Solve each case N times, and record its shortest time
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = values::count())]
    repeat: u64,

    /// Measure the share of the work that only one thread can do at a time
    #[arg(long, hide = true)]
    serial_share: bool,

    #[command(flatten)]
    recording: Recording,

    #[command(flatten)]
    reading: Reading,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let (began, console, jobs) = (Instant::now(), &context.console, context.jobs());
    let corpus = args.reading.corpus(&args.paths, console)?;
    let request = args.request(&corpus, jobs, console);
    let run = request.begin()?;
    if request.writes_files() {
        interrupt::tidy_up_on_interrupt(console, run.resumable());
    }

    // Answers that are printed on the same terminal would break up the bar.
    let has_room = !request.prints_answers() || !console.shares_terminal_with_results();
    let bar = (console.shows_progress() && has_room)
        .then(|| summary::byte_progress(console, &corpus, run.selection()));
    let (progress, profile) = (Progress::default(), args.serial_share.then(Profile::default));
    let result = showing_progress(bar, &progress, &corpus, || {
        run.solve(&progress, profile.as_ref(), &|message| match message {
            Message::Warning(text) => console.warn(text),
            Message::Wrong(text) => console.finding("wrong", text),
            Message::Error(text) => console.error(text),
        })
    })?;

    console.finish();
    if !console.is_quiet() {
        summarise(console, &result, args.check);
        summary::mention_passed_over(console, &corpus);
        let (elapsed, new_rows) = (began.elapsed(), result.totals.rows() - result.resumed);
        let rate = bytes((progress.bytes() as f64 / elapsed.as_secs_f64()) as u64);
        console.say(format_args!("{}, {rate}/s", summary::pace(elapsed, jobs, new_rows, "cases")));
        mention_slowest(console, &result.totals);
    }
    profile.iter().for_each(|profile| console.insist(serial_share(profile)));
    if result.had_nothing_to_check {
        console.fatal("--check found no answer file beside any input");
        return Ok(Exit::Trouble);
    }
    Ok(Exit::of(result.totals.has_trouble(), result.totals.failed > 0))
}

impl Args {
    fn request<'a>(
        &'a self,
        corpus: &'a Corpus,
        jobs: usize,
        console: &Console,
    ) -> SolveRequest<'a> {
        SolveRequest {
            corpus,
            solver: self.solver,
            settings: Settings {
                problem: self.reading.problem,
                check: self.check,
                verify: self.verify,
                time_limit: self.time_limit,
                extra_attempts: self.repeat - 1,
            },
            answers: self.answers.as_deref(),
            csv: self.recording.csv.as_deref(),
            shard: self.recording.shard.unwrap_or_default(),
            resume: self.recording.resume,
            jobs,
            wants_slowest: !console.is_quiet(),
        }
    }
}

/// Does `work` while another thread redraws the bar, so that it moves even when no case finishes.
fn showing_progress<T>(
    bar: Option<&ProgressBar>,
    progress: &Progress,
    corpus: &Corpus,
    work: impl FnOnce() -> T,
) -> T {
    let Some(bar) = bar else { return work() };
    std::thread::scope(|scope| {
        let (_while_working, finished) = mpsc::channel::<()>();
        // Without a thread there is no bar, which is no reason to stop.
        let _ = std::thread::Builder::new().spawn_scoped(scope, move || {
            while finished.recv_timeout(REDRAW_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                bar.set_prefix(slow_case(progress, corpus).unwrap_or_default());
                bar.set_message(format!("{}, ", counted(progress.rows(), "case")));
                bar.set_position(progress.bytes());
            }
        });
        work()
    })
}

fn slow_case(progress: &Progress, corpus: &Corpus) -> Option<String> {
    let running = progress.longest_running(Instant::now()).filter(|case| case.time >= SLOW_CASE)?;
    let (file, seconds) = (corpus.inputs[running.input].name(), running.time.as_secs());
    Some(format!("still solving {}, case {}, after {seconds} s", printable(&file), running.case))
}

fn summarise(console: &Console, result: &Summary, checked: bool) {
    let Summary { totals, files, .. } = result;
    let styles = [GOOD, Style::new(), BAD, BAD];
    let outcomes =
        (0..4).map(|index| (totals.outcomes[index], Outcome::NAMES[index], styles[index]));
    let (cases, files) = (counted(totals.rows(), "case"), counted(*files, "file"));
    console.say(format_args!("{BOLD}{cases} in {files}{BOLD:#}: {}", summary::breakdown(outcomes)));
    if checked {
        let checks = [
            (totals.passed, "pass", GOOD),
            (totals.failed, "fail", BAD),
            (totals.missing, "missing", DOUBTFUL),
        ];
        console.say(format_args!("checks: {}", summary::breakdown(checks)));
    }
    if let Some(written) = result.answer_files {
        console.say(format_args!("answer files: {}", grouped(written)));
    }
    summary::mention_resumed(console, result.resumed);
}

fn mention_slowest(console: &Console, totals: &Totals) {
    for (rank, slow) in totals.slowest.iter().enumerate().filter(|_| totals.rows() > 1) {
        let label = if rank == 0 { "slowest:" } else { "" };
        let (time, file) =
            (duration(Duration::from_nanos(slow.nanoseconds)), printable(&slow.file));
        console.say(format_args!("{label:8} {time:>8}  {file}, case {}", slow.case));
    }
}

fn serial_share(profile: &Profile) -> String {
    let times @ [reading, _, writing] = profile.times();
    let all: Duration = times.iter().sum();
    let [serial, reading, writing] =
        [reading + writing, reading, writing].map(|time| 100.0 * time.div_duration_f64(all));
    let all = duration(all);
    format!("serial share: {serial:.1}% of {all} (reading {reading:.1}%, writing {writing:.1}%)")
}
