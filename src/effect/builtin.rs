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
    let alpha = match builtin {
        Builtin::Dot => inside * inside,
        Builtin::Glow => (0.72 * gaussian(radius, 0.17) + 0.36 / (1.0 + 16.0 * radius * radius)) * inside,
        Builtin::Disc => smoothstep(1.0, 0.95, radius),
        Builtin::Ring => {
            (gaussian(radius - 0.86, 0.045) + 0.4 * gaussian(radius - 0.78, 0.17)) * smoothstep(1.0, 0.92, radius)
        }
        Builtin::Star => star_rays(at) + (0.8 * gaussian(radius, 0.13) + 0.22 * gaussian(radius, 0.42)) * inside,
        Builtin::Square => 1.0,
        Builtin::Flake => flake(at),
        Builtin::Blade => blade(at, variant),
        Builtin::Flame => flame(at, variant),
        Builtin::Spike => spike(at),
        Builtin::Noise => smoothstep(0.12, 0.88, tiling_fractal(at, IVec2::splat(4), variant)),
        Builtin::Streaks => smoothstep(0.25, 0.85, tiling_fractal(at, IVec2::new(2, 9), variant)),
        // The alpha fades clockwise from the top. As a matte under a falling erosion, it reveals a sprite clockwise.
        Builtin::Sweep => 1.0 - (libm::atan2f(at.x, -at.y) / std::f32::consts::TAU).rem_euclid(1.0),
        // The remaining sprites have shades of grey.
        Builtin::Beam => return beam(at),
        Builtin::Puff => return puff(at, variant),
        Builtin::Grains => return grains(at, variant),
        Builtin::Smoke => return smoke(at, variant),
    };
    (1.0, alpha.clamp(0.0, 1.0))
}

/// Four rays that narrow towards their tips.
fn star_rays(at: Vec2) -> f32 {
    let ray = |along: f32, across: f32| {
        gaussian(across, 0.012 + 0.07 * libm::powf(1.0 - along.abs(), 3.0)) * (1.0 - along.abs())
    };
    ray(at.x, at.y).max(ray(at.y, at.x))
}

/// A hot core in a darker sheath, which shows against a bright scene.
fn beam(at: Vec2) -> (f32, f32) {
    (0.32 + 0.68 * gaussian(at.y, 0.26), smoothstep(1.0, 0.3, at.y.abs()))
}

/// A sharp edge along the top, and streaks that trail off below it.
fn blade(at: Vec2, variant: Stream) -> f32 {
    let streaks = fractal(at * Vec2::new(0.5, 6.0), variant);
    let body = smoothstep(1.0, -0.9, at.y + (0.5 - streaks) * 1.1 + 0.25 * (1.0 - at.x)) * (0.35 + 0.75 * streaks);
    (body * smoothstep(1.0, 0.7, at.y) + 0.7 * gaussian(at.y + 0.84, 0.13)) * smoothstep(-1.0, -0.93, at.y)
}

/// A point at the top and a round foot. The alpha is the thickness, so that erosion makes the spike thinner.
fn spike(at: Vec2) -> f32 {
    let foot = ((at.y - 0.6) / 0.4).max(0.0);
    let half_width = libm::powf(((at.y + 1.0) / 1.6).min(1.0), 1.3);
    half_width - Vec2::new(at.x, foot).length()
}

/// A billowing cloud that is lit from above: thicker smoke overhead casts a shadow.
fn smoke(at: Vec2, variant: Stream) -> (f32, f32) {
    let density = |at: Vec2| {
        let billows = fractal(at * 2.1, variant);
        smoothstep(0.0, 0.95, (1.0 - at.length()) * 1.25 + (billows - 0.6) * 1.1) * (0.45 + 0.7 * billows)
    };
    let shade = 0.88 + 0.9 * (density(at) - density(at - Vec2::Y * 0.12));
    (shade.clamp(0.6, 1.0), (density(at) * smoothstep(1.0, 0.7, at.length())).min(1.0))
}

/// A drop that narrows upwards, frayed more towards its tip.
fn flame(at: Vec2, variant: Stream) -> f32 {
    let height = (1.0 - at.y) / 2.0;
    let sway = (fractal(at * Vec2::new(1.3, 1.5), variant) - 0.5) * 1.3 * height;
    let body = Vec2::new((at.x + sway) / (1.0 - 0.75 * height), (at.y - 0.3) / if at.y < 0.3 { 1.3 } else { 0.7 });
    let veins = fractal(at * Vec2::new(3.6, 1.5) + 9.0, variant);
    smoothstep(1.0, 0.15, body.length() + (veins - 0.5) * 0.8 * height)
        * (0.6 + 0.6 * veins)
        * smoothstep(1.0, 0.85, at.abs().max_element())
}

