//! Matter: particles that push each other, by smoothed-particle hydrodynamics.
//!
//! Matter lies in the list as ordinary runs. Before they are packed, a step loads them into the [`Solver`] and takes
//! eight sub-steps of three phases: `sort` by cell, `pressure` from the neighbours' density, and `motion`. Where they are
//! needed, it then fills the `grid` that other particles meet, and exchanges `heat`. It finds `sites` for the births, and
//! reads everything back from [`Solver::solved`].
//!
//! Neighbours are summed in the sorted order, and a distant one adds exactly zero. So the sums are the same at
//! any vector width, and wherever the blocks are cut.

// Each module uses only those in the groups above its own.
mod material;
mod reaction;

mod state;

mod grid;
mod groups;
mod neighbours;
mod sites;
mod support;

mod pressure;
mod sort;

mod heat;
mod motion;

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

pub(super) use self::grid::MatterGrid;
use self::groups::{Blocks, Grouper, Groups};
pub(super) use self::heat::HEAT_COLUMNS;
use self::heat::{HeatInputs, THERMAL_COLUMNS, ThermalState};
pub(super) use self::material::Properties;
use self::pressure::{PRESSURE_COLUMNS, Pressures};
pub(super) use self::reaction::ReactionOutcome;
use self::sites::{BIRTH_COLUMNS, Obstacles, SiteMap};
pub(super) use self::sites::{Birth, BirthRows, Placer, Sites};
use self::sort::SORT_COLUMNS;
use self::state::{BEYOND_ALL_KEYS, LENGTH, PADDING, SPEED, State};
pub(super) use self::state::{STATE_COLUMNS, SolverContext, SolverInput};
use super::executor::{Cost, Executor};
use super::plan::{MatterWork, Shortfall};
use super::table::{Allocator, RowsMut, Table};
use crate::effect::matter::MAX_MATTER;
use crate::math::lanes::{Lanes, MAX_WIDTH};
use crate::math::level::{SimdLevel, with_lanes};
use crate::world::materials::Materials;

/// What a survivor costs in an average phase of a sub-step. It is doubled, because workers are woken only once for all
/// those phases, so more of them are worth waking.
const SURVIVOR_COST: Cost = Cost::of_nanoseconds(2 * 13);
const BIRTH_COST: Cost = Cost::of_nanoseconds(400);
const BIRTHS_PER_BLOCK: usize = 32;

/// The working memory of matter's phases. No value in it lasts from one step to the next. Each method is one phase.
pub(super) struct Solver {
    /// How this step's particles are cut up.
    blocks: Blocks,
    /// A sub-step sorts `moved` into `sorted`, and then moves `sorted` back into `moved`.
    moved: Table<STATE_COLUMNS>,
    sorted: Table<STATE_COLUMNS>,
    pressures: Table<PRESSURE_COLUMNS>,
    /// Where the rows of `moved` go in the next sort.
    groups: Groups,
    sort_scratch: Table<SORT_COLUMNS>,
    births: Table<BIRTH_COLUMNS>,
    site_map: SiteMap,
    /// In the list's order: first the input of the phases of heat, and at the end of the step their result.
    listed_heat: Table<HEAT_COLUMNS>,
    thermal: Table<THERMAL_COLUMNS>,
    sorted_heat: Table<HEAT_COLUMNS>,
    /// Made when other particles first touch matter. The blocks are the rows of `filled_cells` that are in use.
    grid: Option<(MatterGrid, Blocks)>,
    /// The cell of each particle when the grid was last filled, so that only those cells need to be cleared.
    filled_cells: Table<1>,
}

impl Solver {
    pub fn new(capacity: usize, allocate: Allocator) -> Option<Self> {
        let rows = capacity.min(MAX_MATTER).next_multiple_of(MAX_WIDTH) + PADDING;
        Some(Self {
            blocks: Blocks::of(0, 1),
            moved: Table::new(rows, allocate)?,
            sorted: Table::new(rows, allocate)?,
            pressures: Table::new(rows, allocate)?,
            groups: Groups::new(rows, allocate)?,
            sort_scratch: Table::new(rows, allocate)?,
            births: Table::new(rows, allocate)?,
            site_map: SiteMap::new(),
            listed_heat: Table::new(rows, allocate)?,
            thermal: Table::new(rows, allocate)?,
            sorted_heat: Table::new(rows, allocate)?,
            grid: None,
            filled_cells: Table::new(rows, allocate)?,
        })
    }

