//! The built-in sprites, drawn from formulas. All are white or grey, so that a colour key means what it says.
//!
//! Exports must be the same on every machine, so functions that std leaves to the platform come from `libm`.

use glam::{IVec2, Vec2};

use super::sprite::{Builtin, Image};
use crate::math::random::Stream;

/// A frame's side in pixels.
const SIDE: u32 = 128;

/// The side of the image that holds all of a sprite's variants.
pub(super) fn side(builtin: Builtin) -> u32 {
    SIDE * builtin.variants_across()
}

pub(super) fn pixel(builtin: Builtin, x: u32, y: u32) -> [u8; 4] {
    let at = (Vec2::new((x % SIDE) as f32, (y % SIDE) as f32) + 0.5) / SIDE as f32 * 2.0 - 1.0;
    let variant = Stream(x / SIDE + y / SIDE * builtin.variants_across()).branch(builtin as u32);
    let (shade, alpha) = shape(builtin, at, variant);
    [shade, shade, shade, alpha].map(|channel| (channel * 255.0 + 0.5) as u8)
}

pub(crate) fn image(builtin: Builtin) -> Image {
    let side = side(builtin);
    let pixels = (0..side * side).map(|index| pixel(builtin, index % side, index / side)).collect();
    Image::new(side, side, pixels)
}

/// The shade and the alpha at a point of the square from -1 to 1, with y down.
fn shape(builtin: Builtin, at: Vec2, variant: Stream) -> (f32, f32) {
    let radius = at.length();
    let inside = (1.0 - radius * radius).max(0.0);
    let bell = |distance: f32, width: f32| libm::expf(-(distance / width) * (distance / width));
    let alpha = match builtin {
        Builtin::Dot => inside * inside,
        Builtin::Glow => (0.72 * bell(radius, 0.17) + 0.36 / (1.0 + 16.0 * radius * radius)) * inside,
        Builtin::Disc => ramp(1.0, 0.95, radius),
        Builtin::Ring => (bell(radius - 0.86, 0.045) + 0.4 * bell(radius - 0.78, 0.17)) * ramp(1.0, 0.92, radius),
        Builtin::Star => {
            let ray = |along: f32, across: f32| {
                bell(across, 0.012 + 0.07 * libm::powf(1.0 - along.abs(), 3.0)) * (1.0 - along.abs())
            };
            ray(at.x, at.y).max(ray(at.y, at.x)) + (0.8 * bell(radius, 0.13) + 0.22 * bell(radius, 0.42)) * inside
        }
        Builtin::Square => 1.0,
        Builtin::Flake => flake(at),
        // A hot core in a darker sheath, which shows against a bright scene.
        Builtin::Beam => return (0.32 + 0.68 * bell(at.y, 0.26), ramp(1.0, 0.3, at.y.abs())),
        Builtin::Blade => {
            // A keen edge along the top, and streaks that trail off below it.
            let streaks = fractal(at * Vec2::new(0.5, 6.0), variant);
            let body = ramp(1.0, -0.9, at.y + (0.5 - streaks) * 1.1 + 0.25 * (1.0 - at.x)) * (0.35 + 0.75 * streaks);
            (body * ramp(1.0, 0.7, at.y) + 0.7 * bell(at.y + 0.84, 0.13)) * ramp(-1.0, -0.93, at.y)
        }
        Builtin::Puff => return puff(at, variant),
        Builtin::Noise => ramp(0.12, 0.88, tiling_fractal(at, IVec2::splat(4), variant)),
        Builtin::Streaks => ramp(0.25, 0.85, tiling_fractal(at, IVec2::new(2, 9), variant)),
        // It fades clockwise from the top, so what a falling erosion reads from it is drawn on that way.
        Builtin::Sweep => 1.0 - (libm::atan2f(at.x, -at.y) / std::f32::consts::TAU).rem_euclid(1.0),
        Builtin::Spike => {
            // A point at the top and a round foot. Its alpha is its thickness, as a puff's is.
            let foot = ((at.y - 0.6) / 0.4).max(0.0);
            let half_width = libm::powf(((at.y + 1.0) / 1.6).min(1.0), 1.3);
            half_width - Vec2::new(at.x, foot).length()
        }
        Builtin::Grains => return grains(at, variant),
        Builtin::Smoke => {
            let density = |at: Vec2| {
                let billows = fractal(at * 2.1, variant);
                ramp(0.0, 0.95, (1.0 - at.length()) * 1.25 + (billows - 0.6) * 1.1) * (0.45 + 0.7 * billows)
            };
            // Lit from above: thicker smoke overhead casts a shadow.
            let shade = 0.88 + 0.9 * (density(at) - density(at - Vec2::Y * 0.12));
            return (shade.clamp(0.6, 1.0), (density(at) * ramp(1.0, 0.7, radius)).min(1.0));
        }
        Builtin::Flame => {
            // A drop that narrows upwards, frayed more towards its tip.
            let height = (1.0 - at.y) / 2.0;
            let sway = (fractal(at * Vec2::new(1.3, 1.5), variant) - 0.5) * 1.3 * height;
            let body =
                Vec2::new((at.x + sway) / (1.0 - 0.75 * height), (at.y - 0.3) / if at.y < 0.3 { 1.3 } else { 0.7 });
            let veins = fractal(at * Vec2::new(3.6, 1.5) + 9.0, variant);
            ramp(1.0, 0.15, body.length() + (veins - 0.5) * 0.8 * height)
                * (0.6 + 0.6 * veins)
                * ramp(1.0, 0.85, at.abs().max_element())
        }
    };
    (1.0, alpha.clamp(0.0, 1.0))
}

