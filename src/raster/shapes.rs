//! A draw list's sprites, ribbons and drops, set up on the screen and binned by tile.

use std::io;

use bytemuck::{Pod, Zeroable};

use super::bins::{self, ENTRIES_PER_SHAPE, Touching, starts_per_block};
use super::blend::Brush;
use super::lens::Lens;
use super::texture::Textures;
use super::tiles::{Bounds, Canvas, Tiles};
use super::{liquids, ribbons, sprites};
use crate::draw::{Chunk, Layer, ListBlock, ListSource, MAX_BLOCKS, Material, Picture, View, list_block};
use crate::math::lanes::Lanes;
use crate::math::level::with_lanes;
use crate::platform::pages::Pages;
use crate::sim::{Executor, MAX_KINDS, SimdLevel};

/// A shape takes as long to start as this many pixels take to paint.
const PIXELS_PER_START: u64 = 64;

/// The materials of one picture, with their textures.
pub(super) struct Brushes {
    textures: Textures,
    /// For each run.
    materials: Vec<(Material, usize)>,
    blends_light: bool,
    counts_layers: bool,
}

impl Brushes {
    pub fn new() -> Self {
        Self {
            textures: Textures::new(),
            materials: Vec::with_capacity(MAX_KINDS),
            blends_light: true,
            counts_layers: false,
        }
    }

    /// It allocates only for an image that it has not seen.
    pub fn prepare(&mut self, source: &ListSource<'_>, picture: &Picture) {
        let materials = source.buffer.layout.runs.iter().map(|run| Material::of(run, &source.style));
        self.materials.clear();
        if materials.clone().any(|material| self.textures.find(&material.sheet).is_none()) {
            self.textures.forget_abandoned();
        }
        for material in materials {
            let texture = self.textures.find(&material.sheet).unwrap_or_else(|| self.textures.insert(&material.sheet));
            self.materials.push((material, texture));
        }
        self.blends_light = picture.blends_light();
        self.counts_layers = picture.view == View::Overdraw;
    }

    #[inline(always)]
    fn get(&self, material: usize) -> Brush<'_> {
        let (material, texture) = &self.materials[material];
        let Self { blends_light, counts_layers, .. } = *self;
        Brush { material, texture: self.textures.get(*texture), blends_light, counts_layers }
    }
}

/// One row of the list on the screen: a cache line that holds a quad, an ellipse or a ribbon's end.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Record([u32; 16]);

/// What one block of the list has come to.
#[derive(Clone, Copy, Default)]
struct Binned {
    shapes: usize,
    /// About how many pixels it takes to paint them.
    fill: u64,
}

/// The memory of a block lies at its rows of the list, and it uses as much as it has shapes that show.
pub(super) struct Shapes {
    tiles: Tiles,
    records: Pages<Record>,
    bounds: Pages<Bounds>,
    entries: Pages<u32>,
    starts: Pages<u32>,
    binned: [Binned; MAX_BLOCKS],
}

/// One block's part of that, open for writing.
struct Bin<'a> {
    records: &'a mut [Record],
    bounds: &'a mut [Bounds],
    entries: &'a mut [u32],
    starts: &'a mut [u32],
    binned: &'a mut Binned,
}

impl Shapes {
    /// For lists of up to so many rows. Only the memory that they use is touched.
    pub fn new(tiles: Tiles, rows: usize) -> io::Result<Self> {
        Ok(Self {
            tiles,
            records: Pages::new(rows)?,
            bounds: Pages::new(rows)?,
            entries: Pages::new(rows * ENTRIES_PER_SHAPE)?,
            starts: Pages::huge_at_first(MAX_BLOCKS * starts_per_block(tiles), 0)?,
            binned: [Binned::default(); _],
        })
    }

    pub fn has_room(&self, rows: usize) -> bool {
        rows <= self.records.len()
    }

    /// A phase that makes the list and sets it up. Returns about how many pixels it will take to paint.
    pub fn bin(
        &mut self,
        source: &ListSource<'_>,
        lens: &Lens,
        brushes: &Brushes,
        executor: &mut impl Executor,
    ) -> u64 {
        let tiles = self.tiles;
        let (mut records, mut bounds, mut entries) = (&mut *self.records, &mut *self.bounds, &mut *self.entries);
        let own = self.starts.chunks_mut(starts_per_block(tiles)).zip(&mut self.binned);
        let bins = source.layout.blocks.iter().zip(own).map(|(block, (starts, binned))| {
            let rows = block.rows.len();
            let bin = Bin {
                records: take_first(&mut records, rows),
                bounds: take_first(&mut bounds, rows),
                entries: take_first(&mut entries, rows * ENTRIES_PER_SHAPE),
                starts,
                binned,
            };
            (block, bin)
        });
        executor.run(bins, |(block, bin)| bin.fill(source, block, lens, brushes, tiles));
        self.binned[..source.layout.blocks.len()].iter().map(|binned| binned.fill).sum()
    }

