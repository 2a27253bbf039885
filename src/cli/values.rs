//! Parsers of option values, whose errors show what is expected.

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::grid::Size;
use crate::problem::Problem;
use crate::testgen::own_families;

pub(super) use crate::support::units::{memory, time};
pub(super) fn problem() -> impl TypedValueParser<Value = Problem> {
    PossibleValuesParser::new(Problem::all().map(Problem::name))
        .try_map(|name| Problem::named(&name))
}

pub(super) fn solver() -> impl TypedValueParser<Value = &'static str> {
    one_of(Problem::all().flat_map(Problem::solvers))
}

pub(super) fn family() -> impl TypedValueParser<Value = &'static str> {
    one_of(
        Problem::all().flat_map(Problem::families).chain(own_families()).map(|family| family.name),
    )
}

/// Takes any of `names`, and lists each once in help, errors and completions.
fn one_of(
    names: impl Iterator<Item = &'static str>,
) -> impl TypedValueParser<Value = &'static str> {
    let mut distinct = Vec::new();
    for name in names {
        if !distinct.contains(&name) {
            distinct.push(name);
        }
    }
    PossibleValuesParser::new(distinct.clone())
        .map(move |given| distinct.iter().copied().find(|&name| name == given).unwrap_or_default())
}

/// A number from 1.
pub(super) fn count() -> impl TypedValueParser<Value = u64> {
    |text: &str| {
        text.parse().ok().filter(|&count| count > 0).ok_or("expected a whole number from 1")
    }
}

/// `20x10`, or `20` for a square.
pub(super) fn size(text: &str) -> Result<Size, &'static str> {
    let (width, height) = text.split_once(['x', 'X']).unwrap_or((text, text));
    let size =
        width.parse().ok().zip(height.parse().ok()).map(|(width, height)| Size::new(width, height));
    size.ok_or("expected a width and a height, such as 20x10")
}

/// `10%` or `10`, as 0.1.
pub(super) fn percentage(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim_end_matches('%').parse().ok().filter(|&percent: &f64| percent >= 0.0);
    percent.map(|percent| percent / 100.0).ok_or("expected a percentage, such as 10%")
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
