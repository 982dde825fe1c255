//! Draws each worker's batch as textured quads, in one call.

use super::gpu::Gpu;
use super::kinds::particles_wgsl;
use super::liquids::Surface;
use super::picture::Quality;
use super::pipeline::{self, COLOR_WGSL, PICTURE_FORMAT, Raster, SAMPLER, TEXTURE};
use super::stream::Stream;

/// What sprites are drawn into: the high-range picture, or the screen itself.
pub(super) struct Target<'a> {
    pub view: &'a wgpu::TextureView,
    pub format: wgpu::TextureFormat,
    pub background: wgpu::Color,
    pub blends_light: bool,
    /// It is drawn in this many strips, each submitted apart, so that no submission is too long.
    pub strips: u32,
    /// It lies under the sprites. Without one, liquids are sprites too.
    pub surface: Option<Surface<'a>>,
}

pub(super) struct Sprites {
    module: wgpu::ShaderModule,
    /// For each format of target and blend space that has been drawn to.
    pipelines: Vec<((wgpu::TextureFormat, bool), wgpu::RenderPipeline)>,
    atlas_layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    /// The atlas that is bound. It is replaced when it grows.
    atlas: Option<(wgpu::TextureView, wgpu::BindGroup)>,
}

impl Sprites {
    pub fn new(gpu: &Gpu, quality: Quality) -> Self {
        let device = &gpu.device;
        let parts = [quality.wgsl(), COLOR_WGSL, &particles_wgsl(), include_str!("../../shaders/sprites.wgsl")];
        let atlas_layout = pipeline::layout(device, wgpu::ShaderStages::VERTEX_FRAGMENT, &[TEXTURE, SAMPLER]);
        let module = pipeline::shader(device, "sprites", &parts);

        Self { module, pipelines: Vec::new(), atlas_layout, sampler: pipeline::sampler(device), atlas: None }
    }

    /// Returns the number of draw calls in a strip.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        stream: &Stream,
        target: Target<'_>,
    ) -> usize {
        let key = (target.format, target.blends_light);
        let pipeline = pipeline::cached(&mut self.pipelines, key, || {
            let raster = Raster {
                module: &self.module,
                groups: &[&stream.group_layout, &self.atlas_layout],
                fragment: "shade",
                format: target.format,
                blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            };
            let switches = [
                ("DIRECT", f64::from(target.format != PICTURE_FORMAT)),
                ("BLENDS_LIGHT", f64::from(target.blends_light)),
            ];
            raster.specialise(&gpu.device, &switches)
        });
        let atlas = &stream.kinds.atlas.view;
        self.atlas.take_if(|bound| bound.0 != *atlas);
        let (_, atlas_group) = self.atlas.get_or_insert_with(|| {
            let resources = [wgpu::BindingResource::TextureView(atlas), wgpu::BindingResource::Sampler(&self.sampler)];
            (atlas.clone(), pipeline::bind(&gpu.device, &self.atlas_layout, resources))
        });

        let (width, height) = (target.view.texture().width(), target.view.texture().height());
        let rows = height.div_ceil(target.strips);
        for top in (0..height).step_by(rows as usize) {
            let mut load = wgpu::LoadOp::Clear(target.background);
            if top > 0 {
                let next = gpu.device.create_command_encoder(&Default::default());
                gpu.queue.submit([std::mem::replace(encoder, next).finish()]);
                load = wgpu::LoadOp::Load;
            }
            let mut pass = pipeline::begin_pass(encoder, target.view, load);
            pass.set_scissor_rect(0, top, width, rows.min(height - top));
            target.surface.iter().for_each(|surface| surface.draw(&mut pass));
            pass.set_pipeline(pipeline);
            pass.set_bind_group(1, &*atlas_group, &[]);
            stream.draw_quads(&mut pass, target.surface.is_none());
        }
        stream.batches().count()
    }
}
