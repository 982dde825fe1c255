//! All of a world's walls, baked so that a particle which is clear of them pays one look-up.
//!
//! The plane is cut into tiles, and only those near a wall are stored. A tile has small cells, each of which
//! knows how far the nearest wall is, and larger blocks, each of which lists the capsules in and around it.

use glam::{IVec2, Vec2};

use super::capsule::{Capsule, MARGIN};
use super::segment::Segment;
use crate::math::lanes::{Lanes, MAX_WIDTH};
use crate::math::pair::Pair;
use crate::world::Wall;

/// Sides, in pixels.
pub(in crate::sim) const TILE: f32 = 64.0;
const CELL: f32 = 4.0;
const BLOCK: f32 = 8.0;
/// A block also lists the segments this near to it, so that most moves need only the list at their middle.
pub(crate) const OVERLAP: f32 = 4.0;
const CELLS_ACROSS: usize = (TILE / CELL) as usize;
const BLOCKS_ACROSS: i32 = (TILE / BLOCK) as i32;
const BLOCKS: usize = (BLOCKS_ACROSS * BLOCKS_ACROSS) as usize;
/// The greatest distance to a wall that a cell can hold.
const FARTHEST: f32 = 15.0;
const CLEARANCE_UNIT: f32 = FARTHEST / u8::MAX as f32;
/// A margin for the rounding of floats at the world's edge.
pub(in crate::sim) const SLACK: f32 = MARGIN + 0.1;
const HALF_DIAGONAL: f32 = std::f32::consts::FRAC_1_SQRT_2;

#[derive(Debug)]
pub(crate) struct WallGrid {
    pub walls: Vec<Wall>,
    pub segments: Vec<Segment>,
    /// Whether any wall absorbs particles.
    pub absorbs: bool,
    pub least_thickness: f32,
    /// The first tile's least corner. The outermost tiles are empty, so a place beyond them can take the nearest.
    pub corner: Vec2,
    pub tiles_across: IVec2,
    /// Each tile's number among those stored. 0 is the empty one.
    tiles: Vec<u32>,
    /// No wall is nearer than this many [`CLEARANCE_UNIT`]s to any point of a cell.
    clearances: Vec<[u8; CELLS_ACROSS * CELLS_ACROSS]>,
    /// Where each stored block's list starts in `lists`.
    starts: Vec<u32>,
    lists: Vec<u32>,
    /// One for each segment in each tile that lists it.
    capsules: Vec<Capsule>,
    /// Where each stored tile's capsules start.
    first_capsules: Vec<u32>,
}

/// The lists of the blocks that a vector of points lies in.
pub(super) struct Lists<L: Lanes> {
    pub tile_corner: Pair<L>,
    /// Each lane's place in the grid's lists, and its count.
    pub starts: L::Word,
    pub lengths: L::Word,
}

impl WallGrid {
    /// `None` without walls, so that a world which has none costs nothing.
    pub fn bake(walls: Vec<Wall>) -> Option<Self> {
        let segments: Vec<_> =
            walls.iter().flat_map(|wall| wall.segments().map(|ends| Segment::new(ends, wall.surface))).collect();
        let (least, greatest) = bounds(&segments)?;
        let corner = ((least - 2.0 * TILE) / TILE).floor() * TILE;
        let tiles_across = ((greatest + 2.0 * TILE - corner) / TILE).ceil().as_ivec2();
        let mut grid = Self {
            absorbs: walls.iter().any(|wall| wall.surface.absorb),
            least_thickness: walls.iter().map(|wall| wall.surface.thickness).fold(f32::MAX, f32::min),
            walls,
            segments: Vec::new(),
            corner,
            tiles_across,
            tiles: vec![0; tiles_across.element_product() as usize],
            clearances: vec![[u8::MAX; _]],
            starts: Vec::new(),
            lists: Vec::new(),
            capsules: Vec::new(),
            first_capsules: Vec::new(),
        };
        let mut listed = Vec::new();
        for (number, segment) in (0..).zip(&segments) {
            grid.add(segment, |block| listed.push((block, number)));
        }
        let mut tile_corners = vec![Vec2::ZERO; grid.clearances.len()];
        for (index, &tile) in (0..).zip(&grid.tiles) {
            tile_corners[tile as usize] =
                corner + IVec2::new(index % tiles_across.x, index / tiles_across.x).as_vec2() * TILE;
        }
        grid.segments = segments;
        grid.make_lists(listed, &tile_corners);
        Some(grid)
    }

