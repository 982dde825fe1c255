//! What an effect is: plain data, the rules it must keep, and the tables baked from it.
//!
//! An [`Effect`] is a list of `emitter`s, whose keys `schema` describes. `rules` checks an effect, and
//! `baked` turns it into the form that workers and shaders read.

// Each module uses only those in the groups above its own.
pub(crate) mod aim;
pub(crate) mod choice;
pub(crate) mod export_table;
pub(crate) mod mask;
mod rules_version;
pub(crate) mod sampled;

pub(crate) mod color;
pub(crate) mod sprite;

pub(crate) mod builtin;
pub(crate) mod matter;
pub(crate) mod values;

pub(crate) mod schema;

pub(crate) mod parts;

pub(crate) mod ribbon;
pub(crate) mod track;

pub(crate) mod emitter;

pub(crate) mod advice;
pub(crate) mod appearance;
pub(crate) mod rules;

pub(crate) mod baked;

use std::collections::BTreeMap;
use std::sync::Arc;

use choice::choice;
use color::Rgba;
use emitter::Emitter;
use export_table::ExportTable;
use glam::Vec3;
use parts::{FAR, Flipbook};
use schema::record;
use sprite::Image;

use crate::math::STEP_SECONDS;

/// An emitter whose fan is wider than this many degrees has no direction.
const WIDEST_JET: f32 = 240.0;
/// An effect has no direction if its strongest jet has less than this share of its momentum.
const LEAST_SHARE_OF_JET: f32 = 0.25;

/// A particle effect: its emitters, its look and the images that they use.
///
/// Get one from [`Effect::load`], [`Effect::from_bytes`], `Effect::preset` or [`Effect::from_toml`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Effect {
    pub(crate) about: About,
    pub(crate) emitters: Vec<Emitter>,
    pub(crate) exports: Vec<ExportTable>,
    /// Decoded image files, under the names that the emitters give them.
    pub(crate) images: BTreeMap<String, Arc<Image>>,
    /// The texture file that an import names but does not use, because it uses an embedded texture or none.
    pub(crate) unused_image: Option<String>,
    pub(crate) warnings: Vec<String>,
    pub(crate) origin: Origin,
}

/// What an effect was read from.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Origin {
    #[default]
    Nothing,
    /// The text of a native file, whose comments and order a save keeps.
    Native(Arc<str>),
    /// Another program's file. Its description says how it was read.
    Import,
}

impl Effect {
    /// Whether the two have the same keys and images, apart from their exports. Shared images are not compared by
    /// pixel.
    #[cfg(feature = "editor")]
    pub(crate) fn plays_as(&self, other: &Self) -> bool {
        (&self.about, &self.emitters, &self.images) == (&other.about, &other.emitters, &other.images)
    }

    /// Whether the two would be written as the same file.
    pub(crate) fn has_keys_of(&self, other: &Self) -> bool {
        (&self.about, &self.emitters, &self.exports) == (&other.about, &other.emitters, &other.exports)
    }

    /// An emitter's flipbook. If the emitter sets no grid, the flipbook takes the grid of its image.
    pub(crate) fn flipbook_of(&self, emitter: &Emitter) -> Flipbook {
        let own = emitter.flipbook.clone().unwrap_or_default();
        match self.images.get(&emitter.sprite.0).and_then(|image| image.grid) {
            Some(grid) if own.columns * own.rows == 1 => {
                Flipbook { columns: grid.columns, rows: grid.rows, frames: own.frames.or(Some(grid.frames)), ..own }
            }
            _ => own,
        }
    }

    /// The name that the effect's file gives it.
    pub fn name(&self) -> &str {
        &self.about.name
    }

