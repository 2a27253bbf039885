//! Leads from a listed case back to its grid: the command that shows it, and for a few cases the
//! picture itself.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::case_list::{ListedCase, Listing};
use super::series::ReportedCsv;
use crate::draw::{EmbeddedPicture, Picture};
use crate::grid::Grid;
use crate::input::corpus::{Corpus, Filter, Input};
use crate::problem::Problem;
use crate::results::{CaseRow, ResultCsv, RunFile, Status};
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
    pub(super) picture: EmbeddedPicture,
}

/// The command that draws `case`, quoted for a POSIX shell. `None` if there is no such command.
pub(super) fn show_command(case: &ListedCase, sources: &[ReportedCsv]) -> Option<String> {
    let (file, run) = (&case.row.file, sources[case.source].csv.summary());
    // A terminal acts on pasted control characters even inside quotes, other than on a line end.
    let is_typable = !file.contains(|it: char| it.is_control() && it != '\n');
    let is_grid = run.is_none_or(|run| !run.is_raw());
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

/// Pictures of the first failing and the slowest of `listed`, of at most `room` bytes in all. Also
/// returns how many of those that were wanted are missing.
pub(super) fn pictures<'a>(
    listed: &[&'a ListedCase],
    sources: &[ReportedCsv],
    mut room: usize,
) -> (Vec<CasePicture<'a>>, usize) {
    let end = Instant::now() + TIME_FOR_ALL;
    let (mut pictures, mut tried) = (Vec::new(), Vec::new());
    let (mut folders, mut missing) = (HashMap::new(), 0);
    for is_failing in [true, false] {
        let (drawn_before, tried_before) = (pictures.len(), tried.len());
        let (wanted, attempts) =
            (pictures.len() + PICTURES_OF_EACH, tried.len() + ATTEMPTS_OF_EACH);
        for &case in listed.iter().filter(|case| case.listing.is_failure() == is_failing) {
            let place = (&case.row.file, case.row.case);
            let source = &sources[case.source].csv;
            if case.row.status == Status::InvalidInput
                || source.summary().is_some_and(RunFile::is_raw)
                || tried.contains(&place)
            {
                continue;
            }
            if pictures.len() == wanted || tried.len() == attempts {
                break;
            }
            tried.push(place);
            let id_prefix = format!("picture{}-", pictures.len());
            let folders = folders.entry(case.source).or_insert_with(|| folders_of(source));
            let picture = deadline::until(Some(end.min(Instant::now() + TIME_FOR_ONE)), || {
                draw(case, source, folders, &id_prefix)
            });
            if let Some(picture) = picture.filter(|it| it.svg.len() <= room / 2) {
                room -= picture.svg.len();
                pictures.push(CasePicture { case, picture });
            }
        }
        missing +=
            (tried.len() - tried_before).min(PICTURES_OF_EACH) - (pictures.len() - drawn_before);
    }
    (pictures, missing)
}

/// Where the relative paths of `csv` may start. With each is whether it holds the very corpus of
/// the run, if the run file can tell.
fn folders_of(csv: &ResultCsv) -> Vec<(PathBuf, Option<bool>)> {
    let mut folders = vec![csv.path.parent().unwrap_or(Path::new("")).to_owned(), PathBuf::new()];
    folders.dedup();
    let mut guesses = Vec::new();
    for folder in folders {
        match csv.has_same_inputs_in(&folder, ResultCsv::QUICKLY_HASHED) {
            Some(true) => return vec![(folder, Some(true))],
            is_same => guesses.push((folder, is_same)),
        }
    }
    guesses
}

/// `None` unless the input is still there and, as far as can be told, as it was in the run.
fn draw(
    case: &ListedCase,
    csv: &ResultCsv,
    folders: &[(PathBuf, Option<bool>)],
    id_prefix: &str,
) -> Option<EmbeddedPicture> {
    let row = &case.row;
    // A row of `judge` says nothing of its grid, so a guess is trusted only beside the CSV, and
    // only if the run file does not speak against it.
    let guesses =
        if row.size.is_some() || Path::new(&row.file).is_absolute() { folders.len() } else { 1 };
    let (problem, grid) = folders.iter().take(guesses).find_map(|(folder, is_same)| {
        let path = Some(folder.join(&row.file)).filter(|path| !path.is_dir())?;
        let [input] = Corpus::find(&[path], &Filter::default()).inputs.try_into().ok()?;
        let is_unchanged = match is_same {
            _ if input.is_stream() => false,
            Some(true) => true,
            Some(false) if row.size.is_none() => false,
            _ => !csv.is_older_than(&input),
        };
        is_unchanged.then(|| read_case(&input, row))?.filter(|(_, grid)| !row.contradicts(grid))
    })?;
    let picture = Picture::of(problem, &grid).ok()?;
    let may_be_wrong = case.listing == Listing::Disagreement || row.status.is_failure();
    if !may_be_wrong && row.answer().is_some_and(|answer| answer != picture.answer()) {
        return None;
    }
    picture.embedded(MAX_BLOCKS_PER_SIDE, id_prefix).ok()
}

/// The case that `row` names. A row of `judge` that names none stands for the only case of its
/// file.
fn read_case(input: &Input, row: &CaseRow) -> Option<(Problem, Grid)> {
    let (format, mut ignore) = (InputFormat::BuiltIn(Problem::named(&row.problem).ok()), drop);
    let mut cases = format.cases(input, &mut ignore).take_while(|_| deadline::check().is_ok());
    let case = cases.nth(usize::try_from(row.case.unwrap_or(1).checked_sub(1)?).ok()?)?.ok()?;
    let (problem, grids) = case.built_in()?;
    (row.case.is_some() || cases.next().is_none()).then(|| (problem, grids[0].clone()))
}
