// Turns the sums that points.wgsl made into the same picture that sprites draw.

@group(0) @binding(0) var<storage, read> sums: array<u32>;
@group(0) @binding(1) var<uniform> width: vec4u;

@fragment
fn resolve(in: Screen) -> @location(0) vec4f {
    let first = 3u * (u32(in.pixel.y) * width.x + u32(in.pixel.x));
    let light = vec3f(vec3u(sums[first], sums[first + 1u], sums[first + 2u])) / UNITS_PER_LIGHT;
    // The limit is just under the greatest half float.
    return vec4f(min(light, vec3f(6e4)), 0.0);
}
