//! The shaders' table of materials, with the atlas that holds their sprites.

use bytemuck::{Pod, Zeroable};

use super::atlas::{Atlas, Slot};
use super::device::Gpu;
use super::pipeline;
use crate::draw::camera::NEAREST;
use crate::draw::{Material, NO_FLOOR};
use crate::sim::MAX_KINDS;

type Flag = (&'static str, fn(&Material) -> bool);

/// The bits of `Material.flags` in `shaders/list.wgsl`, lowest first, and when each is set.
const FLAGS: &[Flag] = &[
    ("Covers", |material| material.covers),
    ("Squared", |material| material.is_squared),
    ("Erodes", |material| material.erodes),
    ("Cutout", |material| material.is_cutout),
    ("Ring", |material| material.ring_softness.is_some()),
    ("Sharp", |material| material.is_sharp),
    ("PixelSize", |material| material.has_pixel_size),
    ("Mitred", |material| material.is_mitred),
    ("Tiles", |material| material.tiles),
    ("Depth", |material| material.has_depth),
    ("Streaks", |material| material.has_streaks),
    ("Ribbon", |material| material.is_ribbon),
    ("Layered", |material| material.is_layered),
    ("ScrollsX", |material| material.scrolls.x),
    ("ScrollsY", |material| material.scrolls.y),
    ("Matte", |material| material.matte.is_some()),
    ("MatteScrollsX", |material| material.matte.as_ref().is_some_and(|matte| matte.scrolls.x)),
    ("MatteScrollsY", |material| material.matte.as_ref().is_some_and(|matte| matte.scrolls.y)),
    ("Confines", |material| material.matte.as_ref().is_some_and(|matte| matte.confines)),
    ("Ramp", |material| material.ramp.is_some()),
];

/// `shaders/list.wgsl`, with the constants that it expects.
pub(super) fn list_wgsl() -> String {
    let flags = pipeline::constants("MATERIAL", FLAGS.iter().zip(0..).map(|((name, _), bit)| (*name, 1 << bit)));
    [&flags, &pipeline::floats([("NEAREST", NEAREST)]), include_str!("../../shaders/list.wgsl")].concat()
}

/// `Material` in `shaders/list.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct MaterialRow {
    cell: [f32; 4],
    texels: [f32; 2],
    brightness: f32,
    floor: f32,
    ring_softness: f32,
    flags: u32,
    pivot: [f32; 2],
    matte: [f32; 4],
    ramp: [u32; 2],
    squash: f32,
    ring_wraps: f32,
}

impl MaterialRow {
    fn new(material: &Material, Slot { corner, grid, texels }: Slot, [matte, ramp]: [Slot; 2]) -> Self {
        let band = material.matte.as_ref().and_then(|matte| matte.band).unwrap_or(0.0);
        Self {
            cell: [corner.x, corner.y, grid.cell, grid.across].map(|texels| texels as f32),
            texels: texels.as_vec2().into(),
            brightness: material.brightness,
            floor: material.floor.unwrap_or(NO_FLOOR),
            ring_softness: material.ring_softness.unwrap_or(0.0),
            flags: FLAGS.iter().zip(0..).map(|((_, is_set), bit)| u32::from(is_set(material)) << bit).sum(),
            pivot: material.pivot.into(),
            matte: [matte.corner.x as f32, matte.corner.y as f32, matte.grid.cell as f32, band],
            ramp: ramp.corner.into(),
            squash: material.squash,
            ring_wraps: material.ring_wraps.unwrap_or(0) as f32,
        }
    }
}

pub(super) struct MaterialTable {
    pub buffer: wgpu::Buffer,
    pub atlas: Atlas,
    rows: Vec<MaterialRow>,
}

impl MaterialTable {
    pub fn new(gpu: &Gpu) -> Self {
        let size = MAX_KINDS * size_of::<MaterialRow>();
        let buffer = pipeline::buffer(&gpu.device, "materials", size, wgpu::BufferUsages::STORAGE);
        Self { buffer, atlas: Atlas::new(gpu), rows: Vec::with_capacity(MAX_KINDS) }
    }

    pub fn write(&mut self, gpu: &Gpu, materials: &[Material]) {
        let mut attempt = 0;
        while self.fill_rows(gpu, materials).is_none() {
            self.atlas.make_room(gpu, attempt);
            attempt += 1;
        }
        if !self.rows.is_empty() {
            gpu.queue.write_buffer(&self.buffer, 0, bytemuck::cast_slice(&self.rows));
        }
    }

    /// Returns `None` if the atlas has no room for some sprite.
    fn fill_rows(&mut self, gpu: &Gpu, materials: &[Material]) -> Option<()> {
        self.rows.clear();
        for material in materials {
            let own = self.atlas.place(gpu, &material.sheet)?;
            // A material with no matte or ramp gets its own slot there, which shaders never read.
            let [_, matte, ramp] =
                material.sheets().map(|sheet| sheet.map_or(Some(own), |sheet| self.atlas.place(gpu, sheet)));
            self.rows.push(MaterialRow::new(material, own, [matte?, ramp?]));
        }
        Some(())
    }
}
