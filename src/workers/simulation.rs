//! The owner's end of a simulation.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_utils::sync::Parker;
use glam::Vec3;

use super::config::Config;
use super::drawing::{DrawRequest, Lent};
use super::error::SimError;
use super::frame::Frame;
use super::leader::{Leader, OwnerLink, OwnerWaker};
use super::library::Library;
use super::mailbox::Mailbox;
use super::memory;
use super::pacing::Pace;
use super::pool::WorkerPool;
use super::request::{Receipt, Request, Ticket};
use super::shelf::MatterCopyId;
use super::side::Side;
use super::snapshot::Snapshot;
use super::team::MAX_WORKERS;
use super::timeline::Replay;
use crate::effect::Effect;
use crate::effect::aim::Aim;
use crate::effect::baked::{BakedEffect, burst_size};
use crate::format::materials;
use crate::platform::host::usable_cores;
use crate::sim::EffectId;
use crate::sim::command::{Command, PromisedMatter, TimedCommand};

/// An owner that waits wakes this often, to check whether it has been interrupted.
const LONGEST_WAIT: Duration = Duration::from_millis(50);

/// The snapshots that are usually awaited at once: one for rewinding, and one for a comparison.
const USUAL_SAVES: usize = 2;

/// Called with every command, and the step before which the command was applied.
pub(crate) type Listener = Box<dyn FnMut(TimedCommand) + Send>;

/// A pool of particles and the worker threads that move them. It starts paused.
///
/// The result depends on the seed and on which commands arrive before which step, and on nothing
/// else. Only [`Simulation::advance`] and dropping wait for the workers.
pub struct Simulation {
    pool: WorkerPool<Side, Lent>,
    /// Its number of threads is kept up to date.
    config: Config,
    mailbox: Mailbox,
    library: Library,
    /// Particles of the clicks that found the queue full.
    refused: u64,
    /// What the workers were last asked to draw.
    last_draw: DrawRequest,
    last_draw_ticket: Ticket,
    /// The snapshots that the workers have filled and handed back.
    saved: Vec<(Ticket, Arc<Snapshot>)>,
    /// A save whose snapshot is dropped when it arrives.
    cancelled_save: Option<Ticket>,
    /// While a history is kept, each command is added here once a frame shows that it has been applied.
    pub(crate) log: Option<VecDeque<(Ticket, TimedCommand)>>,
    listener: Option<Listener>,
    parker: Parker,
}

impl Simulation {
    /// Reserves the memory for `capacity` particles and starts the threads. Matter and drawing take more when first used.
    ///
    /// # Errors
    /// If a setting is out of range, or the system refuses the memory or a thread.
    pub fn new(config: Config) -> Result<Self, SimError> {
        config.check_capacity()?;
        check_threads(config.threads)?;
        let side =
            || memory::arena(config.capacity, config.threads).map(Side::new).ok_or_else(|| config.out_of_memory());
        let sides = [side()?, side()?];

        let parker = Parker::new();
        let waker = OwnerWaker { unparker: parker.unparker().clone(), waker: config.waker.clone() };
        let (mailbox, requests, receipts) = Mailbox::new();
        let owner = OwnerLink { requests, receipts, waker: waker.clone(), trace: config.trace.clone() };
        let materials = materials::built_in();
        let mut library = Library::new();
        library.keep(materials.clone());
        let leader = Leader::new(&config, owner, &materials).ok_or_else(|| config.out_of_memory())?;
        let leaders_config = config.clone();
        let lead = move |handles| {
            #[cfg(test)]
            leaders_config.hooks.start_worker();
            leader.run(&leaders_config, handles);
        };
        let pool =
            WorkerPool::start(sides, Default::default(), MAX_WORKERS, usable_cores(), lead, move || waker.wake());
        let mut simulation = Self {
            pool: pool.map_err(SimError::Spawn)?,
            config,
            mailbox,
            library,
            refused: 0,
            last_draw: DrawRequest::Nothing,
            last_draw_ticket: Ticket::default(),
            saved: Vec::with_capacity(USUAL_SAVES),
            cancelled_save: None,
            log: None,
            listener: None,
            parker,
        };
        simulation.set_threads(simulation.config.threads)?;
        Ok(simulation)
    }

    /// Makes an effect ready to spawn.
    ///
    /// # Errors
    /// Past 256 effects or 1,024 emitters, trails and beams, or if the queue of commands is full.
    pub fn add(&mut self, effect: &Effect) -> Result<EffectId, SimError> {
        let id = self.library.free_id().ok_or(SimError::TooManyEffects)?;
        self.load(id, BakedEffect::bake(Arc::new(effect.clone())))?;
        Ok(id)
    }

