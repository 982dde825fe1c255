//! From light to 8-bit pixels: the background, the glow, tone mapping, sRGB, a backdrop and the walls. `compose` in
//! `shaders/post.wgsl` does the same on the GPU.

use glam::{Vec2, Vec3};

use super::glow::{self, GlowRow, ScratchRows};
use super::light::{StoredTile, TiledImage};
use super::liquids::NOISE_STEPS;
use super::tiles::{TILE_WIDTH, pixel_centres};
use crate::draw::{Picture, PlacedBackdrop, View};
use crate::effect::color::{self, Rgba};
use crate::math::approx::{log2, smoothstep};
use crate::math::lanes::{Lanes, Scalar};
use crate::math::srgb::{to_display, to_linear};

/// Tone mapping leaves light under this level unchanged.
const KNEE: f32 = 0.7;
/// This share of the brightest channel's excess over 1 is added to every channel.
const SPILL: f32 = 0.035;
/// A glow fainter than this changes no byte by a tenth of a step.
const FAINTEST_GLOW: f32 = 3e-5;
/// Where a glow fades towards the picture's edges, it does so over this share of each side.
const FADED_SHARE: f32 = 0.16;
/// The Rec. 709 weights.
const LUMINANCE: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);

/// All that a finished picture is made from.
pub(super) struct Finish<'a> {
    pub picture: &'a Picture,
    pub light: &'a TiledImage,
    pub glow: Option<&'a glow::Level>,
    pub backdrop: Option<PlacedBackdrop<'a>>,
    pub walls: Option<&'a TiledImage>,
    /// The pixels' bytes are blue, green, red and alpha.
    pub is_bgra: bool,
}

impl Finish<'_> {
    /// The background's colour, in the picture's blend space.
    pub fn background(&self) -> Vec3 {
        let background = if self.picture.is_transparent { Rgba::BLACK } else { self.picture.look.background };
        let display = background.to_unit().truncate();
        if self.picture.blends_light() { color::to_linear(display) } else { display }
    }

    /// Fills row `y` of the picture, up to the end of its last tile.
    #[inline(always)]
    pub fn row<L: Lanes>(&self, l: L, background: Vec3, y: usize, lines: &mut ScratchRows, pixels: &mut [u32]) {
        let zero = l.real(0.0);
        let empty = self.pack(Scalar, self.display(Scalar, background, [0.0; 4], [0.0; 3], 0.0));
        let mut glow_row = None;
        if let Some(level) = self.glow {
            glow_row = Some(level.under_row(l, y, self.picture.look.bloom * glow::GAIN, lines));
        }
        let mut glow = [[0.0; TILE_WIDTH]; 3];
        for (first, pixels) in (0..).step_by(TILE_WIDTH).zip(pixels.chunks_mut(TILE_WIDTH)) {
            let tile = self.light.tiles.at(first, y);
            let light = self.light.tile(tile);
            let walls = self.walls.and_then(|walls| walls.tile(tile));
            let is_glowing = self.widen_glow(l, glow_row.as_ref(), first, y, &mut glow);
            let is_empty = light.is_none() && walls.is_none() && !is_glowing && self.backdrop.is_none();
            if is_empty {
                pixels.fill(empty);
                continue;
            }
            let backdrop = self.backdrop.as_ref().map(|backdrop| backdrop_row(backdrop, first, y));
            for at in (0..TILE_WIDTH).step_by(L::WIDTH) {
                let index = StoredTile::index_of(at, y);
                let light = match light {
                    Some(tile) => tile.load(l, index),
                    None => [zero; 4],
                };
                let mut glowing = [zero; 3];
                if is_glowing {
                    glowing = [l.load_reals(&glow[0], at), l.load_reals(&glow[1], at), l.load_reals(&glow[2], at)];
                }
                let mut display = self.display(l, background, light, glowing, self.dither(l, first + at, y));
                if let Some([red, green, blue]) = &backdrop {
                    let under = [l.load_reals(red, at), l.load_reals(green, at), l.load_reals(blue, at), l.real(1.0)];
                    display = over(l, display, under);
                }
                if let Some(walls) = walls {
                    display = over(l, walls.load(l, index), display);
                }
                l.store_words(self.pack(l, display), pixels, at);
            }
        }
    }

    /// Returns whether there is any glow in one tile's width of row `y`, from column `first`. If so, it is written to
    /// `glow`.
    #[inline(always)]
    fn widen_glow<L: Lanes>(
        &self,
        l: L,
        row: Option<&GlowRow<'_>>,
        first: usize,
        y: usize,
        glow: &mut [[f32; TILE_WIDTH]; 3],
    ) -> bool {
        let Some(row) = row else { return false };
        if !row.shows(l, first, FAINTEST_GLOW) {
            return false;
        }
        row.widen(l, first, glow);
        if self.picture.fades_bloom {
            let size = self.picture.viewport.size.as_vec2();
            let of_row = kept_from_edges(Scalar, (y as f32 + 0.5) / size.y);
            for at in (0..TILE_WIDTH).step_by(L::WIDTH) {
                let kept = kept_from_edges(l, pixel_centres(l, first + at) * (1.0 / size.x)) * of_row;
                for channel in &mut *glow {
                    l.store_reals(l.load_reals(channel, at) * kept, channel, at);
                }
            }
        }
        true
    }

    /// Puts the `scene` over the background, adds the glow and maps tones. Returns premultiplied display values.
    #[inline(always)]
    fn display<L: Lanes>(
        &self,
        l: L,
        background: Vec3,
        scene: [L::Real; 4],
        glow: [L::Real; 3],
        dither: L::Real,
    ) -> [L::Real; 4] {
        let picture = self.picture;
        let one = l.real(1.0);
        if picture.view == View::Overdraw {
            return overdraw_color(l, scene[0]);
        }
        let mut light = [scene[0], scene[1], scene[2]];
        for (channel, light) in light.iter_mut().enumerate() {
            let blended = *light + l.greater(one - scene[3], l.real(0.0)) * background[channel];
            let linear = if picture.blends_light() { blended } else { to_linear(l, blended) };
            *light = linear + glow[channel];
        }
        if picture.look.tone_map {
            light = tone_mapped(l, light);
        }
        light = [l.min(light[0], one), l.min(light[1], one), l.min(light[2], one)];
        if picture.view == View::Luminance {
            light = [light[0] * LUMINANCE.x + light[1] * LUMINANCE.y + light[2] * LUMINANCE.z; 3];
        }
        let alpha = if picture.is_transparent { scene[3] } else { one };
        [to_display(l, light[0]) + dither, to_display(l, light[1]) + dither, to_display(l, light[2]) + dither, alpha]
    }

    /// The dither noise for a vector of pixels from `x` on in row `y`.
    #[inline(always)]
    fn dither<L: Lanes>(&self, l: L, x: usize, y: usize) -> L::Real {
        if !self.picture.dither {
            return l.real(0.0);
        }
        let noise = pixel_centres(l, x) * NOISE_STEPS.x + (y as f32 + 0.5) * NOISE_STEPS.y;
        (noise - l.floor(noise) - 0.5) * (Picture::DITHER_DEPTH / 255.0)
    }

    #[inline(always)]
    fn pack<L: Lanes>(&self, l: L, [red, green, blue, alpha]: [L::Real; 4]) -> L::Word {
        let (first, third) = if self.is_bgra { (blue, red) } else { (red, blue) };
        byte(l, first) | byte(l, green) << 8 | byte(l, third) << 16 | byte(l, alpha) << 24
    }
}

