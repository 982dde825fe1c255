//! Paints a draw list on the GPU: its passes, in order.

use super::backdrop::Backdrops;
use super::device::Gpu;
use super::encoder::Encoder;
use super::liquids::Liquids;
use super::list::{ListBinding, ListInfo};
use super::pipeline::CLEAR;
use super::points::GpuPoints;
use super::post::Post;
use super::ring::Mapping;
use super::sprites::{Sprites, Target};
use super::walls::WallPass;
use crate::draw::{Backdrop, Layer, Picture};

/// The longest that one submission should take. Windows resets a GPU after 2 s, and the estimate of its speed may be
/// poor.
const SUBMISSION_SECONDS: f32 = 0.25;

/// The passes that only some pictures need are made at their first use.
pub(super) struct ListPainter {
    format: wgpu::TextureFormat,
    list: ListBinding,
    sprites: Sprites,
    liquids: Option<Liquids>,
    points: Option<GpuPoints>,
    post: Post,
    backdrops: Option<Backdrops>,
    walls: Option<WallPass>,
}

/// One picture to paint.
pub(super) struct PaintJob<'a> {
    pub mapping: &'a mut Mapping,
    pub list_info: &'a mut ListInfo,
    pub picture: &'a Picture,
    pub backdrop: Option<&'a Backdrop>,
    pub target: &'a wgpu::TextureView,
}

impl ListPainter {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        Self {
            format,
            list: ListBinding::new(gpu),
            sprites: Sprites::new(gpu),
            liquids: None,
            points: None,
            post: Post::new(gpu, format),
            backdrops: None,
            walls: None,
        }
    }

    /// Returns the number of draw calls or dispatches of particles.
    pub fn paint(&mut self, gpu: &Gpu, encoder: &mut Encoder, job: PaintJob<'_>) -> usize {
        let PaintJob { mapping, list_info, picture, backdrop, target } = job;
        self.list.bind(gpu, encoder, mapping, list_info, picture);
        let calls = self.paint_light(gpu, encoder, list_info, picture);
        let mut load = CLEAR;
        if picture.is_transparent
            && let Some(backdrop) = backdrop
        {
            let backdrops = self.backdrops.get_or_insert_with(|| Backdrops::new(gpu, self.format));
            backdrops.draw(gpu, encoder, target, backdrop.placed_in(picture));
            load = wgpu::LoadOp::Load;
        }
        self.post.finish(gpu, encoder, picture, (target, load));
        if list_info.walls.is_some() || !list_info.bodies.is_empty() {
            let walls = self.walls.get_or_insert_with(|| WallPass::new(gpu, self.format));
            let mut pass = encoder.render_pass(target, wgpu::LoadOp::Load);
            walls.draw(gpu, &mut pass, (list_info.walls.as_ref(), &list_info.bodies), picture);
        }
        calls
    }

    /// Paints the particles into the high-range picture.
    fn paint_light(&mut self, gpu: &Gpu, encoder: &mut Encoder, list_info: &ListInfo, picture: &Picture) -> usize {
        let view = self.post.picture(gpu, picture.viewport.size);
        // After a resize, the last list may be of points that no longer fit.
        if list_info.has(Layer::Points) && GpuPoints::fit(gpu, picture.viewport.size) {
            let points = self.points.get_or_insert_with(|| GpuPoints::new(gpu, &self.list));
            return points.draw(gpu, encoder, &self.list, view);
        }
        let mut surface = None;
        let mut calls = 0;
        if list_info.has(Layer::Drops) {
            let liquids = self.liquids.get_or_insert_with(|| Liquids::new(gpu, &self.list));
            let (field, drop_calls) = liquids.gather(gpu, encoder, &self.list, picture);
            surface = Some(field);
            calls = drop_calls;
        }
        let has_sprites = list_info.has(Layer::Sprites) || list_info.has(Layer::Mixed);
        let seconds = if has_sprites { sprite_seconds(gpu, list_info, picture) } else { 0.0 };
        let target = Target {
            view,
            blends_light: picture.blends_light(),
            // A software adapter is never reset, and each part would repeat its slow triangle setup.
            parts: if gpu.is_software() { 1 } else { 1 + (seconds / SUBMISSION_SECONDS) as u32 },
            has_ribbons: list_info.has(Layer::Ribbons),
            has_mixed_items: list_info.has(Layer::Mixed),
            surface,
        };
        calls + self.sprites.draw(gpu, encoder, &self.list, target)
    }
}

/// A guess at how long the GPU would take to draw a list's particles as sprites.
pub(super) fn sprite_seconds(gpu: &Gpu, list_info: &ListInfo, picture: &Picture) -> f32 {
    list_info.fill(picture.scale(), picture.viewport.size) / gpu.fill_rate()
}
