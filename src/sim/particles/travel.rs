//! One step of a vector of particles: velocity, then position, then walls and the floor, then fate.

use super::context::Context;
use super::forces::{Circles, Modifiers, acceleration};
use super::vector::Particles;
use super::{seek, triggers, walls};
use crate::effect::parts::{Bounds, Floor};
use crate::math::approx::decay;
use crate::math::lanes::Lanes;
use crate::math::random::Draw;
use crate::math::triple::Triple;
use crate::math::{STEP_SECONDS, STEPS_PER_SECOND};
use crate::sim::collide::contact::REST_SPEED;
use crate::sim::collide::segment::sliding;
use crate::sim::plan::Output;

/// Adding and subtracting this stops drag from ever reaching the slow subnormal numbers.
const FLUSH: f32 = 1e-10;

/// [`travel`] in a run with only the common features. Returns the lanes that live on.
#[inline(always)]
pub(super) fn advance<L: Lanes, const IN_WORLD: bool>(
    l: L,
    context: &Context<'_>,
    particles: &mut Particles<L>,
    present: L::Mask,
    part: Option<L::Real>,
    output: &mut Output,
) -> L::Mask {
    let from = particles.position;
    travel::<L, IN_WORLD, false>(l, context, particles, present, part).settle(l, context, particles, from, output)
}

/// Moves the `present` lanes. Newborns move for `part` of the step.
#[inline(always)]
pub(super) fn travel<L: Lanes, const IN_WORLD: bool, const FULL: bool>(
    l: L,
    context: &Context<'_>,
    particles: &mut Particles<L>,
    present: L::Mask,
    part: Option<L::Real>,
) -> Fate<L> {
    let (emitter, has_drift) = (context.emitter, FULL && context.run.extras.drift);
    let (from, old_velocity) = (particles.position, particles.velocity);
    if FULL && emitter.beam.is_some() {
        particles.velocity = Triple::splat(l, glam::Vec3::ZERO);
        return Fate::after_step(l, particles, present);
    }
    let time = match part {
        Some(part) => part * STEP_SECONDS,
        None => l.real(STEP_SECONDS),
    };
    let mut modifiers = Modifiers::new::<FULL>(l, context, particles);
    if FULL && let Some(orbit) = &emitter.orbit {
        let age = l.count_to_real(particles.age());
        modifiers.off_centre = modifiers.aim.apply(Circles::new(l, orbit, particles).at(l, age));
    }
    let damping = match context.damping {
        Some(damping) if part.is_none() => l.real(damping),
        _ => decay(l, emitter.drag.draw(l, particles.identity, Draw::Drag) * modifiers.drag * time),
    };

    let before = match emitter.orbit {
        _ if has_drift => particles.rare.drift,
        Some(_) => particles.anchor,
        None => particles.velocity,
    };
    let pull = acceleration::<L, IN_WORLD, FULL>(l, context, particles, &modifiers);
    let mut after = (before + pull.times(time)).times(damping);
    if FULL && let Some(seek) = &emitter.seek {
        after = seek::steer(l, seek, particles, &modifiers, after, time);
    }
    particles.velocity = Triple::new(after.x + FLUSH - FLUSH, after.y + FLUSH - FLUSH, after.z + FLUSH - FLUSH);
    particles.position = from + particles.velocity.times(if has_drift { time * modifiers.speed } else { time });

    let mut swing = None;
    if let Some(orbit) = &emitter.orbit {
        let (circles, age) = (Circles::new(l, orbit, particles), l.count_to_real(particles.age()));
        let next = circles.at(l, age + 1.0);
        let arc = if FULL { modifiers.aim.apply(next) - modifiers.off_centre } else { next - circles.at(l, age) };
        particles.position = particles.position + arc;
        swing = Some(arc.times(l.real(STEPS_PER_SECOND as f32)));
    }

    let mut fate = Fate::after_step(l, particles, present);
    if IN_WORLD && let Some(grid) = context.walls {
        let (hit, killed) = walls::collide(l, grid, emitter, particles, present, from, before);
        (fate.landed, fate.expired) = (hit, fate.expired | killed);
    }
    if let Some(floor) = &emitter.floor {
        let hit = collide(l, floor, particles, from.y, before.y, old_velocity.y);
        (fate.landed, fate.expired) = (fate.landed | hit, fate.expired | (hit & l.mask(floor.kill)));
    }
    if FULL && let Some(seek) = &emitter.seek {
        fate.arrived = seek::arrive(l, seek, particles, &modifiers, from);
        fate.expired = fate.expired | fate.arrived;
    }

    // The velocity column holds the whole motion, since the shaders extend it between steps.
    if swing.is_some() && (!FULL || context.run.anchor_drifts) {
        particles.anchor = particles.velocity;
    }
    if has_drift {
        (particles.rare.drift, particles.velocity) = (particles.velocity, particles.velocity.times(modifiers.speed));
    }
    if let Some(swing) = swing {
        particles.velocity = particles.velocity + swing;
    }
    fate
}

