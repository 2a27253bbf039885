//! Keeps users' text from becoming a formula when a spreadsheet opens the CSV.

use std::borrow::Cow;

const FORMULA_STARTS: [char; 7] = ['=', '+', '-', '@', '\'', '\t', '\r'];

/// The cell that stands for `text`.
pub(crate) fn guard(text: &str) -> Cow<'_, str> {
    if text.starts_with(FORMULA_STARTS) { format!("'{text}").into() } else { text.into() }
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
