//! The mapped buffers that the workers draw into. A retired one is mapped again once the GPU has finished with it.

#![expect(unsafe_code, reason = "vouches for a mapped buffer's memory")]

use std::ptr::NonNull;

use wgpu::BufferUsages;

use super::device::{Gpu, GpuError};
use crate::workers::{Drawn, Frame, Lender, LoanRing, PlaneLayout};

pub(super) struct Mapping {
    view: Option<wgpu::BufferViewMut>,
    pub buffer: wgpu::Buffer,
    pub layout: PlaneLayout,
    /// Made when shaders first read the buffer.
    pub group: Option<wgpu::BindGroup>,
    last_use: Option<wgpu::SubmissionIndex>,
}

// SAFETY: the view is the only way to the memory, and only `unmap` ends it, for which it must be dropped first.
// The view holds its buffer, and wgpu keeps a mapped buffer's memory even when the device is lost.
unsafe impl Lender for Mapping {
    fn bytes(&mut self) -> NonNull<[u8]> {
        self.view.as_mut().expect("only a mapped buffer is lent").slice(..).as_raw_ptr()
    }
}

pub(super) struct BufferRing(LoanRing<Mapping>);

impl BufferRing {
    pub fn new() -> Self {
        Self(LoanRing::new())
    }

    pub fn wait_for_gpu(&mut self, gpu: &Gpu) -> Result<(), GpuError> {
        let last_use = self.0.retired.as_mut().and_then(|retired| retired.last_use.take());
        match last_use {
            Some(submission) => gpu.wait(Some(submission)),
            None => Ok(()),
        }
    }

    /// Gets a mapped buffer ready for the next exchange. It makes a new buffer only at first and after a change of
    /// layout.
    pub fn make_spare(&mut self, gpu: &Gpu, layout: PlaneLayout) -> Result<(), GpuError> {
        if self.0.has_spare(layout) {
            return Ok(());
        }
        self.wait_for_gpu(gpu)?;
        let mut mapping = match self.0.retired.take().filter(|retired| retired.layout == layout) {
            Some(mut retired) => {
                // It is still mapped if it was replaced before it was ever shown.
                retired.unmap();
                retired.buffer.map_async(wgpu::MapMode::Write, .., drop);
                // Nothing uses the buffer, so this maps it at once. The checks below report any failure.
                let _ = gpu.device.poll(wgpu::PollType::Poll);
                retired
            }
            None => Box::new(Mapping::new(gpu, layout)),
        };
        gpu.check()?;
        let view = mapping.buffer.get_mapped_range_mut(..);
        mapping.view = Some(view.map_err(|error| GpuError::Lost(error.to_string()))?);
        self.0.set_spare(mapping, layout);
        Ok(())
    }

    pub fn exchange(&mut self, frame: &mut Frame<'_>) -> Drawn {
        self.0.exchange(frame)
    }

    /// The buffer to draw from. It is unmapped, so that the GPU may read it.
    pub fn shown(&mut self) -> Option<&mut Mapping> {
        let shown = self.0.shown.as_deref_mut()?;
        shown.unmap();
        Some(shown)
    }

    pub fn note_use(&mut self, submission: &wgpu::SubmissionIndex) {
        if let Some(shown) = &mut self.0.shown {
            shown.last_use = Some(submission.clone());
        }
    }
}

impl Mapping {
    fn new(gpu: &Gpu, layout: PlaneLayout) -> Self {
        let mut usage = BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC;
        usage.set(BufferUsages::STORAGE, gpu.reads_mapped_buffers());
        let size = (layout.planes * layout.words * size_of::<u32>()) as u64;
        let descriptor = wgpu::BufferDescriptor { label: Some("lent"), size, usage, mapped_at_creation: true };
        Self { view: None, buffer: gpu.device.create_buffer(&descriptor), layout, group: None, last_use: None }
    }

    fn unmap(&mut self) {
        if self.view.take().is_some() {
            self.buffer.unmap();
        }
    }
}