/// What a step has done to each lane.
pub(super) struct Fate<L: Lanes> {
    pub present: L::Mask,
    /// What is outside dies with no trigger, as it does outside its bounds.
    pub in_world: L::Mask,
    pub landed: L::Mask,
    pub expired: L::Mask,
    pub arrived: L::Mask,
}

impl<L: Lanes> Fate<L> {
    /// Makes the particles a step older.
    #[inline(always)]
    pub fn after_step(l: L, particles: &mut Particles<L>, present: L::Mask) -> Self {
        particles.clock = l.wrapping_add(particles.clock, 1);
        let (expired, none) = (!l.word_less(particles.age(), particles.life()), l.mask(false));
        Self { present, in_world: l.mask(true), landed: none, expired, arrived: none }
    }

    /// The lanes that have not left their bounds.
    #[inline(always)]
    pub fn inside(&self, l: L, context: &Context<'_>, particles: &Particles<L>) -> L::Mask {
        match &context.emitter.bounds {
            Some(bounds) => self.present & self.in_world & contains(l, bounds, particles.position),
            None => self.present & self.in_world,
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
        let Self { present, landed, expired, arrived, .. } = self;
        let alive = inside & !expired;
        if context.run.kind.has_triggers {
            let causes = [inside, inside & landed, inside & expired, inside & arrived];
            triggers::fire(l, context, particles, from, causes, output);
        }
        if context.run.extras.owner {
            triggers::count_out(l, context, particles.owner, present & !alive, output);
        }
        alive
    }
}

/// Stops the lanes that would cross the floor from above, and returns those that hit it rather
/// than lay on it. The last three arguments are from before the step.
#[inline(always)]
fn collide<L: Lanes>(
    l: L,
    floor: &Floor,
    particles: &mut Particles<L>,
    height: L::Real,
    own_rise: L::Real,
    total_rise: L::Real,
) -> L::Mask {
    let (level, zero) = (l.real(floor.y), l.real(0.0));
    let touching = !l.less(height, level) & !l.less(level, particles.position.y);
    if l.bits(touching) == 0 {
        return touching;
    }
    let landed = touching & (l.less(level, height) | l.less(total_rise, zero));
    let velocity = particles.velocity;
    let rebound = -velocity.y * floor.bounce.draw(l, particles.identity, Draw::Bounce);
    let bounces = landed & l.less(l.max(own_rise - velocity.y, zero) * 2.0 + REST_SPEED, rebound);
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
    let too_deep = (l.less(at.z, min.z) | l.less(max.z, at.z)) & l.mask(bounds.min.z < bounds.max.z);
    !(l.less(at.x, min.x) | l.less(max.x, at.x) | l.less(at.y, min.y) | l.less(max.y, at.y) | too_deep)
}
