//! What walls do to particles in one step.
//!
//! It goes in rounds over dense lists. Each sweeps the next leg of every path, and then responds to the hits. A long
//! move goes on into the next round, and so does the slide that follows a contact.

use bytemuck::Zeroable;
use glam::{Vec2, Vec4};

use super::capsule::SUNK;
use super::grid::WallGrid;
use super::moves::{CONTACTS, IS_FATAL, IS_IMPACT, MOVE_ROWS, MoveColumn, MoveRules, Moves, Paths, packed, point_at};
use crate::math::STEP_SECONDS;
use crate::math::lanes::{Lanes, MAX_WIDTH, set_bits};
use crate::math::pair::Pair;

/// A particle does not bounce unless it would leave faster than this, in px/s, plus [`REST_STEPS`] steps of falling.
pub(in crate::sim) const REST_SPEED: f32 = 6.0;
pub(in crate::sim) const REST_STEPS: f32 = 2.0;
/// After this many contacts in one step, a particle stays where it is.
const MOST_CONTACTS: u32 = 6;
/// Pixels a step at which a particle leaves a wall that was drawn over it. It gains no speed from that.
const EASING: f32 = 0.25;
/// The sine of the angle at which a slide is heading into the last wall, and not along it.
const INTO_WALL: f32 = 1e-3;
/// Prevents a division by zero.
const TINY: f32 = 1e-20;

/// The paths that have met a wall. Each starts where it did so.
#[derive(Zeroable)]
struct Hits {
    paths: Paths,
    outward: [MoveColumn; 2],
    depth: MoveColumn,
    segment: MoveColumn,
}

/// The working memory of [`Contacts::resolve`].
#[derive(Zeroable)]
#[repr(align(64))]
pub(in crate::sim) struct Contacts {
    hits: Hits,
    /// For each row that has had a contact: the move that it first set out on.
    wanted: [MoveColumn; 2],
    /// For the same rows: the normal of the last wall that they met.
    last_normal: [MoveColumn; 2],
}

/// The walls' side of a vector of contacts.
struct Surfaces<L: Lanes> {
    bounce: L::Real,
    friction: L::Real,
    sliding: L::Real,
    absorbs: L::Mask,
    velocity: Pair<L>,
}

/// What a vector of contacts does to velocities.
struct Response<L: Lanes> {
    velocity: Pair<L>,
    /// The share of the motion along the wall that is left.
    grip: L::Real,
    /// It hit the wall, rather than lay on it.
    lands: L::Mask,
    bounces: L::Mask,
    /// It came in steeply. As on a floor, its step then ends at the surface, where its splash is to start.
    is_steep: L::Mask,
}

impl Contacts {
    /// Changes those `moves` that meet a wall, and empties their list of near ones.
    #[inline(always)]
    pub fn resolve<L: Lanes>(&mut self, l: L, grid: &WallGrid, rules: MoveRules, moves: &mut Moves) {
        while moves.near.count > 0 {
            self.sweep_next_legs(l, grid, &mut moves.near);
            for first in (0..self.hits.paths.count).step_by(L::WIDTH) {
                self.respond(l, grid, rules, first, moves);
            }
        }
    }

    /// Keeps only the `paths` that go on without a hit.
    #[inline(always)]
    fn sweep_next_legs<L: Lanes>(&mut self, l: L, grid: &WallGrid, paths: &mut Paths) {
        let hits = &mut self.hits;
        hits.paths.count = 0;
        let count = std::mem::take(&mut paths.count);
        // The list shrinks in place, since it is never written further on than it has been read.
        for first in (0..count).step_by(L::WIDTH) {
            let present = l.first(count - first);
            let row = l.load_words(&paths.row, first);
            let from = Pair::load(l, &paths.from, first);
            let to = Pair::load(l, &paths.to, first);
            let leg = grid.next_leg(l, from, to);
            let hit = grid.first_hit(l, from, leg.end, present & leg.may_hit);
            paths.push(l, present & leg.goes_on & !hit.is_hit, row, leg.end, to);

            let end = hits.paths.count;
            packed(l, hit.outward, hit.is_hit).store(l, &mut hits.outward, end);
            l.store_words(l.pack(l.as_word(hit.depth), hit.is_hit), &mut hits.depth, end);
            l.store_words(l.pack(hit.segment, hit.is_hit), &mut hits.segment, end);
            hits.paths.push(l, hit.is_hit, row, hit.point, to);
        }
    }

