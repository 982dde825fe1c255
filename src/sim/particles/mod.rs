//! One worker's share of a step: load, move, and pack the survivors, in one pass over memory.
//!
//! [`move_share`] is the one loop over tasks. It hands each chunk to a kernel, which gets a `vector` of particles from the
//! passive side or from `launch`, has it `travel`, and packs it.
//!
//! The code is generic over [`Lanes`](crate::math::lanes::Lanes) and no lane depends on another, so every SIMD level and
//! the scalar reference agree to the bit. Features are branches that a whole run takes the same way.

// Each module uses only those in the groups above its own.
mod context;
mod shape;
mod vector;

mod forces;
mod sight;
mod triggers;

mod launch;
mod seek;
mod trails;

mod beams;
mod chunk;
mod travel;

pub(super) mod matter;
pub(super) mod meeting;
pub(super) mod walls;

mod common;
mod full;

pub(super) use self::chunk::CHUNK_ROWS;
use self::chunk::Chunk;
use self::context::Context;
pub(super) use self::context::Inputs;
pub(super) use self::forces::acceleration_of_body;
use self::launch::BirthBlock;
use self::vector::Packer;
use self::walls::WallPass;
use super::collide::grid::WallGrid;
use super::collide::moves::MOVE_ROWS;
use super::column::Column;
use super::matter::Solved;
use super::plan::{Input, Output, Run, RunSlice, Share};
use super::table::ColumnsMut;
use crate::math::level::{SimdLevel, with_lanes};

/// The code that a run needs. Even as a branch that is never taken, a feature takes registers from the loop.
#[derive(Clone, Copy)]
enum Kernel<'a> {
    Common,
    CommonInFields,
    /// In a game, for particles whose step does not depend on their records.
    CommonWithRecords,
    /// Among blasts, matter or bodies, with no walls.
    CommonWithMeetings,
    Full,
    AmongWalls(&'a WallGrid),
    Matter(&'a Solved<'a>),
    /// Only a copy, in a round that takes no step.
    MatterWithHeat,
}

impl<'a> Kernel<'a> {
    /// `context` is of the particles that move, which for a ribbon are those that make it.
    fn for_run(run: &Run, context: &Context<'a>, inputs: &'a Inputs<'_>) -> Self {
        let meets_walls = inputs.plan.moving && context.emitter.beam.is_none();
        match (&inputs.solved, context.walls) {
            (Some(solved), _) if run.kind.emitter.matter.is_some() => Self::Matter(solved),
            (None, _) if run.extras.heat => Self::MatterWithHeat,
            (_, Some(grid)) if meets_walls => Self::AmongWalls(grid),
            _ if full::has_rare_features(run) => Self::Full,
            _ => Self::for_common_run(run, context, !inputs.plan.fields.is_empty()),
        }
    }

    /// Each kernel for common runs adds one thing. A run that needs two takes the full one.
    fn for_common_run(run: &Run, context: &Context<'_>, has_fields: bool) -> Self {
        // A floor and bounds move with each start, so the step must read the records.
        let is_placed = context.emitter.floor.is_some() || context.emitter.bounds.is_some();
        match (run.extras.record, context.has_meetings(), has_fields) {
            (false, false, false) => Self::Common,
            (false, false, true) => Self::CommonInFields,
            (false, true, false) => Self::CommonWithMeetings,
            (true, false, false) if !is_placed => Self::CommonWithRecords,
            _ => Self::Full,
        }
    }

    fn chunk_rows(self) -> usize {
        if matches!(self, Self::AmongWalls(_)) { MOVE_ROWS } else { CHUNK_ROWS }
    }
}

