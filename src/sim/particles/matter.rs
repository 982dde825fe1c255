//! Matter's way into the solver and out of it. What it shares with other particles happens here: the forces on it,
//! its launch, its fate and its triggers.

use std::ops::Range;

use glam::Vec2;

use super::chunk::Chunk;
use super::context::{Context, Inputs};
use super::forces::{Modifiers, acceleration};
use super::launch::BirthBlock;
use super::travel;
use super::vector::{Packer, Particles};
use crate::effect::emitter::Emitter;
use crate::effect::matter::{EXTENT, MAX_SPEED};
use crate::effect::values::Span;
use crate::math::STEP_SECONDS;
use crate::math::lanes::{Lanes, MAX_WIDTH, Scalar, set_bits};
use crate::math::level::with_lanes;
use crate::math::pair::Pair;
use crate::math::random::{self, Stream};
use crate::math::transform::transformed;
use crate::math::triple::{Triple, lane_of};
use crate::sim::bodies::CarriedWalls;
use crate::sim::collide::grid::WallGrid;
use crate::sim::column::{Column, Extras, FOR_EVER, LIFE_SHIFT};
use crate::sim::lattice::jittered;
use crate::sim::matter::{
    Birth, BirthRows, HEAT_COLUMNS, Placer, Properties, ReactionOutcome, STATE_COLUMNS, Sites, Solved, SolverInput,
};
use crate::sim::plan::{
    BirthRequest, Input, Output, Plan, Pose, Run, Shortfall, Start, TriggerEvent, velocity_from_blasts,
};
use crate::sim::record::RecordId;
use crate::sim::table::Columns;
use crate::world::condition::Condition;

/// Pressure holds matter a little off a wall or a floor, so this near counts as touching one. In pixels.
const TOUCHING: f32 = 3.0;
const NO_FLOOR: f32 = -2.0 * EXTENT;
/// The clock stops after this value, so that the age of a particle that lives for ever never reaches its life.
const LAST_RUNNING_CLOCK: u32 = (FOR_EVER << LIFE_SHIFT) + FOR_EVER - 2;
/// A burst that overflows its shape may search this many further sites for each of its births.
const SPARE_SITES_PER_BIRTH: u32 = 2;

/// The heat, the condition and the lift of a vector of survivors that hold these columns.
#[inline(always)]
fn heat_of<L: Lanes>(l: L, plan: &Plan, run: &Run, passive: Columns<'_>, row: usize, held: Extras) -> [L::Word; 3] {
    if !held.heat {
        return fresh_heat(l, plan, run, false);
    }
    let [heat, conditions, lifts] = Column::HEAT.map(|column| passive.get(column, row, L::WIDTH));
    [l.load(heat), l.load(conditions), l.load(lifts)]
}

/// The heat, the condition and the lift of new matter. A solid that is made `at_rest` has already set.
#[inline(always)]
fn fresh_heat<L: Lanes>(l: L, plan: &Plan, run: &Run, at_rest: bool) -> [L::Word; 3] {
    let material = plan.materials.get(run.own_material());
    let condition = Condition { is_set: at_rest && material.is_solid(), ..Condition::of(run.own_material()) };
    [l.word(material.keys.temperature.to_bits()), l.word(condition.bits()), l.word(0)]
}

/// Gives the solver the survivors with these `indices`. Its `columns` and its `heat` start at the first of them.
pub(in crate::sim) fn load(
    inputs: &Inputs<'_>,
    properties: &Properties,
    carried_walls: Option<CarriedWalls>,
    indices: Range<usize>,
    mut columns: [&mut [u32]; STATE_COLUMNS],
    mut heat: [&mut [u32]; HEAT_COLUMNS],
) {
    with_lanes!(inputs.simd, l => load_with(l, inputs, properties, carried_walls, indices, &mut columns, &mut heat));
}

