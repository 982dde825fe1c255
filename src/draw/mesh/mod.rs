//! A draw list as textured quads, for a game's stock shader: the texel times the vertex's colour, premultiplied.
//!
//! What the painters work out for each pixel is baked into the `atlas` by a `recipe`, or is built of more quads. This
//! file takes the list's blocks in order, and `sprites`, `rings`, `ribbons` and `drops` make the quads of each sort.

// Each module uses only those in the groups above its own.
mod recipe;
mod skyline;

mod bake;

mod atlas;

mod quads;

mod drops;
mod ribbons;
mod rings;

mod sprites;

use std::ops::Range;

use glam::{Vec2, Vec3};

pub use self::atlas::Atlas;
pub(crate) use self::atlas::AtlasFull;
use self::quads::Quads;
pub use self::quads::Vertex;
use super::layout::{Layer, ListBlock, ListLayout};
use super::lens::Projection;
use super::list::{Chunk, ListSource, list_block};
use super::material::Material;
use super::picture::ListStyle;
use super::starts::StartRecords;
use crate::math::level::with_lanes;
use crate::sim::{ParticleBuffer, SimdLevel};

/// What a mesh is made from.
pub(crate) struct Scene<'a> {
    pub simd: SimdLevel,
    pub buffer: &'a ParticleBuffer,
    pub starts: StartRecords<'a>,
    pub lead: f32,
    pub atlas: &'a Atlas,
    pub lens: Projection,
    /// From the lens's pixels to the units of the vertices.
    pub to_output: Vec2,
}

/// The quads of a picture, and the memory in which they are made.
pub(crate) struct Mesh {
    quads: Quads,
    layout: ListLayout,
    /// Quads that are made now and added to the picture later: those of the mixed layer, or the bodies of liquids.
    pending: Quads,
    /// For each item of the mixed layer, its range of the pending quads. The index is the item's first row.
    spans: Vec<Range<u32>>,
}

impl Mesh {
    pub fn new() -> Self {
        Self { quads: Quads::default(), layout: ListLayout::new(), pending: Quads::default(), spans: Vec::new() }
    }

    pub fn vertices(&self) -> &[Vertex] {
        self.quads.list.as_flattened()
    }

    pub fn clear(&mut self) {
        self.quads.list.clear();
    }

    pub fn build(&mut self, scene: &Scene<'_>) {
        let Self { quads, layout, pending, spans } = self;
        let style = ListStyle { lead: scene.lead, towards_eye: Vec3::Z, ..recipe::list_style(0.0) };
        layout.lay_out(scene.buffer, &style);
        let Scene { simd, buffer, starts, .. } = *scene;
        let source = ListSource { simd, buffer, layout, style, moves_on: false, starts: Some(starts) };
        let shown =
            |layer: Layer| layout.blocks.iter().filter(move |block| block.layer == layer && !source.hides(block));

        quads.begin(scene.to_output);
        pending.begin(scene.to_output);
        for block in shown(Layer::Drops) {
            list_block(&source, block, &mut |_, count, chunk| {
                let Chunk::Drops(drops) = chunk else { unreachable!("the layer has only drops") };
                drops::push(scene, drops, count, [quads, pending]);
            });
        }
        quads.list.append(&mut pending.list);
        for block in shown(Layer::Ribbons) {
            push_block(scene, &source, block, quads, &mut |_, _| {});
        }

        // Sorting may move an item of the mixed layer to any block, so the quads of all items are made first.
        spans.clear();
        for block in layout.blocks.iter().filter(|block| block.layer == Layer::Mixed) {
            spans.resize(block.rows.end, 0..0);
            if !source.hides(block) {
                let of_block = &mut spans[block.rows.clone()];
                push_block(scene, &source, block, pending, &mut |item, span| {
                    of_block[item * Layer::Mixed.rows_per_item()] = span
                });
            }
        }
        for block in &layout.blocks {
            if block.layer == Layer::Sprites && !source.hides(block) {
                push_block(scene, &source, block, quads, &mut |_, _| {});
            } else if block.layer == Layer::Mixed {
                for span in layout.order_of(block).iter().map(|&row| &spans[row as usize]) {
                    quads.list.extend_from_slice(&pending.list[span.start as usize..span.end as usize]);
                }
            }
        }
    }
}

/// Adds the quads of a `block`. For a mixed block, `report_quads` is called with each item and its range of quads.
fn push_block(
    scene: &Scene<'_>,
    source: &ListSource<'_>,
    block: &ListBlock,
    quads: &mut Quads,
    report_quads: &mut dyn FnMut(usize, Range<u32>),
) {
    let mut first_item = 0;
    list_block(source, block, &mut |run, count, chunk| {
        let run = &scene.buffer.layout.runs[run];
        let material = Material::of(run, &source.style);
        let cells_by_hue = scene.atlas.cells_of(&run.kind);
        let mut report_row = |row: usize, span: Range<u32>| report_quads(first_item + row, span);
        match chunk {
            Chunk::Sprites(sprites) => {
                let chunk =
                    sprites::SpriteChunk { lens: &scene.lens, material: &material, cells_by_hue, sprites, count };
                with_lanes!(scene.simd, l => chunk.push(l, quads, &mut report_row));
            }
            Chunk::Ribbons(ends) => {
                ribbons::push(scene, (&material, cells_by_hue), ends, count, quads, &mut report_row)
            }
            Chunk::Drops(_) | Chunk::Points(_) => unreachable!("they have layers of their own"),
        }
        first_item += count;
    });
}
