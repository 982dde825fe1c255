//! Draws what a transparent picture is laid over.

use std::sync::Arc;

use glam::Vec4;
use wgpu::BindingResource;

use super::device::Gpu;
use super::encoder::Encoder;
use super::pipeline::{self, CLEAR, PipelineSpec, SAMPLER, SCREEN_WGSL, TEXTURE, UNIFORM};
use crate::draw::PlacedBackdrop;
use crate::effect::sprite::Image;

/// `Backdrop` in `shaders/backdrop.wgsl`.
type BackdropUniform = [Vec4; 4];

pub(super) struct Backdrops {
    pipeline: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
    uniform: wgpu::Buffer,
    /// The image that is bound, if any, and its bind group.
    bound: Option<(Option<Arc<Image>>, wgpu::BindGroup)>,
}

impl Backdrops {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let device = &gpu.device;
        let layout = pipeline::layout(device, wgpu::ShaderStages::FRAGMENT, &[UNIFORM, TEXTURE, SAMPLER]);
        let module = &pipeline::shader(device, "backdrop", &[SCREEN_WGSL, include_str!("../../shaders/backdrop.wgsl")]);
        let pipeline =
            PipelineSpec { module, groups: &[&layout], fragment: "shade", format, blend: None }.build(device);
        let uniform = pipeline::buffer(device, "backdrop", size_of::<BackdropUniform>(), wgpu::BufferUsages::UNIFORM);
        Self { pipeline, layout, uniform, bound: None }
    }

    pub fn draw(
        &mut self,
        gpu: &Gpu,
        encoder: &mut Encoder,
        target: &wgpu::TextureView,
        PlacedBackdrop { colors, square, image, image_centre, image_size }: PlacedBackdrop<'_>,
    ) {
        let image = image.filter(|image| image.width.max(image.height) <= gpu.largest_side());
        self.bound.take_if(|(bound_image, _)| bound_image.as_ref().map(Arc::as_ptr) != image.map(Arc::as_ptr));
        let (_, group) = self.bound.get_or_insert_with(|| {
            let clear = Image::new(1, 1, vec![[0; 4]]);
            let view =
                pipeline::image_texture(&gpu.device, &gpu.queue, "backdrop", image.map_or(&clear, |image| image));
            let sampler = pipeline::sampler(&gpu.device);
            let resources = [
                self.uniform.as_entire_binding(),
                BindingResource::TextureView(&view),
                BindingResource::Sampler(&sampler),
            ];
            (image.cloned(), pipeline::bind(&gpu.device, &self.layout, resources))
        });

        let uniform: BackdropUniform =
            [colors[0].to_unit(), colors[1].to_unit(), (image_centre, image_size).into(), Vec4::splat(square)];
        gpu.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&uniform));
        let mut pass = encoder.render_pass(target, CLEAR);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &*group, &[]);
        pipeline::draw_full_screen(&mut pass);
    }
}
