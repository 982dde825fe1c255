// A strip of SLICES quads for each piece of a trail or a beam. It faces the eye, so it is laid out in pixels.
// Neighbours hold the same point and the same heading where they meet, and so work out the same edge.
// The renderer declares SLICES.

struct Edge {
    @builtin(position) clip: vec4f,
    // x: pixels from the middle line. y: half the width. z: the place along the texture. w: the true width over the
    // drawn width.
    @location(0) place: vec4f,
    @location(1) color: vec4f,
    // The frame's centre in the atlas and its side, in texels; 1 if it tiles.
    @location(2) @interpolate(flat) cell: vec4f,
    // xyz: the result of `blend_of`. w: how far the texture has scrolled across, or negative if it does not scroll.
    @location(3) @interpolate(flat) blend: vec4f,
}

// One end of a piece, on the screen.
struct End {
    at: vec2f,
    heading: vec2f,
    w: f32,
    width: f32,
    along: f32,
    color: vec4f,
}

// A point of the middle line, and the offset from it towards the edge for each pixel of half the width.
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

fn read_end(rows: vec3u, material: Material) -> End {
    let heading = unpack_heading(x_y_velocity[rows.z]);
    let width_and_speed = unpack_floats(color_size[rows.z]);
    let clip = view.projection * vec4f(moved_on(position_of(rows, material), heading * width_and_speed.y, material), 1.0);
    let change = view.projection * vec4f(heading, 0.0);
    return End(
        to_pixels(clip),
        (change.xy * clip.w - clip.xy * change.w) * view.size,
        clip.w,
        width_and_speed.x * view.scale / clip.w,
        bitcast<f32>(material_axis_z[rows.y]),
        color_of(rows),
    );
}

// Where a path doubles back, a heading points against the chord. It is flipped, so that the ribbon does not twist.
fn along(heading: vec2f, chord: vec2f) -> vec2f {
    return unit_or(heading, chord) * select(1.0, -1.0, dot(heading, chord) < 0.0);
}

// A cubic Bezier curve. It is round where the headings are those of a circle, and nearly straight into a sharp corner.
fn curved(head: End, tail: End, s: f32) -> Rib {
    let chord = unit_or(head.at - tail.at, vec2f(1.0, 0.0));
    let ends = array(along(head.heading, chord), along(tail.heading, chord));
    let cosines = vec2f(dot(ends[0], chord), dot(ends[1], chord));
    // A circular arc has handles of chord / (1.5 + 1.5 cos(angle)). They shrink to nothing at a sharp corner.
    let handles = distance(head.at, tail.at) / (1.5 + 1.5 * cosines) * smoothstep(vec2f(0.2), vec2f(0.7), cosines);
    let inner = array(head.at - ends[0] * handles.x, tail.at + ends[1] * handles.y);
    let r = 1.0 - s;
    let at = r * r * r * head.at + 3.0 * r * s * (r * inner[0] + s * inner[1]) + s * s * s * tail.at;
    // The curve's own tangent is unstable on a short piece. Mixing the two headings gives the same on a circle.
    return Rib(at, left_of(unit_or(ends[0] * r + ends[1] * s, chord)));
}

// A straight piece with mitred corners. A mitre is at most twice the width across.
fn mitred(head: End, tail: End, s: f32) -> Rib {
    let chord = unit_or(head.at - tail.at, vec2f(1.0, 0.0));
    let ends = array(along(head.heading, chord), along(tail.heading, chord));
    let mitres = 1.0 / max(vec2f(dot(ends[0], chord), dot(ends[1], chord)), vec2f(0.5));
    return Rib(head.at * (1.0 - s) + tail.at * s, left_of(ends[0] * mitres.x * (1.0 - s) + ends[1] * mitres.y * s));
}

const STRIP_VERTICES = 2u * SLICES + 2u;

fn edge_of(head_rows: vec3u, vertex: u32) -> Edge {
    var out: Edge;
    let material = material_of(head_rows);
    let head = read_end(head_rows, material);
    let tail = read_end(head_rows + 1u, material);
    if min(head.w, tail.w) < NEAREST || all(head.at == tail.at) {
        out.clip = OFF_SCREEN;
        return out;
    }
    let slice = vertex / 2u;
    let s = select(f32(slice) / f32(SLICES), 1.0, slice == SLICES);
    var rib = curved(head, tail, s);
    if has(material, MATERIAL_MITRED) {
        rib = mitred(head, tail, s);
    }

    // Like a sprite, a ribbon is drawn at least a pixel wide, and its edges fade over one more.
    let width = head.width * (1.0 - s) + tail.width * s;
    let half = max(width, 1.0) * 0.5;
    let across = (f32(vertex & 1u) * 2.0 - 1.0) * (half + 0.5);
    out.clip = vec4f((rib.at + rib.outwards * across) * 2.0 / view.size, 0.5, 1.0);
    out.place = vec4f(across, half, mix(head.along, tail.along, s), min(width, 1.0));
    out.cell = vec4f(material.cell.xy + 0.5 * material.cell.z, material.cell.z, f32(has(material, MATERIAL_TILES)));
    out.color = mix(head.color, tail.color, s);
    out.blend = vec4f(blend_of(material), -1.0);
    if has(material, MATERIAL_SCROLLS_Y) {
        out.blend.w = bitcast<f32>(streak_style_pixel[head_rows.y]);
    }
    return out;
}

fn shade_ribbon(in: Edge) -> vec4f {
    let along = mix(in.place.z, fract(in.place.z), in.cell.w);
    var offset = vec2f(along - 0.5, -0.5 * in.place.x / in.place.y);
    if in.blend.w >= 0.0 {
        offset.y = fract(offset.y + 0.5 + in.blend.w) - 0.5;
    }
    let texel = sample_frame(in.cell.xy, in.cell.z, offset, level_for(in.cell.z, 2.0 * in.place.y));
    return shaded(texel, in.color, in.blend.xyz, saturate(in.place.y + 0.5 - abs(in.place.x)) * in.place.w);
}
