//! The panel's layout: files and history, the emitters, a tab of keys, and the timeline.

use std::time::Duration;

use egui::{Align, Button, Color32, Key, Layout, Modifiers, Panel, ScrollArea, Ui};

use super::dialogs::Dialog;
use super::exporting::{Job, Settings};
use super::fields::{self, Form};
use super::outlines::Pen;
use super::path_box::PathBox;
use super::{Departure, Editor, Playhead, Request, WIDTH, emitters, timeline};
use crate::effect::Effect;
use crate::effect::advice::advice;
use crate::effect::emitter::Shape;
use crate::effect::rules;
use crate::effect::schema::Group;
use crate::file_dialog::{self, Kind};
use crate::render::camera::{Camera, Viewport};

const TABS: [(Option<Group>, &str); 5] = [
    (Some(Group::Emit), "Emit"),
    (Some(Group::Move), "Move"),
    (Some(Group::Look), "Look"),
    (Some(Group::Trigger), "Trigger"),
    (None, "Whole effect"),
];
const IMAGES: Kind = Kind { name: "Images", extensions: &["png", "tif", "tiff", "jpg", "jpeg"] };
const PROGRESS_REFRESH: Duration = Duration::from_millis(100);
const EMITTER_LIST_HEIGHT: f32 = 96.0;

impl Editor {
    pub fn style(context: &egui::Context) {
        context.set_theme(egui::Theme::Dark);
        context.options_mut(|options| options.zoom_with_keyboard = false);
        context.all_styles_mut(|style| {
            let visuals = &mut style.visuals;
            (visuals.panel_fill, visuals.window_fill) = (Color32::from_rgb(20, 22, 32), Color32::from_rgb(26, 28, 40));
            (visuals.selection.bg_fill, visuals.hyperlink_color) =
                (Color32::from_rgb(128, 84, 20), Color32::from_rgb(255, 184, 84));
            // Blinking would keep an idle window awake.
            visuals.text_cursor.blink = false;
            visuals.selection.stroke.color = Color32::WHITE;
            visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(205);
            visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(225);
            (style.spacing.item_spacing, style.spacing.interact_size.x) = (egui::vec2(5.0, 4.0), 50.0);
            style.spacing.button_padding.x = 5.0;
            style.spacing.scroll = egui::style::ScrollStyle::solid();
        });
    }

    pub fn show(&mut self, ui: &mut Ui, playhead: Playhead, camera: Camera, viewport: Viewport) {
        self.shortcuts(ui);
        if self.frames_until_save.is_some() {
            ui.ctx().request_repaint();
        }
        Panel::right("editor").exact_size(WIDTH).resizable(false).show(ui, |ui| {
            Panel::bottom("timeline").show(ui, |ui| {
                ui.add_space(4.0);
                self.requests.extend(timeline::show(ui, self.document.effect(), playhead));
                ui.add_space(2.0);
                self.messages(ui);
            });
            self.toolbar(ui);
            ui.separator();
            let mut edited = self.document.effect().clone();
            self.emitter_list(ui, &mut edited);
            ui.separator();
            self.keys(ui, &mut edited);
            self.document.edit(|effect| *effect = edited);
        });
        let painter = &ui.painter().with_clip_rect(ui.available_rect_before_wrap());
        if self.shows_outlines {
            Pen { painter, camera, viewport }.outline(&self.document.effect().emitters[self.emitter]);
        }
        self.show_dialog(ui.ctx());
        if !ui.input(|input| input.pointer.any_down()) {
            self.document.settle();
        }
    }

