//! Asks the workers for a draw list or a picture, takes it from them, and puts it on a target with the HUD over it.

use std::time::Duration;

use super::bands::{Bands, Pixels};
use super::canvas::Canvas;
use super::device::{Gpu, GpuError};
use super::drawn_by::{DrawnBy, Painters};
use super::encoder::Encoder;
use super::list::{self, ListCapacity, ListInfo};
use super::overlay::Overlay;
use super::painter::{self, ListPainter, PaintJob};
use super::pipeline::size_of_view;
use super::points::GpuPoints;
use super::ring::BufferRing;
use super::software_overlay::SoftwareOverlay;
use super::timer::Timer;
use crate::draw::{Backdrop, Drawing, Layer, Picture};
use crate::raster::{PaintRequest, Painted, fill_within};
use crate::workers::{DrawRequest, Drawn, Frame, Pictures, PlaneLayout, Simulation};

/// What the workers fill, and in which memory.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    List,
    MappedPicture,
    /// On a software adapter, where the HUD is laid over it on the CPU.
    PlainPicture,
}

/// The last thing taken.
#[derive(Clone, Copy)]
enum Shown {
    Nothing,
    List,
    MappedPicture(Painted),
    PlainPicture(Painted),
}

/// The GPU buffers that the workers draw into, and the state of lending them.
struct MappedLoans {
    ring: BufferRing,
    list_capacity: ListCapacity,
    /// Nothing was drawn for the last round that was seen.
    needs_redraw: bool,
    is_out_of_memory: bool,
}

/// The two ways to draw a HUD.
struct Hud {
    on_gpu: Option<Overlay>,
    on_cpu: SoftwareOverlay,
}

pub(crate) struct Renderer {
    pub gpu: Gpu,
    /// What a transparent picture is laid over.
    pub backdrop: Option<Backdrop>,
    /// Sprites that would take much longer than this are not drawn, since a frame cannot be interrupted.
    pub longest_frame: Duration,
    format: wgpu::TextureFormat,
    painters: Painters,
    source: Source,
    mapped: MappedLoans,
    plain: Pictures,
    shown: Shown,
    list_info: ListInfo,
    /// Made for the first list.
    painter: Option<ListPainter>,
    bands: Bands,
    hud: Hud,
    timer: Option<Timer>,
}

/// What [`Renderer::draw`] sent to the GPU.
pub(crate) struct Submitted {
    pub index: wgpu::SubmissionIndex,
    /// Draw calls, dispatches or copies of particles.
    #[cfg_attr(not(test), expect(dead_code, reason = "the tests hold it to one for each worker"))]
    pub batches: usize,
}

impl Renderer {
    /// A renderer for frames of up to `capacity` particles, into targets of a format that is not sRGB.
    pub fn new(gpu: &Gpu, capacity: usize, format: wgpu::TextureFormat, painters: Painters) -> Result<Self, GpuError> {
        let painters = painters.on(gpu);
        if painters.sprites == DrawnBy::Gpu && painters.points == DrawnBy::Gpu {
            list::check_rows(gpu, capacity)?;
        }
        let list_capacity = ListCapacity::new(capacity);
        Ok(Self {
            gpu: gpu.clone(),
            backdrop: None,
            longest_frame: Duration::MAX,
            format,
            painters,
            source: Source::List,
            mapped: MappedLoans {
                ring: BufferRing::new(),
                list_capacity,
                needs_redraw: false,
                is_out_of_memory: false,
            },
            plain: Pictures::new(),
            shown: Shown::Nothing,
            list_info: ListInfo::new(),
            painter: None,
            bands: Bands::new(),
            hud: Hud { on_gpu: None, on_cpu: SoftwareOverlay::default() },
            timer: None,
        })
    }

    /// Times its frames on the GPU, where the adapter can.
    pub fn timed(self) -> Self {
        Self { timer: Timer::new(&self.gpu), ..self }
    }

    /// How a picture is drawn, and by whom. An adapter that cannot draw its points draws sprites.
    pub fn way_to_draw(&self, picture: &Picture) -> (Drawing, DrawnBy) {
        match (picture.drawing, self.painters.of(picture.drawing)) {
            (Drawing::Points, DrawnBy::Gpu) if !GpuPoints::fit(&self.gpu, picture.viewport.size) => {
                (Drawing::Sprites, DrawnBy::Gpu)
            }
            way => way,
        }
    }

    /// Does any waiting for the GPU that [`Renderer::prepare`] would do.
    pub fn wait_for_buffer(&mut self) -> Result<(), GpuError> {
        self.mapped.ring.wait_for_gpu(&self.gpu)
    }

    /// Tells the workers what to draw for `picture`, and gets memory ready to lend them. Call it before
    /// each frame is opened.
    pub fn prepare(&mut self, simulation: &mut Simulation, picture: &Picture) -> Result<(), GpuError> {
        let (drawing, drawn_by) = self.way_to_draw(picture);
        let picture = Picture { drawing, ..*picture };
        let paint = PaintRequest {
            picture,
            backdrop: self.backdrop.clone(),
            is_bgra: self.is_bgra(),
            most_fill: fill_within(self.longest_frame),
        };
        let (request, layout);
        if drawn_by == DrawnBy::Gpu {
            self.source = Source::List;
            request = DrawRequest::list_for(&picture);
            layout = self.mapped.list_capacity.layout(&self.gpu)?;
        } else if self.gpu.is_software() {
            self.source = Source::PlainPicture;
            return self.plain.prepare(simulation, paint).map_err(|_| GpuError::OutOfMemory);
        } else {
            self.source = Source::MappedPicture;
            request = DrawRequest::picture_for(paint);
            layout = PlaneLayout::of_picture(picture.viewport.size);
        }
        if self.mapped.is_out_of_memory {
            return Err(GpuError::OutOfMemory);
        }
        self.mapped.ring.make_spare(&self.gpu, layout)?;
        let was_requested = simulation.request_drawing(&request, self.mapped.needs_redraw);
        if was_requested {
            self.mapped.needs_redraw = false;
        }
        Ok(())
    }

