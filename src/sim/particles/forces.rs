//! The accelerations on a particle, and its place on an orbit.

use super::context::Context;
use super::shape;
use super::vector::Particles;
use crate::effect::matter::GRAVITY;
use crate::effect::parts::{Attractor, Orbit, Vortex};
use crate::math::STEP_SECONDS;
use crate::math::approx::{TURNS_PER_DEGREE, cos_sin};
use crate::math::lanes::{Lanes, Scalar};
use crate::math::random::{self, RandomPurpose};
use crate::math::transform::Transform;
use crate::math::triple::Triple;
use crate::sim::plan::Plan;
use crate::world::{FieldKind, ForceField};

/// An orbit's `twist` is the angle that this much radius adds. In pixels.
const TWIST_RADIUS: f32 = 100.0;

/// How the particles of a vector differ in one step from what their emitter's numbers say.
pub(super) struct Modifiers<L: Lanes> {
    pub aim: Transform<L>,
    /// These four are from the curves over life.
    pub speed: L::Real,
    pub drag: L::Real,
    pub gravity: L::Real,
    pub seek: L::Real,
    /// The offset that a particle's orbit and path add to its position. The forces around the birthplace act on the
    /// position without this offset.
    pub off_centre: Triple<L>,
}

impl<L: Lanes> Modifiers<L> {
    /// Without `FULL`, no modifier has any effect.
    #[inline(always)]
    pub fn new<const FULL: bool>(l: L, context: &Context<'_>, particles: &Particles<L>) -> Self {
        let mut aim = Transform::identity(l);
        let mut curves = [l.real(1.0); 4];
        if FULL && context.run.extras.aim {
            aim = Transform::new(l, particles.rare.angle, particles.rare.scale);
        }
        if FULL && let Some(motion) = &context.run.kind.motion {
            let life = l.max(l.count_to_real(particles.life()), l.real(1.0));
            // The curves are read at the middle of the step.
            curves = motion.at(l, (l.count_to_real(particles.age()) + 0.5) / life);
        }
        let [speed, drag, gravity, seek] = curves;
        let mut off_centre = Triple::splat(l, glam::Vec3::ZERO);
        if FULL && let Some(guided) = guided_offset(l, context, particles, l.count_to_real(particles.age())) {
            off_centre = aim.apply(guided);
        }
        Self { aim, speed, drag, gravity, seek, off_centre }
    }
}

/// Where particles are on their orbit and their path at an `age`, if they have either.
#[inline(always)]
pub(super) fn guided_offset<L: Lanes>(
    l: L,
    context: &Context<'_>,
    particles: &Particles<L>,
    age: L::Real,
) -> Option<Triple<L>> {
    let mut on_path = None;
    if context.run.kind.follow.is_some() {
        on_path = shape::on_path(l, &context.run.kind, age / l.max(l.count_to_real(particles.life()), l.real(1.0)));
    }
    let Some(orbit) = &context.emitter.orbit else { return on_path };
    let on_orbit = Circles::new(l, orbit, particles).at(l, age);
    Some(if let Some(on_path) = on_path { on_orbit + on_path } else { on_orbit })
}

#[inline(always)]
pub(super) fn acceleration<L: Lanes, const HAS_FIELDS: bool, const FULL: bool>(
    l: L,
    context: &Context<'_>,
    particles: &Particles<L>,
    Modifiers { aim, gravity, off_centre, .. }: &Modifiers<L>,
) -> Triple<L> {
    let emitter = context.emitter;
    // The effect's own forces are worked out as it was designed, and then turned and scaled.
    let is_aimed = FULL && context.run.extras.aim;
    let shrink = l.real(1.0) / aim.scale;
    let mut sum = Triple::splat(l, context.gravity);
    if FULL {
        sum = sum.times(*gravity);
    }
    if context.run.extras.anchor {
        let mut from_birthplace = particles.position - particles.anchor;
        if FULL {
            from_birthplace = from_birthplace - *off_centre;
        }
        if is_aimed {
            from_birthplace = aim.turn_back(from_birthplace).times(shrink);
            sum = aim.turn_back(sum);
        }
        if emitter.has_pulls() {
            let outward = from_birthplace.unit(l);
            let radial = emitter.radial.draw(l, particles.identity, RandomPurpose::Radial);
            let tangential = emitter.tangential.draw(l, particles.identity, RandomPurpose::Tangential);
            sum = sum + outward.times(radial);
            sum.x = sum.x - outward.y * tangential;
            sum.y = sum.y + outward.x * tangential;
        }
        for attractor in &emitter.attractors {
            sum = sum + attraction(l, attractor, from_birthplace);
        }
        if let Some(vortex) = &emitter.vortex {
            sum = sum + whirl(l, vortex, from_birthplace);
        }
        if is_aimed {
            sum = aim.turn(sum);
        }
    }
    if let Some(noise) = &context.run.kind.noise {
        let at = if is_aimed { particles.position.times(shrink) } else { particles.position };
        sum = sum + noise.sample(l, &context.phases, at);
    }
    if is_aimed {
        sum = sum.times(aim.scale);
    }
    if let Some(force) = &context.force {
        sum = sum + attraction(l, force, particles.position);
    }
    if HAS_FIELDS {
        for (field, wind) in context.fields {
            add_field(l, field, *wind, particles.position, &mut sum);
        }
    }
    sum
}

