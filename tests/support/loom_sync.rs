//! loom's versions of what `src/sim/exchange/sync.rs` names.

use std::sync::LockResult;
use std::time::Duration;

pub use loom::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, AtomicUsize};
pub use std::sync::Arc;

/// Once, so that both the spinning way out of a barrier and the sleeping way are explored.
pub const SPINS: u32 = 1;

pub fn spin_loop() {}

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

pub struct JoinHandle<T>(loom::thread::JoinHandle<T>, Arc<Token>);

impl Builder {
    pub fn new() -> Self {
        Self
    }

    pub fn name(self, _: String) -> Self {
        self
    }

    pub fn spawn(self, work: impl FnOnce() + 'static) -> std::io::Result<JoinHandle<()>> {
        let token = Arc::new(Token::default());
        let own = token.clone();
        let thread = loom::thread::spawn(move || {
            TOKEN.with(|token| token.set(own).unwrap());
            work();
        });
        Ok(JoinHandle(thread, token))
    }
}

impl<T> JoinHandle<T> {
    pub fn thread(&self) -> &Self {
        self
    }

    pub fn unpark(&self) {
        self.1.notify();
    }

    pub fn join(self) -> std::thread::Result<T> {
        self.0.join()
    }
}

pub fn park() {
    TOKEN.with(|token| token.get().unwrap().clone()).wait();
}

pub fn park_timeout(_: Duration) {
    loom::thread::yield_now();
}

pub struct Mutex<T>(loom::sync::Mutex<T>);

/// Remembers its mutex, so that a wait which times out can let go and take it again.
pub struct MutexGuard<'a, T>(loom::sync::MutexGuard<'a, T>, &'a Mutex<T>);

impl<T> Mutex<T> {
    pub fn new(value: T) -> Self {
        Self(loom::sync::Mutex::new(value))
    }

    pub fn lock(&self) -> LockResult<MutexGuard<'_, T>> {
        Ok(MutexGuard(self.0.lock().unwrap(), self))
    }
}

impl<T> std::ops::Deref for MutexGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> std::ops::DerefMut for MutexGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

pub struct Condvar(loom::sync::Condvar);

impl Condvar {
    pub fn new() -> Self {
        Self(loom::sync::Condvar::new())
    }

    pub fn wait<'a, T>(&self, guard: MutexGuard<'a, T>) -> LockResult<MutexGuard<'a, T>> {
        Ok(MutexGuard(self.0.wait(guard.0).unwrap(), guard.1))
    }

    pub fn wait_timeout<'a, T>(&self, guard: MutexGuard<'a, T>, _: Duration) -> LockResult<(MutexGuard<'a, T>, ())> {
        if !super::TIMES_OUT {
            return Ok((self.wait(guard).unwrap(), ()));
        }
        let mutex = guard.1;
        drop(guard);
        loom::thread::yield_now();
        Ok((mutex.lock().unwrap(), ()))
    }

    pub fn notify_one(&self) {
        self.0.notify_one();
    }

    pub fn notify_all(&self) {
        self.0.notify_all();
    }
}
