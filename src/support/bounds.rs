//! A range of values that includes both of its ends.

use std::fmt;

/// Unlike `RangeInclusive`, it is `Copy`, and it displays as a user would type it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bounds<T> {
    pub(crate) least: T,
    pub(crate) most: T,
}

impl<T: Copy + PartialEq> Bounds<T> {
    pub(crate) const fn new(least: T, most: T) -> Self {
        Self { least, most }
    }

    pub(crate) const fn exactly(value: T) -> Self {
        Self::new(value, value)
    }

    /// The value, if there is only one.
    pub(crate) fn only(self) -> Option<T> {
        (self.least == self.most).then_some(self.least)
    }

    pub(crate) fn map<U>(self, convert: impl Fn(T) -> U) -> Bounds<U> {
        Bounds { least: convert(self.least), most: convert(self.most) }
    }
}

impl<T: Copy + Ord> Bounds<T> {
    pub(crate) fn is_empty(self) -> bool {
        self.least > self.most
    }

    pub(crate) fn contains(self, value: T) -> bool {
        self.least <= value && value <= self.most
    }

    /// The values that are in both.
    pub(crate) fn intersection(self, other: Self) -> Self {
        Self::new(self.least.max(other.least), self.most.min(other.most))
    }

    /// The value in the range that is nearest to `value`; `most` if the range is empty.
    pub(crate) fn nearest(self, value: T) -> T {
        value.max(self.least).min(self.most)
    }
}

impl<T: Copy + PartialEq + fmt::Display> fmt::Display for Bounds<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.only() {
            Some(value) => write!(f, "{value}"),
            None => write!(f, "{}..{}", self.least, self.most),
        }
    }
}
