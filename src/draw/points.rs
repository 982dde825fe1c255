//! A point for each particle: all the light that its sprite would give, for painters to put on one pixel.

use bytemuck::Zeroable;

use super::material::brightness;
use super::matter::{MatterLooks, Phases};
use super::picture::ListStyle;
use super::source::{Motion, Particles, Plane, store_triple};
use crate::math::lanes::Lanes;
use crate::math::srgb::to_linear;

/// A chunk of points.
#[derive(Zeroable)]
#[repr(align(64))]
pub(crate) struct Points {
    pub position: [Plane; 3],
    /// In pixels a step. It is filled only for a painter that extrapolates positions.
    pub velocity: [Plane; 3],
    /// Red, green and blue, times the area in the world, in the space in which the picture blends.
    pub light: [Plane; 3],
    /// Random bits for stochastic rounding, which keeps the faintest particles from vanishing.
    pub rounding: Plane<u32>,
}

#[inline(always)]
pub(super) fn list<L: Lanes>(
    l: L,
    particles: &Particles<'_>,
    style: &ListStyle,
    with_velocity: bool,
    out: &mut Points,
) {
    let run = particles.run;
    let appearance = &run.kind.appearance;
    let average = appearance.average();
    let to_light = if style.blends_light { average.w } else { 1.0 };
    let gain = average.truncate() * (brightness(&run.kind, style) * to_light * appearance.aspect);
    let vectors = (0..particles.count).step_by(L::WIDTH);
    // Two short loops are faster than one long one, because the processor can overlap their iterations.
    for at in vectors.clone() {
        let color = if particles.uses_material_look() {
            l.transpose(&MatterLooks::of(l, particles, at, Phases::All).colors)
        } else {
            particles.attributes(l, at).color(l, run)
        };
        for (channel, plane) in out.light.iter_mut().enumerate() {
            l.store_reals(color[channel] * color[3], plane, at);
        }
    }
    for at in vectors {
        let attributes = particles.attributes(l, at);
        let side = attributes.size(l, run);
        for (channel, plane) in out.light.iter_mut().enumerate() {
            let display = l.load_reals(plane, at);
            let light = if style.blends_light { to_linear(l, display) } else { display };
            l.store_reals(light * (side * side) * gain[channel], plane, at);
        }
        l.store_words(attributes.identity, &mut out.rounding, at);
        if with_velocity {
            let Motion { position, velocity, .. } = particles.motion(l, at);
            store_triple(l, position, &mut out.position, at);
            store_triple(l, velocity, &mut out.velocity, at);
        } else {
            store_triple(l, particles.position(l, at), &mut out.position, at);
        }
    }
}
