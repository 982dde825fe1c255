//! All of a world's walls, baked so that a particle which is clear of them pays one look-up.
//!
//! The plane is cut into tiles, and only those near a wall are stored. A tile has small cells, each of which
//! knows how far the nearest wall is, and larger blocks, each of which lists the segments in and around it.

use glam::{DVec2, IVec2, Vec2};

use super::segment::{Hit, MARGIN, Segment};
use crate::math::lanes::{Lanes, MAX_WIDTH};
use crate::world::{EXTENT, Wall};

/// Sides, in pixels.
const TILE: f32 = 64.0;
const CELL: f32 = 4.0;
const BLOCK: f32 = 8.0;
/// A block also lists the segments this near to it, so that most moves need only the list at their middle.
pub(crate) const OVERLAP: f32 = 4.0;
const CELLS_ACROSS: usize = (TILE / CELL) as usize;
const BLOCKS_ACROSS: i32 = (TILE / BLOCK) as i32;
const BLOCKS: usize = (BLOCKS_ACROSS * BLOCKS_ACROSS) as usize;
/// A cell knows of no wall further than this.
const FARTHEST: f32 = 15.0;
const CLEARANCE_UNIT: f32 = FARTHEST / u8::MAX as f32;
/// For the rounding of floats at the world's edge.
const SLACK: f32 = MARGIN + 0.1;
const HALF_DIAGONAL: f32 = std::f32::consts::FRAC_1_SQRT_2;

#[derive(Debug)]
pub(crate) struct WallGrid {
    pub walls: Vec<Wall>,
    pub segments: Vec<Segment>,
    /// Whether any of them does.
    pub absorbs: bool,
    /// The first tile's least corner. The outermost tiles are empty, so a place beyond them can take the nearest.
    pub corner: Vec2,
    pub tiles_across: IVec2,
    /// Each tile's number among those stored. 0 is the empty one.
    tiles: Vec<u32>,
    clearances: Vec<[u8; CELLS_ACROSS * CELLS_ACROSS]>,
    /// Where each stored block's list starts in `lists`.
    starts: Vec<u32>,
    lists: Vec<u32>,
}

impl WallGrid {
    /// `None` without walls, so that a world which has none costs nothing.
    pub fn bake(walls: Vec<Wall>) -> Option<Self> {
        let segments: Vec<_> =
            walls.iter().flat_map(|wall| wall.segments().map(|ends| Segment::new(ends, wall.surface))).collect();
        let (least, greatest) = bounds(&segments)?;
        let corner = ((least - 2.0 * TILE) / TILE).floor() * TILE;
        let tiles_across = ((greatest + 2.0 * TILE - corner) / TILE).ceil().as_ivec2();
        let (tiles, clearances) = (vec![0; tiles_across.element_product() as usize], vec![[u8::MAX; _]]);
        let (starts, lists) = (Vec::new(), Vec::new());
        let absorbs = walls.iter().any(|wall| wall.surface.absorb);
        let mut grid =
            Self { walls, absorbs, segments: Vec::new(), corner, tiles_across, tiles, clearances, starts, lists };
        let mut listed = Vec::new();
        for (index, segment) in segments.iter().enumerate() {
            grid.add(segment, |block| listed.push((block, index as u32)));
        }
        listed.sort_unstable();
        grid.starts = vec![0; grid.clearances.len() * BLOCKS + 1];
        listed.iter().for_each(|&(block, _)| grid.starts[block as usize + 1] += 1);
        (1..grid.starts.len()).for_each(|block| grid.starts[block] += grid.starts[block - 1]);
        Some(Self { lists: listed.into_iter().map(|(_, segment)| segment).collect(), segments, ..grid })
    }

