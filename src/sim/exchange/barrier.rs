//! Where workers meet between the phases of a round.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use crossbeam_utils::CachePadded;

use super::sync::{AtomicUsize, Condvar, Mutex, SPINS, spin_loop};

/// The low bit of `phase`: somebody has stopped spinning, and must be woken.
const SLEEPER: usize = 1;

/// The round will never be finished, because a worker panicked or the simulation is ending.
#[derive(Debug)]
pub(crate) struct Abandoned;

pub(crate) struct Barrier {
    arrived: CachePadded<AtomicUsize>,
    /// Twice the number of phases that are over, plus [`SLEEPER`].
    phase: CachePadded<AtomicUsize>,
    is_abandoned: Mutex<bool>,
    phase_over: Condvar,
    /// With more workers than this, spinning would only keep the last ones off a core. Yielding is quicker than
    /// sleeping on an idle machine, but many times slower beside other busy programs.
    cores: usize,
}

impl Barrier {
    pub fn new(cores: usize) -> Self {
        let (arrived, phase) = (AtomicUsize::new(0).into(), AtomicUsize::new(0).into());
        let barrier = Self { arrived, phase, is_abandoned: Mutex::new(false), phase_over: Condvar::new(), cores };
        // macOS allocates these at their first use, which should not be in a frame.
        barrier.wake_sleepers(false);
        barrier
    }

    /// Returns once all of the `workers` have come, and then each sees what all have written.
    pub fn wait(&self, workers: usize) -> Result<(), Abandoned> {
        // Relaxed: this worker saw the last phase end, and this one cannot end without it.
        let phase = self.phase.load(Relaxed) | SLEEPER;
        // Release and Acquire: the last to come must see every worker's writes, to pass them on.
        if self.arrived.fetch_add(1, AcqRel) + 1 == workers {
            // Relaxed: nobody counts again before the swap below.
            self.arrived.store(0, Relaxed);
            // Release: without it a worker could go on and miss those writes, or the reset count.
            if self.phase.swap(phase.wrapping_add(1), Release) & SLEEPER != 0 {
                self.wake_sleepers(false);
            }
            return Ok(());
        }
        for _ in 0..if workers <= self.cores { SPINS } else { 0 } {
            // Acquire, here and below: or the next phase's reads would race with this one's writes.
            if self.phase.load(Acquire) | SLEEPER != phase {
                return Ok(());
            }
            spin_loop();
        }
        let mut is_abandoned = self.is_abandoned.lock().map_err(|_| Abandoned)?;
        // One operation, so that either it sees the swap above or the swap sees the sleeper.
        while self.phase.fetch_or(SLEEPER, Acquire) | SLEEPER == phase {
            if *is_abandoned {
                return Err(Abandoned);
            }
            is_abandoned = self.phase_over.wait(is_abandoned).map_err(|_| Abandoned)?;
        }
        Ok(())
    }

    /// Sends away those who wait, now and from now on.
    pub fn abandon(&self) {
        self.wake_sleepers(true);
    }

    fn wake_sleepers(&self, abandon: bool) {
        // Passing through the mutex means that whoever has announced sleep is already waiting.
        if let Ok(mut is_abandoned) = self.is_abandoned.lock() {
            *is_abandoned |= abandon;
        }
        self.phase_over.notify_all();
    }
}
