//! The owner's end of a simulation.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use crossbeam_utils::sync::Parker;
use glam::Vec3;

use super::column::Column;
use super::command::{Command, Cue, DrawRequest, EffectId, Pace};
use super::config::Config;
use super::error::SimError;
use super::exchange::buffers::{Buffers, Passive};
use super::exchange::handoff::WorkerPool;
use super::frame::Frame;
use super::limits::{MAX_CAPACITY, MAX_EFFECTS, MAX_KINDS, MAX_WORKERS};
use super::plan::{Output, Plan};
use super::planner::{Planner, PlannerState};
use super::round::Rounds;
use crate::effect::Effect;
use crate::effect::aim::Aim;
use crate::effect::baked::{BakedEffect, burst_size};
use crate::platform::host::{free_memory, usable_cores};

/// The commands that can wait for the workers, and how many of those places clicks may not take.
const QUEUE: u64 = 8192;
const KEPT_FOR_CONTROL: u64 = 1024;
/// An owner that waits looks up this often, in case it has been interrupted.
const LONGEST_WAIT: Duration = Duration::from_millis(50);

/// A scripted run between two steps, from which any number of simulations can go on.
pub(crate) struct Snapshot {
    planner: PlannerState,
    /// The passive side's rows, for each column in use.
    columns: Vec<(Column, Vec<u32>)>,
}

/// A pool of particles and the worker threads that move them. It starts paused.
///
/// The result depends on the seed and on which commands arrive before which step, and on nothing
/// else. Only [`Simulation::advance`] and dropping wait for the workers.
pub struct Simulation {
    pool: WorkerPool<Rounds>,
    commands: SyncSender<Command>,
    receipts: Receiver<Cue>,
    sent: u64,
    answered: u64,
    /// When the oldest command that no frame shows yet was sent.
    waiting_since: Option<Instant>,
    /// Particles of the clicks that found the queue full.
    refused: u64,
    threads: usize,
    /// What the workers were last asked to draw, and the number of that command.
    draw: (DrawRequest, u64),
    effects: Vec<Option<Arc<BakedEffect>>>,
    /// Replaced effects, kept until the workers let go so that they never free one.
    replaced: Vec<Arc<BakedEffect>>,
    /// Kept until the workers have let go, so that they never free one.
    grids: Vec<Arc<crate::sim::collide::grid::WallGrid>>,
    listener: Option<Box<dyn FnMut(Cue) + Send>>,
    parker: Parker,
}

impl Simulation {
    /// Takes all the memory that the simulation will use and starts its threads.
    ///
    /// # Errors
    /// If a setting is out of range, or the system refuses the memory or a thread.
    pub fn new(config: Config) -> Result<Self, SimError> {
        Self::start(&config, None)
    }

    fn start(config: &Config, from: Option<&Snapshot>) -> Result<Self, SimError> {
        config.check_capacity()?;
        let (commands, inbox) = sync_channel(QUEUE as usize);
        let (outbox, receipts) = sync_channel(QUEUE as usize);
        let parker = Parker::new();
        let mut planner = Planner::new(config, inbox, outbox);
        let mut buffers = Buffers::new(config.capacity).ok_or_else(|| config.out_of_memory())?;
        if let Some(Snapshot { planner: state, columns }) = from {
            planner.resume(state);
            for (column, words) in columns {
                buffers.first_passive(words.len()).get_mut(*column, 0, words.len()).copy_from_slice(words);
            }
        }
        let job = Rounds::new(config, buffers, planner.live_counts(), parker.unparker().clone());
        let mut simulation = Self {
            pool: WorkerPool::new(job, planner, MAX_WORKERS, usable_cores()),
            commands,
            receipts,
            sent: 0,
            answered: 0,
            waiting_since: None,
            refused: 0,
            threads: 0,
            draw: (DrawRequest::Nothing, 0),
            effects: vec![None; MAX_EFFECTS],
            replaced: Vec::new(),
            grids: Vec::new(),
            listener: None,
            parker,
        };
        simulation.set_threads(config.threads)?;
        Ok(simulation)
    }

    /// Makes an effect ready to spawn.
    ///
    /// # Errors
    /// Past 256 effects or 1,024 emitters, trails and beams, or if the queue of commands is full.
    pub fn add(&mut self, effect: &Effect) -> Result<EffectId, SimError> {
        let id = EffectId(self.effects.iter().position(Option::is_none).ok_or(SimError::TooManyEffects)? as u8);
        self.load(id, BakedEffect::bake(Arc::new(effect.clone())))?;
        Ok(id)
    }

