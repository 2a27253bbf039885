//! Lets the stack grow as far as the memory limit, as judges do.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::support::units;

/// glibc gives every thread a stack as large as the limit, and none can be larger than the
/// machine's memory. No limit at all is no better: it then gives threads just 2 MiB.
const LARGEST: u64 = 1 << 30;

/// Raises the limit that this process's children inherit, and returns a warning if it falls short.
pub(super) fn raise_limit(memory: u64) -> Option<String> {
    let wanted = wanted(memory);
    // The outcome is read back, which covers a refusal too.
    let _ = setrlimit(Resource::Stack, raised(getrlimit(Resource::Stack), wanted));
    let granted = getrlimit(Resource::Stack).current.filter(|&granted| granted < wanted)?;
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
