//! Gives faster workers larger shares, since cores differ and so does the cost along the list.
//! No result depends on where the list is cut, so the cuts may follow measured times.

use std::time::Duration;

use super::team::MAX_WORKERS;

/// How much of a worker's lead or lag is corrected in one step.
const GAIN: f32 = 0.4;
/// A worker that is interrupted once should not lose its share for long.
const LARGEST_CORRECTION: f32 = 0.15;
/// The limits on a worker's speed, relative to the mean.
const SLOWEST: f32 = 0.4;
const FASTEST: f32 = 2.5;
/// Times shorter than this are mostly noise.
const SHORTEST_MEASURED: Duration = Duration::from_micros(50);

pub(super) struct Balance {
    /// One for each worker, with a mean near 1.
    speeds: [f32; MAX_WORKERS],
    /// With more workers than cores, the times measure the system's scheduler and not the work.
    cores: usize,
}

impl Balance {
    pub fn new(cores: usize) -> Self {
        Self { speeds: [1.0; _], cores }
    }

    pub fn reset(&mut self) {
        self.speeds.fill(1.0);
    }

    pub fn speeds(&self, workers: usize) -> &[f32] {
        &self.speeds[..workers]
    }

    /// Corrects the speeds in proportion to how early or late each worker finished its share.
    pub fn learn(&mut self, times: &[Duration]) {
        let mean = times.iter().sum::<Duration>() / times.len() as u32;
        if mean < SHORTEST_MEASURED || times.len() > self.cores {
            return;
        }
        let speeds = &mut self.speeds[..times.len()];
        let scale = speeds.len() as f32 / speeds.iter().sum::<f32>();
        for (speed, time) in speeds.iter_mut().zip(times) {
            let lead = (1.0 - time.div_duration_f32(mean)).clamp(-LARGEST_CORRECTION, LARGEST_CORRECTION);
            *speed = (*speed * scale * (1.0 + GAIN * lead)).clamp(SLOWEST, FASTEST);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_core_at_half_speed_ends_up_with_half_the_share() {
        let mut balance = Balance::new(2);
        let first_share =
            |balance: &Balance| (3000.0 * balance.speeds[0] / balance.speeds(2).iter().sum::<f32>()) as u64;
        for _ in 0..40 {
            let cut = first_share(&balance);
            balance.learn(&[2 * cut, 3000 - cut].map(Duration::from_micros));
        }
        assert!(first_share(&balance).abs_diff(1000) < 5, "{:?}", balance.speeds(2));
    }
}
