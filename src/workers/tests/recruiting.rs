//! How many workers a round uses, and what it says about them.

use crate::commands::scene::Scene;
use crate::testing::effect;
use crate::workers::config::WORK_PER_WORKER;
use crate::workers::report::StepTimes;
use crate::workers::{Config, Simulation};

fn as_released(threads: usize) -> Config {
    Config { work_per_worker: WORK_PER_WORKER, ..Config::default().threads(threads) }
}

fn last_step(scene: &str, particles: usize, config: Config) -> StepTimes {
    let workload = Scene::named(scene).unwrap().workload(Some(particles));
    Simulation::new(workload.config(config)).unwrap().after(workload.warm_up).frame().unwrap().report.last_step
}

#[test]
fn the_work_decides_how_many_workers_a_step_uses() {
    let used = |scene, particles, threads| last_step(scene, particles, as_released(threads)).threads_used;
    assert_eq!([used("storm", 1000, 64), used("dam", 500, 64)], [1, 1]);
    assert_eq!([used("storm", 60_000, 8), used("dam", 10_000, 4)], [8, 4]);
    let some = used("dam", 10_000, 64);
    assert!((5..64).contains(&some) && used("dam", 10_000, 200) == some, "{some}");
}

#[test]
fn workers_that_are_not_needed_have_empty_batches() {
    let mut simulation = Simulation::playing(&effect("burst = 100"), as_released(8));
    let lengths: Vec<_> = simulation.after(1).frame().unwrap().batches().map(|batch| batch.len()).collect();
    assert_eq!(lengths, [100, 0, 0, 0, 0, 0, 0, 0]);
}

#[test]
fn a_profile_counts_each_phase_and_a_span_that_is_part_of_the_work() {
    for threads in [1, 3] {
        let config = Config { is_profiled: true, ..as_released(threads) };
        let dam = last_step("dam", 10_000, config.clone());
        // Loading, grouping, three for each sub-step, restoring the list's order, and packing.
        assert_eq!(dam.barriers, 2 + 3 * 8 + 2);
        let profile = dam.profile.unwrap();
        assert!(!profile.span.is_zero() && profile.span < profile.work, "{profile:?}");
        // Sorting the births, and packing.
        assert_eq!(last_step("storm", 1000, config).barriers, 2);
    }
    assert!(last_step("storm", 1000, as_released(1)).profile.is_none());
}
