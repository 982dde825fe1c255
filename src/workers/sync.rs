//! Everything that `meeting`, `team`, `handoff` and `pool` import. `tests/loom.rs` supplies loom's versions under these
//! names.

pub(super) use std::hint::spin_loop;
pub(super) use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicU64, AtomicUsize};
pub(super) use std::sync::{Condvar, Mutex, MutexGuard};
pub(super) use std::thread::{Builder, JoinHandle, Thread, park, park_timeout, yield_now};

/// How many times a worker polls before it sleeps. The polling lasts about as long as waking the worker would.
pub(super) const SPINS: u32 = 2048;
pub(super) const YIELDS: u32 = 16;
