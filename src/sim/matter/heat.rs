//! Heat's two phases, which follow the last sub-step and use its sort. In the first, each particle writes what its
//! neighbours need to know. In the second, it sums over its neighbours and has its `reaction`.
//!
//! Conduction follows Fourier's law between pairs. With q a neighbour's closeness and k a conductivity, a particle
//! gains `Σ min(kᵢ, kⱼ) q (Tⱼ − Tᵢ)`. The neighbour loses the same, so heat is conserved.

use std::ops::Range;

use super::grid::MatterGrid;
use super::neighbours::Neighbours;
use super::pressure::{IS_ON_BODY, Pressures, WALL_REACH};
use super::reaction::{SOAKED, Surroundings, react};
use super::state::{SPEED, SolverContext, State, index_of, vector};
use super::support::{GROUND, first_parent};
use crate::math::lanes::{Lanes, MAX_WIDTH};
use crate::world::condition::Condition;
use crate::world::material::Form;
use crate::world::materials::Materials;
use crate::world::matter::MAX_LIFT;

/// A particle's enclosure is the summed closeness of its neighbours and of a wall. From this value on, no air reaches it.
const ENCLOSED: f32 = 2.6;
/// A wall encloses as much as this many neighbours of the same closeness.
const WALL_ENCLOSURE: f32 = 2.0;
/// How fast a particle opens to the air as its enclosure falls below [`ENCLOSED`].
const AIR_GAIN: f32 = 2.0;
/// Water soaks into a neighbour that has more than this closeness.
const SOAKING_CLOSENESS: f32 = 0.2;
/// The neighbour must also be this far below the water.
const SOAKING_DROP: f32 = 0.25;
/// Matter at rest is a weak crystal, through which nothing would rise. So buoyancy is added: heavier neighbours lift a
/// particle by `LIFT · Σ q (ρⱼ − ρᵢ) / ρᵢ` of its weight.
const LIFT: f32 = 3.0;
/// The greatest difference of density that counts in that sum.
const MOST_LIFTING_DENSITY: f32 = 0.3;
/// A solid rests on a wall that is within this gap.
const RESTING_GAP: f32 = 0.4;
/// The y of that wall's normal must be above this, so that nothing sets on a steep wall.
const RESTING_RISE: f32 = 0.3;
/// A solid also rests on set particles below it, if their summed closeness is above this.
const RESTING_CLOSENESS: f32 = 0.3;

/// A particle's heat, its condition, its lift and the outcome of its reaction.
pub(in crate::sim) const HEAT_COLUMNS: usize = 4;
pub(super) const THERMAL_COLUMNS: usize = 7;

/// What neighbours need to know of a particle: a `T` for each column.
#[derive(Clone, Copy)]
pub(super) struct ThermalState<T> {
    temperature: T,
    conductivity: T,
    /// Zero for what takes no part in lift.
    density: T,
    /// 1 if it burns, or else 0.
    burning: T,
    /// 1 if it has set, or else 0.
    set: T,
    dampness: T,
    /// Its parent in the union-find forest of `support`.
    pub parent: T,
}

impl<T> ThermalState<T> {
    pub fn of([temperature, conductivity, density, burning, set, dampness, parent]: [T; THERMAL_COLUMNS]) -> Self {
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
    pub context: SolverContext<'a>,
    pub materials: &'a Materials,
    pub grid: Option<&'a MatterGrid>,
    /// Whether this is one of the steps that find the set particles that are cut off from the walls.
    pub checks_support: bool,
}

impl HeatInputs<'_> {
    #[inline(always)]
    fn own(&self, row: usize) -> (f32, Condition) {
        let index = index_of(self.state.tag[row]);
        (f32::from_bits(self.heat[index]), Condition::from_bits(self.conditions[index]))
    }

