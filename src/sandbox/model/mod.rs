//! All of the sandbox's behaviour, with no window.
//!
//! [`Sandbox`] holds the parts, and runs a frame on them: the window calls [`Sandbox::update`], and then
//! [`Sandbox::paint`]. Between frames, `actions` takes keys and clicks to the parts, and `loading` takes files.
//! `matter` and `past` join the document to the workers for undo, saving, rewinding and clips.

// Each module uses only those in the groups above its own.
mod matter;

pub(super) mod loading;
mod past;

pub(super) mod actions;

use std::path::PathBuf;
use std::time::Instant;

use glam::Vec2;

use self::matter::{CopyPurpose, MatterWatch};
use super::controls::prompt::Question;
use super::files::background::Files;
use super::files::clip::ClipWriter;
use super::files::library::Library;
use super::hud::notice::Notice;
use super::hud_state::{Hud, HudInputs};
use super::input::gesture::GestureContext;
use super::input::hand::Hand;
use super::options::{Show, WindowOptions};
use super::playback::rewind::RewindBy;
use super::player::{Player, RoundUpdate};
use super::view::ViewSettings;
use super::world::document::{Items, WorldDocument};
use super::world::editing::{UndoOutcome, WorldEditing};
use super::world::file::rescue;
use crate::commands::error::Error;
use crate::draw::Picture;
use crate::format::playable;
use crate::gpu::canvas::Canvas;
use crate::workers::{Frame, SimError};
use crate::world::playable::Playable;

/// The person wants this entry of the library. The sandbox does not select it, because the editor may have to ask
/// about unsaved edits first.
#[derive(Clone, Copy)]
pub(crate) struct Choice(pub usize);

pub(crate) struct Sandbox {
    pub library: Library,
    pub world: WorldEditing,
    pub player: Player,
    pub hand: Hand,
    pub view: ViewSettings,
    pub hud: Hud,
    pub files: Files,
    matter: MatterWatch,
}

impl Sandbox {
    pub fn new(options: &WindowOptions) -> Result<Self, Error> {
        let mut effects = Vec::new();
        let mut worlds = Vec::new();
        for source in &options.effects {
            match playable::load(source, options.y_axis)? {
                Playable::Effect(effect) => effects.push((source.clone(), effect)),
                Playable::World(world) => worlds.push((source, world)),
            }
        }
        let most_worlds = if matches!(options.show, Show::Replay(..)) { 0 } else { 1 };
        if worlds.len() > most_worlds {
            return Err(Error::Usage("name only one world, and none with --replay".into()));
        }
        let library = Library::new(&effects);
        let player = Player::start(options, &library)?;
        let mut files = Files::start(options, &library).map_err(SimError::Spawn)?;
        let starts_empty = matches!(options.show, Show::Nothing);
        let mut hud = Hud::new(options.hud, starts_empty, player.simulation.threads());
        for entry in library.entries().iter().filter(|entry| entry.source.path().is_some()) {
            hud.introduce(&entry.source, &entry.effect);
        }
        // A scene, a replay or a bare picture is no place for a question.
        let may_ask = options.hud && starts_empty;
        if may_ask && let Some(recovery) = &mut files.recovery {
            recovery.offer_next();
        }
        let document = WorldDocument::untitled(Items::after(&options.config.script.commands, library.entries().len()));
        let mut sandbox = Self {
            library,
            world: WorldEditing::start(document).map_err(SimError::Spawn)?,
            player,
            hand: Hand::new(options.size.as_vec2() / 2.0),
            view: ViewSettings::new(options),
            hud,
            files,
            matter: MatterWatch::default(),
        };
        if let Some((source, world)) = worlds.pop() {
            loading::open_world(source, world, &mut sandbox)?;
            sandbox.world.forget_earlier();
        }
        Ok(sandbox)
    }

