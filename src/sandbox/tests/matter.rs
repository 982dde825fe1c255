//! Matter as a part of the person's work.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use super::sandbox;
use crate::effect::matter::Matter;
use crate::format::{Source, presets};
use crate::sandbox::WindowOptions;
use crate::sandbox::input::keys::Action;
use crate::sandbox::model::{Sandbox, loading};
use crate::sandbox::world::tools::{Paint, Tool};
use crate::sim::tests::worlds::start;
use crate::testing::eventually;
use crate::workers::Config;

const CUP: [[f32; 2]; 4] = [[-100.0, 100.0], [-100.0, -100.0], [100.0, -100.0], [100.0, 100.0]];

pub(super) fn paused(file: Option<&Path>, state: Option<&Path>) -> Sandbox {
    let effects = file.map(|path| Source::File(path.into())).into_iter().collect();
    let options = WindowOptions { state_folder: state.map(Into::into), ..WindowOptions::new(effects, Config::small()) };
    let mut sandbox = Sandbox::new(&options).unwrap();
    sandbox.act(Action::Pause);
    sandbox.settle();
    sandbox
}

impl Sandbox {
    /// With no material, it removes.
    pub(super) fn brush(&mut self, material: Option<Matter>, path: [[f32; 2]; 2]) {
        self.act(Action::Paint(material.map_or(Paint::Eraser, |matter| Paint::Material(matter.into()))));
        self.drag(Tool::Brush, path);
        self.settle();
    }
}

#[test]
fn undo_and_redo_bring_back_the_matter_of_their_moments() {
    let mut sandbox = paused(None, None);
    sandbox.drag(Tool::Wall, CUP);
    let mut moments = vec![sandbox.hash()];
    sandbox.brush(Some(Matter::Sand), [[-50.0, 0.0], [50.0, 0.0]]);
    assert!(sandbox.player.shown.counts.matter > 300 && sandbox.player.shown.step == 0);
    sandbox.play(20);
    moments.push(sandbox.hash());
    sandbox.brush(None, [[0.0, -90.0], [0.0, 0.0]]);
    sandbox.play(5);
    moments.push(sandbox.hash());
    sandbox.drag(Tool::Erase, [[0.0, -110.0], [0.0, -90.0]]);
    sandbox.play(5);
    moments.push(sandbox.hash());
    sandbox.act(Action::Clear);
    moments.push(sandbox.hash());
    assert_eq!(sandbox.player.shown.counts.live, 0);

    for &moment in moments.iter().rev().skip(1) {
        sandbox.act(Action::Undo);
        assert_eq!(sandbox.hash(), moment);
    }
    assert_eq!(sandbox.items().len(), 1, "the cup outlasts what was put into it");
    for &moment in &moments[1..] {
        sandbox.act(Action::Redo);
        assert_eq!(sandbox.hash(), moment);
    }
}

#[test]
fn undoing_a_wall_brings_back_the_matter_that_it_had_parted() {
    let mut sandbox = paused(None, None);
    sandbox.drag(Tool::Wall, CUP);
    sandbox.brush(Some(Matter::Water), [[-50.0, 0.0], [50.0, 0.0]]);
    sandbox.play(5);
    let before = sandbox.hash();
    sandbox.drag(Tool::Wall, [[-30.0, -50.0], [30.0, -50.0]]);
    sandbox.play(20);
    sandbox.act(Action::Undo);
    assert_eq!(sandbox.hash(), before);
}

#[test]
fn a_world_that_is_cleared_or_left_comes_back_with_its_matter_and_no_more() {
    let mut sandbox = paused(None, None);
    sandbox.act(Action::OpenWorld(presets::WORLDS.iter().position(|world| world.name == "hourglass").unwrap()));
    sandbox.play(10);
    let before = sandbox.hash();
    let count = sandbox.player.shown.counts.matter;
    assert!(count > 2000 && !sandbox.world.document.is_unsaved());
    for action in [Action::Clear, Action::ClearWorld, Action::OpenWorld(0)] {
        sandbox.act(action);
        sandbox.play(2);
        sandbox.act(Action::Undo);
        assert_eq!(sandbox.hash(), before, "{action:?}");
    }
    sandbox.play(3);
    assert_eq!(sandbox.player.shown.counts.matter, count);
}

#[test]
fn a_saved_or_recovered_world_plays_on_as_the_window_does() {
    let (folder, state) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let path = folder.path().join("w.toml");
    let tables = "[[fill]]\nmaterial = 'water'\npoints = [[-90, -90], [90, -90], [0, -20]]\n\n[[place]]\neffect = 'sandglass'\nscale = 0.3\n";
    fs::write(&path, format!("# Mine.\n[[wall]]\npoints = {CUP:?}\n\n{tables}")).unwrap();
    let mut first = paused(Some(&path), Some(state.path()));
    first.play(12);
    first.brush(Some(Matter::Goo), [[-50.0, 150.0], [50.0, 150.0]]);
    first.play(8);
    first.act(Action::SaveWorld);
    let saved = first.hash();
    let text = fs::read_to_string(&path).unwrap();
    assert!(
        ["format = 2", "# Mine.", "laid = true", "played = ", "made_by = \"layer 5\""]
            .iter()
            .all(|part| text.contains(part))
    );
    assert!(!first.world.document.is_unsaved());
    first.play(25);
    let future = first.hash();

    let mut opened = paused(Some(&path), None);
    assert_eq!(opened.hash(), saved);
    opened.play(25);
    assert_eq!(opened.hash(), future);
    let world = crate::format::playable::load(&Source::File(path.clone()), None).unwrap().world().unwrap().clone();
    assert_eq!(start(world, Config::small().threads(3)).after(25).hash(), future);

    // The folder is copied as a kill would leave it, while the sandbox runs on.
    first.brush(None, [[0.0, -90.0], [0.0, 0.0]]);
    let unsaved = first.hash();
    eventually(|| {
        first.read_hud();
        first.files.flush_recovery();
        let left = TempDir::new().unwrap();
        let work = left.path().join("unsaved/work");
        fs::create_dir_all(&work).unwrap();
        for kept in state.path().join("unsaved").read_dir().into_iter().flatten() {
            fs::copy(kept.unwrap().path().join("work.json"), work.join("work.json")).unwrap();
        }
        let mut next = paused(None, Some(left.path()));
        loading::restore_world(&mut next) && next.hash() == unsaved
    });
}

#[test]
fn the_window_clears_matter_that_has_fallen_away_and_keeps_what_a_deep_wall_catches() {
    let left_after_a_fall = |has_ledge| {
        let mut sandbox = sandbox(Config::small());
        sandbox.act(Action::Pause);
        if has_ledge {
            sandbox.zoom(0.1);
            sandbox.drag(Tool::Wall, [[-900.0, -1500.0], [0.0, -2500.0], [900.0, -1500.0]]);
            sandbox.act(Action::ResetView);
        }
        sandbox.brush(Some(Matter::Water), [[0.0, 0.0], [9.0, 0.0]]);
        sandbox.play(1);
        sandbox.player.simulation.after(180).counts().live
    };
    assert!(left_after_a_fall(false) == 0 && left_after_a_fall(true) > 100);
}
