//! What the workers draw of a round, into the memory that the reader has lent them: a draw list, or a finished picture.

use super::loan::Loan;
use crate::draw::packed::{PackedPlane, Packer};
use crate::draw::{Layer, ListLayout, ListSource, ListStyle, Material, Picture, list_block};
use crate::raster::{PaintRequest, Painted, Painter, stride_for};
use crate::sim::{Cost, Executor, ParticleBuffer, SimdLevel};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum DrawRequest {
    #[default]
    Nothing,
    /// For the GPU to paint.
    List {
        style: ListStyle,
        is_live: bool,
    },
    Picture(PaintRequest),
}

impl DrawRequest {
    pub fn list_for(picture: &Picture) -> Self {
        Self::List { style: without_live_lead(picture).list_style(), is_live: picture.is_live }
    }

    pub fn picture_for(request: PaintRequest) -> Self {
        Self::Picture(PaintRequest { picture: without_live_lead(&request.picture), ..request })
    }

    /// Whether the drawing follows the clock, and so has something new to show between steps.
    pub(super) fn is_live(&self) -> bool {
        match self {
            Self::Nothing => false,
            Self::List { is_live, .. } => *is_live,
            Self::Picture(request) => request.picture.is_live,
        }
    }

    /// The cost that drawing adds to each row of a step.
    pub(super) fn row_cost(&self) -> Cost {
        if *self == Self::Nothing { Cost(0) } else { ListLayout::ROW_COST }
    }
}

/// The workers choose a live picture's lead. Clearing the lead here lets successive requests compare equal.
fn without_live_lead(picture: &Picture) -> Picture {
    Picture { lead: if picture.is_live { 0.0 } else { picture.lead }, ..*picture }
}

/// What a loan holds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Drawn {
    #[default]
    Nothing,
    List(ListStyle),
    Picture(Painted),
    /// The system refused the memory to paint in.
    OutOfMemory,
}

/// The memory that the reader has lent to one side, and what the side's round drew in it.
#[derive(Default)]
pub(crate) struct Lent {
    pub loan: Option<Loan>,
    pub drawn: Drawn,
}

/// The memory that drawing works in.
pub(super) struct Drawer {
    simd: SimdLevel,
    capacity: usize,
    /// Made for the first picture.
    painter: Option<Painter>,
}

/// One round's drawing.
pub(super) struct DrawJob<'a> {
    pub request: &'a DrawRequest,
    /// Steps from the round's state to the present, for a live request.
    pub live_lead: f32,
    pub threads: usize,
    pub buffer: &'a ParticleBuffer,
    /// Filled whenever a list is requested, even if the loan is too small for the list.
    pub layout: &'a mut ListLayout,
    pub loan: Option<&'a mut Loan>,
}

impl Drawer {
    pub fn new(simd: SimdLevel, capacity: usize) -> Self {
        Self { simd, capacity, painter: None }
    }

    /// After a resize, or while a list grows, the loan may be too small for a round or two. Nothing is drawn then.
    pub fn draw(&mut self, job: DrawJob<'_>, executor: &mut impl Executor) -> Drawn {
        let DrawJob { request, live_lead, threads, buffer, layout, loan } = job;
        match request {
            DrawRequest::Nothing => Drawn::Nothing,
            DrawRequest::List { style, is_live } => {
                let style = ListStyle { lead: if *is_live { live_lead } else { style.lead }, ..*style };
                layout.lay_out(buffer, &style);
                let Some(loan) = loan.filter(|loan| loan.fits(PackedPlane::COUNT, layout.rows())) else {
                    return Drawn::Nothing;
                };
                let source = ListSource { simd: self.simd, buffer, layout, style, moves_on: true, starts: None };
                write_list(&source, loan, executor);
                Drawn::List(style)
            }
            DrawRequest::Picture(request) => {
                let size = request.picture.viewport.size;
                let stride = stride_for(size);
                let Some(loan) = loan.filter(|loan| loan.fits(1, stride * size.y as usize)) else {
                    return Drawn::Nothing;
                };
                let mut request = request.clone();
                if request.picture.is_live {
                    request.picture.lead = live_lead;
                }
                let painter = self.painter.get_or_insert_with(|| Painter::new(self.simd, self.capacity));
                let mut rows = loan.rows();
                let painted = painter.paint(buffer, &request, threads, executor, |band| {
                    let rows = rows.take(band.start * stride..band.end * stride);
                    move || {
                        let mut window = rows.open();
                        move |y, pixels: &[u32]| window.write(0, y * stride, pixels)
                    }
                });
                painted.map_or(Drawn::OutOfMemory, Drawn::Picture)
            }
        }
    }
}

/// A phase that makes each block of a list, and packs it into its rows of the loan.
fn write_list(source: &ListSource<'_>, loan: &mut Loan, executor: &mut impl Executor) {
    let mut rows = loan.rows();
    let blocks = source.layout.blocks.iter().map(|block| (block, rows.take(block.rows.clone())));
    executor.run(blocks, |(block, rows)| {
        let mut window = rows.open();
        let mut packer = Packer::new(source.simd);
        // Consecutive chunks are usually of the same run, so the last run's material is kept.
        let mut cached_material: Option<(usize, Material)> = None;
        let mut row = 0;
        let mut order = (block.layer == Layer::Mixed).then(|| source.layout.order_of(block));
        list_block(source, block, &mut |number, count, chunk| {
            cached_material.take_if(|(cached_number, _)| *cached_number != number);
            let run = &source.buffer.layout.runs[number];
            let (_, material) = cached_material.get_or_insert_with(|| (number, Material::of(run, &source.style)));
            let order = order.as_mut().and_then(|rest| rest.split_off(..count));
            packer.pack((chunk, count), (number, material), order, |plane, words| {
                window.write(plane as usize, row, words)
            });
            row += count * block.layer.rows_per_item();
        });
    });
}
