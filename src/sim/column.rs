//! The parts of a particle's state. Each is a column of 32-bit words, with a row for each particle.

use std::ops::BitOr;

pub(crate) const CACHE_LINE_WORDS: usize = 16;
/// In the owner column: no cap counts this particle.
pub(super) const NO_OWNER: u32 = u32::MAX;

/// In the tint column: white, which changes no colour.
pub(super) const NO_TINT: u32 = u32::MAX;

/// A clock is `life << LIFE_SHIFT | age`, with both in steps.
pub(super) const LIFE_SHIFT: u32 = 16;
pub(super) const AGE_MASK: u32 = 0xffff;
/// The life of a particle that never dies of age. No other life is as long.
pub(super) const FOR_EVER: u32 = 0xffff;

/// A flag above the three 10-bit parts of a heading: the segment's particle goes on from this head.
pub(crate) const IS_OPEN: u32 = 1 << 30;
/// Another such flag: the segment belongs to a fork of a beam.
pub(crate) const IS_FORK: u32 = 1 << 31;
/// A trail has no forks, and uses the same bit to mark an impact. It only shapes the picture, so hashes leave it out.
pub(crate) const IS_CORNER: u32 = IS_FORK;

/// A part of a particle's state. [`Extras`] says which of them a run moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Column {
    /// A particle's position, or a segment's head.
    X,
    Y,
    Z,
    VelocityX,
    VelocityY,
    VelocityZ,
    /// Life in steps in the high half, age in the low.
    Clock,
    /// The key of all the particle's random numbers.
    Identity,
    /// The birthplace or, in an orbit, the velocity of the centre.
    AnchorX,
    AnchorY,
    AnchorZ,
    /// The running emitter whose caps count this particle.
    Owner,
    /// The inherited colour, as four bytes.
    Tint,
    /// The angle that its effect was started with, in turns.
    Angle,
    /// The scale that its effect was started with.
    Scale,
    TargetX,
    TargetY,
    TargetZ,
    /// The velocity that forces act on, where it is not the whole motion and the anchor cannot hold it.
    DriftX,
    DriftY,
    DriftZ,
    /// Which way a ribbon runs at its particle or at a segment's head.
    Heading,
    /// The ribbon's length up to the same point.
    Travelled,
    TailHeading,
    /// The clock of the particle that made a segment.
    ParentClock,
    /// A segment's other end.
    TailX,
    TailY,
    TailZ,
    /// The heading that a stretched sprite had when it last moved. It only shapes the picture, and is no part of a hash.
    Facing,
    /// Of matter, in degrees, with any latent heat.
    Heat,
    /// The bits of a [`Condition`](crate::world::condition::Condition).
    Condition,
    /// The share of its weight that heavier neighbours take off it.
    Lift,
    /// Its number among its emitter's births.
    BirthNumber,
    /// Its place in the fan of launch directions, from 0 to 1.
    Fan,
    /// The start that it comes from. It is no part of a hash.
    Record,
}

impl Column {
    pub const POSITION: [Self; 3] = [Self::X, Self::Y, Self::Z];
    pub const VELOCITY: [Self; 3] = [Self::VelocityX, Self::VelocityY, Self::VelocityZ];
    pub const TAIL: [Self; 3] = [Self::TailX, Self::TailY, Self::TailZ];
    pub const DEPTH: [Self; 2] = [Self::Z, Self::VelocityZ];
    pub const ANCHOR: [Self; 3] = [Self::AnchorX, Self::AnchorY, Self::AnchorZ];
    pub const TARGET: [Self; 3] = [Self::TargetX, Self::TargetY, Self::TargetZ];
    pub const DRIFT: [Self; 3] = [Self::DriftX, Self::DriftY, Self::DriftZ];
    pub const HEAT: [Self; 3] = [Self::Heat, Self::Condition, Self::Lift];
    /// The number of common columns, which come first. The rest take no memory, and have no part in a hash, until some
    /// run uses them.
    pub const COMMON: usize = Self::Tint as usize + 1;
    pub const COUNT: usize = Self::Record as usize + 1;
}

/// How far through its life a particle is, from its word of [`Column::Clock`].
pub(crate) fn progress(clock: u32) -> f32 {
    f32::from(clock as u16) / (clock >> LIFE_SHIFT) as f32
}

/// Which of the optional columns a run carries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Extras {
    /// Z and its velocity. A run without them is flat: both are zero for all its particles.
    pub depth: bool,
    pub anchor: bool,
    pub owner: bool,
    pub tint: bool,
    /// The angle and the scale.
    pub aim: bool,
    pub target: bool,
    pub drift: bool,
    /// What a particle knows of its trail.
    pub trail: bool,
    pub facing: bool,
    /// Only for matter. Without these columns, a particle has its emitter's material, at that material's own
    /// temperature.
    pub heat: bool,
    /// Its birth's number, and its place in the fan.
    pub birth: bool,
    pub record: bool,
}

impl Extras {
    /// Every column that such a run moves.
    pub fn columns(self, is_ribbon: bool) -> impl Iterator<Item = Column> + Clone {
        use Column::*;
        let is_particles = !is_ribbon;
        let groups: [(bool, &'static [Column]); _] = [
            (true, &[X, Y, Clock, Identity]),
            (self.depth, &[Z]),
            (self.tint, &[Tint]),
            (self.aim, &[Scale]),
            (is_particles, &[VelocityX, VelocityY]),
            (is_particles && self.depth, &[VelocityZ]),
            (is_particles && self.aim, &[Angle]),
            (self.anchor, &Column::ANCHOR),
            (self.owner, &[Owner]),
            (self.target, &Column::TARGET),
            (self.drift, &Column::DRIFT),
            (self.trail, &[Heading, Travelled]),
            (self.facing, &[Facing]),
            (self.heat, &Column::HEAT),
            (self.birth, &[BirthNumber, Fan]),
            (self.record, &[Record]),
            (is_ribbon, &[TailX, TailY, Heading, TailHeading, Travelled, ParentClock]),
            (is_ribbon && self.depth, &[TailZ]),
        ];
        groups.into_iter().filter(|(is_moved, _)| *is_moved).flat_map(|(_, columns)| columns).copied()
    }

    /// Whether it moves only the common columns.
    pub fn is_common(self) -> bool {
        !(self.aim || self.target || self.drift || self.trail || self.facing || self.heat || self.birth)
    }
}

impl BitOr for Extras {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            depth: self.depth | other.depth,
            anchor: self.anchor | other.anchor,
            owner: self.owner | other.owner,
            tint: self.tint | other.tint,
            aim: self.aim | other.aim,
            target: self.target | other.target,
            drift: self.drift | other.drift,
            trail: self.trail | other.trail,
            facing: self.facing | other.facing,
            heat: self.heat | other.heat,
            birth: self.birth | other.birth,
            record: self.record | other.record,
        }
    }
}
