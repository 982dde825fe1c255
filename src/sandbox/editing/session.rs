//! Joins the editor to the sandbox: plays the preview, and guards unsaved edits.
//!
//! An edit travels one way: from the panel or the disk to the document, from there to the library, and from there to
//! the simulation. The editor asks for things with a [`Request`], and the sandbox with a [`Choice`].

use std::sync::Arc;

use glam::Vec2;

use super::preview::Preview;
use crate::commands::error::Error;
use crate::document::Revision;
use crate::document::recovery::Recovery;
use crate::editor::document::Document;
use crate::editor::{Departure, Editor, Playhead, PreviewScene, Request, margins};
use crate::effect::baked::BakedEffect;
use crate::effect::{Effect, rules};
use crate::format::unsaved::UnsavedEffect;
use crate::format::{Source, presets};
use crate::sandbox::files::reload::Loaded;
use crate::sandbox::input::keys::Action;
use crate::sandbox::model::{Choice, Sandbox, actions, loading};
use crate::sandbox::world::tools::Tool;
use crate::sim::EffectId;
use crate::workers::SimError;
use crate::world::playable::Playable;

pub(crate) struct Session {
    pub editor: Editor,
    /// The index of the document's effect in the library.
    entry: usize,
    /// The revision that the simulation has.
    played: Revision,
    /// The emitter that the simulation shows alone.
    solo: Option<usize>,
    preview: Preview,
    pub is_open: bool,
    pub may_quit: bool,
}

fn document_of(sandbox: &Sandbox) -> Document {
    let entry = sandbox.library.current();
    Document::new(entry.source.clone(), Effect::clone(&entry.effect))
}

impl Session {
    pub fn new(sandbox: &Sandbox) -> Self {
        let editor = Editor::new(document_of(sandbox), sandbox.files.exports.clone());
        let revision = editor.document.revision();
        Self {
            editor,
            entry: sandbox.library.selected(),
            played: revision,
            solo: None,
            preview: Preview::new(),
            is_open: false,
            may_quit: false,
        }
    }

    pub fn set_open(&mut self, is_open: bool, sandbox: &mut Sandbox) {
        if is_open == self.is_open || (is_open && sandbox.player.is_occupied()) {
            return;
        }
        let outcome = sandbox.set_previewing(is_open);
        sandbox.hud.notice.report(outcome);
        self.is_open = sandbox.player.is_previewing();
        self.solo = None;
        self.editor.let_go();
        self.editor.close_export_form();
        self.arrange_view(sandbox);
        if self.is_open {
            sandbox.hand.tools.chosen = Tool::Spawn;
            sandbox.hud.menu.is_open = false;
            sandbox.hud.picker.is_open = false;
            if !self.editor.document.is_dirty() && sandbox.library.selected() != self.entry {
                self.take_selected(sandbox);
            }
            let outcome = self.seek(1, sandbox);
            sandbox.hud.notice.report(outcome);
        }
    }

    fn arrange_view(&self, Sandbox { view, .. }: &mut Sandbox) {
        view.set_margins(if self.is_open { margins(view.viewport.logical_size()) } else { Vec2::ZERO });
        view.backdrop = if self.is_open { self.editor.timeline.backdrop.clone() } else { None };
    }

    pub fn playhead(&self, sandbox: &mut Sandbox) -> Playhead {
        self.preview.playhead(self.editor.selection.emitter, sandbox)
    }

    pub fn scene(&self, Sandbox { library, player, view, .. }: &Sandbox) -> PreviewScene {
        let playing = player.simulation.effect(library.current_id()).unwrap_or(&library.current().effect);
        PreviewScene { effect: playing.clone(), camera: view.camera, viewport: view.viewport }
    }

    /// Selects another effect at once or, with unsaved edits to this one, opens the panel to ask.
    pub fn choose(&mut self, Choice(index): Choice, sandbox: &mut Sandbox) {
        if !self.editor.document.is_dirty() {
            sandbox.library.select(index);
        } else if index != sandbox.library.selected()
            && let Some(entry) = sandbox.library.entries().get(index)
        {
            self.depart(Departure::Select(entry.source.clone()), sandbox);
        }
    }

