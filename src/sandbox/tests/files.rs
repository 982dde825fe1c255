use std::fs;

use tempfile::TempDir;

use super::{sandbox, save_by_renaming};
use crate::effect::sprite::Image;
use crate::format::Source;
use crate::format::png_writer::encode_png;
use crate::sandbox::WindowOptions;
use crate::sandbox::model::Sandbox;
use crate::testing::eventually;
use crate::workers::Config;

fn version(number: usize) -> String {
    format!("name = 'v{number}.'\n[[emitter]]\nburst = 7\nlife = 999")
}

#[test]
fn every_way_of_saving_reloads_every_time_and_keeps_the_particles() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("é.toml");
    fs::write(&path, version(0)).unwrap();
    let mut sandbox = Sandbox::new(&WindowOptions::new(vec![Source::File(path.clone())], Config::small())).unwrap();
    sandbox.click(600.0, 300.0);
    for number in 1..=12 {
        match number % 3 {
            0 => fs::write(&path, version(number)).unwrap(),
            1 => save_by_renaming(&path, &version(number)),
            _ => fs::remove_file(&path).and_then(|()| fs::write(&path, version(number))).unwrap(),
        }
        sandbox.wait_for_hud(&format!("v{number}."));
    }

    fs::write(&path, version(13).replace("life", "lief")).unwrap();
    sandbox.wait_for_hud("line 4: `lief`");
    assert_eq!(sandbox.library.current().effect.name(), "v12.");
    fs::write(&path, version(13)).unwrap();
    sandbox.wait_for_hud("v13.");
    let hud = sandbox.read_hud();
    assert!(hud.contains(" 7 particles") && !hud.contains("lief"), "{hud}");
}

#[test]
fn a_dropped_file_is_chosen_once_it_loads_and_follows_its_image() {
    let folder = TempDir::new().unwrap();
    let (path, image) = (folder.path().join("mine.toml"), folder.path().join("art/a.png"));
    fs::create_dir(folder.path().join("art")).unwrap();
    fs::write(&path, "[[emitter]]\nburst = 1\nsprite = 'art/a.png'").unwrap();
    let mut sandbox = sandbox(Config::small());
    sandbox.files.reloader.open(path);
    sandbox.wait_for_hud("missing");
    for shade in [10, 20] {
        fs::write(&image, encode_png(&Image::new(1, 1, vec![[shade; 4]])).unwrap()).unwrap();
        eventually(|| {
            sandbox.read_hud();
            sandbox.library.current().effect.images.get("art/a.png").is_some_and(|image| image.pixels == [[shade; 4]])
        });
    }
}

#[test]
fn reloading_goes_on_after_a_folder_is_removed_and_made_again() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("art/fx/a.toml");
    let save =
        |number| fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, version(number))).unwrap();
    save(0);
    let mut sandbox = Sandbox::new(&WindowOptions::new(vec![Source::File(path.clone())], Config::small())).unwrap();
    for (number, removed) in [(1, "art/fx"), (3, "art")] {
        fs::remove_dir_all(folder.path().join(removed)).unwrap();
        sandbox.wait_for_hud("cannot be read");
        for number in [number, number + 1] {
            save(number);
            sandbox.wait_for_hud(&format!("v{number}."));
        }
    }
}
