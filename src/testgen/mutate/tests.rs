use std::collections::BTreeSet;
use std::sync::Arc;

use super::*;

/// The valid texts among so many `edits` of `sample` and of those before them.
fn valid_edits(sample: &str, edits: usize, is_valid: impl Fn(&str) -> bool) -> Vec<String> {
    let mut mutator = TextMutator::new([].iter());
    let mut rng = StableRng::new(1, 0);
    let mut texts = vec![sample.to_owned()];
    for _ in 0..edits {
        let parent = Cases::Text(Arc::new(texts[rng.below(texts.len())].clone().into_bytes()));
        let Some(mutant) = mutator.mutated(&parent, &parent, 150, &mut rng) else { continue };
        let text = String::from_utf8_lossy(&mutant.cases.input()).into_owned();
        assert!(mutant.cases.input().len() <= 150);
        mutator.learn(&mutant.choices, is_valid(&text));
        if is_valid(&text) && !texts.contains(&text) {
            texts.push(text);
        }
    }
    texts
}

/// The numbers of each line, or nothing if the text has other words.
fn numbers(text: &str) -> Vec<Vec<i64>> {
    let line = |line: &str| line.split(' ').map(str::parse).collect::<Result<_, _>>();
    text.lines().map(line).collect::<Result<_, _>>().unwrap_or_default()
}

fn longest(texts: &[String]) -> usize {
    texts.iter().map(|text| text.split_whitespace().count()).max().unwrap()
}

#[test]
fn a_permutation_grows() {
    let texts = valid_edits("4\n2 4 1 3\n", 400, |text| {
        let [count, list] = &numbers(text)[..] else { return false };
        let sorted = BTreeSet::from_iter(list.iter().copied());
        *count == [list.len() as i64] && sorted.into_iter().eq(1..=count[0])
    });
    assert!(texts.len() > 25 && longest(&texts) > 10, "{texts:?}");
}

#[test]
fn a_tree_grows() {
    let texts = valid_edits("4\n1 2\n1 3\n4 1\n", 400, |text| {
        let lines = numbers(text);
        let Some((count, edges)) = lines.split_first() else { return false };
        let mut reached = BTreeSet::from([1]);
        for edge in edges.iter().cycle().take(edges.len().pow(2)) {
            if edge.len() == 2 && edge.iter().any(|end| reached.contains(end)) {
                reached.extend(edge);
            }
        }
        *count == [lines.len() as i64] && reached.into_iter().eq(1..=count[0])
    });
    assert!(texts.len() > 25 && longest(&texts) > 15, "{texts:?}");
}

#[test]
fn a_maze_grows_and_keeps_its_border_and_its_start() {
    let texts = valid_edits("4 5\n#####\n#S..#\n#.#.#\n#####\n", 400, |text| {
        let rows: Vec<_> = text.lines().skip(1).collect();
        let Some((top, bottom)) = rows.first().zip(rows.last()) else { return false };
        let is_row = |row: &&str| {
            row.len() == top.len()
                && row.starts_with('#')
                && row.ends_with('#')
                && row.chars().all(|cell| "#.S".contains(cell))
        };
        text.starts_with(&format!("{} {}\n", rows.len(), top.len()))
            && rows.iter().all(is_row)
            && [top, bottom].iter().all(|row| row.chars().all(|cell| cell == '#'))
            && text.matches('S').count() == 1
    });
    assert!(texts.len() > 25 && texts.iter().any(|text| text.len() > 60), "{texts:?}");
}

#[test]
fn any_text_can_be_edited() {
    let extremes = "9223372036854775807 -9223372036854775807\n0 0\n";
    for sample in ["", "\n\n", "0\n", "2\r\n1,2\r\n", "1 1\né", "3\n\n1\n1 2\n1 2 3", extremes] {
        let texts = valid_edits(sample, 40, |_| true);
        assert!(texts.len() > 1 || sample.trim().is_empty(), "{sample:?}");
    }
}
