//! Who makes the pixels.

use super::device::Gpu;
use crate::draw::Drawing;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum DrawnBy {
    /// Whichever suits the work and the adapter
    #[default]
    Auto,
    /// The simulation's workers, a band of the picture each
    Workers,
    /// The GPU, from the workers' draw list
    Gpu,
}

impl DrawnBy {
    /// `other`, if this leaves it open.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        if self == Self::Auto { other } else { self }
    }
}

/// Who is to draw sprites, and who points.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Painters {
    pub sprites: DrawnBy,
    pub points: DrawnBy,
}

impl Painters {
    /// What the flags come to.
    pub fn new(drawn_by: DrawnBy, points_on: DrawnBy) -> Self {
        Self { sprites: drawn_by, points: points_on.or(drawn_by) }
    }

    /// A finished picture costs the bus the same whatever the population, so workers draw a scene's points on any adapter.
    #[must_use]
    pub fn for_a_scene(self) -> Self {
        Self { points: self.points.or(DrawnBy::Workers), ..self }
    }

    pub fn of(self, drawing: Drawing) -> DrawnBy {
        if drawing == Drawing::Points { self.points } else { self.sprites }
    }

    /// With nothing left open. A software adapter would take many times as long as the workers, on the same cores.
    #[must_use]
    pub fn on(self, gpu: &Gpu) -> Self {
        let suited = if gpu.is_software() { DrawnBy::Workers } else { DrawnBy::Gpu };
        Self { sprites: self.sprites.or(suited), points: self.points.or(suited) }
    }
}
