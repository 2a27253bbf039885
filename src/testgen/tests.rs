use std::collections::HashSet;

use twox_hash::XxHash3_64;

use super::*;
use crate::grid::{Bfs, Bitmap, Grid, Point, Size};
use crate::problem::{Answer, Problem};
use crate::support::bounds::Bounds;
use crate::task::Task;

fn bomb_man() -> Problem {
    Problem::named("bomb-man").unwrap()
}

fn mines() -> Problem {
    Problem::named("crafting-mines").unwrap()
}

fn answer(problem: Problem, grid: &Grid) -> Answer {
    problem.trusted_answer(grid, 0).unwrap()
}

fn cases(problem: Problem, shape: Shape, count: u64) -> Vec<Grid> {
    let generator = Generator::new(problem, &shape, 5).unwrap();
    (1..=count).map(|number| generator.case(number)).collect()
}

/// A family at every small size, with each number of targets that it claims to take.
fn everywhere(problem: Problem, family: &str) -> Vec<Grid> {
    let sides = [1, 2, 3, 4, 5, 6, 7, 9, 12, 20];
    let mut grids = Vec::new();
    for (width, height) in sides.into_iter().flat_map(|width| sides.map(|height| (width, height))) {
        let area = width * height;
        for targets in (0..=8).chain([12, area / 8, area / 4, area / 2 - area.min(2) / 2, area - 1])
        {
            let shape = Shape::default().family(family).size(width, height).targets(targets);
            let Ok(generator) = Generator::new(problem, &shape, area as u64) else { continue };
            for grid in (1..=3).map(|number| generator.case(number)) {
                let found = (grid.width(), grid.height(), grid.targets().count());
                assert_eq!(found, (width, height, targets), "{family}");
                grids.push(grid);
            }
        }
    }
    let varied = Generator::new(problem, &Shape::default().family(family), 1).unwrap();
    grids.extend(
        (1..=150).map(|number| varied.case_of(number, Extent::About(number as usize / 2 + 1))),
    );
    grids
}

#[track_caller]
fn always(problem: Problem, family: &str, holds: impl Fn(&Grid) -> bool) {
    for grid in everywhere(problem, family)
        .into_iter()
        .filter(|grid| problem == mines() || grid.target_count() <= 8)
    {
        assert!(holds(&grid), "{family}:\n{}", problem.input(&[grid]));
    }
}

/// A family's bare terrain, for both problems and at sizes on both sides of a word.
#[track_caller]
fn terrain(family: &str, holds: impl Fn(&Bitmap) -> bool) {
    for (problem, (width, height)) in
        Problem::all().cycle().zip([(61, 40), (64, 65), (131, 70), (50, 129)])
    {
        for grid in
            cases(problem, Shape::default().family(family).size(width, height).targets(0), 4)
        {
            assert!(holds(grid.open_bits()), "{family}:\n{}", problem.input(&[grid]));
        }
    }
}

fn exits(open: &Bitmap) -> impl Iterator<Item = usize> {
    open.ones().map(|at| at.neighbours().iter().filter(|&&next| open.get(next)).count())
}

fn is_connected(open: &Bitmap) -> bool {
    open.largest_region() == *open
}

fn is_tree(open: &Bitmap) -> bool {
    is_connected(open) && exits(open).sum::<usize>() / 2 + 1 == open.count()
}

fn is_corridor(open: &Bitmap) -> bool {
    is_tree(open) && exits(open).all(|count| count <= 2)
}

fn wall_share(open: &Bitmap) -> f64 {
    1.0 - open.count() as f64 / (open.width() * open.height()) as f64
}

/// How near an end of a corridor comes to the middle row or column.
fn end_from_middle(open: &Bitmap) -> usize {
    let middle = Point::new(open.width() / 2, open.height() / 2);
    let ends = open.ones().zip(exits(open)).filter(|&(_, exits)| exits == 1);
    ends.map(|(at, _)| at.x.abs_diff(middle.x).min(at.y.abs_diff(middle.y))).min().unwrap()
}

#[test]
fn every_family_has_exactly_the_size_and_targets_asked_for() {
    for problem in Problem::all() {
        for family in problem.families() {
            assert!(!everywhere(problem, family.name).is_empty());
        }
    }
}

