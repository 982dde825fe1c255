// Bloom, tone mapping, and the one encoding to sRGB. The renderer declares the VIEW_ constants.

struct Finish {
    background: vec3f,
    bloom: f32,
    // The range of the noise that hides banding in faint gradients.
    dither: f32,
}

// A pipeline is built for each combination in use.
override BLOOMS = false;
override TONE_MAPS = false;
override BLENDS_LIGHT = false;
override VIEW = 0u;
override TRANSPARENT = false;
override FADES_BLOOM = false;

@group(0) @binding(0) var<uniform> finish: Finish;
@group(0) @binding(1) var smooth_sampler: sampler;
@group(0) @binding(2) var source: texture_2d<f32>;
@group(1) @binding(0) var glow: texture_2d<f32>;

// Light is clamped to this before it is blurred. A half float may overflow to infinity, which the blur would spread.
const BRIGHTEST = 64.0;
// The same clamp for the picture itself, just under the greatest half float.
const BRIGHTEST_STORED = 6e4;
// A soft threshold: the share of a pixel that glows is (peak + offset) / (peak + knee).
const THRESHOLD_OFFSET = 0.05;
const THRESHOLD_KNEE = 0.3;
// How far out the taps lie, in texels. They give the weights SHRINK and SPREAD of src/raster/glow.rs.
const SHRINK_OFFSET = 0.85;
const SPREAD_OFFSET = 0.6;
// Wider levels count for less, which gives a tight core and a faint halo.
const SPREAD_WEIGHT = 0.8;
// This share of the brightest channel's excess over 1 is added to every channel, so that any colour ends as white.
const SPILL = 0.035;
// Where a glow fades towards the picture's edges, it does so over this share of each side.
const FADED_SHARE = 0.16;
// The Rec. 709 weights.
const LUMINANCE = vec3f(0.2126, 0.7152, 0.0722);

// Four bilinear taps, `spread` texels out on the diagonals from a place in the source. Each level has exactly half the
// texels of the one before, rounded up, so places are in texels and not in shares of a side.
fn blur(texel: vec2f, spread: f32) -> vec3f {
    let uv = texel / vec2f(textureDimensions(source));
    let step = spread / vec2f(textureDimensions(source));
    return 0.25 * (tap(uv + step) + tap(uv - step) + tap(uv + vec2f(step.x, -step.y)) + tap(uv - vec2f(step.x, -step.y)));
}

fn tap(uv: vec2f) -> vec3f {
    return min(textureSampleLevel(source, smooth_sampler, uv, 0.0).rgb, vec3f(BRIGHTEST));
}

@fragment
fn gather_glow(in: Screen) -> @location(0) vec4f {
    var light = blur(in.pixel.xy * 2.0, 1.0);
    if !BLENDS_LIGHT {
        // Display values add up far faster than light does, so only what the screen can show glows.
        light = to_linear(light / max(peak(light), 1.0));
    }
    // Dim things, such as smoke, glow less than in proportion.
    return vec4f(light * (peak(light) + THRESHOLD_OFFSET) / (peak(light) + THRESHOLD_KNEE), 0.0);
}

@fragment
fn shrink_glow(in: Screen) -> @location(0) vec4f {
    return vec4f(blur(in.pixel.xy * 2.0, SHRINK_OFFSET), 0.0);
}

@fragment
fn spread_glow(in: Screen) -> @location(0) vec4f {
    return vec4f(blur(in.pixel.xy * 0.5, SPREAD_OFFSET) * SPREAD_WEIGHT, 0.0);
}

// Light under the knee is unchanged. Above it, each channel follows a Reinhard curve. The channels roll off separately,
// as on film, so bright orange turns yellow and then white.
fn tone_map(light: vec3f) -> vec3f {
    let knee = 0.7;
    let spilt = light + SPILL * max(peak(light) - 1.0, 0.0);
    let over = max(spilt - knee, vec3f(0.0));
    let room = 1.0 - knee;
    return spilt - over + room * over / (over + room + 1e-5);
}

// The colour of the overdraw view: black for no layers, then blue, green, yellow, red and white at 1, 4, 16, 64 and
// 256.
fn heat(layers: f32) -> vec3f {
    var scale = array(vec3f(0.1, 0.15, 0.7), vec3f(0.1, 0.7, 0.3), vec3f(0.95, 0.85, 0.1), vec3f(0.9, 0.1, 0.05), vec3f(1.0));
    let place = clamp(log2(max(layers, 1.0)) * 0.5, 0.0, 3.999);
    return mix(scale[u32(place)], scale[u32(place) + 1u], fract(place)) * min(layers, 1.0);
}

@fragment
fn compose(in: Screen) -> @location(0) vec4f {
    let scene = min(textureLoad(source, vec2u(in.pixel.xy), 0), vec4f(BRIGHTEST_STORED));
    if VIEW == VIEW_OVERDRAW {
        return vec4f(heat(scene.r), 1.0);
    }
    var light: vec3f;
    if BLENDS_LIGHT {
        light = scene.rgb + to_linear(finish.background) * (1.0 - scene.a);
    } else {
        light = to_linear(scene.rgb + finish.background * (1.0 - scene.a));
    }
    if BLOOMS {
        let edge = smoothstep(vec2f(0.0), vec2f(FADED_SHARE), min(in.uv, 1.0 - in.uv));
        let kept = select(1.0, edge.x * edge.y, FADES_BLOOM);
        let under = in.pixel.xy * 0.5 / vec2f(textureDimensions(glow));
        light += textureSampleLevel(glow, smooth_sampler, under, 0.0).rgb * (finish.bloom * kept);
    }
    light = saturate(select(light, tone_map(light), TONE_MAPS));
    if VIEW == VIEW_LUMINANCE {
        light = vec3f(dot(light, LUMINANCE));
    }

    let color = to_display(light) + (fract(dot(in.pixel.xy, NOISE_STEPS)) - 0.5) * finish.dither;
    return vec4f(color, select(1.0, scene.a, TRANSPARENT));
}
