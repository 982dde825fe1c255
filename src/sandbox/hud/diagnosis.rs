//! One sentence on what limits the frame rate, and whether more threads would help.

use std::fmt;

use super::bottleneck::Bottleneck;
use super::meter::Meter;
use super::tally::Tally;
use crate::math::STEPS_PER_SECOND;

/// If the FPS reaches this share of the display's rate, the display is the bottleneck.
const AT_DISPLAY_RATE: f64 = 0.92;
/// Above this percentage of real time, the speed is not worth naming.
const NEARLY_FULL_SPEED: f64 = 95.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Status {
    Asleep,
    Running,
    Slow(f32),
    Paused,
    Comparing,
    /// So many seconds back.
    Rewinding(f32),
    Behind,
    WarmingUp,
}

#[derive(Clone, Copy)]
pub(crate) struct Diagnosis<'a> {
    pub meter: &'a Meter,
    pub status: Status,
    pub threads: usize,
    /// How many threads the last step had enough work for.
    pub threads_used: usize,
    pub cores: usize,
    pub display_fps: Option<f64>,
}

impl Diagnosis<'_> {
    /// The end of a sentence that blames the threads' work.
    fn advice(&self) -> &'static str {
        if self.threads > self.cores {
            "and there are more threads than cores"
        } else if self.threads_used < self.threads {
            "and it is too light to use more threads"
        } else if self.threads == self.cores {
            "and no core is left for another thread"
        } else {
            "so more threads would help"
        }
    }

    fn write_limit(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(fps) = self.meter.frames.recent.per_second() else { return f.write_str("Measuring…") };
        if self.display_fps.is_some_and(|display| fps >= display * AT_DISPLAY_RATE) {
            return f.write_str("The display limits the FPS, so more threads would not help.");
        }
        match self.meter.bottleneck {
            Bottleneck::Simulating => write!(f, "Simulating limits the FPS, {}.", self.advice()),
            Bottleneck::Drawing => write!(f, "Drawing limits the FPS, {}.", self.advice()),
            Bottleneck::Showing => f.write_str("Showing each frame limits the FPS, so more threads would not help."),
        }
    }

    fn write_lag(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.meter.bottleneck == Bottleneck::Showing {
            return f.write_str("The simulation is behind.");
        }
        let steps = Tally { count: self.meter.steps.recent.count, time: self.meter.frames.recent.time };
        let percent = steps.per_second().map(|rate| 100.0 * rate / f64::from(STEPS_PER_SECOND));
        match percent {
            Some(percent) if percent < NEARLY_FULL_SPEED => {
                write!(f, "The simulation is behind, at {percent:.0}% speed, {}.", self.advice())
            }
            _ => write!(f, "The simulation is behind, {}.", self.advice()),
        }
    }
}

impl fmt::Display for Diagnosis<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.status {
            Status::Asleep => f.write_str("Nothing is moving, so the threads are asleep."),
            Status::Paused => f.write_str("It is paused. Space goes on."),
            Status::Comparing => f.write_str("The scene waits, untouched, until the comparison is closed."),
            Status::WarmingUp => f.write_str("The scene is warming up."),
            Status::Rewinding(seconds) => write!(f, "{seconds:.1} s ago. Let go to play on from here."),
            Status::Slow(speed) => write!(f, "It is in slow motion, at {speed}×. S changes that."),
            Status::Behind => self.write_lag(f),
            Status::Running => self.write_limit(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// Over one second: the frames, and the milliseconds of stepping and of drawing.
    fn sentence([frames, stepping, drawing]: [u64; 3], status: Status, [threads, threads_used]: [usize; 2]) -> String {
        let mut meter = Meter::new(threads);
        let tally = |count, millis| Tally { count, time: Duration::from_millis(millis) };
        meter.frames.recent = tally(frames, 1000);
        meter.steps.recent = tally(frames.min(60), stepping);
        meter.drawing.recent = tally(frames, drawing);
        meter.bottleneck = Bottleneck::of(meter.times(|rate| rate.recent));
        Diagnosis { meter: &meter, status, threads, threads_used, cores: 8, display_fps: Some(144.0) }.to_string()
    }

    #[test]
    fn it_names_the_limit_and_promises_a_gain_only_where_there_is_one() {
        let running = |times, threads| sentence(times, Status::Running, threads);
        assert_eq!(running([143, 400, 500], [2, 2]), "The display limits the FPS, so more threads would not help.");
        assert_eq!(running([70, 100, 850], [2, 2]), "Drawing limits the FPS, so more threads would help.");
        assert!(running([70, 850, 100], [8, 8]).starts_with("Simulating limits the FPS, and no core is left"));
        assert!(running([70, 850, 100], [9, 9]).contains("more threads than cores"));
        assert!(running([70, 850, 100], [4, 2]).contains("too light"));
        assert!(running([70, 100, 100], [2, 2]).starts_with("Showing each frame"));
        assert!(sentence([6, 900, 90], Status::Behind, [2, 2]).contains("at 10% speed, so more threads would help"));
    }
}