    /// The effect that was last loaded with this id.
    #[cfg(feature = "editor")]
    pub(crate) fn effect(&self, id: EffectId) -> Option<&Arc<Effect>> {
        self.library.get(id).map(|baked| &baked.source)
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
        let baked = self.library.get(effect).cloned();
        if !Vec3::from(at).is_finite() {
            return Err(SimError::Position);
        } else if !aim.is_valid() {
            return Err(SimError::Aim);
        } else if aim.target.is_none() && baked.as_ref().is_some_and(|baked| baked.source.lacks_target()) {
            return Err(SimError::NoTarget);
        }
        let sent = self.send(Command::Spawn(effect, at.into(), aim));
        if sent.is_err()
            && let Some(baked) = baked
        {
            self.refused += baked.source.roots().map(|emitter| u64::from(burst_size(emitter))).sum::<u64>();
        }
        sent
    }

    /// Lets the workers take sixty steps a second by themselves. They sleep while nothing is alive.
    ///
    /// # Errors
    /// If the queue of commands is full.
    pub fn play(&mut self) -> Result<(), SimError> {
        self.set_pace(Pace::REAL_TIME)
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
        let reading = self.pool.begin();
        let mut report = reading.buffer(0).report;
        report.counts.refused += self.refused;
        let tickets = (self.mailbox.answered() + 1..).map(Ticket);
        for (Receipt { step, request }, ticket) in self.mailbox.receipts_up_to(report.commands).zip(tickets) {
            match request {
                Request::Command(command) => {
                    let timed = TimedCommand { step, command };
                    if let Some(log) = &mut self.log {
                        log.push_back((ticket, timed.clone()));
                    }
                    if let Some(listener) = &mut self.listener {
                        listener(timed);
                    }
                }
                Request::Save(snapshot) if self.cancelled_save != Some(ticket) => self.saved.push((ticket, snapshot)),
                _ => {}
            }
        }
        Ok(Frame { reading, report })
    }

    /// [`Simulation::advance`], but stops waiting once `give_up` says so.
    pub(crate) fn advance_unless(&mut self, steps: u64, give_up: impl Fn() -> bool) -> Result<(), SimError> {
        self.set_pace(Pace::Steps(steps))?;
        self.wait_until_paused(give_up)
    }

    pub(crate) fn wait_until_paused(&mut self, give_up: impl Fn() -> bool) -> Result<(), SimError> {
        loop {
            let report = self.frame()?.report;
            let is_done = report.paused && report.commands == self.mailbox.sent();
            if is_done || give_up() {
                return Ok(());
            }
            self.wait();
        }
    }

    /// Blocks until there may be a new frame.
    pub(crate) fn wait(&self) {
        self.parker.park_timeout(LONGEST_WAIT);
    }

    fn request(&mut self, request: Request) -> Result<(), SimError> {
        self.mailbox.send(request)?;
        self.pool.wake();
        Ok(())
    }

    pub(crate) fn send(&mut self, command: Command) -> Result<(), SimError> {
        match &command {
            Command::Walls(Some(grid)) => self.library.keep(grid.clone()),
            Command::Materials(materials) => self.library.keep(materials.clone()),
            _ => {}
        }
        let restarts = matches!(command, Command::Restart);
        self.request(Request::Command(command))?;
        if restarts {
            self.refused = 0;
        }
        Ok(())
    }

    pub(crate) fn set_pace(&mut self, pace: Pace) -> Result<(), SimError> {
        self.request(Request::Pace(pace))
    }

    /// Pauses after one step, or one more than are already owed.
    pub(crate) fn step_once(&mut self) -> Result<(), SimError> {
        self.request(Request::Step)
    }

    /// Adds or replaces an effect.
    pub(crate) fn load(&mut self, id: EffectId, baked: Arc<BakedEffect>) -> Result<(), SimError> {
        if !self.library.has_room(id, &baked) {
            return Err(SimError::TooManyEffects);
        }
        self.send(Command::Load(id, baked.clone()))?;
        self.library.replace(id, Some(baked));
        Ok(())
    }

    /// Has the workers copy the present before their next step, without stopping or waiting for them. A later frame
    /// hands the copy to [`Simulation::take_saved`]. Given a `spare` that nobody else holds, it allocates nothing.
    pub(crate) fn save(&mut self, spare: Option<Arc<Snapshot>>) -> Result<Ticket, SimError> {
        let capacity = self.config.capacity;
        let mut snapshot = match spare.filter(|spare| Arc::strong_count(spare) == 1 && spare.capacity == capacity) {
            Some(spare) => spare,
            None => Arc::new(Snapshot::new(capacity).ok_or_else(|| self.config.out_of_memory())?),
        };
        self.library.copy_to(&mut Arc::get_mut(&mut snapshot).expect("nobody else holds it").effects);
        self.request(Request::Save(snapshot))?;
        Ok(self.last_ticket())
    }

    pub(crate) fn take_saved(&mut self, ticket: Ticket) -> Option<Arc<Snapshot>> {
        let index = self.saved.iter().position(|(saved, _)| *saved == ticket)?;
        Some(self.saved.swap_remove(index).1)
    }