    fn add(&mut self, segment: &Segment, mut list_in: impl FnMut(u32)) {
        let reach = segment.radius() + FARTHEST + SLACK;
        let [low, high] =
            if segment.ends[0].y < segment.ends[1].y { segment.ends } else { [segment.ends[1], segment.ends[0]] };
        let [low, high] = [low, high].map(|end| end - self.corner);
        let x_at = |y: f32, flat: f32| {
            if high.y > low.y {
                low.x + (high.x - low.x) * ((y - low.y) / (high.y - low.y)).clamp(0.0, 1.0)
            } else {
                flat
            }
        };
        for y in ((low.y - reach) / BLOCK) as i32..=((high.y + reach) / BLOCK) as i32 {
            let (a, b) = (x_at(y as f32 * BLOCK - reach, low.x), x_at((y + 1) as f32 * BLOCK + reach, high.x));
            for block in
                (((a.min(b) - reach) / BLOCK) as i32..=((a.max(b) + reach) / BLOCK) as i32).map(|x| IVec2::new(x, y))
            {
                let corner = self.corner + block.as_vec2() * BLOCK;
                let gap = segment.distance_to(corner + BLOCK / 2.0) - BLOCK * HALF_DIAGONAL - SLACK;
                if gap > FARTHEST {
                    continue;
                }
                let index = self.tile_of(block);
                if self.tiles[index] == 0 {
                    self.tiles[index] = self.clearances.len() as u32;
                    self.clearances.push([u8::MAX; _]);
                }
                if gap <= OVERLAP {
                    list_in(self.block_of(block) as u32);
                }
                let (cells, across) = (&mut self.clearances[self.tiles[index] as usize], (BLOCK / CELL) as i32);
                for cell in (0..across * across).map(|n| IVec2::new(n % across, n / across)) {
                    let gap =
                        segment.distance_to(corner + (cell.as_vec2() + 0.5) * CELL) - CELL * HALF_DIAGONAL - SLACK;
                    let at = (block % BLOCKS_ACROSS * across + cell).as_usizevec2();
                    let clearance = &mut cells[at.y * CELLS_ACROSS + at.x];
                    *clearance = (*clearance).min((gap / CLEARANCE_UNIT) as u8);
                }
            }
        }
    }

    #[inline]
    fn tile_of(&self, block: IVec2) -> usize {
        let tile = block.as_uvec2() / BLOCKS_ACROSS as u32;
        (tile.y * self.tiles_across.x as u32 + tile.x) as usize
    }

    #[inline]
    fn block_of(&self, block: IVec2) -> usize {
        let within = block & (BLOCKS_ACROSS - 1);
        self.tiles[self.tile_of(block)] as usize * BLOCKS + (within.y * BLOCKS_ACROSS + within.x) as usize
    }

    /// The lanes that may have a wall within the root of `square_reach` of a point. It never misses one.
    #[inline(always)]
    pub fn near<L: Lanes>(&self, l: L, [x, y]: [L::Real; 2], square_reach: L::Real) -> L::Mask {
        let (tile_x, cell_x) = locate(l, x - self.corner.x, self.tiles_across.x);
        let (tile_y, cell_y) = locate(l, y - self.corner.y, self.tiles_across.y);
        let tiles = l.spill(l.truncate(tile_y * self.tiles_across.x as f32 + tile_x));
        let cells = l.spill(l.truncate(cell_y * CELLS_ACROSS as f32 + cell_x));
        let mut clearances = [0; MAX_WIDTH];
        for lane in 0..L::WIDTH {
            clearances[lane] = self.clearance(tiles[lane], cells[lane]).into();
        }
        let room = l.count_to_real(l.load(&clearances[..L::WIDTH])) * CLEARANCE_UNIT;
        !l.less(square_reach, room * room)
    }

