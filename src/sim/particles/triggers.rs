//! What particles tell the planner: triggers that fired, and deaths that a cap counts.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use glam::Vec3;

use super::context::Context;
use super::vector::Particles;
use crate::effect::color::Rgba;
use crate::effect::emitter::Cause;
use crate::math::STEP_SECONDS;
use crate::math::lanes::{Lanes, MAX_WIDTH, set_bits};
use crate::math::random::{self, RandomPurpose, Stream};
use crate::math::triple::{Triple, lane_of};
use crate::sim::column::{AGE_MASK, progress};
use crate::sim::limits::{FARTHEST_START, MAX_EVENTS};
use crate::sim::plan::{Output, Pose, Start, TriggerEvent};
use crate::sim::record::{ParticleEvent, RecordId};

type Spilled = [u32; MAX_WIDTH];

/// A trigger's random stream is chosen by the parent's age, above this many bits for the cause.
const CAUSE_BITS: u32 = 2;

/// A vector of particles laid out for scalar code.
struct Parents {
    from: [Spilled; 3],
    position: [Spilled; 3],
    velocity: [Spilled; 3],
    clock: Spilled,
    identity: Spilled,
    tint: Spilled,
    angle: Spilled,
    scale: Spilled,
    target: [Spilled; 3],
    before_floor: Spilled,
    record: Spilled,
}

/// The way that a vector of particles came in this step.
#[derive(Clone, Copy)]
pub(super) struct Path<L: Lanes> {
    pub from: Triple<L>,
    /// For a particle that landed on its floor, the fraction of the step before it landed. For any other, it is below
    /// zero.
    pub before_floor: L::Real,
}

/// Records an event for each lane that has a cause and wins its chance.
#[inline(always)]
pub(super) fn fire<L: Lanes>(
    l: L,
    context: &Context<'_>,
    particles: &Particles<L>,
    path: Path<L>,
    causes: [L::Mask; Cause::COUNT],
    output: &mut Output,
) {
    let mut fired = [0; Cause::COUNT];
    let triggers = context.emitter.triggers();
    for (cause, draw) in Cause::ALL.into_iter().zip([
        RandomPurpose::Path,
        RandomPurpose::Impact,
        RandomPurpose::Death,
        RandomPurpose::Arrive,
    ]) {
        let Some(trigger) = triggers[cause as usize] else { continue };
        let mut due = causes[cause as usize];
        if cause == Cause::Path && context.emitter.path_interval > STEP_SECONDS {
            // Each particle has its own phase, so that a burst's trails do not pulse together.
            let age = l.count_to_real(particles.age());
            let per_step = STEP_SECONDS / context.emitter.path_interval;
            let phase = random::unit(l, particles.identity, RandomPurpose::PathPhase);
            due = due & l.less(l.floor((age - 1.0) * per_step + phase), l.floor(age * per_step + phase));
        }
        if trigger.chance < 1.0 && l.bits(due) != 0 {
            let moment = particles.identity ^ random::scramble(l, particles.clock);
            due = due & l.less(random::unit(l, moment, draw), l.real(trigger.chance));
        }
        fired[cause as usize] = l.bits(due);
    }
    if fired != [0; Cause::COUNT] {
        let parents = Parents {
            from: path.from.spill(l),
            position: particles.position.spill(l),
            velocity: particles.velocity.spill(l),
            clock: l.spill(particles.clock),
            identity: l.spill(particles.identity),
            tint: l.spill(particles.tint),
            angle: l.spill(l.as_word(particles.rare.angle)),
            scale: l.spill(l.as_word(particles.rare.scale)),
            target: particles.rare.target.spill(l),
            before_floor: l.spill(l.as_word(path.before_floor)),
            record: l.spill(particles.rare.record),
        };
        push_events(context, &parents, fired, output);
    }
}

