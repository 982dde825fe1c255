//! Draws each worker's batch as textured quads in one call, over its trails and beams.

use super::device::Gpu;
use super::encoder::Encoder;
use super::liquids::LiquidSurface;
use super::list::ListBinding;
use super::materials::list_wgsl;
use super::pipeline::{self, CLEAR, COLOR_WGSL, PICTURE_FORMAT, PipelineSpec, SAMPLER, TEXTURE};
use super::strips::Strips;
use crate::draw::Layer;
use crate::draw::cover::{
    LEAST_ALPHA, LEAST_FADE_PIXELS, NARROWEST_ERODED_EDGE, NARROWEST_MATTE_EDGE, RING_EPSILON, SHARP_ERODED_EDGE,
    SOLID_FROM,
};
use crate::draw::sheet::{BLENDED_SHARE, LAST_UV, SHARPENING};
use crate::draw::sprites::{NEAREST_WHOLE, RAMP_TAPS};
use crate::effect::appearance::RAMP_SIDE;

/// Quads along a piece of a ribbon.
const SLICES: u16 = 6;
/// On the inside of a tight bend a wide ribbon folds over. The fold shows its back face, so culling removes it.
const FOLDS: Option<wgpu::Face> = Some(wgpu::Face::Back);
const SPRITES_WGSL: &str = include_str!("../../shaders/sprites.wgsl");
const RIBBONS_WGSL: &str = include_str!("../../shaders/ribbons.wgsl");

/// The high-range picture that sprites are drawn into.
pub(super) struct Target<'a> {
    pub view: &'a wgpu::TextureView,
    pub blends_light: bool,
    /// The picture is drawn in this many horizontal parts. Each is submitted separately, so that no submission takes
    /// too long.
    pub parts: u32,
    pub has_ribbons: bool,
    pub has_mixed_items: bool,
    /// The liquids' surface, which lies under everything else.
    pub surface: Option<LiquidSurface<'a>>,
}

/// A shader that draws strips, with its pipelines.
struct StripShader {
    module: wgpu::ShaderModule,
    strips: Strips,
    cull: Option<wgpu::Face>,
    /// A pipeline for each value of `blends_light` that has been used.
    pipelines: Vec<(bool, wgpu::RenderPipeline)>,
}

impl StripShader {
    /// The `sources` hold the entry points. They are appended to the code that all these shaders share.
    fn new(gpu: &Gpu, sources: &[&str], quads: u16, cull: Option<wgpu::Face>) -> Self {
        let floats = pipeline::floats([
            ("SHARPENING", SHARPENING),
            ("BLENDED_SHARE", BLENDED_SHARE),
            ("NEAREST_WHOLE", NEAREST_WHOLE),
            ("RAMP_TAP", RAMP_TAPS[2]),
            ("NARROWEST_MATTE_EDGE", NARROWEST_MATTE_EDGE),
            ("NARROWEST_ERODED_EDGE", NARROWEST_ERODED_EDGE),
            ("SHARP_ERODED_EDGE", SHARP_ERODED_EDGE),
            ("SOLID_FROM", SOLID_FROM),
            ("LEAST_ALPHA", LEAST_ALPHA),
            ("LEAST_FADE_PIXELS", LEAST_FADE_PIXELS),
            ("RING_EPSILON", RING_EPSILON),
            ("LAST_UV", LAST_UV),
        ]);
        let counts = format!("const SLICES = {SLICES}u; const RAMP_SIDE = {RAMP_SIDE}u;");
        let shared = [&floats, &counts, COLOR_WGSL, &list_wgsl(), include_str!("../../shaders/textured.wgsl")];
        let module = pipeline::shader(&gpu.device, "textured", &[&shared[..], sources].concat());
        Self { module, strips: Strips::new(gpu, quads), cull, pipelines: Vec::new() }
    }

    fn of_sprites(gpu: &Gpu) -> Self {
        Self::new(gpu, &[SPRITES_WGSL, include_str!("../../shaders/only_sprites.wgsl")], 1, None)
    }

