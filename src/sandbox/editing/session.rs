//! Joins the editor to the sandbox: plays the preview, and guards unsaved edits.
//!
//! An edit travels one way: from the panel or the disk to the document, and from there to the simulation.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::{Vec2, Vec3};

use crate::commands::error::Error;
use crate::editor::document::{Document, Revision};
use crate::editor::{Departure, Editor, Playhead, Request, margins};
use crate::effect::aim::Aim;
use crate::effect::baked::BakedEffect;
use crate::effect::emitter::Emitter;
use crate::effect::{Effect, rules};
use crate::format::unsaved::UnsavedEffect;
use crate::format::{Source, presets};
use crate::sandbox::files::recovery::Recovery;
use crate::sandbox::files::reload::Loaded;
use crate::sandbox::input::keys::Action;
use crate::sandbox::model::Sandbox;
use crate::sim::command::Command;
use crate::sim::{EffectId, SimError};
use crate::world::playable::Playable;

/// During a drag, the preview is started again at most this often.
const RESTART_INTERVAL: Duration = Duration::from_millis(350);

pub(crate) struct Session {
    pub editor: Editor,
    /// The strip's entry that the document is.
    entry: usize,
    /// The revisions that the simulation and the recovery folder have.
    played: Revision,
    kept: Revision,
    pub is_open: bool,
    pub may_quit: bool,
    /// An edit has changed births that are already past.
    needs_start: bool,
    started: Instant,
    /// The moment that the preview was last sent to.
    sought: u64,
    /// The emitter that the preview shows alone, and the aim that it was started with.
    solo: Option<usize>,
    aim: Aim,
}

fn document_of(sandbox: &Sandbox) -> Document {
    let entry = sandbox.library.current();
    Document::new(entry.source.clone(), Effect::clone(&entry.effect))
}

impl Session {
    pub fn new(sandbox: &Sandbox) -> Self {
        let (editor, entry) =
            (Editor::new(document_of(sandbox), sandbox.files.exports.clone()), sandbox.library.selected());
        let (played, kept) = (editor.document.revision(), editor.document.revision());
        Self {
            editor,
            entry,
            played,
            kept,
            is_open: false,
            may_quit: false,
            needs_start: false,
            started: Instant::now(),
            sought: 0,
            solo: None,
            aim: Aim::default(),
        }
    }

    pub fn set_open(&mut self, is_open: bool, sandbox: &mut Sandbox) {
        if is_open == self.is_open || (is_open && sandbox.is_occupied()) {
            return;
        }
        let outcome = if is_open { sandbox.begin_preview() } else { sandbox.end_preview() };
        sandbox.report(outcome);
        (self.is_open, self.solo) = (sandbox.is_previewing(), None);
        self.editor.let_go();
        self.editor.close_export_form();
        self.arrange_view(sandbox);
        if self.is_open {
            if !self.editor.document.is_dirty() && sandbox.library.selected() != self.entry {
                self.take_selected(sandbox);
            }
            let outcome = self.seek(1, sandbox);
            sandbox.report(outcome);
        }
    }

    fn arrange_view(&self, Sandbox { view, .. }: &mut Sandbox) {
        view.set_margins(if self.is_open { margins(view.viewport.logical_size()) } else { Vec2::ZERO });
        view.backdrop = self.editor.timeline.backdrop.clone().filter(|_| self.is_open);
    }

    pub fn playhead(&self, sandbox: &mut Sandbox) -> Playhead {
        let effect = sandbox.library.current_id();
        let progress = sandbox
            .simulation
            .frame()
            .ok()
            .and_then(|frame| frame.oldest_progress(effect, self.editor.selection.emitter));
        let step = if sandbox.playback.is_seeking() { self.sought } else { sandbox.shown.age };
        Playhead { step, paused: sandbox.playback.is_paused(), speed: sandbox.playback.speed(), progress }
    }

    /// Leaves at once or, with something to lose, opens the panel to ask.
    pub fn depart(&mut self, departure: Departure, sandbox: &mut Sandbox) {
        self.editor.depart(departure);
        if self.editor.is_asking() {
            sandbox.end_sweep();
            self.set_open(true, sandbox);
        }
    }

    /// Takes in a file that was opened or has changed.
    pub fn accept(&mut self, loaded: Loaded, sandbox: &mut Sandbox) {
        let is_ours = sandbox.library.find(&Source::File(loaded.path.clone())) == Some(self.entry);
        let (true, Ok(Playable::Effect(effect))) = (is_ours, &loaded.read) else { return sandbox.accept(loaded) };
        sandbox.announce(&loaded);
        self.editor.document.reread(Effect::clone(effect));
        if loaded.opened {
            sandbox.library.choose(self.entry);
        }
        self.set_open(self.is_open || self.editor.document.conflict.is_some(), sandbox);
    }

    /// Runs once a frame. While the panel is closed and nothing is asked of it, it allocates nothing.
    pub fn update(&mut self, sandbox: &mut Sandbox) {
        let outcome = self.follow(sandbox);
        sandbox.report(outcome);
    }

