//! mTh: the one mutex that workers share. Under it they hand in the new effects that their shares of a step have
//! triggered, and the leader waits for the reader. The reader never takes it.

#![expect(unsafe_code, reason = "the one mutex guards values that live only as long as a phase")]

use std::cell::UnsafeCell;
use std::sync::PoisonError;

use super::sync::{Mutex, MutexGuard};

pub(super) struct Meeting(Mutex<()>);

impl Meeting {
    pub fn new() -> Self {
        let meeting = Self(Mutex::new(()));
        // macOS allocates a mutex at its first use, which should not be in a frame.
        drop(meeting.lock());
        meeting
    }

    /// A panic under the lock ends the round, and so nothing that it left half done is ever shown.
    pub fn lock(&self) -> MutexGuard<'_, ()> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Takes up to `N` numbered results from any threads in any order, and passes them on in order.
pub(super) struct InOrder<'a, R, F, const N: usize> {
    meeting: &'a Meeting,
    queue: UnsafeCell<Queue<R, F, N>>,
}

struct Queue<R, F, const N: usize> {
    waiting: [Option<R>; N],
    next: usize,
    pass_on: F,
}

// SAFETY: the queue is reached only under the meeting's mutex, so this is a `Mutex<Queue>` in all but name.
unsafe impl<R: Send, F: Send, const N: usize> Sync for InOrder<'_, R, F, N> {}

impl<'a, R, F: FnMut(R), const N: usize> InOrder<'a, R, F, N> {
    pub fn new(meeting: &'a Meeting, pass_on: F) -> Self {
        Self { meeting, queue: UnsafeCell::new(Queue { waiting: [const { None }; N], next: 0, pass_on }) }
    }

    /// The thread that hands in the next result in order also passes on the later results that were waiting for it.
    pub fn hand_in(&self, number: usize, result: R) {
        let _guard = self.meeting.lock();
        // SAFETY: the mutex is held, and the reference ends before its guard does.
        let queue = unsafe { &mut *self.queue.get() };
        queue.waiting[number] = Some(result);
        while let Some(result) = queue.waiting.get_mut(queue.next).and_then(Option::take) {
            queue.next += 1;
            (queue.pass_on)(result);
        }
    }
}
