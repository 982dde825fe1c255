//! What sets water, goo and sand apart. Several of these have little margin, so change one at a time.

use super::state::material_of;
use crate::effect::matter::Matter;
use crate::math::lanes::Lanes;

/// A number for each of water, goo and sand.
#[derive(Clone, Copy)]
pub(super) struct Property([f32; 3]);

/// Sand sinks only if its weight in water, which is one less this, is more than its dry drag.
pub(super) const INVERSE_MASS: Property = Property([1.0, 0.8, 0.3]);
pub(super) const VISCOSITY: Property = Property([0.015, 0.3, 0.2]);
/// How far below the rest density particles still pull together.
pub(super) const COHESION: Property = Property([0.002, 0.015, 0.0]);
/// A push at short range, which keeps particles that pull together from pairing up.
pub(super) const NEAR_PRESSURE: Property = Property([0.002, 0.01, 0.0]);
/// Drag against the backdrop for a particle under load: in proportion to its speed, a second; and to its weight.
pub(super) const WET_DRAG: Property = Property([0.5, 12.0, 1.0]);
pub(super) const DRY_DRAG: Property = Property([0.0, 0.0, 0.58]);
/// The share of its sliding that touching a wall takes.
pub(super) const GRIP: Property = Property([0.0, 0.5, 0.5]);
/// How a wall close by pulls, and how it slows.
pub(super) const ADHESION: Property = Property([0.0, 0.012, 0.0]);
pub(super) const WALL_DRAG: Property = Property([0.0, 0.8, 0.0]);

impl Property {
    #[inline(always)]
    pub fn of<L: Lanes>(self, l: L, tag: L::Word) -> L::Real {
        let (material, Self([water, goo, sand])) = (material_of::<L>(tag), self);
        let other = l.select(l.word_less(material, l.word(Matter::Sand as u32)), l.real(goo), l.real(sand));
        l.select(l.word_less(material, l.word(Matter::Goo as u32)), l.real(water), other)
    }
}
