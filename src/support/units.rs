//! Counts, times, sizes and users' text, written for people.

use std::borrow::Cow;
use std::fmt::Write;
use std::path::Path;
use std::time::Duration;

/// `1234567` as `1,234,567`.
pub(crate) fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (index, digit) in digits.char_indices() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `1 case`, `1,200 cases`, for a noun whose plural adds an `s`.
pub(crate) fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// A time in about three digits: `850 ns`, `12.3 µs`, `1.50 s`.
pub(crate) fn duration(time: Duration) -> String {
    nanoseconds(time.as_nanos() as f64)
}

/// Like [`duration`], for a time that is a mean or a median.
pub(crate) fn nanoseconds(time: f64) -> String {
    Scale::NANOSECONDS.three_digits(time)
}

/// Like [`duration`], for a time as a CSV holds it.
pub(crate) fn whole_nanoseconds(time: u64) -> String {
    nanoseconds(time as f64)
}

/// A size in about three digits: `512 B`, `1.50 MiB`.
pub(crate) fn bytes(size: u64) -> String {
    Scale::BYTES.three_digits(size as f64)
}

/// A ratio in about three digits: `0.0250`, `1.50`, `408`.
fn factor(ratio: f64) -> String {
    let decimals = (2.0 - (ratio * 1.0005).log10().floor()).clamp(0.0, 9.0) as usize;
    format!("{ratio:.decimals$}")
}

/// A ratio as `1.50x`.
pub(crate) fn multiple(ratio: f64) -> String {
    factor(ratio) + "x"
}

/// The confidence interval of a ratio, as `1.42 to 1.58`.
pub(crate) fn ratio_interval((low, high): (f64, f64)) -> String {
    format!("{} to {}", factor(low), factor(high))
}

/// A ratio as the change that it stands for: `+44%`, `-3%`.
pub(crate) fn percent_change(ratio: f64) -> String {
    format!("{:+}%", (100.0 * (ratio - 1.0)).round() as i64)
}

/// A series of units, each `base` times the one before.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Scale {
    base: f64,
    suffixes: &'static [&'static str],
}

impl Scale {
    pub(crate) const COUNT: Self =
        Self { base: 1000.0, suffixes: &["", "k", "M", "G", "T", "P", "E"] };
    pub(crate) const PERCENT: Self = Self { base: 1000.0, suffixes: &["%"] };
    pub(crate) const NANOSECONDS: Self =
        Self { base: 1000.0, suffixes: &[" ns", " µs", " ms", " s"] };
    pub(crate) const BYTES: Self =
        Self { base: 1024.0, suffixes: &[" B", " KiB", " MiB", " GiB", " TiB"] };

    /// `value` without trailing zeros, as on the axis of a chart: `1.5 ms`, `20k`.
    pub(crate) fn shortest(self, value: f64) -> String {
        let (value, unit) = self.in_largest_unit(value);
        format!("{}{}", (value * 100.0).round() / 100.0, self.suffixes[unit])
    }

    fn three_digits(self, value: f64) -> String {
        let (value, unit) = self.in_largest_unit(value);
        let decimals = match value {
            _ if unit == 0 => 0,
            ..9.995 => 2,
            ..99.95 => 1,
            _ => 0,
        };
        format!("{value:.decimals$}{}", self.suffixes[unit])
    }

    /// `value` in the largest unit of which it makes at least one, and that unit's index.
    fn in_largest_unit(self, mut value: f64) -> (f64, usize) {
        let mut unit = 0;
        while value >= self.base - 0.5 && unit + 1 < self.suffixes.len() {
            value /= self.base;
            unit += 1;
        }
        (value, unit)
    }
}

/// `bytes` as text, with `\xNN` for each byte that is not UTF-8.
pub(crate) fn lossless(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02X}");
        }
    }
    text.into()
}

/// `path` as results name it, which is [`lossless`].
pub(crate) fn path_text(path: &Path) -> Cow<'_, str> {
    lossless(path.as_os_str().as_encoded_bytes())
}

/// `text` with its control characters and its invisible ones spelled out, so that it cannot drive a
/// terminal or hide a difference.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    // Nearly every name is printable ASCII, which needs no decoding to tell.
    let is_plain = text.bytes().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~'));
    if is_plain {
        return text.into();
    }
    // Rust's own escaping knows what is invisible, but it would escape these characters too.
    const KEPT: [char; 3] = ['\\', '"', '\''];
    let mut shown = String::new();
    for piece in text.split_inclusive(KEPT) {
        let before = piece.trim_end_matches(KEPT);
        shown.extend(before.escape_debug());
        shown.push_str(&piece[before.len()..]);
    }
    shown.into()
}

/// Longer than any run, and short enough to be added to any instant.
pub(crate) const MAX_TIME: Duration = Duration::from_secs(365 * 24 * 3600);

/// `500ms`, `1.5s`, `2m`; a bare number is seconds.
pub(crate) fn time(text: &str) -> Result<Duration, &'static str> {
    // humantime would take it for months, which nobody who types it means.
    if text.split(|letter: char| !letter.is_alphabetic()).any(|unit| unit == "M") {
        return Err("`M` is not a unit of time; write 2m for minutes, or 2ms for milliseconds");
    }
    let bare = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let time = bare.or_else(|| humantime::parse_duration(text).ok()).filter(|time| !time.is_zero());
    time.map(|time| time.min(MAX_TIME)).ok_or("expected a time above zero, such as 500ms, 2s or 5m")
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

/// How far a number in an output may be from the right one. Above 1 it would let nearly any number
/// pass, so that is taken for a slip such as `1e6`.
pub(crate) fn tolerance(text: &str) -> Result<f64, &'static str> {
    let value = text.parse().ok().filter(|value| (0.0..=1.0).contains(value));
    value.ok_or("expected a tolerance from 0 to 1, such as 1e-6")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_numbers_with_their_units() {
        assert_eq!(counted(1, "case"), "1 case");
        assert_eq!(counted(1_234_567, "case"), "1,234,567 cases");
        assert_eq!(duration(Duration::from_nanos(850)), "850 ns");
        assert_eq!(duration(Duration::from_nanos(12_345)), "12.3 µs");
        assert_eq!(duration(Duration::from_nanos(999_900)), "1.00 ms");
        assert_eq!(duration(Duration::from_secs(4000)), "4000 s");
        assert_eq!(bytes(3 << 19), "1.50 MiB");
        assert_eq!([0.025, 0.9999, 408.3].map(factor), ["0.0250", "1.00", "408"]);
        assert_eq!(Scale::COUNT.shortest(20_000.0), "20k");
    }

    #[test]
    fn spells_out_what_is_not_text() {
        assert_eq!(lossless(b"caf\xE9 \xC3\xA9"), "caf\\xE9 é");
        assert_eq!(printable("a\n\x1b[0m"), "a\\n\\u{1b}[0m");
    }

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
