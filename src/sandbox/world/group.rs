//! Fixed walls that touch, which Move takes and turns as one.

use glam::Vec2;

use super::document::{Item, WorldDocument};
use crate::sim::command::ItemId;
use crate::world::Wall;
use crate::world::polygon::nearest_on;

/// Walls this near to each other touch, in pixels.
const TOUCHING: f32 = 1.0;
/// A group stops growing once this many pairs of segments or of walls have been compared.
const MOST_COMPARISONS: usize = 20_000_000;
/// In logical pixels: from a group's edge to the handle that turns it, and the furthest from its centre.
const HANDLE_GAP: f32 = 30.0;
const LONGEST_ARM: f32 = 280.0;

#[derive(Clone)]
pub(crate) struct Group {
    /// Sorted by id.
    pub walls: Vec<(ItemId, Wall)>,
    pub centre: Vec2,
    /// From the centre to the edge that has the handle.
    arm: Vec2,
}

fn bounds_of(wall: &Wall) -> (Vec2, Vec2) {
    let radius = wall.surface.thickness / 2.0;
    wall.points
        .iter()
        .fold((Vec2::MAX, Vec2::MIN), |all, &point| (all.0.min(point - radius), all.1.max(point + radius)))
}

/// Segments cross if each has its ends on both sides of the other. Otherwise they are nearest at one of the four ends.
fn distance_between(a: [Vec2; 2], b: [Vec2; 2]) -> f32 {
    let straddles = |[from, to]: [Vec2; 2], [first, second]: [Vec2; 2]| {
        (to - from).perp_dot(first - from) * (to - from).perp_dot(second - from) < 0.0
    };
    if straddles(a, b) && straddles(b, a) {
        return 0.0;
    }
    let ends = [(a, b[0]), (a, b[1]), (b, a[0]), (b, a[1])];
    ends.into_iter().map(|(segment, end)| end.distance(nearest_on(segment, end).0)).fold(f32::MAX, f32::min)
}

fn touch(a: &Wall, b: &Wall) -> bool {
    let touching_distance = (a.surface.thickness + b.surface.thickness) / 2.0 + TOUCHING;
    a.segments().any(|first| b.segments().any(|second| distance_between(first, second) <= touching_distance))
}

impl Group {
    pub fn of(mut walls: Vec<(ItemId, Wall)>) -> Self {
        walls.sort_by_key(|(id, _)| *id);
        let boxes = walls.iter().map(|(_, wall)| bounds_of(wall));
        let (least, greatest) = boxes.fold((Vec2::MAX, Vec2::MIN), |all, one| (all.0.min(one.0), all.1.max(one.1)));
        Self { walls, centre: (least + greatest) / 2.0, arm: Vec2::X * (greatest.x - least.x) / 2.0 }
    }

    /// A `wall`, with all the fixed walls that touch it, directly or through others.
    pub fn around(id: ItemId, wall: &Wall, document: &WorldDocument) -> Self {
        let others = document.walls().filter(|(other, wall)| *other != id && !wall.is_body());
        let mut others: Vec<_> = others.map(|(id, wall)| (id, wall, bounds_of(wall))).collect();
        let mut members = vec![(id, wall, bounds_of(wall))];
        let mut comparisons = 0;
        // A breadth-first search, in which `members` is also the queue.
        let mut searched = 0;
        while comparisons < MOST_COMPARISONS
            && let Some(&(_, member, (least, greatest))) = members.get(searched)
        {
            members.extend(others.extract_if(.., |(_, other, bounds)| {
                let is_near = (least - TOUCHING).cmple(bounds.1).all() && bounds.0.cmple(greatest + TOUCHING).all();
                comparisons += if is_near { member.points.len() * other.points.len() } else { 1 };
                is_near && comparisons < MOST_COMPARISONS && touch(member, other)
            }));
            searched += 1;
        }
        Self::of(members.into_iter().map(|(id, wall, _)| (id, wall.clone())).collect())
    }

    /// The group after a move, with new `walls` and a new `centre`. `turn` is the cosine and the sine of its rotation.
    pub fn moved(&self, walls: Vec<(ItemId, Wall)>, centre: Vec2, turn: Vec2) -> Self {
        Self { walls, centre, arm: turn.rotate(self.arm) }
    }

    pub fn ids(&self) -> Vec<ItemId> {
        self.walls.iter().map(|(id, _)| *id).collect()
    }

    /// Whether a `document` still has its walls as they were.
    pub fn is_in(&self, document: &WorldDocument) -> bool {
        self.walls.iter().all(|(id, wall)| matches!(document.get(*id), Some(Item::Wall(found)) if found == wall))
    }

    /// Where the handle that turns it is, at so many logical pixels to a unit.
    pub fn handle(&self, zoom: f32) -> Vec2 {
        self.centre + self.arm.normalize_or(Vec2::X) * (self.arm.length() + HANDLE_GAP / zoom).min(LONGEST_ARM / zoom)
    }
}