#[inline(always)]
fn load_with<L: Lanes>(
    l: L,
    inputs: &Inputs<'_>,
    properties: &Properties,
    carried_walls: Option<CarriedWalls>,
    indices: Range<usize>,
    columns: &mut [&mut [u32]; STATE_COLUMNS],
    [heats, conditions, ..]: &mut [&mut [u32]; HEAT_COLUMNS],
) {
    let Inputs { plan, passive, .. } = *inputs;
    for task in plan.matter_tasks().iter().filter_map(|task| task.part_of_matter(&indices)) {
        let run = &plan.runs[task.run];
        let Input::Survivors(held) = task.input else { continue };
        let context = Context::new(inputs, run);
        for done in (0..task.items.len()).step_by(L::WIDTH) {
            let index = task.matter_index + done;
            let row = index - indices.start;
            let count = L::WIDTH.min(task.items.len() - done);
            let particles = Particles::load_all(l, passive, task.items.start + done, held, false);
            let modifiers = Modifiers::new::<true>(l, &context, &particles);
            let mut pull = acceleration::<L, true, true>(l, &context, &particles, &modifiers).xy();
            let [heat, condition, lift] = heat_of(l, plan, run, passive, task.items.start + done, held);
            if plan.matter.has_heat {
                // Buoyancy takes a share of the weight away.
                pull = pull - Pair::splat(l, context.gravity.truncate()).times(l.as_real(lift));
                heats[row..row + count].copy_from_slice(&l.spill(heat)[..count]);
                conditions[row..row + count].copy_from_slice(&l.spill(condition)[..count]);
            }
            let position = particles.position.xy();
            let mut velocity = particles.velocity.xy();
            if !plan.blasts.is_empty() {
                velocity = velocity
                    + velocity_from_blasts(l, &plan.blasts, position).times(properties.share_of_blast(l, condition));
                velocity = capped(l, velocity);
            }
            if let Some(carried_walls) = &carried_walls {
                velocity = velocity + carried_walls.kick_at(l, position);
            }
            if plan.matter.has_heat {
                velocity =
                    Pair::select(l, l.has_bits(condition, Condition::IS_SET), Pair::splat(l, Vec2::ZERO), velocity);
            }
            let floor = match &context.emitter.floor {
                Some(floor) => context.height_of(l, floor, particles.rare.record),
                None => l.real(NO_FLOOR),
            };
            let input = SolverInput {
                position: [position.x, position.y],
                velocity: [velocity.x, velocity.y],
                acceleration: [pull.x, pull.y],
                floor: l.select(l.less(position.y, floor), l.real(NO_FLOOR), floor),
                condition,
                index,
            };
            input.store(l, columns, row, count);
        }
    }
}

#[inline(always)]
fn capped<L: Lanes>(l: L, velocity: Pair<L>) -> Pair<L> {
    let fastest = l.real(MAX_SPEED);
    velocity.times(fastest / l.max(l.sqrt(velocity.dot(velocity)), fastest))
}

/// Finds where the births with these `indices` want to be, and surveys the sites there.
pub(in crate::sim) fn launch(inputs: &Inputs<'_>, indices: Range<usize>, mut rows: BirthRows<'_>, sites: &Sites<'_>) {
    let plan = inputs.plan;
    let mut block = BirthBlock::new();
    for task in plan.matter_tasks().iter().filter_map(|task| task.part_of_matter(&indices)) {
        let Input::Births(requests) = task.input else { continue };
        let context = Context::new(inputs, &plan.runs[task.run]);
        let count = block.fill::<true>(&plan.requests[requests], task.items.clone());
        assert_eq!(count, task.items.len(), "the solver's blocks of births are short");
        for row in 0..count {
            let (mut particle, step_fraction, has_life) = block.launch::<_, true>(Scalar, &context, row);
            if let Some(grid) = context.walls {
                block.keep_sides(Scalar, grid, row, has_life, &mut particle.position);
            }
            let from = Vec2::new(particle.position.x, particle.position.y);
            let velocity = Vec2::new(particle.velocity.x, particle.velocity.y);
            let wanted = from + velocity.clamp_length_max(MAX_SPEED) * (step_fraction * STEP_SECONDS);
            let birth = has_life.then_some(Birth { wanted, from, identity: particle.identity });
            if let Some(birth) = birth {
                sites.survey(birth);
            }
            rows.set(task.matter_index - indices.start + row, birth);
        }
    }
}

/// Gives each of the step's births a site, in order.
pub(in crate::sim) fn place_births(inputs: &Inputs<'_>, placer: &mut Placer<'_>) {
    let plan = inputs.plan;
    for task in plan.matter_tasks() {
        let Input::Births(requests) = &task.input else { continue };
        let context = Context::new(inputs, &plan.runs[task.run]);
        for request in &plan.requests[requests.clone()] {
            let first = task.matter_index + request.start as usize;
            let count = place_request(&context, request, first, placer);
            // A drop that finds no room to stay in has simply ended.
            if count > 0 && !plan.runs[task.run].kind.is_deposit {
                placer.note_shortfall(Shortfall { owner: request.owner, count });
            }
        }
    }
}

