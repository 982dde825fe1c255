//! What all of a run's rows in the draw list share.

use super::picture::ListStyle;
use super::sheet::SheetSource;
use crate::effect::baked::Role;
use crate::effect::emitter::Light;
use crate::effect::parts::Blend;
use crate::sim::Run;

/// The power that turns a factor on light into about the same change of a display value.
const DISPLAY_POWER: f32 = 1.0 / 2.2;

#[derive(Clone, Debug)]
pub(crate) struct Material {
    pub sheet: SheetSource,
    /// In the space in which the picture blends.
    pub brightness: f32,
    /// It hides what is behind it, and does not only add light.
    pub covers: bool,
    /// The texture's alpha counts twice in the light.
    pub is_squared: bool,
    /// These four are of sprites. What erosion leaves of a cutout is solid.
    pub erodes: bool,
    pub is_cutout: bool,
    /// If they are rings.
    pub ring_softness: Option<f32>,
    /// They are sampled without blur, and keep to whole pixels.
    pub is_sharp: bool,
    /// Sharp ones that have a size of pixel in the world, and move by whole ones of those.
    pub has_grain: bool,
    /// These two are of ribbons: they run straight from corner to corner, and their texture repeats.
    pub is_kinked: bool,
    pub tiles: bool,
    /// Without it, z and its velocity are zero.
    pub has_depth: bool,
    pub has_streaks: bool,
    /// What starts above this height does not move below it between steps.
    pub floor: Option<f32>,
}

impl Material {
    pub fn of(run: &Run, style: &ListStyle) -> Self {
        let emitter = &run.kind.emitter;
        let is_sprite = !run.is_ribbon;
        let has_grain = is_sprite && emitter.pixel.is_some();
        let is_sharp = has_grain || (is_sprite && style.is_pixel_art);
        Self {
            sheet: SheetSource::of(&run.kind.appearance, is_sharp),
            brightness: brightness(run, style),
            covers: emitter.blend == Blend::Alpha,
            is_squared: emitter.light == Light::Squared,
            erodes: is_sprite && emitter.erodes(),
            is_cutout: is_sprite && emitter.cutout,
            ring_softness: emitter.ring.as_ref().filter(|_| is_sprite).map(|ring| ring.softness),
            is_sharp,
            has_grain,
            is_kinked: run.kind.role == Role::Beam,
            tiles: run.is_ribbon && tile_length(run).is_some(),
            has_depth: run.extras.depth,
            has_streaks: is_sprite && emitter.stretch > 0.0,
            floor: emitter.floor.as_ref().map(|floor| floor.y),
        }
    }

    /// Whether its sprites need more than their texture and their colour.
    pub fn is_styled(&self) -> bool {
        self.erodes || self.ring_softness.is_some() || self.is_sharp
    }
}

pub(super) fn brightness(run: &Run, style: &ListStyle) -> f32 {
    let of_light = run.kind.emitter.brightness;
    if style.blends_light { of_light } else { as_display(of_light) }
}

pub(super) fn as_display(brightness: f32) -> f32 {
    libm::powf(brightness, DISPLAY_POWER)
}

/// The length at which a ribbon's texture repeats.
pub(super) fn tile_length(run: &Run) -> Option<f32> {
    let emitter = &run.kind.emitter;
    emitter.trail.as_ref().map(|trail| trail.tile).or(emitter.beam.as_ref().map(|beam| beam.tile)).flatten()
}
