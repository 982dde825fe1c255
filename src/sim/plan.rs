//! The contract between planner and kernel: one step's work, cut into shares, and what comes of each.
//!
//! The passive buffers in worker order, with each run's births at its end, are one list. A worker
//! takes one stretch of it and packs the survivors in order, so the list, and with it every result
//! and the draw order, is the same wherever the cuts fall.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;

use super::column::{Column, Extras, NO_OWNER};
use super::command::{EffectId, ItemId, KindId};
use super::limits::{
    MAX_BIRTH_REQUESTS, MAX_BLASTS, MAX_CHANGES, MAX_EVENTS, MAX_KINDS, MAX_PIECES, MAX_SHARES, MAX_WARMED_PIECES,
    Sizing,
};
use super::record::{ParticleEvent, RecordId};
use crate::effect::baked::Kind;
use crate::effect::color::Rgba;
use crate::effect::emitter::{Cause, Collide};
use crate::effect::matter::{EXTENT, MaterialId};
use crate::effect::parts::Attractor;
use crate::math::lanes::Lanes;
use crate::math::pair::Pair;
use crate::math::random::Stream;
use crate::sim::collide::grid::WallGrid;
use crate::world::body::{BodyPose, BodyShape};
use crate::world::materials::{ChangeEffect, Materials};
use crate::world::{ForceField, MAX_FIELDS};

/// A ribbon goes through its particles' tasks again.
const MAX_TASKS: usize = 2 * (MAX_PIECES + MAX_WARMED_PIECES + MAX_KINDS) + MAX_SHARES;

/// Where an emitter is during a step, and what it passes on.
#[derive(Clone, Copy)]
pub(super) struct Pose {
    pub from: Vec3,
    pub travel: Vec3,
    pub velocity: Vec3,
    pub tint: Rgba,
    /// In turns.
    pub angle: f32,
    pub scale: f32,
    /// In the world.
    pub target: Vec3,
    /// Its births start on the same side of any wall as their parent.
    pub keeps_its_side: bool,
    /// Its births start above this height, which is the floor that their parent has just landed on.
    pub floor: f32,
    pub record: RecordId,
}

impl Pose {
    pub const NO_FLOOR: f32 = f32::MIN;

    pub fn at(from: Vec3) -> Self {
        Self {
            from,
            travel: Vec3::ZERO,
            velocity: Vec3::ZERO,
            tint: Rgba::WHITE,
            angle: 0.0,
            scale: 1.0,
            target: Vec3::ZERO,
            keeps_its_side: false,
            floor: Self::NO_FLOOR,
            record: RecordId::NONE,
        }
    }

    pub fn leaves_plane(&self) -> bool {
        [self.from, self.travel, self.velocity, self.target].iter().any(|vector| vector.z != 0.0)
    }

    pub fn is_aimed(&self) -> bool {
        (self.angle, self.scale) != (0.0, 1.0)
    }
}

/// What a particle has set off.
#[derive(Clone, Copy)]
pub(super) enum Start {
    Trigger(Cause),
    /// The matter that it becomes.
    Deposit,
    Change(ChangeEffect),
}

/// A trigger that fired. The emitter starts in the next step.
#[derive(Clone, Copy)]
pub(super) struct TriggerEvent {
    pub parent: KindId,
    pub start: Start,
    /// The particles to count as refused if it is turned away.
    pub burst_size: u32,
    pub stream: Stream,
    pub pose: Pose,
}

/// A running emitter's request for some births in one step.
#[derive(Clone, Copy)]
pub(super) struct BirthRequest {
    pub kind: KindId,
    pub count: u32,
    /// How many births of this kind come before these in the step.
    pub start: u32,
    pub stream: Stream,
    /// The first birth's number in the stream.
    pub first: u32,
    /// The number at which the stream starts again, so that an endless effect loops.
    pub wrap: Option<u32>,
    /// When in the step the first birth happens, from 0 to 1.
    pub time: f32,
    /// The time from one birth to the next, in steps.
    pub spacing: f32,
    pub owner: u32,
    /// For a burst, its size before any cap.
    pub burst: Option<u32>,
    /// How many births its emitter had requested before these.
    pub born_before: u32,
    pub pose: Pose,
}

impl BirthRequest {
    /// `count` births at the start of the step, which no cap counts.
    pub fn new(kind: KindId, count: u32, stream: Stream, pose: Pose) -> Self {
        Self {
            kind,
            count,
            start: 0,
            stream,
            first: 0,
            wrap: None,
            time: 0.0,
            spacing: 0.0,
            owner: NO_OWNER,
            burst: None,
            born_before: 0,
            pose,
        }
    }

    /// A placeholder that is about to be overwritten.
    pub fn empty() -> Self {
        Self::new(KindId(0), 0, Stream(0), Pose::at(Vec3::ZERO))
    }
}

