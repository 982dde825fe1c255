//! A draw list's sprites, ribbons and drops, set up on the screen and binned by tile.

use std::io;

use bytemuck::{Pod, Zeroable};

use super::bins::{self, ENTRIES_PER_SHAPE, Touching, starts_per_block};
use super::blend::Brush;
use super::lens::Lens;
use super::texture::Textures;
use super::tiles::{Bounds, Canvas, Tiles};
use super::{liquids, quads, ribbons, sprites};
use crate::draw::{Chunk, Layer, ListBlock, ListSource, MAX_BLOCKS, Material, Picture, View, list_block};
use crate::math::lanes::Lanes;
use crate::math::level::with_lanes;
use crate::platform::pages::Pages;
use crate::sim::{Executor, MAX_KINDS, SimdLevel};

/// A shape takes as long to start as this many pixels take to paint.
const PIXELS_PER_START: u64 = 64;
/// The quads that are read from the bins at a time.
const FETCHED: usize = 32;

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

    /// The shapes of one `layer` that touch a tile, in list order.
    #[inline(always)]
    fn touching<'a>(&'a self, blocks: &'a [ListBlock], layer: Layer, tile: usize) -> impl Iterator<Item = Placed<'a>> {
        let records_per_shape = if layer == Layer::Ribbons { 2 } else { 1 };
        let tile_bounds = self.tiles.bounds(tile);
        let all = blocks.iter().zip(&self.binned).zip(self.starts.chunks(starts_per_block(self.tiles)));
        let of_layer = all.filter(move |((block, binned), _)| block.layer == layer && binned.shapes > 0);
        of_layer.flat_map(move |((block, _), starts)| {
            let first = block.rows.start;
            let entries = &self.entries[first * ENTRIES_PER_SHAPE..];
            let shapes = Touching::new(self.tiles, (tile, tile_bounds), &self.bounds[first..], starts, entries);
            shapes.map(move |(shape, pixels)| (&self.records[first + shape * records_per_shape..], pixels))
        })
    }

    pub fn touches(&self, blocks: &[ListBlock], layer: Layer, tile: usize) -> bool {
        self.touching(blocks, layer, tile).next().is_some()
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
        let shapes = self.touching(blocks, layer, tile);
        match layer {
            Layer::Drops => with_lanes!(simd, l => add_drops(l, shapes, canvas)),
            Layer::Ribbons => with_lanes!(simd, l => paint_ribbons(l, shapes, brushes, canvas)),
            Layer::Sprites => with_lanes!(simd, l => paint_sprites(l, shapes, brushes, canvas)),
            Layer::Points => unreachable!("points are no shapes"),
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
                    quads::set_up(l, lens, brush, sprites, count, |quad, bounds, fill| self.push(&mut binned, quad, bounds, fill));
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

/// The records from a shape's first on, and its pixels in a tile.
type Placed<'a> = (&'a [Record], Bounds);

#[inline(always)]
fn first_shape<T: Pod>(records: &[Record]) -> &T {
    bytemuck::from_bytes(bytemuck::cast_slice(&records[..size_of::<T>() / size_of::<Record>()]))
}

#[inline(always)]
fn add_drops<'a, L: Lanes>(l: L, shapes: impl Iterator<Item = Placed<'a>>, canvas: &mut Canvas) {
    for (records, pixels) in shapes {
        liquids::add_drop(l, canvas, first_shape(records), pixels);
    }
}

#[inline(always)]
fn paint_ribbons<'a, L: Lanes>(l: L, shapes: impl Iterator<Item = Placed<'a>>, brushes: &Brushes, canvas: &mut Canvas) {
    for (records, pixels) in shapes {
        let ends: &[ribbons::End; 2] = first_shape(records);
        ribbons::paint(l, canvas, ends, pixels, brushes.get(ends[0].material.into()));
    }
}

#[inline(always)]
fn paint_sprites<'a, L: Lanes>(
    l: L,
    mut shapes: impl Iterator<Item = Placed<'a>>,
    brushes: &Brushes,
    canvas: &mut Canvas,
) {
    let mut fragments = sprites::Fragments::new(l);
    let mut fetched = [(quads::Quad::zeroed(), Bounds::zeroed()); FETCHED];
    loop {
        // A tile's quads lie far apart. Copying several at once lets their misses in the cache overlap.
        let mut count = 0;
        for (slot, (records, pixels)) in fetched.iter_mut().zip(&mut shapes) {
            *slot = (*first_shape(records), pixels);
            count += 1;
        }
        for (quad, pixels) in &fetched[..count] {
            sprites::paint(l, canvas, &mut fragments, quad, *pixels, brushes.get(quad.material.into()));
        }
        if count < FETCHED {
            return;
        }
    }
}
