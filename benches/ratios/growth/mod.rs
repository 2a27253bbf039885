//! The CPU time of whole processes on open 20x20 grids, for a growing number of crates.

pub mod chart;

use anyhow::{Result, ensure};

use crate::harness::{Harness, gridmill, time_side_by_side};

const CRATES: [u64; 13] = [8, 10, 12, 14, 16, 18, 20, 24, 32, 40, 48, 56, 63];

/// One solver's mean seconds for a case, by the number of crates.
pub struct Curve {
    pub label: &'static str,
    /// Its name in gridmill. The baseline has none.
    solver: Option<&'static str>,
    most_crates: u64,
    pub points: Vec<(u64, f64)>,
}

pub fn measure(harness: &Harness) -> Result<[Curve; 3]> {
    let mut curves = [
        ("C++ baseline", None, 16),
        ("held-karp", Some("held-karp"), 20),
        ("branch-and-bound", Some("branch-and-bound"), 63),
    ]
    .map(|(label, solver, most_crates)| Curve {
        label,
        solver,
        most_crates,
        points: Vec::new(),
    });
    let labels: String = curves.iter().map(|curve| format!("{:>18}", curve.label)).collect();
    println!("Crates{labels}  ms of CPU a case");
    for crates in CRATES {
        // Quick cases come in larger numbers, so that starting the process does not count.
        let cases = (1_u64 << 17 >> crates).max(4);
        let numbers = [harness.seed, cases, 20, 20, crates].map(|number| number.to_string());
        let recipe = ["bomb", "open"].map(str::to_owned).into_iter().chain(numbers).collect();
        let files = harness.corpus(&format!("growth-{crates}"), [recipe].into_iter())?;
        let mut row = String::new();
        let mut answers = None;
        for curve in &mut curves {
            if crates > curve.most_crates {
                row += &format!("{:18}", "");
                continue;
            }
            let [timing] = time_side_by_side([match curve.solver {
                Some(name) => gridmill(&format!("solve -q -j 1 --solver {name}"), &files),
                None => harness.baseline("bomb_man", &files),
            }])?;
            let expected = answers.get_or_insert_with(|| timing.lines.clone());
            ensure!(*expected == timing.lines, "the answers differ with {crates} crates");
            let seconds = timing.cpu / cases as f64;
            curve.points.push((crates, seconds));
            row += &format!("{:18.3}", seconds * 1e3);
        }
        println!("{crates:6}{row}");
    }
    Ok(curves)
}
