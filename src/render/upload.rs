//! Copies each worker's passive buffer to the GPU, end to end, column by column.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use super::gpu::{Gpu, GpuError};
use super::kinds::Kinds;
use super::pipeline::{self, STORAGE, UNIFORM};
use crate::effect::baked::Kind;
use crate::sim::{Column, Frame, KindId, MAX_KINDS, MAX_WORKERS};

/// What the shaders read, three columns to a buffer: adapters limit both a binding's size and their number.
const COLUMNS: [[Column; 3]; 3] = [Column::POSITION, Column::VELOCITY, [Column::Clock, Column::Identity, Column::Tint]];
const WORD: usize = size_of::<u32>();

/// Sprites in the index buffer. A larger batch is drawn as several instances of it.
pub(super) const SPRITES_PER_INSTANCE: u32 = 4096;

/// `View` in `shaders/particles.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct ViewUniform {
    pub projection: [f32; 16],
    pub size: [f32; 2],
    pub scale: f32,
    pub lead: f32,
    pub run_count: u32,
    pub stride: u32,
    pub blends_light: u32,
    pub counts_overdraw: u32,
}

/// `Batch` in `shaders/particles.wgsl`, padded to the widest alignment of a dynamic offset.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Batch {
    first: u32,
    pub count: u32,
    pub per_instance: u32,
    padding: [u32; 61],
}

/// All of a frame that is not the particles themselves, kept after the frame has ended.
pub(crate) struct Contents {
    /// One for each worker that has particles.
    batches: Vec<Batch>,
    /// `Run` in `shaders/particles.wgsl`.
    runs: Vec<[u32; 3]>,
    kinds: Vec<(KindId, Arc<Kind>)>,
    particles: usize,
    columns: usize,
}

impl Contents {
    pub fn new() -> Self {
        let (runs, kinds) = (Vec::with_capacity(MAX_KINDS), Vec::with_capacity(MAX_KINDS));
        Self { batches: Vec::with_capacity(MAX_WORKERS), runs, kinds, particles: 0, columns: 0 }
    }

    pub fn read(&mut self, frame: &Frame<'_>) {
        self.batches.clear();
        let mut first = 0;
        for count in frame.batches().map(|batch| batch.len() as u32).filter(|&count| count > 0) {
            let per_instance = count.div_ceil(count.div_ceil(SPRITES_PER_INSTANCE));
            self.batches.push(Batch { first, count, per_instance, padding: [0; 61] });
            first += count;
        }
        self.runs.clear();
        self.kinds.clear();
        let mut end = 0;
        for run in frame.runs() {
            end += run.len;
            self.runs.push([end, run.id.index() as u32, run.extras.tint.into()]);
            self.kinds.push((run.id, run.kind.clone()));
        }
        self.particles = frame.live();
        self.columns = COLUMNS.as_flattened().len() - usize::from(frame.runs().all(|run| !run.extras.tint));
    }
}

struct Staging {
    buffer: wgpu::Buffer,
    last_use: Option<wgpu::SubmissionIndex>,
}

pub(super) struct Upload {
    pub layout: wgpu::BindGroupLayout,
    pub group: wgpu::BindGroup,
    pub kinds: Kinds,
    capacity: usize,
    view: wgpu::Buffer,
    batches: wgpu::Buffer,
    runs: wgpu::Buffer,
    columns: [wgpu::Buffer; 3],
    /// The first is filled while the GPU may still be reading the second.
    staging: [Staging; 2],
    contents: Contents,
    is_staged: bool,
}

impl Upload {
    pub fn check_capacity(gpu: &Gpu, capacity: usize) -> Result<(), GpuError> {
        let limits = gpu.device.limits();
        let most = (limits.max_storage_buffer_binding_size / 3).min(limits.max_buffer_size / 9) as usize / WORD;
        if capacity > most {
            Err(GpuError::TooManyParticles { adapter: gpu.to_string(), most, asked: capacity })
        } else {
            Ok(())
        }
    }