    /// Responds to the vector of hits at `first`. The particles that slide on go back into the list of near moves.
    #[inline(always)]
    fn respond<L: Lanes>(&mut self, l: L, grid: &WallGrid, rules: MoveRules, first: usize, moves: &mut Moves) {
        let zero = l.real(0.0);
        let hits = &self.hits;
        let present = l.first(hits.paths.count - first);
        let row = l.load_words(&hits.paths.row, first);
        // Lanes past the last hit read and write the room after the last row.
        let rows = Rows(l.spill(l.select_words(present, row, l.word(MOVE_ROWS as u32))));
        let surfaces = Surfaces::of(l, grid, l.select_words(present, l.load_words(&hits.segment, first), l.word(0)));
        let outward = Pair::load(l, &hits.outward, first);
        let normal = outward.times(l.real(1.0) / l.sqrt(outward.dot(outward) + TINY));
        let from = rows.read_pair(l, &moves.from);
        let floor = match rules.floor {
            Some(floor) => {
                let level = if rules.has_own_floors { l.as_real(rows.read(l, &moves.floor)) } else { l.real(floor) };
                l.select(l.less(from.y, level), l.real(f32::MIN), level)
            }
            None => l.real(f32::MIN),
        };
        let mut point = Pair::load(l, &hits.paths.from, first);
        point.y = l.max(point.y, floor);
        let to = Pair::load(l, &hits.paths.to, first);
        let outcome = rows.read(l, &moves.outcome);
        let is_first = !l.has_bits(outcome, CONTACTS);
        let has_travelled = point.differs(l, from);
        let arrives = is_first & has_travelled;

        let velocity = rows.read_pair(l, &moves.velocity);
        let response = Response::of(l, &surfaces, normal, velocity, rows.read_pair(l, &moves.gain), arrives);
        let is_fatal = surfaces.absorbs | l.mask(rules.dies_on_contact);
        let stops = is_fatal | response.bounces | response.is_steep;

        // Collide and slide: the rest of the move is projected onto the wall.
        let rest = to - point;
        let slide = (rest - normal.times(rest.dot(normal))).times(response.grip);
        let mut wanted = to - from;
        let mut is_cornered = l.mask(false);
        if l.bits(present & !is_first) != 0 {
            wanted = Pair::select(l, is_first, wanted, rows.read_pair(l, &self.wanted));
            let is_turned_back = !l.less(zero, slide.dot(wanted));
            let towards_last = -slide.dot(rows.read_pair(l, &self.last_normal));
            let heads_into_last = l.less(l.sqrt(slide.dot(slide)) * INTO_WALL, towards_last);
            is_cornered = !is_first & !stops & (is_turned_back | heads_into_last);
        }
        let depth = l.load_reals(&hits.depth, first);
        let lift = l.select(l.less(l.real(SUNK), depth), l.min(depth, l.real(EASING)), zero);
        let end = end_above_floor(l, point, slide + normal.times(lift), floor);
        let outcome = l.wrapping_add(outcome, 1);
        let has_contacts_left = l.word_less(outcome & CONTACTS, l.word(MOST_CONTACTS));
        let slides = present & !stops & !is_cornered & has_contacts_left & end.differs(l, point);

        let may_be_wedged = present & response.bounces & !arrives;
        let is_stuck = is_cornered | is_wedged(l, grid, point, response.velocity, may_be_wedged);
        let impact_bit = l.select_words(response.lands | is_fatal, l.word(IS_IMPACT), l.word(0));
        let fatal_bit = l.select_words(is_fatal, l.word(IS_FATAL), l.word(0));
        rows.write(l, &mut moves.outcome, outcome | impact_bit | fatal_bit);
        rows.write_pair(l, &mut moves.velocity, Pair::select(l, is_stuck, surfaces.velocity, response.velocity));
        rows.write_pair(l, &mut moves.position, Pair::select(l, slides, end, point));
        if l.bits(slides) != 0 {
            rows.write_pair(l, &mut self.wanted, wanted);
            rows.write_pair(l, &mut self.last_normal, normal);
            moves.near.push(l, slides, row, point, end);
        }
    }
}

