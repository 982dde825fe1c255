//! Draws a world's walls over the particles.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::device::Gpu;
use super::pipeline::{self, Raster, STORAGE, UNIFORM};
use crate::draw::Picture;
use crate::draw::walls::{RIM_PIXELS, THINNEST_PIXELS, colors};
use crate::sim::collide::grid::WallGrid;
use crate::sim::collide::segment::Segment;

/// These two are as in `shaders/walls.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct WallUniform {
    projection: [f32; 16],
    pixel: f32,
    count: u32,
    padding: [u32; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Capsule {
    ends: [[f32; 2]; 2],
    radius: f32,
    colors: [[u8; 4]; 2],
    padding: u32,
}

impl Capsule {
    fn of(segment: &Segment) -> Self {
        let colors = colors(&segment.surface).map(|color| color.0);
        Self { ends: segment.ends.map(Into::into), radius: segment.radius(), colors, padding: 0 }
    }
}

pub(super) struct WallPass {
    pipeline: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
    view: wgpu::Buffer,
    bound: Option<(Arc<WallGrid>, wgpu::BindGroup)>,
}

impl WallPass {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let device = &gpu.device;
        let layout = pipeline::layout(device, wgpu::ShaderStages::VERTEX, &[UNIFORM, STORAGE]);
        let constants = pipeline::floats([("RIM_PIXELS", RIM_PIXELS), ("THINNEST_PIXELS", THINNEST_PIXELS)]);
        let raster = Raster {
            module: &pipeline::shader(device, "walls", &[&constants, include_str!("../../shaders/walls.wgsl")]),
            groups: &[&layout],
            fragment: "shade",
            format,
            blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        };
        let view = pipeline::buffer(device, "walls' view", size_of::<WallUniform>(), wgpu::BufferUsages::UNIFORM);
        Self { pipeline: raster.build(device), layout, view, bound: None }
    }

    pub fn draw(&mut self, gpu: &Gpu, pass: &mut wgpu::RenderPass<'_>, grid: &Arc<WallGrid>, picture: &Picture) {
        self.bound.take_if(|bound| !Arc::ptr_eq(&bound.0, grid));
        let (_, group) = self.bound.get_or_insert_with(|| {
            let capsules: Vec<_> = grid.segments.iter().map(Capsule::of).collect();
            let buffer =
                pipeline::buffer(&gpu.device, "walls", size_of_val(&capsules[..]), wgpu::BufferUsages::STORAGE);
            gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(&capsules));
            let resources = [self.view.as_entire_binding(), buffer.as_entire_binding()];
            (grid.clone(), pipeline::bind(&gpu.device, &self.layout, resources))
        });
        let (projection, count) =
            (picture.camera.projection(picture.viewport).to_cols_array(), grid.segments.len() as u32);
        let view = WallUniform { projection, pixel: 1.0 / picture.scale(), count, padding: [0; 2] };
        gpu.queue.write_buffer(&self.view, 0, bytemuck::bytes_of(&view));
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &*group, &[]);
        pass.draw(0..12 * count, 0..1);
    }
}