/// A field falls off linearly: `strength · (1 − distance / radius)`. Like walls, fields are endless in z. Within a
/// pixel of the centre, all but wind fade to zero.
#[inline(always)]
fn add_field<L: Lanes>(l: L, field: &ForceField, wind: glam::Vec2, position: Triple<L>, sum: &mut Triple<L>) {
    let (x, y) = (position.x - field.at.x, position.y - field.at.y);
    let square = x * x + y * y;
    let inside = l.less(square, l.real(field.radius * field.radius));
    if l.bits(inside) == 0 {
        return;
    }
    let distance = l.sqrt(square);
    let strength = (l.real(1.0) - distance * (1.0 / field.radius)) * field.strength;
    let scale = strength / l.max(distance, l.real(1.0));
    let (along_x, along_y) = match field.kind {
        FieldKind::Wind => (strength * wind.x, strength * wind.y),
        FieldKind::Attract => (-x * scale, -y * scale),
        FieldKind::Vortex => (-y * scale, x * scale),
    };
    sum.x = l.select(inside, sum.x + along_x, sum.x);
    sum.y = l.select(inside, sum.y + along_y, sum.y);
}

/// A softened inverse-square law, `r² / (d² + r²)`, with r the `radius` and d the length of the `offset`. It is also
/// divided by `√(d² + 1)`, which turns the offset into a direction that fades to zero within a pixel.
#[inline(always)]
fn falloff<L: Lanes>(l: L, offset: Triple<L>, radius: f32) -> L::Real {
    let square = offset.dot(offset);
    l.real(radius * radius) / ((square + radius * radius) * l.sqrt(square + 1.0))
}

#[inline(always)]
fn attraction<L: Lanes>(l: L, attractor: &Attractor, position: Triple<L>) -> Triple<L> {
    let toward = Triple::splat(l, attractor.at) - position;
    toward.times(falloff(l, toward, attractor.radius) * attractor.strength)
}

/// A push around the vortex's axis and a pull towards it, both with the same [`falloff`] as an attractor.
#[inline(always)]
fn whirl<L: Lanes>(l: L, vortex: &Vortex, position: Triple<L>) -> Triple<L> {
    let axis = Triple::splat(l, vortex.axis).unit(l);
    let offset = position - Triple::splat(l, vortex.at);
    let outward = offset - axis.times(offset.dot(axis));
    let scale = falloff(l, outward, vortex.radius);
    axis.cross(outward).times(scale * vortex.strength) - outward.times(scale * vortex.pull)
}

/// The orbit of each particle of a vector, from its random numbers.
pub(super) struct Circles<L: Lanes> {
    radius: L::Real,
    growth_per_step: L::Real,
    turns: L::Real,
    turns_per_step: L::Real,
    /// The cosine and the sine.
    tilt: (f32, f32),
}

impl<L: Lanes> Circles<L> {
    #[inline(always)]
    pub fn new(l: L, orbit: &Orbit, particles: &Particles<L>) -> Self {
        let identity = particles.identity;
        let radius = orbit.radius.draw(l, identity, RandomPurpose::OrbitRadius);
        let end_radius = match orbit.end_radius {
            Some(end) => end.draw(l, identity, RandomPurpose::OrbitEndRadius),
            None => radius,
        };
        let mut turns = (orbit.angle.draw(l, identity, RandomPurpose::OrbitAngle)
            + radius * (orbit.twist / TWIST_RADIUS))
            * TURNS_PER_DEGREE;
        if orbit.arms > 1 {
            let arms = orbit.arms as f32;
            turns = turns + l.floor(random::unit(l, identity, RandomPurpose::OrbitArm) * arms) * (1.0 / arms);
        }
        Self {
            radius,
            growth_per_step: (end_radius - radius) / l.count_to_real(particles.life()),
            turns,
            turns_per_step: orbit.speed.draw(l, identity, RandomPurpose::OrbitSpeed)
                * (TURNS_PER_DEGREE * STEP_SECONDS),
            tilt: cos_sin(Scalar, orbit.tilt * TURNS_PER_DEGREE),
        }
    }

    /// The place on the orbit, from its centre, at an age in steps.
    #[inline(always)]
    pub fn at(&self, l: L, age: L::Real) -> Triple<L> {
        let radius = self.radius + self.growth_per_step * age;
        let (cos, sin) = cos_sin(l, self.turns + self.turns_per_step * age);
        Triple::new(radius * cos, radius * sin * self.tilt.0, radius * sin * -self.tilt.1)
    }
}

/// Gravity, the fields and the pointer's force, on a body whose centre is at a `point`.
pub(in crate::sim) fn acceleration_of_body(plan: &Plan, point: glam::Vec2) -> glam::Vec2 {
    let position = Triple::splat(Scalar, point.extend(0.0));
    let mut sum = Triple::splat(Scalar, glam::Vec3::NEG_Y * GRAVITY);
    if let Some(force) = plan.force {
        sum = sum + attraction(Scalar, &Attractor { at: force.at.with_z(0.0), ..force }, position);
    }
    for (field, wind) in &plan.fields {
        add_field(Scalar, field, *wind, position, &mut sum);
    }
    glam::Vec2::new(sum.x, sum.y)
}
