//! Has the workers paint into plain memory, which needs no graphics adapter.

use super::drawing::{DrawRequest, Drawn};
use super::error::SimError;
use super::frame::Frame;
use super::loan::PlaneLayout;
use super::ring::LoanRing;
use super::simulation::Simulation;
use crate::effect::sprite::Image;
use crate::raster::{PaintRequest, Painted, stride_for};

/// For each frame, call [`Pictures::prepare`], open the frame, and [`Pictures::take`] it.
pub(crate) struct Pictures {
    ring: LoanRing<Vec<u32>>,
    painted: Option<Painted>,
    /// The last round seen had nothing drawn for it.
    needs_redraw: bool,
    is_out_of_memory: bool,
}

impl Pictures {
    pub fn new() -> Self {
        Self { ring: LoanRing::new(), painted: None, needs_redraw: false, is_out_of_memory: false }
    }

    /// Tells the workers what to paint, and gets memory ready to lend them.
    pub fn prepare(&mut self, simulation: &mut Simulation, request: PaintRequest) -> Result<(), SimError> {
        let size = request.picture.viewport.size;
        let out_of_memory = SimError::Picture { width: size.x, height: size.y };
        if std::mem::take(&mut self.is_out_of_memory) {
            return Err(out_of_memory);
        }
        let layout = PlaneLayout::of_picture(size);
        if !self.ring.has_spare(layout) {
            let pixels = match self.ring.retired.take().filter(|retired| retired.len() == layout.words) {
                Some(retired) => retired,
                None => Box::new(bytemuck::try_zeroed_vec(layout.words).map_err(|()| out_of_memory)?),
            };
            self.ring.set_spare(pixels, layout);
        }
        if simulation.request_drawing(&DrawRequest::picture_for(request), self.needs_redraw) {
            self.needs_redraw = false;
        }
        Ok(())
    }

    /// Returns false if the round was not painted, which happens until memory has been lent. The last picture then
    /// stays.
    pub fn take(&mut self, frame: &mut Frame<'_>) -> bool {
        match self.ring.exchange(frame) {
            Drawn::Picture(painted) => {
                self.painted = Some(painted);
                self.needs_redraw = false;
                return true;
            }
            Drawn::OutOfMemory => self.is_out_of_memory = true,
            Drawn::Nothing | Drawn::List(_) => {}
        }
        self.needs_redraw = true;
        false
    }

    /// The last picture taken. Its rows are [`stride_for`] its size apart.
    pub fn shown(&mut self) -> Option<(&mut [u32], Painted)> {
        Some((self.ring.shown.as_deref_mut()?, self.painted?))
    }

    pub fn painted(&self) -> Option<Painted> {
        self.painted
    }

    /// A copy of the last picture taken, with its bytes in the order that was asked for.
    pub fn image(&mut self) -> Option<Image> {
        let (pixels, Painted { size, .. }) = self.shown()?;
        let rows = pixels.chunks(stride_for(size)).take(size.y as usize);
        let pixels = rows.flat_map(|row| &row[..size.x as usize]).map(|pixel| pixel.to_le_bytes());
        Some(Image::new(size.x, size.y, pixels.collect()))
    }
}
