//! Inputs and answer files as people save and paste them.

use crate::packing::gzip;
use crate::support::{BOMBS, Folder, MINE, column};

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{FEFF}{text}").encode_utf16().flat_map(order).collect()
}

/// The forms that inputs and answer files share.
fn saved_forms(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let ends = |end: &str| text.replace('\n', end);
    let no_break = ends(" \n").replace(' ', "\u{A0}");
    vec![
        ("crlf", ends("\r\n").into()),
        ("cr", ends("\r").into()),
        ("no final line end", text.trim_end().into()),
        ("blank lines", format!("\n\n{}", ends("\n\n")).into()),
        ("margins", format!("\t{}", ends(" \t\n  ")).into()),
        ("no-break spaces in Latin-1", no_break.chars().map(|c| c as u8).collect()),
        ("no-break spaces", no_break.into()),
        ("ctrl-z", format!("{text}\x1A").into()),
        ("byte-order mark", format!("\u{FEFF}{text}").into()),
        ("powershell", utf16(&ends("\r\n"), u16::to_le_bytes)),
        ("big-endian utf-16", utf16(text, u16::to_be_bytes)),
        ("one line", ends(" ").into()),
        ("gzip of utf-16", gzip(utf16(text, u16::to_le_bytes))),
    ]
}

/// Each sample's input and answer.
fn samples() -> Vec<[String; 2]> {
    let folder = Folder::with_samples();
    let names = folder.files("samples");
    let stems = names.iter().filter_map(|name| name.strip_suffix(".in"));
    stems
        .map(|stem| ["in", "ans"].map(|end| folder.read(&format!("samples/{stem}.{end}"))))
        .collect()
}

#[test]
fn every_form_of_input_gives_the_clean_answer_without_a_word() {
    for [input, answer] in samples() {
        let spaced = |line: &str| match line.starts_with(|first: char| first.is_ascii_digit()) {
            true => format!("{line}\n"),
            false => line.chars().flat_map(|cell| [cell, ' ']).chain(['\n']).collect(),
        };
        let mut forms = saved_forms(&input);
        forms.extend([
            ("lower case", input.to_lowercase().into()),
            ("upper case", input.to_uppercase().into()),
            ("spaced cells", input.lines().map(spaced).collect::<String>().into()),
        ]);
        for (form, bytes) in forms {
            let run = Folder::new().feed("solve", bytes).exits(0);
            assert_eq!(run.stdout, answer, "{form}");
            assert!(!run.stderr.contains("warning"), "{form}: {}", run.stderr);
        }
    }
}

#[test]
fn every_form_of_answer_file_passes() {
    let folder = Folder::new();
    for (number, [input, answer]) in samples().into_iter().enumerate() {
        let titled = ("title", format!("Sample Output 1\n{answer}").into());
        for (form, bytes) in saved_forms(&answer).into_iter().chain([titled]) {
            folder.write(format!("t/{number} {form}.in"), &input);
            folder.write(format!("t/{number} {form}.ans"), bytes);
        }
    }
    let rows = folder.run("solve t --check --csv -").exits(0).says("dropped a title").rows();
    assert_eq!(column(&rows, "check"), ["pass"; 11 * 14]);
}

#[test]
fn a_bad_answer_file_fails_and_shows_why() {
    for (answer, status, message) in [
        (&b""[..], 2, "a.ans: the file is empty or holds no answer"),
        (b"2 0\nblocks: 4\n", 1, "expected '2 0 blocks: 4', got '2 0 Blocks: 4'"),
        ("2 0\nBlocks: 4\u{200B}\n".as_bytes(), 1, r"expected '2 0 Blocks: 4\u{200b}'"),
        (b"2 0\nBlocks:\x1A 4\n", 2, "a.ans:2:8: found a Ctrl-Z before the end"),
        (&gzip(MINE[1])[..15], 2, "a.ans: cannot be read: the gzip data is cut or corrupt"),
    ] {
        let folder = Folder::with(&[("a.in", MINE[0])]);
        folder.write("a.ans", answer);
        let run = folder.run("solve a.in --check --csv -").exits(status).says(message);
        assert_eq!(column(&run.rows(), "check"), ["fail"]);
    }
}

#[test]
fn the_count_of_numbers_tells_the_layout() {
    let mines = MINE.map(|text| text.repeat(2));
    for (input, answer) in [
        (BOMBS[0], BOMBS[1]),
        (&BOMBS[0][2..], BOMBS[1]),
        (&mines[0], &mines[1]),
        (&format!("2\n{}", mines[0]), &mines[1]),
    ] {
        assert_eq!(Folder::new().feed("solve", input).exits(0).stdout, answer);
    }
    let forced = Folder::new().feed("solve --problem bomb-man", MINE[0]).exits(2);
    forced.says("found 4 numbers and then 'SO*', expected 2 or 3 for bomb-man");
}

#[test]
fn a_title_and_a_start_from_one_are_taken_with_a_warning() {
    for (input, warning) in [
        ("Sample Input 1\n3 2 0 0\nSO*\n---\n", "warning: <stdin>:1:1: dropped a title"),
        ("3 2 1 1\nSO*\n---\n", "warning: <stdin>:1:5: the header puts the start at (1, 1)"),
    ] {
        assert_eq!(Folder::new().feed("solve", input).exits(0).says(warning).stdout, MINE[1]);
        assert_eq!(Folder::new().feed("solve -q", input).exits(0).stderr, "");
    }
}