    /// The least and the greatest corner of all the walls.
    pub fn bounds(&self) -> (Vec2, Vec2) {
        bounds(&self.segments).unwrap_or_default()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.segments[..])
            + size_of_val(&self.clearances[..])
            + 4 * (self.tiles.len() + self.starts.len() + self.lists.len())
    }

    /// No wall is nearer than this many [`CLEARANCE_UNIT`]s to any point of a cell.
    #[inline(always)]
    fn clearance(&self, tile: u32, cell: u32) -> u8 {
        self.tiles.get(tile as usize).map_or(0, |&tile| self.clearances[tile as usize][usize::from(cell as u8)])
    }

    /// The segments within [`OVERLAP`] of a point, and some others, in the world's order.
    #[inline(always)]
    pub fn listed_at(&self, point: Vec2) -> impl Iterator<Item = (u32, &Segment)> {
        let last = self.tiles_across * BLOCKS_ACROSS - 1;
        let block = self.block_of(((point - self.corner) * (1.0 / BLOCK)).as_ivec2().max(IVec2::ZERO).min(last));
        let list = &self.lists[self.starts[block] as usize..self.starts[block + 1] as usize];
        list.iter().map(|&index| (index, &self.segments[index as usize]))
    }

    /// The first hit so far, with those of the segments that are within `reach` of a move's `middle`.
    #[inline(always)]
    fn try_near(&self, middle: Vec2, reach: f32, from: DVec2, step: DVec2, first: &mut Option<(Hit, u32)>) {
        for (index, segment) in self.listed_at(middle) {
            if segment.is_within(reach + SLACK, middle)
                && let Some(hit) = segment.sweep(from, step)
                && first.is_none_or(|(known, other)| (hit.time, index) < (known.time, other))
            {
                *first = Some((hit, index));
            }
        }
    }

    /// Where a move first meets a wall. Of two at once, the earlier in the world's order is taken.
    #[inline(always)]
    pub(super) fn first_hit(&self, from: DVec2, step: DVec2) -> Option<(Hit, &Segment)> {
        let (reach, mut first) = (step.as_vec2().length() / 2.0, None);
        if reach <= OVERLAP {
            self.try_near((from + step * 0.5).as_vec2(), reach, from, step, &mut first);
        } else {
            first = self.first_hit_of_long(from, step);
        }
        first.map(|(hit, index)| (hit, &self.segments[index as usize]))
    }

    /// Takes the move a stretch at a time, and only as far as it is among the tiles.
    #[inline(never)]
    fn first_hit_of_long(&self, from: DVec2, step: DVec2) -> Option<(Hit, u32)> {
        let [least, greatest] =
            [self.corner, self.corner + self.tiles_across.as_vec2() * TILE].map(|at| (at.as_dvec2() - from) / step);
        let (mut time, end) = (least.min(greatest).max_element().max(0.0), least.max(greatest).min_element().min(1.0));
        let (per_pixel, mut first) =
            (Some(step.length_recip()).filter(|&share| share > 0.0 && from.is_finite())?, None);
        // No move that is within the tiles at all needs more.
        for _ in 0..(4.0 * EXTENT / OVERLAP) as u32 {
            if time > end || first.is_some_and(|(hit, _): (Hit, u32)| hit.time < time) {
                break;
            }
            let middle = time + f64::from(OVERLAP) * per_pixel;
            self.try_near((from + step * middle).as_vec2(), OVERLAP, from, step, &mut first);
            time = middle + f64::from(OVERLAP) * per_pixel;
        }
        first
    }
}

/// Along one axis, the tile and the cell within it.
#[inline(always)]
fn locate<L: Lanes>(l: L, from_corner: L::Real, tiles: i32) -> (L::Real, L::Real) {
    let last = tiles as f32 * CELLS_ACROSS as f32 - 1.0;
    let cell = l.floor(l.min(l.max(from_corner * (1.0 / CELL), l.real(0.0)), l.real(last)));
    let tile = l.floor(cell * (CELL / TILE));
    (tile, cell - tile * CELLS_ACROSS as f32)
}

fn bounds(segments: &[Segment]) -> Option<(Vec2, Vec2)> {
    let boxes =
        segments.iter().flat_map(|segment| segment.ends.map(|end| (end - segment.radius(), end + segment.radius())));
    boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}
