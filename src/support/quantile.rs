//! The one definition of a quantile, so that every command gives the same median.

/// The least value that `percent` per cent of all values do not exceed (the nearest-rank method).
///
/// `counted` holds the values in rising order, each with the number of times that it occurs.
pub(crate) fn percentile<T>(
    mut counted: impl Iterator<Item = (T, u64)> + Clone,
    percent: u64,
) -> Option<T> {
    let total: u64 = counted.clone().map(|(_, count)| count).sum();
    let (rank, mut seen) = ((total * percent).div_ceil(100), 0);
    counted.find_map(|(value, count)| {
        seen += count;
        (seen >= rank).then_some(value)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_the_nearest_rank() {
        let values = [(10, 1), (20, 1), (30, 1), (40, 1)].into_iter();
        let found = [0, 25, 26, 50, 100].map(|percent| percentile(values.clone(), percent));
        assert_eq!(found, [10, 10, 20, 20, 40].map(Some));
        assert_eq!(percentile([(1, 1), (2, 9)].into_iter(), 11), Some(2));
        assert_eq!(percentile(std::iter::empty::<(u8, u64)>(), 50), None);
    }
}
