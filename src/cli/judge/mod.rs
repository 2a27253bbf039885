//! `gridmill judge`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;

use super::console::{BAD, BOLD, Console, GOOD, Unit};
use super::options::{Reading, Recording, Running};
use super::{Context, Exit, interrupt, summary};
use crate::commands::judge::{Judge, Judgement, Usage};
use crate::exec::verdict::Verdict;
use crate::exec::{Program, RunDefaults};
use crate::input::corpus::Corpus;
use crate::results::{ResultFile, RowsPerInput, Run, RunRequest};
use crate::support::units::{bytes, counted, duration, printable};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill judge tests/ --exec ./solution
  gridmill judge tests.zip --exec 'python3 solution.py' --time-limit 10s --csv verdicts.csv")]
pub(super) struct Args {
    /// Files, folders, .gz or .zip; `-` is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// The program and its arguments, split into words and run without a shell
    #[arg(long, value_name = "CMD")]
    exec: Program,

    #[command(flatten)]
    running: Running,

    #[command(flatten)]
    recording: Recording,

    #[command(flatten)]
    reading: Reading,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let (began, console, jobs) = (Instant::now(), &context.console, context.jobs());
    let tester = args
        .running
        .testers(std::slice::from_ref(&args.exec), &RunDefaults::default(), console)?
        .remove(0);
    let corpus = args.reading.corpus(&args.paths, console)?;
    let mut tally = Tally::default();
    let Run { selection, mut csv, resumed, hashing, warnings, .. } = args
        .request(&corpus, jobs)
        .begin(|_, row| Judgement::read(row).map(|earlier| tally.add(&earlier)))?;
    warnings.iter().for_each(|warning| console.warn(warning));
    interrupt::tidy_up_on_interrupt(console, csv.as_ref().and_then(ResultFile::resumable));

    let selected: Vec<usize> =
        (0..corpus.inputs.len()).filter(|&input| selection.has_input(input)).collect();
    let bar = console.progress(Some(selected.len() as u64), Unit::Items("files"));
    let judge = Judge::new(&corpus.inputs, args.reading.problem, tester, jobs);
    let mut numbers = selected.iter();
    judge.run(&selected, |judgement| {
        if let Some((csv, &input)) = csv.as_mut().zip(numbers.next()) {
            let read = hashing.start(&corpus.inputs[input]).finish();
            csv.add(input, read, 1, |rows| judgement.write(rows))?;
        }
        complain(console, &judgement);
        tally.add(&judgement);
        bar.inc(1);
        Ok(())
    })?;
    csv.map(ResultFile::finish)
        .transpose()?
        .iter()
        .flatten()
        .for_each(|warning| console.warn(warning));

    console.finish();
    tally.summarise(console);
    summary::mention_resumed(console, resumed);
    summary::mention_passed_over(console, &corpus);
    console.say(summary::pace(began.elapsed(), jobs, tally.files - resumed, "files"));
    // The outputs of an earlier run are gone, and a diagnosis must fit them all.
    if resumed == 0 {
        summary::diagnosis(&judge.diagnose()?).into_iter().for_each(|line| console.insist(line));
    }
    let accepted = tally.verdicts[Verdict::Accepted as usize];
    Ok(Exit::of(tally.unjudged > 0, accepted < tally.files))
}

impl Args {
    fn request<'a>(&'a self, corpus: &'a Corpus, jobs: usize) -> RunRequest<'a> {
        let mut options = vec![
            ("exec", Some(self.exec.to_string())),
            ("problem", self.reading.problem.map(|problem| problem.to_string())),
        ];
        options.extend(self.running.spelled(&RunDefaults::default()));
        RunRequest {
            command: "judge",
            headers: &[&Judgement::COLUMNS],
            files: self.exec.files(),
            options,
            corpus,
            reads_answers: true,
            shard: self.recording.shard.unwrap_or_default(),
            rows_per_input: RowsPerInput::Fixed(1),
            csv: self.recording.csv.as_deref(),
            resume: self.recording.resume,
            jobs,
        }
    }
}

fn complain(console: &Console, Judgement { file, warnings, outcome }: &Judgement) {
    warnings.iter().for_each(|warning| console.warn(warning));
    match outcome {
        Ok((ruling, _)) if ruling.verdict == Verdict::Accepted => {}
        Ok((ruling, usage)) => {
            console.finding(
                ruling.verdict.name(),
                format_args!("{file}: {} ({})", ruling.message, describe(usage)),
            );
        }
        Err(fault) => console.error(fault.in_file(file)),
    }
}

fn describe(usage: &Usage) -> String {
    format!("{} wall, {} CPU, {}", duration(usage.wall), duration(usage.cpu), bytes(usage.memory))
}

#[derive(Default)]
struct Tally {
    files: u64,
    verdicts: [u64; Verdict::ALL.len()],
    unjudged: u64,
    slowest: Option<(Usage, String)>,
    largest: Option<(Usage, String)>,
}

impl Tally {
    fn add(&mut self, judgement: &Judgement) {
        self.files += 1;
        let Ok((ruling, usage)) = &judgement.outcome else { return self.unjudged += 1 };
        self.verdicts[ruling.verdict as usize] += 1;
        if self.slowest.as_ref().is_none_or(|(most, _)| usage.wall > most.wall) {
            self.slowest = Some((*usage, judgement.file.clone()));
        }
        if self.largest.as_ref().is_none_or(|(most, _)| usage.memory > most.memory) {
            self.largest = Some((*usage, judgement.file.clone()));
        }
    }

    fn summarise(&self, console: &Console) {
        let style = |verdict| if verdict == Verdict::Accepted { GOOD } else { BAD };
        let counts = Verdict::ALL
            .map(|verdict| (self.verdicts[verdict as usize], verdict.name(), style(verdict)));
        let counts =
            summary::breakdown(counts.into_iter().chain([(self.unjudged, "invalid", BAD)]));
        console.say(format_args!("{BOLD}{}{BOLD:#}: {counts}", counted(self.files, "file")));
        for (label, record) in [("slowest", &self.slowest), ("largest", &self.largest)] {
            if let Some((usage, file)) = record {
                console.say(format_args!("{label}: {} ({})", printable(file), describe(usage)));
            }
        }
    }
}
