//! One round from start to end: the planner plans, every worker simulates and draws, the planner takes it in.

use std::ops::Range;
use std::sync::OnceLock;
use std::task::Waker;
use std::time::{Duration, Instant};

use crossbeam_utils::sync::Unparker;

use super::column::Column;
use super::command::DrawRequest;
use super::config::Config;
use super::exchange::arena::{Columns, ColumnsMut};
use super::exchange::barrier::Abandoned;
use super::exchange::buffers::{Access, Buffers};
use super::exchange::handoff::{Active, Job, Next, Side};
use super::kernel::{self, Work, stream, walls};
use super::matter::Solver;
use super::plan::{Output, Run, Times};
use super::planner::{LiveCounts, Planner};
use crate::math::lanes::MAX_WIDTH;
use crate::math::level::SimdLevel;
use crate::raster::{PointView, Points, Rasterizer};

pub(super) struct Rounds {
    buffers: Buffers,
    live_counts: LiveCounts,
    /// Made by a worker, when matter is first started.
    solver: OnceLock<Solver>,
    capacity: usize,
    simd: SimdLevel,
    /// For an owner that waits in `Simulation::wait`, and for one that waits elsewhere.
    owner: Unparker,
    waker: Waker,
    #[cfg(test)]
    probe: Option<super::config::Probe>,
}

impl Rounds {
    pub fn new(config: &Config, buffers: Buffers, live_counts: LiveCounts, owner: Unparker) -> Self {
        Self {
            buffers,
            live_counts,
            solver: OnceLock::new(),
            capacity: config.capacity,
            simd: config.simd,
            owner,
            waker: config.waker.clone(),
            #[cfg(test)]
            probe: config.probe.clone(),
        }
    }

    /// Steps a worker's share, and has `draw` look at each few rows while they are in the cache, with
    /// the x and y of the velocities to draw them with.
    fn simulate_and_draw(
        &self,
        work: Work<'_>,
        window: ColumnsMut<'_>,
        mut draw: impl FnMut(&Run, Columns<'_>, [&[u32]; 2], Range<usize>),
    ) -> Duration {
        let (mut drawing, plan, mut slowed) = (Duration::ZERO, work.plan, [[0; _]; 2]);
        let mut timed = |run: &Run, columns: Columns<'_>, rows: Range<usize>| {
            let started = Instant::now();
            let length = rows.len() + MAX_WIDTH;
            let mut velocity =
                [Column::VelocityX, Column::VelocityY].map(|column| columns.get(column, rows.start, length));
            if let Some(grid) = plan.walls_for(run) {
                walls::drawn_velocities(self.simd, grid, run.kind.emitter.stretch, columns, rows.clone(), &mut slowed);
                velocity = slowed.each_ref().map(|words| &words[..length]);
            }
            draw(run, columns, velocity, rows);
            drawing += started.elapsed();
        };
        kernel::run(self.simd, work, window, Some(&mut timed));
        drawing
    }

    /// The phases of a picture of points that follow the splatting.
    fn draw_band(
        &self,
        active: &Active<'_>,
        view: &PointView,
        rasterizer: &Rasterizer,
        output: &mut Output,
    ) -> Result<(), Abandoned> {
        active.end_phase()?;
        let (started, worker, stride) = (Instant::now(), active.worker(), rasterizer.stride());
        let mut band = rasterizer.band(view, worker, active.workers());
        if view.blooms() {
            band.gather_glow();
            active.end_phase()?;
            if worker == 0 {
                rasterizer.blur_glow(view);
            }
            active.end_phase()?;
        }
        let (rows, loan) = (band.rows(), self.buffers.loan(active));
        let mut window = loan.claim(rows.start * stride..rows.end * stride);
        band.compose(self.simd, &mut |y, pixels| window.write(0, (y - rows.start) * stride, pixels));
        (output.band, output.times.drawing_band) = (rows, started.elapsed());
        Ok(())
    }

