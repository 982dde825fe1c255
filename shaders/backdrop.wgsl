// What a transparent picture is laid over in the editor: a checkerboard of two colours, and an image on top.

struct Backdrop {
    colors: array<vec4f, 2>,
    // The pixel of the image's centre, and its size in pixels.
    image: vec4f,
    square: f32,
}

@group(0) @binding(0) var<uniform> backdrop: Backdrop;
@group(0) @binding(1) var image: texture_2d<f32>;
@group(0) @binding(2) var image_sampler: sampler;

@fragment
fn shade(in: Screen) -> @location(0) vec4f {
    let square = vec2u(in.pixel.xy / backdrop.square);
    let uv = (in.pixel.xy - backdrop.image.xy) / backdrop.image.zw + 0.5;
    let texel = textureSampleLevel(image, image_sampler, uv, 0.0) * f32(all(uv == saturate(uv)));
    return vec4f(mix(backdrop.colors[(square.x + square.y) & 1u].rgb, texel.rgb, texel.a), 1.0);
}