    /// Starts an effect in the next step, at a place in pixels with y up.
    ///
    /// # Errors
    /// If the place is not finite, the effect needs a target and has none, or the queue of commands is full.
    pub fn spawn(&mut self, effect: EffectId, at: [f32; 3]) -> Result<(), SimError> {
        self.spawn_aimed(effect, at, Aim::default())
    }

    /// [`Simulation::spawn`], at an angle or a scale, or with a target.
    ///
    /// # Errors
    /// As for that, or if the aim is out of range.
    pub fn spawn_aimed(&mut self, effect: EffectId, at: [f32; 3], aim: Aim) -> Result<(), SimError> {
        let baked = self.effects[usize::from(effect.0)].clone();
        if !Vec3::from(at).is_finite() {
            return Err(SimError::Position);
        } else if !aim.is_valid() {
            return Err(SimError::Aim);
        } else if aim.target.is_none() && baked.as_ref().is_some_and(|baked| baked.source.lacks_target()) {
            return Err(SimError::NoTarget);
        }
        let sent = self.send(Command::Spawn(effect, at.into(), aim));
        if let (Err(_), Some(baked)) = (&sent, baked) {
            self.refused += baked.source.roots().map(|emitter| u64::from(burst_size(emitter))).sum::<u64>();
        }
        sent
    }

    /// Lets the workers take sixty steps a second by themselves. They sleep while nothing is alive.
    ///
    /// # Errors
    /// If the queue of commands is full.
    pub fn play(&mut self) -> Result<(), SimError> {
        self.send(Command::Pace(Pace::REAL_TIME))
    }

    /// Takes `steps` steps at full speed, waits for them, and pauses. `advance(0)` only pauses.
    ///
    /// # Errors
    /// If a worker has failed, or the queue of commands is full.
    pub fn advance(&mut self, steps: u64) -> Result<(), SimError> {
        self.advance_unless(steps, || false)
    }

    /// Removes every particle and stops every running emitter.
    ///
    /// # Errors
    /// If the queue of commands is full.
    pub fn clear(&mut self) -> Result<(), SimError> {
        self.send(Command::Clear)
    }

