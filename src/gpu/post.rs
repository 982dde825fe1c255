//! Owns the high-range picture, and finishes it into the target: bloom, tone mapping, sRGB.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec3};
use wgpu::{BindingResource, ShaderStages};

use super::device::Gpu;
use super::encoder::Encoder;
use super::pipeline::{self, CLEAR, COLOR_WGSL, PICTURE_FORMAT, PipelineSpec, SAMPLER, SCREEN_WGSL, TEXTURE, UNIFORM};
use crate::draw::{Picture, View};
use crate::raster::{GLOW_GAIN, glow_sizes};

/// `Finish` in `shaders/post.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct FinishUniform {
    background: [f32; 3],
    bloom: f32,
    dither: f32,
    padding: [u32; 3],
}

/// The `override` constants of `shaders/post.wgsl`.
type Switches = [(&'static str, f64); 6];

/// The pipelines that depend on the switches.
struct Variant {
    switches: Switches,
    gather: wgpu::RenderPipeline,
    compose: wgpu::RenderPipeline,
}

struct GlowTexture {
    view: wgpu::TextureView,
    as_source: wgpu::BindGroup,
}

/// The textures for one size of target.
struct Textures {
    size: UVec2,
    /// The picture, then ever smaller copies of its glow.
    levels: Vec<GlowTexture>,
    glow: wgpu::BindGroup,
}

pub(super) struct Post {
    finish: wgpu::Buffer,
    sampler: wgpu::Sampler,
    source_layout: wgpu::BindGroupLayout,
    glow_layout: wgpu::BindGroupLayout,
    module: wgpu::ShaderModule,
    format: wgpu::TextureFormat,
    shrink: wgpu::RenderPipeline,
    spread: wgpu::RenderPipeline,
    variants: Vec<Variant>,
    targets: Option<Textures>,
}

impl Post {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let device = &gpu.device;
        let views =
            pipeline::constants("VIEW", [("Luminance", View::Luminance as u32), ("Overdraw", View::Overdraw as u32)]);
        let parts = [&views, COLOR_WGSL, SCREEN_WGSL, include_str!("../../shaders/post.wgsl")];
        let module = &pipeline::shader(device, "post", &parts);
        let source_layout = pipeline::layout(device, ShaderStages::FRAGMENT, &[UNIFORM, SAMPLER, TEXTURE]);
        let glow_layout = pipeline::layout(device, ShaderStages::FRAGMENT, &[TEXTURE]);
        let blur = |fragment, blend| {
            PipelineSpec { module, groups: &[&source_layout], fragment, format: PICTURE_FORMAT, blend }.build(device)
        };
        Self {
            finish: pipeline::buffer(device, "finish", size_of::<FinishUniform>(), wgpu::BufferUsages::UNIFORM),
            sampler: pipeline::sampler(device),
            module: module.clone(),
            format,
            shrink: blur("shrink_glow", None),
            // The glow has alpha 0, so this adds.
            spread: blur("spread_glow", Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING)),
            variants: Vec::new(),
            source_layout,
            glow_layout,
            targets: None,
        }
    }

    /// The picture to draw particles into, remade if the size has changed.
    pub fn picture(&mut self, gpu: &Gpu, size: UVec2) -> &wgpu::TextureView {
        let targets = match self.targets.take().filter(|targets| targets.size == size) {
            Some(targets) => targets,
            None => self.make_targets(&gpu.device, size),
        };
        &self.targets.insert(targets).levels[0].view
    }

    fn make_targets(&self, device: &wgpu::Device, size: UVec2) -> Textures {
        let level = |size| {
            let view =
                pipeline::texture(device, "picture", size, 1, PICTURE_FORMAT, wgpu::TextureUsages::RENDER_ATTACHMENT);
            let resources = [
                self.finish.as_entire_binding(),
                BindingResource::Sampler(&self.sampler),
                BindingResource::TextureView(&view),
            ];
            GlowTexture { as_source: pipeline::bind(device, &self.source_layout, resources), view }
        };
        let levels: Vec<_> = [size].into_iter().chain(glow_sizes(size)).map(level).collect();
        let glow = pipeline::bind(device, &self.glow_layout, [BindingResource::TextureView(&levels[1].view)]);
        Textures { size, levels, glow }
    }

    /// The place in `variants` of the pipelines for a picture, built at their first use.
    fn variant(&mut self, device: &wgpu::Device, picture: &Picture) -> usize {
        let switches = [
            ("BLOOMS", f64::from(picture.blooms())),
            ("TONE_MAPS", f64::from(picture.look.tone_map)),
            ("BLENDS_LIGHT", f64::from(picture.blends_light())),
            ("VIEW", f64::from(picture.view as u8)),
            ("TRANSPARENT", f64::from(picture.is_transparent)),
            ("FADES_BLOOM", f64::from(picture.fades_bloom)),
        ];
        if let Some(index) = self.variants.iter().position(|variant| variant.switches == switches) {
            return index;
        }
        let build = |fragment, groups, format, blend| {
            PipelineSpec { module: &self.module, groups, fragment, format, blend }.specialise(device, &switches)
        };
        let over = picture.is_transparent.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let groups = [&self.source_layout, &self.glow_layout];
        let gather = build("gather_glow", &groups[..1], PICTURE_FORMAT, None);
        let compose = build("compose", &groups, self.format, over);
        self.variants.push(Variant { switches, gather, compose });
        self.variants.len() - 1
    }

    /// Finishes the picture into `target`, over what `load` leaves there.
    pub fn finish(
        &mut self,
        gpu: &Gpu,
        encoder: &mut Encoder,
        picture: &Picture,
        (target, load): (&wgpu::TextureView, wgpu::LoadOp<wgpu::Color>),
    ) {
        let variant = self.variant(&gpu.device, picture);
        let Variant { gather, compose, .. } = &self.variants[variant];
        let Textures { levels, glow, .. } = self.targets.as_ref().expect("the picture is drawn before it is finished");
        let background = if picture.is_transparent { Vec3::ZERO } else { picture.look.background.to_unit().truncate() };
        let finish = FinishUniform {
            background: background.to_array(),
            bloom: picture.look.bloom * GLOW_GAIN,
            dither: if picture.dither { Picture::DITHER_DEPTH / 255.0 } else { 0.0 },
            padding: [0; 3],
        };
        gpu.queue.write_buffer(&self.finish, 0, bytemuck::bytes_of(&finish));

        if picture.blooms() {
            let mut blur = |pipeline, from: &GlowTexture, to: &GlowTexture, load| {
                let mut pass = encoder.render_pass(&to.view, load);
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, &from.as_source, &[]);
                pipeline::draw_full_screen(&mut pass);
            };
            blur(gather, &levels[0], &levels[1], CLEAR);
            for [larger, smaller] in levels[1..].array_windows() {
                blur(&self.shrink, larger, smaller, CLEAR);
            }
            for [larger, smaller] in levels[1..].array_windows().rev() {
                blur(&self.spread, smaller, larger, wgpu::LoadOp::Load);
            }
        }
        let mut pass = encoder.render_pass(target, load);
        pass.set_pipeline(compose);
        pass.set_bind_group(0, &levels[0].as_source, &[]);
        pass.set_bind_group(1, glow, &[]);
        pipeline::draw_full_screen(&mut pass);
    }
}
