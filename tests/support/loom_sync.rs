//! loom's versions of what `src/workers/sync.rs` names.

use std::sync::{Arc, LockResult};
use std::time::Duration;

pub use loom::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicU64, AtomicUsize};

/// Once, so that both the spinning way out of a wait and the sleeping way are explored.
pub const SPINS: u32 = 1;

pub const YIELDS: u32 = 1;

pub fn spin_loop() {}

pub fn yield_now() {}

/// One wake-up that keeps until it is waited for. loom's own unpark also wakes a thread that is
/// blocked on a mutex, and its `Notify` multiplies the paths with spurious wake-ups.
#[derive(Debug, Default)]
pub struct Token(loom::sync::Mutex<bool>, loom::sync::Condvar);

impl Token {
    pub fn notify(&self) {
        *self.0.lock().unwrap() = true;
        self.1.notify_one();
    }

    pub fn wait(&self) {
        let mut given = self.0.lock().unwrap();
        while !std::mem::take(&mut *given) {
            given = self.1.wait(given).unwrap();
        }
    }
}

loom::thread_local!(static TOKEN: std::cell::OnceCell<Arc<Token>> = Default::default());

pub struct Builder;

/// The phases' slots are on the leader's stack, and loom's own stacks are small.
const STACK_WORDS: usize = 1 << 14;

#[derive(Clone)]
pub struct Thread(Arc<Token>);

impl Thread {
    pub fn unpark(&self) {
        self.0.notify();
    }
}

pub struct JoinHandle<T>(loom::thread::JoinHandle<T>, Thread);

impl Builder {
    pub fn new() -> Self {
        Self
    }

    pub fn name(self, _: String) -> Self {
        self
    }

    pub fn spawn(self, work: impl FnOnce() + Send + 'static) -> std::io::Result<JoinHandle<()>> {
        let token = Arc::new(Token::default());
        let own = token.clone();
        let thread = loom::thread::Builder::new().stack_size(STACK_WORDS).spawn(move || {
            TOKEN.with(|token| token.set(own).unwrap());
            work();
        });
        Ok(JoinHandle(thread?, Thread(token)))
    }
}

impl<T> JoinHandle<T> {
    pub fn thread(&self) -> &Thread {
        &self.1
    }

    pub fn join(self) -> std::thread::Result<T> {
        self.0.join()
    }
}

pub fn park() {
    TOKEN.with(|token| token.get().unwrap().clone()).wait();
}

/// It never times out, which shows that no wake-up depends on that.
pub fn park_timeout(_: Duration) {
    park();
}

pub struct Mutex<T>(loom::sync::Mutex<T>);

/// Remembers its mutex, so that a wait which times out can let go and take it again.
pub struct MutexGuard<'a, T> {
    _held: loom::sync::MutexGuard<'a, T>,
    mutex: &'a Mutex<T>,
}

impl<T> Mutex<T> {
    pub fn new(value: T) -> Self {
        Self(loom::sync::Mutex::new(value))
    }

    pub fn lock(&self) -> LockResult<MutexGuard<'_, T>> {
        Ok(MutexGuard { _held: self.0.lock().unwrap(), mutex: self })
    }
}

/// A timed wait ends early only if it has missed a notification, which shows that the timeout is needed for that alone.
pub struct Condvar(Token);

impl Condvar {
    pub fn new() -> Self {
        Self(Token::default())
    }

    pub fn wait_timeout<'a, T>(&self, guard: MutexGuard<'a, T>, _: Duration) -> LockResult<(MutexGuard<'a, T>, ())> {
        let MutexGuard { _held: held, mutex } = guard;
        drop(held);
        self.0.wait();
        Ok((mutex.lock().unwrap(), ()))
    }

    pub fn notify_one(&self) {
        self.0.notify();
    }
}
