//! The rules by which recordings of formats 1 and 2 replay. They are wrong, and must never change.
//!
//! Only a recording bakes an effect for an earlier [`RulesVersion`]. Each difference is a function here, which the present
//! code asks where the old behaviour differs. `walls` has the whole of the old contact code. The only difference
//! outside a step is in `Image::mask_for`.

pub(super) mod walls;

use crate::effect::baked::RulesVersion;

impl RulesVersion {
    /// What fell due within the last step of a duration was lost.
    pub(in crate::sim) fn drops_last_step(self) -> bool {
        self == Self::First
    }

    /// Particles caught on the joints of walls, and matter leaked through thin ones.
    pub(in crate::sim) fn has_old_walls(self) -> bool {
        self != Self::Current
    }

    /// A floor's trigger fired where the step ended, and children were born on either side of a floor or a wall.
    pub(in crate::sim) fn misplaces_children(self) -> bool {
        self != Self::Current
    }

    /// A seeker in orbit arrived only if it crossed its target by chance.
    pub(in crate::sim) fn ignores_centre_of_orbit(self) -> bool {
        self != Self::Current
    }

    /// Every birth of matter looked for room in the same order, so streams leaned to the right.
    pub(in crate::sim) fn has_one_spiral(self) -> bool {
        self != Self::Current
    }

    /// Matter was as stiff under any load, and boiled when deep. Two particles at one point stayed there.
    pub(in crate::sim) fn has_old_solver(self) -> bool {
        self != Self::Current
    }
}
