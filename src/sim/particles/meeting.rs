//! Ordinary particles against blasts, matter and bodies.
//!
//! All three change only a particle's velocity, before its step, so none of them can put it beyond a wall. A particle
//! touches matter when it starts a step in a cell that has some.

use glam::Vec2;

use super::chunk::CHUNK_ROWS;
use super::context::{Context, Inputs};
use super::travel::{Fate, own_velocity, set_own_velocity};
use super::vector::Particles;
use crate::effect::emitter::{Collide, InMatter};
use crate::math::STEP_SECONDS;
use crate::math::lanes::{Lanes, MAX_WIDTH, Scalar, set_bits};
use crate::math::level::with_lanes;
use crate::math::pair::Pair;
use crate::math::random::Stream;
use crate::math::triple::Triple;
use crate::sim::bodies::BodySpace;
use crate::sim::collide::moves::{point_at, set_point};
use crate::sim::column::Column;
use crate::sim::executor::Executor;
use crate::sim::matter::MatterGrid;
use crate::sim::plan::{Input, Output, Pose, Start, TriggerEvent, velocity_from_blasts};
use crate::sim::record::RecordId;
use crate::sim::table::Columns;

/// In a full cell, a floating particle loses this share of its velocity relative to the matter in a step.
const ENTRAINMENT: f32 = 0.3;
/// In a full cell, a floating particle is lifted by this many times its weight.
const BUOYANCY: f32 = 2.0;
/// The coefficient of restitution of a bounce off matter.
const BOUNCE: f32 = 0.4;
/// The least speed at which a bounce leaves matter, in px/s.
const LEAVING_SPEED: f32 = 20.0;
/// The share of its sliding that a bounce takes.
const FRICTION: f32 = 0.4;
/// A particle that floats or bounces has an impact only if it came faster than this, in px/s.
const IMPACT_SPEED: f32 = 50.0;
/// How far to each side matter is looked for, to find which way its surface faces. In pixels.
const PROBE: f32 = 8.0;
/// If the square of the gradient of fullness is no more than this, the point is deep inside matter and has no normal.
const LEAST_SQUARE_GRADIENT: f32 = 0.2;
/// A cell that is no fuller than this holds only spray. If rain became matter there, it would pile up to its cloud.
const SPRAY: f32 = 0.5;
/// The branch of a particle's random stream for the matter that it becomes. No trigger uses this branch.
const DEPOSIT_BRANCH: u32 = u32::MAX;

type Points = [[u32; MAX_WIDTH]; 2];

/// What a vector of particles has met at the start of its step.
#[derive(Clone, Copy)]
pub(super) struct Encounters<L: Lanes> {
    is_impact: L::Mask,
    /// The particle dies where it is.
    is_ended: L::Mask,
    /// The cell is full enough for the particle to become matter there.
    is_in_matter: L::Mask,
    /// The velocity before it met anything.
    velocity: Pair<L>,
}

/// A phase in which each hot or cold particle gives its heat to any matter that it touches.
pub(in crate::sim) fn give_heat(inputs: &Inputs<'_>, grid: &MatterGrid, executor: &mut impl Executor) {
    let plan = inputs.plan;
    let tasks =
        plan.list.iter().filter(|task| matches!(task.input, Input::Survivors(_)) && !plan.runs[task.run].is_ribbon);
    let heated = tasks
        .map(|task| (task, plan.runs[task.run].kind.emitter.heat.round() as i32))
        .filter(|&(_, degrees)| degrees != 0);
    let chunks = heated.flat_map(|(task, degrees)| {
        task.items
            .clone()
            .step_by(CHUNK_ROWS)
            .map(move |first| (inputs.rows_of(task), first..task.items.end.min(first + CHUNK_ROWS), degrees))
    });
    executor.run(chunks, |(columns, rows, degrees)| give_heat_of_chunk(inputs, grid, columns, rows, degrees));
}

fn give_heat_of_chunk(
    inputs: &Inputs<'_>,
    grid: &MatterGrid,
    columns: Columns<'_>,
    rows: std::ops::Range<usize>,
    degrees: i32,
) {
    let places = [Column::X, Column::Y].map(|column| columns.get(column, rows.start, rows.len() + MAX_WIDTH));
    with_lanes!(inputs.simd, l => give_heat_with(l, grid, places, rows.len(), degrees));
}

#[inline(always)]
fn give_heat_with<L: Lanes>(l: L, grid: &MatterGrid, places: [&[u32]; 2], count: usize, degrees: i32) {
    for row in (0..count).step_by(L::WIDTH) {
        grid.give_heat(l, Pair::load(l, &places, row), l.first(count - row), degrees);
    }
}

