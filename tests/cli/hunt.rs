//! `hunt`, on solvers and on real child processes.

use crate::support::Folder;

#[test]
fn the_slowest_input_is_valid_has_the_shape_and_its_answer() {
    let folder = Folder::new();
    let options = "--size 6x5..9x9 --targets 2..3 --time 3s --time-limit 1m --out slow";
    let run = folder.run(&format!("hunt bomb-man --solver dijkstra --against auto {options}"));
    run.exits(0)
        .prints("x the time of auto")
        .prints("the slowest of the families")
        .prints("Y start");
    folder.run("validate slow").exits(0);
    let row = &folder.run("solve slow --check --csv -").exits(0).rows()[0];
    assert!(
        ("6"..="9").contains(&row["width"].as_str())
            && ("2"..="3").contains(&row["targets"].as_str())
    );
    assert_eq!(row["check"], "pass");
}

#[test]
fn a_request_that_cannot_be_met_says_why() {
    let folder = Folder::new();
    folder.run("hunt bomb-man").exits(2).says("--exec");
    folder.run("hunt bomb-man --solver auto --exec true").exits(2).says("cannot be used with");
    folder.run("hunt bomb-man --solver auto --against bfs").exits(2).says("has no solver 'bfs'");
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
mod programs {
    use crate::support::Folder;

    #[test]
    fn a_confirmed_time_out_ends_the_hunt() {
        let folder = Folder::with(&[("s.sh", "while :; do :; done")]);
        let run = folder
            .run("hunt bomb-man --exec 'sh s.sh' --time-limit 50ms --clock cpu --time 4m -j 1");
        run.exits(1).prints("TLE: sh s.sh").prints("saved as slowest.in");
        // The case is repeated as often as the contest allows.
        folder.run("solve slowest.in --check").exits(0).says("50 pass");
    }

    #[test]
    fn a_wrong_answer_is_a_finding_and_is_shrunk() {
        let folder = Folder::new();
        let run = folder.run(
            "hunt crafting-mines --exec 'echo No luck!' --size 2x1..4x4 --time-limit 1m --time 4m",
        );
        run.exits(1).prints("gets WA");
        assert!(folder.read("failure.ans").contains("Blocks: "));
    }
}
