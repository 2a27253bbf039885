//! The keys of a problem file, and the checks that turn them into a [`ProblemFile`].
//!
//! This format is released: a file that is read today must mean the same in every later release.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;
use toml::{Spanned, Value};

use super::GridFormat;
use super::format::{HeaderField, HeaderTemplate};
use crate::grid::MAX_CELLS;
use crate::problem::{GridRules, LegalSizes, NumberRule, Piece};
use crate::support::bounds::Bounds;
use crate::support::error::Error;
use crate::support::files::is_plain_name;
use crate::support::units::{self, grouped};

/// Finding the line of a warning reads the file from its start, and the console shows no more.
const MAX_WARNINGS: usize = 10;

/// What a problem file says. Its commands are still text here.
pub(crate) struct ProblemFile {
    pub(crate) name: String,
    /// `None` if the file has only commands, so that its inputs are any text.
    pub(crate) grid: Option<GridFormat>,
    pub(crate) generator: Option<String>,
    pub(crate) float_tolerance: Option<f64>,
    pub(crate) reference: Option<String>,
    pub(crate) checker: Option<String>,
    pub(crate) validator: Option<String>,
    pub(crate) time_limit: Option<Duration>,
    pub(crate) memory_limit: Option<u64>,
    pub(crate) warnings: Vec<String>,
}

impl ProblemFile {
    /// Reads `text`, which is the content of the file at `path`.
    ///
    /// The error begins `path:line:column:`, which editors and terminals can follow.
    pub(crate) fn parse(text: &str, path: &Path) -> Result<Self, Error> {
        let in_file = |KeyError { offset, text: cause }| {
            let before = &text[..text.floor_char_boundary(offset)];
            let line = 1 + before.matches('\n').count();
            let column =
                1 + before.chars().rev().take_while(|&character| character != '\n').count();
            format!("{}:{line}:{column}: {cause}", path.display())
        };
        let keys = toml::from_str::<Keys>(text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let hint = unquoted_symbols(text)
                .find(|(line, symbol)| line.contains(&offset) && *symbol != '#');
            let hint =
                hint.map(|(_, symbol)| format!("; {}", how_to_quote(symbol))).unwrap_or_default();
            KeyError { offset, text: error.message().replace(" field ", " key ") + &hint }
        });
        let file = keys
            .and_then(|keys| keys.into_problem(path))
            .map_err(|error| Error::new(in_file(error)))?;
        let comments = unquoted_symbols(text).filter(|(_, symbol)| *symbol == '#');
        let warning = |(line, _): (Range<usize>, _)| KeyError {
            offset: line.start,
            text: format!("this line is a comment, and does nothing; {}", how_to_quote('#')),
        };
        Ok(Self {
            warnings: comments.take(MAX_WARNINGS).map(warning).map(in_file).collect(),
            ..file
        })
    }
}

/// The lines that give a count to a symbol that TOML does not take as a key, each with that symbol.
fn unquoted_symbols(text: &str) -> impl Iterator<Item = (Range<usize>, char)> {
    text.split_inclusive('\n').filter_map(|line| {
        let mut characters = line.trim_start().chars();
        let symbol =
            characters.next().filter(|&it| it.is_ascii_punctuation() && !"_-".contains(it))?;
        let count = characters.as_str().trim_start().strip_prefix('=')?.trim_start();
        let start = line.as_ptr().addr() - text.as_ptr().addr();
        count
            .starts_with(|it: char| it.is_ascii_digit() || "[\"'".contains(it))
            .then_some((start..start + line.len(), symbol))
    })
}

fn how_to_quote(symbol: char) -> String {
    let quote = if symbol == '\'' { '"' } else { '\'' };
    format!("to name the symbol, put it in quotes: {quote}{symbol}{quote} = ...")
}

#[cfg(test)]
impl GridFormat {
    pub(crate) fn of(text: &str) -> Self {
        ProblemFile::parse(text, Path::new("a.toml")).unwrap().grid.unwrap()
    }
}