    fn shortcuts(&mut self, ui: &Ui) {
        let (command, shifted) = (Modifiers::COMMAND, Modifiers::COMMAND | Modifiers::SHIFT);
        let pressed = |modifiers, key| ui.input_mut(|input| input.consume_key(modifiers, key));
        if self.dialog.is_some() {
            return;
        } else if ui.ctx().text_edit_focused() {
            // A save waits for the box to read this frame's keys, and then to lose the focus and give up its text.
            if self.frames_until_save.is_some() {
                ui.memory_mut(|memory| memory.stop_text_input());
            } else if pressed(command, Key::S) {
                self.frames_until_save = Some(2);
            }
            return;
        }
        self.frames_until_save = self.frames_until_save.map(|frames| frames.saturating_sub(1));
        if pressed(shifted, Key::Z) || pressed(command, Key::Y) {
            self.document.redo();
        } else if pressed(command, Key::Z) {
            self.document.undo();
        } else if pressed(shifted, Key::S) {
            self.ask_save_as();
        } else if self.frames_until_save.take_if(|frames| *frames == 0).is_some() || pressed(command, Key::S) {
            self.save_or_say();
        } else if pressed(command, Key::O) {
            self.ask_open();
        }
    }

    fn save_or_say(&mut self) {
        if let Err(message) = self.save() {
            self.dialog = Some(Dialog::Fault(message, None));
        }
    }

    fn ask_open(&mut self) {
        self.dialog = Some(Dialog::Open(PathBox::new(self.document.folder(), None, file_dialog::EFFECTS).browsing()));
    }

