//! What the unit tests share.

#![expect(unsafe_code, reason = "a global allocator is an unsafe trait")]

#[path = "../tests/support/skip.rs"]
mod skip;
#[cfg(target_os = "linux")]
#[path = "../tests/support/xvfb.rs"]
pub mod xvfb;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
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

    /// Allocations and frees so far.
    pub fn calls(&self) -> u64 {
        self.calls.load(Relaxed)
    }

    /// Bytes allocated and not freed.
    pub fn bytes(&self) -> i64 {
        self.bytes.load(Relaxed)
    }

    fn enter(bytes: i64) {
        if let Some(ledger) = LEDGER.get() {
            ledger.calls.fetch_add(1, Relaxed);
            ledger.bytes.fetch_add(bytes, Relaxed);
        }
    }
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
    gpu.sort = wgpu::DeviceType::DiscreteGpu;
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
