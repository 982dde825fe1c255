//! How walls look. They lie over the finished picture: all rims first and then all bodies, so that joints merge.

use crate::effect::color::Rgba;
use crate::world::Surface;

/// The width of the rim, and the least radius that a wall is drawn with, in pixels.
pub(crate) const RIM_PIXELS: f32 = 1.6;
pub(crate) const THINNEST_PIXELS: f32 = 0.8;

/// The rim and the body of each sort of wall.
const DEAD: [Rgba; 2] = [Rgba([150, 158, 178, 255]), Rgba([52, 57, 72, 255])];
const BOUNCY: [Rgba; 2] = [Rgba([96, 244, 204, 255]), Rgba([14, 88, 82, 255])];
const ABSORBING: [Rgba; 2] = [Rgba([196, 92, 232, 255]), Rgba([10, 2, 16, 255])];
/// From this bounce up, a wall is wholly of the bouncy colours.
const BOUNCIEST: f32 = 0.8;

/// The colours of the rim and of the body.
pub(crate) fn colors(surface: &Surface) -> [Rgba; 2] {
    if surface.absorb {
        return ABSORBING;
    }
    let share = (surface.bounce / BOUNCIEST).min(1.0);
    [0, 1].map(|part| Rgba::from_unit(DEAD[part].to_unit() * (1.0 - share) + BOUNCY[part].to_unit() * share))
}
