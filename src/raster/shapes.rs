//! A draw list's sprites, ribbons and drops, set up on the screen and binned by tile.

use std::io;
use std::iter::Peekable;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::bins::{self, ENTRIES_PER_SHAPE, Touching, starts_per_block};
use super::brushes::Brushes;
use super::quads::{LayerParams, Quad};
use super::tiles::{Bounds, Canvas, Tiles};
use super::{layered, liquids, quads, ribbons, sprites};
use crate::draw::lens::Projection;
use crate::draw::{Chunk, Layer, ListBlock, ListLayout, ListSource, MAX_BLOCKS, list_block};
use crate::math::lanes::Lanes;
use crate::math::level::with_lanes;
use crate::platform::pages::Pages;
use crate::sim::{Executor, SimdLevel};

/// A shape takes as long to start as this many pixels take to paint.
const PIXELS_PER_START: u64 = 64;
/// The quads that are read from the bins at a time.
const FETCHED: usize = 32;

/// One row of the list on the screen: a cache line that holds a quad, an ellipse or a ribbon's end.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Record([u32; 16]);

/// The totals of one block of the list, after binning.
#[derive(Clone, Copy, Default)]
struct Binned {
    shapes: usize,
    /// About how many pixels it takes to paint them.
    fill: u64,
}

/// Each block owns the part of these arrays at its rows of the list, and packs its visible shapes at the front of that
/// part. In the mixed layer, records stay at their own rows, and each block then bins its part of the paint order.
pub(super) struct Shapes {
    tiles: Tiles,
    records: Pages<Record>,
    bounds: Pages<Bounds>,
    entries: Pages<u32>,
    starts: Pages<u32>,
    /// In the mixed layer, each item's bounds, at its first row.
    item_bounds: Pages<Bounds>,
    /// In the mixed layer, the first row of each binned shape.
    item_rows: Pages<u32>,
    binned: [Binned; MAX_BLOCKS],
}

/// One block's part of [`Shapes`], open for writing.
struct Bin<'a> {
    records: &'a mut [Record],
    /// For each shape or, in the mixed layer, for each row.
    bounds: &'a mut [Bounds],
    entries: &'a mut [u32],
    starts: &'a mut [u32],
    binned: &'a mut Binned,
}

