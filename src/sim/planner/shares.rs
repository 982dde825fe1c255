//! Cuts a round's list into a share for each worker.

use super::balance::Balance;
use crate::effect::baked::Role;
use crate::math::lanes::MAX_WIDTH;
use crate::sim::column::CACHE_LINE_WORDS;
use crate::sim::plan::{Input, MatterWork, Plan, Run, Share, Task};

/// What a birth costs on top of its first step, in the units of [`Run::cost`].
const BIRTH_COST: u64 = 16;
/// In the same units: keeping a segment for another step, and making one of a beam.
const SEGMENT_COST: u64 = 7;
const BEAM_COST: u64 = 200;

impl Run {
    /// The rough cost of a particle's step; a ballistic one is 8. It only balances the shares.
    fn cost(&self) -> u64 {
        let emitter = &self.kind.emitter;
        if self.extras.segment {
            return SEGMENT_COST;
        }
        let features = [
            (self.extras.anchor, 3),
            (emitter.noise.is_some(), 6),
            (emitter.orbit.is_some(), 10),
            (emitter.has_pulls(), 2),
            (emitter.vortex.is_some(), 2),
            (emitter.floor.is_some(), 1),
            (emitter.on_path.is_some(), 40),
            (!self.extras.is_common(), 6),
            (self.extras.trail, 10),
            (emitter.seek.is_some(), 16),
            (self.kind.motion.is_some(), 16),
        ];
        8 + 2 * emitter.attractors.len() as u64 + features.iter().filter(|used| used.0).map(|used| used.1).sum::<u64>()
    }
}

/// For the active side and then the passive one, the row below which the depth columns may not be zero.
#[derive(Clone, Copy, Default)]
pub(super) struct StaleDepth([usize; 2]);

impl StaleDepth {
    /// Tells a plan that has been cut what to clear, and moves on to the next round.
    pub fn assign(&mut self, plan: &mut Plan) {
        let [active, passive] = self.0;
        if plan.is_flat() {
            // With no depth left, one round clears all of it and the next ones have nothing to do.
            plan.stale_depth = active;
            plan.shares.last_mut().into_iter().for_each(|last| last.window.end = last.window.end.max(active));
            self.0 = [passive, 0];
        } else {
            plan.stale_depth = active.max(plan.rows());
            self.0 = [passive, plan.stale_depth];
        }
    }
}

impl Plan {
    /// Cuts the list into shares that should take equally long.
    pub(super) fn cut(&mut self, balance: &Balance) {
        let runs = &self.runs;
        let cost_of = |task: &Task| {
            let birth = if matches!(task.input, Input::Births(_)) { BIRTH_COST } else { 0 };
            let beams = task.parent.filter(|_| runs[task.run].kind.role == Role::Beam).map_or(0, |_| BEAM_COST);
            runs[task.parent.unwrap_or(task.run)].cost() + birth + beams * task.rows_per_item(runs) as u64
        };
        let total: u64 = self.list.iter().map(|task| cost_of(task) * task.items.len() as u64).sum();
        self.tasks.clear();
        self.shares.clear();
        let (mut next, mut spent, mut row) = (0, 0, 0);
        for goal in balance.goals(total) {
            let (first_task, mut rows) = (self.tasks.len(), 0);
            while spent < goal {
                let rest = &mut self.list[next];
                let cost = cost_of(rest);
                let taken = rest.items.len().min((goal - spent).div_ceil(cost) as usize);
                self.tasks.push(Task { items: rest.items.start..rest.items.start + taken, ..rest.clone() });
                rest.items.start += taken;
                next += usize::from(rest.items.is_empty());
                spent += cost * taken as u64;
                rows += taken * rest.rows_per_item(runs);
            }
            let window = row..row + (rows + MAX_WIDTH).next_multiple_of(CACHE_LINE_WORDS);
            row = window.end;
            self.shares.push(Share { tasks: first_task..self.tasks.len(), window });
        }
        self.matter = MatterWork::default();
        for task in self.tasks.iter().take_while(|task| self.moving && runs[task.run].kind.emitter.matter.is_some()) {
            self.matter.tasks += 1;
            match task.input {
                Input::Survivors(_) => self.matter.survivors += task.items.len(),
                Input::Births(_) => self.matter.births += task.items.len(),
            }
        }
    }
}
