//! Plays an export's frames as they will come out. They are drawn in the background whenever something changes.

use std::time::Duration;

use egui::{Color32, ColorImage, Rect, Sense, TextureHandle, TextureOptions, Ui, pos2, vec2};

use crate::commands::export::options::{Alpha, Region};
use crate::commands::export::preview::{self, FrameSpec, Preview};
use crate::commands::export::{ExportRequest, Options};
use crate::document::Revision;
use crate::draw::CHECKER_COLORS;
use crate::editor::controls::to_egui;
use crate::editor::document::Document;
use crate::editor::job::BackgroundJob;

const HEIGHT: f32 = 150.0;
const SQUARE: f32 = 10.0;
const POLL: Duration = Duration::from_millis(100);

/// All that the frames depend on.
#[derive(Clone, PartialEq)]
struct Inputs {
    options: Options,
    revision: Revision,
}

#[derive(Default)]
pub(super) struct Player {
    drawing: Option<(Inputs, BackgroundJob<Preview>)>,
    drawn: Option<(Inputs, Result<Preview, String>)>,
    /// The index of the frame on show, and its texture.
    texture: Option<(usize, TextureHandle)>,
    is_paused: bool,
}

impl Player {
    fn preview(&self) -> Option<&Preview> {
        self.drawn.as_ref()?.1.as_ref().ok()
    }

    pub fn frame_spec(&self) -> Option<FrameSpec> {
        self.preview().map(|preview| preview.frame_spec)
    }

    /// The part of the world that the drawn frames show, unless the view has been changed since.
    pub fn region_for(&self, options: &Options) -> Option<Region> {
        let (inputs, _) = self.drawn.as_ref()?;
        if inputs.options.view == options.view { Some(self.frame_spec()?.region) } else { None }
    }

    /// Starts to draw new frames if needed. Returns whether the drawn frames are out of date.
    fn update(&mut self, ui: &Ui, document: &Document, options: Options) -> bool {
        let options = Options { output: Default::default(), force: Default::default(), ..options };
        let wanted = Inputs { options, revision: document.revision() };
        if let Some((inputs, job)) = &mut self.drawing {
            if *inputs != wanted {
                job.cancel.raise();
            }
            let Some(outcome) = job.outcome() else { return true };
            if !job.cancel.is_raised() {
                self.drawn = Some((wanted.clone(), outcome));
                self.texture = None;
            }
            self.drawing = None;
        }

        let is_stale = self.drawn.as_ref().is_none_or(|(inputs, _)| *inputs != wanted);
        if is_stale && !ui.input(|input| input.pointer.any_down()) {
            let effect = document.effect().clone();
            let options = wanted.options.clone();
            match BackgroundJob::start(move |interrupt| {
                preview::draw(&ExportRequest::new(effect.into(), options, Vec::new())?, interrupt)
            }) {
                Ok(job) => self.drawing = Some((wanted, job)),
                Err(message) => self.drawn = Some((wanted, Err(message))),
            }
        }
        is_stale
    }

    pub fn show(&mut self, ui: &mut Ui, document: &Document, options: Options) {
        let is_stale = self.update(ui, document, options);
        if is_stale {
            ui.ctx().request_repaint_after(POLL);
        }
        let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::CLICK);
        self.is_paused ^= response.on_hover_text("The frames as they will come out. Click to pause").clicked();
        ui.painter().rect_filled(area, 3.0, ui.visuals().extreme_bg_color);
        self.play(ui, area);

        let outcome = if is_stale { None } else { self.drawn.as_ref().map(|(_, outcome)| outcome) };
        match outcome {
            None => {
                ui.weak("Drawing the frames…");
            }
            Some(Err(message)) => {
                ui.colored_label(Color32::LIGHT_RED, message);
            }
            Some(Ok(Preview { frame_spec: FrameSpec { count, size, fps, .. }, sheet_size, warnings, .. })) => {
                let frames = if *count > 1 {
                    format!("{count} frames at {:.3} a second, ", fps).replace(".000", "")
                } else {
                    String::new()
                };
                let sheet = sheet_size.map(|size| format!("; the sheet is {}x{}", size.x, size.y)).unwrap_or_default();
                ui.strong(format!("{frames}{}x{}{sheet}", size.x, size.y));
                for warning in warnings {
                    ui.colored_label(ui.visuals().warn_fg_color, warning);
                }
            }
        }
    }

    fn play(&mut self, ui: &Ui, area: Rect) {
        let Some((_, Ok(Preview { frame_spec, frames, alpha, .. }))) = &self.drawn else { return };
        let due = (ui.input(|input| input.time) * frame_spec.fps) as usize % frames.len();
        let index = match &self.texture {
            Some((shown, _)) if self.is_paused => *shown,
            _ => due,
        };
        self.texture.take_if(|(shown, _)| *shown != index);
        let (_, texture) = self.texture.get_or_insert_with(|| {
            let frame = &frames[index];
            let size = [frame.width as usize, frame.height as usize];
            let bytes = frame.pixels.as_flattened();
            let image = match alpha {
                Alpha::Straight => ColorImage::from_rgba_unmultiplied(size, bytes),
                Alpha::Premultiplied => ColorImage::from_rgba_premultiplied(size, bytes),
            };
            let options = TextureOptions { magnification: egui::TextureFilter::Nearest, ..TextureOptions::LINEAR };
            (index, ui.ctx().load_texture("frame", image, options))
        });
        if frames.len() > 1 && !self.is_paused {
            ui.ctx().request_repaint_after(Duration::from_secs_f64(1.0 / frame_spec.fps.max(1.0)));
        }

        // Small frames are enlarged by a whole number, so that their pixels are even.
        let zoom = (area.size() / texture.resolution_vec2()).min_elem();
        let zoom = if zoom > 1.0 { zoom.floor() } else { zoom };
        let rect = Rect::from_center_size(area.center(), texture.resolution_vec2() * zoom);
        let painter = ui.painter().with_clip_rect(rect);
        paint_checkerboard(&painter, rect);
        painter.image(texture.id(), rect, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
    }
}

fn paint_checkerboard(painter: &egui::Painter, rect: Rect) {
    let squares = rect.size() / SQUARE;
    for x in 0..=squares.x as usize {
        for y in 0..=squares.y as usize {
            let square = Rect::from_min_size(rect.min + vec2(x as f32, y as f32) * SQUARE, vec2(SQUARE, SQUARE));
            painter.rect_filled(square, 0.0, to_egui(CHECKER_COLORS[(x + y) % 2]).gamma_multiply(0.45));
        }
    }
}
