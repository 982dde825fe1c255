//! A textured quad for each particle, which faces the eye.

use bytemuck::Zeroable;

use super::source::{Attributes, Motion, Particles, Plane, scrolled, store_color, store_triple};
use crate::effect::emitter::Emitter;
use crate::effect::parts::Flipbook;
use crate::effect::values::{Frames, Span};
use crate::math::approx::{TURNS_PER_DEGREE, cos_sin, sin};
use crate::math::lanes::Lanes;
use crate::math::random::{self, RandomPurpose};
use crate::math::triple::Triple;
use crate::math::{STEP_SECONDS, STEPS_PER_SECOND};

/// Adding this and rounding down rounds to the nearest. It is just over a half, so that ties always go the same way.
pub(crate) const NEAREST_WHOLE: f32 = 0.501;

/// A colour ramp is read three times to anti-alias its steps. The offsets are shares of the change of brightness over
/// one pixel.
pub(crate) const RAMP_TAPS: [f32; 3] = [-0.3, 0.0, 0.3];

/// The speed that a stopped streak is drawn with, in pixels a step.
const SLOWEST_DRAWN: f32 = 0.01;
/// In pixels.
const SHORTEST_STREAK: f32 = 0.05;
/// Keeps the division by a streak's height away from zero.
const LEAST_RISE: f32 = 1e-6;
/// Keeps a frame that is due exactly now from rounding down.
const FRAME_NUDGE: f32 = 1e-3;
/// Makes a sine into a cosine.
const QUARTER_TURN: f32 = 0.25;

/// A chunk of sprites. A sprite whose width is zero is not drawn. The planes after `frame` are filled only if the
/// material uses them.
#[derive(Zeroable)]
#[repr(align(64))]
pub(crate) struct Sprites {
    pub position: [Plane; 3],
    /// In pixels a step.
    pub velocity: [Plane; 3],
    /// Display values, premultiplied.
    pub color: [Plane; 4],
    /// The width and the height, in the world.
    pub size: [Plane; 2],
    /// The cosine and the sine of its turn on the screen.
    pub axis: [Plane; 2],
    pub frame: Plane<u32>,
    /// How many steps a streak reaches back. A streak lies along the velocity, and not along the axis.
    pub streak: Plane,
    pub erosion: Plane,
    /// In world units.
    pub ring_width: Plane,
    /// The size of a sharp sprite's own pixels, in world units.
    pub pixel_size: Plane,
    /// How far a layered sprite's texture and matte have scrolled to the right and up, from 0 to 1.
    pub scroll: [Plane; 2],
    pub matte_scroll: [Plane; 2],
    /// The cosine and the sine of the line that it is tilted about.
    pub hinge: [Plane; 2],
    /// From 0 at birth to 1 at death.
    pub progress: Plane,
    /// In a game, the rotation of its start's hue, in degrees.
    pub hue: Plane,
}

