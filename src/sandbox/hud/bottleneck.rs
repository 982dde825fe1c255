//! Which part of the work limits the frame rate.

use std::time::Duration;

/// If the threads are busy for more than this share of the time, they are the bottleneck.
const BUSY: f64 = 0.75;
/// The present bottleneck's time counts so many times over, so that noise near a threshold does not change the verdict.
const HYSTERESIS: f64 = 1.15;

/// What the frames of one period took in all, and how much of it the threads spent on each of their jobs.
#[derive(Clone, Copy)]
pub(crate) struct Times {
    pub frames: Duration,
    pub simulating: Duration,
    pub drawing: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Bottleneck {
    Simulating,
    /// Drawing on the worker threads.
    Drawing,
    /// The GPU, or presenting.
    Showing,
}

impl Bottleneck {
    pub fn of(Times { frames, simulating, drawing }: Times) -> Self {
        if simulating + drawing <= frames.mul_f64(BUSY) {
            Self::Showing
        } else if drawing > simulating {
            Self::Drawing
        } else {
            Self::Simulating
        }
    }

    /// The bottleneck of the period after the one that had this bottleneck.
    pub fn next(self, times: Times) -> Self {
        let mut weighted = times;
        match self {
            Self::Simulating => weighted.simulating = times.simulating.mul_f64(HYSTERESIS),
            Self::Drawing => weighted.drawing = times.drawing.mul_f64(HYSTERESIS),
            Self::Showing => weighted.frames = times.frames.mul_f64(HYSTERESIS),
        }
        if Self::of(weighted) == self { self } else { Self::of(times) }
    }
}

#[cfg(test)]
mod tests {
    use super::Bottleneck::{Drawing, Showing, Simulating};
    use super::*;

    #[test]
    fn noise_near_a_threshold_changes_nothing_and_a_clear_change_does() {
        let periods = [
            ([100, 700], Showing),
            ([100, 800], Drawing),
            ([100, 600], Drawing),
            ([450, 420], Drawing),
            ([500, 400], Simulating),
            ([420, 450], Simulating),
            ([300, 300], Showing),
        ];
        let mut bottleneck = Showing;
        for (millis, expected) in periods {
            let [simulating, drawing] = millis.map(Duration::from_millis);
            bottleneck = bottleneck.next(Times { frames: Duration::from_secs(1), simulating, drawing });
            assert_eq!(bottleneck, expected, "{millis:?}");
        }
    }
}
