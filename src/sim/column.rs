//! The parts of a particle's state. Each is a column of 32-bit words, with a row for each particle.

use std::ops::BitOr;

pub(super) const CACHE_LINE_WORDS: usize = 16;
/// In the owner column: no cap counts this particle.
pub(super) const NO_OWNER: u32 = u32::MAX;

/// A part of a particle's state. Every run moves the first eight; see [`Extras`] for the rest.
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
    pub anchor: bool,
    pub owner: bool,
    pub tint: bool,
}

impl Extras {
    /// Every column that such a run moves.
    pub fn columns(self) -> impl Iterator<Item = Column> + Clone {
        let always = Column::POSITION.into_iter().chain(Column::VELOCITY).chain([Column::Clock, Column::Identity]);
        let anchor = Column::ANCHOR.into_iter().filter(move |_| self.anchor);
        always.chain(anchor).chain(self.owner.then_some(Column::Owner)).chain(self.tint.then_some(Column::Tint))
    }
}

impl BitOr for Extras {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { anchor: self.anchor | other.anchor, owner: self.owner | other.owner, tint: self.tint | other.tint }
    }
}
