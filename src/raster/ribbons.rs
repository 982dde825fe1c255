//! Paints the pieces of ribbons. `shaders/ribbons.wgsl` does the same on the GPU.
//!
//! A pixel belongs to a slice if it is on or behind the slice's head rib, and ahead of its tail rib. Neighbours share a
//! rib, so no pixel is missed or painted twice.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::blend::Brush;
use super::texture::{COLORED, Channels, GRAY, WHITE};
use super::tiles::{Bounds, Canvas, RowPatch, pixel_centres};
use crate::draw::lens::Projection;
use crate::draw::ribbons::Ends;
use crate::draw::ribs::{self, LONGEST_MITRE, Path, Rib, bend};
use crate::math::lanes::{Lanes, Scalar};

/// Lower limits for two divisors, so that neither is zero.
const SHORTEST_SLICE: f32 = 1e-3;
const LEAST_SQUARED_LENGTH: f32 = 1e-12;

/// One end of a piece, in as many bytes as a sprite's quad.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct End {
    pub material: u16,
    padding: u16,
    on_screen: ribs::End,
    end_padding: [f32; 4],
}

/// Hands `push` the head and the tail of each of `count` pieces that shows in the picture, with its row, its pixels and
/// about how many it covers.
#[inline(always)]
pub(super) fn set_up<L: Lanes>(
    l: L,
    lens: &Projection,
    (material, brush): (usize, Brush<'_>),
    ends: &[Ends; 2],
    count: usize,
    mut push: impl FnMut(usize, [End; 2], Bounds, u64),
) {
    let mitre = if brush.material.is_mitred { LONGEST_MITRE } else { 1.0 };
    ribs::project(l, lens, ends, count, &mut |row, piece| {
        let [head, tail] = piece;
        let side = reach_of(head.width.max(tail.width)) * mitre;
        let length = head.at.distance(tail.at);
        let reach = side + length * bend(&piece, (head.at - tail.at).normalize());
        let bounds = Bounds::between(head.at.min(tail.at) - reach, head.at.max(tail.at) + reach, lens.size);
        if !bounds.is_empty() {
            let ends = piece.map(|on_screen| End { material: material as u16, on_screen, ..End::zeroed() });
            push(row, ends, bounds, bounds.area().min(((length + side) * 2.0 * side) as u64));
        }
    });
}

/// The distance from the middle line to the last pixel. Like a sprite, a ribbon is drawn at least a pixel wide, and its
/// edges fade over one more.
fn reach_of(width: f32) -> f32 {
    width.max(1.0) * 0.5 + 0.5
}

#[inline(always)]
pub(super) fn paint<L: Lanes>(l: L, canvas: &mut Canvas, ends: &[End; 2], pixels: Bounds, brush: Brush<'_>) {
    let ends = [ends[0].on_screen, ends[1].on_screen];
    let path = Path::new(&ends, brush.material.is_mitred);
    let slices = path.slices();
    let mut head = path.rib(0.0);
    for slice in 1..=slices {
        let tail = path.rib(slice as f32 / slices as f32);
        let [head_reach, tail_reach] = [&head, &tail].map(|rib| rib.outwards.abs() * reach_of(rib.width));
        // A slice's sides bulge a little between its corners.
        let least = (head.at - head_reach).min(tail.at - tail_reach) - 0.5;
        let greatest = (head.at + head_reach).max(tail.at + tail_reach) + 0.5;
        let pixels = Bounds::between(least, greatest, Vec2::splat(u16::MAX.into())).within(pixels);
        if !pixels.is_empty() {
            match brush.texture.channels {
                Channels::White => paint_slice::<L, WHITE>(l, canvas, [&head, &tail], pixels, brush),
                Channels::Gray => paint_slice::<L, GRAY>(l, canvas, [&head, &tail], pixels, brush),
                Channels::Colored => paint_slice::<L, COLORED>(l, canvas, [&head, &tail], pixels, brush),
            }
        }
        head = tail;
    }
}

#[inline(always)]
fn paint_slice<L: Lanes, const CHANNELS: u8>(
    l: L,
    canvas: &mut Canvas,
    [head, tail]: [&Rib; 2],
    pixels: Bounds,
    brush: Brush<'_>,
) {
    let zero = l.real(0.0);
    let one = l.real(1.0);
    let level = brush.texture.level_for(Scalar, head.width.midpoint(tail.width).max(1.0));
    let sampler = brush.texture.sampler(0, level);
    let blending = brush.blending();
    // The distances from the two ribs are weighted by these lengths, so that `share` grows evenly along the middle line
    // even if a rib slants.
    let [head_length, tail_length] = [head, tail].map(|rib| rib.forwards.dot(head.at - tail.at).max(SHORTEST_SLICE));
    for y in pixels.rows() {
        let centre_y = y as i32 as f32 + 0.5;
        for x in pixels.columns().step_by(L::WIDTH) {
            let centre_x = pixel_centres(l, x);
            let behind_head = -ahead_of::<L>(head, centre_x, centre_y);
            let before_tail = ahead_of::<L>(tail, centre_x, centre_y);
            let is_between =
                l.first(usize::from(pixels.right) - x) & !l.less(behind_head, zero) & l.less(zero, before_tail);
            if l.bits(is_between) == 0 {
                continue;
            }
            let from_head = behind_head * tail_length;
            let share = l.select(is_between, from_head / (from_head + before_tail * head_length), zero);
            let outwards =
                [mix(l, head.outwards.x, tail.outwards.x, share), mix(l, head.outwards.y, tail.outwards.y, share)];
            let offset = [
                centre_x - mix(l, head.at.x, tail.at.x, share),
                l.real(centre_y) - mix(l, head.at.y, tail.at.y, share),
            ];
            let across = (offset[0] * outwards[0] + offset[1] * outwards[1])
                / (outwards[0] * outwards[0] + outwards[1] * outwards[1] + LEAST_SQUARED_LENGTH);
            let width = mix(l, head.width, tail.width, share);
            let drawn_width = l.greater(width, one);
            let coverage = l.select(is_between, l.saturate(drawn_width * 0.5 + 0.5 - l.abs(across)), zero);
            let is_inside = l.less(zero, coverage);
            let at = RowPatch::at(x, y);
            if brush.counts_layers {
                canvas.add(l, at, [l.select(is_inside, one, zero)]);
            } else if l.bits(is_inside) != 0 {
                let mut along = mix(l, head.along, tail.along, share);
                if brush.material.tiles {
                    along = along - l.floor(along);
                }
                let mut down = l.real(0.5) - across / drawn_width;
                if brush.material.scrolls.y {
                    down = down + head.scrolled_across;
                    down = down - l.floor(down);
                }
                let texel = sampler.sample::<L, CHANNELS>(l, along, down);
                let color = [
                    mix(l, head.color.x, tail.color.x, share),
                    mix(l, head.color.y, tail.color.y, share),
                    mix(l, head.color.z, tail.color.z, share),
                    mix(l, head.color.w, tail.color.w, share),
                ];
                blending.apply(l, canvas, at, texel, color, coverage * l.min(width, one));
            }
        }
    }
}

/// How far some pixels are past a rib, towards the head.
#[inline(always)]
fn ahead_of<L: Lanes>(rib: &Rib, x: L::Real, y: f32) -> L::Real {
    (x - rib.at.x) * rib.forwards.x + (y - rib.at.y) * rib.forwards.y
}

#[inline(always)]
fn mix<L: Lanes>(l: L, from: f32, to: f32, share: L::Real) -> L::Real {
    l.real(from) + share * (to - from)
}
