//! How a frame is to be shown.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::camera::{Camera, Viewport};
use crate::effect::color::Rgba;
use crate::effect::sprite::Image;
use crate::effect::{BlendSpace, Look};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(not(sparkbox_runtime), derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Drawing {
    /// A textured quad for each particle
    Sprites,
    /// A pixel for each particle: much faster for millions of tiny ones
    Points,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum View {
    Color,
    Luminance,
    /// How many quads cover each pixel.
    Overdraw,
    /// Matter is coloured by its temperature.
    Heat,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Picture {
    pub viewport: Viewport,
    pub camera: Camera,
    pub look: Look,
    /// Steps from the state to the moment to show.
    pub lead: f32,
    /// The picture follows the clock, so the workers choose the lead themselves.
    pub is_live: bool,
    pub drawing: Drawing,
    pub view: View,
    /// Premultiplied, and without the look's background.
    pub is_transparent: bool,
    /// Bloom fades towards the edges. Over a game's scene, a halo that reached them would show as a box.
    pub fades_bloom: bool,
    /// Dithering hides banding on a screen, but makes files larger.
    pub dither: bool,
    /// Every sprite is sharp and keeps to whole pixels.
    pub is_pixel_art: bool,
    /// The rotation of every particle's hue, in degrees.
    pub hue: f32,
}

impl Picture {
    /// The range of the dither noise, in 8-bit steps. It is under 1, so a value that is exactly a byte stays that byte.
    pub const DITHER_DEPTH: f32 = 0.8;

    pub fn new(viewport: Viewport, look: Look) -> Self {
        Self {
            viewport,
            camera: Camera::default(),
            look,
            lead: 0.0,
            is_live: false,
            drawing: Drawing::Sprites,
            view: View::Color,
            is_transparent: false,
            fades_bloom: false,
            dither: false,
            is_pixel_art: false,
            hue: 0.0,
        }
    }

    /// Pixels to a world unit, in the focal plane.
    pub fn scale(&self) -> f32 {
        self.viewport.scale * self.camera.zoom
    }

    pub fn blends_light(&self) -> bool {
        self.look.space == BlendSpace::Linear
    }

    pub fn blooms(&self) -> bool {
        self.look.bloom > 0.0 && self.view != View::Overdraw
    }

    pub fn list_style(&self) -> ListStyle {
        ListStyle {
            drawing: self.drawing,
            lead: self.lead,
            blends_light: self.blends_light(),
            has_liquid_surfaces: self.view != View::Overdraw,
            shows_heat: self.view == View::Heat,
            is_pixel_art: self.is_pixel_art,
            hue: self.hue,
            towards_eye: self.camera.towards_eye(),
        }
    }
}

/// The settings of a picture that its draw list depends on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ListStyle {
    pub drawing: Drawing,
    pub lead: f32,
    pub blends_light: bool,
    /// If this is false, liquids are drawn as sprites.
    pub has_liquid_surfaces: bool,
    pub shows_heat: bool,
    pub is_pixel_art: bool,
    pub hue: f32,
    /// The direction by which effects are sorted by depth.
    pub towards_eye: Vec3,
}

pub(crate) const CHECKER_COLORS: [Rgba; 2] = [Rgba([96, 96, 102, 255]), Rgba([136, 136, 142, 255])];
/// A square of the checkerboard, in logical pixels.
const CHECKER_SIDE: f32 = 16.0;

/// What a transparent picture is laid over, as a game would lay an export over its scene.
#[cfg_attr(not(any(test, feature = "editor")), expect(dead_code, reason = "only the editor chooses one"))]
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Backdrop {
    Color(Rgba),
    Checkerboard,
    /// The image is centred on the origin, with one pixel to a world unit.
    Image(Arc<Image>),
}

/// A backdrop in the pixels of one picture.
pub(crate) struct PlacedBackdrop<'a> {
    /// The colours of the checkerboard's squares, which lie under the image.
    pub colors: [Rgba; 2],
    pub square: f32,
    pub image: Option<&'a Arc<Image>>,
    pub image_centre: Vec2,
    pub image_size: Vec2,
}

impl Backdrop {
    pub fn placed_in(&self, picture: &Picture) -> PlacedBackdrop<'_> {
        let (colors, image) = match self {
            Self::Color(color) => ([*color; 2], None),
            Self::Checkerboard => (CHECKER_COLORS, None),
            Self::Image(image) => ([Rgba::BLACK; 2], Some(image)),
        };
        PlacedBackdrop {
            colors,
            square: CHECKER_SIDE * picture.viewport.scale,
            image,
            image_centre: picture.camera.to_pixel(Vec3::ZERO, picture.viewport).unwrap_or_default(),
            image_size: image.map_or(Vec2::ONE, |image| Vec2::new(image.width as f32, image.height as f32))
                * picture.scale(),
        }
    }
}
