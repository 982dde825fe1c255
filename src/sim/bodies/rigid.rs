//! One body during a step. Lengths are in pixels, times in seconds and angles in radians.

use std::ops::Range;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;

use glam::Vec2;

use crate::effect::matter::{GRAVITY, MAX_SPEED};
use crate::math::STEP_SECONDS;
use crate::math::approx::smoothstep;
use crate::math::lanes::Scalar;
use crate::sim::command::Hold;
use crate::sim::lattice::SPACING;
use crate::sim::limits::SUB_STEPS;
use crate::sim::plan::Body;
use crate::world::Motion;
use crate::world::body::{BodyPose, turn_of};

pub(super) const SUB_STEP_SECONDS: f32 = STEP_SECONDS / SUB_STEPS as f32;
/// A body that touches something and is slower than this keeps its velocity and does not move, or stacks would creep.
const RESTING_SPEED: f32 = 3.0;
/// The hand closes this share of the distance in a second, at up to these speeds of the origin and of the rim.
const HAND_RATE: f32 = 20.0;
const HAND_SPEED: f32 = 1150.0;
const HAND_RIM_SPEED: f32 = 600.0;
/// What is carried goes the rest of the way at once from this near.
const ARRIVING: f32 = 0.2;
/// The hand and a motor can lift so many times the weight of the body, and of a disc of water of its extent.
const STRENGTH: f32 = 5.0;
/// Liquid at rest holds a body with the weight of a coat of itself this deep, in pixels.
const CRYSTAL_DEPTH: f32 = 4.5;
/// The shares of its width that liquid covers, on both sides, between which a body comes to count as under.
const UNDER: [f32; 2] = [0.3, 0.7];
/// It is free at this speed; and is pushed less if its density differs from the liquid's by less than that.
const FREED_SPEED: f32 = 120.0;
const LEAST_DIFFERENCE: f32 = 0.08;
/// An angle is kept within ten turns, where a float still holds it finely.
const WIDEST_ANGLE: f32 = 3600.0;
/// Sums of impulses are whole numbers of this.
const IMPULSE_UNIT: f32 = 1.0 / 1024.0;

/// What particles have done to a body. Relaxed: sums of whole numbers do not depend on order, and the end of a phase
/// publishes them.
#[derive(Default)]
#[repr(align(64))]
pub(super) struct Reaction {
    /// The impulse's x and y, its moment, and the mass and the inertia of the matter that lies against the body.
    sums: [AtomicI64; 5],
    /// The width that liquid covers from above and from below, and the sum of its density over both.
    wetting: [AtomicI64; 3],
}

impl Reaction {
    pub fn add(&self, impulse: Vec2, arm: Vec2, mass: f32, inertia: f32) {
        for (sum, value) in self.sums.iter().zip([impulse.x, impulse.y, arm.perp_dot(impulse), mass, inertia]) {
            sum.fetch_add((value / IMPULSE_UNIT) as i64, Relaxed);
        }
    }

    /// A particle of liquid of this `density` lies where the body's surface faces so far up.
    pub fn wet(&self, rise: f32, density: f32) {
        let width = rise.abs() * SPACING;
        self.wetting[usize::from(rise < 0.0)].fetch_add((width / IMPULSE_UNIT) as i64, Relaxed);
        self.wetting[2].fetch_add((width * density / IMPULSE_UNIT) as i64, Relaxed);
    }
}

fn take<const N: usize>(sums: &mut [AtomicI64; N]) -> [f32; N] {
    sums.each_mut().map(|sum| std::mem::take(sum.get_mut()) as f32 * IMPULSE_UNIT)
}

/// The velocities that a motor or the hand wants, and the most that it can do about them in a sub-step.
#[derive(Clone, Copy)]
struct Drive {
    velocity: Vec2,
    spin: f32,
    most_impulse: f32,
}

/// A free ball, or a free polygon.
#[derive(Clone, Copy)]
struct Solid {
    perimeter: f32,
    density: f32,
}

