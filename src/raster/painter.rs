//! The phases of one picture, and the memory that they work in.

use std::io;
use std::ops::Range;
use std::time::Duration;

use bytemuck::Zeroable;
use glam::UVec2;

use super::brushes::Brushes;
use super::finish::Finish;
use super::glow::{Glow, ScratchRows};
use super::light::TiledImage;
use super::liquids::{self, Thickness};
use super::point_bins::{PointBins, Sums};
use super::points::{self, Splatter};
use super::shapes::Shapes;
use super::tiles::{Canvas, Tiles, stride_for};
use super::walls::WallBins;
use crate::draw::lens::Projection;
use crate::draw::{Backdrop, Chunk, Drawing, Layer, ListLayout, ListSource, ListStyle, Picture, list_block, walls};
use crate::math::level::with_lanes;
use crate::sim::{Cost, Executor, ParticleBuffer, SimdLevel};

/// The least that it costs to finish a pixel.
const FINISH_COST: Cost = Cost(2);
/// What it costs to paint a pixel once.
const FILL_COST: Cost = Cost::of_nanoseconds(2);
/// The rows of the picture that one block finishes.
const BAND_ROWS: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PaintRequest {
    pub picture: Picture,
    /// It is used only if the picture is transparent.
    pub backdrop: Option<Backdrop>,
    /// The pixels' bytes are to be blue, green, red and alpha.
    pub is_bgra: bool,
    /// Sprites that would cover more pixels than this in all are drawn as points, since a picture cannot be interrupted.
    pub most_fill: u64,
}

/// About how many pixels one worker paints in this `time`.
pub(crate) fn fill_within(time: Duration) -> u64 {
    (time.as_secs_f64() * 1e9 * Cost::of_nanoseconds(1).0 as f64 / FILL_COST.0 as f64) as u64
}

/// How a picture came out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Painted {
    pub size: UVec2,
    /// It was drawn as points, because its sprites would cover more than the request's `most_fill`.
    pub was_too_heavy: bool,
}

/// A worker's own memory.
#[repr(align(128))]
struct Scratch {
    canvas: Box<Canvas>,
    sums: Box<Sums>,
    lines: ScratchRows,
    pixels: Box<[u32]>,
}

impl AsMut<ScratchRows> for Scratch {
    fn as_mut(&mut self) -> &mut ScratchRows {
        &mut self.lines
    }
}

/// The memory for pictures of one size. Most of it is touched only as far as it is painted on.
struct Workspace {
    tiles: Tiles,
    scratch: Vec<Scratch>,
    shapes: Shapes,
    points: PointBins,
    thickness: Thickness,
    /// Until a tile is painted, this holds its field of drops.
    light: TiledImage,
    glow: Glow,
    wall_bins: WallBins,
    walls: TiledImage,
}

pub(crate) struct Painter {
    simd: SimdLevel,
    /// Memory is reserved for lists of this many rows.
    usual_rows: usize,
    layout: ListLayout,
    brushes: Brushes,
    workspace: Option<Workspace>,
}

impl Painter {
    pub fn new(simd: SimdLevel, capacity: usize) -> Self {
        Self { simd, usual_rows: 2 * capacity, layout: ListLayout::new(), brushes: Brushes::new(), workspace: None }
    }

    /// Paints the particles in `buffer`. It allocates only for a new size or image, or for more `threads` than ever
    /// before.
    ///
    /// `writer_for` is called for each band of rows, in order, and returns an `Open`. The thread that finishes the band
    /// calls that to get a `Write`, and passes each row to it. Rows are numbered from the band's first.
    pub fn paint<Write: FnMut(usize, &[u32]), Open: FnOnce() -> Write + Send>(
        &mut self,
        buffer: &ParticleBuffer,
        request: &PaintRequest,
        threads: usize,
        executor: &mut impl Executor,
        writer_for: impl FnMut(Range<usize>) -> Open,
    ) -> io::Result<Painted> {
        let Self { simd, usual_rows, ref mut layout, ref mut brushes, ref mut workspace } = *self;
        let picture = &request.picture;
        let size = picture.viewport.size;
        let lens = Projection::new(picture);
        let mut style = picture.list_style();
        layout.lay_out(buffer, &style);
        let reserved_rows = usual_rows.max(layout.rows().next_power_of_two());
        let workspace = Workspace::fitted(workspace, size, reserved_rows, layout.rows(), threads)?;
        let listing_cost = ListLayout::ROW_COST.times(layout.rows());
        let finishing_cost = FINISH_COST.times(size.element_product() as usize);
        executor.recruit(listing_cost.max(finishing_cost));

        let mut was_too_heavy = false;
        if style.drawing == Drawing::Sprites {
            let source = ListSource { simd, buffer, layout, style, moves_on: false, starts: None };
            brushes.prepare(&source, picture);
            let fill = workspace.shapes.bin(&source, &lens, brushes, executor);
            was_too_heavy = fill > request.most_fill;
            if !was_too_heavy {
                executor.recruit(FILL_COST.times(fill as usize));
                let has_drops = workspace.add_up_drops(&source, executor);
                workspace.paint_shapes(&source, brushes, picture, has_drops, executor);
            }
        }
        if was_too_heavy {
            style = ListStyle { drawing: Drawing::Points, ..style };
            layout.lay_out(buffer, &style);
        }
        if style.drawing == Drawing::Points {
            let source = ListSource { simd, buffer, layout, style, moves_on: false, starts: None };
            workspace.paint_points(&source, &lens, picture, executor);
        }
        let has_walls = workspace.paint_walls(simd, buffer, picture.lead, &lens, executor);
        workspace.finish(simd, request, has_walls, executor, writer_for);
        Ok(Painted { size, was_too_heavy })
    }

