//! Help, completions, man pages, and the examples in the README and the docs.

use std::fs;

use crate::support::{Folder, checkout};

#[test]
fn every_command_has_an_example_a_man_page_and_completions() {
    let folder = Folder::new();
    let help = folder.run("--help").exits(0).prints("Examples:").stdout;
    let listed = help.lines().take_while(|&line| line != "Options:");
    let commands: Vec<_> =
        listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
    assert!(commands.len() >= 16);

    folder.run("man --out pages").exits(0);
    let completions = ["bash", "zsh", "fish"]
        .map(|shell| folder.run(&format!("completions {shell}")).exits(0).stdout);
    for command in commands.into_iter().filter(|&command| !command.is_empty() && command != "help")
    {
        folder
            .run(&format!("{command} --help"))
            .exits(0)
            .prints(&format!("Examples:\n  gridmill {command}"));
        assert!(folder.read(&format!("pages/gridmill-{command}.1")).contains(".SH OPTIONS"));
        assert!(completions.iter().all(|script| script.contains(command)));
    }
    folder.run("man").exits(0).prints(".TH gridmill 1");
}

/// The contents of the fenced blocks of `page` that are in `language`.
fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

fn pages() -> Vec<(std::path::PathBuf, String)> {
    let docs = fs::read_dir(checkout("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs
        .filter(|path| path.extension().is_some_and(|found| found == "md"))
        .chain([checkout("README.md")]);
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The pages that have a test of their own, which also looks at the files that they leave.
const WALK_THROUGHS: [&str; 2] = ["docs/stress.md", "docs/own-problems.md"];

/// Runs each line of a page's `sh` blocks, in order, beside copies of the samples and examples. A
/// line exits 0 unless it ends in `# exits 1`. `after_each` gets each line and what it printed.
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn run_examples(page: &str, mut after_each: impl FnMut(&str, &str, &Folder)) {
    let folder = Folder::with_samples();
    folder
        .shell(&format!(
            "cp -R {} .",
            shlex::try_quote(checkout("examples").to_str().unwrap()).unwrap()
        ))
        .exits(0);
    let script = blocks(page, "sh").collect::<String>().replace("\\\n", "");
    for line in script.lines() {
        let line = line.replacen("cargo run --release --", "gridmill", 1);
        if ["gridmill ", "cp "].iter().any(|start| line.starts_with(start)) {
            let run = folder.shell(&line);
            let status = i32::from(line.ends_with("# exits 1"));
            assert_eq!(run.status, status, "{line}\n{}", run.stderr);
            after_each(&line, &(run.stdout + &run.stderr), &folder);
        }
    }
}

#[test]
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn the_examples_in_the_manual_work() {
    let mut count = 0;
    for (path, page) in pages() {
        if !WALK_THROUGHS.iter().any(|name| path.ends_with(name)) {
            run_examples(&page, |_, _, _| count += 1);
        }
    }
    assert!(count > 20);
}

#[test]
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn the_walk_from_submissions_ends_in_a_small_test_and_a_time_out() {
    let mut steps = Vec::new();
    run_examples(
        &fs::read_to_string(checkout(WALK_THROUGHS[0])).unwrap(),
        |line, printed, folder| {
            if line.starts_with("gridmill judge tests ") {
                steps.push(printed.contains("gridmill stress crafting-mines --from tests/"));
            } else if line.contains("--from tests") {
                steps.push(
                    printed.contains("ties-first-found") && folder.read("failure.in").len() < 100,
                );
            } else if line.contains("slowest.in") {
                steps.push(printed.contains("TLE: slowest.in"));
            }
        },
    );
    assert_eq!(steps, [true; 3]);
}

#[test]
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn both_example_problems_end_in_a_small_failure() {
    let page = fs::read_to_string(checkout(WALK_THROUGHS[1])).unwrap();
    let mut lengths = Vec::new();
    run_examples(&page, |line, printed, folder| {
        if line.starts_with("gridmill stress") && line.ends_with("# exits 1") {
            assert!(printed.contains("gets WA"), "{printed}");
            lengths.push(folder.read("failure.in").len());
        }
    });
    assert!(lengths.len() == 2 && lengths.iter().all(|&length| length < 100), "{lengths:?}");
    let shown = blocks(&page, "toml").next().unwrap();
    assert!(fs::read_to_string(checkout("examples/ghost/ghost.toml")).unwrap().ends_with(shown));
}

#[test]
fn the_links_in_the_manual_lead_somewhere() {
    for (path, page) in pages() {
        for link in page.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            assert!(
                link.contains("://") || path.parent().unwrap().join(link).exists(),
                "{}: {link}",
                path.display()
            );
        }
    }
}

#[test]
fn zsh_completes_options_after_a_path() {
    let script = Folder::new().run("completions zsh").exits(0).prints("'*:paths").stdout;
    assert!(!script.contains("'*::"));
}

#[test]
fn a_time_is_never_taken_for_months() {
    for time in ["2M", "'1M 30s'"] {
        let run = Folder::new().run(&format!("judge - --exec cat --time-limit {time}"));
        run.exits(2).says("write 2m for minutes");
    }
}

#[test]
fn list_names_the_same_solvers_as_text_and_as_json() {
    let folder = Folder::new();
    let json = folder.run("list crafting-mines --json").exits(0).json();
    let text = folder.run("list crafting-mines").exits(0).stdout;
    let solvers = json["problems"][0]["solvers"].as_array().unwrap();
    assert_eq!(solvers[0]["name"], "auto");
    assert!(solvers.iter().all(|solver| text.contains(solver["about"].as_str().unwrap())));
}
