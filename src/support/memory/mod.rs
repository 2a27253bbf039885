//! The memory of large tables.

mod allowance;
mod pages;

pub(crate) use allowance::lease;
pub(crate) use pages::{prefer_huge_pages, prefetch, zeroed_at_least};