/// Changes the velocities of a vector of survivors. The bodies feel the survivors only if this pass `pushes_bodies`.
#[inline(always)]
pub(super) fn meet<L: Lanes>(
    l: L,
    context: &Context<'_>,
    particles: &mut Particles<L>,
    present: L::Mask,
    pushes_bodies: bool,
) -> Encounters<L> {
    let none = l.mask(false);
    let at = particles.position.xy();
    let own = own_velocity::<L, true>(context, particles);
    let mut velocity = own.xy();
    let mut encounters = Encounters { is_impact: none, is_ended: none, is_in_matter: none, velocity };
    if !context.blasts.is_empty() {
        let kick = velocity_from_blasts(l, context.blasts, at);
        velocity = Pair::select(l, l.less(l.real(0.0), kick.dot(kick)), velocity + kick, velocity);
    }
    if let Some(grid) = context.grid {
        meet_matter(l, context, grid, at, present, &mut velocity, &mut encounters);
    }
    if let Some(bodies) = context.bodies {
        let step = velocity.times(l.real(STEP_SECONDS));
        let is_fast = l.less(l.real(PROBE * PROBE), step.dot(step));
        let lanes = l.bits(present & (is_fast | bodies.near(l, at) | bodies.near(l, at + step)));
        if lanes != 0 {
            let places = spill(l, at);
            let mut velocities = spill(l, velocity);
            let [impacts, absorbed] = meet_bodies(bodies, lanes, &places, &mut velocities, pushes_bodies);
            let is_impact = l.has_bits(l.load_words(&impacts, 0), 1);
            let is_fatal = is_impact & l.mask(context.emitter.collide == Collide::Die);
            velocity = Pair::load(l, &velocities, 0);
            encounters.is_impact = encounters.is_impact | is_impact;
            encounters.is_ended = encounters.is_ended | is_fatal | l.has_bits(l.load_words(&absorbed, 0), 1);
        }
    }
    set_own_velocity(context, particles, own.with_xy(velocity));
    encounters
}

#[inline(always)]
fn spill<L: Lanes>(l: L, pair: Pair<L>) -> Points {
    [l.spill(l.as_word(pair.x)), l.spill(l.as_word(pair.y))]
}

#[inline(always)]
fn meet_matter<L: Lanes>(
    l: L,
    context: &Context<'_>,
    grid: &MatterGrid,
    at: Pair<L>,
    present: L::Mask,
    velocity: &mut Pair<L>,
    encounters: &mut Encounters<L>,
) {
    let Some(cells) = grid.at(l, at, present) else { return };
    let touches = l.less(l.real(0.0), cells.fullness);
    let relative = *velocity - cells.velocity;
    let is_fast = touches & l.less(l.real(IMPACT_SPEED * IMPACT_SPEED), relative.dot(relative));
    encounters.is_in_matter = l.less(l.real(SPRAY), cells.fullness);
    match context.emitter.in_matter {
        InMatter::Pass => {}
        InMatter::Die => {
            encounters.is_impact = touches;
            encounters.is_ended = touches;
        }
        InMatter::Float => {
            if context.emitter.on_impact.is_some() {
                let before = grid.at(l, at - velocity.times(l.real(STEP_SECONDS)), is_fast);
                let was_clear = if let Some(before) = before { !l.less(l.real(0.0), before.fullness) } else { is_fast };
                encounters.is_impact = is_fast & was_clear;
            }
            // Buoyancy and linear drag, both in proportion to how full the cell is.
            let lift = Pair::splat(l, -context.gravity.truncate() * (BUOYANCY * STEP_SECONDS));
            let floated = *velocity + (lift - relative.times(l.real(ENTRAINMENT))).times(cells.fullness);
            *velocity = Pair::select(l, touches, floated, *velocity);
        }
        InMatter::Bounce => {
            let mut relatives = spill(l, relative);
            bounce(grid, l.bits(touches), &spill(l, at), &mut relatives);
            let bounced = Pair::load(l, &relatives, 0);
            encounters.is_impact = is_fast & bounced.differs(l, relative);
            *velocity = Pair::select(l, touches, bounced + cells.velocity, *velocity);
        }
    }
}

