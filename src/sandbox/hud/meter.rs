//! Frame and step times, in memory that does not grow however long the window is open.

use std::time::{Duration, Instant};

use super::bottleneck::{Bottleneck, Times};
use super::graph::Graph;
use super::tally::Tally;
use super::trials::Trials;
use crate::workers::{Batch, Frame, MAX_WORKERS, Report};

/// Frame times are binned by their logarithm, about 2% to a bin.
const BINS_PER_DOUBLING: f64 = 32.0;
const BINS: usize = 1024;
/// The figures on screen are means over this long, so that they can be read.
const REFRESH: Duration = Duration::from_millis(400);
/// The weight of the newest time in each worker's exponential moving average.
const SMOOTHING: f32 = 0.2;

#[derive(Clone, Copy, Default)]
pub(crate) struct Rate {
    /// Since the thread count was set.
    pub overall: Tally,
    /// Between the last two refreshes.
    pub recent: Tally,
    /// Since the last refresh.
    pending: Tally,
}

impl Rate {
    fn add(&mut self, count: u64, time: Duration) {
        self.overall = self.overall + Tally { count, time };
        self.pending = self.pending + Tally { count, time };
    }

    fn refresh(&mut self) {
        if self.pending.count > 0 {
            self.recent = std::mem::take(&mut self.pending);
        }
    }
}

pub(crate) struct Meter {
    pub frames: Rate,
    pub steps: Rate,
    /// The workers' time on each picture or draw list.
    pub drawing: Rate,
    /// The GPU's own time, for the frames that it timed.
    pub gpu: Rate,
    /// As of the last refresh.
    pub bottleneck: Bottleneck,
    pub peak: u64,
    pub trials: Trials,
    pub(super) graph: Graph,
    threads: usize,
    /// The steps taken since the last frame.
    frame_steps: Tally,
    /// The moving particles that this frame shows.
    frame_particles: u64,
    /// Each worker's smoothed seconds of simulating and of drawing in a step.
    pub(super) busy: [[f32; 2]; MAX_WORKERS],
    bins: Vec<Tally>,
    last_frame: Option<Instant>,
    refreshed: Instant,
}

impl Meter {
    pub fn new(threads: usize) -> Self {
        let mut trials = Trials::new();
        trials.begin(threads);
        Self {
            frames: Rate::default(),
            steps: Rate::default(),
            drawing: Rate::default(),
            gpu: Rate::default(),
            bottleneck: Bottleneck::Showing,
            peak: 0,
            trials,
            graph: Graph::new(),
            threads,
            frame_steps: Tally::default(),
            frame_particles: 0,
            busy: [[0.0; 2]; MAX_WORKERS],
            bins: vec![Tally::default(); BINS],
            last_frame: None,
            refreshed: Instant::now(),
        }
    }

    pub fn count_frame(&mut self, now: Instant) {
        let Some(time) = self.last_frame.replace(now).map(|last| now - last) else { return };
        self.frames.add(1, time);
        self.graph.add(time, self.threads);
        let steps = std::mem::take(&mut self.frame_steps);
        let particles = std::mem::take(&mut self.frame_particles);
        if particles > 0 {
            self.trials.add(self.threads, time, steps, particles);
        }
        let micros = time.as_secs_f64() * 1e6;
        let bin = &mut self.bins[((micros.log2() * BINS_PER_DOUBLING) as usize).min(BINS - 1)];
        *bin = *bin + Tally { count: 1, time };
        if now.saturating_duration_since(self.refreshed) >= REFRESH || self.frames.recent.count == 0 {
            self.refreshed = now;
            for rate in self.rates() {
                rate.refresh();
            }
            self.bottleneck = self.bottleneck.next(self.times(|rate| rate.recent));
        }
    }

    /// `period` picks which of each rate's tallies to take.
    pub fn times(&self, period: fn(&Rate) -> Tally) -> Times {
        Times {
            frames: period(&self.frames).time,
            simulating: period(&self.steps).time,
            drawing: period(&self.drawing).time,
        }
    }

    fn rates(&mut self) -> [&mut Rate; 4] {
        [&mut self.frames, &mut self.steps, &mut self.drawing, &mut self.gpu]
    }

    /// Each thread count gets figures of its own.
    fn begin_trial(&mut self, threads: usize) {
        self.threads = threads;
        self.trials.begin(threads);
        for rate in self.rates() {
            *rate = Rate { recent: rate.recent, ..Rate::default() };
        }
        self.bins.fill(Tally::default());
        self.skip_gap();
    }

    /// Notes that a frame shows so many particles in motion, whether or not they have taken a step since the last.
    pub fn see_moving(&mut self, particles: u64) {
        self.frame_particles = particles;
    }

    /// Keeps a pause between frames, as when the window is hidden, from counting as a slow frame.
    pub fn skip_gap(&mut self) {
        self.last_frame = None;
    }

    /// Takes in a new round, and the steps since the one `before`.
    pub fn count_steps(&mut self, frame: &Frame<'_>, before: &Report) {
        let now = &frame.report;
        let steps = now.step.saturating_sub(before.step);
        self.peak = self.peak.max(now.counts.peak);
        let threads = frame.batches().len();
        if threads != 0 && threads != self.threads {
            return self.begin_trial(threads);
        }
        let time = now.total_step_time - before.total_step_time;
        self.frame_steps = self.frame_steps + Tally { count: steps, time };
        self.steps.add(steps, time);
        self.drawing.add(now.drawn_rounds - before.drawn_rounds, now.total_draw_time - before.total_draw_time);
        for (busy, time) in self.busy.as_flattened_mut().iter_mut().zip(frame.batches().flat_map(Batch::times)) {
            *busy += (time.as_secs_f32() - *busy) * SMOOTHING;
        }
    }

    pub fn count_gpu_time(&mut self, time: Duration) {
        self.gpu.add(1, time);
    }

    /// The FPS of the slowest hundredth of the frames.
    pub fn low_fps(&self) -> Option<f64> {
        let wanted = self.frames.overall.count.div_ceil(100);
        let mut slowest = Tally::default();
        for bin in self.bins.iter().rev().filter(|bin| bin.count > 0) {
            let taken = bin.count.min(wanted - slowest.count);
            slowest = slowest + Tally { count: taken, time: bin.time.mul_f64(taken as f64 / bin.count as f64) };
        }
        slowest.per_second()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn meter_of(millis: impl IntoIterator<Item = u64>) -> Meter {
        let (mut meter, mut now) = (Meter::new(1), Instant::now());
        for time in [0].into_iter().chain(millis) {
            now += Duration::from_millis(time);
            meter.count_frame(now);
        }
        meter
    }

    #[test]
    fn fps_is_frames_over_time_and_the_low_is_the_slowest_hundredth() {
        assert_eq!(meter_of([1, 4]).frames.overall.per_second(), Some(400.0));
        let meter = meter_of([10; 99].into_iter().chain([100]));
        assert!((meter.frames.overall.per_second().unwrap() - 91.74).abs() < 0.005);
        assert_eq!(meter.low_fps(), Some(10.0));
    }
}
