//! A quad for each sprite. Most sprites take a fast path, which makes the vertices of a whole SIMD vector at once.

use std::ops::Range;

use bytemuck::Zeroable;
use glam::{BVec2, Vec2, Vec4};

use super::atlas::{CellSet, CellsByHue};
use super::quads::{COPY_TOLERANCE, Corner, MOST_COPIES, Quads, Vertex};
use super::recipe::Staging;
use super::rings::Ring;
use crate::draw::lens::Projection;
use crate::draw::material::Material;
use crate::draw::outline::Outline;
use crate::draw::source::Plane;
use crate::draw::sprites::Sprites;
use crate::math::lanes::{Lanes, MAX_WIDTH, set_bits};

pub(super) struct SpriteChunk<'a> {
    pub lens: &'a Projection,
    pub material: &'a Material,
    pub cells_by_hue: CellsByHue<'a>,
    pub sprites: &'a Sprites,
    pub count: usize,
}

type PerLane<T = f32> = [T; MAX_WIDTH];

/// A vector of sprites in pixels, with y down. No side is under a pixel: a smaller one is fainter instead.
#[derive(Zeroable)]
#[repr(align(64))]
struct ScreenSprites {
    centre: [PerLane; 2],
    /// From the centre to the middle of an edge.
    right: [PerLane; 2],
    up: [PerLane; 2],
    /// The side that picks the mip level.
    side: PerLane,
    cell_index: PerLane<u32>,
    color: [PerLane; 4],
    /// The colour of one copy of the quad, as bytes. A colour over 1 is divided among several copies.
    bytes: PerLane<u32>,
    copies: PerLane<u32>,
    /// These two are only for rings, and are in the ring's own pixels.
    radius: PerLane,
    ring_width: PerLane,
}

const VERTEX_WORDS: usize = size_of::<Vertex>() / size_of::<u32>();

/// The quads of a vector of sprites, and the cells of the atlas that they show.
#[derive(Zeroable)]
#[repr(align(64))]
struct VertexLanes {
    edges: PerLane<Vec4>,
    growth: [PerLane; 2],
    /// A quad's words, four at a time.
    words: [PerLane<[u32; 4]>; VERTEX_WORDS],
}

impl VertexLanes {
    /// Writes straight into the list. Building the quad on the stack first would stall on store forwarding.
    #[inline(always)]
    fn push(&self, lane: usize, quads: &mut Quads) {
        let words: &mut [[u32; 4]; VERTEX_WORDS] = bytemuck::cast_mut(quads.list.push_mut(Zeroable::zeroed()));
        words[0] = self.words[0][lane];
        words[1] = self.words[1][lane];
        words[2] = self.words[2][lane];
        words[3] = self.words[3][lane];
        words[4] = self.words[4][lane];
    }
}

