//! No way of editing, saving, opening or ending loses work or comments.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::save_by_renaming;
use crate::document::Content;
use crate::effect::Origin;
use crate::format::Source;
use crate::format::unsaved::Index;
use crate::sandbox::WindowOptions;
use crate::sandbox::controls::prompt::Question;
use crate::sandbox::input::keys::Action;
use crate::sandbox::model::{Sandbox, loading};
use crate::sandbox::world::document::WorldDocument;
use crate::sandbox::world::file::save_to;
use crate::sandbox::world::tools::Tool;
use crate::testing::{eventually, soak};
use crate::workers::Config;
use crate::world::Wall;

const WORLD: &str = "# Licence: mine\nname = \"Mine\"\n[look]\nbloom = 2\n\n\
    # about floor\n[[wall]]\npoints = [[-300, -150], [300, -150]] # tail floor\n\n\
    # about left\n[[wall]]\npoints = [[-300, -100], [-300, 100]] # tail left\n# end of left\n\n\
    # the fan\n[[field]]\nkind = 'wind'\nat = [100, 0]\n\n\
    # about right\n[[wall]]\npoints = [[300, -100], [300, 100]]\nbounce = 0.9\n";
const MARKS: [[f32; 2]; 4] = [[0.0, -150.0], [-300.0, 0.0], [100.0, 0.0], [300.0, 0.0]];

/// A world's file, and a folder for unsaved work.
struct Home {
    folder: TempDir,
    path: PathBuf,
}

impl Home {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("w.toml");
        fs::write(&path, WORLD).unwrap();
        Self { folder, path }
    }

    fn start(&self, files: &[&Path]) -> Sandbox {
        let effects = files.iter().map(|&file| Source::File(file.into())).collect();
        let state_folder = Some(self.folder.path().join("state"));
        Sandbox::new(&WindowOptions { state_folder, ..WindowOptions::new(effects, Config::small()) }).unwrap()
    }

    /// A child that another test has forked holds this process's locks until it starts its program.
    fn start_with_offer(&self) -> Sandbox {
        let mut started = None;
        eventually(|| started.insert(self.start(&[])).files.offered().is_some());
        started.unwrap()
    }

    fn text(&self) -> String {
        fs::read_to_string(&self.path).unwrap()
    }

    fn kept(&self) -> Vec<(Index, PathBuf)> {
        let folders = self.folder.path().join("state/unsaved").read_dir().into_iter().flatten();
        folders
            .filter_map(|entry| Some((Index::load(&entry.as_ref().ok()?.path()).ok()?, entry.ok()?.path())))
            .collect()
    }

    /// What a kill would leave of worlds.
    fn kept_walls(&self, sandbox: &mut Sandbox) -> Vec<Vec<Wall>> {
        sandbox.keep_worlds();
        assert!(sandbox.files.flush_recovery());
        self.kept().into_iter().map(|(index, folder)| index.world(&folder).unwrap().world.walls).collect()
    }

    /// Has a text editor change the file, and waits for the sandbox to hear of it.
    fn rewrite(&self, text: &str, sandbox: &mut Sandbox) {
        save_by_renaming(&self.path, text);
        let origin = Origin::Native(text.into());
        eventually(|| {
            sandbox.read_hud();
            let mut of_file = sandbox.world.documents().filter(|document| document.own_path() == Some(&self.path));
            of_file.all(|document| *document.conflict.as_ref().unwrap_or(document.saved()).origin() == origin)
        });
    }
}

fn walls_of(document: &WorldDocument) -> Vec<Wall> {
    document.walls().map(|(_, wall)| wall.clone()).collect()
}

fn draw_wall(sandbox: &mut Sandbox, y: f32) {
    sandbox.drag(Tool::Wall, [[-100.0, y], [-10.0, y]]);
}

#[test]
fn undo_and_save_bring_back_the_very_text() {
    let home = Home::new();
    let mut sandbox = home.start(&[&home.path]);
    for _ in 0..2 {
        sandbox.erase_whole([MARKS[1]]);
        sandbox.act(Action::SaveWorld);
        assert_eq!(home.text().matches("left").count(), 1);
        sandbox.settle();
        [Action::Undo, Action::SaveWorld].into_iter().for_each(|action| sandbox.act(action));
        assert_eq!(home.text(), WORLD);
    }

    let inserted = WORLD.replace("# about floor", "# new\n[[wall]]\npoints = [[0, 200]]\n\n# about floor");
    home.rewrite(&inserted, &mut sandbox);
    sandbox.erase_whole([MARKS[0]]);
    sandbox.act(Action::SaveWorld);
    let floor = "# about floor\n[[wall]]\npoints = [[-300, -150], [300, -150]] # tail floor\n\n";
    assert_eq!(home.text(), inserted.replace(floor, ""));
}

