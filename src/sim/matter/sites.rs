//! Finds room for births. Each takes a free site of a hexagonal lattice at the rest density. So no particle is born
//! under pressure, and many births at one point cost only linear time.
//!
//! Births must get their sites in order. But most of the cost is to test whether a site is clear of matter and walls,
//! which does not depend on other births. So blocks of births first survey that in parallel.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use glam::{IVec2, Vec2};

use super::state::{COLUMNS_PER_LENGTH, KEYS_PER_ROW, LENGTH, SolverContext, State, key_of, vector};
use crate::effect::matter::EXTENT;
use crate::math::lanes::Scalar;
use crate::math::random::{self, RandomPurpose};
use crate::sim::collide::grid::WallGrid;
use crate::sim::lattice::{CLEARANCE, PITCH, SPACING, WALL_CLEARANCE, is_clear_of_walls};
use crate::sim::limits::MAX_BIRTH_REQUESTS;
use crate::sim::old_rules;
use crate::sim::plan::Shortfall;

/// A birth takes a site within this many rings around the place that it asks for.
const NEARBY_RINGS: i32 = 2;
/// The sites in those rings, with the centre.
const NEARBY: u32 = (1 + 3 * NEARBY_RINGS * (NEARBY_RINGS + 1)) as u32;
const SITES_ACROSS: i32 = 8192;
const ROWS_OF_SITES: i32 = 2 * (EXTENT / PITCH) as i32 + 4;
const SITES_PER_WORD: usize = 32;
const WORDS_ACROSS: usize = SITES_ACROSS as usize / SITES_PER_WORD;
/// A site has two bits of marks. This one says that it is known to be clear of matter and walls.
const CLEAR: u64 = 1;
/// This one says that it is known to be blocked, or has been given to a birth.
const USED: u64 = 2;

pub(super) const BIRTH_COLUMNS: usize = 5;

/// The marks of all sites. It is kept between steps only to avoid allocating.
pub(super) struct SiteMap {
    /// What this step knows of each site. Relaxed: whoever surveys a site finds the same.
    marks: Box<[AtomicU64]>,
    log: PlacementLog,
}

/// What must be remembered after the sites have been given out.
pub(super) struct PlacementLog {
    /// The rows of sites that may have marks.
    marked_rows: Option<Range<i32>>,
    shortfalls: Vec<Shortfall>,
}

impl PlacementLog {
    fn note_rows(&mut self, rows: Range<i32>) {
        let marked = self.marked_rows.get_or_insert(rows.clone());
        *marked = marked.start.min(rows.start)..marked.end.max(rows.end);
    }
}

impl SiteMap {
    pub fn new() -> Self {
        let log = PlacementLog { marked_rows: None, shortfalls: Vec::with_capacity(MAX_BIRTH_REQUESTS) };
        Self { marks: bytemuck::zeroed_slice_box(ROWS_OF_SITES as usize * WORDS_ACROSS), log }
    }

    /// Forgets the last step.
    pub fn open<'a>(&'a mut self, obstacles: Obstacles<'a>) -> (Sites<'a>, &'a mut PlacementLog) {
        if let Some(rows) = self.log.marked_rows.take() {
            let first_word = |row: i32| (row + ROWS_OF_SITES / 2).clamp(0, ROWS_OF_SITES) as usize * WORDS_ACROSS;
            for word in &mut self.marks[first_word(rows.start)..first_word(rows.end)] {
                *word.get_mut() = 0;
            }
        }
        self.log.shortfalls.clear();
        (Sites { marks: &self.marks, obstacles }, &mut self.log)
    }

    pub fn shortfalls(&self) -> &[Shortfall] {
        &self.log.shortfalls
    }
}

/// A particle that is about to be born.
#[derive(Clone, Copy)]
pub(in crate::sim) struct Birth {
    /// Where its launch would take it by the end of the step.
    pub wanted: Vec2,
    pub from: Vec2,
    pub identity: u32,
}

/// A row for each birth. Its site ends up in the first two columns.
pub(in crate::sim) struct BirthRows<'a>([&'a mut [u32]; BIRTH_COLUMNS]);