impl<L: Lanes> Surfaces<L> {
    #[inline(always)]
    fn of(l: L, grid: &WallGrid, segments: L::Word) -> Self {
        let segments = l.spill(segments);
        let mut shares = [Vec4::ZERO; MAX_WIDTH];
        let mut velocities = [Vec4::ZERO; MAX_WIDTH];
        for lane in 0..L::WIDTH {
            let segment = &grid.segments[segments[lane] as usize];
            let surface = segment.surface;
            shares[lane] = Vec4::new(surface.bounce, surface.friction, segment.sliding, surface.absorb.into());
            velocities[lane] = Vec4::from((segment.velocity, Vec2::ZERO));
        }
        let [bounce, friction, sliding, absorbs] = l.transpose(&shares);
        let [x, y, ..] = l.transpose(&velocities);
        Self { bounce, friction, sliding, absorbs: l.less(l.real(0.0), absorbs), velocity: Pair::new(x, y) }
    }
}

impl<L: Lanes> Response<L> {
    /// Newton's restitution across the wall. Along it, an impact takes a share of the speed, and resting on it brings
    /// Coulomb's friction, which grows with the load and so holds a particle on a slope.
    #[inline(always)]
    fn of(l: L, wall: &Surfaces<L>, normal: Pair<L>, velocity: Pair<L>, gain: Pair<L>, arrives: L::Mask) -> Self {
        let zero = l.real(0.0);
        let one = l.real(1.0);
        let relative = velocity - wall.velocity;
        let approach = l.max(zero, -relative.dot(normal));
        let pressing = l.max(zero, -gain.dot(normal));
        let lands = arrives | l.less(l.real(REST_SPEED), approach - pressing);

        let along = relative + normal.times(approach);
        let speed = l.sqrt(along.dot(along));
        let resting_grip = wall.sliding * l.max(zero, one - wall.friction * approach / (speed + TINY));
        let grip = l.select(lands, one - wall.friction, resting_grip);
        let rebound = approach * wall.bounce;
        let bounces = lands & l.less(pressing * REST_STEPS + REST_SPEED, rebound);
        Self {
            velocity: wall.velocity + along.times(grip) + normal.times(l.select(bounces, rebound, zero)),
            grip,
            lands,
            bounces,
            is_steep: lands & l.less(speed, approach),
        }
    }
}

/// Where a `step` from a `point` ends, if it is cut short at the `floor`.
#[inline(always)]
fn end_above_floor<L: Lanes>(l: L, point: Pair<L>, step: Pair<L>, floor: L::Real) -> Pair<L> {
    let end = point + step;
    let on_floor = Pair::new(point.x + step.x * ((floor - point.y) / step.y), floor);
    Pair::select(l, l.less(end.y, floor), on_floor, end)
}

/// The lanes among the `suspects` that bounce straight into another wall. They would gain speed at every step, and
/// rattle for ever without moving.
#[inline(always)]
fn is_wedged<L: Lanes>(l: L, grid: &WallGrid, point: Pair<L>, velocity: Pair<L>, suspects: L::Mask) -> L::Mask {
    if l.bits(suspects) == 0 {
        return suspects;
    }
    let mut points = [[0; MAX_WIDTH]; 2];
    let mut ends = [[0; MAX_WIDTH]; 2];
    point.store(l, &mut points, 0);
    (point + velocity.times(l.real(STEP_SECONDS))).store(l, &mut ends, 0);
    let mut wedged = [0; MAX_WIDTH];
    for lane in set_bits(l.bits(suspects)) {
        let point = point_at(&points, lane);
        wedged[lane] = (grid.stop(point, point_at(&ends, lane)) == Some(point)).into();
    }
    l.has_bits(l.load_words(&wedged, 0), 1)
}

/// Each lane's row of the moves.
struct Rows([u32; MAX_WIDTH]);

impl Rows {
    #[inline(always)]
    fn read<L: Lanes>(&self, l: L, column: &MoveColumn) -> L::Word {
        let mut words = [0; MAX_WIDTH];
        for (word, &row) in words.iter_mut().zip(&self.0).take(L::WIDTH) {
            *word = column[row as usize];
        }
        l.load_words(&words, 0)
    }

    #[inline(always)]
    fn write<L: Lanes>(&self, l: L, column: &mut MoveColumn, value: L::Word) {
        for (word, &row) in l.spill(value).into_iter().zip(&self.0).take(L::WIDTH) {
            column[row as usize] = word;
        }
    }

    #[inline(always)]
    fn read_pair<L: Lanes>(&self, l: L, [x, y]: &[MoveColumn; 2]) -> Pair<L> {
        Pair::new(l.as_real(self.read(l, x)), l.as_real(self.read(l, y)))
    }

    #[inline(always)]
    fn write_pair<L: Lanes>(&self, l: L, [x, y]: &mut [MoveColumn; 2], value: Pair<L>) {
        self.write(l, x, l.as_word(value.x));
        self.write(l, y, l.as_word(value.y));
    }
}
