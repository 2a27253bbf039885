//! Loads a contest package as a [`Task`].
//!
//! Loading only reads the package. Its programs are built when they are needed, and they run in a
//! temporary folder, so that nothing is written into the package. A rule that can change a verdict
//! is either followed, or becomes an obstacle of the task or of a submission.

mod contents;
mod icpc;
mod polygon;
mod yaml;

use std::path::PathBuf;

use anyhow::Result;

use super::description::Task;
use super::format::InputFormat;
use crate::exec::Clock;
use crate::input::corpus::{Corpus, Filter, Input, PackageLayout, PackageRoot, Recognition};
use crate::input::parse::same_words;
use crate::problem::Problem;
use crate::support::files::is_plain_name;
use crate::support::order::Order;
use contents::Contents;

/// A search of folders needs these to tell a package's tests from its other files.
pub(crate) const PACKAGE_LAYOUTS: &[PackageLayout] = &[icpc::LAYOUT, polygon::LAYOUT];

/// The reader of each layout, in the same order.
const READERS: [ReadFormat; PACKAGE_LAYOUTS.len()] = [icpc::read, polygon::read];

/// Fills a task from a package's files and the places of its tests.
type ReadFormat = fn(&mut Contents, &[PathBuf], &mut Task) -> Result<()>;

/// A package is of a built-in problem if one of its first so many tests is.
const TESTS_RECOGNISED: usize = 3;

pub(super) fn load(root: &PackageRoot) -> Result<Task> {
    let mut contents = Contents::list(root)?;
    let paths = std::slice::from_ref(&root.path);
    let filter = Filter::default().with_layouts(PACKAGE_LAYOUTS);
    let inputs = Corpus::find_with(paths, &filter, Recognition::ByName).inputs;
    let places: Vec<_> = inputs.iter().filter_map(|test| root.place_of(test)).collect();

    let mut task = Task::of(InputFormat::Text);
    let name = root.path.file_stem().and_then(|name| name.to_str());
    task.name = name.filter(|name| is_plain_name(name)).unwrap_or("package").to_owned();
    task.path = Some(root.path.clone());
    task.stated_limits.clock = Clock::Cpu;
    task.prefers_pypy = true;
    let mut formats = PACKAGE_LAYOUTS.iter().zip(READERS);
    let (_, read) =
        formats.find(|(layout, _)| *layout == root.layout).expect("a root has one of the layouts");
    read(&mut contents, &places, &mut task)?;
    task.submissions.order_by_key(|submission| !submission.expectation.is_accepted());
    let has_solution = task.submissions.iter().any(|it| it.expectation.is_accepted());
    // The first tests are samples, so they are quick to read.
    let mut first = inputs.iter().take(TESTS_RECOGNISED);
    if let Some(problem) = first.find_map(|test| built_in_problem(test, has_solution)) {
        task.format = InputFormat::BuiltIn(Some(problem));
        task.name = problem.name().to_owned();
    }
    task.tests.inputs = inputs;
    task.tests.places = Some((root.clone(), places.into_iter().zip(0..).collect()));
    task.tests.find_group_settings();
    task.rule_files = contents.files_read;
    task.scratch = contents.scratch;
    Ok(task)
}

/// The built-in problem that `test` belongs to. Its form is not enough to tell, since another problem
/// may have the same kind of grid. So the answer file must agree too, or if there is none, the
/// package must not have a solution of its own.
fn built_in_problem(test: &Input, has_solution: bool) -> Option<Problem> {
    if has_solution && test.answer().is_none() {
        return None;
    }
    let task = Task::of(InputFormat::BuiltIn(None));
    let file = task.read_test_quietly(test)?;
    let problem = file.test.problem?;
    same_words(&problem.outputs(file.own_answers()?), &file.test.expected).then_some(problem)
}
