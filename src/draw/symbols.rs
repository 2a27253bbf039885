//! Draws a case of a user's own problem. Nothing is known of its solution, so it is the grid alone.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::Viewport;
use crate::grid::{Point, Size, SymbolGrid, points};
use crate::problem::own::ProblemFile;
use crate::support::units::printable;

const FAINT: Style = Style::new().dimmed();
const PIECE: Style = AnsiColor::Yellow.on_default().bold();

pub(crate) struct SymbolPicture<'a> {
    problem: &'a ProblemFile,
    grid: &'a SymbolGrid,
}

impl<'a> SymbolPicture<'a> {
    pub(crate) fn of(problem: &'a ProblemFile, grid: &'a SymbolGrid) -> Self {
        Self { problem, grid }
    }

    /// The headline and the grid, a character to a cell if it fits, and otherwise to a block.
    pub(crate) fn text(&self, viewport: Viewport) -> String {
        let Size { width, height } = self.grid.size();
        // A viewport counts in blocks of two characters.
        let scale =
            width.div_ceil(viewport.columns.saturating_mul(2)).max(height.div_ceil(viewport.rows));
        let (bold, gutter) = (Style::new().bold(), (height - 1).to_string().len());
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
                "{FAINT}showing blocks of {scale}x{scale} cells, each by its rarest piece or its commonest symbol{FAINT:#}"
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
            .filter(|piece| piece.count.most < self.grid.size().area())
            .min_by_key(|piece| piece.count.most);
        let commonest = || (0..128).max_by_key(|&symbol| counts[usize::from(symbol)]);
        rarest.map(|piece| piece.symbol).or_else(commonest).unwrap_or(self.problem.rules.floor)
    }

    fn is_piece(&self, symbol: u8) -> bool {
        self.problem.rules.pieces.iter().any(|piece| piece.symbol == symbol)
    }
}
