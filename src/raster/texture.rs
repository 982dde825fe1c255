//! Sprites as the CPU samples them. Fetching is most of the cost. So for a sprite without colour, one word holds all
//! four texels that a bilinear sample needs.

use glam::{UVec2, Vec4};
use image::RgbaImage;

use crate::draw::sheet::{self, BLENDED_SHARE, Grid, SHARPENING, SheetSource, SheetUse};
use crate::math::approx::log2;
use crate::math::lanes::Lanes;

/// What a texture's channels have in common.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Channels {
    /// Every channel equals the alpha, since texels are premultiplied.
    White,
    Gray,
    Colored,
}

/// The values of [`Channels`] as integers, since an enum cannot be a const generic parameter.
pub(super) const WHITE: u8 = Channels::White as u8;
pub(super) const GRAY: u8 = Channels::Gray as u8;
pub(super) const COLORED: u8 = Channels::Colored as u8;

/// One mip level. Its side is a power of two.
struct Level {
    /// In a coloured texture, each word is one texel's RGBA. In the others, it is the alphas of a 2 × 2 block of
    /// texels.
    texels: Box<[u32]>,
    /// In a grey texture, the shades of the same 2 × 2 blocks.
    shades: Box<[u32]>,
    hull: Hull,
}

/// An octagon outside which every frame is transparent. It is given as the bounds of x, y, x + y and x - y, which are
/// measured from the frame's centre in frame widths.
#[derive(Clone, Copy)]
pub(super) struct Hull {
    pub least: Vec4,
    pub greatest: Vec4,
}

impl Hull {
    fn around(image: &RgbaImage, grid: Grid) -> Self {
        let cell = image.width() / grid.across;
        let mut hull = Self { least: Vec4::MAX, greatest: Vec4::MIN };
        for (x, y, _) in image.enumerate_pixels().filter(|(.., texel)| texel.0 != [0; 4]) {
            let centre = (UVec2::new(x % cell, y % cell).as_vec2() + 0.5) / cell as f32 - 0.5;
            let measures = Vec4::new(centre.x, centre.y, centre.x + centre.y, centre.x - centre.y);
            hull = Self { least: hull.least.min(measures), greatest: hull.greatest.max(measures) };
        }
        // Filtering carries a texel as far as its neighbours' centres.
        let reach = Vec4::new(1.0, 1.0, 2.0, 2.0) / cell as f32;
        Self { least: hull.least - reach, greatest: hull.greatest + reach }
    }
}

pub(super) struct Texture {
    source: SheetSource,
    pub channels: Channels,
    pub grid: Grid,
    pub sharp_frame: UVec2,
    levels: Vec<Level>,
}

impl Texture {
    fn new(source: SheetSource) -> Self {
        let sheet::Sheet { grid, sharp_frame, levels } = source.prepare(sheet::MAX_SIDE);
        let all = |test: fn([u8; 4]) -> bool| levels[0].pixels().all(|pixel| test(pixel.0));
        let channels = if source.sheet_use == SheetUse::Ramp {
            Channels::Colored
        } else if all(|[r, g, b, a]| r == a && g == a && b == a) {
            Channels::White
        } else if all(|[r, g, b, _]| r == g && g == b) {
            Channels::Gray
        } else {
            Channels::Colored
        };
        let level = |image: &RgbaImage| {
            let (texels, shades) = match channels {
                Channels::White => (blocks_of_four(image, 3), Box::default()),
                Channels::Gray => (blocks_of_four(image, 3), blocks_of_four(image, 0)),
                Channels::Colored => {
                    (image.pixels().map(|pixel| u32::from_le_bytes(pixel.0)).collect(), Box::default())
                }
            };
            Level { texels, shades, hull: Hull::around(image, grid) }
        };
        Self { source, channels, grid, sharp_frame, levels: levels.iter().map(level).collect() }
    }

    /// The mip level for a frame that is drawn this many `pixels` across. Its fraction is the weight of the next
    /// coarser level.
    #[inline(always)]
    pub fn level_for<L: Lanes>(&self, l: L, pixels: L::Real) -> L::Real {
        let coarsest = l.real((self.levels.len() - 1) as f32);
        let exact = l.min(l.greater(coarsest - log2(l, pixels) - SHARPENING, l.real(0.0)), coarsest);
        let whole = l.floor(exact);
        whole + l.saturate((exact - whole - 0.5) * (1.0 / BLENDED_SHARE) + 0.5)
    }

