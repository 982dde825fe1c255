//! Joins the editor to the sandbox: plays the preview, applies edits, and guards unsaved ones.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::{Vec2, Vec3};

use super::controls::Action;
use super::reload::Loaded;
use super::sandbox::Sandbox;
use crate::editor::document::Document;
use crate::editor::{Departure, Editor, Playhead, Request, WIDTH};
use crate::effect::emitter::Emitter;
use crate::effect::{Effect, rules};
use crate::format::{Source, presets};
use crate::sim::SimError;
use crate::sim::command::Command;

/// During a drag, the preview is started again at most this often.
const RESTART_INTERVAL: Duration = Duration::from_millis(350);

pub(super) struct Studio {
    pub editor: Editor,
    /// The strip's entry that the document is.
    entry: usize,
    pub is_open: bool,
    pub may_quit: bool,
    /// An edit has changed births that are already past.
    needs_start: bool,
    started: Instant,
    /// The moment that the preview was last sent to.
    sought: u64,
}

fn document_of(sandbox: &Sandbox) -> Document {
    let entry = sandbox.library.current();
    Document::new(entry.source.clone(), Effect::clone(&entry.effect))
}

impl Studio {
    pub fn new(sandbox: &Sandbox) -> Self {
        let (editor, entry) = (Editor::new(document_of(sandbox)), sandbox.library.selected());
        Self { editor, entry, is_open: false, may_quit: false, needs_start: false, started: Instant::now(), sought: 0 }
    }

    pub fn set_open(&mut self, is_open: bool, sandbox: &mut Sandbox) {
        if is_open == self.is_open || (is_open && sandbox.is_occupied()) {
            return;
        }
        self.is_open = is_open;
        // Keeps the middle of the world in the middle of what the panel leaves.
        let viewport = sandbox.scenery.viewport;
        let shift = Vec2::X * WIDTH / 2.0 * viewport.scale;
        sandbox.scenery.camera.pan(Vec2::ZERO, if is_open { -shift } else { shift }, viewport);
        if is_open {
            if !self.editor.document.is_dirty() && sandbox.library.selected() != self.entry {
                self.take_selected(sandbox);
            }
            let outcome = self.seek(1, sandbox);
            sandbox.report(outcome);
        }
    }

    pub fn playhead(&self, sandbox: &Sandbox) -> Playhead {
        let step = if sandbox.transport.is_seeking() { self.sought } else { sandbox.shown.age };
        Playhead { step, paused: sandbox.transport.is_paused(), speed: sandbox.transport.speed() }
    }

    /// Leaves at once or, with unsaved edits, opens the panel to ask.
    pub fn depart(&mut self, departure: Departure, sandbox: &mut Sandbox) {
        if self.editor.document.is_dirty() {
            sandbox.end_sweep();
            self.set_open(true, sandbox);
        }
        self.editor.depart(departure);
    }

    /// Takes in a file that was opened or has changed.
    pub fn accept(&mut self, mut loaded: Loaded, sandbox: &mut Sandbox) {
        let document = &mut self.editor.document;
        let is_ours = sandbox.library.find(&Source::File(loaded.path.clone())) == Some(self.entry);
        if let (true, Ok(effect)) = (is_ours, &mut loaded.effect) {
            document.reread(effect.clone());
            // What plays then follows the document, as it does after any edit.
            if self.is_open || document.is_dirty() {
                effect.clone_from(&sandbox.library.entries()[self.entry].effect);
                self.set_open(self.is_open || self.editor.document.conflict.is_some(), sandbox);
            }
        }
        sandbox.accept(loaded);
    }

    /// Runs once a frame. While the panel is closed and nothing is asked of it, it allocates nothing.
    pub fn update(&mut self, sandbox: &mut Sandbox) {
        let outcome = self.follow(sandbox);
        sandbox.report(outcome);
    }

    fn follow(&mut self, sandbox: &mut Sandbox) -> Result<(), SimError> {
        let selected = sandbox.library.selected();
        if selected != self.entry && self.editor.document.is_dirty() {
            sandbox.library.select(self.entry);
            self.depart(Departure::Select(sandbox.library.entries()[selected].source.clone()), sandbox);
        }
        for request in self.editor.take_requests() {
            self.grant(request, sandbox)?;
        }
        if !self.is_open || sandbox.is_occupied() {
            return Ok(());
        }
        if sandbox.library.selected() != self.entry {
            self.take_selected(sandbox);
            return self.seek(1, sandbox);
        }

        self.apply_edits(sandbox)?;
        let is_settled =
            !sandbox.transport.is_seeking() && sandbox.shown.commands == sandbox.simulation.commands_sent();
        if self.started.elapsed() < RESTART_INTERVAL || sandbox.transport.is_paused() {
            Ok(())
        } else if is_settled && sandbox.shown.idle {
            self.seek(1, sandbox)
        } else if self.needs_start {
            (self.needs_start, self.started) = (false, Instant::now());
            let effect = sandbox.library.current_id();
            sandbox.simulation.send(Command::Silence(effect))?;
            sandbox.simulation.send(Command::Spawn(effect, Vec3::ZERO))
        } else {
            Ok(())
        }
    }

