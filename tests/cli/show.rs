//! `show`.

use crate::support::{BOMBS, Folder};

#[test]
fn bombs_are_numbered_and_the_steps_listed() {
    let expected = "\
<stdin>, case 1
bomb-man, 3x1 with 2 crates: 5 seconds

  0
0 Y@1x1@2x2

Y start   ── route   @1 bomb 1   x1 destroyed by bomb 1

1  place bomb 1 at (0, 0)
2  set off bomb 1, destroying (1, 0)
3  step right to (1, 0)
4  place bomb 2 at (1, 0)
5  set off bomb 2, destroying (2, 0)
";
    assert_eq!(Folder::new().feed("show -", BOMBS[0]).exits(0).stdout, expected);
}

#[test]
fn the_chosen_diamond_stands_out_from_those_that_tied() {
    let run = Folder::new().feed("show -", "4 3 1 0\nOS-*\n--O-\n*--*\n").exits(0);
    let run = run.prints("2 blocks to the diamond at (3, 0)").prints("0 ██S───*!");
    assert!(!run.stdout.contains("*=") && run.stdout.contains("* diamond"));
    let run = Folder::new().feed("show -", "3 1 1 0\n*S*\n").exits(0);
    run.prints("0 *!S *=").prints("1  mine left to the diamond at (0, 0)");
}

#[test]
fn an_unreachable_goal_shows_what_is_in_reach() {
    let run = Folder::new().feed("show -", "5 1 0 0\nS-O-*\n").exits(0);
    run.prints("unreachable; walls leave 2 of the cells").prints("0 S ::██· * ");
    Folder::new()
        .feed("show -", "2 1 0 0\nS-\n")
        .exits(0)
        .prints("0 diamonds: unreachable, as there is none");
}

#[test]
fn a_large_map_fits_the_window_and_a_small_file() {
    let folder = Folder::new();
    for family in ["maze", "longest", "walled-diamonds --density 0.35"] {
        folder
            .shell(&format!(
                "gridmill gen crafting-mines --seed 2 --size 1000x1000 --family {family} > m.in"
            ))
            .exits(0);
        let text = folder
            .shell("COLUMNS=80 LINES=30 gridmill show m.in")
            .exits(0)
            .prints("blocks of")
            .stdout;
        assert!(
            text.lines().count() < 90
                && text.lines().skip(2).all(|line| line.chars().count() <= 100),
            "{text}"
        );
        folder.run("show m.in --svg m.svg").exits(0);
        let svg = folder.read("m.svg");
        assert!(
            svg.starts_with("<svg xmlns") && (100_000..4_000_000).contains(&svg.len()),
            "{}",
            svg.len()
        );
    }
}

#[test]
fn a_short_route_on_a_large_map_is_cropped_not_scaled() {
    let input = format!("400 1 200 0\n{0}S-*{0:.197}\n", "-".repeat(200));
    let run = Folder::new()
        .feed("show -", input.clone())
        .exits(0)
        .prints("S───*!")
        .prints("showing columns 1");
    assert!(!run.stdout.contains("blocks of"));
    assert!(!Folder::new().feed("show - --full", input).stdout.contains("showing"));
}

#[test]
fn what_cannot_be_shown_says_why() {
    let folder = Folder::with(&[("a.in", BOMBS[0]), ("b.in", "2\n1 1\nY\n1 2\nY?\n")]);
    folder.run("show a.in --case 2").exits(0).prints("unreachable");
    folder.run("show a.in --case 3").exits(2).says("a.in has 2 cases");
    folder.run("show b.in").exits(0).prints("0 seconds");
    folder.run("show b.in --case 2").exits(2).says("b.in:5:2");
    folder.run("show .").exits(2).says("found 2 inputs");
    folder.run("show . --include a.in").exits(0);
    folder.run("show a.in --svg a.in").exits(2).says("is an input");
}

/// The value of `attribute` in each line of `svg` that has `marker`.
fn attributes<'a>(svg: &'a str, marker: &str, attribute: &str) -> Vec<&'a str> {
    let elements = svg.split('<').filter(|element| element.contains(marker));
    let values = elements.map(|element| element.split_once(&format!(" {attribute}=\"")).unwrap().1);
    values.map(|rest| rest.split('"').next().unwrap()).collect()
}

fn svg_of(input: impl Into<Vec<u8>>) -> String {
    Folder::new().feed("show - --svg -", input).exits(0).stdout
}

#[test]
fn the_svg_has_the_walls_the_route_and_the_pieces_in_their_places() {
    let svg = svg_of("4 3 0 0\nSOO*\n-O--\n---O\n");
    assert!(svg.contains("<title>crafting-mines, 4x3 with 1 diamond: 7 blocks"));
    assert_eq!(
        attributes(&svg, "\"walls\"", "d"),
        ["M0 0m1 0h2m1 0\nM0 1m1 0h1m2 0\nM0 2m3 0h1\n"]
    );
    assert_eq!(attributes(&svg, "\"route\"", "d"), ["M0 0v2h2v-1h1v-1"]);
    // The board begins at (24, 57), and a cell is 44 pixels wide.
    assert!(svg.contains(r##"translate(46.0 79.0) scale(17.6)"><use href="#start""##));
    assert!(svg.contains(r##"translate(178.0 79.0) scale(17.6)"><use href="#won""##));
}

#[test]
fn the_svg_of_a_huge_map_shades_its_blocks_and_that_of_a_large_one_has_room_for_the_route() {
    let serpentine = |side: usize| {
        let row = |y: usize| match y % 4 {
            _ if y == 0 => format!("S{}", "-".repeat(side - 1)),
            _ if y == side - 2 => format!("{}*", "-".repeat(side - 1)),
            1 => format!("{}-", "O".repeat(side - 1)),
            3 => format!("-{}", "O".repeat(side - 1)),
            _ => "-".repeat(side),
        };
        format!("{side} {side} 0 0\n{}\n", (0..side).map(row).collect::<Vec<_>>().join("\n"))
    };
    let svg = svg_of(serpentine(1500));
    assert_eq!(attributes(&svg, "\"walls\"", "stroke-opacity"), ["0.25", "0.5"]);
    assert_eq!(attributes(&svg, "\"walls\"", "d")[1].matches("h749").count(), 750);

    for svg in [svg, svg_of(serpentine(420))] {
        assert!(attributes(&svg, "xmlns", "height")[0].parse::<u32>().unwrap() > 1200);
        assert_eq!(attributes(&svg, "\"route\"", "stroke-width"), ["0.33"]);
    }
}
