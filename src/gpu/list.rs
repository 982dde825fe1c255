//! Binds the draw list that the workers wrote, with the tables that shaders need to read it, and draws its batches.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::UVec2;
use wgpu::BufferUsages;

use super::device::{Gpu, GpuError};
use super::materials::MaterialTable;
use super::pipeline::{self, STORAGE, UNIFORM};
use super::ring::Mapping;
use super::strips::{STRIPS_PER_INSTANCE, Strips};
use crate::draw::packed::PackedPlane;
use crate::draw::{Layer, ListBatch, ListLayout, ListStyle, Material, Picture, View};
use crate::sim::collide::grid::WallGrid;
use crate::sim::{BODY_CAPACITY, Body, MAX_KINDS};
use crate::workers::{Frame, PlaneLayout};

/// Adapters limit both the size of a binding and the number of bindings, so planes share them.
const PLANES_PER_BINDING: usize = 3;
const WORD: usize = size_of::<u32>();
/// The widest alignment that a binding's offset can need, in words.
const ALIGNMENT: usize = 64;
/// The first buffers have this many rows, which is enough for most effects.
const FIRST_ROWS: usize = 1 << 16;

/// The number of rows in the buffers that are lent for lists. It grows ahead of need, since a list that does not fit is
/// not drawn.
pub(super) struct ListCapacity {
    capacity: usize,
    rows: usize,
}

impl ListCapacity {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, rows: capacity.min(FIRST_ROWS) }
    }

    /// Grows if a list of this many `rows` would fill more than half of a buffer.
    pub fn grow_for(&mut self, rows: usize) {
        let wanted = (2 * rows).min(self.capacity).max(rows);
        if wanted > self.rows {
            // Only ribbons, mixed items and matter with heat take a list past the simulation's capacity.
            self.rows = if rows > self.capacity { rows + rows / 2 } else { (4 * rows).min(self.capacity) };
        }
    }

    pub fn layout(&self, gpu: &Gpu) -> Result<PlaneLayout, GpuError> {
        check_rows(gpu, self.rows)?;
        Ok(PlaneLayout { planes: PackedPlane::COUNT, words: self.rows.next_multiple_of(ALIGNMENT) })
    }
}

pub(super) fn check_rows(gpu: &Gpu, rows: usize) -> Result<(), GpuError> {
    let limits = gpu.device.limits();
    let plane = (limits.max_storage_buffer_binding_size / PLANES_PER_BINDING as u64)
        .min(limits.max_buffer_size / PackedPlane::COUNT as u64);
    let most = (plane as usize / WORD).saturating_sub(ALIGNMENT);
    if rows > most { Err(GpuError::TooManyParticles { adapter: gpu.to_string(), most, asked: rows }) } else { Ok(()) }
}

/// Everything about a list except its rows. It is kept after the list's frame has ended.
pub(super) struct ListInfo {
    materials: Vec<Material>,
    batches: Vec<ListBatch>,
    /// For each run, its count and the size of a typical quad.
    quads: Vec<(u32, glam::Vec2)>,
    pub walls: Option<Arc<WallGrid>>,
    pub bodies: Vec<Body>,
    lead: f32,
    /// It has not been uploaded to the GPU yet.
    is_new: bool,
}

impl ListInfo {
    pub fn new() -> Self {
        Self {
            materials: Vec::with_capacity(MAX_KINDS),
            batches: Vec::with_capacity(ListLayout::MAX_BATCHES),
            quads: Vec::with_capacity(MAX_KINDS),
            walls: None,
            bodies: Vec::with_capacity(BODY_CAPACITY),
            lead: 0.0,
            is_new: false,
        }
    }

    pub fn read(&mut self, frame: &Frame<'_>, style: &ListStyle) {
        self.materials.clear();
        self.materials.extend(frame.listed_runs().iter().map(|run| Material::of(run, style)));
        self.batches.clone_from(&frame.list().batches);
        self.quads.clear();
        self.quads.extend(frame.runs().map(|run| (run.len, run.kind.appearance.quad * run.largest_scale)));
        self.walls = frame.walls().cloned();
        frame.bodies().clone_into(&mut self.bodies);
        self.lead = style.lead;
        self.is_new = true;
    }

