//! Matter's way into the solver and out of it. What it shares with other particles happens here: the forces on it,
//! its launch, its fate and its triggers.

use std::ops::Range;

use glam::Vec2;

use super::context::Context;
use super::forces::{Modifiers, acceleration};
use super::launch::BirthBlock;
use super::particles::{Packer, Particles};
use super::step;
use super::work::{DrawRows, ROWS_PER_DRAW, Work, close_run};
use crate::effect::matter::{EXTENT, MAX_SPEED};
use crate::math::STEP_SECONDS;
use crate::math::lanes::{Lanes, MAX_WIDTH, Scalar, set_bits};
use crate::math::random::{self, Draw};
use crate::math::transform::transformed;
use crate::math::triple::Triple;
use crate::sim::collide::grid::WallGrid;
use crate::sim::column::FOR_EVER;
use crate::sim::matter::{Placer, Solved, Solver, SolverInput, Spiral};
use crate::sim::plan::{Input, Order, Output, Plan, Shortfall, Task};

/// Pressure holds matter a little off a wall or a floor, so this near counts as touching one. In pixels.
const TOUCHING: f32 = 3.0;
/// How far a birth strays from its site, which keeps a falling block from staying a crystal.
const JITTER: f32 = 0.3;
const NO_FLOOR: f32 = -2.0 * EXTENT;

/// Each of the plan's tasks of matter, with the number of survivors or of births that come before it.
fn numbered(plan: &Plan) -> impl Iterator<Item = (&Task, usize)> {
    plan.tasks[..plan.matter.tasks].iter().scan([0; 2], |counts, task| {
        let count = &mut counts[usize::from(matches!(task.input, Input::Births(_)))];
        Some((task, std::mem::replace(count, *count + task.items.len())))
    })
}

/// Gives the solver the survivors of a worker's `part`.
#[inline(always)]
pub(super) fn load<L: Lanes>(l: L, work: &Work<'_>, solver: &Solver, part: Range<usize>) {
    let mut table = solver.load(part.clone());
    let mut columns = table.columns();
    for (task, first) in numbered(work.plan) {
        let run = &work.plan.runs[task.run];
        let (&Input::Survivors(held), Some(matter)) = (&task.input, run.kind.emitter.matter) else { continue };
        let (context, end) = (Context::new(work.plan, run, work.live_counts), part.end.min(first + task.items.len()));
        let floor = l.real(context.emitter.floor.as_ref().map_or(NO_FLOOR, |floor| floor.y));
        for index in (first.max(part.start)..end).step_by(L::WIDTH) {
            let particles = Particles::load_all(l, work.passive, task.items.start + index - first, held, false);
            let (Particles { position, velocity, .. }, pull) = (
                &particles,
                acceleration::<L, true, true>(
                    l,
                    &context,
                    &particles,
                    &Modifiers::new::<true>(l, &context, &particles),
                ),
            );
            let input = SolverInput {
                position: [position.x, position.y],
                velocity: [velocity.x, velocity.y],
                acceleration: [pull.x, pull.y],
                floor: l.select(l.less(position.y, floor), l.real(NO_FLOOR), floor),
                matter,
                index,
            };
            input.store(l, &mut columns, index - part.start, L::WIDTH.min(end - index));
        }
    }
}

/// Finds a site for each of the step's births. A burst that overflows its shape spreads around the shape's centre.
pub(super) fn place_births(work: &Work<'_>, placer: &mut Placer<'_>) {
    let (plan, mut block) = (work.plan, BirthBlock::new());
    let mut tasks = numbered(plan).map(|(task, _)| task);
    while let Some(task) = tasks.find(|task| matches!(task.input, Input::Births(_)) && task.items.start == 0) {
        let (Input::Births(orders), context) =
            (&task.input, Context::new(plan, &plan.runs[task.run], work.live_counts))
        else {
            continue;
        };
        for order in &plan.orders[orders.clone()] {
            let count = place_order(&context, order, &mut block, placer);
            placer.room.shortfalls.extend((count > 0).then_some(Shortfall { owner: order.owner, count }));
        }
    }
    placer.room.shortfalls.sort_unstable_by_key(|shortfall| shortfall.owner);
}