#[derive(Default)]
pub(super) struct Rigid {
    solid: Option<Solid>,
    pub position: Vec2,
    /// The cosine and the sine of its angle.
    pub turn: Vec2,
    pub velocity: Vec2,
    pub spin: f32,
    /// Zero where nothing can move it that way.
    pub inverse_mass: f32,
    pub inverse_inertia: f32,
    pub mass: f32,
    inertia: f32,
    pub extent: f32,
    centre: Vec2,
    /// In degrees: at the start of the step, and since.
    angle: f32,
    turned: f32,
    /// Gravity and fields.
    acceleration: Vec2,
    drive: Option<Drive>,
    /// The impulse and the moment that the drive has given in this sub-step.
    driven: (Vec2, f32),
    /// Its places among all limbs, and among the walls that are near bodies, if there was room for those.
    pub limbs: Range<usize>,
    pub walls: Option<Range<usize>>,
    /// No point of its limbs' axes goes further in this sub-step, unless it is struck.
    pub greatest_travel: f32,
    /// How far those axes reach. A ball's spin moves none of that.
    axis_extent: f32,
    pub is_touching: bool,
    /// Its next move would take it into a fixed wall, whatever its contacts could do.
    pub is_blocked: bool,
    pub reaction: Reaction,
}

impl Rigid {
    /// It has no limbs yet. A `hold` must be its own.
    pub fn new(Body { shape, pose, .. }: &Body, acceleration: Vec2, hold: Option<&Hold>) -> Self {
        let motion = shape.motion();
        let is_solid = motion == Motion::Free && (shape.is_solid_polygon() || shape.limbs.len() == 1);
        let mut rigid = Self {
            solid: is_solid.then(|| Solid { perimeter: shape.perimeter, density: shape.mounting().density }),
            position: pose.position,
            turn: pose.turn(),
            velocity: if matches!(motion, Motion::Free) { pose.velocity } else { Vec2::ZERO },
            spin: if motion == Motion::Fixed { 0.0 } else { pose.spin.to_radians() },
            inverse_mass: if motion == Motion::Free { 1.0 / shape.mass } else { 0.0 },
            inverse_inertia: if motion == Motion::Fixed { 0.0 } else { 1.0 / shape.inertia },
            mass: shape.mass,
            inertia: shape.inertia,
            extent: shape.extent,
            centre: shape.centre,
            angle: pose.angle,
            acceleration,
            walls: Some(0..0),
            axis_extent: shape.extent - shape.limbs[0].radius,
            ..Self::default()
        };
        // A file can give it any spin, and the search for contacts grows with its speed.
        rigid.cap_speed();
        let lifted = shape.mass + std::f32::consts::PI * shape.extent * shape.extent;
        let most_impulse = STRENGTH * GRAVITY * lifted * SUB_STEP_SECONDS;
        match (motion, hold.map(|hold| rigid.velocities_towards(hold))) {
            (Motion::Fixed, Some((velocity, spin))) => {
                rigid.velocity = velocity;
                rigid.spin = spin;
            }
            (Motion::Free, Some((velocity, spin))) => rigid.drive = Some(Drive { velocity, spin, most_impulse }),
            (Motion::Motor, _) => {
                let spin = shape.mounting().speed.to_radians();
                rigid.drive = Some(Drive { velocity: Vec2::ZERO, spin, most_impulse });
            }
            _ => {}
        }
        rigid
    }

    fn velocities_towards(&self, hold: &Hold) -> (Vec2, f32) {
        let most_spin = HAND_RIM_SPEED / self.extent;
        let velocity = ((hold.position - self.position) * HAND_RATE).clamp_length_max(HAND_SPEED);
        (velocity, ((hold.angle - self.angle).to_radians() * HAND_RATE).clamp(-most_spin, most_spin))
    }

    /// Only the hand moves it.
    pub fn is_carried(&self) -> bool {
        self.inverse_inertia == 0.0
    }

    #[inline]
    pub fn velocity_at(&self, arm: Vec2) -> Vec2 {
        self.velocity + arm.perp() * self.spin
    }

    /// No point of it is faster.
    fn greatest_speed(&self) -> f32 {
        self.velocity.length() + self.spin.abs() * self.extent
    }

    /// How fast a unit impulse along a `direction` makes the point at an `arm` go that way.
    #[inline]
    pub fn mobility(&self, arm: Vec2, direction: Vec2) -> f32 {
        let lever = arm.perp_dot(direction);
        self.inverse_mass + self.inverse_inertia * lever * lever
    }

    #[inline]
    pub fn push(&mut self, impulse: Vec2, arm: Vec2) {
        self.velocity += impulse * self.inverse_mass;
        self.spin += arm.perp_dot(impulse) * self.inverse_inertia;
    }

