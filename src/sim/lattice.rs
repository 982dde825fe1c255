//! The hexagonal lattice on which matter rests, and finding its free sites within a region.

use std::ops::Range;

use glam::{IVec2, Vec2};

use super::collide::grid::WallGrid;
use super::command::BrushStroke;
use super::plan::Body;
use super::table::{Allocator, Words};
use crate::effect::matter::{AREA, EXTENT};
use crate::math::lanes::Scalar;
use crate::math::random::{self, RandomPurpose};
use crate::world::matter::MAX_FILL_POINTS;

/// From site to site along a row, in pixels.
pub(super) const SPACING: f32 = 4.298_28;
/// From row to row, in pixels.
pub(super) const PITCH: f32 = AREA / SPACING;
/// A site is not free if a particle is nearer than this.
pub(super) const CLEARANCE: f32 = 0.88 * SPACING;
/// A site is not free if a wall is nearer than this.
pub(super) const WALL_CLEARANCE: f32 = 1.2;
/// How far a particle strays from its site, which keeps a falling block from staying a crystal.
const JITTER: f32 = 0.3;
/// How far above a wall the lowest row of a pool lies.
const RESTING_HEIGHT: f32 = 2.6;
/// Sites are no further than this from the origin on each axis, which keeps them inside the world.
const FARTHEST_SITE: f32 = EXTENT - 3.0 * SPACING;
const SITES_PER_WORD: usize = u32::BITS as usize;
const MOST_WORDS: usize =
    (2.0 * EXTENT / PITCH + 4.0) as usize * ((2.0 * EXTENT / SPACING) as usize / SITES_PER_WORD + 2);

/// Where a particle with this `identity` lies on a `site`.
pub(super) fn jittered(site: Vec2, identity: u32) -> Vec2 {
    let stray = |purpose| (random::unit(Scalar, identity, purpose) - 0.5) * JITTER;
    site + Vec2::new(stray(RandomPurpose::StrayX), stray(RandomPurpose::StrayY))
}

pub(super) fn is_clear_of_walls(walls: Option<&WallGrid>, at: Vec2) -> bool {
    walls.is_none_or(|grid| grid.listed_at(at).all(|(_, segment)| segment.distance_to(at) >= WALL_CLEARANCE))
}

#[derive(Clone, Copy)]
pub(super) enum Region<'a> {
    BrushStroke(BrushStroke),
    /// By the even-odd rule.
    Polygon(&'a [Vec2]),
}

impl Region<'_> {
    fn bounds(self) -> (Vec2, Vec2) {
        match self {
            Self::BrushStroke(BrushStroke { ends: [from, to], radius }) => {
                (from.min(to) - radius, from.max(to) + radius)
            }
            Self::Polygon(points) => {
                points.iter().fold((Vec2::MAX, Vec2::MIN), |(least, most), &point| (least.min(point), most.max(point)))
            }
        }
    }
}

/// A bit for each site in a rectangle. Odd rows lie half a site further right.
pub(super) struct FreeSites {
    bits: Words,
    /// The column and the row of the first site.
    first: IVec2,
    /// The number of columns and of rows.
    size: IVec2,
    /// How far the whole lattice is shifted up. It is less than a row.
    rise: f32,
}

impl FreeSites {
    pub fn new(allocate: Allocator) -> Option<Self> {
        Some(Self { bits: allocate(MOST_WORDS)?, first: IVec2::ZERO, size: IVec2::ZERO, rise: 0.0 })
    }

    fn words_across(&self) -> usize {
        (self.size.x as usize).div_ceil(SITES_PER_WORD)
    }

    /// Sites are counted from the first.
    fn place_of(&self, site: IVec2) -> Vec2 {
        let IVec2 { x: column, y: row } = self.first + site;
        Vec2::new((column as f32 + (row & 1) as f32 / 2.0) * SPACING, row as f32 * PITCH + self.rise)
    }

    fn bit_of(&self, site: IVec2) -> (usize, u32) {
        let column = site.x as usize;
        (site.y as usize * self.words_across() + column / SITES_PER_WORD, 1 << (column % SITES_PER_WORD))
    }

    /// The columns of a `row` whose sites lie from one x up to another.
    fn columns_between(&self, row: i32, [left, right]: [f32; 2]) -> Range<i32> {
        let start = self.place_of(IVec2::new(0, row)).x;
        let column =
            |x: f32| (((x.clamp(-FARTHEST_SITE, FARTHEST_SITE) - start) / SPACING).ceil() as i32).clamp(0, self.size.x);
        column(left)..column(right)
    }

