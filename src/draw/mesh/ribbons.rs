//! Trails and beams, as a quad for each slice between two ribs.

use std::ops::Range;

use glam::{BVec2, Vec2};

use super::Scene;
use super::atlas::{Look, Skin};
use super::quads::{Corner, Quads};
use crate::draw::material::Material;
use crate::draw::ribbons::Ends;
use crate::draw::ribs::{self, End, LONGEST_MITRE, Path, Rib};
use crate::math::level::with_lanes;

/// `note` hears of each row's quads.
pub(super) fn push(
    scene: &Scene<'_>,
    (material, skin): (&Material, Skin<'_>),
    ends: &[Ends; 2],
    count: usize,
    quads: &mut Quads,
    note: &mut dyn FnMut(usize, Range<u32>),
) {
    let mut push_shown = |row: usize, piece: [End; 2]| {
        let [head, tail] = piece;
        let reach = head.at.distance(tail.at) + head.width.max(tail.width) * LONGEST_MITRE;
        if scene.lens.may_show(head.at.midpoint(tail.at), reach) {
            note(row, quads.span_of(|quads| push_piece(quads, material, skin.in_hue(ends[0].hue[row]), &piece)));
        }
    };
    with_lanes!(scene.simd, l => ribs::project(l, &scene.lens, ends, count, &mut push_shown));
}

fn push_piece(quads: &mut Quads, material: &Material, look: &Look, piece: &[End; 2]) {
    let path = Path::new(piece, material.is_kinked);
    let slices = path.slices();
    let mut head = path.rib(0.0);
    for slice in 1..=slices {
        let tail = path.rib(slice as f32 / slices as f32);
        let cell = look.cell(head.width.midpoint(tail.width).max(1.0), 0);
        // One that is under a pixel wide is drawn a pixel wide, and fainter.
        let corner = |rib: &Rib, down: f32| Corner {
            at: rib.at + rib.outwards * (rib.width.max(1.0) * cell.growth.y * (0.5 - down)),
            uv: Vec2::new(rib.along, if material.scrolls.y { down + rib.scrolled_across } else { down }),
            color: rib.color * material.gain() * rib.width.min(1.0),
        };
        let corners = [corner(&tail, 0.0), corner(&head, 0.0), corner(&head, 1.0), corner(&tail, 1.0)];
        quads.push_repeating(corners, cell, BVec2::new(material.tiles, material.scrolls.y));
        head = tail;
    }
}