    /// The cost of one of a step's phases. Workers meet after each, so each must pay for them.
    pub fn phase_cost(work: MatterWork) -> Cost {
        SURVIVOR_COST.times(work.survivors).max(BIRTH_COST.times(work.births))
    }

    /// Has `fill` write each block of `count` survivors, in the list's order, with [`SolverInput::store`]; and their heat
    /// and their conditions, if they have any.
    pub fn load(
        &mut self,
        count: usize,
        executor: &mut impl Executor,
        fill: impl Fn(Range<usize>, [&mut [u32]; STATE_COLUMNS], [&mut [u32]; HEAT_COLUMNS]) + Sync,
    ) {
        self.blocks = Blocks::of(count, executor.speeds().len());
        State::of(self.sorted.write().columns()).key[count..][..PADDING].fill(BEYOND_ALL_KEYS);
        let blocks = self.blocks.split(self.moved.write()).zip(self.blocks.split(self.listed_heat.write()));
        executor.run_stretches(blocks, self.blocks.parts(), |((block, rows), (_, heat))| {
            fill(block, rows.columns(), heat.columns());
        });
    }

    /// Gets ready for the first sort. The later ones find their groups made by [`Solver::apply_forces`].
    pub fn group_by_cell(&mut self, simd: SimdLevel, executor: &mut impl Executor) {
        let keys = State::of(self.moved.read().columns()).key;
        self.groups.cut_at_samples(self.blocks, keys);
        executor.run_stretches(
            self.blocks.ranges().zip(self.groups.groupers()),
            self.blocks.parts(),
            |(block, grouper)| {
                group_by_cell(simd, grouper, &keys[block.start..]);
            },
        );
    }

    pub fn sort_by_cell(&mut self, simd: SimdLevel, executor: &mut impl Executor) {
        let buckets = self.groups.close();
        let from = self.moved.read();
        let windows = self.sorted.write().split(buckets.ranges());
        let scratch = self.sort_scratch.write().split(buckets.ranges());
        executor.run_stretches(windows.zip(scratch).enumerate(), self.blocks.parts(), |(bucket, (to, scratch))| {
            sort_bucket(simd, buckets.members(bucket), from.columns(), to, scratch);
        });
    }

    pub fn find_pressures(&mut self, simd: SimdLevel, context: SolverContext<'_>, executor: &mut impl Executor) {
        let state = State::of(self.sorted.read().columns());
        let count = self.blocks.rows;
        executor.run_stretches(self.blocks.split(self.pressures.write()), self.blocks.parts(), |(block, to)| {
            find_pressures(simd, state, count, block, context, to);
        });
    }

    /// Moves the particles, and groups them for the next sort or, if this sub-step `is_last`, for the list's order.
    pub fn apply_forces(
        &mut self,
        simd: SimdLevel,
        context: SolverContext<'_>,
        is_last: bool,
        executor: &mut impl Executor,
    ) {
        let state = State::of(self.sorted.read().columns());
        let forces =
            Forces { simd, state, pressures: self.pressures.read().columns(), count: self.blocks.rows, context };
        self.groups.cut_at_blocks(self.blocks, state.key);
        let blocks = self.blocks.split(self.moved.write()).zip(self.groups.groupers());
        executor.run_stretches(blocks, self.blocks.parts(), |((block, to), grouper)| {
            let mut to = State::of(to.columns());
            forces.apply(block.clone(), &mut to);
            if is_last {
                grouper.group_by_list_order(&state.tag[block]);
            } else {
                group_by_cell(simd, grouper, to.key);
            }
        });
    }

