//! What happens where a particle touches a body: each pushes the other.

use glam::Vec2;

use super::rigid::SUB_STEP_SECONDS;
use super::space::{BodySpace, REACH};
use crate::effect::matter::{AREA, MAX_SPEED};
use crate::math::STEP_SECONDS;
use crate::world::Surface;
use crate::world::polygon::nearest_on;

/// Matter feels a body as this much thicker, in pixels, or small balls would sink.
const SKIN: f32 = 1.0;
const MATTER_REACH: f32 = REACH - SKIN;
const MOST_TOUCHES: usize = 4;
const ROUNDS: usize = 3;
/// Baumgarte stabilisation: a point inside a body leaves by this share of its depth in a sub-step.
const EASING: f32 = 0.2;
/// The limit on that, in px/s.
const FASTEST_EASING: f32 = 190.0;
/// Each set particle that a body touches stops this share of the body's mass.
const SET_SHARE: f32 = 0.25;
/// The coefficient of friction between a body and a set particle.
const SET_FRICTION: f32 = 0.4;
/// An ordinary particle weighs a twentieth of one of water.
const PARTICLE_MASS: f32 = AREA / 20.0;
/// An ordinary particle that comes more slowly than this, in px/s, lies on a body and does not hit it.
const IMPACT_SPEED: f32 = 40.0;
/// An ordinary particle's move is tested at no more than this many intervals.
const MOST_SAMPLES: f32 = 32.0;
/// The furthest that an ordinary particle is lifted out of a body in a step, in pixels.
const MOST_LIFTED: f32 = 1.5;

/// The least speed away from a surface that leaves a point outside it after a sub-step, or eases it out.
pub(super) fn least_speed(gap: f32) -> f32 {
    if gap >= 0.0 { -gap / SUB_STEP_SECONDS } else { (-EASING * gap / SUB_STEP_SECONDS).min(FASTEST_EASING) }
}

/// A capsule as one point sees it.
#[derive(Clone, Copy, Default)]
pub(in crate::sim) struct Touch {
    pub gap: f32,
    pub normal: Vec2,
    /// Of the body's surface there.
    pub velocity: Vec2,
    body: usize,
    /// From the body's origin.
    arm: Vec2,
    surface: Surface,
    is_inside: bool,
}

/// A particle of matter in a sub-step.
pub(in crate::sim) struct Grain {
    pub at: Vec2,
    pub velocity: Vec2,
    /// The part of the velocity that came from the nearest body's pressure and drag.
    pub from_body: Vec2,
    pub density: f32,
    pub grip: f32,
    pub is_liquid: bool,
}

/// What a body has done to an ordinary particle.
pub(in crate::sim) struct Rebound {
    pub velocity: Vec2,
    pub is_impact: bool,
    pub is_absorbed: bool,
}

impl BodySpace {
    /// Hands `take` each capsule within [`REACH`] of a point, as if it were thicker by a `skin`.
    #[inline(always)]
    fn each_touch(&self, point: Vec2, skin: f32, mut take: impl FnMut(Touch)) {
        for capsule in self.listed_at(point) {
            let (nearest, is_beside) = nearest_on(capsule.ends, point);
            let offset = point - nearest;
            let reach = capsule.radius + REACH;
            if offset.length_squared() >= reach * reach {
                continue;
            }
            let distance = offset.length();
            let normal = if distance > 0.0 { offset / distance } else { Vec2::Y };
            let rigid = &self.rigids[capsule.body];
            let arm = nearest + normal * capsule.radius - rigid.position;
            take(Touch {
                gap: distance - capsule.radius - skin,
                normal,
                velocity: rigid.velocity_at(arm),
                body: capsule.body,
                arm,
                surface: capsule.surface,
                is_inside: capsule.bounds_a_solid
                    && is_beside
                    && (capsule.ends[1] - capsule.ends[0]).perp_dot(offset) > 0.0,
            });
        }
    }

    /// The nearest capsule. From inside a solid, the way out is through it.
    #[inline]
    fn nearest(&self, point: Vec2, skin: f32) -> Option<Touch> {
        let mut nearest: Option<Touch> = None;
        self.each_touch(point, skin, |touch| {
            if nearest.is_none_or(|nearest| touch.gap < nearest.gap) {
                nearest = Some(touch);
            }
        });
        nearest.map(Touch::turned_outward)
    }

    /// The nearest capsule that matter at a point feels.
    pub fn nearest_to_matter(&self, point: Vec2) -> Option<Touch> {
        self.nearest(point, SKIN)
    }

