//! Natural order: `2` before `10`, and a folder's files together.

use std::cmp::Ordering;

/// Compares two paths at their first difference, or by value if that lies within a number.
pub(super) fn natural(a: &[u8], b: &[u8]) -> Ordering {
    let same = common_prefix(a, b);
    let digits = |text: &[u8]| text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let number_start =
        same - a[..same].iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let [a_number, b_number] = [a, b].map(|text| &text[number_start..same + digits(&text[same..])]);
    if a_number.is_empty() || b_number.is_empty() || a_number == b_number {
        let rank =
            |text: &[u8]| text.get(same).map(|&byte| (!std::path::is_separator(byte.into()), byte));
        return rank(a).cmp(&rank(b));
    }
    value(a_number).cmp(&value(b_number))
}

/// Orders digits by their value at any length, and then `01` before `1`.
fn value(digits: &[u8]) -> impl Ord {
    let zeros = digits.iter().take_while(|&&digit| digit == b'0').count();
    (digits.len() - zeros, &digits[zeros..], std::cmp::Reverse(zeros))
}

/// Paths in one corpus share long beginnings, so it pays to compare eight bytes at a time.
fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let words = a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0);
    let same = 8 * words.take_while(|(a, b)| a == b).count();
    same + a[same..].iter().zip(&b[same..]).take_while(|(a, b)| a == b).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pair_is_in_natural_order() {
        let sorted = [
            "",
            "00",
            "0",
            "01",
            "1",
            "1/9",
            "1/10",
            "1.in",
            "1a",
            "2.in",
            "010",
            "10",
            "99999999999999999999998",
            "99999999999999999999999",
            "a/z",
            "a-b",
            "a2",
            "a10",
            "ab",
        ];
        for (i, a) in sorted.iter().enumerate() {
            for (j, b) in sorted.iter().enumerate() {
                let [a, b] = [a, b].map(|name| format!("some/long/folder/{name}"));
                assert_eq!(natural(a.as_bytes(), b.as_bytes()), i.cmp(&j), "{a} and {b}");
            }
        }
    }
}
