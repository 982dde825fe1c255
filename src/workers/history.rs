//! The last seconds of a run: a copy of its state now and then, and the commands in between. Any step can be
//! reproduced bit for bit, by replaying the commands from the copy before that step.

use std::collections::VecDeque;
use std::sync::Arc;

use super::error::SimError;
use super::request::Ticket;
use super::simulation::Simulation;
use super::snapshot::Snapshot;
use super::timeline::Replay;
use crate::math::STEPS_PER_SECOND;
use crate::sim::command::{Command, MatterEdit, TimedCommand};

/// The history reaches at least this many steps back.
pub(crate) const REWIND_STEPS: u64 = 10 * STEPS_PER_SECOND as u64;
/// The memory for the copies, and for the walls and the matter that commands hold. There is no history unless two
/// copies fit.
const BUDGET_BYTES: usize = 512 << 20;
/// One copy each second. A copy takes about as long as the lightest step, so more copies would slow the run.
const MOST_COPIES: usize = 11;
/// The size of a particle in a flat run.
const LEAST_PARTICLE_BYTES: usize = 24;
/// Enough for the commands of a continuous drag, at a thousand frames a second.
const LOG_CAPACITY: usize = 1 << 14;

/// The memory for one copy.
struct Slot {
    snapshot: Arc<Snapshot>,
    /// The size of the largest state that it has held. Pages that have been written stay in use.
    bytes: usize,
}

pub(crate) struct History {
    /// Oldest first, each with its place among the requests.
    copies: Vec<(Ticket, Slot)>,
    spares: Vec<Slot>,
    /// The copy that the workers have been asked for, and its bytes.
    awaited: Option<(Ticket, usize)>,
    /// The last request before [`History::forget`]. A copy that was asked for earlier is not kept.
    forgotten_up_to: Ticket,
    pub is_too_large: bool,
}

impl History {
    pub fn start(simulation: &mut Simulation) -> Self {
        simulation.log = Some(VecDeque::with_capacity(LOG_CAPACITY));
        let capacity = simulation.capacity();
        let count = (BUDGET_BYTES / (capacity * LEAST_PARTICLE_BYTES)).clamp(2, MOST_COPIES + 1);
        let mut spares = Vec::with_capacity(MOST_COPIES + 1);
        for _ in 0..count {
            if let Some(snapshot) = Snapshot::new(capacity) {
                spares.push(Slot { snapshot: Arc::new(snapshot), bytes: 0 });
            }
        }
        let copies = Vec::with_capacity(MOST_COPIES + 1);
        Self { copies, spares, awaited: None, forgotten_up_to: Ticket::default(), is_too_large: false }
    }

    /// The first step that can be reached.
    pub fn first_step(&self) -> Option<u64> {
        self.copies.first().map(|(_, slot)| slot.snapshot.step())
    }

    /// Requests up to this one will never be taken back.
    pub fn horizon(&self, simulation: &Simulation) -> Ticket {
        let oldest = self.copies.first().map(|(ticket, _)| *ticket);
        oldest.or(self.awaited.map(|(ticket, _)| ticket)).unwrap_or(simulation.last_ticket())
    }

    pub fn forget(&mut self, simulation: &Simulation) {
        self.spares.extend(self.copies.drain(..).map(|(_, slot)| slot));
        self.forgotten_up_to = simulation.last_ticket();
    }

    /// Takes in a copy that has been made, and lets go of the commands that no copy needs.
    pub fn collect(&mut self, simulation: &mut Simulation) {
        if let Some((ticket, bytes)) = self.awaited
            && let Some(snapshot) = simulation.take_saved(ticket)
        {
            self.awaited = None;
            if ticket > self.forgotten_up_to {
                self.copies.push((ticket, Slot { snapshot, bytes }));
            } else {
                self.spares.push(Slot { snapshot, bytes });
            }
        }
        let horizon = self.horizon(simulation);
        if let Some(log) = &mut simulation.log {
            log.drain(..log.partition_point(|(ticket, _)| *ticket <= horizon));
        }
    }

    /// Asks for a copy if one is due. The run is at this `step`, and its state takes so many `bytes`.
    pub fn extend(&mut self, simulation: &mut Simulation, step: u64, bytes: usize) -> Result<(), SimError> {
        let affordable = (BUDGET_BYTES / bytes.max(1)).min(MOST_COPIES);
        self.is_too_large = affordable < 2;
        if self.is_too_large {
            self.copies.clear();
            self.spares.clear();
            return Ok(());
        }
        let interval = REWIND_STEPS.div_ceil(affordable as u64 - 1);
        let is_due = self.copies.last().is_none_or(|(_, newest)| step >= newest.snapshot.step() + interval);
        // Commands pile up in a paused run too. They can be dropped only once there is a newer copy.
        let logged = logged_bytes(simulation);
        let is_over_budget = logged + self.held_bytes() > BUDGET_BYTES;
        let needs_copy = is_due || is_over_budget;
        if !needs_copy || self.awaited.is_some() {
            return Ok(());
        }
        let spare = self.make_room(step, bytes, logged);
        let bytes = bytes.max(spare.as_ref().map_or(0, |spare| spare.bytes));
        self.awaited = Some((simulation.save(spare.map(|spare| spare.snapshot))?, bytes));
        Ok(())
    }