impl<'a> BirthRows<'a> {
    pub(super) fn of(columns: [&'a mut [u32]; BIRTH_COLUMNS]) -> Self {
        Self(columns)
    }

    /// `None` for one that drew no life.
    pub fn set(&mut self, row: usize, birth: Option<Birth>) {
        let [.., from_x, from_y, identities] = &mut self.0;
        if let Some(Birth { from, identity, .. }) = birth {
            from_x[row] = from.x.to_bits();
            from_y[row] = from.y.to_bits();
            identities[row] = identity;
        }
        self.set_place(row, birth.map(|birth| birth.wanted));
    }

    fn set_place(&mut self, row: usize, place: Option<Vec2>) {
        let place = place.unwrap_or(Vec2::INFINITY);
        self.0[0][row] = place.x.to_bits();
        self.0[1][row] = place.y.to_bits();
    }

    fn get(&self, row: usize) -> Option<Birth> {
        let [x, y, from_x, from_y, identities] = &self.0;
        let birth =
            Birth { wanted: vector([x, y], row), from: vector([from_x, from_y], row), identity: identities[row] };
        (birth.wanted != Vec2::INFINITY).then_some(birth)
    }
}

/// The sites around one, ring by ring. A site's x counts along its row, and each row starts half a site further right.
#[derive(Clone)]
pub(in crate::sim) struct Spiral {
    centre: Vec2,
    first: IVec2,
    /// The lattice's two directions, as this spiral has them turned and mirrored.
    axes: [IVec2; 2],
    /// The next site, along those.
    offset: IVec2,
    /// The ring that the next site is in, and its number within that ring.
    ring: u32,
    along: u32,
    /// How many sites are still to come.
    left: u32,
}

/// From a site to each of its neighbours, anticlockwise from the right.
const DIRECTIONS: [[i32; 2]; 6] = [[1, 0], [0, 1], [-1, 1], [-1, 0], [0, -1], [1, -1]];
/// Six turns, each with its mirror image.
const SYMMETRIES: u32 = 12;

impl Spiral {
    /// Each `symmetry` goes round in an order of its own. Taken at random, they favour no side.
    fn around(centre: Vec2, sites: u32, symmetry: u32) -> Self {
        let inside = centre.clamp(Vec2::splat(-2.0 * EXTENT), Vec2::splat(2.0 * EXTENT));
        let row = (inside.y / PITCH + 0.5).floor();
        let first = Vec2::new((inside.x / SPACING - row / 2.0 + 0.5).floor(), row).as_ivec2();
        let turn = symmetry as usize / 2;
        let is_mirrored = symmetry % 2 == 1;
        let second_turn = if is_mirrored { turn + 5 } else { turn + 1 };
        let axes = [turn, second_turn].map(|turn| DIRECTIONS[turn % 6].into());
        Self { centre, first, axes, offset: IVec2::ZERO, ring: 0, along: 0, left: sites }
    }
}

impl Iterator for Spiral {
    type Item = IVec2;

    fn next(&mut self) -> Option<IVec2> {
        self.left = self.left.checked_sub(1)?;
        let site = self.first + self.axes[0] * self.offset.x + self.axes[1] * self.offset.y;
        if let Some(side) = self.along.checked_div(self.ring) {
            self.offset += IVec2::from(DIRECTIONS[(side as usize + 1) % 6]);
            self.along += 1;
        }
        if self.along == 6 * self.ring {
            self.offset += IVec2::from(DIRECTIONS[5]);
            self.ring += 1;
            self.along = 0;
        }
        Some(site)
    }
}

/// What a birth must keep clear of.
pub(super) struct Obstacles<'a> {
    /// The sorted keys, from before the last sub-step's move.
    pub keys: &'a [u32],
    pub matter: State<&'a [u32]>,
    pub context: SolverContext<'a>,
}

impl Obstacles<'_> {
    fn is_clear(&self, at: Vec2) -> bool {
        let position = at / LENGTH;
        let clearance = CLEARANCE / LENGTH;
        // The keys are one move old. Even so, a particle that is now too near was then within one length.
        let key = key_of(Scalar, position.x, position.y);
        let mut nearby = [key - KEYS_PER_ROW, key, key + KEYS_PER_ROW].into_iter().flat_map(|key| {
            let first = self.keys.partition_point(|&other| other < key - COLUMNS_PER_LENGTH);
            (first..self.keys.len()).take_while(move |&row| self.keys[row] <= key + COLUMNS_PER_LENGTH)
        });
        is_clear_of_walls(self.context.walls, at)
            && nearby.all(|row| {
                vector([self.matter.x, self.matter.y], row).distance_squared(position) >= clearance * clearance
            })
    }
}

/// One site within the world.
struct Site<'a> {
    at: Vec2,
    word: &'a AtomicU64,
    shift: usize,
}

impl Site<'_> {
    fn marks(&self) -> u64 {
        self.word.load(Relaxed) >> self.shift & (CLEAR | USED)
    }

    fn mark(&self, mark: u64) {
        self.word.fetch_or(mark << self.shift, Relaxed);
    }
}

/// The lattice, as one step finds it.
pub(in crate::sim) struct Sites<'a> {
    marks: &'a [AtomicU64],
    obstacles: Obstacles<'a>,
}

