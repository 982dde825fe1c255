//! What is baked into the atlas for one kind of particle.

use glam::{Vec2, Vec3, Vec4};

use crate::draw::cover::Erosion;
use crate::draw::material::{Material, MatteStyle};
use crate::draw::picture::{Drawing, ListStyle};
use crate::draw::sheet::{SheetSource, SheetUse};
use crate::effect::baked::Kind;
use crate::effect::sprite::{Builtin, Sprite};
use crate::math::lanes::Scalar;

/// What changes over time is baked at this many stages. Each frame of a sheet needs all of them, so a sheet of several
/// frames gets half as many, and a long flipbook fewer still.
const MOST_STAGES: u32 = 16;
const MOST_STAGED_CELLS: u32 = 1024;

/// The style of a game's draw list. A stock shader blends display values, and not linear light.
pub(super) fn list_style(hue: f32) -> ListStyle {
    ListStyle {
        drawing: Drawing::Sprites,
        lead: 0.0,
        blends_light: false,
        has_liquid_surfaces: true,
        shows_heat: false,
        is_pixel_art: false,
        hue,
        towards_eye: Vec3::Z,
    }
}

/// The state of a sprite that one cell shows.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Stage {
    pub eroded: f32,
    pub scroll: Vec2,
    pub matte_scroll: Vec2,
}

/// What picks a particle's stage.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Staging {
    None,
    Erosion {
        least: f32,
        greatest: f32,
    },
    /// The sprite both erodes and scrolls under a matte, so the stages follow a typical life.
    Progress,
    /// How far one axis has scrolled. 0 and 1 are the texture's x and y, and 2 and 3 are the matte's.
    Phase(usize),
}

/// All that decides the texels of a kind. Equal recipes share their cells.
#[derive(Clone, PartialEq)]
pub(super) struct Recipe {
    pub sheet: SheetSource,
    pub matte: Option<MatteStyle>,
    pub ramp: Option<SheetSource>,
    pub erosion: Option<Erosion>,
    pub is_squared: bool,
    /// The sprite is drawn long and thin, so its smaller levels lose only height.
    pub is_strip: bool,
    /// The texture is bent round a ring while the matte lies flat. So the matte cannot be baked in, and is sampled at
    /// the vertices instead.
    pub has_vertex_matte: bool,
    /// The scrolling is baked into the stages. Otherwise quads are cut where the texture wraps.
    pub bakes_scrolling: bool,
    pub staging: Staging,
    pub stages: Vec<Stage>,
}

impl Recipe {
    pub fn of(kind: &Kind, hue: f32) -> Self {
        let material = Material::of_kind(kind, &list_style(hue));
        let is_wrapped = material.ring_wraps.is_some();
        let has_vertex_matte = is_wrapped && material.matte.is_some();
        let bakes_scrolling = !is_wrapped && (material.matte.is_some() || material.ring_softness.is_some());
        let erodes = material.erodes && !has_vertex_matte;
        let frames = material.sheet.frame_count();
        let count = if frames == 1 { MOST_STAGES } else { (MOST_STAGED_CELLS / frames).clamp(2, MOST_STAGES / 2) };
        let (staging, stages) = stages_of(kind, erodes, bakes_scrolling, count);
        Self {
            erosion: material.erodes.then(|| material.erosion()),
            is_squared: material.is_squared,
            is_strip: material.is_ribbon || material.has_streaks || is_wrapped,
            has_vertex_matte,
            bakes_scrolling,
            staging,
            stages,
            sheet: material.sheet,
            matte: material.matte,
            ramp: material.ramp,
        }
    }

    /// For the drops of liquids.
    pub fn disc() -> Self {
        Self {
            sheet: SheetSource::new(&Sprite::Builtin(Builtin::Disc), glam::UVec2::ONE, SheetUse::Smooth, 0.0),
            matte: None,
            ramp: None,
            erosion: None,
            is_squared: false,
            is_strip: false,
            has_vertex_matte: false,
            bakes_scrolling: false,
            staging: Staging::None,
            stages: vec![Stage::default()],
        }
    }

    /// Whether a turn of hue needs a copy of it.
    pub fn has_color(&self) -> bool {
        self.ramp.as_ref().unwrap_or(&self.sheet).has_color()
    }
}

fn stages_of(kind: &Kind, erodes: bool, scrolls: bool, count: u32) -> (Staging, Vec<Stage>) {
    let emitter = &kind.emitter;
    let curve = match kind.appearance.erosion_and_ring_width.as_deref() {
        Some([erosion, _]) if erodes => Some(erosion),
        _ => None,
    };
    let samples = curve.map_or(&[0.0][..], |curve| curve.samples());
    let least = samples.iter().copied().fold(f32::MAX, f32::min);
    let greatest = samples.iter().copied().fold(f32::MIN, f32::max);
    let matte_speed = emitter.matte.as_ref().map(|matte| matte.scroll).unwrap_or_default();
    let speeds = if scrolls { Vec4::from((emitter.scroll.truncate(), matte_speed.truncate())) } else { Vec4::ZERO };

    let stage = |eroded: f32, scrolled: Vec4| Stage {
        eroded,
        scroll: Vec2::new(scrolled.x, scrolled.y),
        matte_scroll: Vec2::new(scrolled.z, scrolled.w),
    };
    let shares = (0..count).map(|index| index as f32 / (count - 1) as f32);
    let changing_erosion = if least < greatest { curve } else { None };
    let is_scrolling = speeds != Vec4::ZERO;
    match (changing_erosion, is_scrolling) {
        (None, false) => (Staging::None, vec![stage(least, Vec4::ZERO)]),
        (Some(_), false) => {
            let stages = shares.map(|share| stage(least + (greatest - least) * share, Vec4::ZERO));
            (Staging::Erosion { least, greatest }, stages.collect())
        }
        (Some(curve), true) => {
            let over_life = speeds * emitter.life().at(0.5);
            (Staging::Progress, shares.map(|share| stage(curve.at(Scalar, share), over_life * share)).collect())
        }
        (None, true) => {
            // The stages must loop, so each slower axis scrolls by a whole texture or not at all.
            let fastest = speeds.abs().max_position();
            let turns = (speeds / speeds[fastest]).round();
            let stages = (0..count).map(|index| stage(least, turns * (index as f32 / count as f32)));
            (Staging::Phase(fastest), stages.collect())
        }
    }
}
