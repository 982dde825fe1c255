//! What a world is: walls, fields, placed effects and matter as plain data.

mod advice;
pub(crate) mod matter;
pub(crate) mod playable;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use self::matter::{Fill, MatterBlock};
use crate::effect::aim::{Aim, SCALES};
use crate::effect::choice::choice;
use crate::effect::parts::FAR;
use crate::effect::schema::record;
use crate::effect::{About, Effect};

pub(crate) const MAX_SEGMENTS: usize = 250_000;
/// In pixels, over all walls. The grid's memory grows with it.
pub(crate) const MAX_LENGTH: f32 = 2e7;
/// How far a wall's point may be from the origin on each axis. A float there still holds a hundredth of a pixel.
pub(crate) const EXTENT: f32 = 1e5;
pub(crate) const MAX_FIELDS: usize = 1024;
pub(crate) const MAX_PLACES: usize = 4096;
/// The effects that differ among those placed.
pub(crate) const MAX_PLACED_EFFECTS: usize = 128;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct World {
    pub about: About,
    pub walls: Vec<Wall>,
    pub fields: Vec<ForceField>,
    pub places: Vec<Place>,
    pub fills: Vec<Fill>,
    pub matter: Vec<MatterBlock>,
    /// The blocks of its file that could not be read.
    pub damaged: Vec<DamagedBlock>,
    pub warnings: Vec<String>,
    /// Under the names that the places and the blocks give them. A fill's is the preset of its material.
    pub effects: BTreeMap<String, Arc<Effect>>,
    /// The text that it was read from, whose comments and order a save keeps.
    pub text: Option<Arc<str>>,
}

impl World {
    pub fn unlaid_fills(&self) -> impl Iterator<Item = &Fill> {
        self.fills.iter().filter(|fill| !fill.filling.laid)
    }
}

/// A save keeps its text, so that it can still be mended.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DamagedBlock {
    pub line: usize,
    /// It names the block.
    pub message: String,
    pub text: Arc<str>,
}

/// A chain of capsules in the xy plane, endless in z. One point makes a round post.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Wall {
    pub points: Arc<[Vec2]>,
    pub surface: Surface,
}

impl Wall {
    pub fn segments(&self) -> impl Iterator<Item = [Vec2; 2]> + '_ {
        let post = (self.points.len() == 1).then(|| [self.points[0]; 2]);
        self.points.array_windows().copied().chain(post)
    }
}

/// What the walls so far have used of the limits.
#[derive(Clone, Default)]
pub(crate) struct WallBudget {
    segments: usize,
    length: f64,
}

impl WallBudget {
    pub fn add(&mut self, wall: &Wall) -> Result<(), String> {
        for [from, to] in wall.segments() {
            self.segments += 1;
            self.length += f64::from(from.distance(to) + wall.surface.thickness)
                * f64::from(wall.surface.thickness / 64.0).max(1.0);
        }
        if wall.points.is_empty() || !wall.points.iter().all(|point| point.abs().cmple(Vec2::splat(EXTENT)).all()) {
            Err(format!("a wall needs at least one point, and each must be within {EXTENT} px of the origin"))
        } else if self.segments > MAX_SEGMENTS {
            Err(format!("a world has at most {MAX_SEGMENTS} segments of wall"))
        } else if self.length > f64::from(MAX_LENGTH) {
            Err(format!("a world has at most {MAX_LENGTH} px of wall, and less if it is over 64 px thick"))
        } else {
            Ok(())
        }
    }
}

record! {
    /// A wall's keys, apart from its points.
    #[derive(Copy)]
    Surface {
        /// The full width, with round ends.
        thickness: f32 = 8.0, Move, Pixels 0.0..=2000.0;
        /// The share of the speed into the wall that comes back.
        bounce: f32 = 0.4, Move, Ratio 0.0..=1.0;
        /// The share of the speed along it that an impact takes.
        friction: f32 = 0.1, Move, Ratio 0.0..=1.0;
        /// What touches it dies.
        absorb: bool = false, Move;
    }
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
