//! Whether a wall stands between a particle and a point, for seekers and trails.

use super::context::Context;
use crate::math::lanes::{Lanes, MAX_WIDTH, set_bits};
use crate::math::triple::Triple;
use crate::sim::collide::grid::WallGrid;
use crate::sim::collide::moves::point_at;
use crate::sim::old_rules;

/// Those of the `present` lanes that would meet a wall on a `step` from where they are.
#[inline(always)]
pub(super) fn would_hit<L: Lanes>(
    l: L,
    context: &Context<'_>,
    grid: &WallGrid,
    at: Triple<L>,
    step: Triple<L>,
    present: L::Mask,
) -> L::Mask {
    let lanes = l.bits(present & grid.near_move(l, at.xy(), at.xy() + step.xy()));
    let mut starts = [[0; MAX_WIDTH]; 2];
    let mut steps = [[0; MAX_WIDTH]; 2];
    at.xy().store(l, &mut starts, 0);
    step.xy().store(l, &mut steps, 0);
    let mut hits = [0; MAX_WIDTH];
    for lane in set_bits(lanes) {
        let from = point_at(&starts, lane);
        let step = point_at(&steps, lane);
        let is_blocked = if context.run.kind.edition.has_old_walls() {
            old_rules::walls::is_blocked(grid, from, step)
        } else {
            grid.stop(from, from + step).is_some()
        };
        hits[lane] = is_blocked.into();
    }
    l.has_bits(l.load_words(&hits, 0), 1)
}
