//! Binds the draw stream that the workers wrote, with the tables that shaders need to read it.

use crate::effect::matter::Matter;
use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use super::contents::{BatchSummary, Contents, RunSummary};
use super::gpu::{Gpu, GpuError};
use super::kinds::Kinds;
use super::picture::{Drawing, Picture, View};
use super::pipeline::{self, STORAGE, UNIFORM};
use super::ring::{Layout, Mapping};
use crate::sim::{Extras, MAX_KINDS, MAX_WORKERS, Plane, Simulation};

/// Adapters limit both a binding's size and their number.
const PLANES_PER_BINDING: usize = 3;
const WORD: usize = size_of::<u32>();
/// The widest alignment that a binding's offset can need, in words.
const ALIGNMENT: usize = 64;

/// Sprites in the index buffer. A larger batch is drawn as several instances of it.
const SPRITES_PER_INSTANCE: u32 = 4096;
const CORNERS: [u16; 6] = [0, 1, 2, 2, 1, 3];
/// Liquids come first in the list, and are drawn apart. So at most one worker has two batches.
const MAX_BATCHES: usize = MAX_WORKERS + 1;

/// `View` in `shaders/particles.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct ViewUniform {
    projection: [f32; 16],
    size: [f32; 2],
    scale: f32,
    lead: f32,
    run_count: u32,
    stride: u32,
    blends_light: u32,
    counts_overdraw: u32,
}

/// `Batch` in `shaders/particles.wgsl`, padded to the widest alignment of a dynamic offset.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Batch {
    first: u32,
    pub count: u32,
    per_instance: u32,
    row: u32,
    padding: [u32; ALIGNMENT - 4],
}

/// `Run` in `shaders/particles.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Run {
    end: u32,
    kind: u32,
    is_tinted: u32,
    has_depth: u32,
}

pub(super) struct Stream {
    pub group_layout: wgpu::BindGroupLayout,
    pub kinds: Kinds,
    pub layout: Layout,
    view: wgpu::Buffer,
    batch_table: wgpu::Buffer,
    run_table: wgpu::Buffer,
    /// One for each worker that has particles.
    batches: Vec<Batch>,
    liquid_batches: usize,
    runs: Vec<Run>,
    indices: wgpu::Buffer,
    /// Where shaders cannot read the workers' buffer, the GPU copies it here. Made at first use.
    copy: Option<(wgpu::Buffer, wgpu::BindGroup)>,
    is_copied: bool,
    group: Option<wgpu::BindGroup>,
}

impl Stream {
    pub fn new(gpu: &Gpu, capacity: usize) -> Result<Self, GpuError> {
        let (device, limits) = (&gpu.device, gpu.device.limits());
        let plane = (limits.max_storage_buffer_binding_size / PLANES_PER_BINDING as u64)
            .min(limits.max_buffer_size / Plane::COUNT as u64);
        let most = (plane as usize / WORD).saturating_sub(Simulation::rows_for(ALIGNMENT));
        if capacity > most {
            return Err(GpuError::TooManyParticles { adapter: gpu.to_string(), most, asked: capacity });
        }
        let mut stages = wgpu::ShaderStages::VERTEX_FRAGMENT;
        stages.set(wgpu::ShaderStages::COMPUTE, gpu.has_compute());
        let per_batch = pipeline::buffer_binding(wgpu::BufferBindingType::Uniform, true);
        let quads: Vec<_> =
            (0..SPRITES_PER_INSTANCE as u16).map(|quad| CORNERS.map(|corner| 4 * quad + corner)).collect();
        let indices = pipeline::buffer(device, "quads", size_of_val(&quads[..]), BufferUsages::INDEX);
        gpu.queue.write_buffer(&indices, 0, bytemuck::cast_slice(&quads));
        Ok(Self {
            group_layout: pipeline::layout(
                device,
                stages,
                &[UNIFORM, per_batch, STORAGE, STORAGE, STORAGE, STORAGE, STORAGE],
            ),
            kinds: Kinds::new(gpu),
            layout: Layout { planes: Plane::COUNT, words: Simulation::rows_for(capacity).next_multiple_of(ALIGNMENT) },
            view: pipeline::buffer(device, "view", size_of::<ViewUniform>(), BufferUsages::UNIFORM),
            batch_table: pipeline::buffer(device, "batches", MAX_BATCHES * size_of::<Batch>(), BufferUsages::UNIFORM),
            run_table: pipeline::buffer(device, "runs", MAX_KINDS * size_of::<Run>(), BufferUsages::STORAGE),
            batches: Vec::with_capacity(MAX_BATCHES),
            liquid_batches: 0,
            indices,
            runs: Vec::with_capacity(MAX_KINDS),
            copy: None,
            is_copied: false,
            group: None,
        })
    }

