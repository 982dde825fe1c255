// Rounded rectangles and glyphs over the finished picture, in display values.

@group(0) @binding(0) var glyphs: texture_2d<f32>;
@group(0) @binding(1) var<uniform> target_size: vec4f;
@group(0) @binding(2) var<storage, read> quads: array<Quad>;

struct Quad {
    // Left, top, width and height in pixels.
    rect: vec4f,
    // The glyph's corner in the sheet; below zero for a plain rectangle.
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
    let place = vec2f(f32(corner & 1u), f32(corner >> 1u)) * quad.rect.zw;
    let clip = (quad.rect.xy + place) / target_size.xy * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0);
    return Corner(vec4f(clip, 0.0, 1.0), place, vec4f(quad.rect.zw, quad.glyph), quad.radius, unpack4x8unorm(quad.color));
}

@fragment
fn shade(in: Corner) -> @location(0) vec4f {
    let half = in.size_and_glyph.xy * 0.5;
    let glyph = in.size_and_glyph.zw;
    var cover = saturate(in.radius + 0.5 - length(max(abs(in.place - half) - half + in.radius, vec2f(0.0))));
    if glyph.x >= 0.0 {
        cover = textureLoad(glyphs, vec2u(glyph + in.place), 0).r;
    } else if in.radius == 0.0 {
        cover = 1.0;
    }
    return vec4f(in.color.rgb, 1.0) * (in.color.a * cover);
}
