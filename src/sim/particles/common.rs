//! The kernel for the runs that use only the common features, which keeps all of a particle in registers.

use super::chunk::Chunk;
use super::vector::{Packer, Particles};
use super::{launch, travel};
use crate::math::lanes::Lanes;
use crate::sim::plan::Input;

#[inline(always)]
pub(super) fn move_chunk<'a, L: Lanes, const HAS_FIELDS: bool>(
    l: L,
    chunk: Chunk<'_>,
    mut packer: Packer<'a>,
) -> Packer<'a> {
    let Chunk { plan, passive, context, task, births, output } = chunk;
    let run = context.run;
    let mut items = task.items;
    match task.input {
        Input::Survivors(held) => {
            let mut row = items.start;
            while row < items.end {
                let mut particles = Particles::load(l, passive, row, held, run.anchor_drifts);
                let mut keep = l.first(items.end - row);
                if plan.moving {
                    keep = travel::advance::<L, HAS_FIELDS>(l, context, &mut particles, keep, None, output);
                }
                packer.push(l, &particles, keep, run.extras);
                row += L::WIDTH;
            }
        }
        Input::Births(orders) => {
            while !items.is_empty() {
                let count = births.fill::<false>(&plan.orders[orders.clone()], items.clone());
                let mut row = 0;
                while row < count {
                    let (mut particles, part, has_life) = births.launch::<L, false>(l, context, row);
                    let present = l.first(count - row);
                    launch::count_unborn(l, context, &particles, present & !has_life, output);
                    let born = present & has_life;
                    let keep = travel::advance::<L, HAS_FIELDS>(l, context, &mut particles, born, Some(part), output);
                    packer.push(l, &particles, keep, run.extras);
                    row += L::WIDTH;
                }
                items.start += count;
            }
        }
    }
    packer
}
