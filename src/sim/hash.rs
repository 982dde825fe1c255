//! The hashes by which two runs are known to be the same.

use std::fmt;
use std::iter::repeat_n;

use super::buffer::ParticleBuffer;
use super::column::{Column, Extras, IS_CORNER};
use crate::effect::baked::Role;

/// 2⁶⁴ over the golden ratio, as in Fibonacci hashing.
const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
/// Brings the high bits of a product, which are the best mixed, down to the low ones.
const ROTATION: u32 = 23;

/// A hash of words in order, the same on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Digest(pub u64);

impl Digest {
    pub const EMPTY: Self = Self(1);

    #[must_use]
    pub fn with(self, words: impl IntoIterator<Item = u32>) -> Self {
        let absorb = |hash: u64, word| (hash.rotate_left(ROTATION) ^ u64::from(word)).wrapping_mul(MULTIPLIER);
        Self(words.into_iter().fold(self.0, absorb))
    }
}

/// What two runs must end on to have been the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Hashes {
    pub state: Digest,
    pub run: Digest,
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl serde::Serialize for Digest {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Digest {
    /// A digest of every live particle's whole state, in list order, and of the bodies' poses.
    pub fn of_particles(buffer: &ParticleBuffer) -> Self {
        let columns = buffer.arena.read();
        // A chain for each column, so that it does not matter where the pieces are cut.
        let mut chains = [Self::EMPTY; Column::COUNT];
        for piece in &buffer.layout.pieces {
            let run = &buffer.layout.runs[piece.run];
            // A flat run's zeros are part of its state.
            let hashed = Extras { depth: true, facing: false, record: false, ..run.extras };
            for column in hashed.columns(run.is_ribbon) {
                let chain = &mut chains[chain_of(column) as usize];
                *chain = if column == Column::TailZ && !run.extras.depth {
                    chain.with(repeat_n(0, piece.len))
                } else {
                    let has_corners =
                        matches!(column, Column::Heading | Column::TailHeading) && run.kind.role != Role::Beam;
                    let bits = if has_corners { !IS_CORNER } else { u32::MAX };
                    chain.with(columns.get(column, piece.row, piece.len).iter().map(|word| word & bits))
                };
            }
        }
        let (common, rare) = chains.split_at(Column::COMMON);
        let used_chains = common.iter().chain(rare.iter().filter(|&&chain| chain != Self::EMPTY));
        let halves = used_chains.flat_map(|chain| [chain.0 as u32, (chain.0 >> 32) as u32]);
        let runs = buffer.live_runs().flat_map(|run| [run.kind.index as u32, run.len]);
        let bodies = buffer.layout.bodies.iter().flat_map(|body| body.pose.to_array().map(f32::to_bits));
        Self::EMPTY.with(halves.chain(runs).chain(bodies))
    }
}

/// A segment has no velocity, and its tail is hashed in the velocity's chains. Saved hashes depend on this.
fn chain_of(column: Column) -> Column {
    match column {
        Column::TailX => Column::VelocityX,
        Column::TailY => Column::VelocityY,
        Column::TailZ => Column::VelocityZ,
        other => other,
    }
}
