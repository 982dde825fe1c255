//! Decides when the next step is due.

use std::time::{Duration, Instant};

use crate::math::STEPS_PER_SECOND;

/// The most steps that are made up after a delay. The rest of the lost time is dropped.
pub(super) const MAX_CATCH_UP: u32 = 3;

/// When steps happen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pace {
    /// Sixty a second, times this speed, while there is anything to simulate.
    Clock(f32),
    /// This many, each as soon as the reader has begun the one before, so that none goes unseen.
    Lockstep(u64),
    /// This many at full speed, and then none.
    Steps(u64),
}

impl Pace {
    pub const REAL_TIME: Self = Self::Clock(1.0);
    pub const PAUSED: Self = Self::Steps(0);

    pub fn is_paused(self) -> bool {
        matches!(self, Self::Steps(0) | Self::Lockstep(0))
    }
}

/// The place of one step on the wall clock.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Deadline {
    pub due: Instant,
    pub interval: Duration,
    /// Some lost time was dropped, so the simulation runs slow.
    pub late: bool,
}

pub(super) enum Due {
    Now(Option<Deadline>),
    In(Duration),
    /// As soon as the reader has begun the last round.
    OnceShown,
    /// Not before a command.
    Never,
}

pub(super) struct Pacer {
    pace: Pace,
    next: Option<Instant>,
}

impl Pacer {
    pub fn new() -> Self {
        Self { pace: Pace::PAUSED, next: None }
    }

    pub fn pace(&self) -> Pace {
        self.pace
    }

    pub fn set(&mut self, pace: Pace) {
        self.pace = pace;
        self.next = None;
    }

    pub fn add_step(&mut self) {
        let owed = if let Pace::Steps(owed) = self.pace { owed } else { 0 };
        self.set(Pace::Steps(owed.saturating_add(1)));
    }

    /// When the next step is due, and the time between steps. `None` unless the pace follows the clock.
    pub fn next_step(&self) -> Option<(Instant, Duration)> {
        let Pace::Clock(speed) = self.pace else { return None };
        Some((self.next?, interval_at(speed)))
    }

    /// After the answer [`Due::Now`], the step counts as taken.
    pub fn poll(&mut self, now: Instant, idle: bool, shown: bool) -> Due {
        match &mut self.pace {
            Pace::Lockstep(1..) if !shown => Due::OnceShown,
            Pace::Steps(0) | Pace::Lockstep(0) => Due::Never,
            Pace::Steps(left) | Pace::Lockstep(left) => {
                *left -= 1;
                Due::Now(None)
            }
            Pace::Clock(_) if idle => {
                self.next = None;
                Due::Never
            }
            Pace::Clock(speed) => {
                let interval = interval_at(*speed);
                let planned = self.next.unwrap_or(now);
                if planned > now {
                    return Due::In(planned - now);
                }
                let dropped = (now - planned).saturating_sub(interval * MAX_CATCH_UP);
                let due = planned + dropped;
                self.next = Some(due + interval);
                Due::Now(Some(Deadline { due, interval, late: !dropped.is_zero() }))
            }
        }
    }
}

fn interval_at(speed: f32) -> Duration {
    (Duration::from_secs(1) / STEPS_PER_SECOND).div_f32(speed)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps_due(pacer: &mut Pacer, now: Instant) -> usize {
        std::iter::from_fn(|| matches!(pacer.poll(now, false, false), Due::Now(_)).then_some(())).count()
    }

    #[test]
    fn the_clock_makes_sixty_steps_a_second_however_often_it_is_asked() {
        for millis in [1, 7, 33] {
            let (mut pacer, start) = (Pacer::new(), Instant::now());
            pacer.set(Pace::REAL_TIME);
            let times = (0..9990).step_by(millis).chain([9990]).map(|at| start + Duration::from_millis(at));
            assert_eq!(times.map(|now| steps_due(&mut pacer, now)).sum::<usize>(), 600);
        }
    }

    #[test]
    fn a_ten_second_stall_is_not_made_up() {
        let (mut pacer, start) = (Pacer::new(), Instant::now());
        pacer.set(Pace::REAL_TIME);
        assert_eq!(steps_due(&mut pacer, start), 1);
        assert_eq!(steps_due(&mut pacer, start + Duration::from_secs(10)), 4);
    }
}