impl SpriteChunk<'_> {
    /// In the mixed layer, `report_quads` is called with each row that is shown, and its range of quads.
    #[inline(always)]
    pub fn push<L: Lanes>(&self, l: L, quads: &mut Quads, report_quads: &mut dyn FnMut(usize, Range<u32>)) {
        let material = self.material;
        let cell_set = self.cells_by_hue.in_hue(0.0);
        let is_cut = material.scrolls.any() && !cell_set.recipe.bakes_scrolling;
        let is_one_quad = material.ring_softness.is_none() && !is_cut;
        let mut on_screen = ScreenSprites::zeroed();
        let mut vertices = VertexLanes::zeroed();
        for at in (0..self.count).step_by(L::WIDTH) {
            let shown = self.lay_out(l, cell_set, at, &mut on_screen);
            if is_one_quad {
                self.make_quads(l, &on_screen, at, shown, quads.to_output, &mut vertices);
            }
            for lane in set_bits(shown).map(|lane| lane % MAX_WIDTH) {
                let first = quads.list.len() as u32;
                if is_one_quad {
                    vertices.push(lane, quads);
                    quads.repeat_as_light(on_screen.copies[lane]);
                } else {
                    self.push_in_parts(&on_screen, lane, at + lane, quads);
                }
                if material.is_mixed {
                    report_quads(at + lane, first..quads.list.len() as u32);
                }
            }
        }
    }

    /// Projects the vector of sprites from `at` on. Returns a bit for each lane that is visible.
    #[inline(always)]
    fn lay_out<L: Lanes>(&self, l: L, cell_set: &CellSet, at: usize, on_screen: &mut ScreenSprites) -> u32 {
        let Self { lens, material, sprites, .. } = *self;
        let one = l.real(1.0);
        let outline = Outline::of(l, lens, material, sprites, at);
        let width = l.greater(outline.size[0], one);
        let height = l.greater(outline.size[1], one);
        let [rightwards, upwards] = outline.sides;
        let centre = lens.to_picture(l, outline.centre[0], outline.centre[1]);
        store_pair(l, centre, &mut on_screen.centre);
        store_pair(l, [rightwards[0] * width * 0.5, rightwards[1] * width * -0.5], &mut on_screen.right);
        store_pair(l, [upwards[0] * height * 0.5, upwards[1] * height * -0.5], &mut on_screen.up);
        l.store_reals(if cell_set.recipe.is_strip { height } else { l.greater(width, height) }, &mut on_screen.side, 0);
        l.store_words(self.cell_index(l, cell_set, at), &mut on_screen.cell_index, 0);
        if material.ring_softness.is_some() {
            l.store_reals(width * 0.5, &mut on_screen.radius, 0);
            l.store_reals(
                l.load_reals(&sprites.ring_width, at) * outline.pixels_per_unit,
                &mut on_screen.ring_width,
                0,
            );
        }

        let filled = outline.size[0] * outline.size[1] / (width * height);
        let mut color = [filled; 4];
        for (channel, gain) in material.gain().to_array().into_iter().enumerate() {
            color[channel] = l.load_reals(&sprites.color[channel], at) * filled * gain;
            l.store_reals(color[channel], &mut on_screen.color[channel], 0);
        }
        let peak = l.greater(color[0], l.greater(color[1], color[2]));
        let copies = l.min(l.greater(l.floor(peak + (1.0 - COPY_TOLERANCE)), one), l.real(MOST_COPIES));
        let share = one / copies;
        let bytes = to_byte(l, color[0] * share)
            | to_byte(l, color[1] * share) << 8
            | to_byte(l, color[2] * share) << 16
            | to_byte(l, color[3]) << 24;
        l.store_words(bytes, &mut on_screen.bytes, 0);
        l.store_words(l.truncate(copies), &mut on_screen.copies, 0);

        let mut shown = l.first(self.count - at) & outline.is_seen & l.has_bits(bytes, u32::MAX);
        if lens.size != Vec2::ZERO {
            let margin = width + height;
            shown = shown & l.less(l.abs(outline.centre[0]), margin + lens.size.x / 2.0);
            shown = shown & l.less(l.abs(outline.centre[1]), margin + lens.size.y / 2.0);
        }
        l.bits(shown)
    }

    /// The index of the cell with the frame and the stage that each sprite shows.
    #[inline(always)]
    fn cell_index<L: Lanes>(&self, l: L, cell_set: &CellSet, at: usize) -> L::Word {
        let sprites = self.sprites;
        let frame = l.load_words(&sprites.frame, at);
        let stages = cell_set.recipe.stages.len() as f32;
        let stage = match cell_set.recipe.staging {
            Staging::None => return frame,
            Staging::Erosion { least, greatest } => {
                (l.load_reals(&sprites.erosion, at) - least) * ((stages - 1.0) / (greatest - least)) + 0.5
            }
            Staging::Progress => l.load_reals(&sprites.progress, at) * (stages - 1.0) + 0.5,
            Staging::Phase(part) => {
                l.load_reals(&[&sprites.scroll, &sprites.matte_scroll][part / 2][part % 2], at) * stages
            }
        };
        l.add_words(l.wrapping_mul(frame, stages as u32), l.truncate(l.clamp(stage, 0.0, stages - 0.5)))
    }

    /// Works out the vertices of the `shown` lanes of the vector from `at` on, for sprites that are one quad each.
    #[inline(always)]
    fn make_quads<L: Lanes>(
        &self,
        l: L,
        on_screen: &ScreenSprites,
        at: usize,
        shown: u32,
        to_output: Vec2,
        vertices: &mut VertexLanes,
    ) {
        for lane in set_bits(shown).map(|lane| lane % MAX_WIDTH) {
            let cell = self
                .cells_by_hue
                .in_hue(self.sprites.hue[at + lane])
                .cell(on_screen.side[lane], on_screen.cell_index[lane]);
            vertices.edges[lane] = cell.edges;
            vertices.growth[0][lane] = cell.growth.x;
            vertices.growth[1][lane] = cell.growth.y;
        }
        let [left_u, top_v, right_u, bottom_v] = l.transpose(&vertices.edges);
        let color = l.as_real(l.load_words(&on_screen.bytes, 0));
        let [x0, x1, x2, x3] = corners_along(l, on_screen, vertices, 0, to_output.x);
        let [y0, y1, y2, y3] = corners_along(l, on_screen, vertices, 1, to_output.y);
        // Each vertex is x, y, u, v and the colour.
        l.store_rows([x0, y0, left_u, top_v], &mut vertices.words[0]);
        l.store_rows([color, x1, y1, right_u], &mut vertices.words[1]);
        l.store_rows([top_v, color, x2, y2], &mut vertices.words[2]);
        l.store_rows([right_u, bottom_v, color, x3], &mut vertices.words[3]);
        l.store_rows([y3, left_u, bottom_v, color], &mut vertices.words[4]);
    }

    /// For a ring, or a texture that wraps within its quad.
    #[inline(never)]
    fn push_in_parts(&self, on_screen: &ScreenSprites, lane: usize, row: usize, quads: &mut Quads) {
        let Self { material, sprites, .. } = *self;
        let cell_set = self.cells_by_hue.in_hue(sprites.hue[row]);
        let of_layered = |[x, y]: &[Plane; 2]| if material.is_layered { Vec2::new(x[row], y[row]) } else { Vec2::ZERO };
        let scroll = of_layered(&sprites.scroll);
        let color = Vec4::from(on_screen.color.each_ref().map(|channel| channel[lane]));
        let [centre, right, up] = [&on_screen.centre, &on_screen.right, &on_screen.up].map(|planes| pair(planes, lane));
        let cell_index = on_screen.cell_index[lane];
        if let Some(softness) = material.ring_softness {
            let ring = Ring {
                material,
                cell_set,
                cell_index,
                centre,
                right,
                up,
                radius: on_screen.radius[lane],
                width: on_screen.ring_width[lane],
                color,
                eroded: sprites.erosion[row],
                scroll,
                matte_scroll: of_layered(&sprites.matte_scroll),
            };
            ring.push(quads, softness);
            return;
        }
        let cell = cell_set.cell(on_screen.side[lane], cell_index);
        let corner = |uv: Vec2| {
            let offset = (uv * 2.0 - 1.0) * cell.growth;
            Corner { at: centre + right * offset.x - up * offset.y, uv: uv + Vec2::new(-scroll.x, scroll.y), color }
        };
        quads.push_repeating([Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(corner), cell, BVec2::TRUE);
    }
}

