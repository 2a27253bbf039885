//! Properties of the readers, on seeded random input.

use std::io::{self, Read, Write};

use fearless_simd::Level;
use flate2::Compression;
use flate2::write::GzEncoder;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::{AnswerReader, Buffer, Diagnostic, ParseError, Reader, Source, one_line};
use crate::grid::{Cell, Grid, Point};
use crate::problem::{Answer, Problem};

/// Gives `rest` in reads of the `sizes`, over and over.
struct Pieces<'a> {
    rest: &'a [u8],
    sizes: std::iter::Cycle<std::slice::Iter<'a, usize>>,
}

impl Read for Pieces<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let room = out.len().min(self.sizes.next().copied().unwrap_or(usize::MAX));
        self.rest.read(&mut out[..room])
    }
}

fn pieces<'a>(rest: &'a [u8], sizes: &'a [usize]) -> Source<'a> {
    Box::new(Pieces { rest, sizes: sizes.iter().cycle() })
}

fn cases(source: Source, level: Level) -> (Vec<Result<Grid, ParseError>>, Vec<Diagnostic>) {
    let mut reader = Reader::new(source);
    reader.level = level;
    (reader.by_ref().collect(), reader.take_warnings())
}

fn answers(source: Source, problem: Problem) -> Vec<Result<String, Diagnostic>> {
    let mut reader = AnswerReader::new(source, problem, Buffer::default());
    let next = || {
        let mut words = Vec::new();
        reader.has_more().then(|| reader.read_into(&mut words).map(|()| one_line(&words)))
    };
    std::iter::from_fn(next).collect()
}

#[derive(Clone, Copy, Debug)]
enum Encoding {
    Utf8,
    MarkedUtf8,
    Utf16(fn(u16) -> [u8; 2]),
}

/// One of the accepted ways to save a text.
#[derive(Clone, Debug)]
struct Form {
    title: &'static str,
    line_end: &'static str,
    margin: &'static str,
    ending: &'static str,
    encoding: Encoding,
    gzip_member: Option<usize>,
}

impl Form {
    fn save(&self, lines: &[String]) -> Vec<u8> {
        let Self { title, line_end, margin, ending, .. } = self;
        let lines: Vec<String> =
            lines.iter().map(|line| [margin, &**line, margin].concat()).collect();
        let text = format!("{title}{}{ending}", lines.join(line_end));
        let bytes: Vec<u8> = match self.encoding {
            Encoding::Utf8 => text.into(),
            Encoding::MarkedUtf8 => format!("\u{FEFF}{text}").into(),
            Encoding::Utf16(order) => {
                format!("\u{FEFF}{text}").encode_utf16().flat_map(order).collect()
            }
        };
        let Some(size) = self.gzip_member else { return bytes };
        let deflate = |member: &[u8]| {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
            encoder.write_all(member).unwrap();
            encoder.finish().unwrap()
        };
        bytes.chunks(size).flat_map(deflate).collect()
    }
}

fn problem() -> impl Strategy<Value = Problem> {
    select(Problem::all().collect::<Vec<_>>())
}

fn form() -> impl Strategy<Value = Form> {
    let [little, big] = [u16::to_le_bytes, u16::to_be_bytes].map(Encoding::Utf16);
    (
        select(&["", "", "Sample 1\n", "\r\nEntrée 2 3\r"]),
        select(&["\n", "\n", "\r\n", "\r", "\n\n", " ", "\u{A0}"]),
        select(&["", "", "", " ", "\t ", "\u{A0}"]),
        select(&["\n", "", "\r\n\r\n", "\x1A", "\r\n\x1A"]),
        select(vec![Encoding::Utf8, Encoding::Utf8, Encoding::MarkedUtf8, little, big]),
        prop::option::weighted(0.2, 50..2000_usize),
    )
        .prop_map(|(title, line_end, margin, ending, encoding, gzip_member)| Form {
            title,
            line_end,
            margin,
            ending,
            encoding,
            gzip_member,
        })
}

/// Its width is small, or near a multiple of the 64 cells that the fast path takes at once.
fn grid() -> impl Strategy<Value = Grid> {
    let width = prop_oneof![1..8_usize, 62..67_usize, 126..131_usize];
    let targets = prop::collection::vec(any::<Index>(), 0..8);
    (width, 1..5_usize, any::<u128>(), any::<Index>(), targets).prop_map(
        |(width, height, walls, start, targets)| {
            let at = |index: Index| {
                let cell = index.index(width * height);
                Point::new(cell % width, cell / width)
            };
            let is_wall = |point: Point| walls >> ((point.x + 37 * point.y) % 127) & 1 == 1;
            let cell = |point| if is_wall(point) { Cell::Wall } else { Cell::Floor };
            let mut grid = Grid::from_fn(width, height, at(start), cell);
            targets.into_iter().for_each(|target| grid.set(at(target), Cell::Target));
            grid
        },
    )
}