    fn follow(&mut self, sandbox: &mut Sandbox) -> Result<(), Error> {
        if let Some(index) = sandbox.library.wish.take() {
            self.depart(Departure::Select(sandbox.library.entries()[index].source.clone()), sandbox);
        }
        self.editor.poll_export(self.is_open);
        for request in self.editor.take_requests() {
            self.grant(request, sandbox)?;
        }
        self.guard_edits(sandbox);
        if self.is_open {
            self.arrange_view(sandbox);
        }
        if !sandbox.is_occupied() {
            self.play(sandbox)?;
        }
        Ok(())
    }

    fn guard_edits(&mut self, sandbox: &mut Sandbox) {
        let document = &self.editor.document;
        sandbox.library.is_held = document.is_dirty();
        if std::mem::replace(&mut self.kept, document.revision()) != self.kept {
            sandbox.files.recovery.iter().for_each(|recovery| recovery.keep(document.unsaved()));
        }
    }

    fn play(&mut self, sandbox: &mut Sandbox) -> Result<(), SimError> {
        self.apply_edits(sandbox)?;
        if !self.is_open {
            return Ok(());
        }
        if sandbox.library.selected() != self.entry {
            self.take_selected(sandbox);
            return self.seek(1, sandbox);
        }
        let (step, [first, last]) = (sandbox.shown.age, self.editor.timeline.lanes.range.unwrap_or([1, u64::MAX]));
        if sandbox.playback.is_seeking() {
            Ok(())
        } else if self.aim != self.editor.aim() {
            self.seek(step, sandbox)
        } else if sandbox.playback.is_paused() {
            Ok(())
        } else if !(first..last.max(2)).contains(&step.max(1)) {
            self.seek(first.max(1), sandbox)
        } else if self.started.elapsed() < RESTART_INTERVAL {
            Ok(())
        } else if (sandbox.is_settled() && sandbox.shown.idle)
            || (self.needs_start && self.editor.is_past_timeline(step))
        {
            self.seek(first.max(1), sandbox)
        } else if self.needs_start {
            (self.needs_start, self.started) = (false, Instant::now());
            let effect = sandbox.library.current_id();
            sandbox.simulation.send(Command::Silence(effect))?;
            sandbox.simulation.send(Command::Spawn(effect, Vec3::ZERO, self.aim))
        } else {
            Ok(())
        }
    }

    fn apply_edits(&mut self, sandbox: &mut Sandbox) -> Result<(), SimError> {
        let (document, playing) = (&self.editor.document, &sandbox.library.entries()[self.entry].effect);
        let solo = if self.is_open { self.editor.selection.solo() } else { None };
        // While paused each edit is replayed from the start, so the next waits for the last.
        if (self.played, self.solo) == (document.revision(), solo) || sandbox.playback.is_seeking() {
            return Ok(());
        }
        let (edited, had_other_solo) = (document.effect(), std::mem::replace(&mut self.solo, solo) != solo);
        self.played = document.revision();
        let is_edited = rules::check(edited).is_ok() && !edited.plays_as(playing);
        if !is_edited && !had_other_solo {
            return Ok(());
        }
        self.needs_start |= is_edited && needs_new_start(playing, edited);
        let effect = if is_edited { Arc::new(edited.clone()) } else { playing.clone() };
        let index = sandbox.library.put(document.source.clone(), effect.clone(), &mut sandbox.simulation)?;
        if let Some(soloed) = self.editor.soloed(&effect).filter(|_| self.is_open) {
            sandbox.simulation.load(EffectId(index as u8), BakedEffect::bake(soloed.into()))?;
        }
        if self.is_open && sandbox.playback.is_paused() { self.seek(sandbox.shown.age, sandbox) } else { Ok(()) }
    }

    fn seek(&mut self, step: u64, sandbox: &mut Sandbox) -> Result<(), SimError> {
        (self.sought, self.needs_start, self.started) = (step, false, Instant::now());
        self.aim = self.editor.aim();
        if !self.is_open {
            return Ok(());
        }
        sandbox.playback.seek(sandbox.library.current_id(), self.aim, step, &mut sandbox.simulation)
    }

    fn take_selected(&mut self, sandbox: &mut Sandbox) {
        self.guard_edits(sandbox);
        self.editor.open(document_of(sandbox));
        let revision = self.editor.document.revision();
        (self.entry, self.played, self.kept) = (sandbox.library.selected(), revision, revision);
    }

    pub fn grant(&mut self, request: Request, sandbox: &mut Sandbox) -> Result<(), Error> {
        match request {
            Request::Close => self.set_open(false, sandbox),
            Request::Leave(departure) => self.leave(departure, sandbox)?,
            Request::Saved { left } => self.follow_save(*left, sandbox)?,
            Request::Seek(step) => {
                sandbox.playback.set_paused(true, &mut sandbox.simulation)?;
                self.seek(step, sandbox)?;
            }
            Request::TogglePause => sandbox.act(Action::Pause),
            Request::NextSpeed => sandbox.act(Action::SlowMotion),
            Request::Tell(news) => {
                log::info!("{news}");
                sandbox.hud.notice.tell(news);
            }
        }
        Ok(())
    }

