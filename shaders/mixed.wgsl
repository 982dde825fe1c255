// The mixed layer: sprites, layered sprites and pieces of ribbon, in the order that the workers have given them.
// src/raster/layered.rs paints layered sprites in the same way. The renderer declares RAMP_SIDE, RAMP_TAP and the
// constants of src/draw/cover.rs.

// In pixels. It keeps a divisor from being zero.
const LEAST_RING_WIDTH = 1e-3;

// Holds either a sprite's `Corner` or a ribbon's `Edge`.
struct Vertex {
    @builtin(position) clip: vec4f,
    @location(0) place: vec4f,
    @location(1) color: vec4f,
    @location(2) @interpolate(flat) half: vec2f,
    @location(3) @interpolate(flat) cell: vec4f,
    @location(4) @interpolate(flat) blend: vec4f,
    @location(5) @interpolate(flat) style: vec4f,
    @location(6) @interpolate(flat) sharp: vec4f,
    // How far the texture has scrolled, and the matte.
    @location(7) @interpolate(flat) scrolls: vec4f,
    // The parts of the material that the fragment stage needs. They are passed here because, on some drivers, helper
    // invocations cannot read a storage buffer.
    @location(8) @interpolate(flat) matte: vec4f,
    @location(9) @interpolate(flat) flags_and_ramp: vec3u,
    @location(10) @interpolate(flat) squash_and_wraps: vec2f,
}

@vertex
fn place_vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Vertex {
    let index = instance * batch.per_instance + vertex / STRIP_VERTICES;
    let own = vertex % STRIP_VERTICES;
    // Each item has two rows. The last plane of its second row names the item that is drawn in its place.
    let second_rows = rows_of(2u * min(index, batch.count - 1u) + 1u);
    let rows = rows_of(streak_style_pixel[second_rows.z] - batch.first_row);
    let material = material_of(rows);
    var out: Vertex;
    if has(material, MATERIAL_RIBBON) {
        let edge = edge_of(rows, own);
        out.clip = edge.clip;
        out.place = edge.place;
        out.color = edge.color;
        out.cell = edge.cell;
        out.blend = edge.blend;
    } else {
        // A sprite takes the first quad of its strip, and the others have no area.
        let corner = corner_of(rows, min(own, 2u + (own & 1u)), axis_of(rows + 1u), material.squash);
        out = Vertex(corner.clip, vec4f(corner.place, 0.0, 0.0), corner.color, corner.half, corner.cell, corner.blend,
            corner.style, corner.sharp, color_of(rows + 1u), vec4f(), vec3u(), vec2f());
    }
    out.matte = material.matte;
    out.flags_and_ramp = vec3u(material.flags, material.ramp);
    out.squash_and_wraps = vec2f(material.squash, material.ring_wraps);
    out.clip = select(OFF_SCREEN, out.clip, index < batch.count);
    return out;
}

// The texture moves to the right and up, and `uv` runs down.
fn scrolled(uv: vec2f, scroll: vec2f, repeats: vec2<bool>) -> vec2f {
    let moved = uv + scroll * vec2f(-1.0, 1.0);
    return select(moved, fract(moved), repeats);
}

// The mip level for a frame of this `side` that is drawn so many pixels across before its tilt.
fn tilted_level(side: f32, pixels: f32, material: Material) -> f32 {
    return level_for(side, max(pixels * sqrt(material.squash), 1.0));
}

// The factor that erosion puts on a texel of this `alpha`, as in src/draw/cover.rs. `change` is the change of
// `thickness` over one pixel, which anti-aliases the cut.
fn erosion_coverage(material: Material, erosion: f32, thickness: f32, alpha: f32, change: f32) -> f32 {
    let reads_alpha = !has(material, MATERIAL_MATTE) || has(material, MATERIAL_CONFINES);
    let edge = select(max(change, NARROWEST_MATTE_EDGE), change, reads_alpha);
    let is_cutout = has(material, MATERIAL_CUTOUT);
    let band = material.matte.w;
    var coverage = saturate((thickness - erosion * (1.0 + edge)) / edge + 1.0);
    if band > 0.0 {
        let behind_front = erosion * (1.0 + band) - thickness;
        coverage = saturate(behind_front / edge) * saturate((band - behind_front) / select(band, edge, is_cutout));
    } else if is_cutout {
        coverage = saturate((thickness - erosion) / edge);
    }
    return select(coverage, coverage / max(alpha, select(SOLID_FROM, LEAST_ALPHA, reads_alpha)), is_cutout);
}

fn ramp_color(material: Material, brightness: f32) -> vec4f {
    let entry = u32(saturate(brightness) * f32(RAMP_SIDE * RAMP_SIDE - 1u) + 0.5);
    return textureLoad(atlas, material.ramp + vec2u(entry % RAMP_SIDE, entry / RAMP_SIDE), 0);
}

// A texel, with the thickness that erosion reads and the brightness that a ramp reads.
struct LayerSample {
    texel: vec4f,
    thickness: f32,
    brightness: f32,
}