/// Returns how many of its births found no room. A burst that overflows its shape spreads around the shape's centre.
fn place_request(context: &Context<'_>, request: &BirthRequest, first: usize, placer: &mut Placer<'_>) -> u32 {
    let emitter = context.emitter;
    let centre = (request.pose.from + transformed(emitter.offset, request.pose.angle, request.pose.scale)).truncate();
    let floor = emitter.floor.as_ref().map(|floor| context.height_of(Scalar, floor, request.pose.record.0.into()));
    let floor = floor.filter(|&floor| centre.y >= floor).unwrap_or(NO_FLOOR);
    let spare_sites = if request.burst.is_some() { request.count.saturating_mul(SPARE_SITES_PER_BIRTH) } else { 0 };
    let mut overflow = placer.sites.spiral(centre, spare_sites, request.stream.0);
    let mut shortfall = 0;
    for index in first..first + request.count as usize {
        let Some(birth) = placer.birth(index) else { continue };
        let site = placer.take_near(birth, floor).or_else(|| placer.take_along(&mut overflow, floor));
        placer.settle(index, site.map(|site| jittered(site, birth.identity)));
        shortfall += u32::from(site.is_none());
    }
    shortfall
}

/// The kernel for matter. It reads the positions and the velocities from the solver, and moves nothing itself.
#[inline(always)]
pub(super) fn move_chunk<'a, L: Lanes>(
    l: L,
    chunk: Chunk<'_>,
    solved: &Solved<'_>,
    mut packer: Packer<'a>,
) -> Packer<'a> {
    let Chunk { plan, passive, context, task, births, output } = chunk;
    let cleared_below = plan.cleared_below.and_then(|height| point_of_no_return(context.emitter, height));
    for done in (0..task.items.len()).step_by(L::WIDTH) {
        let item = task.items.start + done;
        let index = task.matter_index + done;
        let present = l.first(task.items.end - item);
        let is_born_at_rest = context.emitter.speed == Span::ZERO && !context.run.kind.is_deposit;
        let mut heat = fresh_heat(l, plan, context.run, is_born_at_rest);
        let (particles, alive) = match &task.input {
            Input::Survivors(held) => {
                let particles = Particles::load_all(l, passive, item, *held, false);
                let mut outcomes = l.word(0);
                if plan.matter.has_heat {
                    (heat, outcomes) = solved.heat(l, index);
                }
                let [position, velocity] = solved.survivors(l, index);
                let solver_output = SolverOutput { position, velocity, outcomes };
                move_on(l, context, particles, present, solver_output, cleared_below, output)
            }
            Input::Births(requests) => {
                births.fill::<true>(&plan.requests[requests.clone()], item..task.items.end.min(item + L::WIDTH));
                let (particles, ..) = births.launch::<_, true>(l, context, 0);
                put_on_sites(l, context, particles, present, solved.sites(l, index), output)
            }
        };
        if plan.matter.has_heat {
            packer.put_heat(l, heat, alive);
        }
        packer.push_all(l, &particles, alive, context.run.extras);
    }
    packer
}

/// The kernel for matter with heat, in a round that takes no step.
#[inline(always)]
pub(super) fn copy_chunk<'a, L: Lanes>(l: L, chunk: &Chunk<'_>, mut packer: Packer<'a>) -> Packer<'a> {
    let Chunk { plan, passive, context, ref task, .. } = *chunk;
    let Input::Survivors(held) = task.input else { return packer };
    for row in task.items.clone().step_by(L::WIDTH) {
        let present = l.first(task.items.end - row);
        packer.put_heat(l, heat_of(l, plan, context.run, passive, row, held), present);
        packer.push_all(l, &Particles::load_all(l, passive, row, held, false), present, context.run.extras);
    }
    packer
}

/// Starts the effects that the `outcomes` of some `lanes` name.
#[inline(never)]
fn start_changes(
    context: &Context<'_>,
    lanes: u32,
    [x, y, outcomes, keys, records]: &[[u32; MAX_WIDTH]; 5],
    output: &mut Output,
) {
    for lane in set_bits(lanes) {
        let Some(effect) = ReactionOutcome::effect_in(outcomes[lane]) else { continue };
        let pose = Pose::at(Vec2::new(f32::from_bits(x[lane]), f32::from_bits(y[lane])).extend(0.0));
        let stream = Stream(keys[lane]).branch(outcomes[lane]);
        let pose = Pose { keeps_its_side: true, record: RecordId::of_word(records[lane]), ..pose };
        output.push_change(TriggerEvent {
            parent: context.run.id,
            start: Start::Change(effect),
            burst_size: 1,
            stream,
            pose,
        });
    }
}

/// The height below which an emitter's falling matter is gone for good, if the world has nothing below this `height`.
fn point_of_no_return(emitter: &Emitter, height: f32) -> Option<f32> {
    let lift = emitter.noise.as_ref().map_or(0.0, |noise| noise.strength.abs());
    let may_be_pulled_back = emitter.has_pulls() || emitter.vortex.is_some() || !emitter.attractors.is_empty();
    let lowest = emitter.floor.as_ref().map_or(height, |floor| height.min(floor.y - TOUCHING));
    (emitter.gravity().y + lift < 0.0 && !may_be_pulled_back).then_some(lowest)
}

