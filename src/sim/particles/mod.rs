//! One worker's share of a step: load, move, and pack the survivors, in one pass over memory.
//!
//! [`move_share`] is the one loop over tasks. It hands each chunk to a kernel, which gets a `vector` of particles from the
//! passive side or from `launch`, has it `travel`, and packs it.
//!
//! The code is generic over [`Lanes`](crate::math::lanes::Lanes) and no lane depends on another, so every SIMD level and
//! the scalar reference agree to the bit. Features are branches that a whole run takes the same way.

mod beams;
mod chunk;
mod common;
mod context;
mod forces;
mod full;
mod launch;
pub(super) mod matter;
mod seek;
mod trails;
mod travel;
mod triggers;
mod vector;
pub(super) mod walls;

pub(super) use self::chunk::CHUNK_ROWS;
use self::chunk::Chunk;
pub(super) use self::chunk::Inputs;
use self::context::Context;
use self::launch::BirthBlock;
use self::vector::Packer;
use super::column::Column;
use super::matter::Solved;
use super::plan::{Output, Piece, Run, Share};
use super::table::ColumnsMut;
use crate::math::level::with_lanes;

/// The code that a run needs. Even as a branch that is never taken, a feature takes registers from the loop.
#[derive(Clone, Copy)]
enum Kernel<'a> {
    Common,
    /// With walls and fields.
    CommonInWorld,
    Full,
    Matter(&'a Solved<'a>),
}

impl<'a> Kernel<'a> {
    fn for_run(run: &Run, inputs: &'a Inputs<'_>) -> Self {
        match &inputs.solved {
            Some(solved) if run.kind.emitter.matter.is_some() => Self::Matter(solved),
            _ if full::is_needed_by(run) => Self::Full,
            _ if inputs.plan.walls.is_some() || !inputs.plan.fields.is_empty() => Self::CommonInWorld,
            _ => Self::Common,
        }
    }
}

pub(super) fn move_share(inputs: &Inputs<'_>, share: &Share, window: ColumnsMut<'_>, output: &mut Output) {
    let Inputs { simd, plan, passive, live_counts, .. } = *inputs;
    let stale_depth = plan.stale_depth.saturating_sub(share.window.start);
    let mut packer = Packer::new(window);
    let mut births = BirthBlock::new();
    output.reset();
    for tasks in plan.tasks[share.tasks.clone()].chunk_by(|a, b| a.run == b.run) {
        let index = tasks[0].run;
        let run = &plan.runs[index];
        let kernel = Kernel::for_run(run, inputs);
        // A ribbon's last tasks are of the particles that make it, and only those need a context.
        let moved_run = tasks[tasks.len() - 1].parent.unwrap_or(index);
        let context = Context::new(plan, &plan.runs[moved_run], live_counts);
        let first_row = packer.rows();
        for task in tasks {
            for first in task.items.clone().step_by(CHUNK_ROWS) {
                let task = task.part(first..task.items.end.min(first + CHUNK_ROWS));
                let chunk = Chunk { plan, passive, context: &context, task, births: &mut births, output };
                // The packer goes by value, so that it stays in registers.
                packer = match kernel {
                    Kernel::Common => with_lanes!(simd, l => common::move_chunk::<_, false>(l, chunk, packer)),
                    Kernel::CommonInWorld => with_lanes!(simd, l => common::move_chunk::<_, true>(l, chunk, packer)),
                    Kernel::Full => with_lanes!(simd, l => full::move_chunk(l, chunk, packer)),
                    Kernel::Matter(solved) => with_lanes!(simd, l => matter::move_chunk(l, chunk, solved, packer)),
                };
            }
        }

        let rows = first_row..packer.rows();
        if !run.extras.depth {
            packer.clear_depth(rows.clone(), stale_depth);
        }
        if !rows.is_empty() {
            let first = [Column::X, Column::Y].map(|column| packer.columns().get(column, first_row, 1)[0]);
            output.pieces.push(Piece { run: index, row: share.window.start + first_row, len: rows.len(), first });
        }
    }
    if stale_depth > 0 && plan.is_flat() {
        packer.clear_depth(packer.rows()..share.window.len(), stale_depth);
    }
    triggers::update_live_counts(live_counts, output);
}
