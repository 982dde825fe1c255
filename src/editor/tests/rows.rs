//! The timeline's rows, finding keys, and choosing an image.

use egui::{Event, Key, Modifiers, PointerButton, Pos2};

use super::{opened, press, show};
use crate::editor::{Editor, fields, keys};
use crate::effect::emitter::Emitter;
use crate::effect::parts::Blend;
use crate::effect::schema::Record;
use crate::effect::values::Span;

struct Desk(Editor, egui::Context);

impl Desk {
    /// The last place at which a text is shown.
    fn find(&mut self, wanted: &str) -> Pos2 {
        show(&mut self.0, &self.1, Vec::new());
        let shapes = show(&mut self.0, &self.1, Vec::new()).shapes.into_iter().rev();
        let mut texts =
            shapes.filter_map(|clipped| if let egui::Shape::Text(text) = clipped.shape { Some(text) } else { None });
        texts.find(|text| text.galley.text() == wanted).unwrap().pos + egui::vec2(4.0, 6.0)
    }

    /// Each event has a frame.
    fn play(&mut self, events: impl IntoIterator<Item = Event>) {
        for event in events {
            show(&mut self.0, &self.1, vec![event]);
        }
    }

    fn drag(&mut self, from: Pos2, to: Pos2) {
        let button = |pos, pressed| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        let halfway = Event::PointerMoved(from.lerp(to, 0.5));
        self.play([Event::PointerMoved(from), button(from, true), halfway, Event::PointerMoved(to), button(to, false)]);
    }

    fn names(&self) -> String {
        self.0.document.effect().emitters.iter().map(|emitter| &emitter.name[..]).collect::<Vec<_>>().join(",")
    }
}

#[test]
fn rows_are_dragged_into_order_duplicated_together_and_renamed() {
    let text: String = ["one", "two", "six"].map(|name| format!("[[emitter]]\nname = '{name}'\nburst = 1\n")).concat();
    let (_folder, _, document) = opened(&text);
    let mut desk = Desk(Editor::new(document, None), egui::Context::default());
    let [from, to] = [desk.find("six"), desk.find("one") - egui::vec2(0.0, 5.0)];
    desk.drag(from, to);
    assert_eq!((desk.names(), desk.0.selection.all()), ("six,one,two".into(), vec![0]));

    desk.0.selection.toggle(1);
    let button = desk.find("Duplicate");
    desk.drag(button, button);
    assert_eq!((desk.names(), desk.0.selection.all()), ("six,one,six 2,one 2,two".into(), vec![2, 3]));

    let row = desk.find("two");
    desk.play(std::iter::repeat_n(Event::PointerMoved(row), 90));
    desk.drag(row, row);
    desk.drag(row, row);
    desk.find("two");
    desk.play([Event::Text("!".into()), press(Modifiers::NONE, Key::Enter), Event::PointerGone]);
    assert_eq!(desk.names(), "six,one,six 2,one 2,two!");
}

#[test]
fn find_knows_other_tools_words() {
    let emitter = Emitter::default();
    for (word, name) in
        [("Rotation", "angle"), ("alpha", "opacity"), ("lifetime", "life"), ("texture", "sprite"), ("scale", "size")]
    {
        let found: Vec<_> =
            emitter.keys().iter().filter(|key| fields::matches(key, &emitter, word)).map(|key| key.name).collect();
        assert!(found.contains(&name) && !found.contains(&"burst"), "{word}: {found:?}");
    }
}

#[test]
fn a_chosen_image_comes_in_at_its_own_size_and_covering() {
    let (_folder, _, mut document) = opened(super::TEXT);
    keys::use_image(
        &mut document,
        0,
        "sprite",
        concat!(env!("CARGO_MANIFEST_DIR"), "/assets/effects/crest.png").as_ref(),
    )
    .unwrap();
    let emitter = &document.effect().emitters[0];
    assert_eq!((emitter.size, emitter.blend), (Span::fixed(160.0), Blend::Alpha));
}
