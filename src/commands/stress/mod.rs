//! Differential testing: contestants answer case after case, and the first failure is shrunk.
//!
//! Cases are numbered, and tested in batches by solvers that are built for that batch. So a batch's
//! outcome depends on nothing else, the first failure is the same with any number of threads, and
//! state that one case leaves to the next can be found and shrunk like any other fault.

mod analysis;
mod case_source;
mod counts;
mod diagnosis;
mod diff_tester;
mod fault;
mod library;
mod metamorphic;
mod oracle;
mod panics;
mod request;
mod search;
mod solver_checks;
mod statements;
#[cfg(test)]
mod tests;

pub(crate) use analysis::{FailureAnalysis, FailureReport, Repetition};
pub(crate) use counts::StressCounts;
pub(crate) use diff_tester::{DiffTester, run_program};
pub(crate) use fault::Failure;
pub use library::{Counterexample, Stress};
pub(crate) use oracle::Oracle;
pub(crate) use panics::caught;
pub(crate) use request::{CaseChoice, StressRequest};
pub(crate) use search::{Finding, StressRun, is_time_up};
