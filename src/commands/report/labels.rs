//! Short names that still tell solvers, programs and CSVs apart.

use super::series::ProblemGroup;
use super::sources::ReportedCsv;
use super::text;

/// A name is shortened if it has more characters than this.
const LONG_NAME: usize = 36;

/// A name for each series of `group`: its contestant's, and its CSV's too where that is needed.
pub(super) fn series_labels(group: &ProblemGroup, sources: &[ReportedCsv]) -> Vec<String> {
    let contestants: Vec<&str> = group.series.iter().map(|it| &*it.contestant).collect();
    let csvs: Vec<&str> = group.series.iter().map(|it| &*sources[it.sources[0]].csv.name).collect();
    let (short_contestants, short_csvs) = (shortened(&contestants), shortened(&csvs));
    let label = |index: usize| {
        let (contestant, csv) = (&short_contestants[index], &short_csvs[index]);
        let is_unique = contestants.iter().filter(|&&it| it == contestants[index]).count() == 1;
        match contestant.is_empty() {
            true => csv.clone(),
            false if is_unique => contestant.clone(),
            false => format!("{contestant} · {csv}"),
        }
    };
    (0..contestants.len()).map(label).collect()
}

/// `names`, with the long ones cut down to where they differ from the others. Different names
/// stay different.
pub(super) fn shortened(names: &[&str]) -> Vec<String> {
    let cut = |&name: &&str| {
        let letters: Vec<char> = name.chars().collect();
        if letters.len() <= LONG_NAME {
            return text::label(name);
        }
        // Show the place where it parts from the name that is most like it.
        let shared =
            |other: &&&str| other.chars().zip(&letters).take_while(|(a, b)| a == *b).count();
        let fork = names.iter().filter(|&&other| other != name).map(|it| shared(&it)).max();
        let word = |fork: usize| {
            let nearby = fork.saturating_sub(LONG_NAME / 2)..fork;
            let boundary = nearby.clone().rfind(|&at| matches!(letters[at], '/' | '\\' | ' '));
            boundary.map_or(nearby.start, |at| at + 1)
        };
        let start = fork.map_or(letters.len(), word).min(letters.len() - LONG_NAME);
        let [before, after] = [start > 0, start + LONG_NAME < letters.len()].map(ellipsis);
        let kept: String = letters[start..start + LONG_NAME].iter().collect();
        text::label(&format!("{before}{kept}{after}"))
    };
    let cuts: Vec<String> = names.iter().map(cut).collect();
    let numbered = |(index, cut): (usize, &String)| {
        let first = names.iter().position(|&name| name == names[index]).unwrap_or(index);
        let clashes =
            cuts.iter().zip(names).any(|(other, &name)| other == cut && name != names[index]);
        if clashes { format!("{cut} ({})", first + 1) } else { cut.clone() }
    };
    cuts.iter().enumerate().map(numbered).collect()
}

fn ellipsis(is_cut: bool) -> &'static str {
    if is_cut { "…" } else { "" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_names_keep_the_part_that_differs() {
        let path =
            |who| format!("/srv/course/students/{who}/grid-problems/week-12/results/verdicts.csv");
        assert_eq!(
            shortened(&[&path("alice"), &path("bob"), "short"]),
            [
                "…alice/grid-problems/week-12/results/…",
                "…bob/grid-problems/week-12/results/ve…",
                "short"
            ]
        );
    }
}
