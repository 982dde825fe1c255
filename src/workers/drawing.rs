//! What the workers draw of a step, into the memory that the reader has lent them.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::loan::{Loan, LoanWindow};
use super::stream::{self, Plane};
use crate::math::lanes::MAX_WIDTH;
use crate::raster::{PointView, Points, Splatter};
use crate::sim::{Column, Columns, Cost, Plan, RowReader, Run, SimdLevel, Velocities, drawn_velocities};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum DrawRequest {
    #[default]
    Nothing,
    /// What shaders read of each particle.
    Stream,
    /// A finished picture.
    Points(PointView),
}

impl DrawRequest {
    /// What it adds to each row of a step.
    pub(super) fn row_cost(&self) -> Cost {
        match self {
            Self::Nothing => Cost(0),
            Self::Stream => Cost::of_nanoseconds(1),
            Self::Points(_) => Cost::of_nanoseconds(3),
        }
    }

    /// After a resize, or the first particle of a rare kind, the owner's memory may be a round or two behind.
    pub(super) fn fits(&self, plan: &Plan, loan: &Loan) -> bool {
        match self {
            Self::Nothing => true,
            Self::Stream => {
                let is_common = plan.runs.iter().all(Plane::are_common);
                loan.fits(Plane::COUNT, plan.rows()) || (is_common && loan.fits(Plane::COMMON, plan.rows()))
            }
            Self::Points(view) => loan.fits(1, view.words()),
        }
    }
}

/// The memory that the reader has lent to one side, and what the side's round drew in it.
#[derive(Default)]
pub(crate) struct Lent {
    pub loan: Option<Loan>,
    pub drawn: DrawRequest,
}

/// Where one share's rows go.
#[expect(clippy::large_enum_variant, reason = "it lives on a worker's stack, and a box would allocate")]
pub(super) enum ShareTarget<'a> {
    Stream(LoanWindow<'a>),
    /// With the steps from the round's state to the moment that it shows.
    Points(Splatter<'a>, f32),
}

/// The time that all shares of a round have spent drawing.
#[derive(Default)]
pub(super) struct DrawingTime(AtomicU64);

impl DrawingTime {
    pub fn total(self) -> Duration {
        Duration::from_nanos(self.0.into_inner())
    }
}

/// Draws a share's rows as they are packed.
pub(super) struct ShareDrawer<'a> {
    simd: SimdLevel,
    target: ShareTarget<'a>,
    slowed: Velocities,
    time: Duration,
    total_time: &'a DrawingTime,
}

impl<'a> ShareDrawer<'a> {
    pub fn new(simd: SimdLevel, target: ShareTarget<'a>, total_time: &'a DrawingTime) -> Self {
        Self { simd, target, slowed: [[0; _]; 2], time: Duration::ZERO, total_time }
    }
}

impl RowReader for ShareDrawer<'_> {
    fn read(&mut self, plan: &Plan, run: &Run, columns: Columns<'_>, rows: Range<usize>) {
        let started = Instant::now();
        let length = rows.len() + MAX_WIDTH;
        let mut velocity = [Column::VelocityX, Column::VelocityY].map(|column| columns.get(column, rows.start, length));
        if !run.is_ribbon
            && let Some(grid) = plan.walls_for(run)
        {
            drawn_velocities(self.simd, grid, run.kind.emitter.stretch, columns, rows.clone(), &mut self.slowed);
            velocity = self.slowed.each_ref().map(|words| &words[..length]);
        }
        match &mut self.target {
            ShareTarget::Stream(window) => stream::write(self.simd, run, columns, velocity, rows, window),
            ShareTarget::Points(splatter, lead) if run.kind.is_drawn_as_sprites() => {
                splatter.splat(self.simd, &points(run, columns, velocity, rows, *lead));
            }
            ShareTarget::Points(..) => {}
        }
        self.time += started.elapsed();
    }
}

impl Drop for ShareDrawer<'_> {
    fn drop(&mut self) {
        // Relaxed: the end of the phase publishes it.
        self.total_time.0.fetch_add(self.time.as_nanos() as u64, Relaxed);
    }
}

fn points<'a>(run: &'a Run, columns: Columns<'a>, [x, y]: [&'a [u32]; 2], rows: Range<usize>, lead: f32) -> Points<'a> {
    let words = |column| columns.get(column, rows.start, rows.len() + MAX_WIDTH);
    Points {
        kind: &run.kind,
        count: rows.len(),
        position: Column::POSITION.map(words),
        velocity: [x, y, words(Column::VelocityZ)],
        has_depth: run.extras.depth,
        clock: words(Column::Clock),
        identity: words(Column::Identity),
        tint: run.extras.tint.then(|| words(Column::Tint)),
        scale: run.is_drawn_aimed().then(|| words(Column::Scale)),
        lead,
    }
}
