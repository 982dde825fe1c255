// Adds each particle's whole light to the one pixel under it. Integer sums do not depend on order.
// The renderer declares GROUP_SIZE and UNITS_PER_LIGHT.

@group(1) @binding(0) var<storage, read_write> sums: array<atomic<u32>>;

const BRIGHTEST = 256.0;
// A pixel's sum saturates at this value.
const FULL = 1u << 30u;

// A saturating add. Every add that passes the limit then stores the limit, so the result does not depend on order.
fn add(index: u32, units: u32) {
    if atomicAdd(&sums[index], units) >= FULL - units {
        atomicStore(&sums[index], FULL);
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn splat(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let index = id.y * groups.x * GROUP_SIZE + id.x;
    if index >= batch.count {
        return;
    }
    let rows = rows_of(index);
    let material = material_of(rows);
    let clip = view.projection * vec4f(moved_on(position_of(rows, material), velocity_of(rows, material), material), 1.0);
    let pixel = to_pixels(clip) * vec2f(1.0, -1.0) + view.size * 0.5;
    if clip.w < NEAREST || any(pixel < vec2f(0.0)) || any(pixel >= view.size) {
        return;
    }

    let pixels_per_unit = view.scale / clip.w;
    let in_world = bitcast<vec3f>(vec3u(color_size[rows.x], color_size[rows.y], color_size[rows.z]));
    let light = min(in_world * (pixels_per_unit * pixels_per_unit), vec3f(BRIGHTEST));
    // The point's random bits round it stochastically, so the faintest points do not vanish.
    var units = vec3u(light * UNITS_PER_LIGHT + f32(material_axis_z[rows.x] >> 16u) / 65536.0);
    if view.counts_overdraw != 0u {
        units = vec3u(u32(UNITS_PER_LIGHT), 0u, 0u);
    }
    let first = 3u * (u32(pixel.y) * u32(view.size.x) + u32(pixel.x));
    add(first, units.r);
    add(first + 1u, units.g);
    add(first + 2u, units.b);
}
