//! A picture of each preset and each world, to choose from by eye.

use glam::Vec2;

use super::style::{ACCENT, COOL, LINE, MARGIN, PADDING, RADIUS, TEXT, opaque_panel};
use crate::effect::matter::Matter;
use crate::format::presets::{self, Preset};
use crate::gpu::canvas::{Canvas, Rect};

/// In logical pixels.
const GAP: f32 = 6.0;
const HEADING: f32 = LINE + 4.0;
const NARROWEST_PICTURE: f32 = 8.0;
const WIDEST_PICTURE: f32 = 144.0;
const HEIGHT_OVER_WIDTH: f32 = 0.75;
/// The grid takes the greater number of columns if that leaves room for the longest name.
const MORE_COLUMNS: usize = 11;
const FEWER_COLUMNS: usize = 8;
const NAME_CHARACTERS: f32 = 10.0;

#[derive(Clone, Copy, PartialEq)]
enum Group {
    Worlds,
    Effects,
    Matter,
}

impl Group {
    const ALL: [(Self, &str); 3] =
        [(Self::Worlds, "Worlds to play in"), (Self::Effects, "Effects"), (Self::Matter, "Matter to pour")];

    /// Each preset of the group, with the index of its thumbnail.
    fn presets(self) -> impl Iterator<Item = (usize, &'static Preset)> {
        presets::listed().enumerate().filter(move |&(index, preset)| {
            if index >= presets::ALL.len() {
                self == Self::Worlds
            } else if Matter::ALL.iter().any(|matter| matter.name() == preset.name) {
                self == Self::Matter
            } else {
                self == Self::Effects
            }
        })
    }
}

/// The sizes of the grid in a window.
struct Grid {
    columns: usize,
    picture: Vec2,
    /// A picture with its name and the gap to the next.
    cell: Vec2,
    size: Vec2,
}

impl Grid {
    fn fitting(canvas: &Canvas, area: Vec2) -> Self {
        let headings = Group::ALL.len() as f32 * HEADING;
        let room = area - 2.0 * (MARGIN + PADDING) - Vec2::Y * headings;
        let name_width = NAME_CHARACTERS * canvas.cell().x;
        let columns = if room.x >= MORE_COLUMNS as f32 * name_width { MORE_COLUMNS } else { FEWER_COLUMNS };
        let rows: usize = Group::ALL.iter().map(|(group, _)| group.presets().count().div_ceil(columns)).sum();
        let cells = Vec2::new(columns as f32, rows as f32);

        let around_picture = Vec2::new(GAP, GAP + LINE);
        let most = room / cells - around_picture;
        let width = most.x.min(most.y / HEIGHT_OVER_WIDTH).clamp(NARROWEST_PICTURE, WIDEST_PICTURE).floor();
        let picture = Vec2::new(width, (width * HEIGHT_OVER_WIDTH).round());
        let mut cell = picture + around_picture;
        cell.x = cell.x.max(name_width.min(room.x / cells.x));
        Self { columns, picture, cell, size: cell * cells + Vec2::Y * (headings - GAP) }
    }
}

pub(crate) struct Picker {
    pub is_open: bool,
    /// Where each preset was last drawn.
    cells: Vec<(Rect, &'static Preset)>,
}

impl Picker {
    pub fn new() -> Self {
        Self { is_open: false, cells: Vec::with_capacity(presets::listed().count()) }
    }

    pub fn at(&self, point: Vec2) -> Option<&'static Preset> {
        self.cells.iter().find(|(cell, _)| cell.contains(point)).map(|(_, preset)| *preset)
    }

    pub fn draw(&mut self, canvas: &mut Canvas, area: Vec2, chosen: Option<&Preset>, pointer: Vec2) {
        let grid = Grid::fitting(canvas, area);
        let mut pen = ((area - grid.size) / 2.0).round();
        opaque_panel(canvas, Rect { corner: pen, size: grid.size });
        let indent = Vec2::X * ((grid.cell.x - grid.picture.x) / 2.0).round();
        let letters = (grid.cell.x / canvas.cell().x) as usize;

        // Beside the editor in a small window, the names under the pictures are cut short.
        if let Some(hovered) = self.at(pointer)
            && hovered.name.len() > letters
        {
            canvas.text(pen + Vec2::X * (grid.size.x - canvas.width_of(hovered.name)), TEXT, hovered.name);
        }
        self.cells.clear();
        for (group, heading) in Group::ALL {
            canvas.text(pen + indent, COOL, heading);
            let corner = pen + Vec2::Y * HEADING;
            for (place, (thumbnail, preset)) in group.presets().enumerate() {
                let place = Vec2::new((place % grid.columns) as f32, (place / grid.columns) as f32);
                let cell = Rect { corner: (corner + place * grid.cell).round(), size: grid.cell };
                self.cells.push((cell, preset));
                pen.y = cell.corner.y + cell.size.y;

                let picture = Rect { corner: cell.corner + indent, size: grid.picture };
                let is_chosen = chosen.is_some_and(|chosen| chosen.name == preset.name);
                let color = if is_chosen { ACCENT } else { TEXT };
                if is_chosen || cell.contains(pointer) {
                    canvas.fill(picture.grown(Vec2::splat(2.0)), RADIUS + 2.0, color);
                }
                canvas.thumbnail(picture, RADIUS, thumbnail);
                let name = format_args!("{:.letters$}", preset.name);
                let below = Vec2::new((cell.size.x - canvas.width_of(name)) / 2.0, grid.picture.y + 3.0);
                canvas.text(cell.corner + below, color, name);
            }
        }
    }
}
