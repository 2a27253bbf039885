//! Parsers of option values, whose errors show what is expected.

use std::ffi::OsStr;
use std::path::Path;

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::error::{ContextKind, ContextValue};

use crate::exec::process::Clock;
use crate::grid::Size;
use crate::problem::Problem;
use crate::support::bounds::Bounds;
use crate::support::order::distinct;
pub(crate) use crate::support::units::{memory, time, tolerance};
use crate::task::TaskSource;
use crate::testgen::own_families;

pub(crate) fn problem() -> impl TypedValueParser<Value = Problem> {
    PossibleValuesParser::new(Problem::all().map(Problem::name))
        .try_map(|name| Problem::named(&name))
}

pub(crate) fn solver() -> impl TypedValueParser<Value = &'static str> {
    one_of(Problem::all().flat_map(Problem::solvers))
}

pub(crate) fn family() -> impl TypedValueParser<Value = &'static str> {
    let families = Problem::all().flat_map(Problem::families).chain(own_families());
    one_of(families.map(|family| family.name))
}

/// Takes any of `names`, and lists each once in help, errors and completions.
fn one_of(
    names: impl Iterator<Item = &'static str>,
) -> impl TypedValueParser<Value = &'static str> {
    let names = distinct(names);
    PossibleValuesParser::new(names.clone())
        .map(move |given| names.iter().copied().find(|&name| name == given).unwrap_or_default())
}

/// A number from 1.
pub(crate) fn count() -> impl TypedValueParser<Value = u64> {
    |text: &str| {
        text.parse().ok().filter(|&count| count > 0).ok_or("expected a whole number from 1")
    }
}

/// `20x10`, or `20` for a square.
pub(crate) fn size(text: &str) -> Result<Size, &'static str> {
    let (width, height) = text.split_once(['x', 'X']).unwrap_or((text, text));
    let side = |text: &str| text.parse().or(Err("expected a width and a height, such as 20x10"));
    Ok(Size::new(side(width)?, side(height)?))
}

/// `10%` or `10`, as 0.1.
pub(crate) fn percentage(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim_end_matches('%').parse().ok().filter(|&percent: &f64| percent >= 0.0);
    percent.map(|percent| percent / 100.0).ok_or("expected a percentage, such as 10%")
}

/// Takes a name, a path that ends in `.toml` or that of a package, and offers the names in help and
/// completions.
#[derive(Clone)]
pub(crate) struct ProblemParser;

impl TypedValueParser for ProblemParser {
    type Value = TaskSource;

    fn parse_ref(
        &self,
        command: &clap::Command,
        argument: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<TaskSource, clap::Error> {
        if let Some(file) = TaskSource::of_file(Path::new(value)) {
            return Ok(file);
        }
        let mut error = match problem().parse_ref(command, argument, value) {
            Ok(problem) => return Ok(TaskSource::BuiltIn(problem)),
            Err(error) => error,
        };
        let tip = "for a problem of your own, give its file, which ends in .toml; a package goes \
                   without --problem";
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
        let package = TaskSource::of_folder(Path::new(value));
        package.filter(|_| argument.is_some_and(clap::Arg::is_positional)).ok_or(error)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(Problem::all().map(|problem| PossibleValue::new(problem.name()))))
    }
}

/// `20x10`, or `5x5..20x10`.
pub(super) fn sizes(text: &str) -> Result<Bounds<Size>, &'static str> {
    let sizes = range(text, size)?;
    let is_empty =
        sizes.map(|size| size.width).is_empty() || sizes.map(|size| size.height).is_empty();
    if is_empty { Err(EMPTY_RANGE) } else { Ok(sizes) }
}

/// `8`, or `1..8`.
pub(super) fn counts(text: &str) -> Result<Bounds<usize>, &'static str> {
    let count =
        |text: &str| text.parse().or(Err("expected a whole number, or a range such as 1..8"));
    Some(range(text, count)?).filter(|counts| !counts.is_empty()).ok_or(EMPTY_RANGE)
}

const EMPTY_RANGE: &str = "the range is empty: its first value must not exceed its second";

fn range<T: Copy + PartialEq>(
    text: &str,
    value: impl Fn(&str) -> Result<T, &'static str>,
) -> Result<Bounds<T>, &'static str> {
    let (min, max) = text.split_once("..").unwrap_or((text, text));
    Ok(Bounds::new(value(min)?, value(max)?))
}

pub(super) fn clock() -> impl TypedValueParser<Value = Clock> {
    PossibleValuesParser::new([Clock::Wall, Clock::Cpu].map(Clock::name))
        .map(|name| if name == Clock::Cpu.name() { Clock::Cpu } else { Clock::Wall })
}

pub(super) fn built_in(choice: TaskSource) -> Result<Problem, &'static str> {
    choice.built_in().ok_or(
        "gridmill has no solver or known mistakes for a problem file; use `gridmill judge` \
             to run a program on its tests, and `gridmill validate` to check them",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_values_as_people_write_them() {
        assert_eq!((size("20x10"), size("7")), (Ok(Size::new(20, 10)), Ok(Size::new(7, 7))));
        assert_eq!(percentage("25%"), Ok(0.25));
    }

    #[test]
    fn refuses_what_is_not_a_value() {
        assert!(size("3x").is_err() && percentage("-5%").is_err());
    }
}
