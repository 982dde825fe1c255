//! Plays the editor's effect in a loop, starts it again when an edit needs that, and seeks to single moments.

use std::time::{Duration, Instant};

use glam::Vec3;

use crate::editor::{Editor, Playhead};
use crate::effect::Effect;
use crate::effect::aim::Aim;
use crate::effect::emitter::Emitter;
use crate::sandbox::model::Sandbox;
use crate::sim::command::Command;
use crate::workers::SimError;

/// During a drag, the preview is started again at most this often.
const RESTART_INTERVAL: Duration = Duration::from_millis(350);

pub(super) struct Preview {
    /// An edit has changed births that are already past.
    needs_start: bool,
    started: Instant,
    /// The step of the last seek.
    sought: u64,
    /// The aim that the preview was started with.
    aim: Aim,
}

impl Preview {
    pub fn new() -> Self {
        Self { needs_start: false, started: Instant::now(), sought: 0, aim: Aim::default() }
    }

    pub fn playhead(&self, emitter: usize, Sandbox { library, player, .. }: &mut Sandbox) -> Playhead {
        let effect = library.current_id();
        let progress = player.simulation.frame().ok().and_then(|frame| frame.oldest_progress(effect, emitter));
        let step = if player.playback.is_seeking() { self.sought } else { player.shown.age };
        Playhead { step, paused: player.playback.is_paused(), speed: player.playback.speed(), progress }
    }

    pub fn note_edit(&mut self, old: &Effect, new: &Effect) {
        self.needs_start |= needs_new_start(old, new);
    }

    /// Plays the selected effect from its start, unseen, up to `step`. It does nothing to the sandbox's own simulation.
    pub fn seek(&mut self, step: u64, aim: Aim, Sandbox { library, player, .. }: &mut Sandbox) -> Result<(), SimError> {
        *self = Self { needs_start: false, started: Instant::now(), sought: step, aim };
        if !player.is_previewing() {
            return Ok(());
        }
        player.playback.seek(library.current_id(), aim, step, &mut player.simulation)
    }

    /// Call it once a frame while the editor is open.
    pub fn keep_playing(&mut self, editor: &Editor, sandbox: &mut Sandbox) -> Result<(), SimError> {
        let step = sandbox.player.shown.age;
        let aim = editor.aim();
        if sandbox.player.playback.is_seeking() {
            return Ok(());
        }
        if self.aim != aim {
            return self.seek(step, aim, sandbox);
        }
        if sandbox.player.playback.is_paused() {
            return Ok(());
        }
        let [first, last] = editor.timeline.lanes.range.unwrap_or([1, u64::MAX]);
        let is_in_loop = (first..last.max(2)).contains(&step.max(1));
        if !is_in_loop {
            return self.seek(first.max(1), aim, sandbox);
        }
        if self.started.elapsed() < RESTART_INTERVAL {
            return Ok(());
        }
        let has_died_out = sandbox.is_settled() && sandbox.player.shown.idle;
        if has_died_out || (self.needs_start && editor.is_past_timeline(step)) {
            return self.seek(first.max(1), aim, sandbox);
        }
        if self.needs_start {
            // The old particles live on beside the new ones.
            self.needs_start = false;
            self.started = Instant::now();
            let effect = sandbox.library.current_id();
            sandbox.player.simulation.send(Command::Silence(effect))?;
            sandbox.player.simulation.send(Command::Spawn(effect, Vec3::ZERO, aim))?;
        }
        Ok(())
    }
}

/// Whether an edit would not show until the effect is started again.
fn needs_new_start(old: &Effect, new: &Effect) -> bool {
    let overall = |effect: &Effect| (effect.emitters.len(), effect.about.target, effect.about.warm_up);
    overall(old) != overall(new) || (0..new.emitters.len()).any(|index| emitter_needs_new_start(old, new, index))
}

fn emitter_needs_new_start(old: &Effect, new: &Effect, index: usize) -> bool {
    let schedule = |e: &Emitter| (e.burst, e.interval, e.rate.is_some(), e.duration, e.delay, e.muted, e.seed);
    let launch = |e: &Emitter| {
        (
            (e.shape, e.extent, e.radius, e.thickness, e.offset),
            (e.life, e.speed, e.direction, e.spread, e.outward),
            (e.mask.clone(), e.mask_color, e.distribute, e.path.clone(), e.tilt),
        )
    };
    let (before, after) = (&old.emitters[index], &new.emitters[index]);
    let starts_at_once = new.starts_at_once(index);
    let starts_differently = before.name != after.name
        || before.key_needing_target() != after.key_needing_target()
        || starts_at_once != old.starts_at_once(index);
    if starts_differently {
        return true;
    }
    let is_rescheduled = starts_at_once && schedule(before) != schedule(after);
    // An endless effect shows a new launch by itself, in its next births.
    is_rescheduled || (!new.is_endless() && launch(before) != launch(after))
}
