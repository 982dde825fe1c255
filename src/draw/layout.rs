//! Which rows of a state become which rows of its draw list, and how those are cut into blocks.

use std::ops::Range;

use super::order::PaintOrder;
use super::picture::{Drawing, ListStyle};
use super::ribbons::pieces_per_segment;
use crate::effect::DrawOrder;
use crate::sim::{Cost, MAX_KINDS, MAX_SHARES, ParticleBuffer, Run, RunSlice};

/// The list is cut into about this many blocks of equal size, but none is made smaller than the second number.
const EVEN_BLOCKS: usize = 192;
const FEWEST_BLOCK_ROWS: usize = 1024;
/// Each change of layer may add one short block.
pub(crate) const MAX_BLOCKS: usize = EVEN_BLOCKS + 4 + MAX_KINDS;
/// The state has at most `MAX_KINDS + MAX_SHARES` pieces. Each is in up to two layers, and the end of each block may
/// split one more.
const MAX_PARTS: usize = 2 * (MAX_KINDS + MAX_SHARES) + MAX_BLOCKS;

/// Layers are painted in this order, except that sprites and mixed items are interleaved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layer {
    Drops,
    Ribbons,
    Sprites,
    /// Sprites and pieces of ribbon that have an order of their own, and layered sprites. Each takes two rows.
    Mixed,
    /// A list of points has no other layer.
    Points,
}

impl Layer {
    pub fn rows_per_item(self) -> usize {
        if matches!(self, Self::Ribbons | Self::Mixed) { 2 } else { 1 }
    }

    /// The layer of a run's points, ribbons or sprites, if it has any. Its drops are separate: see [`has_drops`].
    pub(super) fn of(run: &Run, style: &ListStyle) -> Option<Self> {
        let kind = &run.kind;
        let emitter = &kind.emitter;
        let has_own_order = kind.order != DrawOrder::Layers && emitter.matter.is_none();
        let has_only_drops = has_drops(run, style) && !run.extras.heat;
        if style.drawing == Drawing::Points {
            kind.is_drawn_as_sprites().then_some(Self::Points)
        } else if run.is_ribbon {
            Some(if has_own_order { Self::Mixed } else { Self::Ribbons })
        } else if !kind.is_drawn_as_sprites() || has_only_drops {
            None
        } else if has_own_order || emitter.newest_behind || emitter.is_layered() {
            Some(Self::Mixed)
        } else {
            Some(Self::Sprites)
        }
    }

    /// The rows of the list that one row of a run makes.
    fn rows_for(self, run: &Run) -> usize {
        self.rows_per_item() * pieces_per_segment(run)
    }
}

/// Matter with heat always has drops, since any of its particles may melt.
fn has_drops(run: &Run, style: &ListStyle) -> bool {
    let is_liquid = run.kind.emitter.matter.is_some_and(|matter| matter.is_liquid());
    style.drawing == Drawing::Sprites && style.has_liquid_surfaces && (is_liquid || run.extras.heat)
}

/// Some rows of one run, all in one block.
#[derive(Clone)]
pub(super) struct Part {
    /// An index into the state's runs, which is also the number of its material.
    pub run: usize,
    pub rows: Range<usize>,
}

/// Rows of the list, all of one layer, that one worker makes as one job.
#[derive(Clone)]
pub(crate) struct ListBlock {
    pub layer: Layer,
    pub rows: Range<usize>,
    pub(super) parts: Range<usize>,
    /// In the mixed layer, the block's first index into the paint order.
    first_place: usize,
}

/// Rows of one layer that come from one worker's stretch of the state. Runs that are sorted together all go into the
/// batch of the first.
#[derive(Clone, Debug)]
pub(crate) struct ListBatch {
    pub layer: Layer,
    pub rows: Range<usize>,
}

pub(crate) struct ListLayout {
    pub(super) parts: Vec<Part>,
    pub blocks: Vec<ListBlock>,
    pub batches: Vec<ListBatch>,
    order: PaintOrder,
    /// The number of rows at which a block is full.
    block_rows: usize,
    /// Whether the last batch may still grow.
    is_batch_open: bool,
    /// Scratch memory for the runs that are sorted together.
    group: Vec<usize>,
}

impl ListLayout {
    /// Each change of layer splits a worker's batch. Matter with heat is in two layers.
    pub const MAX_BATCHES: usize = 2 * MAX_SHARES + MAX_KINDS + 2;
    /// What a row costs to list and hand to a painter.
    pub const ROW_COST: Cost = Cost::of_nanoseconds(4);

    pub fn new() -> Self {
        Self {
            parts: Vec::with_capacity(MAX_PARTS),
            blocks: Vec::with_capacity(MAX_BLOCKS),
            batches: Vec::with_capacity(Self::MAX_BATCHES),
            order: PaintOrder::default(),
            block_rows: 0,
            is_batch_open: false,
            group: Vec::with_capacity(MAX_KINDS),
        }
    }

    pub fn rows(&self) -> usize {
        self.blocks.last().map_or(0, |block| block.rows.end)
    }

