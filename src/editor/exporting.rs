//! The Export dialog's settings, and an export running on a thread of its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread::JoinHandle;

use egui::{DragValue, Ui};
use glam::UVec2;

use super::document::Document;
use super::path_box::{Outcome, PathBox};
use crate::error::Error;
use crate::export::{self, Background, Exported, Form, Request};
use crate::file_dialog::Kind;
use crate::format::guard::{Existing, WriteError};
use crate::interrupt::Interrupt;

pub(super) struct Settings {
    chooser: PathBox,
    request: Request,
}

/// A number that is chosen to suit the effect unless its box is ticked.
fn optional<T: Copy>(
    ui: &mut Ui,
    label: &str,
    value: &mut Option<T>,
    first: T,
    controls: impl FnOnce(&mut Ui, &mut T),
) {
    ui.horizontal(|ui| {
        let mut is_set = value.is_some();
        ui.checkbox(&mut is_set, label);
        *value = is_set.then(|| value.unwrap_or(first));
        match value {
            Some(value) => controls(ui, value),
            None => drop(ui.weak("to suit the effect")),
        }
    });
}

impl Settings {
    pub fn new(document: &Document) -> Self {
        let mut request = Request::new(document.effect().clone().into(), Default::default(), Form::Sheet);
        request.looped = document.effect().is_endless();
        request.guard.inputs = document.source.files(document.effect());
        let (name, kind) =
            (format!("{}.png", document.file_stem()), Kind { name: "Pictures", extensions: &["png", "gif"] });
        Self { chooser: PathBox::new(document.folder(), Some(&name), kind), request }
    }

    /// Returns whether the person has pressed Enter.
    pub fn show(&mut self, ui: &mut Ui) -> bool {
        let request = &mut self.request;
        ui.horizontal(|ui| {
            for (form, label) in
                [(Form::Sheet, "Sprite sheet"), (Form::Frames, "Frames"), (Form::Gif, "GIF"), (Form::Still, "Still")]
            {
                if ui.selectable_value(&mut request.form, form, label).changed() {
                    self.chooser.set_extension(if form == Form::Gif { "gif" } else { "png" });
                }
            }
        });
        optional(ui, "Frame size", &mut request.size, UVec2::splat(256), |ui, size| {
            size.as_mut().iter_mut().for_each(|side| drop(ui.add(DragValue::new(side).range(1..=8192).suffix(" px"))));
        });
        let is_still = request.form == Form::Still;
        let (label, time) = if is_still { ("Moment", &mut request.at) } else { ("Length", &mut request.seconds) };
        optional(ui, label, time, 2.0, |ui, time| {
            drop(ui.add(DragValue::new(time).range(0.02..=600.0).speed(0.02).suffix(" s")))
        });
        if !is_still {
            ui.horizontal(|ui| {
                ui.add(DragValue::new(&mut request.fps).range(1.0..=240.0).suffix(" frames a second"));
                ui.add_enabled(
                    request.playable.is_endless(),
                    egui::Checkbox::new(&mut request.looped, "Seamless loop"),
                );
            });
        }
        ui.horizontal(|ui| {
            let (mut solid, mut replace) = (request.background.is_some(), request.guard.existing == Existing::Replace);
            ui.add_enabled(request.form != Form::Gif, egui::Checkbox::new(&mut solid, "With the background"));
            ui.checkbox(&mut replace, "Replace existing files");
            request.background = solid.then_some(Background::Color(request.playable.about().look.background));
            request.guard.existing = if replace { Existing::Replace } else { Existing::Keep };
        });
        self.chooser.show(ui) == Some(Outcome::Entered)
    }

    pub fn start(&self) -> std::io::Result<Job> {
        let mut request = Request { path: self.chooser.path(), ..self.request.clone() };
        if request.form == Form::Still {
            request.looped = false
        } else {
            request.at = None
        }
        let (cancel, percent) = (Interrupt::default(), Arc::new(AtomicU64::new(0)));
        let (interrupt, done) = (cancel.clone(), percent.clone());
        let work = move || export::run(&request, &interrupt, |frame, frames| done.store(100 * frame / frames, Relaxed));
        Ok(Job { thread: Some(std::thread::Builder::new().name("export".into()).spawn(work)?), cancel, percent })
    }
}

/// Dropping it cancels the export, which leaves no broken file.
pub(super) struct Job {
    thread: Option<JoinHandle<Result<Exported, Error>>>,
    cancel: Interrupt,
    percent: Arc<AtomicU64>,
}

impl Job {
    pub fn progress(&self) -> f32 {
        self.percent.load(Relaxed) as f32 / 100.0
    }

    /// What to say, once it has ended.
    pub fn outcome(&mut self) -> Option<Result<String, String>> {
        Some(match self.thread.take_if(|thread| thread.is_finished())?.join() {
            Ok(Ok(exported)) => Ok(format!("{}\n{}", exported.summary, exported.warnings.join("\n"))),
            Ok(Err(Error::Write(WriteError::Refused(refusal)))) if refusal.needs_only_leave() => {
                Err(format!("{}; tick Replace existing files", refusal.reasons()))
            }
            Ok(Err(error)) => Err(error.to_string()),
            Err(_) => Err("the export failed; this is a bug in sparkbox".into()),
        })
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.cancel.raise();
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
