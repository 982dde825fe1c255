//! What an effect is: plain data, the rules it must keep, and the tables baked from it.
//!
//! An [`Effect`] is a list of `emitter`s, whose keys `schema` describes. Check it with `rules`, and then make it
//! `baked`, which is the form that workers and shaders read.

pub(crate) mod advice;
pub(crate) mod aim;
pub(crate) mod appearance;
pub(crate) mod baked;
pub(crate) mod builtin;
pub(crate) mod choice;
pub(crate) mod color;
pub(crate) mod emitter;
pub(crate) mod export_table;
pub(crate) mod mask;
pub(crate) mod matter;
pub(crate) mod parts;
pub(crate) mod ribbon;
pub(crate) mod rules;
pub(crate) mod sampled;
pub(crate) mod schema;
pub(crate) mod shards;
pub(crate) mod sprite;
pub(crate) mod track;
pub(crate) mod values;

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
    /// The texture that an import names, where it has used an embedded one or none.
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
    /// Whether the two differ only in what they were read from. Shared images are not looked into.
    #[cfg(feature = "editor")]
    pub(crate) fn plays_as(&self, other: &Self) -> bool {
        (&self.about, &self.emitters, &self.images) == (&other.about, &other.emitters, &other.images)
    }

    /// Whether the two would be written as the same file.
    pub(crate) fn has_keys_of(&self, other: &Self) -> bool {
        (&self.about, &self.emitters, &self.exports) == (&other.about, &other.emitters, &other.exports)
    }

    /// An emitter's flipbook, with the grid that its image brings unless it has one of its own.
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
        let triggers_it = |(other, emitter): (usize, &Emitter)| {
            other != index && emitter.triggers().into_iter().flatten().any(|trigger| trigger.emit.0 == *name)
        };
        index == 0 || !self.emitters.iter().enumerate().any(triggers_it)
    }

    /// The emitters that a click starts.
    pub(crate) fn roots(&self) -> impl Iterator<Item = &Emitter> {
        let starts = |&(index, emitter): &(usize, &Emitter)| !emitter.muted && self.starts_at_once(index);
        self.emitters.iter().enumerate().filter(starts).map(|(_, emitter)| emitter)
    }

    /// For each trigger, its emitter and the one that it starts.
    pub(crate) fn links(&self) -> Vec<(usize, usize)> {
        let links = self.emitters.iter().enumerate().flat_map(|(parent, emitter)| {
            emitter
                .triggers()
                .into_iter()
                .flatten()
                .filter_map(move |trigger| Some((parent, self.position_of(&trigger.emit.0)?)))
        });
        links.collect()
    }

    /// For each emitter, whether it needs a target, or starts one that does.
    pub(crate) fn carriers_of_target(&self) -> Vec<bool> {
        let mut carries: Vec<_> = self.emitters.iter().map(|emitter| emitter.key_needing_target().is_some()).collect();
        let links = if carries.contains(&true) { self.links() } else { Vec::new() };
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

    /// What it takes of a simulation's limit on emitters, where a trail, a beam or a `becomes` counts as one more.
    pub(crate) fn kind_count(&self) -> usize {
        let kinds = |emitter: &Emitter| 1 + usize::from(emitter.has_ribbon()) + usize::from(emitter.becomes.is_some());
        self.emitters.iter().map(kinds).sum()
    }

    pub(crate) fn uses_image(&self, name: &str) -> bool {
        self.emitters.iter().flat_map(Emitter::images).any(|image| image.1 == name)
    }

    /// Whether some chain of triggers comes back to where it began.
    pub(crate) fn has_cycle(&self) -> bool {
        let mut links = self.links();
        // Links that lead to no further one are on no cycle.
        while let Some(end) = links.iter().position(|link| links.iter().all(|next| next.0 != link.1)) {
            links.swap_remove(end);
        }
        !links.is_empty()
    }

    /// The longest that anything which happens can go on mattering, unless triggers form a cycle.
    pub(crate) fn memory_seconds(&self) -> f64 {
        let own = |emitter: &Emitter| {
            let life = if emitter.stays() { matter::SETTLING_SECONDS } else { emitter.life().max };
            let life = life + emitter.trail.as_ref().map_or(0.0, |trail| trail.life);
            // The last term is the step between a trigger and its emitter's start.
            f64::from(emitter.delay.max + emitter.duration.map_or(0.0, |time| time.max) + life + STEP_SECONDS)
        };
        let mut ends: Vec<f64> = self.emitters.iter().map(own).collect();
        let links = self.links();
        for &(parent, child) in links.iter().cycle().take(links.len() * self.emitters.len()) {
            ends[child] = ends[child].max(ends[parent] + own(&self.emitters[child]));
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
