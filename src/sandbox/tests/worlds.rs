//! The tools, and the world's file.

use std::fs;

use glam::Vec2;
use tempfile::TempDir;

use super::sandbox;
use crate::format::Source;
use crate::sandbox::WindowOptions;
use crate::sandbox::input::gesture::DragKind;
use crate::sandbox::input::keys::Action;
use crate::sandbox::model::{Sandbox, loading};
use crate::sandbox::world::document::Item;
use crate::sandbox::world::tools::Tool;
use crate::testing::eventually;
use crate::workers::Config;
use crate::world::wall::{MAX_BODIES, Motion, Mounting};
use crate::world::{MAX_FIELDS, Surface, Wall};

impl Sandbox {
    pub(super) fn erase_whole(&mut self, path: impl IntoIterator<Item = [f32; 2]>) {
        self.hand.tools.chosen = Tool::Erase;
        self.act(Action::Variant(1));
        self.drag(Tool::Erase, path);
    }

    /// Drags through some points of the world.
    pub(super) fn drag(&mut self, tool: Tool, path: impl IntoIterator<Item = [f32; 2]>) {
        self.hand.tools.chosen = tool;
        for (index, point) in path.into_iter().enumerate() {
            self.point_at(self.view.camera.to_pixel(Vec2::from(point).extend(0.0), self.view.viewport).unwrap());
            if index == 0 {
                self.press(DragKind::Paint);
            }
        }
        self.release();
    }

    pub(super) fn items(&self) -> Vec<Item> {
        self.world.document.items().map(|(_, item)| item.clone()).collect()
    }

    pub(super) fn standing_segments(&mut self) -> usize {
        self.settle();
        self.player.simulation.frame().unwrap().walls().map_or(0, |grid| grid.segments.len())
    }
}

#[test]
fn tools_land_under_the_pointer_in_any_view_and_all_can_be_undone() {
    let mut sandbox = sandbox(Config::small());
    sandbox.zoom(1.7);
    sandbox.act(Action::Turn(Vec2::new(90.0, -60.0)));
    let mut history = vec![sandbox.items()];
    let shaky_arc = (0..=200).map(|n| (Vec2::from_angle(n as f32 * 0.01) * (100.0 + (n % 2) as f32 * 0.5)).to_array());
    sandbox.drag(Tool::Wall, shaky_arc);
    history.push(sandbox.items());
    let [Item::Wall(wall)] = &history[1][..] else { panic!("{history:?}") };
    assert!(
        (5..24).contains(&wall.points.len()) && wall.points.iter().all(|point| (point.length() - 100.0).abs() < 1.0),
        "{wall:?}"
    );
    assert_eq!(sandbox.standing_segments(), wall.points.len() - 1);

    sandbox.drag(Tool::Field, [[-50.0, -20.0], [-50.0, 40.0]]);
    history.push(sandbox.items());
    assert!(
        matches!(history[2][1], Item::Field(field) if (field.at.x, field.radius, field.direction) == (-50.0, 60.0, 90.0))
    );
    sandbox.drag(Tool::Move, [[100.0, 0.0], [110.0, -30.0], [120.0, -5.0]]);
    history.push(sandbox.items());
    assert!(matches!(&history[3][0], Item::Wall(wall) if wall.points[0] == Vec2::new(120.0, -5.0)));
    sandbox.erase_whole([[-90.0, -20.0], [0.0, -20.0], [170.0, 40.0]]);
    assert!(sandbox.items().is_empty() && sandbox.standing_segments() == 0);

    for items in history.iter().rev() {
        sandbox.act(Action::Undo);
        assert_eq!(&sandbox.items(), items);
    }
    (0..3).for_each(|_| sandbox.act(Action::Redo));
    sandbox.act(Action::ClearWorld);
    sandbox.act(Action::Undo);
    assert!(sandbox.items() == history[3] && sandbox.standing_segments() > 0);
}

#[test]
fn clear_takes_the_placed_effects_and_leaves_the_walls() {
    let mut sandbox = sandbox(Config::small());
    sandbox.hand.is_shift_held = true;
    sandbox.drag(Tool::Wall, [[0.0, 0.0], [50.0, 90.0], [100.0, 0.0]]);
    sandbox.act(Action::Select(2));
    sandbox.drag(Tool::Spawn, [[0.0, -100.0], [30.0, -100.0]]);
    assert!(matches!(sandbox.items()[1], Item::Place(place) if (place.at.x - 30.0).abs() < 0.01));
    eventually(|| sandbox.standing_segments() == 1 && sandbox.player.shown.counts.live > 0);
    sandbox.act(Action::Clear);
    assert_eq!((sandbox.standing_segments(), sandbox.player.shown.counts.live, sandbox.items().len()), (1, 0, 1));
    sandbox.act(Action::Undo);
    eventually(|| sandbox.standing_segments() == 1 && sandbox.player.shown.counts.live > 0);
}

