// Draws liquids where the field of drops.wgsl is thick enough, lit as a rounded sheet with a bright edge.

@group(0) @binding(0) var field: texture_2d<f32>;
@group(0) @binding(1) var field_sampler: sampler;
// xy: the size of a world unit in texture coordinates. zw: the weights between which the edge fades in.
@group(0) @binding(2) var<uniform> measures: vec4f;
@group(0) @binding(3) var colors: texture_2d<f32>;

override BLENDS_LIGHT = false;

// The weight at which the sheet has its whole thickness.
const BODY = 2.5;
// The liquid above a pixel is measured in 8 layers, each thicker than the last. More taps than layers hide the jitter.
const OVERHEAD_TAPS = 12.0;
const LAYERS_PER_TAP = 8.0 / OVERHEAD_TAPS;
// The top of layer n is n (n + 1) times this above the pixel, in world units.
const LAYER_HEIGHT = 1.4;
// The golden ratio's fraction, which spreads the taps' jitter evenly.
const JITTER_STEP = 0.618;
// A liquid counts as glowing as its red exceeds its blue by these amounts. It is then shaded as if it always had the
// same number of layers above it.
const GLOWING_FROM = 0.6;
const GLOWING_TO = 1.0;
const GLOWING_OVERHEAD = 2.0;
// Absorption raises a colour to a power and scales it. Both change linearly with the layers above the pixel.
const SURFACE_POWER = 0.62;
const POWER_PER_LAYER = 0.1;
const SURFACE_GAIN = 1.1;
const LOSS_PER_LAYER = 0.055;
// The surface's slope is a central difference over this distance to each side, in world units.
const SLOPE_REACH = 1.5;
// The normal's z before it is normalised. A smaller value makes the surface look steeper.
const NORMAL_Z = 0.55;
// The share of white in the rim, and how much more it has where it faces up.
const RIM_WHITENESS = 0.3;
const RIM_SKYLIGHT = 0.28;
// The specular highlight. The direction of its light has y down.
const SUN = vec3f(-0.38, -0.56, 0.736);
const HIGHLIGHT_WHITENESS = 0.6;
const SHININESS = 36.0;

fn thickness(uv: vec2f, offset: vec2f) -> f32 {
    return saturate(textureSampleLevel(field, field_sampler, uv + offset * measures.xy, 0.0).a / BODY);
}

@fragment
fn shade(in: Screen) -> @location(0) vec4f {
    let sums = textureSampleLevel(field, field_sampler, in.uv, 0.0);
    let cover = smoothstep(measures.z, measures.w, sums.a);
    if cover == 0.0 {
        discard;
    }
    let color_sums = textureSampleLevel(colors, field_sampler, in.uv, 0.0);
    let own = color_sums.rgb / max(color_sums.a, 1e-6);
    // A glowing liquid gets neither highlights nor shade.
    let is_lit = 1.0 - smoothstep(GLOWING_FROM, GLOWING_TO, own.r - own.b);
    // The bright rim fades out as the sheet nears its whole thickness.
    let edge = 1.0 - smoothstep(0.9, BODY - 0.2, sums.a);
    // Measures the liquid above the pixel. The taps are slanted at random, which blurs the shadow that each would cast.
    var overhead = 0.0;
    for (var tap = 1.0; tap <= OVERHEAD_TAPS; tap += 1.0) {
        let slant = fract(tap * JITTER_STEP + dot(in.pixel.xy, NOISE_STEPS));
        let layer = (tap + slant - 1.0) * LAYERS_PER_TAP;
        overhead += thickness(in.uv, vec2f(slant - 0.5, -1.0) * layer * (layer + 1.0) * LAYER_HEIGHT) * LAYERS_PER_TAP;
    }
    let across = thickness(in.uv, vec2f(-SLOPE_REACH, 0.0)) - thickness(in.uv, vec2f(SLOPE_REACH, 0.0));
    let down = thickness(in.uv, vec2f(0.0, -SLOPE_REACH)) - thickness(in.uv, vec2f(0.0, SLOPE_REACH));
    let normal = normalize(vec3f(across, down, NORMAL_Z));
    overhead = mix(GLOWING_OVERHEAD, overhead, is_lit);
    // Absorption, after the Beer-Lambert law: the more liquid lies above, the darker and more saturated the colour.
    let lit = pow(own, vec3f(SURFACE_POWER + POWER_PER_LAYER * overhead)) * (SURFACE_GAIN - LOSS_PER_LAYER * overhead);
    let whiteness = edge * (RIM_WHITENESS - RIM_SKYLIGHT * normal.y) + HIGHLIGHT_WHITENESS * pow(max(dot(normal, SUN), 0.0), SHININESS);
    let color = mix(lit, vec3f(1.0), whiteness * is_lit);
    return vec4f(select(color, to_linear(color), BLENDS_LIGHT), 1.0) * cover;
}