type Text = Spanned<String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Keys {
    name: Option<Text>,
    header: Option<Text>,
    origin: Option<Spanned<i64>>,
    rows: Option<Spanned<Value>>,
    columns: Option<Spanned<Value>>,
    cells: Option<Spanned<Value>>,
    cases: Option<Spanned<Value>>,
    floor: Option<Text>,
    wall: Option<Text>,
    border: Option<Text>,
    #[serde(default)]
    corners: Corners,
    #[serde(default)]
    numbers: BTreeMap<Text, Spanned<Value>>,
    #[serde(default)]
    pieces: BTreeMap<Text, Spanned<Value>>,
    generator: Option<Text>,
    float_tolerance: Option<Spanned<Value>>,
    reference: Option<Text>,
    checker: Option<Text>,
    validator: Option<Text>,
    time_limit: Option<Spanned<Value>>,
    memory_limit: Option<Spanned<Value>>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Corners {
    top_left: Option<Text>,
    top_right: Option<Text>,
    bottom_left: Option<Text>,
    bottom_right: Option<Text>,
}

/// The legal sizes are listed by their heights, which takes time and memory for each.
const MAX_ROWS: usize = 1 << 22;
const FROM_ONE: Bounds<usize> = Bounds::new(1, usize::MAX);
const FROM_ZERO: Bounds<usize> = Bounds::new(0, usize::MAX);

/// In TOML, a key that is written below a table's heading belongs to that table.
const MISPLACED: &str = "if it is a key of the whole file, move it above the first [table]";

impl Keys {
    fn into_problem(self, path: &Path) -> KeyResult<ProblemFile> {
        if let Some(tolerance) = self.float_tolerance.as_ref().filter(|_| self.checker.is_some()) {
            return Err(error_at(tolerance, "a tolerance has no effect beside a checker"));
        }
        if let Some(name) = self.name.as_ref().filter(|name| !is_plain_name(name.get_ref())) {
            return Err(error_at(name, "the name goes into file names, so it must be a plain one"));
        }
        let optional_command =
            |key, text: &Option<Text>| text.as_ref().map(|text| command(key, text)).transpose();
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let name = self.name.as_ref().map_or(stem, |name| name.get_ref().clone());
        Ok(ProblemFile {
            grid: self.describes_grid().then(|| self.grid(&name, path)).transpose()?,
            name,
            generator: optional_command("generator", &self.generator)?,
            float_tolerance: self.float_tolerance.as_ref().map(tolerance).transpose()?,
            reference: optional_command("reference", &self.reference)?,
            checker: optional_command("checker", &self.checker)?,
            validator: optional_command("validator", &self.validator)?,
            time_limit: self.time_limit.as_ref().map(time).transpose()?,
            memory_limit: self.memory_limit.as_ref().map(memory).transpose()?,
            warnings: Vec::new(),
        })
    }

    /// A file describes a grid unless it has a command, or a tolerance, and no key of a grid.
    fn describes_grid(&self) -> bool {
        let commands = [&self.generator, &self.reference, &self.checker, &self.validator];
        commands.iter().all(|command| command.is_none()) && self.float_tolerance.is_none()
            || [&self.rows, &self.columns, &self.cells, &self.cases].iter().any(|key| key.is_some())
            || [&self.header, &self.floor, &self.wall, &self.border].iter().any(|key| key.is_some())
            || self.origin.is_some()
            || self.corners != Corners::default()
            || !self.numbers.is_empty()
            || !self.pieces.is_empty()
    }

    fn grid(&self, name: &str, path: &Path) -> KeyResult<GridFormat> {
        let mut rules = self.rules()?;
        let header = self.header(&mut rules)?;
        if rules.rows.max.saturating_mul(rules.columns.max).min(rules.cells.max) > MAX_CELLS {
            let limit = grouped(MAX_CELLS as u64);
            let text = format!(
                "a grid could have more cells than gridmill's limit of {limit}; limit them with \
                 the key `cells`"
            );
            return Err(error_at(required("rows", &self.rows)?, text));
        }
        self.ensure_some_grid_fits(&rules)?;
        Ok(GridFormat {
            name: name.to_owned(),
            path: path.to_owned(),
            is_counted: self.cases.is_some(),
            header,
            rules,
        })
    }

    fn rules(&self) -> KeyResult<GridRules> {
        let rows = required("rows", &self.rows)?;
        let columns = required("columns", &self.columns)?;
        let optional_counts = |key, value: &Option<Spanned<Value>>| {
            value.as_ref().map(|value| counts(key, value, FROM_ONE)).transpose()
        };
        let optional_symbol = |text: &Option<Text>| text.as_ref().map(symbol).transpose();
        let floor = symbol(required("floor", &self.floor)?)?;
        let wall = optional_symbol(&self.wall)?;
        if let Some(text) = self.wall.as_ref().filter(|_| wall == Some(floor)) {
            return Err(error_at(text, "the wall and the floor must be different symbols"));
        }
        let Corners { top_left, top_right, bottom_left, bottom_right } = &self.corners;
        Ok(GridRules {
            rows: counts("rows", rows, Bounds::new(1, MAX_ROWS))?,
            columns: counts("columns", columns, Bounds::new(1, MAX_CELLS))?,
            cells: optional_counts("cells", &self.cells)?.unwrap_or(FROM_ONE),
            is_square: false,
            cases: optional_counts("cases", &self.cases)?.unwrap_or(Bounds::exactly(1)),
            floor,
            wall,
            border: optional_symbol(&self.border)?,
            corners: [
                optional_symbol(top_left)?,
                optional_symbol(top_right)?,
                optional_symbol(bottom_left)?,
                optional_symbol(bottom_right)?,
            ],
            pieces: self
                .pieces
                .iter()
                .map(|piece| read_piece(piece, floor, wall))
                .collect::<KeyResult<_>>()?,
            numbers: self.numbers.iter().map(read_number).collect::<KeyResult<_>>()?,
        })
    }

    /// A header with only one side, of a problem whose sides have one range, makes `rules` square.
    fn header(&self, rules: &mut GridRules) -> KeyResult<HeaderTemplate> {
        let origin = match self.origin.as_ref().map(|origin| (origin, *origin.get_ref())) {
            None | Some((_, 0)) => 0,
            Some((_, 1)) => 1,
            Some((origin, _)) => return Err(error_at(origin, "expected the origin as 0 or 1")),
        };
        let error = |text: String| KeyError {
            offset: self.header.as_ref().map_or(0, |header| header.span().start),
            text,
        };
        let template = self.header.as_ref().map_or("", |header| header.get_ref());
        let header = HeaderTemplate::parse(template, origin, rules).map_err(error)?;
        let fields: HashSet<_> = header.fields().collect();

        let sides = [
            (HeaderField::Rows, rules.rows, "rows"),
            (HeaderField::Columns, rules.columns, "columns"),
        ];
        let mut unstated = sides
            .into_iter()
            .filter(|&(field, range, _)| !fields.contains(&field) && range.only().is_none());
        match (unstated.next(), unstated.next()) {
            (None, _) => {}
            (Some(_), None) if rules.rows == rules.columns => rules.is_square = true,
            (Some((.., name)), _) => {
                return Err(error(format!(
                    "the number of {name} varies, so the header must state it as {{{name}}}"
                )));
            }
        }
        for (index, name) in self.numbers.keys().enumerate() {
            if !fields.contains(&HeaderField::Number(index)) {
                let text = format!(
                    "the header has no {{{}}}, so this number is never written",
                    name.get_ref()
                );
                return Err(error_at(name, text));
            }
        }
        Ok(header)
    }

    /// Adds the rules one group at a time, so that the error points at the one that is too much.
    fn ensure_some_grid_fits(&self, rules: &GridRules) -> KeyResult<()> {
        let mut so_far = GridRules { pieces: Vec::new(), corners: [None; 4], ..rules.clone() };
        let ensure = |rules: &GridRules, offset: Option<usize>, cause: &str| {
            let text = format!("no grid can meet these rules: {cause}");
            LegalSizes::of(rules).map(drop).ok_or(KeyError { offset: offset.unwrap_or(0), text })
        };
        let cells = self.cells.as_ref().map(|cells| cells.span().start);
        ensure(&so_far, cells, "no allowed number of rows and columns gives this number of cells")?;

        so_far.corners = rules.corners;
        let Corners { top_left, top_right, bottom_left, bottom_right } = &self.corners;
        let corners = [top_left, top_right, bottom_left, bottom_right].into_iter().flatten();
        let corner = corners.map(|corner| corner.span().start).max();
        ensure(&so_far, corner, "at every allowed size, two of these corners are the same cell")?;

        for (key, &piece) in self.pieces.keys().zip(&rules.pieces) {
            so_far.pieces.push(piece);
            let symbol = key.get_ref();
            let cause = format!(
                "at no allowed size can '{symbol}' occur this often, beside the other pieces, the \
                 border and the corners"
            );
            ensure(&so_far, Some(key.span().start), &cause)?;
        }
        Ok(())
    }
}

fn read_piece(
    (key, value): (&Text, &Spanned<Value>),
    floor: u8,
    wall: Option<u8>,
) -> KeyResult<Piece> {
    let symbol = symbol(key)
        .map_err(|error| KeyError { text: format!("{}; {MISPLACED}", error.text), ..error })?;
    let name = format!("the count of '{}'", key.get_ref());
    if symbol == floor || Some(symbol) == wall {
        let role = if symbol == floor { "floor" } else { "wall" };
        return Err(error_at(key, format!("'{}' is the {role}, so it is no piece", key.get_ref())));
    }
    let count = match value.get_ref().as_str() {
        Some("any") => FROM_ZERO,
        Some(_) => {
            return Err(error_at(
                value,
                format!("expected {name} as [least, most], a number or \"any\""),
            ));
        }
        None => counts(&name, value, FROM_ZERO)?,
    };
    Ok(Piece { symbol, count })
}

fn read_number((key, value): (&Text, &Spanned<Value>)) -> KeyResult<NumberRule> {
    let name = key.get_ref();
    if ["rows", "columns"].contains(&name.as_str()) {
        return Err(error_at(key, format!("'{name}' cannot name a further number; {MISPLACED}")));
    }
    let range = range(name, value).map_err(|error| match value.get_ref().is_str() {
        true => KeyError { text: format!("{}; {MISPLACED}", error.text), ..error },
        false => error,
    })?;
    Ok(NumberRule { name: name.clone(), range })
}

/// What is wrong with a problem file.
pub(super) struct KeyError {
    /// How many bytes into the file it is.
    offset: usize,
    text: String,
}

type KeyResult<T> = Result<T, KeyError>;

/// An error at the place of `value`.
fn error_at<T>(value: &Spanned<T>, text: impl Into<String>) -> KeyError {
    KeyError { offset: value.span().start, text: text.into() }
}

fn required<'a, T>(key: &str, value: &'a Option<T>) -> KeyResult<&'a T> {
    value.as_ref().ok_or_else(|| KeyError { offset: 0, text: format!("missing key `{key}`") })
}

