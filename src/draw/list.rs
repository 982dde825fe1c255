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
use super::source::{AmongWalls, CHUNK_ROWS, Particles, Plane};
use super::sprites::{self, Sprites};
use super::starts::{Rows, Starts};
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
    /// Whether its painter will move it on past its lead.
    pub moves_on: bool,
    /// In a game, where every row has a record.
    pub starts: Option<Starts<'a>>,
}

/// Room in which a chunk's rows are read.
#[derive(Zeroable)]
struct Reading {
    among_walls: AmongWalls,
    floors: Plane,
}

/// Hands each chunk of a `block` to `take`, in order, with the number of its material and its count of items.
pub(crate) fn list_block(source: &ListSource<'_>, block: &ListBlock, take: &mut dyn FnMut(usize, usize, Chunk<'_>)) {
    let ListSource { simd, buffer, style, moves_on, .. } = *source;
    let mut reading = Reading::zeroed();
    match block.layer {
        Layer::Drops => {
            let mut out = Drops::zeroed();
            for (material, run, rows) in chunks(source, block) {
                take(material, rows.len(), source.list_drops(run, rows, &mut reading, &mut out));
            }
        }
        Layer::Ribbons | Layer::Sprites | Layer::Mixed => {
            // A block seldom has both.
            let mut of_ribbons: Option<(Segments, [Ends; 2])> = None;
            let mut of_sprites: Option<Sprites> = None;
            for (material, run, rows) in chunks(source, block) {
                let count = rows.len() * ribbons::pieces_per_segment(run);
                let chunk = if run.is_ribbon {
                    let (segments, out) = of_ribbons.get_or_insert_with(Zeroable::zeroed);
                    source.list_ribbons(run, rows, segments, out)
                } else {
                    source.list_sprites(run, rows, &mut reading, of_sprites.get_or_insert_with(Sprites::zeroed))
                };
                take(material, count, chunk);
            }
        }
        Layer::Points => {
            let mut out = Points::zeroed();
            let needs_velocity = moves_on || style.lead != 0.0;
            for (material, run, rows) in chunks(source, block) {
                let among_walls = needs_velocity.then_some(&mut reading.among_walls);
                let particles = Particles::new(simd, buffer, run, rows, &style, among_walls);
                with_lanes!(simd, l => points::list(l, &particles, &style, moves_on, &mut out));
                take(material, particles.count, Chunk::Points(&out));
            }
        }
    }
}

impl<'a> ListSource<'a> {
    /// Whether a game hides all of a `block`.
    pub(super) fn hides(&self, block: &ListBlock) -> bool {
        let mut parts = self.layout.parts[block.parts.clone()].iter();
        self.starts.is_some_and(|starts| !parts.any(|part| starts.shows_any(self.records(&part.rows))))
    }

    fn records(&self, rows: &Range<usize>) -> &'a [u32] {
        self.buffer.arena.read().get(Column::Record, rows.start, rows.len())
    }

    fn read(&self, run: &'a Run, rows: &Range<usize>, reading: &'a mut Reading) -> Particles<'a> {
        let Reading { among_walls, floors } = reading;
        let mut particles = Particles::new(self.simd, self.buffer, run, rows.clone(), &self.style, Some(among_walls));
        if let Some(starts) = &self.starts {
            starts.find_floors(run, self.records(rows), floors);
            particles.floors = floors;
        }
        particles
    }

    fn list_drops<'b>(&self, run: &Run, rows: Range<usize>, reading: &mut Reading, out: &'b mut Drops) -> Chunk<'b> {
        let particles = self.read(run, &rows, reading);
        with_lanes!(self.simd, l => drops::list(l, &particles, out));
        hue::turn_all(self.simd, self.style.hue, rows.len(), &mut out.color);
        if let Some(starts) = &self.starts {
            let changed = Rows { positions: &mut out.position, colors: &mut out.color, hues: &mut [0.0; _] };
            starts.apply(self.simd, run, self.records(&rows), changed);
        }
        Chunk::Drops(out)
    }

    fn list_sprites<'b>(
        &self,
        run: &Run,
        rows: Range<usize>,
        reading: &mut Reading,
        out: &'b mut Sprites,
    ) -> Chunk<'b> {
        let particles = self.read(run, &rows, reading);
        if particles.are_specks() && self.style.has_liquid_surfaces {
            with_lanes!(self.simd, l => matter::list_grains(l, &particles, out));
        } else {
            with_lanes!(self.simd, l => sprites::list(l, &particles, out));
        }
        hue::turn_all(self.simd, self.style.hue, rows.len(), &mut out.color);
        if let Some(starts) = &self.starts {
            let changed = Rows { positions: &mut out.position, colors: &mut out.color, hues: &mut out.hue };
            starts.apply(self.simd, run, self.records(&rows), changed);
        }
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
            hue::turn_all(self.simd, self.style.hue, segments.count(), &mut ends.color);
            if let Some(starts) = &self.starts {
                let changed = Rows { positions: &mut ends.position, colors: &mut ends.color, hues: &mut ends.hue };
                starts.apply(self.simd, run, segments.records(), changed);
            }
        }
        Chunk::Ribbons(out)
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
