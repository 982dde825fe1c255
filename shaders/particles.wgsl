// Reads a particle and works out its size and colour. Sprites and points both start here.
// The renderer declares the DRAW_ and KIND_ constants, SAMPLES and MAX_PALETTE.

struct View {
    // World to clip space, with w = 1 where a world unit is `scale` pixels.
    projection: mat4x4f,
    size: vec2f,
    scale: f32,
    // Steps from the streamed state to the moment shown.
    lead: f32,
    run_count: u32,
    // Words from one plane of the stream to the next.
    stride: u32,
    blends_light: u32,
    counts_overdraw: u32,
    // Every sprite is sharp and keeps to whole pixels of the target.
    is_pixel_art: u32,
}

// Ranges are (min, max) pairs. Angles are in turns and times in steps.
struct Kind {
    size: vec2f,
    end_size: vec2f,
    angle: vec2f,
    end_angle: vec2f,
    spin: vec2f,
    tumble: vec2f,
    direction: vec2f,
    spread: vec2f,
    // Least and greatest at birth, then at death.
    tints: array<vec4f, 4>,
    // The sprite's average light, and how much of its quad it covers.
    average: vec4f,
    // The first frame's corner in the atlas and a frame's side, in texels; then frames to a row.
    cell: vec4f,
    frames: f32,
    frames_per_step: f32,
    aspect: f32,
    stretch: f32,
    // For blending display values, and for blending light.
    brightness: vec2f,
    flicker: f32,
    floor: f32,
    // A sharp sprite's frame, in texels, and its pixel in the world.
    texels: vec2f,
    pixel: f32,
    ring_softness: f32,
    // The length of a ribbon's texture, or 0 if it is stretched.
    tile: f32,
    padding: f32,
    flags: u32,
    palette_size: u32,
    palette: array<u32, MAX_PALETTE>,
    // Over life: a packed colour and the bits of a size.
    curves: array<vec2u, SAMPLES>,
    // Over a sprite's life, the bits of its erosion and of its ring's width. Along a ribbon, a colour and a width.
    styles: array<vec2u, SAMPLES>,
}

struct Run {
    end: u32,
    kind: u32,
    is_tinted: u32,
    has_depth: u32,
    is_aimed: u32,
}