    /// Reads this texture as a ramp, and returns the colour for a `brightness`.
    #[inline(always)]
    pub fn ramp_color<L: Lanes>(&self, l: L, brightness: L::Real) -> [L::Real; 4] {
        let entries = &self.levels[0].texels;
        let bytes = l.gather(entries, l.truncate(l.saturate(brightness) * (entries.len() - 1) as f32 + 0.5));
        let mut color = [l.real(0.0); 4];
        for (channel, shift) in color.iter_mut().zip([0, 8, 16, 24]) {
            *channel = l.to_real((bytes >> shift) & 0xff) * (1.0 / 255.0);
        }
        color
    }

    #[inline(always)]
    pub fn hull(&self, level: f32) -> Hull {
        let [finer, coarser] = [level.floor(), level.ceil()].map(|level| self.levels[level as usize].hull);
        Hull { least: finer.least.min(coarser.least), greatest: finer.greatest.max(coarser.greatest) }
    }

    #[inline(always)]
    pub fn sampler(&self, frame: u32, level: f32) -> Sampler<'_> {
        let finer = level as u32;
        let coarser_share = level - finer as f32;
        let coarser = self.frame_level(frame, finer + u32::from(coarser_share > 0.0));
        Sampler { finer: self.frame_level(frame, finer), coarser, coarser_share }
    }

    #[inline(always)]
    fn frame_level(&self, frame: u32, level: u32) -> FrameLevel<'_> {
        let cell = self.grid.cell >> level;
        let side = cell * self.grid.across;
        let column = frame & (self.grid.across - 1);
        let row = frame >> self.grid.across.trailing_zeros();
        let Level { texels, shades, .. } = &self.levels[level as usize];
        let scale = (cell * FRACTIONS) as f32;
        let last = ((cell - 1) * FRACTIONS) as f32;
        FrameLevel { texels, shades, side, corner: (row * side + column) * cell, scale, last }
    }
}

/// For each texel, one `channel` of the 2 × 2 block that starts there: the left column, and then the right one.
fn blocks_of_four(image: &RgbaImage, channel: usize) -> Box<[u32]> {
    let last = image.width() - 1;
    let block = |(x, y, _)| {
        let right = last.min(x + 1);
        let below = last.min(y + 1);
        u32::from_le_bytes([(x, y), (x, below), (right, y), (right, below)].map(|place| image[place].0[channel]))
    };
    image.enumerate_pixels().map(block).collect()
}

/// Texture coordinates are fixed-point numbers with this many steps to a texel, as on a GPU.
const FRACTIONS: u32 = 256;
const EVEN_BYTES: u32 = 0x00ff_00ff;

/// One frame at one level.
#[derive(Clone, Copy)]
struct FrameLevel<'a> {
    texels: &'a [u32],
    shades: &'a [u32],
    side: u32,
    /// The index of the frame's first texel.
    corner: u32,
    /// The frame's side, and the centre of its last texel, in [`FRACTIONS`] of a texel.
    scale: f32,
    last: f32,
}

impl FrameLevel<'_> {
    /// Converts a coordinate to fixed point, counted from the first texel's centre. It is clamped to the frame, so that
    /// neighbouring frames do not bleed in.
    #[inline(always)]
    fn fixed_point<L: Lanes>(&self, l: L, place: L::Real) -> L::Word {
        let from_first = place * self.scale - (FRACTIONS as f32 / 2.0 - 0.5);
        l.truncate(l.min(l.greater(from_first, l.real(0.0)), l.real(self.last)))
    }

    #[inline(always)]
    fn sample<L: Lanes, const CHANNELS: u8>(&self, l: L, u: L::Real, v: L::Real) -> [L::Real; 4] {
        let (x, y) = (self.fixed_point(l, u), self.fixed_point(l, v));
        let index = l.wrapping_add(l.add_words(l.wrapping_mul(y >> 8, self.side), x >> 8), self.corner);
        let weights = Weights::new(l, x & 0xff, y & 0xff);
        if CHANNELS != COLORED {
            let alpha = weights.of_block(l, l.gather(self.texels, index));
            let shade = if CHANNELS == GRAY { weights.of_block(l, l.gather(self.shades, index)) } else { alpha };
            return [shade, shade, shade, alpha];
        }
        // A neighbour outside the frame has no weight.
        let below = l.wrapping_add(index, self.side);
        let left = [l.gather(self.texels, index), l.gather(self.texels, below)];
        let right = [l.gather(self.texels, l.wrapping_add(index, 1)), l.gather(self.texels, l.wrapping_add(below, 1))];
        let red_blue = [weights.down(l, left[0], left[1]), weights.down(l, right[0], right[1])];
        let green_alpha = [weights.down(l, left[0] >> 8, left[1] >> 8), weights.down(l, right[0] >> 8, right[1] >> 8)];
        [
            weights.across(l, red_blue[0] & 0xffff, red_blue[1] & 0xffff),
            weights.across(l, green_alpha[0] & 0xffff, green_alpha[1] & 0xffff),
            weights.across(l, red_blue[0] >> 16, red_blue[1] >> 16),
            weights.across(l, green_alpha[0] >> 16, green_alpha[1] >> 16),
        ]
    }
}

