//! What any game's textured-triangle call does, as plainly as it can be written.

use glam::{IVec2, UVec2, Vec2, Vec4};

use crate::draw::mesh::{Atlas, Vertex};
use crate::effect::sprite::Image;

fn sample(atlas: &Atlas, uv: Vec2) -> Vec4 {
    let size = UVec2::new(atlas.width(), atlas.height()).as_ivec2();
    let at = uv * size.as_vec2() - 0.5;
    let texel = |x: i32, y: i32| {
        let place = (at.floor().as_ivec2() + IVec2::new(x, y)).clamp(IVec2::ZERO, size - 1);
        to_unit(atlas.pixels().as_chunks().0[(place.y * size.x + place.x) as usize])
    };
    let share = at - at.floor();
    texel(0, 0).lerp(texel(1, 0), share.x).lerp(texel(0, 1).lerp(texel(1, 1), share.x), share.y)
}

fn to_unit(bytes: [u8; 4]) -> Vec4 {
    Vec4::from(bytes.map(f32::from)) / 255.0
}

/// Over black.
pub fn paint(vertices: &[Vertex], atlas: &Atlas, size: UVec2) -> Image {
    // Off the centre by a little, so that no pixel is on the edge between two triangles.
    const WITHIN_PIXEL: Vec2 = Vec2::new(0.5013, 0.5029);
    let mut pixels = vec![Vec4::W; size.element_product() as usize];
    for corners in vertices.chunks(4).flat_map(|quad| [[quad[0], quad[1], quad[2]], [quad[0], quad[2], quad[3]]]) {
        let [a, b, c] = corners.map(|corner| Vec2::from(corner.position));
        let area = (b - a).perp_dot(c - a);
        let least = a.min(b).min(c).as_uvec2();
        let greatest = a.max(b).max(c).ceil().as_uvec2().min(size);
        for y in least.y..greatest.y {
            for x in least.x..greatest.x {
                let at = UVec2::new(x, y).as_vec2() + WITHIN_PIXEL;
                let weights = [(c - b).perp_dot(at - b), (a - c).perp_dot(at - c), (b - a).perp_dot(at - a)]
                    .map(|part| part / area);
                if weights.iter().all(|&weight| weight >= 0.0) {
                    let uv = (0..3).map(|corner| Vec2::from(corners[corner].uv) * weights[corner]).sum();
                    let color: Vec4 = (0..3).map(|corner| to_unit(corners[corner].color) * weights[corner]).sum();
                    let source = sample(atlas, uv) * color;
                    let pixel = &mut pixels[(y * size.x + x) as usize];
                    *pixel = (source + *pixel * (1.0 - source.w)).min(Vec4::ONE);
                }
            }
        }
    }
    let to_bytes = |pixel: &Vec4| (*pixel * 255.0).round().to_array().map(|channel| channel as u8);
    Image::new(size.x, size.y, pixels.iter().map(to_bytes).collect())
}