#[test]
fn terrains_are_what_they_are_called() {
    terrain("open", |open| wall_share(open) == 0.0);
    terrain("noise", |open| (0.03..0.38).contains(&wall_share(open)));
    terrain("percolation", |open| (0.38..0.44).contains(&wall_share(open)));
    terrain("maze", |open| is_tree(open) && !is_corridor(open) && wall_share(open) < 0.52);
    terrain("braided", |open| is_connected(open) && exits(open).all(|count| count >= 2));
    terrain("spiral", |open| {
        is_corridor(open) && wall_share(open) < 0.51 && end_from_middle(open) <= 2
    });
    terrain("serpentine", |open| {
        is_corridor(open) && wall_share(open) < 0.51 && end_from_middle(open) > 15
    });
    terrain("caves", |open| {
        let specks = exits(open).chain(exits(&open.inverted())).filter(|&count| count == 0).count();
        (0.2..0.55).contains(&wall_share(open)) && specks * 200 < open.count()
    });
    terrain("rooms", |open| {
        let is_partition = |y| open.count_within(0..open.width(), y..y + 1) * 2 < open.width();
        let partitions: Vec<usize> = (0..open.height()).filter(|&y| is_partition(y)).collect();
        let gaps: HashSet<usize> = partitions.windows(2).map(|pair| pair[1] - pair[0]).collect();
        gaps.len() == 1 && open.largest_region().count() * 2 > open.count()
    });
    let dense = cases(mines(), Shape::default().family("noise").size(300, 300).density(0.6), 1);
    assert!((0.59..0.61).contains(&wall_share(dense[0].open_bits())));
}

#[test]
fn shapes_are_what_they_are_called() {
    for problem in Problem::all() {
        always(problem, "one-row", |grid| grid.height() == 1);
        always(problem, "one-column", |grid| grid.width() == 1);
        always(problem, "one-cell", |grid| grid.area() == 1);
        always(problem, "no-targets", |grid| grid.target_count() == 0);
        let side = problem.format().contest.side;
        let largest = cases(problem, Shape::default().family("largest"), 3);
        assert!(largest.iter().all(|grid| grid.area() == side * side && grid.target_count() == 8));
    }
}

#[test]
fn bomb_mans_families_hit_their_aims() {
    let problem = bomb_man();
    let cost = |grid: &Grid| answer(problem, grid).cost();
    let beside = |grid: &Grid, at: Point| {
        at.neighbours().iter().filter(|&&next| grid.is_target(next)).count()
    };
    let holds = |name: &str, grid: &Grid| {
        let edge =
            problem.rules().edge_cases().iter().find(|edge| edge.name.contains(name)).unwrap();
        (edge.holds)(grid, answer(problem, grid))
    };
    always(problem, "doors", |grid| holds("only through another", grid));
    always(problem, "chains", |grid| is_corridor(grid.target_bits()) && cost(grid).is_some());
    always(problem, "clusters", |grid| grid.region().ones().any(|site| beside(grid, site) >= 2));
    let greedy =
        problem.rules().mistakes().iter().find(|mistake| mistake.name == "nearest-first").unwrap();
    always(problem, "greedy-trap", |grid| {
        let right = answer(problem, grid);
        (greedy.solve)(grid, right).iter().all(|wrong| wrong.cost() > right.cost())
    });
    always(problem, "unreachable", |grid| cost(grid).is_none());
    let longest = cases(problem, Shape::default().family("longest").size(20, 20).targets(8), 20);
    assert!(longest.iter().all(|grid| cost(grid) == Some(477)));
}

#[test]
fn crafting_mines_families_hit_their_aims() {
    let problem = mines();
    let nearest =
        |grid: &Grid| Bfs::new(grid.open_bits(), grid.start()).nearest(|at| grid.is_target(at));
    let is_lost = |grid: &Grid| grid.target_count() > 0 && nearest(grid).is_empty();
    always(problem, "ties", |grid| {
        nearest(grid).len() == grid.target_count() && grid.target_count() > 1
    });
    always(problem, "far-ties", |grid| {
        let [left, right] =
            [nearest(grid).into_iter().min(), nearest(grid).into_iter().max()].map(Option::unwrap);
        left.x + 1 == right.x && left.y > right.y + grid.height() / 3
    });
    always(problem, "decoy", |grid| {
        let decoy = grid.targets().min_by_key(|at| at.manhattan(grid.start())).unwrap();
        grid.region().get(decoy) && !nearest(grid).contains(&decoy)
    });
    always(problem, "walled-start", is_lost);
    always(problem, "walled-diamonds", is_lost);
    let reach = |family| {
        let grids = cases(problem, Shape::default().family(family).size(60, 60).density(0.1), 20);
        grids.iter().map(|grid| grid.region().count()).collect::<Vec<_>>()
    };
    assert!(reach("walled-start").iter().all(|&cells| cells < 900));
    assert!(reach("walled-diamonds").iter().all(|&cells| cells > 1800));
    always(problem, "edge-start", |grid| {
        grid.start().neighbours().iter().any(|&at| !grid.open_bits().contains(at))
    });
    let longest = cases(problem, Shape::default().family("longest").size(1000, 1000).targets(1), 1);
    assert!(answer(problem, &longest[0]).cost() > Some(660_000));
}

