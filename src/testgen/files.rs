//! Makes the text of whole files on many threads, in order and in bounded memory.

use anyhow::{Context, Result};

use crate::grid::Grid;
use crate::problem::Answer;
use crate::problem::Problem;
use crate::support::pipeline::{Flow, Pipeline};

/// A thread makes about this many cells at a time.
const PIECE_CELLS: usize = 1 << 18;
const MAX_PIECE_CASES: usize = 1024;

/// Which cases there are to write.
pub(crate) struct Cases<'a> {
    pub(crate) problem: Problem,
    pub(crate) files: u64,
    pub(crate) per_file: u64,
    /// The most cells in a case.
    pub(crate) area: usize,
    /// Whether they are solved too.
    pub(crate) with_answers: bool,
    /// Makes a case from its file and its place there, both counting from 0.
    pub(crate) make: &'a (dyn Fn(u64, u64) -> Grid + Sync),
}

/// Some consecutive cases of one file.
#[derive(Default)]
pub(crate) struct Piece {
    pub(crate) file: u64,
    pub(crate) cases: u64,
    pub(crate) ends_file: bool,
    pub(crate) input: Vec<u8>,
    /// Empty unless the answers were asked for.
    pub(crate) output: Vec<u8>,
    pub(crate) answers: Vec<Answer>,
}

impl Cases<'_> {
    pub(crate) fn write(
        &self,
        jobs: usize,
        mut sink: impl FnMut(Piece) -> Result<()> + Send,
    ) -> Result<()> {
        let (problem, format) = (self.problem, self.problem.format());
        let per_piece = (PIECE_CELLS / self.area).clamp(1, MAX_PIECE_CASES) as u64;
        let pieces_a_file = self.per_file.div_ceil(per_piece);
        let pieces = self.files.checked_mul(pieces_a_file).and_then(|count| count.try_into().ok());
        let sources = pieces.context("that is too many cases")?;
        Pipeline { jobs, sources, window: 2 * jobs }.map(
            || problem.auto().build(),
            |solver, index| -> Result<Piece> {
                let (file, first) =
                    (index as u64 / pieces_a_file, index as u64 % pieces_a_file * per_piece);
                let cases = per_piece.min(self.per_file - first);
                let ends_file = first + cases == self.per_file;
                let mut piece = Piece { file, cases, ends_file, ..Piece::default() };
                if first == 0 {
                    format.write_opening(self.per_file, &mut piece.input);
                }
                for case in first..first + cases {
                    let grid = (self.make)(file, case);
                    format.write_case(&grid, &mut piece.input);
                    if self.with_answers {
                        let answer = solver.solve(&grid)?;
                        problem.rules().write_answer(case + 1, answer, &mut piece.output);
                        piece.answers.push(answer);
                    }
                }
                Ok(piece)
            },
            |piece| sink(piece?).map(Flow::Continue),
        )
    }
}
