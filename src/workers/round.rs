//! One round: a step of the simulation, the drawing of it, and an account of the time.

use std::time::{Duration, Instant};

use super::config::Config;
use super::drawing::{DrawJob, DrawRequest, Drawer, Drawn, Lent};
use super::memory;
use super::report::StepTimes;
use super::scheduler::Scheduler;
use super::side::{Side, WorkerPart};
use crate::raster::Painter;
use crate::sim::{Columns, Planner, Sizing, Stepper};

pub(super) struct Round<'a> {
    /// Whether the round takes a step. Otherwise it only copies the current state.
    pub moving: bool,
    pub started: Instant,
    pub draw: &'a DrawRequest,
    /// Steps from the round's state to the present.
    pub lead: f32,
    pub from: Columns<'a>,
    pub to: &'a mut Side,
    pub lent: &'a mut Lent,
}

pub(super) struct Outcome {
    pub visited: u64,
    pub is_drawn: bool,
    pub times: StepTimes,
    pub finished: Instant,
}

/// The memory that rounds work in.
pub(super) struct RoundRunner {
    pub stepper: Stepper,
    drawer: Drawer,
}

impl RoundRunner {
    pub fn new(config: &Config) -> Self {
        let stepper = Stepper::new(Sizing::whole(config.capacity), config.simd, memory::words);
        Self { stepper, drawer: Drawer::new(config.simd, config.capacity) }
    }

    pub fn reserve(&mut self, threads: usize) {
        self.stepper.reserve(threads);
    }

    pub fn run(&mut self, round: Round<'_>, planner: &mut Planner, scheduler: &mut Scheduler) -> Outcome {
        let Round { moving, started, draw, lead, from, to, lent } = round;
        #[cfg(test)]
        scheduler.set_hook_step(planner.age + u64::from(moving));
        let visited = self.stepper.step(planner, moving, from, &mut to.particles, draw.row_cost(), scheduler) as u64;
        let stepped = Instant::now();
        let serial = (stepped - started).saturating_sub(scheduler.parallel_time());
        to.threads = scheduler.threads();
        to.workers.clear();
        to.workers.extend(scheduler.busy_times().map(|simulating| WorkerPart { simulating, ..WorkerPart::default() }));
        let slowest_worker = scheduler.busy_times().max().unwrap_or_default();
        let mean_worker = scheduler.busy_times().sum::<Duration>() / to.workers.len() as u32;

        let job = DrawJob {
            request: draw,
            live_lead: lead,
            threads: to.threads,
            buffer: &to.particles,
            layout: &mut to.list,
            loan: lent.loan.as_mut(),
        };
        lent.drawn = self.drawer.draw(job, scheduler);
        let is_drawn = lent.drawn != Drawn::Nothing;
        let finished = if is_drawn { Instant::now() } else { stepped };
        note_drawing(lent.drawn, scheduler, &mut to.workers);

        let times = StepTimes {
            simulating: stepped - started,
            drawing: finished - stepped,
            serial,
            slowest_worker,
            mean_worker,
            threads_used: to.workers.len(),
            barriers: scheduler.barriers(),
            profile: scheduler.profile(finished - started),
        };
        Outcome { visited, is_drawn, times, finished }
    }
}

/// Gives each worker its time on what was `drawn`, and its band of a picture. Drawing may have used more workers
/// than the step did.
fn note_drawing(drawn: Drawn, scheduler: &Scheduler, parts: &mut Vec<WorkerPart>) {
    let workers = scheduler.busy_times().len();
    parts.resize(workers, WorkerPart::default());
    for (worker, (part, busy)) in parts.iter_mut().zip(scheduler.busy_times()).enumerate() {
        part.drawing = busy.saturating_sub(part.simulating);
        if let Drawn::Picture(painted) = drawn {
            part.band = Painter::band(painted.size, worker, workers);
        }
    }
}
