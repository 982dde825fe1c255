//! The lines of a recording.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::effect::aim::{self, Aim};
use crate::format::error::Problem;

/// The version that this program writes, and the newest that it reads.
pub(super) const FORMAT: u32 = 3;

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    pub sparkbox: String,
    pub format: u32,
    #[serde(default)]
    pub seed: u64,
    #[serde(default)]
    pub capacity: usize,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    /// How many steps came before it.
    pub step: u64,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Event {
    /// Images are numbered in the order in which they appear.
    Image {
        png: String,
    },
    Load {
        effect: u8,
        toml: String,
        images: BTreeMap<String, usize>,
    },
    Spawn {
        effect: u8,
        at: [f32; 3],
        #[serde(flatten)]
        aim: AimKeys,
    },
    Drag {
        to: [f32; 3],
        steps: u32,
    },
    Force {
        at: [f32; 3],
        strength: f32,
        radius: f32,
    },
    Release {},
    Silence {
        effect: u8,
    },
    /// Walls are numbered in the order in which they appear, and each is a world of one wall.
    Wall {
        toml: String,
    },
    Walls {
        numbers: Vec<usize>,
    },
    /// A world of one field, or of none.
    Field {
        id: u32,
        toml: String,
    },
    Place {
        id: u32,
        effect: u8,
        at: [f32; 3],
        every: Option<f32>,
        #[serde(flatten)]
        aim: AimKeys,
    },
    Unplace {
        id: u32,
    },
    /// Replaces all matter.
    Matter {
        runs: Vec<RunKeys>,
        fills: Vec<FillKeys>,
        played: Vec<(u32, u32)>,
        /// Each body's id, with its position, angle, spin and velocity.
        #[serde(default)]
        bodies: Vec<(u32, [f32; 6])>,
    },
    /// With no effect, it erases.
    Brush {
        effect: Option<u8>,
        material: Option<u8>,
        ends: [[f32; 2]; 2],
        radius: f32,
    },
    /// The whole table, the names of the materials that a world has added or changed, and the text of each effect.
    Materials {
        toml: String,
        own: Vec<String>,
        effects: BTreeMap<String, String>,
    },
    /// A world of one body, or of none. With an origin, the world holds fixed walls that are being carried.
    Body {
        id: u32,
        toml: String,
        origin: Option<[f32; 2]>,
    },
    Hold {
        id: u32,
        position: [f32; 2],
        angle: f32,
    },
    Unhold {},
    #[serde(rename = "clear_below")]
    ClearBelow {
        height: Option<f32>,
    },
    /// The run went back to this entry's step, and all that came after that no longer counts.
    Rewind {},
    Clear {},
    Restart {},
    /// The run got this far.
    Mark {},
    End {
        state_hash: String,
        /// From format 2 on.
        #[serde(default)]
        run_hash: Option<String>,
    },
}

#[derive(Serialize, Deserialize)]
pub(super) struct RunKeys {
    pub effect: u8,
    pub emitter: usize,
    pub material: String,
    pub count: usize,
    pub parts: Vec<String>,
    pub data: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct FillKeys {
    pub effect: u8,
    pub material: u8,
    pub temperature: Option<f32>,
    pub points: Vec<[f32; 2]>,
}

/// A key is left out when it has its default value.
#[derive(Serialize, Deserialize)]
pub(super) struct AimKeys {
    #[serde(skip_serializing_if = "Option::is_none")]
    angle: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scale: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<[f32; 3]>,
}

impl From<Aim> for AimKeys {
    fn from(Aim { angle, scale, target }: Aim) -> Self {
        Self {
            angle: (angle != 0.0).then_some(angle),
            scale: (scale != 1.0).then_some(scale),
            target: target.map(Into::into),
        }
    }
}

impl TryFrom<AimKeys> for Aim {
    type Error = Problem;

    fn try_from(AimKeys { angle, scale, target }: AimKeys) -> Result<Self, Problem> {
        let aim = Self { angle: angle.unwrap_or(0.0), scale: scale.unwrap_or(1.0), target: target.map(Into::into) };
        if aim.is_valid() { Ok(aim) } else { Err(Problem::new(aim::limits())) }
    }
}
