//! What the meter, the graph and the trials all add up.

use std::time::Duration;

/// A number of frames or steps, and their total time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub count: u64,
    pub time: Duration,
}

impl std::ops::Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { count: self.count + other.count, time: self.time + other.time }
    }
}

impl Tally {
    pub fn mean(self) -> Duration {
        self.time.div_f64(self.count.max(1) as f64)
    }

    pub fn per_second(self) -> Option<f64> {
        (self.count > 0 && !self.time.is_zero()).then(|| self.count as f64 / self.time.as_secs_f64())
    }
}
