//! The Aim tool, a placed effect's handles, and the picker.

use glam::{Vec2, Vec3};

use super::sandbox;
use crate::effect::aim::Aim;
use crate::format::{Source, presets};
use crate::sandbox::input::gesture::DragKind;
use crate::sandbox::input::keys::Action;
use crate::sandbox::model::Sandbox;
use crate::sandbox::world::document::Item;
use crate::sandbox::world::tools::Tool;
use crate::testing::effect;
use crate::workers::Config;

fn holding(keys: &str, tool: Tool) -> Sandbox {
    let mut sandbox = sandbox(Config::small());
    let index = sandbox
        .library
        .put(Source::File("a.toml".into()), effect(keys).into(), &mut sandbox.player.simulation)
        .unwrap();
    [Action::Pause, Action::Tool(tool), Action::Select(index)].into_iter().for_each(|action| sandbox.act(action));
    sandbox
}

/// Between two points of the world.
fn drag(sandbox: &mut Sandbox, from: [f32; 2], to: [f32; 2]) {
    let pixel = |[x, y]: [f32; 2]| Vec2::new(640.0 + x, 360.0 - y);
    sandbox.point_at(pixel(from));
    sandbox.press(DragKind::Paint);
    sandbox.point_at(pixel(to));
    sandbox.release();
}

#[test]
fn the_aim_tool_starts_an_effect_at_the_press_towards_the_release() {
    let mut sandbox = holding("burst = 1\noffset = [10, 0]\nbeam = { segments = 1 }", Tool::Aim);
    drag(&mut sandbox, [-100.0, 0.0], [-100.0, 80.0]);
    // A plain click has a target too.
    drag(&mut sandbox, [0.0, -50.0], [1.0, -50.0]);
    let frame = sandbox.player.simulation.after(1).frame().unwrap();
    let ends: Vec<_> = frame
        .batches()
        .flat_map(|batch| batch.segments())
        .flat_map(|segment| segment.ends())
        .map(|end| Vec3::from(end).round().truncate().to_array())
        .collect();
    assert_eq!(ends, [[-100.0, 10.0], [-100.0, 80.0], [10.0, -50.0], [300.0, -50.0]]);
}

#[test]
fn a_placed_effects_angle_and_target_are_dragged_and_undone() {
    let mut sandbox = holding("rate = 9\nseek = {}", Tool::Aim);
    let aim = |sandbox: &Sandbox| match sandbox.world.document.items().collect::<Vec<_>>()[..] {
        [(_, Item::Place(placement))] => placement.aim,
        _ => panic!("there should be one placed effect"),
    };
    drag(&mut sandbox, [0.0, 0.0], [200.0, 0.0]);
    drag(&mut sandbox, [200.0, 0.0], [150.0, -90.0]);
    sandbox.act(Action::Tool(Tool::Move));
    drag(&mut sandbox, [46.0, 0.0], [-70.0, 70.0]);
    assert_eq!(aim(&sandbox), Aim::default().angle(135.0).target([150.0, -90.0, 0.0]));
    [Action::Undo; 2].into_iter().for_each(|undo| sandbox.act(undo));
    assert_eq!(aim(&sandbox), Aim::default().target([200.0, 0.0, 0.0]));
}

#[test]
fn the_picker_has_a_picture_of_everything_and_a_click_chooses_it() {
    let (grid, sheet) = (presets::THUMBNAIL_GRID, presets::thumbnails());
    assert!(
        presets::listed().count() <= grid.element_product() as usize
            && sheet.width * grid.y * 3 == sheet.height * grid.x * 4
    );
    let mut sandbox = sandbox(Config::small());
    for name in ["lightning", "water", "forge"] {
        sandbox.act(Action::Picker);
        let said = sandbox.read_hud();
        assert!(presets::listed().all(|preset| said.contains(preset.name)));
        let mut points = (0..1280 * 72).map(|at| Vec2::new((at % 1280) as f32, (at / 1280 * 10) as f32));
        let point =
            points.find(|&point| sandbox.hud.picker.at(point).is_some_and(|preset| preset.name == name)).unwrap();
        sandbox.click(point.x + 9.0, point.y + 9.0);
        let is_open = sandbox.world.document.walls().count() > 0;
        assert!(
            !sandbox.hud.picker.is_open
                && if name == "forge" { is_open } else { sandbox.library.current().source.to_string() == name }
        );
    }
}

#[test]
fn what_is_launched_goes_where_the_drag_points() {
    for name in ["water", "fountain", "muzzle", "goo"] {
        for way in [Vec2::Y, Vec2::NEG_X] {
            let mut sandbox = sandbox(Config::small());
            sandbox.act(Action::Select(sandbox.library.find(&Source::named(name.as_ref())).unwrap()));
            sandbox.act(Action::Pause);
            sandbox.drag(Tool::Aim, [[0.0; 2], (way * 100.0).into()]);
            sandbox.settle();
            let velocities = sandbox.player.simulation.after(2).each(|particle| Vec2::from_slice(&particle.velocity()));
            let mean = velocities.iter().sum::<Vec2>().normalize();
            assert!(mean.dot(way) > 0.9, "{name} went {mean}, not {way}");
        }
    }
}
