//! Exporting from the editor: a form that takes the place of the keys, with a control for each flag and a `player`.

// Each module uses only those in the groups above its own.
mod exporter;
mod flags;
mod player;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use egui::{ScrollArea, Ui};

pub(super) use self::exporter::Exporter;
use self::player::Player;
use super::document::Document;
use super::job::BackgroundJob;
use super::path_box::{PathBox, PathOutcome};
use crate::commands::export::options::{Region, as_argument};
use crate::commands::export::{self, ExportRequest, Exported, Form, Options};
use crate::format::Source;
use crate::format::guard::Existing;
use crate::format::remembered::Remembered;
use crate::platform::file_dialog::FileFilter;

const PICTURES: FileFilter = FileFilter { name: "Pictures", extensions: &["png", "gif", "apng"] };

/// An export that is being written. Dropping it leaves no broken file.
pub(super) struct Running {
    pub job: BackgroundJob<Exported>,
    /// Relaxed ordering is enough, because the value is only displayed.
    percent: Arc<AtomicU64>,
}

impl Running {
    pub fn progress(&self) -> f32 {
        self.percent.load(Relaxed) as f32 / 100.0
    }
}

/// The settings that the `file` of an earlier sparkbox has for an effect.
pub(super) fn recall(file: &Path, source: &Source) -> Option<Options> {
    let known = Remembered::load(file).inspect_err(|error| log::warn!("{error}")).ok()?;
    Options::from_words(known.exports.get(&source.rooted_name().unwrap_or(source.to_string()))?).ok()
}

#[derive(PartialEq)]
pub(super) enum Pressed {
    Export,
    Back,
    ChoosePalette,
}

pub(super) struct ExportForm {
    /// These include the settings of other output forms, which are kept for when those are chosen again.
    pub options: Options,
    chooser: PathBox,
    player: Player,
}

impl ExportForm {
    pub fn new(document: &Document, remembered: Option<Options>) -> Self {
        let mut options = remembered.unwrap_or_else(|| Options {
            output: document.folder().join(format!("{}.png", document.file_stem())),
            form: Some(Form::Sheet),
            looped: document.effect().is_endless(),
            ..Options::default()
        });
        options.form = options.checked_form().ok().or(options.form);
        Self { chooser: PathBox::at(&options.output, PICTURES), player: Player::default(), options }
    }

    /// The options, without those that do not apply to the chosen output form.
    pub fn asked(&self, document: &Document) -> Options {
        let mut options = Options { output: self.chooser.path(), ..self.options.clone() };
        if options.form != Some(Form::Sheet) {
            options.columns = None;
            options.padding = None;
            options.extrude = None;
            options.directions = None;
            options.trim = false;
            options.pot = false;
        }
        if options.form == Some(Form::Still) {
            options.frames = None;
            options.fps = None;
            options.seconds = None;
            options.speed = None;
        }
        options.looped &= options.form != Some(Form::Still) && flags::can_loop(document.effect());
        options
    }

    pub fn command_line(&self, document: &Document) -> String {
        let name = document.source.to_string();
        // A file that has the name of a preset needs "./", or the command would take the preset.
        let is_shadowed = Source::named(name.as_ref()) != document.source && document.source.path().is_some();
        let effect = if is_shadowed { format!("./{name}") } else { as_argument(&name) };
        let words = self.asked(document).to_words();
        let all = ["sparkbox", "export", &effect].into_iter().chain(words.iter().map(String::as_str));
        shlex::try_join(all).unwrap_or_default()
    }

    /// The part of the world that the person asks for or, failing that, the part that the export has chosen.
    pub fn region(&self) -> Option<Region> {
        self.options.view.or(self.shown_region())
    }

    /// The part of the world that the frames show. It is larger than the one asked for if their aspect ratios differ.
    pub fn shown_region(&self) -> Option<Region> {
        self.player.region_for(&self.options)
    }

    pub fn start(&self, document: &Document) -> Result<Running, String> {
        let effect = document.effect().clone();
        let options = self.asked(document);
        let inputs = document.source.files(&effect);
        let percent = Arc::new(AtomicU64::new(0));
        let shared_percent = percent.clone();
        let job = BackgroundJob::start(move |interrupt| {
            let mut request = ExportRequest::new(effect.into(), options, inputs)?;
            if request.guard.existing == Existing::Keep {
                request.guard.existing = Existing::ReplaceExports;
            }
            request.make_folder()?;
            export::run(&request, interrupt, |frame, frames| shared_percent.store(100 * frame / frames, Relaxed))
        });
        Ok(Running { job: job?, percent })
    }

    pub fn show(&mut self, ui: &mut Ui, document: &Document, can_export: bool) -> Option<Pressed> {
        let mut answer = None;
        egui::Panel::bottom("export").frame(egui::Frame::NONE).show(ui, |ui| {
            ui.add_space(6.0);
            let is_entered = self.chooser.show(ui) == Some(PathOutcome::Entered);
            let line = self.command_line(document);
            ui.label(egui::RichText::new(&line).monospace().size(10.5));
            if document.is_dirty() || document.source == Source::Preset(&crate::format::presets::BLANK) {
                ui.weak("Save first for that command: it reads the file.");
            }
            ui.horizontal(|ui| {
                let button = egui::Button::new("Export").selected(true).min_size(egui::vec2(110.0, 24.0));
                if ui.add_enabled(can_export, button).clicked() || (is_entered && can_export) {
                    answer = Some(Pressed::Export);
                }
                if ui.button("Copy the command").clicked() {
                    ui.ctx().copy_text(line);
                }
                if ui.button("Back to the keys").clicked() {
                    answer.get_or_insert(Pressed::Back);
                }
            });
            ui.add_space(4.0);
        });

        self.player.show(ui, document, self.asked(document));
        let before = self.options.form;
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            if flags::show(ui, &mut self.options, document.effect(), self.player.frame_spec()) {
                answer = Some(Pressed::ChoosePalette);
            }
        });
        if self.options.form != before {
            self.chooser.set_extension(if self.options.form == Some(Form::Gif) { "gif" } else { "png" });
        }
        answer
    }
}
