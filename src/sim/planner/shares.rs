//! Cuts a step's list into a share for each worker.

use crate::effect::baked::Role;
use crate::math::lanes::MAX_WIDTH;
use crate::sim::column::CACHE_LINE_WORDS;
use crate::sim::executor::{Cost, Executor};
use crate::sim::matter::Solver;
use crate::sim::plan::{Input, Plan, Run, Share, Task};

/// The step of a particle with no features. This and the costs below are in the units of [`Cost`].
const BALLISTIC_COST: u64 = 8;
/// What each attractor adds to a step.
const ATTRACTOR_COST: u64 = 2;
/// What a birth costs on top of its first step.
const BIRTH_COST: u64 = 16;
/// Keeping a segment for another step.
const SEGMENT_COST: u64 = 7;
/// Making a segment of a beam.
const BEAM_COST: u64 = 200;

/// The rough cost of a particle's step. It decides how many workers there are and where the list is cut, and no result.
fn particle_cost(run: &Run) -> u64 {
    let emitter = &run.kind.emitter;
    if run.is_ribbon {
        return SEGMENT_COST;
    }
    let features = [
        (run.extras.anchor, 3),
        (emitter.noise.is_some(), 6),
        (emitter.orbit.is_some(), 10),
        (emitter.has_pulls(), 2),
        (emitter.vortex.is_some(), 2),
        (emitter.floor.is_some(), 1),
        (emitter.on_path.is_some(), 40),
        (!run.extras.is_common(), 6),
        (run.extras.trail, 10),
        (emitter.seek.is_some(), 16),
        (run.kind.motion.is_some(), 16),
    ];
    let of_features: u64 = features.iter().filter(|(is_used, _)| *is_used).map(|(_, cost)| cost).sum();
    BALLISTIC_COST + ATTRACTOR_COST * emitter.attractors.len() as u64 + of_features
}

fn item_cost(task: &Task, runs: &[Run]) -> u64 {
    let is_birth = matches!(task.input, Input::Births(_));
    let makes_beams = task.parent.is_some() && runs[task.run].kind.role == Role::Beam;
    let each_row = if makes_beams { BEAM_COST } else { 0 };
    let moving = particle_cost(&runs[task.parent.unwrap_or(task.run)]) + if is_birth { BIRTH_COST } else { 0 };
    moving + each_row * task.rows_per_item(runs) as u64
}

/// Where each share ends, in a list that costs `total`, for workers of these `speeds`.
fn share_ends(speeds: &[f32], total: u64) -> impl Iterator<Item = u64> {
    let sum: f64 = speeds.iter().copied().map(f64::from).sum();
    // The last running sum is `sum` exactly, so the last share ends at `total`.
    speeds.iter().scan(0.0, move |so_far, &speed| {
        *so_far += f64::from(speed);
        Some((*so_far / sum * total as f64) as u64)
    })
}

/// Recruits the workers that the step pays for, and cuts the list into shares that should take them equally long.
pub(in crate::sim) fn cut_into_shares(plan: &mut Plan, row_cost: Cost, executor: &mut impl Executor) {
    let runs = &plan.runs;
    let total = plan.list.iter().map(|task| item_cost(task, runs) * task.items.len() as u64).sum();
    executor.recruit(Cost(total + row_cost.times(plan.items()).0).max(Solver::phase_cost(plan.matter)));

    plan.tasks.clear();
    plan.shares.clear();
    let mut uncut = plan.list.iter();
    let mut rest = uncut.next().cloned();
    let mut spent = 0;
    let mut row = 0;
    for end in share_ends(executor.speeds(), total) {
        let first_task = plan.tasks.len();
        let mut rows = 0;
        while spent < end
            && let Some(task) = rest
        {
            let cost = item_cost(&task, runs);
            let taken = task.items.len().min((end - spent).div_ceil(cost) as usize);
            let cut = task.items.start + taken;
            plan.tasks.push(task.part(task.items.start..cut));
            spent += cost * taken as u64;
            rows += taken * task.rows_per_item(runs);
            rest = if cut < task.items.end { Some(task.part(cut..task.items.end)) } else { uncut.next().cloned() };
        }
        let window = row..row + (rows + MAX_WIDTH).next_multiple_of(CACHE_LINE_WORDS);
        row = window.end;
        plan.shares.push(Share { tasks: first_task..plan.tasks.len(), window });
    }
}
