//! The shaders' table of kinds, kept in step with the frame that is shown.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::atlas::{Atlas, Slot};
use super::contents::RunSummary;
use super::device::Gpu;
use super::picture::Drawing;
use super::pipeline;
use crate::effect::baked::{Kind, Role};
use crate::effect::color::Rgba;
use crate::effect::emitter::Light;
use crate::effect::matter::Matter;
use crate::effect::parts::Blend;
use crate::effect::sampled::SAMPLES;
use crate::effect::values::{MAX_PALETTE, Span};
use crate::math::approx::TURNS_PER_DEGREE;
use crate::math::random::Draw;
use crate::math::{STEP_SECONDS, STEPS_PER_SECOND};
use crate::sim::{KindId, MAX_KINDS};

type Flag = (&'static str, fn(&Kind) -> bool);

/// The bits of `Kind.flags` in `shaders/particles.wgsl`, lowest first, and when each is set.
const FLAGS: &[Flag] = &[
    ("Covers", |kind| kind.emitter.blend == Blend::Alpha),
    ("Squared", |kind| kind.emitter.light == Light::Squared),
    ("Unfaded", |kind| kind.emitter.light == Light::Unfaded),
    ("EndSize", |kind| kind.emitter.end_size.is_some()),
    ("EndAngle", |kind| kind.emitter.end_angle.is_some()),
    ("EndColor", |kind| kind.emitter.end_color.is_some()),
    ("Tints", |Kind { emitter: e, .. }| {
        e.start_color.or(e.end_color).is_some() || !e.palette.0.is_empty() || e.flicker > 0.0
    }),
    ("Turns", |Kind { emitter: e, .. }| {
        e.face_launch || e.end_angle.is_some() || [e.angle, e.spin, e.tumble] != [Span::ZERO; 3]
    }),
    ("Frames", |kind| kind.appearance.flipbook.columns * kind.appearance.flipbook.rows > 1),
    ("TimedFrames", |kind| kind.appearance.flipbook.fps.is_some()),
    ("Foams", |kind| kind.emitter.matter == Some(Matter::Water)),
    ("Hidden", |kind| !kind.is_drawn_as_sprites()),
    ("Beam", |kind| kind.role == Role::Beam),
    ("Ring", |kind| kind.emitter.ring.is_some()),
    ("Cutout", |kind| kind.emitter.cutout),
    ("RandomFrame", |kind| kind.appearance.flipbook.random_start),
];

/// Whether its sprites need `STYLED` in `shaders/sprites.wgsl`.
pub(super) fn is_styled(Kind { emitter, .. }: &Kind) -> bool {
    emitter.cutout
        || emitter.ring.is_some()
        || emitter.pixel.is_some()
        || emitter.erode.0.iter().any(|stop| stop.1 > 0.0)
}

/// How a frame is drawn, as far as the rows depend on it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Manner {
    pub drawing: Drawing,
    pub is_pixel_art: bool,
}

/// `shaders/particles.wgsl`, with the constants that it expects.
pub(super) fn particles_wgsl() -> String {
    let draws = pipeline::constants("DRAW", Draw::ALL.iter().map(|&(name, draw)| (name, draw as u32)));
    let flags = pipeline::constants("KIND", FLAGS.iter().zip(0..).map(|(flag, bit)| (flag.0, 1 << bit)));
    let sizes = format!("const SAMPLES = {SAMPLES}u;\nconst MAX_PALETTE = {MAX_PALETTE}u;\n");
    [&draws, &flags, &sizes, include_str!("../../shaders/particles.wgsl")].concat()
}

/// `Kind` in `shaders/particles.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct KindRow {
    ranges: [[f32; 2]; 8],
    tints: [[f32; 4]; 4],
    average: [f32; 4],
    cell: [f32; 4],
    frames: f32,
    frames_per_step: f32,
    aspect: f32,
    stretch: f32,
    brightness: [f32; 2],
    flicker: f32,
    floor: f32,
    texels: [f32; 2],
    pixel: f32,
    ring_softness: f32,
    tile: f32,
    padding: f32,
    flags: u32,
    palette_size: u32,
    palette: [u32; MAX_PALETTE],
    curves: [[u32; 2]; SAMPLES],
    styles: [[u32; 2]; SAMPLES],
}

// WGSL rounds the struct up to the alignment of its vectors.
const _: () = assert!(size_of::<KindRow>().is_multiple_of(16));