impl Shapes {
    /// Makes room for lists of up to this many `rows`. Only the memory that they use is touched.
    pub fn new(tiles: Tiles, rows: usize) -> io::Result<Self> {
        Ok(Self {
            tiles,
            records: Pages::new(rows)?,
            bounds: Pages::new(rows)?,
            entries: Pages::new(rows * ENTRIES_PER_SHAPE)?,
            starts: Pages::huge_at_first(MAX_BLOCKS * starts_per_block(tiles), 0)?,
            item_bounds: Pages::huge_at_first(rows, 0)?,
            item_rows: Pages::huge_at_first(rows, 0)?,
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
        lens: &Projection,
        brushes: &Brushes,
        executor: &mut impl Executor,
    ) -> u64 {
        let tiles = self.tiles;
        let mut records = &mut *self.records;
        let mut bounds = &mut *self.bounds;
        let mut entries = &mut *self.entries;
        let mut item_bounds = &mut *self.item_bounds;
        let own = self.starts.chunks_mut(starts_per_block(tiles)).zip(&mut self.binned);
        let bins = source.layout.blocks.iter().zip(own).map(|(block, (starts, binned))| {
            let rows = block.rows.len();
            let bounds_by_shape = take_first(&mut bounds, rows);
            let bounds_by_row = take_first(&mut item_bounds, rows);
            let bin = Bin {
                records: take_first(&mut records, rows),
                bounds: if block.layer == Layer::Mixed { bounds_by_row } else { bounds_by_shape },
                entries: take_first(&mut entries, rows * ENTRIES_PER_SHAPE),
                starts,
                binned,
            };
            (block, bin)
        });
        executor.run(bins, |(block, bin)| bin.fill(source, block, lens, brushes, tiles));
        if source.layout.blocks.iter().any(|block| block.layer == Layer::Mixed) {
            self.bin_in_order(source.layout, executor);
        }
        self.binned[..source.layout.blocks.len()].iter().map(|binned| binned.fill).sum()
    }

    /// A phase in which each block of the mixed layer bins the items in its part of the paint order.
    fn bin_in_order(&mut self, layout: &ListLayout, executor: &mut impl Executor) {
        let tiles = self.tiles;
        let item_bounds = &*self.item_bounds;
        let mut bounds = &mut *self.bounds;
        let mut item_rows = &mut *self.item_rows;
        let mut entries = &mut *self.entries;
        let own = self.starts.chunks_mut(starts_per_block(tiles)).zip(&mut self.binned);
        let blocks = layout.blocks.iter().zip(own).map(|(block, own)| {
            let rows = block.rows.len();
            let shapes = (take_first(&mut bounds, rows), take_first(&mut item_rows, rows));
            (block, shapes, take_first(&mut entries, rows * ENTRIES_PER_SHAPE), own)
        });
        let mixed = blocks.filter(|(block, ..)| block.layer == Layer::Mixed);
        executor.run(mixed, |(block, (bounds, item_rows), entries, (starts, binned))| {
            let mut shapes = 0;
            for &row in layout.order_of(block) {
                bounds[shapes] = item_bounds[row as usize];
                item_rows[shapes] = row;
                // An item with empty bounds is overwritten by the next one.
                shapes += usize::from(!bounds[shapes].is_empty());
            }
            bins::sort(tiles, &bounds[..shapes], starts, entries);
            binned.shapes = shapes;
        });
    }

    /// The shapes of one `layer` that touch a tile, in order, among the blocks with these `numbers`.
    #[inline(always)]
    fn touching<'a>(
        &'a self,
        (blocks, numbers): (&'a [ListBlock], Range<usize>),
        layer: Layer,
        tile: usize,
    ) -> impl Iterator<Item = ShapeInTile<'a>> {
        let tile_bounds = self.tiles.bounds(tile);
        let of_layer = numbers.filter(move |&number| blocks[number].layer == layer && self.binned[number].shapes > 0);
        of_layer.flat_map(move |number| {
            let first = blocks[number].rows.start;
            let starts = &self.starts[number * starts_per_block(self.tiles)..];
            let entries = &self.entries[first * ENTRIES_PER_SHAPE..];
            let shapes = Touching::new(self.tiles, (tile, tile_bounds), &self.bounds[first..], starts, entries);
            shapes.map(move |(shape, pixels)| {
                let row = match layer {
                    Layer::Mixed => self.item_rows[first + shape] as usize,
                    _ => first + shape * layer.rows_per_item(),
                };
                (&self.records[row..], pixels)
            })
        })
    }

    pub fn touches(&self, blocks: &[ListBlock], layer: Layer, tile: usize) -> bool {
        self.touching((blocks, 0..blocks.len()), layer, tile).next().is_some()
    }

    pub fn add_drops(&self, simd: SimdLevel, blocks: &[ListBlock], tile: usize, canvas: &mut Canvas) {
        let shapes = self.touching((blocks, 0..blocks.len()), Layer::Drops, tile);
        with_lanes!(simd, l => add_drops(l, shapes, canvas));
    }

    /// Paints the canvas's `tile`: its ribbons, and then its sprites and mixed items as they come.
    pub fn paint(&self, simd: SimdLevel, blocks: &[ListBlock], tile: usize, brushes: &Brushes, canvas: &mut Canvas) {
        let mut paint = |numbers, layer| {
            let shapes = &mut self.touching((blocks, numbers), layer, tile).peekable();
            while let Some(kind) = shapes.peek().map(|shape| ShapeKind::of(shape, brushes)) {
                let shapes = SameKind { shapes, brushes, kind: (layer == Layer::Mixed).then_some(kind) };
                match kind {
                    ShapeKind::Ribbon => with_lanes!(simd, l => paint_ribbons(l, shapes, brushes, canvas)),
                    ShapeKind::Sprite => with_lanes!(simd, l => paint_sprites(l, shapes, brushes, canvas)),
                    ShapeKind::Layered => with_lanes!(simd, l => paint_layered(l, shapes, brushes, canvas)),
                }
            }
        };
        paint(0..blocks.len(), Layer::Ribbons);
        let mut first = 0;
        for same_layer in blocks.chunk_by(|a, b| a.layer == b.layer) {
            if matches!(same_layer[0].layer, Layer::Sprites | Layer::Mixed) {
                paint(first..first + same_layer.len(), same_layer[0].layer);
            }
            first += same_layer.len();
        }
    }
}

/// Which loop paints a shape.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ShapeKind {
    Ribbon,
    Sprite,
    Layered,
}

impl ShapeKind {
    /// A quad and a ribbon's end both start with their material.
    #[inline(always)]
    fn of((records, _): &ShapeInTile<'_>, brushes: &Brushes) -> Self {
        let material = brushes.get(first_shape::<Quad>(records).material.into()).material;
        match (material.is_ribbon, material.is_layered) {
            (true, _) => Self::Ribbon,
            (false, false) => Self::Sprite,
            (false, true) => Self::Layered,
        }
    }
}

/// Yields shapes until one is not of this `kind`. A `kind` of `None` skips the test, for a layer that has only one
/// kind.
struct SameKind<'a, 'b, I: Iterator> {
    shapes: &'b mut Peekable<I>,
    brushes: &'a Brushes,
    kind: Option<ShapeKind>,
}

impl<'a, I: Iterator<Item = ShapeInTile<'a>>> Iterator for SameKind<'_, '_, I> {
    type Item = ShapeInTile<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<ShapeInTile<'a>> {
        match self.kind {
            Some(kind) => self.shapes.next_if(|shape| ShapeKind::of(shape, self.brushes) == kind),
            None => self.shapes.next(),
        }
    }
}