    /// Drops the snapshot of this save, now or when it arrives.
    pub(crate) fn cancel_save(&mut self, ticket: Ticket) {
        self.cancelled_save = Some(ticket);
        self.take_saved(ticket);
    }

    /// [`Simulation::save`], and waits for the copy.
    pub(crate) fn snapshot(&mut self, spare: Option<Arc<Snapshot>>) -> Result<Arc<Snapshot>, SimError> {
        let ticket = self.save(spare)?;
        self.wait_for_answers()?;
        Ok(self.take_saved(ticket).expect("the save has been answered"))
    }

    /// Waits until the workers have taken every request.
    pub(crate) fn wait_for_answers(&mut self) -> Result<(), SimError> {
        let sent = self.mailbox.sent();
        while self.frame()?.report.commands < sent {
            self.wait();
        }
        Ok(())
    }

    /// Goes on from a snapshot of this simulation, or of another with the same capacity, at the present pace.
    pub(crate) fn restore(&mut self, snapshot: &Arc<Snapshot>) -> Result<(), SimError> {
        if snapshot.capacity != self.config.capacity {
            return Err(SimError::Capacity);
        }
        self.request(Request::Restore(snapshot.clone(), None))?;
        self.library.restore(&snapshot.effects);
        Ok(())
    }

    /// Pauses at a `step` of the past, which it reaches from an earlier `snapshot`. The owner's table of effects is not
    /// rewound. So before the run goes on, load again every effect that was loaded after that step.
    pub(crate) fn revisit(&mut self, snapshot: &Arc<Snapshot>, replay: Replay, step: u64) -> Result<(), SimError> {
        self.set_pace(Pace::PAUSED)?;
        self.request(Request::Restore(snapshot.clone(), Some(replay)))?;
        self.set_pace(Pace::Steps(step - snapshot.step()))
    }

    /// Has the workers put a copy of the matter on their shelf, which allocates nothing.
    pub(crate) fn store_matter_copy(&mut self) -> Result<MatterCopyId, SimError> {
        let name = MatterCopyId(self.mailbox.sent());
        self.request(Request::ShelveMatter(name))?;
        Ok(name)
    }

    /// Asks for a copy of the matter: as it is, or as it was `shelved`.
    pub(crate) fn copy_matter(&mut self, shelved: Option<MatterCopyId>) -> Result<PromisedMatter, SimError> {
        let promised = PromisedMatter::default();
        self.request(Request::CopyMatter(shelved, promised.clone()))?;
        Ok(promised)
    }

    /// Has the workers draw `request` from now on. They draw at once if the request differs from the last one, or if
    /// asked to `redraw`. Returns false, having done nothing, while no frame has answered the last request.
    pub(crate) fn request_drawing(&mut self, request: &DrawRequest, redraw: bool) -> bool {
        if !redraw && *request == self.last_draw {
            return true;
        }
        let is_last_answered = Ticket(self.mailbox.answered()) >= self.last_draw_ticket;
        if !is_last_answered || self.request(Request::Draw(request.clone())).is_err() {
            return false;
        }
        self.last_draw = request.clone();
        self.last_draw_ticket = self.last_ticket();
        true
    }

    pub(crate) fn threads(&self) -> usize {
        self.config.threads
    }

    /// Changes the number of workers from the next round. If a thread will not start, nothing changes.
    pub(crate) fn set_threads(&mut self, threads: usize) -> Result<(), SimError> {
        check_threads(threads)?;
        while self.pool.threads() < threads {
            #[cfg(test)]
            let hooks = self.config.hooks.clone();
            let on_start = move || {
                #[cfg(test)]
                hooks.start_worker();
            };
            self.pool.add_helper(on_start).map_err(SimError::Spawn)?;
        }
        self.request(Request::Threads(threads))?;
        self.config.threads = threads;
        Ok(())
    }

    /// How long the oldest request that no frame has shown has been waiting.
    pub(crate) fn unanswered_for(&self, now: Instant) -> Option<Duration> {
        self.mailbox.unanswered_for(now)
    }

    /// The number of requests sent, to compare with a report's `commands`.
    pub(crate) fn commands_sent(&self) -> u64 {
        self.mailbox.sent()
    }

    pub(crate) fn last_ticket(&self) -> Ticket {
        Ticket(self.mailbox.sent())
    }

    pub(crate) fn capacity(&self) -> usize {
        self.config.capacity
    }

    /// The listener is called from [`Simulation::frame`], for the commands that the frame newly shows.
    pub(crate) fn set_listener(&mut self, listener: Option<Listener>) {
        self.listener = listener;
    }
}

fn check_threads(threads: usize) -> Result<(), SimError> {
    if (1..=MAX_WORKERS).contains(&threads) { Ok(()) } else { Err(SimError::Threads) }
}
