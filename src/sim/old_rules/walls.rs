//! Contacts with walls as recordings of formats 1 and 2 had them: one particle at a time, in doubles.

use glam::{DVec2, Vec2};

use crate::math::STEP_SECONDS;
use crate::sim::collide::grid::{OVERLAP, SLACK, TILE, WallGrid};
use crate::sim::collide::moves::{IS_FATAL, IS_IMPACT, MoveRules, Moves, point_at, set_point};
use crate::sim::collide::segment::Segment;
use crate::world::EXTENT;

const SKIN: f64 = 0.02;
const TOUCHING: f64 = 0.008;
const GRAZING: f64 = 1e-9;
const REST_SPEED: f64 = 6.0;
const MOST_CONTACTS: usize = 6;
const MOST_SLIDES: usize = 3;
const EASING: f64 = 0.25;

#[derive(Clone, Copy)]
struct Hit {
    /// The share of the move that comes before it.
    time: f64,
    normal: DVec2,
    /// How far inside the point already was.
    depth: f64,
}

/// Stands in for `Contacts::resolve`.
pub(in crate::sim) fn resolve(grid: &WallGrid, rules: MoveRules, moves: &mut Moves) {
    for path in 0..std::mem::take(&mut moves.near.count) {
        collide(grid, rules, moves.near.row[path] as usize, point_at(&moves.near.to, path), moves);
    }
}

fn collide(grid: &WallGrid, rules: MoveRules, row: usize, to: Vec2, moves: &mut Moves) {
    let from = point_at(&moves.from, row);
    let floor = rules.floor.filter(|&floor| from.y >= floor).unwrap_or(f32::MIN);
    let gain = point_at(&moves.gain, row).as_dvec2();
    let mut velocity = point_at(&moves.velocity, row).as_dvec2();
    let mut at = from.as_dvec2();
    let wanted = to.as_dvec2() - at;
    let mut step = wanted;
    let mut next = first_hit(grid, at, wanted);
    if next.is_none() {
        return;
    }
    let mut last_normal = None::<DVec2>;
    for _ in 0..MOST_CONTACTS {
        let Some((hit, segment)) = next else {
            at += step;
            break;
        };
        let normal = hit.normal;
        at += step * hit.time;
        let approach = (-velocity.dot(normal)).max(0.0);
        let pressing = (-gain.dot(normal)).max(0.0);
        let lands = (hit.time > 0.0 && last_normal.is_none()) || approach - pressing > REST_SPEED;
        let is_fatal = rules.dies_on_contact || segment.surface.absorb;
        if is_fatal {
            moves.outcome[row] |= IS_IMPACT | IS_FATAL;
        } else if lands {
            moves.outcome[row] |= IS_IMPACT;
        }

        let friction = f64::from(segment.surface.friction);
        let rebound = approach * f64::from(segment.surface.bounce);
        let along = velocity + normal * approach;
        let speed = along.length();
        let resting_grip = f64::from(segment.sliding) * (1.0 - friction * approach / speed.max(1e-9)).max(0.0);
        let grip = if lands { 1.0 - friction } else { resting_grip };
        let bounces = lands && rebound > 2.0 * pressing + REST_SPEED;
        velocity = along * grip + normal * if bounces { rebound } else { 0.0 };
        if is_fatal || bounces || (lands && approach > speed) {
            let is_wedged =
                || first_hit(grid, at, velocity * f64::from(STEP_SECONDS)).is_some_and(|(next, _)| next.time == 0.0);
            if bounces && hit.time == 0.0 && is_wedged() {
                velocity = DVec2::ZERO;
            }
            break;
        }

        step = (step - normal * step.dot(normal)) * ((1.0 - hit.time) * grip);
        let is_cornered = last_normal.is_some_and(|last| step.dot(wanted) <= 0.0 || step.dot(last) < -1e-6);
        if is_cornered {
            velocity = DVec2::ZERO;
            break;
        }
        last_normal = Some(normal);
        if hit.depth > SKIN / 2.0 {
            step += normal * hit.depth.min(EASING);
        }
        let room = at.y - f64::from(floor);
        if step.y < 0.0 && -step.y > room {
            step *= room.max(0.0) / -step.y;
        }
        next = first_hit(grid, at, step);
    }
    let end = at.as_vec2();
    set_point(&mut moves.position, row, end.with_y(end.y.max(floor)));
    set_point(&mut moves.velocity, row, velocity.as_vec2());
}