    /// Starts again with the sites of a `region` that are clear of the `walls`.
    pub fn find(&mut self, region: Region<'_>, walls: Option<&WallGrid>) {
        let inside = |corner: Vec2| {
            corner.clamp(Vec2::splat(-FARTHEST_SITE), Vec2::splat(FARTHEST_SITE)) / Vec2::new(SPACING, PITCH)
        };
        let (least, greatest) = region.bounds();
        // A fill that started further from its ground would fall, and splash.
        self.rise = if let Region::Polygon(_) = region { (least.y + RESTING_HEIGHT).rem_euclid(PITCH) } else { 0.0 };
        self.first = inside(least).floor().as_ivec2() - IVec2::ONE;
        self.size = (inside(greatest).floor().as_ivec2() + 1 - self.first).max(IVec2::ZERO);
        let words = self.size.y as usize * self.words_across();
        self.bits[..words].fill(0);
        let mut crossings = [0.0; MAX_FILL_POINTS];
        for row in 0..self.size.y {
            match region {
                Region::BrushStroke(dab) => {
                    let capsule = dab.capsule();
                    let is_free = |at| capsule.distance_to(at) <= 0.0 && is_clear_of_walls(walls, at);
                    self.mark(row, [least.x, greatest.x], is_free);
                }
                Region::Polygon(points) => {
                    let count = cross(points, self.place_of(IVec2::new(0, row)).y, &mut crossings);
                    for &span in crossings[..count].as_chunks().0 {
                        self.mark(row, span, |at| is_clear_of_walls(walls, at));
                    }
                }
            }
        }
    }

    fn mark(&mut self, row: i32, span: [f32; 2], is_free: impl Fn(Vec2) -> bool) {
        for site in self.columns_between(row, span).map(|column| IVec2::new(column, row)) {
            let (word, bit) = self.bit_of(site);
            if is_free(self.place_of(site)) {
                self.bits[word] |= bit;
            }
        }
    }

    /// Clears the bit of each site that `is_taken`, among those within `reach` of a `centre` on each axis.
    fn take_out(&mut self, centre: Vec2, reach: f32, is_taken: impl Fn(Vec2) -> bool) {
        let row_at = |y: f32| ((((y - self.rise) / PITCH).ceil() as i32) - self.first.y).clamp(0, self.size.y);
        for row in row_at(centre.y - reach)..row_at(centre.y + reach) {
            for column in self.columns_between(row, [centre.x - reach, centre.x + reach]) {
                let site = IVec2::new(column, row);
                let (word, bit) = self.bit_of(site);
                if is_taken(self.place_of(site)) {
                    self.bits[word] &= !bit;
                }
            }
        }
    }

    /// Takes out the sites that are too near to a particle `at` a place.
    pub fn keep_clear_of(&mut self, at: Vec2) {
        self.take_out(at, CLEARANCE, |site| site.distance_squared(at) < CLEARANCE * CLEARANCE);
    }

    pub fn keep_clear_of_body(&mut self, Body { shape, pose, .. }: &Body) {
        const BODY_CLEARANCE: f32 = 2.0 * WALL_CLEARANCE;
        self.take_out(pose.position, shape.extent + BODY_CLEARANCE, |site| {
            shape.covers(pose.world_to_local(site), BODY_CLEARANCE)
        });
    }

    /// The places of the free sites, from the lowest row up.
    pub fn places(&self) -> impl Iterator<Item = Vec2> + Clone {
        let across = self.words_across();
        let words = self.bits[..self.size.y as usize * across].iter().enumerate().filter(|(_, word)| **word != 0);
        words.flat_map(move |(index, &word)| {
            let columns = (0..SITES_PER_WORD).filter(move |bit| word >> bit & 1 == 1);
            let first = IVec2::new((index % across * SITES_PER_WORD) as i32, (index / across) as i32);
            columns.map(move |column| self.place_of(first + IVec2::X * column as i32))
        })
    }
}

/// Finds where a polygon's edges cross a height, from left to right, and returns how many do.
fn cross(points: &[Vec2], y: f32, crossings: &mut [f32; MAX_FILL_POINTS]) -> usize {
    let mut count = 0;
    for (from, to) in points.iter().zip(points.iter().cycle().skip(1)) {
        if (from.y <= y) != (to.y <= y) {
            crossings[count] = from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y);
            count += 1;
        }
    }
    crossings[..count].sort_unstable_by(f32::total_cmp);
    count
}