/// Six balls around a larger one, in two flat shades. The alpha is the thickness, so that erosion leaves round lumps.
fn puff(at: Vec2, variant: Stream) -> (f32, f32) {
    const OUTER_BALLS: u32 = 6;
    const MIDDLE_RADIUS: f32 = 0.58;
    let ball = |index: u32| {
        let stream = variant.branch(index);
        let is_middle = index == OUTER_BALLS;
        let turns = (index as f32 + 0.6 * stream.unit(0)) / OUTER_BALLS as f32;
        let distance = if is_middle { 0.0 } else { 0.5 };
        let radius = if is_middle { MIDDLE_RADIUS } else { 0.32 + 0.15 * stream.unit(1) };
        let inside = (at - direction(std::f32::consts::TAU * turns) * distance) / radius;
        ((1.0 - inside.length()) * (radius / MIDDLE_RADIUS).sqrt(), inside)
    };
    let (thickness, inside) = (0..=OUTER_BALLS).map(ball).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
    (0.74 + 0.26 * smoothstep(1.02, 0.96, inside.distance(Vec2::new(-0.22, -0.36))), thickness.clamp(0.0, 1.0))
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
    // The flake has twelve mirrored sectors, so every point is folded into the first.
    let folded =
        direction(((libm::atan2f(at.y, at.x) + sixth / 2.0).rem_euclid(sixth) - sixth / 2.0).abs()) * at.length();
    let stroke = |from: f32, along: Vec2| {
        let offset = folded - Vec2::X * from;
        offset.distance(along * (offset.dot(along) / along.length_squared()).clamp(0.0, 1.0))
    };
    let branch = direction(sixth);
    let distance = stroke(0.0, Vec2::X * 0.9).min(stroke(0.35, branch * 0.3)).min(stroke(0.62, branch * 0.2));
    smoothstep(0.075, 0.03, distance).max(0.25 * smoothstep(0.8, 0.0, at.length()))
}

fn gaussian(distance: f32, width: f32) -> f32 {
    libm::expf(-(distance / width) * (distance / width))
}

fn direction(radians: f32) -> Vec2 {
    Vec2::new(libm::cosf(radians), libm::sinf(radians))
}

/// Rises smoothly from 0 at `from` to 1 at `to`.
fn smoothstep(from: f32, to: f32, x: f32) -> f32 {
    let t = ((x - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Fractal value noise from 0 to 1. Each octave is rotated, which hides the grid.
fn fractal(at: Vec2, stream: Stream) -> f32 {
    sum_of_octaves(|octave| {
        let at = direction(0.7 * octave as f32).rotate(at) * (1 << octave) as f32;
        let cell = at.floor().as_ivec2();
        value_noise(at, stream.branch(octave), |offset| cell + offset)
    })
}

/// Fractal value noise that tiles, with this many `cells` in the coarsest octave.
fn tiling_fractal(at: Vec2, cells: IVec2, stream: Stream) -> f32 {
    sum_of_octaves(|octave| {
        let cells = cells << octave;
        let at = (at + 1.0) / 2.0 * cells.as_vec2() + 0.37 * octave as f32;
        value_noise(at, stream.branch(octave), |offset| (at.as_ivec2() + offset).rem_euclid(cells))
    })
}

/// Four octaves with the weights 1/2 to 1/16. The weights add up to 15/16, which is scaled back to 1.
fn sum_of_octaves(noise: impl Fn(u32) -> f32) -> f32 {
    (0..4).map(|octave| noise(octave) / (2 << octave) as f32).sum::<f32>() * 16.0 / 15.0
}

/// Blends random values at the four corners of the cell around `at`. `corner_at` gives the grid point of a corner from
/// its offset in the cell.
fn value_noise(at: Vec2, stream: Stream, corner_at: impl Fn(IVec2) -> IVec2) -> f32 {
    let part = (at - at.floor()).map(|t| smoothstep(0.0, 1.0, t));
    let value = |x, y| {
        let corner = corner_at(IVec2::new(x, y)).as_uvec2();
        stream.branch(corner.x).unit(corner.y)
    };
    let row = |y| value(0, y) + (value(1, y) - value(0, y)) * part.x;
    row(0) + (row(1) - row(0)) * part.y
}
