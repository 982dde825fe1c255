// A strip of SLICES quads for each segment of a trail or a beam. It faces the eye, so it is laid out in pixels.
// Neighbours hold the same point and the same heading where they meet, and so work out the same edge.
// The renderer declares SLICES, FORK_WIDTH and the HEADING_ constants.

struct Edge {
    @builtin(position) clip: vec4f,
    // Pixels from the middle line, and half the width; the place along the texture; the share that is really filled.
    @location(0) place: vec4f,
    @location(1) color: vec4f,
    // The frame's centre in the atlas and its side, in texels; 1 if it tiles.
    @location(2) @interpolate(flat) cell: vec4f,
    @location(3) @interpolate(flat) blend: vec3f,
}

// One end of a segment, on the screen.
struct End {
    at: vec2f,
    heading: vec2f,
    w: f32,
}

// A point of the middle line, and the way from it to the edge for each pixel of half the width.
struct Rib {
    at: vec2f,
    outwards: vec2f,
}

fn unpack_heading(packed: u32) -> vec3f {
    return (vec3f((vec3u(packed) >> vec3u(0u, 10u, 20u)) & vec3u(1023u)) - 512.0) / 511.0;
}

fn left_of(v: vec2f) -> vec2f {
    return vec2f(-v.y, v.x);
}

fn unit_or(v: vec2f, otherwise: vec2f) -> vec2f {
    return select(otherwise, v / length(v), dot(v, v) > 1e-24);
}

fn project(at: vec3f, heading: vec3f) -> End {
    let clip = view.projection * vec4f(at, 1.0);
    let change = view.projection * vec4f(heading, 0.0);
    return End(to_pixels(clip), (change.xy * clip.w - clip.xy * change.w) * view.size, clip.w);
}

// Where a path doubles back, a heading points against the chord. Turned round, it gives the same edge untwisted.
fn along(heading: vec2f, chord: vec2f) -> vec2f {
    return unit_or(heading, chord) * select(1.0, -1.0, dot(heading, chord) < 0.0);
}

// A cubic that is round where the headings are those of a circle, and nearly straight into a sharp corner.
fn curved(head: End, tail: End, s: f32) -> Rib {
    let chord = unit_or(head.at - tail.at, vec2f(1.0, 0.0));
    let ends = array(along(head.heading, chord), along(tail.heading, chord));
    let cosines = vec2f(dot(ends[0], chord), dot(ends[1], chord));
    let handles = distance(head.at, tail.at) / (1.5 + 1.5 * cosines) * smoothstep(vec2f(0.2), vec2f(0.7), cosines);
    let inner = array(head.at - ends[0] * handles.x, tail.at + ends[1] * handles.y);
    let r = 1.0 - s;
    let at = r * r * r * head.at + 3.0 * r * s * (r * inner[0] + s * inner[1]) + s * s * s * tail.at;
    // The cubic's own slope is ill-defined on a short segment, and this is the same on a circle.
    return Rib(at, left_of(unit_or(ends[0] * r + ends[1] * s, chord)));
}

// Straight, with mitred corners.
fn kinked(head: End, tail: End, s: f32) -> Rib {
    let chord = unit_or(head.at - tail.at, vec2f(1.0, 0.0));
    let ends = array(along(head.heading, chord), along(tail.heading, chord));
    let mitres = 1.0 / max(vec2f(dot(ends[0], chord), dot(ends[1], chord)), vec2f(0.5));
    return Rib(head.at * (1.0 - s) + tail.at * s, left_of(ends[0] * mitres.x * (1.0 - s) + ends[1] * mitres.y * s));
}