    /// The rows of a picture that one of the `workers` is given to finish. In a picture with few rows, some get none.
    pub fn band(size: UVec2, worker: usize, workers: usize) -> Range<usize> {
        let bands = (size.y as usize).div_ceil(BAND_ROWS);
        let [first, end] = [worker, worker + 1].map(|edge| edge * bands / workers.min(bands) * BAND_ROWS);
        first.min(size.y as usize)..end.min(size.y as usize)
    }
}

impl Workspace {
    /// Returns the `known` workspace if it fits a list of this many `rows`. Otherwise it makes a new one for
    /// `reserved_rows`.
    fn fitted(
        known: &mut Option<Self>,
        size: UVec2,
        reserved_rows: usize,
        rows: usize,
        threads: usize,
    ) -> io::Result<&mut Self> {
        let fits = |workspace: &Self| {
            workspace.tiles.size == size && workspace.shapes.has_room(rows) && workspace.points.has_room(rows, threads)
        };
        known.take_if(|workspace| !fits(workspace));
        match known {
            Some(workspace) => Ok(workspace),
            None => Ok(known.insert(Self::new(Tiles::new(size), reserved_rows, threads)?)),
        }
    }

    fn new(tiles: Tiles, rows: usize, threads: usize) -> io::Result<Self> {
        let scratch = |_| Scratch {
            canvas: bytemuck::zeroed_box(),
            sums: bytemuck::zeroed_box(),
            lines: ScratchRows::new(tiles.size),
            pixels: bytemuck::zeroed_slice_box(stride_for(tiles.size)),
        };
        Ok(Self {
            tiles,
            scratch: (0..threads).map(scratch).collect(),
            shapes: Shapes::new(tiles, rows)?,
            points: PointBins::new(tiles, rows, threads)?,
            thickness: Thickness::new(tiles)?,
            light: TiledImage::new(tiles)?,
            glow: Glow::new(tiles.size)?,
            wall_bins: WallBins::new(tiles),
            walls: TiledImage::new(tiles)?,
        })
    }

    /// Two phases: sums each tile's drops, and copies their weights to where any tile can read them. Returns whether
    /// there are any.
    fn add_up_drops(&mut self, source: &ListSource<'_>, executor: &mut impl Executor) -> bool {
        let simd = source.simd;
        let blocks = &source.layout.blocks;
        if !blocks.iter().any(|block| block.layer == Layer::Drops) {
            return false;
        }
        executor.run_with(&mut self.scratch, self.light.blocks(), |Scratch { canvas, .. }, tiles| {
            for tile in tiles.slots() {
                *tile.is_touched = self.shapes.touches(blocks, Layer::Drops, tile.index);
                if *tile.is_touched {
                    canvas.begin(self.tiles.bounds(tile.index));
                    canvas.color_weights.fill(0.0);
                    self.shapes.add_drops(simd, blocks, tile.index, canvas);
                    with_lanes!(simd, l => liquids::weigh_colors(l, canvas));
                    with_lanes!(simd, l => tile.stored.store_canvas(l, canvas));
                }
            }
        });
        executor.run(self.thickness.bands(), |(band, values)| {
            with_lanes!(simd, l => liquids::copy_thickness(l, &self.light, band, values));
        });
        true
    }

