//! A range of values that includes both of its ends.

use std::fmt;

/// Unlike `RangeInclusive`, it is `Copy`, and it displays as a user would type it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bounds<T> {
    pub(crate) min: T,
    pub(crate) max: T,
}

impl<T: Copy + PartialEq> Bounds<T> {
    pub(crate) const fn new(min: T, max: T) -> Self {
        Self { min, max }
    }

    pub(crate) const fn exactly(value: T) -> Self {
        Self::new(value, value)
    }

    /// The value, if there is only one.
    pub(crate) fn only(self) -> Option<T> {
        (self.min == self.max).then_some(self.min)
    }

    pub(crate) fn map<U>(self, convert: impl Fn(T) -> U) -> Bounds<U> {
        Bounds { min: convert(self.min), max: convert(self.max) }
    }
}

impl<T: Copy + Ord> Bounds<T> {
    pub(crate) fn is_empty(self) -> bool {
        self.min > self.max
    }

    pub(crate) fn contains(self, value: T) -> bool {
        self.min <= value && value <= self.max
    }

    /// The values that are in both.
    pub(crate) fn intersection(self, other: Self) -> Self {
        Self::new(self.min.max(other.min), self.max.min(other.max))
    }

    /// The value in the range that is nearest to `value`; `max` if the range is empty.
    pub(crate) fn clamp(self, value: T) -> T {
        value.max(self.min).min(self.max)
    }
}

impl<T: Copy + PartialEq + fmt::Display> fmt::Display for Bounds<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.only() {
            Some(value) => write!(f, "{value}"),
            None => write!(f, "{}..{}", self.min, self.max),
        }
    }
}
