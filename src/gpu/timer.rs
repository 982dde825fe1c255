//! How long the GPU itself takes over a frame, by its own timestamps. It never makes anyone wait, so it
//! skips the frames that are drawn while an answer is on its way.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use wgpu::BufferUsages;

use super::device::Gpu;
use super::pipeline;

const BYTES: usize = 2 * size_of::<u64>();

#[derive(PartialEq)]
enum TimerState {
    Idle,
    Timing,
    Answering,
}

pub(super) struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readback: wgpu::Buffer,
    state: TimerState,
    is_answered: Arc<AtomicBool>,
}

impl Timer {
    /// `None` where the adapter has no timestamps.
    pub fn new(gpu: &Gpu) -> Option<Self> {
        let descriptor = wgpu::QuerySetDescriptor { label: Some("timer"), ty: wgpu::QueryType::Timestamp, count: 2 };
        (gpu.features.contains(wgpu::Features::TIMESTAMP_QUERY) && gpu.has_compute()).then(|| Self {
            queries: gpu.device.create_query_set(&descriptor),
            resolved: pipeline::buffer(
                &gpu.device,
                "timestamps",
                BYTES,
                BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC,
            ),
            readback: pipeline::buffer(&gpu.device, "timestamps", BYTES, BufferUsages::MAP_READ),
            state: TimerState::Idle,
            is_answered: Arc::default(),
        })
    }

    /// With an empty pass, since Apple's GPUs take timestamps nowhere else.
    fn stamp(&self, encoder: &mut wgpu::CommandEncoder, beginning: Option<u32>, end: Option<u32>) {
        let writes = wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: beginning,
            end_of_pass_write_index: end,
        };
        drop(encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes: Some(writes) }));
    }

    pub fn start(&mut self, encoder: &mut wgpu::CommandEncoder) {
        if self.state == TimerState::Idle {
            self.state = TimerState::Timing;
            self.stamp(encoder, Some(0), None);
        }
    }

    pub fn stop(&mut self, encoder: &mut wgpu::CommandEncoder) {
        if self.state == TimerState::Timing {
            self.state = TimerState::Answering;
            self.stamp(encoder, None, Some(1));
            encoder.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
            encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readback, 0, None);
            let is_answered = self.is_answered.clone();
            // Relaxed: wgpu's own lock guards the mapping.
            let answer = move |mapped: Result<(), _>| is_answered.store(mapped.is_ok(), Ordering::Relaxed);
            encoder.map_buffer_on_submit(&self.readback, wgpu::MapMode::Read, .., answer);
        }
    }

    /// The time of a frame that has been finished since the last call.
    pub fn take(&mut self, gpu: &Gpu) -> Option<Duration> {
        if !self.is_answered.swap(false, Ordering::Relaxed) {
            return None;
        }
        let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(&self.readback.get_mapped_range(..).ok()?);
        self.readback.unmap();
        self.state = TimerState::Idle;
        let nanoseconds = end.checked_sub(start)? as f64 * f64::from(gpu.queue.get_timestamp_period());
        Some(Duration::from_nanos(nanoseconds as u64)).filter(|time| !time.is_zero())
    }
}