    /// Passes an action to the sandbox, and deals with any choice that comes of it.
    pub fn act(&mut self, action: Action, sandbox: &mut Sandbox) {
        if let Some(choice) = actions::act(action, sandbox) {
            self.choose(choice, sandbox);
        }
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
        if is_ours && let Ok(Playable::Effect(effect)) = &loaded.read {
            loading::announce(&loaded, sandbox);
            self.reread(effect, loaded.opened, sandbox);
        } else if let Some(choice) = loading::accept(loaded, sandbox) {
            self.choose(choice, sandbox);
        }
    }

    /// A change to the document's own file goes to the document first, and then reaches the library like any edit.
    fn reread(&mut self, on_disk: &Effect, was_opened: bool, sandbox: &mut Sandbox) {
        self.editor.document.reread_effect(on_disk.clone());
        if was_opened {
            self.choose(Choice(self.entry), sandbox);
        }
        self.set_open(self.is_open || self.editor.document.conflict.is_some(), sandbox);
    }

    /// Runs once a frame. While the panel is closed and nothing is asked of it, it allocates nothing.
    pub fn update(&mut self, sandbox: &mut Sandbox) {
        let outcome = self.follow(sandbox);
        sandbox.hud.notice.report(outcome);
    }

    fn follow(&mut self, sandbox: &mut Sandbox) -> Result<(), Error> {
        self.editor.poll_export(self.is_open);
        for request in self.editor.take_requests() {
            self.grant(request, sandbox)?;
        }
        self.keep_edits(sandbox);
        if self.is_open {
            self.arrange_view(sandbox);
        }
        if !sandbox.player.is_occupied() {
            self.play(sandbox)?;
        }
        Ok(())
    }

