//! One step, as a list of phases. Those that take the executor run in parallel, and each ends before the next begins.
//!
//! No phase takes a lock: its blocks read what earlier phases wrote, and each writes only memory that it was handed.

use super::bodies::BodySolver;
use super::buffer::ParticleBuffer;
use super::command::Command;
use super::executor::{Cost, Executor};
use super::limits::{MAX_CHANGES, SUB_STEPS, Sizing};
use super::matter::{HeatJob, Properties, Solver, SolverContext};
use super::particles::walls::WallPass;
use super::particles::{self, CHUNK_ROWS, Inputs};
use super::plan::{MatterWork, Output, Plan, TriggerEvent};
use super::planner::{Admission, MatterEditor, Parked, Planner, cut_into_shares};
use super::record::ParticleEvent;
use super::table::{Allocator, Arena, Columns};
use crate::math::level::SimdLevel;

/// The steps between two searches for set matter that has lost its support. Such matter hangs in the air until then.
const SUPPORT_INTERVAL: u64 = 4;

/// The working memory of steps. The only thing that it keeps between two steps is the rows after an edit of matter.
pub(crate) struct Stepper {
    phases: Phases,
    /// Made when matter is first edited.
    editor: Option<MatterEditor>,
    /// Made for the first warm-up.
    warm_up: Option<WarmUp>,
}

/// The steps of a warm-up go from one of its buffers to the other.
struct WarmUp {
    parked: Parked,
    last: ParticleBuffer,
    next: ParticleBuffer,
}

/// What one pass through the phases does.
#[derive(Clone, Copy)]
struct Pass<'a> {
    moving: bool,
    /// In a warm-up, the steps that are left, including this one.
    warm_up_left: Option<u32>,
    from: Columns<'a>,
    warmed: Columns<'a>,
    row_cost: Cost,
}

/// The memory that the phases work in.
struct Phases {
    simd: SimdLevel,
    sizing: Sizing,
    allocate: Allocator,
    births: Admission,
    plan: Plan,
    /// Collects the changes of all shares, until the last share has been handed in.
    changes: Vec<TriggerEvent>,
    /// Made when matter is first started.
    solver: Option<Solver>,
    /// Made for the first body.
    body_solver: Option<BodySolver>,
    /// One for each share.
    outputs: Vec<(Output, Box<WallPass>)>,
}

impl Stepper {
    pub fn new(sizing: Sizing, simd: SimdLevel, allocate: Allocator) -> Self {
        let outputs = vec![memory_of_a_share(sizing)];
        let phases = Phases {
            simd,
            sizing,
            allocate,
            births: Admission::new(sizing),
            plan: Plan::new(sizing),
            changes: Vec::with_capacity(sizing.part_of(MAX_CHANGES)),
            solver: None,
            body_solver: None,
            outputs,
        };
        Self { phases, editor: None, warm_up: None }
    }

    /// Makes room for steps on this many workers.
    pub fn reserve(&mut self, workers: usize) {
        let Phases { sizing, ref mut outputs, .. } = self.phases;
        outputs.resize_with(workers.max(outputs.len()), || memory_of_a_share(sizing));
    }

    /// What happened in the last step to particles with records. Only a run on one thread has those.
    pub fn particle_events(&self) -> &[ParticleEvent] {
        &self.phases.outputs[0].0.particle_events
    }

    /// Applies a command to the run whose `last_step` left these rows.
    pub fn apply(&mut self, command: &Command, planner: &mut Planner, last_step: Columns<'_>) {
        let Command::Matter(edit) = command else { return planner.apply(command) };
        let Phases { sizing, allocate, .. } = self.phases;
        let make_editor = || MatterEditor::new(sizing, allocate).expect("address space for matter");
        self.editor.get_or_insert_with(make_editor).edit(edit, planner, last_step);
    }

    /// The rows that the planner describes: those of the `last_step`, unless they have been edited since.
    pub fn rows<'a>(&'a self, last_step: Columns<'a>) -> Columns<'a> {
        present_rows(self.editor.as_ref(), last_step)
    }

    /// For when the run goes on from another state.
    pub fn forget_edits(&mut self) {
        if let Some(editor) = &mut self.editor {
            editor.holds_present = false;
        }
    }

