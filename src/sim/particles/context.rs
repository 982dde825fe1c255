//! What is the same for all shares of a step, and for every particle of a run.

use std::sync::atomic::AtomicU32;

use crate::effect::emitter::{Collide, Emitter};
use crate::effect::parts::{Attractor, Floor};
use crate::math::STEP_SECONDS;
use crate::math::approx::decay;
use crate::math::lanes::{Lanes, MAX_WIDTH, Scalar};
use crate::math::level::SimdLevel;
use crate::math::noise::Phases;
use crate::math::triple::Triple;
use crate::sim::bodies::BodySpace;
use crate::sim::collide::grid::WallGrid;
use crate::sim::matter::{MatterGrid, Solved};
use crate::sim::plan::{Blast, Plan, Run, Task};
use crate::sim::record::{Record, RecordId};
use crate::sim::table::Columns;
use crate::world::ForceField;

/// What all shares of a step read.
pub(in crate::sim) struct Inputs<'a> {
    pub simd: SimdLevel,
    pub plan: &'a Plan,
    pub passive: Columns<'a>,
    /// What a warm-up has made just before this step.
    pub warmed: Columns<'a>,
    pub live_counts: &'a [AtomicU32],
    pub records: &'a [Record],
    /// In a step with matter, once the solver has run.
    pub solved: Option<Solved<'a>>,
    /// The matter and the bodies as they are at the end of the step, if there are any that particles could meet.
    pub grid: Option<&'a MatterGrid>,
    pub bodies: Option<&'a BodySpace>,
}

impl<'a> Inputs<'a> {
    /// Where a task's survivors are.
    pub fn rows_of(&self, task: &Task) -> Columns<'a> {
        if task.is_warmed { self.warmed } else { self.passive }
    }
}

pub(super) struct Context<'a> {
    pub run: &'a Run,
    pub emitter: &'a Emitter,
    pub gravity: glam::Vec3,
    pub phases: Phases,
    pub force: Option<Attractor>,
    pub walls: Option<&'a WallGrid>,
    pub fields: &'a [(ForceField, glam::Vec2)],
    /// What one whole step leaves of a velocity, if every particle has the same drag.
    pub damping: Option<f32>,
    pub live_counts: &'a [AtomicU32],
    pub records: &'a [Record],
    /// The blasts, the matter and the bodies that the run's particles can meet in this step.
    pub blasts: &'a [Blast],
    pub grid: Option<&'a MatterGrid>,
    pub bodies: Option<&'a BodySpace>,
}

impl<'a> Context<'a> {
    pub fn new(inputs: &Inputs<'a>, run: &'a Run) -> Self {
        let Inputs { plan, live_counts, records, grid, bodies, .. } = *inputs;
        let emitter = &run.kind.emitter;
        let moves = plan.moving && emitter.beam.is_none() && !run.is_ribbon;
        // A warm-up takes place before the present, and so perhaps before the first step.
        let noise_age = plan.age.wrapping_add(run.kind.warm_up_steps.into());
        let has_uniform_drag = emitter.drag.is_fixed() && emitter.drag_curve.is_one();
        Self {
            run,
            emitter,
            gravity: emitter.gravity(),
            phases: run.kind.noise.as_ref().map(|noise| noise.phases(noise_age)).unwrap_or_default(),
            force: plan.force.map(|force| Attractor {
                at: if emitter.matter.is_some() { force.at.with_z(0.0) } else { force.at },
                ..force
            }),
            walls: plan.walls_for(run),
            fields: &plan.fields,
            damping: has_uniform_drag.then(|| decay(Scalar, emitter.drag.min * STEP_SECONDS)),
            live_counts,
            records,
            blasts: if moves { &plan.blasts } else { &[] },
            grid: if moves && emitter.feels_matter() { grid } else { None },
            bodies: if moves && emitter.collide != Collide::None { bodies } else { None },
        }
    }

    /// The height of the emitter's `floor` for particles with these `records`. In a game, the floor moves with each
    /// start.
    #[inline(always)]
    pub fn height_of<L: Lanes>(&self, l: L, floor: &Floor, records: L::Word) -> L::Real {
        if !self.run.extras.record {
            return l.real(floor.y);
        }
        l.load_reals(&self.look_up(&l.spill(records)[..L::WIDTH], &|record| record.floor_at(floor.y)), 0)
    }

    /// What the emitter's bounds are measured from, for particles with these `records`.
    #[inline(always)]
    pub fn origin_of_bounds<L: Lanes>(&self, l: L, records: L::Word) -> Triple<L> {
        if !self.run.extras.record || self.emitter.bounds.is_none() {
            return Triple::splat(l, glam::Vec3::ZERO);
        }
        let records = l.spill(records);
        let [x, y, z] = [0, 1, 2].map(|axis| self.look_up(&records[..L::WIDTH], &|record| record.origin[axis]));
        Triple::new(l.load_reals(&x, 0), l.load_reals(&y, 0), l.load_reals(&z, 0))
    }

    /// One `number` from each lane's record. A lane past the last particle may name no record, and gets zero.
    #[inline(never)]
    fn look_up(&self, records: &[u32], number: &dyn Fn(&Record) -> f32) -> [f32; MAX_WIDTH] {
        let mut numbers = [0.0; MAX_WIDTH];
        for (lane, &word) in numbers.iter_mut().zip(records) {
            *lane = self.records.get(usize::from(RecordId::of_word(word).0)).map_or(0.0, number);
        }
        numbers
    }

    /// Whether anything but walls, fields and its own forces can happen to its particles.
    pub fn has_meetings(&self) -> bool {
        let may_land = self.walls.is_some() || self.emitter.floor.as_ref().is_some_and(|floor| !floor.kill);
        !self.blasts.is_empty()
            || self.grid.is_some()
            || self.bodies.is_some()
            || (self.emitter.becomes.is_some() && may_land)
    }
}
