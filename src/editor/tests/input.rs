//! The pointer, what the panel remembers, and letters.

use egui::{Event, FullOutput, Modifiers, PointerButton, Pos2, Shape};

use super::{opened, show};
use crate::editor::document::Document;
use crate::editor::{Editor, fonts};
use crate::effect::Effect;
use crate::effect::sprite::Image;
use crate::format::guard::Existing;
use crate::format::png_writer::encode_png;
use crate::format::{Source, presets};
use crate::platform::fonts::SystemFonts;

fn button(pos: Pos2, pressed: bool) -> Event {
    Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE }
}

/// The middle of each text that is exactly this.
fn places_of(text: &str, output: &FullOutput) -> Vec<Pos2> {
    let place = |shape: &Shape| match shape {
        Shape::Text(shown) if shown.galley.text() == text => Some(shown.visual_bounding_rect().center()),
        _ => None,
    };
    output.shapes.iter().filter_map(|clipped| place(&clipped.shape)).collect()
}

fn settled(editor: &mut Editor, context: &egui::Context) -> FullOutput {
    (0..4).map(|_| show(editor, context, Vec::new())).reduce(|_, later| later).unwrap()
}

#[test]
fn a_drag_ends_the_same_however_its_events_fall_into_frames() {
    let after_drag = |events_per_frame: usize| {
        let context = egui::Context::default();
        let (_folder, _, document) = opened("[[emitter]]\nrate = 37");
        let mut editor = Editor::new(document, None);
        let from = places_of("37", &settled(&mut editor, &context))[0];
        let to = from + egui::vec2(40.0, 0.0);
        show(&mut editor, &context, vec![Event::PointerMoved(from)]);
        for events in [button(from, true), Event::PointerMoved(to), button(to, false)].chunks(events_per_frame) {
            show(&mut editor, &context, events.into());
        }
        settled(&mut editor, &context);
        editor.document.effect().emitters[0].rate.unwrap().min
    };
    assert!(after_drag(1) > 37.0);
    assert_eq!([2, 3].map(after_drag), [after_drag(1); 2]);
}

#[test]
fn what_the_panel_remembers_goes_with_the_document() {
    let context = egui::Context::default();
    let blank = || Document::new(Source::Preset(&presets::BLANK), presets::BLANK.effect());
    let mut editor = Editor::new(blank(), None);
    let ranges = |editor: &mut Editor| places_of("to", &settled(editor, &context)).len();
    let before = ranges(&mut editor);
    for toggle in places_of("±", &settled(&mut editor, &context)) {
        show(&mut editor, &context, vec![Event::PointerMoved(toggle)]);
        show(&mut editor, &context, vec![button(toggle, true), button(toggle, false)]);
        if ranges(&mut editor) > before {
            break;
        }
    }
    assert!(ranges(&mut editor) > before);
    editor.open(blank());
    assert_eq!(ranges(&mut editor), before);
}

#[test]
fn a_name_gets_its_letters_from_the_systems_fonts() {
    let context = egui::Context::default();
    let (_folder, _, document) = opened("[[emitter]]\nrate = 1");
    let mut editor = Editor::new(document, None);
    settled(&mut editor, &context);
    let mut system = SystemFonts::default();
    let only_the_system_has =
        |letter: &char| !fonts::has_letter(&context, *letter) && system.find(*letter, |_, _| Some(())).is_some();
    let letter = "火אբა".chars().find(only_the_system_has);
    let Some(letter) = crate::testing::or_skip(letter, "a system font") else { return };
    editor.document.edit(|effect| effect.emitters[0].name = letter.into());
    settled(&mut editor, &context);
    assert!(fonts::has_letter(&context, letter));
}

#[test]
fn a_new_effect_keeps_the_path_of_an_image_in_its_folder() {
    let (folder, ..) = opened("[[emitter]]\nrate = 1");
    let image = folder.path().join("art/pow.png");
    std::fs::create_dir(folder.path().join("art")).unwrap();
    std::fs::write(&image, encode_png(&Image::new(1, 1, vec![[9; 4]])).unwrap()).unwrap();
    let mut document = Document::new(Source::Preset(&presets::BLANK), presets::BLANK.effect());
    crate::editor::keys::use_image(&mut document, 0, "sprite", &image).unwrap();
    let path = folder.path().join("new.toml");
    document.save_to(&path, Existing::Keep).unwrap();
    assert_eq!(Effect::load(path).unwrap().emitters[0].sprite.0, "art/pow.png");
    assert_eq!(folder.path().read_dir().unwrap().count(), 3);
}
