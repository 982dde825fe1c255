//! Explores the interleavings of the real hand-off, waking and claiming, with loom's types in place of std's.
//!
//! loom fails a model in which a cell is read and written without an ordering between the two (a
//! race), or in which every thread is asleep (a lost wake-up). The job's own checks find a mixed
//! frame, and a block that is run twice or never.

#[path = "."]
mod workers {
    #[path = "../src/workers/handoff.rs"]
    mod handoff;
    #[path = "support/loom_job.rs"]
    pub mod job;
    #[path = "../src/workers/meeting.rs"]
    mod meeting;
    #[path = "../src/workers/pool.rs"]
    mod pool;
    #[path = "support/loom_sync.rs"]
    mod sync;
    #[path = "../src/workers/team.rs"]
    mod team;
}

use workers::job::{self, Phase};

fn explore(preemptions: usize, model: fn()) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(preemptions);
    builder.max_branches = 5000;
    builder.check(model);
}

#[test]
fn one_worker_runs_free() {
    explore(2, || job::run_free(&[1, 1, 1]));
}

#[test]
fn several_workers_run_free() {
    explore(1, || job::run_free(&[2, 2]));
    explore(2, || job::run_free(&[2]));
    explore(1, || job::run_free(&[3]));
}

#[test]
fn workers_join_and_leave() {
    explore(1, || job::run_free(&[1, 2, 1]));
}

#[test]
fn lockstep_shows_every_round() {
    explore(1, || job::run_in_lockstep(&[2, 2]));
    explore(2, || job::run_in_lockstep(&[1, 1, 1]));
}

#[test]
fn a_command_wakes_an_idle_pool() {
    explore(1, || job::run_on_command(&[2, 2]));
    explore(2, || job::run_on_command(&[1, 1]));
}

#[test]
fn the_pool_stops_at_any_moment() {
    explore(2, || job::stop_early(&[2, 1]));
    explore(3, || job::stop_early(&[1, 1]));
}

#[test]
fn a_forgotten_frame_is_ended_by_the_next() {
    explore(3, || job::forget_frames(&[1, 1, 1]));
}

#[test]
fn a_panic_in_any_block_frees_the_others_and_its_round_is_never_shown() {
    explore(2, || job::panic_in_share(&[2], 0));
    explore(2, || job::panic_in_share(&[2], 1));
    explore(1, || job::panic_in_share(&[1, 2], 1));
    explore(1, || job::panic_in_share(&[3], 2));
}

#[test]
fn each_block_is_claimed_once_and_sees_the_phase_before() {
    explore(2, || job::run_phases(&[Phase { workers: 2, blocks: 3 }, Phase { workers: 2, blocks: 2 }]));
    explore(1, || job::run_phases(&[Phase { workers: 3, blocks: 4 }]));
}

#[test]
fn a_late_helper_keeps_out_of_a_smaller_phase() {
    explore(1, || job::run_phases(&[Phase { workers: 3, blocks: 3 }, Phase { workers: 2, blocks: 2 }]));
}

#[test]
fn every_sleeping_helper_is_woken_when_its_block_cannot_be_done_without_it() {
    explore(2, || job::meet_in_blocks(2, 2));
    explore(1, || job::meet_in_blocks(3, 1));
    // The fourth is called by a helper.
    explore(0, || job::meet_in_blocks(4, 1));
}
