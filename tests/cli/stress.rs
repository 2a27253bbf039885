//! `stress`, among the solvers and with real child processes.

use crate::support::Folder;

#[test]
fn the_real_solvers_agree() {
    let folder = Folder::new();
    let run = folder.run("stress bomb-man --cases 3000 --seed 1").exits(0);
    run.says("3,000 cases: no disagreement")
        .says("auto (3,000), reference (")
        .says("plans replayed");
    folder
        .run("stress crafting-mines --cases 500 --size 40x30 --solver bfs,auto")
        .exits(0)
        .says("seed ")
        .says("bfs (500), auto (500)");
    folder
        .run("stress crafting-mines --exhaustive --size 3x2")
        .exits(0)
        .says("1,606 cases")
        .says("reference (1,606)")
        .says("largest case: 3x2");
    // How many cases fit into the time is up to the machine, but the run must end.
    folder.run_briefly("stress bomb-man").exits(0).never_says("a failure").says("seen by");
    assert_eq!(folder.files("."), [""; 0]);
}

#[test]
fn the_reference_plays_only_what_it_can_afford() {
    let run = Folder::new().run("stress bomb-man --cases 5 --size 20x20 --targets 8");
    run.exits(0).says("auto (5), reference (0)");
    let alone =
        Folder::new().run("stress bomb-man --cases 5 --size 20x20 --targets 8 --solver reference");
    alone.exits(2).says("too large for reference").says("no answer was checked");
}

#[test]
fn a_case_that_takes_the_whole_time_is_no_pass_and_no_failure() {
    let command = "stress bomb-man --size 20x20 --targets 20 --family open --time 200ms";
    Folder::new().run(command).exits(2).says("allow more time").never_says("a failure");
}

#[test]
fn the_summary_says_what_was_left_out() {
    let folder = Folder::with(&[("t/1.in", "Title\n1 2\nYx\n"), ("t/2.in", "1 1\nY\n")]);
    let stress = |options| folder.run(&format!("stress bomb-man {options}")).exits(0);
    stress("--from t --cases 2")
        .says("2 cases: no disagreement\n")
        .says("t/1.in:1:1: dropped a title");
    stress("--from t --cases 1").says("no disagreement, but only 1 of 2 files were tested");
    stress("--exhaustive --size 3x2 --cases 10").says("but only 10 of 1,606 grids were tested");
    stress("--solver reference --cases 99 --seed 1").says("of them were not checked");
}

#[test]
fn a_run_that_leaves_out_what_was_asked_for_does_not_pass() {
    let folder = Folder::new();
    let run = folder.run("stress crafting-mines --exhaustive --size 5x4 --time 200ms");
    run.exits(2).says("grids were tested");
    let run =
        folder.run("stress bomb-man --cases 5 --size 20x20 --targets 8 --solver auto,reference");
    run.exits(2).says("reference was not tested");
}

#[test]
fn more_cases_in_an_input_than_can_be_made_are_refused_at_once() {
    let keys = "header = '{rows} {columns}'\nrows = [1, 5]\ncolumns = [1, 5]\nfloor = '.'\n";
    let folder =
        Folder::with(&[("p.toml", &format!("{keys}cases = 4000000000\nreference = 'cat'"))]);
    for command in
        ["gen", "gen --suite --out t", "stress --exec cat", "hunt --exec cat", "bench --exec cat"]
    {
        let run = folder.run(&format!("{command} p.toml"));
        run.exits(2).says("demands 4,000,000,000 cases").says("at most 1,000,000");
    }
}

