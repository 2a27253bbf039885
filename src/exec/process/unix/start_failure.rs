//! Says why a program cannot be started, and what to do about it.
//!
//! The system's own error often misleads. It is "No such file or directory" for a script whose
//! interpreter is missing, and "Permission denied" for a source file in a language that gridmill
//! does not build.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Error, Result, anyhow};

use crate::exec::program::{Program, head, is_executable};

/// By extension, how to run a source file. `{}` stands for its name.
const SOURCE_FILES: [(&[&str], &str); 7] = [
    (&["c", "cpp", "cc", "rs", "go", "java", "kt", "cs", "hs", "py", "js"], "give {}"),
    (&["pas", "scala", "ml", "swift"], "compile it, then give the result"),
    (&["class"], "give 'java -cp FOLDER CLASS'"),
    (&["jar"], "give 'java -jar {}'"),
    (&["rb"], "give 'ruby {}'"),
    (&["pl"], "give 'perl {}'"),
    (&["sh"], "give 'sh {}'"),
];

/// Fails if it is clear without trying that `program` cannot be started.
pub(super) fn check(program: &Program) -> Result<()> {
    obstacle(program).map_or(Ok(()), |cause| Err(cannot_start(program, &cause)))
}

/// The error for a start that the system refused with `os_error` and its `message`.
pub(super) fn explain(program: &Program, os_error: Option<i32>, message: String) -> Error {
    let path = program.resolve(program.locate(&program.name).unwrap_or_default());
    let cause = obstacle(program).unwrap_or_else(|| match os_error {
        Some(libc::ENOEXEC) => unknown_format(&program.name, &head(&path)),
        Some(libc::ENOENT) => {
            "it exists, but the loader that it needs does not; compile it on this machine".into()
        }
        _ => message,
    });
    cannot_start(program, &cause)
}

fn cannot_start(program: &Program, cause: &str) -> Error {
    anyhow!("cannot start `{}`: {cause}", program.name)
}

fn obstacle(program: &Program) -> Option<String> {
    let name = &program.name;
    let path = program.locate(name).map(|path| program.resolve(path));
    let Some(path) = path.filter(|path| !matches!(path.try_exists(), Ok(false))) else {
        return Some(not_found(program));
    };
    if path.is_dir() {
        return Some("it is a folder, not a program".into());
    }
    if is_executable(&path) {
        return bad_interpreter(program, &head(&path));
    }
    let mode = path.metadata().ok().filter(|found| found.is_file())?.permissions().mode();
    Some(match source_advice(name) {
        Some(advice) if !head(&path).starts_with(b"#!") => advice,
        _ if mode & 0o111 == 0 => format!("it is not executable; run chmod +x {name}"),
        _ => "you may not execute it, or its file system is mounted with noexec".into(),
    })
}

fn not_found(program: &Program) -> String {
    let name = &program.name;
    let is_file = |path: &str| program.resolve(path).is_file();
    let mut sources = SOURCE_FILES.iter().flat_map(|(extensions, _)| *extensions);
    if is_file(name) {
        let path = format!("./{name}");
        source_advice(name)
            .filter(|_| !is_executable(&program.resolve(name)))
            .unwrap_or(format!("it is not in PATH; for the file in this folder, write {path}"))
    } else if is_file(program.typed()) {
        format!("the command is split into words; put quotes inside it: \"'{program}'\"")
    } else if name.starts_with('~') || name.contains(['$', '=']) {
        "there is no such file, and no shell expands the command; for that, use sh -c '...'".into()
    } else if let Some(extension) = sources.find(|end| is_file(&format!("{name}.{end}"))) {
        let source = format!("{name}.{extension}");
        let advice = how_to_run(&source).unwrap_or_default();
        format!("there is no such file, but there is {source}; {advice}")
    } else if name.contains('/') || source_advice(name).is_some() {
        let place = program.resolve(name);
        match program.folder.is_empty() {
            true => "there is no such file".into(),
            false => format!("there is no file {}", place.display()),
        }
    } else {
        format!("not found in PATH (for a file in this folder, write ./{name})")
    }
}

/// What is wrong with the `#!` line of a file that starts with `head`, if it has one.
fn bad_interpreter(program: &Program, head: &[u8]) -> Option<String> {
    let line =
        str::from_utf8(head.strip_prefix(b"#!")?.split(|&byte| byte == b'\n').next()?).ok()?;
    let mut words = line.split([' ', '\t']).filter(|word| !word.is_empty());
    let first = words.next()?;
    // `env` itself would start, and its failure would then look like a crash of the program.
    let (interpreter, path) = match words.next() {
        Some(name) if first.ends_with("/env") && !name.starts_with('-') && !name.contains('=') => {
            (name, program.locate(name))
        }
        _ => (first, Some(first.into())),
    };
    // After an option, the carriage return reaches the interpreter, and only these overlook it.
    let is_harmless = ["perl", "ruby", "env -S"].iter().any(|tolerant| line.contains(tolerant));
    let has_crlf = interpreter.ends_with('\r') || line.ends_with('\r') && !is_harmless;
    if !has_crlf && path.is_some_and(|path| program.resolve(path).exists()) {
        return None;
    }
    let name = &program.name;
    Some(match has_crlf {
        true => format!(
            "its #! line ends in a carriage return, because the file has Windows (CRLF) line \
             ends; convert it with dos2unix {name}"
        ),
        false => format!(
            "its #! line names the interpreter {interpreter}, which is not installed; correct \
             the line, or put an interpreter before {name}"
        ),
    })
}

/// The cause for an executable file that the system does not recognise as a program.
fn unknown_format(name: &str, head: &[u8]) -> String {
    if head.starts_with("\u{feff}#!".as_bytes()) {
        "a byte-order mark comes before its #! line; save it as UTF-8 without one".into()
    } else if let Some(advice) = source_advice(name) {
        advice
    } else if head.is_empty() {
        "the file is empty".into()
    } else if head.contains(&0) {
        "it was not built for this system; compile it on this machine".into()
    } else {
        "it is text without a #! line; add one, or put its interpreter before it".into()
    }
}

fn source_advice(name: &str) -> Option<String> {
    let is_compiled = name.ends_with(".class") || name.ends_with(".jar");
    let kind = if is_compiled { "code for a JVM" } else { "a source file" };
    Some(format!("it is {kind}, not an executable; {}", how_to_run(name)?))
}

fn how_to_run(name: &str) -> Option<String> {
    let extension = Path::new(name).extension()?.to_str()?;
    let (_, advice) = SOURCE_FILES.iter().find(|(known, _)| known.contains(&extension))?;
    Some(advice.replace("{}", name))
}
