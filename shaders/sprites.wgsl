// A textured quad for each sprite. The renderer declares NEAREST_WHOLE, LAST_UV and the constants of src/draw/cover.rs.

struct Corner {
    @builtin(position) clip: vec4f,
    // In pixels from the quad's centre, along its own axes.
    @location(0) place: vec2f,
    // Half the quad's size in pixels.
    @location(1) @interpolate(flat) half: vec2f,
    // The frame's centre in the atlas and its side, in texels; then the mip level.
    @location(2) @interpolate(flat) cell: vec4f,
    @location(3) @interpolate(flat) color: vec4f,
    // xyz: the result of `blend_of`. w: the true area over the drawn area.
    @location(4) @interpolate(flat) blend: vec4f,
    // x: the erosion. y: 1 for a cutout. z: a ring's width in pixels, or negative without a ring. w: the ring's
    // softness.
    @location(5) @interpolate(flat) style: vec4f,
    // xy: a sharp sprite's size in its own pixels. zw: its frame's size in texels. All are zero for other sprites.
    @location(6) @interpolate(flat) sharp: vec4f,
}

// Scales the component of a vector that is at right angles to a `hinge` by a `factor`.
fn squashed(v: vec2f, hinge: vec2f, factor: f32) -> vec2f {
    let up = vec2f(-hinge.y, hinge.x);
    return v + up * dot(v, up) * (factor - 1.0);
}

// One of a quad's four vertices. The quad is tilted about the `hinge`, which scales its height by `squash`.
fn corner_of(rows: vec3u, vertex: u32, hinge: vec2f, squash: f32) -> Corner {
    var out: Corner;
    let material = material_of(rows);
    let velocity = velocity_of(rows, material);
    var position = position_of(rows, material);
    if !has(material, MATERIAL_PIXEL_SIZE) {
        position = moved_on(position, velocity, material);
    }
    let clip = view.projection * vec4f(position, 1.0);
    let pixels_per_unit = view.scale / clip.w;
    var size = unpack_floats(color_size[rows.z]) * pixels_per_unit;
    if clip.w < NEAREST || size.x <= 0.0 {
        out.clip = OFF_SCREEN;
        return out;
    }

    var centre = to_pixels(clip);
    var axis = axis_of(rows);
    if has(material, MATERIAL_STREAKS) {
        let tail = view.projection * vec4f(position - velocity * unpack_floats(streak_style_pixel[rows.x]).y, 1.0);
        let streak = centre - to_pixels(tail);
        if tail.w >= NEAREST && length(streak) > 1e-3 {
            axis = normalize(streak);
            size.x += length(streak);
            centre -= streak * 0.5;
        }
    }
    let rightwards = squashed(axis, hinge, squash);
    let upwards = squashed(vec2f(-axis.y, axis.x), hinge, squash);
    centre -= rightwards * size.x * material.pivot.x + upwards * size.y * material.pivot.y;
    if has(material, MATERIAL_SHARP) {
        // With its corner on the corner of a pixel, the sprite covers the same pattern of pixels wherever it is.
        var pixel = 1.0;
        if has(material, MATERIAL_PIXEL_SIZE) {
            pixel = bitcast<f32>(streak_style_pixel[rows.z]) * pixels_per_unit;
        }
        out.sharp = vec4f(max(floor(size / pixel + 0.5), vec2f(1.0)), material.texels);
        size = out.sharp.xy * pixel;
        let from_corner = (view.size - size) * 0.5;
        centre = floor(centre + from_corner + NEAREST_WHOLE) - from_corner;
    }

    // The drawn size is at least one pixel each way, and the edges fade over one more. So the light that reaches the
    // screen does not depend on where the particle falls between pixels.
    let drawn_size = max(size, vec2f(1.0));
    let ramps = vec2f(length(upwards), length(rightwards)) / squash;
    out.place = (vec2f(f32(vertex & 1u), f32(vertex >> 1u)) - 0.5) * (drawn_size + ramps);
    let corner = centre + rightwards * out.place.x + upwards * out.place.y;
    out.clip = vec4f(corner * 2.0 / view.size, 0.5, 1.0);
    out.half = drawn_size * 0.5;

    let cell = material.cell;
    let frame = material_axis_z[rows.x] >> 16u;
    let middle = cell.xy + (vec2f(f32(frame % u32(cell.w)), f32(frame / u32(cell.w))) + 0.5) * cell.z;
    out.cell = vec4f(middle, cell.z, level_for(cell.z, min(drawn_size.x, drawn_size.y)));
    out.color = color_of(rows);
    out.blend = vec4f(blend_of(material), size.x * size.y / (drawn_size.x * drawn_size.y));
    out.style = vec4f(0.0, f32(has(material, MATERIAL_CUTOUT)), -1.0, material.ring_softness);
    if has(material, MATERIAL_ERODES) {
        out.style.x = unpack_floats(streak_style_pixel[rows.y]).x;
    }
    if has(material, MATERIAL_RING) {
        out.style.z = unpack_floats(streak_style_pixel[rows.y]).y * pixels_per_unit;
    }
    return out;
}

