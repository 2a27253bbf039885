//! What each command does, without a terminal: a request goes in, and a result comes out.

pub(crate) mod audit;
pub(crate) mod bench;
pub(crate) mod compare;
pub(crate) mod generate;
pub(crate) mod hunt;
pub(crate) mod judge;
pub(crate) mod pick;
pub(crate) mod report;
pub(crate) mod solve;
pub(crate) mod stress;
pub(crate) mod validate;
