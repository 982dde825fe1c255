//! Effects in a game: the sandbox's own step and look, on the caller's thread.
//!
//! A [`Runtime`] is a `library` of effects and a `run` of them. The game says what to `play` and through which `view`
//! to draw, and reads each `event`. `c` offers the same to C and to wasm.

// Each module uses only those in the groups above its own.
mod error;
mod event;
mod view;

mod library;
mod play;

mod timeline;

mod run;

mod state;

#[cfg(any(sparkbox_runtime, test))]
mod c;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use glam::Vec2;

pub use self::error::RuntimeError;
pub use self::event::{Event, EventKind, Handle};
use self::library::Library;
pub use self::play::Play;
use self::play::clamped_position;
use self::run::Run;
pub use self::state::State;
pub use self::view::{DrawList, View};
use crate::draw::StartRecords;
use crate::draw::mesh::{Atlas, Scene};
use crate::effect::Effect;
use crate::effect::baked::BakedEffect;
use crate::sim::collide::grid::WallGrid;
use crate::sim::command::Command;
use crate::sim::{Digest, EffectId, SimdLevel, Stage};
use crate::world::{Surface, Wall, WallBudget};

/// Plays effects in a game. It owns no thread, clock, file or graphics state.
///
/// ```
/// use sparkbox::{DrawList, Effect, Play, Runtime, View};
///
/// let mut runtime = Runtime::new(10_000)?;
/// let fire = runtime.add(&Effect::preset("fire").expect("it is built in"))?;
/// let torch = runtime.play(fire, Play::at([0.0, 0.0, 0.0]))?;
/// let mut list = DrawList::default();
///
/// // In each frame:
/// runtime.move_to(torch, [40.0, 0.0, 0.0]);
/// runtime.update(0.25);
/// runtime.draw(&View::default().screen([1280.0, 720.0]), &mut list);
/// assert!(!list.vertices().is_empty()); // four to a quad, textured with `runtime.atlas()`
/// # Ok::<(), sparkbox::RuntimeError>(())
/// ```
pub struct Runtime {
    library: Library,
    run: Run,
}

impl Runtime {
    /// It holds at most `capacity` particles and segments of ribbons, and takes memory in proportion.
    ///
    /// # Errors
    /// If the capacity is 0 or over 16,777,216, or there is not enough memory.
    pub fn new(capacity: usize) -> Result<Self, RuntimeError> {
        Ok(Self { run: Run::new(capacity, SimdLevel::best())?, library: Library::new() })
    }

    /// Makes an effect ready to play, and puts its sprites in the atlas. Effects are drawn in the order added.
    ///
    /// # Errors
    /// Past 256 effects or 1,024 emitters, trails and beams, or if the atlas is full.
    pub fn add(&mut self, effect: &Effect) -> Result<EffectId, RuntimeError> {
        let id = self.library.next_id()?;
        self.load(id, effect)?;
        Ok(self.library.owned(id))
    }

    /// Replaces an effect while it plays. An emitter that keeps its name keeps its particles.
    ///
    /// # Errors
    /// As for [`Runtime::add`], or if the id is another runtime's. The old effect then stays.
    pub fn reload(&mut self, id: EffectId, effect: &Effect) -> Result<(), RuntimeError> {
        self.load(self.library.checked(id)?, effect)
    }

    fn load(&mut self, id: EffectId, effect: &Effect) -> Result<(), RuntimeError> {
        let baked = BakedEffect::bake(Arc::new(effect.clone()));
        self.library.put(id, baked, self.run.timeline.hues_of(id))?;
        self.run.timeline.catch_up_with(&self.library);
        self.run.show_edits();
        Ok(())
    }

    /// Starts an effect in the next step.
    ///
    /// # Errors
    /// If the id is another runtime's, an option is out of range, the effect needs a target and has none, 32,768 starts
    /// are alive, or a new hue does not fit the atlas.
    pub fn play(&mut self, effect: EffectId, play: Play) -> Result<Handle, RuntimeError> {
        let id = self.library.checked(effect)?;
        let record = play.to_record(id)?;
        if record.aim.target.is_none() && self.library.get(id).source.lacks_target() {
            return Err(RuntimeError::NoTarget);
        }
        self.library.add_hue(id, record.hue)?;
        self.run.timeline.start(record, play.seed)
    }

    /// Moves a start during the next steps, with its births spread along the way. A place that is not finite is ignored.
    pub fn move_to(&mut self, handle: Handle, position: [f32; 3]) {
        if let Some(record) = self.run.timeline.record_mut(handle)
            && let Some(position) = clamped_position(position)
        {
            record.destination = position;
        }
    }

    /// Gives a start's later births another [`Aim::angle`](crate::Aim::angle). One that is not finite is ignored.
    pub fn turn_to(&mut self, handle: Handle, degrees: f32) {
        if let Some(record) = self.run.timeline.record_mut(handle)
            && degrees.is_finite()
        {
            record.aim.angle = degrees;
        }
    }

