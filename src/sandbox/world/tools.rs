//! The tools, and what has been chosen for each.

use crate::effect::matter::{MaterialId, Matter};
use crate::sim::EffectId;
use crate::world::{FieldKind, Motion};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tool {
    Spawn,
    Aim,
    Brush,
    Wall,
    Field,
    Move,
    Erase,
    Body,
    Tap,
}

impl Tool {
    /// Each with its key, its name and its hint.
    pub const ALL: [(Self, char, &str, &str); 9] = [
        (Self::Spawn, 'A', "Spawn", "Click or drag to start the chosen effect"),
        (Self::Aim, 'T', "Aim", "Press where the effect starts, and release on its target"),
        (Self::Brush, 'D', "Brush", "Paint matter. Pause first, to set a scene up"),
        (Self::Wall, 'W', "Wall", "Drag to draw; then hold Shift to make it straight"),
        (Self::Field, 'F', "Field", "Drag out its radius; then its handle sets its strength"),
        (Self::Move, 'M', "Move", "Drag a wall, a body, a mark or a handle"),
        (Self::Erase, 'X', "Erase", "Click or sweep over walls, bodies and marks"),
        (Self::Body, 'O', "Body", "Click to drop one, or drag out its size"),
        (Self::Tap, 'U', "Tap", "Click to place a tap of the chosen material; drag to point it"),
    ];
    /// The first so many tools are in the toolbar. The palette has the rest.
    pub const IN_TOOLBAR: usize = 7;

    pub fn hint(self) -> &'static str {
        let (.., hint) = Self::ALL[self as usize];
        hint
    }

    pub fn starts_effects(self) -> bool {
        matches!(self, Self::Spawn | Self::Aim)
    }

    pub fn has_handles(self) -> bool {
        matches!(self, Self::Aim | Self::Move | Self::Tap | Self::Field)
    }

    /// The labels of the [ and ] buttons, if the tool has a size.
    pub fn size_names(self) -> Option<[&'static str; 2]> {
        match self {
            Self::Brush | Self::Erase => Some(["smaller", "larger"]),
            Self::Wall => Some(["thinner", "thicker"]),
            _ => None,
        }
    }

    /// The names of the tool's variants. Pressing its key again cycles through them.
    pub fn variants(self) -> impl Iterator<Item = &'static str> + Clone {
        let names: [Option<&str>; 4] = std::array::from_fn(|index| match self {
            Self::Wall => WALLS.get(index).map(|wall| wall.0),
            Self::Field => FIELDS.get(index).map(|field| field.0),
            Self::Body => DENSITIES.get(index).map(|density| density.0),
            Self::Move => ["All that touch", "One wall"].get(index).copied(),
            Self::Erase => ["Cut a hole", "Whole wall"].get(index).copied(),
            _ => None,
        });
        names.into_iter().flatten()
    }
}

/// A name, a bounce and whether it absorbs.
pub(crate) const WALLS: [(&str, f32, bool); 3] =
    [("Bouncy", 0.8, false), ("Dead", 0.0, false), ("Absorbing", 0.0, true)];
pub(crate) const MOTIONS: [(&str, Motion); 4] =
    [("Fixed", Motion::Fixed), ("Free", Motion::Free), ("Pinned", Motion::Pinned), ("Motor", Motion::Motor)];
/// A name, a kind and a strength.
pub(crate) const FIELDS: [(&str, FieldKind, f32); 4] = [
    ("Wind", FieldKind::Wind, 1200.0),
    ("Attract", FieldKind::Attract, 2000.0),
    ("Repel", FieldKind::Attract, -2000.0),
    ("Vortex", FieldKind::Vortex, 1200.0),
];
pub(crate) const DENSITIES: [(&str, f32); 2] = [("Floats", 0.5), ("Sinks", 3.0)];

