//! The lines of a recording.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The version that this program writes, and the newest that it reads.
pub(super) const FORMAT: u32 = 2;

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
    },
    Unplace {
        id: u32,
    },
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