    fn held_bytes(&self) -> usize {
        self.copies.iter().map(|(_, slot)| slot).chain(&self.spares).map(|slot| slot.bytes).sum()
    }

    /// Drops copies until a new one of so many `bytes` fits the budget. Returns a spare slot for it, if one is left.
    fn make_room(&mut self, step: u64, bytes: usize, logged: usize) -> Option<Slot> {
        // Of the copies from `REWIND_STEPS` ago or more, only the newest is needed.
        let old_enough = self.copies.partition_point(|(_, slot)| slot.snapshot.step() + REWIND_STEPS <= step);
        self.spares.extend(self.copies.drain(..old_enough.saturating_sub(1)).map(|(_, slot)| slot));
        loop {
            let reused = self.spares.last().map_or(0, |spare| spare.bytes);
            let fits = logged + self.held_bytes() + bytes.saturating_sub(reused) <= BUDGET_BYTES;
            if fits && self.copies.len() <= MOST_COPIES {
                return self.spares.pop();
            }
            if !fits && self.spares.pop().is_some() {
                continue;
            }
            let (_, slot) = self.copies.remove(self.least_needed(step, logged)?);
            self.spares.push(slot);
        }
    }

    /// The copy whose loss leaves the shortest gap. The oldest copy is chosen only if it is the only one, or if the
    /// `logged` commands take half of the budget, because dropping it also frees commands.
    fn least_needed(&self, step: u64, logged: usize) -> Option<usize> {
        if self.copies.is_empty() {
            return None;
        }
        if self.copies.len() == 1 || logged >= BUDGET_BYTES / 2 {
            return Some(0);
        }
        let step_of = |index: usize| self.copies.get(index).map_or(step, |(_, slot)| slot.snapshot.step());
        (1..self.copies.len()).min_by_key(|&index| step_of(index + 1) - step_of(index - 1))
    }

    /// The copies and the commands that frames have reported so far.
    pub fn past(&self, simulation: &Simulation) -> Option<HistoryCopy> {
        if self.copies.is_empty() {
            return None;
        }
        let log = simulation.log.as_ref()?;
        let first_after = |ticket: Ticket| log.partition_point(|(logged, _)| *logged < ticket);
        Some(HistoryCopy {
            copies: self.copies.iter().map(|(ticket, slot)| (slot.snapshot.clone(), first_after(*ticket))).collect(),
            commands: log.iter().map(|(_, timed)| timed.clone()).collect(),
        })
    }

    /// Makes a `step` that has been revisited the present. Returns the last request that still counts, and the commands
    /// that have been taken back.
    pub fn cut_after(&mut self, step: u64, simulation: &mut Simulation) -> (Ticket, Vec<Command>) {
        self.collect(simulation);
        let kept = self.copies.partition_point(|(_, slot)| slot.snapshot.step() <= step);
        self.spares.extend(self.copies.drain(kept..).map(|(_, slot)| slot));
        let newest_copy = self.copies.last().map_or(self.forgotten_up_to, |(ticket, _)| *ticket);
        let log = simulation.log.get_or_insert_default();
        let taken_back = log.drain(log.partition_point(|(_, timed)| timed.step <= step)..);
        let taken_back = taken_back.map(|(_, timed)| timed.command).collect();
        let last_kept = log.back().map_or(newest_copy, |(ticket, _)| newest_copy.max(*ticket));
        (last_kept, taken_back)
    }
}

fn logged_bytes(simulation: &Simulation) -> usize {
    let held = |command: &Command| match command {
        Command::Walls(Some(grid)) => grid.bytes(),
        Command::Matter(MatterEdit::Replace(promised)) => promised.get().map_or(0, |copy| copy.bytes()),
        _ => 0,
    };
    simulation.log.iter().flatten().map(|(_, timed)| held(&timed.command)).sum()
}

/// A history at one moment, which any simulation of the same capacity can visit.
pub(crate) struct HistoryCopy {
    /// At least one, oldest first. Each has the place of the first command that came after it.
    copies: Vec<(Arc<Snapshot>, usize)>,
    commands: Arc<[TimedCommand]>,
}

impl HistoryCopy {
    pub fn first_step(&self) -> u64 {
        self.copies[0].0.step()
    }

    pub fn capacity(&self) -> usize {
        self.copies[0].0.capacity
    }

    /// Has a `simulation` pause at a `step`. If it goes on, it meets the commands that were sent up to step `until`.
    pub fn visit(&self, step: u64, until: u64, simulation: &mut Simulation) -> Result<(), SimError> {
        let earlier = self.copies.partition_point(|(snapshot, _)| snapshot.step() <= step);
        let (snapshot, first) = &self.copies[earlier - 1];
        let range = *first..self.commands.partition_point(|timed| timed.step <= until);
        simulation.revisit(snapshot, Replay { commands: self.commands.clone(), range }, step)
    }
}
