//! What can be done to a simulated world. The same commands at the same steps give the same run.

use std::sync::Arc;

use glam::Vec3;

use crate::effect::aim::Aim;
use crate::effect::baked::BakedEffect;
use crate::effect::parts::Attractor;
use crate::sim::collide::grid::WallGrid;
use crate::world::{ForceField, Place};

/// An effect that has been added to a [`Simulation`](crate::Simulation). Effects draw in the order added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EffectId(pub(crate) u8);

/// A kind is a baked emitter of a loaded effect. Its id survives edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct KindId(pub(super) u16);

impl KindId {
    pub fn index(self) -> usize {
        usize::from(self.0)
    }
}

/// A wall, a field or a placed effect of a world. Fields act in the order of their ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ItemId(pub u32);

/// An effect that stands somewhere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placement {
    pub effect: EffectId,
    pub at: Vec3,
    pub aim: Aim,
    /// Seconds between starts, if there is more than one.
    pub every: Option<f32>,
}

impl Placement {
    /// A world's `place`, whose effect has been loaded under this id.
    pub fn of(place: &Place, effect: EffectId) -> Self {
        Self { effect, at: place.at, aim: place.aim(), every: place.every }
    }

    /// Started once, as its file says.
    pub fn new(effect: EffectId, at: Vec3) -> Self {
        Self { effect, at, aim: Aim::default(), every: None }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Command {
    /// Adds an effect, or replaces one without disturbing its particles.
    Load(EffectId, Arc<BakedEffect>),
    Spawn(EffectId, Vec3, Aim),
    /// Carries the emitters of the last spawn to a place, at an even speed over some steps.
    Drag {
        to: Vec3,
        steps: u32,
    },
    /// Sets or lifts a force on everything alive, placed in the world.
    Force(Option<Attractor>),
    /// Stops an effect's emitters and leaves its particles.
    Silence(EffectId),
    /// Replaces all the walls.
    Walls(Option<Arc<WallGrid>>),
    /// Sets or removes a field.
    Field(ItemId, Option<ForceField>),
    /// Starts, moves, aims or stops a placed effect. Its living particles stay as they are.
    Place(ItemId, Option<Placement>),
    /// Ends all particles and effects, placed ones too. Walls and fields stay.
    Clear,
    /// Clears, and starts the counts, the random numbers and the noise again.
    Restart,
}

/// A command and the number of steps that came before it.
#[derive(Clone, Debug)]
pub(crate) struct TimedCommand {
    pub step: u64,
    pub command: Command,
}
