//! What is where in a small window.

use glam::{UVec2, Vec2};
use winit::keyboard::{Key, KeyCode, ModifiersState, NamedKey};

use super::sandbox;
use crate::draw::camera::Viewport;
use crate::format::presets;
use crate::sandbox::input::gesture::DragKind;
use crate::sandbox::input::keys::Action;
use crate::sandbox::model::{Sandbox, actions};
use crate::sandbox::world::tools::{Tool, Toy};
use crate::workers::Config;

const SIZES: [[u32; 2]; 4] = [[1280, 720], [1240, 600], [800, 600], [640, 480]];

#[test]
fn every_world_fits_between_the_tools_and_the_strip_and_r_brings_that_back() {
    let mut sandbox = sandbox(Config::small());
    for size in SIZES.map(UVec2::from) {
        sandbox.view.resize(Viewport { size, scale: 1.0 });
        for (index, world) in presets::WORLDS.iter().enumerate() {
            sandbox.act(Action::OpenWorld(index));
            let fitted = sandbox.view.camera;
            sandbox.zoom(3.0);
            sandbox.act(Action::ResetView);
            assert_eq!(sandbox.view.camera, fitted);
            sandbox.read_hud();
            let (least, greatest) = sandbox.world.document.bounds().unwrap();
            let [low, high] =
                [least, greatest].map(|at| fitted.to_pixel(at.extend(0.0), sandbox.view.viewport).unwrap());
            assert!(low.x >= 0.0 && high.x <= size.x as f32 && high.y >= 0.0, "{} at {size}", world.name);
            for x in (low.x as u32..high.x as u32).step_by(10) {
                for y in [low.y, high.y] {
                    assert_eq!(sandbox.hud.action_at(Vec2::new(x as f32, y)), None, "{} at {size}", world.name);
                }
            }
        }
    }
}

#[test]
fn the_figures_cover_no_button() {
    let mut sandbox = sandbox(Config::small());
    for size in SIZES.map(UVec2::from) {
        sandbox.view.resize(Viewport { size, scale: 1.0 });
        for (tool, ..) in Tool::ALL {
            sandbox.act(Action::Tool(tool));
            sandbox.read_hud();
            let figures = sandbox.hud.panel.rect;
            assert!(
                sandbox.hud.toolbar.places().count() >= Tool::IN_TOOLBAR
                    && sandbox.hud.palette.buttons.places().count() == 12
            );
            for button in sandbox.hud.toolbar.places().chain(sandbox.hud.palette.buttons.places()) {
                let is_clear = button.corner.x >= figures.corner.x + figures.size.x;
                assert!(is_clear && button.corner.x + button.size.x <= size.x as f32, "{tool:?} at {size}");
            }
        }
    }
}

/// Every action that some click in the window would give.
fn clickable(sandbox: &mut Sandbox, in_menu: bool) -> Vec<Action> {
    sandbox.hud.menu.is_open = in_menu;
    sandbox.read_hud();
    let size = sandbox.view.viewport.size;
    let mut found = Vec::new();
    for point in (0..size.x).step_by(8).flat_map(|x| (0..size.y).step_by(8).map(move |y| UVec2::new(x, y).as_vec2())) {
        if in_menu || sandbox.hud.action_at(point).is_some() {
            sandbox.hud.menu.is_open = in_menu;
            sandbox.point_at(point);
            found.extend(actions::press(DragKind::Paint, sandbox));
            assert!(!sandbox.hud.menu.is_open);
        }
    }
    found
}

#[test]
fn the_mouse_reaches_all_that_a_key_does() {
    let letters = ('!'..='~').map(|letter| Key::Character(letter.to_string().into()));
    let keys: Vec<_> = letters.chain([Key::Named(NamedKey::Space)]).collect();
    let [shift, control] = [ModifiersState::SHIFT, ModifiersState::CONTROL];
    let mut sandbox = sandbox(Config::small());
    for size in SIZES.map(UVec2::from) {
        sandbox.view.resize(Viewport { size, scale: 1.0 });
        sandbox.act(Action::Tool(Tool::Wall));
        let mut reached = clickable(&mut sandbox, false);
        reached.extend(clickable(&mut sandbox, true));
        for modifiers in [ModifiersState::empty(), shift, control, control | shift] {
            for action in keys.iter().filter_map(|key| Action::of_key(key, KeyCode::F1.into(), modifiers)) {
                let is_reached = match action {
                    Action::Select(_) => reached.contains(&Action::Picker),
                    Action::Tool(Tool::Body) => reached.contains(&Action::Toy(Toy::Ball)),
                    _ => reached.contains(&action),
                };
                assert!(is_reached, "{action:?} at {size}");
            }
        }
    }
}

#[test]
fn the_first_screen_offers_the_three_things_and_a_question_its_answers() {
    let mut sandbox = sandbox(Config::small());
    let offered = |sandbox: &mut Sandbox| {
        sandbox.read_hud();
        let middles = sandbox.hud.prompt.buttons.places().map(|place| place.corner + place.size / 2.0);
        middles.map(|middle| sandbox.hud.action_at(middle).unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(offered(&mut sandbox), [Action::Picker, Action::Sweep, Action::Editor]);
    sandbox.click(600.0, 300.0);
    assert_eq!(offered(&mut sandbox), []);
    sandbox.hud.asks_about_quitting = true;
    assert_eq!(offered(&mut sandbox), [Action::SaveWorld, Action::Back, Action::Discard]);
}
