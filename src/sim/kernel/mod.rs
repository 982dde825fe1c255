//! One worker's share of a round: load, move, and pack the survivors, in one pass over memory.
//!
//! The code is generic over [`Lanes`] and no lane depends on another, so every SIMD level and the
//! scalar reference agree to the bit. Features are branches that a whole run takes the same way.

mod forces;
mod launch;
mod particles;
mod step;
mod triggers;

use std::sync::atomic::AtomicU32;

use fearless_simd::{Level, Simd, dispatch};

use self::launch::Nursery;
use self::particles::{Packer, Particles};
use super::arena::{Columns, ColumnsMut};
use super::plan::{Lane, Piece, Plan, Run, Share, Source};
use crate::effect::emitter::Emitter;
use crate::effect::parts::Attractor;
use crate::math::lanes::{Lanes, Scalar, Wide};
use crate::math::noise::Phases;

/// The instructions that the kernel runs on.
#[derive(Clone, Copy, Debug)]
pub(crate) enum SimdLevel {
    Scalar,
    Wide(Level),
}

impl SimdLevel {
    pub fn best() -> Self {
        Self::Wide(Level::new())
    }

    /// Every level that this processor has, with its name, the best last.
    pub fn available() -> Vec<(&'static str, Self)> {
        let best = Level::new();
        let levels = [
            ("portable", Some(Level::fallback())),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("SSE2", best.as_sse2().map(Simd::level)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("SSE4.2", best.as_sse4_2().map(Simd::level)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("AVX2", best.as_avx2().map(Simd::level)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("AVX-512", best.as_avx512().map(Simd::level)),
            #[cfg(target_arch = "aarch64")]
            ("NEON", best.as_neon().map(Simd::level)),
        ];
        let wide = levels.into_iter().filter_map(|(name, level)| Some((name, Self::Wide(level?))));
        [("scalar", Self::Scalar)].into_iter().chain(wide).collect()
    }

    pub fn name(self) -> &'static str {
        let is_it = |other: Self| match (self, other) {
            (Self::Wide(a), Self::Wide(b)) => std::mem::discriminant(&a) == std::mem::discriminant(&b),
            (Self::Scalar, Self::Scalar) => true,
            _ => false,
        };
        Self::available().into_iter().find(|level| is_it(level.1)).map_or("SIMD", |level| level.0)
    }
}

pub(super) struct Work<'a> {
    pub plan: &'a Plan,
    pub share: &'a Share,
    pub passive: Columns<'a>,
    pub window: ColumnsMut<'a>,
    pub census: &'a [AtomicU32],
    pub lane: &'a mut Lane,
}

/// What is the same for every particle of a run during one step.
struct Context<'a> {
    run: &'a Run,
    emitter: &'a Emitter,
    phases: Phases,
    force: Option<Attractor>,
    /// What one whole step leaves of a velocity, if every particle has the same drag.
    damping: Option<f32>,
    census: &'a [AtomicU32],
}

pub(super) fn run(level: SimdLevel, work: Work<'_>) {
    match level {
        SimdLevel::Scalar => run_share(Scalar, work),
        SimdLevel::Wide(level) => dispatch!(level, simd => run_share(Wide(simd), work)),
    }
}

#[inline(always)]
fn run_share<L: Lanes>(l: L, work: Work<'_>) {
    let Work { plan, share, passive, window, census, lane } = work;
    let mut packer = Packer::new(window);
    let mut nursery = Nursery::new();
    lane.reset();
    for tasks in plan.tasks[share.tasks.clone()].chunk_by(|a, b| a.run == b.run) {
        let run = &plan.runs[tasks[0].run];
        let emitter = &run.kind.emitter;
        let phases = run.kind.noise.as_ref().map(|noise| noise.phases(plan.age)).unwrap_or_default();
        let context = Context { run, emitter, phases, force: plan.force, damping: step::damping(emitter), census };
        let first_row = packer.rows();
        for task in tasks {
            match &task.source {
                Source::Survivors(held) => {
                    let mut row = task.items.start;
                    while row < task.items.end {
                        let mut particles = Particles::load(l, passive, row, *held, run.anchor_drifts);
                        let mut keep = l.first(task.items.end - row);
                        if plan.moving {
                            keep = step::advance(l, &context, &mut particles, keep, None, lane);
                        }
                        packer.push(l, &particles, keep, run.extras);
                        row += L::WIDTH;
                    }
                }
                Source::Births(orders) => {
                    let mut next = task.items.start;
                    while next < task.items.end {
                        let count = nursery.fill(&plan.orders[orders.clone()], next..task.items.end);
                        let mut row = 0;
                        while row < count {
                            let (mut particles, part, born) = nursery.launch(l, &context, row, count, lane);
                            let keep = step::advance(l, &context, &mut particles, born, Some(part), lane);
                            packer.push(l, &particles, keep, run.extras);
                            row += L::WIDTH;
                        }
                        next += count;
                    }
                }
            }
        }
        if packer.rows() > first_row {
            let (row, len) = (share.window.start + first_row, packer.rows() - first_row);
            lane.pieces.push(Piece { run: tasks[0].run, row, len });
        }
    }
    triggers::update_census(census, lane);
}