#[test]
fn wide_searches_have_their_diamonds_farthest_away() {
    for family in ["far-diamonds", "h-tree"] {
        always(mines(), family, |grid| {
            let mut distances = [Vec::new(), Vec::new()];
            Bfs::visit_all(grid.open_bits(), grid.start(), |at, distance| {
                distances[usize::from(grid.is_target(at))].push(distance);
            });
            distances[0].last() <= distances[1].first()
        });
    }
}

#[test]
fn ranges_are_kept_and_both_their_ends_are_reached() {
    let size = Some(Bounds::new(Size::new(3, 5), Size::new(9, 6)));
    for problem in Problem::all() {
        let grids = cases(
            problem,
            Shape { size, targets: Some(Bounds::new(2, 4)), ..Shape::default() },
            500,
        );
        let seen = |measure: fn(&Grid) -> usize| grids.iter().map(measure).collect::<HashSet<_>>();
        assert_eq!(
            [Grid::width, Grid::height, Grid::target_count].map(seen),
            [3..=9, 5..=6, 2..=4].map(HashSet::from_iter)
        );
    }
}

#[test]
fn the_mix_is_neither_mostly_trivial_nor_mostly_unreachable() {
    for problem in Problem::all() {
        let costs: Vec<_> = cases(problem, Shape::default(), 400)
            .iter()
            .map(|grid| answer(problem, grid).cost())
            .collect();
        assert!(costs.iter().filter(|&&cost| cost > Some(4)).count() > 240, "{problem}");
        assert!(costs.iter().collect::<HashSet<_>>().len() > 80, "{problem}");
    }
}

/// If this fails, a stored seed no longer gives its corpus. Mend the generator, never the hash.
#[test]
fn seeds_give_the_bytes_that_they_always_gave() {
    let hash = |problem: Problem, shape: Shape, count| {
        XxHash3_64::oneshot(problem.input(&cases(problem, shape, count)).as_bytes())
    };
    let mut lines = Vec::new();
    for problem in Problem::all() {
        let family = |name: &str| Shape::default().family(name);
        let side = problem.format().contest.side;
        let mut shapes = vec![
            ("mix at full size".to_owned(), Shape::default().size(side, side).targets(8), 17),
            ("mix".to_owned(), Shape::default(), 60),
            ("mix 70x9".to_owned(), Shape::default().size(70, 9), 40),
            ("mix with 5".to_owned(), Shape::default().targets(5).density(0.3), 30),
        ];
        shapes.extend(
            problem.rules().catalogue().mix.iter().map(|&name| (name.to_owned(), family(name), 8)),
        );
        lines.extend(shapes.into_iter().map(|(name, shape, count)| {
            format!("{problem} {name} {:016x}", hash(problem, shape, count))
        }));
    }
    assert_eq!(lines.join("\n"), include_str!("golden.txt").trim_end());
}

#[test]
fn a_suite_has_no_gap_and_no_file_twice() {
    for (problem, seed) in Problem::all().flat_map(|problem| [1, 2].map(|seed| (problem, seed))) {
        let files = suite(&Task::built_in(problem), seed).unwrap();
        let inputs: HashSet<_> = files.iter().map(|file| file.cases.input()).collect();
        assert_eq!(inputs.len(), files.len());
        let mut coverage = crate::testgen::Coverage::none(problem);
        for (case, grid) in
            files.iter().flat_map(|file| (1..).zip(file.cases.built_in().unwrap().1))
        {
            coverage.add(case, grid, answer(problem, grid));
        }
        assert_eq!((coverage.gap_count(), coverage.missing_edges()), (0, Vec::new()), "{problem}");
        assert!(files.len() <= 40);
    }
}
