//! Saving keeps what the author wrote.

use std::fs;
use std::io::Write;

use tempfile::TempDir;

use super::random_effect;
use crate::effect::Effect;
use crate::effect::emitter::Emitter;
use crate::effect::sprite::Image;
use crate::effect::values::Span;
use crate::format::draft::Draft;
use crate::format::guard::{Guard, WriteError};
use crate::format::native::update::update_in_place;
use crate::format::png_writer::encode_png;
use crate::format::save::save;
use crate::format::{native, presets};

const SECTIONS: &str = "# top\nname = 'x'\n\n# first\n[[emitter]]\nname = 'a' # its name\nburst = 1\n\n[emitter.floor] # ground\ny = -5 # low\n\n\
                        [[emitter.attractors]]\nstrength = 3\n\n# second\n[[emitter]]\nname = 'b'\nburst = 2.0\n\n[look]\nbloom = 1\n";

fn edited(text: &str, edit: impl FnOnce(&mut Effect)) -> String {
    let read = |text: &str| native::read(text, &mut |_| Ok(Image::new(1, 1, vec![[9; 4]]).into()));
    let mut effect = read(text).unwrap();
    edit(&mut effect);
    let updated = update_in_place(text, &effect, None).unwrap();
    let read = read(&updated).unwrap_or_else(|error| panic!("{error:?}\n{updated}"));
    assert_eq!((read.about, read.emitters), (effect.about, effect.emitters), "{updated}");
    updated
}

fn changed_lines<'a>(before: &str, after: &'a str) -> Vec<&'a str> {
    assert_eq!(before.split('\n').count(), after.split('\n').count(), "{after}");
    before.split('\n').zip(after.split('\n')).filter(|(old, new)| old != new).map(|(_, new)| new).collect()
}

#[test]
fn every_preset_survives_byte_for_byte_and_one_edit_changes_one_line() {
    let folder = TempDir::new().unwrap();
    for preset in presets::ALL {
        let path = folder.path().join(preset.name);
        save(&preset.effect(), None, &path, &Guard::ONLY_NEW).unwrap();
        // An image is copied beside it, under a name of its own.
        let mut expected = preset.text.to_owned();
        for (name, suffix) in preset.effect().images.keys().zip(["", "-2", "-3"]) {
            expected = expected.replace(name, &format!("{}-texture{suffix}.png", preset.name));
        }
        assert_eq!(fs::read_to_string(&path).unwrap(), expected);
        let loaded = Effect::load(&path).unwrap().images;
        assert!(preset.effect().images.values().all(|image| loaded.values().any(|copy| copy == image)));
        for text in [preset.text.to_owned(), format!("\u{feff}{}", preset.text.replace('\n', "\r\n"))] {
            let updated = edited(&text, |effect| match &mut effect.emitters[..] {
                [_, second, ..] if second.life.is_some() => second.life = Some(Span::new(0.3, 7.5)),
                [only] if only.matter.is_none() => only.life = Some(Span::new(0.3, 7.5)),
                all => all[0].speed = Span::new(0.3, 7.5),
            });
            assert_eq!(
                changed_lines(&text, &updated).iter().map(|line| line.trim_end()).collect::<Vec<_>>(),
                [if preset.effect().has_matter() { "speed = [0.3, 7.5]" } else { "life = [0.3, 7.5]" }]
            );
        }
    }
}

#[test]
fn edits_keep_comments_in_place_and_move_them_with_their_emitter() {
    assert_eq!(
        changed_lines(SECTIONS, &edited(SECTIONS, |e| e.emitters[0].floor.as_mut().unwrap().y = 2.5)),
        ["y = 2.5 # low"]
    );
    assert_eq!(
        changed_lines(SECTIONS, &edited(SECTIONS, |e| e.emitters[0].name = "c".into())),
        ["name = \"c\" # its name"]
    );
    assert_eq!(
        changed_lines(SECTIONS, &edited(SECTIONS, |e| e.emitters[0].attractors[0].strength = 4.0)),
        ["strength = 4"]
    );
    let swapped = edited(SECTIONS, |effect| effect.emitters.swap(0, 1));
    assert!(
        swapped.find("# second\n[[emitter]]\nname = 'b'").unwrap()
            < swapped.find("# first\n[[emitter]]\nname = 'a' # its").unwrap()
    );
    let grown =
        edited(SECTIONS, |effect| effect.emitters.push(Emitter { rate: Some(Span::ONE), ..Emitter::default() }));
    assert!(grown.contains("\n\n[[emitter]]\nrate = 1\n") && grown.contains("# low"), "{grown}");
    assert!(!edited(SECTIONS, |effect| drop(effect.emitters.remove(0))).contains("# first"));
}

#[test]
fn any_effect_can_be_edited_into_any_other() {
    let starts = [
        SECTIONS,
        "[emitter]\nburst = 1\nfloor.y = 3",
        "emitter = [{ burst = 1 }]\nlook.bloom = 2",
        presets::ALL[1].text,
    ];
    for (seed, start) in (0..200).zip(starts.into_iter().cycle()) {
        edited(&edited(start, |effect| *effect = random_effect(seed)), |effect| *effect = random_effect(seed + 1000));
    }
}

#[test]
fn images_are_copied_only_when_the_new_file_would_not_find_them() {
    let (home, away) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let (path, image) = (home.path().join("a.toml"), Image::new(1, 1, vec![[7; 4]]));
    fs::write(home.path().join("p.png"), encode_png(&image).unwrap()).unwrap();
    fs::write(&path, "[[emitter]]\nburst = 1\nsprite = 'p.png' # mine\n").unwrap();
    let effect = Effect::load(&path).unwrap();
    for (folder, name) in [(&home, "p.png"), (&away, "b-texture.png")] {
        let copy = folder.path().join("b.toml");
        save(&effect, Some(&path), &copy, &Guard::ONLY_NEW).unwrap();
        assert!(
            *Effect::load(&copy).unwrap().images[name] == image
                && fs::read_to_string(&copy).unwrap().contains("# mine")
        );
    }
}

#[test]
fn a_file_appears_whole_or_not_at_all() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("a");
    let mut abandoned = Draft::create(&path, &Guard::ONLY_NEW).unwrap();
    abandoned.write_all(&[0; 100_000]).unwrap();
    assert!(!path.exists());
    drop(abandoned);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);

    let overtaken = Draft::create(&path, &Guard::ONLY_NEW).unwrap().finish_with(b"mine").unwrap();
    fs::write(&path, "theirs").unwrap();
    assert!(matches!(overtaken.publish(), Err(WriteError::Refused(_))));
    assert_eq!((fs::read_to_string(&path).unwrap(), folder.path().read_dir().unwrap().count()), ("theirs".into(), 1));
}

#[test]
fn removing_an_emitter_takes_only_its_own_comments() {
    let text = "# licence\n\n# of a\n[[emitter]]\nrate = 1\n\n# of b\n[[emitter]]\nrate = 2\n# end of b\n\n# of c\n[[emitter]]\nrate = 3\n# footer\n";
    let comments = |removed: usize| {
        let updated = edited(text, |effect| drop(effect.emitters.remove(removed)));
        updated.lines().filter_map(|line| line.strip_prefix("# ")).collect::<Vec<_>>().join(", ")
    };
    assert_eq!(comments(0), "licence, of b, end of b, of c, footer");
    assert_eq!(comments(1), "licence, of a, of c, footer");
    assert_eq!(comments(2), "licence, of a, of b, end of b, footer");
}
