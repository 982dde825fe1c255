//! The effects that the strip offers.

use std::path::Path;
use std::sync::Arc;

use crate::effect::baked::BakedEffect;
use crate::effect::{Effect, Origin};
use crate::error::Error;
use crate::format::{Source, YAxis, presets};
use crate::hud::notice::Notice;
use crate::sim::{EffectId, MAX_EFFECTS, SimError, Simulation};

pub(super) struct Entry {
    pub source: Source,
    pub effect: Arc<Effect>,
}

impl Entry {
    /// Says that the effect has been loaded and, of an import, how it was read.
    pub fn introduce(&self, notice: &mut Notice) {
        let Self { source, effect } = self;
        log::info!("loaded {source}");
        effect.warnings.iter().for_each(|warning| log::warn!("{source}: {warning}"));
        let how = if effect.origin == Origin::Import { &effect.about.description[..] } else { "" };
        notice.tell(format_args!("Loaded {source}\n{how}\n{}", effect.warnings.join("\n")));
    }
}

pub(super) struct Library {
    entries: Vec<Entry>,
    selected: usize,
}

impl Library {
    /// The files among `named`, then the presets. The first named effect is selected.
    pub fn load(named: &[Source], y_axis: Option<YAxis>) -> Result<Self, Error> {
        let files = named.iter().filter(|source| matches!(source, Source::File(_))).cloned();
        let mut library = Self { entries: Vec::new(), selected: 0 };
        for source in files.chain(presets::ALL.iter().map(Source::Preset)) {
            if library.find(&source).is_none() {
                library.entries.push(Entry { effect: Arc::new(source.load(y_axis)?), source });
            }
        }
        library.selected = named.first().and_then(|first| library.find(first)).unwrap_or(0);
        Ok(library)
    }

    /// Gives every effect to a simulation.
    pub fn install(&self, simulation: &mut Simulation) -> Result<(), SimError> {
        let mut entries = self.entries.iter().enumerate();
        entries.try_for_each(|(index, entry)| simulation.load(id_of(index)?, BakedEffect::bake(entry.effect.clone())))
    }

    /// Adds an effect, or replaces the one from the same source. Returns its place.
    pub fn put(&mut self, source: Source, effect: Arc<Effect>, simulation: &mut Simulation) -> Result<usize, SimError> {
        let index = self.find(&source).unwrap_or(self.entries.len());
        simulation.load(id_of(index)?, BakedEffect::bake(effect.clone()))?;
        match self.entries.get_mut(index) {
            Some(entry) => entry.effect = effect,
            None => self.entries.push(Entry { source, effect }),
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

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// What the strip calls each effect: its name or, where another has that name too, its file's.
    pub fn labels(&self) -> impl Iterator<Item = &str> + Clone {
        self.entries.iter().map(|entry| {
            let name = entry.effect.name();
            let is_shared = || self.entries.iter().filter(|other| other.effect.name() == name).count() > 1;
            entry.source.file_name().filter(|_| is_shared()).unwrap_or(name)
        })
    }

    pub fn selected(&self) -> usize {
        self.selected
    }

    pub fn select(&mut self, index: usize) {
        if index < self.entries.len() {
            self.selected = index;
        }
    }

    pub fn current(&self) -> &Entry {
        &self.entries[self.selected]
    }

    pub fn current_id(&self) -> EffectId {
        EffectId(self.selected as u8)
    }
}

/// The last id is a scene's.
fn id_of(index: usize) -> Result<EffectId, SimError> {
    if index + 1 < MAX_EFFECTS { Ok(EffectId(index as u8)) } else { Err(SimError::TooManyEffects) }
}
