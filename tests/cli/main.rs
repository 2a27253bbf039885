//! The program, tried end to end as a user would. One test binary, since linking is the slow part.

mod report;
mod solve;
mod support;
