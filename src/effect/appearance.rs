//! A particle's colour and size over its life: the one definition of both, for the draw list, triggers and the library.

use std::sync::{Arc, OnceLock};

use glam::{UVec2, Vec2, Vec4};

use super::color::Rgba;
use super::emitter::Emitter;
use super::parts::Flipbook;
use super::sampled::{SAMPLES, SampledCurve};
use super::sprite::{Builtin, Image, Sprite};
use super::values::{Channels, Frames, Gradient, Span};
use super::{Effect, builtin};
use crate::math::approx::sin;
use crate::math::lanes::{Lanes, MAX_WIDTH, Scalar};
use crate::math::random::{self, RandomPurpose};

/// A sprite's average is taken from about this many pixels along each side.
const AVERAGE_SAMPLES: u32 = 128;
/// A ramp is an image with this many pixels a side, whose colours follow each other in reading order.
pub(crate) const RAMP_SIDE: u32 = 16;

#[derive(Debug)]
pub(crate) struct Appearance {
    /// The gradient times the opacity, as sRGB with straight alpha.
    pub colors: SampledCurve<Vec4>,
    pub sizes: SampledCurve<f32>,
    pub sprite: Sprite,
    pub flipbook: Flipbook,
    /// Height over width.
    pub aspect: f32,
    /// Multiplies `aspect` over life. `None` if it is always 1.
    pub aspects: Option<Box<SampledCurve<f32>>>,
    /// The matte image, with its columns and rows of frames. Only the first frame is used.
    pub matte: Option<(Sprite, UVec2)>,
    pub ramp: Option<Arc<Image>>,
    /// The length and the breadth of a typical particle's quad.
    pub quad: Vec2,
    /// The erosion and the ring's width over life, if the sprites erode or are rings.
    pub erosion_and_ring_width: Option<Box<[SampledCurve<f32>; 2]>>,
    /// The factors on a ribbon's colour and width from its head to its tail, if the emitter has ribbons.
    pub along_ribbon: Option<Box<(SampledCurve<Vec4>, SampledCurve<f32>)>>,
    has_one_size: bool,
    palette: Vec<Vec4>,
    /// Worked out at first use, since only points need it.
    average: OnceLock<Vec4>,
}

impl Appearance {
    pub fn bake(effect: &Effect, emitter: &Emitter) -> Self {
        let colors =
            SampledCurve::of(|t| emitter.color.at(t, emitter.color_space) * Vec4::ONE.with_w(emitter.opacity.at(t)));
        let (sprite, flipbook, sprite_aspect) = sprite_of(effect, emitter);
        let aspect = emitter.aspect.unwrap_or(sprite_aspect);
        let sizes = SampledCurve::of(|t| emitter.size_curve.at(t));
        let quad = typical_quad(emitter, &sizes, aspect);
        let has_one_size = sizes.samples().iter().all(|&size| size == sizes.samples()[0]);
        let palette = emitter.palette.0.iter().map(|color| color.to_unit()).collect();
        let ring = emitter.ring.clone().unwrap_or_default();
        let erosion_and_ring_width = (emitter.erodes() || emitter.ring.is_some()).then(|| {
            Box::new([
                SampledCurve::of(|t| emitter.erode.at(t)),
                SampledCurve::of(|t| ring.width * ring.width_curve.at(t)),
            ])
        });
        let along_ribbon = emitter.has_ribbon().then(|| {
            Box::new((SampledCurve::of(|t| emitter.along_ribbon(t).0), SampledCurve::of(|t| emitter.along_ribbon(t).1)))
        });
        Self {
            colors,
            sizes,
            sprite,
            flipbook,
            aspect,
            aspects: (!emitter.aspect_curve.is_one())
                .then(|| Box::new(SampledCurve::of(|t| emitter.aspect_curve.at(t)))),
            matte: emitter.matte.as_ref().map(|matte| sprite_named(effect, &matte.image.0)),
            ramp: emitter.ramp.as_ref().map(|ramp| Arc::new(ramp_image(ramp, emitter))),
            quad,
            erosion_and_ring_width,
            along_ribbon,
            has_one_size,
            palette,
            average: OnceLock::new(),
        }
    }