/// A heap of balls in two flat shades. Its alpha is its thickness, so that eroding parts it into round lumps.
fn puff(at: Vec2, variant: Stream) -> (f32, f32) {
    let ball = |index: u32| {
        let stream = variant.branch(index);
        let (turns, reach) = ((index as f32 + 0.6 * stream.unit(0)) / 6.0, if index == 6 { 0.0 } else { 0.5 });
        let radius = if index == 6 { 0.58 } else { 0.32 + 0.15 * stream.unit(1) };
        let inside = (at - direction(std::f32::consts::TAU * turns) * reach) / radius;
        ((1.0 - inside.length()) * (radius / 0.58).sqrt(), inside)
    };
    let (thickness, inside) = (0..7).map(ball).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
    (0.74 + 0.26 * ramp(1.02, 0.96, inside.distance(Vec2::new(-0.22, -0.36))), thickness.clamp(0.0, 1.0))
}

/// A clump of small grains, each with a shade of its own.
fn grains(at: Vec2, variant: Stream) -> (f32, f32) {
    let cell = ((at + 1.0) * 2.0).floor();
    let grain = variant.branch((cell.x + 4.0 * cell.y) as u32);
    let is_corner = (cell - 1.5).abs().min_element() > 1.0;
    (0.74 + 0.26 * grain.unit(0).sqrt(), if is_corner && grain.unit(1) < 0.7 { 0.0 } else { 1.0 })
}

/// Six arms, each with two pairs of branches.
fn flake(at: Vec2) -> f32 {
    let sixth = std::f32::consts::FRAC_PI_3;
    let folded =
        direction(((libm::atan2f(at.y, at.x) + sixth / 2.0).rem_euclid(sixth) - sixth / 2.0).abs()) * at.length();
    let stroke = |from: f32, along: Vec2| {
        let offset = folded - Vec2::X * from;
        offset.distance(along * (offset.dot(along) / along.length_squared()).clamp(0.0, 1.0))
    };
    let branch = direction(sixth);
    let distance = stroke(0.0, Vec2::X * 0.9).min(stroke(0.35, branch * 0.3)).min(stroke(0.62, branch * 0.2));
    ramp(0.075, 0.03, distance).max(0.25 * ramp(0.8, 0.0, at.length()))
}

fn direction(radians: f32) -> Vec2 {
    Vec2::new(libm::cosf(radians), libm::sinf(radians))
}

/// Rises smoothly from 0 at `from` to 1 at `to`.
fn ramp(from: f32, to: f32, x: f32) -> f32 {
    let t = ((x - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Four octaves of value noise, from 0 to 1.
fn fractal(at: Vec2, stream: Stream) -> f32 {
    let octave = |octave: u32| {
        let at = direction(0.7 * octave as f32).rotate(at) * (1 << octave) as f32;
        let (cell, part) = (at.floor().as_ivec2(), (at - at.floor()).map(|t| ramp(0.0, 1.0, t)));
        let corner = |x, y| {
            let corner = (cell + IVec2::new(x, y)).as_uvec2();
            stream.branch(octave).branch(corner.x).unit(corner.y)
        };
        let row = |y| corner(0, y) + (corner(1, y) - corner(0, y)) * part.x;
        (row(0) + (row(1) - row(0)) * part.y) / (2 << octave) as f32
    };
    (0..4).map(octave).sum::<f32>() * 16.0 / 15.0
}

/// Four octaves of value noise whose edges meet, with so many `cells` in the coarsest.
fn tiling_fractal(at: Vec2, cells: IVec2, stream: Stream) -> f32 {
    let octave = |octave: u32| {
        let cells = cells << octave;
        let at = (at + 1.0) / 2.0 * cells.as_vec2() + 0.37 * octave as f32;
        let part = (at - at.floor()).map(|t| ramp(0.0, 1.0, t));
        let corner = |x, y| {
            let corner = (at.as_ivec2() + IVec2::new(x, y)).rem_euclid(cells).as_uvec2();
            stream.branch(octave).branch(corner.x).unit(corner.y)
        };
        let row = |y| corner(0, y) + (corner(1, y) - corner(0, y)) * part.x;
        (row(0) + (row(1) - row(0)) * part.y) / (2 << octave) as f32
    };
    (0..4).map(octave).sum::<f32>() * 16.0 / 15.0
}