    /// What an import had to approximate or leave out, a sentence each.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    pub(crate) fn position_of(&self, emitter: &str) -> Option<usize> {
        self.emitters.iter().position(|candidate| candidate.name == emitter)
    }

    /// Whether a click starts this emitter. The others wait for another emitter's trigger.
    pub(crate) fn starts_at_once(&self, index: usize) -> bool {
        let name = &self.emitters[index].name;
        let is_triggered_by = |(other, emitter): (usize, &Emitter)| {
            other != index && emitter.triggers().into_iter().flatten().any(|trigger| trigger.emit.0 == *name)
        };
        index == 0 || !self.emitters.iter().enumerate().any(is_triggered_by)
    }

    /// The emitters that a click starts.
    pub(crate) fn roots(&self) -> impl Iterator<Item = &Emitter> {
        let starts = |&(index, emitter): &(usize, &Emitter)| !emitter.muted && self.starts_at_once(index);
        self.emitters.iter().enumerate().filter(starts).map(|(_, emitter)| emitter)
    }

    /// The main direction in which a click launches particles, in degrees. The Aim tool turns this direction to follow
    /// its drag. It is 0 if launches have no common direction, and for an effect with a target, which lies along the x
    /// axis.
    pub(crate) fn launch_direction(&self) -> f32 {
        if self.first_needing_target().is_some() {
            return 0.0;
        }
        let mut all_momentum = 0.0;
        let mut jet_momentum = 0.0;
        let mut jet_direction = 0.0;
        for emitter in self.roots() {
            let seconds = emitter.duration.map_or(1.0, |time| time.at(0.5).min(1.0));
            let births = emitter.burst.map_or(0.0, |burst| burst.at(0.5))
                + emitter.rate.map_or(0.0, |rate| rate.at(0.5) * seconds);
            let speed = emitter.speed.at(0.5);
            let momentum = births * speed.abs();
            all_momentum += momentum;
            let is_jet = !emitter.outward && emitter.spread.at(0.5) <= WIDEST_JET;
            if is_jet && momentum > jet_momentum {
                jet_momentum = momentum;
                jet_direction = emitter.direction.at(0.5) + if speed < 0.0 { 180.0 } else { 0.0 };
            }
        }
        if jet_momentum >= all_momentum * LEAST_SHARE_OF_JET { jet_direction } else { 0.0 }
    }

    /// For each trigger, the index of the emitter that has it and the index of the emitter that it starts.
    pub(crate) fn links(&self) -> Vec<(usize, usize)> {
        let mut links = Vec::new();
        for (parent, emitter) in self.emitters.iter().enumerate() {
            for trigger in emitter.triggers().into_iter().flatten() {
                if let Some(child) = self.position_of(&trigger.emit.0) {
                    links.push((parent, child));
                }
            }
        }
        links
    }

    /// For each emitter, whether it needs a target, or starts one that does.
    pub(crate) fn carriers_of_target(&self) -> Vec<bool> {
        let mut carries: Vec<_> = self.emitters.iter().map(|emitter| emitter.key_needing_target().is_some()).collect();
        if !carries.contains(&true) {
            return carries;
        }
        let links = self.links();
        while let Some(&(parent, _)) = links.iter().find(|&&(parent, child)| carries[child] && !carries[parent]) {
            carries[parent] = true;
        }
        carries
    }

    /// The first emitter that needs a target, with the key that does.
    pub(crate) fn first_needing_target(&self) -> Option<(usize, &'static str)> {
        let mut emitters = self.emitters.iter().enumerate().filter(|(_, emitter)| !emitter.muted);
        emitters.find_map(|(index, emitter)| Some((index, emitter.key_needing_target()?)))
    }

    /// Whether it can be started only with a target.
    pub(crate) fn lacks_target(&self) -> bool {
        self.about.target.is_none() && self.first_needing_target().is_some()
    }

    /// How much of a simulation's limit on emitters the effect uses. A trail, a beam or a `becomes` counts as one more.
    pub(crate) fn kind_count(&self) -> usize {
        let kinds = |emitter: &Emitter| 1 + usize::from(emitter.has_ribbon()) + usize::from(emitter.becomes.is_some());
        self.emitters.iter().map(kinds).sum()
    }

    pub(crate) fn uses_image(&self, name: &str) -> bool {
        self.emitters.iter().flat_map(Emitter::images).any(|(_, image)| image == name)
    }

    /// Whether some chain of triggers comes back to where it began.
    pub(crate) fn has_cycle(&self) -> bool {
        let mut links = self.links();
        // A link whose child starts nothing cannot be part of a cycle. Removing all such links leaves only cycles.
        while let Some(end) = links.iter().position(|&(_, child)| links.iter().all(|&(parent, _)| parent != child)) {
            links.swap_remove(end);
        }
        !links.is_empty()
    }

    /// The longest time from an emitter's start to the death of its last descendant, unless triggers form a cycle.
    pub(crate) fn longest_chain_seconds(&self) -> f64 {
        let own_seconds = |emitter: &Emitter| {
            let life = if emitter.stays() { matter::SETTLING_SECONDS } else { emitter.life().max };
            let life = life + emitter.trail.as_ref().map_or(0.0, |trail| trail.life);
            // The last term is the step between a trigger and its emitter's start.
            f64::from(emitter.delay.max + emitter.duration.map_or(0.0, |time| time.max) + life + STEP_SECONDS)
        };
        let mut ends: Vec<f64> = self.emitters.iter().map(own_seconds).collect();
        let links = self.links();
        // Bellman-Ford for the longest path: no chain has more links than there are emitters.
        for _ in 0..self.emitters.len() {
            for &(parent, child) in &links {
                ends[child] = ends[child].max(ends[parent] + own_seconds(&self.emitters[child]));
            }
        }
        ends.into_iter().fold(0.0, f64::max)
    }

    pub(crate) fn has_matter(&self) -> bool {
        self.emitters.iter().any(|emitter| emitter.matter.is_some() && !emitter.muted)
    }

    /// Whether the effect goes on emitting until it is cleared.
    pub(crate) fn is_endless(&self) -> bool {
        self.roots().any(Emitter::is_endless)
    }
}

record! {
    /// The keys at the top of an effect file.
    About {
        /// The name shown in the window. The file's name if left out.
        name: String = String::new(), Look;
        /// One line about the effect.
        description: String = String::new(), Look;
        /// What beams strike and particles seek, from where the effect starts. An aim overrides it.
        target: Option<Vec3> = None, Move, Pixels -FAR..=FAR;
        /// What is drawn over what: all sprites over all ribbons, both in the file's order, or both from far to near.
        order: DrawOrder = DrawOrder::Layers, Look;
        /// Start as if it had run this long.
        warm_up: f32 = 0.0, Emit, Seconds 0.0..=60.0;
        /// How the whole frame is finished while this effect is selected.
        look: Look = Look::default(), Look;
    }
}

record! {
    #[derive(Copy)]
    Look {
        /// How much bright light spreads into its surroundings. 0 switches bloom off.
        bloom: f32 = 0.5, Look, Ratio 0.0..=10.0;
        /// Roll light brighter than the screen off towards white instead of clipping it.
        tone_map: bool = true, Look;
        /// Blend amounts of light, or display values as most 2D engines do.
        space: BlendSpace = BlendSpace::Linear, Look;
        /// The colour behind the particles in the window.
        background: Rgba = Rgba([5, 6, 12, 255]), Look;
    }
}

impl Look {
    /// This look, or this look without bloom and tone mapping.
    pub fn with_glow(self, glow: bool) -> Self {
        if glow { self } else { Self { bloom: 0.0, tone_map: false, ..self } }
    }
}

choice!(BlendSpace { Linear = "linear", Display = "display" });
choice!(DrawOrder { Layers = "layers", File = "file", Depth = "depth" });
