//! The figures for one thread count, from its runs' samples.

use std::time::Duration;

use serde::Serialize;

use super::frames::Sample;
use super::measure::TimedRun;
use crate::sim::Digest;
use crate::workers::Profile;

/// Mean milliseconds a frame. `simulate` and `draw` are the workers' times. They overlap the other four, which are
/// the main thread's and add up to the frame.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Split {
    pub simulate: f64,
    pub draw: f64,
    pub wait: f64,
    pub upload: f64,
    pub gpu: f64,
    pub present: f64,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct RunFigures {
    pub fps: f64,
    pub seconds: f64,
    pub step_ms: f64,
    pub copy_ns_per_particle: f64,
    pub state_hash: Digest,
    pub run_hash: Digest,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Row {
    pub threads: usize,
    pub particles: f64,
    pub visited: f64,
    pub fps: f64,
    /// The standard deviation of the runs' FPS. One run has none.
    pub fps_spread: Option<f64>,
    pub speedup: f64,
    /// One standard error.
    pub speedup_error: Option<f64>,
    /// Half the width of its 95% interval, from the ratios of runs that took turns.
    pub speedup_margin: Option<f64>,
    pub efficiency: f64,
    /// The live particles times the FPS.
    pub particles_per_second: f64,
    pub p50_ms: f64,
    pub p99_ms: f64,
    /// The FPS of the slowest hundredth of the frames.
    pub low_fps: f64,
    pub step_ms: f64,
    pub step_speedup: f64,
    /// The part of a step that one thread spends planning and gathering.
    pub serial_ms: f64,
    /// The mean worker's time on blocks, divided by the busiest worker's. Waiting counts in neither.
    pub balance: f64,
    /// The most threads that any step had enough work for.
    pub threads_used: usize,
    /// The CPU time of a frame's blocks and serial parts, drawing included.
    pub work_ms: f64,
    /// The serial parts, and each phase's longest block.
    pub span_ms: f64,
    pub barriers: f64,
    /// A worker's mean time at the barriers.
    pub waiting_ms: f64,
    pub ns_per_particle: f64,
    pub bytes_per_particle: f64,
    pub copy_ns_per_particle: f64,
    pub split_ms: Split,
    /// The GPU's own time for a frame, where the adapter has timestamps.
    pub gpu_timestamp_ms: Option<f64>,
    pub state_hash: Digest,
    pub run_hash: Digest,
    pub runs: Vec<RunFigures>,
    /// Over all runs.
    pub frames: usize,
}

pub(super) fn millis(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

pub(super) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut sum = 0.0;
    let mut count = 0.0;
    for value in values {
        sum += value;
        count += 1.0;
    }
    sum / count
}

/// The sample standard deviation, with Bessel's correction. One value has none.
pub(super) fn deviation(values: &[f64]) -> Option<f64> {
    let middle = mean(values.iter().copied());
    let count = values.len() as f64;
    (count > 1.0).then(|| (values.iter().map(|value| (value - middle).powi(2)).sum::<f64>() / (count - 1.0)).sqrt())
}

impl Row {
    /// Speed-ups are relative to the `first` row. They are 1 in that row itself.
    pub(super) fn new(threads: usize, runs: &[TimedRun], first: Option<&Self>) -> Self {
        let samples = || runs.iter().flat_map(|run| &run.samples);
        let mean_ms = |part: fn(&Sample) -> Duration| mean(samples().map(part).map(millis));
        let mut frames: Vec<f64> = samples().map(|sample| millis(sample.frame)).collect();
        frames.sort_by(f64::total_cmp);
        let percentile = |percent: usize| frames[(frames.len() * percent).div_ceil(100) - 1];
        let slowest = &frames[frames.len() - frames.len().div_ceil(100)..];

        let particles = mean(samples().map(|sample| sample.report.counts.live as f64));
        let step_ms = mean_ms(|sample| sample.report.last_step.simulating);
        let profile = |part: fn(Profile) -> Duration| {
            mean(samples().filter_map(|sample| sample.report.last_step.profile).map(part).map(millis))
        };
        // The mean of no timestamps is not a number.
        let gpu_timestamp_ms = mean(samples().filter_map(|sample| sample.on_gpu).map(millis));
        let mut row = Self {
            threads,
            particles,
            visited: mean(samples().map(|sample| sample.report.visited as f64)),
            fps: 1e3 / mean_ms(|sample| sample.frame),
            fps_spread: deviation(&runs.iter().map(TimedRun::fps).collect::<Vec<_>>()),
            speedup: 1.0,
            speedup_error: Some(0.0),
            speedup_margin: Some(0.0),
            efficiency: 1.0,
            particles_per_second: particles * 1e3 / mean_ms(|sample| sample.frame),
            frames: frames.len(),
            p50_ms: percentile(50),
            p99_ms: percentile(99),
            low_fps: 1e3 / mean(slowest.iter().copied()),
            step_ms,
            step_speedup: 1.0,
            serial_ms: mean_ms(|sample| sample.report.last_step.serial),
            balance: mean_ms(|sample| sample.report.last_step.mean_worker)
                / mean_ms(|sample| sample.report.last_step.slowest_worker),
            threads_used: samples().map(|sample| sample.report.last_step.threads_used).max().unwrap_or(1),
            work_ms: profile(|profile| profile.work),
            span_ms: profile(|profile| profile.span),
            barriers: mean(samples().map(|sample| f64::from(sample.report.last_step.barriers))),
            waiting_ms: profile(|profile| profile.waiting),
            ns_per_particle: step_ms * 1e6 / particles.max(1.0),
            bytes_per_particle: runs[0].bytes_per_particle,
            copy_ns_per_particle: mean(runs.iter().map(|run| run.copy_ns_per_particle)),
            split_ms: Split {
                simulate: step_ms,
                draw: mean_ms(|sample| sample.report.last_step.drawing),
                wait: mean_ms(|sample| sample.wait),
                upload: mean_ms(|sample| sample.upload),
                gpu: mean_ms(|sample| sample.gpu),
                present: mean_ms(|sample| sample.present),
            },
            gpu_timestamp_ms: gpu_timestamp_ms.is_finite().then_some(gpu_timestamp_ms),
            state_hash: runs[0].hashes.state,
            run_hash: runs[0].hashes.run,
            runs: runs.iter().map(RunFigures::new).collect(),
        };
        if let Some(first) = first {
            row.speedup = row.fps / first.fps;
            row.speedup_error = row.relative_error_against(first).map(|error| error * row.speedup);
            row.speedup_margin = row.margin_against(first);
            row.efficiency = row.speedup * first.threads as f64 / threads as f64;
            row.step_speedup = first.step_ms / step_ms;
        }
        row
    }

    /// Half the width of the 95% interval of the ratio of two rows' FPS, by Student's t.
    pub fn margin_against(&self, other: &Self) -> Option<f64> {
        /// The two-sided 95% values, for 1 to 10 degrees of freedom.
        const STUDENTS_T: [f64; 10] = [12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23];
        const T_OF_MANY: f64 = 2.2;
        let ratios: Vec<_> = self.runs.iter().zip(&other.runs).map(|(own, other)| own.fps / other.fps).collect();
        let standard_error = deviation(&ratios)? / (ratios.len() as f64).sqrt();
        Some(standard_error * STUDENTS_T.get(ratios.len() - 2).unwrap_or(&T_OF_MANY))
    }

    /// The standard error of the ratio of two rows' FPS, as a share of that ratio. The two rows' relative errors add in
    /// quadrature.
    fn relative_error_against(&self, other: &Self) -> Option<f64> {
        let own = |row: &Self| Some(row.fps_spread? / row.fps / (row.runs.len() as f64).sqrt());
        Some(own(self)?.hypot(own(other)?))
    }
}

impl RunFigures {
    fn new(run: &TimedRun) -> Self {
        Self {
            fps: run.fps(),
            seconds: run.seconds(),
            step_ms: mean(run.samples.iter().map(|sample| millis(sample.report.last_step.simulating))),
            copy_ns_per_particle: run.copy_ns_per_particle,
            state_hash: run.hashes.state,
            run_hash: run.hashes.run,
        }
    }
}
