//! Runs the passes of a frame in order.

use glam::UVec2;

use super::canvas::Canvas;
use super::gpu::{Gpu, GpuError};
use super::overlay::Overlay;
use super::picture::{Drawing, Picture, Quality, View};
use super::points::Points;
use super::post::Post;
use super::sprites::Sprites;
use super::upload::{Upload, ViewUniform};
use crate::sim::Frame;

pub(crate) struct Renderer {
    pub gpu: Gpu,
    upload: Upload,
    sprites: Sprites,
    points: Option<Points>,
    post: Post,
    overlay: Overlay,
    quality: Quality,
}

/// What [`Renderer::draw`] sent to the GPU.
pub(crate) struct Drawn {
    pub submission: wgpu::SubmissionIndex,
    /// Draw calls or dispatches of particles.
    #[cfg_attr(not(test), expect(dead_code, reason = "the tests hold it to one for each worker"))]
    pub batches: usize,
}

impl Renderer {
    /// A renderer for frames of up to `capacity` particles, into targets of a format that is not sRGB.
    pub fn new(gpu: &Gpu, capacity: usize, format: wgpu::TextureFormat, quality: Quality) -> Result<Self, GpuError> {
        Upload::check_capacity(gpu, capacity)?;
        let upload = Upload::new(gpu, capacity);
        let renderer = Self {
            gpu: gpu.clone(),
            sprites: Sprites::new(gpu, &upload, quality),
            points: None,
            post: Post::new(gpu, format, quality),
            overlay: Overlay::new(gpu, format),
            upload,
            quality,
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
        let light = self.post.picture(gpu, viewport.size);
        let batches = match Self::drawing_for(gpu, picture.drawing, viewport.size) {
            Drawing::Sprites => self.sprites.draw(gpu, &mut encoder, &self.upload, light),
            Drawing::Points => {
                let points = self.points.get_or_insert_with(|| Points::new(gpu, &self.upload, self.quality));
                points.draw(gpu, &mut encoder, &self.upload, light)
            }
        };
        let mut pass = self.post.finish(gpu, &mut encoder, picture, target);
        if let Some(canvas) = canvas {
            self.overlay.draw(gpu, &mut pass, canvas, viewport.size);
        }
        drop(pass);
        Drawn { submission: gpu.queue.submit([encoder.finish()]), batches }
    }
}
