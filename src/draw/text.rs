//! A case in characters, two to a block. Colour only repeats what the characters say.

use std::fmt::Write;
use std::ops::Range;

use anstyle::{AnsiColor, Style};

use super::view::View;
use super::{BOLD, FAINT, Kind, LegendEntry, Picture, Viewport};
use crate::grid::{Direction, Point, points};
use crate::problem::Role;
use crate::support::order::Order;

const WALL: Style = AnsiColor::BrightBlack.on_default();

/// The character for each set of directions in which the route leaves a block, a bit for each.
const LINES: [char; 16] =
    [' ', '╵', '╴', '┘', '╶', '└', '─', '┴', '╷', '│', '┐', '┤', '┌', '├', '┬', '┼'];
const SHADES: [char; 5] = [' ', '░', '▒', '▓', '█'];

/// Columns are numbered this many blocks apart.
const RULER_GAP: usize = 5;

/// What is drawn on top of the ground.
#[derive(Clone, Default)]
struct Block {
    labels: Vec<(Kind, String)>,
    /// An index into [`LINES`].
    links: usize,
}

impl Block {
    fn label_width(&self) -> usize {
        self.labels.iter().map(|(_, label)| label.len()).sum()
    }
}

impl Picture<'_> {
    /// The headline, the grid and its legend, with styles.
    pub(crate) fn text(&self, viewport: Viewport) -> String {
        let view = View::of_plan(self, viewport);
        let blocks = self.blocks(&view);
        let column = |x: usize| blocks.iter().map(|row| row[x].label_width()).fold(2, usize::max);
        let widths: Vec<usize> = (0..view.width()).map(column).collect();
        let gutter = (view.rows.end - 1).to_string().len();

        let mut out = format!("{BOLD}{}{BOLD:#}\n\n", self.headline());
        let _ = writeln!(out, "{:gutter$} {FAINT}{}{FAINT:#}", "", ruler(&view, &widths));
        for (y, row) in blocks.iter().enumerate() {
            let _ = write!(out, "{FAINT}{:gutter$}{FAINT:#} ", view.rows.start + y * view.scale);
            for (x, (block, &width)) in row.iter().zip(&widths).enumerate() {
                let goes_right = block.links & 1 << Direction::Right as usize != 0;
                let onward = if goes_right { '─' } else { ' ' };
                let (style, first, rest) = match block.links {
                    _ if !block.labels.is_empty() => (style_of(Kind::Route), onward, onward),
                    0 => self.ground(&view, Point::new(x, y)),
                    links => (style_of(Kind::Route), LINES[links], onward),
                };
                out.extend(block.labels.iter().map(|(kind, label)| styled(*kind, label)));
                let filling = std::iter::once(first).chain(std::iter::repeat(rest));
                let filling: String = filling.take(width - block.label_width()).collect();
                let _ = write!(out, "{style}{filling}{style:#}");
            }
            out.push('\n');
        }
        let entry = |it: &LegendEntry| format!("{} {}", styled(it.kind, &it.sample), it.meaning);
        let legend: Vec<String> = self.legend().iter().map(entry).collect();
        format!("{out}\n{}\n{}", legend.join("   "), self.caption(&view))
    }

    fn blocks(&self, view: &View) -> Vec<Vec<Block>> {
        let mut blocks = vec![vec![Block::default(); view.width()]; view.height()];
        let route = self.route().map(|cell| view.block(cell));
        for (from, to) in route.clone().zip(route.skip(1)) {
            if let Some(direction) = Direction::ALL.into_iter().find(|&it| from.step(it) == to) {
                blocks[from.y][from.x].links |= 1 << direction as usize;
                blocks[to.y][to.x].links |= 1 << direction.opposite() as usize;
            }
        }
        let symbols = self.problem.format().symbols;
        let start = view.block(self.grid.start());
        blocks[start.y][start.x].labels.push((Kind::Start, char::from(symbols.start).into()));
        let mut marks: Vec<_> = self.annotations.marks.iter().collect();
        marks.order_by_key(|mark| mark.role == Role::Tied);
        for mark in marks {
            let Point { x, y } = view.block(mark.at);
            if mark.role != Role::Tied || blocks[y][x].labels.is_empty() {
                blocks[y][x].labels.push((Kind::Marked(mark.role), mark.label.clone()));
            }
        }
        for at in points(view.width(), view.height()) {
            let block = &mut blocks[at.y][at.x];
            let is_bare = block.labels.is_empty() && block.links == 0;
            if is_bare && view.share(self.grid.target_bits(), at) > 0.0 {
                block.labels.push((Kind::Target, char::from(symbols.target).into()));
            }
        }
        blocks
    }

    /// The style, first character and further characters of a block with nothing on it.
    fn ground(&self, view: &View, block: Point) -> (Style, char, char) {
        let walls = 1.0 - view.share(self.grid.open_bits(), block);
        let shade = SHADES[(walls * 4.0).round() as usize];
        match &self.region {
            Some(region) if view.share(region, block) > 0.0 => (style_of(Kind::Region), ':', ':'),
            _ if shade == ' ' => (FAINT, '·', ' '),
            _ => (WALL, shade, shade),
        }
    }

    /// Says what was left out, if anything.
    fn caption(&self, View { columns, rows, scale }: &View) -> String {
        let mut parts = Vec::new();
        if columns.len() * rows.len() < self.grid.area() {
            let span = |span: &Range<usize>| format!("{} to {}", span.start, span.end - 1);
            parts.push(format!("columns {} and rows {}", span(columns), span(rows)));
        }
        if *scale > 1 {
            parts.push(format!("blocks of {scale}x{scale} cells, shaded by their walls"));
        }
        match parts.is_empty() {
            true => String::new(),
            false => format!("{FAINT}showing {}{FAINT:#}\n", parts.join(", in ")),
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

fn style_of(kind: Kind) -> Style {
    match kind {
        Kind::Start => AnsiColor::Green.on_default().bold(),
        Kind::Route => AnsiColor::Cyan.on_default().bold(),
        Kind::Marked(Role::Action) => AnsiColor::Red.on_default().bold(),
        Kind::Marked(Role::Won) => AnsiColor::Yellow.on_default().bold(),
        Kind::Marked(Role::Tied) => AnsiColor::Magenta.on_default().bold(),
        Kind::Target => AnsiColor::Yellow.on_default(),
        Kind::Region => AnsiColor::Green.on_default(),
    }
}

fn styled(kind: Kind, text: &str) -> String {
    let style = style_of(kind);
    format!("{style}{text}{style:#}")
}
