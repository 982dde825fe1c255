//! One step of a vector of particles: velocity, then position, then walls and the floor, then fate.

use super::context::Context;
use super::forces::{Circles, acceleration};
use super::particles::Particles;
use super::{triggers, walls};
use crate::effect::parts::{Bounds, Floor};
use crate::math::approx::decay;
use crate::math::lanes::Lanes;
use crate::math::random::Draw;
use crate::math::triple::Triple;
use crate::math::{STEP_SECONDS, STEPS_PER_SECOND};
use crate::sim::plan::Output;
use crate::world::contact::REST_SPEED;
use crate::world::segment::sliding;

/// Adding and subtracting this stops drag from ever reaching the slow subnormal numbers.
const FLUSH: f32 = 1e-10;

/// Moves the `present` lanes and returns those that live on. Newborns move for `part` of the step.
#[inline(always)]
pub(super) fn advance<L: Lanes, const IN_WORLD: bool>(
    l: L,
    context: &Context<'_>,
    particles: &mut Particles<L>,
    present: L::Mask,
    part: Option<L::Real>,
    output: &mut Output,
) -> L::Mask {
    let emitter = context.emitter;
    let (from, old_velocity) = (particles.position, particles.velocity);
    let time = match part {
        Some(part) => part * STEP_SECONDS,
        None => l.real(STEP_SECONDS),
    };
    let damping = match context.damping {
        Some(damping) if part.is_none() => l.real(damping),
        _ => decay(l, emitter.drag.draw(l, particles.identity, Draw::Drag) * time),
    };

    let before = if emitter.orbit.is_some() { particles.anchor } else { particles.velocity };
    let after = (before + acceleration::<L, IN_WORLD>(l, context, particles).times(time)).times(damping);
    particles.velocity = Triple::new(after.x + FLUSH - FLUSH, after.y + FLUSH - FLUSH, after.z + FLUSH - FLUSH);
    particles.position = from + particles.velocity.times(time);

    let mut swing = None;
    if let Some(orbit) = &emitter.orbit {
        let (circles, age) = (Circles::new(l, orbit, particles), l.count_to_real(particles.age()));
        let arc = circles.at(l, age + 1.0) - circles.at(l, age);
        particles.position = particles.position + arc;
        swing = Some(arc.times(l.real(STEPS_PER_SECOND as f32)));
    }

    particles.clock = l.wrapping_add(particles.clock, 1);
    let mut expired = !l.word_less(particles.age(), particles.life());
    let mut landed = l.mask(false);
    if IN_WORLD && let Some(grid) = context.walls {
        let (hit, killed) = walls::collide(l, grid, emitter, particles, present, from, before);
        (landed, expired) = (hit, expired | killed);
    }
    if let Some(floor) = &emitter.floor {
        let hit = collide(l, floor, particles, from.y, before.y, old_velocity.y);
        (landed, expired) = (landed | hit, expired | (hit & l.mask(floor.kill)));
    }
    if let Some(swing) = swing {
        // The velocity column holds the whole motion, since the shaders extend it between steps.
        particles.anchor = particles.velocity;
        particles.velocity = particles.velocity + swing;
    }

    Fate { present, in_world: l.mask(true), landed, expired }.settle(l, context, particles, from, output)
}

/// What a step has done to each lane.
pub(super) struct Fate<L: Lanes> {
    pub present: L::Mask,
    /// What is outside dies with no trigger, as it does outside its bounds.
    pub in_world: L::Mask,
    pub landed: L::Mask,
    pub expired: L::Mask,
}

impl<L: Lanes> Fate<L> {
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
        let Self { present, in_world, landed, expired } = self;
        let inside = match &context.emitter.bounds {
            Some(bounds) => present & in_world & contains(l, bounds, particles.position),
            None => present & in_world,
        };
        let alive = inside & !expired;
        if context.run.kind.has_triggers {
            triggers::fire(l, context, particles, from, [inside, inside & landed, inside & expired], output);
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
