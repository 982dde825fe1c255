//! The side panel's keys: a tab of them, or those that a search finds.

use egui::{Key as KeyCode, Modifiers, ScrollArea, TextEdit, Ui};

use super::dialogs::Dialog;
use super::fields::{self, RowContext};
use super::request::Playhead;
use super::{Editor, emitters};
use crate::effect::About;
use crate::effect::emitter::{Emitter, Shape};
use crate::effect::rules::MATTER_KEYS;
use crate::effect::schema::{Group, Key, Record};
use crate::math::STEP_SECONDS;

const TABS: [(Option<Group>, &str); 5] = [
    (Some(Group::Emit), "Emit"),
    (Some(Group::Move), "Move"),
    (Some(Group::Look), "Look"),
    (Some(Group::Trigger), "Trigger"),
    (None, "Effect"),
];

/// Whether a key means anything, given the emitter's others.
fn applies(key: &Key, emitter: &Emitter, has_image: bool) -> bool {
    let is_flat_sided = matches!(emitter.shape, Shape::Line | Shape::Box | Shape::Image);
    match key.name {
        name if emitter.matter.is_some() && !MATTER_KEYS.contains(&name) => false,
        "extent" => is_flat_sided,
        "radius" => !is_flat_sided && emitter.shape != Shape::Point,
        "thickness" => emitter.shape == Shape::Ring,
        "mask" | "mask_color" => emitter.shape == Shape::Image,
        "rate_curve" => emitter.rate.is_some(),
        "path_interval" => emitter.on_path.is_some(),
        "flipbook" => has_image,
        _ => true,
    }
}

impl Editor {
    pub(super) fn keys(&mut self, ui: &mut Ui, playhead: Playhead) {
        ui.separator();
        ui.horizontal(|ui| self.tabs(ui));
        let (mut effect, tab, query) = (self.document.effect().clone(), self.tab, self.query.trim());
        let before = effect.emitters[self.emitter].clone();
        let names: Vec<_> = effect.emitters.iter().map(|emitter| emitter.name.clone()).collect();
        let since_start = playhead.step as f32 * STEP_SECONDS - before.delay.at(0.5);
        let mut form = RowContext {
            emitter_names: &names,
            thumbnails: &mut self.thumbnails,
            color_space: before.color_space,
            moment_in_life: playhead.progress,
            moment_in_duration: before
                .duration
                .map(|time| since_start / time.at(0.5))
                .filter(|part| (0.0..=1.0).contains(part)),
            wants_image: None,
        };

        let (has_image, changed) = (effect.images.contains_key(&before.sprite.0), before.changed_keys());
        let in_tab =
            |key: &Key| Some(key.group) == tab && (applies(key, &before, has_image) || changed.contains(&key.name));
        let of_emitter = |key: &Key| if query.is_empty() { in_tab(key) } else { fields::matches(key, &before, query) };
        let of_effect =
            |key: &Key| if query.is_empty() { tab.is_none() } else { fields::matches(key, &About::default(), query) };
        ui.push_id((tab.map(|group| group as u8), self.emitter, query), |ui| {
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                let found = fields::rows(ui, &mut effect.emitters[self.emitter], &mut form, of_emitter);
                if found + ui.push_id("effect", |ui| fields::rows(ui, &mut effect.about, &mut form, of_effect)).inner
                    == 0
                {
                    ui.weak("No key has that in its name.");
                }
            });
        });

        let wants_image = form.wants_image;
        emitters::follow_edit(&mut effect, self.emitter, &before);
        self.document.replace(effect);
        if let Some(key) = wants_image {
            self.dialog = Some(Dialog::Image(key, self.image_chooser()));
        }
    }

    fn tabs(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.x = 2.0;
        for (tab, label) in TABS {
            if ui.selectable_label(self.tab == tab && self.query.trim().is_empty(), label).clicked() {
                (self.tab, self.query) = (tab, String::new());
            }
        }
        ui.add_space(4.0);
        let search = ui.add(TextEdit::singleline(&mut self.query).hint_text("Find a key").desired_width(f32::INFINITY));
        if ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, KeyCode::F)) {
            self.query.clear();
            search.request_focus();
        }
    }
}
