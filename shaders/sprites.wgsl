// A textured quad for each particle. The output is premultiplied, and additive light has alpha 0,
// so one blend state draws every kind and a worker's whole buffer is one draw.

@group(1) @binding(0) var atlas: texture_2d<f32>;
@group(1) @binding(1) var atlas_sampler: sampler;

// The target is the 8-bit screen itself, which clips light and encodes it as sRGB.
override DIRECT = false;
override BLENDS_LIGHT = false;

// Mip levels. A blend of two filtered levels is softer than a pixel's own square.
const SHARPENING = 0.25;

struct Corner {
    @builtin(position) clip: vec4f,
    // In pixels from the quad's centre, along its own axes.
    @location(0) place: vec2f,
    // Half the quad's size in pixels, then atlas units per pixel.
    @location(1) @interpolate(flat) shape: vec4f,
    // The frame's centre in the atlas, and how far from it to sample at the finer and the coarser mip level.
    @location(2) @interpolate(flat) cell: vec4f,
    @location(5) @interpolate(flat) level: f32,
    @location(3) @interpolate(flat) color: vec4f,
    // Brightness; the share of the quad that the particle really fills; 1 if it covers; 1 if squared.
    @location(4) @interpolate(flat) blend: vec4f,
}

fn turns_of(p: Particle) -> f32 {
    let kind = &kinds[p.kind];
    var turns = drawn(kind.angle, p.identity, DRAW_ANGLE)
        + drawn(kind.direction, p.identity, DRAW_DIRECTION)
        + drawn(kind.spread, p.identity, DRAW_SPREAD) * (unit(p.identity, DRAW_FAN) - 0.5);
    if has(p, KIND_END_ANGLE) {
        turns = mix(turns, drawn(kind.end_angle, p.identity, DRAW_END_ANGLE), p.progress);
    }
    return turns + drawn(kind.spin, p.identity, DRAW_SPIN) * p.age;
}

fn frame_of(p: Particle) -> u32 {
    let kind = &kinds[p.kind];
    // A particle is drawn at ages from 1 to its life less 1. The half keeps an exact share from rounding down.
    var frame = clamp(((p.age - 1.0) * kind.frames + 0.5) / max(p.life - 1.0, 1.0), 0.0, kind.frames - 1.0);
    if has(p, KIND_TIMED_FRAMES) {
        // The nudge keeps a frame that is due exactly now from rounding down.
        frame = p.age * kind.frames_per_step + 1e-3;
    }
    let start = select(0.0, unit(p.identity, DRAW_FRAME) * kind.frames, has(p, KIND_RANDOM_FRAME));
    return (u32(frame) + u32(start)) % u32(kind.frames);
}

@vertex
fn place_corner(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Corner {
    var out: Corner;
    let index = instance * batch.per_instance + vertex / 4u;
    let p = read_particle(min(index, batch.count - 1u));
    let kind = &kinds[p.kind];
    let clip = view.projection * vec4f(p.position, 1.0);
    if index >= batch.count || clip.w < NEAREST || p.size <= 0.0 {
        out.clip = vec4f(2.0, 2.0, 2.0, 1.0);
        return out;
    }

    var centre = to_pixels(clip);
    var size = vec2f(1.0, kind.aspect) * p.size * view.scale / clip.w;
    var axis = vec2f(1.0, 0.0);
    if has(p, KIND_TURNS) {
        let radians = TAU * fract(turns_of(p));
        axis = vec2f(cos(radians), sin(radians));
        size.y *= abs(cos(TAU * fract(drawn(kind.tumble, p.identity, DRAW_TUMBLE) * p.age)));
    }
    if kind.stretch > 0.0 {
        // The tail reaches back neither before the birth nor through the floor.
        var tail = p.position - p.velocity * (min(kind.stretch, p.age) * STEP_SECONDS);
        tail = mix(tail, p.position, max(p.ground - tail.y, 0.0) / max(p.position.y - tail.y, 1e-6));
        let tail_clip = view.projection * vec4f(tail, 1.0);
        let streak = centre - to_pixels(tail_clip);
        if tail_clip.w >= NEAREST && length(streak) > 1e-3 {
            axis = normalize(streak);
            size.x += length(streak);
            centre -= streak * 0.5;
        }
    }

    // No side is under a pixel, and the edges ramp over one more: the light that reaches the
    // screen then depends on the size alone, not on where the particle falls between pixels.
    let drawn_size = max(size, vec2f(1.0));
    out.place = (vec2f(f32(vertex & 1u), f32((vertex >> 1u) & 1u)) - 0.5) * (drawn_size + 1.0);
    let corner = centre + axis * out.place.x + vec2f(-axis.y, axis.x) * out.place.y;
    out.clip = vec4f(corner * 2.0 / view.size, 0.5, 1.0);

    let cell = kind.cell;
    var middle = cell.xy + 0.5 * cell.z;
    if has(p, KIND_FRAMES) {
        let frame = frame_of(p);
        middle += vec2f(f32(frame % u32(cell.w)), f32(frame / u32(cell.w))) * cell.z;
    }
    // Frames are aligned powers of two, so no mip mixes two; staying half a texel inside the frame keeps the
    // filter from reaching a neighbour. Each level keeps its own half: a coarser one's would square a small disc.
    out.level = clamp(log2(cell.z / min(drawn_size.x, drawn_size.y)) - SHARPENING, 0.0, log2(cell.z));
    if CHEAP {
        out.level = round(out.level);
    }
    let reach = max(cell.z - exp2(floor(out.level) + vec2f(0.0, 1.0)), vec2f(0.0)) * 0.5;
    let texel = 1.0 / f32(textureDimensions(atlas).x);
    out.shape = vec4f(drawn_size * 0.5, vec2f(1.0, -1.0) * cell.z * texel / drawn_size);
    out.cell = vec4f(middle * texel, reach * texel);

    out.color = vec4f(p.color.rgb * select(p.color.a, 1.0, has(p, KIND_UNFADED)), p.color.a);
    let filled = size.x * size.y / (drawn_size.x * drawn_size.y);
    out.blend = vec4f(p.brightness, filled, f32(has(p, KIND_COVERS)), f32(has(p, KIND_SQUARED)));
    return out;
}

fn sample_level(in: Corner, level: f32, reach: f32) -> vec4f {
    let uv = in.cell.xy + clamp(in.place * in.shape.zw, vec2f(-reach), vec2f(reach));
    return textureSampleLevel(atlas, atlas_sampler, uv, level);
}

@fragment
fn shade(in: Corner) -> @location(0) vec4f {
    var texel = sample_level(in, floor(in.level), in.cell.z);
    if !CHEAP {
        texel = mix(texel, sample_level(in, floor(in.level) + 1.0, in.cell.w), fract(in.level));
    }
    let ramp = saturate(in.shape.xy + 0.5 - abs(in.place));
    let cover = texel.a * in.color.a * in.blend.z;
    var light = texel.rgb * in.color.rgb * mix(1.0, texel.a, in.blend.w);
    if BLENDS_LIGHT {
        // Added light fades as a display value, so one glow looks the same in either space.
        let alpha = max(mix(1.0, cover, in.blend.z), peak(light));
        let straight = light / max(alpha, 1e-5);
        light = select(to_linear(straight), nearly_linear(straight), DIRECT) * alpha;
    }
    light *= in.blend.x;
    let shaded = vec4f(select(light, spill(light), DIRECT && BLENDS_LIGHT), cover) * (ramp.x * ramp.y * in.blend.y);
    return select(shaded, vec4f(1.0, 0.0, 0.0, 0.0), view.counts_overdraw != 0u);
}
