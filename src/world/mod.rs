//! What a world is: walls, bodies, fields, placed effects, materials and matter as plain data.

// Each module uses only those in the groups above its own.
pub(crate) mod condition;
pub(crate) mod material;
pub(crate) mod polygon;
pub(crate) mod wall;

pub(crate) mod advice;
pub(crate) mod body;
pub(crate) mod materials;
pub(crate) mod matter;

pub(crate) mod playable;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;

use self::materials::Materials;
use self::matter::{Fill, MatterBlock};
pub(crate) use self::wall::{EXTENT, MAX_SEGMENTS, Motion, Mounting, Surface, Wall, WallBudget};
use crate::effect::aim::{Aim, SCALES};
use crate::effect::choice::choice;
use crate::effect::parts::FAR;
use crate::effect::schema::record;
use crate::effect::{About, Effect};

pub(crate) const MAX_FIELDS: usize = 1024;
pub(crate) const MAX_PLACES: usize = 4096;
/// The most different effects that a world can place.
pub(crate) const MAX_PLACED_EFFECTS: usize = 128;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct World {
    pub about: About,
    pub walls: Vec<Wall>,
    pub fields: Vec<ForceField>,
    pub places: Vec<Place>,
    /// The whole table, with the built-in materials. `None` if the world has no materials of its own.
    pub materials: Option<Arc<Materials>>,
    pub fills: Vec<Fill>,
    pub matter: Vec<MatterBlock>,
    /// The blocks of its file that could not be read.
    pub damaged: Vec<DamagedBlock>,
    pub warnings: Vec<String>,
    /// The effects, under the names that the places and the blocks give them. A fill uses the preset of its material.
    pub effects: BTreeMap<String, Arc<Effect>>,
    /// The text that it was read from, whose comments and order a save keeps.
    pub text: Option<Arc<str>>,
}

impl World {
    pub fn has_bodies(&self) -> bool {
        self.walls.iter().any(Wall::is_body)
    }

    /// Whether it has something to show at its start, apart from what its effects do.
    pub fn starts_in_motion(&self) -> bool {
        self.has_bodies() || !self.matter.is_empty() || self.unlaid_fills().next().is_some()
    }

    pub fn fixed_walls(&self) -> Vec<Wall> {
        self.walls.iter().filter(|wall| !wall.is_body()).cloned().collect()
    }

    pub fn unlaid_fills(&self) -> impl Iterator<Item = &Fill> {
        self.fills.iter().filter(|fill| !fill.filling.laid)
    }
}

/// A `[[matter]]` table that could not be read. A save keeps its text, so that it can still be repaired.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DamagedBlock {
    pub line: usize,
    /// The message includes the number of the block.
    pub message: String,
    pub text: Arc<str>,
}

choice!(FieldKind { Wind = "wind", Attract = "attract", Vortex = "vortex" });

record! {
    #[derive(Copy)]
    ForceField {
        /// Push one way, towards the centre, or anticlockwise round it.
        kind: FieldKind = FieldKind::Wind, Move;
        /// The centre.
        at: Vec3 = Vec3::ZERO, Move, Pixels -FAR..=FAR;
        /// How far it reaches.
        radius: f32 = 150.0, Move, Pixels 0.001..=FAR;
        /// At the centre, falling evenly to nothing at the radius. Below zero it acts the other way.
        strength: f32 = 800.0, Move, Acceleration -FAR..=FAR;
        /// Of a wind.
        direction: f32 = 0.0, Move, Degrees -3600.0..=3600.0;
    }
}

record! {
    Place {
        /// A preset's name, or a file named from the world's folder.
        effect: String = String::new(), Emit;
        /// Where it starts.
        at: Vec3 = Vec3::ZERO, Emit, Pixels -FAR..=FAR;
        /// Turns it anticlockwise.
        angle: f32 = 0.0, Emit, Degrees -FAR..=FAR;
        /// Multiplies its lengths, speeds and accelerations.
        scale: f32 = 1.0, Emit, Ratio SCALES;
        /// The point of the world that its beams strike and its particles seek.
        target: Option<Vec3> = None, Emit, Pixels -FAR..=FAR;
        /// Start it again this often.
        every: Option<f32> = None, Emit, Seconds 0.01..=1e6;
        /// How long it had been playing when the world's matter was saved. An effect with matter goes on from there.
        played: Option<f32> = None, Emit, Seconds 0.0..=1e8;
    }
}

impl Place {
    pub fn aim(&self) -> Aim {
        Aim { angle: self.angle, scale: self.scale, target: self.target }
    }
}
