//! Everything that `handoff` imports. `tests/loom.rs` supplies loom's versions under these names.

pub(super) use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, AtomicUsize};
pub(super) use std::sync::{Arc, Condvar, Mutex, MutexGuard};
pub(super) use std::thread::{Builder, JoinHandle, park, park_timeout};
