mod clips;
mod dragging;
mod exports;
mod game_view;
mod input;
mod rows;

use std::fs;
use std::path::PathBuf;

use egui::{Event, Key, Modifiers};
use tempfile::TempDir;

use super::dialogs::Dialog;
use super::document::Document;
use super::panel::ToolbarButton;
use super::path_box::typed_path;
use super::{Departure, Editor, Playhead, Request, emitters};
use crate::document::SaveError;
use crate::effect::emitter::Shape;
use crate::effect::schema::Group;
use crate::effect::values::Span;
use crate::effect::{Effect, rules};
use crate::format::guard::Existing;
use crate::format::tests::random_effect;
use crate::format::unsaved::{Index, UnsavedWriter};
use crate::format::{Source, presets};

const TEXT: &str = "# mine\n[[emitter]]\nburst = 1 # few\n";

fn opened(text: &str) -> (TempDir, PathBuf, Document) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("a.toml");
    fs::write(&path, text).unwrap();
    let document = Document::new(Source::File(path.clone()), Effect::load(&path).unwrap());
    (folder, path, document)
}

fn set_burst(document: &mut Document, count: f32) {
    document.edit(|effect| effect.emitters[0].burst = Some(Span::fixed(count)));
}

fn press(modifiers: Modifiers, key: Key) -> Event {
    Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers }
}

fn scene_of(effect: &Effect) -> super::PreviewScene {
    let viewport = crate::draw::camera::Viewport { size: glam::UVec2::new(1280, 720), scale: 1.0 };
    super::PreviewScene { effect: effect.clone().into(), camera: Default::default(), viewport }
}

/// One frame of the panel.
fn show(editor: &mut Editor, context: &egui::Context, events: Vec<Event>) -> egui::FullOutput {
    let playhead = Playhead { step: 9999, paused: false, speed: 1.0, progress: Some(0.5) };
    let input = egui::RawInput { events, ..Default::default() };
    let mut output = editor.run(context, input, playhead, &scene_of(editor.document.effect()));
    output.textures_delta.clear();
    output
}

#[test]
fn merely_showing_an_effect_changes_nothing() {
    let context = egui::Context::default();
    for effect in presets::ALL.iter().map(presets::Preset::effect).chain((0..20).map(random_effect)) {
        let mut editor = Editor::new(Document::new(Source::Preset(&presets::BLANK), effect.clone()), None);
        for tab in [None, Some(Group::Emit), Some(Group::Move), Some(Group::Look), Some(Group::Trigger)] {
            for emitter in 0..effect.emitters.len() {
                editor.keys.tab = tab;
                editor.selection.emitter = emitter;
                assert!(show(&mut editor, &context, Vec::new()).shapes.len() > 20);
            }
        }
        assert_eq!((editor.take_requests(), editor.document.effect()), (Vec::new(), &effect));
    }
}

#[test]
fn text_typed_in_the_same_frame_as_the_save_key_is_saved() {
    let (_folder, path, document) = opened(TEXT);
    let (mut editor, context) = (Editor::new(document, None), egui::Context::default());
    editor.keys.tab = None;
    let mut text_boxes = (0..99).filter(|_| {
        show(&mut editor, &context, vec![press(Modifiers::NONE, Key::Tab)]);
        context.text_edit_focused()
    });
    assert!(text_boxes.nth(1).is_some(), "the first is the search");
    show(&mut editor, &context, Vec::new());
    show(&mut editor, &context, vec![Event::Text("typed".into()), press(Modifiers::COMMAND, Key::S)]);
    for _ in 0..3 {
        show(&mut editor, &context, Vec::new());
    }
    assert!(fs::read_to_string(&path).unwrap().contains("typed"));
}

#[test]
fn shortcuts_in_one_frame_all_count_in_their_order() {
    let (_folder, path, mut document) = opened(TEXT);
    for count in [2.0, 3.0, 4.0] {
        set_burst(&mut document, count);
        document.end_gesture();
    }
    let mut editor = Editor::new(document, None);
    let keys = [Key::Z, Key::Z, Key::S, Key::Y].map(|key| press(Modifiers::COMMAND, key));
    show(&mut editor, &egui::Context::default(), keys.into());
    assert_eq!(fs::read_to_string(path).unwrap(), TEXT.replace('1', "2"));
    assert_eq!(editor.document.effect().emitters[0].burst, Some(Span::fixed(3.0)));
}

