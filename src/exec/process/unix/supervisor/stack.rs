//! Lets the stack grow as far as the memory limit, as contest judges do.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::support::units;

/// glibc gives every thread a stack as large as the limit, and a stack larger than the machine's
/// memory cannot be allocated. Removing the limit does not help: threads then get just 2 MiB.
const LARGEST: u64 = 1 << 30;

/// The stack limit that this process started with.
pub(super) struct StackLimit(Rlimit);

impl StackLimit {
    pub(super) fn inherited() -> Self {
        Self(getrlimit(Resource::Stack))
    }

    /// Sets the limit that the next program inherits, given that program's memory limit.
    pub(super) fn raise_for(&self, memory: u64) {
        // If this fails, the program still runs, with the limit that it would have in a shell.
        let _ = setrlimit(Resource::Stack, raised(self.0, wanted(memory)));
    }
}

/// A warning, if the system's hard limit keeps the stack smaller than `memory` calls for.
pub(crate) fn stack_warning(memory: u64) -> Option<String> {
    let wanted = wanted(memory);
    let granted =
        raised(StackLimit::inherited().0, wanted).current.filter(|&size| size < wanted)?;
    Some(format!(
        "the system limits the stack to {} instead of {}, so deep recursion may crash",
        units::bytes(granted),
        units::bytes(wanted),
    ))
}

fn wanted(memory: u64) -> u64 {
    // macOS wants whole pages.
    memory.min(LARGEST).next_multiple_of(64 << 10)
}

/// As near to `wanted` as the hard limit allows, but never lower than before. `None` is no limit.
fn raised(limit: Rlimit, wanted: u64) -> Rlimit {
    let allowed = wanted.min(limit.maximum.unwrap_or(u64::MAX));
    Rlimit { current: limit.current.map(|current| current.max(allowed)), ..limit }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_the_memory_limit_up_to_a_point() {
        assert_eq!(wanted(256 << 20), 256 << 20);
        assert_eq!(wanted((256 << 20) - 1), 256 << 20);
        assert_eq!(wanted(u64::MAX), LARGEST);
    }

    #[test]
    fn stays_within_the_hard_limit_and_never_lowers() {
        let soft = |current, maximum| raised(Rlimit { current, maximum }, 256).current;
        assert_eq!(soft(Some(8), None), Some(256));
        assert_eq!(soft(Some(8), Some(64)), Some(64));
        assert_eq!(soft(Some(512), None), Some(512));
        assert_eq!(soft(None, None), None);
    }
}