    fn apply_edits(&mut self, sandbox: &mut Sandbox) -> Result<(), SimError> {
        let (document, playing) = (&self.editor.document, &sandbox.library.entries()[self.entry].effect);
        // While paused each edit is replayed from the start, so the next waits for the last.
        if document.effect == **playing || rules::check(&document.effect).is_err() || sandbox.transport.is_seeking() {
            return Ok(());
        }
        self.needs_start |= needs_new_start(playing, &document.effect);
        sandbox.library.put(document.source.clone(), Arc::new(document.effect.clone()), &mut sandbox.simulation)?;
        if sandbox.transport.is_paused() { self.seek(sandbox.shown.age, sandbox) } else { Ok(()) }
    }

    fn seek(&mut self, step: u64, sandbox: &mut Sandbox) -> Result<(), SimError> {
        (self.sought, self.needs_start, self.started) = (step, false, Instant::now());
        sandbox.transport.seek(sandbox.library.current_id(), step, &mut sandbox.simulation)
    }

    fn take_selected(&mut self, sandbox: &Sandbox) {
        self.editor.edit(document_of(sandbox));
        self.entry = sandbox.library.selected();
    }

    pub fn grant(&mut self, request: Request, sandbox: &mut Sandbox) -> Result<(), SimError> {
        match request {
            Request::Close => self.set_open(false, sandbox),
            Request::Leave(departure) => return self.leave(departure, sandbox),
            Request::Moved(left) => {
                // The entry that it came from goes back to what its own source holds.
                let (document, simulation) = (&self.editor.document, &mut sandbox.simulation);
                sandbox.library.put(
                    sandbox.library.entries()[self.entry].source.clone(),
                    Arc::new(*left),
                    simulation,
                )?;
                self.entry =
                    sandbox.library.put(document.source.clone(), Arc::new(document.effect.clone()), simulation)?;
                sandbox.library.select(self.entry);
                document.source.path().inspect(|&path| sandbox.reloader.watch(path.into()));
                return self.seek(self.playhead(sandbox).step, sandbox);
            }
            Request::Seek(step) => {
                sandbox.transport.set_paused(true, &mut sandbox.simulation)?;
                return self.seek(step, sandbox);
            }
            Request::TogglePause => sandbox.act(Action::Pause),
            Request::NextSpeed => sandbox.act(Action::SlowMotion),
            Request::Tell(news) => {
                log::info!("{news}");
                sandbox.notice.tell(news);
            }
        }
        Ok(())
    }

    fn leave(&mut self, departure: Departure, sandbox: &mut Sandbox) -> Result<(), SimError> {
        if departure == Departure::Quit {
            self.may_quit = true;
            return Ok(());
        }
        let (document, simulation) = (&self.editor.document, &mut sandbox.simulation);
        sandbox.library.put(document.source.clone(), Arc::new(document.effect.clone()), simulation)?;
        match departure {
            Departure::Select(source) => sandbox.library.select(sandbox.library.find(&source).unwrap_or(self.entry)),
            Departure::Open(path) => sandbox.reloader.open(path),
            Departure::New => {
                let blank = sandbox.library.put(
                    Source::Preset(&presets::BLANK),
                    Arc::new(presets::BLANK.effect()),
                    simulation,
                )?;
                sandbox.library.select(blank);
            }
            Departure::Quit => {}
        }
        Ok(())
    }
}

/// Whether an edit would not show until the effect is started again.
fn needs_new_start(old: &Effect, new: &Effect) -> bool {
    let differ = |(index, (a, b)): (usize, (&Emitter, &Emitter))| {
        let schedule = |e: &Emitter| (e.burst, e.interval, e.rate.is_some(), e.duration, e.delay, e.muted);
        let launch = |e: &Emitter| {
            ((e.shape, e.extent, e.radius, e.thickness, e.offset), (e.life, e.speed, e.direction, e.spread, e.outward))
        };
        let starts = new.starts_at_once(index);
        a.name != b.name
            || starts != old.starts_at_once(index)
            || (starts && schedule(a) != schedule(b))
            || (!new.is_endless() && launch(a) != launch(b))
    };
    old.emitters.len() != new.emitters.len() || old.emitters.iter().zip(&new.emitters).enumerate().any(differ)
}