#[test]
fn a_tap_on_the_ruler_that_fits_in_one_frame_seeks() {
    let (_folder, _, document) = opened("[[emitter]]\nrate = 9\nduration = 4\n");
    let (mut editor, context) = (Editor::new(document, None), egui::Context::default());
    show(&mut editor, &context, Vec::new());
    let mark = show(&mut editor, &context, Vec::new()).shapes.into_iter().find_map(|clipped| match clipped.shape {
        egui::Shape::Text(text) if text.galley.text() == "2.5" => Some(text.pos + egui::vec2(-4.0, 4.0)),
        _ => None,
    });
    let (pos, button, modifiers) = (mark.unwrap(), egui::PointerButton::Primary, Modifiers::NONE);
    show(&mut editor, &context, vec![Event::PointerMoved(pos)]);
    assert_eq!(editor.take_requests(), []);
    show(
        &mut editor,
        &context,
        [true, false].map(|pressed| Event::PointerButton { pos, button, pressed, modifiers }).into(),
    );
    assert_eq!(editor.take_requests(), [Request::Seek(150)]);
}

#[test]
fn a_gesture_is_one_step_of_undo_and_saving_keeps_the_history() {
    let (_folder, path, mut document) = opened(TEXT);
    (2..=9).for_each(|count| set_burst(&mut document, count as f32));
    document.save_to(&path, Existing::Keep).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), TEXT.replace('1', "9"));
    document.undo();
    assert!(document.is_dirty() && !document.can_undo());
    document.save_to(&path, Existing::Keep).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), TEXT);
    document.redo();
    assert_eq!(document.effect().emitters[0].burst, Some(Span::fixed(9.0)));
}

#[test]
fn a_file_changed_on_disk_is_replaced_in_neither_direction_unasked() {
    let (_folder, path, mut document) = opened(TEXT);
    set_burst(&mut document, 2.0);
    for theirs in ["broken = [", &TEXT.replace('1', "3")] {
        fs::write(&path, theirs).unwrap();
        assert!(matches!(document.save_to(&path, Existing::Keep), Err(SaveError::Changed(_))));
        assert_eq!(fs::read_to_string(&path).unwrap(), theirs);
    }
    document.reread_effect(Effect::load(&path).unwrap());
    assert!(document.conflict.is_some() && document.effect().emitters[0].burst == Some(Span::fixed(2.0)));
    document.discard();
    assert_eq!(document.effect().emitters[0].burst, Some(Span::fixed(3.0)));
    document.undo();
    document.save_to(&path, Existing::Keep).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), TEXT.replace('1', "2"));
}

#[test]
fn the_history_keeps_no_old_versions_of_an_image() {
    let (_folder, path, mut document) = opened(include_str!("../../../tests/data/spark.plist"));
    let first = std::sync::Arc::downgrade(&document.effect().images["embedded.png"]);
    let mut reloaded = Effect::load(path).unwrap();
    reloaded.emitters[0].muted = true;
    document.reread_effect(reloaded);
    assert!(document.can_undo() && first.upgrade().is_none());
}

#[test]
fn an_import_is_never_overwritten_and_edits_can_be_rescued() {
    let plist = include_str!("../../../tests/data/spark.plist");
    let (folder, path, mut document) = opened(plist);
    assert!(document.own_path().is_none() && document.rescue().is_none());
    set_burst(&mut document, 5.0);
    assert!(matches!(document.save_to(&path, Existing::Replace), Err(SaveError::OtherWork(..))));
    assert_eq!(fs::read_to_string(&path).unwrap(), plist);
    for name in ["a-unsaved-1.toml", "a-unsaved-2.toml"] {
        assert_eq!(document.rescue().unwrap().unwrap(), folder.path().join(name));
        let rescued = Effect::load(folder.path().join(name)).unwrap();
        assert_eq!((rescued.emitters[0].burst, rescued.images.len()), (Some(Span::fixed(5.0)), 1));
    }
}

