// What sprites and ribbons share: the atlas, and the way from a texel to the picture. The output is premultiplied, and
// additive light has alpha 0, so one blend state draws every material and a worker's batch is one draw.
// The renderer declares SHARPENING and BLENDED_SHARE.

@group(1) @binding(0) var atlas: texture_2d<f32>;
@group(1) @binding(1) var atlas_sampler: sampler;

override BLENDS_LIGHT = false;

const OFF_SCREEN = vec4f(2.0, 2.0, 2.0, 1.0);

// The mip level for a frame of `side` texels that is drawn this many `pixels` across. Its fraction is the weight of the
// next coarser level.
fn level_for(side: f32, pixels: f32) -> f32 {
    let exact = clamp(log2(side / pixels) - SHARPENING, 0.0, log2(side));
    return floor(exact) + saturate((fract(exact) - 0.5) / BLENDED_SHARE + 0.5);
}

// Samples a frame of this `side` around its `centre`, both in texels, at an `offset` of up to half a frame.
//
// Frames are aligned powers of two, so no mip level mixes two frames. Staying half a texel inside the frame keeps the
// filter from reaching a neighbour. Each level has its own margin, since the coarser level's would make a small disc
// look square.
fn sample_frame(centre: vec2f, side: f32, offset: vec2f, level: f32) -> vec4f {
    let per_texel = 1.0 / f32(textureDimensions(atlas).x);
    let reach = max(side - exp2(floor(level) + vec2f(0.0, 1.0)), vec2f(0.0)) * 0.5;
    let finer = (centre + clamp(offset * side, -reach.xx, reach.xx)) * per_texel;
    let coarser = (centre + clamp(offset * side, -reach.yy, reach.yy)) * per_texel;
    return mix(
        textureSampleLevel(atlas, atlas_sampler, finer, floor(level)),
        textureSampleLevel(atlas, atlas_sampler, coarser, floor(level) + 1.0),
        fract(level),
    );
}

// x: the brightness. y: 1 if the material is alpha-blended. z: 1 if the texture's alpha counts twice.
fn blend_of(material: Material) -> vec3f {
    return vec3f(material.brightness, f32(has(material, MATERIAL_COVERS)), f32(has(material, MATERIAL_SQUARED)));
}

// `filled` is the share of the pixel that the particle really fills.
fn shaded(texel: vec4f, color: vec4f, blend: vec3f, filled: f32) -> vec4f {
    let cover = texel.a * color.a * blend.y;
    var light = texel.rgb * color.rgb * mix(1.0, texel.a, blend.z);
    if BLENDS_LIGHT {
        // Additive light is converted while premultiplied, so a glow fades in the same way in either blend space. An
        // alpha-blended colour is divided by its alpha first, so it keeps its hue as it fades.
        let alpha = max(mix(1.0, cover, blend.y), peak(light));
        light = to_linear(light / max(alpha, 1e-5)) * alpha;
    }
    return select(vec4f(light * blend.x, cover) * filled, vec4f(1.0, 0.0, 0.0, 0.0), view.counts_overdraw != 0u);
}