    fn is_bgra(&self) -> bool {
        self.format == wgpu::TextureFormat::Bgra8Unorm
    }

    /// Swaps the frame's memory for a fresh buffer, and copies no particles. Returns false if the round was not drawn,
    /// which happens while memory is first lent. The last picture then stays.
    pub fn take(&mut self, frame: &mut Frame<'_>) -> bool {
        let taken = if self.source == Source::PlainPicture { self.take_plain(frame) } else { self.take_mapped(frame) };
        let Some(shown) = taken else { return false };
        self.shown = shown;
        self.bands.read(frame);
        true
    }

    fn take_plain(&mut self, frame: &mut Frame<'_>) -> Option<Shown> {
        if !self.plain.take(frame) {
            return None;
        }
        self.plain.painted().map(Shown::PlainPicture)
    }

    fn take_mapped(&mut self, frame: &mut Frame<'_>) -> Option<Shown> {
        if self.source == Source::List {
            self.mapped.list_capacity.grow_for(frame.list().rows());
        }
        let drawn = self.mapped.ring.exchange(frame);
        self.mapped.needs_redraw = drawn == Drawn::Nothing;
        match drawn {
            Drawn::List(style) => {
                self.list_info.read(frame, &style);
                Some(Shown::List)
            }
            Drawn::Picture(painted) => Some(Shown::MappedPicture(painted)),
            Drawn::OutOfMemory => {
                self.mapped.is_out_of_memory = true;
                None
            }
            Drawn::Nothing => None,
        }
    }

    /// Whether the last frame's sprites would take longer than [`Renderer::longest_frame`]. If the workers paint, they
    /// have already drawn points instead. If the GPU paints, it skips the sprites, and the caller should ask for
    /// points.
    pub fn is_too_heavy(&self, picture: &Picture) -> bool {
        if let Shown::MappedPicture(painted) | Shown::PlainPicture(painted) = self.shown
            && painted.was_too_heavy
        {
            return true;
        }
        let gpu_draws_sprites = self.way_to_draw(picture) == (Drawing::Sprites, DrawnBy::Gpu);
        gpu_draws_sprites
            && painter::sprite_seconds(&self.gpu, &self.list_info, picture) > self.longest_frame.as_secs_f32()
    }

    /// The GPU's own time for a frame that it has finished since the last call.
    pub fn take_gpu_time(&mut self) -> Option<Duration> {
        self.timer.as_mut()?.take(&self.gpu)
    }

    /// Draws what was last taken.
    pub fn draw(&mut self, target: &wgpu::TextureView, picture: &Picture, canvas: Option<&Canvas>) -> Submitted {
        let mut canvas = canvas.filter(|canvas| !canvas.quads.is_empty());
        let mut encoder = match &mut self.timer {
            Some(timer) => timer.start(&self.gpu),
            None => Encoder::new(&self.gpu, None),
        };
        let batches = self.draw_shown(&mut encoder, target, picture, &mut canvas);
        if let Some(canvas) = canvas {
            let overlay = self.hud.on_gpu.get_or_insert_with(|| Overlay::new(&self.gpu, self.format));
            let mut pass = encoder.render_pass(target, wgpu::LoadOp::Load);
            overlay.draw(&self.gpu, &mut pass, canvas, size_of_view(target));
        }
        if let Some(timer) = &mut self.timer {
            timer.stop(&mut encoder);
        }
        let index = encoder.submit(&self.gpu);
        self.mapped.ring.note_use(&index);
        Submitted { index, batches }
    }

    /// Returns the number of batches. If it also draws the `canvas`, it sets that to `None`.
    fn draw_shown(
        &mut self,
        encoder: &mut Encoder,
        target: &wgpu::TextureView,
        picture: &Picture,
        canvas: &mut Option<&Canvas>,
    ) -> usize {
        let gpu = &self.gpu;
        let is_bgra = self.is_bgra();
        let [r, g, b, a] = picture.look.background.to_unit().as_dvec4().into();
        let background = wgpu::Color { r, g, b, a };
        let would_stall = self.is_too_heavy(picture) && !self.list_info.has(Layer::Points);
        match (self.shown, self.mapped.ring.shown(), self.plain.shown()) {
            (Shown::List, Some(mapping), _) if !would_stall => {
                let job = PaintJob {
                    mapping,
                    list_info: &mut self.list_info,
                    picture,
                    backdrop: self.backdrop.as_ref(),
                    target,
                };
                self.painter.get_or_insert_with(|| ListPainter::new(gpu, self.format)).paint(gpu, encoder, job)
            }
            (Shown::MappedPicture(Painted { size, .. }), Some(mapping), _) => {
                self.bands.draw(gpu, encoder, (Pixels::Mapped(&mapping.buffer), size), target, background)
            }
            (Shown::PlainPicture(Painted { size, .. }), _, Some((pixels, _))) => {
                if size == size_of_view(target)
                    && let Some(canvas) = canvas.take()
                {
                    self.hud.on_cpu.lay_over(canvas, pixels, size, is_bgra);
                }
                let copies = self.bands.draw(gpu, encoder, (Pixels::Plain(pixels), size), target, background);
                self.hud.on_cpu.restore(pixels);
                copies
            }
            _ => {
                // An empty pass only clears the target.
                drop(encoder.render_pass(target, wgpu::LoadOp::Clear(background)));
                0
            }
        }
    }
}