    /// The part of the paint order that belongs to a `block` of the mixed layer. Each entry is an item's first row.
    pub fn order_of(&self, block: &ListBlock) -> &[u32] {
        &self.order.rows[block.first_place..][..block.rows.len() / Layer::Mixed.rows_per_item()]
    }

    /// Lays out the list of a `buffer`, in the state's own order. It allocates only for its first mixed item.
    pub fn lay_out(&mut self, buffer: &ParticleBuffer, style: &ListStyle) {
        self.parts.clear();
        self.blocks.clear();
        self.batches.clear();
        self.order.rows.clear();
        let layout = &buffer.layout;
        let rows_of = |run: &Run| {
            let shapes = Layer::of(run, style).map_or(0, |layer| layer.rows_for(run));
            run.len as usize * (shapes + usize::from(has_drops(run, style)))
        };
        self.block_rows = layout.runs.iter().map(rows_of).sum::<usize>().div_ceil(EVEN_BLOCKS).max(FEWEST_BLOCK_ROWS);

        let mut is_laid = [false; MAX_KINDS];
        // Drops come first, since they are painted under everything else.
        for is_drops_pass in [true, false] {
            for stretch in &layout.stretches {
                self.is_batch_open = false;
                for piece in &layout.pieces[stretch.pieces.clone()] {
                    let run = &layout.runs[piece.run];
                    let layer = if is_drops_pass {
                        has_drops(run, style).then_some(Layer::Drops)
                    } else {
                        Layer::of(run, style)
                    };
                    match layer {
                        None => {}
                        Some(Layer::Mixed) if is_laid[piece.run] => {}
                        Some(Layer::Mixed) => self.append_group(buffer, style, piece.run, &mut is_laid),
                        Some(layer) => self.append(layer, piece, run),
                    }
                }
            }
        }
    }

    /// Adds a whole run to the mixed layer, with any others that its effect orders along with it.
    fn append_group(&mut self, buffer: &ParticleBuffer, style: &ListStyle, first: usize, is_laid: &mut [bool]) {
        let runs = &buffer.layout.runs;
        let order = runs[first].kind.order;
        let is_sorted_with_first = |run: &Run| {
            run.effect == runs[first].effect
                && order != DrawOrder::Layers
                && Layer::of(run, style) == Some(Layer::Mixed)
        };
        let mut group = std::mem::take(&mut self.group);
        for (index, run) in runs.iter().enumerate().skip(first) {
            if !is_laid[index] && (index == first || is_sorted_with_first(run)) {
                group.push(index);
            }
        }
        // In the order of the effect's emitters, with each ribbon behind its own particles.
        group.sort_unstable_by_key(|&index| (runs[index].kind.index, !runs[index].is_ribbon, index));
        self.order.reserve(buffer.arena.rows());
        for index in group.drain(..) {
            let run = &runs[index];
            let pieces = &buffer.layout.pieces;
            let first_place = self.order.rows.len();
            let from_own = &pieces[pieces.partition_point(|piece| piece.run < index)..];
            for piece in from_own.iter().take_while(|piece| piece.run == index) {
                self.append(Layer::Mixed, piece, run);
                if order == DrawOrder::Depth {
                    let rows = piece.row..piece.row + piece.len;
                    self.order.measure(buffer.arena.read(), run, rows, pieces_per_segment(run), style.towards_eye);
                }
            }
            if run.kind.emitter.newest_behind {
                self.order.reverse_last(self.order.rows.len() - first_place);
            }
            is_laid[index] = true;
        }
        self.group = group;
        if order == DrawOrder::Depth {
            self.order.sort_measured();
        }
    }

    /// Adds a piece to the last block, and to new ones as each is filled.
    fn append(&mut self, layer: Layer, piece: &RunSlice, run: &Run) {
        let rows_per_item = layer.rows_for(run);
        let first_row = self.rows();
        let mut rest = piece.row..piece.row + piece.len;
        while !rest.is_empty() {
            let has_room = |block: &ListBlock| block.layer == layer && block.rows.len() < self.block_rows;
            if !self.blocks.last().is_some_and(has_room) {
                let row = self.rows();
                let part = self.parts.len();
                let first_place = self.order.rows.len();
                self.blocks.push(ListBlock { layer, rows: row..row, parts: part..part, first_place });
            }
            let block = self.blocks.last_mut().expect("one has just been pushed");
            let taken = rest.len().min((self.block_rows - block.rows.len()).div_ceil(rows_per_item));
            let added = block.rows.end..block.rows.end + taken * rows_per_item;
            self.parts.push(Part { run: piece.run, rows: rest.start..rest.start + taken });
            block.parts.end += 1;
            block.rows.end = added.end;
            rest.start += taken;
            if layer == Layer::Mixed {
                self.order.rows.extend((added.start as u32..added.end as u32).step_by(layer.rows_per_item()));
            }
        }

        let end = self.rows();
        match self.batches.last_mut() {
            Some(batch) if self.is_batch_open && batch.layer == layer => batch.rows.end = end,
            _ => self.batches.push(ListBatch { layer, rows: first_row..end }),
        }
        self.is_batch_open = true;
    }
}
