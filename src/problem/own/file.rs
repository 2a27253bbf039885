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
        let keys = toml::from_str::<Keys>(text).map_err(|error| syntax_error(&error, text));
        let file = keys.and_then(|keys| keys.into_problem(path));
        let mut file = file.map_err(|error| Error::new(in_file(error)))?;
        let comments = unquoted_symbols(text).filter(|(_, symbol)| *symbol == '#');
        for (line, symbol) in comments.take(MAX_WARNINGS) {
            let text =
                format!("this line is a comment, and does nothing; {}", how_to_quote(symbol));
            file.warnings.push(in_file(KeyError { offset: line.start, text }));
        }
        Ok(file)
    }
}

fn syntax_error(error: &toml::de::Error, file: &str) -> KeyError {
    let offset = error.span().map_or(0, |span| span.start);
    let error = KeyError { offset, text: error.message().replace(" field ", " key ") };
    match unquoted_symbols(file).find(|(line, symbol)| line.contains(&offset) && *symbol != '#') {
        Some((_, symbol)) => error.with_hint(&how_to_quote(symbol)),
        None => error,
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
type AnyValue = Spanned<Value>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Keys {
    name: Option<Text>,
    header: Option<Text>,
    origin: Option<Spanned<i64>>,
    rows: Option<AnyValue>,
    columns: Option<AnyValue>,
    cells: Option<AnyValue>,
    cases: Option<AnyValue>,
    floor: Option<Text>,
    wall: Option<Text>,
    border: Option<Text>,
    #[serde(default)]
    corners: Corners,
    #[serde(default)]
    numbers: BTreeMap<Text, AnyValue>,
    #[serde(default)]
    pieces: BTreeMap<Text, AnyValue>,
    generator: Option<Text>,
    float_tolerance: Option<AnyValue>,
    reference: Option<Text>,
    checker: Option<Text>,
    validator: Option<Text>,
    time_limit: Option<AnyValue>,
    memory_limit: Option<AnyValue>,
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
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let name = self.name.as_ref().map_or(stem, |name| name.get_ref().clone());
        Ok(ProblemFile {
            grid: self.describes_grid().then(|| self.grid(&name, path)).transpose()?,
            name,
            generator: command("generator", &self.generator)?,
            float_tolerance: quantity(&self.float_tolerance, units::tolerance)?,
            reference: command("reference", &self.reference)?,
            checker: command("checker", &self.checker)?,
            validator: command("validator", &self.validator)?,
            time_limit: quantity(&self.time_limit, units::time)?,
            memory_limit: quantity(&self.memory_limit, units::memory)?,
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
        let is_counted = self.cases.is_some();
        Ok(GridFormat { name: name.to_owned(), path: path.to_owned(), is_counted, header, rules })
    }

    fn rules(&self) -> KeyResult<GridRules> {
        let rows = required("rows", &self.rows)?;
        let columns = required("columns", &self.columns)?;
        let optional_counts = |key, value: &Option<AnyValue>| {
            value.as_ref().map(|value| counts(key, value, FROM_ONE)).transpose()
        };
        let optional_symbol = |text: &Option<Text>| text.as_ref().map(symbol).transpose();
        let floor = symbol(required("floor", &self.floor)?)?;
        let wall = optional_symbol(&self.wall)?;
        if let Some(text) = self.wall.as_ref().filter(|_| wall == Some(floor)) {
            return Err(error_at(text, "the wall and the floor must be different symbols"));
        }
        let Corners { top_left, top_right, bottom_left, bottom_right } = &self.corners;
        let pieces = self.pieces.iter().map(|(key, value)| read_piece(key, value, floor, wall));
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
            pieces: pieces.collect::<KeyResult<_>>()?,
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

        let is_unstated =
            |field, range: Bounds<usize>| !fields.contains(&field) && range.only().is_none();
        let lacks_rows = is_unstated(HeaderField::Rows, rules.rows);
        let lacks_columns = is_unstated(HeaderField::Columns, rules.columns);
        rules.is_square = lacks_rows != lacks_columns && rules.rows == rules.columns;
        if (lacks_rows || lacks_columns) && !rules.is_square {
            let name = if lacks_rows { "rows" } else { "columns" };
            let text =
                format!("the number of {name} varies, so the header must state it as {{{name}}}");
            return Err(error(text));
        }
        for (index, key) in self.numbers.keys().enumerate() {
            if !fields.contains(&HeaderField::Number(index)) {
                let text = format!("the header has no {{{key}}}, so this number is never written");
                return Err(error_at(key, text));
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

fn read_piece(key: &Text, value: &AnyValue, floor: u8, wall: Option<u8>) -> KeyResult<Piece> {
    let symbol = symbol(key).map_err(|error| error.with_hint(MISPLACED))?;
    let name = format!("the count of '{}'", key.get_ref());
    if symbol == floor || Some(symbol) == wall {
        let role = if symbol == floor { "floor" } else { "wall" };
        return Err(error_at(key, format!("'{}' is the {role}, so it is no piece", key.get_ref())));
    }
    let count = match value.get_ref().as_str() {
        None => counts(&name, value, FROM_ZERO)?,
        Some("any") => FROM_ZERO,
        Some(_) => {
            let text = format!("expected {name} as [least, most], a number or \"any\"");
            return Err(error_at(value, text));
        }
    };
    Ok(Piece { symbol, count })
}

fn read_number((key, value): (&Text, &AnyValue)) -> KeyResult<NumberRule> {
    let name = key.get_ref();
    if ["rows", "columns"].contains(&name.as_str()) {
        return Err(error_at(key, format!("'{name}' cannot name a further number; {MISPLACED}")));
    }
    match range(name, value) {
        Ok(range) => Ok(NumberRule { name: name.clone(), range }),
        Err(error) if value.get_ref().is_str() => Err(error.with_hint(MISPLACED)),
        Err(error) => Err(error),
    }
}

/// What is wrong with a problem file.
struct KeyError {
    /// How many bytes into the file it is.
    offset: usize,
    text: String,
}

impl KeyError {
    fn with_hint(self, hint: &str) -> Self {
        Self { text: format!("{}; {hint}", self.text), ..self }
    }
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
fn range(key: &str, value: &AnyValue) -> KeyResult<Bounds<i64>> {
    let ends = value.get_ref().as_array().map(Vec::as_slice);
    let fault = match (value.get_ref(), ends) {
        (&Value::Integer(only), _) => return Ok(Bounds::exactly(only)),
        (_, Some(&[Value::Integer(min), Value::Integer(max)])) if min > max => {
            format!("the range of {key} is empty: {min} is above {max}")
        }
        (_, Some(&[Value::Integer(min), Value::Integer(max)])) => return Ok(Bounds::new(min, max)),
        _ => format!("expected {key} as [least, most], or as one whole number"),
    };
    Err(error_at(value, fault))
}

/// A range that lies within `allowed`.
fn counts(key: &str, value: &AnyValue, allowed: Bounds<usize>) -> KeyResult<Bounds<usize>> {
    let range = range(key, value)?;
    let counts = range.map(|end| usize::try_from(end).unwrap_or(usize::MAX));
    let fault = if range.min < allowed.min as i64 {
        format!("{key} starts at {}, expected {} or more", range.min, allowed.min)
    } else if counts.max > allowed.max {
        let limit = grouped(allowed.max as u64);
        format!("{key} goes up to {}, past gridmill's limit of {limit}", grouped(range.max as u64))
    } else {
        return Ok(counts);
    };
    Err(error_at(value, fault))
}

/// One printable ASCII character.
fn symbol(text: &Text) -> KeyResult<u8> {
    if let &[symbol @ b' '..=b'~'] = text.get_ref().as_bytes() {
        return Ok(symbol);
    }
    let expected = "expected one printable ASCII character";
    Err(error_at(text, format!("{:?} is not a symbol, {expected}", text.get_ref())))
}

/// A command that a shell could split into words.
fn command(key: &str, text: &Option<Text>) -> KeyResult<Option<String>> {
    let Some(text) = text else { return Ok(None) };
    let fault = match shlex::split(text.get_ref()).as_deref() {
        Some([name, ..]) if !name.is_empty() => return Ok(Some(text.get_ref().clone())),
        Some(_) => "is an empty command",
        None => "has an unclosed quote or ends in a backslash",
    };
    Err(error_at(text, format!("the {key} {fault}")))
}

/// A number, or a text as an option such as `--time-limit` takes it.
fn quantity<T, E: Into<String>>(
    value: &Option<AnyValue>,
    parse: fn(&str) -> Result<T, E>,
) -> KeyResult<Option<T>> {
    let Some(value) = value else { return Ok(None) };
    let text = match value.get_ref() {
        Value::String(text) => text.clone(),
        Value::Integer(number) => number.to_string(),
        Value::Float(number) => number.to_string(),
        _ => String::new(),
    };
    parse(&text).map(Some).map_err(|cause| error_at(value, cause))
}