    /// Two phases: empties the grid of the last step's matter, and fills it with this one's.
    pub fn fill_grid(&mut self, executor: &mut impl Executor) -> &MatterGrid {
        let (grid, filled) = self.grid.get_or_insert_with(|| (MatterGrid::new(), Blocks::of(0, 1)));
        let [cells] = self.filled_cells.read().columns();
        executor.run_stretches(filled.ranges(), filled.parts(), |block| grid.clear(&cells[block]));
        *filled = self.blocks;
        let state = State::of(self.sorted.read().columns());
        grid.set_heights(&state.key[..filled.rows]);
        executor.run_stretches(filled.split(self.filled_cells.write()), filled.parts(), |(block, cells)| {
            let [cells] = cells.columns();
            grid.fill(&state, block, cells);
        });
        grid
    }

    /// As [`Solver::fill_grid`] last left it.
    pub fn grid(&self) -> Option<&MatterGrid> {
        self.grid.as_ref().map(|(grid, _)| grid)
    }

    /// The two phases of heat. Between them, a step that `checks_support` finds what is cut off, on one thread.
    pub fn exchange_heat(&mut self, job: HeatJob<'_>, executor: &mut impl Executor) {
        let HeatJob { simd, context, materials, has_grid, checks_support } = job;
        let [heat, conditions, ..] = self.listed_heat.read().columns();
        let inputs = HeatInputs {
            state: State::of(self.sorted.read().columns()),
            pressures: Pressures::of(self.pressures.read().columns()),
            count: self.blocks.rows,
            heat,
            conditions,
            context,
            materials,
            grid: if has_grid { self.grid.as_ref().map(|(grid, _)| grid) } else { None },
            checks_support,
        };
        let any_is_set = AtomicBool::new(false);
        executor.run_stretches(self.blocks.split(self.thermal.write()), self.blocks.parts(), |(block, to)| {
            if inputs.find_thermal_state(block, ThermalState::of(to.columns())) {
                any_is_set.store(true, Relaxed);
            }
        });
        if checks_support && any_is_set.into_inner() {
            support::join(&inputs.state, &mut ThermalState::of(self.thermal.write().columns()).parent[..inputs.count]);
        }
        let thermal = ThermalState::of(self.thermal.read().columns());
        executor.run_stretches(self.blocks.split(self.sorted_heat.write()), self.blocks.parts(), |(block, to)| {
            exchange_heat(simd, &inputs, &thermal, block, to);
        });
    }

    /// Puts the positions and velocities back in the list's order, in place of the sorted ones, and any heat too.
    pub fn restore_list_order(&mut self, has_heat: bool, executor: &mut impl Executor) {
        let buckets = self.groups.close();
        let from = State::of(self.moved.read().columns());
        let heat = self.sorted_heat.read().columns();
        let blocks = self.blocks.split(self.sorted.write()).zip(self.blocks.split(self.listed_heat.write()));
        executor.run_stretches(blocks.enumerate(), self.blocks.parts(), |(bucket, ((block, to), (_, to_heat)))| {
            let State { x, y, vx, vy, .. } = State::of(to.columns());
            let motion = [from.x, from.y, from.vx, from.vy];
            sort::restore_list_order(buckets.members(bucket), from.tag, block.start, motion, [x, y, vx, vy]);
            if has_heat {
                sort::restore_list_order(buckets.members(bucket), from.tag, block.start, heat, to_heat.columns());
            }
        });
    }

    /// Calls `launch` for each block of the `count` births, to say where they want to be and to survey the sites there.
    /// The returned placer then gives out the sites, in order.
    pub fn survey_births<'a>(
        &'a mut self,
        count: usize,
        context: SolverContext<'a>,
        executor: &mut impl Executor,
        launch: impl Fn(Range<usize>, BirthRows<'_>, &Sites<'_>) + Sync,
    ) -> Placer<'a> {
        let keys = &State::of(self.sorted.read().columns()).key[..self.blocks.rows];
        let obstacles = Obstacles { keys, matter: State::of(self.moved.read().columns()), context };
        let (sites, log) = self.site_map.open(obstacles);
        let blocks = (0..count).step_by(BIRTHS_PER_BLOCK).map(|first| first..count.min(first + BIRTHS_PER_BLOCK));
        executor.run(blocks.clone().zip(self.births.write().split(blocks)), |(block, rows)| {
            launch(block, BirthRows::of(rows.columns()), &sites);
        });
        Placer::new(sites, log, BirthRows::of(self.births.write().columns()))
    }

    /// The last step's births that found no room.
    pub fn shortfalls(&self) -> &[Shortfall] {
        self.site_map.shortfalls()
    }

    pub fn solved(&self) -> Solved<'_> {
        let [x, y, ..] = self.births.read().columns();
        Solved {
            survivors: State::of(self.sorted.read().columns()),
            heat: self.listed_heat.read().columns(),
            sites: [x, y],
        }
    }
}

