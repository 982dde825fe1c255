//! Sets the pieces of ribbons up on the screen, and paints them. `shaders/ribbons.wgsl` does the same on the GPU.
//!
//! A piece is cut into slices by *ribs* across it. A pixel belongs to the slice whose head rib it is on or behind, and
//! whose tail rib it is ahead of. Neighbours share a rib exactly, so no pixel is missed or painted twice.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec4};

use super::blend::Brush;
use super::lens::{FARTHEST_PIXELS, Lens, load_triple};
use super::texture::{COLORED, GRAY, Tint, WHITE};
use super::tiles::{Bounds, Canvas, RowPatch, pixel_centres};
use crate::draw::ribbons::Ends;
use crate::math::approx::smoothstep;
use crate::math::lanes::{Lanes, MAX_WIDTH, Scalar, set_bits};

const MOST_SLICES: f32 = 6.0;
/// A curve has enough slices to stay within this many pixels of the truth.
const TOLERANCE: f32 = 0.1;
/// A sharp corner of a beam is at most so many times its width across.
const LONGEST_MITRE: f32 = 2.0;

/// One end of a piece in the picture's pixels, with y down.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct End {
    pub material: u16,
    padding: u16,
    width: f32,
    at: Vec2,
    color: [f32; 4],
    /// At length one, and never against the chord.
    heading: Vec2,
    along: f32,
    scrolled_across: f32,
    room: [f32; 4],
}

/// Hands `push` the head and the tail of each of `count` pieces that shows in the picture, with its row, its pixels and
/// about how many it covers.
#[inline(always)]
pub(super) fn set_up<L: Lanes>(
    l: L,
    lens: &Lens,
    (material, brush): (usize, Brush<'_>),
    ends: &[Ends; 2],
    count: usize,
    mut push: impl FnMut(usize, [End; 2], Bounds, u64),
) {
    for at in (0..count).step_by(L::WIDTH) {
        let mut is_shown = l.first(count - at);
        let mut lanes = [[[0.0; MAX_WIDTH]; 5]; 2];
        for (ends, lanes) in ends.iter().zip(&mut lanes) {
            let place = lens.project(l, load_triple(l, &ends.position, at));
            let [x, y] = lens.to_picture(l, place.x, place.y);
            let [heading_x, heading_y] = lens.project_step(l, &place, load_triple(l, &ends.heading, at));
            let width = l.load_reals(&ends.width, at) * place.nearness * lens.scale;
            is_shown = is_shown & place.is_seen & l.less(width, l.real(FARTHEST_PIXELS));
            for (value, lanes) in [x, y, heading_x, -heading_y, width].into_iter().zip(lanes) {
                l.store_reals(value, lanes, 0);
            }
        }
        for lane in set_bits(l.bits(is_shown)) {
            let [head, tail] = lanes.each_ref().map(|[x, y, ..]| Vec2::new(x[lane], y[lane]));
            let Some(chord) = (head - tail).try_normalize() else { continue };
            let piece = [0, 1].map(|end| {
                let ([x, y, heading_x, heading_y, width], Ends { color, along, across, .. }) =
                    (&lanes[end], &ends[end]);
                let heading = Vec2::new(heading_x[lane], heading_y[lane]).normalize_or(chord);
                End {
                    material: material as u16,
                    width: width[lane],
                    at: Vec2::new(x[lane], y[lane]),
                    color: color.each_ref().map(|channel| channel[at + lane]),
                    heading: if heading.dot(chord) < 0.0 { -heading } else { heading },
                    along: along[at + lane],
                    scrolled_across: across[at + lane],
                    ..End::zeroed()
                }
            });
            let mitre = if brush.material.is_kinked { LONGEST_MITRE } else { 1.0 };
            let side = reach_of(piece[0].width.max(piece[1].width)) * mitre;
            let length = head.distance(tail);
            let reach = side + length * bend(&piece, chord);
            let bounds = Bounds::between(head.min(tail) - reach, head.max(tail) + reach, lens.size);
            if !bounds.is_empty() {
                push(at + lane, piece, bounds, bounds.area().min(((length + side) * 2.0 * side) as u64));
            }
        }
    }
}

/// From the middle line to the last pixel. As for a sprite, it is at least a pixel wide, and its edges ramp over one more.
fn reach_of(width: f32) -> f32 {
    width.max(1.0) * 0.5 + 0.5
}

/// The greater sine of the angles between a piece's headings and its `chord`.
fn bend([head, tail]: &[End; 2], chord: Vec2) -> f32 {
    head.heading.perp_dot(chord).abs().max(tail.heading.perp_dot(chord).abs())
}

/// A line across a ribbon.
#[derive(Clone, Copy)]
struct Rib {
    at: Vec2,
    /// At right angles to it, towards the head.
    forwards: Vec2,
    /// The way to the ribbon's left edge, for each pixel of half its width.
    outwards: Vec2,
    width: f32,
    along: f32,
    scrolled_across: f32,
    color: Vec4,
}

/// The middle line of a piece.
struct Path<'a> {
    ends: &'a [End; 2],
    chord: Vec2,
    /// Of each heading with the chord.
    cosines: [f32; 2],
    is_kinked: bool,
}

