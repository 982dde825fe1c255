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
use crate::sim::{BODY_ROOM, Body, MAX_KINDS};
use crate::workers::{Frame, PlaneLayout};

/// Adapters limit both a binding's size and their number.
const PLANES_PER_BINDING: usize = 3;
const WORD: usize = size_of::<u32>();
/// The widest alignment that a binding's offset can need, in words.
const ALIGNMENT: usize = 64;
/// Most sessions never need longer lists than this.
const FIRST_ROWS: usize = 1 << 16;

/// How many rows the buffers that are lent for lists have. They grow ahead of the lists, since a round whose list does not
/// fit is not drawn.
pub(super) struct ListRoom {
    capacity: usize,
    rows: usize,
}

impl ListRoom {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, rows: capacity.min(FIRST_ROWS) }
    }

    pub fn expect(&mut self, rows: usize) {
        // Only ribbons, mixed items and matter with heat take a list past the capacity.
        let is_tight = (2 * rows).min(self.capacity).max(rows) > self.rows;
        if is_tight {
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

/// All of a list that is not its rows, kept after its frame has ended.
pub(super) struct Contents {
    materials: Vec<Material>,
    batches: Vec<ListBatch>,
    /// For each run, its count and the size of a typical quad.
    quads: Vec<(u32, glam::Vec2)>,
    pub walls: Option<Arc<WallGrid>>,
    pub bodies: Vec<Body>,
    lead: f32,
    /// The GPU has not had it yet.
    is_new: bool,
}

impl Contents {
    pub fn new() -> Self {
        Self {
            materials: Vec::with_capacity(MAX_KINDS),
            batches: Vec::with_capacity(ListLayout::MAX_BATCHES),
            quads: Vec::with_capacity(MAX_KINDS),
            walls: None,
            bodies: Vec::with_capacity(BODY_ROOM),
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

    /// Roughly how many pixels sprites would shade, at so many pixels to a unit.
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

    /// Makes `mapping`, whose `contents` these are, what the passes that follow read.
    pub fn bind(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        mapping: &mut Mapping,
        contents: &mut Contents,
        picture: &Picture,
    ) {
        let view = ViewUniform {
            projection: picture.camera.projection(picture.viewport).to_cols_array(),
            size: picture.viewport.size.as_vec2().to_array(),
            scale: picture.scale(),
            lead: (picture.lead - contents.lead).max(0.0),
            stride: mapping.layout.words as u32,
            counts_overdraw: (picture.view == View::Overdraw).into(),
            padding: [0; _],
        };
        gpu.queue.write_buffer(&self.view, 0, bytemuck::bytes_of(&view));
        if !std::mem::take(&mut contents.is_new) {
            return;
        }
        self.materials.write(gpu, &contents.materials);
        self.batches.clear();
        self.batches.extend(contents.batches.iter().map(BatchUniform::new));
        self.layers.clear();
        self.layers.extend(contents.batches.iter().map(|batch| batch.layer));
        let Some(last) = contents.batches.last() else { return };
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
            if contents.materials.iter().any(|material| plane.is_used_by(material)) {
                let offset = (plane as usize * words * WORD) as u64;
                encoder.copy_buffer_to_buffer(&mapping.buffer, offset, &copy, offset, (last.rows.end * WORD) as u64);
            }
        }
        self.group = Some(group.clone());
        self.copy = Some((copy, group));
    }

    /// For a `buffer` whose planes have so many `words`.
    fn group_for(&self, gpu: &Gpu, buffer: &wgpu::Buffer, words: usize) -> wgpu::BindGroup {
        let part = |buffer, offset: usize, size: usize| {
            let size = wgpu::BufferSize::new(size as u64);
            wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: offset as u64, size })
        };
        let size = PLANES_PER_BINDING * words * WORD;
        let [first, second, third, fourth] = std::array::from_fn(|index| part(buffer, index * size, size));
        let (view, materials) = (self.view.as_entire_binding(), self.materials.buffer.as_entire_binding());
        let resources = [view, part(&self.batch_table, 0, 4 * WORD), first, second, third, fourth, materials];
        pipeline::bind(&gpu.device, &self.group_layout, resources)
    }

    /// Draws a strip for each item of a layer with the pass's pipeline, in one call for each worker. Returns the calls.
    pub fn draw_strips(&self, pass: &mut wgpu::RenderPass<'_>, strips: &Strips, layer: Layer) -> usize {
        self.draw_in_order(pass, |own| (own == layer).then_some((None, strips)))
    }

    /// Draws each batch for whose layer there is a `way`: any pipeline to change to, and the strips. Returns the calls.
    pub fn draw_in_order<'a>(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        way: impl Fn(Layer) -> Option<(Option<&'a wgpu::RenderPipeline>, &'a Strips)>,
    ) -> usize {
        let mut calls = 0;
        let mut last_layer = None;
        for (layer, group, offset, batch) in self.uniforms() {
            let Some((pipeline, strips)) = way(layer) else { continue };
            if last_layer.replace(layer) != Some(layer) {
                pass.set_index_buffer(strips.indices.slice(..), wgpu::IndexFormat::Uint16);
                if let Some(pipeline) = pipeline {
                    pass.set_pipeline(pipeline);
                }
            }
            pass.set_bind_group(0, group, &[offset]);
            let instances = batch.count.div_ceil(batch.per_instance);
            pass.draw_indexed(0..batch.per_instance * strips.indices_per_strip, 0, 0..instances);
            calls += 1;
        }
        calls
    }

    /// Each worker's count of items in a layer, with the bind group and the dynamic offset that select them.
    pub fn batches(&self, layer: Layer) -> impl Iterator<Item = (&wgpu::BindGroup, u32, u32)> {
        self.uniforms()
            .filter(move |batch| batch.0 == layer)
            .map(|(_, group, offset, batch)| (group, offset, batch.count))
    }

    fn uniforms(&self) -> impl Iterator<Item = (Layer, &wgpu::BindGroup, u32, &BatchUniform)> {
        let all = (0..).step_by(size_of::<BatchUniform>()).zip(&self.batches).zip(&self.layers);
        all.filter_map(|((offset, batch), layer)| Some((*layer, self.group.as_ref()?, offset, batch)))
    }
}