#[inline(never)]
fn push_events(context: &Context<'_>, parents: &Parents, fired: [u32; Cause::COUNT], output: &mut Output) {
    let kind = &context.run.kind;
    for index in set_bits(fired.into_iter().fold(0, |all, lanes| all | lanes)) {
        let vector = |parts| lane_of(parts, index).clamp(-FARTHEST_START, FARTHEST_START);
        for cause in Cause::ALL.into_iter().filter(|&cause| fired[cause as usize] >> index & 1 == 1) {
            let (Some(trigger), Some(child)) = (kind.emitter.triggers()[cause as usize], kind.children[cause as usize])
            else {
                continue;
            };
            if output.events.len() == MAX_EVENTS {
                output.refused += u64::from(child.burst_size);
                continue;
            }
            let identity = Stream(parents.identity[index]);
            let clock = parents.clock[index];
            let [angle, scale] = [parents.angle[index], parents.scale[index]].map(f32::from_bits);
            let mut pose = Pose {
                velocity: vector(&parents.velocity),
                angle,
                scale,
                target: vector(&parents.target),
                record: RecordId::of_word(parents.record[index]),
                ..Pose::at(vector(&parents.position))
            };
            let before_floor = f32::from_bits(parents.before_floor[index]);
            pose.keeps_its_side = !kind.edition.misplaces_children();
            if cause == Cause::Path {
                pose.travel = pose.from - vector(&parents.from);
                pose.from = vector(&parents.from);
            } else if before_floor >= 0.0 && !kind.edition.misplaces_children() {
                pose.floor = pose.from.y;
                pose.from = point_of_landing(context, vector(&parents.from), pose.from, before_floor);
            }
            if trigger.inherit_color {
                let own = kind.appearance.one_color(&kind.emitter, identity.0, progress(clock));
                pose.tint = Rgba::from_unit((own * Rgba(parents.tint[index].to_le_bytes()).to_unit()).with_w(1.0));
            }
            let stream = identity.branch((clock & AGE_MASK) << CAUSE_BITS | cause as u32);
            output.events.push(TriggerEvent {
                parent: context.run.id,
                start: Start::Trigger(cause),
                burst_size: child.burst_size,
                stream,
                pose,
            });
        }
    }
}

/// Records an incident for each lane whose bit is set in `landed` or in `arrived`.
#[inline(never)]
pub(super) fn note_particle_events(
    [landed, arrived]: [u32; 2],
    records: &Spilled,
    places: &[Spilled; 3],
    output: &mut Output,
) {
    for lane in set_bits(landed | arrived) {
        let has_arrived = arrived >> lane & 1 == 1;
        output.particle_events.push(ParticleEvent {
            record: RecordId::of_word(records[lane]),
            has_arrived,
            at: lane_of(places, lane),
        });
    }
}

/// Where a particle came down on its floor, before it slid on to the `end` of its step. It may have passed over a low
/// wall. If a wall is between the two points, the result is the `end`.
fn point_of_landing(context: &Context<'_>, from: Vec3, end: Vec3, share: f32) -> Vec3 {
    let point = (from + (end - from) * share).with_y(end.y);
    let is_behind_wall = context.walls.is_some_and(|grid| grid.stop(end.truncate(), point.truncate()).is_some());
    if is_behind_wall { end } else { point }
}

/// Notes the owners of the `gone` lanes, to be taken off their running emitters' counts.
#[inline(always)]
pub(super) fn count_out<L: Lanes>(l: L, context: &Context<'_>, owners: L::Word, gone: L::Mask, output: &mut Output) {
    if output.departures + L::WIDTH > output.departed.len() {
        update_live_counts(context.live_counts, output);
    }
    l.store(l.pack(owners, gone), &mut output.departed[output.departures..][..L::WIDTH]);
    output.departures += l.bits(gone).count_ones() as usize;
}

/// Takes the noted deaths off the live counts. It is done in bulk, because each atomic operation first waits for all of
/// the kernel's stores.
#[inline(never)]
pub(super) fn update_live_counts(live_counts: &[AtomicU32], output: &mut Output) {
    let owners = &output.departed[..std::mem::take(&mut output.departures)];
    for same in owners.chunk_by(|a, b| a == b) {
        if let Some(alive) = live_counts.get(same[0] as usize) {
            alive.fetch_sub(same.len() as u32, Relaxed);
        }
    }
}
