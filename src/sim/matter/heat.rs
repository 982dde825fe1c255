//! Heat's two phases, which follow the last sub-step and use its sort: each particle says how it is, and then sums over
//! its neighbours and has its `reaction`.
//!
//! With q a neighbour's closeness, a particle gains `Σ min(kᵢ, kⱼ) q (Tⱼ − Tᵢ)`. The other loses the same.

use std::ops::Range;

use super::grid::MatterGrid;
use super::neighbours::Neighbours;
use super::pressure::{IS_ON_BODY, Pressures, WALL_REACH};
use super::reaction::{SOAKED, Surroundings, react};
use super::state::{SPEED, Setting, State, index_of, vector};
use super::support::{GROUND, first_parent};
use crate::math::lanes::{Lanes, MAX_WIDTH};
use crate::world::condition::Condition;
use crate::world::material::Form;
use crate::world::materials::Materials;
use crate::world::matter::MOST_LIFT;

/// A particle is open to the air as far as its neighbours' closeness, and twice a wall's, fall short of this.
const ENCLOSED: f32 = 2.6;
/// Water soaks into a neighbour that is this close, and at least this far below it.
const SOAKING_CLOSENESS: f32 = 0.2;
const SOAKING_DROP: f32 = 0.25;
/// Matter at rest is a weak crystal, through which nothing would rise. So heavier neighbours lift a particle, by this
/// much for each unit of density up to that.
const LIFT: f32 = 3.0;
const MOST_LIFTING_DENSITY: f32 = 0.3;
/// A solid lies on a wall within this gap, whose normal rises at least that much; or on this much closeness of what has set.
const RESTING_GAP: f32 = 0.4;
const RESTING_RISE: f32 = 0.3;
const RESTING_CLOSENESS: f32 = 0.3;

/// A particle's heat, its condition, its lift and its sequel.
pub(in crate::sim) const HEAT_COLUMNS: usize = 4;
pub(super) const WARMTH_COLUMNS: usize = 7;

/// What neighbours need to know of a particle: a `T` for each column.
#[derive(Clone, Copy)]
pub(super) struct Warmth<T> {
    temperature: T,
    conductivity: T,
    /// Zero for what takes no part in lift.
    density: T,
    /// These two are 1 or 0.
    burning: T,
    set: T,
    dampness: T,
    pub parent: T,
}

impl<T> Warmth<T> {
    pub fn of([temperature, conductivity, density, burning, set, dampness, parent]: [T; WARMTH_COLUMNS]) -> Self {
        Self { temperature, conductivity, density, burning, set, dampness, parent }
    }
}

/// What both phases read.
#[derive(Clone, Copy)]
pub(super) struct HeatInputs<'a> {
    pub state: State<&'a [u32]>,
    pub pressures: Pressures<&'a [u32]>,
    pub count: usize,
    /// In the list's order.
    pub heat: &'a [u32],
    pub conditions: &'a [u32],
    pub setting: Setting<'a>,
    pub materials: &'a Materials,
    pub grid: Option<&'a MatterGrid>,
    /// Whether this is one of the steps that find what is cut off.
    pub checks_support: bool,
}

