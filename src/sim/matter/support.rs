//! Finds the particles that have set and are no longer joined to a wall, by union and find.

use glam::Vec2;

use super::state::{COLUMNS_PER_LENGTH, KEYS_PER_ROW, LENGTH, State, vector};
use crate::sim::collide::grid::WallGrid;
use crate::world::condition::Condition;

/// Two set particles are joined within this distance, in lengths.
const JOINT: f32 = 0.8;
/// A set particle is joined to a wall or its floor within this distance, in lengths. The first row of a fill always is.
const ANCHORAGE: f32 = 0.7;
/// The grid lists walls for a shorter distance than [`ANCHORAGE`], so it is asked this far to each side, in pixels.
const PROBE: f32 = 2.0;

/// Rows are numbered from 1 in the column of parents, which leaves this for the ground.
pub(super) const GROUND: u32 = 0;

/// A row's parent before any joining: the ground if it touches a wall or its floor, or else itself.
pub(super) fn first_parent(walls: Option<&WallGrid>, state: &State<&[u32]>, row: usize) -> u32 {
    let at = vector([state.x, state.y], row);
    let probes = [Vec2::NEG_Y, Vec2::Y, Vec2::NEG_X, Vec2::X].map(|side| at * LENGTH + side * PROBE);
    let touches = |grid: &WallGrid| {
        let mut segments = probes.into_iter().flat_map(|probe| grid.listed_at(probe));
        segments.any(|(_, segment)| segment.distance_to(at * LENGTH) < ANCHORAGE * LENGTH)
    };
    let is_anchored = at.y - f32::from_bits(state.floor[row]) < ANCHORAGE || walls.is_some_and(touches);
    if is_anchored { GROUND } else { row as u32 + 1 }
}

/// Union-find's "find", with path splitting: each node on the way is pointed at its grandparent.
fn root_of(parents: &mut [u32], mut node: u32) -> u32 {
    while node != GROUND && parents[node as usize - 1] != node {
        let parent = parents[node as usize - 1];
        if parent != GROUND {
            parents[node as usize - 1] = parents[parent as usize - 1];
        }
        node = parent;
    }
    node
}

/// Leaves [`GROUND`] as the parent of each row that has set and is joined to it. A parent is never a later row.
pub(super) fn join(state: &State<&[u32]>, parents: &mut [u32]) {
    let is_set = |row: &usize| state.tag[*row] & Condition::IS_SET != 0;
    // The first rows that can be near the present one: in the row of cells below, and in its own row of cells.
    let mut firsts = [0; 2];
    for row in (0..parents.len()).filter(is_set) {
        let at = vector([state.x, state.y], row);
        for (first, middle) in firsts.iter_mut().zip([state.key[row] - KEYS_PER_ROW, state.key[row]]) {
            while state.key[*first] < middle - COLUMNS_PER_LENGTH {
                *first += 1;
            }
            let near = (*first..row).take_while(|&other| state.key[other] <= middle + COLUMNS_PER_LENGTH);
            for other in near.filter(is_set) {
                if vector([state.x, state.y], other).distance_squared(at) < JOINT * JOINT {
                    let roots = [row, other].map(|row| root_of(parents, row as u32 + 1));
                    if roots[0] != roots[1] {
                        parents[roots[0].max(roots[1]) as usize - 1] = roots[0].min(roots[1]);
                    }
                }
            }
        }
    }
    for row in (0..parents.len()).filter(is_set) {
        parents[row] = root_of(parents, row as u32 + 1);
    }
}
