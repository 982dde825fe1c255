// What sprites and ribbons share: the atlas, and the way from a texel to the target. The output is premultiplied, and
// additive light has alpha 0, so one blend state draws every kind and a worker's whole buffer is one draw.

@group(1) @binding(0) var atlas: texture_2d<f32>;
@group(1) @binding(1) var atlas_sampler: sampler;

// The target is the 8-bit screen itself, which clips light and encodes it as sRGB.
override DIRECT = false;
override BLENDS_LIGHT = false;
// Some sprite in the frame erodes, is a ring or is sharp. Software drivers run both sides of a branch.
override STYLED = false;

// Mip levels. A blend of two filtered levels is softer than a pixel's own square.
const SHARPENING = 0.25;
const OFF_SCREEN = vec4f(2.0, 2.0, 2.0, 1.0);

// For a frame of `side` texels that is drawn so many pixels across.
fn level_for(side: f32, pixels: f32) -> f32 {
    return clamp(log2(side / pixels) - SHARPENING, 0.0, log2(side));
}

// How far from a frame's centre to sample, in texels, at a level and the next coarser. Frames are aligned powers of
// two, so no mip mixes two; staying half a texel inside the frame keeps the filter from reaching a neighbour. Each
// level keeps its own half: a coarser one's would square a small disc.
fn reach_at(side: f32, level: f32) -> vec2f {
    return max(side - exp2(floor(level) + vec2f(0.0, 1.0)), vec2f(0.0)) * 0.5;
}

fn sample_frame(centre: vec2f, offset: vec2f, level: f32, reach: f32) -> vec4f {
    return textureSampleLevel(atlas, atlas_sampler, centre + clamp(offset, vec2f(-reach), vec2f(reach)), level);
}

fn color_of(p: Particle) -> vec4f {
    return vec4f(p.color.rgb * select(p.color.a, 1.0, has(p, KIND_UNFADED)), p.color.a);
}

// Brightness; 1 if it covers; 1 if squared.
fn blend_of(p: Particle) -> vec3f {
    return vec3f(p.brightness, f32(has(p, KIND_COVERS)), f32(has(p, KIND_SQUARED)));
}

// `filled` is the share of the pixel that the particle really fills.
fn shaded(texel: vec4f, color: vec4f, blend: vec3f, filled: f32) -> vec4f {
    let cover = texel.a * color.a * blend.y;
    var light = texel.rgb * color.rgb * mix(1.0, texel.a, blend.z);
    if BLENDS_LIGHT {
        // Added light fades as a display value, so one glow looks the same in either space.
        let alpha = max(mix(1.0, cover, blend.y), peak(light));
        let straight = light / max(alpha, 1e-5);
        light = select(to_linear(straight), nearly_linear(straight), DIRECT) * alpha;
    }
    light *= blend.x;
    let whole = vec4f(select(light, spill(light), DIRECT && BLENDS_LIGHT), cover);
    return select(whole * filled, vec4f(1.0, 0.0, 0.0, 0.0), view.counts_overdraw != 0u);
}
