// Adds a soft drop for each particle of a liquid to the field that surface.wgsl finds the surface in.
// Alpha sums the drops' weights, and the rest their weighted colours. The renderer declares FIELD_SCALE.

// In world units. Where a liquid is at rest, the weights then add up to about 3.2.
const DROP_RADIUS = 7.0;
// A fast drop trails its kind's stretch behind it, up to this, so that a stream does not break into beads.
const LONGEST_SMEAR = 22.0;
// One triangle costs a software adapter less than a quad. It cuts off only the faintest rim of the drop.
const CORNERS = array(vec2f(1.9, 0.0), vec2f(-0.95, 1.645), vec2f(-0.95, -1.645));
const FOAM = vec3f(0.9, 0.97, 1.0);

struct Drop {
    @builtin(position) clip: vec4f,
    // From -1 to 1 across the drop.
    @location(0) place: vec2f,
    @location(1) @interpolate(flat) color: vec4f,
}

@vertex
fn place_drop(@builtin(vertex_index) vertex: u32) -> Drop {
    let p = read_particle(vertex / 3u);
    let speed = length(p.velocity.xy);
    let axis = select(vec2f(1.0, 0.0), p.velocity.xy / speed, speed > 1.0);
    // A drop never falls between the field's pixels. From afar it grows, and is fainter for it.
    let radius = max(DROP_RADIUS, 1.3 / (view.scale * FIELD_SCALE));
    let smear = min(speed * min(kinds[p.kind].stretch, p.age) * STEP_SECONDS, LONGEST_SMEAR) * 0.5;
    let place = CORNERS[vertex % 3u];
    let at = p.position.xy + axis * (place.x * (radius + smear) - smear) + vec2f(-axis.y, axis.x) * place.y * radius;

    var color = p.color.rgb * kinds[p.kind].brightness.x;
    if has(p, KIND_FOAMS) {
        // Each drop turns white at a speed of its own, so foam starts as flecks.
        let own = unit(p.identity, DRAW_FLICKER);
        color = mix(color, FOAM, smoothstep(0.0, 320.0, speed - 150.0 - 950.0 * own) * 0.95);
    }
    let weight = p.color.a * DROP_RADIUS * DROP_RADIUS / (radius * radius);
    return Drop(view.projection * vec4f(at, 0.0, 1.0), place, vec4f(color, 1.0) * weight);
}

@fragment
fn weigh(in: Drop) -> @location(0) vec4f {
    let closeness = saturate(1.0 - dot(in.place, in.place));
    return in.color * (closeness * closeness);
}