    pub fn new(gpu: &Gpu, capacity: usize) -> Self {
        let device = &gpu.device;
        let view = pipeline::buffer(device, "view", size_of::<ViewUniform>(), BufferUsages::UNIFORM);
        let batches = pipeline::buffer(device, "batches", MAX_WORKERS * size_of::<Batch>(), BufferUsages::UNIFORM);
        let runs = pipeline::buffer(device, "runs", MAX_KINDS * 3 * WORD, BufferUsages::STORAGE);
        let columns =
            COLUMNS.map(|_| pipeline::buffer(device, "particles", 3 * capacity * WORD, BufferUsages::STORAGE));
        let staging = [(); 2].map(|()| {
            let (size, usage) = ((9 * capacity * WORD) as u64, BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC);
            let descriptor = wgpu::BufferDescriptor { label: Some("staging"), size, usage, mapped_at_creation: false };
            Staging { buffer: device.create_buffer(&descriptor), last_use: None }
        });
        let kinds = Kinds::new(gpu);

        let mut stages = wgpu::ShaderStages::VERTEX_FRAGMENT;
        stages.set(wgpu::ShaderStages::COMPUTE, gpu.has_compute());
        let per_batch = pipeline::buffer_binding(wgpu::BufferBindingType::Uniform, true);
        let layout =
            pipeline::layout(device, stages, &[UNIFORM, per_batch, STORAGE, STORAGE, STORAGE, STORAGE, STORAGE]);
        let one_batch = wgpu::BufferBinding { buffer: &batches, offset: 0, size: wgpu::BufferSize::new(16) };
        let [positions, velocities, words] = columns.each_ref().map(wgpu::Buffer::as_entire_binding);
        let resources = [
            view.as_entire_binding(),
            wgpu::BindingResource::Buffer(one_batch),
            positions,
            velocities,
            words,
            runs.as_entire_binding(),
            kinds.buffer.as_entire_binding(),
        ];
        let group = pipeline::bind(device, &layout, resources);
        Self {
            layout,
            group,
            kinds,
            capacity,
            view,
            batches,
            runs,
            columns,
            staging,
            contents: Contents::new(),
            is_staged: false,
        }
    }

    /// Waits for the GPU to let go of the next staging buffer. Do this before opening a frame.
    pub fn make_ready(&mut self, gpu: &Gpu) -> Result<(), GpuError> {
        self.staging[0].last_use.take().map_or(Ok(()), |submission| gpu.wait(Some(submission)))
    }

    /// The only work done while the frame is open: plain copies into mapped memory.
    pub fn stage(&mut self, gpu: &Gpu, frame: &Frame<'_>) -> Result<(), GpuError> {
        self.contents.read(frame);
        self.is_staged = true;
        let bytes = (self.contents.particles * self.contents.columns * WORD) as u64;
        if bytes == 0 {
            return Ok(());
        }
        self.make_ready(gpu)?;
        let buffer = &self.staging[0].buffer;
        buffer.map_async(wgpu::MapMode::Write, ..bytes, drop);
        // Nothing uses the buffer, so it is mapped at once; a failure shows in the next line.
        let _ = gpu.device.poll(wgpu::PollType::Poll);
        let mapped = buffer.get_mapped_range_mut(..bytes);
        let mut mapped =
            mapped.map_err(|error| gpu.check().err().unwrap_or_else(|| GpuError::Lost(error.to_string())))?;
        let mut offset = 0;
        for &column in &COLUMNS.as_flattened()[..self.contents.columns] {
            for batch in frame.batches() {
                let source: &[u8] = bytemuck::cast_slice(batch.column(column));
                mapped.slice(offset..offset + source.len()).copy_from_slice(source);
                offset += source.len();
            }
        }
        drop(mapped);
        buffer.unmap();
        Ok(())
    }

    /// Moves what was staged to where the shaders read it.
    pub fn flush(&mut self, gpu: &Gpu) {
        if !std::mem::take(&mut self.is_staged) || self.contents.particles == 0 {
            return;
        }
        self.kinds.update(gpu, &self.contents.kinds);
        gpu.queue.write_buffer(&self.batches, 0, bytemuck::cast_slice(&self.contents.batches));
        gpu.queue.write_buffer(&self.runs, 0, bytemuck::cast_slice(&self.contents.runs));
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let (bytes, stride) = ((self.contents.particles * WORD) as u64, (self.capacity * WORD) as u64);
        for column in 0..self.contents.columns as u64 {
            let target = &self.columns[column as usize / 3];
            encoder.copy_buffer_to_buffer(&self.staging[0].buffer, column * bytes, target, column % 3 * stride, bytes);
        }
        self.staging[0].last_use = Some(gpu.queue.submit([encoder.finish()]));
        self.staging.swap(0, 1);
    }

    pub fn set_view(&self, gpu: &Gpu, view: ViewUniform) {
        let view = ViewUniform { run_count: self.contents.runs.len() as u32, stride: self.capacity as u32, ..view };
        gpu.queue.write_buffer(&self.view, 0, bytemuck::bytes_of(&view));
    }

    /// Roughly how many pixels sprites would shade, at so many pixels to a unit.
    pub fn fill(&self, scale: f32, target: glam::UVec2) -> f32 {
        let starts = [0].into_iter().chain(self.contents.runs.iter().map(|run| run[0]));
        let counts = self.contents.runs.iter().zip(starts).map(|(run, start)| (run[0] - start) as f32);
        let areas = self
            .contents
            .kinds
            .iter()
            .map(|(_, kind)| (kind.appearance.quad * scale).min(target.as_vec2()).element_product());
        counts.zip(areas).map(|(count, area)| count * area).sum()
    }

    /// Each worker's batch, with the dynamic offset that selects it.
    pub fn batches(&self) -> impl Iterator<Item = (u32, &Batch)> {
        (0..).step_by(size_of::<Batch>()).zip(&self.contents.batches)
    }
}
