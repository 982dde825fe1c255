//! What is where in a small window.

use glam::{UVec2, Vec2};

use super::sandbox;
use crate::draw::camera::Viewport;
use crate::format::presets;
use crate::sandbox::input::keys::Action;
use crate::sandbox::world::tools::Tool;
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
                sandbox.hud.toolbar.places().count() >= Tool::IN_TOOLBAR && sandbox.hud.palette.places().count() == 12
            );
            for button in sandbox.hud.toolbar.places().chain(sandbox.hud.palette.places()) {
                let is_clear = button.corner.x >= figures.corner.x + figures.size.x;
                assert!(is_clear && button.corner.x + button.size.x <= size.x as f32, "{tool:?} at {size}");
            }
        }
    }
}
