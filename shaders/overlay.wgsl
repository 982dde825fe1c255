// Rounded rectangles, lines, glyphs and thumbnails over the finished picture, in display values. The renderer declares
// THUMBNAILS, the columns and rows of their sheet.

@group(0) @binding(0) var glyphs: texture_2d<f32>;
@group(0) @binding(1) var<uniform> target_size: vec4f;
@group(0) @binding(2) var<storage, read> quads: array<Quad>;
@group(0) @binding(3) var thumbnails: texture_2d<f32>;
@group(0) @binding(4) var smooth_sampler: sampler;

const LINE = -2.0;

struct Quad {
    // Left, top, width and height in pixels. A line has one end here, and the offset to the other.
    rect: vec4f,
    // A glyph's corner in the sheet. If x is negative, the quad is a LINE or else a rectangle. A rectangle's y is the
    // number of its thumbnail, or negative if it has none.
    glyph: vec2f,
    radius: f32,
    color: u32,
}

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) place: vec2f,
    @location(1) @interpolate(flat) size_and_glyph: vec4f,
    @location(2) @interpolate(flat) radius: f32,
    @location(3) @interpolate(flat) color: vec4f,
}

@vertex
fn place_corner(@builtin(vertex_index) vertex: u32) -> Corner {
    let quad = quads[vertex / 6u];
    // Two triangles: corners 0, 1, 2 and 1, 2, 3.
    let corner = vertex % 3u + vertex % 6u / 3u;
    let unit = vec2f(f32(corner & 1u), f32(corner >> 1u));
    var size = quad.rect.zw;
    var place = unit * size;
    var pixel = quad.rect.xy + place;
    if quad.glyph.x == LINE {
        // A rounded rectangle that lies along the line, with a pixel all round for its soft edge.
        let axis = normalize(size + vec2f(1e-6, 0.0));
        size = vec2f(length(size), 0.0) + 2.0 * quad.radius;
        place = unit * (size + 2.0) - 1.0;
        pixel = quad.rect.xy + mat2x2f(axis, vec2f(-axis.y, axis.x)) * (place - quad.radius);
    }
    let clip = pixel / target_size.xy * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0);
    return Corner(vec4f(clip, 0.0, 1.0), place, vec4f(size, quad.glyph), quad.radius, unpack4x8unorm(quad.color));
}

@fragment
fn shade(in: Corner) -> @location(0) vec4f {
    let half = in.size_and_glyph.xy * 0.5;
    let glyph = in.size_and_glyph.zw;
    // The distance field of a rounded rectangle, with an edge that fades over one pixel.
    var cover = saturate(in.radius + 0.5 - length(max(abs(in.place - half) - half + in.radius, vec2f(0.0))));
    if glyph.x >= 0.0 {
        cover = textureLoad(glyphs, vec2u(glyph + in.place), 0).r;
    } else if in.radius == 0.0 {
        cover = 1.0;
    }
    var color = in.color.rgb;
    if glyph.x < 0.0 && glyph.y >= 0.0 {
        let cell = vec2f(glyph.y % THUMBNAILS.x, floor(glyph.y / THUMBNAILS.x));
        // A margin of 0.01 cells keeps the filter from reaching a neighbouring thumbnail.
        color *= textureSampleLevel(thumbnails, smooth_sampler, (cell + 0.01 + 0.49 * in.place / half) / THUMBNAILS, 0.0).rgb;
    }
    return vec4f(color, 1.0) * (in.color.a * cover);
}