    /// Makes each particle show its own frame of a `sheet` of shards.
    pub fn show_shards(&mut self, sheet: Arc<Image>) {
        if let Some(grid) = sheet.grid {
            // A list of exactly two frames would be read as a range, so every frame is listed twice.
            let frame = Some(Frames((0..grid.frames).chain(0..grid.frames).collect()));
            self.flipbook = Flipbook { columns: grid.columns, rows: grid.rows, frame, ..Flipbook::default() };
        }
        self.sprite = Sprite::Image(sheet);
    }

    /// The sprite's mean premultiplied colour, with the factor that turns this display value into light in `w`.
    /// A particle that is drawn as a point uses it to be as bright as its sprite.
    pub fn average(&self) -> Vec4 {
        *self.average.get_or_init(|| match &self.sprite {
            Sprite::Builtin(name) => average(UVec2::splat(builtin::side(*name)), |x, y| builtin::pixel(*name, x, y)),
            Sprite::Image(image) => {
                average(UVec2::new(image.width, image.height), |x, y| image.pixels[(y * image.width + x) as usize])
            }
        })
    }

    /// The colours of the particles `identity`, `t` of the way through their lives.
    #[inline(always)]
    pub fn color<L: Lanes>(&self, l: L, emitter: &Emitter, identity: L::Word, t: L::Real) -> [L::Real; 4] {
        let mut color = self.colors.at(l, t);
        if emitter.start_color.is_some() || emitter.end_color.is_some() {
            let start_color = emitter.start_color.unwrap_or_default();
            for (index, channel) in color.iter_mut().enumerate() {
                let start = drawn_channel(l, &start_color, identity, RandomPurpose::StartColor, index);
                let end = match &emitter.end_color {
                    Some(end_color) => drawn_channel(l, end_color, identity, RandomPurpose::EndColor, index),
                    None => start,
                };
                *channel = *channel * (start + (end - start) * t);
            }
        }
        if !self.palette.is_empty() {
            let mut rows = [Vec4::ZERO; MAX_WIDTH];
            let pick = random::unit(l, identity, RandomPurpose::Palette) * self.palette.len() as f32;
            for (row, pick) in rows.iter_mut().zip(l.spill(l.truncate(pick))).take(L::WIDTH) {
                *row = self.palette[pick as usize];
            }
            for (channel, tint) in color.iter_mut().zip(l.transpose(&rows)) {
                *channel = *channel * tint;
            }
        }
        color
    }

    /// [`Appearance::color`] for one particle.
    pub fn one_color(&self, emitter: &Emitter, identity: u32, t: f32) -> Vec4 {
        self.color(Scalar, emitter, identity, t).into()
    }

    /// The full widths of the particles `identity`, `t` of the way through their lives.
    #[inline(always)]
    pub fn size<L: Lanes>(&self, l: L, emitter: &Emitter, identity: L::Word, t: L::Real) -> L::Real {
        let mut size = l.max(emitter.size.draw(l, identity, RandomPurpose::Size), l.real(0.0));
        if let Some(end) = emitter.end_size {
            size = size + (l.max(end.draw(l, identity, RandomPurpose::EndSize), l.real(0.0)) - size) * t;
        }
        if self.has_one_size { size * self.sizes.samples()[0] } else { size * self.sizes.at(l, t) }
    }
}

/// An emitter's sprite, with its flipbook and the height over the width of one frame.
fn sprite_of(effect: &Effect, emitter: &Emitter) -> (Sprite, Flipbook, f32) {
    if let Some(image) = effect.images.get(&emitter.sprite.0) {
        let flipbook = effect.flipbook_of(emitter);
        let aspect = (image.height * flipbook.columns) as f32 / (image.width * flipbook.rows) as f32;
        return (Sprite::Image(image.clone()), flipbook, aspect);
    }
    // Each particle shows one variant of a built-in sprite, so the flipbook starts at random and stands still.
    let builtin = Builtin::named(&emitter.sprite.0).unwrap_or(Builtin::Dot);
    let side = builtin.variants_across();
    let variants = Flipbook { columns: side, rows: side, fps: Some(0.0), random_start: true, ..Flipbook::default() };
    (Sprite::Builtin(builtin), variants, 1.0)
}

