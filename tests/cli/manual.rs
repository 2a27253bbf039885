//! Help, completions, man pages, and the examples in the README and the docs.

use std::fs;

use crate::support::{Folder, checkout};

#[test]
fn every_command_has_an_example_a_man_page_and_completions() {
    let folder = Folder::new();
    let help = folder.run("--help").exits(0).prints("Examples:").stdout;
    let listed = help
        .lines()
        .skip_while(|&line| line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands: Vec<_> =
        listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
    assert!(commands.len() >= 13);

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

/// Runs each `gridmill` line of a page's `sh` blocks, in order, beside the samples and examples.
/// A line exits 0 unless it ends in `# exits 1`.
#[test]
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn the_examples_in_the_manual_work() {
    let mut count = 0;
    for (path, page) in pages() {
        let folder = Folder::with_samples();
        if page.contains("rustc ") {
            folder.write(
                "examples/first_found.rs",
                fs::read(checkout("examples/first_found.rs")).unwrap(),
            );
        }
        for line in blocks(&page, "sh").flat_map(str::lines) {
            let line = line.replacen("cargo run --release --", "gridmill", 1);
            if line.starts_with("gridmill ") || line.starts_with("rustc ") {
                let run = folder.shell(&line);
                let status = i32::from(line.ends_with("# exits 1"));
                assert_eq!(run.status, status, "{}: {line}\n{}", path.display(), run.stderr);
                count += 1;
            }
        }
    }
    assert!(count > 20);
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
