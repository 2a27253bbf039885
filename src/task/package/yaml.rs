//! Reads values from a YAML file, with errors that name the line of their key.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Error, Result, anyhow, bail, ensure};
use libyaml_safer::{EventData, Parser, ScalarStyle};

use super::contents::Contents;
use crate::results::grading::PointRange;
use crate::support::order::Order;
use crate::support::units::bytes;
use crate::task::panics::caught;
use crate::task::rule_file::MAX_RULE_BYTES;

/// The formats nest their keys three or four deep.
const MAX_DEPTH: usize = 64;

/// A file that is absent or empty has no keys.
pub(super) struct Document {
    name: String,
    value: Rc<Value>,
}

enum Value {
    Null,
    Text(String),
    List(Vec<Rc<Value>>),
    Map(BTreeMap<String, Entry>),
}

#[derive(Clone)]
struct Entry {
    /// The line of its key, from 1.
    line: usize,
    value: Rc<Value>,
}

/// A value, which is null if its key is absent.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    document: &'a Document,
    key: &'a str,
    value: &'a Value,
    /// The line of its key, from 1.
    line: usize,
}

impl Document {
    pub(super) fn read(contents: &mut Contents, place: impl AsRef<Path>) -> Result<Self> {
        let name = contents.name(&place);
        let text = contents.text(&place)?.unwrap_or_default() + "\n";
        let mut reader = ValueReader::default();
        reader.parser.set_input(text.as_bytes());
        // The parser panics at a tag that a comma follows, as in `[!a, b]`.
        let value = caught(|| reader.only_value()).unwrap_or_else(|_| bail!("this is not YAML"));
        match value {
            Ok(value) => Ok(Self { name, value }),
            Err(cause) => bail!("{name}:{}: {cause}", reader.line),
        }
    }

    pub(super) fn top(&self) -> Node<'_> {
        Node { document: self, key: "the file", value: &self.value, line: 1 }
    }
}

/// Turns the parser's events into values.
#[derive(Default)]
struct ValueReader<'a> {
    parser: Parser<&'a [u8]>,
    /// The line of the latest event or error, from 1.
    line: usize,
    /// Each value that an alias may repeat, with its size.
    anchors: HashMap<String, (Rc<Value>, usize)>,
    /// About how many bytes the text so far would have, if each alias were written out.
    size: usize,
}

impl ValueReader<'_> {
    fn only_value(&mut self) -> Result<Rc<Value>> {
        let Some(value) = self.next(0)? else { return Ok(Rc::new(Value::Null)) };
        let is_last = self.next(0)?.is_none_or(|further| matches!(*further, Value::Null));
        ensure!(is_last, "expected only one document in the file");
        Ok(value)
    }

    /// `None` at the end of a list, a map or the text.
    fn next(&mut self, depth: usize) -> Result<Option<Rc<Value>>> {
        ensure!(depth <= MAX_DEPTH, "this is nested past gridmill's limit of {MAX_DEPTH} levels");
        let event = self.parser.parse().map_err(|error| {
            self.line = error.problem_mark().map_or(self.line, |mark| mark.line as usize + 1);
            anyhow!(error.problem())
        })?;
        self.line = event.start_mark.line as usize + 1;
        let size_before = self.size;
        let (value, anchor) = match event.data {
            EventData::StreamStart { .. }
            | EventData::DocumentStart { .. }
            | EventData::DocumentEnd { .. } => return self.next(depth),
            EventData::SequenceEnd | EventData::MappingEnd | EventData::StreamEnd => {
                return Ok(None);
            }
            EventData::Alias { anchor } => return self.repeat(&anchor).map(Some),
            EventData::Scalar { value, style, anchor, .. } => {
                self.size += value.len();
                let is_null = style == ScalarStyle::Plain
                    && ["", "~", "null", "Null", "NULL"].contains(&value.as_str());
                (if is_null { Value::Null } else { Value::Text(value) }, anchor)
            }
            EventData::SequenceStart { anchor, .. } => {
                let items = std::iter::from_fn(|| self.next(depth + 1).transpose());
                (Value::List(items.collect::<Result<_>>()?), anchor)
            }
            EventData::MappingStart { anchor, .. } => {
                (Value::Map(self.entries(depth + 1)?), anchor)
            }
        };
        self.size += 1;
        let value = Rc::new(value);
        if let Some(anchor) = anchor {
            self.anchors.insert(anchor, (value.clone(), self.size - size_before));
        }
        Ok(Some(value))
    }

    fn repeat(&mut self, anchor: &str) -> Result<Rc<Value>> {
        let Some((value, size)) = self.anchors.get(anchor) else {
            bail!("no earlier value has the anchor &{anchor}");
        };
        self.size += size;
        ensure!(
            self.size <= MAX_RULE_BYTES,
            "with its aliases written out, the file passes gridmill's limit of {}",
            bytes(MAX_RULE_BYTES as u64)
        );
        Ok(value.clone())
    }

    /// The rest of a map. Of two equal keys the later counts, as in the formats' own tools.
    fn entries(&mut self, depth: usize) -> Result<BTreeMap<String, Entry>> {
        let mut entries = BTreeMap::new();
        while let Some(key) = self.next(depth)? {
            let line = self.line;
            let Some(value) = self.next(depth)? else { break };
            let Value::Text(key) = &*key else { continue };
            if key != "<<" {
                entries.insert(key.clone(), Entry { line, value });
                continue;
            }
            // This key brings in the entries of one other map, or of a list of them.
            let others = match &*value {
                Value::List(items) => items,
                _ => std::slice::from_ref(&value),
            };
            for other in others {
                let Value::Map(other) = &**other else { bail!("expected a map after '<<'") };
                for (key, entry) in other {
                    entries.entry(key.clone()).or_insert_with(|| entry.clone());
                }
            }
        }
        Ok(entries)
    }
}