// One worker's particles.
struct Batch {
    // Its place in the list of all particles.
    first: u32,
    count: u32,
    per_instance: u32,
    // Its place in the stream.
    row: u32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<uniform> batch: Batch;
// The stream's planes, three to a binding, as `Plane` in src/workers/stream.rs lists them.
@group(0) @binding(2) var<storage, read> x_y_velocity: array<u32>;
@group(0) @binding(3) var<storage, read> clock_identity_tint: array<u32>;
@group(0) @binding(4) var<storage, read> z_velocity_angle: array<f32>;
@group(0) @binding(5) var<storage, read> scale_tail_parent: array<u32>;
@group(0) @binding(6) var<storage, read> headings_travelled: array<u32>;
@group(0) @binding(7) var<storage, read> runs: array<Run>;
@group(0) @binding(8) var<storage, read> kinds: array<Kind>;

const TAU = 6.2831853;
const STEP_SECONDS = 1.0 / 60.0;
// Particles nearer the eye than this share of the focal distance are not drawn.
const NEAREST = 0.05;

struct Particle {
    kind: u32,
    flags: u32,
    identity: u32,
    position: vec3f,
    velocity: vec3f,
    // The floor if the particle is above it, or else far below.
    ground: f32,
    age: f32,
    life: f32,
    // From 0 at birth to 1 at death.
    progress: f32,
    size: f32,
    // Display values with straight alpha.
    color: vec4f,
    brightness: f32,
    // What its effect was started with. The size has the scale already.
    turns: f32,
    scale: f32,
}

// The twin of `random::unit` in src/math/random.rs.
fn unit(identity: u32, draw: u32) -> f32 {
    var x = identity + draw * 0x9e3779b9u;
    x = (x ^ (x >> 16u)) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    return bitcast<f32>(((x ^ (x >> 16u)) >> 9u) | 0x3f800000u) - 1.0;
}

fn drawn(range: vec2f, identity: u32, draw: u32) -> f32 {
    return mix(range.x, range.y, unit(identity, draw));
}

fn drawn_color(least: vec4f, greatest: vec4f, identity: u32, draw: u32) -> vec4f {
    let units = vec4f(unit(identity, draw), unit(identity, draw + 1u), unit(identity, draw + 2u), unit(identity, draw + 3u));
    return saturate(mix(least, greatest, units));
}

fn has(particle: Particle, flag: u32) -> bool {
    return (particle.flags & flag) != 0u;
}

fn run_of(index: u32) -> Run {
    var first = 0u;
    for (var count = view.run_count; count > 1u; count -= count / 2u) {
        first += select(0u, count / 2u, runs[first + count / 2u - 1u].end <= index);
    }
    return runs[first];
}

// Two half floats of pixels a step, never subnormal. Not every adapter has unpack2x16float.
fn unpack_velocity(packed: u32) -> vec2f {
    let halves = vec2u(packed & 0xffffu, packed >> 16u);
    let bits = ((halves & vec2u(0x8000u)) << vec2u(16u)) | ((halves & vec2u(0x7fffu)) << vec2u(13u));
    return bitcast<vec2f>(bits) * (0x1p112f / STEP_SECONDS);
}

// Where the batch's row `index` is in each of a binding's planes.
fn rows_of(index: u32) -> vec3u {
    return batch.row + index + vec3u(0u, 1u, 2u) * view.stride;
}

// A place between two samples of a curve.
struct Between {
    sample: u32,
    part: f32,
}

fn between(t: f32) -> Between {
    let place = t * f32(SAMPLES - 1u);
    let sample = min(u32(place), SAMPLES - 2u);
    return Between(sample, place - f32(sample));
}

// The batch's particle `index`.
fn read_particle(index: u32) -> Particle {
    let run = run_of(batch.first + index);
    let rows = rows_of(index);
    let clock = clock_identity_tint[rows.x];
    var p = look_of(run, rows, f32(clock & 0xffffu) + view.lead, f32(clock >> 16u));
    p.position = vec3f(bitcast<f32>(x_y_velocity[rows.x]), bitcast<f32>(x_y_velocity[rows.y]), 0.0);
    p.velocity = vec3f(unpack_velocity(x_y_velocity[rows.z]), 0.0);
    if run.has_depth != 0u {
        p.position.z = z_velocity_angle[rows.x];
        p.velocity.z = z_velocity_angle[rows.y];
    }
    if run.is_aimed != 0u {
        p.turns = z_velocity_angle[rows.z];
    }

    let floor = kinds[run.kind].floor;
    p.ground = select(-3e38, floor, p.position.y >= floor);
    p.position += p.velocity * (view.lead * STEP_SECONDS);
    p.position.y = max(p.position.y, p.ground);
    return p;
}

// All of a particle at some age but its motion.
fn look_of(run: Run, rows: vec3u, age: f32, life: f32) -> Particle {
    let kind = &kinds[run.kind];
    var p: Particle;
    p.kind = run.kind;
    p.flags = kind.flags;
    p.identity = clock_identity_tint[rows.y];
    p.age = age;
    p.life = life;
    p.progress = min(age / life, 1.0);
    p.scale = 1.0;
    if run.is_aimed != 0u {
        p.scale = bitcast<f32>(scale_tail_parent[rows.x]);
    }

    let at = between(p.progress);
    let before = kind.curves[at.sample];
    let after = kind.curves[at.sample + 1u];
    p.color = mix(unpack4x8unorm(before.x), unpack4x8unorm(after.x), at.part);
    p.size = max(drawn(kind.size, p.identity, DRAW_SIZE), 0.0);
    if has(p, KIND_END_SIZE) {
        p.size = mix(p.size, max(drawn(kind.end_size, p.identity, DRAW_END_SIZE), 0.0), p.progress);
    }
    p.size *= mix(bitcast<f32>(before.y), bitcast<f32>(after.y), at.part) * p.scale;
    p.brightness = kind.brightness[view.blends_light];

    if has(p, KIND_TINTS) || run.is_tinted != 0u {
        vary_color(&p);
        if run.is_tinted != 0u {
            p.color *= unpack4x8unorm(clock_identity_tint[rows.z]);
        }
    }
    return p;
}

fn vary_color(p: ptr<function, Particle>) {
    let kind = &kinds[p.kind];
    var tint = drawn_color(kind.tints[0], kind.tints[1], p.identity, DRAW_START_COLOR);
    if has(*p, KIND_END_COLOR) {
        tint = mix(tint, drawn_color(kind.tints[2], kind.tints[3], p.identity, DRAW_END_COLOR), p.progress);
    }
    p.color *= tint * unpack4x8unorm(kind.palette[u32(unit(p.identity, DRAW_PALETTE) * f32(kind.palette_size))]);
    // Between five and ten twinkles a second, each particle at its own rate.
    let own = unit(p.identity, DRAW_FLICKER);
    p.color.a *= 1.0 - kind.flicker * (0.5 + 0.5 * sin(TAU * fract(own * 61.0 + p.age * (1.0 + own) / 12.0)));
}

// From the centre of the target in pixels, with y up.
fn to_pixels(clip: vec4f) -> vec2f {
    return clip.xy / clip.w * view.size * 0.5;
}
