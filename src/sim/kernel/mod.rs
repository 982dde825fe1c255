//! One worker's share of a round: load, move, and pack the survivors, in one pass over memory.
//!
//! [`run`] gives each task to `common` or `full`. They get a vector of `particles` from the passive side or from
//! `launch`, take its `step`, and pack it. `stream` then copies what shaders read.
//!
//! The code is generic over [`Lanes`](crate::math::lanes::Lanes) and no lane depends on another, so every SIMD level and
//! the scalar reference agree to the bit. Features are branches that a whole run takes the same way.

mod beams;
mod common;
mod context;
mod forces;
mod full;
mod launch;
mod matter;
mod particles;
mod seek;
mod step;
pub(super) mod stream;
mod trails;
mod triggers;
pub(super) mod walls;
mod work;

use self::particles::Packer;
use self::work::DrawRows;
pub(super) use self::work::Work;
use super::exchange::arena::ColumnsMut;
use super::exchange::barrier::Abandoned;
use super::exchange::handoff::Active;
use super::matter::Solver;
use super::plan::Task;
use crate::math::level::{SimdLevel, with_lanes};

/// The phases of a step with matter that come before [`run`]. Every worker must call it.
pub(super) fn solve_matter(level: SimdLevel, work: &Work<'_>, active: &Active<'_>) -> Result<(), Abandoned> {
    let Some(solver) = work.solver else { return Ok(()) };
    with_lanes!(level, l => matter::load(l, work, solver, Solver::part(work.plan.matter.survivors, active)));
    solver.solve(level, work.plan, active)?;
    if work.plan.matter.births > 0 {
        if active.worker() == 0 {
            solver.find_room(work.plan, |placer| matter::place_births(work, placer));
        }
        active.end_phase()?;
    }
    Ok(())
}

pub(super) fn run(level: SimdLevel, mut work: Work<'_>, window: ColumnsMut<'_>, mut draw: Option<&mut DrawRows<'_>>) {
    let mut packer = Packer::new(window);
    work.output.reset();
    if let Some(solver) = work.solver {
        with_lanes!(level, l => matter::pack(l, &mut work, &mut packer, &solver.solved(), draw.as_deref_mut()));
    }

    let Work { plan, share, .. } = work;
    let tasks = &plan.tasks[share.tasks.start.max(plan.matter.tasks).min(share.tasks.end)..share.tasks.end];
    let is_full = |task: &Task| full::is_needed_by(&plan.runs[task.run]);
    // Even as a branch that is never taken, a feature's code takes registers from the loop. So there are three.
    for tasks in tasks.chunk_by(|a, b| is_full(a) == is_full(b)) {
        let (work, draw) = (&mut work, draw.as_deref_mut());
        if is_full(&tasks[0]) {
            with_lanes!(level, l => full::run_tasks(l, work, tasks, &mut packer, draw));
        } else if plan.walls.is_some() || !plan.fields.is_empty() {
            packer = with_lanes!(level, l => common::run_tasks::<_, true>(l, work, tasks, packer, draw));
        } else {
            packer = with_lanes!(level, l => common::run_tasks::<_, false>(l, work, tasks, packer, draw));
        }
    }

    let stale_depth = if plan.is_flat() { plan.stale_depth.saturating_sub(share.window.start) } else { 0 };
    packer.clear_depth(packer.rows()..share.window.len(), stale_depth);
    triggers::update_live_counts(work.live_counts, work.output);
}
