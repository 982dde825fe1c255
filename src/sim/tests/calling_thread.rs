//! The step with no workers at all: plain memory, and a loop over each phase's blocks.

use crate::commands::scene::Workload;
use crate::effect::baked::BakeOptions;
use crate::format::presets;
use crate::sim::{Arena, Cost, Digest, Executor, Hashes, ParticleBuffer, Planner, SimdLevel, Sizing, Stepper, Words};
use crate::workers::{Config, Simulation};

const CAPACITY: usize = 30_000;
const STEPS: u64 = 150;

/// Runs the blocks last to first, to show that their order does not matter either.
struct Backwards;

impl Executor for Backwards {
    fn recruit(&mut self, _: Cost) {}

    fn speeds(&self) -> &[f32] {
        &[1.0]
    }

    fn run_with<S: Send, B: Send>(
        &mut self,
        scratch: &mut [S],
        blocks: impl Iterator<Item = B>,
        work: impl Fn(&mut S, B) + Sync,
    ) {
        for block in blocks.collect::<Vec<_>>().into_iter().rev() {
            work(&mut scratch[0], block);
        }
    }

    fn run_shares<B: Send, R: Send>(
        &mut self,
        shares: impl Iterator<Item = B>,
        _: usize,
        work: impl Fn(B) -> R + Sync,
        hand_in: impl FnMut(R) + Send,
    ) {
        shares.map(work).for_each(hand_in);
    }
}

fn plain_words(count: usize) -> Option<Words> {
    Some(Box::new(vec![0; count]))
}

fn hashes_on_this_thread(workload: &Workload) -> Hashes {
    let buffer = || ParticleBuffer::new(Arena::new(Sizing::whole(CAPACITY).rows(), plain_words).unwrap());
    let (mut present, mut next) = (buffer(), buffer());
    let mut planner = Planner::new(Sizing::whole(CAPACITY), 0);
    planner.set_materials(&crate::format::materials::built_in());
    let mut stepper = Stepper::new(Sizing::whole(CAPACITY), SimdLevel::best(), plain_words);
    for step in 0..STEPS {
        for timed in workload.script.commands.iter().filter(|timed| timed.step == step) {
            stepper.apply(&timed.command, &mut planner, present.arena.read());
        }
        stepper.step(&mut planner, true, present.arena.read(), &mut next, Cost(0), &mut Backwards);
        std::mem::swap(&mut present, &mut next);
    }
    assert!(planner.counts.born > 0, "{}", workload.name);
    Hashes { state: Digest::of_particles(&present), run: planner.run_hash }
}

#[test]
fn every_preset_and_world_has_the_pools_hashes() {
    for (name, playable) in presets::playables() {
        let workload = Workload::of_playable(name, &playable, BakeOptions::default(), CAPACITY, [0, 140]);
        let mut pool = Simulation::new(workload.config(Config::default().threads(3))).unwrap();
        assert_eq!(hashes_on_this_thread(&workload), pool.after(STEPS).frame().unwrap().hashes(), "{name}");
    }
}