/// In logical pixels: the radii of the brush and the eraser, and the thicknesses of walls.
const RADII: [f32; 8] = [6.0, 10.0, 16.0, 24.0, 36.0, 54.0, 80.0, 120.0];
const THICKNESSES: [f32; 8] = [2.0, 4.0, 8.0, 12.0, 18.0, 28.0, 42.0, 64.0];
/// The indices into these lists that the tools start with.
const FIRST_BRUSH_SIZE: usize = 3;
const FIRST_SIZE: usize = 2;

/// What the brush lays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Paint {
    Material(MaterialId),
    /// The matter of an effect that was chosen with the brush in hand.
    Effect(EffectId),
    Eraser,
}

/// What the Body tool drops.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Toy {
    Ball,
    Box,
}

#[derive(Clone, Copy)]
pub(crate) struct Tools {
    pub chosen: Tool,
    pub paint: Paint,
    pub toy: Toy,
    /// The motion that new walls get.
    pub motion: Motion,
    /// For each tool, the index of its chosen variant and of its chosen size.
    variants: [usize; Tool::ALL.len()],
    sizes: [usize; Tool::ALL.len()],
}

impl Tools {
    pub fn new() -> Self {
        let sizes = Tool::ALL.map(|(tool, ..)| if tool == Tool::Brush { FIRST_BRUSH_SIZE } else { FIRST_SIZE });
        let paint = Paint::Material(Matter::Water.into());
        Self { chosen: Tool::Spawn, paint, toy: Toy::Ball, motion: Motion::Fixed, variants: [0; _], sizes }
    }

    /// The index of the variant of the tool in hand.
    pub fn variant(self) -> usize {
        self.variants[self.chosen as usize]
    }

    pub fn radius(self) -> f32 {
        RADII[self.sizes[self.chosen as usize]]
    }

    pub fn thickness(self) -> f32 {
        THICKNESSES[self.sizes[self.chosen as usize]]
    }

    /// If the tool in hand has no size, this switches to the brush.
    pub fn resize(&mut self, change: isize) {
        if self.chosen.size_names().is_none() {
            self.chosen = Tool::Brush;
        }
        let size = &mut self.sizes[self.chosen as usize];
        *size = size.saturating_add_signed(change).min(RADII.len() - 1);
    }

    /// Choosing a tool again goes on to its next variant, or to the next of so many `materials`.
    pub fn choose(&mut self, tool: Tool, materials: usize) {
        if std::mem::replace(&mut self.chosen, tool) != tool {
            return;
        }
        match (tool, self.paint) {
            (Tool::Brush, Paint::Material(last)) if last.index() + 1 >= materials => self.paint = Paint::Eraser,
            (Tool::Brush, Paint::Material(last)) => self.paint = Paint::Material(MaterialId(last.0 + 1)),
            (Tool::Brush, _) => self.paint = Paint::Material(MaterialId(0)),
            (Tool::Body, _) => self.toy = if self.toy == Toy::Ball { Toy::Box } else { Toy::Ball },
            _ => self.choose_variant(self.variant() + 1),
        }
    }

    pub fn choose_variant(&mut self, index: usize) {
        self.variants[self.chosen as usize] = index % self.chosen.variants().count().max(1);
    }

    /// A material is for the brush, unless the tap is in hand.
    pub fn choose_paint(&mut self, paint: Paint) {
        self.paint = paint;
        if self.chosen != Tool::Tap || paint == Paint::Eraser {
            self.chosen = Tool::Brush;
        }
    }

    pub fn choose_toy(&mut self, toy: Toy) {
        self.toy = toy;
        self.chosen = Tool::Body;
    }

    /// Someone who chooses an effect wants to start it or, with the brush in hand, to paint its matter.
    pub fn choose_tool_for(&mut self, effect: EffectId, has_matter: bool) {
        if self.chosen == Tool::Brush && has_matter {
            self.paint = Paint::Effect(effect);
        } else if !self.chosen.starts_effects() {
            self.chosen = Tool::Spawn;
        }
    }
}
