//! A case in characters, two to a block, and its plan as a numbered list. Colour only repeats what
//! the characters say.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::view::View;
use super::{Picture, Viewport};
use crate::grid::{Direction, Point, Size, SymbolGrid, points};
use crate::problem::{GridFormat, Role};
use crate::support::order::Order;
use crate::support::units::{counted, grouped, printable};

const WALL: Style = AnsiColor::BrightBlack.on_default();
const ROUTE: Style = AnsiColor::Cyan.on_default().bold();
const START: Style = AnsiColor::Green.on_default().bold();
const REGION: Style = AnsiColor::Green.on_default();
const TARGET: Style = AnsiColor::Yellow.on_default();

/// The character for each set of directions in which the route leaves a block, a bit for each.
const LINES: [char; 16] =
    [' ', '╵', '╴', '┘', '╶', '└', '─', '┴', '╷', '│', '┐', '┤', '┌', '├', '┬', '┼'];
const SHADES: [char; 5] = [' ', '░', '▒', '▓', '█'];

/// Columns are numbered this many blocks apart.
const RULER_GAP: usize = 5;

/// What is drawn on top of the ground.
#[derive(Clone, Default)]
struct Block {
    labels: Vec<(Style, String)>,
    links: usize,
}

impl Picture<'_> {
    /// The headline, the grid and its legend, with styles.
    pub(crate) fn text(&self, viewport: Viewport) -> String {
        let view = View::of_plan(self, viewport);
        let blocks = self.blocks(&view);
        let label_width = |block: &Block| block.labels.iter().map(|(_, label)| label.len()).sum();
        let column = |x| blocks.iter().map(|row| label_width(&row[x])).fold(2, usize::max);
        let widths: Vec<usize> = (0..view.width()).map(column).collect();
        let gutter = (view.rows.end - 1).to_string().len();

        let bold = Style::new().bold();
        let mut out = format!("{bold}{}{bold:#}\n\n", self.headline());
        let _ = writeln!(out, "{:gutter$} {FAINT}{}{FAINT:#}", "", ruler(&view, &widths));
        for (y, row) in blocks.iter().enumerate() {
            let _ = write!(out, "{FAINT}{:gutter$}{FAINT:#} ", view.rows.start + y * view.scale);
            for (x, (block, &width)) in row.iter().zip(&widths).enumerate() {
                let onward =
                    if block.links >> Direction::Right as usize & 1 == 1 { '─' } else { ' ' };
                let (style, first, rest) = match block.links {
                    _ if !block.labels.is_empty() => (ROUTE, onward, onward),
                    0 => self.ground(&view, Point::new(x, y)),
                    links => (ROUTE, LINES[links], onward),
                };
                block
                    .labels
                    .iter()
                    .for_each(|(style, label)| _ = write!(out, "{style}{label}{style:#}"));
                let filling = std::iter::once(first).chain(std::iter::repeat(rest));
                let filling: String = filling.take(width - label_width(block)).collect();
                let _ = write!(out, "{style}{filling}{style:#}");
            }
            out.push('\n');
        }
        let _ = writeln!(out, "\n{}", self.text_legend().join("   "));
        out + &self.caption(&view)
    }

    fn blocks(&self, view: &View) -> Vec<Vec<Block>> {
        let mut blocks = vec![vec![Block::default(); view.width()]; view.height()];
        let route = self.route().map(|cell| view.block(cell));
        for (from, to) in route.clone().zip(route.skip(1)) {
            if let Some(direction) =
                Direction::ALL.into_iter().find(|&direction| from.step(direction) == to)
            {
                blocks[from.y][from.x].links |= 1 << direction as usize;
                blocks[to.y][to.x].links |= 1 << direction.opposite() as usize;
            }
        }
        let symbols = self.problem.format().symbols;
        let start = view.block(self.grid.start());
        blocks[start.y][start.x].labels.push((START, char::from(symbols.start).into()));
        let mut marks: Vec<_> = self.annotations.marks.iter().collect();
        marks.order_by_key(|mark| mark.role == Role::Tied);
        for mark in marks {
            let Point { x, y } = view.block(mark.at);
            if mark.role != Role::Tied || blocks[y][x].labels.is_empty() {
                blocks[y][x].labels.push((style_of(mark.role), mark.label.clone()));
            }
        }
        for at in points(view.width(), view.height()) {
            let block = &mut blocks[at.y][at.x];
            if block.labels.is_empty()
                && block.links == 0
                && view.share(self.grid.target_bits(), at) > 0.0
            {
                block.labels.push((TARGET, char::from(symbols.target).into()));
            }
        }
        blocks
    }

    /// The style, first character and further characters of a block with nothing on it.
    fn ground(&self, view: &View, block: Point) -> (Style, char, char) {
        let walls = 1.0 - view.share(self.grid.open_bits(), block);
        let shade = SHADES[(walls * 4.0).round() as usize];
        match &self.region {
            Some(region) if view.share(region, block) > 0.0 => (REGION, ':', ':'),
            _ if shade == ' ' => (FAINT, '·', ' '),
            _ => (WALL, shade, shade),
        }
    }

    fn text_legend(&self) -> Vec<String> {
        let format = self.problem.format();
        let entry = |style: Style, sample: &dyn std::fmt::Display, meaning: &str| {
            format!("{style}{sample}{style:#} {meaning}")
        };
        let mut entries = vec![entry(START, &char::from(format.symbols.start), "start")];
        entries.extend(self.route().nth(1).map(|_| entry(ROUTE, &"──", "route")));
        entries.extend(
            self.legend().map(|(role, sample, meaning)| entry(style_of(role), &sample, meaning)),
        );
        let target = char::from(format.symbols.target);
        entries
            .extend(self.has_plain_targets().then(|| entry(TARGET, &target, format.target_noun)));
        entries.extend(self.region.as_ref().map(|_| entry(REGION, &"::", "in reach")));
        entries
    }

    /// Says what was left out, if anything.
    fn caption(&self, View { columns, rows, scale }: &View) -> String {
        let is_cropped = columns.len() * rows.len() < self.grid.area();
        let cropped = is_cropped.then(|| {
            format!(
                "columns {} to {} and rows {} to {}",
                columns.start,
                columns.end - 1,
                rows.start,
                rows.end - 1
            )
        });
        let scaled =
            (*scale > 1).then(|| format!("blocks of {scale}x{scale} cells, shaded by their walls"));
        let parts: Vec<String> = cropped.into_iter().chain(scaled).collect();
        if parts.is_empty() {
            String::new()
        } else {
            format!("{FAINT}showing {}{FAINT:#}\n", parts.join(", in "))
        }
    }
}

