//! Ordinary particles against blasts, matter and bodies.
//!
//! All three change only a particle's velocity, before its step, so none can put it beyond a wall. It touches matter when
//! it starts a step in a cell that has some.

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
use crate::sim::plan::{Input, Output, Pose, Start, TriggerEvent, kicked};
use crate::sim::record::RecordId;
use crate::sim::table::Columns;

/// In a full cell, what floats takes up this share of the matter's velocity in a step, and is lifted by this much of its weight.
const ENTRAINMENT: f32 = 0.3;
const BUOYANCY: f32 = 2.0;
/// The share of its speed into matter that a bounce gives back, and the least speed at which it leaves, in px/s.
const BOUNCE: f32 = 0.4;
const LEAVING_SPEED: f32 = 20.0;
/// The share of its sliding that a bounce takes.
const FRICTION: f32 = 0.4;
/// What floats or bounces has only touched matter if it came at this speed, in px/s.
const IMPACT_SPEED: f32 = 50.0;
/// How far to each side matter is looked for, to find which way its surface faces. In pixels.
const PROBE: f32 = 8.0;
/// A cell that is no fuller than this has only spray. Rain that stayed on that would grow up to its cloud.
const SPRAY: f32 = 0.5;
/// The branch of a particle's stream that the matter which it becomes takes. No trigger has it.
const DEPOSIT_BRANCH: u32 = u32::MAX;

type Points = [[u32; MAX_WIDTH]; 2];

/// What a vector of particles has met at the start of its step.
#[derive(Clone, Copy)]
pub(super) struct Met<L: Lanes> {
    is_impact: L::Mask,
    /// It goes no further.
    is_ended: L::Mask,
    /// There is enough matter there for it to stay as more.
    is_in_matter: L::Mask,
    /// Its velocity before all that.
    velocity: Pair<L>,
}

/// A phase in which each hot or cold particle gives its heat to any matter that it touches.
pub(in crate::sim) fn give_heat(inputs: &Inputs<'_>, grid: &MatterGrid, executor: &mut impl Executor) {
    let plan = inputs.plan;
    let tasks =
        plan.list.iter().filter(|task| matches!(task.input, Input::Survivors(_)) && !plan.runs[task.run].is_ribbon);
    let heated =
        tasks.map(|task| (task, plan.runs[task.run].kind.emitter.heat.round() as i32)).filter(|task| task.1 != 0);
    let chunks = heated.flat_map(|(task, degrees)| {
        task.items
            .clone()
            .step_by(CHUNK_ROWS)
            .map(move |first| (inputs.rows_of(task), first..task.items.end.min(first + CHUNK_ROWS), degrees))
    });
    executor.run(chunks, |(columns, rows, degrees)| give_chunks_heat(inputs, grid, columns, rows, degrees));
}

