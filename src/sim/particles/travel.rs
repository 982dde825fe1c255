//! One step of a vector of particles: velocity, then position, then the floor, then fate.
//!
//! Among walls, the flight comes first for a whole chunk, and [`travel`] takes its end from what `walls` made of it.

use super::context::Context;
use super::forces::{Circles, Modifiers, acceleration, guided_offset};
use super::triggers::Path;
use super::vector::{Particles, TINY};
use super::{seek, triggers};
use crate::effect::parts::{Bounds, Floor};
use crate::math::approx::decay;
use crate::math::lanes::Lanes;
use crate::math::random::RandomPurpose;
use crate::math::triple::Triple;
use crate::math::{STEP_SECONDS, STEPS_PER_SECOND};
use crate::sim::collide::contact::{REST_SPEED, REST_STEPS};
use crate::sim::collide::segment::sliding;
use crate::sim::plan::Output;

/// Adding and subtracting this flushes tiny velocities to zero. Otherwise drag would make them subnormal, which is
/// slow.
const FLUSH: f32 = 1e-10;
/// The value of [`Path::before_floor`] for a particle that has not landed on its floor.
const NO_LANDING: f32 = -1.0;

/// [`travel`] in a run with only the common features. Returns the lanes that live on.
#[inline(always)]
pub(super) fn advance<L: Lanes, const HAS_FIELDS: bool>(
    l: L,
    context: &Context<'_>,
    particles: &mut Particles<L>,
    present: L::Mask,
    step_fraction: Option<L::Real>,
    output: &mut Output,
) -> L::Mask {
    let from = particles.position;
    let fate = travel::<L, HAS_FIELDS, false>(l, context, particles, present, step_fraction, None);
    fate.settle(l, context, particles, from, output)
}

/// Moves the `present` lanes. Newborns move for only a `step_fraction` of the step.
#[inline(always)]
pub(super) fn travel<L: Lanes, const HAS_FIELDS: bool, const FULL: bool>(
    l: L,
    context: &Context<'_>,
    particles: &mut Particles<L>,
    present: L::Mask,
    step_fraction: Option<L::Real>,
    stopped: Option<Stopped<L>>,
) -> Fate<L> {
    let emitter = context.emitter;
    if FULL && emitter.beam.is_some() {
        particles.velocity = Triple::splat(l, glam::Vec3::ZERO);
        let origin = context.origin_of_bounds(l, particles.rare.record);
        return Fate { origin, ..Fate::after_step(l, particles, present) };
    }
    let from = particles.position;
    let old_velocity = particles.velocity;
    let modifiers = Modifiers::new::<FULL>(l, context, particles);
    let before = own_velocity::<L, FULL>(context, particles);
    let arc = match &stopped {
        Some(stopped) => {
            particles.position = stopped.position;
            particles.velocity = stopped.velocity;
            guided_move::<L, FULL>(l, context, particles, &modifiers)
        }
        None => fly::<L, HAS_FIELDS, FULL>(l, context, particles, &modifiers, step_fraction),
    };

    let mut fate = Fate::after_step(l, particles, present);
    if FULL {
        fate.origin = context.origin_of_bounds(l, particles.rare.record);
    }
    if let Some(stopped) = &stopped {
        fate.landed = stopped.landed;
        fate.expired = fate.expired | stopped.is_killed;
    }
    if let Some(floor) = &emitter.floor {
        let fall = from.y - particles.position.y;
        let level = if FULL { context.height_of(l, floor, particles.rare.record) } else { l.real(floor.y) };
        let landed = collide(l, floor, level, particles, from.y, before.y, old_velocity.y);
        fate.landed = fate.landed | landed;
        fate.expired = fate.expired | (landed & l.mask(floor.kill));
        if context.run.kind.has_triggers {
            fate.before_floor = l.select(landed, (from.y - level) / (fall + TINY), fate.before_floor);
        }
    }
    if FULL && let Some(seek) = &emitter.seek {
        fate.arrived = seek::arrive(l, context, seek, particles, &modifiers, from, arc);
        fate.expired = fate.expired | fate.arrived;
        fate.before_floor = l.select(fate.arrived, l.real(NO_LANDING), fate.before_floor);
    }

    // The velocity column holds the whole motion, since pictures extend it between steps.
    if arc.is_some() && (!FULL || context.run.anchor_drifts) {
        particles.anchor = particles.velocity;
    }
    if FULL && context.run.extras.drift {
        particles.rare.drift = particles.velocity;
        particles.velocity = particles.velocity.times(modifiers.speed);
    }
    if let Some(arc) = arc {
        particles.velocity = particles.velocity + arc.times(l.real(STEPS_PER_SECOND as f32));
    }
    fate
}

