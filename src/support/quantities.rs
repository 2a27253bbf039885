//! Times and sizes of memory as people type them, in flags and in problem files.

use std::time::Duration;

/// Longer than any run, and short enough to be added to any instant.
const LONGEST_TIME: Duration = Duration::from_secs(365 * 24 * 3600);

/// `500ms`, `1.5s`, `2m`; a bare number is seconds.
pub(crate) fn time(text: &str) -> Result<Duration, &'static str> {
    // humantime would take it for months, which nobody who types it means.
    if text.split(|letter: char| !letter.is_alphabetic()).any(|unit| unit == "M") {
        return Err("`M` is not a unit of time; write 2m for minutes, or 2ms for milliseconds");
    }
    let bare = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let time = bare.or_else(|| humantime::parse_duration(text).ok()).filter(|time| !time.is_zero());
    time.map(|time| time.min(LONGEST_TIME))
        .ok_or("expected a time above zero, such as 500ms, 2s or 5m")
}

/// `256M`, `1.5GiB`. Each unit is 1024 of the one before.
pub(crate) fn memory(text: &str) -> Result<u64, &'static str> {
    let text = text.to_ascii_uppercase();
    let text = text.strip_suffix("IB").or(text.strip_suffix('B')).unwrap_or(&text);
    let bytes = ['K', 'M', 'G', 'T'].into_iter().zip(1..).find_map(|(unit, power)| {
        Some(text.strip_suffix(unit)?.trim_end().parse::<f64>().ok()? * 1024_f64.powi(power))
    });
    let bytes = bytes.filter(|&bytes| bytes >= 1.0).map(|bytes| bytes as u64);
    bytes.ok_or("expected a size with its unit, such as 256M or 1.5G")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_quantities_as_people_write_them() {
        for text in ["1.5", "1.5s", "1500ms", "1s 500ms"] {
            assert_eq!(time(text), Ok(Duration::from_millis(1500)), "{text}");
        }
        for text in ["256M", "256mb", "256 MiB", "0.25G"] {
            assert_eq!(memory(text), Ok(256 << 20), "{text}");
        }
    }

    #[test]
    fn refuses_what_is_not_a_quantity() {
        for text in ["", "-1", "0", "nan", "soon"] {
            assert!(time(text).is_err() && memory(text).is_err(), "{text}");
        }
        assert!(memory("256").is_err());
    }
}