    fn toolbar(&mut self, ui: &mut Ui) {
        ui.add_space(6.0);
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                self.requests.extend(ui.button("Close").on_hover_text("E").clicked().then_some(Request::Close));
                ui.checkbox(&mut self.shows_outlines, "Outlines").on_hover_text("Show the emitter's shape and forces");
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    let name = self.document.source.file_name().unwrap_or(self.document.effect().name());
                    let title = format!("{name}{}", if self.document.is_dirty() { " •" } else { "" });
                    ui.add(egui::Label::new(egui::RichText::new(title).heading()).truncate())
                        .on_hover_text(self.document.source.to_string());
                });
            });
        });
        type Tool = (&'static str, &'static str, bool, fn(&mut Editor));
        let can_export = self.export.is_none() && rules::check(self.document.effect()).is_ok();
        let tools: [Tool; 7] = [
            ("New", "Start from one plain emitter", true, |editor| editor.depart(Departure::New)),
            ("Open", "Ctrl+O", true, Self::ask_open),
            ("Save", "Ctrl+S", true, Self::save_or_say),
            ("Save As", "Ctrl+Shift+S", true, Self::ask_save_as),
            ("Export", "A sheet, frames, a GIF or a still", can_export, |editor| {
                editor.dialog = Some(Dialog::Export(Box::new(Settings::new(&editor.document))));
            }),
            ("Undo", "Ctrl+Z", self.document.can_undo(), |editor| editor.document.undo()),
            ("Redo", "Ctrl+Shift+Z", self.document.can_redo(), |editor| editor.document.redo()),
        ];
        ui.horizontal(|ui| {
            for (label, hint, enabled, act) in tools {
                if ui.add_enabled(enabled, Button::new(label)).on_hover_text(hint).clicked() {
                    act(self);
                }
            }
        });
    }

    /// At the bottom, so that one appearing moves no control from under the pointer.
    fn messages(&mut self, ui: &mut Ui) {
        if let Err(broken) = rules::check(self.document.effect()) {
            let name = &self.document.effect().emitters[broken.emitter].name;
            let message = format!(
                "Emitter \"{name}\", key `{}`: {}. Until then the preview keeps the last valid version.",
                broken.key, broken.message
            );
            ui.colored_label(Color32::LIGHT_RED, message);
        } else if let Some(note) = advice(self.document.effect()).first() {
            ui.colored_label(ui.visuals().warn_fg_color, note);
        }
        if self.document.conflict.is_some() {
            ui.colored_label(ui.visuals().hyperlink_color, "The file has changed on disk.");
            ui.horizontal(|ui| {
                if ui.button("Take that version").on_hover_text("Undo brings your edits back").clicked() {
                    self.document.discard();
                }
                if ui.button("Keep my edits").on_hover_text("Saving will replace that version").clicked() {
                    self.document.overrule();
                }
            });
        }
        if let Some(progress) = self.export.as_ref().map(Job::progress) {
            ui.horizontal(|ui| {
                let cancelled = ui.button("Cancel").clicked();
                ui.add(egui::ProgressBar::new(progress).text("Exporting"));
                self.export.take_if(|_| cancelled);
            });
            ui.ctx().request_repaint_after(PROGRESS_REFRESH);
        }
    }

    fn emitter_list(&mut self, ui: &mut Ui, effect: &mut Effect) {
        let (last, index) = (effect.emitters.len() - 1, self.emitter.min(effect.emitters.len() - 1));
        self.emitter = index;
        ui.horizontal(|ui| {
            ui.strong("Emitters");
            let mut pressed =
                |label, hint: &str, enabled| ui.add_enabled(enabled, Button::new(label)).on_hover_text(hint).clicked();
            let [add, copy] = [pressed("Add", "A new emitter", true), pressed("Copy", "A copy of this one", true)];
            let [up, down] =
                [pressed("Up", "Draw it earlier", index > 0), pressed("Down", "Draw it later", index < last)];
            if pressed("Remove", "With the triggers that name it", last > 0) {
                emitters::remove(effect, index);
                self.emitter = index.min(last - 1);
            } else if add || copy {
                let emitter = if add { emitters::fresh("emitter", 40.0) } else { effect.emitters[index].clone() };
                self.emitter = emitters::insert(effect, index + 1, emitter).unwrap_or(index);
            } else if up || down {
                self.emitter = if up { index - 1 } else { index + 1 };
                effect.emitters.swap(index, self.emitter);
            }
        });
        ScrollArea::vertical().id_salt("emitters").max_height(EMITTER_LIST_HEIGHT).auto_shrink([false, true]).show(
            ui,
            |ui| {
                ui.horizontal_wrapped(|ui| {
                    for (index, emitter) in effect.emitters.iter().enumerate() {
                        let name =
                            if emitter.name.is_empty() { format!("#{}", index + 1) } else { emitter.name.clone() };
                        let mut text =
                            egui::RichText::new(if effect.starts_at_once(index) { name } else { format!("» {name}") });
                        if emitter.muted {
                            text = text.strikethrough().weak();
                        }
                        if ui
                            .add(Button::new(text).selected(index == self.emitter))
                            .on_hover_text("» marks one that a trigger starts")
                            .clicked()
                        {
                            self.emitter = index;
                        }
                    }
                });
            },
        );
    }

    fn keys(&mut self, ui: &mut Ui, effect: &mut Effect) {
        let tab = self.tab;
        ui.horizontal(|ui| {
            TABS.into_iter().for_each(|(tab, label)| drop(ui.selectable_value(&mut self.tab, tab, label)))
        });
        let names: Vec<_> = effect.emitters.iter().map(|emitter| emitter.name.clone()).collect();
        let color_space = effect.emitters[self.emitter].color_space;
        let mut form = Form { emitter_names: &names, thumbnails: &mut self.thumbnails, color_space, wants_image: None };
        ui.push_id((tab.map(|group| group as u8), self.emitter), |ui| {
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| match tab {
                None => fields::rows(ui, &mut effect.about, &mut form, |_| true),
                Some(group) => {
                    let before = effect.emitters[self.emitter].clone();
                    let has_image = effect.images.contains_key(&before.sprite.0);
                    let matters = |name: &str| match name {
                        "extent" => matches!(before.shape, Shape::Line | Shape::Box | Shape::Image),
                        "mask" | "mask_color" => before.shape == Shape::Image,
                        "rate_curve" => before.rate.is_some() || !before.rate_curve.is_one(),
                        "radius" => !matches!(before.shape, Shape::Point | Shape::Line | Shape::Box | Shape::Image),
                        "thickness" => before.shape == Shape::Ring,
                        "path_interval" => before.on_path.is_some(),
                        "flipbook" => has_image,
                        _ => true,
                    };
                    fields::rows(ui, &mut effect.emitters[self.emitter], &mut form, |key| {
                        key.group == group && matters(key.name)
                    });
                    emitters::follow_edit(effect, self.emitter, &before);
                }
            });
        });
        if let Some(key) = form.wants_image {
            self.dialog = Some(Dialog::Image(key, PathBox::new(self.document.folder(), None, IMAGES).browsing()));
        }
    }
}