    /// Every file that has been read.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.library.files().into_iter().chain(self.world.document.own_path().map(Into::into)).collect()
    }

    /// Whether the workers have dealt with every command and every change to the world, and the result is shown.
    pub fn is_settled(&self) -> bool {
        self.player.is_settled()
            && self.world.is_sent()
            && self.hand.grip.carrier.is_idle()
            && self.player.rewind().is_none()
            && self.files.pending_save.is_none()
    }

    /// Brings the sandbox up to `now`, handing a new round to `take`, which says whether it got a picture.
    pub fn update(&mut self, now: Instant, take: impl FnOnce(&mut Frame<'_>) -> bool) -> Result<RoundUpdate, Error> {
        let step = self.player.shown.step;
        let (hand, mut context, notice) = self.lend_to_hand();
        notice.report(hand.follow_gesture(now, step, &mut context));
        self.hand.pour.stop_if_due(step, &mut self.player.simulation);
        self.update_history();
        past::follow_rewind(now, self)?;
        if !self.player.is_occupied() {
            matter::clear_what_has_fallen(self);
            let Self { world, player, hand, .. } = self;
            // If the command queue is full, the carrier tries again in the next frame.
            let _ = hand.grip.carrier.follow(
                &player.bodies,
                player.is_running(),
                &mut world.sender,
                &mut player.simulation,
            );
            let with_places = !self.player.is_previewing();
            self.world.sender.send(&self.world.document, &mut self.player.simulation, with_places);
        }
        if self.world.sender.has_lost_matter() {
            self.hud.notice.warn("The matter of that moment is no longer kept, so it stays as it is");
        }
        if !self.hand.is_dragging() {
            self.keep_worlds();
            matter::back_up(now, self);
        }
        loading::save_if_ready(self);
        if let Err(error) = self.player.poll_sweep() {
            self.end_sweep();
            self.hud.notice.warn(error);
        }

        let Some(round) = self.player.take_round(&mut self.hud.meter, take)? else { return Ok(RoundUpdate::Nothing) };
        if let Some(verdict) = round.verdict {
            self.hud.notice.tell(format_args!("The replay is over: {verdict}. Space goes on"));
            self.view.fixed_look = None;
            self.player.take_over(verdict, &self.library)?;
        }
        if !self.player.is_previewing() && self.player.rewind().is_none() {
            self.files.update_recorder(self.player.shown.step, &mut self.player.simulation, &mut self.hud.notice);
        }
        Ok(round.news)
    }

    fn update_history(&mut self) {
        // If the command queue is full or memory is short, the copy is made in a later frame.
        let _ = self.player.update_history(self.world.is_sent());
        if !self.player.is_previewing() {
            self.world.sender.forget_before(self.player.history.horizon(&self.player.simulation));
        }
    }

    /// Call this before another world takes this one's place.
    pub fn set_world_aside(&mut self) {
        self.drop_all();
        matter::remember(CopyPurpose::Saving, self);
        self.keep_worlds();
        if self.files.pending_save.take().is_some() {
            self.hud.notice.warn("The world was left before it was saved. Ctrl+Z goes back to it");
        }
    }

    /// Waits for the workers, so that a save, a rewind and the recovery folder's copy of the matter are not left half
    /// done.
    fn finish_work(&mut self) -> Result<(), Error> {
        self.release();
        self.end_sweep();
        while self.player.rewind().is_some() || (self.files.pending_save.is_some() && !self.player.is_previewing()) {
            self.update(Instant::now(), |_| false)?;
            self.player.simulation.wait();
        }
        if self.world.document.is_unsaved() {
            matter::remember(CopyPurpose::Saving, self);
        }
        let awaits_matter =
            self.world.documents().any(|document| !document.held_matter().is_ready() && document.is_unsaved());
        if awaits_matter {
            self.player.simulation.wait_for_answers()?;
        }
        self.keep_worlds();
        Ok(())
    }

    /// Brings the recovery folder up to date with the open worlds.
    pub fn keep_worlds(&mut self) {
        if let Some(recovery) = &mut self.files.recovery {
            self.world.keep(recovery, &self.library);
        }
    }

    /// Makes the workers and the view follow, when another world has taken the place of the last.
    pub fn show_other_world(&mut self) -> Result<(), SimError> {
        self.hand.pour.allow_another_basin();
        self.view.fixed_look = self.world.document.look();
        self.view.fit_world(self.world.document.bounds());
        self.matter.follow_other_document();
        self.player.forget_history();
        self.world.sender.clear(&mut self.player.simulation)
    }

    /// Whether quitting would lose no world. If it would, that one is shown, and the HUD asks.
    pub fn may_quit(&mut self) -> bool {
        let outcome = self.finish_work();
        self.hud.notice.report(outcome);
        let has_unsaved = self.world.documents().any(|document| document.is_unsaved());
        if !has_unsaved || !self.hud.is_shown || self.files.flush_recovery() {
            return true;
        }
        if self.world.go_to_unsaved() == UndoOutcome::ToOtherWorld {
            let outcome = self.show_other_world();
            self.hud.notice.report(outcome);
        }
        self.hud.asks_about_quitting = true;
        false
    }

    /// The question that the HUD is to ask, if any.
    pub fn question(&self) -> Option<Question<'_>> {
        self.hud.question(&self.world.document, self.files.offered())
    }

    pub fn picture(&self, now: Instant) -> Picture {
        let look = match self.view.fixed_look {
            Some(look) if !self.player.is_previewing() => look,
            _ => self.library.current().effect.about.look,
        };
        self.view.picture(look, self.player.shown.lead(now))
    }

    /// Draws the HUD over an `area` of logical pixels from the top left.
    pub fn paint(&mut self, canvas: &mut Canvas, area: Vec2, now: Instant) {
        let Self { library, world, player, hand, view, hud, files, .. } = self;
        let question = hud.question(&world.document, files.offered());
        let clip_percent = files.clip.as_ref().map(ClipWriter::percent);
        let inputs = HudInputs {
            library,
            world: &world.document,
            materials: world.sender.materials_of(&world.document),
            player,
            hand,
            view,
            question,
            clip_percent,
        };
        hud.paint(canvas, area, now, &inputs);
    }

    /// The pointer, in logical pixels.
    pub fn pointer(&self) -> Vec2 {
        self.hand.logical_pixel(&self.view)
    }

    pub fn point_at(&mut self, pixel: Vec2) {
        self.hand.pixel = pixel;
        let share = self.hud.panel.share_of_bar(self.pointer());
        if let Some(rewind) = self.player.rewind_mut()
            && matches!(rewind.by, RewindBy::Bar(_))
        {
            rewind.by = RewindBy::Bar(share);
        }
        self.follow_tool();
    }

    pub fn follow_tool(&mut self) {
        self.hud.notice.report(self.hand.follow_tool(&self.view, &self.player.bodies, &mut self.world.document));
    }

    pub fn release(&mut self) {
        self.release_rewind();
        self.hand.release_tool(&mut self.world.document);
        let step = self.player.shown.step;
        let (hand, mut context, notice) = self.lend_to_hand();
        notice.report(hand.release(step, &mut context));
    }

    /// Releases the button, and does not wait for carried walls to arrive.
    fn drop_all(&mut self) {
        self.release();
        self.hud.notice.report(self.hand.grip.carrier.drop_all(&mut self.world.sender, &mut self.player.simulation));
    }

    pub fn release_rewind(&mut self) {
        if let Some(rewind) = self.player.rewind_mut() {
            rewind.follow(Instant::now());
            rewind.is_released = true;
        }
    }

    pub fn zoom(&mut self, factor: f32) {
        self.view.camera.zoom_at(self.hand.pixel, factor, self.view.viewport);
    }

    /// Borrows the hand together with what its gestures act on, and the notice for their errors. A preview places
    /// nothing in the world.
    fn lend_to_hand(&mut self) -> (&mut Hand, GestureContext<'_>, &mut Notice) {
        let Self { library, world, player, hand, view, hud, .. } = self;
        let world = if player.is_previewing() { None } else { Some((&mut world.document, &mut world.sender)) };
        let simulation = &mut player.simulation;
        let context = GestureContext { simulation, library, camera: &mut view.camera, viewport: view.viewport, world };
        (hand, context, &mut hud.notice)
    }

    /// Returns whether there was a sweep to end.
    pub fn end_sweep(&mut self) -> bool {
        let had_sweep = self.player.sweep().is_some();
        self.hud.notice.report(self.player.end_sweep());
        had_sweep
    }

    /// Closes the sweep, the menu, the picker or a question, whichever is on top. Returns whether there was one.
    pub fn close_topmost(&mut self) -> bool {
        if self.end_sweep() || self.hud.close_topmost() {
            return true;
        }
        match self.question() {
            Some(Question::Quitting) => self.hud.asks_about_quitting = false,
            Some(Question::Conflict(_)) => self.world.document.keep_own_edits(),
            Some(Question::Offer(_)) => self.files.put_off_offer(),
            None => return false,
        }
        true
    }

    /// Switches between the sandbox's simulation and the editor's. Any drag or pour is ended first.
    pub fn set_previewing(&mut self, is_previewing: bool) -> Result<(), SimError> {
        self.drop_all();
        self.end_sweep();
        self.hand.pour.stop(&mut self.player.simulation);
        if is_previewing {
            matter::remember(CopyPurpose::Saving, self);
            self.player.begin_preview(&self.library, &mut self.world)
        } else {
            self.player.end_preview(&self.library, &mut self.world)
        }
    }

    /// Makes sure that unsaved worlds are on disk, and says where.
    fn close_worlds(&mut self) {
        let is_kept = self.files.finish_recovery();
        for document in self.world.documents().filter(|document| document.is_unsaved()) {
            if is_kept {
                log::warn!("a world is not saved, and will be offered at the next start");
                continue;
            }
            match rescue(document, &self.library) {
                Ok(path) => log::warn!("your unsaved world is in {}", path.display()),
                Err(error) => log::error!("your unsaved world could not be kept: {error}"),
            }
        }
    }

    /// Ends any recording, and returns what to print on exit.
    pub fn close(&mut self) -> Result<String, Error> {
        // These errors are ignored, because a failed simulation is reported below if a recording depends on it.
        let _ = self.set_previewing(false);
        let summary = self.hud.summary(&self.player);
        let _ = self.finish_work();
        if self.files.clip.is_some() {
            log::warn!("the clip is still being saved");
            self.files.finish_clip(&mut self.hud.notice);
        }
        self.close_worlds();
        let Some(recorder) = self.files.recorder.take() else { return Ok(summary) };
        let simulation = &mut self.player.simulation;
        let end = simulation.advance(0).and_then(|()| simulation.frame().map(|frame| (frame.step(), frame.hashes())));
        recorder.finish(end.as_ref().ok().copied(), simulation)?;
        let (step, hashes) = end?;
        Ok(format!("{summary}, state hash {} at step {step}", hashes.state))
    }
}