    /// Roughly how many pixels the sprites would shade, at `scale` pixels to a unit.
    pub fn fill(&self, scale: f32, target: UVec2) -> f32 {
        self.quads
            .iter()
            .map(|&(count, quad)| count as f32 * (quad * scale).min(target.as_vec2()).element_product())
            .sum()
    }

    pub fn has(&self, layer: Layer) -> bool {
        self.batches.iter().any(|batch| batch.layer == layer)
    }
}

/// `View` in `shaders/list.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct ViewUniform {
    projection: [f32; 16],
    size: [f32; 2],
    scale: f32,
    lead: f32,
    stride: u32,
    counts_overdraw: u32,
    padding: [u32; 2],
}

/// `Batch` in `shaders/list.wgsl`, padded to the widest alignment of a dynamic offset.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct BatchUniform {
    first_row: u32,
    count: u32,
    per_instance: u32,
    padding: [u32; ALIGNMENT - 3],
}

impl BatchUniform {
    fn new(batch: &ListBatch) -> Self {
        let count = (batch.rows.len() / batch.layer.rows_per_item()) as u32;
        let per_instance = count.div_ceil(count.div_ceil(STRIPS_PER_INSTANCE));
        Self { first_row: batch.rows.start as u32, count, per_instance, padding: [0; _] }
    }
}

pub(super) struct ListBinding {
    pub group_layout: wgpu::BindGroupLayout,
    pub materials: MaterialTable,
    view: wgpu::Buffer,
    batch_table: wgpu::Buffer,
    batches: Vec<BatchUniform>,
    layers: Vec<Layer>,
    /// Where shaders cannot read the workers' buffer, the GPU copies it here. Made at first use.
    copy: Option<(wgpu::Buffer, wgpu::BindGroup)>,
    group: Option<wgpu::BindGroup>,
}

impl ListBinding {
    pub fn new(gpu: &Gpu) -> Self {
        let device = &gpu.device;
        let mut stages = wgpu::ShaderStages::VERTEX;
        stages.set(wgpu::ShaderStages::COMPUTE, gpu.has_compute());
        let per_batch = pipeline::buffer_binding(wgpu::BufferBindingType::Uniform, true);
        let bindings = [UNIFORM, per_batch, STORAGE, STORAGE, STORAGE, STORAGE, STORAGE];
        let batch_bytes = ListLayout::MAX_BATCHES * size_of::<BatchUniform>();
        Self {
            group_layout: pipeline::layout(device, stages | wgpu::ShaderStages::FRAGMENT, &bindings),
            materials: MaterialTable::new(gpu),
            view: pipeline::buffer(device, "view", size_of::<ViewUniform>(), BufferUsages::UNIFORM),
            batch_table: pipeline::buffer(device, "batches", batch_bytes, BufferUsages::UNIFORM),
            batches: Vec::with_capacity(ListLayout::MAX_BATCHES),
            layers: Vec::with_capacity(ListLayout::MAX_BATCHES),
            copy: None,
            group: None,
        }
    }

