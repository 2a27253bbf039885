//! What contest Java needs besides a compiler: its class names, and the options of its JVM.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use memchr::memmem;

use crate::support::files::files_below;

/// A JVM takes the encoding of file names and the form of numbers from the locale. In this one it
/// can open any path, and prints a decimal point.
pub(super) const LOCALE: &str = "C.UTF-8";

/// The heap may take the whole memory limit, as in contests. A JVM may use this much more, for its
/// own code and its stacks.
pub(super) const MEMORY_BESIDE_HEAP: u64 = 128 << 20;

/// A JVM does not start with less.
const MIN_HEAP_MIB: u64 = 4;

/// The command that starts a JVM, up to the name of what it runs.
pub(super) fn command(memory_limit: u64) -> impl Iterator<Item = OsString> {
    let options = [
        "java",
        "-DONLINE_JUDGE=true",
        "-Dfile.encoding=UTF-8",
        "-XX:+UseSerialGC",
        // One array must fit into the old generation, which by default is two thirds of the heap.
        "-XX:NewRatio=7",
        // Otherwise each run writes a file in /tmp.
        "-XX:-UsePerfData",
        "-Xss64m",
    ];
    let heap = format!("-Xmx{}m", (memory_limit >> 20).max(MIN_HEAP_MIB));
    options.into_iter().map(OsString::from).chain([heap.into()])
}

/// `javac` refuses the byte-order mark that some editors write. This replaces each of `sources` that
/// has one by a copy without it, below `folder`.
pub(super) fn drop_byte_order_marks(sources: &mut [PathBuf], folder: &Path) -> io::Result<()> {
    for (index, source) in sources.iter_mut().enumerate() {
        if let Some(text) = fs::read(&source)?.strip_prefix("\u{feff}".as_bytes()) {
            let own_folder = folder.join(index.to_string());
            fs::create_dir(&own_folder)?;
            *source = own_folder.join(source.file_name().unwrap_or_default());
            fs::write(&source, text)?;
        }
    }
    Ok(())
}

/// `javac` wants a public class to be in a file of the same name, and online judges do not. This
/// replaces each of `sources` that javac has `said` so of by a well-named copy in `folder`, and
/// returns whether there was any.
pub(super) fn rename_after_class(
    sources: &mut [PathBuf],
    said: &[u8],
    folder: &Path,
) -> io::Result<bool> {
    let mut has_renamed = false;
    for line in String::from_utf8_lossy(said).lines() {
        let Some((place, name)) = line.split_once(" should be declared in a file named ") else {
            continue;
        };
        let is_at = |source: &&mut PathBuf| place.starts_with(&format!("{}:", source.display()));
        if let Some(source) = sources.iter_mut().find(is_at) {
            let copy = folder.join(name);
            fs::copy(&source, &copy)?;
            *source = copy;
            has_renamed = true;
        }
    }
    Ok(has_renamed)
}

/// The arguments that start the archive in `out` at `class`, or else at its own choice.
pub(super) fn start_of_jar(out: &Path, class: Option<&str>) -> Vec<OsString> {
    let jar = out.join("program.jar").into();
    match class {
        None | Some("") => vec!["-jar".into(), jar],
        Some(class) => vec!["-cp".into(), jar, class.into()],
    }
}

/// The class in `out` that has a `main` method. Of several it is the `stated` one, or else `Main`,
/// or else the one that is named after `source`. The error says why there is no choice.
pub(super) fn main_class(
    out: &Path,
    source: &Path,
    stated: Option<&str>,
) -> Result<String, String> {
    if let Some(class) = stated {
        let exists = out.join(class.replace('.', "/") + ".class").is_file();
        let missing = || format!("has no class {class}, which is its entry point");
        return exists.then(|| class.to_owned()).ok_or_else(missing);
    }
    let mut classes = Vec::new();
    for path in files_below(out) {
        let code = fs::read(&path).unwrap_or_default();
        // A class file holds the names and types of its methods, each after its length.
        let signs = ["\0\x04main", "([Ljava/lang/String;)V"];
        if signs.iter().all(|sign| memmem::find(&code, sign.as_bytes()).is_some()) {
            let name = path.strip_prefix(out).unwrap_or(&path).with_extension("");
            classes.push(name.to_string_lossy().replace('/', "."));
        }
    }
    // An inner class shows the same signs if it only calls `main`.
    if classes.iter().any(|class| !class.contains('$')) {
        classes.retain(|class| !class.contains('$'));
    }
    let stem = source.file_stem().unwrap_or_default().to_string_lossy();
    let named = |name: &str| classes.iter().find(|class| class.rsplit('.').next() == Some(name));
    match (named("Main").or_else(|| named(&stem)), &classes[..]) {
        (Some(class), _) | (None, [class]) => Ok(class.clone()),
        // Since Java 25, `main` needs neither arguments nor a class around it.
        (None, []) => ["Main", &stem]
            .into_iter()
            .map(|name| (name, fs::read(out.join(format!("{name}.class"))).unwrap_or_default()))
            .find(|(_, code)| memmem::find(code, b"\0\x04main").is_some())
            .map(|(name, _)| name.to_owned())
            .ok_or_else(|| "has no class with a main method".to_owned()),
        (None, _) => Err(format!(
            "has a main method in each of {}; call the class that it starts at Main",
            classes.join(", ")
        )),
    }
}