    /// `listed` has a block's number and a segment's for each entry.
    fn make_lists(&mut self, mut listed: Vec<(u32, u32)>, tile_corners: &[Vec2]) {
        listed.sort_unstable();
        self.starts = vec![0; self.clearances.len() * BLOCKS + 1];
        self.first_capsules = vec![0; self.clearances.len() + 1];
        self.lists.reserve_exact(listed.len());
        // For each segment, the last tile that made a capsule of it, and that capsule's number.
        let mut latest = vec![(0, 0); self.segments.len()];
        for (block, number) in listed {
            let tile = block as usize / BLOCKS;
            let (latest_tile, capsule) = &mut latest[number as usize];
            if *latest_tile != tile {
                *latest_tile = tile;
                *capsule = self.capsules.len() as u32;
                self.capsules.push(Capsule::new(&self.segments[number as usize], number, tile_corners[tile]));
                self.first_capsules[tile + 1] += 1;
            }
            self.lists.push(*capsule);
            self.starts[block as usize + 1] += 1;
        }
        for block in 1..self.starts.len() {
            self.starts[block] += self.starts[block - 1];
        }
        for tile in 1..self.first_capsules.len() {
            self.first_capsules[tile] += self.first_capsules[tile - 1];
        }
    }

    /// Lowers the clearances of the cells near a segment, and calls `list_in` with each block that must list it.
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
            // The part of the segment that is within reach of this row of blocks.
            let bottom_x = x_at(y as f32 * BLOCK - reach, low.x);
            let top_x = x_at((y + 1) as f32 * BLOCK + reach, high.x);
            let first_x = ((bottom_x.min(top_x) - reach) / BLOCK) as i32;
            let last_x = ((bottom_x.max(top_x) + reach) / BLOCK) as i32;
            for x in first_x..=last_x {
                let block = IVec2::new(x, y);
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
                let cells = &mut self.clearances[self.tiles[index] as usize];
                let across = (BLOCK / CELL) as i32;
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

    /// For each lane: its tile's column and row, the tile's index among all tiles, and the index of its square within
    /// the tile. The squares have this `side`.
    #[inline(always)]
    fn locate<L: Lanes>(&self, l: L, point: Pair<L>, side: f32) -> ([L::Word; 2], L::Word, L::Word) {
        let across = (TILE / side) as u32;
        let last = (self.tiles_across * across as i32 - 1).as_vec2();
        let from_corner = (point - Pair::splat(l, self.corner)).times(l.real(1.0 / side));
        // Written so that NaN comes to zero.
        let zero = l.real(0.0);
        let x = l.truncate(l.min(l.max(zero, from_corner.x), l.real(last.x)));
        let y = l.truncate(l.min(l.max(zero, from_corner.y), l.real(last.y)));
        let shift = across.ilog2();
        let tile = l.add_words(l.wrapping_mul(y >> shift, self.tiles_across.x as u32), x >> shift);
        ([x >> shift, y >> shift], tile, (y & (across - 1)) << shift | x & (across - 1))
    }

    /// The lanes that may have a wall within the root of `square_reach` of a point. It never misses one.
    #[inline(always)]
    pub fn near<L: Lanes>(&self, l: L, point: Pair<L>, square_reach: L::Real) -> L::Mask {
        let (_, tiles, cells) = self.locate(l, point, CELL);
        let tiles = l.spill(tiles);
        let cells = l.spill(cells);
        let mut clearances = [0; MAX_WIDTH];
        for lane in 0..L::WIDTH {
            let tile = self.tiles[tiles[lane] as usize];
            clearances[lane] = self.clearances[tile as usize][usize::from(cells[lane] as u8)].into();
        }
        let room = l.to_real(l.load_words(&clearances, 0)) * CLEARANCE_UNIT;
        !l.less(square_reach, room * room)
    }

    /// The lanes whose move from one point to another may meet a wall.
    #[inline(always)]
    pub fn near_move<L: Lanes>(&self, l: L, from: Pair<L>, to: Pair<L>) -> L::Mask {
        let half = (to - from).times(l.real(0.5));
        self.near(l, from + half, half.dot(half))
    }

    /// The list for each lane's point. It has all capsules within [`OVERLAP`] of the point, and some others, in the
    /// world's order.
    #[inline(always)]
    pub(super) fn lists_at<L: Lanes>(&self, l: L, point: Pair<L>) -> Lists<L> {
        let ([column, row], tiles, blocks) = self.locate(l, point, BLOCK);
        let tiles = l.spill(tiles);
        let blocks = l.spill(blocks);
        let mut starts = [0; MAX_WIDTH];
        let mut lengths = [0; MAX_WIDTH];
        for lane in 0..L::WIDTH {
            let block = self.tiles[tiles[lane] as usize] as usize * BLOCKS + blocks[lane] as usize;
            let ends = &self.starts[block..block + 2];
            starts[lane] = ends[0];
            lengths[lane] = ends[1] - ends[0];
        }
        let tile = Pair::<L>::new(l.to_real(column), l.to_real(row));
        Lists {
            tile_corner: Pair::splat(l, self.corner) + tile.times(l.real(TILE)),
            starts: l.load_words(&starts, 0),
            lengths: l.load_words(&lengths, 0),
        }
    }

    /// The capsule at an index of the lists. An index past their end gives an arbitrary capsule.
    #[inline(always)]
    pub(super) fn capsule(&self, place: u32) -> &Capsule {
        &self.capsules[self.lists[(place as usize).min(self.lists.len() - 1)] as usize]
    }

    /// The least and the greatest corner of all the walls.
    pub fn bounds(&self) -> (Vec2, Vec2) {
        bounds(&self.segments).unwrap_or_default()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.segments[..])
            + size_of_val(&self.clearances[..])
            + size_of_val(&self.capsules[..])
            + size_of::<u32>() * (self.tiles.len() + self.starts.len() + self.lists.len())
    }

