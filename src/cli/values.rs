//! Parsers of option values, whose errors show what is expected.

use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::generators::Size;
use crate::problem::Problem;

/// Longer than any run, and short enough to be added to any instant.
const LONGEST_TIME: Duration = Duration::from_secs(365 * 24 * 3600);

pub(super) fn problem() -> impl TypedValueParser<Value = Problem> {
    PossibleValuesParser::new(Problem::all().map(Problem::name))
        .try_map(|name| Problem::named(&name))
}

pub(super) fn solver() -> impl TypedValueParser<Value = &'static str> {
    one_of(Problem::all().flat_map(Problem::solvers))
}

pub(super) fn family() -> impl TypedValueParser<Value = &'static str> {
    one_of(Problem::all().flat_map(Problem::families).map(|family| family.name))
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

/// `500ms`, `1.5s`, `2m`; a bare number is seconds.
pub(super) fn time(text: &str) -> Result<Duration, &'static str> {
    let bare = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let time = bare.or_else(|| humantime::parse_duration(text).ok()).filter(|time| !time.is_zero());
    time.map(|time| time.min(LONGEST_TIME))
        .ok_or("expected a time above zero, such as 500ms, 2s or 5m")
}

/// `256M`, `1.5GiB`. Each unit is 1024 of the one before.
pub(super) fn memory(text: &str) -> Result<u64, &'static str> {
    let text = text.to_ascii_uppercase();
    let text = text.strip_suffix("IB").or(text.strip_suffix('B')).unwrap_or(&text);
    let bytes = ['K', 'M', 'G', 'T'].into_iter().zip(1..).find_map(|(unit, power)| {
        Some(text.strip_suffix(unit)?.trim_end().parse::<f64>().ok()? * 1024_f64.powi(power))
    });
    let bytes = bytes.filter(|&bytes| bytes >= 1.0).map(|bytes| bytes as u64);
    bytes.ok_or("expected a size with its unit, such as 256M or 1.5G")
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
        for text in ["1.5", "1.5s", "1500ms", "1s 500ms"] {
            assert_eq!(time(text), Ok(Duration::from_millis(1500)), "{text}");
        }
        for text in ["256M", "256mb", "256 MiB", "0.25G"] {
            assert_eq!(memory(text), Ok(256 << 20), "{text}");
        }
        assert_eq!(percentage("25%"), Ok(0.25));
    }

    #[test]
    fn refuses_what_is_not_a_value() {
        for text in ["", "-1", "0", "nan", "soon"] {
            assert!(time(text).is_err() && memory(text).is_err(), "{text}");
        }
        assert!(size("3x").is_err() && memory("256").is_err() && percentage("-5%").is_err());
    }
}