/// What the solver has found for a vector of survivors.
struct SolverOutput<L: Lanes> {
    position: [L::Real; 2],
    velocity: [L::Real; 2],
    /// The bits of each one's [`ReactionOutcome`].
    outcomes: L::Word,
}

/// Gives some survivors the places and velocities that the solver found for them, and returns those that live on.
#[inline(always)]
fn move_on<L: Lanes>(
    l: L,
    context: &Context<'_>,
    mut particles: Particles<L>,
    present: L::Mask,
    SolverOutput { position: [x, y], velocity: [vx, vy], outcomes }: SolverOutput<L>,
    cleared_below: Option<f32>,
    output: &mut Output,
) -> (Particles<L>, L::Mask) {
    let from = particles.position;
    particles.position = Triple::new(x, y, l.real(0.0));
    particles.velocity = Triple::new(vx, vy, l.real(0.0));

    let is_oldest = l.word_less(l.word(LAST_RUNNING_CLOCK), particles.clock);
    let older = l.wrapping_add(particles.clock, 1);
    particles.clock = l.as_word(l.select(is_oldest, l.as_real(particles.clock), l.as_real(older)));
    let mut expired = !l.word_less(particles.age(), particles.life()) | l.has_bits(outcomes, ReactionOutcome::IS_GONE);
    let changing = l.bits(present & l.has_bits(outcomes, ReactionOutcome::EFFECT_BITS));
    if changing != 0 {
        let keys = particles.identity ^ random::scramble(l, particles.clock);
        start_changes(
            context,
            changing,
            &[
                l.spill(l.as_word(x)),
                l.spill(l.as_word(y)),
                l.spill(outcomes),
                l.spill(keys),
                l.spill(particles.rare.record),
            ],
            output,
        );
    }
    if let Some(floor) = &context.emitter.floor
        && floor.kill
    {
        let level = context.height_of(l, floor, particles.rare.record);
        expired = expired | (!l.less(y, level) & l.less(y, level + TOUCHING));
    }
    if let Some(grid) = context.walls
        && grid.absorbs
    {
        let places = particles.position.spill(l);
        let mut absorbed = [0; MAX_WIDTH];
        for lane in set_bits(l.bits(present & grid.near(l, Pair::new(x, y), l.real(TOUCHING * TOUCHING)))) {
            absorbed[lane] = is_absorbed(grid, lane_of(&places, lane).truncate()).into();
        }
        expired = expired | l.word_less(l.word(0), l.load_words(&absorbed, 0));
    }
    let mut in_world = l.less(l.max(l.max(x, -x), l.max(y, -y)), l.real(EXTENT));
    if let Some(height) = cleared_below {
        in_world = in_world & !(l.less(y, l.real(height)) & l.less(vy, l.real(0.0)));
    }
    let mut fate = travel::Fate::new(l, present, in_world, expired);
    fate.origin = context.origin_of_bounds(l, particles.rare.record);
    let alive = fate.settle(l, context, &particles, from, output);
    (particles, alive)
}

fn is_absorbed(grid: &WallGrid, at: Vec2) -> bool {
    grid.listed_at(at).any(|(_, segment)| segment.surface.absorb && segment.distance_to(at) < TOUCHING)
}

/// Puts newborns on their sites, and returns those that have one.
#[inline(always)]
fn put_on_sites<L: Lanes>(
    l: L,
    context: &Context<'_>,
    mut particles: Particles<L>,
    present: L::Mask,
    [x, y]: [L::Real; 2],
    output: &mut Output,
) -> (Particles<L>, L::Mask) {
    let zero = l.real(0.0);
    // A deposit starts at rest. Its velocity only said where to look for room.
    let velocity = if context.run.kind.is_deposit { Pair::new(zero, zero) } else { capped(l, particles.velocity.xy()) };
    particles.position = Triple::new(x, y, zero);
    particles.velocity = Triple::new(velocity.x, velocity.y, zero);
    particles.anchor.z = zero;
    let has_site = l.less(particles.position.x, l.real(f32::INFINITY));
    super::launch::count_unborn(l, context, &particles, present & !has_site, output);
    let mut fate = travel::Fate::after_step(l, &mut particles, present & has_site);
    fate.origin = context.origin_of_bounds(l, particles.rare.record);
    let alive = fate.settle(l, context, &particles, particles.position, output);
    (particles, alive)
}