    /// The first phase. Row 0 of `to` is the `block`'s first row. Returns whether any particle of the block has set.
    pub fn find_thermal_state(&self, block: Range<usize>, to: ThermalState<&mut [u32]>) -> bool {
        let mut any_is_set = false;
        for (at, row) in block.enumerate() {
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
                to.parent[at] = first_parent(self.context.walls, &self.state, row);
            }
            any_is_set |= condition.is_set;
        }
        any_is_set
    }

    /// The second phase. Row 0 of `to` is the `block`'s first row.
    #[inline(always)]
    pub fn exchange<L: Lanes>(
        &self,
        l: L,
        thermal: &ThermalState<&[u32]>,
        block: Range<usize>,
        mut to: [&mut [u32]; HEAT_COLUMNS],
    ) {
        let mut neighbours = Neighbours::from(self.state.key, self.count, block.start);
        for row in block.clone().step_by(L::WIDTH) {
            let mut sums = NeighbourSums::default();
            sum_neighbours(l, &self.state, thermal, row, neighbours.of(l, row), &mut sums);
            self.react(thermal, &sums, row..block.end.min(row + L::WIDTH), row - block.start, &mut to);
        }
    }

    #[inline(never)]
    fn react(
        &self,
        thermal: &ThermalState<&[u32]>,
        sums: &NeighbourSums,
        rows: Range<usize>,
        first: usize,
        [heats, conditions, lifts, outcomes]: &mut [&mut [u32]; HEAT_COLUMNS],
    ) {
        let Self { state, pressures, .. } = self;
        for (lane, row) in rows.enumerate() {
            let (mut heat, mut condition) = self.own(row);
            let gap = f32::from_bits(pressures.gap[row]);
            let is_on_body = self.context.bodies.is_some() && pressures.body[row] & IS_ON_BODY != 0;
            let is_on_wall =
                gap < RESTING_GAP && !is_on_body && f32::from_bits(pressures.normal[1][row]) > RESTING_RISE;
            // The sum includes the particle itself, whose closeness is 1.
            let enclosure = sums.closeness[lane] - 1.0 + WALL_ENCLOSURE * (WALL_REACH - gap).min(WALL_REACH);
            let around = Surroundings {
                conducted: sums.conducted[lane],
                given: self.grid.map_or(0.0, |grid| grid.heat_at(state.key[row])),
                air: (AIR_GAIN * (ENCLOSED - enclosure)).clamp(0.0, 1.0),
                fire: sums.fire[lane] - f32::from(condition.is_burning),
                dampness: sums.dampness[lane],
                velocity: vector([state.vx, state.vy], row) * SPEED,
                is_grounded: is_on_wall || sums.ground[lane] > RESTING_CLOSENESS,
                is_cut_off: self.checks_support && thermal.parent[row] != GROUND,
                seed: state.x[row] ^ state.y[row].rotate_left(16),
            };
            let outcome = react(self.materials, &mut heat, &mut condition, &around);
            let density = f32::from_bits(thermal.density[row]);
            let lift =
                if density > 0.0 { (LIFT * sums.heavier[lane] / density).clamp(-MAX_LIFT, MAX_LIFT) } else { 0.0 };
            heats[first + lane] = heat.to_bits();
            conditions[first + lane] = condition.bits();
            lifts[first + lane] = lift.to_bits();
            outcomes[first + lane] = outcome.bits();
        }
    }
}

/// Sums over the neighbours of each lane.
#[derive(Default)]
struct NeighbourSums {
    closeness: [f32; MAX_WIDTH],
    conducted: [f32; MAX_WIDTH],
    /// The closeness of the neighbours that burn.
    fire: [f32; MAX_WIDTH],
    /// The closeness of the neighbours below that have set.
    ground: [f32; MAX_WIDTH],
    /// Closeness times excess of density.
    heavier: [f32; MAX_WIDTH],
    /// The greatest dampness among the neighbours above.
    dampness: [f32; MAX_WIDTH],
}

#[inline(always)]
fn sum_neighbours<L: Lanes>(
    l: L,
    state: &State<&[u32]>,
    thermal: &ThermalState<&[u32]>,
    row: usize,
    stretches: [Range<usize>; 3],
    to: &mut NeighbourSums,
) {
    let zero = l.real(0.0);
    let one = l.real(1.0);
    let (x, y) = (l.load_reals(state.x, row), l.load_reals(state.y, row));
    let temperature = l.load_reals(thermal.temperature, row);
    let conductivity = l.load_reals(thermal.conductivity, row);
    let density = l.load_reals(thermal.density, row);
    let [mut total, mut conducted, mut fire, mut ground, mut heavier, mut dampness] = [zero; 6];
    for others in stretches {
        let [xs, ys, temperatures, conductivities, densities, burning, set, damp]: [&[f32]; 8] = [
            state.x,
            state.y,
            thermal.temperature,
            thermal.conductivity,
            thermal.density,
            thermal.burning,
            thermal.set,
            thermal.dampness,
        ]
        .map(|column| bytemuck::cast_slice(&column[others.clone()]));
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
