//! Copying, moving and soloing emitters.

use egui::Event;

use super::{opened, show};
use crate::editor::emitter_bar::EmitterBar;
use crate::editor::{Editor, Request, emitters};
use crate::effect::{Effect, rules};
use crate::format::native::read_unfinished;
use crate::format::tests::mangle;
use crate::workers::{Batch, Config, Simulation};

const ROCKET: &str = "format = 1\n\n# goes up\n[[emitter]]\nname = 'shell'\nburst = 1 # one\nlife = 0.1\non_death = { emit = 'spark' }\n\n\
                      # unrelated\n[[emitter]]\nname = 'smoke'\nburst = 2\n\n# bursts\n[[emitter]]\nname = 'spark'\nburst = 7\n";

fn names(effect: &Effect) -> Vec<&str> {
    effect.emitters.iter().map(|emitter| &emitter.name[..]).collect()
}

#[test]
fn a_pasted_emitter_brings_its_comments_and_starts_its_own_children() {
    let text = EmitterBar::default().copy(&opened(ROCKET).2, 0);
    let mut editor = Editor::new(opened("# mine\n[[emitter]]\nname = 'spark'\nburst = 3\n").2, None);
    editor.emitter_bar.paste_text(&text, &mut editor.document, &mut Default::default()).unwrap();
    let (effect, saved) = (editor.document.effect(), editor.document.text());
    assert_eq!((names(effect), rules::check(effect)), (vec!["spark", "shell", "spark 2"], Ok(())));
    assert_eq!(effect.emitters[1].on_death.as_ref().unwrap().emit.0, "spark 2");
    let comments: Vec<_> = saved.lines().filter_map(|line| line.split_once("# ")).map(|parts| parts.1).collect();
    assert_eq!(comments, ["mine", "goes up", "one", "bursts"], "{saved}");
    editor.document.undo();
    assert_eq!(names(editor.document.effect()), ["spark"]);
}

#[test]
fn text_that_is_no_emitter_changes_nothing_and_says_so() {
    let mut editor = Editor::new(opened(ROCKET).2, None);
    show(&mut editor, &egui::Context::default(), vec![Event::Paste("[[emitter]]\nbrust = 1".into())]);
    assert!(matches!(&editor.take_requests()[..], [Request::Tell(news)] if news.contains("burst")));
    assert!(!editor.document.is_dirty());
}

#[test]
fn comments_move_with_their_emitters_and_a_move_never_changes_what_starts() {
    let mut document = opened(ROCKET).2;
    document.rearrange(|effect| effect.emitters.swap(1, 2));
    let text = document.text();
    assert!(
        text.contains("# bursts\n[[emitter]]\nname = 'spark'") && text.find("bursts") < text.find("unrelated"),
        "{text}"
    );
    assert_eq!(
        [0, 1, 2].map(|upper| emitters::order_after_move(document.effect(), &[upper], upper + 2).is_some()),
        [false, true, false]
    );
}

#[test]
fn a_soloed_child_is_still_started_and_is_all_that_shows() {
    let soloed = emitters::solo(opened(ROCKET).2.effect(), 2);
    let mut simulation = Simulation::playing(&soloed, Config::small());
    let frame = simulation.after(15).frame().unwrap();
    assert_eq!(
        (frame.live(), frame.batches().flat_map(Batch::particles).filter(|particle| particle.size() > 0.0).count()),
        (9, 7)
    );
}

#[test]
fn mangled_text_is_refused_or_pasted_so_that_the_effect_can_be_saved() {
    let (mut editor, rng) = (Editor::new(opened(ROCKET).2, None), &mut fastrand::Rng::with_seed(2));
    let pasted = (0..crate::testing::soak(400)).filter(|_| {
        let mangled = mangle(ROCKET.as_bytes(), rng);
        let outcome = editor.emitter_bar.paste_text(
            &String::from_utf8_lossy(&mangled),
            &mut editor.document,
            &mut Default::default(),
        );
        let read = read_unfinished(&editor.document.text(), &mut |_| unreachable!()).unwrap();
        assert_eq!(read.emitters, editor.document.effect().emitters);
        editor.document.undo();
        outcome.is_ok()
    });
    assert!(pasted.count() > 20);
}
