//! Asks the workers for a frame, takes it from them, and runs its passes in order.

use std::time::Duration;

use glam::{UVec2, Vec3};

use super::backdrop::{Backdrop, Backdrops};
use super::bands::Bands;
use super::canvas::Canvas;
use super::contents::Contents;
use super::device::{Gpu, GpuError};
use super::liquids::Liquids;
use super::overlay::Overlay;
use super::picture::{Drawing, Picture, PointsOn, Quality, View};
use super::pipeline::{CLEAR, PICTURE_FORMAT, begin_pass};
use super::points::GpuPoints;
use super::post::Post;
use super::ring::{BufferRing, PlaneLayout};
use super::sprites::{Sprites, Target};
use super::stream::{DrawStream, Layer};
use super::timer::Timer;
use super::walls::WallPass;
use crate::effect::color::to_linear;
use crate::raster::{PointView, Rasterizer};
use crate::workers::{DrawRequest, Frame, Plane, Simulation};

/// Windows resets a GPU that spends 2 s on one submission. This leaves room for a poor guess at its speed.
const SUBMISSION_SECONDS: f32 = 0.25;

pub(crate) struct Renderer {
    pub gpu: Gpu,
    /// What a transparent picture is laid over.
    pub backdrop: Option<Backdrop>,
    backdrops: Option<Backdrops>,
    format: wgpu::TextureFormat,
    quality: Quality,
    points_on: PointsOn,
    ring: BufferRing,
    /// What the workers are being asked to draw.
    wanted: DrawRequest,
    /// The last round seen had nothing drawn for it.
    needs_redraw: bool,
    /// The stream needs all of its planes, or soon will.
    needs_all_planes: bool,
    /// What the ring's shown buffer holds, and its tables.
    shown: DrawRequest,
    contents: Contents,
    is_flushed: bool,
    stream: DrawStream,
    sprites: Sprites,
    liquids: Option<Liquids>,
    points: Option<GpuPoints>,
    bands: Bands,
    post: Post,
    walls: Option<WallPass>,
    overlay: Overlay,
    timer: Option<Timer>,
}

/// What [`Renderer::draw`] sent to the GPU.
pub(crate) struct Drawn {
    pub submission: wgpu::SubmissionIndex,
    /// Draw calls, dispatches or copies of particles.
    #[cfg_attr(not(test), expect(dead_code, reason = "the tests hold it to one for each worker"))]
    pub batches: usize,
}

impl Renderer {
    /// A renderer for frames of up to `capacity` particles, into targets of a format that is not sRGB,
    /// made with [`Gpu::view_formats`].
    pub fn new(gpu: &Gpu, capacity: usize, format: wgpu::TextureFormat, quality: Quality) -> Result<Self, GpuError> {
        let renderer = Self {
            stream: DrawStream::new(gpu, capacity)?,
            gpu: gpu.clone(),
            backdrop: None,
            backdrops: None,
            format,
            quality,
            points_on: PointsOn::Gpu,
            ring: BufferRing::default(),
            wanted: DrawRequest::Nothing,
            needs_redraw: false,
            needs_all_planes: false,
            shown: DrawRequest::Nothing,
            contents: Contents::new(),
            is_flushed: true,
            sprites: Sprites::new(gpu, quality),
            liquids: None,
            points: None,
            bands: Bands::default(),
            post: Post::new(gpu, format, quality),
            walls: None,
            overlay: Overlay::new(gpu, format),
            timer: None,
        };
        gpu.check().map(|()| renderer)
    }

    pub fn with_points_on(self, points_on: PointsOn) -> Self {
        Self { points_on, ..self }
    }

    /// Times its frames on the GPU, where the adapter can.
    pub fn timed(self) -> Self {
        Self { timer: Timer::new(&self.gpu), ..self }
    }

    /// Who draws the points of a picture. `None` if it is of sprites, or must be since nobody can.
    pub fn points_on(&self, picture: &Picture) -> Option<PointsOn> {
        let on_workers =
            self.points_on == PointsOn::Workers || (self.points_on == PointsOn::Auto && self.gpu.is_software());
        match picture.drawing {
            Drawing::Points if on_workers && Rasterizer::can_draw(picture.viewport.size) => Some(PointsOn::Workers),
            Drawing::Points if GpuPoints::fit(&self.gpu, picture.viewport.size) => Some(PointsOn::Gpu),
            Drawing::Points | Drawing::Sprites => None,
        }
    }

