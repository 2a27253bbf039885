//! Leads from a listed case back to its grid: the command that shows it, and for a few cases the
//! picture itself.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::case_list::{ListedCase, Listing};
use super::series::ReportedCsv;
use crate::draw::Picture;
use crate::grid::Grid;
use crate::input::corpus::{Corpus, Filter, Input};
use crate::problem::Problem;
use crate::results::{CaseRow, RunFile, Status};
use crate::support::deadline;
use crate::task::InputFormat;

/// How many failing cases get a picture, and how many slow ones.
const PICTURES_OF_EACH: usize = 3;
/// How many different cases of each are tried for that.
const ATTEMPTS_OF_EACH: usize = 24;

/// A listed case may be one that takes very long to solve, and a report must not.
const TIME_FOR_ONE: Duration = Duration::from_secs(1);
const TIME_FOR_ALL: Duration = Duration::from_secs(4);

/// A larger grid is drawn in blocks of several cells.
const MAX_BLOCKS_PER_SIDE: usize = 200;

/// A longer command is no use to a reader, and could make the page too large.
const MAX_COMMAND: usize = 2048;

pub(super) struct CasePicture<'a> {
    pub(super) case: &'a ListedCase,
    pub(super) svg: String,
}

/// The command that draws `case`, quoted for a POSIX shell. `None` if there is no such command.
pub(super) fn show_command(case: &ListedCase, sources: &[ReportedCsv]) -> Option<String> {
    let (file, run) = (&case.row.file, sources[case.source].csv.summary());
    // A terminal acts on pasted control characters even inside quotes, other than on a line end.
    let is_typable = !file.contains(|it: char| it.is_control() && it != '\n');
    let is_grid = run.is_none_or(|run| run.option("raw").is_none());
    if matches!(&**file, "" | "<stdin>") || !is_typable || !is_grid || file.len() > MAX_COMMAND {
        return None;
    }
    let path = if file.starts_with('-') { format!("./{file}") } else { file.clone() };
    let number = case.row.case.map(|number| number.to_string());
    let mut words = vec!["gridmill", "show", &path];
    words.extend(number.iter().flat_map(|number| ["--case", number]));
    words.extend(run.and_then(|run| run.option("problem")).iter().flat_map(|it| ["--problem", it]));
    shlex::try_join(words).ok()
}

/// Pictures of the first failing and the slowest of `listed`, of at most `room` bytes in all.
pub(super) fn pictures<'a>(
    listed: &[&'a ListedCase],
    sources: &[ReportedCsv],
    mut room: usize,
) -> Vec<CasePicture<'a>> {
    let end = Instant::now() + TIME_FOR_ALL;
    let (mut pictures, mut tried) = (Vec::new(), Vec::new());
    for is_failing in [true, false] {
        let (wanted, attempts) =
            (pictures.len() + PICTURES_OF_EACH, tried.len() + ATTEMPTS_OF_EACH);
        for &case in listed.iter().filter(|case| case.listing.is_failure() == is_failing) {
            let place = (&case.row.file, case.row.case);
            if case.row.status == Status::InvalidInput || tried.contains(&place) {
                continue;
            }
            if pictures.len() == wanted || tried.len() == attempts || Instant::now() >= end {
                break;
            }
            tried.push(place);
            let id_prefix = format!("picture{}-", pictures.len());
            let svg = deadline::until(Some(end.min(Instant::now() + TIME_FOR_ONE)), || {
                draw(case, &sources[case.source], &id_prefix)
            });
            if let Some(svg) = svg.filter(|svg| svg.len() <= room / 2) {
                room -= svg.len();
                pictures.push(CasePicture { case, svg });
            }
        }
    }
    pictures
}

/// `None` unless the input is still there and, as far as can be told, as it was in the run.
fn draw(case: &ListedCase, source: &ReportedCsv, id_prefix: &str) -> Option<String> {
    let row = &case.row;
    let (problem, grid) = read_case(&unchanged_input(row, source)?, row)?;
    let size = (grid.width() as u64, grid.height() as u64);
    if row.size.is_some_and(|it| it != size)
        || row.targets.is_some_and(|it| it != grid.target_count() as u64)
    {
        return None;
    }
    let picture = Picture::of(problem, &grid).ok()?;
    let may_be_wrong = case.listing == Listing::Disagreement || row.status.is_failure();
    if !may_be_wrong && row.answer().is_some_and(|answer| answer != picture.answer()) {
        return None;
    }
    picture.embedded_svg(MAX_BLOCKS_PER_SIDE, id_prefix).ok()
}

/// The input of `row`, if it was last written before the run's results were.
fn unchanged_input(row: &CaseRow, source: &ReportedCsv) -> Option<Input> {
    let modified = |path: &Path| fs::metadata(path).and_then(|found| found.modified()).ok();
    // A CSV may have been saved again since the run, which its run file has not.
    let results = [source.csv.path.clone(), RunFile::path(&source.csv.path)];
    let ended = results.iter().filter_map(|path| modified(path)).min();
    // Results that come through a pipe are as new as can be.
    let ended = ended.unwrap_or_else(SystemTime::now);

    // A relative path starts where the run was made: here, or most likely where its CSV is.
    let beside_csv = source.csv.path.parent().map(|folder| folder.join(&row.file));
    [Some(PathBuf::from(&row.file)), beside_csv].into_iter().flatten().find_map(|path| {
        if path.is_dir() {
            return None;
        }
        let [input] = Corpus::find(&[path], &Filter::default()).inputs.try_into().ok()?;
        (!input.is_stream() && modified(input.file())? <= ended).then_some(input)
    })
}

/// The case that `row` names. A row of `judge` that names none stands for the only case of its file.
fn read_case(input: &Input, row: &CaseRow) -> Option<(Problem, Grid)> {
    let (format, mut ignore) = (InputFormat::BuiltIn(Problem::named(&row.problem).ok()), drop);
    let mut cases = format.cases(input, &mut ignore).take_while(|_| deadline::check().is_ok());
    let case = cases.nth(usize::try_from(row.case.unwrap_or(1).checked_sub(1)?).ok()?)?.ok()?;
    let (problem, grids) = case.built_in()?;
    (row.case.is_some() || cases.next().is_none()).then(|| (problem, grids[0].clone()))
}