impl KindRow {
    fn new(kind: &Kind, slot: Slot, drawing: Drawing) -> Self {
        let (emitter, look) = (&kind.emitter, &kind.appearance);
        let range = |span: Span, unit: f32| [span.min * unit, span.max * unit];
        let launch = if emitter.face_launch { TURNS_PER_DEGREE } else { 0.0 };
        let [start, end] = [emitter.start_color, emitter.end_color].map(|channels| channels.unwrap_or_default().0);
        let packed = |color, number: f32| [u32::from_le_bytes(Rgba::from_unit(color).0), number.to_bits()];
        let ring = emitter.ring.clone().unwrap_or_default();
        let style = |sample: usize| {
            let t = sample as f32 / (SAMPLES - 1) as f32;
            let (color, width) = kind.along_ribbon(t);
            let of_sprite = || [emitter.erode.at(t), ring.width * ring.width_curve.at(t)].map(f32::to_bits);
            if kind.role == Role::Particles { of_sprite() } else { packed(color, width) }
        };
        let tile = emitter.trail.as_ref().map(|trail| trail.tile).or(emitter.beam.as_ref().map(|beam| beam.tile));
        let Slot { corner, grid, texels } = slot;
        Self {
            ranges: [
                range(emitter.size, 1.0),
                range(emitter.end_size.unwrap_or_default(), 1.0),
                range(emitter.angle, TURNS_PER_DEGREE),
                range(emitter.end_angle.unwrap_or_default(), TURNS_PER_DEGREE),
                range(emitter.spin, TURNS_PER_DEGREE * STEP_SECONDS),
                range(emitter.tumble, TURNS_PER_DEGREE * STEP_SECONDS),
                range(emitter.direction, launch),
                range(emitter.spread, launch),
            ],
            tints: [start.map(|c| c.min), start.map(|c| c.max), end.map(|c| c.min), end.map(|c| c.max)],
            average: if drawing == Drawing::Points { look.average().to_array() } else { [0.0; 4] },
            cell: [corner.x, corner.y, grid.cell, grid.across].map(|texels| texels as f32),
            frames: look.flipbook.frames.unwrap_or(look.flipbook.columns * look.flipbook.rows) as f32,
            frames_per_step: look.flipbook.fps.unwrap_or(0.0) * STEP_SECONDS,
            aspect: look.aspect,
            stretch: emitter.stretch * STEPS_PER_SECOND as f32,
            brightness: [emitter.brightness.powf(1.0 / 2.2), emitter.brightness],
            flicker: emitter.flicker,
            floor: emitter.floor.as_ref().map_or(f32::MIN / 2.0, |floor| floor.y),
            texels: texels.as_vec2().into(),
            pixel: emitter.pixel.unwrap_or(0.0),
            ring_softness: ring.softness,
            tile: tile.flatten().unwrap_or(0.0),
            padding: 0.0,
            flags: FLAGS.iter().zip(0..).map(|(flag, bit)| u32::from(flag.1(kind)) << bit).sum(),
            palette_size: emitter.palette.0.len() as u32,
            palette: std::array::from_fn(|at| u32::from_le_bytes(emitter.palette.0.get(at).unwrap_or(&Rgba::WHITE).0)),
            curves: std::array::from_fn(|at| packed(look.colors.samples()[at], look.sizes.samples()[at])),
            styles: std::array::from_fn(style),
        }
    }
}

pub(super) struct Kinds {
    pub buffer: wgpu::Buffer,
    pub atlas: Atlas,
    /// What each row of the buffer holds.
    rows: Vec<Option<(Arc<Kind>, Manner)>>,
}

impl Kinds {
    pub fn new(gpu: &Gpu) -> Self {
        let buffer =
            pipeline::buffer(&gpu.device, "kinds", MAX_KINDS * size_of::<KindRow>(), wgpu::BufferUsages::STORAGE);
        Self { buffer, atlas: Atlas::new(gpu), rows: vec![None; MAX_KINDS] }
    }

    /// Brings the rows of the kinds in use up to date.
    pub fn update(&mut self, gpu: &Gpu, in_use: &[RunSummary], manner: Manner) {
        let mut attempt = 0;
        while in_use.iter().try_for_each(|run| self.write(gpu, run.id, &run.kind, manner)).is_none() {
            self.atlas.make_room(gpu, attempt);
            self.rows.fill(None);
            attempt += 1;
        }
    }

    fn write(&mut self, gpu: &Gpu, id: KindId, kind: &Arc<Kind>, manner: Manner) -> Option<()> {
        if !self.rows[id.index()].as_ref().is_some_and(|held| Arc::ptr_eq(&held.0, kind) && held.1 == manner) {
            let is_sharp = kind.role == Role::Particles && (manner.is_pixel_art || kind.emitter.pixel.is_some());
            let row = KindRow::new(kind, self.atlas.place(gpu, &kind.appearance, is_sharp)?, manner.drawing);
            gpu.queue.write_buffer(&self.buffer, (id.index() * size_of::<KindRow>()) as u64, bytemuck::bytes_of(&row));
            self.rows[id.index()] = Some((kind.clone(), manner));
        }
        Some(())
    }
}
