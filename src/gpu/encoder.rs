//! Records a frame's commands and, if it is timed, has each pass note when it begins and ends.

use std::ops::{Deref, DerefMut};

use super::device::Gpu;
use super::pipeline::attachment;

/// Each pass takes two timestamps. Passes beyond this limit are not timed.
pub(super) const MOST_STAMPS: u32 = 128;

pub(super) struct Encoder {
    commands: wgpu::CommandEncoder,
    queries: Option<wgpu::QuerySet>,
    /// How many timestamps have been given to passes.
    pub stamps: u32,
}

impl Encoder {
    pub fn new(gpu: &Gpu, queries: Option<wgpu::QuerySet>) -> Self {
        Self { commands: gpu.device.create_command_encoder(&Default::default()), queries, stamps: 0 }
    }

    /// Reserves two timestamps and returns the index of the first, if the frame is timed and any are left.
    fn next_stamps(&mut self) -> Option<u32> {
        let first = self.stamps;
        if self.queries.is_none() || first >= MOST_STAMPS {
            return None;
        }
        self.stamps += 2;
        Some(first)
    }

    pub fn render_pass(&mut self, view: &wgpu::TextureView, load: wgpu::LoadOp<wgpu::Color>) -> wgpu::RenderPass<'_> {
        self.render_pass_onto([view], load)
    }

    pub fn render_pass_onto<const N: usize>(
        &mut self,
        views: [&wgpu::TextureView; N],
        load: wgpu::LoadOp<wgpu::Color>,
    ) -> wgpu::RenderPass<'_> {
        let stamps = self.next_stamps().zip(self.queries.as_ref());
        self.commands.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &views.map(|view| Some(attachment(view, load))),
            timestamp_writes: stamps.map(|(first, query_set)| wgpu::RenderPassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(first),
                end_of_pass_write_index: Some(first + 1),
            }),
            ..Default::default()
        })
    }

    pub fn compute_pass(&mut self) -> wgpu::ComputePass<'_> {
        let stamps = self.next_stamps().zip(self.queries.as_ref());
        self.commands.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: None,
            timestamp_writes: stamps.map(|(first, query_set)| wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(first),
                end_of_pass_write_index: Some(first + 1),
            }),
        })
    }

    /// Sends what has been recorded so far.
    pub fn submit_part(&mut self, gpu: &Gpu) {
        let next = gpu.device.create_command_encoder(&Default::default());
        gpu.queue.submit([std::mem::replace(&mut self.commands, next).finish()]);
    }

    pub fn submit(self, gpu: &Gpu) -> wgpu::SubmissionIndex {
        gpu.queue.submit([self.commands.finish()])
    }
}

/// For copies, which need no pass.
impl Deref for Encoder {
    type Target = wgpu::CommandEncoder;

    fn deref(&self) -> &Self::Target {
        &self.commands
    }
}

impl DerefMut for Encoder {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.commands
    }
}