fn read_layers(in: Corner, place: vec2f, scrolls: vec4f, material: Material) -> LayerSample {
    let on_circle = place / in.half;
    let inwards = (1.0 - length(on_circle)) * in.half.x;
    let flat_uv = on_circle * vec2f(0.5, -0.5) + 0.5;
    let pixels = 2.0 * min(in.half.x, in.half.y);
    let wraps = material.ring_wraps > 0.0;
    // A wrapped ring has polar coordinates: u runs round it, and v from its outer edge to its inner one.
    let ring_width = in.style.z;
    let turns = atan2(on_circle.x, on_circle.y) / radians(360.0);
    let around = vec2f(turns * material.ring_wraps, inwards / max(ring_width, LEAST_RING_WIDTH));
    let repeats = vec2(has(material, MATERIAL_SCROLLS_X) || wraps, has(material, MATERIAL_SCROLLS_Y));
    let uv = scrolled(select(flat_uv, around, wraps), scrolls.xy, repeats);
    let level = tilted_level(in.cell.z, select(pixels, ring_width, wraps), material);
    var texel = sample_frame(in.cell.xy, in.cell.z, uv - 0.5, level);
    let is_sharp = in.sharp.x > 0.0;
    if is_sharp {
        texel = nearest_texel(uv, in);
    }

    var thickness = texel.a;
    if has(material, MATERIAL_MATTE) {
        let matte = material.matte;
        let repeats = vec2(has(material, MATERIAL_MATTE_SCROLLS_X), has(material, MATERIAL_MATTE_SCROLLS_Y));
        let offset = scrolled(flat_uv, scrolls.zw, repeats) - 0.5;
        thickness = sample_frame(matte.xy + 0.5 * matte.z, matte.z, offset, tilted_level(matte.z, pixels, material)).a;
        if has(material, MATERIAL_CONFINES) {
            texel *= thickness;
            thickness = texel.a;
        }
    }
    return LayerSample(texel, thickness, (texel.r + texel.g + texel.b) / 3.0);
}

fn shade_layered(in: Corner, scrolls: vec4f, material: Material) -> vec4f {
    let is_sharp = in.sharp.x > 0.0;
    let to_right = dpdx(in.place);
    let to_below = dpdy(in.place);
    let per_pixel = sqrt(to_right * to_right + to_below * to_below);
    var place = in.place;
    // A box filter: how much of the pixel lies inside the quad, along each of the quad's axes.
    let inside_upper = saturate((in.half - place) / per_pixel + 0.5);
    let inside_lower = saturate((in.half + place) / per_pixel + 0.5);
    var inside = max(inside_upper + inside_lower - 1.0, vec2f(0.0));
    if is_sharp {
        let own = in_own_pixel(place, in);
        inside = vec2f(own > vec2f(0.0)) * vec2f(own < vec2f(1.0));
        place = (own * 2.0 - 1.0) * in.half;
    }

    // The differences to the pixels on the right and below anti-alias the eroded edge and the ramp's steps.
    let here = read_layers(in, place, scrolls, material);
    var edge = SHARP_ERODED_EDGE;
    var tap = 0.0;
    if has(material, MATERIAL_ERODES | MATERIAL_RAMP) && !is_sharp {
        let right = read_layers(in, place + to_right, scrolls, material);
        let below = read_layers(in, place + to_below, scrolls, material);
        edge = max(abs(right.thickness - here.thickness) + abs(below.thickness - here.thickness), NARROWEST_ERODED_EDGE);
        tap = (abs(right.brightness - here.brightness) + abs(below.brightness - here.brightness)) * RAMP_TAP;
    }

    var texel = here.texel;
    var share = 1.0;
    if has(material, MATERIAL_ERODES) {
        share = erosion_coverage(material, in.style.x, here.thickness, texel.a, edge);
    }
    if has(material, MATERIAL_RING) {
        let on_circle = place / in.half;
        let inwards = (1.0 - length(on_circle)) * in.half.x;
        let outward = on_circle / in.half * in.half.x;
        // Converts `inwards` to pixels. The ring is thinner on the flat side of an ellipse.
        let gradient = vec2f(dot(outward, to_right), dot(outward, to_below));
        let slope = (length(on_circle) + RING_EPSILON) / (length(gradient) + RING_EPSILON);
        share *= ring_profile(inwards, slope, in.style.z, in.style.w);
    }
    if has(material, MATERIAL_RAMP) {
        let brightness = here.brightness;
        let taps = ramp_color(material, brightness - tap) + ramp_color(material, brightness) + ramp_color(material, brightness + tap);
        texel = taps / 3.0 * texel.a;
    }
    return shaded(texel * share, in.color, in.blend.xyz, inside.x * inside.y * in.blend.w);
}

// All pixels of a triangle take the same branch, so derivatives are valid in every branch.
@fragment
fn shade(in: Vertex) -> @location(0) vec4f {
    var material: Material;
    material.matte = in.matte;
    material.flags = in.flags_and_ramp.x;
    material.ramp = in.flags_and_ramp.yz;
    material.squash = in.squash_and_wraps.x;
    material.ring_wraps = in.squash_and_wraps.y;
    if has(material, MATERIAL_RIBBON) {
        return shade_ribbon(Edge(in.clip, in.place, in.color, in.cell, in.blend));
    }
    let corner = Corner(in.clip, in.place.xy, in.half, in.cell, in.color, in.blend, in.style, in.sharp);
    if has(material, MATERIAL_LAYERED) {
        return shade_layered(corner, in.scrolls, material);
    }
    return shade_sprite(corner);
}
