//! A particle's colour and size over its life: the one definition of both, for the draw list, triggers and the library.

use std::sync::{Arc, OnceLock};

use glam::{UVec2, Vec2, Vec4};

use super::color::Rgba;
use super::emitter::Emitter;
use super::parts::Flipbook;
use super::sampled::{SAMPLES, SampledCurve};
use super::sprite::{Builtin, Image, Sprite};
use super::values::{Channels, Frames, Gradient};
use super::{Effect, builtin};
use crate::math::approx::sin;
use crate::math::lanes::{Lanes, MAX_WIDTH, Scalar};
use crate::math::random::{self, Draw};

/// A sprite's average is taken from about this many pixels along each side.
const AVERAGED: u32 = 128;
/// A ramp is an image with so many pixels a side, whose colours follow each other in reading order.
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
    /// What multiplies that over life, unless it is always 1.
    pub aspects: Option<Box<SampledCurve<f32>>>,
    /// With its columns and rows, of which the first frame counts.
    pub matte: Option<(Sprite, UVec2)>,
    pub ramp: Option<Arc<Image>>,
    /// The length and the breadth of a typical particle's quad.
    pub quad: Vec2,
    /// Over life, if its sprites erode or are rings: the erosion, and the ring's width.
    pub styles: Option<Box<[SampledCurve<f32>; 2]>>,
    /// From head to tail, if it has ribbons: what multiplies their colour, and their width.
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
        let (sprite, flipbook, aspect) = match effect.images.get(&emitter.sprite.0) {
            Some(image) => {
                let grid = effect.flipbook_of(emitter);
                let aspect = (image.height * grid.columns) as f32 / (image.width * grid.rows) as f32;
                (Sprite::Image(image.clone()), grid, aspect)
            }
            None => {
                let builtin = Builtin::named(&emitter.sprite.0).unwrap_or(Builtin::Dot);
                let side = builtin.variants_across();
                let mut variants = Flipbook { columns: side, rows: side, ..Flipbook::default() };
                (variants.fps, variants.random_start) = (Some(0.0), true);
                (Sprite::Builtin(builtin), variants, 1.0)
            }
        };
        let sizes = SampledCurve::of(|t| emitter.size_curve.at(t));
        let aspect = emitter.aspect.unwrap_or(aspect);
        let [start, end] = [emitter.size, emitter.end_size.unwrap_or(emitter.size)]
            .map(|size| (size.min.max(0.0) + size.max.max(0.0)) / 2.0);
        let width = (start + end) / 2.0 * sizes.samples().iter().sum::<f32>() / SAMPLES as f32;
        let quad = Vec2::new(width + emitter.stretch * emitter.speed.at(0.5).abs(), width * aspect);
        let has_one_size = sizes.samples().iter().all(|&size| size == sizes.samples()[0]);
        let palette = emitter.palette.0.iter().map(|color| color.to_unit()).collect();
        let ring = emitter.ring.clone().unwrap_or_default();
        let styles = (emitter.erodes() || emitter.ring.is_some()).then(|| {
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
            styles,
            along_ribbon,
            has_one_size,
            palette,
            average: OnceLock::new(),
        }
    }

    /// Has each particle show its own frame of a `sheet` of shards.
    pub fn show_shards(&mut self, sheet: Arc<Image>) {
        if let Some(grid) = sheet.grid {
            // Two that rise would be a range, so all are listed twice.
            let frame = Some(Frames((0..grid.frames).chain(0..grid.frames).collect()));
            self.flipbook = Flipbook { columns: grid.columns, rows: grid.rows, frame, ..Flipbook::default() };
        }
        self.sprite = Sprite::Image(sheet);
    }

    /// What a point needs to shine as the sprite would: the mean premultiplied colour, and the factor
    /// that turns that display value into light.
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
                let start = drawn_channel(l, &start_color, identity, Draw::StartColor, index);
                let end = match &emitter.end_color {
                    Some(end_color) => drawn_channel(l, end_color, identity, Draw::EndColor, index),
                    None => start,
                };
                *channel = *channel * (start + (end - start) * t);
            }
        }
        if !self.palette.is_empty() {
            let mut rows = [Vec4::ZERO; MAX_WIDTH];
            let pick = random::unit(l, identity, Draw::Palette) * self.palette.len() as f32;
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
        let mut size = l.max(emitter.size.draw(l, identity, Draw::Size), l.real(0.0));
        if let Some(end) = emitter.end_size {
            size = size + (l.max(end.draw(l, identity, Draw::EndSize), l.real(0.0)) - size) * t;
        }
        if self.has_one_size { size * self.sizes.samples()[0] } else { size * self.sizes.at(l, t) }
    }
}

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

/// What `flicker` leaves of the alpha at an age in steps: between five and ten twinkles a second, each
/// particle at its own rate.
#[inline(always)]
pub(crate) fn twinkle<L: Lanes>(l: L, flicker: f32, identity: L::Word, age: L::Real) -> L::Real {
    let own = random::unit(l, identity, Draw::Flicker);
    l.real(1.0) - (sin(l, own * 61.0 + age * (own + 1.0) * (1.0 / 12.0)) * 0.5 + 0.5) * flicker
}

#[inline(always)]
fn drawn_channel<L: Lanes>(l: L, channels: &Channels, identity: L::Word, first: Draw, index: usize) -> L::Real {
    let (span, bits) = (channels.0[index], random::derive(l, identity, first as u32 + index as u32));
    l.saturate(random::to_unit(l, bits) * (span.max - span.min) + span.min)
}

fn average(size: UVec2, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Vec4 {
    // An odd stride, so that it does not fall in with a pattern in the image.
    let along = |side: u32| (0..side).step_by(((side / AVERAGED) | 1) as usize);
    let texels = along(size.y).flat_map(|y| along(size.x).map(move |x| (x, y))).map(|(x, y)| {
        let straight = Vec4::from_array(pixel(x, y).map(f32::from)) / 255.0;
        let texel = straight.truncate() * straight.w;
        texel.extend(texel.max_element() * texel.max_element())
    });
    let sum: Vec4 = texels.sum();
    (sum / (along(size.x).len() * along(size.y).len()) as f32).with_w(sum.w / sum.truncate().max_element().max(1e-6))
}