#[test]
fn edits_to_emitters_keep_the_effect_valid() {
    let mut effect = Effect::preset("firework").unwrap();
    let before = effect.emitters[1].clone();
    let emitter = &mut effect.emitters[1];
    (emitter.name, emitter.shape, emitter.on_impact) = ("shell".into(), Shape::Ring, Some(Default::default()));
    emitters::follow_edit(&mut effect, 1, &before);
    assert_eq!(effect.emitters[0].on_path.as_ref().unwrap().emit.0, "shell 2");
    assert_eq!((rules::check(&effect), effect.emitters.len()), (Ok(()), 7));
    let copy = effect.emitters[2].clone();
    emitters::insert(&mut effect, 0, copy);
    while effect.emitters.len() > 1 {
        emitters::remove(&mut effect, 1);
        assert_eq!(rules::check(&effect), Ok(()));
    }
}

#[test]
fn undo_brings_back_a_removed_emitters_comments() {
    let text = format!("{TEXT}\n# second\n[[emitter]]\nrate = 3 # slow\n");
    let (_folder, path, mut document) = opened(&text);
    document.edit(|effect| emitters::remove(effect, 1));
    document.save_to(&path, Existing::Keep).unwrap();
    assert!(!fs::read_to_string(&path).unwrap().contains("second"));
    document.reread_effect(Effect::load(&path).unwrap());
    document.undo();
    document.save_to(&path, Existing::Keep).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), text);
}

#[test]
fn saving_a_read_only_file_offers_another_name() {
    let (_folder, path, mut document) = opened(TEXT);
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    set_burst(&mut document, 2.0);
    let mut editor = Editor::new(document, None);
    editor.press(ToolbarButton::Save);
    assert!(matches!(editor.dialogs.current, Some(Dialog::ReadOnly(_))) && editor.document.is_dirty());
    assert_eq!(fs::read_to_string(&path).unwrap(), TEXT);
}

#[test]
fn restored_edits_to_a_file_that_has_not_changed_are_saved_without_a_question() {
    let (folder, path, mut document) = opened(TEXT);
    set_burst(&mut document, 2.0);
    let mut later = Document::new(Source::File(path.clone()), Effect::load(&path).unwrap());
    document.unsaved().unwrap()(&mut UnsavedWriter::default(), folder.path()).unwrap();
    let index = Index::load(folder.path()).unwrap();
    assert_eq!(index.title(), path.file_name().unwrap());
    later.restore_effect(index.work(folder.path()).unwrap());
    assert!(later.conflict.is_none());
    later.save_to(&path, Existing::Keep).unwrap();
}

#[test]
fn restored_edits_do_not_replace_a_file_that_has_changed_since() {
    let (folder, path, mut document) = opened(TEXT);
    set_burst(&mut document, 2.0);
    fs::write(&path, TEXT.replace('1', "3")).unwrap();
    let mut later = Document::new(Source::File(path.clone()), Effect::load(&path).unwrap());
    document.unsaved().unwrap()(&mut UnsavedWriter::default(), folder.path()).unwrap();
    later.restore_effect(Index::load(folder.path()).unwrap().work(folder.path()).unwrap());
    assert!(later.conflict.is_some() && later.effect().emitters[0].burst == Some(Span::fixed(2.0)));
    assert!(matches!(later.save_to(&path, Existing::Keep), Err(SaveError::Changed(_))));
}

#[test]
fn quitting_during_an_export_asks_and_then_waits_for_it() {
    let Some(_gpu) = crate::testing::gpu() else { return };
    let (folder, _, document) = opened(TEXT);
    let mut editor = Editor::new(document, None);
    editor.press(ToolbarButton::Export);
    editor.exporter.start(&editor.document).unwrap();
    editor.depart(Departure::Quit);
    assert!(editor.is_asking() && editor.take_requests().is_empty());
    crate::testing::eventually(|| {
        editor.poll_export(true);
        editor.take_requests().contains(&Request::Leave(Departure::Quit))
    });
    assert!(folder.path().join("a.png").exists());
}

#[test]
fn a_pasted_path_loses_its_quotes() {
    assert_eq!(
        [" \"a b.toml\" ", "'a b.toml'", "a b.toml"].map(typed_path),
        [(); 3].map(|()| PathBuf::from("a b.toml"))
    );
}