pub(super) fn move_share(
    inputs: &Inputs<'_>,
    share: &Share,
    window: ColumnsMut<'_>,
    walls: &mut WallPass,
    output: &mut Output,
) {
    let Inputs { simd, plan, live_counts, .. } = *inputs;
    let stale_depth = plan.stale_depth.saturating_sub(share.window.start);
    let mut packer = Packer::new(window);
    let mut births = BirthBlock::new();
    output.reset();
    for tasks in plan.tasks[share.tasks.clone()].chunk_by(|a, b| a.run == b.run) {
        let index = tasks[0].run;
        let run = &plan.runs[index];
        // A ribbon's last tasks are of the particles that make it, and only those need a context.
        let moved_run = tasks[tasks.len() - 1].parent.unwrap_or(index);
        let context = Context::new(inputs, &plan.runs[moved_run]);
        let kernel = Kernel::for_run(run, &context, inputs);
        let is_common = !full::is_needed_by(run, &context) && plan.fields.is_empty();
        let first_row = packer.rows();
        for task in tasks {
            let passive = inputs.rows_of(task);
            for first in task.items.clone().step_by(kernel.chunk_rows()) {
                let task = task.part(first..task.items.end.min(first + kernel.chunk_rows()));
                let mut chunk = Chunk { plan, passive, context: &context, task, births: &mut births, output };
                // The packer goes by value, so that it stays in registers.
                packer = match kernel {
                    Kernel::Common => with_lanes!(simd, l => common::move_chunk::<_, false>(l, chunk, packer)),
                    Kernel::CommonInFields => with_lanes!(simd, l => common::move_chunk::<_, true>(l, chunk, packer)),
                    Kernel::AmongWalls(grid) if is_common && let Input::Survivors(held) = chunk.task.input => {
                        with_lanes!(simd, l => common::fly_survivors(l, &chunk, held, grid, walls));
                        walls.resolve(simd, &context, grid);
                        with_lanes!(simd, l => common::land_survivors(l, chunk, held, walls, packer))
                    }
                    Kernel::AmongWalls(grid) if !chunk.is_of_segments() => {
                        with_lanes!(simd, l => full::fly_chunk(l, &mut chunk, grid, walls));
                        walls.resolve(simd, &context, grid);
                        move_in_full(simd, chunk, Some(walls), packer)
                    }
                    Kernel::CommonWithRecords if let Input::Survivors(held) = chunk.task.input => {
                        with_lanes!(simd, l => common::move_recorded_survivors(l, chunk, held, packer))
                    }
                    Kernel::CommonWithMeetings if let Input::Survivors(held) = chunk.task.input => {
                        with_lanes!(simd, l => common::move_meeting_survivors(l, chunk, held, packer))
                    }
                    Kernel::Full | Kernel::CommonWithRecords | Kernel::CommonWithMeetings | Kernel::AmongWalls(_) => {
                        move_in_full(simd, chunk, None, packer)
                    }
                    Kernel::Matter(solved) => with_lanes!(simd, l => matter::move_chunk(l, chunk, solved, packer)),
                    Kernel::MatterWithHeat => with_lanes!(simd, l => matter::copy_chunk(l, &chunk, packer)),
                };
            }
        }

        let rows = first_row..packer.rows();
        if !run.extras.depth {
            packer.clear_depth(rows.clone(), stale_depth);
        }
        if !rows.is_empty() {
            let first = [Column::X, Column::Y].map(|column| packer.columns().get(column, first_row, 1)[0]);
            output.pieces.push(RunSlice { run: index, row: share.window.start + first_row, len: rows.len(), first });
        }
    }
    if stale_depth > 0 && plan.is_flat() {
        packer.clear_depth(packer.rows()..share.window.len(), stale_depth);
    }
    triggers::update_live_counts(live_counts, output);
}

/// A function of its own, so that the largest kernel is compiled only once for each SIMD level.
fn move_in_full<'a>(simd: SimdLevel, chunk: Chunk<'_>, walls: Option<&WallPass>, packer: Packer<'a>) -> Packer<'a> {
    with_lanes!(simd, l => full::move_chunk(l, chunk, walls, packer))
}
