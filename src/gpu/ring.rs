//! The mapped buffers that the workers draw into.
//!
//! Four go round. Each side of the simulation holds one, the third is shown, and the fourth is mapped
//! again once the GPU has finished with it. While a frame is open, that one takes the passive side's place.

#![expect(unsafe_code, reason = "vouches for a mapped buffer's memory")]

use std::ptr::NonNull;

use wgpu::BufferUsages;

use super::device::{Gpu, GpuError};
use crate::workers::{DrawRequest, Frame, Lender, Loan};

/// What a buffer holds: so many planes of so many words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct PlaneLayout {
    pub planes: usize,
    pub words: usize,
}

pub(super) struct Mapping {
    view: Option<wgpu::BufferViewMut>,
    pub buffer: wgpu::Buffer,
    layout: PlaneLayout,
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

#[derive(Default)]
pub(super) struct BufferRing {
    spare: Option<(Loan, PlaneLayout)>,
    shown: Option<Box<Mapping>>,
    /// It has been replaced, and the GPU may still be reading it.
    retired: Option<Box<Mapping>>,
}

impl BufferRing {
    pub fn wait_for_gpu(&mut self, gpu: &Gpu) -> Result<(), GpuError> {
        let last_use = self.retired.as_mut().and_then(|retired| retired.last_use.take());
        last_use.map_or(Ok(()), |submission| gpu.wait(Some(submission)))
    }

    /// Has a mapped buffer ready for the next exchange. It is a new one only at first and after a change of layout.
    pub fn make_spare(&mut self, gpu: &Gpu, layout: PlaneLayout) -> Result<(), GpuError> {
        if self.spare.as_ref().is_some_and(|spare| spare.1 == layout) {
            return Ok(());
        }
        self.spare = None;
        self.wait_for_gpu(gpu)?;
        let mut mapping = match self.retired.take().filter(|retired| retired.layout == layout) {
            Some(mut retired) => {
                // It is still mapped if it was replaced before it was ever shown.
                retired.unmap();
                retired.buffer.map_async(wgpu::MapMode::Write, .., drop);
                // Nothing uses the buffer, so it is mapped at once; a failure shows below.
                let _ = gpu.device.poll(wgpu::PollType::Poll);
                retired
            }
            None => Box::new(Mapping::new(gpu, layout)),
        };
        gpu.check()?;
        let view = mapping.buffer.get_mapped_range_mut(..);
        mapping.view = Some(view.map_err(|error| GpuError::Lost(error.to_string()))?);
        self.spare = Some((Loan::new(mapping, layout.planes), layout));
        Ok(())
    }

    /// Takes the passive side's buffer to show, if it has been drawn into, and says what it holds. If it has
    /// not, sees to it that the side has a buffer that fits.
    pub fn exchange(&mut self, frame: &mut Frame<'_>) -> DrawRequest {
        let lent = frame.lent();
        let is_drawn = lent.drawn != DrawRequest::Nothing;
        let will_do = |PlaneLayout { planes, words }| lent.loan.as_ref().is_some_and(|loan| loan.fits(planes, words));
        let Some((spare, _)) = self.spare.take_if(|spare| is_drawn || !will_do(spare.1)) else {
            return DrawRequest::Nothing;
        };
        let taken = lent.loan.replace(spare).and_then(Loan::end);
        if is_drawn {
            self.retired = std::mem::replace(&mut self.shown, taken);
        }
        std::mem::take(&mut lent.drawn)
    }

    /// The buffer to draw from, handed over to the GPU.
    pub fn shown(&mut self) -> Option<&mut Mapping> {
        let shown = self.shown.as_deref_mut()?;
        shown.unmap();
        Some(shown)
    }

    pub fn shown_layout(&self) -> Option<PlaneLayout> {
        self.shown.as_ref().map(|shown| shown.layout)
    }

    pub fn note_use(&mut self, submission: &wgpu::SubmissionIndex) {
        self.shown.iter_mut().for_each(|shown| shown.last_use = Some(submission.clone()));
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
