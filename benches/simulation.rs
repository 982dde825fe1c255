//! The kernel and spawning, at each SIMD level, on one worker.

use std::time::{Duration, Instant};

use criterion::{Bencher, Criterion, Throughput};
use sparkbox::internal::{simd_levels, warm_scene};
use sparkbox::{Effect, Simulation};

const PARTICLES: usize = 131_072;

fn steps(bencher: &mut Bencher<'_>, simulation: &mut Simulation) {
    bencher.iter_custom(|steps| {
        let started = Instant::now();
        simulation.advance(steps).unwrap();
        started.elapsed()
    });
}

fn kernel(criterion: &mut Criterion) {
    for scene in ["million", "storm"] {
        let mut group = criterion.benchmark_group(format!("kernel/{scene}"));
        group.throughput(Throughput::Elements(PARTICLES as u64));
        for (level, config) in simd_levels() {
            let mut simulation = None;
            group.bench_function(level, |bencher| {
                steps(bencher, simulation.get_or_insert_with(|| warm_scene(scene, PARTICLES, config.clone())));
            });
        }
    }
}

/// Every particle dies in the step of its birth, so that births are all the work.
fn spawning(criterion: &mut Criterion) {
    let launch = "life = 0.01\nshape = 'cone'\nspread = 360\nspeed = [10, 99]";
    let triggered = |parents: u32, each: u32| {
        format!(
            "rate = {}\nlife = 0.01\non_death = {{ emit = 'b' }}\n[[emitter]]\nname = 'b'\nburst = {each}\n{launch}",
            60 * parents
        )
    };
    let ways = [
        ("rate", format!("rate = {}\n{launch}", 60 * 32_768)),
        ("bursts of 64", triggered(512, 64)),
        ("single triggers", triggered(32_768, 1)),
    ];
    let mut group = criterion.benchmark_group("spawning");
    group.throughput(Throughput::Elements(32_768));
    for (name, keys) in ways {
        let mut simulation = Simulation::new(simd_levels().pop().unwrap().1.capacity(PARTICLES)).unwrap();
        let effect = simulation.add(&Effect::from_toml(&format!("[[emitter]]\n{keys}")).unwrap()).unwrap();
        simulation.spawn(effect, [0.0; 3]).unwrap();
        group.bench_function(name, |bencher| steps(bencher, &mut simulation));
    }
}

fn main() {
    let brief = Criterion::default().warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1));
    let mut criterion = brief.sample_size(20).configure_from_args();
    kernel(&mut criterion);
    spawning(&mut criterion);
    criterion.final_summary();
}