/// How one step exchanges heat.
pub(super) struct HeatJob<'a> {
    pub simd: SimdLevel,
    pub context: SolverContext<'a>,
    pub materials: &'a Materials,
    /// Whether this step has filled the grid.
    pub has_grid: bool,
    pub checks_support: bool,
}

// These have no type parameters, so that each is compiled once for each SIMD level, whatever the executor.

fn group_by_cell(simd: SimdLevel, grouper: Grouper<'_>, keys: &[u32]) {
    with_lanes!(simd, l => grouper.group_by_cell(l, keys));
}

fn sort_bucket(
    simd: SimdLevel,
    members: groups::Members<'_>,
    from: [&[u32]; STATE_COLUMNS],
    to: RowsMut<'_, STATE_COLUMNS>,
    scratch: RowsMut<'_, SORT_COLUMNS>,
) {
    // The compiler makes vectors of the sort's plain loops, with this level's instructions.
    with_lanes!(simd, _lanes => sort::sort_bucket(members, from, to.columns(), scratch.columns()));
}

fn find_pressures(
    simd: SimdLevel,
    state: State<&[u32]>,
    count: usize,
    block: Range<usize>,
    context: SolverContext<'_>,
    to: RowsMut<'_, PRESSURE_COLUMNS>,
) {
    with_lanes!(simd, l => pressure::find(l, state, count, block, context, to.columns()));
}

fn exchange_heat(
    simd: SimdLevel,
    inputs: &HeatInputs<'_>,
    thermal: &ThermalState<&[u32]>,
    block: Range<usize>,
    to: RowsMut<'_, HEAT_COLUMNS>,
) {
    with_lanes!(simd, l => inputs.exchange(l, thermal, block, to.columns()));
}

/// What a sub-step's last phase reads.
struct Forces<'a> {
    simd: SimdLevel,
    state: State<&'a [u32]>,
    pressures: [&'a [u32]; PRESSURE_COLUMNS],
    count: usize,
    context: SolverContext<'a>,
}

impl Forces<'_> {
    fn apply(&self, block: Range<usize>, to: &mut State<&mut [u32]>) {
        let Self { simd, state, pressures, count, context } = *self;
        with_lanes!(simd, l => motion::advance(l, state, pressures, count, block, context, to));
    }
}

/// The matter at the end of a step, by its place in the list.
#[derive(Clone, Copy)]
pub(super) struct Solved<'a> {
    survivors: State<&'a [u32]>,
    heat: [&'a [u32]; HEAT_COLUMNS],
    sites: [&'a [u32]; 2],
}

impl Solved<'_> {
    /// The positions and the velocities of a vector of survivors.
    #[inline(always)]
    pub fn survivors<L: Lanes>(&self, l: L, index: usize) -> [[L::Real; 2]; 2] {
        let State { x, y, vx, vy, .. } = self.survivors;
        let position = [l.load_reals(x, index) * LENGTH, l.load_reals(y, index) * LENGTH];
        [position, [l.load_reals(vx, index) * SPEED, l.load_reals(vy, index) * SPEED]]
    }

    /// Only in a step with heat: the heat, the condition and the lift, and then the bits of each [`ReactionOutcome`].
    #[inline(always)]
    pub fn heat<L: Lanes>(&self, l: L, index: usize) -> ([L::Word; 3], L::Word) {
        let [heat, conditions, lifts, outcomes] = self.heat;
        (
            [l.load_words(heat, index), l.load_words(conditions, index), l.load_words(lifts, index)],
            l.load_words(outcomes, index),
        )
    }

    /// The sites of a vector of births. One that found no room is at infinity.
    #[inline(always)]
    pub fn sites<L: Lanes>(&self, l: L, index: usize) -> [L::Real; 2] {
        [l.load_reals(self.sites[0], index), l.load_reals(self.sites[1], index)]
    }
}
