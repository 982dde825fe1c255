//! The view of an effect as in a game.

use super::{TEXT, opened, scene_of, show};
use crate::editor::document::Document;
use crate::editor::game_view::CAPACITY;
use crate::editor::panel::ToolbarButton;
use crate::editor::{Editor, Playhead};
use crate::effect::Effect;
use crate::effect::aim::{Aim, DEFAULT_TARGET};
use crate::format::{Source, presets};
use crate::runtime::{DrawList, Play, Runtime, View};

#[test]
fn it_shows_exactly_the_runtimes_vertices_at_the_playhead() {
    let effect = Effect::preset("missile").unwrap();
    let mut editor = Editor::new(Document::new(Source::named("missile".as_ref()), effect.clone()), None);
    editor.timeline.is_as_in_a_game = true;
    let context = egui::Context::default();
    let scene = scene_of(&effect);
    for step in [40, 55, 20] {
        let playhead = Playhead { step, paused: true, speed: 1.0, progress: None };
        let mut output = editor.run(&context, Default::default(), playhead, &scene);
        output.textures_delta.clear();
        let Some(egui::Shape::Mesh(mesh)) =
            output.shapes.iter().map(|shape| &shape.shape).rfind(|shape| matches!(shape, egui::Shape::Mesh(_)))
        else {
            panic!("it has no mesh");
        };

        let mut runtime = Runtime::new(10_000).unwrap();
        let id = runtime.add(&effect).unwrap();
        runtime.play(id, Play::at([0.0; 3]).seed(0)).unwrap();
        runtime.update(step as f64 / 60.0);
        let mut list = DrawList::default();
        runtime.draw(&View::default().screen([1280.0, 720.0]).perspective(1400.0), &mut list);
        let shown = mesh.vertices.iter().map(|vertex| (vertex.pos.into(), vertex.uv.into(), vertex.color.to_array()));
        assert!(list.vertices().len() > 100);
        assert!(shown.eq(list.vertices().iter().map(|vertex| (vertex.position, vertex.uv, vertex.color))), "{step}");
    }
}

#[test]
fn it_and_the_export_form_close_each_other() {
    let (_folder, _, document) = opened(TEXT);
    let mut editor = Editor::new(document, None);
    let context = egui::Context::default();
    editor.press(ToolbarButton::Export);
    editor.timeline.is_as_in_a_game = true;
    show(&mut editor, &context, Vec::new());
    assert!(editor.game_view.is_some() && editor.exporter.form.is_none());

    editor.press(ToolbarButton::Export);
    show(&mut editor, &context, Vec::new());
    assert!(editor.game_view.is_none() && editor.exporter.form.is_some());
}

#[test]
fn it_has_room_for_every_preset() {
    for preset in presets::ALL {
        let effect = preset.effect();
        let [live, with_more_room] = [CAPACITY, 2 * CAPACITY].map(|capacity| {
            let mut runtime = Runtime::new(capacity).unwrap();
            let id = runtime.add(&effect).unwrap();
            runtime.play(id, Play::at([0.0; 3]).seed(0).aim(Aim::default().target(DEFAULT_TARGET.into()))).unwrap();
            runtime.update(0.5);
            runtime.live()
        });
        assert_eq!(live, with_more_room, "{}", preset.name);
    }
}