/// Returns how many of its births found no room.
fn place_order(context: &Context<'_>, order: &Order, block: &mut BirthBlock, placer: &mut Placer<'_>) -> u32 {
    let (emitter, mut shortfall) = (context.emitter, 0);
    let centre = (order.pose.from + transformed(emitter.offset, order.pose.angle, order.pose.scale)).truncate();
    let mut overflow = Spiral::around(centre, if order.is_burst { order.count.saturating_mul(2) } else { 0 });
    let mut births = order.start as usize..(order.start + order.count) as usize;
    while !births.is_empty() {
        let count = block.fill::<true>(std::slice::from_ref(order), births.clone());
        for row in 0..count {
            let (particle, part, has_life) = block.launch::<_, true>(Scalar, context, row);
            let (from, velocity) = (
                Vec2::new(particle.position.x, particle.position.y),
                Vec2::new(particle.velocity.x, particle.velocity.y),
            );
            let wanted = from + velocity.clamp_length_max(MAX_SPEED) * (part * STEP_SECONDS);
            let floor =
                emitter.floor.as_ref().map(|floor| floor.y).filter(|&floor| centre.y >= floor).unwrap_or(NO_FLOOR);
            let site = has_life
                .then(|| placer.take_near(wanted, from, floor).or_else(|| placer.take_along(&mut overflow, floor)));
            let stray = |purpose| (random::unit(Scalar, particle.identity, purpose) - 0.5) * JITTER;
            placer.push(site.flatten().map(|site| site + Vec2::new(stray(Draw::StrayX), stray(Draw::StrayY))));
            shortfall += u32::from(site == Some(None));
        }
        births.start += count;
    }
    shortfall
}

/// Packs the matter among a share's tasks, which comes first.
#[inline(always)]
pub(super) fn pack<L: Lanes>(
    l: L,
    work: &mut Work<'_>,
    packer: &mut Packer<'_>,
    solved: &Solved<'_>,
    mut draw: Option<&mut DrawRows<'_>>,
) {
    let (plan, mut block) = (work.plan, BirthBlock::new());
    let mut tasks = numbered(plan).take(work.share.tasks.end).skip(work.share.tasks.start).peekable();
    while let Some(&(&Task { run: index, .. }, _)) = tasks.peek() {
        let (run, first_row) = (&plan.runs[index], packer.rows());
        let context = Context::new(plan, run, work.live_counts);
        while let Some((task, number)) = tasks.next_if(|(task, _)| task.run == index) {
            let (mut item, mut undrawn) = (task.items.start, packer.rows());
            while item < task.items.end {
                let (number, left) = (number + item - task.items.start, task.items.end - item);
                let (particles, alive) = match &task.input {
                    Input::Survivors(held) => {
                        let particles = Particles::load_all(l, work.passive, item, *held, false);
                        move_on(l, &context, particles, solved, number..number + left.min(L::WIDTH), work.output)
                    }
                    Input::Births(orders) => {
                        block.fill::<true>(&plan.orders[orders.clone()], item..item + left.min(L::WIDTH));
                        let (particles, ..) = block.launch::<_, true>(l, &context, 0);
                        put_on_sites(
                            l,
                            &context,
                            particles,
                            l.first(left),
                            solved.sites().map(|axis| &axis[number..]),
                            work.output,
                        )
                    }
                };
                packer.push_all(l, &particles, alive, run.extras);
                item += L::WIDTH;
                if let Some(draw) = draw
                    .as_mut()
                    .filter(|_| packer.rows() + L::WIDTH > undrawn + ROWS_PER_DRAW || item >= task.items.end)
                {
                    draw(run, packer.columns(), std::mem::replace(&mut undrawn, packer.rows())..packer.rows());
                }
            }
        }
        close_run(plan, work.share, index, first_row, packer, work.output);
    }
}