impl HeatInputs<'_> {
    #[inline(always)]
    fn own(&self, row: usize) -> (f32, Condition) {
        let index = index_of(self.state.tag[row]);
        (f32::from_bits(self.heat[index]), Condition::from_bits(self.conditions[index]))
    }

    /// The columns that are written start at the `part`. Returns whether any of it has set.
    pub fn find_warmth(&self, part: Range<usize>, to: Warmth<&mut [u32]>) -> bool {
        let mut any_is_set = false;
        for (at, row) in part.enumerate() {
            let (heat, condition) = self.own(row);
            let material = self.materials.get(condition.material);
            let keys = &material.keys;
            let floats = keys.form != Form::Powder && !condition.is_set;
            to.temperature[at] = material.temperature_at(heat).to_bits();
            to.conductivity[at] = (keys.conductivity * f32::from_bits(self.pressures.scale[row])).to_bits();
            to.density[at] = if floats { keys.density.to_bits() } else { 0 };
            to.burning[at] = f32::from(condition.is_burning).to_bits();
            to.set[at] = f32::from(condition.is_set).to_bits();
            to.dampness[at] = f32::from(if keys.douses { SOAKED } else { condition.dampness }).to_bits();
            if condition.is_set && self.checks_support {
                to.parent[at] = first_parent(self.setting.walls, &self.state, row);
            }
            any_is_set |= condition.is_set;
        }
        any_is_set
    }

    /// The columns that are written start at the `part`.
    #[inline(always)]
    pub fn exchange<L: Lanes>(
        &self,
        l: L,
        warmth: &Warmth<&[u32]>,
        part: Range<usize>,
        mut to: [&mut [u32]; HEAT_COLUMNS],
    ) {
        let mut neighbours = Neighbours::from(self.state.key, self.count, part.start);
        for row in part.clone().step_by(L::WIDTH) {
            let mut sums = NeighbourSums::default();
            sum_neighbours(l, &self.state, warmth, row, neighbours.of(l, row), &mut sums);
            self.react(warmth, &sums, row..part.end.min(row + L::WIDTH), row - part.start, &mut to);
        }
    }

    #[inline(never)]
    fn react(
        &self,
        warmth: &Warmth<&[u32]>,
        sums: &NeighbourSums,
        rows: Range<usize>,
        first: usize,
        [heats, conditions, lifts, sequels]: &mut [&mut [u32]; HEAT_COLUMNS],
    ) {
        let Self { state, pressures, .. } = self;
        for (lane, row) in rows.enumerate() {
            let (mut heat, mut condition) = self.own(row);
            let gap = f32::from_bits(pressures.gap[row]);
            let is_on_body = self.setting.bodies.is_some() && pressures.body[row] & IS_ON_BODY != 0;
            let is_on_wall =
                gap < RESTING_GAP && !is_on_body && f32::from_bits(pressures.normal[1][row]) > RESTING_RISE;
            // Its own closeness is 1.
            let enclosure = sums.closeness[lane] - 1.0 + 2.0 * (WALL_REACH - gap).min(WALL_REACH);
            let around = Surroundings {
                conducted: sums.conducted[lane],
                given: self.grid.map_or(0.0, |grid| grid.heat_at(state.key[row])),
                air: (2.0 * (ENCLOSED - enclosure)).clamp(0.0, 1.0),
                fire: sums.fire[lane] - f32::from(condition.is_burning),
                dampness: sums.dampness[lane],
                velocity: vector([state.vx, state.vy], row) * SPEED,
                is_grounded: is_on_wall || sums.ground[lane] > RESTING_CLOSENESS,
                is_cut_off: self.checks_support && warmth.parent[row] != GROUND,
                chance: state.x[row] ^ state.y[row].rotate_left(16),
            };
            let sequel = react(self.materials, &mut heat, &mut condition, &around);
            let density = f32::from_bits(warmth.density[row]);
            let lift =
                if density > 0.0 { (LIFT * sums.heavier[lane] / density).clamp(-MOST_LIFT, MOST_LIFT) } else { 0.0 };
            heats[first + lane] = heat.to_bits();
            conditions[first + lane] = condition.bits();
            lifts[first + lane] = lift.to_bits();
            sequels[first + lane] = sequel.bits();
        }
    }
}

/// For each lane.
#[derive(Default)]
struct NeighbourSums {
    closeness: [f32; MAX_WIDTH],
    conducted: [f32; MAX_WIDTH],
    /// The closeness of those that burn, and of those below that have set.
    fire: [f32; MAX_WIDTH],
    ground: [f32; MAX_WIDTH],
    /// Closeness times excess of density.
    heavier: [f32; MAX_WIDTH],
    /// The greatest, of those above.
    dampness: [f32; MAX_WIDTH],
}

#[inline(always)]
fn sum_neighbours<L: Lanes>(
    l: L,
    state: &State<&[u32]>,
    warmth: &Warmth<&[u32]>,
    row: usize,
    stretches: [Range<usize>; 3],
    to: &mut NeighbourSums,
) {
    let (zero, one) = (l.real(0.0), l.real(1.0));
    let (x, y) = (l.load_reals(state.x, row), l.load_reals(state.y, row));
    let temperature = l.load_reals(warmth.temperature, row);
    let conductivity = l.load_reals(warmth.conductivity, row);
    let density = l.load_reals(warmth.density, row);
    let [mut total, mut conducted, mut fire, mut ground, mut heavier, mut dampness] = [zero; 6];
    for others in stretches {
        let Warmth { temperature: t, conductivity: k, density: m, burning, set, dampness: damp, .. } = *warmth;
        let [xs, ys, temperatures, conductivities, densities, burning, set, damp]: [&[f32]; 8] =
            [state.x, state.y, t, k, m, burning, set, damp].map(|column| bytemuck::cast_slice(&column[others.clone()]));
        for other in 0..others.len() {
            let (dx, dy) = (x - xs[other], y - ys[other]);
            let closeness = one - l.sqrt(l.min(dx * dx + dy * dy, one));
            total = total + closeness;
            let conductance = l.min(conductivity, l.real(conductivities[other])) * closeness;
            conducted = conducted - conductance * (temperature - temperatures[other]);
            fire = fire + closeness * burning[other];
            ground = ground + l.select(l.less(zero, dy), closeness * set[other], zero);
            if densities[other] > 0.0 {
                let lighter = l.clamp(density - densities[other], -MOST_LIFTING_DENSITY, MOST_LIFTING_DENSITY);
                heavier = heavier - closeness * lighter;
            }
            let soaks = l.less(l.real(SOAKING_CLOSENESS), closeness) & l.less(dy, l.real(-SOAKING_DROP));
            dampness = l.max(dampness, l.select(soaks, l.real(damp[other]), zero));
        }
    }
    l.store_reals(total, &mut to.closeness, 0);
    l.store_reals(conducted, &mut to.conducted, 0);
    l.store_reals(fire, &mut to.fire, 0);
    l.store_reals(ground, &mut to.ground, 0);
    l.store_reals(heavier, &mut to.heavier, 0);
    l.store_reals(dampness, &mut to.dampness, 0);
}
