//! Makes a steady workload out of any effect, by spawning enough of it.

use crate::commands::error::Error;
use crate::commands::headless::advance;
use crate::commands::scene::Workload;
use crate::effect::baked::BakeOptions;
use crate::math::steps_in;
use crate::platform::interrupt::Interrupt;
use crate::sim::DEFAULT_CAPACITY;
use crate::workers::{Config, Simulation};
use crate::world::playable::Playable;

/// The step counts that a comparison chooses from when none is given.
pub(super) const ROUND_STEPS: [u64; 9] = [5, 10, 20, 50, 100, 200, 500, 1000, 2000];
const DEFAULT_POPULATION: usize = 1 << 17;
/// How long one copy is watched.
const TRIAL_SECONDS: f64 = 10.0;
/// Within the table of running emitters, for an effect that starts a few.
const MAX_COPIES: f64 = 4096.0;

/// About `population` particles and segments of an effect or a world, for at least `steps` steps after the warm-up.
pub(crate) fn steady_workload(
    name: &str,
    playable: &Playable,
    population: Option<usize>,
    steps: Option<u64>,
    interrupt: &Interrupt,
) -> Result<Workload, Error> {
    let one = Workload::of_playable(name, playable, BakeOptions::default(), DEFAULT_CAPACITY, [0]);
    let mut simulation = Simulation::new(one.config(Config::default()))?;
    let mut alive = Vec::new();
    while alive.len() < steps_in(TRIAL_SECONDS) as usize && (alive.is_empty() || !simulation.frame()?.report.idle) {
        advance(&mut simulation, 1, interrupt)?;
        let counts = simulation.frame()?.report.counts;
        alive.push((counts.live + counts.segments) as f64);
    }
    let peak = alive.iter().copied().fold(0.0, f64::max);
    if peak == 0.0 {
        return Err(Error::Impossible(format!(
            "{name} shows no particles in {TRIAL_SECONDS} s, so there is nothing to time"
        )));
    }

    let (wanted, warm_up) = (population.unwrap_or(DEFAULT_POPULATION) as f64, alive.len() as u64);
    let spawns: Vec<u64> = if playable.has_matter() {
        // Copies would find no room.
        return Ok(Workload { warm_up, ..one });
    } else if playable.is_endless() {
        vec![0; (wanted / peak).round().clamp(1.0, MAX_COPIES) as usize]
    } else {
        let each_step = (wanted / alive.iter().sum::<f64>()).clamp(1.0 / warm_up as f64, MAX_COPIES / 16.0);
        let last = warm_up + steps.unwrap_or(ROUND_STEPS[ROUND_STEPS.len() - 1]);
        (0u64..).map(|spawn| (spawn as f64 / each_step) as u64).take_while(|&step| step < last).collect()
    };
    let capacity = (1.25 * wanted + 2.0 * peak) as usize;
    Ok(Workload { warm_up, ..Workload::of_playable(name, playable, BakeOptions::default(), capacity, spawns) })
}
