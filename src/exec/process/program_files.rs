//! Finds the files that a command names. A run records their fingerprints, so that results from
//! before and after a rebuild are never mixed, and it refuses to write over them.

use std::path::PathBuf;

use super::Program;

impl Program {
    /// The existing files that the command names, each once, starting with the executable.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let arguments: Vec<&str> = self.arguments.iter().filter_map(|word| word.to_str()).collect();
        let mut named: Vec<PathBuf> = self.locate(&self.name).into_iter().collect();
        for (index, &word) in arguments.iter().enumerate() {
            named.push(word.into());
            named.extend(word.split_once('=').map(|(_option, value)| value.into()));
            match index.checked_sub(1).map(|previous| arguments[previous]) {
                Some("-c") => named.extend(paths_in_script(word)),
                Some("-m") => named.push(module_file(word, "py")),
                _ => {}
            }
        }
        if self.is_jvm() {
            named.extend(class_files(&arguments));
        }
        let mut files = Vec::new();
        for path in named.iter().map(|path| self.resolve(path)) {
            if path.is_file() && !path.starts_with("/dev") && !files.contains(&path) {
                files.push(path);
            }
        }
        files
    }
}

/// The words of the script in `sh -c SCRIPT`, except for the files that it redirects output to.
fn paths_in_script(script: &str) -> Vec<PathBuf> {
    let words = shlex::split(&script.replace([';', '|', '&', '<', '(', ')'], " "));
    let words = words.unwrap_or_default();
    let is_written = |index: usize| index > 0 && words[index - 1].ends_with('>');
    (0..words.len())
        .filter(|&index| !is_written(index))
        .map(|index| (&words[index]).into())
        .collect()
}

/// `java -cp build Main` names `build/Main.class`, and any archive on its class path.
fn class_files(arguments: &[&str]) -> Vec<PathBuf> {
    let option =
        arguments.windows(2).find(|pair| matches!(pair[0], "-cp" | "-classpath" | "--class-path"));
    let mut files = Vec::new();
    for entry in std::env::split_paths(option.map_or("", |pair| pair[1])) {
        files.extend(arguments.iter().map(|word| entry.join(module_file(word, "class"))));
        files.push(entry);
    }
    files
}

/// `a.b` with the extension `py` is `a/b.py`.
fn module_file(dotted_name: &str, extension: &str) -> PathBuf {
    format!("{}.{extension}", dotted_name.replace('.', "/")).into()
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn finds_the_files_of_common_commands() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("build")).unwrap();
        for name in ["sol", "sol.py", "log", "Main.class", "build/Main.class", "lib.jar"] {
            fs::write(folder.path().join(name), "").unwrap();
        }
        let files = |line: &str| -> Vec<String> {
            let files = line.parse::<Program>().unwrap().in_folder(folder.path()).files();
            let inside = files.iter().filter_map(|file| file.strip_prefix(folder.path()).ok());
            inside.map(|file| file.display().to_string()).collect()
        };
        assert_eq!(files("./sol --table=sol.py sol missing build"), ["sol", "sol.py"]);
        assert_eq!(files("python3 -m sol"), ["sol", "sol.py"]);
        assert_eq!(files("sh -c 'echo >> log; ./sol|cat 2>log'"), ["sol"]);
        assert_eq!(files("java -Xss64m Main"), ["Main.class"]);
        assert_eq!(files("java -cp build:lib.jar Main"), ["build/Main.class", "lib.jar"]);
    }

    #[test]
    fn includes_an_executable_from_the_path() {
        assert!("sh".parse::<Program>().unwrap().files()[0].ends_with("sh"));
    }
}
