//! The tools for play, and bodies and heat as a part of the person's work.

use std::fs;

use glam::Vec2;
use tempfile::TempDir;

use super::matter::paused;
use super::sandbox;
use crate::commands::scene::Workload;
use crate::effect::matter::{MaterialId, Matter};
use crate::format::guard::Guard;
use crate::format::{Source, presets, recording};
use crate::sandbox::files::recorder::Recorder;
use crate::sandbox::input::keys::Action;
use crate::sandbox::model::Sandbox;
use crate::sandbox::world::document::Item;
use crate::sandbox::world::tools::{Paint, Tool, Toy};
use crate::sim::tests::worlds::start;
use crate::testing::eventually;
use crate::workers::{Config, Simulation};
use crate::world::{Motion, Wall};

const KILN: &str = "
# Mine.
[[material]]
name = 'wax'
like = 'stone'
above = { temperature = 60, becomes = 'goo' }

[[wall]]
points = [[-100, 100], [-100, -100], [100, -100], [100, 100]]

[[wall]]
points = [[-30, 60], [30, 60]] # The paddle.
motion = 'motor'

[[fill]]
material = 'wax'
points = [[-96, -96], [96, -96], [96, -60], [-96, -60]]

[[fill]]
material = 'lava'
points = [[-60, -50], [0, -50], [0, -20], [-60, -20]]
";

impl Sandbox {
    fn walls(&self) -> Vec<Wall> {
        self.world.document.walls().map(|(_, wall)| wall.clone()).collect()
    }

    /// Runs frames of a playing sandbox for at least so many steps, and until the hand's work is done.
    fn run_for(&mut self, steps: u64) {
        let end = self.player.shown.step + steps;
        eventually(|| {
            self.read_hud();
            self.player.shown.step >= end && self.is_settled()
        });
    }
}

#[test]
fn bodies_and_heat_are_undone_and_saved_exactly() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("kiln.toml");
    fs::write(&path, KILN).unwrap();
    let mut first = paused(Some(&path), None);
    first.play(20);
    let before = first.hash();
    first.act(Action::Toy(Toy::Box));
    first.drag(Tool::Body, [[50.0, 0.0]]);
    first.act(Action::Paint(Paint::Material(MaterialId(8))));
    first.drag(Tool::Brush, [[-70.0, 160.0]]);
    first.play(20);
    let after = first.hash();
    first.act(Action::Undo);
    first.act(Action::Undo);
    assert_eq!((first.hash(), first.player.bodies.len()), (before, 1));
    first.act(Action::Redo);
    first.settle();
    first.act(Action::Redo);
    assert_eq!((first.hash(), first.player.bodies.len()), (after, 2));

    first.act(Action::SaveWorld);
    first.settle();
    let text = fs::read_to_string(&path).unwrap();
    assert!(
        ["# Mine.", "# The paddle.", "position = ", "\"wax\"]"].iter().all(|part| text.contains(part)),
        "{text:.900}"
    );
    first.play(24);
    assert!(first.player.simulation.count_of("goo") > 0);
    let mut opened = paused(Some(&path), None);
    assert_eq!(opened.hash(), after);
    opened.play(24);
    assert_eq!(opened.hash(), first.hash());
    let world = crate::format::playable::load(&Source::File(path), None).unwrap().world().unwrap().clone();
    assert_eq!(start(world, Config::small().threads(3)).after(24).hash(), first.hash());
}

#[test]
fn opening_a_world_again_puts_its_bodies_back() {
    let mut sandbox = paused(None, None);
    let marbles = presets::WORLDS.iter().position(|world| world.name == "marbles").unwrap();
    sandbox.act(Action::OpenWorld(marbles));
    sandbox.settle();
    let start: Vec<_> = sandbox.player.bodies.iter().map(|body| body.pose).collect();
    sandbox.play(5);
    sandbox.act(Action::OpenWorld(marbles));
    sandbox.settle();
    assert!(start.len() > 40 && sandbox.player.bodies.iter().map(|body| body.pose).eq(start));
}