    /// Takes in a new round's tables.
    pub fn update(&mut self, gpu: &Gpu, contents: &Contents) {
        self.batches.clear();
        let is_liquid = |run: &&RunSummary| run.kind.emitter.matter.is_some_and(Matter::is_liquid);
        let (mut first, liquids) = (0, contents.runs.iter().take_while(is_liquid).map(|run| run.len).sum::<u32>());
        for BatchSummary { rows, .. } in &contents.batches {
            let split = rows.end.min(rows.start + liquids.saturating_sub(first) as usize);
            for rows in [rows.start..split, split..rows.end].into_iter().filter(|rows| !rows.is_empty()) {
                let (row, count) = (rows.start as u32, rows.len() as u32);
                let per_instance = count.div_ceil(count.div_ceil(SPRITES_PER_INSTANCE));
                self.batches.push(Batch { first, count, per_instance, row, padding: [0; _] });
                first += count;
            }
        }
        self.liquid_batches = self.batches.partition_point(|batch| batch.first < liquids);
        self.runs.clear();
        let mut end = 0;
        for run in &contents.runs {
            end += run.len;
            self.runs.push(Run {
                end,
                kind: run.id.index() as u32,
                is_tinted: run.extras.tint.into(),
                has_depth: run.extras.depth.into(),
            });
        }
        if end > 0 {
            gpu.queue.write_buffer(&self.batch_table, 0, bytemuck::cast_slice(&self.batches));
            gpu.queue.write_buffer(&self.run_table, 0, bytemuck::cast_slice(&self.runs));
        }
        self.is_copied = false;
    }

    /// Makes `mapping`, whose tables these are, what the passes that follow read.
    pub fn bind(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        mapping: &mut Mapping,
        contents: &Contents,
        picture: &Picture,
        drawing: Drawing,
    ) {
        self.kinds.update(gpu, &contents.runs, drawing);
        let view = ViewUniform {
            projection: picture.camera.projection(picture.viewport).to_cols_array(),
            size: picture.viewport.size.as_vec2().to_array(),
            scale: picture.scale(),
            lead: picture.lead,
            run_count: self.runs.len() as u32,
            stride: self.layout.words as u32,
            blends_light: picture.blends_light().into(),
            counts_overdraw: (picture.view == View::Overdraw).into(),
        };
        gpu.queue.write_buffer(&self.view, 0, bytemuck::bytes_of(&view));
        if gpu.reads_mapped_buffers() {
            self.group = Some(mapping.group.get_or_insert_with(|| self.group_for(gpu, &mapping.buffer)).clone());
            return;
        }
        let (copy, group) = self.copy.take().unwrap_or_else(|| {
            let copy = pipeline::buffer(&gpu.device, "stream", mapping.buffer.size() as usize, BufferUsages::STORAGE);
            let group = self.group_for(gpu, &copy);
            (copy, group)
        });
        if let (Some(last), false) = (self.batches.last(), std::mem::replace(&mut self.is_copied, true)) {
            let bytes = u64::from(last.row + last.count) * WORD as u64;
            for plane in Plane::of(contents.runs.iter().fold(Extras::default(), |all, run| all | run.extras)) {
                let offset = self.offset_of(plane as usize);
                encoder.copy_buffer_to_buffer(&mapping.buffer, offset, &copy, offset, bytes);
            }
        }
        (self.group, self.copy) = (Some(group.clone()), Some((copy, group)));
    }

    fn offset_of(&self, plane: usize) -> u64 {
        (plane.min(Plane::COUNT) * self.layout.words * WORD) as u64
    }

    fn group_for(&self, gpu: &Gpu, buffer: &wgpu::Buffer) -> wgpu::BindGroup {
        let part = |buffer, offset, end: u64| {
            wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer,
                offset,
                size: wgpu::BufferSize::new(end - offset),
            })
        };
        let [motion, words, depths] = [0, 1, 2].map(|index| {
            part(buffer, self.offset_of(index * PLANES_PER_BINDING), self.offset_of((index + 1) * PLANES_PER_BINDING))
        });
        let [view, runs, kinds] =
            [&self.view, &self.run_table, &self.kinds.buffer].map(wgpu::Buffer::as_entire_binding);
        pipeline::bind(
            &gpu.device,
            &self.group_layout,
            [view, part(&self.batch_table, 0, 16), motion, words, depths, runs, kinds],
        )
    }

    pub fn has_liquids(&self) -> bool {
        self.liquid_batches > 0
    }

    /// Draws a triangle for each particle of a liquid with the pass's pipeline, in one call for each worker.
    pub fn draw_drops(&self, pass: &mut wgpu::RenderPass<'_>) {
        for (group, offset, batch) in self.batches().take(self.liquid_batches) {
            pass.set_bind_group(0, group, &[offset]);
            pass.draw(0..3 * batch.count, 0..1);
        }
    }

    /// The same with quads, for the other particles or for all.
    pub fn draw_quads(&self, pass: &mut wgpu::RenderPass<'_>, with_liquids: bool) {
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
        for (group, offset, batch) in self.batches().skip(if with_liquids { 0 } else { self.liquid_batches }) {
            pass.set_bind_group(0, group, &[offset]);
            pass.draw_indexed(
                0..batch.per_instance * CORNERS.len() as u32,
                0,
                0..batch.count.div_ceil(batch.per_instance),
            );
        }
    }

    /// Each worker's batch, with the bind group and the dynamic offset that select it.
    pub fn batches(&self) -> impl Iterator<Item = (&wgpu::BindGroup, u32, &Batch)> {
        let offsets = (0..).step_by(size_of::<Batch>());
        offsets.zip(&self.batches).filter_map(|(offset, batch)| Some((self.group.as_ref()?, offset, batch)))
    }
}
