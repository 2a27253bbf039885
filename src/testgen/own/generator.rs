//! Gives each numbered case of a user's problem its family and size, and asks the validator.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, bail, ensure};
use parking_lot::Mutex;

use super::families::{MIX, emphasis, own_families, terrain};
use super::pieces::Placement;
use crate::generators::{Family, Probability, Sizing, StableRng};
use crate::grid::{Bitmap, Size, SymbolGrid};
use crate::problem::{GridFormat, LegalSizes};
use crate::support::bounds::Bounds;
use crate::support::deadline;
use crate::support::error::Error;
use crate::support::units::{counted, grouped};
use crate::task::Task;
use crate::testgen::generator::{Extent, family_in_turn};
use crate::testgen::shape::Shape;

/// A case is given up after this many rejected candidates, or this many cells in them.
const MAX_ATTEMPTS: u64 = 1000;
const MAX_REJECTED_CELLS: usize = 200_000_000;

/// A validator that has rejected this many candidates, and accepted none, is not asked again.
const MAX_WITHOUT_SUCCESS: u64 = 300;

/// After this many rejections the next family has its turn, since some may never be accepted.
const ATTEMPTS_A_FAMILY: u64 = 4;

/// After this many rejections, and as many again, the candidates get half as many cells.
const ATTEMPTS_A_SIZE: u64 = 40;

/// An example is shown whole if it has at most this many bytes.
const SHOWN_BYTES: usize = 200;

/// With fewer candidates than this, the rate says little.
const MIN_TO_TELL: u64 = 10;

pub(crate) struct OwnGenerator {
    task: Arc<Task>,
    pub(crate) format: Arc<GridFormat>,
    seed: u64,
    pub(crate) families: Vec<&'static Family>,
    /// The problem's sizes that the shape allows.
    pub(crate) sizes: LegalSizes,
    has_size_range: bool,
    counts: Option<Bounds<usize>>,
    density: Option<Probability>,
    /// No case is larger, unless none is this small. `stress` lowers it for a slow reference.
    max_cells: AtomicUsize,
    rejections: Mutex<Rejections>,
}

impl OwnGenerator {
    pub(crate) fn new(
        task: Arc<Task>,
        format: Arc<GridFormat>,
        shape: &Shape,
        seed: u64,
    ) -> Result<Self> {
        let family = |name: &str| {
            let lack = format!("{} has no family", format.name);
            let found = own_families().find(|family| family.name == name);
            found.ok_or_else(|| Error::unknown(&lack, name, own_families().map(|it| it.name)))
        };
        let mix = MIX.into_iter().filter(|_| shape.families.is_empty());
        let names = mix.chain(shape.families.iter().map(String::as_str));
        let families: Vec<_> = names.map(family).collect::<Result<_, _>>()?;
        Ok(Self {
            sizes: sizes_of(&format, shape)?,
            has_size_range: shape.size.is_some(),
            counts: shape.targets,
            density: shape.wall_probability(&families, own_families())?,
            task,
            format,
            seed,
            families,
            max_cells: AtomicUsize::new(usize::MAX),
            rejections: Mutex::default(),
        })
    }

    /// The requested cases, as one valid input. If the validator accepts each of them but not all
    /// together, as with a limit on their total size, only the first ones are returned.
    pub(crate) fn cases(&self, requests: &[(u64, Extent)]) -> Result<Vec<SymbolGrid>> {
        let first_try = |&(number, extent): &(u64, Extent)| {
            deadline::check()?;
            self.candidate(number, extent, 0)
        };
        let is_valid = |grids: &[SymbolGrid]| {
            anyhow::Ok(self.task.rejection(&self.input_with(grids))?.is_none())
        };
        if self.task.validators.is_empty() {
            return requests.iter().map(first_try).collect();
        }
        // Usually one run of the validator settles a whole input.
        if requests.len() > 1 {
            let grids: Vec<_> = requests.iter().map(first_try).collect::<Result<_>>()?;
            if is_valid(&grids)? {
                self.rejections.lock().candidates += grids.len() as u64;
                return Ok(grids);
            }
        }
        let accepted = requests.iter().map(|&(number, extent)| self.accepted_case(number, extent));
        let mut grids: Vec<_> = accepted.collect::<Result<_>>()?;
        let fewest = self.format.rules.cases.min;
        while grids.len() > 1 && !is_valid(&grids)? {
            ensure!(
                grids.len() > fewest,
                "the validator accepts these cases alone, but not {fewest} in one input"
            );
            grids.truncate((grids.len() / 2).max(fewest));
        }
        Ok(grids)
    }