    /// Gives the recovery folder the document's latest revision.
    fn keep_edits(&mut self, sandbox: &mut Sandbox) {
        if let Some(recovery) = &mut sandbox.files.recovery {
            recovery.keep(&mut self.editor.document, Document::unsaved);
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
        self.preview.keep_playing(&self.editor, sandbox)
    }

    /// Puts the document's effect in the library, and so in the simulation, if it has changed and is valid.
    fn apply_edits(&mut self, sandbox: &mut Sandbox) -> Result<(), SimError> {
        let Sandbox { library, player, .. } = sandbox;
        let document = &self.editor.document;
        let solo = if self.is_open { self.editor.selection.solo() } else { None };
        let has_other_solo = self.solo != solo;
        let is_current = self.played == document.revision() && !has_other_solo;
        // While paused, each edit replays the effect from its start, so a new edit waits until that seek has finished.
        if is_current || player.playback.is_seeking() {
            return Ok(());
        }
        self.played = document.revision();
        self.solo = solo;

        let edited = document.effect();
        let mut effect = library.entries()[self.entry].effect.clone();
        let is_changed = || !edited.plays_as(&effect) || edited.exports != effect.exports;
        if rules::check(edited).is_ok() && is_changed() {
            self.preview.note_edit(&effect, edited);
            effect = Arc::new(edited.clone());
        } else if !has_other_solo {
            return Ok(());
        }
        let index = library.put(document.source.clone(), effect.clone(), &mut player.simulation)?;
        if !self.is_open {
            return Ok(());
        }
        if let Some(soloed) = self.editor.soloed(&effect) {
            player.simulation.load(EffectId::numbered(index as u16), BakedEffect::bake(soloed.into()))?;
        }
        if player.playback.is_paused() { self.seek(player.shown.age, sandbox) } else { Ok(()) }
    }

    fn seek(&mut self, step: u64, sandbox: &mut Sandbox) -> Result<(), SimError> {
        self.preview.seek(step, self.editor.aim(), sandbox)
    }

    fn take_selected(&mut self, sandbox: &mut Sandbox) {
        self.keep_edits(sandbox);
        self.editor.open(document_of(sandbox));
        self.entry = sandbox.library.selected();
        self.played = self.editor.document.revision();
    }

    pub fn grant(&mut self, request: Request, sandbox: &mut Sandbox) -> Result<(), Error> {
        match request {
            Request::Close => self.set_open(false, sandbox),
            Request::Leave(departure) => self.leave(departure, sandbox)?,
            Request::Saved { left } => self.follow_save(*left, sandbox)?,
            Request::Seek(step) => {
                sandbox.player.playback.set_paused(true, &mut sandbox.player.simulation)?;
                self.seek(step, sandbox)?;
            }
            Request::TogglePause => self.act(Action::Pause, sandbox),
            Request::NextSpeed => self.act(Action::SlowMotion, sandbox),
            Request::Picker => self.act(Action::Picker, sandbox),
            Request::Tell(news) => {
                log::info!("{news}");
                sandbox.hud.notice.tell(news);
            }
        }
        Ok(())
    }

    /// Updates the library after a save. `left` is the effect that the document's old source still holds.
    fn follow_save(&mut self, left: Effect, sandbox: &mut Sandbox) -> Result<(), SimError> {
        let Sandbox { library, player, files, .. } = sandbox;
        let source = &self.editor.document.source;
        let saved = Arc::new(self.editor.document.saved().clone());
        // The watcher is told what the file holds, so that the save does not come back as a change.
        files.reloader.watch_source(source, Playable::Effect(saved.clone()));
        if library.find(source) == Some(self.entry) {
            return Ok(());
        }
        let old_source = library.entries()[self.entry].source.clone();
        library.put(old_source, Arc::new(left), &mut player.simulation)?;
        self.entry = library.put(source.clone(), saved, &mut player.simulation)?;
        library.select(self.entry);
        self.solo = None;
        let step = self.playhead(sandbox).step;
        self.seek(step, sandbox)
    }

    fn leave(&mut self, departure: Departure, sandbox: &mut Sandbox) -> Result<(), Error> {
        self.keep_edits(sandbox);
        match departure {
            Departure::Quit => self.quit(sandbox),
            Departure::Select(source) => {
                let index = sandbox.library.find(&source).unwrap_or(self.entry);
                self.choose(Choice(index), sandbox);
            }
            Departure::Open(path) => sandbox.files.reloader.open(path),
            Departure::New => self.choose_blank(sandbox)?,
            Departure::Restore => {
                if let Some((index, folder)) = sandbox.files.recovery.as_ref().and_then(Recovery::offer) {
                    let work = index.work(folder)?;
                    self.restore(work, sandbox)?;
                }
            }
        }
        Ok(())
    }

    fn quit(&mut self, sandbox: &mut Sandbox) {
        self.may_quit = sandbox.may_quit();
        if !self.may_quit {
            self.set_open(false, sandbox);
        }
    }

    fn choose_blank(&mut self, sandbox: &mut Sandbox) -> Result<(), SimError> {
        self.choose_fresh(Source::Preset(&presets::BLANK), presets::BLANK.effect(), sandbox)
    }

    /// Puts an effect that has just been read in the library, and chooses it.
    fn choose_fresh(&mut self, source: Source, effect: Effect, sandbox: &mut Sandbox) -> Result<(), SimError> {
        let effect = Arc::new(effect);
        let index = sandbox.library.put(source.clone(), effect.clone(), &mut sandbox.player.simulation)?;
        self.choose(Choice(index), sandbox);
        sandbox.files.reloader.watch_source(&source, Playable::Effect(effect));
        Ok(())
    }

    fn restore(&mut self, work: UnsavedEffect, sandbox: &mut Sandbox) -> Result<(), SimError> {
        // Edits that were just discarded must leave the strip too.
        let document = &self.editor.document;
        sandbox.library.put(
            document.source.clone(),
            Arc::new(document.saved().clone()),
            &mut sandbox.player.simulation,
        )?;
        log::info!("restored the edits to {}", work.source);
        match work.source.load(None) {
            Ok(on_disk) => self.choose_fresh(work.source.clone(), on_disk, sandbox)?,
            Err(error) => {
                sandbox
                    .hud
                    .notice
                    .warn(format_args!("{error}\nYour edits are here, and Save will ask where to put them"));
                self.choose_blank(sandbox)?;
            }
        }
        self.take_selected(sandbox);
        self.editor.document.restore_effect(work);
        sandbox.files.adopt_offer(&mut self.editor.document);
        self.apply_edits(sandbox)?;
        self.set_open(true, sandbox);
        self.seek(1, sandbox)
    }

    /// Makes sure that unsaved edits are on disk, when there was no chance to ask about them.
    pub fn close(&mut self, sandbox: &mut Sandbox) {
        self.editor.close_export_form();
        self.keep_edits(sandbox);
        let is_kept = sandbox.files.flush_recovery();
        let document = &self.editor.document;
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
