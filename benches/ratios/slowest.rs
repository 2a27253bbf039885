//! The slowest case of each generated family at 20x20, solved by `auto`. It fails if a case of
//! up to 48 crates takes over 2 seconds.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use gridmill::{Generator, Problem, Shape};

use crate::harness::gridmill;

const CRATES: [usize; 4] = [20, 32, 40, 48];
const CASES: u64 = 8;
const TARGET: Duration = Duration::from_secs(2);

pub fn measure(seed: u64) -> Result<()> {
    let problem = Problem::named("bomb-man")?;
    let mut solver = problem.solver("auto")?;
    let headings = CRATES.map(|crates| format!("{crates:10}")).concat();
    println!("\n{:14}{headings}  ms for the slowest of {CASES} cases", "Crates");
    let mut worst = (Duration::ZERO, String::new());
    for family in family_names()? {
        let mut row = String::new();
        for crates in CRATES {
            let shape = Shape::default().family(&family).size(20, 20).targets(crates);
            // Some families have no room for so many crates, or have another size.
            let Ok(generator) = Generator::new(problem, &shape, seed) else {
                row += &format!("{:>10}", "-");
                continue;
            };
            let mut slowest = Duration::ZERO;
            for number in 1..=CASES {
                let grid = generator.case(number);
                let began = Instant::now();
                solver.solve(&grid)?;
                let time = began.elapsed();
                slowest = slowest.max(time);
                worst =
                    worst.max((time, format!("case {number} of {family} with {crates} crates")));
            }
            row += &format!("{:10.1}", slowest.as_secs_f64() * 1e3);
        }
        println!("  {family:12}{row}");
    }
    let (time, case) = worst;
    println!("The slowest is {case}: {time:.2?}");
    ensure!(time <= TARGET, "that is over the target of {TARGET:?}");
    Ok(())
}

/// The names that `gridmill list` prints under "families", so that no new family is missed.
fn family_names() -> Result<Vec<String>> {
    let listing = String::from_utf8(gridmill("list", ["bomb-man"]).output()?.stdout)?;
    let section = listing.lines().map(str::trim).skip_while(|&line| line != "families").skip(1);
    let names = section.map_while(|line| line.split_whitespace().next());
    let names: Vec<String> = names.map(str::to_owned).collect();
    ensure!(!names.is_empty(), "gridmill list shows no families");
    Ok(names)
}
