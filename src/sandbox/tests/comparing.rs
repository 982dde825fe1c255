//! B, the table of + and -, and the panel that they are in.

use super::sandbox;
use crate::draw::camera::Viewport;
use crate::sandbox::hud::panel::Control;
use crate::sandbox::input::keys::Action;
use crate::sandbox::model::Sandbox;
use crate::sandbox::playback::sweep::Outcome;
use crate::testing::eventually;
use crate::workers::Config;

impl Sandbox {
    fn click_on(&mut self, control: Control) {
        self.read_hud();
        let rect = self.hud.panel.place_of(control).unwrap();
        let middle = rect.corner + rect.size / 2.0;
        self.click(middle.x, middle.y);
    }
}

#[test]
fn a_comparison_runs_on_the_scene_and_gives_it_back_untouched() {
    let mut sandbox = sandbox(Config::small().threads(3));
    sandbox.view.resize(Viewport { size: [320, 240].into(), scale: 1.0 });
    sandbox.view.glow = false;
    sandbox.click_on(Control::Compare);
    sandbox.wait_for_hud("It has no particles");
    assert!(sandbox.close_topmost());

    sandbox.click(300.0, 100.0);
    sandbox.wait_for_hud("64 particles");
    sandbox.click_on(Control::Compare);
    sandbox.settle();
    let before = (sandbox.player.shown.step, sandbox.player.simulation.hash());
    sandbox.act(Action::Clear);
    let copy = sandbox.player.simulation.snapshot(None).unwrap();
    eventually(|| {
        // On a busy machine, even this scene may count as heavy.
        if sandbox.read_hud().contains("Multiply it") {
            sandbox.act(Action::Select(2));
        }
        sandbox.read_hud().contains("Every run did the same work")
    });
    let Some(Outcome::Compared { title, report }) = sandbox.player.sweep().unwrap().outcome() else { panic!() };
    assert!(
        title.starts_with("your scene") && title.contains("320x240") && report.rows.iter().any(|row| row.threads == 3)
    );
    let mut own = crate::workers::Simulation::new(Config::small()).unwrap();
    own.restore(&copy).unwrap();
    assert_eq!(
        own.after((report.rows[0].frames / report.rows[0].runs.len()) as u64).hash(),
        report.rows[0].state_hash.0
    );

    assert_eq!((sandbox.player.shown.step, sandbox.player.simulation.hash()), before);
    sandbox.act(Action::Sweep);
    eventually(|| sandbox.read_hud().contains("3 threads of ") && sandbox.player.shown.step > before.0);
}

#[test]
fn each_thread_count_that_was_tried_has_a_row_of_its_own() {
    let mut sandbox = sandbox(Config::small().threads(1));
    sandbox.act(Action::Select(2));
    sandbox.click(600.0, 300.0);
    eventually(|| !sandbox.read_hud().contains("gain") && sandbox.player.shown.step > 20);
    sandbox.click_on(Control::Threads(1));
    // The count of frames falls only when it starts again.
    eventually(|| {
        let frames_before = sandbox.hud.meter.frames.overall.count;
        sandbox.read_hud();
        sandbox.hud.meter.frames.overall.count < frames_before
    });
    sandbox.wait_for_hud("gain");
    let summary = sandbox.close().unwrap();
    let starts: Vec<_> = summary.lines().map(|line| line.split_whitespace().next().unwrap()).collect();
    assert!(starts == ["threads", "1", "2", "threads"] && summary.contains("\nthreads 2, mean FPS"), "{summary}");
}

#[test]
fn the_other_figures_fold_away_and_explain_themselves() {
    let mut sandbox = sandbox(Config::small());
    assert!(!sandbox.read_hud().contains("refused"));
    sandbox.click_on(Control::Details);
    assert!(sandbox.read_hud().contains("refused 0") && sandbox.player.shown.counts.born == 0);
    let panel = sandbox.hud.panel.rect;
    sandbox.point_at(panel.corner + panel.size - 14.0);
    assert!(sandbox.read_hud().contains("A bar for each thread"));
}

#[test]
fn only_a_click_on_cancel_ends_a_running_comparison() {
    let mut sandbox = sandbox(Config::small());
    sandbox.click_on(Control::Compare);
    sandbox.wait_for_hud("It has no particles");
    sandbox.act(Action::Select(0));
    sandbox.wait_for_hud("Cancel");
    sandbox.click(600.0, 100.0);
    assert!(sandbox.player.is_sweeping());
    let button = sandbox.hud.sweep.buttons.places().next().unwrap();
    sandbox.click(button.corner.x + 5.0, button.corner.y + 5.0);
    assert!(sandbox.player.sweep().is_none());
}
