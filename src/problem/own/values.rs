//! The kinds of value in a problem file, each with a message for when it is something else.

use std::time::Duration;

use toml::{Spanned, Value};

use crate::support::bounds::Bounds;
use crate::support::quantities;
use crate::support::units::grouped;

/// What is wrong with a problem file.
pub(super) struct KeyError {
    /// How many bytes into the file it is.
    pub(super) offset: usize,
    pub(super) text: String,
}

pub(super) type KeyResult<T> = Result<T, KeyError>;

/// An error at the place of `value`.
pub(super) fn error_at<T>(value: &Spanned<T>, text: impl Into<String>) -> KeyError {
    KeyError { offset: value.span().start, text: text.into() }
}

/// `[least, most]`, or one number for both.
pub(super) fn range(key: &str, value: &Spanned<Value>) -> KeyResult<Bounds<i64>> {
    let range = match value.get_ref() {
        Value::Integer(only) => Some(Bounds::exactly(*only)),
        Value::Array(ends) => match ends[..] {
            [Value::Integer(least), Value::Integer(most)] => Some(Bounds::new(least, most)),
            _ => None,
        },
        _ => None,
    };
    match range {
        Some(range @ Bounds { least, most }) if range.is_empty() => {
            Err(error_at(value, format!("the range of {key} is empty: {least} is above {most}")))
        }
        Some(range) => Ok(range),
        None => {
            Err(error_at(value, format!("expected {key} as [least, most], or as one whole number")))
        }
    }
}

/// A range that lies within `allowed`.
pub(super) fn counts(
    key: &str,
    value: &Spanned<Value>,
    allowed: Bounds<usize>,
) -> KeyResult<Bounds<usize>> {
    let range = range(key, value)?;
    if range.least < allowed.least as i64 {
        let Bounds { least, .. } = allowed;
        return Err(error_at(
            value,
            format!("{key} starts at {}, expected {least} or more", range.least),
        ));
    }
    let range = range.map(|end| usize::try_from(end).unwrap_or(usize::MAX));
    if range.most > allowed.most {
        let [most, limit] = [range.most, allowed.most].map(|number| grouped(number as u64));
        return Err(error_at(
            value,
            format!("{key} goes up to {most}, past gridmill's limit of {limit}"),
        ));
    }
    Ok(range)
}

/// One printable ASCII character.
pub(super) fn symbol(text: &Spanned<String>) -> KeyResult<u8> {
    match text.get_ref().as_bytes() {
        &[symbol @ b' '..=b'~'] => Ok(symbol),
        _ => Err(error_at(
            text,
            format!("{:?} is not a symbol, expected one printable ASCII character", text.get_ref()),
        )),
    }
}

/// A command that a shell could split into words.
pub(super) fn command(key: &str, text: &Spanned<String>) -> KeyResult<String> {
    match shlex::split(text.get_ref()) {
        Some(words) if words.first().is_some_and(|word| !word.is_empty()) => {
            Ok(text.get_ref().clone())
        }
        Some(_) => Err(error_at(text, format!("the {key} is an empty command"))),
        None => {
            Err(error_at(text, format!("the {key} has an unclosed quote or ends in a backslash")))
        }
    }
}

/// A time as `--time-limit` takes it, or a number of seconds.
pub(super) fn time(value: &Spanned<Value>) -> KeyResult<Duration> {
    quantities::time(&as_typed(value.get_ref())).map_err(|cause| error_at(value, cause))
}

/// A size as `--memory-limit` takes it.
pub(super) fn memory(value: &Spanned<Value>) -> KeyResult<u64> {
    quantities::memory(&as_typed(value.get_ref())).map_err(|cause| error_at(value, cause))
}

fn as_typed(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Integer(number) => number.to_string(),
        Value::Float(number) => number.to_string(),
        _ => String::new(),
    }
}
