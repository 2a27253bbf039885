use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use anyhow::{Result, bail};
use rustc_hash::FxHashSet;

use super::trials::is_smaller;
use super::{TextJudge, shrink_text};
use crate::support::deadline;

/// Judges by a function that gives `None` for an invalid text, and otherwise whether it fails.
struct Judge<F> {
    verdict: F,
    validated: Mutex<FxHashSet<Vec<u8>>>,
    runs: AtomicUsize,
    max_questions: usize,
}

impl<F: Fn(&[u8]) -> Option<bool> + Sync> Judge<F> {
    fn new(verdict: F) -> Self {
        let (validated, runs) = Default::default();
        Self { verdict, validated, runs, max_questions: 5000 }
    }

    /// Every text that is adopted, after `text` itself.
    fn steps(&self, text: &[u8], jobs: usize) -> Vec<Vec<u8>> {
        assert_eq!((self.verdict)(text), Some(true), "the first text must be valid and fail");
        let mut steps = vec![text.to_vec()];
        shrink_text(text, self, jobs, &mut |smaller| steps.push(smaller)).unwrap();
        assert!(steps.is_sorted_by(|a, b| is_smaller(b, a)));
        steps
    }
}

impl<F: Fn(&[u8]) -> Option<bool> + Sync> TextJudge for Judge<F> {
    type Failure = Vec<u8>;

    fn group(&self, text: &[u8]) -> Result<Option<usize>> {
        let mut validated = self.validated.lock().unwrap();
        assert!(validated.insert(text.to_vec()), "tried twice: {}", text.escape_ascii());
        if validated.len() > self.max_questions {
            bail!("out of time");
        }
        Ok((self.verdict)(text).map(|_| 0))
    }

    fn failure(&self, text: &[u8], _: usize) -> Result<Option<Vec<u8>>> {
        assert!(self.validated.lock().unwrap().contains(text));
        self.runs.fetch_add(1, Ordering::Relaxed);
        Ok((self.verdict)(text).expect("a program got an invalid text").then(|| text.to_vec()))
    }
}

/// Reads as strictly as a validator does: single spaces, and a line feed after every line.
struct Input<'a>(std::str::Split<'a, char>);

impl<'a> Input<'a> {
    fn line(&mut self) -> Option<&'a str> {
        self.0.next()
    }

    fn numbers(&mut self, range: RangeInclusive<i64>) -> Option<Vec<i64>> {
        let line = self.line()?;
        let words = line.split(' ').filter(|_| !line.is_empty());
        words.map(|word| word.parse().ok().filter(|it| range.contains(it))).collect()
    }

    fn row(&mut self, length: i64, range: RangeInclusive<i64>) -> Option<Vec<i64>> {
        self.numbers(range).filter(|row| row.len() as i64 == length)
    }

    fn fields<const N: usize>(&mut self, range: RangeInclusive<i64>) -> Option<[i64; N]> {
        self.numbers(range)?.try_into().ok()
    }

    fn records<const N: usize>(
        &mut self,
        count: i64,
        range: RangeInclusive<i64>,
    ) -> Option<Vec<[i64; N]>> {
        (0..count).map(|_| self.fields(range.clone())).collect()
    }

    fn strings(&mut self, count: i64, length: i64) -> Option<Vec<&'a str>> {
        (0..count).map(|_| self.line().filter(|line| line.len() as i64 == length)).collect()
    }
}

const ANY: RangeInclusive<i64> = 1..=1_000_000_000;

type Problem = fn(&mut Input) -> Option<bool>;

fn verdict(problem: Problem, text: &[u8]) -> Option<bool> {
    let mut input = Input(str::from_utf8(text).ok()?.strip_suffix('\n')?.split('\n'));
    problem(&mut input).filter(|_| input.line().is_none())
}

