// Draws liquids where the field of drops.wgsl is thick enough, lit as a rounded sheet with a bright edge.

@group(0) @binding(0) var field: texture_2d<f32>;
@group(0) @binding(1) var field_sampler: sampler;
// A world unit across and down the field; then the weights between which the edge fades in.
@group(0) @binding(2) var<uniform> measures: vec4f;
@group(0) @binding(3) var colors: texture_2d<f32>;

override BLENDS_LIGHT = false;

// The weight at which the sheet has its whole thickness.
const BODY = 2.5;
const OVERHEAD_TAPS = 12.0;
const LAYERS_PER_TAP = 8.0 / OVERHEAD_TAPS;
const SUN = vec3f(-0.38, -0.56, 0.736);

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
    // What glows is neither lit nor shaded.
    let is_lit = 1.0 - smoothstep(0.6, 1.0, own.r - own.b);
    let edge = 1.0 - smoothstep(0.9, BODY - 0.2, sums.a);
    // Less light gets through the more there is overhead. Slanted taps blur the outline that each one casts.
    var overhead = 0.0;
    for (var tap = 1.0; tap <= OVERHEAD_TAPS; tap += 1.0) {
        let slant = fract(tap * 0.618 + dot(in.pixel.xy, vec2f(0.7548777, 0.5698403)));
        let layer = (tap + slant - 1.0) * LAYERS_PER_TAP;
        overhead += thickness(in.uv, vec2f(slant - 0.5, -1.0) * layer * (layer + 1.0) * 1.4) * LAYERS_PER_TAP;
    }
    let across = thickness(in.uv, vec2f(-1.5, 0.0)) - thickness(in.uv, vec2f(1.5, 0.0));
    let down = thickness(in.uv, vec2f(0.0, -1.5)) - thickness(in.uv, vec2f(0.0, 1.5));
    let normal = normalize(vec3f(across, down, 0.55));
    overhead = mix(2.0, overhead, is_lit);
    let lit = pow(own, vec3f(0.62 + 0.1 * overhead)) * (1.1 - 0.055 * overhead);
    let whiteness = edge * (0.3 - 0.28 * normal.y) + 0.6 * pow(max(dot(normal, SUN), 0.0), 36.0);
    let color = mix(lit, vec3f(1.0), whiteness * is_lit);
    return vec4f(select(color, to_linear(color), BLENDS_LIGHT), 1.0) * cover;
}
