//! The folders of the source are layers: each imports only from those before it. Within a
//! folder, no modules import each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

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

/// The source files at or below `path`, other than tests.
fn sources(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_test = |entry: &walkdir::DirEntry| {
        ["tests", "tests.rs", "conformance.rs"].iter().any(|name| entry.file_name() == *name)
    };
    let entries = walkdir::WalkDir::new(path).into_iter().filter_entry(move |it| !is_test(it));
    let paths = entries.map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
}

/// The text of `file`, without its tests and comments.
fn code(file: &Path) -> String {
    let source = fs::read_to_string(file).unwrap();
    let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    code.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("//")).collect()
}

/// The name that follows each `prefix` in `code`, or all the names in braces there.
fn names_after<'a>(prefix: &str, code: &'a str) -> Vec<&'a str> {
    let ends_name = |letter: char| !letter.is_alphanumeric() && letter != '_';
    let mut names = Vec::new();
    for (start, _) in code.match_indices(prefix) {
        let rest = &code[start + prefix.len()..];
        match rest.strip_prefix('{') {
            _ if code[..start].ends_with(':') => {}
            Some(list) => names.extend(list.split(';').next().unwrap().split(ends_name)),
            None => names.extend(rest.split(ends_name).next()),
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

#[test]
fn imports_run_one_way() {
    let mut checked = 0;
    for (rank, layer) in LAYERS.into_iter().enumerate() {
        let folder = if layer == "generators" { layer.into() } else { format!("src/{layer}") };
        for path in sources(&checkout(&folder)) {
            for import in names_after("crate::", &code(&path)) {
                assert!(
                    LAYERS[..=rank].contains(&import),
                    "{} imports crate::{import}, which is not a layer before {layer}",
                    path.display()
                );
                checked += 1;
            }
        }
    }
    assert!(checked > 100);
}

/// For each module in `folder`, the others there that it imports, be it through `mod.rs`.
fn imports_within(folder: &Path) -> BTreeMap<String, BTreeSet<String>> {
    let own_file = folder.join("mod.rs");
    let own_code = code(&own_file);
    let mut module_of = BTreeMap::new();
    for module in names_after("mod ", &own_code) {
        module_of.insert(module, module);
        let exported = names_after(&format!("use {module}::"), &own_code);
        module_of.extend(exported.into_iter().map(|name| (name, module)));
    }
    let from_root = folder.strip_prefix(checkout("src")).unwrap().iter();
    let absolute =
        from_root.fold("crate::".to_owned(), |path, it| path + it.to_str().unwrap() + "::");

    let mut imports: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for file in sources(folder).filter(|file| *file != own_file) {
        let below = file.strip_prefix(folder).unwrap();
        let module = below.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        let relative = "super::".repeat(below.iter().filter(|&part| part != "mod.rs").count());
        let code = code(&file);
        let names = [names_after(&absolute, &code), names_after(&relative, &code)].concat();
        let others =
            names.iter().filter_map(|name| module_of.get(name)).filter(|&&it| it != module);
        imports.entry(module.to_owned()).or_default().extend(others.map(|&it| it.to_owned()));
    }
    imports
}

#[test]
fn the_modules_of_a_folder_form_no_circle() {
    let mut checked = 0;
    for own_file in sources(&checkout("src")).filter(|file| file.ends_with("mod.rs")) {
        let folder = own_file.parent().unwrap();
        let mut left = imports_within(folder);
        checked += left.values().flatten().count();
        // A module in a circle both imports and is imported. Take away all others, one by one.
        while let Some(module) = left.keys().find(|&module| {
            !left[module].iter().any(|import| left.contains_key(import))
                || !left.values().any(|imports| imports.contains(module))
        }) {
            left.remove(&module.clone());
        }
        assert!(left.is_empty(), "{} has a circle among {:?}", folder.display(), left.keys());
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