    /// Takes the particles `from` one buffer `to` another: through a step or, if not `moving`, as they are. Returns how
    /// many it read or made.
    ///
    /// The caller will go on to spend `row_cost` on each, which counts towards the number of shares.
    pub fn step(
        &mut self,
        planner: &mut Planner,
        moving: bool,
        from: Columns<'_>,
        to: &mut ParticleBuffer,
        row_cost: Cost,
        executor: &mut impl Executor,
    ) -> usize {
        let from = present_rows(self.editor.as_ref(), from);
        let mut pass = Pass { moving, warm_up_left: None, from, warmed: from, row_cost };
        if moving {
            planner.begin_step();
            if planner.due_warm_up() > 0 {
                let warm_up = self.warm_up.get_or_insert_with(|| WarmUp::new(&self.phases));
                pass.warmed = warm_up.run(&mut self.phases, planner, executor);
            }
        }
        let visited = self.phases.run(pass, planner, to, executor);
        self.forget_edits();
        visited
    }
}

impl WarmUp {
    fn new(phases: &Phases) -> Self {
        let arena = || Arena::new(phases.sizing.rows(), phases.allocate).expect("address space for a warm-up");
        Self {
            parked: Parked::new(phases.sizing),
            last: ParticleBuffer::new(arena()),
            next: ParticleBuffer::new(arena()),
        }
    }

    /// Returns the rows that it has made.
    fn run(&mut self, phases: &mut Phases, planner: &mut Planner, executor: &mut impl Executor) -> Columns<'_> {
        let steps = planner.due_warm_up();
        self.parked.park(planner);
        for left in (1..=steps).rev() {
            self.parked.go_back(planner, left);
            let from = self.last.arena.read();
            let pass = Pass { moving: true, warm_up_left: Some(left), from, warmed: from, row_cost: Cost(0) };
            phases.run(pass, planner, &mut self.next, executor);
            std::mem::swap(&mut self.last, &mut self.next);
        }
        self.parked.unpark(planner);
        self.last.arena.read()
    }
}

impl Phases {
    fn run(
        &mut self,
        Pass { moving, warm_up_left, from, warmed, row_cost }: Pass<'_>,
        planner: &mut Planner,
        to: &mut ParticleBuffer,
        executor: &mut impl Executor,
    ) -> usize {
        let Self { simd, sizing, allocate, ref mut births, ref mut plan, ref mut solver, ref mut outputs, .. } = *self;
        // Decide the births, list the step's work, and cut it into shares.
        planner.open_births(births);
        if moving {
            planner.expand_triggers(births, executor);
            planner.run_emitters(warm_up_left, births);
            planner.admit_triggers(births);
        }
        births.sort_by_kind(&mut plan.requests, executor);
        planner.list_tasks(moving, births, plan);
        cut_into_shares(plan, row_cost, executor);
        to.hand_over_stale_depth(plan);

        // Solve the bodies and the matter, which the other particles then meet as they are at the end of the step.
        let mut bodies = None;
        if moving && warm_up_left.is_none() && planner.bodies.any_is_in_world() {
            let solver = bodies.insert(self.body_solver.get_or_insert_with(BodySolver::new));
            let acceleration_at = |point| particles::acceleration_of_body(plan, point);
            solver.load(
                &planner.bodies.list,
                planner.bodies.hold,
                &plan.blasts,
                plan.walls.as_deref(),
                acceleration_at,
            );
        }
        let (live_counts, records, mut intake) = planner.open_intake(&mut self.changes);
        let mut inputs =
            Inputs { simd, plan, passive: from, warmed, live_counts, records, solved: None, grid: None, bodies: None };

        if plan.matter.tasks > 0 {
            let make_solver = || Solver::new(sizing.capacity, allocate).expect("address space for matter");
            let solver = solver.get_or_insert_with(make_solver);
            solve_matter(solver, bodies.as_deref_mut(), &inputs, executor);
            inputs.solved = Some(solver.solved());
            if plan.matter.is_touched {
                inputs.grid = solver.grid();
            }
        } else if let Some(bodies) = &mut bodies {
            for _ in 0..SUB_STEPS {
                bodies.advance(plan.walls.as_deref());
            }
        }
        inputs.bodies = bodies.as_deref().map(BodySolver::space);

        // Move all particles, and pack the survivors into the new buffer.
        to.layout.clear();
        let windows = to.arena.write().split(plan.shares.iter().map(|share| share.window.clone()));
        assert!(outputs.len() >= plan.shares.len(), "room has been reserved for every worker");
        executor.run_shares(
            plan.shares.iter().zip(windows).zip(outputs),
            plan.items().div_ceil(CHUNK_ROWS),
            |((share, window), (output, walls))| {
                particles::move_share(&inputs, share, window, walls, output);
                (share, &*output)
            },
            |(share, output)| {
                to.layout.append(share, &plan.runs, output);
                intake.take(output);
            },
        );

        // Tell the planner what came of the step.
        let unborn = intake.close();
        if let Some(bodies) = bodies {
            bodies.store(&mut planner.bodies.list);
        }
        to.layout.bodies.clone_from(&planner.bodies.list);
        let shortfalls = match solver {
            Some(solver) if plan.matter.births > 0 => solver.shortfalls(),
            _ => &[],
        };
        std::mem::swap(&mut to.layout.runs, &mut plan.runs);
        to.layout.age = plan.age;
        to.layout.walls.clone_from(&plan.walls);
        planner.finish(plan.moving, births, unborn, shortfalls, &mut to.layout);
        plan.items()
    }
}