/// Gives some survivors the places that the solver found for them, and returns those that live on.
#[inline(always)]
fn move_on<L: Lanes>(
    l: L,
    context: &Context<'_>,
    mut particles: Particles<L>,
    solved: &Solved<'_>,
    numbers: Range<usize>,
    output: &mut Output,
) -> (Particles<L>, L::Mask) {
    let (from, present, mut lanes) = (particles.position, l.first(numbers.len()), [glam::Vec4::ZERO; MAX_WIDTH]);
    for (lane, number) in lanes.iter_mut().zip(numbers) {
        *lane = <(Vec2, Vec2)>::from(solved.survivor(number)).into();
    }
    let ([x, y, vx, vy], zero) = (l.transpose(&lanes), l.real(0.0));
    (particles.position, particles.velocity) = (Triple::new(x, y, zero), Triple::new(vx, vy, zero));

    // The age of what stays stops short of its life.
    let is_oldest = l.word_less(l.word((FOR_EVER << 16) + FOR_EVER - 2), particles.clock);
    let older = l.wrapping_add(particles.clock, 1);
    particles.clock = l.as_word(l.select(is_oldest, l.as_real(particles.clock), l.as_real(older)));
    let mut expired = !l.word_less(particles.age(), particles.life());
    if let Some(floor) = context.emitter.floor.as_ref().filter(|floor| floor.kill) {
        expired = expired | (!l.less(y, l.real(floor.y)) & l.less(y, l.real(floor.y + TOUCHING)));
    }
    if let Some(grid) = context.walls.filter(|grid| grid.absorbs) {
        let mut absorbed = [0; MAX_WIDTH];
        for lane in set_bits(l.bits(present & grid.near(l, [x, y], l.real(TOUCHING * TOUCHING)))) {
            absorbed[lane] = is_absorbed(grid, Vec2::new(lanes[lane].x, lanes[lane].y)).into();
        }
        expired = expired | l.word_less(l.word(0), l.load_words(&absorbed, 0));
    }
    let in_world = l.less(l.max(l.max(x, -x), l.max(y, -y)), l.real(EXTENT));
    let fate = step::Fate { present, in_world, landed: l.mask(false), expired, arrived: l.mask(false) };
    let alive = fate.settle(l, context, &particles, from, output);
    (particles, alive)
}

fn is_absorbed(grid: &WallGrid, at: Vec2) -> bool {
    grid.listed_at(at).any(|(_, segment)| segment.surface.absorb && segment.distance_to(at) < TOUCHING)
}

/// Puts newborns on their sites, and returns those that have one.
#[inline(always)]
fn put_on_sites<L: Lanes>(
    l: L,
    context: &Context<'_>,
    mut particles: Particles<L>,
    present: L::Mask,
    [x, y]: [&[u32]; 2],
    output: &mut Output,
) -> (Particles<L>, L::Mask) {
    let (zero, fastest, velocity) = (l.real(0.0), l.real(MAX_SPEED), particles.velocity);
    let kept = fastest / l.max(l.sqrt(velocity.x * velocity.x + velocity.y * velocity.y), fastest);
    particles.position = Triple::new(l.load_reals(x, 0), l.load_reals(y, 0), zero);
    particles.velocity = Triple::new(velocity.x * kept, velocity.y * kept, zero);
    particles.anchor.z = zero;
    let has_site = l.less(particles.position.x, l.real(f32::INFINITY));
    super::launch::count_unborn(l, context, &particles, present & !has_site, output);
    let fate = step::Fate::after_step(l, &mut particles, present & has_site);
    let alive = fate.settle(l, context, &particles, particles.position, output);
    (particles, alive)
}
