//! A target that is not a window, and the way to read it back.

use glam::UVec2;

use super::device::{Gpu, GpuError};
use super::pipeline;
use crate::effect::sprite::Image;

pub(crate) const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

pub(crate) struct Offscreen {
    pub view: wgpu::TextureView,
    size: UVec2,
    readback: wgpu::Buffer,
}

impl Offscreen {
    pub fn new(gpu: &Gpu, size: UVec2, format: wgpu::TextureFormat) -> Result<Self, GpuError> {
        gpu.check_size(size)?;
        let usage =
            wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC | wgpu::TextureUsages::COPY_DST;
        let descriptor = pipeline::texture_descriptor("offscreen", size, format, usage);
        let view = gpu.device.create_texture(&descriptor).create_view(&Default::default());
        let bytes = padded_row(size) as usize * size.y as usize;
        if bytes as u64 > gpu.device.limits().max_buffer_size {
            return Err(GpuError::OutOfMemory);
        }
        let readback = pipeline::buffer(&gpu.device, "readback", bytes, wgpu::BufferUsages::MAP_READ);
        gpu.check()?;
        Ok(Self { view, size, readback })
    }

    /// Waits for the drawing and returns the pixels.
    pub fn read(&self, gpu: &Gpu) -> Result<Image, GpuError> {
        let size = self.size;
        let texture = self.view.texture();
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let target = wgpu::TexelCopyBufferInfo { buffer: &self.readback, layout: pipeline::rows_of(padded_row(size)) };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), target, pipeline::extent(size));
        gpu.queue.submit([encoder.finish()]);
        self.readback.map_async(wgpu::MapMode::Read, .., drop);
        gpu.wait(None)?;

        let mapped = self.readback.get_mapped_range(..).map_err(|error| GpuError::Failed(error.to_string()))?;
        let rows = mapped.chunks(padded_row(size) as usize);
        let mut pixels: Vec<[u8; 4]> = rows.flat_map(|row| &row.as_chunks().0[..size.x as usize]).copied().collect();
        drop(mapped);
        self.readback.unmap();
        if texture.format() == wgpu::TextureFormat::Bgra8Unorm {
            for pixel in &mut pixels {
                pixel.swap(0, 2);
            }
        }
        Ok(Image::new(size.x, size.y, pixels))
    }
}

fn padded_row(size: UVec2) -> u32 {
    (4 * size.x).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}
