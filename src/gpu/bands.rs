//! Puts each worker's band of a finished picture on the target, with a copy and no pass.

use std::ops::Range;

use glam::UVec2;
use wgpu::util::TextureBlitter;

use super::device::Gpu;
use super::pipeline;
use crate::raster::stride_for;
use crate::workers::{Frame, MAX_WORKERS};

/// Where a picture's pixels are.
#[derive(Clone, Copy)]
pub(super) enum Pixels<'a> {
    Mapped(&'a wgpu::Buffer),
    Plain(&'a [u32]),
}

pub(super) struct Bands {
    /// The rows of each band of the last picture taken.
    rows: Vec<Range<usize>>,
    /// A target that cannot be copied to, such as a GL surface, is reached through a staging texture and a blit.
    blitter: Option<TextureBlitter>,
    staging: Option<wgpu::TextureView>,
}

impl Bands {
    pub fn new() -> Self {
        Self { rows: Vec::with_capacity(MAX_WORKERS), blitter: None, staging: None }
    }

    pub fn read(&mut self, frame: &Frame<'_>) {
        self.rows.clear();
        self.rows.extend(frame.batches().map(|batch| batch.band()));
    }

    /// Returns the number of copies. While the window is being resized, the picture's `size` may not be the target's.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        (pixels, size): (Pixels<'_>, UVec2),
        target: &wgpu::TextureView,
        background: wgpu::Color,
    ) -> usize {
        let texture = target.texture();
        let target_size = pipeline::size_of_view(target);
        if !texture.usage().contains(wgpu::TextureUsages::COPY_DST) {
            let known = self.staging.take().filter(|staging| staging.texture().size() == texture.size());
            let staging = known.unwrap_or_else(|| {
                let usage = wgpu::TextureUsages::COPY_DST | wgpu::TextureUsages::RENDER_ATTACHMENT;
                pipeline::texture(&gpu.device, "bands", target_size, 1, texture.format(), usage)
            });
            let copies = self.draw(gpu, encoder, (pixels, size), &staging, background);
            let blitter = self.blitter.get_or_insert_with(|| TextureBlitter::new(&gpu.device, texture.format()));
            blitter.copy(&gpu.device, encoder, self.staging.insert(staging), target);
            return copies;
        }

        let covered = size.min(target_size);
        if covered != target_size {
            // Submitted now, since the queue's own writes come before all of the encoder's commands.
            let mut clearing = gpu.device.create_command_encoder(&Default::default());
            drop(pipeline::begin_pass(&mut clearing, target, wgpu::LoadOp::Clear(background)));
            gpu.queue.submit([clearing.finish()]);
        }
        let bytes_per_row = (stride_for(size) * size_of::<u32>()) as u32;
        let bands = self.rows.iter().map(|rows| rows.start as u32..covered.y.min(rows.end as u32));
        let mut copies = 0;
        for rows in bands.filter(|rows| !rows.is_empty()) {
            let offset = u64::from(rows.start) * u64::from(bytes_per_row);
            let layout = wgpu::TexelCopyBufferLayout { offset, ..pipeline::rows_of(bytes_per_row) };
            let origin = wgpu::Origin3d { x: 0, y: rows.start, z: 0 };
            let to = wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() };
            let extent = pipeline::extent(UVec2::new(covered.x, rows.len() as u32));
            match pixels {
                Pixels::Mapped(buffer) => {
                    encoder.copy_buffer_to_texture(wgpu::TexelCopyBufferInfo { buffer, layout }, to, extent)
                }
                Pixels::Plain(words) => gpu.queue.write_texture(to, bytemuck::cast_slice(words), layout, extent),
            }
            copies += 1;
        }
        copies
    }
}