    fn of_ribbons(gpu: &Gpu) -> Self {
        Self::new(gpu, &[RIBBONS_WGSL, include_str!("../../shaders/only_ribbons.wgsl")], SLICES, FOLDS)
    }

    fn of_mixed_items(gpu: &Gpu) -> Self {
        Self::new(gpu, &[SPRITES_WGSL, RIBBONS_WGSL, include_str!("../../shaders/mixed.wgsl")], SLICES, FOLDS)
    }

    fn pipeline(&mut self, gpu: &Gpu, groups: &[&wgpu::BindGroupLayout], blends_light: bool) -> wgpu::RenderPipeline {
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let spec = PipelineSpec { module: &self.module, groups, fragment: "shade", format: PICTURE_FORMAT, blend };
        let build = || spec.culling(&gpu.device, &[("BLENDS_LIGHT", f64::from(blends_light))], self.cull);
        pipeline::cached(&mut self.pipelines, blends_light, build).clone()
    }
}

pub(super) struct Sprites {
    sprites: StripShader,
    ribbons: Option<StripShader>,
    mixed: Option<StripShader>,
    atlas_layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    /// The atlas that is bound. It is replaced when it grows.
    atlas: Option<(wgpu::TextureView, wgpu::BindGroup)>,
}

impl Sprites {
    pub fn new(gpu: &Gpu) -> Self {
        let device = &gpu.device;
        let sprites = StripShader::of_sprites(gpu);
        let atlas_layout = pipeline::layout(device, wgpu::ShaderStages::FRAGMENT, &[TEXTURE, SAMPLER]);
        Self { sprites, ribbons: None, mixed: None, atlas_layout, sampler: pipeline::sampler(device), atlas: None }
    }

    /// Returns the number of draw calls of particles.
    pub fn draw(&mut self, gpu: &Gpu, encoder: &mut Encoder, list: &ListBinding, target: Target<'_>) -> usize {
        let groups = [&list.group_layout, &self.atlas_layout];
        let pipeline = self.sprites.pipeline(gpu, &groups, target.blends_light);
        let ribbons = target.has_ribbons.then(|| {
            let shader = self.ribbons.get_or_insert_with(|| StripShader::of_ribbons(gpu));
            (shader.pipeline(gpu, &groups, target.blends_light), &shader.strips)
        });
        let mixed = target.has_mixed_items.then(|| {
            let shader = self.mixed.get_or_insert_with(|| StripShader::of_mixed_items(gpu));
            (shader.pipeline(gpu, &groups, target.blends_light), &shader.strips)
        });
        let atlas = &list.materials.atlas.view;
        self.atlas.take_if(|bound| bound.0 != *atlas);
        let (_, atlas_group) = self.atlas.get_or_insert_with(|| {
            let resources = [wgpu::BindingResource::TextureView(atlas), wgpu::BindingResource::Sampler(&self.sampler)];
            (atlas.clone(), pipeline::bind(&gpu.device, &self.atlas_layout, resources))
        });

        let [width, height] = pipeline::size_of_view(target.view).to_array();
        let rows = height.div_ceil(target.parts);
        let mut calls = 0;
        for top in (0..height).step_by(rows as usize) {
            let mut load = CLEAR;
            if top > 0 {
                encoder.submit_part(gpu);
                load = wgpu::LoadOp::Load;
            }
            let mut pass = encoder.render_pass(target.view, load);
            pass.set_scissor_rect(0, top, width, rows.min(height - top));
            if let Some(surface) = &target.surface {
                surface.draw(&mut pass);
            }
            pass.set_bind_group(1, &*atlas_group, &[]);
            if let Some((pipeline, strips)) = &ribbons {
                calls += list.draw_strips(&mut pass, pipeline, strips, Layer::Ribbons);
            }
            calls += list.draw_in_order(&mut pass, |layer| match layer {
                Layer::Sprites => Some((&pipeline, &self.sprites.strips)),
                Layer::Mixed => mixed.as_ref().map(|(pipeline, strips)| (pipeline, *strips)),
                _ => None,
            });
        }
        calls
    }
}
