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
/// The hand is a proportional controller. It asks for a speed of this many times the remaining distance, per second.
const HAND_RATE: f32 = 20.0;
/// The fastest that the hand moves a body's origin.
const HAND_SPEED: f32 = 1150.0;
/// The fastest that the hand moves a body's rim by turning it.
const HAND_RIM_SPEED: f32 = 600.0;
/// Carried walls that are this near to the hand's pose jump the rest of the way.
const SNAP_DISTANCE: f32 = 0.2;
/// The hand and a motor can lift this many times the weight of the body plus that of a disc of water as wide as the body.
const STRENGTH: f32 = 5.0;
/// Liquid at rest holds a body in place with about the weight of a layer of liquid this deep around it, in pixels.
const CRYSTAL_DEPTH: f32 = 4.5;
/// A body goes from not submerged to submerged as the share of its width with liquid above and below crosses this range.
const SUBMERGED_RANGE: [f32; 2] = [0.3, 0.7];
/// From this speed on, the liquid no longer holds a body.
const FREED_SPEED: f32 = 120.0;
/// The force that frees a body fades out as its density comes nearer than this to the liquid's.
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

    /// Notes a particle of liquid on the body. `rise` is the y of the surface's normal there.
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
pub(super) struct RigidBody {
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
    /// At the start of the step, in degrees.
    angle: f32,
    /// Since the start of the step, in degrees.
    turned: f32,
    /// Gravity and fields.
    acceleration: Vec2,
    drive: Option<Drive>,
    /// What the drive has given in this sub-step.
    drive_impulse: Vec2,
    drive_moment: f32,
    /// Its range in the list of all capsules.
    pub capsules: Range<usize>,
    /// Its range in the list of walls near bodies. `None` if its walls did not fit there.
    pub walls: Option<Range<usize>>,
    /// No point of its capsules' axes goes further in this sub-step, unless it is struck.
    pub greatest_travel: f32,
    /// How far its capsules' axes reach from its origin. It is zero for a ball, whose spin moves no axis.
    axis_extent: f32,
    pub is_touching: bool,
    /// Its next move would take it into a fixed wall, whatever its contacts could do.
    pub is_blocked: bool,
    pub reaction: Reaction,
}

impl RigidBody {
    /// The result has no capsules yet. Pass a `hold` only if the hand holds this body.
    pub fn new(Body { shape, pose, .. }: &Body, acceleration: Vec2, hold: Option<&Hold>) -> Self {
        let motion = shape.motion();
        let is_solid = motion == Motion::Free && (shape.is_solid_polygon() || shape.capsules.len() == 1);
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
            axis_extent: shape.extent - shape.capsules[0].radius,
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

    /// Whether it is a fixed wall that the hand carries, which nothing else can move.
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

    /// The inverse of the effective mass of the point at an `arm`, along a `direction`: `1/m + (arm × direction)² / I`.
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
        self.drive_impulse = Vec2::ZERO;
        self.drive_moment = 0.0;
        self.greatest_travel = (self.velocity.length() + self.spin.abs() * self.axis_extent) * SUB_STEP_SECONDS;
        self.is_touching = false;
        self.is_blocked = false;
    }

    /// One iteration of the constraint of its motor or of the hand. The accumulated impulse is clamped to the drive's
    /// strength.
    pub fn follow_drive(&mut self) {
        let Some(Drive { velocity, spin, most_impulse }) = self.drive else { return };
        let most_moment = most_impulse * self.extent;
        let impulse = (self.drive_impulse + (velocity - self.velocity) * self.mass).clamp_length_max(most_impulse);
        let moment = (self.drive_moment + (spin - self.spin) * self.inertia).clamp(-most_moment, most_moment);
        self.velocity += (impulse - self.drive_impulse) * self.inverse_mass;
        self.spin += (moment - self.drive_moment) * self.inverse_inertia;
        self.drive_impulse = impulse;
        self.drive_moment = moment;
    }

    /// Matter could pass through a faster body.
    pub fn cap_speed(&mut self) {
        let most_spin = MAX_SPEED / self.extent;
        self.velocity = self.velocity.clamp_length_max(MAX_SPEED);
        self.spin = self.spin.clamp(-most_spin, most_spin);
    }

    /// Takes a sub-step, at the velocity that matter has just seen.
    pub fn advance(&mut self) {
        let may_rest = self.is_touching && self.inverse_mass > 0.0 && self.drive.is_none();
        let is_resting = may_rest && self.greatest_speed() < RESTING_SPEED;
        if !is_resting {
            self.position += self.velocity * SUB_STEP_SECONDS;
            self.turned += self.spin.to_degrees() * SUB_STEP_SECONDS;
            self.turn = turn_of(self.angle + self.turned);
        }
    }

    /// Applies the impulses that particles have given it, and its weight over a time of `seconds`.
    pub fn react(&mut self, seconds: f32) {
        let [x, y, moment, matter_mass, matter_inertia] = take(&mut self.reaction.sums);
        let weight = (self.acceleration * self.mass + Vec2::Y * self.freeing_force()) * seconds;
        // A body that is lighter than the matter against it would overshoot, further each time. So the greater mass is
        // used.
        if self.inverse_mass > 0.0 {
            self.velocity += (Vec2::new(x, y) + weight) / self.mass.max(matter_mass);
        }
        if self.inverse_inertia > 0.0 {
            self.spin += (moment + self.turn.rotate(self.centre).perp_dot(weight)) / self.inertia.max(matter_inertia);
        }
        self.cap_speed();
    }

    /// Extra buoyancy. Liquid at rest is a weak crystal, which would hold a small body at any depth. So a body that is
    /// submerged and slow is pushed up or down, as its density says, about as hard as the crystal holds it.
    fn freeing_force(&mut self) -> f32 {
        let [above, below, density_sum] = take(&mut self.reaction.wetting);
        let Some(Solid { perimeter, density }) = self.solid else { return 0.0 };
        let is_wet_on_both_sides = above.min(below) > 0.0;
        if !is_wet_on_both_sides {
            return 0.0;
        }
        // Cauchy's formula for a convex shape.
        let mean_width = perimeter / std::f32::consts::PI;
        let submerged = smoothstep(Scalar, SUBMERGED_RANGE[0], SUBMERGED_RANGE[1], above.min(below) / mean_width);
        let slowness = 1.0 - smoothstep(Scalar, 0.0, FREED_SPEED, self.velocity.length());
        let liquid_density = density_sum / (above + below);
        let direction = ((liquid_density - density) / LEAST_DIFFERENCE).clamp(-1.0, 1.0);
        CRYSTAL_DEPTH * perimeter * liquid_density * GRAVITY * direction * submerged * slowness
    }

    /// At the end of the step.
    pub fn pose(&self, hold: Option<&Hold>) -> BodyPose {
        let angle = self.angle + self.turned;
        if let Some(hold) = hold
            && self.is_carried()
        {
            let rim_distance = (angle - hold.angle).abs().to_radians() * self.extent;
            if self.position.distance(hold.position) + rim_distance < SNAP_DISTANCE {
                return BodyPose { position: hold.position, angle: hold.angle, ..BodyPose::default() };
            }
        }
        // Adding zero turns -0.0 into 0.0, because a saved world would not keep the sign.
        BodyPose {
            position: self.position + 0.0,
            angle: if hold.is_some() { angle } else { angle % WIDEST_ANGLE } + 0.0,
            spin: self.spin.to_degrees() + 0.0,
            velocity: self.velocity + 0.0,
        }
    }
}