    /// The newest finished step. This never waits for a worker.
    ///
    /// # Errors
    /// If a worker has failed.
    pub fn frame(&mut self) -> Result<Frame<'_>, SimError> {
        if self.pool.has_failed() {
            return Err(SimError::WorkerFailed);
        }
        let passive = Passive::new(self.pool.begin());
        let mut report = passive.header.report;
        report.counts.refused += self.refused;
        // Only the receipts that this frame counts: reading further could meet one half written.
        let answered = report.commands - std::mem::replace(&mut self.answered, report.commands);
        for cue in self.receipts.try_iter().take(answered as usize) {
            if let Some(listener) = &mut self.listener {
                listener(cue);
            }
        }
        if answered > 0 {
            self.waiting_since = (self.answered < self.sent).then(Instant::now);
        }
        Ok(Frame { passive, report })
    }

    /// [`Simulation::advance`], but stops waiting once `give_up` says so.
    pub(crate) fn advance_unless(&mut self, steps: u64, give_up: impl Fn() -> bool) -> Result<(), SimError> {
        self.send(Command::Pace(Pace::Steps(steps)))?;
        loop {
            let report = self.frame()?.report;
            if (report.paused && report.commands == self.sent) || give_up() {
                return Ok(());
            }
            self.wait();
        }
    }

    /// Blocks until there may be a new frame.
    pub(crate) fn wait(&self) {
        self.parker.park_timeout(LONGEST_WAIT);
    }

    pub(crate) fn send(&mut self, command: Command) -> Result<(), SimError> {
        let is_pointer = matches!(
            command,
            Command::Spawn(..)
                | Command::Drag { .. }
                | Command::Force(Some(_))
                | Command::Field(..)
                | Command::Place(..)
        );
        if self.sent - self.answered >= QUEUE - if is_pointer { KEPT_FOR_CONTROL } else { 0 } {
            return Err(SimError::Busy);
        }
        if matches!(command, Command::Restart) {
            self.refused = 0;
        }
        if let Command::Walls(grid) = &command {
            self.grids
                .retain(|old| Arc::strong_count(old) > 1 && grid.as_ref().is_none_or(|new| !Arc::ptr_eq(old, new)));
            self.grids.extend(grid.clone());
        }
        self.commands.try_send(command).map_err(|_| SimError::Busy)?;
        self.sent += 1;
        self.waiting_since.get_or_insert_with(Instant::now);
        self.pool.wake();
        Ok(())
    }

    /// Adds or replaces an effect.
    pub(crate) fn load(&mut self, id: EffectId, baked: Arc<BakedEffect>) -> Result<(), SimError> {
        let place = usize::from(id.0);
        let others =
            self.effects.iter().enumerate().filter(|other| other.0 != place).filter_map(|other| other.1.as_ref());
        if others.chain([&baked]).map(|baked| baked.kinds.len()).sum::<usize>() > MAX_KINDS {
            return Err(SimError::TooManyEffects);
        }
        self.send(Command::Load(id, baked.clone()))?;
        self.replaced
            .retain(|old| Arc::strong_count(old) > 1 || old.kinds.iter().any(|kind| Arc::strong_count(kind) > 1));
        self.replaced.extend(self.effects[place].replace(baked));
        Ok(())
    }

    /// Pauses, and ends the workers.
    pub(crate) fn into_snapshot(mut self) -> Result<Snapshot, SimError> {
        self.advance(0)?;
        let frame = self.frame()?;
        let rows = frame.batches().last().map_or(0, |batch| batch.rows().end);
        let mut in_use: Vec<_> = frame.runs().flat_map(|run| run.extras.columns()).collect();
        in_use.sort_unstable();
        in_use.dedup();
        let copy = |column| (column, frame.passive.columns(0).get(column, 0, rows).to_vec());
        let columns = in_use.into_iter().map(copy).collect();
        drop(frame);
        Ok(Snapshot { planner: self.pool.into_planner(Planner::state).ok_or(SimError::WorkerFailed)?, columns })
    }

    /// Goes on from a snapshot, paused. Of its simulation's `config`, only the threads may differ.
    pub(crate) fn resume(snapshot: &Snapshot, config: &Config) -> Result<Self, SimError> {
        let mut simulation = Self::start(config, Some(snapshot))?;
        simulation.advance(0)?;
        Ok(simulation)
    }

    /// Has the workers draw `request` from now on. They draw the present if it differs from the last, or if
    /// asked to `redraw`. Returns false, having done nothing, while no frame has answered the last request.
    pub(crate) fn request_drawing(&mut self, request: &DrawRequest, redraw: bool) -> bool {
        let is_due = redraw || *request != self.draw.0;
        if is_due && self.answered >= self.draw.1 && self.send(Command::Draw(request.clone())).is_ok() {
            self.draw = (request.clone(), self.sent);
            return true;
        }
        !is_due
    }

    /// The rows that the batches of a simulation with this capacity lie within.
    pub(crate) fn rows_for(capacity: usize) -> usize {
        Plan::rows_for(capacity)
    }

    pub(crate) fn threads(&self) -> usize {
        self.threads
    }

    /// Changes the number of workers from the next round. If a thread will not start, nothing changes.
    pub(crate) fn set_threads(&mut self, threads: usize) -> Result<(), SimError> {
        if !(1..=MAX_WORKERS).contains(&threads) {
            return Err(SimError::Threads);
        }
        while self.pool.threads() < threads {
            self.pool.add_worker(Output::new()).map_err(SimError::Spawn)?;
        }
        self.send(Command::Workers(threads))?;
        self.threads = threads;
        Ok(())
    }

    /// How long the oldest command that no frame has shown has been waiting.
    pub(crate) fn unanswered_for(&self, now: Instant) -> Option<Duration> {
        self.waiting_since.map(|since| now.saturating_duration_since(since))
    }

    /// The number of commands sent, to compare with a report's `commands`.
    pub(crate) fn commands_sent(&self) -> u64 {
        self.sent
    }

    /// Hears of every command, and the step before which it was applied, as frames are read.
    pub(crate) fn set_listener(&mut self, listener: Option<Box<dyn FnMut(Cue) + Send>>) {
        self.listener = listener;
    }
}

impl Config {
    /// Refuses a capacity that the system would grant and then kill the program for touching.
    pub(crate) fn check_capacity(&self) -> Result<(), SimError> {
        if !(1..=MAX_CAPACITY).contains(&self.capacity) {
            Err(SimError::Capacity)
        } else if free_memory().is_some_and(|free| self.bytes() > free) {
            Err(self.out_of_memory())
        } else {
            Ok(())
        }
    }

    /// The memory that grows with the capacity.
    fn bytes(&self) -> u64 {
        Buffers::bytes_for(self.capacity) + Planner::bytes_for(self.capacity)
    }

    fn out_of_memory(&self) -> SimError {
        SimError::Memory { capacity: self.capacity, megabytes: self.bytes() / 1_000_000 }
    }
}
