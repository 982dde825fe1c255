// Walls and bodies over the finished picture, in display values. All rims come first and then all fillings, so that
// joints merge. The renderer declares RIM_PIXELS, THINNEST_PIXELS and the FIGURE_ constants.

struct View {
    projection: mat4x4f,
    // World units to a pixel.
    pixel: f32,
    count: u32,
}

struct Stroke {
    start: vec2f,
    end: vec2f,
    // Only a triangle has a third corner.
    third: vec2f,
    radius: f32,
    figure: u32,
    rim: u32,
    filling: u32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage, read> strokes: array<Stroke>;

struct Corner {
    @builtin(position) clip: vec4f,
    // Along the axis from its start, and across it.
    @location(0) place: vec2f,
    @location(1) @interpolate(flat) length_and_radius: vec2f,
    @location(2) @interpolate(flat) color: vec4f,
}

@vertex
fn place_corner(@builtin(vertex_index) vertex: u32) -> Corner {
    let stroke = strokes[vertex / 6u % view.count];
    let is_filling = vertex / 6u >= view.count;
    let has_rim = stroke.figure == FIGURE_CAPSULE;
    let outer = max(stroke.radius, THINNEST_PIXELS * view.pixel);
    let radius = outer - select(0.0, RIM_PIXELS * view.pixel, is_filling && has_rim);
    let color = unpack4x8unorm(select(stroke.rim, stroke.filling, is_filling));
    // A figure without a rim is drawn once: a triangle among the rims, and a mark among the fillings.
    if radius <= 0.0 || (!has_rim && is_filling == (stroke.figure == FIGURE_TRIANGLE)) {
        return Corner();
    }
    if stroke.figure == FIGURE_TRIANGLE {
        // The quad's second triangle has no area. All pixels of the first get the place zero, so they are fully
        // covered.
        let at = select(select(stroke.third, stroke.end, vertex % 6u == 1u), stroke.start, vertex % 6u == 0u);
        return Corner(view.projection * vec4f(at, 0.0, 1.0), vec2f(0.0), vec2f(0.0, radius), color);
    }
    let along = stroke.end - stroke.start;
    let span = length(along);
    let axis = select(vec2f(1.0, 0.0), along / span, span > 1e-6);
    // Two triangles: corners 0, 1, 2 and 1, 2, 3.
    let corner = vertex % 3u + vertex % 6u / 3u;
    let reach = radius + 2.0 * view.pixel;
    let place = mix(vec2f(-reach), vec2f(span + reach, reach), vec2f(f32(corner & 1u), f32(corner >> 1u)));
    let at = stroke.start + axis * place.x + vec2f(-axis.y, axis.x) * place.y;
    return Corner(view.projection * vec4f(at, 0.0, 1.0), place, vec2f(span, radius), color);
}

@fragment
fn shade(in: Corner) -> @location(0) vec4f {
    // The distance field of a capsule. Its edge fades over one pixel.
    let offset = in.place - vec2f(clamp(in.place.x, 0.0, in.length_and_radius.x), 0.0);
    let pixel = sqrt(0.5 * (dot(dpdx(in.place), dpdx(in.place)) + dot(dpdy(in.place), dpdy(in.place))));
    return in.color * saturate((in.length_and_radius.y - length(offset)) / max(pixel, 1e-9) + 0.5);
}