#[test]
fn a_request_that_cannot_be_met_says_why() {
    let folder = Folder::new();
    folder.run("stress bomb-man --solver bfs").exits(2).says("choose from auto, reference");
    folder.run("stress bomb-man --exhaustive --size 9x9").exits(2).says("1 to 20 cells");
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
mod programs {
    use crate::support::{Folder, Run};

    /// Stresses `script`, which finds its input in the file `$in`.
    fn stress(problem: &str, script: &str, options: &str) -> (Folder, Run) {
        let script = format!("in=input.$$; cat > $in; trap 'rm $in' EXIT; {script}");
        let folder = Folder::with(&[("s.sh", &script)]);
        let patience = if options.contains("--time-limit") { "" } else { "--time-limit 60s" };
        let command =
            format!("gridmill stress {problem} --exec 'sh s.sh' --seed 1 --shrink-time 5m");
        let run = folder.shell(&format!("{command} {patience} {options}"));
        (folder, run)
    }

    #[test]
    fn a_right_program_gets_only_contest_files_and_soon_the_extremes() {
        let script = "gridmill validate -q $in && cp $in seen.$$.in && gridmill solve -q $in";
        let (folder, run) = stress("bomb-man", script, "--cases 200");
        run.exits(0).says("sh s.sh (200)");
        let audit = folder.shell("gridmill audit seen.*").prints("200 cases in 4 files");
        assert!(!audit.stdout.contains("largest size") && !audit.stdout.contains("above 255"));
        stress("bomb-man", script, "--targets 9")
            .1
            .exits(2)
            .says("only what the contest could send");
    }

    #[test]
    fn a_wrong_answer_is_shrunk_saved_and_named() {
        let (folder, run) = stress(
            "crafting-mines",
            "gridmill solve -q $in | sed s/luck/Luck/",
            "--cases 100 --out found",
        );
        let run = run
            .exits(1)
            .prints("gets WA")
            .prints("known mistake capital-luck")
            .prints("prints 'No Luck!'");
        assert_eq!(folder.read("found/failure.in"), "1 1 0 0\nS\n");
        assert_eq!(folder.read("found/failure.ans"), "No luck!\n");

        assert!(folder.read("found/failure-1.in").len() > 10);

        let command =
            run.stdout.lines().last().unwrap().strip_prefix("to find it again: ").unwrap();
        folder.shell(command).exits(1);
        assert_eq!(folder.read("failure.in"), "1 1 0 0\nS\n");
    }

    #[test]
    fn an_unknown_mistake_gets_no_name() {
        let (folder, run) =
            stress("bomb-man", "gridmill solve -q $in | sed 's/ 7$/ 8/'", "--cases 500");
        assert!(!run.exits(1).prints("says 7").stdout.contains("known mistake"));
        assert_eq!(folder.read("failure.ans"), "Case #1: 7\n");
        assert!(folder.read("failure.in").len() < 20);
    }

    #[test]
    fn a_crash_does_not_slide_into_a_wrong_answer() {
        // The smaller inputs all get a wrong answer instead.
        let script = "[ $(wc -c < $in) -gt 30 ] && exit 3; echo wrong";
        let (folder, run) = stress("bomb-man", script, "--cases 50");
        run.exits(1).prints("gets RE: exit status 3");
        assert!((31..40).contains(&folder.read("failure.in").len()));
    }

    #[test]
    fn a_crash_does_not_slide_into_another_with_the_same_status() {
        let script = "[ $(wc -c < $in) -gt 30 ] && fault=IndexError || fault=KeyError
            printf 'Traceback (most recent call last):\\n  File \"s.py\", line 3\\n%s: 7\\n' $fault >&2; exit 1";
        let (folder, run) = stress("bomb-man", script, "--cases 50");
        assert!(!run.exits(1).prints("IndexError").stdout.contains("KeyError"));
        assert!((31..40).contains(&folder.read("failure.in").len()));
    }

    #[test]
    fn a_failure_that_does_not_repeat_is_called_that() {
        let script = "mkdir once 2>/dev/null && echo 0 0 Blocks: 99 || gridmill solve -q $in";
        let (_, run) = stress("crafting-mines", script, "--cases 1");
        run.exits(1).prints("did not repeat").prints("prints '0 0 Blocks: 99'");
    }

    #[test]
    fn the_third_input_has_the_largest_size() {
        let (_, run) = stress("crafting-mines", "gridmill solve -q $in", "--cases 3");
        run.exits(0).says("largest case: 1000x1000\n");
        let (_, run) = stress("crafting-mines", "gridmill solve -q $in", "--cases 2");
        run.exits(0).says("of a possible 1000x1000");
    }

    #[test]
    fn a_given_input_is_shrunk_and_left_as_it_is() {
        let large = "2\n1 1\nY\n3 4\n..x.\n.#..\nY..x\n";
        let script = "gridmill solve -q | sed 's/2: [1-9].*/2: 0/'";
        let folder = Folder::with(&[("failure.in", large), ("s.sh", script)]);
        let command =
            "gridmill stress bomb-man --exec 'sh s.sh' --time-limit 60s --shrink-time 5m --from";
        let run =
            folder.shell(&format!("{command} failure.in")).exits(1).prints("saved as failure-2.in");
        run.prints("--from failure.in");
        assert_eq!(folder.read("failure.in"), large);
        assert_eq!(folder.read("failure-2.ans"), "Case #1: 0\nCase #2: 2\n");

        folder.write("bad.in", "1\n1 2\nY?\n");
        folder.shell(&format!("{command} bad.in")).exits(2).says("bad.in:3:2");
    }

    #[test]
    fn a_program_gets_one_map_at_a_time_also_while_a_crash_is_shrunk() {
        let maps = "1 1 0 0\nS\n2 1 0 0\nS*\n";
        let script = "map=$(cat); [ $(echo \"$map\" | grep -c S) = 1 ] || exit 3
            case $map in *'*'*) exit 3; esac; echo No luck!";
        let folder = Folder::with(&[("two.in", maps), ("s.sh", script)]);
        folder.run("stress crafting-mines --from two.in --exec 'sh s.sh' --time-limit 1m").exits(1);
        assert!(folder.read("failure.ans").ends_with("Blocks: 1\n"));
        assert_eq!(folder.read("failure.in").matches('S').count(), 1);
    }

    #[test]
    fn a_time_out_is_shrunk() {
        let script = "grep -q '[*]' $in && exec sleep 100; echo No luck!";
        let (folder, run) = stress(
            "crafting-mines",
            script,
            "--family open --size 2x2 --targets 1 --time-limit 500ms",
        );
        run.exits(1).prints("gets TLE");
        assert!(folder.read("failure.ans").ends_with("Blocks: 1\n"));
    }

    #[test]
    fn state_left_over_from_an_earlier_case_is_caught() {
        // After an impossible case it finds every case impossible.
        let script = "gridmill solve -q $in | while read -r a b c; do [ $c = -1 ] && stuck=$c; echo $a $b ${stuck:-$c}; done";
        let (folder, run) = stress("bomb-man", script, "--cases 200");
        run.exits(1).prints("This is case 2");
        assert_eq!(folder.read("failure.ans"), "Case #1: -1\nCase #2: 0\n");
    }

    #[test]
    fn a_failure_is_reported_even_if_it_cannot_be_saved() {
        let (_, run) = stress("bomb-man", "touch taken", "--cases 1 --out taken/below");
        run.exits(2).prints("gets WA").says("cannot write");
    }
}
