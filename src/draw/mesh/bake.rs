//! Works out the texels of a recipe, as the painters work out pixels.

use glam::{UVec2, Vec2, Vec3, Vec4};
use image::RgbaImage;

use super::recipe::{Recipe, Stage};
use crate::draw::cover::NARROWEST_ERODED_EDGE;
use crate::draw::sheet::{LAST_UV, MAX_SIDE, Sheet, SheetSource, SheetUse};
use crate::draw::sprites::RAMP_TAPS;
use crate::math::lanes::Scalar;

/// The budget of texels for all cells of one recipe at full size: with stages, and without.
const STAGED_TEXELS: u32 = 1 << 20;
const UNSTAGED_TEXELS: u32 = 1 << 21;
/// A matte is baked at no less than this side, however small the texture that it cuts.
const MATTE_SIDE: u32 = 128;
/// Each of a sharp sprite's pixels becomes a square of so many texels, which a linear filter hardly blurs.
const SHARP_SCALE: u32 = 8;

/// One cell at one size, premultiplied.
pub(super) struct Texels {
    pub size: UVec2,
    pub values: Vec<Vec4>,
}

impl Texels {
    /// The next smaller mip level, by a box filter.
    pub fn halved(&self, keeps_width: bool) -> Self {
        let step = UVec2::new(if keeps_width { 1 } else { 2 }, 2);
        let size = self.size / step;
        let at = |place: UVec2| self.values[(place.y * self.size.x + place.x) as usize];
        let mean = |index: u32| {
            let first = UVec2::new(index % size.x, index / size.x) * step;
            let last = first + step - 1;
            (at(first) + at(first.with_x(last.x)) + at(first.with_y(last.y)) + at(last)) * 0.25
        };
        Self { size, values: (0..size.element_product()).map(mean).collect() }
    }
}

/// The frames of a sheet, ready to be sampled.
pub(super) struct Frames {
    sheet: Sheet,
    level: usize,
    is_sharp: bool,
}

impl Frames {
    fn of(source: &SheetSource) -> Self {
        Self { sheet: source.prepare(MAX_SIDE), level: 0, is_sharp: source.sheet_use == SheetUse::Sharp }
    }

    /// Picks the mip level for filling a cell of this `side`.
    fn for_side(mut self, side: u32) -> Self {
        if !self.is_sharp {
            self.level = (self.sheet.grid.cell / side).max(1).ilog2() as usize;
        }
        self
    }

    fn image(&self) -> &RgbaImage {
        &self.sheet.levels[self.level]
    }

    /// The nearest texel of a sharp sheet, and a bilinear sample of any other.
    pub fn sample(&self, frame: u32, uv: Vec2) -> Vec4 {
        let cell = self.sheet.grid.cell >> self.level;
        let corner = UVec2::new(frame % self.sheet.grid.across, frame / self.sheet.grid.across) * cell;
        let texel = |place: Vec2| {
            let place = corner + place.as_uvec2().min(UVec2::splat(cell - 1));
            unit_color(self.image()[(place.x, place.y)].0)
        };
        if self.is_sharp {
            return texel(uv.min(Vec2::splat(LAST_UV)) * self.sheet.sharp_frame.as_vec2());
        }
        let place = (uv * cell as f32 - 0.5).max(Vec2::ZERO);
        let part = place.fract();
        let upper = texel(place).lerp(texel(place + Vec2::X), part.x);
        let lower = texel(place + Vec2::Y).lerp(texel(place + Vec2::ONE), part.x);
        upper.lerp(lower, part.y)
    }
}

fn unit_color(bytes: [u8; 4]) -> Vec4 {
    Vec4::from(bytes.map(f32::from)) / 255.0
}

pub(super) struct Baker<'a> {
    recipe: &'a Recipe,
    /// The side of a cell at full size, which is a power of two.
    pub side: u32,
    frames: Frames,
    pub matte: Option<Frames>,
    ramp: Option<Frames>,
    /// The last cell before its erosion. It is cached because most stages differ only in their erosion.
    last: Option<(CellKey, Vec<Uneroded>)>,
}

/// A frame, and how far the texture and the matte have scrolled.
type CellKey = (u32, [Vec2; 2]);

/// A texel in its final colour, with what erosion needs to know of it.
struct Uneroded {
    texel: Vec4,
    alpha: f32,
    thickness: f32,
    edge: f32,
}

/// A texel, and the thickness that erosion compares with its threshold.
#[derive(Clone, Copy)]
struct Sample {
    texel: Vec4,
    thickness: f32,
}

impl Sample {
    fn brightness(self) -> f32 {
        self.texel.truncate().dot(Vec3::splat(1.0 / 3.0))
    }
}

