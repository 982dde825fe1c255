//! A particle's colour and size, from tables that the shaders also read. The workers need the
//! colour only to pass it on through a trigger; the rest is for export bounds and the library.

use glam::{Vec2, Vec4};

use super::Effect;
use super::emitter::Emitter;
use super::parts::Flipbook;
use super::sprite::{Builtin, Sprite};
use super::values::Channels;
use crate::math::random::{Draw, Stream};

/// Samples of a curve over life. 120 intervals put halves to sixths, eighths and tenths on a sample.
pub(crate) const SAMPLES: usize = 121;

#[derive(Debug)]
pub(crate) struct Appearance {
    /// The gradient times the opacity, as sRGB with straight alpha.
    pub colors: [Vec4; SAMPLES],
    pub sizes: [f32; SAMPLES],
    pub sprite: Sprite,
    pub flipbook: Flipbook,
    /// Height over width.
    pub aspect: f32,
    /// The length and the breadth of a typical particle's quad.
    pub quad: Vec2,
}

impl Appearance {
    pub fn bake(effect: &Effect, emitter: &Emitter) -> Self {
        let time = |sample: usize| sample as f32 / (SAMPLES - 1) as f32;
        let colors = std::array::from_fn(|sample| {
            let (from, to, part) = emitter.color.around(time(sample));
            emitter.color_space.mix(from, to, part) * Vec4::ONE.with_w(emitter.opacity.at(time(sample)))
        });
        let (sprite, flipbook, aspect) = match effect.images.get(&emitter.sprite.0) {
            Some(image) => {
                let grid = emitter.flipbook.unwrap_or_default();
                let aspect = (image.height * grid.columns) as f32 / (image.width * grid.rows) as f32;
                (Sprite::Image(image.clone()), grid, aspect)
            }
            None => {
                let builtin = Builtin::named(&emitter.sprite.0).unwrap_or(Builtin::Dot);
                let side = builtin.variants_across();
                let variants = Flipbook { columns: side, rows: side, frames: None, fps: Some(0.0), random_start: true };
                (Sprite::Builtin(builtin), variants, 1.0)
            }
        };
        let sizes: [f32; SAMPLES] = std::array::from_fn(|sample| emitter.size_curve.at(time(sample)));
        let aspect = emitter.aspect.unwrap_or(aspect);
        let [start, end] = [emitter.size, emitter.end_size.unwrap_or(emitter.size)]
            .map(|size| (size.min.max(0.0) + size.max.max(0.0)) / 2.0);
        let width = (start + end) / 2.0 * sizes.iter().sum::<f32>() / SAMPLES as f32;
        let quad = Vec2::new(width + emitter.stretch * emitter.speed.at(0.5).abs(), width * aspect);
        Self { colors, sizes, sprite, flipbook, aspect, quad }
    }

    /// The colour of the particle `identity`, `t` of the way through its life.
    pub fn color(&self, emitter: &Emitter, identity: Stream, t: f32) -> Vec4 {
        let drawn = |channels: Channels, draw: Draw| {
            let channel = |index: usize| channels.0[index].at(identity.unit(draw as u32 + index as u32));
            Vec4::from_array(std::array::from_fn(channel)).clamp(Vec4::ZERO, Vec4::ONE)
        };
        let start = drawn(emitter.start_color.unwrap_or_default(), Draw::StartColor);
        let end = emitter.end_color.map_or(start, |end| drawn(end, Draw::EndColor));
        let palette = &emitter.palette.0;
        let pick = (identity.unit(Draw::Palette as u32) * palette.len() as f32) as usize;
        let (sample, part) = locate(t);
        let over_life = self.colors[sample] + (self.colors[sample + 1] - self.colors[sample]) * part;
        over_life * (start + (end - start) * t) * palette.get(pick).map_or(Vec4::ONE, |color| color.to_unit())
    }

    /// The full width of the particle `identity`, `t` of the way through its life.
    pub fn size(&self, emitter: &Emitter, identity: Stream, t: f32) -> f32 {
        let start = emitter.size.at(identity.unit(Draw::Size as u32)).max(0.0);
        let end = emitter.end_size.map_or(start, |end| end.at(identity.unit(Draw::EndSize as u32)).max(0.0));
        let (sample, part) = locate(t);
        (start + (end - start) * t) * (self.sizes[sample] + (self.sizes[sample + 1] - self.sizes[sample]) * part)
    }
}

fn locate(t: f32) -> (usize, f32) {
    let place = t.clamp(0.0, 1.0) * (SAMPLES - 1) as f32;
    let sample = (place as usize).min(SAMPLES - 2);
    (sample, place - sample as f32)
}