/// `[min, max]`, or one number for both.
fn range(key: &str, value: &Spanned<Value>) -> KeyResult<Bounds<i64>> {
    let range = match value.get_ref() {
        Value::Integer(only) => Some(Bounds::exactly(*only)),
        Value::Array(ends) => match ends[..] {
            [Value::Integer(min), Value::Integer(max)] => Some(Bounds::new(min, max)),
            _ => None,
        },
        _ => None,
    };
    match range {
        Some(range @ Bounds { min, max }) if range.is_empty() => {
            Err(error_at(value, format!("the range of {key} is empty: {min} is above {max}")))
        }
        Some(range) => Ok(range),
        None => {
            Err(error_at(value, format!("expected {key} as [least, most], or as one whole number")))
        }
    }
}

/// A range that lies within `allowed`.
fn counts(key: &str, value: &Spanned<Value>, allowed: Bounds<usize>) -> KeyResult<Bounds<usize>> {
    let range = range(key, value)?;
    if range.min < allowed.min as i64 {
        let Bounds { min, .. } = allowed;
        return Err(error_at(
            value,
            format!("{key} starts at {}, expected {min} or more", range.min),
        ));
    }
    let range = range.map(|end| usize::try_from(end).unwrap_or(usize::MAX));
    if range.max > allowed.max {
        let [max, limit] = [range.max, allowed.max].map(|number| grouped(number as u64));
        return Err(error_at(
            value,
            format!("{key} goes up to {max}, past gridmill's limit of {limit}"),
        ));
    }
    Ok(range)
}

/// One printable ASCII character.
fn symbol(text: &Spanned<String>) -> KeyResult<u8> {
    match text.get_ref().as_bytes() {
        &[symbol @ b' '..=b'~'] => Ok(symbol),
        _ => Err(error_at(
            text,
            format!("{:?} is not a symbol, expected one printable ASCII character", text.get_ref()),
        )),
    }
}

/// A command that a shell could split into words.
fn command(key: &str, text: &Spanned<String>) -> KeyResult<String> {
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
fn time(value: &Spanned<Value>) -> KeyResult<Duration> {
    units::time(&as_typed(value.get_ref())).map_err(|cause| error_at(value, cause))
}

/// A size as `--memory-limit` takes it.
fn memory(value: &Spanned<Value>) -> KeyResult<u64> {
    units::memory(&as_typed(value.get_ref())).map_err(|cause| error_at(value, cause))
}

fn tolerance(value: &Spanned<Value>) -> KeyResult<f64> {
    units::tolerance(&as_typed(value.get_ref())).map_err(|cause| error_at(value, cause))
}

fn as_typed(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Integer(number) => number.to_string(),
        Value::Float(number) => number.to_string(),
        _ => String::new(),
    }
}
