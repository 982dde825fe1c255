//! The vertices of a mesh, and how a quad of any colour and any stretch of texture is added to them.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{BVec2, Vec2, Vec4, Vec4Swizzles};

use super::atlas::Cell;

/// A vertex's colour stops at 1, so a brighter quad is drawn again as added light, up to so many times in all.
pub(super) const MOST_COPIES: f32 = 4.0;
/// A colour that is this far over a whole number needs no further copy.
pub(super) const COPY_TOLERANCE: f32 = 0.02;
/// A texture that would repeat more often along one quad is stretched.
const MOST_REPEATS: f32 = 256.0;

/// A corner of a quad. Each four go round it, so its triangles are 0, 1, 2 and 0, 2, 3.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// In the units of the [`View`](crate::View).
    pub position: [f32; 2],
    /// In the [`Atlas`](crate::Atlas), from 0 to 1.
    pub uv: [f32; 2],
    /// Red, green, blue and alpha, premultiplied. Added light has colour and no alpha.
    pub color: [u8; 4],
}

#[derive(Clone, Copy)]
pub(super) struct Corner {
    /// In pixels, with y down.
    pub at: Vec2,
    /// From 0 to 1 within a cell.
    pub uv: Vec2,
    /// Premultiplied. A channel may be over 1.
    pub color: Vec4,
}

impl Corner {
    fn towards(self, other: Self, share: f32) -> Self {
        Self {
            at: self.at.lerp(other.at, share),
            uv: self.uv.lerp(other.uv, share),
            color: self.color.lerp(other.color, share),
        }
    }
}

#[derive(Default)]
pub(super) struct Quads {
    pub list: Vec<[Vertex; 4]>,
    pub to_output: Vec2,
}

impl Quads {
    pub fn begin(&mut self, to_output: Vec2) {
        self.list.clear();
        self.to_output = to_output;
    }

    /// Calls `add`, and returns the range of the quads that it has added.
    #[inline(always)]
    pub fn span_of(&mut self, add: impl FnOnce(&mut Self)) -> Range<u32> {
        let first = self.list.len() as u32;
        add(self);
        first..self.list.len() as u32
    }

    /// The `corners` are in the order of the texture's top left, top right, bottom right and bottom left.
    pub fn push(&mut self, corners: [Corner; 4], cell: Cell) {
        let peak = corners.iter().fold(Vec4::ZERO, |peak, corner| peak.max(corner.color));
        let copies = (peak.xyz().max_element() - COPY_TOLERANCE).ceil().clamp(1.0, MOST_COPIES);
        let to_bytes = Vec4::new(255.0 / copies, 255.0 / copies, 255.0 / copies, 255.0);
        let quad = corners.map(|Corner { at, uv, color }| Vertex {
            position: (at * self.to_output).into(),
            uv: (cell.edges.xy() + (cell.edges.zw() - cell.edges.xy()) * uv.clamp(Vec2::ZERO, Vec2::ONE)).into(),
            color: (color * to_bytes + 0.5).to_array().map(|channel| channel as u8),
        });
        if quad.iter().all(|vertex| vertex.color == [0; 4]) {
            return;
        }
        self.list.push(quad);
        self.repeat_as_light(copies as u32);
    }

    /// Draws the last quad again, as added light, until there are so many `copies` of it in all.
    #[inline(always)]
    pub fn repeat_as_light(&mut self, copies: u32) {
        if copies > 1 {
            self.add_light(copies - 1);
        }
    }

    #[inline(never)]
    fn add_light(&mut self, times: u32) {
        let mut quad = self.list[self.list.len() - 1];
        for vertex in &mut quad {
            vertex.color[3] = 0;
        }
        self.list.extend(std::iter::repeat_n(quad, times as usize));
    }

    /// [`Quads::push`], cut into a quad for each time that the texture `repeats` along either axis.
    pub fn push_repeating(&mut self, corners: [Corner; 4], cell: Cell, repeats: BVec2) {
        let [top_left, top_right, bottom_right, bottom_left] = corners;
        cut([top_left, bottom_left], [top_right, bottom_right], 0, repeats.x, &mut |left, right| {
            cut([left[0], right[0]], [left[1], right[1]], 1, repeats.y, &mut |top, bottom| {
                self.push([top[0], top[1], bottom[1], bottom[0]], cell);
            });
        });
    }
}

/// Cuts the quad between the edges `from` and `to` wherever its texture coordinate on one `axis` is a whole number.
/// `take` gets the two edges of each part, with that coordinate wrapped to the range from 0 to 1.
fn cut(from: [Corner; 2], to: [Corner; 2], axis: usize, repeats: bool, take: &mut dyn FnMut([Corner; 2], [Corner; 2])) {
    let start = from[0].uv[axis];
    let length = (to[0].uv[axis] - start).clamp(-MOST_REPEATS, MOST_REPEATS);
    if !repeats {
        take(from, to);
        return;
    }
    let least = start.min(start + length);
    let greatest = start.max(start + length);
    for whole in (least.floor() as i32..greatest.ceil() as i32).map(|whole| whole as f32) {
        let edge = |place: f32| {
            let share = (place - start) / length;
            let mut corners = [from[0].towards(to[0], share), from[1].towards(to[1], share)];
            for corner in &mut corners {
                corner.uv[axis] = place - whole;
            }
            corners
        };
        if length != 0.0 {
            take(edge(least.max(whole)), edge(greatest.min(whole + 1.0)));
        }
    }
}