    fn wake_owner(&self) {
        self.owner.unpark();
        self.waker.wake_by_ref();
    }
}

fn points<'a>(run: &'a Run, columns: Columns<'a>, [x, y]: [&'a [u32]; 2], rows: Range<usize>, lead: f32) -> Points<'a> {
    // Every window has a vector of room after its last particle.
    let words = |column| columns.get(column, rows.start, rows.len() + MAX_WIDTH);
    Points {
        kind: &run.kind,
        count: rows.len(),
        position: Column::POSITION.map(words),
        velocity: [x, y, words(Column::VelocityZ)],
        has_depth: run.extras.depth,
        clock: words(Column::Clock),
        identity: words(Column::Identity),
        tint: run.extras.tint.then(|| words(Column::Tint)),
        scale: run.is_drawn_aimed().then(|| words(Column::Scale)),
        lead,
    }
}

impl AsRef<Buffers> for Rounds {
    fn as_ref(&self) -> &Buffers {
        &self.buffers
    }
}

impl Job for Rounds {
    type Planner = Planner;
    type Output = Output;

    fn plan(&self, planner: &mut Planner, side: Side, shown: bool) -> Next {
        self.buffers.plan(side, |plan, loan| planner.plan(plan, loan, shown))
    }

    fn compute(&self, active: &Active<'_>, output: &mut Output) -> Result<(), Abandoned> {
        let (started, worker) = (Instant::now(), active.worker());
        let Access { plan, passive, window } = self.buffers.access(active);
        #[cfg(test)]
        if let Some(probe) = &self.probe {
            probe.0(worker, plan.age);
        }
        let share = &plan.shares[worker];
        let make_solver = || Solver::new(self.capacity).expect("address space for matter");
        let solver = (plan.matter.tasks > 0).then(|| self.solver.get_or_init(make_solver));
        let work = Work { plan: &plan, share, passive, live_counts: &self.live_counts, solver, output };
        kernel::solve_matter(self.simd, &work, active)?;
        let drawing_share = match &plan.draw {
            DrawRequest::Nothing => {
                kernel::run(self.simd, work, window, None);
                Duration::ZERO
            }
            DrawRequest::Stream => {
                let loan = self.buffers.loan(active);
                let mut to = loan.claim(share.window.clone());
                self.simulate_and_draw(work, window, |run, from, velocity, rows| {
                    stream::write(self.simd, run.extras, from, velocity, rows, &mut to)
                })
            }
            DrawRequest::Points(view, rasterizer) => {
                let mut splatter = rasterizer.splatter(view, worker, share.window.clone());
                self.simulate_and_draw(work, window, |run, from, velocity, rows| {
                    if run.kind.is_drawn_as_sprites() {
                        splatter.splat(self.simd, &points(run, from, velocity, rows, plan.lead));
                    }
                })
            }
        };
        let share_done = Instant::now();
        let simulating = (share_done - started).saturating_sub(drawing_share);
        (output.band, output.times) =
            (0..0, Times { simulating, drawing_share, share_done, drawing_band: Duration::ZERO });
        match &plan.draw {
            DrawRequest::Points(view, rasterizer) => self.draw_band(active, view, rasterizer, output),
            DrawRequest::Nothing | DrawRequest::Stream => Ok(()),
        }
    }

    fn finish(&self, planner: &mut Planner, active: &Active<'_>, outputs: &[Option<Output>]) {
        self.buffers.finish(active, |plan, header| {
            let room = self.solver.get().filter(|_| plan.matter.births > 0).map(Solver::room);
            planner.finish(plan, outputs, room.as_ref().map_or(&[], |room| &room.shortfalls), header);
        });
    }

    fn published(&self, planner: &Planner) {
        if !planner.is_hurrying() {
            self.wake_owner();
        }
    }

    fn failed(&self) {
        self.wake_owner();
    }
}
