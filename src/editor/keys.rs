//! The side panel's keys: a tab of them, or those that a search finds.

use std::path::Path;
use std::sync::Arc;

use egui::{Key as KeyCode, Modifiers, ScrollArea, TextEdit, Ui};

use super::dialogs::{Dialog, image_chooser};
use super::document::Document;
use super::emitters;
use super::fields::{self, RowContext};
use super::request::Playhead;
use super::sprites::Thumbnails;
use crate::effect::About;
use crate::effect::emitter::{Emitter, Shape};
use crate::effect::rules::MATTER_KEYS;
use crate::effect::schema::{Group, Key, Record};
use crate::format::images;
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
    let is_flat_sided = matches!(emitter.shape, Shape::Line | Shape::Box | Shape::Image | Shape::Pieces);
    match key.name {
        name if emitter.matter.is_some() && !MATTER_KEYS.contains(&name) => false,
        "extent" => is_flat_sided,
        "radius" => !is_flat_sided && !matches!(emitter.shape, Shape::Point | Shape::Path),
        "size" | "end_size" | "aspect" => emitter.shape != Shape::Pieces,
        "ramp_steps" => emitter.ramp.is_some(),
        "upright" => emitter.tilt != 0.0,
        "thickness" => emitter.shape == Shape::Ring,
        "mask" | "mask_color" => emitter.shape == Shape::Image,
        "rate_curve" => emitter.rate.is_some(),
        "path_interval" => emitter.on_path.is_some(),
        "flipbook" => has_image,
        _ => true,
    }
}

pub(super) struct KeyPanel {
    /// `None` is the effect's own keys.
    pub tab: Option<Group>,
    /// The keys shown are those that match this, if it is not empty.
    pub query: String,
    thumbnails: Thumbnails,
}

impl KeyPanel {
    pub fn new() -> Self {
        Self { tab: Some(Group::Emit), query: String::new(), thumbnails: Thumbnails::default() }
    }

    /// Returns a dialog to open.
    pub fn show(&mut self, ui: &mut Ui, document: &mut Document, emitter: usize, playhead: Playhead) -> Option<Dialog> {
        ui.separator();
        ui.horizontal(|ui| self.tabs(ui));
        let mut effect = document.effect().clone();
        let tab = self.tab;
        let query = self.query.trim();
        let before = effect.emitters[emitter].clone();
        let names: Vec<_> = effect.emitters.iter().map(|emitter| emitter.name.clone()).collect();
        let since_start = playhead.step as f32 * STEP_SECONDS - before.delay.at(0.5);
        let mut context = RowContext {
            emitter_names: &names,
            thumbnails: &mut self.thumbnails,
            effect: document.effect(),
            flipbook: effect.flipbook_of(&before),
            color_space: before.color_space,
            moment_in_life: playhead.progress,
            moment_in_duration: before
                .duration
                .map(|time| since_start / time.at(0.5))
                .filter(|part| (0.0..=1.0).contains(part)),
            wants_image: None,
        };

        let has_image = effect.images.contains_key(&before.sprite.0);
        let changed = before.changed_keys();
        let in_tab =
            |key: &Key| Some(key.group) == tab && (applies(key, &before, has_image) || changed.contains(&key.name));
        let of_emitter = |key: &Key| if query.is_empty() { in_tab(key) } else { fields::matches(key, &before, query) };
        let of_effect =
            |key: &Key| if query.is_empty() { tab.is_none() } else { fields::matches(key, &About::default(), query) };
        ui.push_id((tab.map(|group| group as u8), emitter, query), |ui| {
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                let mut found = fields::rows(ui, &mut effect.emitters[emitter], &mut context, of_emitter);
                found += ui.push_id("effect", |ui| fields::rows(ui, &mut effect.about, &mut context, of_effect)).inner;
                if found == 0 {
                    ui.weak("No key has that in its name.");
                }
            });
        });

        let wants_image = context.wants_image;
        emitters::follow_edit(&mut effect, emitter, &before);
        document.replace(effect);
        wants_image.map(|key| Dialog::Image(key, image_chooser(document)))
    }

    fn tabs(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.x = 2.0;
        for (tab, label) in TABS {
            if ui.selectable_label(self.tab == tab && self.query.trim().is_empty(), label).clicked() {
                self.tab = tab;
                self.query.clear();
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

/// Gives an emitter's `key` the image that was chosen for it.
pub(super) fn use_image(document: &mut Document, index: usize, key: &str, path: &Path) -> Result<(), String> {
    let image = images::load_sprite(path).map_err(|problem| problem.message)?;
    if key == "mask" && image.mask().is_none() {
        return Err(format!("{} is wholly clear, so nothing can be born in it", path.display()));
    }
    let [path, folder] =
        [path, document.folder()].map(|path| std::path::absolute(path).unwrap_or_else(|_| path.into()));
    let name = path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().replace('\\', "/");
    document.edit(|effect| {
        effect.images.insert(name.clone(), Arc::new(image));
        let emitter = &mut effect.emitters[index];
        match (key, &mut emitter.trail) {
            ("mask", _) => emitter.mask.0 = name,
            ("texture", Some(trail)) => trail.texture.0 = name,
            ("image", _) => emitter.matte.get_or_insert_default().image.0 = name,
            _ => {
                emitter.sprite.0 = name;
                emitters::show_as_it_is(effect, index);
            }
        }
    });
    Ok(())
}
