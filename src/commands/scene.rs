//! Named, seeded workloads that the window, the benchmark and the tests share.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::effect::Effect;
use crate::effect::aim::Aim;
use crate::effect::baked::{BakeOptions, BakedEffect};
use crate::effect::values::Span;
use crate::format::presets;
use crate::format::recording::Recording;
use crate::sim::EffectId;
use crate::sim::collide::grid::WallGrid;
use crate::sim::command::{Command, ItemId, MatterCopy, MatterEdit, Placement, PromisedMatter, TimedCommand};
use crate::workers::{Config, Script};
use crate::world::body::BodyShape;
use crate::world::playable::Playable;
use crate::world::{MAX_PLACES, Surface, Wall, World};

/// The part of the world that a scene fills, in pixels.
pub(crate) const STAGE: Vec2 = Vec2::new(1280.0, 720.0);

/// The id of a scene's effect. It is the last one, so that it differs from the ids of the effects that the window
/// loads.
const EFFECT: EffectId = EffectId::LAST;

#[derive(Debug, PartialEq, Eq)]
enum Subject {
    Effect(&'static str),
    /// The built-in world that has the scene's name.
    World,
}

/// An ordinary endless effect or a world, with a known steady population.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Scene {
    pub name: &'static str,
    subject: Subject,
    pub population: usize,
    /// Steps until the population is steady.
    warm_up: u64,
    /// The particles that give one core enough to do, so that the cost of showing a frame does not hide the workers.
    per_core: Option<usize>,
}

/// The inside of the closed tank that a scene of matter plays in.
const TANK: Vec2 = Vec2::new(1240.0, 680.0);
/// A closed loop around the square from -1 to 1.
const TANK_CORNERS: [[f32; 2]; 5] = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0]];

/// The limits on how much a scene of matter grows or shrinks with its population.
const LARGEST_SCALE: f32 = 7.5;
const SMALLEST_WORLD_SCALE: f32 = 0.3;
const SMALLEST_TANK_SCALE: f32 = 0.1;

/// With a population for more cores than this, one worker would take seconds for a frame.
const MOST_CORES_FOR_POPULATION: usize = 16;
/// Capacity beyond a scene's population.
const SPARE_CAPACITY: usize = 4096;

pub(crate) const SCENES: &[Scene] = &[
    Scene {
        name: "classic",
        subject: Subject::Effect(include_str!("../../assets/scenes/classic.toml")),
        population: 1 << 17,
        warm_up: 300,
        per_core: None,
    },
    Scene {
        name: "million",
        subject: Subject::Effect(include_str!("../../assets/scenes/million.toml")),
        population: 1 << 20,
        warm_up: 200,
        per_core: Some(1 << 20),
    },
    Scene {
        name: "storm",
        subject: Subject::Effect(include_str!("../../assets/scenes/storm.toml")),
        population: 1 << 18,
        warm_up: 300,
        per_core: Some(1 << 19),
    },
    Scene {
        name: "dam",
        subject: Subject::Effect(include_str!("../../assets/scenes/dam.toml")),
        population: 20_000,
        warm_up: 30,
        per_core: None,
    },
    Scene { name: "volcano", subject: Subject::World, population: 14_000, warm_up: 180, per_core: None },
];

/// `storm` does the most arithmetic for each byte uploaded, so it shows the gain from threads best.
pub(crate) const DEFAULT: &Scene = &SCENES[2];
pub(crate) const DAM: &Scene = &SCENES[3];

