//! What a command is given to play.

use std::sync::Arc;

use glam::Vec3;

use super::World;
use crate::effect::advice::{advice, too_far};
use crate::effect::aim::Aim;
use crate::effect::{About, Effect};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Playable {
    Effect(Arc<Effect>),
    World(Arc<World>),
}

impl Playable {
    pub fn about(&self) -> &About {
        match self {
            Self::Effect(effect) => &effect.about,
            Self::World(world) => &world.about,
        }
    }

    pub fn about_mut(&mut self) -> &mut About {
        match self {
            Self::Effect(effect) => &mut Arc::make_mut(effect).about,
            Self::World(world) => &mut Arc::make_mut(world).about,
        }
    }

    pub fn world(&self) -> Option<&World> {
        if let Self::World(world) = self { Some(world) } else { None }
    }

    /// All effects, each with the prefix for messages about it.
    fn effects(&self) -> Vec<(String, &Effect)> {
        match self {
            Self::Effect(effect) => vec![(String::new(), effect)],
            Self::World(world) => world.effects.iter().map(|(name, effect)| (format!("{name}: "), &**effect)).collect(),
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for (prefix, effect) in self.effects() {
            warnings.extend(effect.warnings.iter().map(|note| format!("{prefix}{note}")));
        }
        if let Some(world) = self.world() {
            warnings.extend_from_slice(&world.warnings);
        }
        warnings
    }

    /// A sentence for each likely mistake. `aim` applies only to an effect, since each place in a world has its own.
    pub fn advice(&self, aim: Aim) -> Vec<String> {
        match self {
            Self::Effect(effect) => {
                advice(effect, aim.scale).into_iter().chain(too_far(effect, Vec3::ZERO, aim)).collect()
            }
            Self::World(world) => super::advice::advice(world),
        }
    }

    /// Whether some effect is started again and again.
    pub fn repeats(&self) -> bool {
        self.world().is_some_and(|world| world.places.iter().any(|place| place.every.is_some()))
    }

    pub fn is_endless(&self) -> bool {
        match self {
            Self::Effect(effect) => effect.is_endless(),
            Self::World(world) => {
                self.repeats() || world.places.iter().any(|place| world.effects[&place.effect].is_endless())
            }
        }
    }

    pub fn has_matter(&self) -> bool {
        self.effects().iter().any(|(_, effect)| effect.has_matter())
    }

    pub fn has_sharp_sprites(&self) -> bool {
        self.effects().iter().flat_map(|(_, effect)| &effect.emitters).any(|emitter| emitter.pixel.is_some())
    }

    pub fn has_cycle(&self) -> bool {
        self.effects().iter().any(|(_, effect)| effect.has_cycle())
    }

    pub fn longest_chain_seconds(&self) -> f64 {
        self.effects().iter().map(|(_, effect)| effect.longest_chain_seconds()).fold(0.0, f64::max)
    }
}

impl From<Effect> for Playable {
    fn from(effect: Effect) -> Self {
        Self::Effect(Arc::new(effect))
    }
}
