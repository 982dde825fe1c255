//! Plays an export's frames as they will come out. They are drawn in the background whenever something changes.

use std::time::Duration;

use egui::{Color32, ColorImage, Rect, Sense, TextureHandle, TextureOptions, Ui, pos2, vec2};

use crate::commands::export::options::{Alpha, Region};
use crate::commands::export::preview::{self, Preview, Shots};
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
type Inputs = (Options, Revision);

#[derive(Default)]
pub(super) struct Player {
    drawing: Option<(Inputs, BackgroundJob<Preview>)>,
    drawn: Option<(Inputs, Result<Preview, String>)>,
    /// With the number of the frame that it holds.
    texture: Option<(usize, TextureHandle)>,
    is_paused: bool,
}

impl Player {
    fn preview(&self) -> Option<&Preview> {
        self.drawn.as_ref()?.1.as_ref().ok()
    }

    pub fn shots(&self) -> Option<Shots> {
        self.preview().map(|preview| preview.shots)
    }

    /// Unless the view has been changed since.
    pub fn region_for(&self, options: &Options) -> Option<Region> {
        self.drawn.as_ref().filter(|drawn| drawn.0.0.view == options.view).and(self.shots()).map(|shots| shots.region)
    }

    /// Returns whether what it has is out of date.
    fn update(&mut self, ui: &Ui, document: &Document, options: Options) -> bool {
        let wanted =
            (Options { output: Default::default(), force: Default::default(), ..options }, document.revision());
        if let Some((inputs, job)) = &mut self.drawing {
            if *inputs != wanted {
                job.cancel.raise();
            }
            let Some(outcome) = job.outcome() else { return true };
            if !job.cancel.is_raised() {
                (self.drawn, self.texture) = (Some((wanted.clone(), outcome)), None);
            }
            self.drawing = None;
        }

        let is_stale = self.drawn.as_ref().is_none_or(|drawn| drawn.0 != wanted);
        if is_stale && !ui.input(|input| input.pointer.any_down()) {
            let (effect, options) = (document.effect().clone(), wanted.0.clone());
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

        match self.drawn.as_ref().map(|drawn| &drawn.1).filter(|_| !is_stale) {
            None => drop(ui.weak("Drawing the frames…")),
            Some(Err(message)) => drop(ui.colored_label(Color32::LIGHT_RED, message)),
            Some(Ok(Preview { shots: Shots { count, size, fps, .. }, sheet_size, warnings, .. })) => {
                let frames = if *count > 1 {
                    format!("{count} frames at {:.3} a second, ", fps).replace(".000", "")
                } else {
                    String::new()
                };
                let sheet = sheet_size.map(|size| format!("; the sheet is {}x{}", size.x, size.y)).unwrap_or_default();
                ui.strong(format!("{frames}{}x{}{sheet}", size.x, size.y));
                warnings.iter().for_each(|warning| drop(ui.colored_label(ui.visuals().warn_fg_color, warning)));
            }
        }
    }

    fn play(&mut self, ui: &Ui, area: Rect) {
        let Some((_, Ok(Preview { shots, frames, alpha, .. }))) = &self.drawn else { return };
        let due = (ui.input(|input| input.time) * shots.fps) as usize % frames.len();
        let index = self.texture.as_ref().filter(|_| self.is_paused).map_or(due, |held| held.0);
        self.texture.take_if(|held| held.0 != index);
        let (_, texture) = self.texture.get_or_insert_with(|| {
            let (size, bytes) =
                ([frames[index].width as usize, frames[index].height as usize], frames[index].pixels.as_flattened());
            let image = match alpha {
                Alpha::Straight => ColorImage::from_rgba_unmultiplied(size, bytes),
                Alpha::Premultiplied => ColorImage::from_rgba_premultiplied(size, bytes),
            };
            (
                index,
                ui.ctx().load_texture(
                    "frame",
                    image,
                    TextureOptions { magnification: egui::TextureFilter::Nearest, ..TextureOptions::LINEAR },
                ),
            )
        });
        if frames.len() > 1 && !self.is_paused {
            ui.ctx().request_repaint_after(Duration::from_secs_f64(1.0 / shots.fps.max(1.0)));
        }

        // Small frames are enlarged by a whole number, so that their pixels are even.
        let zoom = (area.size() / texture.resolution_vec2()).min_elem();
        let rect = Rect::from_center_size(
            area.center(),
            texture.resolution_vec2() * if zoom > 1.0 { zoom.floor() } else { zoom },
        );
        let (painter, squares) = (ui.painter().with_clip_rect(rect), rect.size() / SQUARE);
        for (x, y) in (0..=squares.x as usize).flat_map(|x| (0..=squares.y as usize).map(move |y| (x, y))) {
            let square = Rect::from_min_size(rect.min + vec2(x as f32, y as f32) * SQUARE, vec2(SQUARE, SQUARE));
            painter.rect_filled(square, 0.0, to_egui(CHECKER_COLORS[(x + y) % 2]).gamma_multiply(0.45));
        }
        painter.image(texture.id(), rect, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
    }
}