    /// `left` is what the document's source held before.
    fn follow_save(&mut self, left: Effect, sandbox: &mut Sandbox) -> Result<(), SimError> {
        let (document, library) = (&self.editor.document, &mut sandbox.library);
        let (saved, old_source) = (Arc::new(document.saved().clone()), library.entries()[self.entry].source.clone());
        // The watcher is told what the file holds, so that the save does not come back as a change.
        document
            .source
            .path()
            .inspect(|&path| sandbox.files.reloader.watch(path.into(), Playable::Effect(saved.clone())));
        if library.find(&document.source) == Some(self.entry) {
            return Ok(());
        }
        library.put(old_source, Arc::new(left), &mut sandbox.simulation)?;
        self.entry = library.put(document.source.clone(), saved, &mut sandbox.simulation)?;
        library.is_held = false;
        library.choose(self.entry);
        self.solo = None;
        let step = self.playhead(sandbox).step;
        self.seek(step, sandbox)
    }

    fn leave(&mut self, departure: Departure, sandbox: &mut Sandbox) -> Result<(), Error> {
        self.guard_edits(sandbox);
        let library = &mut sandbox.library;
        match departure {
            Departure::Quit => self.may_quit = true,
            Departure::Select(source) => library.choose(library.find(&source).unwrap_or(self.entry)),
            Departure::Open(path) => sandbox.files.reloader.open(path),
            Departure::New => choose_fresh(Source::Preset(&presets::BLANK), presets::BLANK.effect(), sandbox)?,
            Departure::Restore => {
                let work = sandbox
                    .files
                    .recovery
                    .as_ref()
                    .and_then(Recovery::offer)
                    .map(|(index, folder)| index.work(folder))
                    .transpose()?;
                work.map(|work| self.restore(work, sandbox)).transpose()?;
            }
        }
        Ok(())
    }

    fn restore(&mut self, work: UnsavedEffect, sandbox: &mut Sandbox) -> Result<(), SimError> {
        // Edits that were just discarded must leave the strip too.
        let (document, simulation) = (&self.editor.document, &mut sandbox.simulation);
        sandbox.library.put(document.source.clone(), Arc::new(document.saved().clone()), simulation)?;
        log::info!("restored the edits to {}", work.source);
        match work.source.load(None) {
            Ok(on_disk) => choose_fresh(work.source.clone(), on_disk, sandbox)?,
            Err(error) => {
                sandbox
                    .hud
                    .notice
                    .warn(format_args!("{error}\nYour edits are here, and Save will ask where to put them"));
                choose_fresh(Source::Preset(&presets::BLANK), presets::BLANK.effect(), sandbox)?;
            }
        }
        self.take_selected(sandbox);
        self.editor.document.restore(work);
        sandbox.files.recovery.iter_mut().for_each(Recovery::adopt_offer);
        self.apply_edits(sandbox)?;
        self.set_open(true, sandbox);
        self.seek(1, sandbox)
    }

    /// Sees to it that edits which there was no chance to ask about are on disk.
    pub fn close(&mut self, sandbox: &mut Sandbox) {
        self.editor.close_export_form();
        self.guard_edits(sandbox);
        let (is_kept, document) = (sandbox.files.recovery.take().is_some_and(Recovery::finish), &self.editor.document);
        if is_kept && document.is_dirty() {
            return log::warn!("your unsaved edits are kept, and will be offered at the next start");
        }
        match document.rescue() {
            Some(Ok(path)) => log::warn!("your unsaved edits are in {}", path.display()),
            Some(Err(error)) => log::error!("your unsaved edits could not be kept: {error}"),
            None => {}
        }
    }
}

fn choose_fresh(source: Source, effect: Effect, sandbox: &mut Sandbox) -> Result<(), SimError> {
    let (path, effect) = (source.path().map(PathBuf::from), Arc::new(effect));
    let index = sandbox.library.put(source, effect.clone(), &mut sandbox.simulation)?;
    sandbox.library.choose(index);
    path.into_iter().for_each(|path| sandbox.files.reloader.watch(path, Playable::Effect(effect.clone())));
    Ok(())
}

/// Whether an edit would not show until the effect is started again.
fn needs_new_start(old: &Effect, new: &Effect) -> bool {
    let differ = |(index, (a, b)): (usize, (&Emitter, &Emitter))| {
        let schedule = |e: &Emitter| (e.burst, e.interval, e.rate.is_some(), e.duration, e.delay, e.muted);
        let launch = |e: &Emitter| {
            (
                (e.shape, e.extent, e.radius, e.thickness, e.offset),
                (e.life, e.speed, e.direction, e.spread, e.outward),
                (e.mask.clone(), e.mask_color),
            )
        };
        let starts = new.starts_at_once(index);
        a.name != b.name
            || a.key_needing_target() != b.key_needing_target()
            || starts != old.starts_at_once(index)
            || (starts && schedule(a) != schedule(b))
            || (!new.is_endless() && launch(a) != launch(b))
    };
    (old.emitters.len(), old.about.target) != (new.emitters.len(), new.about.target)
        || old.emitters.iter().zip(&new.emitters).enumerate().any(differ)
}
