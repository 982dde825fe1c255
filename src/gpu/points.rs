//! Draws each worker's batch as single pixels, in one compute dispatch: no triangles to set up.

use glam::UVec2;
use wgpu::ShaderStages;

use super::device::Gpu;
use super::encoder::Encoder;
use super::list::ListBinding;
use super::materials::list_wgsl;
use super::pipeline::{self, CLEAR, LEAST_UNIFORM_BYTES, PICTURE_FORMAT, PipelineSpec, SCREEN_WGSL, STORAGE, UNIFORM};
use crate::draw::Layer;

const GROUP_SIZE: u32 = 256;
/// The integer that stands for a light of 1 in the sums.
const UNITS_PER_LIGHT: f32 = 4096.0;
const BYTES_PER_PIXEL: usize = 3 * size_of::<u32>();

/// The sums for one size of target.
struct PixelSums {
    size: UVec2,
    buffer: wgpu::Buffer,
    for_splat: wgpu::BindGroup,
    for_resolve: wgpu::BindGroup,
}

pub(super) struct GpuPoints {
    splat: wgpu::ComputePipeline,
    resolve: wgpu::RenderPipeline,
    splat_layout: wgpu::BindGroupLayout,
    resolve_layout: wgpu::BindGroupLayout,
    sums: Option<PixelSums>,
}

impl GpuPoints {
    /// Whether the adapter can draw points into a target of this size.
    pub fn fit(gpu: &Gpu, size: UVec2) -> bool {
        let bytes = size.as_u64vec2().element_product() * BYTES_PER_PIXEL as u64;
        gpu.has_compute() && bytes <= gpu.device.limits().max_storage_buffer_binding_size
    }

    pub fn new(gpu: &Gpu, list: &ListBinding) -> Self {
        let device = &gpu.device;
        let constants = format!("const GROUP_SIZE = {GROUP_SIZE}u;\nconst UNITS_PER_LIGHT = {UNITS_PER_LIGHT:?};");
        let writable = pipeline::buffer_binding(wgpu::BufferBindingType::Storage { read_only: false }, false);
        let splat_layout = pipeline::layout(device, ShaderStages::COMPUTE, &[writable]);
        let parts = [&constants, &list_wgsl(), include_str!("../../shaders/points.wgsl")];
        let splat = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("splat"),
            layout: Some(&pipeline::pipeline_layout(device, &[&list.group_layout, &splat_layout])),
            module: &pipeline::shader(device, "points", &parts),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });

        let resolve_layout = pipeline::layout(device, ShaderStages::FRAGMENT, &[STORAGE, UNIFORM]);
        let resolve = PipelineSpec {
            module: &pipeline::shader(
                device,
                "resolve",
                &[&constants, SCREEN_WGSL, include_str!("../../shaders/resolve.wgsl")],
            ),
            groups: &[&resolve_layout],
            fragment: "resolve",
            format: PICTURE_FORMAT,
            blend: None,
        };
        Self { splat, resolve: resolve.build(device), splat_layout, resolve_layout, sums: None }
    }

    /// Returns the number of dispatches.
    pub fn draw(&mut self, gpu: &Gpu, encoder: &mut Encoder, list: &ListBinding, picture: &wgpu::TextureView) -> usize {
        let size = pipeline::size_of_view(picture);
        self.sums.take_if(|sums| sums.size != size);
        let sums = self.sums.get_or_insert_with(|| {
            let device = &gpu.device;
            let bytes = size.element_product() as usize * BYTES_PER_PIXEL;
            let buffer = pipeline::buffer(device, "sums", bytes, wgpu::BufferUsages::STORAGE);
            let width = pipeline::buffer(device, "width", LEAST_UNIFORM_BYTES, wgpu::BufferUsages::UNIFORM);
            gpu.queue.write_buffer(&width, 0, bytemuck::bytes_of(&size.x));
            let for_splat = pipeline::bind(device, &self.splat_layout, [buffer.as_entire_binding()]);
            let for_resolve =
                pipeline::bind(device, &self.resolve_layout, [&buffer, &width].map(wgpu::Buffer::as_entire_binding));
            PixelSums { size, buffer, for_splat, for_resolve }
        });
        encoder.clear_buffer(&sums.buffer, 0, None);

        let mut pass = encoder.compute_pass();
        pass.set_pipeline(&self.splat);
        pass.set_bind_group(1, &sums.for_splat, &[]);
        let mut dispatches = 0;
        for batch in list.batches().filter(|batch| batch.layer == Layer::Points) {
            let groups = batch.count.div_ceil(GROUP_SIZE);
            // Every adapter allows 65,535 groups along an axis.
            let rows = groups.div_ceil(u16::MAX.into());
            pass.set_bind_group(0, batch.group, &[batch.offset]);
            pass.dispatch_workgroups(groups.div_ceil(rows), rows, 1);
            dispatches += 1;
        }
        drop(pass);

        let mut pass = encoder.render_pass(picture, CLEAR);
        pass.set_pipeline(&self.resolve);
        pass.set_bind_group(0, &sums.for_resolve, &[]);
        pipeline::draw_full_screen(&mut pass);
        dispatches
    }
}
