//! Lists the work of a step: a run for each active kind, and a task for each of its pieces and for its births.

use super::StoredRunSlice;
use super::admission::Admission;
use super::catalog::{Catalog, KindEntry};
use super::world::WorldState;
use crate::effect::baked::Role;
use crate::effect::matter::Matter;
use crate::sim::column::Extras;
use crate::sim::command::KindId;
use crate::sim::plan::{BirthRequest, Input, MatterWork, Plan, Run, Task};

/// The parts of a planner that the list is made from.
pub(super) struct Listing<'a> {
    pub catalog: &'a mut Catalog,
    pub active: &'a mut Vec<KindId>,
    pub stored: &'a mut [StoredRunSlice],
    pub world: &'a WorldState,
}

impl Listing<'_> {
    /// Fills in the runs and the tasks of a `plan` that has everything else.
    pub fn write(&mut self, births: &Admission, plan: &mut Plan) {
        self.activate_kinds(plan.moving, births);
        if plan.moving {
            self.spread_heat();
        }
        self.list_runs(births, plan);
    }

    /// Adds the kinds that get their first rows in this step, and puts all in the order of the list.
    fn activate_kinds(&mut self, moving: bool, births: &Admission) {
        let catalog = &*self.catalog;
        self.active.extend(births.kinds().iter().filter(|&&kind| catalog[kind].particles == 0));
        if moving {
            for index in 0..self.active.len() {
                let ribbon = catalog[self.active[index]].ribbon;
                self.active.extend(ribbon.filter(|&ribbon| catalog[ribbon].particles == 0));
            }
        }
        self.active.sort_unstable_by_key(|&kind| catalog.rank(kind));
        self.stored.sort_unstable_by_key(|stored| (catalog.rank(stored.kind), stored.is_warmed, stored.row));
    }

    /// Turns on the heat columns of all matter, as soon as any matter has them or any particle could heat it.
    fn spread_heat(&mut self) {
        let Self { catalog, active, world, .. } = self;
        let matter = &active[..active.partition_point(|&kind| catalog.material(kind).is_some())];
        let is_own = |matter: Matter| world.materials().get(matter.into()).is_own;
        let has_heat = |entry: &KindEntry| {
            entry.extras.heat || entry.kind.emitter.heat != 0.0 || entry.kind.emitter.matter.is_some_and(is_own)
        };
        if !matter.is_empty() && active.iter().any(|&kind| has_heat(&catalog[kind])) {
            for &kind in matter {
                catalog[kind].extras.heat = true;
            }
        }
    }

    /// Gives each active kind a run, and each run its tasks.
    fn list_runs(&mut self, births: &Admission, plan: &mut Plan) {
        plan.runs.clear();
        plan.list.clear();
        let mut stored = self.stored.iter().peekable();
        for (run, &id) in self.active.iter().enumerate() {
            let entry = &mut self.catalog[id];
            let of_kind = births.of_kind(id);
            let mut leaves_plane = plan.moving && plan.force.is_some_and(|force| force.at.z != 0.0);
            for BirthRequest { pose, .. } in &plan.requests[of_kind.requests.clone()] {
                leaves_plane |= pose.leaves_plane();
                entry.extras.aim |= pose.is_aimed();
                entry.extras.record |= pose.record.is_some();
                entry.largest_scale = entry.largest_scale.max(pose.scale);
            }
            entry.extras.depth |= leaves_plane && entry.kind.emitter.matter.is_none();
            let anchor_is_stale = std::mem::take(&mut entry.anchor_is_stale);
            let KindEntry { effect, extras, anchor_drifts, largest_scale, ribbon, .. } = *entry;
            let kind = entry.kind.clone();
            let is_ribbon = kind.role != Role::Particles;
            // Each step makes its beams anew.
            let keeps_rows = kind.role != Role::Beam || !plan.moving;
            let materials = kind.emitter.matter.is_some().then(|| self.world.materials().clone());
            plan.runs.push(Run {
                id,
                effect,
                kind,
                is_ribbon,
                extras,
                materials,
                anchor_drifts,
                largest_scale,
                len: 0,
            });

            let first_task = plan.list.len();
            let task = |input, items| Task { run, parent: None, input, items, matter_index: 0, is_warmed: false };
            while let Some(stored) = stored.next_if(|stored| stored.kind == id) {
                let held = Extras { anchor: stored.extras.anchor && !anchor_is_stale, ..stored.extras };
                if keeps_rows {
                    plan.list.push(Task { is_warmed: stored.is_warmed, ..task(Input::Survivors(held), stored.rows()) });
                }
            }
            if of_kind.particles > 0 {
                plan.list.push(task(Input::Births(of_kind.requests.clone()), 0..of_kind.particles as usize));
            }
            for index in std::mem::take(&mut entry.parent_tasks) {
                plan.list.push(Task { run, parent: Some(plan.list[index].run), ..plan.list[index].clone() });
            }

            if plan.moving
                && let Some(ribbon) = ribbon
            {
                let Extras { depth, tint, aim, record, .. } = extras;
                let ribbon = &mut self.catalog[ribbon];
                ribbon.parent_tasks = first_task..plan.list.len();
                ribbon.extras = ribbon.extras | Extras { depth, tint, aim, record, ..Extras::default() };
                ribbon.largest_scale = ribbon.largest_scale.max(largest_scale);
            }
        }
    }
}

/// Gives each task of matter its place among the step's survivors of matter, or among its births.
pub(super) fn number_matter(plan: &mut Plan) {
    plan.matter = MatterWork::default();
    if !plan.moving {
        return;
    }
    for task in plan.list.iter_mut().take_while(|task| plan.runs[task.run].kind.emitter.matter.is_some()) {
        let count = match task.input {
            Input::Survivors(_) => &mut plan.matter.survivors,
            Input::Births(_) => &mut plan.matter.births,
        };
        task.matter_index = *count;
        *count += task.items.len();
        plan.matter.tasks += 1;
        plan.matter.has_heat |= plan.runs[task.run].extras.heat;
    }
    let touches = |run: &Run| run.kind.emitter.feels_matter() || run.kind.emitter.heat != 0.0;
    plan.matter.is_touched = plan.matter.survivors > 0 && plan.runs.iter().any(touches);
}