/// Stands in for `WallGrid::slide`.
pub(in crate::sim) fn slide(grid: &WallGrid, from: Vec2, step: Vec2, velocity: &mut Vec2, grip: f32) -> Vec2 {
    let mut at = from.as_dvec2();
    let mut step = step.as_dvec2();
    for _ in 0..MOST_SLIDES {
        let Some((Hit { time, normal, .. }, _)) = first_hit(grid, at, step) else { return (at + step).as_vec2() };
        at += step * time;
        step = (step - normal * step.dot(normal)) * ((1.0 - time) * f64::from(1.0 - grip));
        *velocity = (*velocity - normal.as_vec2() * velocity.dot(normal.as_vec2()).min(0.0)) * (1.0 - grip);
    }
    *velocity = Vec2::ZERO;
    at.as_vec2()
}

/// Stands in for `WallGrid::stop`.
pub(in crate::sim) fn is_blocked(grid: &WallGrid, from: Vec2, step: Vec2) -> bool {
    first_hit(grid, from.as_dvec2(), step.as_dvec2()).is_some_and(|(hit, _)| (hit.time as f32) < 1.0)
}

fn first_hit(grid: &WallGrid, from: DVec2, step: DVec2) -> Option<(Hit, &Segment)> {
    let mut first = None::<(Hit, u32)>;
    let try_near = |middle: DVec2, reach: f32, first: &mut Option<(Hit, u32)>| {
        let middle = middle.as_vec2();
        for (number, segment) in grid.listed_at(middle) {
            let reach = reach + SLACK + segment.radius();
            if segment.offset_of(middle).length_squared() <= reach * reach
                && let Some(hit) = sweep(segment, from, step)
                && first.is_none_or(|(known, other)| (hit.time, number) < (known.time, other))
            {
                *first = Some((hit, number));
            }
        }
    };
    let reach = step.as_vec2().length() / 2.0;
    let per_pixel = step.length_recip();
    if reach <= OVERLAP {
        try_near(from + step * 0.5, reach, &mut first);
    } else if per_pixel > 0.0 && from.is_finite() {
        let corners = [grid.corner, grid.corner + grid.tiles_across.as_vec2() * TILE];
        let [least, greatest] = corners.map(|at| (at.as_dvec2() - from) / step);
        let mut time = least.min(greatest).max_element().max(0.0);
        let end = least.max(greatest).min_element().min(1.0);
        for _ in 0..(4.0 * EXTENT / OVERLAP) as u32 {
            if time > end || first.is_some_and(|(hit, _)| hit.time < time) {
                break;
            }
            let middle = time + f64::from(OVERLAP) * per_pixel;
            try_near(from + step * middle, OVERLAP, &mut first);
            time = middle + f64::from(OVERLAP) * per_pixel;
        }
    }
    first.map(|(hit, number)| (hit, &grid.segments[number as usize]))
}

fn sweep(segment: &Segment, from: DVec2, step: DVec2) -> Option<Hit> {
    let [start, end] = segment.ends.map(|end| end.as_dvec2());
    let (direction, length) = (end - start).normalize_and_length();
    let radius = f64::from(segment.radius()) + SKIN;
    let from_start = from - start;
    let offset = from_start - direction * from_start.dot(direction).clamp(0.0, length);
    if step.dot(offset) >= -GRAZING * radius {
        return None;
    }
    let square = offset.length_squared();
    if square <= (radius + TOUCHING) * (radius + TOUCHING) {
        let distance = square.sqrt();
        return Some(Hit { time: 0.0, normal: offset / distance, depth: radius - distance });
    }
    let side = direction.perp() * direction.perp_dot(from_start).signum();
    let gap = from_start.dot(side) - radius;
    let closing = -step.dot(side);
    if gap > 0.0 && length > 0.0 {
        let time = (gap <= closing).then(|| gap / closing)?;
        if (0.0..=length).contains(&(from_start + step * time).dot(direction)) {
            return Some(Hit { time, normal: side, depth: 0.0 });
        }
    }
    let round_end = |centre: DVec2| {
        let offset = from - centre;
        let speed = step.length_squared();
        let closing = -offset.dot(step);
        let aside = offset.perp_dot(step);
        let chord = radius * radius * speed - aside * aside;
        let time = (closing > 0.0 && chord > 0.0).then(|| (closing - chord.sqrt()) / speed)?;
        (time <= 1.0).then(|| Hit { time, normal: (offset + step * time) / radius, depth: 0.0 })
    };
    [start, end].into_iter().filter_map(round_end).reduce(|a, b| if b.time < a.time { b } else { a })
}