/// Several short loops are faster than one long one, because the processor can overlap their iterations.
#[inline(always)]
pub(super) fn list<L: Lanes>(l: L, particles: &Particles<'_>, out: &mut Sprites) {
    let run = particles.run;
    let emitter = &run.kind.emitter;
    let appearance = &run.kind.appearance;
    let vectors = (0..particles.count).step_by(L::WIDTH);
    for at in vectors.clone() {
        store_color(l, run, particles.attributes(l, at).color(l, run), &mut out.color, at);
    }

    let is_rotated = rotates_sprites(emitter) || run.is_drawn_aimed();
    for at in vectors.clone() {
        let attributes = particles.attributes(l, at);
        let mut motion = particles.motion(l, at);
        let width = attributes.size(l, run);
        let mut height = width * appearance.aspect;
        if let Some(aspects) = &appearance.aspects {
            height = height * aspects.at(l, attributes.progress(l));
        }
        if let Some(pixel) = emitter.pixel {
            let pixel_size = attributes.scale * pixel;
            motion.position.x = snap(l, motion.position.x, width, pixel_size);
            motion.position.y = snap(l, motion.position.y, height, pixel_size);
            l.store_reals(pixel_size, &mut out.pixel_size, at);
        }
        let mut axis = (l.real(1.0), l.real(0.0));
        if is_rotated {
            let fan = if emitter.face_launch { particles.fan(l, at, attributes.identity) } else { l.real(0.0) };
            let own = turn(l, emitter, attributes.identity, fan, attributes.age, attributes.progress(l));
            axis = cos_sin(l, own + particles.aim(l, at));
        }
        if emitter.tumble != Span::ZERO {
            // A card that flips over is foreshortened by the cosine of its angle.
            let flips =
                emitter.tumble.draw(l, attributes.identity, RandomPurpose::Tumble) * (TURNS_PER_DEGREE * STEP_SECONDS);
            height = height * l.abs(sin(l, flips * attributes.age + QUARTER_TURN));
        }
        if emitter.stretch > 0.0 {
            let mut steps = streak(l, emitter, &attributes, &motion);
            if run.extras.facing {
                keep_heading(l, particles.facing(l, at), &mut motion.velocity, &mut steps);
            }
            l.store_reals(steps, &mut out.streak, at);
        }
        store_triple(l, motion.position, &mut out.position, at);
        store_triple(l, motion.velocity, &mut out.velocity, at);
        l.store_reals(width, &mut out.size[0], at);
        l.store_reals(height, &mut out.size[1], at);
        l.store_reals(axis.0, &mut out.axis[0], at);
        l.store_reals(axis.1, &mut out.axis[1], at);
    }

    if let Some(dealt) = appearance.flipbook.dealt_frames() {
        for (frame, &number) in out.frame.iter_mut().zip(particles.birth_numbers()) {
            *frame = dealt[number as usize % dealt.len()];
        }
    } else if appearance.flipbook.columns * appearance.flipbook.rows > 1 {
        for at in vectors.clone() {
            l.store_words(frame(l, &appearance.flipbook, &particles.attributes(l, at)), &mut out.frame, at);
        }
    } else {
        out.frame[..particles.count].fill(0);
    }
    if emitter.is_layered() {
        list_layers(l, particles, out);
    }
    if let Some([erosion, ring_width]) = appearance.erosion_and_ring_width.as_deref() {
        for at in vectors {
            let attributes = particles.attributes(l, at);
            let progress = attributes.progress(l);
            l.store_reals(erosion.at(l, progress), &mut out.erosion, at);
            l.store_reals(ring_width.at(l, progress) * attributes.scale, &mut out.ring_width, at);
        }
    }
}

#[inline(always)]
fn list_layers<L: Lanes>(l: L, particles: &Particles<'_>, out: &mut Sprites) {
    let emitter = &particles.run.kind.emitter;
    let matte_scroll = emitter.matte.as_ref().map(|matte| matte.scroll).unwrap_or_default();
    for at in (0..particles.count).step_by(L::WIDTH) {
        let attributes = particles.attributes(l, at);
        let age = attributes.age;
        l.store_reals(attributes.progress(l), &mut out.progress, at);
        for axis in 0..2 {
            l.store_reals(scrolled(l, emitter.scroll[axis], age), &mut out.scroll[axis], at);
            l.store_reals(scrolled(l, matte_scroll[axis], age), &mut out.matte_scroll[axis], at);
        }
        let (cos, sin) = cos_sin(l, particles.aim(l, at));
        l.store_reals(cos, &mut out.hinge[0], at);
        l.store_reals(sin, &mut out.hinge[1], at);
    }
}

fn rotates_sprites(emitter: &Emitter) -> bool {
    emitter.face_launch || emitter.end_angle.is_some() || emitter.angle != Span::ZERO || emitter.spin != Span::ZERO
}

