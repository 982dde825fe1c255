//! The effects that the strip offers.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec3;

use crate::effect::Effect;
use crate::effect::aim::DEFAULT_TARGET;
use crate::effect::baked::BakedEffect;
use crate::effect::matter::Matter;
use crate::format::{Source, presets};
use crate::math::transform::transformed;
use crate::sim::command::Placement;
use crate::sim::{EffectId, MAX_EFFECTS};
use crate::workers::{SimError, Simulation};

pub(crate) struct LibraryEntry {
    pub source: Source,
    pub effect: Arc<Effect>,
}

pub(crate) struct Library {
    entries: Vec<LibraryEntry>,
    selected: usize,
}

impl Library {
    /// The files among `named`, then the presets. The first named effect is selected.
    pub fn new(named: &[(Source, Arc<Effect>)]) -> Self {
        let files = named.iter().filter(|(source, _)| matches!(source, Source::File(_))).cloned();
        let mut library = Self { entries: Vec::new(), selected: 0 };
        let built_in = presets::ALL.iter().map(|preset| (Source::Preset(preset), preset.effect().into()));
        for (source, effect) in files.chain(built_in) {
            if library.find(&source).is_none() {
                library.entries.push(LibraryEntry { source, effect });
            }
        }
        library.selected = named.first().and_then(|first| library.find(&first.0)).unwrap_or(0);
        library
    }

    /// Gives every effect to a simulation.
    pub fn install(&self, simulation: &mut Simulation) -> Result<(), SimError> {
        self.install_changes(&[], simulation)
    }

    /// Gives a simulation that already has the `known` effects only those that have changed or are new.
    pub fn install_changes(&self, known: &[Arc<Effect>], simulation: &mut Simulation) -> Result<(), SimError> {
        for (index, entry) in self.entries.iter().enumerate() {
            let is_known = known.get(index).is_some_and(|known| Arc::ptr_eq(known, &entry.effect));
            if !is_known {
                simulation.load(id_of(index)?, BakedEffect::bake(entry.effect.clone()))?;
            }
        }
        Ok(())
    }

    /// Adds an effect, or replaces the one from the same source. Returns its index.
    pub fn put(&mut self, source: Source, effect: Arc<Effect>, simulation: &mut Simulation) -> Result<usize, SimError> {
        let index = self.find(&source).unwrap_or(self.entries.len());
        simulation.load(id_of(index)?, BakedEffect::bake(effect.clone()))?;
        match self.entries.get_mut(index) {
            Some(entry) => entry.effect = effect,
            None => self.entries.push(LibraryEntry { source, effect }),
        }
        Ok(index)
    }

    pub fn find(&self, source: &Source) -> Option<usize> {
        let real = |path: &Path| path.canonicalize().ok();
        self.entries.iter().position(|entry| match (&entry.source, source) {
            (Source::File(a), Source::File(b)) => a == b || real(a).is_some_and(|a| Some(a) == real(b)),
            (a, b) => a == b,
        })
    }

    /// The preset that pours a material.
    pub fn preset_of(&self, material: Matter) -> EffectId {
        let is_the_preset =
            |entry: &LibraryEntry| matches!(entry.source, Source::Preset(preset) if preset.name == material.name());
        EffectId::numbered(self.entries.iter().position(is_the_preset).expect("every preset has an entry") as u16)
    }

    pub fn has_matter(&self, effect: EffectId) -> bool {
        self.entries.get(effect.index()).is_some_and(|entry| entry.effect.has_matter())
    }

    pub fn entries(&self) -> &[LibraryEntry] {
        &self.entries
    }

    /// An effect's label in the strip: its name or, if another effect has the same name, its file's name.
    pub fn label(&self, index: usize) -> &str {
        let entry = &self.entries[index];
        let name = entry.effect.name();
        let is_shared = || self.entries.iter().filter(|other| other.effect.name() == name).count() > 1;
        match entry.source.file_name() {
            Some(file_name) if is_shared() => file_name,
            _ => name,
        }
    }

    /// The indices of the effects that the strip may show: the files, the first presets, and the selected effect.
    pub fn in_strip(&self) -> impl Iterator<Item = usize> {
        (0..self.entries.len()).filter(|&index| match self.entries[index].source {
            Source::Preset(preset) => index == self.selected || presets::ALL[..presets::IN_STRIP].contains(preset),
            Source::File(_) => true,
        })
    }

    /// Whether a narrow strip can do without an effect, since the picker has it too.
    pub fn is_spare(&self, index: usize) -> bool {
        index != self.selected && matches!(self.entries[index].source, Source::Preset(_))
    }

    /// The point that a placed effect's beams strike and its particles seek, if it has any.
    pub fn target_of(&self, Placement { effect, at, aim, .. }: &Placement) -> Option<Vec3> {
        let effect = &self.entries.get(effect.index())?.effect;
        effect.first_needing_target()?;
        let own = || at + transformed(effect.about.target.unwrap_or(DEFAULT_TARGET), aim.turns(), aim.scale);
        Some(aim.target.unwrap_or_else(own))
    }

    /// The way that a placed effect points before it is turned, in degrees.
    pub fn launch_direction_of(&self, placement: &Placement) -> f32 {
        self.entries.get(placement.effect.index()).map_or(0.0, |entry| entry.effect.launch_direction())
    }

    pub fn selected(&self) -> usize {
        self.selected
    }

    /// An index past the end selects nothing new.
    pub fn select(&mut self, index: usize) {
        if index < self.entries.len() {
            self.selected = index;
        }
    }

    /// The entry so many places from the selected one, going round at the ends.
    pub fn beside_selected(&self, places: isize) -> usize {
        (self.selected as isize + places).rem_euclid(self.entries.len() as isize) as usize
    }

    /// Every file that an effect was read from.
    pub fn files(&self) -> Vec<PathBuf> {
        self.entries.iter().flat_map(|entry| entry.source.files(&entry.effect)).collect()
    }

    pub fn current(&self) -> &LibraryEntry {
        &self.entries[self.selected]
    }

    pub fn current_id(&self) -> EffectId {
        EffectId::numbered(self.selected as u16)
    }
}

/// The last id is reserved for a benchmark scene's effect.
fn id_of(index: usize) -> Result<EffectId, SimError> {
    if index + 1 < MAX_EFFECTS { Ok(EffectId::numbered(index as u16)) } else { Err(SimError::TooManyEffects) }
}
