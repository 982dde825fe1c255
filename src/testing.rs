//! What the unit tests share.

#![expect(unsafe_code, reason = "a global allocator is an unsafe trait")]

#[path = "../tests/support/skip.rs"]
mod skip;
#[cfg(target_os = "linux")]
#[path = "../tests/support/xvfb.rs"]
pub mod xvfb;

use std::alloc::{GlobalAlloc, Layout, System};
use std::backtrace::{Backtrace, BacktraceStatus};
use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicU64};
use std::time::{Duration, Instant};

pub use self::skip::or_skip;
use crate::effect::Effect;
use crate::gpu::device::Gpu;

/// What the threads that have joined it do with the heap. Tests run side by side, so each has its own.
#[derive(Default)]
pub struct Ledger {
    calls: AtomicU64,
    bytes: AtomicI64,
    mappings: AtomicU64,
    /// The backtraces of allocations, while they are being kept.
    traces: Mutex<Option<Vec<Backtrace>>>,
}

thread_local!(static LEDGER: Cell<Option<&'static Ledger>> = const { Cell::new(None) });

impl Ledger {
    /// A ledger that this thread has joined.
    pub fn open() -> &'static Self {
        let ledger = Box::leak(Box::<Self>::default());
        ledger.join();
        ledger
    }

    pub fn join(&'static self) {
        LEDGER.set(Some(self));
    }

    /// Allocations, frees and mappings so far.
    pub fn calls(&self) -> u64 {
        self.calls.load(Relaxed)
    }

    /// Bytes allocated and not freed.
    pub fn bytes(&self) -> i64 {
        self.bytes.load(Relaxed)
    }

    /// How often memory has been mapped from the system. [`Ledger::bytes`] leaves that memory out.
    pub fn mappings(&self) -> u64 {
        self.mappings.load(Relaxed)
    }

    /// The functions of this package that allocate during some `work`, as opposed to calling a library that does.
    pub fn own_allocators_during(&self, work: impl FnOnce()) -> BTreeSet<String> {
        let is_safe = Backtrace::capture().status() == BacktraceStatus::Disabled;
        assert!(
            is_safe,
            "a backtrace inside a library's own would deadlock; set RUST_LIB_BACKTRACE=0, as cargo does here"
        );
        *self.traces.lock().unwrap() = Some(Vec::new());
        work();
        let traces = self.traces.lock().unwrap().take().unwrap();
        traces.iter().filter_map(caller_in).filter(|caller| caller.contains("sparkbox::")).collect()
    }

    /// Memory that is mapped from the system does not pass through the allocator.
    pub fn enter_mapping() {
        if let Some(ledger) = LEDGER.get() {
            ledger.mappings.fetch_add(1, Relaxed);
        }
        Self::enter(0);
    }

    fn enter(bytes: i64) {
        // A backtrace allocates too, so the thread leaves the ledger meanwhile.
        let Some(ledger) = LEDGER.take() else { return };
        ledger.calls.fetch_add(1, Relaxed);
        ledger.bytes.fetch_add(bytes, Relaxed);
        if bytes >= 0
            && let Some(traces) = &mut *ledger.traces.lock().unwrap()
        {
            traces.push(Backtrace::force_capture());
        }
        LEDGER.set(Some(ledger));
    }
}

/// The innermost function that is neither the allocator's nor the standard library's.
fn caller_in(trace: &Backtrace) -> Option<String> {
    const PASSED: [&str; 7] = [
        "sparkbox::testing::Ledger",
        "sparkbox::testing::Counting",
        "__r",
        "alloc::",
        "core::",
        "std::",
        "hashbrown::",
    ];
    let text = trace.to_string();
    let mut names = text.lines().filter_map(|line| Some(line.split_once(": ")?.1.trim_start_matches('<')));
    names
        .find(|name| !PASSED.iter().any(|start| name.starts_with(start)) && !name.contains(" as alloc::"))
        .map(String::from)
}

struct Counting;

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        Ledger::enter(layout.size() as i64);
        // SAFETY: the caller's promises are the ones that `System` asks for.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        Ledger::enter(-(layout.size() as i64));
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// With `SPARKBOX_AS_DISCRETE` set, it is [`as_discrete`].
pub fn gpu() -> Option<Gpu> {
    let gpu = or_skip(Gpu::headless().ok(), "a graphics adapter")?;
    Some(if std::env::var_os("SPARKBOX_AS_DISCRETE").is_some() { as_discrete(gpu) } else { gpu })
}

/// Makes any adapter take the paths of a card that has memory of its own.
pub fn as_discrete(mut gpu: Gpu) -> Gpu {
    gpu.device_type = wgpu::DeviceType::DiscreteGpu;
    gpu.features.remove(wgpu::Features::MAPPABLE_PRIMARY_BUFFERS);
    gpu
}

/// An effect from the keys of its first emitter, which may go on to further tables.
pub fn effect(keys: &str) -> Effect {
    Effect::from_toml(&format!("[[emitter]]\n{keys}")).unwrap_or_else(|error| panic!("{error}"))
}

/// Waits for something that another thread will do. The limit only keeps a failure from hanging.
#[track_caller]
pub fn eventually(mut happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !happened() {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// A number of rounds, multiplied by `SPARKBOX_SOAK` for a long run.
pub fn soak(rounds: u64) -> u64 {
    rounds * std::env::var("SPARKBOX_SOAK").map_or(1, |factor| factor.parse().expect("a whole number"))
}

#[test]
fn a_ledger_sees_mappings_and_names_who_allocates() {
    let ledger = Ledger::open();
    let _pages = crate::platform::pages::Pages::<u8>::new(1).unwrap();
    assert_eq!((ledger.calls(), ledger.mappings()), (1, 1));
    #[inline(never)]
    fn wasteful() -> Vec<u8> {
        std::hint::black_box(vec![1; 9])
    }
    let callers = ledger.own_allocators_during(|| drop(wasteful()));
    assert!(callers.len() == 1 && callers.iter().all(|name| name.contains("wasteful")), "{callers:?}");
}
