//! Lists matter with heat. Any of a run's particles may have become any material, so the run is listed twice: as drops,
//! where only liquids have a weight, and as sprites, where liquids have no size.

use glam::Vec4;

use super::source::{Motion, Particles, store_triple};
use super::sprites::{self, Sprites};
use crate::math::lanes::{Lanes, MAX_WIDTH};
use crate::world::material::Texture;

/// Which particles to work out. The others get zeros.
#[derive(Clone, Copy)]
pub(super) enum Phases {
    All,
    Liquid,
    NotLiquid,
}

/// How a vector of particles of matter looks, with one entry for each lane.
pub(super) struct MatterLooks {
    pub colors: [Vec4; MAX_WIDTH],
    /// The width and the height as a grain, then 1 if it is liquid, and 1 if it foams.
    pub shapes: [Vec4; MAX_WIDTH],
}

impl MatterLooks {
    /// Looks at the vector of particles that starts at row `at`.
    #[inline(always)]
    pub fn of<L: Lanes>(l: L, particles: &Particles<'_>, at: usize, phases: Phases) -> Self {
        let mut emitter = [[0.0; MAX_WIDTH]; 4];
        for (channel, lanes) in particles.attributes(l, at).color(l, particles.run).into_iter().zip(&mut emitter) {
            l.store_reals(channel, lanes, 0);
        }
        Self::of_rows(particles, at..particles.count.min(at + L::WIDTH), &emitter, phases)
    }

    #[inline(never)]
    fn of_rows(
        particles: &Particles<'_>,
        rows: std::ops::Range<usize>,
        emitter: &[[f32; MAX_WIDTH]; 4],
        phases: Phases,
    ) -> Self {
        let mut looks = Self { colors: [Vec4::ZERO; _], shapes: [Vec4::ZERO; _] };
        for (lane, row) in rows.enumerate() {
            let Some((speck, identity, place)) = particles.speck(row) else { continue };
            let is_wanted = match phases {
                Phases::All => true,
                Phases::Liquid => speck.is_liquid(),
                Phases::NotLiquid => !speck.is_liquid(),
            };
            if !is_wanted {
                continue;
            }
            let foams = speck.material.keys.texture == Texture::Foam && !particles.shows_heat;
            looks.shapes[lane] = Vec4::from((speck.size(identity), f32::from(speck.is_liquid()), f32::from(foams)));
            looks.colors[lane] = if particles.shows_heat {
                speck.color_of_heat()
            } else {
                speck.color(Vec4::from_array(emitter.map(|channel| channel[lane])), identity, place)
            };
        }
        looks
    }
}

/// A grain for each particle that is not liquid.
#[inline(always)]
pub(super) fn list_grains<L: Lanes>(l: L, particles: &Particles<'_>, out: &mut Sprites) {
    for at in (0..particles.count).step_by(L::WIDTH) {
        let looks = MatterLooks::of(l, particles, at, Phases::NotLiquid);
        let [red, green, blue, alpha] = l.transpose(&looks.colors);
        for (plane, channel) in out.color.iter_mut().zip([red * alpha, green * alpha, blue * alpha, alpha]) {
            l.store_reals(l.min(channel, l.real(1.0)), plane, at);
        }
        let Motion { position, velocity, .. } = particles.motion(l, at);
        let flipbook = &particles.run.kind.appearance.flipbook;
        l.store_words(sprites::frame(l, flipbook, &particles.attributes(l, at)), &mut out.frame, at);
        let [width, height, ..] = l.transpose(&looks.shapes);
        store_triple(l, position, &mut out.position, at);
        store_triple(l, velocity, &mut out.velocity, at);
        l.store_reals(width, &mut out.size[0], at);
        l.store_reals(height, &mut out.size[1], at);
    }
    out.axis[0].fill(1.0);
    out.axis[1].fill(0.0);
    out.streak.fill(0.0);
}
