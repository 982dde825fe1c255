//! Draws water and goo as one surface: each batch adds its drops to a field, and one pass shades where that is thick.

use glam::{UVec2, Vec2, Vec4};
use wgpu::BindingResource;

use super::device::Gpu;
use super::kinds::particles_wgsl;
use super::picture::{Picture, Quality};
use super::pipeline::{self, CLEAR, COLOR_WGSL, PICTURE_FORMAT, Raster, SAMPLER, SCREEN_WGSL, TEXTURE, UNIFORM};
use super::stream::DrawStream;

/// The weight at the surface, and how fast the weight rises there, for each world unit.
const SURFACE: f32 = 0.6;
const SLOPE: f32 = 0.36;

pub(super) struct Liquids {
    /// The target's pixels to each of the field's.
    coarseness: u32,
    drops: wgpu::RenderPipeline,
    module: wgpu::ShaderModule,
    /// For each format of target and blend space that has been drawn to.
    surfaces: Vec<((wgpu::TextureFormat, bool), wgpu::RenderPipeline)>,
    layout: wgpu::BindGroupLayout,
    measures: wgpu::Buffer,
    field: Option<(UVec2, wgpu::TextureView, wgpu::BindGroup)>,
}

/// A field that has its drops.
pub(super) struct LiquidSurface<'a> {
    pipeline: &'a wgpu::RenderPipeline,
    field: &'a wgpu::BindGroup,
}

impl Liquids {
    pub fn new(gpu: &Gpu, stream: &DrawStream, quality: Quality) -> Self {
        let (device, coarseness) = (&gpu.device, if quality == Quality::Cheap { 2 } else { 1 });
        let scale = format!("const FIELD_SCALE = 1.0 / {coarseness}.0;");
        let add = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::REPLACE };
        let drops = Raster {
            module: &pipeline::shader(
                device,
                "drops",
                &[&scale, &particles_wgsl(), include_str!("../../shaders/drops.wgsl")],
            ),
            groups: &[&stream.group_layout],
            fragment: "weigh",
            format: PICTURE_FORMAT,
            blend: Some(wgpu::BlendState { color: add, alpha: add }),
        };
        let parts = [quality.wgsl(), COLOR_WGSL, SCREEN_WGSL, include_str!("../../shaders/surface.wgsl")];
        Self {
            coarseness,
            drops: drops.build(device),
            module: pipeline::shader(device, "surface", &parts),
            surfaces: Vec::new(),
            layout: pipeline::layout(device, wgpu::ShaderStages::FRAGMENT, &[TEXTURE, SAMPLER, UNIFORM]),
            measures: pipeline::buffer(device, "surface", size_of::<Vec4>(), wgpu::BufferUsages::UNIFORM),
            field: None,
        }
    }

    /// Fills the field, for a surface that will be drawn into a target of this `format`.
    pub fn gather(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        stream: &DrawStream,
        picture: &Picture,
        format: wgpu::TextureFormat,
    ) -> LiquidSurface<'_> {
        let (device, size) = (&gpu.device, picture.viewport.size.map(|side| side.div_ceil(self.coarseness)));
        self.field.take_if(|field| field.0 != size);
        let (_, view, field) = self.field.get_or_insert_with(|| {
            let view =
                pipeline::texture(device, "liquids", size, 1, PICTURE_FORMAT, wgpu::TextureUsages::RENDER_ATTACHMENT);
            let sampler = pipeline::sampler(device);
            let resources = [
                BindingResource::TextureView(&view),
                BindingResource::Sampler(&sampler),
                self.measures.as_entire_binding(),
            ];
            let group = pipeline::bind(device, &self.layout, resources);
            (size, view, group)
        });
        // The edge is a pixel and a half wide. From so far that it cannot be, the weight is simply the coverage.
        let half_edge = (0.75 * SLOPE / picture.scale()).min(2.0);
        let start = (SURFACE - half_edge).max(0.0);
        let unit = picture.scale() / picture.viewport.size.as_vec2();
        let measures = Vec4::from((unit, Vec2::new(start, SURFACE + half_edge)));
        gpu.queue.write_buffer(&self.measures, 0, bytemuck::bytes_of(&measures));

        let mut pass = pipeline::begin_pass(encoder, view, CLEAR);
        pass.set_pipeline(&self.drops);
        stream.draw_drops(&mut pass);

        let key = (format, picture.blends_light());
        let pipeline = pipeline::cached(&mut self.surfaces, key, || {
            let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
            Raster { module: &self.module, groups: &[&self.layout], fragment: "shade", format, blend }
                .specialise(device, &[("BLENDS_LIGHT", f64::from(key.1))])
        });
        LiquidSurface { pipeline, field }
    }
}

impl LiquidSurface<'_> {
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_pipeline(self.pipeline);
        pass.set_bind_group(0, self.field, &[]);
        pass.draw(0..3, 0..1);
    }
}
