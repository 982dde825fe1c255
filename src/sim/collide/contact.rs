//! What walls do to one particle in one step.

use glam::{DVec2, Vec2};

use super::grid::WallGrid;
use super::segment::{Hit, SKIN};
use crate::math::STEP_SECONDS;

/// A bounce slower than this, plus two steps of falling, is over.
pub(crate) const REST_SPEED: f32 = 6.0;
/// What has not found its way by then stays where it has got to.
const MOST_CONTACTS: usize = 6;
const MOST_SLIDES: usize = 3;
/// Pixels a step at which a particle leaves a wall that was drawn over it. It gains no speed from that.
const EASING: f64 = 0.25;

/// A step as it would be without walls.
pub(crate) struct Move {
    pub from: Vec2,
    pub to: Vec2,
    pub velocity: Vec2,
    /// What this step's forces added to the velocity.
    pub gain: Vec2,
    /// Sliding along a wall must not take it below this.
    pub floor: f32,
    pub dies: bool,
}

pub(crate) struct Contact {
    pub to: Vec2,
    pub velocity: Vec2,
    /// It hit a wall, rather than lay on one.
    pub is_impact: bool,
    pub is_fatal: bool,
}

impl WallGrid {
    /// `None` if the move meets no wall.
    #[inline(always)]
    pub fn collide(&self, moved: &Move) -> Option<Contact> {
        let (mut at, mut velocity) = (moved.from.as_dvec2(), moved.velocity.as_dvec2());
        let wanted = moved.to.as_dvec2() - at;
        let (mut step, mut next) = (wanted, Some(self.first_hit(at, wanted)?));
        let (mut is_impact, mut is_fatal, mut last_normal) = (false, false, None::<DVec2>);
        for _ in 0..MOST_CONTACTS {
            let Some((hit, segment)) = next else {
                at += step;
                break;
            };
            let (surface, normal) = (segment.surface, hit.normal);
            at += step * hit.time;
            let (approach, pressing) =
                ((-velocity.dot(normal)).max(0.0), (-moved.gain.as_dvec2().dot(normal)).max(0.0));
            let lands = (hit.time > 0.0 && last_normal.is_none()) || approach - pressing > f64::from(REST_SPEED);
            is_fatal = moved.dies || surface.absorb;
            is_impact |= lands || is_fatal;

            let (friction, rebound) = (f64::from(surface.friction), approach * f64::from(surface.bounce));
            let along = velocity + normal * approach;
            let speed = along.length();
            let grip = if lands {
                1.0 - friction
            } else {
                // Friction that grows with the load lets a particle come to rest on a slope.
                segment.sliding * (1.0 - friction * approach / speed.max(1e-9)).max(0.0)
            };
            let bounces = lands && rebound > 2.0 * pressing + f64::from(REST_SPEED);
            velocity = along * grip + normal * if bounces { rebound } else { 0.0 };
            // As on a floor, the step of an impact ends at the surface, where its splash is to start.
            if is_fatal || bounces || (lands && approach > speed) {
                // Wedged, it would gain speed at every step and rattle for ever without moving.
                let is_blocked = |(next, _): (Hit, _)| next.time == 0.0;
                if bounces
                    && hit.time == 0.0
                    && self.first_hit(at, velocity * f64::from(STEP_SECONDS)).is_some_and(is_blocked)
                {
                    velocity = DVec2::ZERO;
                }
                break;
            }

            step = (step - normal * step.dot(normal)) * ((1.0 - hit.time) * grip);
            // Turned back, or into the wall before: it is in a corner.
            if last_normal.replace(normal).is_some_and(|last| step.dot(wanted) <= 0.0 || step.dot(last) < -1e-6) {
                velocity = DVec2::ZERO;
                break;
            }
            if hit.depth > SKIN / 2.0 {
                step += normal * hit.depth.min(EASING);
            }
            let room = at.y - f64::from(moved.floor);
            if step.y < 0.0 && -step.y > room {
                step *= room.max(0.0) / -step.y;
            }
            next = self.first_hit(at, step);
        }
        let to = at.as_vec2();
        Some(Contact { to: to.with_y(to.y.max(moved.floor)), velocity: velocity.as_vec2(), is_impact, is_fatal })
    }

    /// Moves a particle of matter, which never bounces. `grip` is the share of its sliding that a contact takes.
    pub fn slide(&self, from: Vec2, step: Vec2, velocity: &mut Vec2, grip: f32) -> Vec2 {
        let (mut at, mut step) = (from.as_dvec2(), step.as_dvec2());
        for _ in 0..MOST_SLIDES {
            let Some((Hit { time, normal, .. }, _)) = self.first_hit(at, step) else { return (at + step).as_vec2() };
            at += step * time;
            step = (step - normal * step.dot(normal)) * ((1.0 - time) * f64::from(1.0 - grip));
            *velocity = (*velocity - normal.as_vec2() * velocity.dot(normal.as_vec2()).min(0.0)) * (1.0 - grip);
        }
        // It is in a corner.
        *velocity = Vec2::ZERO;
        at.as_vec2()
    }

    /// The share of a move that comes before any wall.
    pub fn free_share(&self, from: Vec2, step: Vec2) -> f32 {
        self.first_hit(from.as_dvec2(), step.as_dvec2()).map_or(1.0, |(hit, _)| hit.time as f32)
    }
}