    /// From now on, cases have at most `max_cells` if the rules allow that.
    pub(crate) fn limit_cells(&self, max_cells: usize) {
        self.max_cells.fetch_min(max_cells, Ordering::Relaxed);
    }

    pub(crate) fn rejections(&self) -> Rejections {
        self.rejections.lock().clone()
    }

    fn accepted_case(&self, number: u64, extent: Extent) -> Result<SymbolGrid> {
        let mut rejected_cells = 0;
        for attempt in 0..MAX_ATTEMPTS {
            deadline::check()?;
            let grid = self.candidate(number, extent, attempt)?;
            let input = self.input_with(std::slice::from_ref(&grid));
            let rejection = self.task.rejection(&input)?;
            let mut rejections = self.rejections.lock();
            rejections.candidates += 1;
            let Some(reason) = rejection else { return Ok(grid) };
            rejections.add(&input, reason);
            rejected_cells += grid.size().area();
            let never_accepts = rejections.rejected == rejections.candidates
                && rejections.rejected >= MAX_WITHOUT_SUCCESS;
            if never_accepts || rejected_cells > MAX_REJECTED_CELLS {
                break;
            }
        }
        bail!("found no valid case: {}", self.rejections())
    }

    /// An input of `grids`, repeated if the problem demands more cases than that.
    fn input_with(&self, grids: &[SymbolGrid]) -> Vec<u8> {
        let file = &self.format;
        let mut text = Vec::new();
        let count = grids.len().max(file.rules.cases.min);
        file.write_opening(count as u64, &mut text);
        grids.iter().cycle().take(count).for_each(|grid| file.write_case(grid, &mut text));
        text
    }

    /// A case that keeps the rules that the keys state. Each `attempt` gives another.
    fn candidate(&self, number: u64, extent: Extent, attempt: u64) -> Result<SymbolGrid> {
        let rules = &self.format.rules;
        let mut rng =
            StableRng::new(self.seed ^ attempt.wrapping_mul(0x9E37_79B9_7F4A_7C15), number);
        let turn = number.wrapping_add(attempt / ATTEMPTS_A_FAMILY);
        let family = family_in_turn(&self.families, self.seed, turn);
        let max_cells = (self.sizes.largest().area() >> (attempt / ATTEMPTS_A_SIZE))
            .min(self.max_cells.load(Ordering::Relaxed));
        let size = self.draw_size(&mut rng, family.sizing, extent, max_cells);

        // The terrain is made for the inside of a border, which would otherwise cut its corridors.
        let margin = usize::from(rules.border.is_some() && size.short_side() > 2);
        let inside = Size::new(size.width - 2 * margin, size.height - 2 * margin);
        let (mut open, rng) = terrain(family, rng, inside, self.density);
        if margin > 0 {
            open = Bitmap::from_fn(size.width, size.height, |at| open.get(at.shifted(-1, -1)));
        }
        let placement = Placement { rules, rng, emphasis: emphasis(family), counts: self.counts };
        let grid = placement.on(open);
        grid.with_context(|| format!("no grid of {size} can meet the problem's rules"))
    }

