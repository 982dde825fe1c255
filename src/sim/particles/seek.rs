//! Steering to a target, and arriving at it.

use super::context::Context;
use super::forces::Modifiers;
use super::sight;
use super::vector::{Particles, TINY};
use crate::effect::parts::Seek;
use crate::math::approx::{TURNS_PER_DEGREE, cos_sin};
use crate::math::lanes::Lanes;
use crate::math::random::RandomPurpose;
use crate::math::triple::Triple;

/// Added to the velocity in the target's direction, so that a particle at rest heads straight there. In px/s.
const BIAS_TO_TARGET: f32 = 1e-6;
/// Makes a particle that flies straight away from its target turn left.
const BIAS_TO_LEFT: f32 = 1e-4;
/// The greatest turn in a step, in turns.
const HALF_TURN: f32 = 0.5;
/// Added to the radius of arrival, so that rounding cannot make a straight flight miss a target of no size. In pixels.
const ARRIVAL_MARGIN: f32 = 0.01;

/// The `velocity` after seeking for a `time`. Its direction turns towards the target at a limited rate, and its speed
/// blends towards the cruising speed: `speed + (cruise − speed) · weight²`. The weight is from the curve over life.
#[inline(always)]
pub(super) fn steer<L: Lanes>(
    l: L,
    seek: &Seek,
    particles: &Particles<L>,
    modifiers: &Modifiers<L>,
    velocity: Triple<L>,
    time: L::Real,
) -> Triple<L> {
    let wanted = (particles.rare.target - particles.position + modifiers.off_centre).unit(l);
    let weight = modifiers.seek;
    let heading = (velocity + wanted.times(l.real(BIAS_TO_TARGET))).unit(l);
    let along = heading.dot(wanted);
    let left = Triple::new(-heading.y, heading.x, l.real(0.0));
    let across = (wanted - heading.times(along) + left.times(l.real(BIAS_TO_LEFT))).unit(l);
    let (cos, sin) = cos_sin(l, l.clamp(weight * time * (seek.turn * TURNS_PER_DEGREE), 0.0, HALF_TURN));
    let direction = Triple::select(l, l.less(along, cos), heading.times(cos) + across.times(sin), wanted);

    let cruise = seek.speed.draw(l, particles.identity, RandomPurpose::SeekSpeed) * modifiers.aim.scale;
    let speed = l.sqrt(velocity.dot(velocity));
    Triple::select(
        l,
        l.less(l.real(0.0), weight),
        direction.times(speed + (cruise - speed) * (weight * weight)),
        velocity,
    )
}

/// Returns the lanes whose move `from` a place has come within the target's radius, and ends each such move at its
/// nearest point.
///
/// In an orbit it is the centre that seeks. So a particle that has moved along an `arc` also arrives when its centre
/// does.
#[inline(always)]
pub(super) fn arrive<L: Lanes>(
    l: L,
    context: &Context<'_>,
    seek: &Seek,
    particles: &mut Particles<L>,
    modifiers: &Modifiers<L>,
    from: Triple<L>,
    arc: Option<Triple<L>>,
) -> L::Mask {
    let radius = modifiers.aim.scale * seek.radius + ARRIVAL_MARGIN;
    let is_seeking = l.less(l.real(0.0), modifiers.seek);
    let target = particles.rare.target;
    let step = particles.position - from;
    let (mut end, mut arrived) = nearest_pass(l, from, step, target, radius);
    if let Some(arc) = arc
        && !context.run.kind.edition.ignores_centre_of_orbit()
    {
        let (centre, mut centre_arrived) = nearest_pass(l, from - modifiers.off_centre, step - arc, target, radius);
        if let Some(grid) = context.walls {
            let at = particles.position;
            centre_arrived = centre_arrived & !sight::would_hit(l, context, grid, at, centre - at, centre_arrived);
        }
        end = Triple::select(l, arrived, end, centre);
        arrived = arrived | centre_arrived;
    }
    particles.position = Triple::select(l, arrived & is_seeking, end, particles.position);
    arrived & is_seeking
}

/// The point of a `step` that is nearest to the `target`, and whether it is within the `radius`.
#[inline(always)]
fn nearest_pass<L: Lanes>(
    l: L,
    from: Triple<L>,
    step: Triple<L>,
    target: Triple<L>,
    radius: L::Real,
) -> (Triple<L>, L::Mask) {
    let nearest = from + step.times(l.clamp((target - from).dot(step) / (step.dot(step) + TINY), 0.0, 1.0));
    let miss = target - nearest;
    (nearest, l.less(miss.dot(miss), radius * radius))
}
