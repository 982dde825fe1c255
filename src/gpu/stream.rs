//! Binds the draw stream that the workers wrote, with the tables that shaders need to read it.

use std::ops::RangeBounds;

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use super::contents::{BatchSummary, Contents, RunSummary};
use super::device::{Gpu, GpuError};
use super::kinds::{self, Kinds, Manner};
use super::picture::{Drawing, Picture, View};
use super::pipeline::{self, STORAGE, UNIFORM};
use super::ring::{Mapping, PlaneLayout};
use super::strips::{STRIPS_PER_INSTANCE, Strips};
use crate::sim::MAX_KINDS;
use crate::workers::{MAX_WORKERS, Plane, Simulation};

/// Adapters limit both a binding's size and their number.
const PLANES_PER_BINDING: usize = 3;
const WORD: usize = size_of::<u32>();
/// The widest alignment that a binding's offset can need, in words.
const ALIGNMENT: usize = 64;

/// The list has its layers in order, and each is drawn apart. So two of the workers' batches may be split.
const MAX_BATCHES: usize = MAX_WORKERS + 2;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Layer {
    Liquids,
    Sprites,
    Ribbons,
}

impl Layer {
    fn of(run: &RunSummary) -> Self {
        match run.kind.emitter.matter {
            Some(matter) if matter.is_liquid() => Self::Liquids,
            _ if run.is_ribbon => Self::Ribbons,
            _ => Self::Sprites,
        }
    }
}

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
    is_pixel_art: u32,
    padding: [u32; 3],
}

/// `Batch` in `shaders/particles.wgsl`, padded to the widest alignment of a dynamic offset.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct BatchUniform {
    first: u32,
    pub count: u32,
    per_instance: u32,
    row: u32,
    padding: [u32; ALIGNMENT - 4],
}

/// `Run` in `shaders/particles.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct RunRow {
    end: u32,
    kind: u32,
    is_tinted: u32,
    has_depth: u32,
    is_aimed: u32,
}

pub(super) struct DrawStream {
    pub group_layout: wgpu::BindGroupLayout,
    pub kinds: Kinds,
    /// Of the buffers to lend from now on.
    pub layout: PlaneLayout,
    capacity: usize,
    view: wgpu::Buffer,
    batch_table: wgpu::Buffer,
    run_table: wgpu::Buffer,
    /// One for each worker that has particles.
    batches: Vec<BatchUniform>,
    layers: Vec<Layer>,
    runs: Vec<RunRow>,
    pub is_styled: bool,
    /// Where shaders cannot read the workers' buffer, the GPU copies it here. Made at first use.
    copy: Option<(wgpu::Buffer, wgpu::BindGroup)>,
    is_copied: bool,
    group: Option<wgpu::BindGroup>,
}

impl DrawStream {
    pub fn new(gpu: &Gpu, capacity: usize) -> Result<Self, GpuError> {
        let (device, words) = (&gpu.device, Simulation::rows_for(capacity).next_multiple_of(ALIGNMENT));
        check_capacity(gpu, capacity, Plane::COMMON)?;
        let mut stages = wgpu::ShaderStages::VERTEX_FRAGMENT;
        stages.set(wgpu::ShaderStages::COMPUTE, gpu.has_compute());
        let per_batch = pipeline::buffer_binding(wgpu::BufferBindingType::Uniform, true);
        Ok(Self {
            group_layout: pipeline::layout(
                device,
                stages,
                &[UNIFORM, per_batch, STORAGE, STORAGE, STORAGE, STORAGE, STORAGE, STORAGE, STORAGE],
            ),
            kinds: Kinds::new(gpu),
            layout: PlaneLayout { planes: Plane::COMMON, words },
            capacity,
            view: pipeline::buffer(device, "view", size_of::<ViewUniform>(), BufferUsages::UNIFORM),
            batch_table: pipeline::buffer(
                device,
                "batches",
                MAX_BATCHES * size_of::<BatchUniform>(),
                BufferUsages::UNIFORM,
            ),
            run_table: pipeline::buffer(device, "runs", MAX_KINDS * size_of::<RunRow>(), BufferUsages::STORAGE),
            batches: Vec::with_capacity(MAX_BATCHES),
            layers: Vec::with_capacity(MAX_BATCHES),
            is_styled: false,
            runs: Vec::with_capacity(MAX_KINDS),
            copy: None,
            is_copied: false,
            group: None,
        })
    }