fn give_chunks_heat(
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

/// Changes the velocities of some survivors. Bodies feel them only in the pass that `counts`.
#[inline(always)]
pub(super) fn meet<L: Lanes>(
    l: L,
    context: &Context<'_>,
    particles: &mut Particles<L>,
    present: L::Mask,
    counts: bool,
) -> Met<L> {
    let none = l.mask(false);
    let at = particles.position.xy();
    let own = own_velocity::<L, true>(context, particles);
    let mut velocity = own.xy();
    let mut met = Met { is_impact: none, is_ended: none, is_in_matter: none, velocity };
    if !context.kicks.is_empty() {
        let kick = kicked(l, context.kicks, at);
        velocity = Pair::select(l, l.less(l.real(0.0), kick.dot(kick)), velocity + kick, velocity);
    }
    if let Some(grid) = context.grid {
        meet_matter(l, (context, grid), at, present, &mut velocity, &mut met);
    }
    if let Some(bodies) = context.bodies {
        let step = velocity.times(l.real(STEP_SECONDS));
        let is_fast = l.less(l.real(PROBE * PROBE), step.dot(step));
        let lanes = l.bits(present & (is_fast | bodies.near(l, at) | bodies.near(l, at + step)));
        if lanes != 0 {
            let (places, mut velocities) = (spill(l, at), spill(l, velocity));
            let [impacts, absorbed] = meet_bodies(bodies, lanes, &places, &mut velocities, counts);
            let is_impact = l.has_bits(l.load_words(&impacts, 0), 1);
            let is_fatal = is_impact & l.mask(context.emitter.collide == Collide::Die);
            velocity = Pair::load(l, &velocities, 0);
            met.is_impact = met.is_impact | is_impact;
            met.is_ended = met.is_ended | is_fatal | l.has_bits(l.load_words(&absorbed, 0), 1);
        }
    }
    set_own_velocity(context, particles, own.with_xy(velocity));
    met
}

#[inline(always)]
fn spill<L: Lanes>(l: L, pair: Pair<L>) -> Points {
    [l.spill(l.as_word(pair.x)), l.spill(l.as_word(pair.y))]
}

#[inline(always)]
fn meet_matter<L: Lanes>(
    l: L,
    (context, grid): (&Context<'_>, &MatterGrid),
    at: Pair<L>,
    present: L::Mask,
    velocity: &mut Pair<L>,
    met: &mut Met<L>,
) {
    let Some(cells) = grid.at(l, at, present) else { return };
    let touches = l.less(l.real(0.0), cells.fullness);
    let relative = *velocity - cells.velocity;
    let is_fast = touches & l.less(l.real(IMPACT_SPEED * IMPACT_SPEED), relative.dot(relative));
    met.is_in_matter = l.less(l.real(SPRAY), cells.fullness);
    match context.emitter.in_matter {
        InMatter::Pass => {}
        InMatter::Die => {
            met.is_impact = touches;
            met.is_ended = touches;
        }
        InMatter::Float => {
            if context.emitter.on_impact.is_some() {
                let before = grid.at(l, at - velocity.times(l.real(STEP_SECONDS)), is_fast);
                let was_clear = if let Some(before) = before { !l.less(l.real(0.0), before.fullness) } else { is_fast };
                met.is_impact = is_fast & was_clear;
            }
            let lift = Pair::splat(l, -context.gravity.truncate() * (BUOYANCY * STEP_SECONDS));
            let floated = *velocity + (lift - relative.times(l.real(ENTRAINMENT))).times(cells.fullness);
            *velocity = Pair::select(l, touches, floated, *velocity);
        }
        InMatter::Bounce => {
            let mut relatives = spill(l, relative);
            bounce(grid, l.bits(touches), &spill(l, at), &mut relatives);
            let bounced = Pair::load(l, &relatives, 0);
            met.is_impact = is_fast & bounced.differs(l, relative);
            *velocity = Pair::select(l, touches, bounced + cells.velocity, *velocity);
        }
    }
}

/// Turns the `relative` velocities of some `lanes` out of the matter. From deep inside it, the way out is up.
#[inline(never)]
fn bounce(grid: &MatterGrid, lanes: u32, places: &Points, relative: &mut Points) {
    for lane in set_bits(lanes) {
        let at = point_at(places, lane);
        let fullness = |side: Vec2| grid.at(Scalar, (at + side * PROBE).into(), true).map_or(0.0, |cell| cell.fullness);
        let slope = Vec2::new(fullness(Vec2::NEG_X) - fullness(Vec2::X), fullness(Vec2::NEG_Y) - fullness(Vec2::Y));
        let normal = if slope.length_squared() > 0.2 { slope.normalize() } else { Vec2::Y };
        let velocity = point_at(relative, lane);
        let outward = velocity.dot(normal);
        if outward < LEAVING_SPEED {
            let sliding = (velocity - normal * outward) * (1.0 - FRICTION);
            set_point(relative, lane, sliding + normal * (-outward * BOUNCE).max(LEAVING_SPEED));
        }
    }
}

/// Returns 1 for each lane that has hit a body, and for each that one has absorbed.
#[inline(never)]
fn meet_bodies(bodies: &BodySpace, lanes: u32, places: &Points, velocities: &mut Points, counts: bool) -> Points {
    let [mut impacts, mut absorbed] = Points::default();
    for lane in set_bits(lanes) {
        if let Some(rebound) = bodies.rebound(point_at(places, lane), point_at(velocities, lane), counts) {
            set_point(velocities, lane, rebound.velocity);
            impacts[lane] = rebound.is_impact.into();
            absorbed[lane] = rebound.is_absorbed.into();
        }
    }
    [impacts, absorbed]
}

/// Adds what they have `met` to the `fate` of particles that have taken their step `from` some places. The `output` hears
/// of those that become matter.
#[inline(always)]
pub(super) fn conclude<L: Lanes>(
    l: L,
    context: &Context<'_>,
    particles: &mut Particles<L>,
    (from, met): (Triple<L>, Option<Met<L>>),
    fate: &mut Fate<L>,
    output: Option<&mut Output>,
) {
    let none = l.mask(false);
    let at_rest = Pair::splat(l, Vec2::ZERO);
    let met = met.unwrap_or(Met { is_impact: none, is_ended: none, is_in_matter: none, velocity: at_rest });
    let emitter = context.emitter;
    let stays_in_matter = met.is_in_matter & l.mask(emitter.becomes.is_some());
    particles.position = Triple::select(l, met.is_ended | stays_in_matter, from, particles.position);
    if emitter.becomes.is_some() {
        let mut has_landed = fate.landed | met.is_impact;
        if let Some(floor) = emitter.floor.as_ref().filter(|floor| floor.kill) {
            has_landed = has_landed & l.less(context.height_of(l, floor, particles.rare.record), particles.position.y);
        }
        let stays = (has_landed | stays_in_matter) & fate.inside(l, context, particles);
        fate.expired = fate.expired | stays;
        if let Some(output) = output.filter(|_| l.bits(stays) != 0) {
            // In matter there is no room, so it is looked for back along the way, past the cell's edge.
            let retreat = Pair::select(l, stays_in_matter, at_rest - met.velocity, at_rest);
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
    fate.landed = fate.landed | met.is_impact;
    fate.expired = fate.expired | met.is_ended;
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
