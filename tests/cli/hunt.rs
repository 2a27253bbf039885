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
    use crate::support::{Folder, Run};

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

    #[test]
    fn a_folder_that_cannot_be_written_is_noticed_before_anything_runs() {
        let folder = Folder::with(&[("file", "")]);
        for command in ["hunt", "stress"] {
            let run =
                folder.run(&format!("{command} bomb-man --exec 'touch ran' --out file/below"));
            run.exits(2).says("cannot write file/below");
        }
        assert_eq!(folder.files(""), ["file"]);
    }

    /// Hunts a right program that begins with `script`, in which `$run` counts its runs from 1.
    fn hunt(script: &str, options: &str) -> (Folder, Run) {
        let script = format!("echo >> runs; run=$(wc -l < runs); {script}; gridmill solve -q");
        let folder = Folder::with(&[("s.sh", &script)]);
        let hunt = "gridmill hunt crafting-mines --exec 'sh s.sh' --size 3x3 --time 4m -j 1";
        let run = folder.shell(&format!("echo $$ > job; exec {hunt} {options}"));
        (folder, run)
    }

    #[test]
    fn an_interrupted_hunt_saves_the_slowest_input_so_far() {
        let interrupt = "[ $run -ge 5 ] && kill -INT $(cat job) && exec sleep 400";
        let (folder, run) = hunt(interrupt, "--time-limit 1m");
        run.exits(-1).prints("saved as slowest.in").says("interrupted").says("had no turn");
        folder.run("solve slowest.in --check").exits(0).says("1 pass");
    }

    #[test]
    fn a_run_that_only_just_breaks_the_limit_does_not_end_the_hunt() {
        // It burns CPU time until the system tells it that a second is used up.
        let burn = "sh -c 'ulimit -S -t 1; trap exit XCPU; while :; do :; done'";
        let script = format!("[ $run -ge 4 ] && kill -INT $(cat job) && exec sleep 400; {burn}");
        let (_, run) = hunt(&script, "--clock cpu --time-limit 900ms");
        // A slow program is not measured twice while other families wait for their turn.
        run.exits(-1).prints("slowest: ").says("by too little").says("4 from the families");
    }

    #[test]
    fn a_program_that_hangs_asleep_is_a_time_out_by_the_cpu_clock_too() {
        hunt("exec sleep 400", "--clock cpu --time-limit 500ms").1.exits(1).prints("TLE: sh s.sh");
    }
}