impl<'a> Sites<'a> {
    fn get(&self, site: IVec2) -> Option<Site<'a>> {
        let at = Vec2::new((site.x as f32 + site.y as f32 / 2.0) * SPACING, site.y as f32 * PITCH);
        if at.abs().max_element() >= EXTENT - 1.0 {
            return None;
        }
        let column = (site.x + site.y.div_euclid(2) + SITES_ACROSS / 2) as usize;
        let word = &self.marks[(site.y + ROWS_OF_SITES / 2) as usize * WORDS_ACROSS + column / SITES_PER_WORD];
        Some(Site { at, word, shift: 2 * (column % SITES_PER_WORD) })
    }

    /// The first `sites` sites around a `centre`, in an order that the `identity` chooses at random.
    pub fn spiral(&self, centre: Vec2, sites: u32, identity: u32) -> Spiral {
        let drawn = random::derive(Scalar, identity, RandomPurpose::Spiral as u32) % SYMMETRIES;
        Spiral::around(centre, sites, if self.obstacles.context.edition.has_one_spiral() { 0 } else { drawn })
    }

    /// Marks a site as clear or used, and returns which.
    fn look_at(&self, site: &Site<'_>) -> u64 {
        let mark = if self.obstacles.is_clear(site.at) { CLEAR } else { USED };
        site.mark(mark);
        mark
    }

    /// Looks at the sites around where a birth is wanted, until it finds a clear one that no other birth has found.
    pub fn survey(&self, birth: Birth) {
        for site in self.spiral(birth.wanted, NEARBY, birth.identity).filter_map(|site| self.get(site)) {
            if site.marks() == 0 && self.look_at(&site) == CLEAR {
                return;
            }
        }
    }
}

/// Places one step's births, in order.
pub(in crate::sim) struct Placer<'a> {
    pub sites: Sites<'a>,
    log: &'a mut PlacementLog,
    births: BirthRows<'a>,
}

impl<'a> Placer<'a> {
    pub(super) fn new(sites: Sites<'a>, log: &'a mut PlacementLog, births: BirthRows<'a>) -> Self {
        Self { sites, log, births }
    }

    /// `None` for one that drew no life.
    pub fn birth(&self, index: usize) -> Option<Birth> {
        self.births.get(index)
    }

    /// A free site near to where a birth is wanted, with no wall between it and where the birth comes from.
    pub fn take_near(&mut self, birth: Birth, floor: f32) -> Option<Vec2> {
        let mut nearby = self.sites.spiral(birth.wanted, NEARBY, birth.identity);
        // The survey may have marked any of them.
        self.log.note_rows(nearby.first.y - NEARBY_RINGS..nearby.first.y + NEARBY_RINGS + 1);
        nearby.find_map(|site| self.take(site, birth.from, floor))
    }

    /// The next free site that can be seen from a spiral's centre.
    pub fn take_along(&mut self, spiral: &mut Spiral, floor: f32) -> Option<Vec2> {
        let centre = spiral.centre;
        spiral.find_map(|site| {
            self.log.note_rows(site.y..site.y + 1);
            self.take(site, centre, floor)
        })
    }

    /// Stores the site that a birth has been given, if any.
    pub fn settle(&mut self, index: usize, site: Option<Vec2>) {
        self.births.set_place(index, site);
    }

    pub fn note_shortfall(&mut self, shortfall: Shortfall) {
        self.log.shortfalls.push(shortfall);
    }

    fn take(&self, site: IVec2, from: Vec2, floor: f32) -> Option<Vec2> {
        let site = self.sites.get(site).filter(|site| site.at.y >= floor + WALL_CLEARANCE)?;
        let marks = if site.marks() == 0 { self.sites.look_at(&site) } else { site.marks() };
        let SolverContext { walls, edition, .. } = self.sites.obstacles.context;
        let is_behind_wall = |grid: &WallGrid| {
            if edition.has_old_walls() {
                old_rules::walls::is_blocked(grid, from, site.at - from)
            } else {
                grid.stop(from, site.at).is_some()
            }
        };
        if marks != CLEAR || walls.is_some_and(is_behind_wall) {
            return None;
        }
        site.mark(USED);
        Some(site.at)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn a_spiral_goes_outwards_and_meets_each_site_once() {
        let mut orders = HashSet::new();
        for symmetry in 0..SYMMETRIES {
            let sites: Vec<_> = Spiral::around(Vec2::ZERO, 1 + 3 * 9 * 10, symmetry).collect();
            let rings: Vec<_> =
                sites.iter().map(|site| site.abs().max_element().max((site.x + site.y).abs())).collect();
            assert!(rings.is_sorted() && rings.last() == Some(&9));
            assert_eq!(sites.iter().collect::<HashSet<_>>().len(), sites.len());
            assert!(orders.insert(sites));
        }
    }
}