/// A blast, in the step in which it goes off.
#[derive(Clone, Copy)]
pub(super) struct Blast {
    pub at: glam::Vec2,
    pub speed: f32,
    pub radius: f32,
}

/// The velocity that blasts add to things that are no denser than water. Each pushes outwards, with a linear falloff:
/// `speed · (1 − distance / radius)`.
#[inline(always)]
pub(super) fn velocity_from_blasts<L: Lanes>(l: L, blasts: &[Blast], at: Pair<L>) -> Pair<L> {
    let mut sum = Pair::splat(l, glam::Vec2::ZERO);
    for blast in blasts {
        let outward = at - Pair::splat(l, blast.at);
        let distance = l.sqrt(outward.dot(outward));
        let speed = (l.real(1.0) - distance * (1.0 / blast.radius)) * blast.speed;
        let added = sum + outward.times(speed / l.max(distance, l.real(1.0)));
        sum = Pair::select(l, l.less(distance, l.real(blast.radius)), added, sum);
    }
    sum
}

#[derive(Clone, Debug)]
pub(crate) struct Body {
    pub id: ItemId,
    pub shape: Arc<BodyShape>,
    pub pose: BodyPose,
}

impl Body {
    /// Whether it has left the region in which matter can be. Such a body no longer moves.
    pub fn is_gone(&self) -> bool {
        self.pose.position.abs().max_element() > EXTENT && self.id != ItemId::CARRIED
    }
}

/// The births of matter from one request that found no room.
#[derive(Clone, Copy)]
pub(super) struct Shortfall {
    pub owner: u32,
    pub count: u32,
}

/// The matter in a step. Its runs come first in the list.
#[derive(Clone, Copy, Default)]
pub(super) struct MatterWork {
    /// How many tasks at the start of the list are of matter.
    pub tasks: usize,
    pub survivors: usize,
    pub births: usize,
    /// All of its runs carry heat.
    pub has_heat: bool,
    /// Some other particles feel it, or heat it.
    pub is_touched: bool,
}

/// All the particles or segments of one kind.
#[derive(Clone)]
pub(crate) struct Run {
    pub id: KindId,
    pub effect: EffectId,
    pub kind: Arc<Kind>,
    /// Its rows are the segments of a trail or a beam.
    pub is_ribbon: bool,
    pub extras: Extras,
    /// Only for a run of matter.
    pub materials: Option<Arc<Materials>>,
    /// The anchor columns hold the velocities of the centres of orbits, and not birthplaces.
    pub anchor_drifts: bool,
    /// No particle of it has a greater scale.
    pub largest_scale: f32,
    /// Its particles when the step is over.
    pub len: u32,
}

impl Run {
    /// Every column that it moves.
    pub fn columns(&self) -> impl Iterator<Item = Column> + use<> {
        self.extras.columns(self.is_ribbon)
    }

    /// Of matter: what its particles are made of, unless their conditions say otherwise.
    pub fn own_material(&self) -> MaterialId {
        self.kind.emitter.matter.unwrap_or_default().into()
    }

    /// Whether its angles and scales show in its sprites. A particle of matter always fills the same room.
    pub fn is_drawn_aimed(&self) -> bool {
        self.extras.aim && self.kind.emitter.matter.is_none()
    }
}

/// The part of a run that lies in one worker's buffer.
#[derive(Clone, Copy)]
pub(crate) struct RunSlice {
    /// An index into the step's runs.
    pub run: usize,
    pub row: usize,
    pub len: usize,
    /// The bits of its first particle's x and y, for the run's hash.
    pub first: [u32; 2],
}

#[derive(Clone)]
pub(super) enum Input {
    /// Rows of the passive side, which hold these optional columns.
    Survivors(Extras),
    /// Births, numbered through this range of the plan's requests.
    Births(Range<usize>),
}

#[derive(Clone)]
pub(super) struct Task {
    pub run: usize,
    /// For a ribbon's task that makes new segments: the run of the particles that make them, which the input refers to.
    pub parent: Option<usize>,
    pub input: Input,
    /// The rows, or the numbers of the births.
    pub items: Range<usize>,
    /// Of matter: the first item's place among all of the step's survivors of matter, or among all of its births.
    pub matter_index: usize,
    /// Its survivors are not on the passive side, but where a warm-up has just left them.
    pub is_warmed: bool,
}

impl Task {
    /// The task of some of its `items`.
    pub fn part(&self, items: Range<usize>) -> Self {
        Self { matter_index: self.matter_index + (items.start - self.items.start), items, ..self.clone() }
    }

    /// Of matter: the part whose places are among `indices`, if there is one.
    pub fn part_of_matter(&self, indices: &Range<usize>) -> Option<Self> {
        let start = indices.start.saturating_sub(self.matter_index);
        let end = indices.end.saturating_sub(self.matter_index).min(self.items.len());
        (start < end).then(|| self.part(self.items.start + start..self.items.start + end))
    }

