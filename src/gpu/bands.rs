//! Puts each worker's band of a finished picture on the target, with a copy and no pass.

use glam::UVec2;
use wgpu::util::TextureBlitter;

use super::contents::Contents;
use super::device::Gpu;
use super::pipeline;
use crate::raster::PointView;

/// The way round, through a texture and a pass, for a target that cannot be copied to. GL's surfaces cannot.
#[derive(Default)]
pub(super) struct Bands {
    blitter: Option<TextureBlitter>,
    between: Option<wgpu::TextureView>,
}

impl Bands {
    /// Returns the number of copies. While the window is being resized, the picture may not cover the target.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        (pixels, view, contents): (&wgpu::Buffer, &PointView, &Contents),
        target: &wgpu::TextureView,
        background: wgpu::Color,
    ) -> usize {
        let (texture, usage) = (target.texture(), wgpu::TextureUsages::COPY_DST);
        let size = UVec2::new(texture.width(), texture.height());
        if !texture.usage().contains(usage) {
            let between =
                self.between.take().filter(|between| between.texture().size() == texture.size()).unwrap_or_else(|| {
                    pipeline::texture(
                        &gpu.device,
                        "bands",
                        size,
                        1,
                        texture.format(),
                        usage | wgpu::TextureUsages::RENDER_ATTACHMENT,
                    )
                });
            let copies = self.draw(gpu, encoder, (pixels, view, contents), &between, background);
            let blitter = self.blitter.get_or_insert_with(|| TextureBlitter::new(&gpu.device, texture.format()));
            blitter.copy(&gpu.device, encoder, self.between.insert(between), target);
            return copies;
        }

        let covered = view.size.min(size);
        if covered != size {
            drop(pipeline::begin_pass(encoder, target, wgpu::LoadOp::Clear(background)));
        }
        let bytes_per_row = (view.stride() * size_of::<u32>()) as u32;
        let bands = contents.batches.iter().map(|batch| batch.band.start as u32..covered.y.min(batch.band.end as u32));
        let mut copies = 0;
        for rows in bands.filter(|rows| !rows.is_empty()) {
            let offset = u64::from(rows.start) * u64::from(bytes_per_row);
            let from = wgpu::TexelCopyBufferInfo {
                buffer: pixels,
                layout: wgpu::TexelCopyBufferLayout { offset, ..pipeline::rows_of(bytes_per_row) },
            };
            let to = wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x: 0, y: rows.start, z: 0 },
                ..texture.as_image_copy()
            };
            encoder.copy_buffer_to_texture(from, to, pipeline::extent(UVec2::new(covered.x, rows.len() as u32)));
            copies += 1;
        }
        copies
    }
}
