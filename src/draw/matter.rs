//! Lists matter with heat. Any of a run's particles may have become any material, so the run is listed twice: as
//! drops, where what is not liquid has no weight, and as sprites, where what is has no size.

use glam::Vec4;

use super::source::{Motion, Particles, store_triple};
use super::sprites::{self, Sprites};
use crate::math::lanes::{Lanes, MAX_WIDTH};
use crate::world::material::Texture;

/// For each lane: its colour; and its width and its height as a grain, whether it is liquid, and whether it foams.
pub(super) struct Specks {
    pub colors: [Vec4; MAX_WIDTH],
    pub shapes: [Vec4; MAX_WIDTH],
}

impl Specks {
    /// Of the vector from `at` on. Only those that are liquid, or only the others, if it says so, get a colour.
    #[inline(always)]
    pub fn of<L: Lanes>(l: L, particles: &Particles<'_>, at: usize, liquids: Option<bool>) -> Self {
        let mut emitter = [[0.0; MAX_WIDTH]; 4];
        for (channel, lanes) in particles.individual(l, at).color(l, particles.run).into_iter().zip(&mut emitter) {
            l.store_reals(channel, lanes, 0);
        }
        Self::of_rows(particles, at..particles.count.min(at + L::WIDTH), &emitter, liquids)
    }

    #[inline(never)]
    fn of_rows(
        particles: &Particles<'_>,
        rows: std::ops::Range<usize>,
        emitter: &[[f32; MAX_WIDTH]; 4],
        liquids: Option<bool>,
    ) -> Self {
        let mut specks = Self { colors: [Vec4::ZERO; _], shapes: [Vec4::ZERO; _] };
        for (lane, row) in rows.enumerate() {
            let Some((speck, identity, place)) = particles.speck(row) else { continue };
            if liquids.is_some_and(|liquids| liquids != speck.is_liquid()) {
                continue;
            }
            let foams = speck.material.keys.texture == Texture::Foam && !particles.shows_heat;
            specks.shapes[lane] = Vec4::from((speck.size(identity), f32::from(speck.is_liquid()), f32::from(foams)));
            specks.colors[lane] = if particles.shows_heat {
                speck.color_of_heat()
            } else {
                speck.color(Vec4::from_array(emitter.map(|channel| channel[lane])), identity, place)
            };
        }
        specks
    }
}

/// A grain for each particle that is not liquid.
#[inline(always)]
pub(super) fn list_grains<L: Lanes>(l: L, particles: &Particles<'_>, out: &mut Sprites) {
    for at in (0..particles.count).step_by(L::WIDTH) {
        let specks = Specks::of(l, particles, at, Some(false));
        let [red, green, blue, alpha] = l.transpose(&specks.colors);
        for (plane, channel) in out.color.iter_mut().zip([red * alpha, green * alpha, blue * alpha, alpha]) {
            l.store_reals(l.min(channel, l.real(1.0)), plane, at);
        }
        let Motion { position, velocity, .. } = particles.motion(l, at);
        let flipbook = &particles.run.kind.appearance.flipbook;
        l.store_words(sprites::frame(l, flipbook, &particles.individual(l, at)), &mut out.frame, at);
        let [width, height, ..] = l.transpose(&specks.shapes);
        store_triple(l, position, &mut out.position, at);
        store_triple(l, velocity, &mut out.velocity, at);
        l.store_reals(width, &mut out.size[0], at);
        l.store_reals(height, &mut out.size[1], at);
    }
    out.axis[0].fill(1.0);
    out.axis[1].fill(0.0);
    out.streak.fill(0.0);
}
