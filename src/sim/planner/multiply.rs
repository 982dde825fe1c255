//! Makes a light state several times as heavy, so that threads can be compared on it.
//!
//! Ordinary particles and their emitters are repeated where they are. Matter takes room, so its copies stand side by side,
//! each among walls and bodies of its own.

use std::sync::Arc;

use glam::Vec2;

use super::{Planner, StoredRunSlice};
use crate::effect::matter::{EXTENT, MAX_MATTER};
use crate::math::random::Stream;
use crate::sim::collide::grid::WallGrid;
use crate::sim::column::{Column, NO_OWNER};
use crate::sim::command::ItemId;
use crate::sim::plan::Body;
use crate::sim::table::{Arena, Columns};
use crate::world::{MAX_SEGMENTS, Wall};

/// Between one copy of the matter and the next, in pixels.
const GAP: f32 = 200.0;
/// The share of the capacity that the copies may take, which leaves room for births.
const FULLEST: f64 = 0.8;

/// The left and the right end of the matter and its walls, if there is matter.
fn ends_of_matter(planner: &Planner, rows: Columns<'_>) -> Option<(f32, f32)> {
    let pieces = planner.stored.iter().filter(|piece| planner.catalog.material(piece.kind).is_some());
    let xs = pieces.flat_map(|piece| rows.get(Column::X, piece.row, piece.len)).map(|&x| f32::from_bits(x));
    let (left, right) = xs.map(|x| (x, x)).reduce(|all, one| (all.0.min(one.0), all.1.max(one.1)))?;
    let walls = planner.world.walls.as_deref().map(WallGrid::bounds);
    Some(walls.map_or((left, right), |(least, greatest)| (left.min(least.x), right.max(greatest.x))))
}

/// How many copies of a state fit, including the original. It is 1 for an empty state.
pub(in crate::sim) fn most_copies(planner: &Planner, rows: Columns<'_>) -> usize {
    let counts = planner.counts;
    let room = (f64::from(planner.capacity) * FULLEST) as u64;
    let Some(mut most) = room.checked_div(counts.live + counts.segments) else { return 1 };
    if let Some((left, right)) = ends_of_matter(planner, rows) {
        let segments = planner.world.walls.as_ref().map_or(1, |grid| grid.segments.len());
        // Copies go to the right and the left in turn.
        let on_each_side = ((EXTENT - GAP - right.max(-left)) / (right - left + GAP)) as u64;
        most =
            most.min(MAX_MATTER as u64 / counts.matter).min((MAX_SEGMENTS / segments) as u64).min(1 + 2 * on_each_side);
    }
    most.max(1) as usize
}

/// Writes this many `copies` of the rows into another arena, and has the `planner` describe those.
pub(in crate::sim) fn multiply(planner: &mut Planner, from: Columns<'_>, copies: usize, to: &mut Arena) {
    let pitch = ends_of_matter(planner, from).map(|(left, right)| right - left + GAP);
    let offset = |copy: usize| pitch.unwrap_or(0.0) * copy.div_ceil(2) as f32 * if copy % 2 == 1 { 1.0 } else { -1.0 };
    let Planner { catalog, emitters, stored, world, bodies, counts, .. } = planner;
    let mut to = to.write();
    let mut end = 0;
    for piece in stored.iter_mut() {
        let is_matter = catalog.material(piece.kind).is_some();
        for copy in 0..copies {
            for column in piece.extras.columns(piece.is_ribbon) {
                let words = to.get_mut(column, end + copy * piece.len, piece.len);
                for (word, &own) in words.iter_mut().zip(from.get(column, piece.row, piece.len)) {
                    *word = match column {
                        _ if copy == 0 => own,
                        Column::Identity => Stream(own).branch(copy as u32).0,
                        Column::Owner => NO_OWNER,
                        Column::X | Column::AnchorX if is_matter => (f32::from_bits(own) + offset(copy)).to_bits(),
                        _ => own,
                    };
                }
            }
        }
        catalog[piece.kind].particles += ((copies - 1) * piece.len) as u32;
        *piece = StoredRunSlice { row: end, len: copies * piece.len, ..*piece };
        end += piece.len;
    }
    counts.born += (copies as u64 - 1) * counts.live;
    for count in [&mut counts.live, &mut counts.matter, &mut counts.segments] {
        *count *= copies as u64;
    }
    emitters.multiply(copies as u32 - 1, catalog);

    // Bodies and walls are copied only along with matter.
    if pitch.is_none() {
        return;
    }
    let originals = bodies.list.len();
    let last_id = bodies.list.iter().map(|body| body.id.0).rfind(|&id| id < ItemId::CARRIED.0).unwrap_or(0);
    let mut ids = (last_id + 1..).map(ItemId);
    for copy in 1..copies {
        for index in 0..originals {
            let mut body = Body { id: ids.next().unwrap_or(ItemId::CARRIED), ..bodies.list[index].clone() };
            body.pose.position.x += offset(copy);
            bodies.add(body);
        }
    }
    if let Some(grid) = world.walls.take() {
        let moved = |wall: &Wall, copy| Wall {
            points: wall.points.iter().map(|&point| point + Vec2::X * offset(copy)).collect(),
            ..wall.clone()
        };
        let walls = (0..copies).flat_map(|copy| grid.walls.iter().map(move |wall| moved(wall, copy)));
        world.walls = WallGrid::bake(walls.collect()).map(Arc::new);
    }
}
