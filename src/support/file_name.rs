//! Users' text that becomes part of a file's name.

/// Whether `name` can begin a file's name without hiding the file or leading out of its folder.
pub(crate) fn is_plain_name(name: &str) -> bool {
    let is_forbidden = |character: char| character.is_control() || "/\\:".contains(character);
    !name.is_empty() && !name.starts_with(['.', '-']) && !name.contains(is_forbidden)
}