impl<'a> Baker<'a> {
    /// Each of the `halvings` quarters the texels that a large recipe may have.
    pub fn new(recipe: &'a Recipe, halvings: u32) -> Self {
        let frames = Frames::of(&recipe.sheet);
        let mut wanted = frames.sheet.grid.cell * if frames.is_sharp { SHARP_SCALE } else { 1 };
        if recipe.matte.is_some() {
            wanted = wanted.max(MATTE_SIDE);
        }
        let stages = recipe.stages.len() as u32;
        let texels = if stages > 1 { STAGED_TEXELS } else { UNSTAGED_TEXELS } >> (2 * halvings);
        let affordable = (texels / (stages * recipe.sheet.frame_count())).isqrt().max(1);
        let side = wanted.min(1 << affordable.ilog2());
        Self {
            recipe,
            side,
            frames: frames.for_side(side),
            matte: recipe.matte.as_ref().map(|matte| Frames::of(&matte.sheet).for_side(side)),
            ramp: recipe.ramp.as_ref().map(Frames::of),
            last: None,
        }
    }

    pub fn bake(&mut self, frame: u32, stage: &Stage) -> Texels {
        let key = (frame, [stage.scroll, stage.matte_scroll]);
        let uneroded = match self.last.take() {
            Some((last_key, uneroded)) if last_key == key => uneroded,
            _ => self.paint(frame, stage),
        };
        let values = uneroded.iter().map(|texel| self.erode(texel, stage.eroded)).collect();
        self.last = Some((key, uneroded));
        Texels { size: UVec2::splat(self.side), values }
    }

    fn paint(&self, frame: u32, stage: &Stage) -> Vec<Uneroded> {
        let side = self.side as usize;
        let centre = |index: usize| (Vec2::new((index % side) as f32, (index / side) as f32) + 0.5) / side as f32;
        let samples: Vec<_> = (0..side * side).map(|index| self.read(frame, stage, centre(index))).collect();
        let shade = |index: usize| {
            let right = if (index + 1).is_multiple_of(side) { index } else { index + 1 };
            let below = if index + side < samples.len() { index + side } else { index };
            self.shade(samples[index], [samples[right], samples[below]])
        };
        (0..side * side).map(shade).collect()
    }

    fn read(&self, frame: u32, stage: &Stage, uv: Vec2) -> Sample {
        let scrolled = |scroll: Vec2| (uv + Vec2::new(-scroll.x, scroll.y)).fract_gl();
        let texel = self.frames.sample(frame, scrolled(stage.scroll));
        let matte = match &self.matte {
            Some(matte) if !self.recipe.has_vertex_matte => matte,
            _ => return Sample { texel, thickness: texel.w },
        };
        let thickness = matte.sample(0, scrolled(stage.matte_scroll)).w;
        if self.recipe.matte.as_ref().is_some_and(|matte| matte.confines) {
            Sample { texel: texel * thickness, thickness: texel.w * thickness }
        } else {
            Sample { texel, thickness }
        }
    }

    /// Applies the ramp. The differences to the samples `beside` this one stand in for a shader's derivatives, which
    /// anti-alias the eroded edge and the ramp's steps.
    fn shade(&self, here: Sample, beside: [Sample; 2]) -> Uneroded {
        let change = |value: fn(Sample) -> f32| {
            if self.frames.is_sharp {
                0.0
            } else {
                beside.into_iter().map(|other| (value(other) - value(here)).abs()).sum()
            }
        };
        let mut texel = here.texel;
        if let Some(ramp) = &self.ramp {
            let entries: &[[u8; 4]] = ramp.image().as_raw().as_chunks().0;
            let brightening = change(Sample::brightness);
            let color = |tap: f32| {
                let brightness = (here.brightness() + brightening * tap).clamp(0.0, 1.0);
                unit_color(entries[(brightness * (entries.len() - 1) as f32 + 0.5) as usize])
            };
            texel = RAMP_TAPS.into_iter().map(color).sum::<Vec4>() * (texel.w / RAMP_TAPS.len() as f32);
        }
        let edge = change(|sample| sample.thickness).max(NARROWEST_ERODED_EDGE);
        Uneroded { texel, alpha: here.texel.w, thickness: here.thickness, edge }
    }

    fn erode(&self, &Uneroded { mut texel, alpha, thickness, edge }: &Uneroded, eroded: f32) -> Vec4 {
        if let Some(erosion) = self.recipe.erosion
            && !self.recipe.has_vertex_matte
        {
            texel *= erosion.coverage(Scalar, eroded, thickness, alpha, edge);
        }
        if self.recipe.is_squared {
            texel = (texel.truncate() * texel.w).extend(texel.w);
        }
        texel
    }
}