    /// Sets what a start's beams strike and its particles seek, the living ones too. A place that is not finite is ignored.
    pub fn set_target(&mut self, handle: Handle, position: [f32; 3]) {
        if let Some(record) = self.run.timeline.record_mut(handle)
            && let Some(position) = clamped_position(position)
        {
            record.is_retargeted |= record.aim.target != Some(position);
            record.aim.target = Some(position);
        }
    }

    /// Ends a start's births, those by triggers too. Its particles live out their lives.
    pub fn stop(&mut self, handle: Handle) {
        if let Some(record) = self.run.timeline.record_mut(handle) {
            record.stage = Stage::Stopped;
        }
    }

    /// Ends a start and its particles at once.
    pub fn kill(&mut self, handle: Handle) {
        if let Some(record) = self.run.timeline.record_mut(handle) {
            record.stage = Stage::Killed;
        }
    }

    /// Whether a start has particles or ribbons, or will have.
    pub fn is_alive(&self, handle: Handle) -> bool {
        self.run.timeline.record(handle).is_some()
    }

    /// The number of living particles.
    pub fn live(&self) -> usize {
        let planner = &self.run.timeline.planner;
        // The rows of a killed start stay in the list until the next step.
        let killed = planner.records.in_use().filter(|record| !record.is_alive());
        let killed_particles: u64 = killed.map(|record| u64::from(record.particles)).sum();
        planner.counts.live.saturating_sub(killed_particles) as usize
    }

    /// Replaces the level's walls with `segments` of this full `thickness`. It is slow, so call it when they change.
    ///
    /// # Errors
    /// If a point is more than 100,000 units from the origin on an axis, the thickness is not from 0 to 2,000, or there
    /// are more than 250,000 segments. The old walls then stay.
    pub fn set_walls(&mut self, segments: &[[[f32; 2]; 2]], thickness: f32) -> Result<(), RuntimeError> {
        if !Surface::THICKNESSES.contains(&thickness) {
            return Err(RuntimeError::Walls(format!(
                "a wall's thickness must be from 0 to {}",
                Surface::THICKNESSES.end()
            )));
        }
        let mut budget = WallBudget::default();
        let mut walls = Vec::new();
        for ends in segments {
            let wall = Wall::fixed(ends.map(Vec2::from).into(), Surface { thickness, ..Surface::default() });
            budget.add(&wall).map_err(RuntimeError::Walls)?;
            walls.push(wall);
        }
        self.run.timeline.planner.apply(&Command::Walls(WallGrid::bake(walls).map(Arc::new)));
        Ok(())
    }

    /// Lets so many `seconds` pass, at most 60. It takes whole steps of 1/60 s, and drawing leads by the rest. Give it 0
    /// to pause, or a share of the frame's time for slow motion. A negative time, or none, counts as 0.
    pub fn update(&mut self, seconds: impl Into<f64>) {
        self.run.update(seconds.into());
    }

    /// What happened in the last update, in order.
    pub fn events(&self) -> &[Event] {
        &self.run.timeline.events
    }

    /// Fills a `list` with the quads that a `view` shows, from back to front.
    pub fn draw(&self, view: &View, list: &mut DrawList) {
        let Some((lens, to_output)) = view.projection() else {
            list.mesh.clear();
            return;
        };
        let timeline = &self.run.timeline;
        list.mesh.build(&Scene {
            simd: self.run.simd,
            buffer: &self.run.present,
            starts: StartRecords::new(timeline.planner.records.table(), view.layers),
            lead: timeline.lead as f32,
            atlas: self.atlas(),
            lens,
            to_output,
        });
    }

    /// The texture of all quads. [`Runtime::add`], [`Runtime::reload`], [`Runtime::restore`] and playing a new hue may change it.
    pub fn atlas(&self) -> &Atlas {
        &self.library.atlas
    }

    /// Copies all that decides the future, the walls too, into `state`.
    pub fn save(&self, state: &mut State) {
        state.copy_from(self.library.owner, &self.run);
    }

    /// Goes back to a saved state. Its handles are valid again. Effects that were added or reloaded since stay as they are now.
    ///
    /// # Errors
    /// If the state is empty or another runtime's, or the atlas has no room for its hues. Nothing changes then.
    pub fn restore(&mut self, state: &State) -> Result<(), RuntimeError> {
        let (timeline, rows) = state.saved_by(self.library.owner)?;
        for record in timeline.planner.records.in_use() {
            self.library.add_hue(record.effect, record.hue)?;
        }
        self.run.timeline.copy_from(timeline);
        self.run.timeline.catch_up_with(&self.library);
        self.run.take_rows(rows);
        Ok(())
    }

    /// A digest of every particle after the last step. It is the same on every machine, and is the `state_hash` of
    /// `sparkbox check`.
    pub fn hash(&self) -> u64 {
        Digest::of_particles(&self.run.present).0
    }
}
