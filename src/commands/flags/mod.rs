//! The flags that several commands share. The editor's export has them too, and writes them back as words.
//!
//! Flatten a group into a command's arguments. `parse` reads the values of single flags.

pub(crate) mod parse;

use std::path::PathBuf;

use clap::Args;
use glam::Vec3;

use crate::commands::error::Error;
use crate::effect::aim::Aim;
use crate::format::guard::{Existing, Guard};
use crate::sim::DEFAULT_CAPACITY;
use crate::workers::{Config, default_threads};
use crate::world::playable::Playable;

#[derive(Args, Clone, Debug, Default, PartialEq)]
pub(crate) struct SimulationFlags {
    /// Simulation workers, 1 to 256 [default: usable cores - 1]
    #[arg(short, long, value_name = "N", value_parser = parse::threads, allow_negative_numbers = true)]
    pub threads: Option<usize>,
    /// The most particles alive at once, such as 250k or 4M [default: 1048576]
    #[arg(long, value_name = "N", value_parser = parse::particles)]
    pub max_particles: Option<usize>,
    /// The seed of every random number [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
}

impl SimulationFlags {
    pub fn config(&self) -> Config {
        Config::default()
            .threads(self.threads.unwrap_or_else(default_threads))
            .capacity(self.max_particles.unwrap_or(DEFAULT_CAPACITY))
            .seed(self.seed.unwrap_or(0))
    }
}

#[derive(Args, Clone, Debug, Default, PartialEq)]
pub(crate) struct Aiming {
    /// Start the effect turned anticlockwise by so many degrees [default: 0]
    #[arg(long, value_name = "DEG", value_parser = parse::angle, allow_negative_numbers = true)]
    pub angle: Option<f32>,
    /// Multiply the effect's lengths, speeds and accelerations [default: 1]
    #[arg(long, value_name = "F", value_parser = parse::scale, allow_negative_numbers = true)]
    pub scale: Option<f32>,
    /// What beams strike and particles seek [default: the effect's own]
    #[arg(long, value_name = "X,Y", value_parser = parse::point, allow_hyphen_values = true)]
    pub target: Option<Vec3>,
}

impl Aiming {
    pub fn aim(&self) -> Aim {
        Aim { angle: self.angle.unwrap_or(0.0), scale: self.scale.unwrap_or(1.0), target: self.target }
    }

    pub fn check(&self, playable: &Playable) -> Result<(), Error> {
        if playable.world().is_some() && self.aim() != Aim::default() {
            let message = "--angle, --scale and --target start one effect; in a world, each [[place]] has those keys";
            return Err(Error::Usage(message.into()));
        }
        Ok(())
    }
}

#[derive(Args, Clone, Debug, Default, PartialEq)]
pub(crate) struct Force {
    /// Replace files that are already there, unless they are inputs
    #[arg(long)]
    pub force: bool,
}

impl Force {
    pub fn guard(&self, inputs: Vec<PathBuf>) -> Guard {
        Guard { inputs, existing: self.existing() }
    }

    pub fn existing(&self) -> Existing {
        if self.force { Existing::Replace } else { Existing::Keep }
    }
}
