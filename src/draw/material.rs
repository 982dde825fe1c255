//! What all of a run's rows in the draw list share.

use std::sync::Arc;

use glam::{BVec2, UVec2, Vec2, Vec4};

use super::cover::Erosion;
use super::layout::Layer;
use super::picture::ListStyle;
use super::ribbons::tile_length;
use super::sheet::{SheetSource, SheetUse};
use crate::effect::baked::{Kind, Role};
use crate::effect::emitter::Light;
use crate::effect::parts::Blend;
use crate::effect::sprite::Sprite;
use crate::math::approx::{TURNS_PER_DEGREE, cos_sin};
use crate::math::lanes::Scalar;
use crate::sim::Run;

/// The inverse gamma. It turns a factor on linear light into a factor on display values that looks about the same.
const DISPLAY_POWER: f32 = 1.0 / 2.2;

/// A sprite that is tilted edge on keeps this much of its height.
const LEAST_SQUASH: f32 = 0.01;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MatteStyle {
    pub sheet: SheetSource,
    pub band: Option<f32>,
    pub confines: bool,
    pub scrolls: BVec2,
}

#[derive(Clone, Debug)]
pub(crate) struct Material {
    pub is_ribbon: bool,
    /// It is in [`Layer::Mixed`].
    pub is_mixed: bool,
    pub sheet: SheetSource,
    /// A factor on the colour, in the picture's blend space.
    pub brightness: f32,
    /// It is alpha-blended, and not additive.
    pub covers: bool,
    /// The texture's alpha counts twice in the light.
    pub is_squared: bool,
    /// Only sprites erode.
    pub erodes: bool,
    /// Whatever erosion leaves of a sprite is solid.
    pub is_cutout: bool,
    /// Set only for sprites that are rings.
    pub ring_softness: Option<f32>,
    /// Sprites are sampled without filtering, and snap to whole pixels.
    pub is_sharp: bool,
    /// Sharp sprites have their own size of pixel in the world, and move in whole steps of that size.
    pub has_pixel_size: bool,
    /// A ribbon runs straight from corner to corner, with mitred joins. Otherwise it is a smooth curve.
    pub is_mitred: bool,
    /// A ribbon's texture repeats along it.
    pub tiles: bool,
    /// If this is false, z and its velocity are zero.
    pub has_depth: bool,
    pub has_streaks: bool,
    /// A particle above this height does not move below it between steps.
    pub floor: Option<f32>,
    /// Whether the texture scrolls, along each of its axes.
    pub scrolls: BVec2,
    /// The point that a sprite hangs from, in widths and heights from its centre. The fields from here on are only for
    /// sprites.
    pub pivot: Vec2,
    /// The sprite scrolls, or uses one of the fields below.
    pub is_layered: bool,
    /// The share of a sprite's height that is left on the screen after its tilt.
    pub squash: f32,
    pub ring_wraps: Option<u32>,
    pub matte: Option<MatteStyle>,
    pub ramp: Option<SheetSource>,
}

impl Material {
    pub fn of(run: &Run, style: &ListStyle) -> Self {
        let is_mixed = Layer::of(run, style) == Some(Layer::Mixed);
        Self { is_mixed, has_depth: run.extras.depth, ..Self::of_kind(&run.kind, style) }
    }

    /// The part of a material that does not depend on the living rows.
    pub(super) fn of_kind(kind: &Kind, style: &ListStyle) -> Self {
        let emitter = &kind.emitter;
        let is_sprite = kind.role == Role::Particles;
        let has_pixel_size = is_sprite && emitter.pixel.is_some();
        let is_sharp = has_pixel_size || (is_sprite && style.is_pixel_art);
        let appearance = &kind.appearance;
        let frames = UVec2::new(appearance.flipbook.columns, appearance.flipbook.rows);
        let sheet_use = if is_sharp { SheetUse::Sharp } else { SheetUse::Smooth };
        let matte = appearance.matte.as_ref().zip(emitter.matte.as_ref()).map(|((sprite, frames), keys)| MatteStyle {
            sheet: SheetSource::new(sprite, *frames, SheetUse::Matte, 0.0),
            band: keys.band,
            confines: keys.confine,
            scrolls: keys.scroll.truncate().cmpne(Vec2::ZERO),
        });
        let ramp =
            |image: &_| SheetSource::new(&Sprite::Image(Arc::clone(image)), UVec2::ONE, SheetUse::Ramp, style.hue);
        let tilt = if emitter.tilts_sprites() { cos_sin(Scalar, emitter.tilt * TURNS_PER_DEGREE).0 } else { 1.0 };
        let ring = if is_sprite { emitter.ring.as_ref() } else { None };
        Self {
            is_ribbon: !is_sprite,
            is_mixed: false,
            scrolls: emitter.scroll.truncate().cmpne(Vec2::ZERO),
            pivot: emitter.pivot.truncate(),
            is_layered: is_sprite && emitter.is_layered(),
            squash: tilt.max(LEAST_SQUASH),
            ring_wraps: emitter.ring.as_ref().and_then(|ring| ring.wrap),
            matte,
            ramp: appearance.ramp.as_ref().map(ramp),
            sheet: SheetSource::new(&appearance.sprite, frames, sheet_use, style.hue),
            brightness: brightness(kind, style),
            covers: emitter.blend == Blend::Alpha,
            is_squared: emitter.light == Light::Squared,
            erodes: is_sprite && emitter.erodes(),
            is_cutout: is_sprite && emitter.cutout,
            ring_softness: ring.map(|ring| ring.softness),
            is_sharp,
            has_pixel_size,
            is_mitred: kind.role == Role::Beam,
            tiles: !is_sprite && (tile_length(kind).is_some() || emitter.scroll.x != 0.0),
            has_depth: false,
            has_streaks: is_sprite && emitter.stretch > 0.0,
            floor: emitter.floor.as_ref().map(|floor| floor.y),
        }
    }

    #[inline(always)]
    pub fn erosion(&self) -> Erosion {
        let matte = self.matte.as_ref();
        let reads_alpha = matte.is_none_or(|matte| matte.confines);
        Erosion { is_cutout: self.is_cutout, band: matte.and_then(|matte| matte.band), reads_alpha }
    }

    /// The factor on a premultiplied colour. Alpha 0 makes the usual "over" blend additive.
    pub(super) fn gain(&self) -> Vec4 {
        Vec4::splat(self.brightness).with_w(self.covers.into())
    }

    /// Its texture, its matte and its ramp.
    pub fn sheets(&self) -> [Option<&SheetSource>; 3] {
        [Some(&self.sheet), self.matte.as_ref().map(|matte| &matte.sheet), self.ramp.as_ref()]
    }

    /// Whether its sprites need more than their texture and their colour.
    pub fn is_styled(&self) -> bool {
        self.erodes || self.ring_softness.is_some() || self.is_sharp
    }
}

pub(super) fn brightness(kind: &Kind, style: &ListStyle) -> f32 {
    let of_light = kind.emitter.brightness;
    if style.blends_light { of_light } else { as_display(of_light) }
}

pub(super) fn as_display(brightness: f32) -> f32 {
    libm::powf(brightness, DISPLAY_POWER)
}
