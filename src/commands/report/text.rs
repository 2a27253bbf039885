//! Text for the page: users' text, shortened so that the page stays small and names still differ,
//! and figures with their units.

use crate::support::units::{multiple, printable};

/// What stands in a table for a figure that does not exist.
pub(super) const ABSENT: &str = "–";

/// A path or a name. A long one loses its start, since paths mostly differ at the end.
pub(super) fn name(text: &str) -> String {
    ending(text, 200)
}

/// A name that must fit inside a chart or a narrow column.
pub(super) fn label(text: &str) -> String {
    ending(text, 64)
}

/// A message. A long one loses its end.
pub(super) fn message(text: &str) -> String {
    let text = printable(text);
    match first_beyond(text.char_indices(), 400) {
        Some((at, _)) => format!("{}…", &text[..at]),
        None => text.into_owned(),
    }
}

fn ending(text: &str, budget: usize) -> String {
    let text = printable(text);
    match first_beyond(text.char_indices().rev(), budget) {
        Some((at, last_cut)) => format!("…{}", &text[at + last_cut.len_utf8()..]),
        None => text.into_owned(),
    }
}

/// The first character that does not fit in `budget` bytes of HTML.
fn first_beyond(
    mut characters: impl Iterator<Item = (usize, char)>,
    budget: usize,
) -> Option<(usize, char)> {
    let mut spent = 0;
    characters.find(|&(_, c)| {
        spent += escaped_size(c);
        spent > budget
    })
}

/// How many bytes `text` takes once it is escaped.
pub(super) fn size_in_html(text: &str) -> usize {
    text.chars().map(escaped_size).sum()
}

fn escaped_size(character: char) -> usize {
    if "<>&\"'".contains(character) { "&#38;".len() } else { character.len_utf8() }
}

/// `part` of `whole` in per cent, never rounded to none or to all.
pub(super) fn share(part: u64, whole: u64) -> String {
    match 100.0 * part as f64 / whole.max(1) as f64 {
        ..0.1 if part > 0 => "<0.1%".to_owned(),
        99.9.. if part < whole => ">99.9%".to_owned(),
        percent => format!("{percent:.1}%"),
    }
}

/// Who is faster, if `name` takes `ratio` times as long as `baseline`.
pub(super) fn who_is_faster(name: &str, baseline: &str, ratio: f64) -> String {
    match ratio {
        0.95..1.05 => format!("{name} is about as fast as {baseline}"),
        ..1.0 => format!("{name} is {} as fast as {baseline}", multiple(1.0 / ratio)),
        _ => format!("{baseline} is {} as fast as {name}", multiple(ratio)),
    }
}

/// A name is shortened if it has more characters than this.
const LONG_NAME: usize = 36;

/// `names`, with the long ones cut down to where they differ from the others. Different names
/// stay different.
pub(super) fn shortened<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let names: Vec<&str> = names.collect();
    let cuts: Vec<String> = names.iter().map(|name| cut(name, &names)).collect();
    let numbered = |(cut, name): (&String, &&str)| {
        let first = names.iter().position(|other| other == name).unwrap_or(0);
        let clashes = cuts.iter().zip(&names).any(|other| other.0 == cut && other.1 != name);
        if clashes { format!("{cut} ({})", first + 1) } else { cut.clone() }
    };
    cuts.iter().zip(&names).map(numbered).collect()
}

/// `name` from the word in which it parts from the most similar of `names`.
fn cut(name: &str, names: &[&str]) -> String {
    let letters: Vec<char> = name.chars().collect();
    if letters.len() <= LONG_NAME {
        return label(name);
    }
    let shared = |other: &str| other.chars().zip(name.chars()).take_while(|(a, b)| a == b).count();
    let fork = names.iter().filter(|&&other| other != name).map(|other| shared(other)).max();
    let word = |fork: usize| {
        let nearby = fork.saturating_sub(LONG_NAME / 2)..fork;
        let boundary = nearby.clone().rfind(|&at| matches!(letters[at], '/' | '\\' | ' '));
        boundary.map_or(nearby.start, |at| at + 1)
    };
    let start = fork.map_or(letters.len(), word).min(letters.len() - LONG_NAME);
    let before = if start > 0 { "…" } else { "" };
    let kept: String = letters[start..start + LONG_NAME].iter().collect();
    let after = if start + LONG_NAME < letters.len() { "…" } else { "" };
    label(&format!("{before}{kept}{after}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_by_the_size_after_escaping() {
        assert_eq!(message(&"<".repeat(500)), "<".repeat(80) + "…");
        assert_eq!(name(&("é".repeat(500) + "/1.in")), format!("…{}/1.in", "é".repeat(97)));
        assert_eq!(name("a\nb"), "a\\nb");
    }

    #[test]
    fn a_rare_failure_is_not_rounded_away() {
        assert_eq!(share(1, 1_000_000), "<0.1%");
        assert_eq!(share(999_999, 1_000_000), ">99.9%");
        assert_eq!(share(0, 0), "0.0%");
    }

    #[test]
    fn long_names_keep_the_part_that_differs() {
        let path =
            |who| format!("/srv/course/students/{who}/grid-problems/week-12/results/verdicts.csv");
        assert_eq!(
            shortened([&*path("alice"), &*path("bob"), "short"].into_iter()),
            [
                "…alice/grid-problems/week-12/results/…",
                "…bob/grid-problems/week-12/results/ve…",
                "short"
            ]
        );
    }
}
