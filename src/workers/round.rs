//! One round: a step of the simulation, the drawing of it, and an account of the time.

use std::time::{Duration, Instant};

use super::config::Config;
use super::drawing::{DrawRequest, DrawingTime, Lent, ShareDrawer, ShareTarget};
use super::loan::Loan;
use super::memory;
use super::report::StepTimes;
use super::scheduler::Scheduler;
use super::side::{Side, WorkerPart};
use crate::raster::{PointView, Rasterizer};
use crate::sim::{Columns, Plan, Planner, RowReader, Share, SimdLevel, Stepper};

pub(super) struct Round<'a> {
    pub moving: bool,
    pub started: Instant,
    pub draw: DrawRequest,
    /// Steps from the round's state to the moment that its picture shows.
    pub lead: f32,
    pub from: Columns<'a>,
    pub to: &'a mut Side,
    pub lent: &'a mut Lent,
}

pub(super) struct Outcome {
    pub visited: u64,
    pub times: StepTimes,
    pub finished: Instant,
}

/// The memory that rounds work in.
pub(super) struct RoundRunner {
    simd: SimdLevel,
    capacity: usize,
    stepper: Stepper,
    /// For the last picture of points, until something else is asked for.
    rasterizer: Option<Rasterizer>,
    #[cfg(test)]
    hooks: super::config::TestHooks,
}

impl RoundRunner {
    pub fn new(config: &Config) -> Self {
        Self {
            simd: config.simd,
            capacity: config.capacity,
            stepper: Stepper::new(config.capacity, config.simd, memory::words),
            rasterizer: None,
            #[cfg(test)]
            hooks: config.hooks.clone(),
        }
    }

    pub fn reserve(&mut self, threads: usize) {
        self.stepper.reserve(threads);
    }

    pub fn run(&mut self, round: Round<'_>, planner: &mut Planner, scheduler: &mut Scheduler) -> Outcome {
        let Round { moving, started, draw, lead, from, to, lent } = round;
        self.keep_rasterizer_for(&draw, scheduler.threads());
        let plan = self.stepper.plan(planner, moving, draw.row_cost(), scheduler);
        let visited = plan.items() as u64;
        let loan = lent.loan.as_mut().filter(|loan| draw.fits(plan, loan));
        lent.drawn = if loan.is_some() { draw } else { DrawRequest::Nothing };

        let simd = self.simd;
        let drawing_time = DrawingTime::default();
        let drawer = |target| ShareDrawer::new(simd, target, &drawing_time);
        let mut step = Step {
            stepper: &mut self.stepper,
            planner,
            from,
            to,
            #[cfg(test)]
            hooks: &self.hooks,
        };
        let mut picture = None;
        match (&draw, loan, &mut self.rasterizer) {
            (DrawRequest::Stream, Some(loan), _) => {
                let mut rows = loan.rows();
                step.advance(scheduler, |_, share| {
                    let rows = rows.take(share.window.clone());
                    move || drawer(ShareTarget::Stream(rows.open()))
                });
            }
            (DrawRequest::Points(view), Some(loan), Some(rasterizer)) => {
                let shared = &*rasterizer;
                step.advance(scheduler, |number, share| {
                    let first_row = share.window.start;
                    move || drawer(ShareTarget::Points(shared.splatter(view, number, first_row), lead))
                });
                picture = Some((view, loan, rasterizer));
            }
            _ => step.advance(scheduler, |_, _| || ()),
        }
        let mut times = account_for_step(started, drawing_time.total(), scheduler, &mut to.workers);

        if let Some((view, loan, rasterizer)) = picture {
            paint(rasterizer, view, simd, loan, to, scheduler);
        }
        let finished = Instant::now();
        times.drawing = (finished - started).saturating_sub(times.simulating);
        if lent.drawn == DrawRequest::Nothing {
            times.simulating += std::mem::take(&mut times.drawing);
        }
        times.threads_used = to.workers.len();
        times.barriers = scheduler.barriers();
        times.profile = scheduler.profile(finished - started);
        to.threads = scheduler.threads();
        Outcome { visited, times, finished }
    }

