//! `hunt`, on solvers and on real child processes.

use crate::support::Folder;

#[test]
fn the_slowest_input_is_valid_has_the_shape_and_its_answer() {
    let folder = Folder::new();
    let options = "--size 6x5..9x9 --targets 2..3 --time-limit 1m --out slow";
    let command = format!("hunt bomb-man --solver dijkstra --against auto {options}");
    let run = folder.run_briefly(&command);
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
    fn a_hunt_that_ends_in_an_error_saves_the_slowest_input_so_far() {
        let generator = "[ $(ls | grep -c made) -ge 2 ] && exit 7; touch made.$1; echo $1";
        let folder = Folder::with(&[("g.sh", generator)]);
        let run =
            folder.run("hunt --generator 'sh g.sh' --exec cat --time-limit 1m --time 4m -j 1");
        run.exits(2).says("exit status 7").prints("saved as slowest.in");
    }

    #[test]
    fn a_run_that_only_just_breaks_the_limit_does_not_end_the_hunt() {
        // It counts until it has used 0.6 s of CPU time, however busy the machine is.
        let burn = "used=0m0.0; while case $used in 0m0.[0-5]*) ;; *) false; esac; do
            n=0; while [ $n -lt 3000 ]; do n=$((n + 1)); done; times > used; read used _ < used
            done";
        let script = format!("[ $run -ge 4 ] && kill -INT $(cat job) && exec sleep 400; {burn}");
        let (_, run) = hunt(&script, "--clock cpu --time-limit 590ms");
        // A slow program is not measured twice while other families wait for their turn.
        run.exits(-1).prints("slowest: ").says("by too little").says("4 from the families");
    }

    #[test]
    fn a_program_that_hangs_asleep_is_a_time_out_by_the_cpu_clock_too() {
        // Waiting out a sleep takes seconds, so the two runs that confirm it are busy instead.
        let script = "[ $run = 1 ] && exec sleep 400; while :; do :; done";
        let (folder, run) = hunt(script, "--clock cpu --time-limit 200ms");
        run.exits(1).prints("TLE: sh s.sh");
        assert_eq!(folder.read("runs").lines().count(), 3);
    }
}
