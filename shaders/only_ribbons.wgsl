// The entry points for a batch of ribbons.

@vertex
fn place_edge(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Edge {
    let index = instance * batch.per_instance + vertex / STRIP_VERTICES;
    var out = edge_of(rows_of(2u * min(index, batch.count - 1u)), vertex % STRIP_VERTICES);
    out.clip = select(OFF_SCREEN, out.clip, index < batch.count);
    return out;
}

@fragment
fn shade(in: Edge) -> @location(0) vec4f {
    return shade_ribbon(in);
}
