//! The picture as SVG. All walls of one shade are strokes of a single path, which keeps a large
//! maze small.

use std::fmt::Write;

use askama::Template;

use super::view::View;
use super::{Kind, LegendEntry, Picture};
use crate::grid::{Point, points};
use crate::problem::Role;

/// A grid with a longer side than this is drawn in blocks of several cells.
const MAX_CELLS_PER_SIDE: usize = 1024;
/// Shaded blocks take more bytes than plain cells, so there are fewer of them.
const MAX_BLOCKS_PER_SIDE: usize = 768;
/// How many shades there are from a block with a little wall to one that is all wall.
const SHADES: usize = 4;

/// Sizes in pixels.
const MARGIN: f64 = 24.0;
const LINE: f64 = 22.0;
const BOARD: f64 = 800.0;
const EMBEDDED_BOARD: f64 = 480.0;
/// In smaller blocks, a route could not be told from the walls beside it.
const SMALLEST_BLOCK: f64 = 3.0;
const LARGEST_BLOCK: f64 = 44.0;
const SMALLEST_PIECE: f64 = 7.0;
const LEGEND_PIECE: f64 = 9.0;
/// The width of a character.
const CHARACTER: f64 = 7.9;

/// More pieces of a kind than this are drawn as plain cells.
const MAX_PIECES: usize = 500;
/// A longer plan is listed only by its events.
const MAX_STEPS: usize = 16;

#[derive(Template)]
#[template(path = "picture.svg", escape = "html")]
struct Sheet<'a> {
    /// Keeps the ids of several pictures in one page apart.
    id_prefix: &'a str,
    /// Without the margins at the sides and at the bottom.
    width: f64,
    height: f64,
    headline: String,
    has_headline: bool,
    /// How far down the board begins, and the side of a block.
    top: f64,
    block: f64,
    /// The board's size in blocks.
    columns: usize,
    rows: usize,
    has_lattice: bool,
    /// Paths, in blocks.
    region: String,
    /// For each shade, its opacity and its path.
    walls: Vec<(f64, String)>,
    targets: String,
    route: String,
    route_width: f64,
    pieces: Vec<Piece>,
    notes: Vec<Note>,
}

/// A picture for an HTML page. Its words are apart, so that they stay legible when it is scaled
/// down.
pub(crate) struct EmbeddedPicture {
    pub(crate) svg: String,
    pub(crate) headline: String,
    /// The id of each kind of mark in `svg`, and what it means.
    pub(crate) legend: Vec<(String, &'static str)>,
    pub(crate) notes: Vec<String>,
}

struct Piece {
    x: f64,
    y: f64,
    radius: f64,
    kind: &'static str,
    label: String,
}

struct Note {
    x: f64,
    y: f64,
    text: String,
}

impl Picture<'_> {
    pub(crate) fn svg(&self) -> askama::Result<String> {
        let is_huge = self.grid.width().max(self.grid.height()) > MAX_CELLS_PER_SIDE;
        let max_blocks = if is_huge { MAX_BLOCKS_PER_SIDE } else { MAX_CELLS_PER_SIDE };
        let view = View::whole(self, max_blocks);
        let mut sheet = self.board(&view, BOARD, MARGIN + 1.5 * LINE, "");
        sheet.has_headline = true;
        sheet.width = sheet.width.max(sheet.headline.len() as f64 * CHARACTER * 1.2);
        self.add_legend(&mut sheet, &view);
        sheet.render()
    }

    /// A smaller picture, to be one of several in an HTML page.
    pub(crate) fn embedded(
        &self,
        max_blocks: usize,
        id_prefix: &str,
    ) -> askama::Result<EmbeddedPicture> {
        let view = View::whole(self, max_blocks);
        let svg = self.board(&view, EMBEDDED_BOARD, MARGIN, id_prefix).render()?;
        let entry = |it: LegendEntry| (format!("{id_prefix}{}", id_of(it.kind)), it.meaning);
        let legend = self.legend_of_pieces().map(entry).collect();
        Ok(EmbeddedPicture { svg, headline: self.headline(), legend, notes: self.notes(&view) })
    }

