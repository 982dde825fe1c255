//! A soft drop for each particle of a liquid. Painters add the drops up to a field, and shade a surface where it is
//! thick enough.

use bytemuck::Zeroable;

use super::material::as_display;
use super::source::{Motion, Particles, Plane};
use crate::effect::matter::Matter;
use crate::math::STEPS_PER_SECOND;
use crate::math::approx::smoothstep;
use crate::math::lanes::Lanes;
use crate::math::random::{self, Draw};

/// In the world. Where a liquid is at rest, the weights then add up to about 3.2.
pub(crate) const RADIUS: f32 = 7.0;
/// A drop is at least so many pixels in radius, so that it never falls between them. It is fainter for growing.
pub(crate) const LEAST_RADIUS_PIXELS: f32 = 1.3;
/// A fast drop trails its kind's stretch behind it, up to this, so that a stream does not break into beads.
const LONGEST_SMEAR: f32 = 22.0;

const FOAM: [f32; 3] = [0.9, 0.97, 1.0];
/// In px/s. Each drop starts to foam at a speed of its own within this range, so foam starts as flecks.
const FOAM_STARTS: [f32; 2] = [150.0, 1100.0];
const FOAM_RISE: f32 = 320.0;
const WHITEST_FOAM: f32 = 0.95;

/// The weight at the surface, and how fast the weight rises there for each world unit.
const SURFACE_WEIGHT: f32 = 0.6;
const SURFACE_SLOPE: f32 = 0.36;

/// The weights between which a surface fades in, at so many pixels to a unit. The edge is a pixel and a half wide. From
/// so far that it cannot be, the weight is simply the coverage.
pub(crate) fn edge_weights(scale: f32) -> [f32; 2] {
    let half_edge = (0.75 * SURFACE_SLOPE / scale).min(2.0);
    [(SURFACE_WEIGHT - half_edge).max(0.0), SURFACE_WEIGHT + half_edge]
}

/// A chunk of drops, which lie in the plane z = 0.
#[derive(Zeroable)]
#[repr(align(64))]
pub(crate) struct Drops {
    pub position: [Plane; 2],
    /// In pixels a step.
    pub velocity: [Plane; 2],
    /// Display values, premultiplied by the drop's weight, which is the fourth.
    pub color: [Plane; 4],
    /// The way that it moves, and half of the length that it trails behind.
    pub axis: [Plane; 2],
    pub smear: Plane,
}

#[inline(always)]
pub(super) fn list<L: Lanes>(l: L, particles: &Particles<'_>, out: &mut Drops) {
    let run = particles.run;
    let emitter = &run.kind.emitter;
    let brightness = as_display(emitter.brightness);
    let steps_per_second = STEPS_PER_SECOND as f32;
    for at in (0..particles.count).step_by(L::WIDTH) {
        let individual = particles.individual(l, at);
        let Motion { position, velocity, .. } = particles.motion(l, at);
        let step_length = l.sqrt(velocity.x * velocity.x + velocity.y * velocity.y);
        let speed = step_length * steps_per_second;
        let is_moving = l.less(l.real(1.0), speed);
        let trailed = step_length * l.min(l.real(emitter.stretch * steps_per_second), individual.age);
        l.store_reals(position.x, &mut out.position[0], at);
        l.store_reals(position.y, &mut out.position[1], at);
        l.store_reals(velocity.x, &mut out.velocity[0], at);
        l.store_reals(velocity.y, &mut out.velocity[1], at);
        l.store_reals(l.select(is_moving, velocity.x / step_length, l.real(1.0)), &mut out.axis[0], at);
        l.store_reals(l.select(is_moving, velocity.y / step_length, l.real(0.0)), &mut out.axis[1], at);
        l.store_reals(l.min(trailed, l.real(LONGEST_SMEAR)) * 0.5, &mut out.smear, at);

        let mut foam = l.real(0.0);
        if emitter.matter == Some(Matter::Water) {
            let start = random::unit(l, individual.identity, Draw::Flicker) * (FOAM_STARTS[1] - FOAM_STARTS[0])
                + FOAM_STARTS[0];
            foam = smoothstep(l, 0.0, FOAM_RISE, speed - start) * WHITEST_FOAM;
        }
        let color = individual.color(l, run);
        for (channel, white) in FOAM.into_iter().enumerate() {
            let foamed = l.lerp(color[channel] * brightness, l.real(white), foam);
            l.store_reals(foamed * color[3], &mut out.color[channel], at);
        }
        l.store_reals(color[3], &mut out.color[3], at);
    }
}