    fn draw_size(
        &self,
        rng: &mut StableRng,
        sizing: Sizing,
        extent: Extent,
        max_cells: usize,
    ) -> Size {
        let sizes = &self.sizes;
        let longest = self.sizes.longest_side();
        let border = if self.format.rules.border.is_some() { 2 } else { 0 };
        let wanted = match extent {
            Extent::Full => Size::new(longest, longest),
            Extent::Varied if self.has_size_range => {
                let min = sizes.smallest();
                let max = sizes.largest();
                Size::new(rng.between(min.width, max.width), rng.between(min.height, max.height))
            }
            Extent::Varied | Extent::About(_) => {
                let side = match extent {
                    Extent::About(side) => side - rng.below(2),
                    _ => rng.magnitude(longest).max(rng.magnitude(longest)),
                };
                // Where even the smallest grid is large, sizes still vary, above that one.
                let Size { width, height } = rng.size_with_long_side(side.max(1));
                let extra = (sizes.smallest().short_side() - 1).max(border);
                Size::new(width + extra, height + extra)
            }
        };
        match (sizing, extent) {
            (Sizing::OneRow, _) => sizes.flattest(wanted.long_side(), max_cells),
            (Sizing::OneColumn, _) => sizes.narrowest(wanted.long_side(), max_cells),
            (Sizing::OneCell, _) => sizes.smallest(),
            (Sizing::Largest, Extent::Varied | Extent::Full) => {
                sizes.nearest(sizes.largest(), max_cells)
            }
            (Sizing::Any | Sizing::Largest, _) => sizes.nearest(wanted, max_cells),
        }
    }
}

/// The sizes that are legal and have the shape. Unlike a contest's limits, a problem file's rules
/// cannot be exceeded, because its reference and its validator rely on them.
fn sizes_of(format: &GridFormat, shape: &Shape) -> Result<LegalSizes> {
    let path = format.path.display();
    let mut rules = format.rules.clone();
    if let Some(sizes) = shape.size {
        ensure!(sizes.min.short_side() > 0, "the size {sizes} is impossible: a side is at least 1");
        rules = rules.narrowed_to(sizes);
    }
    if let Some(counts) = shape.targets {
        let mut varying =
            rules.pieces.iter_mut().filter(|piece| piece.count.only().is_none()).peekable();
        ensure!(
            varying.peek().is_some(),
            "--targets sets the pieces whose count may vary, and {path} has none"
        );
        for piece in varying {
            piece.count = piece.count.intersection(counts);
            let symbol = char::from(piece.symbol);
            ensure!(!piece.count.is_empty(), "{path} does not allow {counts} of '{symbol}'");
        }
    }
    LegalSizes::of(&rules).with_context(|| match (shape.size, shape.targets) {
        (Some(sizes), None) => format!("the rules of {path} allow no grid of {sizes}"),
        _ => format!("the rules of {path} allow no grid of this shape with that many pieces"),
    })
}

#[derive(Clone, Default)]
pub(crate) struct Rejections {
    candidates: u64,
    rejected: u64,
    /// The length of the shortest rejected input, and words that show it with the validator's reason.
    example: Option<(usize, String)>,
}

impl Rejections {
    /// Counts a rejected `input`, whose candidate is counted already.
    fn add(&mut self, input: &[u8], reason: String) {
        self.rejected += 1;
        if self.example.as_ref().is_none_or(|(shortest, ..)| input.len() < *shortest) {
            let shown = String::from_utf8_lossy(&input[..input.len().min(SHOWN_BYTES)]);
            let ellipsis = if input.len() > SHOWN_BYTES { "..." } else { "" };
            self.example = Some((input.len(), format!("{shown:?}{ellipsis} with: {reason}")));
        }
    }

    /// Whether most candidates were rejected, which the user should hear of.
    pub(crate) fn are_most(&self) -> bool {
        self.candidates >= MIN_TO_TELL && 2 * self.rejected > self.candidates
    }
}

impl fmt::Display for Rejections {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let percent = 100 * self.rejected / self.candidates.max(1);
        let rejected = grouped(self.rejected);
        let all = counted(self.candidates, "candidate");
        write!(f, "the validator rejected {rejected} of {all} ({percent}%)")?;
        self.example.iter().try_for_each(|(_, words)| write!(f, ", for example {words}"))?;
        f.write_str("; the more of its rules the problem file's keys state, the fewer are rejected")
    }
}
