//! The grid of a user's own problem in characters. Gridmill has no plan to draw on it.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::{BOLD, FAINT, Viewport};
use crate::grid::{Point, Size, SymbolGrid, points};
use crate::problem::{GridFormat, GridRules};
use crate::support::units::printable;

const PIECE: Style = AnsiColor::Yellow.on_default().bold();

/// A headline such as `minigolf, 5x3 with K = 2`, and the grid: a character to a cell if it fits,
/// and otherwise to a block.
pub(crate) fn symbol_picture(format: &GridFormat, grid: &SymbolGrid, room: Viewport) -> String {
    let rules = &format.rules;
    let mut headline = format!("{}, {}", format.name, grid.size());
    for (index, (rule, value)) in rules.numbers.iter().zip(&grid.numbers).enumerate() {
        headline += &format!("{} {} = {value}", if index == 0 { " with" } else { "," }, rule.name);
    }
    let mut text = format!("{BOLD}{}{BOLD:#}\n\n", printable(&headline));

    let Size { width, height } = grid.size();
    // A viewport counts in blocks of two characters.
    let scale = width.div_ceil(room.columns.saturating_mul(2)).max(height.div_ceil(room.rows));
    let gutter = (height - 1).to_string().len();
    for top in (0..height).step_by(scale) {
        let _ = write!(text, "{FAINT}{top:gutter$}{FAINT:#} ");
        for left in (0..width).step_by(scale) {
            let symbol = symbol_of_block(rules, grid, Point::new(left, top), scale);
            let is_piece = rules.pieces.iter().any(|piece| piece.symbol == symbol);
            let style = if is_piece { PIECE } else { Style::new() };
            let _ = write!(text, "{style}{}{style:#}", char::from(symbol));
        }
        text.push('\n');
    }
    if scale > 1 {
        text += &format!(
            "{FAINT}showing blocks of {scale}x{scale} cells, each by its rarest piece or its \
             commonest symbol{FAINT:#}\n"
        );
    }
    text
}

fn symbol_of_block(rules: &GridRules, grid: &SymbolGrid, corner: Point, scale: usize) -> u8 {
    let cells = points(scale, scale).map(|at| Point::new(corner.x + at.x, corner.y + at.y));
    let mut counts = [0_usize; 128];
    for at in cells.filter(|&at| grid.size().contains(at)) {
        counts[usize::from(grid.get(at))] += 1;
    }
    let present = rules.pieces.iter().filter(|piece| counts[usize::from(piece.symbol)] > 0);
    let limited = present.filter(|piece| piece.count.max < grid.size().area());
    let rarest = limited.min_by_key(|piece| piece.count.max).map(|piece| piece.symbol);
    let commonest = || (0..128).max_by_key(|&symbol| counts[usize::from(symbol)]);
    rarest.or_else(commonest).unwrap_or(rules.floor)
}
