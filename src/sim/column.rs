//! The parts of a particle's state. Each is a column of 32-bit words, with a row for each particle.

use std::ops::BitOr;

pub(super) const CACHE_LINE_WORDS: usize = 16;
/// In the owner column: no cap counts this particle.
pub(super) const NO_OWNER: u32 = u32::MAX;

/// In a clock: the life of a particle that stays. No other is as long.
pub(super) const FOR_EVER: u32 = 0xffff;

/// A part of a particle's state. [`Extras`] says which of them a run moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Column {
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
}

impl Column {
    pub const POSITION: [Self; 3] = [Self::X, Self::Y, Self::Z];
    pub const VELOCITY: [Self; 3] = [Self::VelocityX, Self::VelocityY, Self::VelocityZ];
    pub const DEPTH: [Self; 2] = [Self::Z, Self::VelocityZ];
    pub const ANCHOR: [Self; 3] = [Self::AnchorX, Self::AnchorY, Self::AnchorZ];
    pub const COUNT: usize = Self::Tint as usize + 1;
}

/// How far through its life a particle is, from its word of [`Column::Clock`].
pub(super) fn progress(clock: u32) -> f32 {
    f32::from(clock as u16) / (clock >> 16) as f32
}

/// Which of the optional columns a run carries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Extras {
    /// Z and its velocity. A run without them is flat: both are zero for all its particles.
    pub depth: bool,
    pub anchor: bool,
    pub owner: bool,
    pub tint: bool,
}

impl Extras {
    /// Every column that such a run moves.
    pub fn columns(self) -> impl Iterator<Item = Column> + Clone {
        let always = [Column::X, Column::Y, Column::VelocityX, Column::VelocityY, Column::Clock, Column::Identity];
        let always = always.into_iter().chain(Column::DEPTH.into_iter().filter(move |_| self.depth));
        let anchor = Column::ANCHOR.into_iter().filter(move |_| self.anchor);
        always.chain(anchor).chain(self.owner.then_some(Column::Owner)).chain(self.tint.then_some(Column::Tint))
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
        }
    }
}

/// A part of what shaders read of a particle. Each is a plane of the draw stream, with the arena's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Plane {
    X,
    Y,
    /// In pixels a step: x in the low half and y in the high, as half floats.
    Velocity,
    Clock,
    Identity,
    /// Only for a run with a tint.
    Tint,
    /// These two only for a run with depth.
    Z,
    VelocityZ,
}

impl Plane {
    pub const COUNT: usize = Self::VelocityZ as usize + 1;

    /// The planes that a run with these columns writes.
    pub fn of(extras: Extras) -> impl Iterator<Item = Self> {
        let always = [Self::X, Self::Y, Self::Velocity, Self::Clock, Self::Identity].into_iter();
        always
            .chain(extras.tint.then_some(Self::Tint))
            .chain([Self::Z, Self::VelocityZ].into_iter().filter(move |_| extras.depth))
    }
}