@vertex
fn place_edge(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Edge {
    var out: Edge;
    let index = instance * batch.per_instance + vertex / (2u * SLICES + 2u);
    let run = run_of(batch.first + min(index, batch.count - 1u));
    let rows = rows_of(min(index, batch.count - 1u));
    let kind = &kinds[run.kind];
    let is_beam = (kind.flags & KIND_BEAM) != 0u;

    var head = vec3f(bitcast<f32>(x_y_velocity[rows.x]), bitcast<f32>(x_y_velocity[rows.y]), 0.0);
    var tail = vec3f(bitcast<f32>(x_y_velocity[rows.z]), bitcast<f32>(scale_tail_parent[rows.y]), 0.0);
    if run.has_depth != 0u {
        head.z = z_velocity_angle[rows.x];
        tail.z = z_velocity_angle[rows.y];
    }
    let heading = headings_travelled[rows.x];
    let clock = clock_identity_tint[rows.x];
    let parent_clock = scale_tail_parent[rows.z];
    let life = f32(clock >> 16u);

    // These pairs are for the head and the tail. A beam's ages are places along it, which time does not move.
    var ages = f32(clock & 0xffffu) + vec2f(0.0, 1.0) + select(view.lead, 0.0, is_beam);
    var parent_ages = f32(parent_clock & 0xffffu) + select(vec2f(0.0, -1.0), vec2f(view.lead), is_beam);
    var travelled = bitcast<f32>(headings_travelled[rows.z]) - vec2f(0.0, distance(head, tail));
    if (heading & HEADING_IS_OPEN) != 0u && (clock & 0xffffu) == 0u {
        // The newest head goes on with its particle.
        let further = distance(head, tail) * view.lead;
        let ground = select(-3e38, kind.floor, head.y >= kind.floor);
        head += unpack_heading(heading) * further;
        head.y = max(head.y, ground);
        ages.x = 0.0;
        parent_ages.x += view.lead;
        travelled.x += further;
    }

    let ends = array(project(head, unpack_heading(heading)), project(tail, unpack_heading(headings_travelled[rows.y])));
    if index >= batch.count || min(ends[0].w, ends[1].w) < NEAREST || ages.x >= life {
        out.clip = OFF_SCREEN;
        return out;
    }
    // The oldest segment ends where the trail's life does, so that the tail moves smoothly.
    let slice = vertex % (2u * SLICES + 2u) / 2u;
    let s = select(f32(slice) / f32(SLICES), 1.0, slice == SLICES) * select(1.0, (life - ages.x) / (ages.y - ages.x), ages.y > life);
    var rib = curved(ends[0], ends[1], s);
    if is_beam {
        rib = kinked(ends[0], ends[1], s);
    }

    let weights = vec2f(1.0 - s, s);
    var p = look_of(run, rows, dot(parent_ages, weights), f32(parent_clock >> 16u));
    let t = saturate(dot(ages, weights) / life);
    let at = between(t);
    let before = kind.styles[at.sample];
    let after = kind.styles[at.sample + 1u];
    p.color *= mix(unpack4x8unorm(before.x), unpack4x8unorm(after.x), at.part);
    p.size *= mix(bitcast<f32>(before.y), bitcast<f32>(after.y), at.part);
    p.size *= select(1.0, FORK_WIDTH * (1.0 - t), (heading & HEADING_IS_FORK) != 0u);

    // As for a sprite, it is at least a pixel wide, and its edges ramp over one more.
    let width = p.size * view.scale / dot(vec2f(ends[0].w, ends[1].w), weights);
    let half = max(width, 1.0) * 0.5;
    let across = (f32(vertex & 1u) * 2.0 - 1.0) * (half + 0.5);
    out.clip = vec4f((rib.at + rib.outwards * across) * 2.0 / view.size, 0.5, 1.0);
    let tile = kind.tile * p.scale;
    let u = select(1.0 - t, fract(travelled.x / tile) + (dot(travelled, weights) - travelled.x) / tile, tile > 0.0);
    out.place = vec4f(across, half, u, min(width, 1.0));
    out.cell = vec4f(kind.cell.xy + 0.5 * kind.cell.z, kind.cell.z, f32(tile > 0.0));
    out.color = color_of(p);
    out.blend = blend_of(p);
    return out;
}

@fragment
fn shade(in: Edge) -> @location(0) vec4f {
    let texel_size = 1.0 / f32(textureDimensions(atlas).x);
    let u = mix(in.place.z, fract(in.place.z), in.cell.w);
    let offset = vec2f(u - 0.5, -0.5 * in.place.x / in.place.y) * (in.cell.z * texel_size);
    let level = level_for(in.cell.z, 2.0 * in.place.y);
    let reach = reach_at(in.cell.z, level) * texel_size;
    let finer = sample_frame(in.cell.xy * texel_size, offset, floor(level), reach.x);
    let texel = mix(finer, sample_frame(in.cell.xy * texel_size, offset, floor(level) + 1.0, reach.y), fract(level));
    return shaded(texel, in.color, in.blend, saturate(in.place.y + 0.5 - abs(in.place.x)) * in.place.w);
}
