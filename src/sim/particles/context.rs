//! What is the same for every particle of a run during one step.

use std::sync::atomic::AtomicU32;

use crate::effect::emitter::Emitter;
use crate::effect::parts::Attractor;
use crate::math::STEP_SECONDS;
use crate::math::approx::decay;
use crate::math::lanes::Scalar;
use crate::math::noise::Phases;
use crate::sim::collide::grid::WallGrid;
use crate::sim::plan::{Plan, Run};
use crate::world::ForceField;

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
}

impl<'a> Context<'a> {
    pub fn new(plan: &'a Plan, run: &'a Run, live_counts: &'a [AtomicU32]) -> Self {
        let emitter = &run.kind.emitter;
        Self {
            run,
            emitter,
            gravity: emitter.gravity(),
            phases: run.kind.noise.as_ref().map(|noise| noise.phases(plan.age)).unwrap_or_default(),
            force: plan.force.map(|force| Attractor {
                at: if emitter.matter.is_some() { force.at.with_z(0.0) } else { force.at },
                ..force
            }),
            walls: plan.walls_for(run),
            fields: &plan.fields,
            damping: (emitter.drag.is_fixed() && emitter.drag_curve.is_one())
                .then(|| decay(Scalar, emitter.drag.min * STEP_SECONDS)),
            live_counts,
        }
    }
}