fn ruler(view: &View, widths: &[usize]) -> String {
    let mut ruler = String::new();
    for (index, group) in widths.chunks(RULER_GAP).enumerate() {
        let width = group.iter().sum();
        let _ = write!(ruler, "{:<width$}", view.columns.start + index * RULER_GAP * view.scale);
    }
    ruler.trim_end().to_owned()
}

fn style_of(role: Role) -> Style {
    match role {
        Role::Action => AnsiColor::Red.on_default().bold(),
        Role::Won => AnsiColor::Yellow.on_default().bold(),
        Role::Tied => AnsiColor::Magenta.on_default().bold(),
    }
}

impl Picture<'_> {
    /// A line for each move. A plan of more than `max` moves is cut down to its first and last
    /// steps and its events, such as placing a bomb. If `max` is 0, only the events are listed.
    pub(crate) fn steps(&self, max: usize) -> Vec<String> {
        let count = self.annotations.moves.len();
        let width = grouped(count as u64).len();
        let is_shown = |index| count <= max || index < max / 4 || index >= count - max / 4;
        let mut lines = Vec::new();
        let mut skipped = 0;
        let mut at = self.grid.start();
        let mut events = self.annotations.events.iter().peekable();
        for (index, &action) in self.annotations.moves.iter().enumerate() {
            if let Some(direction) = action {
                at = at.step(direction);
            }
            let text = match (events.next_if(|(when, _)| *when == index), action) {
                (Some((_, event)), _) => event.clone(),
                (None, Some(direction)) if is_shown(index) => {
                    format!("{} {} to {at}", self.annotations.step_verb, direction.name())
                }
                _ => {
                    skipped += 1;
                    continue;
                }
            };
            if skipped > 0 && max > 0 {
                lines.push(format!(
                    "{:width$}  ... {}",
                    "",
                    counted(std::mem::take(&mut skipped), "step")
                ));
            }
            lines.push(format!("{:>width$}  {text}", grouped(index as u64 + 1)));
        }
        lines
    }
}

