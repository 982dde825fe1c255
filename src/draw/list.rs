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
use super::source::{CHUNK_ROWS, Particles, Plane, WallAdjusted};
use super::sprites::{self, Sprites};
use super::starts::{Rows, StartRecords};
use crate::math::level::with_lanes;
use crate::sim::{Column, ParticleBuffer, Run, SimdLevel};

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
    /// Whether the painter will extrapolate positions past the list's lead, and so needs velocities.
    pub moves_on: bool,
    /// Only a game has these. Every row then names the record of its start.
    pub starts: Option<StartRecords<'a>>,
}

/// Scratch memory for reading a chunk's rows.
#[derive(Zeroable)]
struct ReadScratch {
    wall_adjusted: WallAdjusted,
    floors: Plane,
}

/// Hands each chunk of a `block` to `take`, in order, with the number of its material and its count of items.
pub(crate) fn list_block(source: &ListSource<'_>, block: &ListBlock, take: &mut dyn FnMut(usize, usize, Chunk<'_>)) {
    let ListSource { simd, buffer, style, moves_on, .. } = *source;
    let mut scratch = ReadScratch::zeroed();
    match block.layer {
        Layer::Drops => {
            let mut out = Drops::zeroed();
            for (material, run, rows) in chunks(source, block) {
                take(material, rows.len(), source.list_drops(run, rows, &mut scratch, &mut out));
            }
        }
        Layer::Ribbons | Layer::Sprites | Layer::Mixed => {
            // Each is zeroed only when it is needed, since a block seldom has both ribbons and sprites.
            let mut ribbon_scratch: Option<(Segments, [Ends; 2])> = None;
            let mut sprite_scratch: Option<Sprites> = None;
            for (material, run, rows) in chunks(source, block) {
                let count = rows.len() * ribbons::pieces_per_segment(run);
                let chunk = if run.is_ribbon {
                    let (segments, out) = ribbon_scratch.get_or_insert_with(Zeroable::zeroed);
                    source.list_ribbons(run, rows, segments, out)
                } else {
                    source.list_sprites(run, rows, &mut scratch, sprite_scratch.get_or_insert_with(Sprites::zeroed))
                };
                take(material, count, chunk);
            }
        }
        Layer::Points => {
            let mut out = Points::zeroed();
            let needs_velocity = moves_on || style.lead != 0.0;
            for (material, run, rows) in chunks(source, block) {
                let wall_adjusted = needs_velocity.then_some(&mut scratch.wall_adjusted);
                let particles = Particles::new(simd, buffer, run, rows, &style, wall_adjusted);
                with_lanes!(simd, l => points::list(l, &particles, &style, moves_on, &mut out));
                take(material, particles.count, Chunk::Points(&out));
            }
        }
    }
}

impl<'a> ListSource<'a> {
    /// Whether a game hides all of a `block`.
    pub(super) fn hides(&self, block: &ListBlock) -> bool {
        let Some(starts) = self.starts else { return false };
        let parts = &self.layout.parts[block.parts.clone()];
        !parts.iter().any(|part| starts.shows_any(self.records(&part.rows)))
    }

    fn records(&self, rows: &Range<usize>) -> &'a [u32] {
        self.buffer.arena.read().get(Column::Record, rows.start, rows.len())
    }

    fn read(&self, run: &'a Run, rows: &Range<usize>, scratch: &'a mut ReadScratch) -> Particles<'a> {
        let ReadScratch { wall_adjusted, floors } = scratch;
        let mut particles = Particles::new(self.simd, self.buffer, run, rows.clone(), &self.style, Some(wall_adjusted));
        if let Some(starts) = &self.starts {
            starts.find_floors(run, self.records(rows), floors);
            particles.floors = floors;
        }
        particles
    }

    fn list_drops<'b>(
        &self,
        run: &Run,
        rows: Range<usize>,
        scratch: &mut ReadScratch,
        out: &'b mut Drops,
    ) -> Chunk<'b> {
        let particles = self.read(run, &rows, scratch);
        with_lanes!(self.simd, l => drops::list(l, &particles, out));
        let listed = Rows { positions: &mut out.position, colors: &mut out.color, hues: &mut [0.0; _] };
        self.apply_hue_and_starts(run, rows.len(), || self.records(&rows), listed);
        Chunk::Drops(out)
    }

    fn list_sprites<'b>(
        &self,
        run: &Run,
        rows: Range<usize>,
        scratch: &mut ReadScratch,
        out: &'b mut Sprites,
    ) -> Chunk<'b> {
        let particles = self.read(run, &rows, scratch);
        if particles.uses_material_look() && self.style.has_liquid_surfaces {
            with_lanes!(self.simd, l => matter::list_grains(l, &particles, out));
        } else {
            with_lanes!(self.simd, l => sprites::list(l, &particles, out));
        }
        let listed = Rows { positions: &mut out.position, colors: &mut out.color, hues: &mut out.hue };
        self.apply_hue_and_starts(run, rows.len(), || self.records(&rows), listed);
        Chunk::Sprites(out)
    }

    fn list_ribbons<'b>(
        &self,
        run: &Run,
        rows: Range<usize>,
        segments: &mut Segments,
        out: &'b mut [Ends; 2],
    ) -> Chunk<'b> {
        segments.read(self.buffer.arena.read(), run, rows);
        if let Some(starts) = &self.starts {
            segments.find_floors(starts, run);
        }
        with_lanes!(self.simd, l => ribbons::list(l, run, segments, self.style.lead, out));
        for ends in out.iter_mut() {
            let listed = Rows { positions: &mut ends.position, colors: &mut ends.color, hues: &mut ends.hue };
            self.apply_hue_and_starts(run, segments.count(), || segments.records(), listed);
        }
        Chunk::Ribbons(out)
    }

    /// Turns `count` listed `rows` by the picture's hue and then, in a game, applies the records of their starts.
    /// `records` is a function because the column that it reads exists only in a game.
    #[inline(always)]
    fn apply_hue_and_starts<'r>(&self, run: &Run, count: usize, records: impl FnOnce() -> &'r [u32], rows: Rows<'_>) {
        hue::turn_all(self.simd, self.style.hue, count, rows.colors);
        if let Some(starts) = &self.starts {
            starts.apply(self.simd, run, records(), rows);
        }
    }
}

/// For each chunk of a block: the number of its material, its run, and its rows of the state.
fn chunks<'a>(source: &ListSource<'a>, block: &ListBlock) -> impl Iterator<Item = (usize, &'a Run, Range<usize>)> {
    let runs = &source.buffer.layout.runs;
    source.layout.parts[block.parts.clone()].iter().flat_map(move |part| {
        let run = &runs[part.run];
        let length = if run.is_ribbon { CHUNK_ROWS / ribbons::pieces_per_segment(run) } else { CHUNK_ROWS };
        part.rows.clone().step_by(length).map(move |first| (part.run, run, first..part.rows.end.min(first + length)))
    })
}
