//! One finished step, as the reader sees it.

use std::ops::{DerefMut, Range};
use std::time::Duration;

use super::column::{Column, Extras};
use super::exchange::arena::Columns;
use super::exchange::buffers::{Lent, Passive};
use super::exchange::header::{BatchHeader, SideHeader};
use super::particle::{Particle, RibbonSegment};
use super::plan::{Piece, Run};
use super::report::{Digest, Hashes, Report};
use super::round::Rounds;

/// The newest finished step. The workers can finish one more while it is open, so drop it soon.
pub struct Frame<'a> {
    pub(super) passive: Passive<'a, Rounds>,
    pub(crate) report: Report,
}

impl Frame<'_> {
    /// The number of steps taken, each 1/60 s.
    pub fn step(&self) -> u64 {
        self.report.step
    }

    /// The number of live particles.
    pub fn live(&self) -> usize {
        self.report.counts.live as usize
    }

    /// The number of live segments of trails and beams. They take capacity too.
    pub fn segments(&self) -> usize {
        self.report.counts.segments as usize
    }

    /// One batch for each worker. In order, they are the particles in drawing order.
    pub fn batches(&self) -> impl ExactSizeIterator<Item = Batch<'_>> {
        let header = &*self.passive.header;
        header.batches.iter().enumerate().map(move |(worker, window)| Batch {
            columns: self.passive.columns(worker),
            header,
            window,
        })
    }

    /// Changes whenever the particles or their kinds may have.
    pub(crate) fn round(&self) -> u64 {
        self.passive.reading.round()
    }

    /// What is lent to this side, to be exchanged while the frame is open.
    pub(crate) fn lent(&mut self) -> impl DerefMut<Target = Lent> {
        self.passive.lent()
    }

    /// The kinds with live particles, in drawing order.
    pub(crate) fn runs(&self) -> impl Iterator<Item = &Run> {
        self.passive.header.runs.iter().filter(|run| run.len > 0)
    }

    /// How far through its life an emitter's oldest particle is.
    #[cfg(feature = "editor")]
    pub(crate) fn oldest_progress(&self, effect: super::EffectId, emitter: usize) -> Option<f32> {
        self.batches().find_map(|batch| {
            let (piece, _) = batch
                .pieces()
                .find(|(_, run)| (run.effect, run.kind.index) == (effect, emitter) && !run.extras.segment)?;
            Some(super::column::progress(batch.columns.get(Column::Clock, piece.row, 1)[0]))
        })
    }

    /// The state that a step moves for the average particle.
    pub(crate) fn bytes_per_particle(&self) -> f64 {
        let words: usize = self.runs().map(|run| run.len as usize * run.extras.columns().count()).sum();
        (words * size_of::<u32>()) as f64 / (self.live() + self.segments()).max(1) as f64
    }

    pub(crate) fn walls(&self) -> Option<&std::sync::Arc<crate::sim::collide::grid::WallGrid>> {
        self.passive.header.walls.as_ref()
    }

    pub(crate) fn hashes(&self) -> Hashes {
        Hashes { state: self.state_hash(), run: self.report.run_hash }
    }

    /// A digest of every live particle's whole state, in list order.
    pub(crate) fn state_hash(&self) -> Digest {
        // A chain for each column, so that it does not matter where the pieces are cut.
        let mut chains = [Digest::EMPTY; Column::COUNT];
        for batch in self.batches() {
            for (piece, run) in batch.pieces() {
                // A flat run's zeros are part of its state.
                for column in (Extras { depth: true, ..run.extras }).columns() {
                    let words = batch.columns.get(column, piece.row, piece.len);
                    chains[column as usize] = chains[column as usize].with(words.iter().copied());
                }
            }
        }
        let runs = self.runs().flat_map(|run| [run.kind.index as u32, run.len]);
        let (common, rare) = chains.split_at(Column::COMMON);
        let chains = common.iter().chain(rare.iter().filter(|&&chain| chain != Digest::EMPTY));
        Digest::EMPTY.with(chains.flat_map(|chain| [chain.0 as u32, (chain.0 >> 32) as u32]).chain(runs))
    }
}

/// One worker's particles.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    columns: Columns<'a>,
    header: &'a SideHeader,
    window: &'a BatchHeader,
}

impl<'a> Batch<'a> {
    /// The number of particles.
    pub fn len(self) -> usize {
        self.window.len
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// All the x, all the y and all the z, in pixels with y up, without a copy.
    pub fn positions(self) -> [&'a [f32]; 3] {
        Column::POSITION.map(|column| bytemuck::cast_slice(self.column(column)))
    }

    /// The velocities, in pixels a second, laid out as [`Batch::positions`] are.
    pub fn velocities(self) -> [&'a [f32]; 3] {
        Column::VELOCITY.map(|column| bytemuck::cast_slice(self.column(column)))
    }

    /// The particles one by one, with their size and colour.
    pub fn particles(self) -> impl Iterator<Item = Particle<'a>> {
        self.each_row(false)
    }

    /// The segments of trails and beams, which are not among the particles and are drawn under them.
    pub fn segments(self) -> impl Iterator<Item = RibbonSegment<'a>> {
        self.each_row(true).map(RibbonSegment)
    }

    fn each_row(self, of_segments: bool) -> impl Iterator<Item = Particle<'a>> {
        let columns = self.columns;
        self.pieces().filter(move |(_, run)| run.extras.segment == of_segments).flat_map(move |(piece, run)| {
            (piece.row..piece.row + piece.len).map(move |row| Particle { columns, run, row })
        })
    }

    fn column(self, column: Column) -> &'a [u32] {
        self.columns.get(column, self.window.row, self.window.len)
    }

    /// Its rows of the draw stream.
    pub(crate) fn rows(self) -> Range<usize> {
        self.window.row..self.window.row + self.window.len + self.window.segments
    }

    /// Its rows of a picture of points.
    pub(crate) fn band(self) -> Range<usize> {
        self.window.band.clone()
    }

    /// How long the worker simulated, and how long it drew.
    pub(crate) fn times(self) -> [Duration; 2] {
        [self.window.simulating, self.window.drawing]
    }

    fn pieces(self) -> impl Iterator<Item = (&'a Piece, &'a Run)> {
        self.header.pieces[self.window.pieces.clone()].iter().map(move |piece| (piece, &self.header.runs[piece.run]))
    }
}
