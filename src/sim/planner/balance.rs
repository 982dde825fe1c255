//! Gives faster workers larger shares, since cores differ and so does the cost along the list.
//! No result depends on where the list is cut, so this may follow the clock.

use std::time::Duration;

use crate::sim::limits::MAX_WORKERS;

/// How much of a worker's lead or lag is corrected in one step.
const GAIN: f32 = 0.4;
/// A worker that is interrupted once should not lose its share for long.
const LARGEST_CORRECTION: f32 = 0.15;
const WEIGHT_LIMITS: (f32, f32) = (0.4, 2.5);
/// Times shorter than this are mostly noise.
const SHORTEST_MEASURED: Duration = Duration::from_micros(50);

pub(super) struct Balance {
    /// One for each worker, with a mean near 1.
    weights: Vec<f32>,
    /// With more workers than this, their times tell of the scheduler and not of the work.
    cores: usize,
}

impl Balance {
    pub fn new(cores: usize) -> Self {
        let mut balance = Self { weights: Vec::with_capacity(MAX_WORKERS), cores };
        balance.reset(1);
        balance
    }

    pub fn reset(&mut self, workers: usize) {
        self.weights.clear();
        self.weights.resize(workers, 1.0);
    }

    pub fn workers(&self) -> usize {
        self.weights.len()
    }

    /// Where each worker's share ends, in a list that costs `total`.
    pub fn goals(&self, total: u64) -> impl Iterator<Item = u64> {
        let sum: f64 = self.weights.iter().copied().map(f64::from).sum();
        // The last running sum is `sum` exactly, so the last goal is `total`.
        self.weights.iter().scan(0.0, move |so_far, &weight| {
            *so_far += f64::from(weight);
            Some((*so_far / sum * total as f64) as u64)
        })
    }

    /// Takes in how long each worker needed for its share, and their mean.
    pub fn learn(&mut self, times: impl Iterator<Item = Duration>, mean: Duration) {
        if mean < SHORTEST_MEASURED || self.workers() > self.cores {
            return;
        }
        let scale = self.weights.len() as f32 / self.weights.iter().sum::<f32>();
        for (weight, time) in self.weights.iter_mut().zip(times) {
            let lead = (1.0 - time.div_duration_f32(mean)).clamp(-LARGEST_CORRECTION, LARGEST_CORRECTION);
            *weight = (*weight * scale * (1.0 + GAIN * lead)).clamp(WEIGHT_LIMITS.0, WEIGHT_LIMITS.1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_core_at_half_speed_ends_up_with_half_the_share() {
        let mut balance = Balance::new(2);
        balance.reset(2);
        for _ in 0..40 {
            let cut = balance.goals(3000).next().unwrap();
            let times = [2 * cut, 3000 - cut].map(Duration::from_micros);
            balance.learn(times.into_iter(), (times[0] + times[1]) / 2);
        }
        let goals: Vec<_> = balance.goals(3000).collect();
        assert!(goals[0].abs_diff(1000) < 5 && goals[1] == 3000, "{goals:?}");
    }
}
