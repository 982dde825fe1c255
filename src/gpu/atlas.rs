//! The one texture that holds every sprite.
//!
//! Sprites are power-of-two squares laid along a Z-order curve, each at a multiple of its own area. No sprite is freed
//! alone: when one does not fit, the atlas is emptied, and filled again with the sprites in use.

use std::sync::Arc;

use glam::UVec2;

use super::device::Gpu;
use super::pipeline;
use crate::draw::sheet::{self, Grid, Sheet, SheetSource};

const FIRST_SIDE: u32 = 1024;
const MAX_SIDE: u32 = 4096;

#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub corner: UVec2,
    pub grid: Grid,
    /// The texels that a sharp frame takes of its cell.
    pub texels: UVec2,
}

pub(super) struct Atlas {
    pub view: wgpu::TextureView,
    side: u32,
    /// Texels used, along the curve.
    used: u32,
    /// The largest side that one sprite gets. It shrinks when even the largest atlas is too small.
    sprite_side: u32,
    built_in: Arc<[(SheetSource, Sheet)]>,
    residents: Vec<(SheetSource, Slot)>,
}

impl Atlas {
    pub fn new(gpu: &Gpu) -> Self {
        let built_in =
            SheetSource::built_in().map(|source| (source.clone(), source.prepare(sheet::MAX_SIDE))).collect();
        let view = allocate(gpu, FIRST_SIDE);
        let mut atlas =
            Self { view, side: FIRST_SIDE, used: 0, sprite_side: sheet::MAX_SIDE, built_in, residents: Vec::new() };
        atlas.empty(gpu);
        atlas
    }

    /// Returns a sprite's slot, and uploads the sprite if it is new. Returns `None` if there is no room.
    pub fn place(&mut self, gpu: &Gpu, source: &SheetSource) -> Option<Slot> {
        match self.residents.iter().find(|(known, _)| known == source) {
            Some((_, slot)) => Some(*slot),
            None => self.insert(gpu, source, &source.prepare(self.sprite_side)),
        }
    }

    /// Empties the atlas, which invalidates every slot. From the second `attempt` on it also grows the atlas or, if
    /// that is at its largest, shrinks the sprites.
    pub fn make_room(&mut self, gpu: &Gpu, attempt: u32) {
        if attempt == 0 {
            self.sprite_side = sheet::MAX_SIDE;
        } else if self.side < MAX_SIDE.min(gpu.largest_side()) {
            self.side *= 2;
            self.view = allocate(gpu, self.side);
        } else {
            self.sprite_side = (self.sprite_side / 2).max(1);
            log::warn!("the sprites in use do not fit the atlas, so each is held to {} pixels", self.sprite_side);
        }
        self.empty(gpu);
    }

    /// Leaves only the built-in sprites, so that first using one costs nothing.
    fn empty(&mut self, gpu: &Gpu) {
        self.residents.clear();
        self.used = 0;
        for (source, sheet) in &self.built_in.clone()[..] {
            self.insert(gpu, source, sheet);
        }
    }

    fn insert(&mut self, gpu: &Gpu, source: &SheetSource, sheet: &Sheet) -> Option<Slot> {
        let grid = sheet.grid;
        let area = grid.side() * grid.side();
        let start = self.used.next_multiple_of(area);
        if start + area > self.side * self.side {
            return None;
        }
        self.used = start + area;
        // Decodes the Morton code: x is in the even bits, and y in the odd ones.
        let every_other_bit = |bits: u32| (0..16).map(|bit| (bits >> (2 * bit) & 1) << bit).sum();
        let corner = UVec2::new(every_other_bit(start), every_other_bit(start >> 1));

        let slot = Slot { corner, grid, texels: sheet.sharp_frame };
        for (mip_level, level) in (0..).zip(&sheet.levels) {
            let origin = wgpu::Origin3d { x: corner.x >> mip_level, y: corner.y >> mip_level, z: 0 };
            let target = wgpu::TexelCopyTextureInfo { mip_level, origin, ..self.view.texture().as_image_copy() };
            let size = pipeline::extent(UVec2::splat(level.width()));
            gpu.queue.write_texture(target, level, pipeline::rows_of(4 * level.width()), size);
        }
        self.residents.push((source.clone(), slot));
        Some(slot)
    }
}

fn allocate(gpu: &Gpu, side: u32) -> wgpu::TextureView {
    let format = wgpu::TextureFormat::Rgba8Unorm;
    let usage = wgpu::TextureUsages::COPY_DST;
    pipeline::texture(&gpu.device, "atlas", UVec2::splat(side), side.ilog2() + 1, format, usage)
}
