//! Every material and body, down the right edge of the window.

use glam::Vec2;

use super::buttons::Buttons;
use crate::effect::color::Rgba;
use crate::effect::matter::{MAX_MATERIALS, MaterialId, Matter};
use crate::gpu::canvas::{Canvas, Rect};
use crate::sandbox::hud;
use crate::sandbox::hud::chip::Chip;
use crate::sandbox::input::keys::Action;
use crate::sandbox::world::tools::{Paint, Tool, Tools, Toy};
use crate::world::materials::Materials;

/// In logical pixels.
const BUTTON: Vec2 = Vec2::new(84.0, 22.0);
const GAP: f32 = 3.0;
const SWATCH: f32 = 10.0;
const SWATCH_RIM: f32 = 1.5;
const MARGIN: f32 = 10.0;
const LONGEST_NAME: usize = 7;
const TOY: Rgba = Rgba([214, 150, 84, 255]);
const TAP: Rgba = Rgba([255, 196, 110, 255]);
const PLAIN: Rgba = Rgba([70, 76, 98, 255]);

pub(crate) struct Palette {
    pub buttons: Buttons,
}

impl Palette {
    pub fn new() -> Self {
        Self { buttons: Buttons::with_capacity(MAX_MATERIALS + 4) }
    }

    /// The palette's bottom right is at `corner`. It takes more columns rather than rise above `top`.
    pub fn draw(
        &mut self,
        canvas: &mut Canvas,
        corner: Vec2,
        top: f32,
        materials: &Materials,
        tools: Tools,
        pointer: Option<Vec2>,
    ) {
        let paints = matches!(tools.chosen, Tool::Brush | Tool::Tap);
        let paint = |name, color, paint| (name, color, Action::Paint(paint), paints && tools.paint == paint);
        let toy = |name, toy| (name, TOY, Action::Toy(toy), tools.chosen == Tool::Body && tools.toy == toy);
        let of_materials = (0..).map(MaterialId).zip(&materials.list).map(|(id, material)| {
            let color = match Matter::ALL.get(id.index()) {
                Some(matter) if !material.is_own => matter.color(),
                _ => material.keys.color,
            };
            paint(material.keys.name.as_str(), color, Paint::Material(id))
        });
        let others = [
            paint("remove", PLAIN, Paint::Eraser),
            ("tap", TAP, Action::Tool(Tool::Tap), tools.chosen == Tool::Tap),
            toy("ball", Toy::Ball),
            toy("box", Toy::Box),
        ];
        let count = materials.list.len() + others.len();
        let most_rows = (((corner.y - MARGIN - top) / (BUTTON.y + GAP)) as usize).max(1);
        let columns = count.div_ceil(most_rows);
        let rows = count.div_ceil(columns);
        // Where one column will not do, only the button under the pointer has its name.
        let size = if columns == 1 { BUTTON } else { Vec2::splat(BUTTON.y) };
        let first = corner - MARGIN + GAP - (size + GAP) * Vec2::new(columns as f32, rows as f32);
        for (index, (name, color, action, is_chosen)) in of_materials.chain(others).enumerate() {
            let rect =
                Rect { corner: first + (size + GAP) * Vec2::new((index / rows) as f32, (index % rows) as f32), size };
            self.buttons.add(rect, action);
            let is_hovered = pointer.is_some_and(|pointer| rect.contains(pointer));
            let text = Chip::draw_blank(canvas, rect, is_chosen, is_hovered);
            let swatch = Rect { corner: rect.corner + (BUTTON.y - SWATCH) / 2.0, size: Vec2::splat(SWATCH) };
            let radius = if action == Action::Toy(Toy::Box) { 0.0 } else { SWATCH / 2.0 };
            if is_chosen {
                // Without a rim, an amber swatch would vanish on the chosen button's amber.
                canvas.fill(swatch.grown(Vec2::splat(SWATCH_RIM)), radius + SWATCH_RIM, text);
            }
            canvas.fill(swatch, radius, color);
            if columns == 1 {
                let pen = rect.corner + Vec2::new(BUTTON.y, (BUTTON.y - canvas.cell().y) / 2.0);
                canvas.text(pen, text, format_args!("{name:.LONGEST_NAME$}"));
            } else if is_hovered {
                hud::caption(canvas, [0.0, first.x - GAP], rect.corner.y, name);
            }
        }
    }
}
