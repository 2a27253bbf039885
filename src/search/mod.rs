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
mod diagnosis;
mod edits;
mod failure;
mod library;
mod metamorphic;
mod run;
mod shrinkers;
mod sources;
#[cfg(test)]
mod tests;

pub(crate) use agreement::{Doubt, Role};
pub(crate) use analysis::{FailureAnalysis, Repetition};
pub(crate) use batch::CheckLevel;
pub(crate) use checks::{DiffTester, is_affordable};
pub(crate) use failure::{Failure, ProgramRun, run_program};
pub use library::{Counterexample, Stress};
pub(crate) use run::{CaseChoice, Finding, StressPlan, StressRun};
pub(crate) use sources::EditCounts;
