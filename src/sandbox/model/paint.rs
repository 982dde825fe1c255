//! What the sandbox shows and says of itself.

use std::time::Instant;

use glam::Vec2;

use super::state::Sandbox;
use crate::format::Source;
use crate::gpu::Picture;
use crate::gpu::canvas::Canvas;
use crate::pen::Pen;
use crate::sandbox::hud::{self, Figures, Known, millis};
use crate::sandbox::input::gesture::Gesture;
use crate::sandbox::input::keys::HELP;
use crate::sandbox::mode::Mode;
use crate::sandbox::playback::lockstep_status;
use crate::sandbox::world::handles::TargetFinder;
use crate::sandbox::world::markers;
use crate::sandbox::world::tools::Tool;

impl Sandbox {
    pub fn picture(&self, now: Instant) -> Picture {
        let look =
            self.view.fixed_look.filter(|_| !self.is_previewing()).unwrap_or(self.library.current().effect.about.look);
        self.view.picture(look, self.shown.lead(now))
    }

    /// Whether the next click may start something that is aimed or has a ribbon.
    pub fn may_need_rare_planes(&self) -> bool {
        self.world.tools.chosen.has_handles()
            || self.library.current().effect.emitters.iter().any(|emitter| emitter.has_ribbon())
    }

    /// Draws the HUD over an `area` of logical pixels from the top left.
    pub fn paint(&mut self, canvas: &mut Canvas, area: Vec2, now: Instant) {
        self.hud.toolbar.hide();
        let pointer = (self.gesture.is_none() && self.world.in_use.is_none()).then(|| self.pointer());
        if self.hud.is_shown && !self.is_occupied() {
            let (world, view) = (&self.world, &self.view);
            let (tool, targets): (_, TargetFinder<'_>) =
                (world.tools.chosen, &|placement| self.library.target_of(placement));
            markers::draw(
                Pen { canvas, camera: view.camera, viewport: view.viewport },
                &world.document,
                tool == Tool::Spawn,
                tool.has_handles().then_some(targets),
            );
            if let Some(from) = self.gesture.as_ref().and_then(Gesture::aiming_from) {
                markers::draw_aim(Pen { canvas, camera: view.camera, viewport: view.viewport }, [from, self.pointer]);
            }
            self.hud.toolbar.draw(canvas, area, world.tools, pointer, self.is_previewing());
        }
        if self.hud.is_shown {
            let meter = &self.hud.meter;
            let status = self.playback.status(&self.shown, self.simulation.unanswered_for(now), meter, now);
            self.hud.figures =
                Figures { meter, counts: self.shown.counts, workers: self.simulation.threads(), status }.draw(canvas);
            let top = self.hud.strip.draw(canvas, area, self.library.in_strip(), self.library.selected(), pointer);
            self.hud.notice.draw(canvas, area, top, now);
        }
        if let Mode::Sweep(sweep, _) = &self.mode {
            sweep.draw(canvas, area);
        } else if self.hud.shows_help {
            hud::help(canvas, area, HELP);
        } else if self.hud.picker.is_open {
            let chosen = if let Source::Preset(preset) = self.library.current().source { Some(preset) } else { None };
            self.hud.picker.draw(canvas, area, chosen, self.pointer / self.view.viewport.scale);
        } else if let Some(name) = self.offered() {
            hud::offer(canvas, area, name);
        } else if self.hud.is_shown && self.hud.shows_hint && self.shown.step == 0 && !self.is_previewing() {
            hud::hint(canvas, area);
        }
    }

    pub(super) fn summary(&self) -> String {
        let (fps, rate) = (self.hud.meter.frames.overall.per_second(), self.hud.meter.steps.overall.per_second());
        let mut limit = String::new();
        if self.playback.counts_steps() {
            let drawing = millis(self.hud.meter.drawing.overall.per_second());
            limit =
                format!(", {}, workers draw {drawing:.3} ms", lockstep_status(&self.hud.meter, |rate| rate.overall));
        }
        format!(
            "threads {}, mean FPS {:.1}, 1% low {:.1}, mean step {:.3} ms (could do {:.0} steps/s), peak particles {}{limit}",
            self.simulation.threads(),
            Known(fps),
            Known(self.hud.meter.low_fps()),
            millis(rate),
            Known(rate),
            self.hud.meter.peak,
        )
    }
}
