mod aiming;
mod bodies;
mod calling_thread;
mod corrections;
mod curves;
mod depth;
mod determinism;
mod edits;
mod emission;
mod heat;
mod matter;
mod matter_edits;
mod meetings;
mod motion;
mod ribbons;
mod shapes;
pub(crate) mod worlds;

use std::sync::Arc;

use glam::Vec3;

use super::Counts;
use crate::effect::Effect;
use crate::effect::baked::{BakeOptions, BakedEffect, RulesVersion};
use crate::testing::{Ledger, effect};
use crate::workers::{Batch, Config, Particle, Simulation};

impl Config {
    pub(crate) fn small() -> Self {
        Self::default().threads(2).capacity(20_000)
    }

    /// `probe` is called with each share's number and the step, before that share is moved.
    pub(crate) fn probed(mut self, probe: impl Fn(usize, u64) + Send + Sync + 'static) -> Self {
        self.hooks.before_share = Some(Arc::new(probe));
        self
    }

    pub(crate) fn counted_by(mut self, ledger: &'static Ledger) -> Self {
        self.hooks.ledger = Some(ledger);
        self
    }
}

impl Simulation {
    /// With `effect` about to start at the origin.
    pub(crate) fn playing(effect: &Effect, config: Config) -> Self {
        Self::playing_by(RulesVersion::Current, effect, config)
    }

    pub(crate) fn playing_by(edition: RulesVersion, effect: &Effect, config: Config) -> Self {
        let mut simulation = Self::new(config).unwrap();
        let id = simulation.add(effect).unwrap();
        if edition != RulesVersion::Current {
            let options = BakeOptions { period: None, edition };
            simulation.load(id, BakedEffect::bake_with(effect.clone().into(), options)).unwrap();
        }
        simulation.spawn(id, [0.0; 3]).unwrap();
        simulation
    }

    pub(crate) fn after(&mut self, steps: u64) -> &mut Self {
        self.advance(steps).unwrap();
        self
    }

    pub(crate) fn counts(&mut self) -> Counts {
        let counts = self.frame().unwrap().report.counts;
        assert_eq!(counts.born, counts.died + counts.live);
        counts
    }

    pub(crate) fn hash(&mut self) -> u64 {
        self.frame().unwrap().state_hash().0
    }

    pub(crate) fn each<T>(&mut self, read: impl Fn(Particle<'_>) -> T) -> Vec<T> {
        self.frame().unwrap().batches().flat_map(Batch::particles).map(read).collect()
    }

    pub(crate) fn places(&mut self) -> Vec<Vec3> {
        self.each(|particle| particle.place())
    }
}

pub(crate) fn everything() -> Effect {
    Effect::from_toml(include_str!("../../../tests/data/everything.toml")).unwrap()
}

fn playing(keys: &str) -> Simulation {
    Simulation::playing(&effect(keys), Config::small())
}