    /// Does any waiting for the GPU that [`Renderer::prepare`] would do.
    pub fn wait_for_buffer(&mut self) -> Result<(), GpuError> {
        self.ring.wait_for_gpu(&self.gpu)
    }

    /// Tells the workers what to draw for `picture`, and gets a buffer ready to lend them. Call it before
    /// each frame is opened.
    pub fn prepare(&mut self, simulation: &mut Simulation, picture: &Picture) -> Result<(), GpuError> {
        if self.needs_all_planes {
            self.needs_redraw |= self.stream.widen(&self.gpu)?;
        }
        let layout;
        if self.points_on(picture) == Some(PointsOn::Workers) {
            let view = PointView {
                size: picture.viewport.size,
                projection: picture.camera.projection(picture.viewport),
                scale: picture.scale(),
                look: picture.look,
                view: picture.view,
                quality: self.quality,
                dither: picture.dither,
                is_bgra: self.format == wgpu::TextureFormat::Bgra8Unorm,
            };
            self.wanted = DrawRequest::Points(view);
            // With room to spare, so that most of a resize needs no new buffers.
            layout = PlaneLayout { planes: 1, words: view.words().next_power_of_two() };
        } else {
            self.wanted = DrawRequest::Stream;
            layout = self.stream.layout;
        }
        self.ring.make_spare(&self.gpu, layout)?;
        self.needs_redraw &= !simulation.request_drawing(self.wanted, self.needs_redraw);
        Ok(())
    }

    /// Has the workers draw the present again, as they must for their points to move between steps.
    pub fn ask_for_redraw(&mut self) {
        self.needs_redraw = true;
    }

    /// Gets ready for aimed particles and for ribbons. Otherwise the first few steps with any are not drawn.
    pub fn expect_rare_planes(&mut self) {
        self.needs_all_planes = true;
    }

    /// Exchanges a frame's buffer for a fresh one, and copies no particles. Returns false if the round was
    /// not drawn, as while buffers are first lent: the last picture then stays.
    pub fn take(&mut self, frame: &mut Frame<'_>) -> bool {
        let drawn = self.ring.exchange(frame);
        let is_drawn = drawn != DrawRequest::Nothing;
        let is_stream = self.wanted == DrawRequest::Stream;
        self.needs_all_planes |= is_stream && !frame.runs().all(Plane::are_common);
        // Each side gets a wider buffer only as a round comes by.
        self.needs_redraw = !is_drawn || (is_stream && self.ring.shown_layout() != Some(self.stream.layout));
        if is_drawn {
            self.contents.read(frame);
            (self.shown, self.is_flushed) = (drawn, false);
        }
        is_drawn
    }

    /// Hands what was taken to the GPU. [`Renderer::draw`] does it if need be.
    pub fn flush(&mut self) {
        if !std::mem::replace(&mut self.is_flushed, true)
            && self.ring.shown().is_some()
            && self.shown == DrawRequest::Stream
        {
            self.stream.update(&self.gpu, &self.contents);
        }
    }

    /// Whether drawing the last frame as sprites would take much over `seconds`. A frame cannot be
    /// interrupted, so one of a million screen-sized particles would hang the program.
    pub fn would_stall(&self, picture: &Picture, seconds: f32) -> bool {
        picture.drawing == Drawing::Sprites && self.sprite_seconds(picture) > seconds
    }

    fn sprite_seconds(&self, picture: &Picture) -> f32 {
        self.contents.fill(picture.scale(), picture.viewport.size) / self.gpu.fill_rate()
    }

    /// The GPU's own time for a frame that it has finished since the last call.
    pub fn take_gpu_time(&mut self) -> Option<Duration> {
        self.timer.as_mut()?.take(&self.gpu)
    }

