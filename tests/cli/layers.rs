//! The folders of the source are layers: each imports only from those before it.

use std::fs;

use crate::support::checkout;

const LAYERS: [&str; 13] = [
    "support",
    "grid",
    "generators",
    "problem",
    "input",
    "exec",
    "results",
    "draw",
    "task",
    "testgen",
    "search",
    "cli",
    "commands",
];

/// The first name of each `crate::` path in `source`, outside its tests and comments.
fn imports(source: &str) -> Vec<String> {
    let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
    let paths = lines.flat_map(|line| line.split("crate::").skip(1));
    paths.map(|path| path.chars().take_while(|c| c.is_alphanumeric()).collect()).collect()
}

#[test]
fn imports_run_one_way() {
    let mut checked = 0;
    for (rank, layer) in LAYERS.into_iter().enumerate() {
        let folder = if layer == "generators" { layer.into() } else { format!("src/{layer}") };
        for entry in walkdir::WalkDir::new(checkout(&folder)) {
            let path = entry.unwrap().into_path();
            let is_test = ["tests", "tests.rs", "conformance.rs"]
                .iter()
                .any(|name| path.ends_with(name) || path.parent().unwrap().ends_with(name));
            if is_test || path.extension().is_none_or(|extension| extension != "rs") {
                continue;
            }
            for import in imports(&fs::read_to_string(&path).unwrap()) {
                assert!(
                    LAYERS[..=rank].contains(&import.as_str()),
                    "{} imports crate::{import}, which is not a layer before {layer}",
                    path.display()
                );
                checked += 1;
            }
        }
    }
    assert!(checked > 100);
}

#[test]
fn every_folder_of_the_source_is_a_layer() {
    for entry in fs::read_dir(checkout("src")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        assert!(["lib.rs", "main.rs"].iter().chain(&LAYERS).any(|known| *known == name), "{name}");
    }
}
