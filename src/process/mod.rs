//! Runs someone else's program under limits.
