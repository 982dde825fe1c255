//! One round from start to end: the planner plans, every worker computes, the planner takes it in.

use std::time::Instant;

use crossbeam_utils::sync::Unparker;

use super::config::Config;
use super::exchange::buffers::{Access, Buffers};
use super::exchange::handoff::{Active, Job, Next};
use super::kernel::{self, Work};
use super::plan::Output;
use super::planner::{LiveCounts, Planner};
use crate::math::level::SimdLevel;

pub(super) struct Rounds {
    buffers: Buffers,
    live_counts: LiveCounts,
    simd: SimdLevel,
    owner: Unparker,
    #[cfg(test)]
    probe: Option<super::config::Probe>,
}

impl Rounds {
    pub fn new(config: &Config, buffers: Buffers, live_counts: LiveCounts, owner: Unparker) -> Self {
        Self {
            buffers,
            live_counts,
            simd: config.simd,
            owner,
            #[cfg(test)]
            probe: config.probe.clone(),
        }
    }
}

impl AsRef<Buffers> for Rounds {
    fn as_ref(&self) -> &Buffers {
        &self.buffers
    }
}

impl Job for Rounds {
    type Planner = Planner;
    type Output = Output;

    fn plan(&self, planner: &mut Planner, shown: bool) -> Next {
        self.buffers.plan(|plan| planner.plan(plan, shown))
    }

    fn compute(&self, active: &mut Active, output: &mut Output) {
        let (started, worker) = (Instant::now(), active.worker());
        let Access { plan, passive, window } = self.buffers.access(active);
        #[cfg(test)]
        if let Some(probe) = &self.probe {
            probe.0(worker, plan.age);
        }
        let share = &plan.shares[worker];
        kernel::run(self.simd, Work { plan: &plan, share, passive, window, live_counts: &self.live_counts, output });
        output.busy = started.elapsed();
    }

    fn finish(&self, planner: &mut Planner, active: &Active, outputs: &[Option<Output>]) {
        self.buffers.finish(active, |plan, header| planner.finish(plan, outputs, header));
    }

    fn published(&self, planner: &Planner) {
        if planner.is_awaited() {
            self.owner.unpark();
        }
    }
}
