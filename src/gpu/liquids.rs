//! Draws liquids as one surface: each batch adds its drops to a field, and one pass shades where that is thick.

use glam::{UVec2, Vec2, Vec4};
use wgpu::BindingResource;

use super::device::Gpu;
use super::encoder::Encoder;
use super::list::ListBinding;
use super::materials::list_wgsl;
use super::pipeline::{self, CLEAR, COLOR_WGSL, PICTURE_FORMAT, PipelineSpec, SAMPLER, SCREEN_WGSL, TEXTURE, UNIFORM};
use super::strips::Strips;
use crate::draw::drops::{LEAST_RADIUS_PIXELS, RADIUS, WIDE_SHARE, edge_weights};
use crate::draw::{Layer, Picture};

pub(super) struct Liquids {
    drops: wgpu::RenderPipeline,
    strips: Strips,
    module: wgpu::ShaderModule,
    /// The surface's pipeline for each value of `blends_light` that has been used.
    surfaces: Vec<(bool, wgpu::RenderPipeline)>,
    layout: wgpu::BindGroupLayout,
    measures: wgpu::Buffer,
    /// The size of the field, its two textures, and the bind group that reads them.
    field: Option<(UVec2, [wgpu::TextureView; 2], wgpu::BindGroup)>,
}

/// A field whose drops have been added, ready to be shaded.
pub(super) struct LiquidSurface<'a> {
    pipeline: &'a wgpu::RenderPipeline,
    field: &'a wgpu::BindGroup,
}

impl Liquids {
    pub fn new(gpu: &Gpu, list: &ListBinding) -> Self {
        let device = &gpu.device;
        let constants = pipeline::floats([
            ("RADIUS", RADIUS),
            ("LEAST_RADIUS_PIXELS", LEAST_RADIUS_PIXELS),
            ("WIDE_SHARE", WIDE_SHARE),
        ]);
        let add = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::REPLACE };
        let drops = PipelineSpec {
            module: &pipeline::shader(
                device,
                "drops",
                &[&constants, &list_wgsl(), include_str!("../../shaders/drops.wgsl")],
            ),
            groups: &[&list.group_layout],
            fragment: "weigh",
            format: PICTURE_FORMAT,
            blend: Some(wgpu::BlendState { color: add, alpha: add }),
        };
        let parts = [COLOR_WGSL, SCREEN_WGSL, include_str!("../../shaders/surface.wgsl")];
        Self {
            strips: Strips::new(gpu, 1),
            drops: drops.for_two_targets(device),
            module: pipeline::shader(device, "surface", &parts),
            surfaces: Vec::new(),
            layout: pipeline::layout(device, wgpu::ShaderStages::FRAGMENT, &[TEXTURE, SAMPLER, UNIFORM, TEXTURE]),
            measures: pipeline::buffer(device, "surface", size_of::<Vec4>(), wgpu::BufferUsages::UNIFORM),
            field: None,
        }
    }

    /// Fills the field, and returns it with the number of draw calls.
    pub fn gather(
        &mut self,
        gpu: &Gpu,
        encoder: &mut Encoder,
        list: &ListBinding,
        picture: &Picture,
    ) -> (LiquidSurface<'_>, usize) {
        let device = &gpu.device;
        let size = picture.viewport.size;
        self.field.take_if(|(field_size, ..)| *field_size != size);
        let (_, views, field) = self.field.get_or_insert_with(|| {
            let usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
            let views = ["liquids", "liquids' colours"]
                .map(|name| pipeline::texture(device, name, size, 1, PICTURE_FORMAT, usage));
            let sampler = pipeline::sampler(device);
            let resources = [
                BindingResource::TextureView(&views[0]),
                BindingResource::Sampler(&sampler),
                self.measures.as_entire_binding(),
                BindingResource::TextureView(&views[1]),
            ];
            let group = pipeline::bind(device, &self.layout, resources);
            (size, views, group)
        });
        let unit = picture.scale() / picture.viewport.size.as_vec2();
        let measures = Vec4::from((unit, Vec2::from(edge_weights(picture.scale()))));
        gpu.queue.write_buffer(&self.measures, 0, bytemuck::bytes_of(&measures));

        let mut pass = encoder.render_pass_onto(views.each_ref(), CLEAR);
        let calls = list.draw_strips(&mut pass, &self.drops, &self.strips, Layer::Drops);

        let pipeline = pipeline::cached(&mut self.surfaces, picture.blends_light(), || {
            let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
            PipelineSpec {
                module: &self.module,
                groups: &[&self.layout],
                fragment: "shade",
                format: PICTURE_FORMAT,
                blend,
            }
            .specialise(device, &[("BLENDS_LIGHT", f64::from(picture.blends_light()))])
        });
        (LiquidSurface { pipeline, field }, calls)
    }
}

impl LiquidSurface<'_> {
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_pipeline(self.pipeline);
        pass.set_bind_group(0, self.field, &[]);
        pipeline::draw_full_screen(pass);
    }
}
