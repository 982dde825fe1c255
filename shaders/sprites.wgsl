// A textured quad for each particle.

// Rounds to the nearest, but a tie always the same way.
const NEAREST_WHOLE = 0.501;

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
    // `blend_of`, and the share of the quad that the particle really fills.
    @location(4) @interpolate(flat) blend: vec4f,
    // The erosion, and 1 for a cutout. A ring's width in pixels, below zero without one, and its softness.
    @location(6) @interpolate(flat) style: vec4f,
    // A sharp sprite's own pixels across and down, and its frame's texels. `cell` is then the frame's corner in texels.
    @location(7) @interpolate(flat) sharp: vec4f,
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
    var p = read_particle(min(index, batch.count - 1u));
    let kind = &kinds[p.kind];
    let is_sharp = STYLED && (kind.pixel > 0.0 || view.is_pixel_art != 0u);
    let grain = kind.pixel * p.scale;
    if STYLED && grain > 0.0 {
        let half = max(round(vec2f(1.0, kind.aspect) * p.size / grain), vec2f(1.0)) * 0.5;
        p.position = vec3f((floor(p.position.xy / grain - half + NEAREST_WHOLE) + half) * grain, p.position.z);
    }
    let clip = view.projection * vec4f(p.position, 1.0);
    if index >= batch.count || clip.w < NEAREST || p.size <= 0.0 || has(p, KIND_HIDDEN) {
        out.clip = OFF_SCREEN;
        return out;
    }

    var centre = to_pixels(clip);
    var size = vec2f(1.0, kind.aspect) * p.size * view.scale / clip.w;
    var axis = vec2f(1.0, 0.0);
    if has(p, KIND_TURNS) || p.turns != 0.0 {
        let radians = TAU * fract(turns_of(p) + p.turns);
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

    if is_sharp {
        // With its corner on a pixel's, it covers the same pattern of them wherever it is.
        let pixel = select(1.0, grain * view.scale / clip.w, grain > 0.0);
        out.sharp = vec4f(max(round(size / pixel), vec2f(1.0)), kind.texels);
        size = out.sharp.xy * pixel;
        let from_corner = (view.size - size) * 0.5;
        centre = floor(centre + from_corner + NEAREST_WHOLE) - from_corner;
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
    out.level = level_for(cell.z, min(drawn_size.x, drawn_size.y));
    if CHEAP {
        out.level = round(out.level);
    }
    let texel = 1.0 / f32(textureDimensions(atlas).x);
    out.shape = vec4f(drawn_size * 0.5, vec2f(1.0, -1.0) * cell.z * texel / drawn_size);
    out.cell = select(vec4f(middle, reach_at(cell.z, out.level)) * texel, (middle - 0.5 * cell.z).xyxy, is_sharp);

    out.color = color_of(p);
    out.blend = vec4f(blend_of(p), size.x * size.y / (drawn_size.x * drawn_size.y));
    if STYLED {
        let at = between(p.progress);
        let style = mix(bitcast<vec2f>(kind.styles[at.sample]), bitcast<vec2f>(kind.styles[at.sample + 1u]), at.part);
        let ring = select(-1.0, style.y * p.scale * view.scale / clip.w, has(p, KIND_RING));
        out.style = vec4f(style.x, f32(has(p, KIND_CUTOUT)), ring, kind.ring_softness);
    }
    return out;
}

// What is left of a texel once all that is thinner than the erosion has gone. Its alpha changes by `edge` in a pixel.
fn eroded(texel: vec4f, style: vec2f, edge: f32) -> vec4f {
    let cutout = saturate((texel.a - style.x) / edge) / max(texel.a, 1e-4);
    return texel * mix(saturate((texel.a - style.x * (1.0 + edge)) / edge + 1.0), cutout, style.y);
}

// How much of the pixel at `place` a ring covers, whose outer edge touches the sides of its quad.
fn ring_cover(place: vec2f, half: vec2f, width: f32, softness: f32) -> f32 {
    let inwards = (1.0 - length(place / half)) * half.x;
    // Pixels across the ring to each of those, which are fewer on the flat side of an ellipse.
    let slope = (length(place / half) + 1e-6) / (length(place / (half * half)) * half.x + 1e-6);
    let hard = max(saturate(inwards * slope + 0.5) + saturate((width - inwards) * slope + 0.5) - 1.0, 0.0);
    return hard * saturate((width - inwards + 1.0) / max(softness * width, 1e-3));
}

@fragment
fn shade(in: Corner) -> @location(0) vec4f {
    let offset = in.place * in.shape.zw;
    var texel = sample_frame(in.cell.xy, offset, floor(in.level), in.cell.z);
    if !CHEAP {
        texel = mix(texel, sample_frame(in.cell.xy, offset, floor(in.level) + 1.0, in.cell.w), fract(in.level));
    }
    var ramp = saturate(in.shape.xy + 0.5 - abs(in.place));

    if STYLED {
        var edge = max(fwidth(texel.a), 0.01);
        var place = in.place;
        if in.sharp.x > 0.0 {
            // The nudge keeps a pixel's centre that lies on a line between two of the sprite's from flickering.
            let uv = (floor(((in.place + 0.01) / in.shape.xy + 1.0) * 0.5 * in.sharp.xy) + 0.5) / in.sharp.xy;
            ramp = vec2f(uv > vec2f(0.0)) * vec2f(uv < vec2f(1.0));
            texel = textureLoad(atlas, vec2u(in.cell.xy + min(saturate(vec2f(uv.x, 1.0 - uv.y)), vec2f(0.9999)) * in.sharp.zw), 0);
            place = (uv * 2.0 - 1.0) * in.shape.xy;
            edge = 1e-3;
        }
        texel = eroded(texel, in.style.xy, edge);
        if in.style.z >= 0.0 {
            texel *= ring_cover(place, in.shape.xy, in.style.z, in.style.w);
        }
    }
    return shaded(texel, in.color, in.blend.xyz, ramp.x * ramp.y * in.blend.w);
}