#[test]
fn a_name_a_look_and_comments_go_with_their_world() {
    let home = Home::new();
    let mut sandbox = home.start(&[&home.path]);
    for action in [Action::ClearWorld, Action::Undo, Action::OpenWorld(0), Action::Undo, Action::SaveWorld] {
        sandbox.act(action);
    }
    assert_eq!((home.text(), sandbox.view.fixed_look.unwrap().bloom), (WORLD.into(), 2.0));
    assert_eq!(sandbox.standing_segments(), 3);

    sandbox.act(Action::ClearWorld);
    draw_wall(&mut sandbox, 0.0);
    let other = home.folder.path().join("other.toml");
    let Sandbox { world, library, .. } = &mut sandbox;
    save_to(&mut world.document, &other, crate::format::guard::Existing::Keep, library).unwrap();
    assert_eq!(
        fs::read_to_string(other).unwrap(),
        "format = 1\n\n[[wall]]\npoints = [[-100, 0], [-10, 0]]\nbounce = 0.8\n"
    );
}

#[test]
fn whatever_takes_the_place_of_an_unsaved_world_leaves_it_on_offer() {
    let home = Home::new();
    let mut first = home.start(&[]);
    draw_wall(&mut first, 10.0);
    first.act(Action::OpenWorld(0));
    first.close().unwrap();

    let mut second = home.start_with_offer();
    draw_wall(&mut second, 20.0);
    assert!(loading::restore_world(&mut second));
    assert_eq!(walls_of(&second.world.document)[0].points[0].y, 10.0);
    second.act(Action::ClearWorld);
    draw_wall(&mut second, 30.0);
    // Back past that world, and on to another, so that redo no longer leads to it.
    [Action::Undo, Action::Redo, Action::ClearWorld, Action::Undo].into_iter().for_each(|action| second.act(action));
    second.act(Action::OpenWorld(1));
    let mut heights: Vec<_> = home.kept_walls(&mut second).iter().map(|walls| walls[0].points[0].y).collect();
    heights.sort_by(f32::total_cmp);
    assert_eq!(heights, [10.0, 20.0, 30.0]);
}

#[test]
fn a_change_on_disk_under_unsaved_edits_is_asked_about() {
    let home = Home::new();
    let mut sandbox = home.start(&[&home.path]);
    draw_wall(&mut sandbox, 10.0);
    let theirs = WORLD.replace("0.9", "0.1");
    home.rewrite(&theirs, &mut sandbox);
    assert!(sandbox.read_hud().contains("w.toml has changed on disk"));
    assert_eq!(home.kept_walls(&mut sandbox), [walls_of(&sandbox.world.document)]);
    let Sandbox { world, library, .. } = &mut sandbox;
    assert!(save_to(&mut world.document, &home.path, crate::format::guard::Existing::Keep, library).is_err());

    loading::take_world_on_disk(&mut sandbox);
    assert_eq!((sandbox.standing_segments(), sandbox.question()), (3, None));
    sandbox.act(Action::Undo);
    home.rewrite(&WORLD.replace("0.9", "0.2"), &mut sandbox);
    assert!(sandbox.close_topmost());
    sandbox.act(Action::SaveWorld);
    assert!(home.text().starts_with(WORLD) && home.text().contains("[-100, 10]"));
}

#[test]
fn a_world_is_restored_without_an_effect_that_has_gone() {
    let home = Home::new();
    let effect = home.folder.path().join("gone.toml");
    fs::write(&effect, "[[emitter]]\nrate = 1").unwrap();
    let mut first = home.start(&[&effect]);
    first.click(600.0, 300.0);
    first.act(Action::Select(3));
    first.click(700.0, 300.0);
    draw_wall(&mut first, 0.0);
    assert_eq!(first.items().len(), 3);
    first.close().unwrap();
    fs::remove_file(&effect).unwrap();

    let mut second = home.start_with_offer();
    assert!(loading::restore_world(&mut second));
    assert_eq!(second.items().len(), 2);
    assert!(second.read_hud().contains("gone.toml"));
}

#[test]
fn quitting_asks_if_a_world_cannot_be_kept() {
    let home = Home::new();
    fs::write(home.folder.path().join("state"), "in the folder's way").unwrap();
    let mut sandbox = home.start(&[&home.path]);
    assert!(sandbox.may_quit());
    draw_wall(&mut sandbox, 10.0);
    sandbox.act(Action::OpenWorld(0));
    assert!(!sandbox.may_quit() && sandbox.question() == Some(Question::Quitting));
    assert_eq!(sandbox.world.document.own_path(), Some(&*home.path));

    // With no chance to ask, it goes beside its file.
    sandbox.close().unwrap();
    let rescued = fs::read_to_string(home.folder.path().join("world-unsaved-1.toml")).unwrap();
    assert!(rescued.starts_with(WORLD) && rescued.contains("[-100, 10]"));
}

