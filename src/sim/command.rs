//! What can be done to a simulated world. The same commands at the same steps give the same run.

use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3};

use crate::effect::aim::Aim;
use crate::effect::baked::BakedEffect;
use crate::effect::matter::{MaterialId, Matter};
use crate::effect::parts::Attractor;
use crate::math::steps_in;
use crate::sim::collide::grid::WallGrid;
use crate::sim::collide::segment::Segment;
use crate::world::body::{BodyPose, BodyShape};
use crate::world::materials::{ChangeEffect, Materials};
use crate::world::matter::{Fill, MatterBlock, MatterRows};
use crate::world::{ForceField, Place, Surface, World};

/// An effect that has been added to a [`Simulation`](crate::Simulation) or a [`Runtime`](crate::Runtime). Effects draw in
/// the order added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EffectId {
    pub(crate) number: u16,
    /// The runtime that handed this id out, if one did. It is removed before the id is used.
    pub(crate) owner: Owner,
}

/// What tells one runtime's ids from another's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Owner(pub u32);

impl Owner {
    /// With an effect's number, it fits the 32 bits of an id in C.
    pub const LAST: Self = Self((1 << 24) - 1);
}

impl EffectId {
    /// The last id that a loaded effect can have. The effects that changes of material start come after it.
    pub(crate) const LAST: Self = Self::numbered(u8::MAX as u16);

    pub(crate) const fn numbered(number: u16) -> Self {
        Self { number, owner: Owner(0) }
    }

    pub(crate) fn index(self) -> usize {
        self.number.into()
    }

    pub(crate) fn of_change(ChangeEffect(index): ChangeEffect) -> Self {
        Self::numbered(Self::LAST.number + 1 + u16::from(index))
    }

    pub(crate) fn of_byte(byte: u8) -> Self {
        Self::numbered(byte.into())
    }

    /// Only for the id of a loaded effect.
    pub(crate) fn byte(self) -> u8 {
        self.number as u8
    }
}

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

impl ItemId {
    /// The body that fixed walls are while the hand carries them.
    pub const CARRIED: Self = Self(u32::MAX - 1);
}

/// Where the hand wants a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Hold {
    pub body: ItemId,
    pub position: Vec2,
    /// In degrees.
    pub angle: f32,
}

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
    /// Puts a body in its first pose, or removes it.
    Body(ItemId, Option<Arc<BodyShape>>),
    /// Takes hold of a body, moves the hand, or lets go.
    Hold(Option<Hold>),
    /// Replaces the table of materials. Each particle of matter keeps its index into the table.
    Materials(Arc<Materials>),
    /// Sets or removes a field.
    Field(ItemId, Option<ForceField>),
    /// Starts, moves, aims or stops a placed effect. Its living particles stay as they are.
    Place(ItemId, Option<Placement>),
    Matter(MatterEdit),
    /// From now on, ends the matter that falls below this height and would never come back.
    ClearBelow(Option<f32>),
    /// Ends all particles and effects, placed ones too. Walls, bodies and fields stay.
    Clear,
    /// Clears, and starts the counts, the random numbers and the noise again.
    Restart,
}

/// A change to the matter itself. It takes no step, so it shows in a paused run too.
#[derive(Clone, Debug)]
pub(crate) enum MatterEdit {
    /// Replaces all matter, and poses the bodies. The placed effects that make matter start again, at the ages that the
    /// copy gives.
    Replace(PromisedMatter),
    /// Lays matter at rest, wherever there is room.
    Paint(MatterSource, BrushStroke),
    Erase(BrushStroke),
}

/// What a brush or a fill lays: an effect's first matter, or another material in that one's place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MatterSource {
    pub effect: EffectId,
    pub material: Option<MaterialId>,
    /// The material's own, if there is none.
    pub temperature: Option<f32>,
}

impl MatterSource {
    pub fn of(effect: EffectId) -> Self {
        Self { effect, material: None, temperature: None }
    }
}

/// What a round brush covers on its way from one point to another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BrushStroke {
    pub ends: [Vec2; 2],
    pub radius: f32,
}

impl BrushStroke {
    pub const LARGEST_RADIUS: f32 = 2000.0;

    pub(super) fn capsule(self) -> Segment {
        Segment::new(self.ends, Surface { thickness: 2.0 * self.radius, ..Surface::default() })
    }
}

/// All of a run's matter, and its bodies' poses, at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct MatterCopy {
    /// By effect and emitter.
    pub runs: Vec<MatterRun>,
    /// Polygons to fill afterwards.
    pub fills: Vec<(MatterSource, Arc<[Vec2]>)>,
    /// The steps since each placed effect that makes matter last started, by id.
    pub played: Vec<(ItemId, u32)>,
    /// By id. A body that is not among them goes back to its first pose.
    pub bodies: Vec<(ItemId, BodyPose)>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MatterRun {
    pub effect: EffectId,
    /// The emitter's index in the effect. If that emitter has another `material`, any emitter of this material takes
    /// the particles.
    pub emitter: usize,
    pub material: Matter,
    pub rows: Arc<MatterRows>,
}

impl MatterCopy {
    /// What a `world` starts with, given the ids of its effects and of its places.
    pub fn of_world(world: &World, effect_id: impl Fn(&str) -> EffectId, places: impl Iterator<Item = ItemId>) -> Self {
        let run = |block: &MatterBlock| MatterRun {
            effect: effect_id(&block.effect),
            emitter: block.emitter,
            material: world.effects[&block.effect].emitters[block.emitter].material().unwrap_or_default(),
            rows: block.rows.clone(),
        };
        let fill = |fill: &Fill| {
            let effect = effect_id(fill.material.carrier().name());
            (
                MatterSource { effect, material: Some(fill.material), temperature: fill.filling.temperature },
                fill.points.clone(),
            )
        };
        let played = |(place, id): (&Place, ItemId)| Some((id, steps_in(place.played?.into()) as u32));
        let mut played: Vec<_> = world.places.iter().zip(places).filter_map(played).collect();
        played.sort_unstable();
        let runs = world.matter.iter().map(run).collect();
        Self { runs, fills: world.unlaid_fills().map(fill).collect(), played, bodies: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty() && self.fills.is_empty() && self.played.is_empty() && self.bodies.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.runs.iter().map(|run| size_of_val(&run.rows.words[..])).sum::<usize>() + size_of_val(&self.bodies[..])
    }
}

/// A copy that the workers may still have to make. They take requests in order, so it is ready for any command that is
/// sent later. It holds `None` if the workers no longer had that matter.
#[derive(Clone, Debug, Default)]
pub(crate) struct PromisedMatter(Arc<OnceLock<Option<MatterCopy>>>);

impl PromisedMatter {
    pub fn ready(copy: MatterCopy) -> Self {
        Self(Arc::new(Some(copy).into()))
    }

    pub fn fulfil(&self, copy: Option<MatterCopy>) {
        self.0.get_or_init(|| copy);
    }

    pub fn is_ready(&self) -> bool {
        self.0.get().is_some()
    }

    pub fn get(&self) -> Option<&MatterCopy> {
        self.0.get()?.as_ref()
    }

    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// A command and the number of steps that came before it.
#[derive(Clone, Debug)]
pub(crate) struct TimedCommand {
    pub step: u64,
    pub command: Command,
}
