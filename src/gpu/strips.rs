//! Index buffers for drawing each item of a draw list as a strip of quads.

use super::device::Gpu;
use super::pipeline;

/// Strips in an index buffer. A larger batch is drawn as several instances of it.
pub(super) const STRIPS_PER_INSTANCE: u32 = 4096;
const CORNERS: [u16; 6] = [0, 1, 2, 2, 1, 3];

pub(super) struct Strips {
    pub indices: wgpu::Buffer,
    pub indices_per_strip: u32,
}

impl Strips {
    /// A strip has two vertices for each of its quads, and two more.
    pub fn new(gpu: &Gpu, quads: u16) -> Self {
        let mut corners = Vec::with_capacity(STRIPS_PER_INSTANCE as usize * usize::from(quads));
        for strip in 0..STRIPS_PER_INSTANCE as u16 {
            for quad in 0..quads {
                let first_vertex = 2 * ((quads + 1) * strip + quad);
                corners.push(CORNERS.map(|corner| first_vertex + corner));
            }
        }
        let indices = pipeline::buffer(&gpu.device, "strips", size_of_val(&corners[..]), wgpu::BufferUsages::INDEX);
        gpu.queue.write_buffer(&indices, 0, bytemuck::cast_slice(&corners));
        Self { indices, indices_per_strip: u32::from(quads) * CORNERS.len() as u32 }
    }
}
