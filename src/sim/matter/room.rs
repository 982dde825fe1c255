//! Finds room for births. They take free sites of a hexagonal lattice at the rest density, so that none is born
//! under pressure, and however many are asked for at one point, they cost no more than their number.

use std::ops::Range;

use glam::{IVec2, Vec2};

use super::state::{COLUMNS_PER_LENGTH, LENGTH, ROW_SHIFT, State, key_of, vector};
use crate::effect::matter::{AREA, EXTENT};
use crate::math::lanes::Scalar;
use crate::sim::collide::grid::WallGrid;
use crate::sim::limits::MAX_ORDERS;
use crate::sim::plan::Shortfall;

/// From site to site along a row, and from row to row, in pixels.
const SPACING: f32 = 4.298_28;
const PITCH: f32 = AREA / SPACING;
/// A site is free with no particle this near to it, and no wall this near.
const CLEARANCE: f32 = 0.88 * SPACING;
const WALL_CLEARANCE: f32 = 1.2;
/// The sites within two of where a birth asks to be.
const NEARBY: u32 = 19;
const SITES_ACROSS: i32 = 8192;
const ROWS_OF_SITES: i32 = 2 * (EXTENT / PITCH) as i32 + 4;
const WORDS_ACROSS: usize = SITES_ACROSS as usize / 64;

/// What is kept between steps, so as not to allocate.
pub(in crate::sim) struct Room {
    /// A bit for each site that has been given away in this step, or found full.
    used: Vec<u64>,
    dirty: Option<Range<usize>>,
    /// The last step's births that found no room.
    pub shortfalls: Vec<Shortfall>,
}

impl Room {
    pub(super) fn new() -> Self {
        let used = vec![0; ROWS_OF_SITES as usize * WORDS_ACROSS];
        Self { used, dirty: None, shortfalls: Vec::with_capacity(MAX_ORDERS) }
    }
}

/// The sites around one, ring by ring. A site's x counts along its row, and each row starts half a site further right.
#[derive(Clone)]
pub(in crate::sim) struct Spiral {
    centre: Vec2,
    site: IVec2,
    ring: u32,
    along: u32,
    left: u32,
}

impl Spiral {
    pub fn around(centre: Vec2, sites: u32) -> Self {
        let inside = centre.clamp(Vec2::splat(-2.0 * EXTENT), Vec2::splat(2.0 * EXTENT));
        let row = (inside.y / PITCH + 0.5).floor();
        let site = Vec2::new((inside.x / SPACING - row / 2.0 + 0.5).floor(), row).as_ivec2();
        Self { centre, site, ring: 0, along: 0, left: sites }
    }
}

impl Iterator for Spiral {
    type Item = IVec2;

    fn next(&mut self) -> Option<IVec2> {
        const SIDES: [[i32; 2]; 6] = [[0, 1], [-1, 1], [-1, 0], [0, -1], [1, -1], [1, 0]];
        self.left = self.left.checked_sub(1)?;
        let site = self.site;
        if let Some(side) = self.along.checked_div(self.ring) {
            self.site += IVec2::from(SIDES[side as usize]);
            self.along += 1;
        }
        if self.along == 6 * self.ring {
            (self.site, self.ring, self.along) = (self.site + IVec2::new(1, -1), self.ring + 1, 0);
        }
        Some(site)
    }
}

/// Places one step's births, in order.
pub(in crate::sim) struct Placer<'a> {
    pub room: &'a mut Room,
    /// From before the last sub-step's move.
    keys: &'a [u32],
    matter: State<&'a [u32]>,
    walls: Option<&'a WallGrid>,
    sites: [&'a mut [u32]; 2],
    births: usize,
}

impl<'a> Placer<'a> {
    pub(super) fn open(
        room: &'a mut Room,
        keys: &'a [u32],
        matter: State<&'a [u32]>,
        walls: Option<&'a WallGrid>,
        sites: [&'a mut [u32]; 2],
    ) -> Self {
        room.used[room.dirty.take().unwrap_or_default()].fill(0);
        room.shortfalls.clear();
        Self { room, keys, matter, walls, sites, births: 0 }
    }

    /// A free site near to where a birth is `wanted`, with no wall between it and where the birth comes `from`.
    pub fn take_near(&mut self, wanted: Vec2, from: Vec2, floor: f32) -> Option<Vec2> {
        Spiral::around(wanted, NEARBY).find_map(|site| self.take(site, from, floor))
    }

    /// The next free site that can be seen from a spiral's centre.
    pub fn take_along(&mut self, spiral: &mut Spiral, floor: f32) -> Option<Vec2> {
        let centre = spiral.centre;
        spiral.find_map(|site| self.take(site, centre, floor))
    }

    /// Says where the next birth goes, if anywhere.
    pub fn push(&mut self, site: Option<Vec2>) {
        let site = site.unwrap_or(Vec2::INFINITY);
        (self.sites[0][self.births], self.sites[1][self.births]) = (site.x.to_bits(), site.y.to_bits());
        self.births += 1;
    }

    fn take(&mut self, site: IVec2, from: Vec2, floor: f32) -> Option<Vec2> {
        let at = Vec2::new((site.x as f32 + site.y as f32 / 2.0) * SPACING, site.y as f32 * PITCH);
        if at.abs().max_element() >= EXTENT - 1.0 || at.y < floor + WALL_CLEARANCE {
            return None;
        }
        let column = (site.x + site.y.div_euclid(2) + SITES_ACROSS / 2) as usize;
        let (word, bit) = ((site.y + ROWS_OF_SITES / 2) as usize * WORDS_ACROSS + column / 64, 1 << (column % 64));
        if self.room.used[word] & bit != 0 {
            return None;
        }
        let is_free = self.is_free(at);
        if is_free && self.walls.is_some_and(|grid| grid.free_share(from, at - from) < 1.0) {
            return None;
        }
        self.room.used[word] |= bit;
        let dirty = self.room.dirty.get_or_insert(word..word);
        *dirty = dirty.start.min(word)..dirty.end.max(word + 1);
        is_free.then_some(at)
    }

    fn is_free(&self, at: Vec2) -> bool {
        let (position, clearance) = (at / LENGTH, CLEARANCE / LENGTH);
        // With its last move, a particle that is too near was within a length when the keys were sorted.
        let key = key_of(Scalar, position.x, position.y);
        let mut nearby = [key - (1 << ROW_SHIFT), key, key + (1 << ROW_SHIFT)].into_iter().flat_map(|key| {
            let first = self.keys.partition_point(|&other| other < key - COLUMNS_PER_LENGTH);
            (first..self.keys.len()).take_while(move |&row| self.keys[row] <= key + COLUMNS_PER_LENGTH)
        });
        self.walls.is_none_or(|grid| grid.listed_at(at).all(|(_, segment)| segment.distance_to(at) >= WALL_CLEARANCE))
            && nearby.all(|row| {
                vector([self.matter.x, self.matter.y], row).distance_squared(position) >= clearance * clearance
            })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn a_spiral_goes_outwards_and_meets_each_site_once() {
        let sites: Vec<_> = Spiral::around(Vec2::ZERO, 1 + 3 * 9 * 10).collect();
        let rings: Vec<_> = sites.iter().map(|site| site.abs().max_element().max((site.x + site.y).abs())).collect();
        assert!(rings.is_sorted() && rings.last() == Some(&9));
        assert_eq!(sites.iter().map(|site| site.to_array()).collect::<HashSet<_>>().len(), sites.len());
    }
}
