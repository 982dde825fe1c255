//! Steering to a target, and arriving at it.

use super::forces::Modifiers;
use super::vector::Particles;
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
#[inline(always)]
pub(super) fn arrive<L: Lanes>(
    l: L,
    seek: &Seek,
    particles: &mut Particles<L>,
    modifiers: &Modifiers<L>,
    from: Triple<L>,
) -> L::Mask {
    let (step, target) = (particles.position - from, particles.rare.target);
    let nearest = from + step.times(l.clamp((target - from).dot(step) / (step.dot(step) + 1e-20), 0.0, 1.0));
    // Rounding must not make a straight flight miss a target of no size.
    let (miss, radius) = (target - nearest, modifiers.aim.scale * seek.radius + 0.01);
    let arrived = l.less(miss.dot(miss), radius * radius) & l.less(l.real(0.0), modifiers.seek);
    particles.position = Triple::select(l, arrived, nearest, particles.position);
    arrived
}