    /// Paints each tile: the surface of its drops, its ribbons, and then its sprites.
    fn paint_shapes(
        &mut self,
        source: &ListSource<'_>,
        brushes: &Brushes,
        picture: &Picture,
        has_drops: bool,
        executor: &mut impl Executor,
    ) {
        let simd = source.simd;
        let blocks = &source.layout.blocks;
        executor.run_with(&mut self.scratch, self.light.blocks(), |Scratch { canvas, .. }, tiles| {
            for tile in tiles.slots() {
                let has_field = has_drops && *tile.is_touched;
                let layers = [Layer::Ribbons, Layer::Sprites, Layer::Mixed];
                *tile.is_touched =
                    has_field || layers.iter().any(|&layer| self.shapes.touches(blocks, layer, tile.index));
                if !*tile.is_touched {
                    continue;
                }
                canvas.begin(self.tiles.bounds(tile.index));
                if has_field {
                    with_lanes!(simd, l => liquids::shade(l, canvas, tile.stored, &self.thickness, picture));
                }
                self.shapes.paint(simd, blocks, tile.index, brushes, canvas);
                with_lanes!(simd, l => tile.stored.store_canvas(l, canvas));
            }
        });
    }

    /// Two phases: bins each block of points, and sums each tile's.
    fn paint_points(
        &mut self,
        source: &ListSource<'_>,
        lens: &Projection,
        picture: &Picture,
        executor: &mut impl Executor,
    ) {
        let simd = source.simd;
        let tiles = self.tiles;
        let workers = executor.speeds().len();
        let (pool, lists) = self.points.open(workers);
        executor.run_with(lists, source.layout.blocks.iter(), |lists, block| {
            let mut splatter = Splatter { picture, lens, tiles, pool, lists, records: Zeroable::zeroed() };
            list_block(source, block, &mut |_, count, chunk| {
                let Chunk::Points(points) = chunk else { unreachable!("a list of points has nothing else") };
                with_lanes!(simd, l => splatter.splat(l, points, count));
            });
        });
        let light_per_unit = 1.0 / points::units_per_light(picture);
        executor.run_with(&mut self.scratch, self.light.blocks(), |Scratch { sums, .. }, tiles| {
            for tile in tiles.slots() {
                *tile.is_touched = self.points.add_up(tile.index, workers, sums);
                if *tile.is_touched {
                    with_lanes!(simd, l => points::store_sums(l, sums, light_per_unit, tile.stored));
                }
            }
        });
    }

    /// Paints walls and bodies into their own image. Returns whether there are any.
    fn paint_walls(
        &mut self,
        simd: SimdLevel,
        buffer: &ParticleBuffer,
        lead: f32,
        lens: &Projection,
        executor: &mut impl Executor,
    ) -> bool {
        let grid = buffer.layout.walls.as_deref();
        let bodies = &buffer.layout.bodies;
        let most = grid.map_or(0, |grid| grid.segments.len()) + walls::most_of_bodies(bodies);
        if most == 0 {
            return false;
        }
        let wall_strokes = grid.into_iter().flat_map(walls::of_walls);
        self.wall_bins.fill(lens, wall_strokes.chain(walls::of_bodies(bodies, lead)), most);
        executor.run_with(&mut self.scratch, self.walls.blocks(), |Scratch { canvas, .. }, tiles| {
            for tile in tiles.slots() {
                *tile.is_touched = with_lanes!(simd, l => self.wall_bins.paint(l, canvas, tile.index));
                if *tile.is_touched {
                    with_lanes!(simd, l => tile.stored.store_canvas(l, canvas));
                }
            }
        });
        true
    }

    /// The phases of the glow, and one that makes each band's pixels.
    fn finish<Write: FnMut(usize, &[u32]), Open: FnOnce() -> Write + Send>(
        &mut self,
        simd: SimdLevel,
        request: &PaintRequest,
        has_walls: bool,
        executor: &mut impl Executor,
        mut writer_for: impl FnMut(Range<usize>) -> Open,
    ) {
        let Self { tiles, scratch, light, glow, walls, .. } = self;
        let PaintRequest { picture, backdrop, is_bgra, .. } = request;
        let backdrop = if picture.is_transparent { backdrop.as_ref() } else { None };
        let finish = Finish {
            picture,
            light,
            glow: picture.blooms().then(|| glow.blur(simd, light, picture.blends_light(), executor, scratch)),
            backdrop: backdrop.map(|backdrop| backdrop.placed_in(picture)),
            walls: has_walls.then_some(walls),
            is_bgra: *is_bgra,
        };
        let background = finish.background();
        let height = tiles.size.y as usize;
        let bands = (0..height).step_by(BAND_ROWS).map(|first| first..height.min(first + BAND_ROWS));
        let bands = bands.map(|rows| (writer_for(rows.clone()), rows));
        executor.run_with(scratch, bands, |Scratch { lines, pixels, .. }, (open, rows)| {
            let mut write = open();
            for y in rows.clone() {
                with_lanes!(simd, l => finish.row(l, background, y, lines, pixels));
                write(y - rows.start, pixels);
            }
        });
    }
}
