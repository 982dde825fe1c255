//! `--angle`, `--scale` and `--target`, and what is wrong with the keys that go with them.

use crate::Folder;

const BOLT: &str = "[[emitter]]\nburst = 1\nlife = 9\noffset = [10, 0]\nbeam = { segments = 7 }";

#[test]
fn the_flags_and_a_place_start_an_effect_alike() {
    let folder = Folder::new();
    folder.write("a.toml", BOLT);
    folder.write("w.toml", "[[place]]\neffect = 'a.toml'\nangle = -90\nscale = 3\ntarget = [-5, 60]");
    let report = |what: &str| {
        let json = folder.run(&format!("check {what} --seconds 1 --json -")).succeeds().stdout;
        serde_json::from_str::<serde_json::Value>(&json).unwrap()["effects"][0].take()
    };
    let flagged = report("a.toml --angle -90 --scale 3 --target -5,60");
    assert_eq!(["born", "live", "segments"].map(|key| flagged[key].as_u64().unwrap()), [1, 1, 7]);
    assert_eq!([0, 1].map(|axis| flagged["mean_position"][axis].as_f64().unwrap().round()), [0.0, -30.0]);
    assert_eq!(flagged["state_hash"], report("w.toml")["state_hash"]);
    assert_ne!(flagged["state_hash"], report("a.toml --angle -90 --scale 3 --target -5,61")["state_hash"]);
    folder.run("check w.toml --angle 5").fails(2, "each [[place]]");
    for flag in ["--scale 0", "--scale nan", "--angle inf", "--target 1", "--target 1,x"] {
        folder.run(&format!("check a.toml {flag}")).fails(2, "give");
    }
}

#[test]
fn a_missing_target_or_mask_and_keys_that_clash_get_the_line_and_the_cause() {
    let folder = Folder::new();
    folder.write("a.toml", BOLT);
    for command in ["check a.toml", "export a.toml -o a.png", "bench --effect a.toml"] {
        folder.run(command).fails(1, "a.toml, line 5: `beam`: needs a target");
    }
    image::RgbaImage::new(4, 4).save(folder.path("clear.png")).unwrap();
    for (keys, cause) in [
        ("seek = {}", "`seek`: needs a target"),
        ("mask = 'gone.png'\nshape = 'image'", "`mask`: the image gone.png is missing"),
        ("mask = 'clear.png'\nshape = 'image'", "`mask`: the image clear.png is wholly clear"),
        ("mask = 'star'\nshape = 'image'", "`mask`: must be an image file"),
        ("shape = 'image'", "`shape`: an image needs `mask`"),
        ("mask = 'clear.png'", "`mask`: needs `shape = \"image\"`"),
        ("trail = { texture = 'gone.png' }", "`trail`: the image gone.png is missing"),
        ("trail = {}\nbeam = {}", "`trail`: cannot be combined with `beam`"),
        ("trail = {}\nmatter = 'goo'", "`trail`: means nothing for matter"),
        ("on_arrive = { emit = 'a' }\nname = 'a'", "`on_arrive`: needs `seek`"),
        ("rate_curve = [0, 1]\nrate = 5", "`rate_curve`: runs over the duration"),
    ] {
        folder.write("b.toml", format!("[[emitter]]\nburst = 1\n{keys}"));
        folder.run("check b.toml").fails(1, &format!("b.toml, line 3: {cause}"));
    }
    folder.write("w.toml", "[[place]]\neffect = 'a.toml'\ntarget = [1, 2]\n[[place]]\neffect = 'a.toml'");
    folder.run("check w.toml").fails(1, "line 5: `effect`: has a `beam` and no target");
}

#[test]
fn check_names_only_the_keys_that_a_beam_ignores() {
    let folder = Folder::new();
    folder.write("a.toml", format!("{BOLT}\nspeed = 9\nblast = {{}}\nheat = 100"));
    let ran = folder.run("check a.toml --target 90,0 --seconds 0.1").succeeds();
    assert!(ran.stderr.contains("a beam takes no notice of `speed`\n"), "{}", ran.stderr);
}