impl Scene {
    pub fn named(name: &str) -> Option<&'static Self> {
        SCENES.iter().find(|scene| scene.name.eq_ignore_ascii_case(name))
    }

    /// A population for so many `cores`, if the scene grows with them.
    pub fn population_for(&self, cores: usize) -> Option<usize> {
        Some(self.per_core? * cores.min(MOST_CORES_FOR_POPULATION))
    }

    /// For a world, this is an empty effect with the world's name, description and look.
    pub fn effect(&self) -> Effect {
        match self.subject {
            Subject::Effect(text) => Effect::from_toml(text).expect("the tests read every scene"),
            Subject::World => Effect { about: self.world().about, ..Effect::default() },
        }
    }

    pub fn has_matter(&self) -> bool {
        self.subject == Subject::World || self.effect().has_matter()
    }

    fn world(&self) -> World {
        presets::find_world(self.name).expect("the tests read every scene").world()
    }

    /// Matter takes room, so all lengths grow by `scale`.
    fn scaled_world(&self, population: usize, scale: f32) -> Workload {
        let scale = scale.clamp(SMALLEST_WORLD_SCALE, LARGEST_SCALE);
        let scaled = |points: &[Vec2]| points.iter().map(|&point| point * scale).collect();
        let mut world = self.world();
        for wall in &mut world.walls {
            wall.points = scaled(&wall.points);
        }
        for fill in &mut world.fills {
            fill.points = scaled(&fill.points);
        }
        for place in &mut world.places {
            place.at *= scale;
        }
        // The volcano keeps adding matter.
        let capacity = 2 * population + (1 << 16);
        let workload =
            Workload::of_playable(self.name, &Playable::World(world.into()), BakeOptions::default(), capacity, [0]);
        Workload { warm_up: self.warm_up, stage: STAGE * scale, ..workload }
    }

    /// The scene with its rates and caps scaled to a population. More particles are each dimmer, so the picture stays
    /// as bright as before.
    pub fn workload(&self, population: Option<usize>) -> Workload {
        let population = population.unwrap_or(self.population);
        let factor = population as f32 / self.population as f32;
        if self.subject == Subject::World {
            return self.scaled_world(population, factor.sqrt());
        }
        let mut effect = self.effect();
        if effect.has_matter() {
            return self.in_tank(effect, population, factor.sqrt());
        }
        for emitter in &mut effect.emitters {
            emitter.rate = emitter.rate.map(|rate| Span::fixed(rate.min * factor));
            emitter.max_instances = emitter.max_instances.map(|cap| ((cap as f32 * factor) as u32).max(1));
            emitter.brightness = (emitter.brightness / factor).min(1.0);
        }
        // Births are admitted before a step's deaths make room, and the population varies.
        let capacity = population + population / 32 + SPARE_CAPACITY;
        Workload { warm_up: self.warm_up, ..Workload::of_effect(self.name, effect, capacity, [0]) }
    }

    /// Matter takes room, so all lengths grow by `scale`. Forces shrink as much, which keeps the pressure the same.
    fn in_tank(&self, mut effect: Effect, population: usize, scale: f32) -> Workload {
        let force_divisor = scale.clamp(1.0, LARGEST_SCALE);
        let scale = scale.clamp(SMALLEST_TANK_SCALE, LARGEST_SCALE);
        for emitter in &mut effect.emitters {
            emitter.burst = Some(Span::fixed(population as f32));
            emitter.gravity = Some(emitter.gravity() / force_divisor);
            emitter.extent *= scale;
            emitter.offset *= scale;
            if let Some(noise) = &mut emitter.noise {
                noise.strength /= force_divisor;
                noise.scale *= scale;
                noise.speed /= force_divisor;
            }
        }
        let surface = Surface::default();
        let points = TANK_CORNERS.map(|corner| Vec2::from(corner) * (TANK * scale + surface.thickness) / 2.0).into();
        let grid = WallGrid::bake(vec![Wall::fixed(points, surface)]).map(Arc::new);
        let walls = TimedCommand { step: 0, command: Command::Walls(grid) };
        let workload = Workload::of_effect(self.name, effect, population + SPARE_CAPACITY, [0]);
        let script = [walls].into_iter().chain(workload.script.commands.iter().cloned()).collect();
        Workload { script, warm_up: self.warm_up, stage: STAGE * scale, ..workload }
    }
}

/// A run that is known in advance.
#[derive(Clone, Debug)]
pub(crate) struct Workload {
    pub name: String,
    pub script: Script,
    pub capacity: usize,
    /// Steps to take before the run is typical.
    pub warm_up: u64,
    /// The effect whose look the frames take.
    pub effect: Arc<Effect>,
    /// The part of the world that the frames show.
    pub stage: Vec2,
}

impl Workload {
    /// Spawns an effect at the origin before each of `steps`.
    pub fn of_effect(name: &str, effect: Effect, capacity: usize, steps: impl IntoIterator<Item = u64>) -> Self {
        Self::of_playable(name, &effect.into(), BakeOptions::default(), capacity, steps)
    }

    /// Starts an effect at the origin, or all of a world's placed effects, before each of `steps`.
    pub fn of_playable(
        name: &str,
        playable: &Playable,
        options: BakeOptions,
        capacity: usize,
        steps: impl IntoIterator<Item = u64>,
    ) -> Self {
        let (effect, script) = match playable {
            Playable::Effect(effect) => {
                let load = TimedCommand {
                    step: 0,
                    command: Command::Load(EFFECT, BakedEffect::bake_with(effect.clone(), options)),
                };
                let spawns = steps
                    .into_iter()
                    .map(|step| TimedCommand { step, command: Command::Spawn(EFFECT, Vec3::ZERO, Aim::default()) });
                (effect.clone(), [load].into_iter().chain(spawns).collect())
            }
            Playable::World(world) => (
                Arc::new(Effect { about: world.about.clone(), ..Effect::default() }),
                world_script(world, options, steps),
            ),
        };
        Self { name: name.into(), script, capacity, warm_up: 0, effect, stage: STAGE }
    }

