//! Explores the interleavings of the real hand-off and barrier, with loom's types in place of std's.
//!
//! loom fails a model in which a cell is read and written without an ordering between the two (a
//! race), or in which every thread is asleep (a lost wake-up). The reader's own checks find a mixed
//! frame.

#![expect(clippy::duplicate_mod, reason = "the hand-off is built once for each model of a timeout")]

/// Instantiates the hand-off. In loom a timed wait either never times out, which shows that nothing
/// depends on the timeout, or always does.
macro_rules! with_timeouts {
    ($name:ident, $times_out:literal) => {
        #[path = "."]
        mod $name {
            #[path = "../src/sim/exchange/barrier.rs"]
            mod barrier;
            #[path = "../src/sim/exchange/handoff.rs"]
            mod handoff;
            #[path = "support/loom_job.rs"]
            pub mod job;
            #[path = "support/loom_sync.rs"]
            mod sync;

            const TIMES_OUT: bool = $times_out;
        }
    };
}

with_timeouts!(patient, false);
with_timeouts!(timed, true);

fn explore(preemptions: usize, model: fn()) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(preemptions);
    builder.max_branches = 5000;
    builder.check(model);
}

/// A lone worker can miss the reader's notify, and relies on the timeout.
#[test]
fn one_worker_runs_free() {
    explore(2, || timed::job::run_free(&[1, 1, 1]));
}

#[test]
fn two_workers_run_free_and_need_no_timeout() {
    explore(1, || patient::job::run_free(&[2, 2, 2]));
    explore(2, || patient::job::run_free(&[2, 2]));
}

#[test]
fn two_workers_survive_timeouts() {
    explore(2, || timed::job::run_free(&[2, 2]));
}

#[test]
fn three_workers_run_free() {
    explore(1, || patient::job::run_free(&[3, 3]));
}

#[test]
fn workers_join_and_leave() {
    explore(1, || timed::job::run_free(&[1, 2, 1, 2]));
}

#[test]
fn lockstep_shows_every_round() {
    explore(1, || patient::job::run_in_lockstep(&[2, 2]));
    explore(2, || timed::job::run_in_lockstep(&[1, 1, 1]));
}

#[test]
fn a_command_wakes_an_idle_pool() {
    explore(1, || patient::job::run_on_command(&[2, 2]));
    explore(2, || timed::job::run_on_command(&[1, 1]));
}

#[test]
fn the_pool_stops_at_any_moment() {
    explore(2, || patient::job::stop_early(&[2, 1, 2]));
    explore(3, || timed::job::stop_early(&[1, 1]));
}

#[test]
fn phases_see_each_other_and_lent_memory_changes_hands() {
    explore(1, || patient::job::draw_in_phases(&[2, 2, 2], 1));
    explore(2, || patient::job::draw_in_phases(&[2], 3));
    explore(1, || timed::job::draw_in_phases(&[1, 2, 1, 2], 1));
    explore(1, || patient::job::draw_in_phases(&[3], 2));
}

#[test]
fn the_pool_stops_while_workers_are_at_a_barrier() {
    explore(2, || patient::job::stop_in_phases(&[2, 2]));
    explore(2, || timed::job::stop_in_phases(&[2]));
}

#[test]
fn a_panic_in_any_phase_frees_the_others_and_its_round_is_never_shown() {
    explore(2, || patient::job::panic_in_phase(&[2], 0));
    explore(2, || patient::job::panic_in_phase(&[2], 1));
    explore(1, || patient::job::panic_in_phase(&[2, 2, 2], 1));
    explore(1, || patient::job::panic_in_phase(&[3], 0));
    explore(1, || timed::job::panic_in_phase(&[1, 2], 2));
}