/// A sprite's rotation in turns, anticlockwise, without its effect's aim. `fan` is its place in its emitter's fan, from
/// 0 to 1, and `age` is in steps.
#[inline(always)]
pub(crate) fn turn<L: Lanes>(
    l: L,
    emitter: &Emitter,
    identity: L::Word,
    fan: L::Real,
    age: L::Real,
    progress: L::Real,
) -> L::Real {
    let mut degrees = emitter.angle.draw(l, identity, RandomPurpose::Angle);
    if emitter.face_launch {
        let in_fan = emitter.spread.draw(l, identity, RandomPurpose::Spread) * (fan - 0.5);
        degrees = degrees + emitter.direction.draw(l, identity, RandomPurpose::Direction) + in_fan;
    }
    if let Some(end) = emitter.end_angle {
        degrees = l.lerp(degrees, end.draw(l, identity, RandomPurpose::EndAngle), progress);
    }
    (degrees + emitter.spin.draw(l, identity, RandomPurpose::Spin) * STEP_SECONDS * age) * TURNS_PER_DEGREE
}

/// Moves a `centre` so that the edges of a sprite of this `size` fall between pixels of this `pixel_size`.
#[inline(always)]
fn snap<L: Lanes>(l: L, centre: L::Real, size: L::Real, pixel_size: L::Real) -> L::Real {
    let half = l.greater(l.floor(size / pixel_size + 0.5), l.real(1.0)) * 0.5;
    (l.floor(centre / pixel_size - half + NEAREST_WHOLE) + half) * pixel_size
}

/// The length of a streak, in steps. The tail reaches back neither before the birth nor through the floor.
#[inline(always)]
fn streak<L: Lanes>(l: L, emitter: &Emitter, attributes: &Attributes<L>, motion: &Motion<L>) -> L::Real {
    let Motion { position, velocity: Triple { y: rise, .. }, ground } = *motion;
    let steps = l.min(l.real(emitter.stretch * STEPS_PER_SECOND as f32), attributes.age);
    let drop = rise * steps;
    let underground = l.greater(ground - (position.y - drop), l.real(0.0));
    steps * l.saturate(l.real(1.0) - underground / l.greater(drop, l.real(LEAST_RISE)))
}

/// Painters turn a sprite to follow its streak. To keep its heading, a stopped sprite gets a streak that is too short
/// to see, in the direction in which it last moved.
#[inline(always)]
fn keep_heading<L: Lanes>(
    l: L,
    (facing, has_moved): (Triple<L>, L::Mask),
    velocity: &mut Triple<L>,
    streak: &mut L::Real,
) {
    let speed = l.sqrt(velocity.dot(*velocity));
    let slowest = l.real(SLOWEST_DRAWN);
    *velocity = Triple::select(l, has_moved & l.less(speed, slowest), facing.times(slowest), *velocity);
    *streak = l.select(has_moved, l.greater(*streak, l.real(SHORTEST_STREAK) / l.greater(speed, slowest)), *streak);
}

#[inline(always)]
pub(super) fn frame<L: Lanes>(l: L, flipbook: &Flipbook, attributes: &Attributes<L>) -> L::Word {
    if let Some([first, last]) = flipbook.frame.as_ref().and_then(Frames::as_range) {
        let drawn = random::unit(l, attributes.identity, RandomPurpose::Frame) * (last + 1 - first) as f32;
        return l.wrapping_add(l.truncate(drawn), first);
    }
    let frames = flipbook.frame_count() as f32;
    let mut frame = l.floor(match flipbook.fps {
        Some(fps) => attributes.age * (fps * STEP_SECONDS) + FRAME_NUDGE,
        // A particle is drawn at ages from 1 to life - 1. Adding a half keeps an exact quotient from rounding down.
        None => {
            let played = ((attributes.age - 1.0) * frames + 0.5) / l.greater(attributes.life - 1.0, l.real(1.0));
            l.min(l.greater(played, l.real(0.0)), l.real(frames - 1.0))
        }
    });
    if flipbook.random_start {
        frame = frame + l.floor(random::unit(l, attributes.identity, RandomPurpose::Frame) * frames);
    }
    // This is `frame % frames`.
    l.truncate(frame - l.floor((frame + 0.5) / l.real(frames)) * frames)
}