    /// It is made anew only when the picture's size changes, or there are more threads than ever.
    fn keep_rasterizer_for(&mut self, draw: &DrawRequest, threads: usize) {
        match draw {
            DrawRequest::Nothing => {}
            DrawRequest::Stream => self.rasterizer = None,
            DrawRequest::Points(view) => {
                self.rasterizer.take_if(|old| !old.serves(view, threads));
                let rows = Plan::rows_for(self.capacity);
                let make = || Rasterizer::new(view, rows, threads).expect("address space for a picture");
                self.rasterizer.get_or_insert_with(make);
            }
        }
    }
}

/// A step that has been planned.
struct Step<'a> {
    stepper: &'a mut Stepper,
    planner: &'a mut Planner,
    from: Columns<'a>,
    to: &'a mut Side,
    #[cfg(test)]
    hooks: &'a super::config::TestHooks,
}

impl Step<'_> {
    /// [`Stepper::advance`], with each share's number.
    fn advance<R: RowReader, Open: FnOnce() -> R + Send>(
        &mut self,
        scheduler: &mut Scheduler,
        mut reader_for: impl FnMut(usize, &Share) -> Open,
    ) {
        #[cfg(test)]
        let (hook, age) = (&self.hooks.before_share, self.planner.age);
        let mut shares = 0;
        self.stepper.advance(self.planner, self.from, &mut self.to.particles, scheduler, |share| {
            let number = shares;
            shares += 1;
            let open = reader_for(number, share);
            move || {
                #[cfg(test)]
                hook.iter().for_each(|hook| hook(number, age));
                open()
            }
        });
    }
}

/// Simulating and drawing alternate within a share, so the time of the step's phases is divided in their proportion.
fn account_for_step(
    started: Instant,
    drawing_time: Duration,
    scheduler: &Scheduler,
    workers: &mut Vec<WorkerPart>,
) -> StepTimes {
    let busy: Duration = scheduler.busy_times().sum();
    let drawing_share = if busy.is_zero() { 0.0 } else { drawing_time.div_duration_f64(busy).min(1.0) };
    let without_drawing = |time: Duration| time.mul_f64(1.0 - drawing_share);
    workers.clear();
    workers.extend(scheduler.busy_times().map(|busy| {
        let simulating = without_drawing(busy);
        WorkerPart { band: 0..0, simulating, drawing: busy.saturating_sub(simulating) }
    }));
    let serial = started.elapsed().saturating_sub(scheduler.parallel_time());
    StepTimes {
        simulating: serial + without_drawing(scheduler.parallel_time()),
        serial,
        slowest_worker: workers.iter().map(|worker| worker.simulating).max().unwrap_or_default(),
        mean_worker: without_drawing(busy) / workers.len() as u32,
        ..StepTimes::default()
    }
}

/// Finishes a picture of points whose shares have been splatted, and gives each worker its band.
fn paint(
    rasterizer: &mut Rasterizer,
    view: &PointView,
    simd: SimdLevel,
    loan: &mut Loan,
    side: &mut Side,
    scheduler: &mut Scheduler,
) {
    let stride = view.stride();
    let mut rows = loan.rows();
    rasterizer.finish(view, side.particles.layout.stretches.len(), simd, scheduler, |tile| {
        let rows = rows.take(tile.start * stride..tile.end * stride);
        move || {
            let mut window = rows.open();
            move |y, pixels: &[u32]| window.write(0, y * stride, pixels)
        }
    });
    let workers = scheduler.busy_times().len();
    side.workers.resize(workers, WorkerPart::default());
    for (worker, (part, busy)) in side.workers.iter_mut().zip(scheduler.busy_times()).enumerate() {
        part.band = rasterizer.band(worker, workers);
        part.drawing = busy.saturating_sub(part.simulating);
    }
}