/// Reflects the `relative` velocities of some `lanes` off the matter. The normal is the direction in which the fullness
/// falls, by central differences. Deep inside matter, it points up.
#[inline(never)]
fn bounce(grid: &MatterGrid, lanes: u32, places: &Points, relative: &mut Points) {
    for lane in set_bits(lanes) {
        let at = point_at(places, lane);
        let fullness = |side: Vec2| grid.at(Scalar, (at + side * PROBE).into(), true).map_or(0.0, |cell| cell.fullness);
        let slope = Vec2::new(fullness(Vec2::NEG_X) - fullness(Vec2::X), fullness(Vec2::NEG_Y) - fullness(Vec2::Y));
        let normal = if slope.length_squared() > LEAST_SQUARE_GRADIENT { slope.normalize() } else { Vec2::Y };
        let velocity = point_at(relative, lane);
        let outward = velocity.dot(normal);
        if outward < LEAVING_SPEED {
            let sliding = (velocity - normal * outward) * (1.0 - FRICTION);
            set_point(relative, lane, sliding + normal * (-outward * BOUNCE).max(LEAVING_SPEED));
        }
    }
}

/// Returns two flags for each lane, as 0 or 1: whether it has hit a body, and whether a body has absorbed it.
#[inline(never)]
fn meet_bodies(
    bodies: &BodySpace,
    lanes: u32,
    places: &Points,
    velocities: &mut Points,
    pushes_bodies: bool,
) -> Points {
    let [mut impacts, mut absorbed] = Points::default();
    for lane in set_bits(lanes) {
        if let Some(rebound) = bodies.rebound(point_at(places, lane), point_at(velocities, lane), pushes_bodies) {
            set_point(velocities, lane, rebound.velocity);
            impacts[lane] = rebound.is_impact.into();
            absorbed[lane] = rebound.is_absorbed.into();
        }
    }
    [impacts, absorbed]
}

/// After a step `from` some places, adds what the particles `encounters` to their `fate`. Those that become matter are
/// reported to the `output`.
#[inline(always)]
pub(super) fn conclude<L: Lanes>(
    l: L,
    context: &Context<'_>,
    particles: &mut Particles<L>,
    from: Triple<L>,
    encounters: Option<Encounters<L>>,
    fate: &mut Fate<L>,
    output: Option<&mut Output>,
) {
    let none = l.mask(false);
    let at_rest = Pair::splat(l, Vec2::ZERO);
    let encounters =
        encounters.unwrap_or(Encounters { is_impact: none, is_ended: none, is_in_matter: none, velocity: at_rest });
    let emitter = context.emitter;
    let stays_in_matter = encounters.is_in_matter & l.mask(emitter.becomes.is_some());
    particles.position = Triple::select(l, encounters.is_ended | stays_in_matter, from, particles.position);
    if emitter.becomes.is_some() {
        let mut has_landed = fate.landed | encounters.is_impact;
        if let Some(floor) = &emitter.floor
            && floor.kill
        {
            has_landed = has_landed & l.less(context.height_of(l, floor, particles.rare.record), particles.position.y);
        }
        let stays = (has_landed | stays_in_matter) & fate.inside(l, context, particles);
        fate.expired = fate.expired | stays;
        if let Some(output) = output
            && l.bits(stays) != 0
        {
            // There is no room inside matter, so the search for a site starts back along the particle's path, beyond
            // the cell's edge.
            let retreat = Pair::select(l, stays_in_matter, at_rest - encounters.velocity, at_rest);
            let places = [spill(l, particles.position.xy()), spill(l, retreat)];
            deposit(
                context,
                l.bits(stays),
                &places,
                &[l.spill(particles.identity), l.spill(particles.rare.record)],
                output,
            );
        }
    }
    fate.landed = fate.landed | encounters.is_impact;
    fate.expired = fate.expired | encounters.is_ended;
}

#[inline(never)]
fn deposit(
    context: &Context<'_>,
    lanes: u32,
    [places, retreats]: &[Points; 2],
    [identities, records]: &[[u32; MAX_WIDTH]; 2],
    output: &mut Output,
) {
    for lane in set_bits(lanes) {
        let at = Pose { record: RecordId::of_word(records[lane]), ..Pose::at(point_at(places, lane).extend(0.0)) };
        let retreat = point_at(retreats, lane);
        output.push_change(TriggerEvent {
            parent: context.run.id,
            start: Start::Deposit,
            burst_size: 1,
            stream: Stream(identities[lane]).branch(DEPOSIT_BRANCH),
            pose: Pose { velocity: (retreat + retreat.normalize_or_zero() * PROBE / STEP_SECONDS).extend(0.0), ..at },
        });
    }
}