prop_compose! {
    /// Some cases, and a file that holds them in some accepted form.
    fn file()(
        problem in problem(),
        grids in prop::collection::vec(grid(), 1..4),
        form in form(),
        [counted, other_case, spaced] in any::<[bool; 3]>(),
    ) -> (Vec<Grid>, Vec<u8>) {
        let mut clean = if counted { format!("{}\n", grids.len()).into() } else { Vec::new() };
        grids.iter().for_each(|grid| problem.format().write_case(grid, &mut clean));
        let spaced = spaced && form.line_end.contains(['\n', '\r']);
        let respell = |line: &str| {
            let is_row = !line.starts_with(|first: char| first.is_ascii_digit());
            let flip = |c: char| match other_case && c.is_ascii_alphabetic() {
                true => char::from(c as u8 ^ 0x20),
                false => c,
            };
            let cells: Vec<String> = line.chars().map(flip).map(String::from).collect();
            cells.join(if is_row && spaced { " " } else { "" })
        };
        let lines: Vec<String> = str::from_utf8(&clean).unwrap().lines().map(respell).collect();
        (grids, form.save(&lines))
    }
}

/// Random bytes seldom get past the first line, so most of these are a file with a few edits.
fn any_bytes() -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![any::<u8>(), select(&b"019-+ \n\r\x1A\xC2\xA0#.xYO*S"[..])];
    let edits = prop::collection::vec((any::<Index>(), 0..2_usize, prop::option::of(byte)), 0..4);
    let edited = (file(), edits).prop_map(|((_, mut bytes), edits)| {
        for (at, removed, inserted) in edits {
            let at = at.index(bytes.len());
            bytes.splice(at..at + removed, inserted);
        }
        bytes
    });
    prop_oneof![1 => any::<Vec<u8>>(), 7 => edited]
}

fn sizes() -> impl Strategy<Value = Vec<usize>> {
    prop::collection::vec(prop_oneof![1..4_usize, 1..200_usize], 1..6)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_bytes_give_cases_and_at_most_a_last_fault(bytes in any_bytes()) {
        let (read, _) = cases(Box::new(&*bytes), Level::new());
        prop_assert!(read.split_last().is_some_and(|(_, before)| before.iter().all(Result::is_ok)));
    }

    #[test]
    fn any_accepted_form_gives_the_same_cases((grids, bytes) in file(), sizes in sizes()) {
        let expected: Vec<_> = grids.into_iter().map(Ok).collect();
        for level in [Level::new(), Level::baseline()] {
            prop_assert_eq!(&cases(Box::new(&*bytes), level).0, &expected);
            prop_assert_eq!(&cases(pieces(&bytes, &sizes), level).0, &expected);
        }
    }

    #[test]
    fn any_split_gives_the_same_result(bytes in any_bytes(), sizes in sizes(), problem in problem()) {
        // How much comes out of a corrupt gzip stream before it fails depends on the reads.
        prop_assume!(!bytes.starts_with(b"\x1F\x8B"));
        let whole = cases(Box::new(&*bytes), Level::new());
        for level in [Level::new(), Level::baseline()] {
            prop_assert_eq!(&cases(pieces(&bytes, &sizes), level), &whole);
        }
        let whole = answers(Box::new(&*bytes), problem);
        prop_assert_eq!(answers(pieces(&bytes, &sizes), problem), whole);
    }

    #[test]
    fn any_accepted_form_gives_the_same_answers(
        problem in problem(),
        costs in prop::collection::vec(prop::option::of(0..2000_usize), 1..5),
        form in form(),
        sizes in sizes(),
    ) {
        let answer = |cost: Option<usize>| {
            cost.map_or(Answer::Unreachable, |cost| Answer::at(Point::new(cost / 7, 0), cost))
        };
        let outputs: Vec<String> =
            (1..).zip(costs).map(|(case, cost)| problem.output(case, answer(cost))).collect();
        let lines: Vec<String> = outputs.concat().lines().map(String::from).collect();
        let expected: Vec<_> = outputs.iter().map(|text| Ok(one_line(text.as_bytes()))).collect();
        prop_assert_eq!(answers(pieces(&form.save(&lines), &sizes), problem), expected);
    }
}

#[test]
fn rows_of_the_greatest_width_cross_the_window_in_every_form() {
    let cell = |point: Point| [Cell::Wall, Cell::Floor, Cell::Target][(point.x + point.y) % 3];
    let grid = Grid::from_fn(16_384, 9, Point::new(16_383, 8), cell);
    let mut clean = Vec::new();
    Problem::named("crafting-mines").unwrap().format().write_case(&grid, &mut clean);
    let clean = String::from_utf8(clean).unwrap();
    let spaced = clean.replace('O', "O ").replace('-', "- ").replace('*', "* ");
    for text in [clean.replace('\n', "\r\n"), clean.to_lowercase(), spaced, clean] {
        assert!(Reader::new(text.as_bytes()).eq([Ok(grid.clone())]));
    }
}
