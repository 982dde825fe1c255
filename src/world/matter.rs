//! The matter that a world starts with: particles that were saved, and polygons that are filled by hand.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec2;

use super::polygon;
use crate::effect::matter::{MaterialId, TEMPERATURES};
use crate::effect::schema::record;

pub(crate) const MAX_FILLS: usize = 1024;
/// In one fill.
pub(crate) const MAX_FILL_POINTS: usize = 1024;
/// In all fills together.
pub(crate) const MAX_ALL_FILL_POINTS: usize = 16_384;

/// The limits on the absolute values of a particle's heat and lift.
pub(crate) const MAX_HEAT: f32 = 20_000.0;
pub(crate) const MAX_LIFT: f32 = 4.0;

/// A polygon of matter at rest.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fill {
    pub points: Arc<[Vec2]>,
    pub filling: Filling,
    /// The material that `filling` names.
    pub material: MaterialId,
}

record! {
    /// A fill's keys, apart from its points.
    Filling {
        /// What it is filled with.
        material: String = String::new(), Emit;
        /// The material's own if left out.
        temperature: Option<f32> = None, Emit, Celsius TEMPERATURES;
        /// Its matter is among that which was saved, and is not laid again.
        laid: bool = false, Emit;
    }
}

impl Fill {
    pub fn area(&self) -> f32 {
        polygon::signed_area(&self.points).abs()
    }
}

/// The saved particles of one emitter.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MatterBlock {
    /// A key of the world's effects.
    pub effect: String,
    /// The emitter's index in that effect.
    pub emitter: usize,
    pub rows: Arc<MatterRows>,
}

/// A group of columns that only some matter has, beside its position, velocity, clock and identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Birthplace,
    Tint,
    /// An angle and a scale.
    Aim,
    Target,
    /// Its heat, its condition and its lift.
    Heat,
}

impl Part {
    pub const ALL: [Self; 5] = [Self::Birthplace, Self::Tint, Self::Aim, Self::Target, Self::Heat];

    pub fn name(self) -> &'static str {
        match self {
            Self::Birthplace => "birthplace",
            Self::Tint => "tint",
            Self::Aim => "aim",
            Self::Target => "target",
            Self::Heat => "heat",
        }
    }

    fn columns(self) -> usize {
        match self {
            Self::Birthplace | Self::Target | Self::Heat => 3,
            Self::Tint => 1,
            Self::Aim => 2,
        }
    }
}

/// A bit set of [`Part`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Parts(pub u32);

impl Parts {
    pub fn has(self, part: Part) -> bool {
        self.0 >> part as u32 & 1 == 1
    }

    pub fn iter(self) -> impl Iterator<Item = Part> + Clone {
        Part::ALL.into_iter().filter(move |&part| self.has(part))
    }

    /// The number of columns in rows that have these parts.
    pub fn columns(self) -> usize {
        MatterRows::BASE_COLUMNS + self.iter().map(Part::columns).sum::<usize>()
    }
}

impl FromIterator<Part> for Parts {
    fn from_iter<I: IntoIterator<Item = Part>>(parts: I) -> Self {
        Self(parts.into_iter().fold(0, |bits, part| bits | 1 << part as u32))
    }
}

/// An exact copy of some particles, stored column after column: x, y, the velocity's x and y, the clock, the identity,
/// and then the columns of the parts, in order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MatterRows {
    pub parts: Parts,
    pub words: Vec<u32>,
}

impl MatterRows {
    pub const POSITION_COLUMNS: Range<usize> = 0..2;
    pub const VELOCITY_COLUMNS: Range<usize> = 2..4;
    pub const CLOCK_COLUMN: usize = 4;
    /// The number of columns that all matter has.
    const BASE_COLUMNS: usize = 6;

    pub fn count(&self) -> usize {
        self.words.len() / self.parts.columns()
    }

    pub fn column(&self, index: usize) -> &[u32] {
        &self.words[index * self.count()..][..self.count()]
    }

    pub fn reals(&self, index: usize) -> &[f32] {
        bytemuck::cast_slice(self.column(index))
    }

    /// The column of conditions. It is empty if the particles have no heat.
    pub fn conditions(&self) -> &[u32] {
        &self.words[self.condition_words()]
    }

    pub fn conditions_mut(&mut self) -> &mut [u32] {
        let words = self.condition_words();
        &mut self.words[words]
    }

    fn condition_words(&self) -> Range<usize> {
        match self.columns_of(Part::Heat).nth(1) {
            Some(column) => column * self.count()..(column + 1) * self.count(),
            None => 0..0,
        }
    }

    pub fn positions(&self) -> impl Iterator<Item = Vec2> {
        self.reals(0).iter().zip(self.reals(1)).map(|(&x, &y)| Vec2::new(x, y))
    }

    /// The indices of a part's columns. The range is empty if the rows lack that part.
    pub fn columns_of(&self, part: Part) -> Range<usize> {
        let earlier: Parts = self.parts.iter().take_while(|&other| other != part).collect();
        let first = earlier.columns();
        let count = if self.parts.has(part) { part.columns() } else { 0 };
        first..first + count
    }
}
