//! One finished step, as the reader sees it.

use std::ops::{DerefMut, Range};
use std::time::Duration;

use glam::Vec3;

use super::column::{self, Column, Extras};
use super::command::EffectId;
use super::exchange::arena::Columns;
use super::exchange::buffers::{Lent, Passive};
use super::exchange::header::{BatchHeader, Header};
use super::plan::{Piece, Run};
use super::report::{Digest, Hashes, Report};
use super::round::Rounds;
use crate::effect::color::Rgba;
use crate::math::STEP_SECONDS;
use crate::math::lanes::Scalar;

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

    /// The state that a step moves for the average particle.
    pub(crate) fn bytes_per_particle(&self) -> f64 {
        let words: usize = self.runs().map(|run| run.len as usize * run.extras.columns().count()).sum();
        (words * size_of::<u32>()) as f64 / self.live().max(1) as f64
    }

    pub(crate) fn walls(&self) -> Option<&std::sync::Arc<crate::world::grid::WallGrid>> {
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
        Digest::EMPTY.with(chains.iter().flat_map(|chain| [chain.0 as u32, (chain.0 >> 32) as u32]).chain(runs))
    }
}

/// One worker's particles.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    columns: Columns<'a>,
    header: &'a Header,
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
        let columns = self.columns;
        self.pieces().flat_map(move |(piece, run)| {
            (piece.row..piece.row + piece.len).map(move |row| Particle { columns, run, row })
        })
    }

    fn column(self, column: Column) -> &'a [u32] {
        self.columns.get(column, self.window.row, self.window.len)
    }

    /// Its rows of the draw stream.
    pub(crate) fn rows(self) -> Range<usize> {
        self.window.row..self.window.row + self.window.len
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

/// One live particle.
#[derive(Clone, Copy)]
pub struct Particle<'a> {
    columns: Columns<'a>,
    pub(crate) run: &'a Run,
    row: usize,
}

impl<'a> Particle<'a> {
    /// The effect that it belongs to.
    pub fn effect(&self) -> EffectId {
        self.run.effect
    }

    /// The name of its emitter.
    pub fn emitter(&self) -> &'a str {
        &self.run.kind.emitter.name
    }

    /// Its place, in pixels with y up.
    pub fn position(&self) -> [f32; 3] {
        Column::POSITION.map(|column| f32::from_bits(self.word(column)))
    }

    /// Its velocity, in pixels a second.
    pub fn velocity(&self) -> [f32; 3] {
        Column::VELOCITY.map(|column| f32::from_bits(self.word(column)))
    }

    /// The seconds since its birth.
    pub fn age(&self) -> f32 {
        f32::from(self.word(Column::Clock) as u16) * STEP_SECONDS
    }

    /// Its full width, in pixels.
    pub fn size(&self) -> f32 {
        self.run.kind.appearance.size(Scalar, &self.run.kind.emitter, self.word(Column::Identity), self.progress())
    }

    /// Its sRGB colour and straight alpha, each from 0 to 1, before brightness and flicker.
    pub fn color(&self) -> [f32; 4] {
        let kind = &self.run.kind;
        let tint = if self.run.extras.tint { Rgba(self.word(Column::Tint).to_le_bytes()) } else { Rgba::WHITE };
        let own = kind.appearance.one_color(&kind.emitter, self.word(Column::Identity), self.progress());
        (own * tint.to_unit()).to_array()
    }

    pub(crate) fn place(&self) -> Vec3 {
        self.position().into()
    }

    fn progress(&self) -> f32 {
        column::progress(self.word(Column::Clock))
    }

    fn word(&self, column: Column) -> u32 {
        self.columns.get(column, self.row, 1)[0]
    }
}
