//! Trails and beams, as a quad for each slice between two ribs.

use std::ops::Range;

use glam::{BVec2, Vec2};

use super::Scene;
use super::atlas::{CellSet, CellsByHue};
use super::quads::{Corner, Quads};
use crate::draw::material::Material;
use crate::draw::ribbons::Ends;
use crate::draw::ribs::{self, End, LONGEST_MITRE, Path, Rib};
use crate::math::level::with_lanes;

/// `report_quads` is called with each row that is shown, and its range of quads.
pub(super) fn push(
    scene: &Scene<'_>,
    (material, cells_by_hue): (&Material, CellsByHue<'_>),
    ends: &[Ends; 2],
    count: usize,
    quads: &mut Quads,
    report_quads: &mut dyn FnMut(usize, Range<u32>),
) {
    let mut push_shown = |row: usize, piece: [End; 2]| {
        let [head, tail] = piece;
        let radius = head.at.distance(tail.at) + head.width.max(tail.width) * LONGEST_MITRE;
        if scene.lens.may_show(head.at.midpoint(tail.at), radius) {
            let cell_set = cells_by_hue.in_hue(ends[0].hue[row]);
            report_quads(row, quads.span_of(|quads| push_piece(quads, material, cell_set, &piece)));
        }
    };
    with_lanes!(scene.simd, l => ribs::project(l, &scene.lens, ends, count, &mut push_shown));
}

fn push_piece(quads: &mut Quads, material: &Material, cell_set: &CellSet, piece: &[End; 2]) {
    let path = Path::new(piece, material.is_mitred);
    let slices = path.slices();
    let mut head = path.rib(0.0);
    for slice in 1..=slices {
        let tail = path.rib(slice as f32 / slices as f32);
        let cell = cell_set.cell(head.width.midpoint(tail.width).max(1.0), 0);
        // A ribbon that is under a pixel wide is drawn a pixel wide, and fainter.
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
