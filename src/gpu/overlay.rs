//! Draws a canvas over the finished picture.

use glam::UVec2;

use super::canvas::{Canvas, MAX_QUADS, Quad};
use super::device::Gpu;
use super::pipeline::{self, LEAST_UNIFORM_BYTES, PipelineSpec, SAMPLER, STORAGE, TEXTURE, UNIFORM, VERTICES_PER_QUAD};
use crate::effect::sprite::Image;
use crate::format::presets::THUMBNAIL_GRID;

/// Identifies the textures that are bound. They are uploaded again when it changes.
#[derive(Clone, Copy, PartialEq)]
struct TextureKey {
    font_scale: f32,
    cells_used: u32,
    has_thumbnails: bool,
}

pub(super) struct Overlay {
    pipeline: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
    quads: wgpu::Buffer,
    target_size: wgpu::Buffer,
    bound: Option<(TextureKey, wgpu::BindGroup)>,
}

impl Overlay {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let device = &gpu.device;
        let layout = pipeline::layout(
            device,
            wgpu::ShaderStages::VERTEX_FRAGMENT,
            &[TEXTURE, UNIFORM, STORAGE, TEXTURE, SAMPLER],
        );
        let grid = format!("const THUMBNAILS = vec2f({}, {});", THUMBNAIL_GRID.x, THUMBNAIL_GRID.y);
        let spec = PipelineSpec {
            module: &pipeline::shader(device, "overlay", &[&grid, include_str!("../../shaders/overlay.wgsl")]),
            groups: &[&layout],
            fragment: "shade",
            format,
            blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        };
        Self {
            pipeline: spec.build(device),
            quads: pipeline::buffer(device, "overlay", MAX_QUADS * size_of::<Quad>(), wgpu::BufferUsages::STORAGE),
            target_size: pipeline::buffer(device, "overlay size", LEAST_UNIFORM_BYTES, wgpu::BufferUsages::UNIFORM),
            layout,
            bound: None,
        }
    }

    pub fn draw(&mut self, gpu: &Gpu, pass: &mut wgpu::RenderPass<'_>, canvas: &Canvas, size: UVec2) {
        let font = &canvas.font;
        let key = TextureKey {
            font_scale: font.scale,
            cells_used: font.cells_used,
            has_thumbnails: canvas.thumbnails.is_some(),
        };
        self.bound.take_if(|(bound_key, _)| *bound_key != key);
        let (_, group) = self.bound.get_or_insert_with(|| {
            let view = pipeline::filled_texture(
                &gpu.device,
                &gpu.queue,
                "font",
                font.size,
                wgpu::TextureFormat::R8Unorm,
                &font.coverage,
            );
            let blank = Image::new(1, 1, vec![[0; 4]]);
            let thumbnails = pipeline::image_texture(
                &gpu.device,
                &gpu.queue,
                "thumbnails",
                canvas.thumbnails.as_ref().unwrap_or(&blank),
            );
            let sampler = pipeline::sampler(&gpu.device);
            let resources = [
                wgpu::BindingResource::TextureView(&view),
                self.target_size.as_entire_binding(),
                self.quads.as_entire_binding(),
                wgpu::BindingResource::TextureView(&thumbnails),
                wgpu::BindingResource::Sampler(&sampler),
            ];
            (key, pipeline::bind(&gpu.device, &self.layout, resources))
        });
        gpu.queue.write_buffer(&self.target_size, 0, bytemuck::bytes_of(&size.as_vec2().to_array()));
        gpu.queue.write_buffer(&self.quads, 0, bytemuck::cast_slice(&canvas.quads));
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &*group, &[]);
        pass.draw(0..VERTICES_PER_QUAD * canvas.quads.len() as u32, 0..1);
    }
}
