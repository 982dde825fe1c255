//! A point for each particle: all the light that its sprite would give, for painters to put on one pixel.

use bytemuck::Zeroable;

use super::material::brightness;
use super::matter::Specks;
use super::picture::ListStyle;
use super::source::{Motion, Particles, Plane, store_triple};
use crate::math::lanes::Lanes;
use crate::math::srgb::to_linear;

/// A chunk of points.
#[derive(Zeroable)]
#[repr(align(64))]
pub(crate) struct Points {
    pub position: [Plane; 3],
    /// In pixels a step. It is filled only for a painter that moves them on.
    pub velocity: [Plane; 3],
    /// Red, green and blue, times the area in the world, in the space in which the picture blends.
    pub light: [Plane; 3],
    /// Random bits. Painters round by them, which keeps the faintest particles from vanishing.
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
    // In two short loops: in one long one, the processor cannot overlap a vector's waits with the next's.
    for at in vectors.clone() {
        let color = if particles.are_specks() {
            l.transpose(&Specks::of(l, particles, at, None).colors)
        } else {
            particles.individual(l, at).color(l, run)
        };
        for (channel, plane) in out.light.iter_mut().enumerate() {
            l.store_reals(color[channel] * color[3], plane, at);
        }
    }
    for at in vectors {
        let individual = particles.individual(l, at);
        let side = individual.size(l, run);
        for (channel, plane) in out.light.iter_mut().enumerate() {
            let display = l.load_reals(plane, at);
            let light = if style.blends_light { to_linear(l, display) } else { display };
            l.store_reals(light * (side * side) * gain[channel], plane, at);
        }
        l.store_words(individual.identity, &mut out.rounding, at);
        if with_velocity {
            let Motion { position, velocity, .. } = particles.motion(l, at);
            store_triple(l, position, &mut out.position, at);
            store_triple(l, velocity, &mut out.velocity, at);
        } else {
            store_triple(l, particles.position(l, at), &mut out.position, at);
        }
    }
}