    /// The grid alone, at least about `board` pixels across, and `top` pixels down.
    fn board<'a>(&self, view: &View, board: f64, top: f64, id_prefix: &'a str) -> Sheet<'a> {
        let columns = view.width();
        let rows = view.height();
        let block = (board / columns.max(rows) as f64).ceil().clamp(SMALLEST_BLOCK, LARGEST_BLOCK);
        let shades: Vec<usize> = points(columns, rows)
            .map(|at| shade(1.0 - view.share(self.grid.open_bits(), at)))
            .collect();
        let shade_at = |at: Point| shades[at.y * columns + at.x];
        let walls = (1..=SHADES)
            .map(|shade| (shade as f64 / SHADES as f64, runs(view, |at| shade_at(at) == shade)));
        let has_many_targets = self.grid.target_count() > MAX_PIECES;
        // A thick line would hide the walls of a maze that it winds through.
        let is_winding = self.annotations.moves.len() > 20 * view.scale * columns.max(rows);
        let route_pixels = if is_winding { 1.0 } else { SMALLEST_BLOCK };
        Sheet {
            id_prefix,
            width: columns as f64 * block,
            height: top + rows as f64 * block + 0.5 * LINE,
            headline: self.headline(),
            has_headline: false,
            top,
            block,
            columns,
            rows,
            has_lattice: block >= 12.0,
            // The region is drawn under the walls, so its runs can go on through them.
            region: self.region.as_ref().map_or_else(String::new, |region| {
                runs(view, |at| view.share(region, at) > 0.0 || shade_at(at) == SHADES)
            }),
            walls: walls.filter(|(_, path)| !path.is_empty()).collect(),
            targets: runs(view, |at| {
                has_many_targets && view.share(self.grid.target_bits(), at) > 0.0
            }),
            route: line(self.route().map(|cell| view.block(cell))),
            route_width: (route_pixels / block).max(0.2),
            pieces: self.pieces(view, top, block),
            notes: Vec::new(),
        }
    }

    /// A later one covers an earlier one.
    fn pieces(&self, view: &View, top: f64, block: f64) -> Vec<Piece> {
        let radius = (0.4 * block).max(SMALLEST_PIECE);
        let piece = |cell: Point, kind: Kind, label: &str| {
            // A bomb on the start or on rubble goes into the corner, so that both are seen.
            let is_second = kind == Kind::Marked(Role::Action)
                && (cell == self.grid.start() || self.grid.is_target(cell));
            let shift = if is_second { 0.75 * radius } else { 0.0 };
            let radius = if is_second { 0.7 * radius } else { radius };
            let at = view.block(cell);
            let x = MARGIN + (at.x as f64 + 0.5) * block + shift;
            let y = top + (at.y as f64 + 0.5) * block - shift;
            Piece { x, y, radius, kind: id_of(kind), label: number_in(label) }
        };
        let targets = self.grid.targets().filter(|_| self.grid.target_count() <= MAX_PIECES);
        let mut pieces: Vec<_> = targets.map(|at| piece(at, Kind::Target, "")).collect();
        pieces.push(piece(self.grid.start(), Kind::Start, ""));
        for role in [Role::Tied, Role::Won, Role::Action] {
            let marks = self.annotations.marks.iter().filter(|mark| mark.role == role);
            pieces.extend(
                marks.take(MAX_PIECES).map(|it| piece(it.at, Kind::Marked(role), &it.label)),
            );
        }
        pieces
    }

    /// The route needs no explaining here.
    fn legend_of_pieces(&self) -> impl Iterator<Item = LegendEntry> {
        self.legend().into_iter().filter(|entry| entry.kind != Kind::Route)
    }

    /// The scale, and the plan.
    fn notes(&self, view: &View) -> Vec<String> {
        let scale = (view.scale > 1).then(|| {
            format!("A block is {0}x{0} cells, shaded by its share of walls.", view.scale)
        });
        let steps =
            self.steps(if self.annotations.moves.len() <= MAX_STEPS { MAX_STEPS } else { 0 });
        scale.into_iter().chain(steps).collect()
    }

    fn add_legend(&self, sheet: &mut Sheet, view: &View) {
        let mut x = MARGIN;
        let y = sheet.height + 0.5 * LINE;
        for LegendEntry { kind, sample, meaning } in self.legend_of_pieces() {
            let radius = LEGEND_PIECE;
            let label = number_in(&sample);
            sheet.pieces.push(Piece { x: x + radius, y, radius, kind: id_of(kind), label });
            sheet.notes.push(Note { x: x + LINE + 2.0, y, text: meaning.to_owned() });
            x += 1.5 * LINE + meaning.len() as f64 * CHARACTER;
        }
        sheet.width = sheet.width.max(x - 2.0 * MARGIN);
        sheet.height += 1.4 * LINE;

        let lines = self.notes(view);
        let widest = (lines.iter().map(String::len).max().unwrap_or(0) + 3) as f64 * CHARACTER;
        sheet.width = sheet.width.max(widest);
        let rows = lines.len().div_ceil((sheet.width / widest) as usize);
        for (index, text) in lines.into_iter().enumerate() {
            let x = (index / rows) as f64 * widest;
            let y = (index % rows) as f64 * 0.85 * LINE;
            sheet.notes.push(Note { x: MARGIN + x, y: sheet.height + 0.5 * LINE + y, text });
        }
        sheet.height += rows as f64 * 0.85 * LINE;
    }
}

