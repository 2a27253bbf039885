//! How the inputs of a user's own grid problem are written: the header, and the rows below it.

use std::path::PathBuf;

use crate::grid::SymbolGrid;
use crate::problem::{GridRules, write_number};

pub(crate) struct HeaderTemplate {
    /// The text among them includes the end of every line. There are none without a header.
    pub(crate) parts: Vec<HeaderPart>,
    /// The number of the first row and of the first column.
    origin: usize,
}

pub(crate) enum HeaderPart {
    Text(String),
    /// A number, and its placeholder as the problem file spells it.
    Field(HeaderField, String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum HeaderField {
    Rows,
    Columns,
    /// By its place among the rules' numbers.
    Number(usize),
    RowOf(u8),
    ColumnOf(u8),
    CountOf(u8),
}

impl HeaderTemplate {
    /// The error says what is wrong with `template`.
    pub(super) fn parse(template: &str, origin: usize, rules: &GridRules) -> Result<Self, String> {
        // Text that is copied from a statement may have one, and no program would read past it.
        if let Some(space) = template.chars().find(|it| it.is_whitespace() && !it.is_ascii()) {
            let code = u32::from(space);
            return Err(format!("the header has the special space U+{code:04X}; type a plain one"));
        }
        // In a TOML string with single quotes, `\n` is still two characters.
        let mut parts = Vec::new();
        for line in template.replace("\\n", "\n").lines() {
            parse_line(line, rules, &mut parts)?;
        }
        Ok(Self { parts, origin })
    }

    pub(super) fn fields(&self) -> impl Iterator<Item = HeaderField> {
        self.parts.iter().filter_map(|part| match part {
            HeaderPart::Field(field, _) => Some(*field),
            HeaderPart::Text(_) => None,
        })
    }

    /// What `field` says of `grid`. `None` if it is the place of a piece that `grid` lacks.
    pub(crate) fn value(&self, field: HeaderField, grid: &SymbolGrid) -> Option<i64> {
        let value = match field {
            HeaderField::Number(index) => return grid.numbers.get(index).copied(),
            HeaderField::Rows => grid.size().height,
            HeaderField::Columns => grid.size().width,
            HeaderField::RowOf(symbol) => self.origin + grid.find(symbol).next()?.y,
            HeaderField::ColumnOf(symbol) => self.origin + grid.find(symbol).next()?.x,
            HeaderField::CountOf(symbol) => grid.count(symbol),
        };
        Some(value as i64)
    }

    fn write(&self, grid: &SymbolGrid, out: &mut Vec<u8>) {
        for part in &self.parts {
            match part {
                HeaderPart::Text(text) => out.extend_from_slice(text.as_bytes()),
                HeaderPart::Field(field, _) => {
                    let value = self.value(*field, grid).unwrap_or_default();
                    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
                }
            }
        }
    }
}

fn parse_line(
    mut line: &str,
    rules: &GridRules,
    parts: &mut Vec<HeaderPart>,
) -> Result<(), String> {
    while let Some((text, rest)) = line.split_once('{') {
        parts.push(HeaderPart::Text(text.to_owned()));
        // The search starts after the first character, which may be the piece '}'.
        let skipped = usize::from(rest.starts_with("}."));
        let end = rest[skipped..].find('}').ok_or("the header has a '{' that is never closed")?;
        let name = &rest[..skipped + end];
        parts.push(HeaderPart::Field(field_named(name, rules)?, format!("{{{name}}}")));
        line = &rest[name.len() + 1..];
        if line.starts_with(|next: char| next == '{' || next.is_ascii_digit()) {
            return Err(format!("{{{name}}} would run into what follows it; put a space between"));
        }
    }
    parts.push(HeaderPart::Text(format!("{line}\n")));
    Ok(())
}

fn field_named(name: &str, rules: &GridRules) -> Result<HeaderField, String> {
    // A problem file's numbers are in the order of their names.
    if let Ok(index) = rules.numbers.binary_search_by(|number| number.name.as_str().cmp(name)) {
        return Ok(HeaderField::Number(index));
    }
    let (field, symbol) = match name.as_bytes() {
        b"rows" => return Ok(HeaderField::Rows),
        b"columns" => return Ok(HeaderField::Columns),
        [symbol, rest @ ..] if rest == b".row" => (HeaderField::RowOf(*symbol), *symbol),
        [symbol, rest @ ..] if rest == b".column" => (HeaderField::ColumnOf(*symbol), *symbol),
        [symbol, rest @ ..] if rest == b".count" => (HeaderField::CountOf(*symbol), *symbol),
        _ => {
            return Err(format!(
                "the header has {{{name}}}, expected {{rows}}, {{columns}}, a key of [numbers], or \
                 a piece with .row, .column or .count"
            ));
        }
    };
    let shown = char::from(symbol);
    if rules.symbols().all(|known| known != symbol) {
        return Err(format!("the header has {{{name}}}, but '{shown}' is not among the [pieces]"));
    }
    if field != HeaderField::CountOf(symbol) && !occurs_once(symbol, rules) {
        return Err(format!(
            "the header has {{{name}}}, so '{shown}' must occur exactly once; give it the count 1"
        ));
    }
    Ok(field)
}

fn occurs_once(symbol: u8, rules: &GridRules) -> bool {
    match rules.pieces.iter().find(|piece| piece.symbol == symbol) {
        Some(piece) => piece.count.only() == Some(1),
        None => {
            rules.border != Some(symbol)
                && rules.fixed_only_symbols().filter(|&fixed| fixed == symbol).count() == 1
        }
    }
}

/// The inputs that a problem file describes.
pub(crate) struct GridFormat {
    /// The problem's name.
    pub(crate) name: String,
    /// The problem file, for messages.
    pub(crate) path: PathBuf,
    /// Whether an input begins with its number of cases.
    pub(crate) is_counted: bool,
    pub(crate) header: HeaderTemplate,
    pub(crate) rules: GridRules,
}

impl GridFormat {
    /// Appends what comes before the first of an input's `cases`.
    pub(crate) fn write_opening(&self, cases: u64, out: &mut Vec<u8>) {
        if self.is_counted {
            write_number(cases, b'\n', out);
        }
    }

    pub(crate) fn write_case(&self, grid: &SymbolGrid, out: &mut Vec<u8>) {
        self.header.write(grid, out);
        for row in grid.rows() {
            out.extend_from_slice(row);
            out.push(b'\n');
        }
    }

    /// A whole input that holds `grids`, in the exact format.
    pub(crate) fn input(&self, grids: &[SymbolGrid]) -> Vec<u8> {
        let mut text = Vec::new();
        self.write_opening(grids.len() as u64, &mut text);
        grids.iter().for_each(|grid| self.write_case(grid, &mut text));
        text
    }
}
