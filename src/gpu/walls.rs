//! Draws a world's walls and bodies over the particles.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::device::Gpu;
use super::pipeline::{self, PipelineSpec, STORAGE, UNIFORM, VERTICES_PER_QUAD};
use crate::draw::Picture;
use crate::draw::walls::{self, Figure, RIM_PIXELS, Stroke, THINNEST_PIXELS};
use crate::sim::Body;
use crate::sim::collide::grid::WallGrid;

/// `View` in `shaders/walls.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct WallUniform {
    projection: [f32; 16],
    pixel: f32,
    count: u32,
    padding: [u32; 2],
}

/// `Stroke` in `shaders/walls.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct StrokeRow {
    corners: [[f32; 2]; 3],
    radius: f32,
    figure: u32,
    colors: [[u8; 4]; 2],
}

impl StrokeRow {
    fn of(Stroke { figure, corners, radius, colors }: Stroke) -> Self {
        Self { corners: corners.map(Into::into), radius, figure: figure as u32, colors: colors.map(|color| color.0) }
    }
}

/// A buffer with the walls' strokes, which are written once. The bodies' strokes follow them, and change in each frame.
struct StrokeBuffer {
    walls: Option<Arc<WallGrid>>,
    room_for_bodies: usize,
    buffer: wgpu::Buffer,
    group: wgpu::BindGroup,
}

pub(super) struct WallPass {
    pipeline: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
    view: wgpu::Buffer,
    bound: Option<StrokeBuffer>,
    rows: Vec<StrokeRow>,
}

impl WallPass {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let device = &gpu.device;
        let layout = pipeline::layout(device, wgpu::ShaderStages::VERTEX, &[UNIFORM, STORAGE]);
        let constants = pipeline::floats([("RIM_PIXELS", RIM_PIXELS), ("THINNEST_PIXELS", THINNEST_PIXELS)]);
        let figures =
            pipeline::constants("FIGURE", [("Capsule", Figure::Capsule as u32), ("Triangle", Figure::Triangle as u32)]);
        let spec = PipelineSpec {
            module: &pipeline::shader(
                device,
                "walls",
                &[&constants, &figures, include_str!("../../shaders/walls.wgsl")],
            ),
            groups: &[&layout],
            fragment: "shade",
            format,
            blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        };
        let view = pipeline::buffer(device, "walls' view", size_of::<WallUniform>(), wgpu::BufferUsages::UNIFORM);
        Self { pipeline: spec.build(device), layout, view, bound: None, rows: Vec::new() }
    }

    /// There must be a `grid` or some `bodies`.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass<'_>,
        (grid, bodies): (Option<&Arc<WallGrid>>, &[Body]),
        picture: &Picture,
    ) {
        let Self { pipeline, layout, view, bound, rows } = self;
        let wall_strokes = grid.map_or(0, |grid| grid.segments.len());
        let most_of_bodies = walls::most_of_bodies(bodies);
        bound.take_if(|bound| {
            let have_walls_changed = bound.walls.as_ref().map(Arc::as_ptr) != grid.map(Arc::as_ptr);
            have_walls_changed || bound.room_for_bodies < most_of_bodies
        });
        let bound = bound.get_or_insert_with(|| {
            let room_for_bodies = most_of_bodies.next_power_of_two();
            let size = (wall_strokes + room_for_bodies) * size_of::<StrokeRow>();
            let buffer = pipeline::buffer(&gpu.device, "walls", size, wgpu::BufferUsages::STORAGE);
            let strokes: Vec<_> = grid.into_iter().flat_map(|grid| walls::of_walls(grid)).map(StrokeRow::of).collect();
            gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(&strokes));
            let group = pipeline::bind(&gpu.device, layout, [view.as_entire_binding(), buffer.as_entire_binding()]);
            StrokeBuffer { walls: grid.cloned(), room_for_bodies, buffer, group }
        });
        rows.clear();
        rows.extend(walls::of_bodies(bodies, picture.lead).map(StrokeRow::of));
        if !rows.is_empty() {
            let offset = (wall_strokes * size_of::<StrokeRow>()) as u64;
            gpu.queue.write_buffer(&bound.buffer, offset, bytemuck::cast_slice(rows));
        }
        let count = (wall_strokes + rows.len()) as u32;
        let projection = picture.camera.projection(picture.viewport).to_cols_array();
        let uniform = WallUniform { projection, pixel: 1.0 / picture.scale(), count, padding: [0; 2] };
        gpu.queue.write_buffer(view, 0, bytemuck::bytes_of(&uniform));
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &bound.group, &[]);
        // Each stroke has two quads: one among the rims, and one among the fillings.
        pass.draw(0..2 * VERTICES_PER_QUAD * count, 0..1);
    }
}
