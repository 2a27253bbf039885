//! Running under `ulimit -v`, which is how some schedulers cap a job's memory.

/// glibc reserves 64 MiB of addresses for each thread's heap, so idle threads could use up the
/// cap. This lets the heaps reserve a quarter of it.
pub(super) fn share_between_threads() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if let Some(cap) = rustix::process::getrlimit(rustix::process::Resource::As).current {
        let heaps = (cap / (4 * (64 << 20))).clamp(1, 1024) as libc::c_int;
        #[expect(unsafe_code, reason = "only libc can tune its allocator")]
        // SAFETY: it takes two integers, and no other thread has been started.
        let _ = unsafe { libc::mallopt(libc::M_ARENA_MAX, heaps) };
    }
}