// Removes the part of a texture whose alpha is under the erosion. `edge` is the change of alpha over one pixel, which
// anti-aliases the cut. Dividing by the alpha makes the rest of a cutout solid.
fn eroded(texel: vec4f, style: vec2f, edge: f32) -> vec4f {
    let cutout = saturate((texel.a - style.x) / edge) / max(texel.a, LEAST_ALPHA);
    return texel * mix(saturate((texel.a - style.x * (1.0 + edge)) / edge + 1.0), cutout, style.y);
}

// How much of a pixel a ring covers. `inwards` is the distance from the outer edge, in the same unit as `width`, and
// `slope` converts that unit to pixels.
fn ring_profile(inwards: f32, slope: f32, width: f32, softness: f32) -> f32 {
    let hard = max(saturate(inwards * slope + 0.5) + saturate((width - inwards) * slope + 0.5) - 1.0, 0.0);
    return hard * saturate((width - inwards + 1.0) / max(softness * width, LEAST_FADE_PIXELS));
}

// How much of the pixel at `place` a ring covers, whose outer edge touches the sides of its quad.
fn ring_cover(place: vec2f, half: vec2f, width: f32, softness: f32) -> f32 {
    let inwards = (1.0 - length(place / half)) * half.x;
    // Converts `inwards` to pixels. The ring is thinner on the flat side of an ellipse.
    let slope = (length(place / half) + RING_EPSILON) / (length(place / (half * half)) * half.x + RING_EPSILON);
    return ring_profile(inwards, slope, width, softness);
}

// Snaps a `place` to the centre of one of a sharp sprite's own pixels. The result is from 0 to 1, with y up.
fn in_own_pixel(place: vec2f, in: Corner) -> vec2f {
    // A pixel's centre may lie exactly between two of the sprite's own, and would flicker without the nudge of 0.01.
    return (floor(((place + 0.01) / in.half + 1.0) * 0.5 * in.sharp.xy) + 0.5) / in.sharp.xy;
}

// Reads a sharp frame without filtering. `uv` runs from 0 to 1 across the frame and down it.
fn nearest_texel(uv: vec2f, in: Corner) -> vec4f {
    return textureLoad(atlas, vec2u(in.cell.xy - 0.5 * in.cell.z + min(saturate(uv), vec2f(LAST_UV)) * in.sharp.zw), 0);
}

fn smooth_texel(place: vec2f, in: Corner) -> vec4f {
    return sample_frame(in.cell.xy, in.cell.z, place / in.half * vec2f(0.5, -0.5), in.cell.w);
}

fn shade_sprite(in: Corner) -> vec4f {
    var place = in.place;
    var texel = smooth_texel(place, in);
    var ramp = saturate(in.half + 0.5 - abs(place));
    let to_right = dpdx(place);
    let to_below = dpdy(place);
    var edge = NARROWEST_ERODED_EDGE;
    if any(in.style.xy > vec2f(0.0)) {
        // The workers look to the right and down too. fwidth would look the other way from every other pixel.
        let beside = vec2f(smooth_texel(place + to_right, in).a, smooth_texel(place + to_below, in).a);
        edge = max(abs(beside.x - texel.a) + abs(beside.y - texel.a), edge);
    }
    if in.sharp.x > 0.0 {
        let uv = in_own_pixel(place, in);
        texel = nearest_texel(vec2f(uv.x, 1.0 - uv.y), in);
        ramp = vec2f(uv > vec2f(0.0)) * vec2f(uv < vec2f(1.0));
        place = (uv * 2.0 - 1.0) * in.half;
        edge = SHARP_ERODED_EDGE;
    }
    texel = eroded(texel, in.style.xy, edge);
    if in.style.z >= 0.0 {
        texel *= ring_cover(place, in.half, in.style.z, in.style.w);
    }
    return shaded(texel, in.color, in.blend.xyz, ramp.x * ramp.y * in.blend.w);
}