    /// The most rows that one of its items makes.
    pub fn rows_per_item(&self, runs: &[Run]) -> usize {
        if self.parent.is_some() { runs[self.run].kind.segments_per_particle() } else { 1 }
    }
}

/// One worker's stretch of the list.
#[derive(Clone)]
pub(super) struct Share {
    pub tasks: Range<usize>,
    /// The worker's active buffer: rows of the arena that no other share has.
    pub window: Range<usize>,
}

pub(crate) struct Plan {
    /// False where the particles are only copied, to show what commands have done without taking a step.
    pub moving: bool,
    /// Steps since the last restart, which is the noise's clock.
    pub age: u64,
    pub force: Option<Attractor>,
    pub walls: Option<Arc<WallGrid>>,
    pub(super) materials: Arc<Materials>,
    pub(super) blasts: Vec<Blast>,
    /// Matter that falls below it for good is ended.
    pub(super) cleared_below: Option<f32>,
    /// Each with the direction of its wind.
    pub fields: Vec<(ForceField, glam::Vec2)>,
    /// Below this row, flat runs must zero the depth columns of the buffer that they write.
    pub(super) stale_depth: usize,
    pub runs: Vec<Run>,
    pub(super) requests: Vec<BirthRequest>,
    /// The list, before it is cut.
    pub(super) list: Vec<Task>,
    pub(super) tasks: Vec<Task>,
    pub(super) shares: Vec<Share>,
    pub(super) matter: MatterWork,
}

impl Plan {
    pub(super) fn new(sizing: Sizing) -> Self {
        Self {
            moving: false,
            age: 0,
            force: None,
            walls: None,
            materials: Arc::default(),
            blasts: Vec::with_capacity(MAX_BLASTS),
            cleared_below: None,
            fields: Vec::with_capacity(MAX_FIELDS),
            stale_depth: 0,
            runs: Vec::with_capacity(MAX_KINDS),
            requests: Vec::with_capacity(sizing.part_of(MAX_BIRTH_REQUESTS)),
            list: Vec::with_capacity(sizing.part_of(MAX_TASKS)),
            tasks: Vec::with_capacity(sizing.part_of(MAX_TASKS)),
            shares: Vec::with_capacity(sizing.shares),
            matter: MatterWork::default(),
        }
    }

    /// The particles and segments that the step reads or makes.
    pub fn items(&self) -> usize {
        self.list.iter().map(|task| task.items.len()).sum()
    }

    pub(super) fn matter_tasks(&self) -> &[Task] {
        &self.list[..self.matter.tasks]
    }

    /// The rows that the step uses.
    pub fn rows(&self) -> usize {
        self.shares.last().map_or(0, |share| share.window.end)
    }

    /// The walls that a run's particles meet.
    pub fn walls_for(&self, run: &Run) -> Option<&WallGrid> {
        if run.kind.emitter.collide == Collide::None { None } else { self.walls.as_deref() }
    }

    pub fn is_flat(&self) -> bool {
        self.runs.iter().all(|run| !run.extras.depth)
    }
}

/// What one worker found in its share.
pub(super) struct Output {
    pub pieces: Vec<RunSlice>,
    /// In list order, whatever the vector width.
    pub events: Vec<TriggerEvent>,
    /// Deposits, and the effects that changes of material start. They are kept apart from `events`, because their order
    /// among those would depend on the vector width.
    pub changes: Vec<TriggerEvent>,
    /// Of the particles that have records, in list order.
    pub particle_events: Vec<ParticleEvent>,
    /// The particles of the events past the limits.
    pub refused: u64,
    /// Births that drew no life, or found no room.
    pub unborn: u32,
    /// The owners of the first `departures` deaths that the live counts do not know of yet.
    pub departed: Box<[u32; 1024]>,
    pub departures: usize,
}

impl Output {
    pub fn new(sizing: Sizing) -> Self {
        Self {
            pieces: Vec::with_capacity(MAX_KINDS),
            events: Vec::with_capacity(sizing.part_of(MAX_EVENTS)),
            changes: Vec::with_capacity(sizing.part_of(MAX_CHANGES)),
            particle_events: Vec::with_capacity(if sizing.has_records { sizing.part_of(MAX_EVENTS) } else { 0 }),
            refused: 0,
            unborn: 0,
            departed: Box::new([0; _]),
            departures: 0,
        }
    }

    /// Past the limit, its particles are counted as refused.
    pub fn push_change(&mut self, event: TriggerEvent) {
        if self.changes.len() < MAX_CHANGES {
            self.changes.push(event);
        } else {
            self.refused += u64::from(event.burst_size);
        }
    }

    pub fn reset(&mut self) {
        self.pieces.clear();
        self.events.clear();
        self.changes.clear();
        self.particle_events.clear();
        self.refused = 0;
        self.unborn = 0;
    }
}
