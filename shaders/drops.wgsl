// Adds each drop to two fields, as src/raster/liquids.rs does. surface.wgsl finds the surface in the first, whose
// kernel is (1 - r^2)^2. It takes colours from the second, whose kernel is the narrower (1 - r^2)^8. The alpha of each
// field sums its weights. The renderer declares RADIUS, LEAST_RADIUS_PIXELS and WIDE_SHARE.

// Keeps the narrow kernel's sums from becoming subnormal half floats.
const COLOR_GAIN = 64.0;

struct Sums {
    @location(0) field: vec4f,
    @location(1) colors: vec4f,
}

struct Drop {
    @builtin(position) clip: vec4f,
    // From -1 to 1 across the drop.
    @location(0) place: vec2f,
    @location(1) @interpolate(flat) color: vec4f,
}

@vertex
fn place_drop(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Drop {
    let index = instance * batch.per_instance + vertex / 4u;
    if index >= batch.count {
        return Drop();
    }
    let rows = rows_of(index);
    let material = material_of(rows);
    let centre = moved_on(position_of(rows, material), velocity_of(rows, material), material).xy;
    let axis = axis_of(rows);
    let smear = unpack_floats(color_size[rows.z]).x;
    let radius = max(RADIUS, LEAST_RADIUS_PIXELS / view.scale);
    let place = vec2f(f32(vertex & 1u), f32((vertex >> 1u) & 1u)) * 2.0 - 1.0;
    let at = centre + axis * (place.x * (radius + smear) - smear) + vec2f(-axis.y, axis.x) * place.y * radius;
    let color = vec4f(unpack_floats(color_size[rows.x]), unpack_floats(color_size[rows.y]));
    return Drop(view.projection * vec4f(at, 0.0, 1.0), place, color * (RADIUS * RADIUS / (radius * radius)));
}

@fragment
fn weigh(in: Drop) -> Sums {
    let closeness = saturate(1.0 - dot(in.place, in.place));
    let share = closeness * closeness;
    return Sums(in.color * share, in.color * (share * (share * share * share + WIDE_SHARE) * COLOR_GAIN));
}
