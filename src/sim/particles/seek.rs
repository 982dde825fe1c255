//! Steering to a target, and arriving at it.

use super::context::Context;
use super::forces::Modifiers;
use super::vector::Particles;
use super::walls;
use crate::effect::parts::Seek;
use crate::math::approx::{TURNS_PER_DEGREE, cos_sin};
use crate::math::lanes::Lanes;
use crate::math::random::Draw;
use crate::math::triple::Triple;

/// What seeking for so much `time` makes of a velocity.
#[inline(always)]
pub(super) fn steer<L: Lanes>(
    l: L,
    seek: &Seek,
    particles: &Particles<L>,
    modifiers: &Modifiers<L>,
    velocity: Triple<L>,
    time: L::Real,
) -> Triple<L> {
    let (wanted, weight) =
        ((particles.rare.target - particles.position + modifiers.off_centre).unit(l), modifiers.seek);
    // The small terms send what is at rest straight there, and turn what flies straight away to its left.
    let heading = (velocity + wanted.times(l.real(1e-6))).unit(l);
    let (along, left) = (heading.dot(wanted), Triple::new(-heading.y, heading.x, l.real(0.0)));
    let across = (wanted - heading.times(along) + left.times(l.real(1e-4))).unit(l);
    let (cos, sin) = cos_sin(l, l.clamp(weight * time * (seek.turn * TURNS_PER_DEGREE), 0.0, 0.5));
    let direction = Triple::select(l, l.less(along, cos), heading.times(cos) + across.times(sin), wanted);

    let cruise = seek.speed.draw(l, particles.identity, Draw::SeekSpeed) * modifiers.aim.scale;
    let speed = l.sqrt(velocity.dot(velocity));
    Triple::select(
        l,
        l.less(l.real(0.0), weight),
        direction.times(speed + (cruise - speed) * (weight * weight)),
        velocity,
    )
}

/// Returns the lanes whose move `from` somewhere has come within the radius, and ends it where it was nearest.
///
/// It is the centre of an orbit that seeks, so what has gone along an `arc` of one also arrives when that does.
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
    // Rounding must not make a straight flight miss a target of no size.
    let radius = modifiers.aim.scale * seek.radius + 0.01;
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
            centre_arrived = centre_arrived & !walls::would_hit(l, context, grid, at, centre - at, centre_arrived);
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
    let nearest = from + step.times(l.clamp((target - from).dot(step) / (step.dot(step) + 1e-20), 0.0, 1.0));
    let miss = target - nearest;
    (nearest, l.less(miss.dot(miss), radius * radius))
}