#[test]
fn a_world_is_saved_with_its_comments_reloaded_and_recovered() {
    let (folder, state) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let (path, sample) = (folder.path().join("w.toml"), include_str!("../../../tests/data/world-1.toml"));
    fs::write(&path, sample).unwrap();
    let start = |effects| {
        Sandbox::new(&WindowOptions {
            state_folder: Some(state.path().into()),
            ..WindowOptions::new(effects, Config::small())
        })
        .unwrap()
    };
    let mut sandbox = start(vec![Source::File(path.clone())]);
    assert_eq!(sandbox.standing_segments(), 3);
    sandbox.drag(Tool::Move, [[-50.0, 60.0], [-40.0, 60.0]]);
    sandbox.act(Action::SaveWorld);
    assert_eq!(fs::read_to_string(&path).unwrap(), sample.replace("[-50, 60]", "[-40, 60]"));
    fs::write(&path, sample.replace("[200, -20]", "[200, -20], [300, 0]")).unwrap();
    eventually(|| sandbox.standing_segments() == 4);
    assert!(!sandbox.world.document.is_unsaved());

    sandbox.drag(Tool::Wall, [[0.0, 200.0], [90.0, 200.0]]);
    assert!(sandbox.world.document.is_unsaved());
    sandbox.close().unwrap();
    let mut next = sandbox;
    eventually(|| {
        next = start(Vec::new());
        loading::restore_world(&mut next)
    });
    assert_eq!(next.standing_segments(), 5);
    next.act(Action::SaveWorld);
    let saved = fs::read_to_string(&path).unwrap();
    assert!(saved.contains("# The drain.") && saved.contains("points = [[0, 200], [90, 200]]"), "{saved}");
    assert!(!next.world.document.is_unsaved() && next.world.document.own_path() == Some(&path));
    next.act(Action::Undo);
    next.act(Action::SaveWorld);
    assert_eq!(fs::read_to_string(&path).unwrap(), sample.replace("[200, -20]", "[200, -20], [300, 0]"));
    next.act(Action::Undo);
    assert_eq!(next.world.document.own_path(), None, "what came before is another world");
    assert!(next.close().is_ok() && state.path().join("unsaved").read_dir().unwrap().count() == 0);
}

#[test]
fn matter_pours_while_the_button_is_held_and_its_first_pour_brings_a_basin() {
    let mut sandbox = sandbox(Config::small());
    let names: Vec<_> =
        (0..sandbox.library.entries().len()).map(|index| sandbox.library.label(index).to_lowercase()).collect();
    assert_eq!([&names[0], &names[11], &names[12]], ["classic", "galaxy", "water"]);
    sandbox.act(Action::Pause);
    sandbox.act(Action::Select(12));
    let born_after = |sandbox: &mut Sandbox, steps| {
        for _ in 0..steps {
            sandbox.settle();
            sandbox.player.simulation.after(1);
        }
        sandbox.player.simulation.counts().born
    };
    sandbox.point_at(Vec2::new(1250.0, 500.0));
    sandbox.press(DragKind::Paint);
    let (early, held) = (born_after(&mut sandbox, 20), born_after(&mut sandbox, 20));
    sandbox.release();
    assert!(early > 200 && held > early + 200 && born_after(&mut sandbox, 100) == held);
    assert!(matches!(sandbox.items()[..], [Item::Wall(_)]));
    assert!(sandbox.player.simulation.places().iter().filter(|at| at.y > -270.0).count() as u64 > held * 9 / 10);

    sandbox.act(Action::Undo);
    sandbox.click(600.0, 200.0);
    let clicked = born_after(&mut sandbox, 20);
    assert!(clicked > held + 100 && born_after(&mut sandbox, 5) == clicked && sandbox.standing_segments() == 0);
    sandbox.act(Action::ClearWorld);
    sandbox.click(600.0, 200.0);
    assert!(sandbox.standing_segments() > 0);
}

#[test]
fn the_field_tool_stops_at_the_limit() {
    let mut sandbox = sandbox(Config::small());
    sandbox.drag(Tool::Field, [[-200.0, 0.0], [-200.0, 50.0]]);
    let field = sandbox.items().remove(0);
    for _ in 2..MAX_FIELDS {
        sandbox.world.document.add(field.clone());
    }
    for x in [0.0, 200.0] {
        sandbox.drag(Tool::Field, [[x, 0.0], [x, 50.0]]);
        assert_eq!(sandbox.items().len(), MAX_FIELDS);
    }
}

#[test]
fn a_document_knows_its_walls_bounds_and_what_they_leave_of_the_limits() {
    let mut sandbox = sandbox(Config::small());
    let document = &mut sandbox.world.document;
    let post = Wall::fixed([Vec2::new(100.0, -50.0)].into(), Surface { thickness: 20.0, ..Surface::default() });
    let ball = Wall { mounting: Mounting { motion: Motion::Free, ..Mounting::default() }, ..post };
    let ids: Vec<_> = (0..MAX_BODIES).map(|_| document.add(Item::Wall(ball.clone()))).collect();
    assert_eq!(document.bounds(), Some((Vec2::new(90.0, -60.0), Vec2::new(110.0, -40.0))));
    assert_eq!(document.lowest_height(), Some(-60.0));
    assert!(document.budget_without(&[]).add(&ball).is_err());
    assert_eq!(document.budget_without(&ids[..1]).add(&ball), Ok(()));
}

#[test]
fn the_palette_has_a_worlds_own_materials() {
    let world = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/world-2-heat.toml");
    super::matter::paused(Some(world.as_ref()), None).wait_for_hud("wax");
}