    /// A recorded run, which takes the look of the effect that it spawns most.
    pub fn of_recording(name: &str, recording: &Recording) -> Self {
        let mut loaded = BTreeMap::new();
        let mut spawns = BTreeMap::new();
        for timed in &recording.commands {
            match &timed.command {
                Command::Load(id, baked) => {
                    loaded.insert(id, baked.source.clone());
                }
                Command::Spawn(id, ..) | Command::Place(_, Some(Placement { effect: id, .. })) => {
                    *spawns.entry(id).or_insert(0u64) += 1
                }
                _ => {}
            }
        }
        let most_spawned = spawns.into_iter().max_by_key(|&(_, count)| count);
        let effect = most_spawned.and_then(|(id, _)| loaded.remove(id)).unwrap_or_default();
        let script = Script { commands: recording.commands.as_slice().into(), pause_at: Some(recording.steps) };
        Self { name: name.into(), script, capacity: recording.capacity, warm_up: 0, effect, stage: STAGE }
    }

    pub fn has_matter(&self) -> bool {
        self.script
            .commands
            .iter()
            .any(|timed| matches!(&timed.command, Command::Load(_, baked) if baked.source.has_matter()))
    }

    /// The same workload, with this `aim` for every spawn of its effect.
    pub fn aimed(self, aim: Aim) -> Self {
        let aimed = |timed: &TimedCommand| match timed.command {
            Command::Spawn(EFFECT, at, _) => {
                TimedCommand { step: timed.step, command: Command::Spawn(EFFECT, at, aim) }
            }
            _ => timed.clone(),
        };
        Self { script: Script { commands: self.script.commands.iter().map(aimed).collect(), ..self.script }, ..self }
    }

    pub fn config(&self, base: Config) -> Config {
        Config { script: self.script.clone(), capacity: self.capacity, ..base }
    }
}

/// The commands that build a world, and start its placed effects before each of `steps`. Past the limit on placed
/// effects, further copies are only spawned.
fn world_script(world: &World, options: BakeOptions, steps: impl IntoIterator<Item = u64>) -> Script {
    let mut setup = vec![Command::Walls(WallGrid::bake(world.fixed_walls()).map(Arc::new))];
    if let Some(materials) = &world.materials {
        setup.push(Command::Materials(materials.clone()));
    }
    let bodies = (0..).map(ItemId).zip(&world.walls).filter(|(_, wall)| wall.is_body());
    setup.extend(bodies.map(|(id, wall)| Command::Body(id, Some(BodyShape::of_body(wall)))));

    // Effects are drawn in the order in which they are first named. Saved matter comes first, and so keeps its order.
    let saved = world.matter.iter().map(|block| &block.effect[..]);
    let placed = world.places.iter().map(|place| &place.effect[..]);
    let of_fills = world.unlaid_fills().map(|fill| fill.material.carrier().name());
    let mut names = Vec::new();
    for name in saved.chain(placed).chain(of_fills) {
        if !names.contains(&name) {
            let baked = BakedEffect::bake_with(world.effects[name].clone(), options);
            setup.push(Command::Load(EffectId::numbered(names.len() as u16), baked));
            names.push(name);
        }
    }
    let id_of = |name: &str| EffectId::numbered(names.iter().take_while(|&&other| other != name).count() as u16);
    let placements: Vec<_> = world.places.iter().map(|place| Placement::of(place, id_of(&place.effect))).collect();
    setup.extend((0..).zip(&world.fields).map(|(id, field)| Command::Field(ItemId(id), Some(*field))));

    let mut script: Vec<_> = setup.into_iter().map(|command| TimedCommand { step: 0, command }).collect();
    let mut ids = (0..MAX_PLACES as u32).map(ItemId);
    for step in steps {
        for &placement in &placements {
            let command = match ids.next() {
                Some(id) => Command::Place(id, Some(placement)),
                None => Command::Spawn(placement.effect, placement.at, placement.aim),
            };
            script.push(TimedCommand { step, command });
        }
    }
    let matter = MatterCopy::of_world(world, id_of, (0..).map(ItemId));
    if !matter.is_empty() {
        let command = Command::Matter(MatterEdit::Replace(PromisedMatter::ready(matter)));
        script.insert(script.partition_point(|timed| timed.step == 0), TimedCommand { step: 0, command });
    }
    script.into_iter().collect()
}