#[test]
fn move_carries_a_full_cup_and_turns_it_over_and_the_recording_follows() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("r.jsonl");
    let config = Config::small();
    let mut sandbox = sandbox(config.clone());
    sandbox.files.recorder =
        Some(Recorder::start(&path, &Guard::ONLY_NEW, &config, &mut sandbox.player.simulation).unwrap());
    sandbox.act(Action::Pause);
    for side in [[[-50.0, 50.0], [-50.0, -50.0]], [[-50.0, -50.0], [50.0, -50.0]], [[50.0, -50.0], [50.0, 50.0]]] {
        sandbox.drag(Tool::Wall, side);
    }
    sandbox.brush(Some(Matter::Water), [[-20.0, -20.0], [20.0, -20.0]]);
    let count = sandbox.player.shown.counts.matter;
    sandbox.act(Action::Pause);
    sandbox.run_for(20);
    sandbox.drag(Tool::Move, [[0.0, -50.0], [150.0, 50.0]]);
    sandbox.run_for(10);
    // The cup is open, and a drop may be in the air above it.
    let is_in_cup = |at: &glam::Vec3| (at.x - 150.0).abs() < 50.0 && at.y > 50.0;
    assert_eq!(sandbox.player.simulation.places().into_iter().filter(is_in_cup).count() as u64, count);
    assert_eq!((sandbox.walls()[0].points[0], sandbox.player.bodies.len()), (Vec2::new(100.0, 150.0), 0));

    sandbox.drag(Tool::Move, [[234.0, 100.0], [150.0, 190.0], [60.0, 101.0]]);
    sandbox.run_for(60);
    assert_eq!(sandbox.walls()[0].points[0], Vec2::new(200.0, 50.0));
    eventually(|| sandbox.player.simulation.places().into_iter().filter(is_in_cup).count() < 5);

    sandbox.world.document.discard();
    sandbox.close().unwrap();
    let recorded = recording::load(&path).unwrap();
    let mut replay = Simulation::new(Workload::of_recording("", &recorded).config(config.threads(3))).unwrap();
    assert_eq!(recorded.ending.unwrap().difference(replay.after(recorded.steps).frame().unwrap().hashes()), None);
}

#[test]
fn after_a_replay_the_tools_find_what_the_recording_left() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("r.jsonl");
    let config = Config::small();
    let mut sandbox = sandbox(config.clone());
    sandbox.files.recorder =
        Some(Recorder::start(&path, &Guard::ONLY_NEW, &config, &mut sandbox.player.simulation).unwrap());
    sandbox.act(Action::Pause);
    sandbox.act(Action::Select(presets::ALL.iter().position(|preset| preset.name == "fire").unwrap()));
    sandbox.drag(Tool::Spawn, [[-80.0, 0.0]]);
    sandbox.settle();
    sandbox.act(Action::Clear);
    sandbox.drag(Tool::Spawn, [[80.0, 0.0]]);
    sandbox.drag(Tool::Field, [[0.0, 60.0], [50.0, 60.0]]);
    sandbox.act(Action::Toy(Toy::Ball));
    sandbox.drag(Tool::Body, [[0.0, 150.0], [20.0, 150.0]]);
    sandbox.drag(Tool::Wall, [[-100.0, -50.0], [100.0, -50.0]]);
    sandbox.play(1);
    let left = sandbox.items();
    sandbox.world.document.discard();
    sandbox.close().unwrap();

    let recorded = recording::load(&path).unwrap();
    let replay = super::sandbox(Workload::of_recording("", &recorded).config(config));
    assert!(left.len() >= 4);
    assert_eq!(replay.items(), left);
}

#[test]
fn the_eraser_cuts_a_hole_in_a_wall_and_takes_a_body_whole() {
    let mut sandbox = paused(None, None);
    sandbox.act(Action::Tool(Tool::Wall));
    sandbox.act(Action::ToolSize(1));
    sandbox.drag(Tool::Wall, [[-100.0, 0.0], [100.0, 0.0]]);
    sandbox.act(Action::Motion(Motion::Free));
    sandbox.drag(Tool::Wall, [[0.0, 100.0], [80.0, 100.0], [80.0, 180.0], [4.0, 104.0]]);
    sandbox.settle();
    assert!(sandbox.player.bodies[0].shape.is_solid_polygon());
    sandbox.drag(Tool::Erase, [[0.0, 0.0]]);
    sandbox.drag(Tool::Erase, [[60.0, 120.0]]);
    sandbox.settle();
    let left: Vec<_> =
        sandbox.walls().iter().map(|wall| (wall.surface.thickness, wall.points[0].x, wall.points[1].x)).collect();
    assert_eq!((left, sandbox.player.bodies.len()), (vec![(12.0, -100.0, -22.0), (12.0, 22.0, 100.0)], 0));
}

#[test]
fn a_tap_pours_the_chosen_material_and_a_handle_sets_a_fields_strength() {
    let mut sandbox = paused(None, None);
    sandbox.act(Action::Tool(Tool::Tap));
    sandbox.act(Action::Paint(Paint::Material(Matter::Lava.into())));
    sandbox.drag(Tool::Tap, [[-100.0, 100.0], [0.0, 100.0]]);
    sandbox.play(20);
    assert!(sandbox.player.simulation.materials()["lava"].mean_position[0] > -80.0);

    sandbox.drag(Tool::Field, [[0.0, -100.0]]);
    sandbox.drag(Tool::Field, [[78.0, -100.0], [0.0, 30.0]]);
    let Some((_, Item::Field(field))) = sandbox.world.document.items().next_back() else { panic!() };
    assert_eq!((field.strength, field.direction, sandbox.items().len()), (2500.0, 90.0, 2));
}