/// The part of the motion that forces act on.
#[inline(always)]
pub(super) fn own_velocity<L: Lanes, const FULL: bool>(context: &Context<'_>, particles: &Particles<L>) -> Triple<L> {
    if FULL && context.run.extras.drift {
        particles.rare.drift
    } else if context.emitter.orbit.is_some() {
        particles.anchor
    } else {
        particles.velocity
    }
}

#[inline(always)]
pub(super) fn set_own_velocity<L: Lanes>(context: &Context<'_>, particles: &mut Particles<L>, velocity: Triple<L>) {
    if context.run.extras.drift {
        particles.rare.drift = velocity;
    } else if context.emitter.orbit.is_some() {
        particles.anchor = velocity;
    } else {
        particles.velocity = velocity;
    }
}

/// Takes the step as if nothing were in the way, by semi-implicit Euler with exponential drag:
///
/// `v′ = (v + a · Δt) · exp(−drag · Δt)`, and then `x′ = x + v′ · Δt`.
///
/// It leaves the [`own_velocity`] in `particles.velocity`, and returns the [`guided_move`].
#[inline(always)]
pub(super) fn fly<L: Lanes, const HAS_FIELDS: bool, const FULL: bool>(
    l: L,
    context: &Context<'_>,
    particles: &mut Particles<L>,
    modifiers: &Modifiers<L>,
    step_fraction: Option<L::Real>,
) -> Option<Triple<L>> {
    let emitter = context.emitter;
    let time = match step_fraction {
        Some(step_fraction) => step_fraction * STEP_SECONDS,
        None => l.real(STEP_SECONDS),
    };
    let damping = match context.damping {
        Some(damping) if step_fraction.is_none() => l.real(damping),
        _ => decay(l, emitter.drag.draw(l, particles.identity, RandomPurpose::Drag) * modifiers.drag * time),
    };
    let pull = acceleration::<L, HAS_FIELDS, FULL>(l, context, particles, modifiers);
    let mut after = (own_velocity::<L, FULL>(context, particles) + pull.times(time)).times(damping);
    if FULL && let Some(seek) = &emitter.seek {
        after = seek::steer(l, seek, particles, modifiers, after, time);
    }
    particles.velocity = Triple::new(after.x + FLUSH - FLUSH, after.y + FLUSH - FLUSH, after.z + FLUSH - FLUSH);
    let time_moved = if FULL && context.run.extras.drift { time * modifiers.speed } else { time };
    particles.position = particles.position + particles.velocity.times(time_moved);

    let arc = guided_move::<L, FULL>(l, context, particles, modifiers)?;
    particles.position = particles.position + arc;
    Some(arc)
}

/// How far this step takes the particles round their orbits and along their paths, if they have any.
#[inline(always)]
fn guided_move<L: Lanes, const FULL: bool>(
    l: L,
    context: &Context<'_>,
    particles: &Particles<L>,
    modifiers: &Modifiers<L>,
) -> Option<Triple<L>> {
    let age = l.count_to_real(particles.age());
    if FULL {
        return Some(modifiers.aim.apply(guided_offset(l, context, particles, age + 1.0)?) - modifiers.off_centre);
    }
    let circles = Circles::new(l, context.emitter.orbit.as_ref()?, particles);
    Some(circles.at(l, age + 1.0) - circles.at(l, age))
}

/// A vector of particles as the walls leave them.
pub(super) struct Stopped<L: Lanes> {
    pub position: Triple<L>,
    pub velocity: Triple<L>,
    pub landed: L::Mask,
    pub is_killed: L::Mask,
}

/// What a step has done to each lane.
pub(super) struct Fate<L: Lanes> {
    pub present: L::Mask,
    /// A particle outside the world dies with no trigger, as it does outside its bounds.
    pub in_world: L::Mask,
    pub landed: L::Mask,
    pub expired: L::Mask,
    pub arrived: L::Mask,
    /// What the bounds are measured from.
    pub origin: Triple<L>,
    /// As in a [`Path`].
    before_floor: L::Real,
}