    /// Makes room for the planes of aimed particles and of ribbons. Returns whether there was none before.
    pub fn widen(&mut self, gpu: &Gpu) -> Result<bool, GpuError> {
        if self.layout.planes < Plane::COUNT {
            check_capacity(gpu, self.capacity, Plane::COUNT)?;
        }
        Ok(std::mem::replace(&mut self.layout.planes, Plane::COUNT) < Plane::COUNT)
    }

    /// Takes in a new round's tables.
    pub fn update(&mut self, gpu: &Gpu, contents: &Contents) {
        self.batches.clear();
        self.layers.clear();
        let end_of = |layer| contents.runs.iter().filter(|run| Layer::of(run) <= layer).map(|run| run.len).sum::<u32>();
        let (ends, mut first) =
            ([Layer::Liquids, Layer::Sprites, Layer::Ribbons].map(|layer| (layer, end_of(layer))), 0);
        for BatchSummary { rows, .. } in &contents.batches {
            let mut row = rows.start as u32;
            for (layer, end) in ends {
                let count = (rows.end as u32 - row).min(end.saturating_sub(first));
                if count > 0 {
                    let per_instance = count.div_ceil(count.div_ceil(STRIPS_PER_INSTANCE));
                    self.batches.push(BatchUniform { first, count, per_instance, row, padding: [0; _] });
                    self.layers.push(layer);
                    (first, row) = (first + count, row + count);
                }
            }
        }
        self.is_styled = contents.runs.iter().any(|run| kinds::is_styled(&run.kind));

        self.runs.clear();
        let mut end = 0;
        for run in &contents.runs {
            end += run.len;
            self.runs.push(RunRow {
                end,
                kind: run.id.index() as u32,
                is_tinted: run.extras.tint.into(),
                has_depth: run.extras.depth.into(),
                is_aimed: run.is_drawn_aimed.into(),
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
        self.kinds.update(gpu, &contents.runs, Manner { drawing, is_pixel_art: picture.is_pixel_art });
        self.is_styled |= picture.is_pixel_art;
        let view = ViewUniform {
            projection: picture.camera.projection(picture.viewport).to_cols_array(),
            size: picture.viewport.size.as_vec2().to_array(),
            scale: picture.scale(),
            lead: picture.lead,
            run_count: self.runs.len() as u32,
            stride: self.layout.words as u32,
            blends_light: picture.blends_light().into(),
            counts_overdraw: (picture.view == View::Overdraw).into(),
            is_pixel_art: picture.is_pixel_art.into(),
            padding: [0; _],
        };
        gpu.queue.write_buffer(&self.view, 0, bytemuck::bytes_of(&view));
        if gpu.reads_mapped_buffers() {
            self.group = Some(mapping.group.get_or_insert_with(|| self.group_for(gpu, &mapping.buffer)).clone());
            return;
        }
        let (copy, group) =
            self.copy.take().filter(|copy| copy.0.size() == mapping.buffer.size()).unwrap_or_else(|| {
                let copy =
                    pipeline::buffer(&gpu.device, "stream", mapping.buffer.size() as usize, BufferUsages::STORAGE);
                let group = self.group_for(gpu, &copy);
                (copy, group)
            });
        if let (Some(last), false) = (self.batches.last(), std::mem::replace(&mut self.is_copied, true)) {
            let bytes = u64::from(last.row + last.count) * WORD as u64;
            let mut is_done = [false; Plane::COUNT];
            let planes = contents.runs.iter().flat_map(|run| Plane::of(run.extras, run.is_ribbon));
            for plane in planes.filter(|&plane| !std::mem::replace(&mut is_done[plane as usize], true)) {
                let offset = self.offset_of(plane as usize);
                encoder.copy_buffer_to_buffer(&mapping.buffer, offset, &copy, offset, bytes);
            }
        }
        (self.group, self.copy) = (Some(group.clone()), Some((copy, group)));
    }

    fn offset_of(&self, plane: usize) -> u64 {
        (plane * self.layout.words * WORD) as u64
    }

    fn group_for(&self, gpu: &Gpu, buffer: &wgpu::Buffer) -> wgpu::BindGroup {
        let part = |buffer, offset, end: u64| {
            wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer,
                offset,
                size: wgpu::BufferSize::new(end - offset),
            })
        };
        // The planes that a narrow buffer lacks are never read, so any of its words will do for them.
        let [first, second, third, fourth, fifth] = std::array::from_fn(|index| {
            let start =
                Some(self.offset_of(index * PLANES_PER_BINDING)).filter(|&start| start < buffer.size()).unwrap_or(0);
            part(buffer, start, buffer.size().min(start + self.offset_of(PLANES_PER_BINDING)))
        });
        let [view, runs, kinds] =
            [&self.view, &self.run_table, &self.kinds.buffer].map(wgpu::Buffer::as_entire_binding);
        pipeline::bind(
            &gpu.device,
            &self.group_layout,
            [view, part(&self.batch_table, 0, 16), first, second, third, fourth, fifth, runs, kinds],
        )
    }

    pub fn has(&self, layer: Layer) -> bool {
        self.layers.contains(&layer)
    }

    /// Draws a triangle for each particle of a liquid with the pass's pipeline, in one call for each worker.
    pub fn draw_drops(&self, pass: &mut wgpu::RenderPass<'_>) {
        for (group, offset, batch) in self.batches(..=Layer::Liquids) {
            pass.set_bind_group(0, group, &[offset]);
            pass.draw(0..3 * batch.count, 0..1);
        }
    }

    /// The same with a strip for each row of some layers.
    pub fn draw_strips(&self, pass: &mut wgpu::RenderPass<'_>, strips: &Strips, layers: impl RangeBounds<Layer>) {
        pass.set_index_buffer(strips.indices.slice(..), wgpu::IndexFormat::Uint16);
        for (group, offset, batch) in self.batches(layers) {
            pass.set_bind_group(0, group, &[offset]);
            pass.draw_indexed(
                0..batch.per_instance * strips.indices_per_strip,
                0,
                0..batch.count.div_ceil(batch.per_instance),
            );
        }
    }

    /// Each worker's batch of some layers, with the bind group and the dynamic offset that select it.
    pub fn batches(
        &self,
        layers: impl RangeBounds<Layer>,
    ) -> impl Iterator<Item = (&wgpu::BindGroup, u32, &BatchUniform)> {
        let all = (0..).step_by(size_of::<BatchUniform>()).zip(&self.batches).zip(&self.layers);
        all.filter(move |(_, layer)| layers.contains(layer))
            .filter_map(|((offset, batch), _)| Some((self.group.as_ref()?, offset, batch)))
    }
}

fn check_capacity(gpu: &Gpu, capacity: usize, planes: usize) -> Result<(), GpuError> {
    let limits = gpu.device.limits();
    let plane = (limits.max_storage_buffer_binding_size / PLANES_PER_BINDING as u64)
        .min(limits.max_buffer_size / planes as u64);
    let most = (plane as usize / WORD).saturating_sub(Simulation::rows_for(ALIGNMENT));
    if capacity > most {
        Err(GpuError::TooManyParticles { adapter: gpu.to_string(), most, asked: capacity })
    } else {
        Ok(())
    }
}
