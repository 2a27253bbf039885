//! Leads from a listed case back to its grid: the command that shows it, and for a few cases the
//! picture itself.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};

use super::case_list::ListedCase;
use super::text;
use crate::cli::CommandLine;
use crate::draw::{EmbeddedPicture, Picture};
use crate::grid::Grid;
use crate::input::corpus::{Corpus, Filter, Input};
use crate::problem::Problem;
use crate::results::{CaseDescription, CaseRow, Proof, Provenance, ResultCsv, Status};
use crate::support::deadline;
use crate::support::files::STDIN_NAME;
use crate::support::order::Order;
use crate::task::InputFormat;

/// How many failing cases get a picture, and how many slow ones.
const PICTURES_OF_EACH: usize = 3;

/// A listed case may be one that takes very long to solve, and a report must not.
const TIME_FOR_ONE: Duration = Duration::from_secs(1);

/// A larger grid is drawn in blocks of several cells.
const MAX_BLOCKS_PER_SIDE: usize = 200;

/// A longer command is no use to a reader, and could make the page too large.
const MAX_COMMAND: usize = 2048;

pub(super) struct CasePicture<'a> {
    pub(super) case: &'a ListedCase,
    /// Or why it is left out.
    pub(super) picture: Result<EmbeddedPicture, String>,
}

impl CasePicture<'_> {
    /// Whether it is drawn, and is of the same case as `other`. The same name in another CSV may
    /// be another file.
    pub(super) fn shows(&self, other: &ListedCase) -> bool {
        self.picture.is_ok()
            && place(self.case) == place(other)
            && Rc::ptr_eq(&self.case.csv, &other.csv)
    }
}

fn place(case: &ListedCase) -> (&str, Option<u64>) {
    (&case.row.file, case.row.case)
}

/// The command that draws `case`, quoted for a POSIX shell. `None` if there is no such command.
pub(super) fn show_command(case: &ListedCase) -> Option<String> {
    let file = &case.row.file;
    let run = case.csv.summary();
    // A terminal acts on pasted control characters even inside quotes, other than on a line end.
    let is_typable = !file.contains(|it: char| it.is_control() && it != '\n');
    let is_grid = run.is_none_or(|run| !run.is_raw());
    if matches!(&**file, "" | STDIN_NAME) || !is_typable || !is_grid || file.len() > MAX_COMMAND {
        return None;
    }
    let path = if file.starts_with('-') { format!("./{file}") } else { file.clone() };
    let mut command = CommandLine::new("show", Some(path));
    command.values("case", case.row.case);
    command.values("problem", run.and_then(|run| run.option("problem")));
    Some(command.to_string())
}

/// Pictures of the first failing and the slowest of `listed`, of at most `room` bytes in all. A
/// case that cannot be drawn keeps its place, so that no other is taken for one of the slowest.
pub(super) fn pictures<'a>(listed: &[&'a ListedCase], mut room: usize) -> Vec<CasePicture<'a>> {
    let mut drawable = listed.to_vec();
    drawable.retain(|it| it.row.status != Status::InvalidInput && format_of(&it.csv).is_some());
    let failing = first_cases(drawable.iter().copied().filter(|case| case.listing.is_failure()));
    drawable.order_by_key(|case| Reverse(case.time()));
    let mut slowest = first_cases(drawable.into_iter().filter(|case| case.time().is_some()));
    slowest.retain(|slow| failing.iter().all(|case| place(case) != place(slow)));

    let mut provenances = HashMap::new();
    let mut pictures = Vec::new();
    for case in failing.into_iter().chain(slowest) {
        let csv = &case.csv;
        let id_prefix = format!("picture{}-", pictures.len());
        let mut case_in = |folder| {
            let provenance = provenances.entry((&csv.path, folder));
            let provenance = provenance.or_insert_with(|| Provenance::new(csv, folder));
            find_case(&case.row, csv, folder, provenance)
        };
        // The paths of a CSV start at its own folder, or else at the current one.
        let beside_csv = csv.path.parent().unwrap_or(Path::new(""));
        let found = case_in(beside_csv).or_else(|cause| case_in(Path::new("")).map_err(|_| cause));
        let picture = found.and_then(|(problem, grid)| {
            let picture = within_time(|| Picture::of(problem, &grid))?;
            let picture = picture.embedded(MAX_BLOCKS_PER_SIDE, &id_prefix)?;
            ensure!(picture.svg.len() <= room / 2, "the page has no room for it");
            room -= picture.svg.len();
            Ok(picture)
        });
        let picture = picture.map_err(|cause| text::message(&cause.to_string()));
        pictures.push(CasePicture { case, picture });
    }
    pictures
}

/// The first few different cases. A case has a row for each solver or program.
fn first_cases<'a>(rows: impl Iterator<Item = &'a ListedCase>) -> Vec<&'a ListedCase> {
    let mut seen = HashSet::new();
    rows.filter(|case| seen.insert(place(case))).take(PICTURES_OF_EACH).collect()
}

/// `None` unless the run is of built-in problems, which alone can be drawn.
fn format_of(csv: &ResultCsv) -> Option<InputFormat> {
    let Some(run) = csv.summary() else { return Some(InputFormat::BuiltIn(None)) };
    let problem = run.option("problem").map(Problem::named).transpose().ok()?;
    (!run.is_raw()).then_some(InputFormat::BuiltIn(problem))
}

fn within_time<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    deadline::until(Some(Instant::now() + TIME_FOR_ONE), || {
        let result = work();
        ensure!(result.is_ok() || deadline::check().is_ok(), "it takes too long to solve");
        result
    })
}

/// The case of `row` in `folder`. Fails unless it can be shown to be the row's own.
fn find_case(
    row: &CaseRow,
    csv: &ResultCsv,
    folder: &Path,
    provenance: &Provenance,
) -> Result<(Problem, Grid)> {
    let path = folder.join(&row.file);
    let inputs =
        if path.is_dir() { Vec::new() } else { Corpus::find(&[path], &Filter::default()).inputs };
    let input =
        inputs.first().filter(|input| !input.is_stream()).context("its file is not found")?;
    input.open().context("its file is not found")?;
    let proof = provenance.of(input)?;
    let format = format_of(csv).context("it is not of a built-in problem")?;
    let (problem, grid) = read_case(input, &format, row)?;
    if proof == Proof::Description {
        let description = CaseDescription::of(row)
            .context("no run file shows that its file is the one that the run read")?;
        within_time(|| {
            ensure!(description.fits(problem, &grid), "its file has changed since the run");
            Ok(())
        })?;
    }
    Ok((problem, grid))
}

/// The case that `row` names. A row of `judge` that names none stands for the only case of its
/// file.
fn read_case(input: &Input, format: &InputFormat, row: &CaseRow) -> Result<(Problem, Grid)> {
    let mut ignore_warnings = drop;
    let mut cases = format.verified_cases(input, &mut ignore_warnings).zip(1..);
    let wanted = row.case.unwrap_or(1);
    let found = cases.find(|(case, number)| *number == wanted || case.is_err());
    let (case, _) = found.context("its file has no such case")?;
    let case = case.map_err(|fault| anyhow!("{fault}"))?;
    ensure!(row.case.is_some() || cases.next().is_none(), "its file has several cases");
    let (problem, grids) = case.built_in().context("it is not of a built-in problem")?;
    Ok((problem, grids[0].clone()))
}