impl<'a> Node<'a> {
    pub(super) fn is_present(self) -> bool {
        !matches!(self.value, Value::Null)
    }

    pub(super) fn is_map(self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    pub(super) fn get(self, key: &'a str) -> Result<Self> {
        Ok(match self.map()?.and_then(|map| map.get(key)) {
            Some(entry) => Self { key, value: &entry.value, line: entry.line, ..self },
            None => Self { key, value: &Value::Null, ..self },
        })
    }

    /// The keys of a map with their values, in the order of their lines.
    pub(super) fn entries(self) -> Result<Vec<(&'a str, Self)>> {
        let keys = self.map()?.into_iter().flat_map(BTreeMap::keys);
        let mut entries: Vec<_> =
            keys.map(|key| Ok((key.as_str(), self.get(key)?))).collect::<Result<_>>()?;
        entries.order_by_key(|(_, node)| node.line);
        Ok(entries)
    }

    fn map(self) -> Result<Option<&'a BTreeMap<String, Entry>>> {
        match self.value {
            Value::Null => Ok(None),
            Value::Map(map) => Ok(Some(map)),
            _ => Err(self.expected("keys with values")),
        }
    }

    pub(super) fn truth(self) -> Result<Option<bool>> {
        match self.text()?.to_ascii_lowercase().as_str() {
            "" => Ok(None),
            "true" | "yes" => Ok(Some(true)),
            "false" | "no" => Ok(Some(false)),
            _ => Err(self.expected("the value true or false")),
        }
    }

    /// A single value as text, which is empty if it is absent.
    pub(super) fn text(self) -> Result<String> {
        match self.value {
            Value::Null => Ok(String::new()),
            Value::Text(text) => Ok(text.clone()),
            _ => Err(self.expected("a single value")),
        }
    }

    /// The items of a list. Any other value is its own only item.
    pub(super) fn items(self) -> Vec<Self> {
        match self.value {
            Value::List(items) => items.iter().map(|value| Self { value, ..self }).collect(),
            _ => vec![self],
        }
    }

    /// The items of a list, or the words of a text.
    pub(super) fn words(self) -> Result<Vec<String>> {
        match self.value {
            Value::List(_) => self.items().into_iter().map(Self::text).collect(),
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

    /// Any finite number.
    pub(super) fn points(self) -> Result<Option<f64>> {
        let points = self.text()?.parse().ok().filter(|points: &f64| points.is_finite());
        self.is_present().then(|| points.ok_or_else(|| self.expected("a number"))).transpose()
    }

    /// Two numbers, of which either may be infinite, or one number for both.
    pub(super) fn range(self) -> Result<PointRange> {
        let ends = self.words()?.iter().map(|word| word.parse()).collect::<Result<Vec<f64>, _>>();
        let bound = |end: f64| end.is_finite().then_some(end);
        match ends.as_deref() {
            Ok([]) => Ok(PointRange::default()),
            Ok(&[only]) if only.is_finite() => Ok(PointRange::exactly(only)),
            Ok(&[min, max]) if min <= max => Ok(PointRange { min: bound(min), max: bound(max) }),
            _ => Err(self.expected("the least and the most points")),
        }
    }

    pub(super) fn error(self, cause: impl Display) -> Error {
        anyhow!("{}:{}: {cause}", self.document.name, self.line)
    }

    pub(super) fn expected(self, wanted: &str) -> Error {
        self.error(format_args!("expected {} to have {wanted}", self.key))
    }
}
