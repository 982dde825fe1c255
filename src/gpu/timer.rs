//! Measures the GPU's time for a frame, with timestamp queries. It never waits for a result, so it skips the frames
//! that are drawn while one is being read back.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use wgpu::BufferUsages;

use super::device::Gpu;
use super::encoder::{Encoder, MOST_STAMPS};
use super::pipeline;

const BYTES: usize = MOST_STAMPS as usize * size_of::<u64>();

#[derive(PartialEq)]
enum TimerState {
    Idle,
    Timing,
    /// This many timestamps are being read back.
    ReadingBack(u32),
}

pub(super) struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readback: wgpu::Buffer,
    state: TimerState,
    is_mapped: Arc<AtomicBool>,
}

impl Timer {
    /// Returns `None` if the adapter has no timestamps.
    pub fn new(gpu: &Gpu) -> Option<Self> {
        if !gpu.features.contains(wgpu::Features::TIMESTAMP_QUERY) || !gpu.has_compute() {
            return None;
        }
        let descriptor =
            wgpu::QuerySetDescriptor { label: Some("timer"), ty: wgpu::QueryType::Timestamp, count: MOST_STAMPS };
        let resolved_usage = BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC;
        Some(Self {
            queries: gpu.device.create_query_set(&descriptor),
            resolved: pipeline::buffer(&gpu.device, "timestamps", BYTES, resolved_usage),
            readback: pipeline::buffer(&gpu.device, "timestamps", BYTES, BufferUsages::MAP_READ),
            state: TimerState::Idle,
            is_mapped: Arc::default(),
        })
    }

    /// An encoder for the next frame. Only passes get timestamps, so an empty pass at each end makes the time include
    /// copies. Some GPUs do not stamp an empty pass.
    pub fn start(&mut self, gpu: &Gpu) -> Encoder {
        if self.state != TimerState::Idle {
            return Encoder::new(gpu, None);
        }
        self.state = TimerState::Timing;
        let mut encoder = Encoder::new(gpu, Some(self.queries.clone()));
        drop(encoder.compute_pass());
        encoder
    }

    pub fn stop(&mut self, encoder: &mut Encoder) {
        if self.state == TimerState::Timing {
            drop(encoder.compute_pass());
            let stamps = encoder.stamps;
            self.state = TimerState::ReadingBack(stamps);
            encoder.resolve_query_set(&self.queries, 0..stamps, &self.resolved, 0);
            encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readback, 0, None);
            let is_mapped = self.is_mapped.clone();
            // Relaxed: wgpu's own lock guards the mapping.
            let on_mapped = move |mapped: Result<(), _>| is_mapped.store(mapped.is_ok(), Ordering::Relaxed);
            encoder.map_buffer_on_submit(&self.readback, wgpu::MapMode::Read, .., on_mapped);
        }
    }

    /// The time of a frame that has been finished since the last call.
    pub fn take(&mut self, gpu: &Gpu) -> Option<Duration> {
        if !self.is_mapped.swap(false, Ordering::Relaxed) {
            return None;
        }
        let TimerState::ReadingBack(count) = std::mem::replace(&mut self.state, TimerState::Idle) else { return None };
        let stamps: [u64; MOST_STAMPS as usize] =
            bytemuck::pod_read_unaligned(&self.readback.get_mapped_range(..).ok()?);
        self.readback.unmap();
        let nanoseconds = span_of(&stamps[..count as usize])? as f64 * f64::from(gpu.queue.get_timestamp_period());
        let time = Duration::from_nanos(nanoseconds as u64);
        if time.is_zero() { None } else { Some(time) }
    }
}

/// The ticks from the first timestamp to the last. Apple's GPUs give zero for an empty pass, and all ones for an error.
fn span_of(stamps: &[u64]) -> Option<u64> {
    let real = stamps.iter().filter(|&&stamp| stamp != 0 && stamp != u64::MAX);
    Some(real.clone().max()? - real.min()?)
}

#[cfg(test)]
mod tests {
    #[test]
    fn passes_that_were_not_stamped_do_not_count() {
        assert_eq!(super::span_of(&[0, 0, 700, 900, 950, 1200, u64::MAX, 0]), Some(500));
        assert_eq!(super::span_of(&[0; 4]), None);
    }
}
