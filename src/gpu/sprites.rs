//! Draws each worker's batch as textured quads in one call, over its trails and beams.

use super::device::Gpu;
use super::kinds::particles_wgsl;
use super::liquids::LiquidSurface;
use super::picture::Quality;
use super::pipeline::{self, COLOR_WGSL, PICTURE_FORMAT, Raster, SAMPLER, TEXTURE};
use super::stream::{DrawStream, Layer};
use super::strips::Strips;
use crate::sim::{IS_FORK, IS_OPEN};
use crate::workers::FORK_WIDTH;

/// What sprites are drawn into: the high-range picture, or the screen itself.
pub(super) struct Target<'a> {
    pub view: &'a wgpu::TextureView,
    pub format: wgpu::TextureFormat,
    pub background: wgpu::Color,
    pub blends_light: bool,
    /// It is drawn in this many horizontal parts, each submitted apart, so that no submission is too long.
    pub parts: u32,
    /// It lies under the sprites. Without one, liquids are sprites too.
    pub surface: Option<LiquidSurface<'a>>,
}

/// Quads along a segment of a ribbon.
const SLICES: u16 = 6;

/// A shader that draws strips, with its pipelines.
struct Painter {
    module: wgpu::ShaderModule,
    strips: Strips,
    cull: Option<wgpu::Face>,
    /// For each format of target and set of switches that has been drawn with.
    pipelines: Vec<((wgpu::TextureFormat, Switches), wgpu::RenderPipeline)>,
}

/// The `override` constants of a shader.
type Switches = [(&'static str, f64); 3];

impl Painter {
    fn new(gpu: &Gpu, quality: Quality, source: &str, quads: u16, cull: Option<wgpu::Face>) -> Self {
        let parts =
            [quality.wgsl(), COLOR_WGSL, &particles_wgsl(), include_str!("../../shaders/textured.wgsl"), source];
        let module = pipeline::shader(&gpu.device, "textured", &parts);
        Self { module, strips: Strips::new(gpu, quads), cull, pipelines: Vec::new() }
    }

    fn of_ribbons(gpu: &Gpu, quality: Quality) -> Self {
        let flags = pipeline::constants("HEADING", [("IsOpen", IS_OPEN), ("IsFork", IS_FORK)]);
        let shader = include_str!("../../shaders/ribbons.wgsl");
        let source = format!("{flags}const SLICES = {SLICES}u;\nconst FORK_WIDTH = {FORK_WIDTH};\n{shader}");
        // On the inside of a tight bend a wide ribbon folds over, and the fold shows its back.
        Self::new(gpu, quality, &source, SLICES, Some(wgpu::Face::Back))
    }

    fn pipeline(
        &mut self,
        gpu: &Gpu,
        groups: &[&wgpu::BindGroupLayout],
        target: &Target<'_>,
        is_styled: bool,
    ) -> wgpu::RenderPipeline {
        let (format, blend) = (target.format, Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING));
        let switches =
            [("DIRECT", format != PICTURE_FORMAT), ("BLENDS_LIGHT", target.blends_light), ("STYLED", is_styled)];
        let switches = switches.map(|(name, is_on)| (name, f64::from(is_on)));
        let raster = Raster { module: &self.module, groups, fragment: "shade", format, blend };
        pipeline::cached(&mut self.pipelines, (format, switches), || raster.culling(&gpu.device, &switches, self.cull))
            .clone()
    }
}

pub(super) struct Sprites {
    quality: Quality,
    sprites: Painter,
    ribbons: Option<Painter>,
    atlas_layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    /// The atlas that is bound. It is replaced when it grows.
    atlas: Option<(wgpu::TextureView, wgpu::BindGroup)>,
}

impl Sprites {
    pub fn new(gpu: &Gpu, quality: Quality) -> Self {
        let device = &gpu.device;
        let sprites = Painter::new(gpu, quality, include_str!("../../shaders/sprites.wgsl"), 1, None);
        let atlas_layout = pipeline::layout(device, wgpu::ShaderStages::VERTEX_FRAGMENT, &[TEXTURE, SAMPLER]);
        Self { quality, sprites, ribbons: None, atlas_layout, sampler: pipeline::sampler(device), atlas: None }
    }

    /// Returns the number of draw calls in a part.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        stream: &DrawStream,
        target: Target<'_>,
    ) -> usize {
        let groups = [&stream.group_layout, &self.atlas_layout];
        let pipeline = self.sprites.pipeline(gpu, &groups, &target, stream.is_styled);
        let ribbons = stream.has(Layer::Ribbons).then(|| {
            let painter = self.ribbons.get_or_insert_with(|| Painter::of_ribbons(gpu, self.quality));
            (painter.pipeline(gpu, &groups, &target, false), &painter.strips)
        });
        let atlas = &stream.kinds.atlas.view;
        self.atlas.take_if(|bound| bound.0 != *atlas);
        let (_, atlas_group) = self.atlas.get_or_insert_with(|| {
            let resources = [wgpu::BindingResource::TextureView(atlas), wgpu::BindingResource::Sampler(&self.sampler)];
            (atlas.clone(), pipeline::bind(&gpu.device, &self.atlas_layout, resources))
        });

        let (width, height) = (target.view.texture().width(), target.view.texture().height());
        let rows = height.div_ceil(target.parts);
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
            pass.set_bind_group(1, &*atlas_group, &[]);
            if let Some((pipeline, strips)) = &ribbons {
                pass.set_pipeline(pipeline);
                stream.draw_strips(&mut pass, strips, Layer::Ribbons..);
            }
            pass.set_pipeline(&pipeline);
            let first = if target.surface.is_some() { Layer::Sprites } else { Layer::Liquids };
            stream.draw_strips(&mut pass, &self.sprites.strips, first..Layer::Ribbons);
        }
        stream.batches(..).count()
    }
}