impl<'a> Path<'a> {
    #[inline(always)]
    fn new(ends: &'a [End; 2], is_kinked: bool) -> Self {
        let chord = (ends[0].at - ends[1].at).normalize();
        Self { ends, chord, cosines: [ends[0].heading.dot(chord), ends[1].heading.dot(chord)], is_kinked }
    }

    #[inline(always)]
    fn slices(&self) -> u32 {
        if self.is_kinked {
            return 1;
        }
        let [head, tail] = self.ends;
        let bend = bend(self.ends, self.chord);
        // How far one straight slice would be from the curve. That falls with the square of their number.
        let error = bend * (head.at.distance(tail.at) / 4.0 + bend * head.width.max(tail.width) / 4.0);
        (error / TOLERANCE).sqrt().ceil().clamp(1.0, MOST_SLICES) as u32
    }

    /// The rib at this `share` of the way from the head to the tail. A beam is straight, with mitred corners. A trail is a
    /// cubic that is round where its headings are those of a circle, and nearly straight into a sharp corner.
    #[inline(always)]
    fn rib(&self, share: f32) -> Rib {
        let [head, tail] = self.ends;
        let rest = 1.0 - share;
        let (at, forwards, mitre);
        if share == 0.0 || share == 1.0 {
            let end = usize::from(share == 1.0);
            at = self.ends[end].at;
            forwards = self.ends[end].heading;
            mitre = if self.is_kinked { 1.0 / self.cosines[end].max(1.0 / LONGEST_MITRE) } else { 1.0 };
        } else {
            let length = head.at.distance(tail.at);
            let handles =
                self.cosines.map(|cosine| length / (1.5 + 1.5 * cosine) * smoothstep(Scalar, 0.2, 0.7, cosine));
            let inner = [head.at - head.heading * handles[0], tail.at + tail.heading * handles[1]];
            at = head.at * (rest * rest * rest)
                + (inner[0] * rest + inner[1] * share) * (3.0 * rest * share)
                + tail.at * (share * share * share);
            // The cubic's own slope is ill-defined on a short piece, and this is the same on a circle.
            forwards = (head.heading * rest + tail.heading * share).normalize_or(self.chord);
            mitre = 1.0;
        }
        Rib {
            at,
            forwards,
            outwards: -forwards.perp() * mitre,
            width: head.width * rest + tail.width * share,
            along: head.along * rest + tail.along * share,
            scrolled_across: head.scrolled_across,
            color: Vec4::from(head.color) * rest + Vec4::from(tail.color) * share,
        }
    }
}

#[inline(always)]
pub(super) fn paint<L: Lanes>(l: L, canvas: &mut Canvas, ends: &[End; 2], pixels: Bounds, brush: Brush<'_>) {
    let path = Path::new(ends, brush.material.is_kinked);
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
            match brush.texture.tint {
                Tint::White => paint_slice::<L, WHITE>(l, canvas, [&head, &tail], pixels, brush),
                Tint::Gray => paint_slice::<L, GRAY>(l, canvas, [&head, &tail], pixels, brush),
                Tint::Colored => paint_slice::<L, COLORED>(l, canvas, [&head, &tail], pixels, brush),
            }
        }
        head = tail;
    }
}

#[inline(always)]
fn paint_slice<L: Lanes, const TINT: u8>(
    l: L,
    canvas: &mut Canvas,
    [head, tail]: [&Rib; 2],
    pixels: Bounds,
    brush: Brush<'_>,
) {
    let (zero, one) = (l.real(0.0), l.real(1.0));
    let level = brush.texture.level_for(Scalar, head.width.midpoint(tail.width).max(1.0));
    let sampler = brush.texture.sampler(0, level);
    let blending = brush.blending();
    // Distances from a slanting rib are weighed so that the share grows evenly along the middle line.
    let [head_length, tail_length] = [head, tail].map(|rib| rib.forwards.dot(head.at - tail.at).max(1e-3));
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
                / (outwards[0] * outwards[0] + outwards[1] * outwards[1] + 1e-12);
            let width = mix(l, head.width, tail.width, share);
            let drawn_width = l.greater(width, one);
            let ramp = l.select(is_between, l.saturate(drawn_width * 0.5 + 0.5 - l.abs(across)), zero);
            let is_inside = l.less(zero, ramp);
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
                let texel = sampler.sample::<L, TINT>(l, along, down);
                let color = [
                    mix(l, head.color.x, tail.color.x, share),
                    mix(l, head.color.y, tail.color.y, share),
                    mix(l, head.color.z, tail.color.z, share),
                    mix(l, head.color.w, tail.color.w, share),
                ];
                blending.apply(l, canvas, at, texel, color, ramp * l.min(width, one));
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