const FAINT: Style = Style::new().dimmed();
const PIECE: Style = AnsiColor::Yellow.on_default().bold();

pub(crate) struct SymbolPicture<'a> {
    problem: &'a GridFormat,
    grid: &'a SymbolGrid,
}

impl<'a> SymbolPicture<'a> {
    pub(crate) fn of(problem: &'a GridFormat, grid: &'a SymbolGrid) -> Self {
        Self { problem, grid }
    }

    /// The headline and the grid, a character to a cell if it fits, and otherwise to a block.
    pub(crate) fn text(&self, viewport: Viewport) -> String {
        let Size { width, height } = self.grid.size();
        // A viewport counts in blocks of two characters.
        let scale =
            width.div_ceil(viewport.columns.saturating_mul(2)).max(height.div_ceil(viewport.rows));
        let bold = Style::new().bold();
        let gutter = (height - 1).to_string().len();
        let mut text = format!("{bold}{}{bold:#}\n\n", self.headline());
        for top in (0..height).step_by(scale) {
            let _ = write!(text, "{FAINT}{top:gutter$}{FAINT:#} ");
            for left in (0..width).step_by(scale) {
                let symbol = self.symbol_of_block(Point::new(left, top), scale);
                let style = if self.is_piece(symbol) { PIECE } else { Style::new() };
                let _ = write!(text, "{style}{}{style:#}", char::from(symbol));
            }
            text.push('\n');
        }
        if scale > 1 {
            let _ = writeln!(
                text,
                "{FAINT}showing blocks of {scale}x{scale} cells, each by its rarest piece or its \
                 commonest symbol{FAINT:#}"
            );
        }
        text
    }

    /// `minigolf, 5x3 with K = 2`.
    fn headline(&self) -> String {
        let numbers = self.problem.rules.numbers.iter().zip(&self.grid.numbers);
        let numbers: Vec<String> =
            numbers.map(|(rule, value)| format!("{} = {value}", rule.name)).collect();
        let with = if numbers.is_empty() { "" } else { " with " };
        printable(&format!(
            "{}, {}{with}{}",
            self.problem.name,
            self.grid.size(),
            numbers.join(", ")
        ))
        .into_owned()
    }

    fn symbol_of_block(&self, corner: Point, scale: usize) -> u8 {
        let cells = points(scale, scale).map(|at| Point::new(corner.x + at.x, corner.y + at.y));
        let mut counts = [0_usize; 128];
        cells
            .filter(|&at| self.grid.size().contains(at))
            .for_each(|at| counts[usize::from(self.grid.get(at))] += 1);
        let pieces =
            self.problem.rules.pieces.iter().filter(|piece| counts[usize::from(piece.symbol)] > 0);
        let rarest = pieces
            .filter(|piece| piece.count.max < self.grid.size().area())
            .min_by_key(|piece| piece.count.max);
        let commonest = || (0..128).max_by_key(|&symbol| counts[usize::from(symbol)]);
        rarest.map(|piece| piece.symbol).or_else(commonest).unwrap_or(self.problem.rules.floor)
    }

    fn is_piece(&self, symbol: u8) -> bool {
        self.problem.rules.pieces.iter().any(|piece| piece.symbol == symbol)
    }
}
