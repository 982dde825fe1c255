//! Liquids are drawn as metaballs. Each particle is a soft drop, painters add the drops up to a field, and they shade a
//! surface where the field is thick enough.

use bytemuck::Zeroable;

use super::material::as_display;
use super::matter::{MatterLooks, Phases};
use super::source::{Motion, Particles, Plane};
use crate::effect::matter::Matter;
use crate::math::STEPS_PER_SECOND;
use crate::math::approx::{sin, smoothstep};
use crate::math::lanes::Lanes;
use crate::math::random::{self, RandomPurpose};

/// A drop's radius in world units. In a liquid at rest, the weights then add up to about 3.2.
pub(crate) const RADIUS: f32 = 7.0;
/// The least radius on the screen, so that a drop never falls between pixels. An enlarged drop is made fainter.
pub(crate) const LEAST_RADIUS_PIXELS: f32 = 1.3;
/// A fast drop is smeared back over this much time, up to this length, so that a stream does not break into beads.
const TRAILING_SECONDS: f32 = 0.022;
const LONGEST_SMEAR: f32 = 22.0;
/// In px/s. A slower drop has no reliable direction, so its axis is x.
const SLOWEST_MOVING: f32 = 1.0;

const FOAM_COLOR: [f32; 3] = [0.9, 0.97, 1.0];
/// In px/s. Each drop starts to foam at a speed of its own within this range, so foam starts as flecks.
const FOAM_STARTS: [f32; 2] = [150.0, 1100.0];
/// Foam is at its whitest at this many px/s above the speed at which it starts.
const FOAM_RISE: f32 = 320.0;
const WHITEST_FOAM: f32 = 0.95;

/// What the brightest sunbeam adds to the display values of a liquid that foams.
const SUNLIGHT: [f32; 3] = [0.02, 0.075, 0.05];

/// Colours are mixed by a much narrower kernel than weights, which keeps the borders between liquids clean. This share
/// of the wide kernel is added, so that every pixel with a weight also has a colour.
pub(crate) const WIDE_SHARE: f32 = 0.004;

/// The weight at the surface, and how fast the weight rises there for each world unit.
const SURFACE_WEIGHT: f32 = 0.6;
const SURFACE_SLOPE: f32 = 0.36;
/// Half of the width over which the surface's edge fades in.
const HALF_EDGE_PIXELS: f32 = 0.75;
/// The limit of that half width, as a weight. It is reached when the view is zoomed far out.
const WIDEST_HALF_EDGE: f32 = 2.0;

/// One of the two sine waves that add up to the sunbeams.
struct Wave {
    turns_per_unit: f32,
    turns_per_second: f32,
    amplitude: f32,
}

const BROAD_BEAMS: Wave = Wave { turns_per_unit: 1.0 / 131.0, turns_per_second: 0.1, amplitude: 0.55 };
const FINE_BEAMS: Wave = Wave { turns_per_unit: 1.0 / 47.0, turns_per_second: 0.15, amplitude: 0.45 };
/// How far a sunbeam moves sideways for each unit of height.
const BEAM_SLANT: f32 = 0.4;

/// The weights between which a surface fades in, at `scale` pixels to a unit. When the view is zoomed far out, the fade
/// starts at zero, so the weight acts as the coverage.
pub(crate) fn edge_weights(scale: f32) -> [f32; 2] {
    let half_edge = (HALF_EDGE_PIXELS * SURFACE_SLOPE / scale).min(WIDEST_HALF_EDGE);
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
    /// The direction of motion, as a unit vector.
    pub axis: [Plane; 2],
    /// Half of the length by which the drop is stretched backwards.
    pub smear: Plane,
}

#[inline(always)]
pub(super) fn list<L: Lanes>(l: L, particles: &Particles<'_>, out: &mut Drops) {
    let run = particles.run;
    let emitter = &run.kind.emitter;
    let brightness = as_display(emitter.brightness);
    let steps_per_second = STEPS_PER_SECOND as f32;
    for at in (0..particles.count).step_by(L::WIDTH) {
        let attributes = particles.attributes(l, at);
        let Motion { position, velocity, .. } = particles.motion(l, at);
        let step_length = l.sqrt(velocity.x * velocity.x + velocity.y * velocity.y);
        let speed = step_length * steps_per_second;
        let is_moving = l.less(l.real(SLOWEST_MOVING), speed);
        let trailed = step_length * l.min(l.real(TRAILING_SECONDS * steps_per_second), attributes.age);
        l.store_reals(position.x, &mut out.position[0], at);
        l.store_reals(position.y, &mut out.position[1], at);
        l.store_reals(velocity.x, &mut out.velocity[0], at);
        l.store_reals(velocity.y, &mut out.velocity[1], at);
        l.store_reals(l.select(is_moving, velocity.x / step_length, l.real(1.0)), &mut out.axis[0], at);
        l.store_reals(l.select(is_moving, velocity.y / step_length, l.real(0.0)), &mut out.axis[1], at);
        l.store_reals(l.min(trailed, l.real(LONGEST_SMEAR)) * 0.5, &mut out.smear, at);

        let (mut color, foams) = if particles.uses_material_look() {
            let looks = MatterLooks::of(l, particles, at, Phases::Liquid);
            (l.transpose(&looks.colors), l.transpose(&looks.shapes)[3])
        } else {
            (attributes.color(l, run), l.real(f32::from(emitter.matter == Some(Matter::Water))))
        };
        let mut foam = l.real(0.0);
        if l.bits(l.less(l.real(0.0), foams)) != 0 {
            let start = random::unit(l, attributes.identity, RandomPurpose::Flicker)
                * (FOAM_STARTS[1] - FOAM_STARTS[0])
                + FOAM_STARTS[0];
            foam = smoothstep(l, 0.0, FOAM_RISE, speed - start) * WHITEST_FOAM * foams;
            let light = sunbeams(l, position.x, position.y, particles.seconds) * foams;
            for (channel, gain) in color.iter_mut().zip(SUNLIGHT) {
                *channel = *channel + light * gain;
            }
        }
        for (channel, white) in FOAM_COLOR.into_iter().enumerate() {
            let foamed = l.lerp(color[channel] * brightness, l.real(white), foam);
            l.store_reals(foamed * color[3], &mut out.color[channel], at);
        }
        l.store_reals(color[3], &mut out.color[3], at);
    }
}

/// Slanting bands of light that drift through a pool, from -1 to 1. The two waves move in opposite directions.
#[inline(always)]
fn sunbeams<L: Lanes>(l: L, x: L::Real, y: L::Real, seconds: f32) -> L::Real {
    let across = x + y * BEAM_SLANT;
    let broad = sin(l, across * BROAD_BEAMS.turns_per_unit + seconds * BROAD_BEAMS.turns_per_second);
    let fine = sin(l, across * FINE_BEAMS.turns_per_unit - seconds * FINE_BEAMS.turns_per_second);
    broad * BROAD_BEAMS.amplitude + fine * FINE_BEAMS.amplitude
}
