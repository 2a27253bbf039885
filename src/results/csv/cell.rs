//! Keeps users' text from becoming a formula when a spreadsheet opens the CSV.

use std::borrow::Cow;

/// The cell that stands for `text`. Whatever a spreadsheet would take for a formula gets a `'`.
#[inline]
pub(crate) fn guard(text: &str) -> Cow<'_, str> {
    match text.as_bytes() {
        [b'=' | b'+' | b'-' | b'@' | b'\'' | b'\t' | b'\r', ..] => format!("'{text}").into(),
        _ => text.into(),
    }
}

/// The text that `cell` stands for.
pub(crate) fn unguard(cell: &str) -> &str {
    cell.strip_prefix('\'').unwrap_or(cell)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn guards_formulas_and_restores_them() {
        for text in ["=1+1", "+1", "-x", "@a", "'quoted", "\tx", "\rx"] {
            assert_eq!(guard(text), format!("'{text}"));
            assert_eq!(unguard(&guard(text)), text);
        }
        assert_eq!(guard("a=b"), "a=b");
    }
}