fn present_rows<'a>(editor: Option<&'a MatterEditor>, last_step: Columns<'a>) -> Columns<'a> {
    match editor {
        Some(editor) if editor.holds_present => editor.rows(),
        _ => last_step,
    }
}

fn memory_of_a_share(sizing: Sizing) -> (Output, Box<WallPass>) {
    (Output::new(sizing), bytemuck::zeroed_box())
}

/// Finds where each survivor and each birth of matter ends the step. Any `bodies` take their sub-steps along with it.
fn solve_matter(
    solver: &mut Solver,
    mut bodies: Option<&mut BodySolver>,
    inputs: &Inputs<'_>,
    executor: &mut impl Executor,
) {
    let Inputs { simd, plan, .. } = *inputs;
    let MatterWork { survivors, has_heat, is_touched, .. } = plan.matter;
    let properties = Properties::new(&plan.materials);
    let edition = plan.runs[plan.matter_tasks()[0].run].kind.edition;
    let context =
        SolverContext { walls: plan.walls.as_deref(), edition, properties: &properties, has_heat, bodies: None };
    let carried_walls = bodies.as_ref().and_then(|bodies| bodies.carried_walls);
    solver.load(survivors, executor, |indices, rows, heat| {
        particles::matter::load(inputs, &properties, carried_walls, indices, rows, heat);
    });
    if survivors > 0 {
        solver.group_by_cell(simd, executor);
    }
    for sub_step in 1..=SUB_STEPS {
        if survivors > 0 {
            let context = SolverContext { bodies: bodies.as_deref().map(BodySolver::space), ..context };
            solver.sort_by_cell(simd, executor);
            solver.find_pressures(simd, context, executor);
            solver.apply_forces(simd, context, sub_step == SUB_STEPS, executor);
        }
        if let Some(bodies) = &mut bodies {
            bodies.advance(context.walls);
        }
    }
    if is_touched {
        particles::meeting::give_heat(inputs, solver.fill_grid(executor), executor);
    }
    if survivors > 0 && has_heat {
        let context = SolverContext { bodies: bodies.as_deref().map(BodySolver::space), ..context };
        let checks_support = plan.age.is_multiple_of(SUPPORT_INTERVAL);
        let job = HeatJob { simd, context, materials: &plan.materials, has_grid: is_touched, checks_support };
        solver.exchange_heat(job, executor);
    }
    if survivors > 0 {
        solver.restore_list_order(has_heat, executor);
    }
    if plan.matter.births > 0 {
        let mut placer = solver.survey_births(plan.matter.births, context, executor, |indices, rows, sites| {
            particles::matter::launch(inputs, indices, rows, sites);
        });
        particles::matter::place_births(inputs, &mut placer);
    }
}
