//! The time that a thread has spent on a core, which leaves out sleeping and being preempted.

#![cfg_attr(unix, expect(unsafe_code, reason = "the standard library has no such clock"))]

use std::time::Duration;

/// A clock of the calling thread's own. Only the difference between two readings on one thread means anything.
#[cfg(unix)]
pub(crate) fn thread_cpu_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call writes only the structure that it is given. If it fails, that stays zero.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &raw mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// Windows counts a thread's time in ticks of 15 ms, which is too coarse, so the wall clock stands in.
#[cfg(not(unix))]
pub(crate) fn thread_cpu_time() -> Duration {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default()
}