#[test]
fn random_work_on_a_world_is_never_out_of_reach_and_can_all_be_undone() {
    for seed in 0..soak(6) {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let home = Home::new();
        let mut sandbox = home.start(&[&home.path]);
        for turn in 0..50 {
            let is_at_home = sandbox.world.document.own_path().is_some();
            let mark = MARKS[rng.usize(..MARKS.len())];
            match rng.u32(..14) {
                0 | 1 => draw_wall(&mut sandbox, turn as f32),
                2 => sandbox.drag(Tool::Erase, [mark]),
                3 => sandbox.drag(Tool::Move, [mark, [mark[0] + 2.0, mark[1]]]),
                4 => sandbox.drag(Tool::Field, [[200.0, turn as f32]]),
                5 | 6 => sandbox.act(Action::Undo),
                7 => sandbox.act(Action::Redo),
                8 if is_at_home && sandbox.question().is_none() => sandbox.act(Action::SaveWorld),
                9 => home.rewrite(&format!("{}# note {turn}\n", home.text()), &mut sandbox),
                10 => home.rewrite(
                    &home.text().replacen("[[", &format!("[[wall]]\npoints = [[{turn}, 250]]\n[[",), 1),
                    &mut sandbox,
                ),
                11 if sandbox.question().is_some() && rng.bool() => loading::take_world_on_disk(&mut sandbox),
                11 => _ = sandbox.close_topmost(),
                12 if rng.bool() => sandbox.act(Action::ClearWorld),
                _ => sandbox.act(Action::Clear),
            }
            // A kill now would leave exactly the unsaved worlds.
            let mut kept = home.kept_walls(&mut sandbox);
            for document in sandbox.world.documents().filter(|document| document.is_unsaved()) {
                let walls = walls_of(document);
                let is_it =
                    |other: &Vec<Wall>| other.len() == walls.len() && walls.iter().all(|wall| other.contains(wall));
                kept.swap_remove(kept.iter().position(is_it).unwrap_or_else(|| panic!("seed {seed}, turn {turn}")));
            }
            assert!(kept.is_empty(), "seed {seed}, turn {turn}");
        }
        let segments: usize = walls_of(&sandbox.world.document).iter().map(|wall| wall.segments().count()).sum();
        assert_eq!(sandbox.standing_segments(), segments, "seed {seed}");

        (0..100).for_each(|_| sandbox.act(Action::Undo));
        sandbox.close_topmost();
        sandbox.act(Action::SaveWorld);
        assert_eq!(home.text(), WORLD, "seed {seed}");
    }
}

#[cfg(feature = "editor")]
#[test]
fn random_work_on_an_effect_is_never_out_of_reach_and_can_all_be_undone() {
    use crate::editor::Departure;
    use crate::effect::Effect;
    use crate::effect::values::Span;
    use crate::format::guard::Existing;
    use crate::sandbox::editing::session::Session;

    const EFFECT: &str = "# Licence\n\n# one\n[[emitter]]\nburst = 1 # few\n\n# two\n[[emitter]]\nrate = 2\n# end\n";
    for seed in 0..soak(6) {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let home = Home::new();
        fs::write(&home.path, EFFECT).unwrap();
        let mut sandbox = home.start(&[&home.path]);
        let mut session = Session::new(&sandbox);
        for turn in 0..50 {
            let document = &mut session.editor.document;
            let emitter = rng.usize(..document.effect().emitters.len());
            match rng.u32(..11) {
                0 | 1 => document.edit(|effect| effect.emitters[emitter].size = Span::fixed(turn as f32)),
                2 => document.rearrange(|effect| effect.emitters.push(effect.emitters[emitter].clone())),
                3 if emitter > 0 => document.rearrange(|effect| drop(effect.emitters.remove(emitter))),
                4 => document.rearrange(|effect| effect.emitters.swap(0, emitter)),
                5 => _ = document.undo(),
                6 => _ = document.redo(),
                7 => assert_eq!(document.conflict.is_some(), document.save_to(&home.path, Existing::Keep).is_err()),
                8 | 9 => {
                    let more =
                        if rng.bool() { format!("# note {turn}\n") } else { format!("[[emitter]]\nburst = {turn}\n") };
                    fs::write(&home.path, home.text() + &more).unwrap();
                    document.reread_effect(Effect::load(&home.path).unwrap());
                }
                _ if rng.bool() => document.discard(),
                _ => document.keep_own_edits(),
            }
            document.end_gesture();
            session.update(&mut sandbox);
            assert!(sandbox.files.flush_recovery());
            let kept = home.kept().into_iter().map(|(index, folder)| index.work(&folder).unwrap().effect.emitters);
            let document = &session.editor.document;
            let unsaved = document.is_dirty().then(|| document.effect().emitters.clone());
            assert_eq!(kept.collect::<Vec<_>>(), Vec::from_iter(unsaved), "seed {seed}, turn {turn}");
        }

        let document = &mut session.editor.document;
        document.keep_own_edits();
        while document.undo() {}
        document.save_to(&home.path, Existing::Keep).unwrap();
        assert_eq!(home.text(), EFFECT, "seed {seed}");

        // A kill, and the next start.
        document.edit(|effect| effect.emitters[0].size = Span::fixed(77.0));
        session.update(&mut sandbox);
        assert!(sandbox.files.finish_recovery());
        let mut next = home.start_with_offer();
        let mut session = Session::new(&next);
        session.depart(Departure::Restore, &mut next);
        session.update(&mut next);
        assert_eq!(session.editor.document.text(), EFFECT.replace("few\n", "few\nsize = 77\n"));
    }
}
