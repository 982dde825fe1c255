//! Makes one block of a draw list, a chunk at a time.

use std::ops::Range;

use bytemuck::Zeroable;

use super::drops::{self, Drops};
use super::hue;
use super::layout::{Layer, ListBlock, ListLayout};
use super::matter;
use super::picture::ListStyle;
use super::points::{self, Points};
use super::ribbons::{self, Ends, Segments};
use super::source::{CHUNK_ROWS, Particles};
use super::sprites::{self, Sprites};
use crate::math::level::with_lanes;
use crate::sim::{ParticleBuffer, Run, SimdLevel};

/// Some rows of the list, all of one run.
#[derive(Clone, Copy)]
pub(crate) enum Chunk<'a> {
    Drops(&'a Drops),
    /// The heads and the tails.
    Ribbons(&'a [Ends; 2]),
    Sprites(&'a Sprites),
    Points(&'a Points),
}

/// What a list is made from.
#[derive(Clone, Copy)]
pub(crate) struct ListSource<'a> {
    pub simd: SimdLevel,
    pub buffer: &'a ParticleBuffer,
    pub layout: &'a ListLayout,
    pub style: ListStyle,
    /// Whether its painter will move it on past its lead.
    pub moves_on: bool,
}

/// Hands each chunk of a `block` to `take`, in order, with the number of its material and its count of items.
pub(crate) fn list_block(source: &ListSource<'_>, block: &ListBlock, take: &mut dyn FnMut(usize, usize, Chunk<'_>)) {
    let ListSource { simd, buffer, style, moves_on, .. } = *source;
    let mut among_walls = Zeroable::zeroed();
    match block.layer {
        Layer::Drops => {
            let mut out = Drops::zeroed();
            for (material, run, rows) in chunks(source, block) {
                let particles = Particles::new(simd, buffer, run, rows, &style, Some(&mut among_walls));
                with_lanes!(simd, l => drops::list(l, &particles, &mut out));
                hue::turn(simd, style.hue, particles.count, &mut out.color);
                take(material, particles.count, Chunk::Drops(&out));
            }
        }
        Layer::Ribbons | Layer::Sprites | Layer::Mixed => {
            // A block seldom has both.
            let mut of_ribbons: Option<(Segments, [Ends; 2])> = None;
            let mut of_sprites: Option<Sprites> = None;
            for (material, run, rows) in chunks(source, block) {
                if run.is_ribbon {
                    let (segments, out) = of_ribbons.get_or_insert_with(Zeroable::zeroed);
                    segments.read(buffer.arena.read(), run, rows);
                    with_lanes!(simd, l => ribbons::list(l, run, segments, style.lead, out));
                    for ends in out.iter_mut() {
                        hue::turn(simd, style.hue, segments.count(), &mut ends.color);
                    }
                    take(material, segments.count(), Chunk::Ribbons(out));
                    continue;
                }
                let out = of_sprites.get_or_insert_with(Sprites::zeroed);
                let particles = Particles::new(simd, buffer, run, rows, &style, Some(&mut among_walls));
                if particles.are_specks() && style.has_liquid_surfaces {
                    with_lanes!(simd, l => matter::list_grains(l, &particles, out));
                } else {
                    with_lanes!(simd, l => sprites::list(l, &particles, out));
                }
                hue::turn(simd, style.hue, particles.count, &mut out.color);
                take(material, particles.count, Chunk::Sprites(out));
            }
        }
        Layer::Points => {
            let mut out = Points::zeroed();
            let needs_velocity = moves_on || style.lead != 0.0;
            for (material, run, rows) in chunks(source, block) {
                let particles =
                    Particles::new(simd, buffer, run, rows, &style, needs_velocity.then_some(&mut among_walls));
                with_lanes!(simd, l => points::list(l, &particles, &style, moves_on, &mut out));
                take(material, particles.count, Chunk::Points(&out));
            }
        }
    }
}

/// The material, the run and the rows of the state of each chunk of a block.
fn chunks<'a>(source: &ListSource<'a>, block: &ListBlock) -> impl Iterator<Item = (usize, &'a Run, Range<usize>)> {
    let runs = &source.buffer.layout.runs;
    source.layout.parts[block.parts.clone()].iter().flat_map(move |part| {
        let run = &runs[part.run];
        let length = if run.is_ribbon { CHUNK_ROWS / ribbons::pieces_per_segment(run) } else { CHUNK_ROWS };
        part.rows.clone().step_by(length).map(move |first| (part.run, run, first..part.rows.end.min(first + length)))
    })
}
