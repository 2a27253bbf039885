//! The files of a package, whether it is a folder or lies in an archive.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::exec::process::ScratchFolder;
use crate::exec::{COMPILE_TIME, Program};
use crate::input::corpus::{Input, PackageRoot};
use crate::support::files::is_litter;
use crate::support::units::bytes;
use crate::task::rule_file::{MAX_RULE_BYTES, read_rules};

/// No file of a program is larger, so that a small archive cannot fill the memory.
const MAX_FILE_BYTES: usize = 64 << 20;

pub(super) struct Contents {
    root: PathBuf,
    /// By their paths within the package.
    files: BTreeMap<PathBuf, Input>,
    /// Where the programs are copied to if they cannot be built in place.
    pub(super) scratch: Option<ScratchFolder>,
    /// The files on the disk that [`Self::text`] has read.
    pub(super) files_read: Vec<PathBuf>,
    pub(super) compile_time: Duration,
    /// What `{{name}}` stands for in the package's files, by its name.
    pub(super) constants: BTreeMap<String, String>,
}

impl Contents {
    pub(super) fn list(root: &PackageRoot) -> Result<Self> {
        let files = root.files().with_context(|| format!("cannot read {}", root.path.display()))?;
        Ok(Self {
            root: root.path.clone(),
            files,
            scratch: None,
            files_read: Vec::new(),
            compile_time: COMPILE_TIME,
            constants: BTreeMap::new(),
        })
    }

    /// The paths of the files at or below `place`.
    pub(super) fn below<'a>(
        &'a self,
        place: &'a (impl AsRef<Path> + ?Sized),
    ) -> impl Iterator<Item = &'a PathBuf> {
        let place = place.as_ref();
        self.files
            .range(place.to_owned()..)
            .map(|(path, _)| path)
            .take_while(move |path| path.starts_with(place))
    }

    pub(super) fn has(&self, place: impl AsRef<Path>) -> bool {
        self.below(&place).any(|path| !is_hidden(path))
    }

    /// The files and folders directly in `folder`.
    pub(super) fn entries(&self, folder: impl AsRef<Path>) -> BTreeSet<PathBuf> {
        let paths = self.below(&folder).filter(|path| !is_hidden(path));
        paths
            .filter_map(|path| path.ancestors().find(|it| it.parent() == Some(folder.as_ref())))
            .map(Path::to_owned)
            .collect()
    }

    /// The file at `place`, which [`Self::below`] has given.
    pub(super) fn file(&self, place: &Path) -> &Input {
        &self.files[place]
    }

    /// The size of the file or folder at `place`.
    pub(super) fn size(&self, place: &Path) -> u64 {
        self.below(place).filter_map(|path| self.files[path].size()).sum()
    }

    /// The rest of the first line that holds `mark`, in any letter case, in the file or folder at
    /// `place`.
    pub(super) fn text_after(&self, mark: &str, place: &Path) -> Option<String> {
        self.below(place).find_map(|path| {
            // A file that cannot be read is reported when it is built.
            let text = read(&self.files[path]).ok()?.to_ascii_uppercase();
            let start = memchr::memmem::find(&text, mark.as_bytes())? + mark.len();
            String::from_utf8_lossy(&text[start..]).lines().next().map(str::to_owned)
        })
    }

    /// The name of the file at `place` in messages.
    pub(super) fn name(&self, place: impl AsRef<Path>) -> String {
        self.root.join(place).display().to_string()
    }

    /// The text of the file at `place`, if there is one.
    pub(super) fn text(&mut self, place: impl AsRef<Path>) -> Result<Option<String>> {
        let Some(file) = self.files.get(place.as_ref()) else { return Ok(None) };
        let text = read_rules(&file.name(), file.open())?;
        // The files of an archive are all one file on the disk.
        if self.files_read.last().is_none_or(|last| last != file.file()) {
            self.files_read.push(file.file().to_owned());
        }
        self.with_constants(file, &text, MAX_RULE_BYTES).map(Some)
    }

    /// The file or folder at `place` as a program called `label`.
    pub(super) fn program(&mut self, label: &Path, place: &Path) -> Result<Program> {
        // It may include any file of the top folder that it lies in.
        let support: &PathBuf = &place.iter().take(1).collect();
        let scratch = match &mut self.scratch {
            Some(scratch) => scratch,
            none => none.insert(ScratchFolder::new().context("cannot make a temporary folder")?),
        }
        .path()
        .to_owned();
        let copy = scratch.join("package");
        let work = scratch.join("work");
        fs::create_dir_all(&work)?;
        let is_in_place = self.root.is_dir() && self.constants.is_empty();
        if !is_in_place && !copy.join(support).exists() {
            self.below(support).try_for_each(|path| self.copy(path, &copy.join(path)))?;
        }
        let path = std::path::absolute(if is_in_place { &self.root } else { &copy }.join(place))?;
        let label = label.to_string_lossy().into_owned();
        Ok(Program::of_package(label, &path, self.compile_time).in_folder(&work))
    }

    fn copy(&self, place: &Path, to: &Path) -> Result<()> {
        let file = &self.files[place];
        let contents = match String::from_utf8(read(file)?) {
            Ok(text) => self.with_constants(file, &text, MAX_FILE_BYTES)?.into_bytes(),
            Err(other) => other.into_bytes(),
        };
        to.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(to, &contents).with_context(|| format!("cannot unpack {}", file.name()))?;
        // A zip need not say which of its files are executable.
        #[cfg(unix)]
        if contents.starts_with(b"#!") {
            fs::set_permissions(to, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        }
        Ok(())
    }

    /// The `text` of `file` with each `{{name}}` filled in, which may make it up to `limit` bytes.
    fn with_constants(&self, file: &Input, text: &str, limit: usize) -> Result<String> {
        let mut whole = String::new();
        for piece in text.split_inclusive("}}") {
            let constant = piece.strip_suffix("}}").and_then(|piece| piece.rsplit_once("{{"));
            match constant.and_then(|(before, name)| Some((before, self.constants.get(name)?))) {
                Some((before, value)) => whole.extend([before, value]),
                None => whole.push_str(piece),
            }
            ensure!(
                whole.len() <= limit.max(text.len()),
                "with its constants filled in, {} is larger than gridmill's limit of {}",
                file.name(),
                bytes(limit as u64)
            );
        }
        Ok(whole)
    }
}

fn is_hidden(place: &Path) -> bool {
    place.iter().any(is_litter)
}

fn read(file: &Input) -> Result<Vec<u8>> {
    let mut contents = Vec::new();
    let read = file
        .open()
        .and_then(|source| source.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut contents));
    let size = read.with_context(|| format!("cannot read {}", file.name()))?;
    ensure!(
        size <= MAX_FILE_BYTES,
        "{} is larger than gridmill's limit of {}",
        file.name(),
        bytes(MAX_FILE_BYTES as u64)
    );
    Ok(contents)
}