    /// Keeps a `grain` out of the capsules near it, and returns its new velocity. Each capsule allows a half-plane of
    /// velocities, and the velocity is projected onto each in turn. The bodies get the opposite impulses.
    pub fn stop_grain(&self, grain: Grain) -> Vec2 {
        // An insertion sort keeps the nearest capsules, nearest first.
        let mut touches = [Touch { gap: f32::MAX, ..Touch::default() }; MOST_TOUCHES];
        self.each_touch(grain.at, SKIN, |mut touch| {
            for known in &mut touches {
                if touch.gap < known.gap {
                    std::mem::swap(known, &mut touch);
                }
            }
        });
        let count = if touches[0].is_inside { 1 } else { touches.partition_point(|touch| touch.gap < f32::MAX) };
        touches[0] = touches[0].turned_outward();
        let touches = &touches[..count];

        let mut velocity = grain.velocity;
        let mut changes = [Vec2::ZERO; MOST_TOUCHES];
        changes[0] = grain.from_body;
        for round in 0..ROUNDS.min(count) {
            for (touch, change) in touches.iter().zip(&mut changes) {
                let relative = velocity - touch.velocity;
                let lack = least_speed(touch.gap) - relative.dot(touch.normal);
                if lack > 0.0 {
                    let grip = if round == 0 { grain.grip } else { 0.0 };
                    let added = touch.normal * lack - relative.reject_from_normalized(touch.normal) * grip;
                    velocity += added;
                    *change += added;
                }
            }
        }
        let mass = grain.density * AREA;
        for (touch, change) in touches.iter().zip(changes) {
            let felt_mass = mass * (1.0 - touch.gap / MATTER_REACH).min(1.0);
            self.press(touch, -mass * change, felt_mass, grain.grip);
        }
        if grain.is_liquid
            && let Some(nearest) = touches.first()
        {
            self.rigids[nearest.body].reaction.wet(nearest.normal.y, grain.density);
        }
        velocity.clamp_length_max(MAX_SPEED)
    }

    /// Has a set particle at a `point` push on the nearest body, as a piece of the ground would.
    pub fn stand_against(&self, point: Vec2) {
        let Some(touch) = self.nearest(point, SKIN) else { return };
        let lack = least_speed(touch.gap) + touch.velocity.dot(touch.normal);
        if lack > 0.0 {
            let mass = self.rigids[touch.body].mass * SET_SHARE;
            let rubbing = touch.velocity.reject_from_normalized(touch.normal).clamp_length_max(SET_FRICTION * lack);
            self.press(&touch, -mass * (touch.normal * lack + rubbing), mass, SET_FRICTION);
        }
    }

    /// Gives the touched body an `impulse`, and notes the `mass` that lies against it.
    fn press(&self, touch: &Touch, impulse: Vec2, mass: f32, grip: f32) {
        let lever = touch.arm.perp_dot(touch.normal);
        let inertia = mass * (lever * lever + grip * touch.arm.length_squared());
        self.rigids[touch.body].reaction.add(impulse, touch.arm, mass, inertia);
    }

    /// Turns an ordinary particle's `velocity` aside, if it would take it into a body in this step. The body feels it if
    /// the particle `pushes_back`.
    pub fn rebound(&self, from: Vec2, velocity: Vec2, pushes_back: bool) -> Option<Rebound> {
        let step = velocity * STEP_SECONDS;
        let samples = (step.length() / REACH).ceil().clamp(1.0, MOST_SAMPLES);
        let touch = (0..=samples as u32).find_map(|sample| {
            let travelled = step * (sample as f32 / samples);
            let touch = self.nearest(from + travelled, 0.0)?;
            let gap = touch.gap - travelled.dot(touch.normal);
            let enters_by_next_sample = touch.gap + (step / samples).dot(touch.normal).min(0.0) < 0.0;
            let is_met = enters_by_next_sample && gap + step.dot(touch.normal) < 0.0;
            is_met.then_some(Touch { gap, ..touch })
        })?;
        let Touch { gap, normal, surface, .. } = touch;
        let relative = velocity - touch.velocity;
        let closing = -relative.dot(normal);
        let is_impact = closing > IMPACT_SPEED;
        let clearing = (-gap).min(MOST_LIFTED) / STEP_SECONDS - touch.velocity.dot(normal);
        // An impact has Newton's restitution along the normal, and loses a share of its speed along the surface.
        let leaving = if is_impact { closing * surface.bounce } else { (-closing).max(0.0) };
        let kept = if is_impact { 1.0 - surface.friction } else { 1.0 };
        let after = touch.velocity + normal * leaving.max(clearing) + relative.reject_from_normalized(normal) * kept;
        if pushes_back {
            self.press(&touch, (velocity - after).clamp_length_max(MAX_SPEED) * PARTICLE_MASS, PARTICLE_MASS, 0.0);
        }
        Some(Rebound { velocity: after, is_impact, is_absorbed: surface.absorb })
    }
}

impl Touch {
    fn turned_outward(self) -> Self {
        if self.is_inside {
            Self { gap: -self.gap.abs() - self.surface.thickness, normal: -self.normal, ..self }
        } else {
            self
        }
    }
}