    /// The shapes of one `layer` that touch a tile, block by block, with each block's records.
    #[inline(always)]
    fn touching<'a>(
        &'a self,
        blocks: &'a [ListBlock],
        layer: Layer,
        tile: usize,
    ) -> impl Iterator<Item = (&'a [Record], Touching<'a>)> {
        let all = blocks.iter().zip(&self.binned).zip(self.starts.chunks(starts_per_block(self.tiles)));
        all.filter(move |((block, binned), _)| block.layer == layer && binned.shapes > 0).map(
            move |((block, _), starts)| {
                let first = block.rows.start;
                let entries = &self.entries[first * ENTRIES_PER_SHAPE..];
                (&self.records[first..], Touching::new(self.tiles, tile, &self.bounds[first..], starts, entries))
            },
        )
    }

    pub fn touches(&self, blocks: &[ListBlock], layer: Layer, tile: usize) -> bool {
        self.touching(blocks, layer, tile).any(|(_, mut shapes)| shapes.next().is_some())
    }

    /// Paints what a `layer` has in the canvas's `tile`, in list order.
    pub fn paint(
        &self,
        simd: SimdLevel,
        blocks: &[ListBlock],
        layer: Layer,
        tile: usize,
        brushes: &Brushes,
        canvas: &mut Canvas,
    ) {
        for (records, shapes) in self.touching(blocks, layer, tile) {
            match layer {
                Layer::Drops => with_lanes!(simd, l => add_drops(l, records, shapes, canvas)),
                Layer::Ribbons => with_lanes!(simd, l => paint_ribbons(l, records, shapes, brushes, canvas)),
                Layer::Sprites => with_lanes!(simd, l => paint_sprites(l, records, shapes, brushes, canvas)),
                Layer::Points => unreachable!("points are no shapes"),
            }
        }
    }
}

fn take_first<'a, T>(rest: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    rest.split_off_mut(..count).expect("there is room for every row of the list")
}

impl Bin<'_> {
    fn fill(mut self, source: &ListSource<'_>, block: &ListBlock, lens: &Lens, brushes: &Brushes, tiles: Tiles) {
        let mut binned = Binned::default();
        list_block(source, block, &mut |material, count, chunk| {
            let brush = (material, brushes.get(material));
            match chunk {
                Chunk::Drops(drops) => with_lanes!(source.simd, l => {
                    liquids::set_up(l, lens, drops, count, |drop, bounds| self.push(&mut binned, drop, bounds, bounds.area()));
                }),
                Chunk::Ribbons(ends) => with_lanes!(source.simd, l => {
                    ribbons::set_up(l, lens, brush, ends, count, |ends, bounds, fill| self.push(&mut binned, ends, bounds, fill));
                }),
                Chunk::Sprites(sprites) => with_lanes!(source.simd, l => {
                    sprites::set_up(l, lens, brush, sprites, count, |quad, bounds, fill| self.push(&mut binned, quad, bounds, fill));
                }),
                Chunk::Points(_) => unreachable!("points are no shapes"),
            }
        });
        if binned.shapes > 0 {
            bins::sort(tiles, &self.bounds[..binned.shapes], self.starts, self.entries);
        }
        *self.binned = binned;
    }

    #[inline(always)]
    fn push<T: Pod>(&mut self, binned: &mut Binned, shape: T, bounds: Bounds, fill: u64) {
        let records = size_of::<T>() / size_of::<Record>();
        *bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(&mut self.records[binned.shapes * records..][..records])) =
            shape;
        self.bounds[binned.shapes] = bounds;
        binned.shapes += 1;
        binned.fill += fill + PIXELS_PER_START;
    }
}

/// One of a block's shapes.
#[inline(always)]
fn shape<T: Pod>(records: &[Record], index: usize) -> &T {
    let count = size_of::<T>() / size_of::<Record>();
    bytemuck::from_bytes(bytemuck::cast_slice(&records[index * count..][..count]))
}

#[inline(always)]
fn add_drops<L: Lanes>(l: L, records: &[Record], shapes: Touching<'_>, canvas: &mut Canvas) {
    for (index, pixels) in shapes {
        liquids::add_drop(l, canvas, shape(records, index), pixels);
    }
}

#[inline(always)]
fn paint_ribbons<L: Lanes>(l: L, records: &[Record], shapes: Touching<'_>, brushes: &Brushes, canvas: &mut Canvas) {
    for (index, pixels) in shapes {
        let ends: &[ribbons::End; 2] = shape(records, index);
        ribbons::paint(l, canvas, ends, pixels, brushes.get(ends[0].material.into()));
    }
}

#[inline(always)]
fn paint_sprites<L: Lanes>(l: L, records: &[Record], shapes: Touching<'_>, brushes: &Brushes, canvas: &mut Canvas) {
    for (index, pixels) in shapes {
        let quad: &sprites::Quad = shape(records, index);
        sprites::paint(l, canvas, quad, pixels, brushes.get(quad.material.into()));
    }
}
