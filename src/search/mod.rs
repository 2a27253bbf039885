//! The search for a failing input, which `stress`, `hunt` and the library share.
//!
//! An [`InputSource`](sources::InputSource) gives numbered batches of cases, the contestants answer
//! them, and each [`Shrinker`](shrinkers::Shrinker) that suits the first failure makes it smaller.
//!
//! Solvers are built anew for each batch. So the first failure is the same with any number of
//! threads, and state that one case leaves to the next is found and shrunk like any other fault.

mod agreement;
mod analysis;
mod batch;
mod checks;
mod edits;
mod failure;
mod library;
mod run;
mod shrinkers;
mod solver_checks;
mod sources;
#[cfg(test)]
mod tests;

pub(crate) use agreement::{Doubt, Role};
pub(crate) use analysis::FailureAnalysis;
pub(crate) use batch::{CheckLevel, Provenance};
pub(crate) use checks::DiffTester;
pub(crate) use failure::{Failure, FailureKind, ProgramRun};
pub use library::{Counterexample, Stress};
pub(crate) use run::{CaseChoice, Finding, StressPlan, StressRun};
pub(crate) use shrinkers::{Repetition, Shrinking};
pub(crate) use solver_checks::is_affordable;
pub(crate) use sources::{EditCounts, Origin};
