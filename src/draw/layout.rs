//! Which rows of a state become which rows of its draw list, and how those are cut into blocks.

use std::ops::Range;

use super::picture::{Drawing, ListStyle};
use super::ribbons::pieces_per_segment;
use crate::sim::{Cost, MAX_KINDS, MAX_SHARES, ParticleBuffer, Run};

/// The list is cut into about so many blocks, of at least so many rows.
const EVEN_BLOCKS: usize = 192;
const FEWEST_BLOCK_ROWS: usize = 1024;
/// Each layer may end in a short one.
pub(crate) const MAX_BLOCKS: usize = EVEN_BLOCKS + 4;
/// The state has at most so many pieces, each in up to two layers, and the end of each block may split one more.
const MAX_PARTS: usize = 2 * (MAX_KINDS + MAX_SHARES) + MAX_BLOCKS;

/// In the order in which they are painted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layer {
    Drops,
    Ribbons,
    Sprites,
    /// A list of these has no others.
    Points,
}

impl Layer {
    /// In the order of the list, which is also that of the state.
    const LISTED: [Self; 4] = [Self::Drops, Self::Sprites, Self::Ribbons, Self::Points];

    fn lists(self, run: &Run, style: &ListStyle) -> bool {
        let is_liquid = run.kind.emitter.matter.is_some_and(|matter| matter.is_liquid());
        let has_drops = style.has_liquid_surfaces && (is_liquid || run.extras.heat);
        match (style.drawing, self) {
            (Drawing::Points, Self::Points) => run.kind.is_drawn_as_sprites(),
            (Drawing::Sprites, Self::Ribbons) => run.is_ribbon,
            (Drawing::Sprites, Self::Drops) => has_drops,
            (Drawing::Sprites, Self::Sprites) => run.kind.is_drawn_as_sprites() && (run.extras.heat || !has_drops),
            _ => false,
        }
    }
}

/// Some rows of one run, all in one block.
#[derive(Clone)]
pub(super) struct Part {
    /// An index into the state's runs, which is also the number of its material.
    pub run: usize,
    pub rows: Range<usize>,
}

/// Rows of the list, all of one layer, that one worker makes at a go.
#[derive(Clone)]
pub(crate) struct ListBlock {
    pub layer: Layer,
    /// A piece of a ribbon takes two.
    pub rows: Range<usize>,
    pub(super) parts: Range<usize>,
}

/// The rows of one layer that come from one worker's stretch of the state.
#[derive(Clone, Debug)]
pub(crate) struct ListBatch {
    pub layer: Layer,
    pub rows: Range<usize>,
}

pub(crate) struct ListLayout {
    pub(super) parts: Vec<Part>,
    pub blocks: Vec<ListBlock>,
    pub batches: Vec<ListBatch>,
}

impl ListLayout {
    /// The layers follow each other in the state, so two of the workers' batches may be split. Matter with heat is in two.
    pub const MAX_BATCHES: usize = 2 * MAX_SHARES + 2;
    /// What a row costs to list and hand to a painter.
    pub const ROW_COST: Cost = Cost::of_nanoseconds(4);

    pub fn new() -> Self {
        Self {
            parts: Vec::with_capacity(MAX_PARTS),
            blocks: Vec::with_capacity(MAX_BLOCKS),
            batches: Vec::with_capacity(Self::MAX_BATCHES),
        }
    }

    pub fn rows(&self) -> usize {
        self.blocks.last().map_or(0, |block| block.rows.end)
    }

    /// Lays out the list of a `buffer`, in the state's own order.
    pub fn lay_out(&mut self, buffer: &ParticleBuffer, style: &ListStyle) {
        self.parts.clear();
        self.blocks.clear();
        self.batches.clear();
        let layout = &buffer.layout;
        let rows_in = |layer: Layer| -> usize {
            let runs = layout.runs.iter().filter(|run| layer.lists(run, style));
            runs.map(|run| run.len as usize * rows_per_item(run)).sum()
        };
        let rows = Layer::LISTED.map(rows_in);
        let block_rows = rows.iter().sum::<usize>().div_ceil(EVEN_BLOCKS).max(FEWEST_BLOCK_ROWS);
        for (layer, _) in Layer::LISTED.into_iter().zip(rows).filter(|(_, rows)| *rows > 0) {
            for stretch in &layout.stretches {
                let first_row = self.rows();
                for piece in &layout.pieces[stretch.pieces.clone()] {
                    let run = &layout.runs[piece.run];
                    if layer.lists(run, style) {
                        self.append(
                            layer,
                            Part { run: piece.run, rows: piece.row..piece.row + piece.len },
                            run,
                            block_rows,
                        );
                    }
                }
                if self.rows() > first_row {
                    self.batches.push(ListBatch { layer, rows: first_row..self.rows() });
                }
            }
        }
    }

    /// Adds a part to the last block, and to new ones as each gets `block_rows`.
    fn append(&mut self, layer: Layer, mut rest: Part, run: &Run, block_rows: usize) {
        let rows_per_item = rows_per_item(run);
        while !rest.rows.is_empty() {
            let has_room = |block: &ListBlock| block.layer == layer && block.rows.len() < block_rows;
            if !self.blocks.last().is_some_and(has_room) {
                let (row, part) = (self.rows(), self.parts.len());
                self.blocks.push(ListBlock { layer, rows: row..row, parts: part..part });
            }
            let block = self.blocks.last_mut().expect("one has just been pushed");
            let taken = rest.rows.len().min((block_rows - block.rows.len()).div_ceil(rows_per_item));
            self.parts.push(Part { run: rest.run, rows: rest.rows.start..rest.rows.start + taken });
            block.parts.end += 1;
            block.rows.end += taken * rows_per_item;
            rest.rows.start += taken;
        }
    }
}

/// The rows of the list that one row of a run makes.
fn rows_per_item(run: &Run) -> usize {
    if run.is_ribbon { 2 * pieces_per_segment(run) } else { 1 }
}