impl<L: Lanes> Fate<L> {
    /// The fate of particles that have neither landed nor arrived.
    #[inline(always)]
    pub fn new(l: L, present: L::Mask, in_world: L::Mask, expired: L::Mask) -> Self {
        let none = l.mask(false);
        let origin = Triple::splat(l, glam::Vec3::ZERO);
        Self { present, in_world, landed: none, expired, arrived: none, origin, before_floor: l.real(NO_LANDING) }
    }

    /// Makes the particles a step older.
    #[inline(always)]
    pub fn after_step(l: L, particles: &mut Particles<L>, present: L::Mask) -> Self {
        particles.clock = l.wrapping_add(particles.clock, 1);
        Self::new(l, present, l.mask(true), !l.word_less(particles.age(), particles.life()))
    }

    /// The lanes that have not left their bounds.
    #[inline(always)]
    pub fn inside(&self, l: L, context: &Context<'_>, particles: &Particles<L>) -> L::Mask {
        match &context.emitter.bounds {
            Some(bounds) => self.present & self.in_world & contains(l, bounds, particles.position - self.origin),
            None => self.present & self.in_world,
        }
    }

    /// Notes the impacts and the arrivals of particles that have records.
    #[inline(always)]
    pub fn report(&self, l: L, context: &Context<'_>, particles: &Particles<L>, output: &mut Output) {
        let inside = self.inside(l, context, particles);
        let lanes = [l.bits(inside & self.landed), l.bits(inside & self.arrived)];
        if lanes != [0; 2] {
            triggers::note_particle_events(
                lanes,
                &l.spill(particles.rare.record),
                &particles.position.spill(l),
                output,
            );
        }
    }

    /// Fires the triggers, counts the deaths, and returns the lanes that live on.
    #[inline(always)]
    pub fn settle(
        self,
        l: L,
        context: &Context<'_>,
        particles: &Particles<L>,
        from: Triple<L>,
        output: &mut Output,
    ) -> L::Mask {
        let inside = self.inside(l, context, particles);
        let Self { present, landed, expired, arrived, before_floor, .. } = self;
        let alive = inside & !expired;
        if context.run.kind.has_triggers {
            let causes = [inside, inside & landed, inside & expired, inside & arrived];
            triggers::fire(l, context, particles, Path { from, before_floor }, causes, output);
        }
        if context.run.extras.owner {
            triggers::count_out(l, context, particles.owner, present & !alive, output);
        }
        alive
    }
}

/// Stops the lanes that would cross the floor from above, and returns those that hit it rather than lay on it. The last
/// three arguments are from before the step: the y of the position, of the own velocity and of the whole velocity.
///
/// A hit has Newton's restitution, and loses a share of its speed along the floor. While a particle lies on the floor,
/// that speed decays exponentially.
#[inline(always)]
fn collide<L: Lanes>(
    l: L,
    floor: &Floor,
    level: L::Real,
    particles: &mut Particles<L>,
    height: L::Real,
    own_rise: L::Real,
    total_rise: L::Real,
) -> L::Mask {
    let zero = l.real(0.0);
    let touching = !l.less(height, level) & !l.less(level, particles.position.y);
    if l.bits(touching) == 0 {
        return touching;
    }
    let landed = touching & (l.less(level, height) | l.less(total_rise, zero));
    let velocity = particles.velocity;
    let rebound = -velocity.y * floor.bounce.draw(l, particles.identity, RandomPurpose::Bounce);
    let bounces = landed & l.less(l.max(own_rise - velocity.y, zero) * REST_STEPS + REST_SPEED, rebound);
    let sliding = l.real(sliding(floor.friction));
    let grip = l.select(landed, l.real(1.0 - floor.friction), l.select(touching, sliding, l.real(1.0)));
    let rise = l.select(bounces, rebound, l.select(touching, zero, velocity.y));
    particles.velocity = Triple::new(velocity.x * grip, rise, velocity.z * grip);
    particles.position.y = l.select(touching, level, particles.position.y);
    landed
}

#[inline(always)]
fn contains<L: Lanes>(l: L, bounds: &Bounds, at: Triple<L>) -> L::Mask {
    let (min, max) = (Triple::splat(l, bounds.min), Triple::splat(l, bounds.max));
    // Bounds with no depth do not limit z.
    let too_deep = (l.less(at.z, min.z) | l.less(max.z, at.z)) & l.mask(bounds.min.z < bounds.max.z);
    !(l.less(at.x, min.x) | l.less(max.x, at.x) | l.less(at.y, min.y) | l.less(max.y, at.y) | too_deep)
}
