// The entry points for a batch of plain sprites.

@vertex
fn place_corner(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Corner {
    let index = instance * batch.per_instance + vertex / 4u;
    var out = corner_of(rows_of(min(index, batch.count - 1u)), vertex % 4u, vec2f(1.0, 0.0), 1.0);
    out.clip = select(OFF_SCREEN, out.clip, index < batch.count);
    return out;
}

@fragment
fn shade(in: Corner) -> @location(0) vec4f {
    return shade_sprite(in);
}
