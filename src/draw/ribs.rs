//! Lays the pieces of ribbons out on the screen, and cuts each into slices by *ribs* across it. Neighbours share a rib
//! exactly. `shaders/ribbons.wgsl` does the same on the GPU.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec4};

use super::lens::{FARTHEST_PIXELS, Projection, load_triple};
use super::ribbons::Ends;
use crate::math::approx::smoothstep;
use crate::math::lanes::{Lanes, MAX_WIDTH, Scalar, set_bits};

const MOST_SLICES: f32 = 6.0;
/// A curve gets enough slices to stay within this many pixels of its true shape.
const TOLERANCE: f32 = 0.1;
/// The mitre limit: a sharp corner of a beam is at most this many times its width across.
pub(crate) const LONGEST_MITRE: f32 = 2.0;
/// A Bézier handle shrinks to nothing as the cosine between its heading and the chord falls through this range.
const HANDLE_FADE: [f32; 2] = [0.2, 0.7];

/// One end of a piece in the picture's pixels, with y down.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct End {
    pub width: f32,
    pub at: Vec2,
    color: [f32; 4],
    /// A unit vector that never points against the chord.
    heading: Vec2,
    along: f32,
    scrolled_across: f32,
}

/// Hands `take` the row, the head and the tail of each of `count` pieces that has a length and is in front of the eye.
#[inline(always)]
pub(crate) fn project<L: Lanes>(
    l: L,
    lens: &Projection,
    ends: &[Ends; 2],
    count: usize,
    take: &mut dyn FnMut(usize, [End; 2]),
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
                let [x, y, heading_x, heading_y, width] = &lanes[end];
                let Ends { color, along, across, .. } = &ends[end];
                let heading = Vec2::new(heading_x[lane], heading_y[lane]).normalize_or(chord);
                End {
                    width: width[lane],
                    at: Vec2::new(x[lane], y[lane]),
                    color: color.each_ref().map(|channel| channel[at + lane]),
                    heading: if heading.dot(chord) < 0.0 { -heading } else { heading },
                    along: along[at + lane],
                    scrolled_across: across[at + lane],
                }
            });
            take(at + lane, piece);
        }
    }
}

/// The greater sine of the angles between a piece's headings and its `chord`.
pub(crate) fn bend([head, tail]: &[End; 2], chord: Vec2) -> f32 {
    head.heading.perp_dot(chord).abs().max(tail.heading.perp_dot(chord).abs())
}

/// A line across a ribbon.
#[derive(Clone, Copy)]
pub(crate) struct Rib {
    pub at: Vec2,
    /// The rib's normal, which points towards the head.
    pub forwards: Vec2,
    /// The offset towards the ribbon's left edge, for each pixel of half its width. A mitre makes it longer than 1.
    pub outwards: Vec2,
    pub width: f32,
    pub along: f32,
    pub scrolled_across: f32,
    pub color: Vec4,
}

/// The middle line of a piece.
pub(crate) struct Path<'a> {
    ends: &'a [End; 2],
    chord: Vec2,
    /// The cosine between each end's heading and the chord.
    cosines: [f32; 2],
    is_mitred: bool,
}

impl<'a> Path<'a> {
    #[inline(always)]
    pub fn new(ends: &'a [End; 2], is_mitred: bool) -> Self {
        let chord = (ends[0].at - ends[1].at).normalize();
        Self { ends, chord, cosines: [ends[0].heading.dot(chord), ends[1].heading.dot(chord)], is_mitred }
    }

    #[inline(always)]
    pub fn slices(&self) -> u32 {
        if self.is_mitred {
            return 1;
        }
        let [head, tail] = self.ends;
        let bend = bend(self.ends, self.chord);
        // How far one straight slice would be from the curve. The error falls with the square of the number of slices.
        let error = bend * (head.at.distance(tail.at) / 4.0 + bend * head.width.max(tail.width) / 4.0);
        (error / TOLERANCE).sqrt().ceil().clamp(1.0, MOST_SLICES) as u32
    }

    /// The rib at this `share` of the way from the head to the tail. A beam is straight, with mitred corners. A trail
    /// is a cubic Bézier curve, which is round where its headings are those of a circle, and nearly straight into a
    /// sharp corner.
    #[inline(always)]
    pub fn rib(&self, share: f32) -> Rib {
        let [head, tail] = self.ends;
        let rest = 1.0 - share;
        let (at, forwards, mitre);
        if share == 0.0 || share == 1.0 {
            let end = usize::from(share == 1.0);
            at = self.ends[end].at;
            forwards = self.ends[end].heading;
            mitre = if self.is_mitred { 1.0 / self.cosines[end].max(1.0 / LONGEST_MITRE) } else { 1.0 };
        } else {
            let length = head.at.distance(tail.at);
            // A circular arc has handles of chord / (3 cos²(angle / 2)), which is chord / (1.5 + 1.5 cos(angle)).
            let handles = self.cosines.map(|cosine| {
                length / (1.5 + 1.5 * cosine) * smoothstep(Scalar, HANDLE_FADE[0], HANDLE_FADE[1], cosine)
            });
            let inner = [head.at - head.heading * handles[0], tail.at + tail.heading * handles[1]];
            at = head.at * (rest * rest * rest)
                + (inner[0] * rest + inner[1] * share) * (3.0 * rest * share)
                + tail.at * (share * share * share);
            // The curve's own tangent is unstable on a short piece. Mixing the two headings gives the same on a circle.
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
