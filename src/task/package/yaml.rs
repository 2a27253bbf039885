//! Reads values from a YAML file, with errors that name the line of their key.

use std::fmt::Display;
use std::path::Path;

use anyhow::{Error, Result, anyhow};
use yaml_serde::Value;

use super::contents::Contents;

/// A file that is absent or empty has no keys.
pub(super) struct Document {
    name: String,
    text: String,
    value: Value,
}

/// A value, which is null if its key is absent.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    document: &'a Document,
    key: &'a str,
    value: &'a Value,
    /// The line of its key, from 0.
    line: usize,
}

impl Document {
    pub(super) fn read(contents: &mut Contents, place: impl AsRef<Path>) -> Result<Self> {
        let (name, text) = (contents.name(&place), contents.text(&place)?.unwrap_or_default());
        let located = |error: yaml_serde::Error| {
            anyhow!("{name}:{}: {error}", error.location().map_or(1, |at| at.line()))
        };
        let mut value: Value = yaml_serde::from_str(&text).map_err(located)?;
        value.apply_merge().map_err(located)?;
        Ok(Self { name, text, value })
    }

    pub(super) fn top(&self) -> Node<'_> {
        Node { document: self, key: "the file", value: &self.value, line: 0 }
    }
}

impl<'a> Node<'a> {
    pub(super) fn is_present(self) -> bool {
        !self.value.is_null()
    }

    pub(super) fn is_map(self) -> bool {
        self.value.is_mapping()
    }

    pub(super) fn get(self, key: &'a str) -> Result<Self> {
        let found = self.entries()?.into_iter().find(|(name, _)| *name == key);
        Ok(found.map_or(Self { key, value: &Value::Null, ..self }, |(_, node)| node))
    }

    /// The keys of a map with their values, in the file's order.
    pub(super) fn entries(self) -> Result<Vec<(&'a str, Self)>> {
        let map = match self.value {
            Value::Null => return Ok(Vec::new()),
            other => other.as_mapping().ok_or_else(|| self.expected("keys with values"))?,
        };
        // The parser keeps no places, but each key is the next one of its name in the text.
        let mut line = self.line;
        let entry = |(key, value): (&'a Value, &'a Value)| {
            let key = key.as_str().unwrap_or_default();
            let has_key = |text: &str| {
                text.trim_start_matches([' ', '"', '\''])
                    .strip_prefix(key)
                    .is_some_and(|rest| rest.starts_with([':', '"', '\'', ' ']))
            };
            line += self.document.text.lines().skip(line).position(has_key).unwrap_or(0);
            (key, Self { key, value, line, ..self })
        };
        Ok(map.iter().map(entry).collect())
    }

    /// A single value as text, which is empty if it is absent.
    pub(super) fn text(self) -> Result<String> {
        match self.value {
            Value::Null => Ok(String::new()),
            Value::Bool(value) => Ok(value.to_string()),
            Value::Number(value) => Ok(value.to_string()),
            Value::String(text) => Ok(text.clone()),
            _ => Err(self.expected("a single value")),
        }
    }

    /// The items of a list, or the words of a text.
    pub(super) fn words(self) -> Result<Vec<String>> {
        match self.value {
            Value::Sequence(items) => {
                items.iter().map(|value| Self { value, ..self }.text()).collect()
            }
            _ => Ok(self.text()?.split_whitespace().map(str::to_owned).collect()),
        }
    }

    /// A number that is above 0, and small enough for any limit.
    pub(super) fn number(self) -> Result<Option<f64>> {
        let number = self.text()?.parse().ok().filter(|number| (1e-3..=1e7).contains(number));
        self.is_present()
            .then(|| number.ok_or_else(|| self.expected("a number from 0.001 to 10,000,000")))
            .transpose()
    }

    pub(super) fn error(self, cause: impl Display) -> Error {
        anyhow!("{}:{}: {cause}", self.document.name, self.line + 1)
    }

    pub(super) fn expected(self, wanted: &str) -> Error {
        self.error(format_args!("expected {} to have {wanted}", self.key))
    }
}
