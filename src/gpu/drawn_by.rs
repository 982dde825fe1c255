//! Whether the workers or the GPU make the pixels.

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
    /// Returns `other` if this is `Auto`.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        if self == Self::Auto { other } else { self }
    }
}

/// Who draws sprites, and who draws points.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Painters {
    pub sprites: DrawnBy,
    pub points: DrawnBy,
}

impl Painters {
    /// Combines the two command-line flags. The one for points wins, unless it is `Auto`.
    pub fn new(drawn_by: DrawnBy, points_on: DrawnBy) -> Self {
        Self { sprites: drawn_by, points: points_on.or(drawn_by) }
    }

    /// Lets the workers draw points by default, on any adapter. A finished picture takes the same time on the bus,
    /// however many particles it shows.
    #[must_use]
    pub fn for_a_scene(self) -> Self {
        Self { points: self.points.or(DrawnBy::Workers), ..self }
    }

    pub fn of(self, drawing: Drawing) -> DrawnBy {
        if drawing == Drawing::Points { self.points } else { self.sprites }
    }

    /// Replaces `Auto` with the choice that suits the adapter. A software adapter shares the workers' cores, and would
    /// take many times as long as they do.
    #[must_use]
    pub fn on(self, gpu: &Gpu) -> Self {
        let suited = if gpu.is_software() { DrawnBy::Workers } else { DrawnBy::Gpu };
        Self { sprites: self.sprites.or(suited), points: self.points.or(suited) }
    }
}