/// One coordinate of each corner, from the texture's top left round to its bottom left.
#[inline(always)]
fn corners_along<L: Lanes>(
    l: L,
    on_screen: &ScreenSprites,
    vertices: &VertexLanes,
    axis: usize,
    to_output: f32,
) -> [L::Real; 4] {
    let centre = l.load_reals(&on_screen.centre[axis], 0) * to_output;
    let right = l.load_reals(&on_screen.right[axis], 0) * to_output * l.load_reals(&vertices.growth[0], 0);
    let up = l.load_reals(&on_screen.up[axis], 0) * to_output * l.load_reals(&vertices.growth[1], 0);
    [centre + up - right, centre + up + right, centre - up + right, centre - up - right]
}

#[inline(always)]
fn to_byte<L: Lanes>(l: L, channel: L::Real) -> L::Word {
    l.truncate(l.saturate(channel) * 255.0 + 0.5)
}

#[inline(always)]
fn store_pair<L: Lanes>(l: L, [x, y]: [L::Real; 2], lanes: &mut [PerLane; 2]) {
    l.store_reals(x, &mut lanes[0], 0);
    l.store_reals(y, &mut lanes[1], 0);
}

#[inline(always)]
fn pair([x, y]: &[PerLane; 2], lane: usize) -> Vec2 {
    Vec2::new(x[lane], y[lane])
}