/// From 0 to [`SHADES`]. Only a block without any wall gets 0, and only a solid one the last.
fn shade(share_of_walls: f64) -> usize {
    match share_of_walls {
        ..=0.0 => 0,
        1.0.. => SHADES,
        share => ((share * SHADES as f64).round() as usize).clamp(1, SHADES - 1),
    }
}

/// The id of its shape in the template.
fn id_of(kind: Kind) -> &'static str {
    match kind {
        Kind::Start => "start",
        Kind::Route => "route",
        Kind::Marked(Role::Action) => "action",
        Kind::Marked(Role::Won) => "won",
        Kind::Marked(Role::Tied) => "tied",
        Kind::Target => "target",
        Kind::Region => "region",
    }
}

/// The number in a label such as `@2`. In an SVG, the shape and colour stand for the symbol.
fn number_in(label: &str) -> String {
    label.matches(char::is_numeric).collect()
}

/// A path that strokes the blocks that are `set`.
fn runs(view: &View, is_set: impl Fn(Point) -> bool) -> String {
    let mut path = String::new();
    for y in 0..view.height() {
        let row: Vec<bool> = (0..view.width()).map(|x| is_set(Point::new(x, y))).collect();
        if row.contains(&true) {
            let _ = write!(path, "M0 {y}");
            for run in row.chunk_by(PartialEq::eq) {
                let length = run.len();
                let _ =
                    if run[0] { write!(path, "h{length}") } else { write!(path, "m{length} 0") };
            }
            // Some XML readers refuse very long lines.
            path.push('\n');
        }
    }
    path
}

/// A path through `blocks`, of which each is the one before or a neighbour of it.
fn line(blocks: impl Iterator<Item = Point> + Clone) -> String {
    let offset = |(from, to): (Point, Point)| {
        (to.x as isize - from.x as isize, to.y as isize - from.y as isize)
    };
    let pairs = blocks.clone().zip(blocks.clone().skip(1));
    let mut steps = pairs.filter(|(from, to)| from != to).map(offset).peekable();
    let mut path = blocks.take(1).map(|at| format!("M{} {}", at.x, at.y)).collect::<String>();
    while let Some(step @ (dx, dy)) = steps.next() {
        let length = 1 + std::iter::from_fn(|| steps.next_if_eq(&step)).count() as isize;
        let _ = write!(path, "{}{}", if dy == 0 { 'h' } else { 'v' }, (dx + dy) * length);
    }
    path
}