    /// Gets ready for a sub-step's contacts.
    pub fn begin_contacts(&mut self) {
        self.driven = (Vec2::ZERO, 0.0);
        self.greatest_travel = (self.velocity.length() + self.spin.abs() * self.axis_extent) * SUB_STEP_SECONDS;
        self.is_touching = false;
        self.is_blocked = false;
    }

    /// One round of its motor's or the hand's work.
    pub fn follow_drive(&mut self) {
        let Some(Drive { velocity, spin, most_impulse }) = self.drive else { return };
        let most_moment = most_impulse * self.extent;
        let impulse = (self.driven.0 + (velocity - self.velocity) * self.mass).clamp_length_max(most_impulse);
        let moment = (self.driven.1 + (spin - self.spin) * self.inertia).clamp(-most_moment, most_moment);
        self.velocity += (impulse - self.driven.0) * self.inverse_mass;
        self.spin += (moment - self.driven.1) * self.inverse_inertia;
        self.driven = (impulse, moment);
    }

    /// Any faster, and matter could pass through it.
    pub fn cap_speed(&mut self) {
        let most_spin = MAX_SPEED / self.extent;
        self.velocity = self.velocity.clamp_length_max(MAX_SPEED);
        self.spin = self.spin.clamp(-most_spin, most_spin);
    }

    /// Takes a sub-step, at the velocity that matter has just seen.
    pub fn advance(&mut self) {
        let may_rest = self.is_touching && self.inverse_mass > 0.0 && self.drive.is_none();
        if !(may_rest && self.greatest_speed() < RESTING_SPEED) {
            self.position += self.velocity * SUB_STEP_SECONDS;
            self.turned += self.spin.to_degrees() * SUB_STEP_SECONDS;
            self.turn = turn_of(self.angle + self.turned);
        }
    }

    /// Adds what particles have done to it, and its weight over so many `seconds`.
    pub fn react(&mut self, seconds: f32) {
        let [x, y, moment, matter_mass, matter_inertia] = take(&mut self.reaction.sums);
        let weight = (self.acceleration * self.mass + Vec2::Y * self.freeing_force()) * seconds;
        // A body that is lighter than the matter against it would overshoot, further each time.
        if self.inverse_mass > 0.0 {
            self.velocity += (Vec2::new(x, y) + weight) / self.mass.max(matter_mass);
        }
        if self.inverse_inertia > 0.0 {
            self.spin += (moment + self.turn.rotate(self.centre).perp_dot(weight)) / self.inertia.max(matter_inertia);
        }
        self.cap_speed();
    }

    /// Liquid at rest is a weak crystal, which would hold a small body at any depth. So one that is wholly under, and slow,
    /// is pushed the way that it should go, about as hard as the crystal holds it.
    fn freeing_force(&mut self) -> f32 {
        let [above, below, density_sum] = take(&mut self.reaction.wetting);
        let Some(Solid { perimeter, density }) = self.solid.filter(|_| above.min(below) > 0.0) else { return 0.0 };
        let mean_width = perimeter / std::f32::consts::PI;
        let is_under = smoothstep(Scalar, UNDER[0], UNDER[1], above.min(below) / mean_width);
        let is_slow = 1.0 - smoothstep(Scalar, 0.0, FREED_SPEED, self.velocity.length());
        let liquid_density = density_sum / (above + below);
        let direction = ((liquid_density - density) / LEAST_DIFFERENCE).clamp(-1.0, 1.0);
        CRYSTAL_DEPTH * perimeter * liquid_density * GRAVITY * direction * is_under * is_slow
    }

    /// At the end of the step.
    pub fn pose(&self, hold: Option<&Hold>) -> BodyPose {
        let angle = self.angle + self.turned;
        if let Some(hold) = hold.filter(|_| self.is_carried())
            && self.position.distance(hold.position) + (angle - hold.angle).abs().to_radians() * self.extent < ARRIVING
        {
            return BodyPose { position: hold.position, angle: hold.angle, ..BodyPose::default() };
        }
        // Adding zero leaves no negative one, which a saved world would not keep.
        BodyPose {
            position: self.position + 0.0,
            angle: if hold.is_some() { angle } else { angle % WIDEST_ANGLE } + 0.0,
            spin: self.spin.to_degrees() + 0.0,
            velocity: self.velocity + 0.0,
        }
    }
}
