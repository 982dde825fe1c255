//! The picker of built-in sprites, and the thumbnails of image files.

use std::sync::{Arc, Weak};

use egui::{Color32, ColorImage, Stroke, TextureHandle, TextureOptions, Ui, pos2, vec2};

use crate::effect::builtin;
use crate::effect::parts::Flipbook;
use crate::effect::sprite::{Builtin, Image};
use crate::effect::values::ImageName;

/// In logical pixels.
const LARGEST_THUMBNAIL: egui::Vec2 = vec2(300.0, 110.0);
/// The most pixels along a side of a thumbnail's texture.
const LONGEST_SIDE: u32 = 512;

#[derive(Default)]
pub(super) struct Thumbnails {
    built_in: Vec<TextureHandle>,
    of_images: Vec<(Weak<Image>, TextureHandle)>,
}

impl Thumbnails {
    /// Shows a thumbnail, with the grid of a `flipbook` over it.
    pub fn show_image(&mut self, ui: &mut Ui, image: &Arc<Image>, flipbook: Option<&Flipbook>) {
        self.of_images.retain(|(known, _)| known.strong_count() > 0);
        let known = self.of_images.iter().position(|(known, _)| known.as_ptr() == Arc::as_ptr(image));
        let index = known.unwrap_or(self.of_images.len());
        if known.is_none() {
            let texture = ui.ctx().load_texture("image", reduced(image), TextureOptions::LINEAR);
            self.of_images.push((Arc::downgrade(image), texture));
        }
        let size = vec2(image.width as f32, image.height as f32);
        let shown = egui::Image::new((self.of_images[index].1.id(), size * (LARGEST_THUMBNAIL / size).min_elem()));
        let response = ui.add(shown.bg_fill(Color32::from_gray(52)));
        let rect = response.on_hover_text(format!("{}x{}", image.width, image.height)).rect;
        let Some(&Flipbook { columns, rows, .. }) = flipbook else { return };
        let stroke = Stroke::new(1.0, ui.visuals().hyperlink_color);
        for column in 1..columns {
            ui.painter().vline(egui::lerp(rect.x_range(), column as f32 / columns as f32), rect.y_range(), stroke);
        }
        for row in 1..rows {
            ui.painter().hline(rect.x_range(), egui::lerp(rect.y_range(), row as f32 / rows as f32), stroke);
        }
    }

    pub fn picker(&mut self, ui: &mut Ui, sprite: &mut ImageName) {
        if self.built_in.is_empty() {
            let load = |&sprite: &Builtin| {
                let image = builtin::image(sprite);
                let pixels = ColorImage::from_rgba_unmultiplied([image.width as usize; 2], image.pixels.as_flattened());
                ui.ctx().load_texture("sprite", pixels, TextureOptions::LINEAR)
            };
            self.built_in = Builtin::ALL.iter().map(load).collect();
        }
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().button_padding = vec2(2.0, 2.0);
            ui.spacing_mut().item_spacing.x = 3.0;
            for ((builtin, name), texture) in Builtin::ALL.iter().zip(Builtin::NAMES).zip(&self.built_in) {
                let part = 1.0 / builtin.variants_across() as f32;
                let image = egui::Image::new((texture.id(), vec2(28.0, 28.0))).uv([pos2(0.0, 0.0), pos2(part, part)]);
                if ui.add(egui::Button::image(image).selected(sprite.0 == *name)).on_hover_text(*name).clicked() {
                    sprite.0 = (*name).into();
                }
            }
        });
    }
}

/// Shrinks an image to at most `LONGEST_SIDE` by point sampling.
fn reduced(image: &Image) -> ColorImage {
    let stride = image.width.max(image.height).div_ceil(LONGEST_SIDE) as usize;
    let rows = image.pixels.chunks(image.width as usize).step_by(stride);
    let pixels: Vec<_> = rows.flat_map(|row| row.iter().step_by(stride).copied()).collect();
    let size = [image.width, image.height].map(|side| (side as usize).div_ceil(stride));
    ColorImage::from_rgba_unmultiplied(size, pixels.as_flattened())
}