/// Bilinear filtering. It mixes vertically in integers, two bytes at a time, and then horizontally in floats.
struct Weights<L: Lanes> {
    upper: L::Word,
    lower: L::Word,
    right: L::Real,
}

impl<L: Lanes> Weights<L> {
    #[inline(always)]
    fn new(l: L, x: L::Word, y: L::Word) -> Self {
        // This is FRACTIONS - y, in two's complement.
        let upper = l.wrapping_add(y ^ l.word(u32::MAX), FRACTIONS + 1);
        Self { upper, lower: y, right: l.to_real(x) * (1.0 / FRACTIONS as f32) }
    }

    /// Mixes the even bytes of two words, into the two halves of one.
    #[inline(always)]
    fn down(&self, l: L, upper: L::Word, lower: L::Word) -> L::Word {
        l.add_words(l.mul_words(upper & EVEN_BYTES, self.upper), l.mul_words(lower & EVEN_BYTES, self.lower))
    }

    #[inline(always)]
    fn across(&self, l: L, left: L::Word, right: L::Word) -> L::Real {
        l.lerp(l.to_real(left), l.to_real(right), self.right) * (1.0 / (255 * FRACTIONS) as f32)
    }

    #[inline(always)]
    fn of_block(&self, l: L, block: L::Word) -> L::Real {
        let columns = self.down(l, block, block >> 8);
        self.across(l, columns & 0xffff, columns >> 16)
    }
}

/// Samples one frame, at one level or between two.
pub(super) struct Sampler<'a> {
    finer: FrameLevel<'a>,
    coarser: FrameLevel<'a>,
    coarser_share: f32,
}

impl Sampler<'_> {
    /// The premultiplied texel at a place from 0 to 1 across the frame and down it.
    #[inline(always)]
    pub fn sample<L: Lanes, const CHANNELS: u8>(&self, l: L, u: L::Real, v: L::Real) -> [L::Real; 4] {
        let mut texel = self.finer.sample::<L, CHANNELS>(l, u, v);
        if self.coarser_share > 0.0 {
            for (channel, coarser) in texel.iter_mut().zip(self.coarser.sample::<L, CHANNELS>(l, u, v)) {
                *channel = l.lerp(*channel, coarser, l.real(self.coarser_share));
            }
        }
        with_equal_channels::<L, CHANNELS>(texel)
    }
}

/// Copies the channels that are known to be equal, so that the compiler works each value out only once.
#[inline(always)]
pub(super) fn with_equal_channels<L: Lanes, const CHANNELS: u8>(texel: [L::Real; 4]) -> [L::Real; 4] {
    match CHANNELS {
        WHITE => [texel[3]; 4],
        GRAY => [texel[0], texel[0], texel[0], texel[3]],
        _ => texel,
    }
}

/// The textures that have been used, of which the built-in ones are made at the start.
pub(super) struct Textures(Vec<Texture>);

impl Textures {
    pub fn new() -> Self {
        Self(SheetSource::built_in().map(Texture::new).collect())
    }

    /// Drops the textures whose images no effect uses any more. The indices of the others may change.
    pub fn forget_abandoned(&mut self) {
        let is_abandoned = |all: &[Texture], index: usize| {
            let source = &all[index].source;
            source.is_abandoned(all.iter().filter(|other| other.source.has_image_of(source)).count())
        };
        while let Some(index) = (0..self.0.len()).find(|&index| is_abandoned(&self.0, index)) {
            self.0.swap_remove(index);
        }
    }

    pub fn find(&self, source: &SheetSource) -> Option<usize> {
        self.0.iter().position(|texture| texture.source == *source)
    }

    pub fn insert(&mut self, source: &SheetSource) -> usize {
        self.0.push(Texture::new(source.clone()));
        self.0.len() - 1
    }

    pub fn get(&self, index: usize) -> &Texture {
        &self.0[index]
    }
}
