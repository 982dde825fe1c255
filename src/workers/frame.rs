//! One finished step, as the reader sees it.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::drawing::Lent;
use super::handoff::Reading;
use super::particle::{Particle, RibbonSegment};
use super::report::Report;
use super::side::{Side, WorkerPart};
use crate::draw::ListLayout;
use crate::sim::collide::grid::WallGrid;
use crate::sim::{Body, Column, Digest, Hashes, ParticleBuffer, Run, RunSlice, Stretch};

/// The newest finished step. The workers can finish one more while it is open, so drop it soon.
pub struct Frame<'a> {
    pub(super) reading: Reading<'a, Side, Lent>,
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

    /// One batch for each worker. In order, they are the particles in drawing order. A worker that a light step had no
    /// need of has an empty one.
    pub fn batches(&self) -> impl ExactSizeIterator<Item = Batch<'_>> {
        const NO_STRETCH: &Stretch = &Stretch { row: 0, particles: 0, segments: 0, pieces: 0..0 };
        const NO_PART: &WorkerPart = &WorkerPart { band: 0..0, simulating: Duration::ZERO, drawing: Duration::ZERO };
        (0..self.reading.buffer(0).threads).map(|worker| {
            let Side { particles, workers, .. } = self.reading.buffer(worker);
            Batch {
                buffer: particles,
                stretch: particles.layout.stretches.get(worker).unwrap_or(NO_STRETCH),
                part: workers.get(worker).unwrap_or(NO_PART),
            }
        })
    }

    fn buffer(&self) -> &ParticleBuffer {
        &self.reading.buffer(0).particles
    }

    /// The round's number. It changes whenever the particles or their kinds may have changed.
    pub(crate) fn round(&self) -> u64 {
        self.reading.round()
    }

    /// What is lent to this side, to be exchanged while the frame is open.
    pub(crate) fn lent(&mut self) -> &mut Lent {
        self.reading.lent()
    }

    /// How the round's draw list is laid out, if one was asked for.
    pub(crate) fn list(&self) -> &ListLayout {
        &self.reading.buffer(0).list
    }

    /// One for each of the list's materials. Some may have no particles left.
    pub(crate) fn listed_runs(&self) -> &[Run] {
        &self.buffer().layout.runs
    }

    /// The kinds with live particles, in drawing order.
    pub(crate) fn runs(&self) -> impl Iterator<Item = &Run> {
        self.buffer().live_runs()
    }

    /// How far through its life an emitter's oldest particle is.
    #[cfg(feature = "editor")]
    pub(crate) fn oldest_progress(&self, effect: crate::sim::EffectId, emitter: usize) -> Option<f32> {
        for batch in self.batches() {
            for (piece, run) in batch.pieces(false) {
                if run.effect == effect && run.kind.index == emitter {
                    // Births join the end of a run, so its first row is the oldest.
                    let oldest = Particle { columns: batch.buffer.arena.read(), run, row: piece.row };
                    return Some(oldest.progress());
                }
            }
        }
        None
    }

    /// The bytes that a step copies from one side to the other.
    pub(crate) fn state_bytes(&self) -> usize {
        self.runs().map(|run| run.len as usize * run.columns().count() * size_of::<u32>()).sum()
    }

    pub(crate) fn bytes_per_particle(&self) -> f64 {
        self.state_bytes() as f64 / (self.live() + self.segments()).max(1) as f64
    }

    pub(crate) fn walls(&self) -> Option<&Arc<WallGrid>> {
        self.buffer().layout.walls.as_ref()
    }

    pub(crate) fn bodies(&self) -> &[Body] {
        &self.buffer().layout.bodies
    }

    pub(crate) fn hashes(&self) -> Hashes {
        Hashes { state: self.state_hash(), run: self.report.run_hash }
    }

    pub(crate) fn state_hash(&self) -> Digest {
        Digest::of_particles(self.buffer())
    }
}

/// One worker's particles.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    buffer: &'a ParticleBuffer,
    stretch: &'a Stretch,
    part: &'a WorkerPart,
}

impl<'a> Batch<'a> {
    /// The number of particles.
    pub fn len(self) -> usize {
        self.stretch.particles
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// All the x, all the y and all the z, in pixels with y up, without a copy.
    pub fn positions(self) -> [&'a [f32]; 3] {
        Column::POSITION.map(|column| self.column(column))
    }

    /// The velocities, in pixels a second, laid out as [`Batch::positions`] are.
    pub fn velocities(self) -> [&'a [f32]; 3] {
        Column::VELOCITY.map(|column| self.column(column))
    }

    /// The particles one by one, with their size and colour.
    pub fn particles(self) -> impl Iterator<Item = Particle<'a>> {
        self.each_row(false)
    }

    /// The segments of trails and beams, which are not among the particles and are drawn under them.
    pub fn segments(self) -> impl Iterator<Item = RibbonSegment<'a>> {
        self.each_row(true).map(RibbonSegment)
    }

    fn each_row(self, of_ribbons: bool) -> impl Iterator<Item = Particle<'a>> {
        let columns = self.buffer.arena.read();
        self.pieces(of_ribbons).flat_map(move |(piece, run)| {
            (piece.row..piece.row + piece.len).map(move |row| Particle { columns, run, row })
        })
    }

    fn pieces(self, of_ribbons: bool) -> impl Iterator<Item = (&'a RunSlice, &'a Run)> {
        let layout = &self.buffer.layout;
        let pieces = layout.pieces[self.stretch.pieces.clone()].iter().map(|piece| (piece, &layout.runs[piece.run]));
        pieces.filter(move |(_, run)| run.is_ribbon == of_ribbons)
    }

    fn column(self, column: Column) -> &'a [f32] {
        bytemuck::cast_slice(self.buffer.arena.read().get(column, self.stretch.row, self.stretch.particles))
    }

    /// This worker's rows of the picture, if the workers painted one.
    pub(crate) fn band(self) -> Range<usize> {
        self.part.band.clone()
    }

    /// How long the worker simulated, and how long it drew.
    pub(crate) fn times(self) -> [Duration; 2] {
        [self.part.simulating, self.part.drawing]
    }
}
