//! Runs the passes of a frame in order.

use glam::UVec2;

use super::canvas::Canvas;
use super::gpu::{Gpu, GpuError};
use super::overlay::Overlay;
use super::picture::{Drawing, Picture, Quality, View};
use super::pipeline::{PICTURE_FORMAT, begin_pass};
use super::points::Points;
use super::post::Post;
use super::sprites::{Sprites, Target};
use super::upload::{Upload, ViewUniform};
use crate::effect::color::to_linear;
use crate::sim::Frame;

pub(crate) struct Renderer {
    pub gpu: Gpu,
    upload: Upload,
    sprites: Sprites,
    points: Option<Points>,
    post: Post,
    overlay: Overlay,
    quality: Quality,
    is_software: bool,
}

/// What [`Renderer::draw`] sent to the GPU.
pub(crate) struct Drawn {
    pub submission: wgpu::SubmissionIndex,
    /// Draw calls or dispatches of particles.
    #[cfg_attr(not(test), expect(dead_code, reason = "the tests hold it to one for each worker"))]
    pub batches: usize,
}

impl Renderer {
    /// A renderer for frames of up to `capacity` particles, into targets of a format that is not sRGB,
    /// made with [`Gpu::view_formats`].
    pub fn new(gpu: &Gpu, capacity: usize, format: wgpu::TextureFormat, quality: Quality) -> Result<Self, GpuError> {
        Upload::check_capacity(gpu, capacity)?;
        let upload = Upload::new(gpu, capacity);
        let renderer = Self {
            gpu: gpu.clone(),
            sprites: Sprites::new(gpu, quality),
            points: None,
            post: Post::new(gpu, format, quality),
            overlay: Overlay::new(gpu, format),
            upload,
            quality,
            is_software: gpu.is_software(),
        };
        gpu.check().map(|()| renderer)
    }

    /// What asking for `drawing` at this size will get: sprites, where points cannot be drawn.
    pub fn drawing_for(gpu: &Gpu, drawing: Drawing, size: UVec2) -> Drawing {
        if drawing == Drawing::Points && Points::fit(gpu, size) { Drawing::Points } else { Drawing::Sprites }
    }

    /// Does any waiting for the GPU that [`Renderer::take`] would do with the frame open.
    pub fn make_ready(&mut self) -> Result<(), GpuError> {
        self.upload.make_ready(&self.gpu)
    }

    /// Copies a frame's particles, to be drawn until the next call.
    pub fn take(&mut self, frame: &Frame<'_>) -> Result<(), GpuError> {
        self.upload.stage(&self.gpu, frame)
    }

    /// Whether drawing the last frame as sprites would take much over `seconds`. A frame cannot be
    /// interrupted, so one of a million screen-sized particles would hang the program.
    pub fn would_stall(&self, picture: &Picture, seconds: f32) -> bool {
        let pixels_per_second = if self.is_software { 1e8 } else { 2e10 };
        let fill = self.upload.fill(picture.viewport.scale * picture.camera.zoom, picture.viewport.size);
        picture.drawing == Drawing::Sprites && fill > pixels_per_second * seconds
    }

    pub fn draw(&mut self, target: &wgpu::TextureView, picture: &Picture, canvas: Option<&Canvas>) -> Drawn {
        let (gpu, viewport) = (&self.gpu, picture.viewport);
        self.upload.flush(gpu);
        let view = ViewUniform {
            projection: picture.camera.projection(viewport).to_cols_array(),
            size: viewport.size.as_vec2().to_array(),
            scale: viewport.scale * picture.camera.zoom,
            lead: picture.lead,
            blends_light: picture.blends_light().into(),
            counts_overdraw: (picture.view == View::Overdraw).into(),
            ..bytemuck::Zeroable::zeroed()
        };
        self.upload.set_view(gpu, view);

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let (drawing, blends_light) = (Self::drawing_for(gpu, picture.drawing, viewport.size), picture.blends_light());
        let is_direct = self.quality == Quality::Cheap && drawing == Drawing::Sprites && picture.needs_no_finish();
        let (batches, mut pass);
        if is_direct && (!blends_light || gpu.has_srgb_views()) {
            // Any pass over every pixel costs a software adapter more than a firework does.
            let (mut format, mut background) =
                (target.texture().format(), picture.look.background.to_unit().truncate());
            if blends_light {
                (format, background) = (format.add_srgb_suffix(), to_linear(background));
            }
            let view = &target
                .texture()
                .create_view(&wgpu::TextureViewDescriptor { format: Some(format), ..Default::default() });
            let [r, g, b] = background.as_dvec3().into();
            let screen = Target { view, format, background: wgpu::Color { r, g, b, a: 1.0 }, blends_light };
            batches = self.sprites.draw(gpu, &mut encoder, &self.upload, screen);
            pass = begin_pass(&mut encoder, target, wgpu::LoadOp::Load);
        } else {
            let view = self.post.picture(gpu, viewport.size);
            batches = if drawing == Drawing::Points {
                let points = self.points.get_or_insert_with(|| Points::new(gpu, &self.upload, self.quality));
                points.draw(gpu, &mut encoder, &self.upload, view)
            } else {
                let light = Target { view, format: PICTURE_FORMAT, background: wgpu::Color::TRANSPARENT, blends_light };
                self.sprites.draw(gpu, &mut encoder, &self.upload, light)
            };
            pass = self.post.finish(gpu, &mut encoder, picture, target);
        }
        if let Some(canvas) = canvas {
            self.overlay.draw(gpu, &mut pass, canvas, viewport.size);
        }
        drop(pass);
        Drawn { submission: gpu.queue.submit([encoder.finish()]), batches }
    }
}
