//! The picker of built-in sprites.

use egui::{ColorImage, TextureHandle, TextureOptions, Ui, pos2, vec2};

use crate::effect::builtin;
use crate::effect::sprite::Builtin;
use crate::effect::values::ImageName;

#[derive(Default)]
pub(super) struct Thumbnails(Vec<TextureHandle>);

impl Thumbnails {
    pub fn picker(&mut self, ui: &mut Ui, sprite: &mut ImageName) {
        if self.0.is_empty() {
            let load = |&sprite: &Builtin| {
                let image = builtin::image(sprite);
                let pixels = ColorImage::from_rgba_unmultiplied([image.width as usize; 2], image.pixels.as_flattened());
                ui.ctx().load_texture("sprite", pixels, TextureOptions::LINEAR)
            };
            self.0 = Builtin::ALL.iter().map(load).collect();
        }
        ui.horizontal_wrapped(|ui| {
            (ui.spacing_mut().button_padding, ui.spacing_mut().item_spacing.x) = (vec2(2.0, 2.0), 3.0);
            for ((builtin, name), texture) in Builtin::ALL.iter().zip(Builtin::NAMES).zip(&self.0) {
                let part = 1.0 / builtin.variants_across() as f32;
                let image = egui::Image::new((texture.id(), vec2(28.0, 28.0))).uv([pos2(0.0, 0.0), pos2(part, part)]);
                if ui.add(egui::Button::image(image).selected(sprite.0 == *name)).on_hover_text(*name).clicked() {
                    sprite.0 = (*name).into();
                }
            }
        });
    }
}
