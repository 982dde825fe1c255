//! Makes a workload out of any effect or world: as it is, or steady, by spawning enough of it.

use glam::UVec2;

use crate::commands::error::Error;
use crate::commands::headless::advance;
use crate::commands::scene::Workload;
use crate::effect::baked::BakeOptions;
use crate::math::steps_in;
use crate::platform::interrupt::Interrupt;
use crate::sim::DEFAULT_CAPACITY;
use crate::workers::{Config, Simulation};
use crate::world::World;
use crate::world::playable::Playable;

/// The step counts that a comparison chooses from when none is given.
pub(super) const ROUND_STEPS: [u64; 9] = [5, 10, 20, 50, 100, 200, 500, 1000, 2000];
const DEFAULT_POPULATION: usize = 1 << 17;
/// How long one copy is watched.
const TRIAL_SECONDS: f64 = 10.0;
/// So many copies fit the table of running emitters, if each copy starts only a few.
const MAX_COPIES: f64 = 4096.0;
const MAX_SPAWNS_PER_STEP: f64 = MAX_COPIES / 16.0;
/// The capacity holds so many times the wanted population, and so many more copies at their peak.
const CAPACITY_FACTOR: f64 = 1.25;
const SPARE_COPIES: f64 = 2.0;

/// The number of particles, segments and bodies after each step, until the workload ends or the trial does.
fn populations(workload: &Workload, interrupt: &Interrupt) -> Result<Vec<f64>, Error> {
    let mut simulation = Simulation::new(workload.config(Config::default()))?;
    let mut alive = Vec::new();
    for _ in 0..steps_in(TRIAL_SECONDS) {
        advance(&mut simulation, 1, interrupt)?;
        let frame = simulation.frame()?;
        let counts = frame.report.counts;
        alive.push((counts.live + counts.segments) as f64 + frame.bodies().len() as f64);
        if frame.report.idle {
            break;
        }
    }
    if alive.iter().all(|&count| count == 0.0) {
        let name = &workload.name;
        return Err(Error::Impossible(format!(
            "{name} shows no particles in {TRIAL_SECONDS} s, so there is nothing to time"
        )));
    }
    Ok(alive)
}

/// One start of an effect or a world, as a window of this `size` would show it; and the most steps that are worth timing.
///
/// An effect that ends is timed from its start, and so is a world with matter or bodies. An endless one is timed once
/// its population has built up.
pub(crate) fn own_workload(
    name: &str,
    playable: &Playable,
    size: UVec2,
    interrupt: &Interrupt,
) -> Result<(Workload, u64), Error> {
    let mut workload = Workload::of_playable(name, playable, BakeOptions::default(), DEFAULT_CAPACITY, [0]);
    workload.stage = size.as_vec2();
    if let Some(world) = playable.world() {
        for point in world.walls.iter().flat_map(|wall| wall.points.iter()) {
            workload.stage = workload.stage.max(2.0 * point.abs());
        }
    }
    if playable.world().is_some_and(World::starts_in_motion) {
        return Ok((workload, u64::MAX));
    }
    let steps = populations(&workload, interrupt)?.len() as u64;
    if playable.is_endless() {
        workload.warm_up = steps.min(steps_in(playable.longest_chain_seconds()));
        return Ok((workload, u64::MAX));
    }
    Ok((workload, steps))
}

/// About `population` particles and segments of an effect or a world, for at least `steps` steps after the warm-up.
pub(crate) fn steady_workload(
    name: &str,
    playable: &Playable,
    population: Option<usize>,
    steps: Option<u64>,
    interrupt: &Interrupt,
) -> Result<Workload, Error> {
    let one = Workload::of_playable(name, playable, BakeOptions::default(), DEFAULT_CAPACITY, [0]);
    let alive = populations(&one, interrupt)?;
    let peak = alive.iter().copied().fold(0.0, f64::max);
    let wanted = population.unwrap_or(DEFAULT_POPULATION) as f64;
    let warm_up = alive.len() as u64;
    if playable.has_matter() || playable.world().is_some_and(World::has_bodies) {
        // Matter and bodies take up space, so further copies would not fit beside the first.
        return Ok(Workload { warm_up, ..one });
    }
    let spawns: Vec<u64> = if playable.is_endless() {
        vec![0; (wanted / peak).round().clamp(1.0, MAX_COPIES) as usize]
    } else {
        // Little's law: the population is the rate of spawns times the particle-steps of one copy.
        let each_step = (wanted / alive.iter().sum::<f64>()).clamp(1.0 / warm_up as f64, MAX_SPAWNS_PER_STEP);
        let last = warm_up + steps.unwrap_or(ROUND_STEPS[ROUND_STEPS.len() - 1]);
        (0u64..).map(|spawn| (spawn as f64 / each_step) as u64).take_while(|&step| step < last).collect()
    };
    let capacity = (CAPACITY_FACTOR * wanted + SPARE_COPIES * peak) as usize;
    Ok(Workload { warm_up, ..Workload::of_playable(name, playable, BakeOptions::default(), capacity, spawns) })
}
