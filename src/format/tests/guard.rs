//! What a file is taken for, and what the guard on writing makes of that.

use std::fs;

use tempfile::TempDir;

use crate::format::content::Content;
use crate::format::guard::{Existing, Guard, WriteError};

#[test]
fn a_file_is_known_by_its_bytes() {
    use Content::*;
    let binary = Foreign("a binary file, or UTF-16 text without a byte-order mark");
    for (text, content) in [
        ("# note\n[[ 'emitter' ]]", Effect),
        ("[[Walls]]", World),
        ("place = []", World),
        ("wall of text", OtherText),
        ("emitter\0", binary.clone()),
        ("[[wall]]\0", binary),
        ("GIF89a\0", Image),
        ("GIF89a is a format", OtherText),
        ("<particleEmitterConfig/>", Import),
        ("{\"maxParticles\": 1, \"behaviors\": 1, \"particleLifespan\": 1}", Import),
        ("{\"behaviors\": []}", Foreign("a PixiJS particle emitter")),
        ("x<plist/>", ImportAfter("x".into())),
        ("# <plist/>", OtherText),
        ("<svg/>", OtherMarkup),
        ("{\"sparkbox\": \"recording\"}\n{}", Recording),
        ("{\"sparkbox\": \"other\"}", OtherMarkup),
        ("{\"format\": 1, \"effects\": [], \"errors\": []}", Report),
        ("{\"format\": 1, \"rows\": [], \"machine\": {}}", Report),
        ("emitter,x,y,z,vx", Report),
        ("<EffekseerProject/>", Foreign("an Effekseer project")),
        ("EFKEFC", Foreign("an Effekseer effect")),
        ("[gd_resource]", Foreign("a Godot scene or resource")),
        ("%YAML 1.1\n%TAG !u! tag:unity3d.com", Foreign("a Unity asset")),
        ("%YAML 1.1", OtherText),
        ("PK\u{3}\u{4}", Foreign("a zip archive")),
        (" \n", Empty),
    ] {
        assert_eq!(Content::of(text.as_bytes()), content, "{text:?}");
    }
}

#[test]
fn each_kind_of_leave_replaces_only_what_it_covers() {
    let folder = TempDir::new().unwrap();
    let at = |name: &str| folder.path().join(name);
    for (name, text) in [("input", "notes"), ("notes", "notes"), ("begun.toml", "notes"), ("effect", "[[emitter]]")] {
        fs::write(at(name), text).unwrap();
    }
    let allowed = |existing| {
        let guard = Guard { inputs: vec![at("missing"), at("input")], existing };
        let names = ["new", "input", "notes", "begun.toml", "effect"].into_iter();
        names.filter(|name| guard.check([at(name)]).is_ok()).collect::<Vec<_>>()
    };
    assert_eq!(allowed(Existing::Keep), ["new"]);
    assert_eq!(allowed(Existing::ReplaceUnlessReadable), ["new", "notes"]);
    assert_eq!(allowed(Existing::Replace), ["new", "notes", "begun.toml", "effect"]);
}

#[test]
fn a_refusal_names_a_hundred_files_and_says_whether_force_would_help() {
    let folder = TempDir::new().unwrap();
    let paths: Vec<_> = (0..103).map(|number| folder.path().join(number.to_string())).collect();
    paths.iter().for_each(|path| fs::write(path, "").unwrap());
    let guard = Guard { inputs: vec![paths[102].clone()], existing: Existing::Keep };
    let message = |count| guard.check(&paths[..count]).unwrap_err().to_string();
    assert!(message(1).ends_with("0 already exists; pass --force to replace it"));
    assert!(message(100).ends_with("99 already exists; pass --force to replace them"));
    assert!(message(102).ends_with("99 already exists; and so on for 2 more; pass --force to replace them"));
    assert!(message(103).ends_with("3 more; choose another name for the output"));

    fs::hard_link(&paths[102], folder.path().join("link")).unwrap();
    let reasons = |name| guard.check([folder.path().join(name)]).unwrap_err().to_string();
    assert!(reasons("102").contains("102, which it reads;") && reasons("link").contains("link, which it reads as"));
}

#[test]
fn only_an_ordinary_file_is_replaced_and_no_place_is_written_twice() {
    let folder = TempDir::new().unwrap();
    let guard = Guard { inputs: Vec::new(), existing: Existing::Replace };
    let refusal = guard.check([folder.path()]);
    assert!(matches!(refusal, Err(WriteError::Io(_, error)) if error.kind() == std::io::ErrorKind::IsADirectory));
    fs::create_dir(folder.path().join("in")).unwrap();
    let twice = guard.check(["new", "in/../new"].map(|name| folder.path().join(name)));
    assert!(twice.unwrap_err().to_string().contains("is named for two outputs"));
    #[cfg(unix)]
    {
        let socket = folder.path().join("socket");
        let _listener = std::os::unix::net::UnixListener::bind(&socket).unwrap();
        assert!(guard.check([socket]).unwrap_err().to_string().ends_with("it is not an ordinary file"));
    }
}
