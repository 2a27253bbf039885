//! From the verdicts on single tests to each group's verdict and points, and to whether a
//! submission is what its package says.
//!
//! It needs only a run's [`GradingRecord`] and its rows. So `merge` comes to the same
//! [`Standings`] as `judge`, without the package.

mod expectation;
mod groups;
mod scoreboard;

pub(crate) use expectation::{
    CRASHES, Expectation, FAILURES, Pattern, PointsRequirement, Requirement, Scope, TestName,
};
pub(crate) use groups::{
    CheckerScores, GradedTest, Group, GroupRules, Member, PointRange, PointsRule, VerdictRule,
    points_text,
};
pub(crate) use scoreboard::{
    Conclusion, Entrant, GradingRecord, GroupStanding, Scoreboard, Standing, Standings, TimeMargins,
};