    /// Binds the list in `mapping` for the passes that follow. The tables are uploaded only if the list is new.
    pub fn bind(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        mapping: &mut Mapping,
        list_info: &mut ListInfo,
        picture: &Picture,
    ) {
        let view = ViewUniform {
            projection: picture.camera.projection(picture.viewport).to_cols_array(),
            size: picture.viewport.size.as_vec2().to_array(),
            scale: picture.scale(),
            lead: (picture.lead - list_info.lead).max(0.0),
            stride: mapping.layout.words as u32,
            counts_overdraw: (picture.view == View::Overdraw).into(),
            padding: [0; _],
        };
        gpu.queue.write_buffer(&self.view, 0, bytemuck::bytes_of(&view));
        if !list_info.is_new {
            return;
        }
        list_info.is_new = false;
        self.materials.write(gpu, &list_info.materials);
        self.batches.clear();
        self.batches.extend(list_info.batches.iter().map(BatchUniform::new));
        self.layers.clear();
        self.layers.extend(list_info.batches.iter().map(|batch| batch.layer));
        let Some(last) = list_info.batches.last() else { return };
        gpu.queue.write_buffer(&self.batch_table, 0, bytemuck::cast_slice(&self.batches));

        let words = mapping.layout.words;
        if gpu.reads_mapped_buffers() {
            self.group = Some(mapping.group.get_or_insert_with(|| self.group_for(gpu, &mapping.buffer, words)).clone());
            return;
        }
        let known = self.copy.take().filter(|(copy, _)| copy.size() == mapping.buffer.size());
        let (copy, group) = known.unwrap_or_else(|| {
            let copy = pipeline::buffer(&gpu.device, "list", mapping.buffer.size() as usize, BufferUsages::STORAGE);
            let group = self.group_for(gpu, &copy, words);
            (copy, group)
        });
        for plane in PackedPlane::ALL {
            if list_info.materials.iter().any(|material| plane.is_used_by(material)) {
                let offset = (plane as usize * words * WORD) as u64;
                encoder.copy_buffer_to_buffer(&mapping.buffer, offset, &copy, offset, (last.rows.end * WORD) as u64);
            }
        }
        self.group = Some(group.clone());
        self.copy = Some((copy, group));
    }

    /// The bind group for a `buffer` whose planes are each this many `words` long.
    fn group_for(&self, gpu: &Gpu, buffer: &wgpu::Buffer, words: usize) -> wgpu::BindGroup {
        let part = |buffer, offset: usize, size: usize| {
            let size = wgpu::BufferSize::new(size as u64);
            wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: offset as u64, size })
        };
        let size = PLANES_PER_BINDING * words * WORD;
        let [first, second, third, fourth] = std::array::from_fn(|index| part(buffer, index * size, size));
        let view = self.view.as_entire_binding();
        let materials = self.materials.buffer.as_entire_binding();
        let resources = [view, part(&self.batch_table, 0, 4 * WORD), first, second, third, fourth, materials];
        pipeline::bind(&gpu.device, &self.group_layout, resources)
    }

    /// Draws a strip for each item of a `layer`, in one call for each worker. Returns the number of calls.
    pub fn draw_strips(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        pipeline: &wgpu::RenderPipeline,
        strips: &Strips,
        layer: Layer,
    ) -> usize {
        self.draw_in_order(pass, |batch_layer| (batch_layer == layer).then_some((pipeline, strips)))
    }

    /// Draws the batches in order, and skips those whose layer has no `pipeline_for` it. Returns the number of calls.
    pub fn draw_in_order<'a>(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        pipeline_for: impl Fn(Layer) -> Option<(&'a wgpu::RenderPipeline, &'a Strips)>,
    ) -> usize {
        let mut calls = 0;
        let mut last_layer = None;
        for BoundBatch { layer, group, offset, count, per_instance } in self.batches() {
            let Some((pipeline, strips)) = pipeline_for(layer) else { continue };
            if last_layer != Some(layer) {
                last_layer = Some(layer);
                pass.set_index_buffer(strips.indices.slice(..), wgpu::IndexFormat::Uint16);
                pass.set_pipeline(pipeline);
            }
            pass.set_bind_group(0, group, &[offset]);
            pass.draw_indexed(0..per_instance * strips.indices_per_strip, 0, 0..count.div_ceil(per_instance));
            calls += 1;
        }
        calls
    }

    pub fn batches(&self) -> impl Iterator<Item = BoundBatch<'_>> {
        let offsets = (0..).step_by(size_of::<BatchUniform>());
        offsets.zip(&self.batches).zip(&self.layers).filter_map(|((offset, batch), &layer)| {
            let group = self.group.as_ref()?;
            Some(BoundBatch { layer, group, offset, count: batch.count, per_instance: batch.per_instance })
        })
    }
}

/// One worker's items in one layer, with the bind group and the dynamic offset that select them.
pub(super) struct BoundBatch<'a> {
    pub layer: Layer,
    pub group: &'a wgpu::BindGroup,
    pub offset: u32,
    pub count: u32,
    per_instance: u32,
}
