// One triangle that covers the target.

// The R2 low-discrepancy sequence. The fraction of a pixel's dot product with this is evenly spread noise.
const NOISE_STEPS = vec2f(0.7548777, 0.5698403);

struct Screen {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn cover_screen(@builtin(vertex_index) corner: u32) -> Screen {
    let uv = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0;
    return Screen(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}
