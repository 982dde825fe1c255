//! Draws a canvas over the finished picture.

use glam::UVec2;

use super::canvas::{Canvas, MAX_QUADS, Quad};
use super::gpu::Gpu;
use super::pipeline::{self, Raster, STORAGE, TEXTURE, UNIFORM};

pub(super) struct Overlay {
    pipeline: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
    quads: wgpu::Buffer,
    target_size: wgpu::Buffer,
    /// The font that is bound, known by its scale and the cells that it has filled.
    font: Option<((f32, u32), wgpu::BindGroup)>,
}

impl Overlay {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let device = &gpu.device;
        let layout = pipeline::layout(device, wgpu::ShaderStages::VERTEX_FRAGMENT, &[TEXTURE, UNIFORM, STORAGE]);
        let raster = Raster {
            module: &pipeline::shader(device, "overlay", &[include_str!("../../shaders/overlay.wgsl")]),
            groups: &[&layout],
            fragment: "shade",
            format,
            blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        };
        Self {
            pipeline: raster.build(device),
            quads: pipeline::buffer(device, "overlay", MAX_QUADS * size_of::<Quad>(), wgpu::BufferUsages::STORAGE),
            target_size: pipeline::buffer(device, "overlay size", 16, wgpu::BufferUsages::UNIFORM),
            layout,
            font: None,
        }
    }

    pub fn draw(&mut self, gpu: &Gpu, pass: &mut wgpu::RenderPass<'_>, canvas: &Canvas, size: UVec2) {
        let font = &canvas.font;
        self.font.take_if(|bound| bound.0 != (font.scale, font.cells_used));
        let (_, group) = self.font.get_or_insert_with(|| {
            let (format, usage) = (wgpu::TextureFormat::R8Unorm, wgpu::TextureUsages::COPY_DST);
            let view = pipeline::texture(&gpu.device, "font", font.size, 1, format, usage);
            let (rows, extent) = (pipeline::rows_of(font.size.x), pipeline::extent(font.size));
            gpu.queue.write_texture(view.texture().as_image_copy(), &font.coverage, rows, extent);
            let resources = [
                wgpu::BindingResource::TextureView(&view),
                self.target_size.as_entire_binding(),
                self.quads.as_entire_binding(),
            ];
            ((font.scale, font.cells_used), pipeline::bind(&gpu.device, &self.layout, resources))
        });
        gpu.queue.write_buffer(&self.target_size, 0, bytemuck::bytes_of(&size.as_vec2().to_array()));
        gpu.queue.write_buffer(&self.quads, 0, bytemuck::cast_slice(&canvas.quads));
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &*group, &[]);
        pass.draw(0..6 * canvas.quads.len() as u32, 0..1);
    }
}