    /// Draws what was last taken.
    pub fn draw(&mut self, target: &wgpu::TextureView, picture: &Picture, canvas: Option<&Canvas>) -> Drawn {
        self.flush();
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.timer.iter_mut().for_each(|timer| timer.start(&mut encoder));
        let batches = if let (DrawRequest::Points(view), Some(shown)) = (&self.shown, self.ring.shown()) {
            let (from, background) = ((&shown.buffer, view, &self.contents), picture.look.background.to_unit());
            self.bands.draw(&self.gpu, &mut encoder, from, target, opaque(background.truncate()))
        } else {
            self.draw_stream(&mut encoder, target, picture)
        };
        if let Some(grid) = &self.contents.walls {
            let walls = self.walls.get_or_insert_with(|| WallPass::new(&self.gpu, self.format));
            walls.draw(&self.gpu, &mut begin_pass(&mut encoder, target, wgpu::LoadOp::Load), grid, picture);
        }
        if let Some(canvas) = canvas.filter(|canvas| !canvas.quads.is_empty()) {
            let size = UVec2::new(target.texture().width(), target.texture().height());
            self.overlay.draw(&self.gpu, &mut begin_pass(&mut encoder, target, wgpu::LoadOp::Load), canvas, size);
        }
        self.timer.iter_mut().for_each(|timer| timer.stop(&mut encoder));
        let submission = self.gpu.queue.submit([encoder.finish()]);
        self.ring.note_use(&submission);
        Drawn { submission, batches }
    }

    fn draw_stream(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        picture: &Picture,
    ) -> usize {
        let (gpu, size, blends_light) = (&self.gpu, picture.viewport.size, picture.blends_light());
        let mut drawing = if GpuPoints::fit(gpu, size) { picture.drawing } else { Drawing::Sprites };
        match self.ring.shown() {
            Some(shown) => self.stream.bind(gpu, encoder, shown, &self.contents, picture, drawing),
            // There is only the background to show yet, which is not worth the points' pipelines.
            None => drawing = Drawing::Sprites,
        }
        // Nothing resets a software adapter.
        let parts =
            if self.gpu.is_software() { 1 } else { 1 + (self.sprite_seconds(picture) / SUBMISSION_SECONDS) as u32 };
        let mut liquids =
            (self.stream.has(Layer::Liquids) && picture.view != View::Overdraw && drawing == Drawing::Sprites)
                .then(|| self.liquids.get_or_insert_with(|| Liquids::new(gpu, &self.stream, self.quality)));
        let mut surface =
            |encoder: &mut _, format| Some(liquids.take()?.gather(gpu, encoder, &self.stream, picture, format));
        let is_direct = self.quality == Quality::Cheap && drawing == Drawing::Sprites && picture.needs_no_finish();
        if is_direct && (!blends_light || gpu.has_srgb_views()) {
            // Any pass over every pixel costs a software adapter more than a firework does.
            let (mut format, mut background) = (self.format, picture.look.background.to_unit().truncate());
            if blends_light {
                (format, background) = (format.add_srgb_suffix(), to_linear(background));
            }
            let descriptor = wgpu::TextureViewDescriptor {
                format: Some(format),
                usage: Some(wgpu::TextureUsages::RENDER_ATTACHMENT),
                ..Default::default()
            };
            let screen = Target {
                view: &target.texture().create_view(&descriptor),
                format,
                background: opaque(background),
                blends_light,
                parts,
                surface: surface(encoder, format),
            };
            return self.sprites.draw(gpu, encoder, &self.stream, screen);
        }
        let view = self.post.picture(gpu, size);
        let batches = if drawing == Drawing::Points {
            let points = self.points.get_or_insert_with(|| GpuPoints::new(gpu, &self.stream, self.quality));
            points.draw(gpu, encoder, &self.stream, view)
        } else {
            let light = Target {
                view,
                format: PICTURE_FORMAT,
                background: wgpu::Color::TRANSPARENT,
                blends_light,
                parts,
                surface: surface(encoder, PICTURE_FORMAT),
            };
            self.sprites.draw(gpu, encoder, &self.stream, light)
        };
        let mut load = CLEAR;
        if let Some(backdrop) = self.backdrop.as_ref().filter(|_| picture.is_transparent) {
            self.backdrops
                .get_or_insert_with(|| Backdrops::new(gpu, self.format))
                .draw(gpu, encoder, target, backdrop, picture);
            load = wgpu::LoadOp::Load;
        }
        self.post.finish(gpu, encoder, picture, (target, load));
        batches
    }
}

fn opaque(color: Vec3) -> wgpu::Color {
    let [r, g, b] = color.as_dvec3().into();
    wgpu::Color { r, g, b, a: 1.0 }
}