    /// The numbers of the segments within `reach` of a point, and of some others. Some come more than once.
    pub fn listed_around(&self, point: Vec2, reach: f32) -> impl Iterator<Item = u32> {
        let tile_at = |point: Vec2| ((point - self.corner) / TILE).as_ivec2().clamp(IVec2::ZERO, self.tiles_across - 1);
        let (first, last) = (tile_at(point - reach), tile_at(point + reach));
        let rows = (first.y..=last.y).map(|row| row * self.tiles_across.x);
        let tiles = rows.flat_map(move |row| &self.tiles[(row + first.x) as usize..=(row + last.x) as usize]);
        let capsules =
            tiles.flat_map(|&tile| self.first_capsules[tile as usize]..self.first_capsules[tile as usize + 1]);
        capsules.map(|capsule| self.capsules[capsule as usize].segment())
    }

    /// The segments within [`OVERLAP`] of a point, and some others, in the world's order.
    #[inline(always)]
    pub fn listed_at(&self, point: Vec2) -> impl Iterator<Item = (u32, &Segment)> {
        let last = self.tiles_across * BLOCKS_ACROSS - 1;
        let block = self.block_of(((point - self.corner) * (1.0 / BLOCK)).as_ivec2().max(IVec2::ZERO).min(last));
        let list = &self.lists[self.starts[block] as usize..self.starts[block + 1] as usize];
        list.iter().map(|&capsule| {
            let number = self.capsules[capsule as usize].segment();
            (number, &self.segments[number as usize])
        })
    }
}

fn bounds(segments: &[Segment]) -> Option<(Vec2, Vec2)> {
    let boxes =
        segments.iter().flat_map(|segment| segment.ends.map(|end| (end - segment.radius(), end + segment.radius())));
    boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}