fn take_first<'a, T>(rest: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    rest.split_off_mut(..count).expect("there is room for every row of the list")
}

impl Bin<'_> {
    fn fill(mut self, source: &ListSource<'_>, block: &ListBlock, lens: &Projection, brushes: &Brushes, tiles: Tiles) {
        let mut binned = Binned::default();
        let is_mixed = block.layer == Layer::Mixed;
        if is_mixed {
            self.bounds.fill(Bounds::default());
        }
        let mut first_item = 0;
        list_block(source, block, &mut |material, count, chunk| {
            let brush = brushes.get(material);
            // Where a row of the chunk goes: the indices of its first record and of its bounds.
            let places = |binned: &Binned, row: usize| {
                let rows_per_item = block.layer.rows_per_item();
                if is_mixed {
                    [(first_item + row) * rows_per_item; 2]
                } else {
                    [binned.shapes * rows_per_item, binned.shapes]
                }
            };
            match chunk {
                Chunk::Drops(drops) => with_lanes!(source.simd, l => {
                    liquids::set_up(l, lens, drops, count, |drop, bounds| {
                        self.put([binned.shapes; 2], &mut binned, drop, bounds, bounds.area());
                    });
                }),
                Chunk::Ribbons(ends) => with_lanes!(source.simd, l => {
                    ribbons::set_up(l, lens, (material, brush), ends, count, |row, ends, bounds, fill| {
                        self.put(places(&binned, row), &mut binned, ends, bounds, fill);
                    });
                }),
                Chunk::Sprites(sprites) => {
                    with_lanes!(source.simd, l => {
                        quads::set_up(l, lens, (material, brush), sprites, count, |row, quad, bounds, fill| {
                            self.put(places(&binned, row), &mut binned, quad, bounds, fill);
                        });
                    });
                    if brush.material.is_layered {
                        for row in 0..count {
                            self.records[places(&binned, row)[0] + 1] = bytemuck::cast(LayerParams::of(sprites, row));
                        }
                    }
                }
                Chunk::Points(_) => unreachable!("points are no shapes"),
            }
            first_item += count;
        });
        if binned.shapes > 0 && !is_mixed {
            bins::sort(tiles, &self.bounds[..binned.shapes], self.starts, self.entries);
        }
        *self.binned = binned;
    }

    #[inline(always)]
    fn put<T: Pod>(&mut self, [record, place]: [usize; 2], binned: &mut Binned, shape: T, bounds: Bounds, fill: u64) {
        let records = size_of::<T>() / size_of::<Record>();
        *bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(&mut self.records[record..][..records])) = shape;
        self.bounds[place] = bounds;
        binned.shapes += 1;
        binned.fill += fill + PIXELS_PER_START;
    }
}

/// A shape in one tile: the records starting at the shape's first, and its pixels in the tile.
type ShapeInTile<'a> = (&'a [Record], Bounds);

#[inline(always)]
fn first_shape<T: Pod>(records: &[Record]) -> &T {
    bytemuck::from_bytes(bytemuck::cast_slice(&records[..size_of::<T>() / size_of::<Record>()]))
}

#[inline(always)]
fn add_drops<'a, L: Lanes>(l: L, shapes: impl Iterator<Item = ShapeInTile<'a>>, canvas: &mut Canvas) {
    for (records, pixels) in shapes {
        liquids::add_drop(l, canvas, first_shape(records), pixels);
    }
}

#[inline(always)]
fn paint_ribbons<'a, L: Lanes>(
    l: L,
    shapes: impl Iterator<Item = ShapeInTile<'a>>,
    brushes: &Brushes,
    canvas: &mut Canvas,
) {
    for (records, pixels) in shapes {
        let ends: &[ribbons::End; 2] = first_shape(records);
        ribbons::paint(l, canvas, ends, pixels, brushes.get(ends[0].material.into()));
    }
}

#[inline(always)]
fn paint_layered<'a, L: Lanes>(
    l: L,
    shapes: impl Iterator<Item = ShapeInTile<'a>>,
    brushes: &Brushes,
    canvas: &mut Canvas,
) {
    for (records, pixels) in shapes {
        let quad: &Quad = first_shape(records);
        let material = quad.material.into();
        let textures = (brushes.get(material), brushes.layer_textures(material));
        layered::paint(l, canvas, (quad, first_shape(&records[1..])), pixels, textures);
    }
}

#[inline(always)]
fn paint_sprites<'a, L: Lanes>(
    l: L,
    mut shapes: impl Iterator<Item = ShapeInTile<'a>>,
    brushes: &Brushes,
    canvas: &mut Canvas,
) {
    let mut fragments = sprites::Fragments::new(l);
    let mut fetched = [(Quad::zeroed(), Bounds::zeroed()); FETCHED];
    loop {
        // A tile's quads lie far apart in memory. Copying several at once lets their cache misses overlap.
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