/// The length and the breadth of a particle of mean size and mean launch speed.
fn typical_quad(emitter: &Emitter, sizes: &SampledCurve<f32>, aspect: f32) -> Vec2 {
    let mean = |size: Span| (size.min.max(0.0) + size.max.max(0.0)) / 2.0;
    let start = mean(emitter.size);
    let end = mean(emitter.end_size.unwrap_or(emitter.size));
    let width = (start + end) / 2.0 * sizes.samples().iter().sum::<f32>() / SAMPLES as f32;
    Vec2::new(width + emitter.stretch * emitter.speed.at(0.5).abs(), width * aspect)
}

/// The sprite with this name, and its columns and rows of frames.
fn sprite_named(effect: &Effect, name: &str) -> (Sprite, UVec2) {
    if let Some(image) = effect.images.get(name) {
        return (
            Sprite::Image(image.clone()),
            image.grid.map_or(UVec2::ONE, |grid| UVec2::new(grid.columns, grid.rows)),
        );
    }
    let builtin = Builtin::named(name).unwrap_or(Builtin::Dot);
    (Sprite::Builtin(builtin), UVec2::splat(builtin.variants_across()))
}

fn ramp_image(ramp: &Gradient, emitter: &Emitter) -> Image {
    let entries = RAMP_SIDE * RAMP_SIDE;
    let color = |entry: u32| {
        let brightness = entry as f32 / (entries - 1) as f32;
        if !emitter.ramp_steps {
            Rgba::from_unit(ramp.at(brightness, emitter.color_space))
        } else if ramp.is_even() {
            ramp.0[(entry as usize * ramp.0.len()) / entries as usize].1
        } else {
            ramp.around(brightness).0
        }
    };
    Image::new(RAMP_SIDE, RAMP_SIDE, (0..entries).map(|entry| color(entry).0).collect())
}

/// The factor that `flicker` puts on the alpha, at an age in steps. It follows a sine wave of five to ten cycles a
/// second, and each particle has its own rate and phase.
#[inline(always)]
pub(crate) fn twinkle<L: Lanes>(l: L, flicker: f32, identity: L::Word, age: L::Real) -> L::Real {
    const SLOWEST_TURNS_PER_STEP: f32 = 1.0 / 12.0;
    /// One random number gives both the rate and the phase. Many turns of phase make the two look unrelated.
    const PHASE_TURNS: f32 = 61.0;
    let own = random::unit(l, identity, RandomPurpose::Flicker);
    let turns = own * PHASE_TURNS + age * (own + 1.0) * SLOWEST_TURNS_PER_STEP;
    l.real(1.0) - (sin(l, turns) * 0.5 + 0.5) * flicker
}

#[inline(always)]
fn drawn_channel<L: Lanes>(
    l: L,
    channels: &Channels,
    identity: L::Word,
    first: RandomPurpose,
    index: usize,
) -> L::Real {
    let span = channels.0[index];
    let bits = random::derive(l, identity, first as u32 + index as u32);
    l.saturate(random::to_unit(l, bits) * (span.max - span.min) + span.min)
}

fn average(size: UVec2, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Vec4 {
    // The stride is odd, so that it does not alias with a pattern in the image.
    let along = |side: u32| (0..side).step_by(((side / AVERAGE_SAMPLES) | 1) as usize);
    let texels = along(size.y).flat_map(|y| along(size.x).map(move |x| (x, y))).map(|(x, y)| {
        let straight = Vec4::from_array(pixel(x, y).map(f32::from)) / 255.0;
        let texel = straight.truncate() * straight.w;
        texel.extend(texel.max_element() * texel.max_element())
    });
    let sum: Vec4 = texels.sum();
    let count = along(size.x).len() * along(size.y).len();
    // Light is about the square of a display value, so this factor is the mean square over the mean.
    let to_light = sum.w / sum.truncate().max_element().max(1e-6);
    (sum / count as f32).with_w(to_light)
}