/// Asserts that `text` ends at `length` bytes or fewer.
#[track_caller]
fn check(text: &str, length: usize, problem: Problem) {
    let judge = Judge::new(|text: &[u8]| verdict(problem, text));
    let steps = judge.steps(text.as_bytes(), 1);
    let last = &steps[steps.len() - 1];
    let asked = judge.validated.lock().unwrap().len();
    let runs = judge.runs.load(Ordering::Relaxed);
    println!(
        "{:45} {} to {} bytes, {asked} validated, {runs} run: {}",
        std::thread::current().name().unwrap_or(""),
        text.len(),
        last.len(),
        last[..last.len().min(80)].escape_ascii()
    );
    assert!(last.len() <= length, "ended at {}", last.escape_ascii());
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

/// A number in `range` that looks random, and is always the same for one `seed`.
fn pick(seed: i64, range: RangeInclusive<i64>) -> i64 {
    let hash = twox_hash::XxHash3_128::oneshot(&seed.to_le_bytes());
    range.start() + (hash % (range.end() - range.start() + 1) as u128) as i64
}

fn row(numbers: impl IntoIterator<Item = i64>) -> String {
    numbers.into_iter().map(|it| it.to_string()).collect::<Vec<_>>().join(" ") + "\n"
}

fn random_row(seed: i64, length: i64, range: RangeInclusive<i64>) -> String {
    row((0..length).map(|at| pick(seed * 1000 + at, range.clone())))
}

fn lines(count: i64, line: impl Fn(i64) -> String) -> String {
    (0..count).map(line).collect()
}

fn string(seed: i64, length: i64, alphabet: &str) -> String {
    let at = |at| pick(seed * 1000 + at, 0..=alphabet.len() as i64 - 1) as usize;
    (0..length).map(|index| char::from(alphabet.as_bytes()[at(index)])).collect()
}

/// 1 to `n` in a random order.
fn permutation(n: i64) -> Vec<i64> {
    let mut numbers: Vec<_> = (1..=n).collect();
    numbers.sort_by_key(|&it| pick(it, ANY));
    numbers
}

/// A deep tree on the vertices 1 to `n`, which are numbered at random.
fn tree(n: i64) -> Vec<[i64; 2]> {
    let names = permutation(n);
    (1..n).map(|at| [pick(at, (at - 4).max(0)..=at - 1), at].map(|it| names[it as usize])).collect()
}

fn is_distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> bool {
    let mut seen = BTreeSet::new();
    items.into_iter().all(|item| seen.insert(item))
}

/// The largest degree in a graph on 1 to `n`, if it is simple and connected.
fn max_degree(n: i64, edges: &[[i64; 2]]) -> Option<usize> {
    require(edges.iter().all(|[a, b]| a != b && (1..=n).contains(a) && (1..=n).contains(b)))?;
    require(is_distinct(edges.iter().map(|&[a, b]| (a.min(b), a.max(b)))))?;
    require(n as usize <= edges.len() + 1)?;
    let mut neighbours = vec![Vec::new(); n as usize + 1];
    for &[a, b] in edges {
        neighbours[a as usize].push(b as usize);
        neighbours[b as usize].push(a as usize);
    }
    let mut seen = BTreeSet::from([1]);
    let mut stack = vec![1];
    while let Some(vertex) = stack.pop() {
        stack.extend(neighbours[vertex].iter().filter(|&&next| seen.insert(next)));
    }
    require(seen.len() as i64 == n)?;
    neighbours.iter().map(Vec::len).max()
}

fn has_peak(list: &[i64]) -> bool {
    list.windows(3).any(|it| it[0] < it[1] && it[1] > it[2])
}

#[test]
fn list_with_a_parameter_up_to_its_length() {
    check(&format!("300 250\n{}", random_row(1, 300, ANY)), 10, |input| {
        let [n, k] = input.fields(ANY)?;
        Some(has_peak(&input.row(n, ANY).filter(|_| k <= n)?) && k > 1)
    });
}

#[test]
fn one_needed_entry_deep_in_a_list() {
    let list = lines(3000, |at| row([if at == 1777 { -5 } else { pick(at, ANY) }]));
    check(&format!("3000\n{list}"), 5, |input| {
        let [n] = input.fields(ANY)?;
        Some(input.records(n, -9..=*ANY.end())?.iter().any(|&[it]| it < 0))
    });
}

#[test]
fn several_lists_of_the_same_length() {
    let text = format!("200 200\n{}", lines(3, |seed| random_row(seed, 200, ANY)));
    check(&text, 18, |input| {
        let [n, m] = input.fields(ANY)?;
        let [a, b, c] = [input.row(n, ANY)?, input.row(m, ANY)?, input.row(n, ANY)?];
        Some(has_peak(&a) && b[0] != c[0])
    });
}

#[test]
fn lists_on_one_line() {
    let list = |seed| random_row(seed, 150, ANY);
    check(&format!("150 {} 150 {}", list(1).trim_end(), list(2)), 12, |input| {
        let all = input.numbers(ANY)?;
        let (a, rest) = all.get(1..)?.split_at_checked(all[0] as usize)?;
        require(*rest.first()? as usize == rest.len() - 1)?;
        Some(has_peak(a))
    });
}

#[test]
fn sorted_list_and_decimals() {
    let list = lines(200, |at| format!("{}.{:02}\n", at * 37 - 3000, pick(at, 0..=99)));
    check(&format!("200\n{list}"), 13, |input| {
        let [n] = input.fields(ANY)?;
        let decimal = |line: &str| line.parse().ok().filter(|it: &f64| format!("{it:.2}") == line);
        let list: Vec<_> = (0..n).map(|_| decimal(input.line()?)).collect::<Option<_>>()?;
        require(list.is_sorted())?;
        Some(list[0] < 0.0 && list[list.len() - 1] > 0.0)
    });
}

#[test]
fn strings() {
    check(&format!("{}\n{}\n", string(1, 900, "abc"), string(2, 700, "abc")), 7, |input| {
        let [a, b] = [input.line()?, input.line()?];
        require(!a.is_empty() && !b.is_empty())?;
        Some(a.contains("cab") && b.contains("bb"))
    });
    check(&format!("{}\n", "9".repeat(500)), 21, |input| Some(input.line()?.len() >= 20));
}

#[test]
fn balanced_brackets() {
    let groups = lines(40, |at| ["(", ")"].map(|it| it.repeat(pick(at, 1..=9) as usize)).concat());
    let text = format!("{}{groups}{}", "(".repeat(99), ")".repeat(99));
    check(&format!("{}\n{text}\n", text.len() / 2), 9, |input| {
        let [n] = input.fields(ANY)?;
        let string = input.strings(1, 2 * n)?[0];
        let step =
            |depth: u32, byte| if byte == b'(' { Some(depth + 1) } else { depth.checked_sub(1) };
        require(string.bytes().try_fold(0, step)? == 0)?;
        Some(string.contains("))("))
    });
}

#[test]
fn matrix_of_numbers() {
    check(&format!("30 40\n{}", lines(30, |y| random_row(y, 40, ANY))), 16, |input| {
        let [height, width] = input.fields(ANY)?;
        let rows: Vec<_> = (0..height).map(|_| input.row(width, ANY)).collect::<Option<_>>()?;
        Some(rows.iter().skip(1).any(|row| has_peak(row)))
    });
}

#[test]
fn symmetric_matrix() {
    let cell = |x: i64, y: i64| if x == y { 0 } else { pick(x * y + x + y, ANY) };
    check(&format!("30\n{}", lines(30, |y| row((0..30).map(|x| cell(x, y))))), 20, |input| {
        let [n] = input.fields(ANY)?;
        let d: Vec<_> = (0..n).map(|_| input.row(n, 0..=*ANY.end())).collect::<Option<_>>()?;
        let pairs = || (0..d.len()).flat_map(|x| (0..d.len()).map(move |y| (x, y)));
        require(pairs().all(|(x, y)| d[x][y] == d[y][x] && (x == y) == (d[x][y] == 0)))?;
        Some(pairs().any(|(x, y)| d[0][x] + d[x][y] < d[0][y]))
    });
}

#[test]
fn grid_with_a_border_and_two_pieces() {
    let mut rows: Vec<_> = (0..40).map(|y| format!("#{}#\n", string(y, 48, "..#"))).collect();
    rows[0] = "#".repeat(50) + "\n";
    rows[39] = "#".repeat(50) + "\n";
    rows[7].replace_range(40..41, "S");
    rows[31].replace_range(9..10, "G");
    check(&format!("40 50\n{}", rows.concat()), 28, |input| {
        let [height, width] = input.fields(ANY)?;
        let rows = input.strings(height, width)?;
        require(rows.iter().all(|row| row.starts_with('#') && row.ends_with('#')))?;
        require([rows[0], rows[rows.len() - 1]].concat().bytes().all(|it| it == b'#'))?;
        require(["S", "G"].iter().all(|piece| rows.concat().matches(piece).count() == 1))?;
        Some(true)
    });
}

#[test]
fn grids_whose_header_does_not_count_the_walls() {
    fn has_a_mark(input: &mut Input, side: fn(i64) -> i64) -> Option<bool> {
        let [height, width] = input.fields(ANY)?;
        let rows = input.strings(side(height), side(width))?;
        require(rows.iter().all(|row| row.starts_with('#') && row.ends_with('#')))?;
        require([rows[0], rows[rows.len() - 1]].concat().bytes().all(|it| it == b'#'))?;
        Some(rows.concat().contains('X'))
    }
    let mut rows: Vec<_> = (0..41).map(|y| format!("#{}#\n", string(y, 59, "..#"))).collect();
    rows[0] = "#".repeat(61) + "\n";
    rows[40] = "#".repeat(61) + "\n";
    rows[7].replace_range(41..42, "X");
    check(&format!("39 59\n{}", rows.concat()), 16, |input| has_a_mark(input, |n| n + 2));
    check(&format!("20 30\n{}", rows.concat()), 22, |input| has_a_mark(input, |n| 2 * n + 1));
}

#[test]
fn grid_with_queries_about_cells() {
    let grid = lines(30, |y| string(y, 45, "01") + "\n");
    let queries = lines(60, |at| row([pick(at, 1..=30), pick(-at, 1..=45)]));
    check(&format!("30 45\n{grid}60\n{queries}"), 16, |input| {
        let [height, width] = input.fields(ANY)?;
        let rows = input.strings(height, width)?;
        let [q] = input.fields(ANY)?;
        let cell = |&[y, x]: &[i64; 2]| rows.get(y as usize - 1)?.get(x as usize - 1..x as usize);
        let queries = input.records(q, ANY)?;
        let cells: Vec<_> = queries.iter().map(cell).collect::<Option<_>>()?;
        Some(queries.iter().zip(cells).any(|(&[y, x], cell)| y > 1 && x > 1 && cell == "1"))
    });
}

#[test]
fn connected_weighted_graph() {
    let mut edges: BTreeSet<_> = tree(150).into_iter().map(|[a, b]| [a.min(b), a.max(b)]).collect();
    edges.extend((1..40).map(|a| [a, pick(a, 50..=150)]));
    let list: String = edges.iter().map(|&[a, b]| row([a, b, pick(a * b, ANY)])).collect();
    check(&format!("150 {}\n{list}", edges.len()), 22, |input| {
        let [n, m] = input.fields(ANY)?;
        let edges: Vec<_> = input.records(m, ANY)?.into_iter().map(|[a, b, _]| [a, b]).collect();
        max_degree(n, &edges).map(|_| m >= n)
    });
}

#[test]
fn tree_as_edges_with_values_and_queries() {
    let edges: String = tree(200).into_iter().map(row).collect();
    let queries = lines(200, |at| random_row(at, 2, 1..=200));
    check(&format!("200 200\n{}{edges}{queries}", random_row(1, 200, ANY)), 28, |input| {
        let [n, q] = input.fields(ANY)?;
        let values = input.row(n, ANY)?;
        let edges = input.records(n - 1, ANY)?;
        let differs = |&[a, b]: &[i64; 2]| values[a as usize - 1] != values[b as usize - 1];
        Some(input.records(q, 1..=n)?.iter().any(differs) & (max_degree(n, &edges)? > 2))
    });
}

#[test]
fn tree_as_parents() {
    let parents = row((2..=300).map(|at| pick(at, (at - 4).max(1)..=at - 1)));
    check(&format!("300\n{parents}"), 10, |input| {
        let [n] = input.fields(ANY)?;
        let edges: Vec<_> =
            input.row(n - 1, ANY)?.into_iter().zip(2..).map(<[_; 2]>::from).collect();
        require(edges.iter().all(|[parent, child]| parent < child))?;
        Some(max_degree(n, &edges)? > 3)
    });
}

#[test]
fn tree_as_parents_in_any_order() {
    let mut parents = vec![-1; 200];
    tree(200).into_iter().for_each(|[parent, child]| parents[child as usize - 1] = parent - 1);
    check(&format!("200\n{}", row(parents)), 11, |input| {
        let [n] = input.fields(ANY)?;
        let parents = input.row(n, -1..=n - 1)?.into_iter().zip(1..);
        let edges: Vec<_> = parents.filter(|it| it.0 >= 0).map(|it| [it.0 + 1, it.1]).collect();
        require(edges.len() as i64 == n - 1)?;
        Some(max_degree(n, &edges)? > 2)
    });
}

#[test]
fn tree_as_adjacency_lists() {
    let edges = tree(200);
    let lists = lines(200, |vertex| {
        let touching = edges.iter().filter(|edge| edge.contains(&(vertex + 1)));
        let neighbours: Vec<_> = touching.map(|[a, b]| a + b - vertex - 2).collect();
        format!("{} {}", neighbours.len(), row(neighbours))
    });
    check(&format!("200\n{lists}"), 22, |input| {
        let [n] = input.fields(ANY)?;
        let mut arcs = Vec::new();
        for vertex in 1..=n {
            let list = input.numbers(0..=n - 1)?;
            require(*list.first()? as usize == list.len() - 1)?;
            arcs.extend(list[1..].iter().map(|next| [vertex, next + 1]));
        }
        require(
            arcs.len() as i64 == 2 * n - 2 && arcs.iter().all(|&[a, b]| arcs.contains(&[b, a])),
        )?;
        arcs.retain(|[a, b]| a < b);
        Some(max_degree(n, &arcs)? > 2)
    });
}

#[test]
fn binary_tree_as_children() {
    let child = |vertex: i64| if vertex <= 200 { vertex } else { 0 };
    let children = lines(200, |at| row([child(2 * at + 2), child(2 * at + 3)]));
    check(&format!("200\n{children}"), 18, |input| {
        let [n] = input.fields(ANY)?;
        let children = input.records::<2>(n, 0..=n)?;
        let edges = children.iter().zip(1..).flat_map(|(pair, at)| pair.map(|it| [at, it]));
        let edges: Vec<_> = edges.filter(|edge| edge[1] > 0).collect();
        require(edges.len() as i64 == n - 1 && is_distinct(edges.iter().map(|edge| edge[1])))?;
        Some(max_degree(n, &edges)? > 2)
    });
}

#[test]
fn two_permutations() {
    let text = format!("300\n{}{}", row(permutation(300)), row((1..=300).rev()));
    check(&text, 14, |input| {
        let [n] = input.fields(ANY)?;
        let [a, b] = [input.row(n, 1..=n)?, input.row(n, 1..=n)?];
        require(is_distinct(&a) && is_distinct(&b))?;
        Some(has_peak(&a))
    });
}

#[test]
fn range_queries_of_two_types() {
    let query = |at| match pick(at, 1..=2) {
        1 => row([1, pick(-at, 0..=199), pick(at, ANY)]),
        _ => row([2, pick(-at, 0..=99), pick(at + 1, 100..=199)]),
    };
    check(&format!("200\n{}150\n{}", random_row(1, 200, ANY), lines(150, query)), 22, |input| {
        let [n] = input.fields(ANY)?;
        input.row(n, ANY)?;
        let [q] = input.fields(ANY)?;
        let queries = input.records(q, 0..=*ANY.end())?;
        let is_valid =
            |&[kind, a, b]: &[i64; 3]| kind == 1 && a < n || kind == 2 && a <= b && b < n;
        require(queries.iter().all(is_valid))?;
        let is_inside = |set: &[i64; 3], sum: &[i64; 3]| sum[1] < set[1] && set[1] < sum[2];
        Some(
            queries
                .windows(2)
                .any(|it| it[0][0] == 1 && it[1][0] == 2 && is_inside(&it[0], &it[1])),
        )
    });
}

#[test]
fn lines_that_start_with_their_length() {
    let list = |at| format!("{} {}", pick(at, 1..=30), random_row(at, pick(at, 1..=30), ANY));
    check(&format!("50\n{}", lines(50, list)), 18, |input| {
        let [n] = input.fields(ANY)?;
        let lists: Vec<_> = (0..n).map(|_| input.numbers(ANY)).collect::<Option<_>>()?;
        require(lists.iter().all(|list| list.first() == Some(&(list.len() as i64 - 1))))?;
        Some(lists.iter().filter(|list| has_peak(&list[1..])).count() > 1)
    });
}

fn graph_cases(count: i64) -> String {
    lines(count, |case| {
        let n = pick(case, 5..=20);
        let q = pick(-case, 1..=9);
        let edges: String = tree(n).into_iter().map(row).collect();
        format!("{n}\n{edges}{q}\n{}", lines(q, |at| row([pick(at, 1..=n)])))
    })
}

/// Reads the rest of a case of `graph_cases`, and gives its largest degree.
fn graph_case(input: &mut Input, n: i64) -> Option<usize> {
    let edges = input.records(n - 1, ANY)?;
    let [q] = input.fields(ANY)?;
    input.records::<1>(q, 1..=n).and(max_degree(n, &edges))
}

/// Fails only if a case follows one with a larger degree, as when an array is not cleared.
fn counted_cases(input: &mut Input) -> Option<bool> {
    let [count] = input.fields(ANY)?;
    let case = |_| input.fields(ANY).and_then(|[n]| graph_case(input, n));
    let degrees: Vec<_> = (0..count).map(case).collect::<Option<_>>()?;
    Some(degrees.windows(2).any(|pair| pair[0] > 2 && pair[0] > pair[1]))
}

#[test]
fn several_cases() {
    check(&format!("40\n{}", graph_cases(40)), 34, counted_cases);
}

#[test]
fn cases_up_to_a_sentinel() {
    check(&format!("{}0\n", graph_cases(40)), 20, |input| {
        let mut fails = false;
        while let [n @ 1..=99] = input.fields(0..=99)? {
            fails |= graph_case(input, n)? > 2;
        }
        Some(fails)
    });
}

#[test]
fn names_and_commands() {
    let name = |at| string(at, 12, "abcdefgh");
    let command = |at| {
        format!(
            "{} {} {}\n",
            ["link", "ask"][at as usize % 2],
            name(pick(at, 0..=39)),
            name(pick(-at, 0..=39))
        )
    };
    let text = format!("40\n{}{}end\n", lines(40, |at| name(at) + "\n"), lines(80, command));
    check(&text, 19, |input| {
        let [n] = input.fields(ANY)?;
        let names: Vec<_> = (0..n).map(|_| input.line()).collect::<Option<_>>()?;
        require(is_distinct(&names))?;
        let mut fails = false;
        loop {
            match input.line()?.split(' ').collect::<Vec<_>>()[..] {
                ["end"] => return Some(fails),
                [verb @ ("link" | "ask"), a, b] if names.contains(&a) && names.contains(&b) => {
                    fails |= verb == "ask" && a != b;
                }
                _ => return None,
            }
        }
    });
}

#[test]
fn layers_of_a_box() {
    let layer = |z| lines(9, |y| string(z * 9 + y, 14, "..#") + "\n") + "\n";
    check(&format!("12 9 14\n{}", lines(12, layer)), 12, |input| {
        let [depth, height, width] = input.fields(ANY)?;
        let layer = |_| input.strings(height, width).filter(|_| input.line() == Some(""));
        let layers: Vec<_> = (0..depth).map(layer).collect::<Option<_>>()?;
        Some(layers.windows(2).any(|pair| pair[0] != pair[1]))
    });
}

#[test]
fn every_label_is_used_and_queries_refer_to_positions() {
    let labels = row(permutation(300).into_iter().map(|it| it % 100));
    let queries = lines(20, |at| row([pick(at, 1..=150), pick(-at, 151..=300)]));
    check(&format!("300 100 20\n{labels}{queries}"), 16, |input| {
        let [n, k, q] = input.fields(ANY)?;
        let labels = input.row(n, 0..=k - 1)?;
        require(BTreeSet::from_iter(&labels).len() as i64 == k)?;
        let queries =
            input.records::<2>(q, 1..=n).filter(|all| all.iter().all(|it| it.is_sorted()))?;
        Some(queries.iter().any(|&[l, r]| has_peak(&labels[l as usize - 1..r as usize])))
    });
}

#[test]
fn bipartite_graph_with_queries_about_edges() {
    let edges = BTreeSet::from_iter((0..200).map(|at| [pick(at, 1..=60), pick(-at, 1..=90)]));
    let m = edges.len() as i64;
    let edges = edges.into_iter().map(row).collect::<String>();
    check(&format!("60 90 {m}\n{edges}50\n{}", random_row(1, 50, 1..=m)), 18, |input| {
        let [left, right, m] = input.fields(ANY)?;
        let edges = input.records(m, ANY)?;
        let [q] = input.fields(ANY)?;
        require(is_distinct(&edges) && edges.iter().all(|&[a, b]| a <= left && b <= right))?;
        let has_twin =
            |&at: &i64| edges.iter().filter(|it| it[1] == edges[at as usize - 1][1]).count() > 1;
        Some(input.row(q, 1..=m)?.iter().any(has_twin))
    });
}

#[test]
fn triangle_of_distances() {
    check(&format!("30\n{}", lines(29, |y| random_row(y, 29 - y, ANY))), 14, |input| {
        let [n] = input.fields(ANY)?;
        let rows: Vec<_> = (1..n).map(|y| input.row(n - y, ANY)).collect::<Option<_>>()?;
        Some(rows.iter().any(|row| has_peak(row)))
    });
}

#[test]
fn whitespace_stays_as_it_was() {
    let judge = Judge::new(|text: &[u8]| {
        let (count, list) = str::from_utf8(text).ok()?.split_once(" \r\n\r\n  ")?;
        let list: Vec<i64> = list.split('\t').map(|it| it.parse().ok()).collect::<Option<_>>()?;
        require(count.parse() == Ok(list.len()))?;
        Some(list.contains(&7) && list.len() > 1)
    });
    let steps = judge.steps(b"6 \r\n\r\n  10\t20\t30\t40\t7\t50", 1);
    assert_eq!(steps[steps.len() - 1].len(), b"2 \r\n\r\n  7\t0".len());
}

#[test]
fn the_steps_are_the_same_on_any_number_of_threads() {
    let text = format!("12\n{}", graph_cases(12));
    let steps =
        |jobs| Judge::new(|text: &[u8]| verdict(counted_cases, text)).steps(text.as_bytes(), jobs);
    assert_eq!(steps(1), steps(5));
}

#[test]
fn an_error_ends_the_shrinking() {
    for jobs in [1, 3] {
        let judge = Judge { max_questions: 7, ..Judge::new(|_: &[u8]| Some(false)) };
        let result = shrink_text(graph_cases(9).as_bytes(), &judge, jobs, &mut |_| ());
        assert_eq!(result.unwrap_err().to_string(), "out of time");
        assert!(judge.validated.lock().unwrap().len() <= 7 + jobs);
    }
}

#[test]
fn nothing_is_tried_after_the_deadline() {
    let judge = Judge::new(|_: &[u8]| Some(false));
    let shrink = || shrink_text(graph_cases(9).as_bytes(), &judge, 3, &mut |_| ());
    let error = deadline::until(Some(Instant::now()), shrink).unwrap_err();
    assert!(error.is::<deadline::TimeUp>());
    assert!(judge.validated.lock().unwrap().is_empty());
}

#[test]
fn any_bytes_can_be_shrunk() {
    let words =
        b"0,1,1,2,2,3,3,4,-1,-,.,1.5,007,ab,\xff\x00,9223372036854775807,-9223372036854775808";
    let words: Vec<_> = words.split(|&byte| byte == b',').collect();
    let gaps: [&[u8]; 7] = [b" ", b" ", b" ", b"\n", b"\n", b"\r\n", b"\n\n"];
    for seed in 0..48 {
        let piece = |at: i64| {
            let word = pick(seed * 100 + at, 0..=if seed % 2 == 0 { 7 } else { 16 });
            [words[word as usize], gaps[pick(-seed * 100 - at, 0..=6) as usize]].concat()
        };
        let text: Vec<_> = (0..seed % 16).flat_map(piece).collect();
        // The verdicts are arbitrary, to reach guesses that no real validator would accept.
        let judge = Judge::new(|other: &[u8]| {
            let hash = twox_hash::XxHash3_128::oneshot(other);
            if other == text { Some(true) } else { (hash & 3 > 0).then_some(hash % 64 == 1) }
        });
        Judge { max_questions: usize::MAX, ..judge }.steps(&text, 1);
    }
}

#[test]
fn a_sum_that_overflows_is_merged_into_a_few_numbers() {
    let text = format!("60\n{}", random_row(1, 60, 50_000_000..=51_000_000));
    check(&text, 46, |input| {
        let [count] = input.fields(1..=100)?;
        Some(input.row(count, ANY)?.iter().sum::<i64>() > i32::MAX.into())
    });
}
