// Reads the draw list that the workers wrote. `PackedPlane` in src/draw/packed.rs says what each plane holds.
// The renderer declares the MATERIAL_ constants and NEAREST.

struct View {
    // World to clip space, with w = 1 where a world unit is `scale` pixels.
    projection: mat4x4f,
    size: vec2f,
    scale: f32,
    // Steps from the list's own moment to the one shown.
    lead: f32,
    // Words from one plane of the list to the next.
    stride: u32,
    counts_overdraw: u32,
}

struct Material {
    // The first frame's corner in the atlas and a frame's side, in texels; then frames to a row.
    cell: vec4f,
    // The size of a sharp sprite's frame, in texels.
    texels: vec2f,
    brightness: f32,
    floor: f32,
    ring_softness: f32,
    flags: u32,
    pivot: vec2f,
    // The matte's corner in the atlas and its side, in texels. Then the width of its band, or 0.
    matte: vec4f,
    // The ramp's corner in the atlas.
    ramp: vec2u,
    squash: f32,
    ring_wraps: f32,
}

// One worker's items. An item is one row, or two rows for ribbons and in the mixed layer.
struct Batch {
    first_row: u32,
    count: u32,
    per_instance: u32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<uniform> batch: Batch;
// The planes, three to a binding.
@group(0) @binding(2) var<storage, read> x_y_velocity: array<u32>;
@group(0) @binding(3) var<storage, read> color_size: array<u32>;
@group(0) @binding(4) var<storage, read> material_axis_z: array<u32>;
@group(0) @binding(5) var<storage, read> streak_style_pixel: array<u32>;
@group(0) @binding(6) var<storage, read> materials: array<Material>;

// The index of one of the batch's rows in each of a binding's three planes.
fn rows_of(row: u32) -> vec3u {
    return batch.first_row + row + vec3u(0u, 1u, 2u) * view.stride;
}

fn material_of(rows: vec3u) -> Material {
    return materials[material_axis_z[rows.x] & 0xffffu];
}

fn has(material: Material, flag: u32) -> bool {
    return (material.flags & flag) != 0u;
}

fn halves_of(word: u32) -> vec2u {
    return vec2u(word & 0xffffu, word >> 16u);
}

// Unpacks two half floats that are not subnormal, since not every adapter has unpack2x16float. Multiplying by 2^112
// corrects the exponent's bias.
fn unpack_floats(word: u32) -> vec2f {
    let halves = halves_of(word);
    let bits = ((halves & vec2u(0x8000u)) << vec2u(16u)) | ((halves & vec2u(0x7fffu)) << vec2u(13u));
    return bitcast<vec2f>(bits) * 0x1p112f;
}

fn color_of(rows: vec3u) -> vec4f {
    return vec4f(vec4u(halves_of(color_size[rows.x]), halves_of(color_size[rows.y]))) / 65535.0;
}

fn axis_of(rows: vec3u) -> vec2f {
    return (vec2f(halves_of(material_axis_z[rows.y])) - 32768.0) / 32767.0;
}

fn position_of(rows: vec3u, material: Material) -> vec3f {
    var position = vec3f(bitcast<f32>(x_y_velocity[rows.x]), bitcast<f32>(x_y_velocity[rows.y]), 0.0);
    if has(material, MATERIAL_DEPTH) {
        position.z = bitcast<f32>(material_axis_z[rows.z]);
    }
    return position;
}

// In pixels a step.
fn velocity_of(rows: vec3u, material: Material) -> vec3f {
    var velocity = vec3f(unpack_floats(x_y_velocity[rows.z]), 0.0);
    if has(material, MATERIAL_DEPTH) {
        velocity.z = unpack_floats(streak_style_pixel[rows.x]).x;
    }
    return velocity;
}

// Extrapolates a position along its velocity to the moment shown. It stops at the floor.
fn moved_on(position: vec3f, velocity: vec3f, material: Material) -> vec3f {
    let moved = position + velocity * view.lead;
    return vec3f(moved.x, select(moved.y, max(moved.y, material.floor), position.y >= material.floor), moved.z);
}

// From the centre of the target in pixels, with y up.
fn to_pixels(clip: vec4f) -> vec2f {
    return clip.xy / clip.w * view.size * 0.5;
}
