//! Unsaved work, between sandboxes.

use std::path::Path;

use tempfile::TempDir;

use crate::editor::Departure;
use crate::effect::values::Span;
use crate::format::Source;
use crate::sandbox::WindowOptions;
use crate::sandbox::editing::session::Session;
use crate::sandbox::input::keys::Action;
use crate::sandbox::model::Sandbox;
use crate::testing::eventually;
use crate::workers::Config;

fn start(folder: &Path, effects: Vec<Source>) -> (Sandbox, Session) {
    let options = WindowOptions { state_folder: Some(folder.into()), ..WindowOptions::new(effects, Config::small()) };
    let sandbox = Sandbox::new(&options).unwrap();
    let session = Session::new(&sandbox);
    (sandbox, session)
}

fn kept(folder: &Path) -> usize {
    folder
        .join("unsaved")
        .read_dir()
        .into_iter()
        .flatten()
        .filter(|entry| entry.as_ref().unwrap().path().join("work.json").exists())
        .count()
}

fn resize(size: f32, sandbox: &mut Sandbox, session: &mut Session) {
    session.editor.document.edit(|effect| effect.emitters[0].size = Span::fixed(size));
    session.update(sandbox);
}

fn quit(sandbox: &mut Sandbox, session: &mut Session) {
    session.close(sandbox);
    sandbox.close().unwrap();
}

/// A child that another test has forked holds this process's locks until it starts its program.
fn offered(folder: &Path) -> (Sandbox, Session) {
    let mut started = None;
    eventually(|| started.insert(start(folder, Vec::new())).0.files.offered().is_some());
    started.unwrap()
}

#[test]
fn work_is_offered_to_one_sandbox_and_only_once_its_own_has_gone() {
    let folder = TempDir::new().unwrap();
    let (mut first, mut editing) = start(folder.path(), Vec::new());
    resize(76.0, &mut first, &mut editing);
    eventually(|| kept(folder.path()) == 1);
    assert_eq!(start(folder.path(), Vec::new()).0.files.offered(), None);
    resize(77.0, &mut first, &mut editing);
    quit(&mut first, &mut editing);

    let (mut put_off, _) = offered(folder.path());
    assert!(put_off.close_topmost() && put_off.files.offered().is_none());
    let (mut second, mut session) = offered(folder.path());
    assert!(second.read_hud().contains("Classic has unsaved edits"));
    assert_eq!(start(folder.path(), Vec::new()).0.files.offered(), None);
    session.depart(Departure::Restore, &mut second);
    session.update(&mut second);
    assert!(session.is_open && session.editor.document.is_dirty());
    assert_eq!(second.library.current().effect.emitters[0].size, Span::fixed(77.0));

    session.editor.document.undo();
    quit(&mut second, &mut session);
    assert_eq!(folder.path().join("unsaved").read_dir().unwrap().count(), 0);
}

#[test]
fn work_outlives_its_file_and_can_be_discarded() {
    let (folder, home) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let path = home.path().join("spark.plist");
    std::fs::write(&path, include_str!("../../../tests/data/spark.plist")).unwrap();
    let (mut first, mut editing) = start(folder.path(), vec![Source::File(path)]);
    resize(77.0, &mut first, &mut editing);
    quit(&mut first, &mut editing);
    drop(home);

    let (mut second, mut session) = offered(folder.path());
    session.depart(Departure::Restore, &mut second);
    session.update(&mut second);
    assert!(session.editor.document.effect().plays_as(editing.editor.document.effect()));
    quit(&mut second, &mut session);
    offered(folder.path()).0.act(Action::Discard);
    assert_eq!(folder.path().join("unsaved").read_dir().unwrap().count(), 0);
}

#[test]
fn work_that_cannot_be_kept_is_warned_of() {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("unsaved"), "a file where the folder belongs").unwrap();
    let (mut sandbox, mut session) = start(folder.path(), Vec::new());
    resize(77.0, &mut sandbox, &mut session);
    sandbox.wait_for_hud("a crash would lose");
}