#[inline(always)]
fn byte<L: Lanes>(l: L, value: L::Real) -> L::Word {
    l.truncate(l.saturate(value) * 255.0 + 0.5)
}

/// The Porter-Duff "over" operator, for premultiplied colours.
#[inline(always)]
fn over<L: Lanes>(l: L, mut upper: [L::Real; 4], lower: [L::Real; 4]) -> [L::Real; 4] {
    let kept = l.real(1.0) - upper[3];
    for (upper, lower) in upper.iter_mut().zip(lower) {
        *upper = *upper + lower * kept;
    }
    upper
}

/// The share of the glow that is kept at a `place` from 0 to 1 across the picture.
#[inline(always)]
fn kept_from_edges<L: Lanes>(l: L, place: L::Real) -> L::Real {
    smoothstep(l, 0.0, FADED_SHARE, l.min(place, l.real(1.0) - place))
}

/// Above the knee, each channel follows a Reinhard curve: knee + x (1 - knee) / (x + 1 - knee), where x is its excess.
/// The channels roll off separately, as on film, so bright orange turns yellow and then white.
#[inline(always)]
fn tone_mapped<L: Lanes>(l: L, mut light: [L::Real; 3]) -> [L::Real; 3] {
    let peak = l.greater(light[0], l.greater(light[1], light[2]));
    if l.bits(l.less(l.real(KNEE), peak)) == 0 {
        return light;
    }
    let spilt = l.greater(peak - 1.0, l.real(0.0)) * SPILL;
    for channel in &mut light {
        let over = l.greater(*channel + spilt - KNEE, l.real(0.0));
        *channel = l.min(*channel + spilt, l.real(KNEE)) + over * (1.0 - KNEE) / (over + (1.0 - KNEE));
    }
    light
}

/// The colour of the overdraw view: black for no layers, then blue, green, yellow, red and white at 1, 4, 16, 64 and
/// 256.
#[inline(always)]
fn overdraw_color<L: Lanes>(l: L, layers: L::Real) -> [L::Real; 4] {
    const SCALE: [[f32; 3]; 5] = [[0.1, 0.15, 0.7], [0.1, 0.7, 0.3], [0.95, 0.85, 0.1], [0.9, 0.1, 0.05], [1.0; 3]];
    let place = log2(l, l.greater(layers, l.real(1.0))) * 0.5;
    let mut color = [l.real(1.0); 4];
    for (channel, color) in color[..3].iter_mut().enumerate() {
        *color = l.real(SCALE[0][channel]);
        for (stop, [from, to]) in SCALE.array_windows().enumerate() {
            *color = *color + l.saturate(place - stop as f32) * (to[channel] - from[channel]);
        }
        *color = *color * l.min(layers, l.real(1.0));
    }
    color
}

/// Each channel of a backdrop, for a tile's width of pixels from `first` on.
fn backdrop_row(backdrop: &PlacedBackdrop<'_>, first: usize, y: usize) -> [[f32; TILE_WIDTH]; 3] {
    let colors = backdrop.colors.map(Rgba::to_unit);
    let mut row = [[0.0; TILE_WIDTH]; 3];
    for at in 0..TILE_WIDTH {
        let pixel = Vec2::new((first + at) as f32, y as f32) + 0.5;
        let mut color = colors[(pixel / backdrop.square).as_uvec2().element_sum() as usize % 2];
        let place = (pixel - backdrop.image_centre) / backdrop.image_size + 0.5;
        if let Some(image) = backdrop.image
            && place.cmpge(Vec2::ZERO).all()
            && place.cmple(Vec2::ONE).all()
        {
            let texel = image.filtered(place);
            color += (texel - color) * texel.w;
        }
        for (channel, row) in row.iter_mut().enumerate() {
            row[at] = color[channel];
        }
    }
    row
}
