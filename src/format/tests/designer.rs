//! Imports: a small file of our own for each thing that real files do.

use std::fs;
use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use glam::Vec3;
use tempfile::TempDir;

use super::generate::mangle;
use crate::effect::Effect;
use crate::effect::emitter::Light;
use crate::effect::parts::Blend;
use crate::effect::sprite::Image;
use crate::effect::values::Span;
use crate::format::guard::{Existing, Guard};
use crate::format::native::write::to_text;
use crate::format::png_writer::encode_png;
use crate::format::{self, YAxis, designer, native};
use crate::workers::{Config, Simulation};

const PLIST: &str = include_str!("../../../tests/data/spark.plist");
const BINARY: &[u8] = include_bytes!("../../../tests/data/spark-binary.plist");

/// Later settings replace earlier ones.
fn pex(settings: &str) -> String {
    format!(
        "\n\n<particleEmitterConfig>\n<maxParticles value='100'/><particleLifeSpan value='1'/><duration value='-1'/>\n{settings}</particleEmitterConfig>"
    )
}

fn plist(settings: &[(&str, &str)]) -> String {
    let entries: String =
        settings.iter().map(|(key, value)| format!("<key>{key}</key><real>{value}</real>\n")).collect();
    PLIST.replace("</dict>", &(entries + "</dict>"))
}

fn import_in(folder: &TempDir, bytes: impl AsRef<[u8]>, y_axis: Option<YAxis>) -> Result<Effect, String> {
    // The name says nothing of the format.
    let path = folder.path().join("effect.toml");
    fs::write(&path, bytes).unwrap();
    format::source::load(&path, y_axis).map_err(|error| error.to_string())
}

fn import(bytes: impl AsRef<[u8]>) -> Result<Effect, String> {
    import_in(&TempDir::new().unwrap(), bytes, None)
}

fn playing(text: &str) -> Simulation {
    Simulation::playing(&import(text).unwrap(), Config::small())
}

fn dot() -> Image {
    Image::new(2, 1, vec![[1, 2, 3, 4]; 2])
}

/// One still, grey sprite with a blend pair.
pub(crate) fn one_sprite(source: u32, destination: u32, shade: f32, alpha: f32, texture: &Image) -> Effect {
    let color = format!("red='{shade}' green='{shade}' blue='{shade}' alpha='{alpha}'");
    let data = STANDARD.encode(encode_png(texture).unwrap());
    let settings = format!(
        "<maxParticles value='1'/><startParticleSize value='20'/><finishParticleSize value='20'/><startColor {color}/><finishColor {color}/>\
         <blendFuncSource value='{source}'/><blendFuncDestination value='{destination}'/><texture data='{data}'/>"
    );
    import(pex(&settings)).unwrap()
}

#[test]
fn every_container_gives_the_same_effect() {
    let effect = import(PLIST).unwrap();
    let emitter = &effect.emitters[0];
    assert_eq!((emitter.rate, emitter.max_particles, emitter.duration), (Some(Span::fixed(50.0)), Some(50), None));
    assert_eq!((emitter.life(), emitter.spread, emitter.end_size), (Span::new(0.75, 1.25), Span::fixed(20.0), None));
    assert_eq!((emitter.blend, emitter.light, emitter.aspect), (Blend::Add, Light::Squared, Some(1.0)));
    assert_eq!(*effect.images["embedded.png"], Image::new(6, 4, vec![[255, 128, 0, 128]; 24]));
    assert!(effect.warnings.is_empty() && effect.about.look.bloom == 0.0 && !effect.about.look.tone_map);

    let utf16: Vec<u8> = format!("\u{feff}{PLIST}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    let in_latin1 = |text: &str| text.chars().map(|c| c as u8).collect::<Vec<u8>>();
    let (latin1, mislabelled) = (in_latin1(&PLIST.replace("UTF-8", "ISO-8859-1")), import(in_latin1(PLIST)).unwrap());
    assert!(
        mislabelled.emitters == effect.emitters
            && mislabelled.warnings[0].contains("not valid UTF-8 and were replaced")
    );
    let commas = PLIST.replace("0.25", "0,25").replace("<key>speed<", "<key> SPEED <").replace('\n', "\r\n") + "\0\0";
    for other in [BINARY, &utf16, &latin1, commas.as_bytes()] {
        assert_eq!(import(other).unwrap(), effect);
    }
    let json = import(r#"{"maxParticles": 50, "particleLifespan": 2, "gravityy": "-20", "duration": -1}"#).unwrap();
    assert_eq!(
        (json.emitters[0].rate, json.emitters[0].gravity()),
        (Some(Span::fixed(25.0)), Vec3::Y * 20.0),
        "y is down"
    );
}

#[test]
fn pex_spellings_and_extras_are_understood_or_listed() {
    let settings = "<FinishParticleSizeVariance value='-3'/><finishParticleSize value='5'/><speed>7</speed><absolutePosition value='1'/>\
                    <blendFuncSource value='SOURCE_ALPHA'/><blendFuncDestination value='ONE_MINUS_SOURCE_ALPHA'/>\
                    <fadeInTime value='1'/><animation><frames value='3'/></animation>";
    let effect = import(pex(settings).replace("particleEmitterConfig", "lanicaAnimoParticles")).unwrap();
    let emitter = &effect.emitters[0];
    assert_eq!((emitter.end_size, emitter.speed), (Some(Span::new(2.0, 8.0)), Span::fixed(7.0)));
    assert_eq!((emitter.blend, emitter.light), (Blend::Alpha, Light::Squared));
    assert_eq!(effect.warnings[1], "unknown settings were left out: animation, fadeInTime");
    assert!(import(plist(&[("blendFuncSource", "775")])).unwrap().warnings[0].contains("775, 1 is approximated"));
    assert!(import(plist(&[("speed", "1e30")])).unwrap().warnings[0].contains("`speed` was held"));
}

#[test]
fn template_text_matters_only_in_a_key_that_is_used() {
    assert!(import(plist(&[("maxRadius", "__maxRadius__")])).unwrap().warnings.is_empty());
    let message = import(plist(&[("emitterType", "1"), ("maxRadius", "__maxRadius__")])).unwrap_err();
    assert!(
        message.contains("line ") && message.contains("`maxRadius`: must be a number, not \"__maxRadius__\""),
        "{message}"
    );
    assert!(import(plist(&[("emitterType", "2")])).unwrap_err().contains("0 for gravity or 1 for radial"));
}

#[test]
fn up_is_guessed_from_the_flag_and_can_be_overridden() {
    let motion = "<angle value='90'/><speed value='60'/>";
    let rises = |text: &str, y_axis| {
        let effect = import_in(&TempDir::new().unwrap(), text, y_axis).unwrap();
        Simulation::playing(&effect, Config::small()).after(30).places()[0].y > 0.0
    };
    assert!(
        rises(PLIST, None)
            && rises(&plist(&[("yCoordFlipped", "0")]), None)
            && !rises(&plist(&[("yCoordFlipped", "-1")]), None)
    );
    assert!(!rises(&pex(motion), None) && rises(&pex(motion), Some(YAxis::Up)) && !rises(PLIST, Some(YAxis::Down)));
    assert!(rises(&pex(&format!("{motion}<yCoordFlipped value='1'/>")), None));
    assert!(import(pex(motion)).unwrap().about.description.contains("with y down"));

    let mirrored = [
        ("yCoordFlipped", "-1"),
        ("angle", "-90"),
        ("gravityy", "20"),
        ("tangentialAcceleration", "-9"),
        ("angleVariance", "-10"),
    ];
    assert_eq!(
        playing(&plist(&mirrored)).after(60).hash(),
        playing(&plist(&[("tangentialAcceleration", "9")])).after(60).hash()
    );
}

#[test]
fn sprites_turn_as_their_home_runtime_turned_them() {
    let angle = |text: String| import(text).unwrap().emitters[0].angle.min;
    assert_eq!(angle(plist(&[("rotationStart", "30")])), -30.0);
    assert_eq!(angle(pex("<rotationStart value='30'/>")), -30.0);
    assert_eq!(angle(pex("<rotationStart value='30'/><yCoordFlipped value='1'/>")), 30.0);
    assert!(import(plist(&[("rotationIsDir", "1")])).unwrap().emitters[0].face_launch);
}

#[test]
fn life_zero_is_a_burst_of_which_half_is_born_and_the_cap_holds() {
    let ring = plist(&[("maxParticles", "809.7"), ("particleLifespan", "0"), ("duration", "0.01")]);
    assert!((360..=450).contains(&playing(&ring).after(60).counts().born));
    let comet =
        playing(&plist(&[("maxParticles", "1000"), ("particleLifespan", "0.2"), ("particleLifespanVariance", "2")]))
            .after(600)
            .counts();
    assert!(comet.peak <= 1000 && comet.live > 930, "{comet:?}");
    assert_eq!(playing(&plist(&[("emissionRate", "10"), ("duration", "2")])).after(600).counts().born, 20);
    for (duration, born) in [("0", 10), ("0.01", 6)] {
        assert_eq!(playing(&plist(&[("emissionRate", "600"), ("duration", duration)])).after(9).counts().born, born);
    }
    assert!(import(pex("<particleLifeSpan value='0'/>")).unwrap().warnings[0].contains("nothing is ever born"));
}

#[test]
fn a_sprite_that_faces_its_launch_keeps_its_turn_as_a_spin() {
    let keys = "<rotationIsDir value='1'/><particleLifeSpan value='4'/><rotationStart value='10'/>\
                <rotationStartVariance value='2'/><rotationEnd value='90'/><rotationEndVariance value='6'/>";
    let emitter = &import(pex(keys)).unwrap().emitters[0];
    assert_eq!((emitter.face_launch, emitter.end_angle, emitter.spin), (true, None, Span::new(-22.0, -18.0)));
}

#[test]
fn radial_mode_matches_its_closed_form() {
    let settings = [
        ("emitterType", "1"),
        ("angle", "30"),
        ("angleVariance", "0"),
        ("particleLifespanVariance", "0"),
        ("maxRadius", "100"),
        ("minRadius", "20"),
        ("rotatePerSecond", "90"),
    ];
    for (age, place) in playing(&plist(&settings)).after(100).each(|particle| (particle.age(), particle.place())) {
        let (sin, cos) = (30.0 + 90.0 * age).to_radians().sin_cos();
        assert!(place.distance(Vec3::new(cos, sin, 0.0) * -(100.0 - 80.0 * age)) < 0.01, "{place} at {age}");
    }
}

#[test]
fn embedded_textures_are_known_by_their_bytes() {
    let png = encode_png(&dot()).unwrap();
    let (mut gzip, mut zlib) =
        (GzEncoder::new(Vec::new(), Compression::fast()), ZlibEncoder::new(Vec::new(), Compression::fast()));
    gzip.write_all(&png).and(zlib.write_all(&png)).unwrap();
    for bytes in [gzip.finish().unwrap(), zlib.finish().unwrap(), png] {
        let data = STANDARD.encode(bytes);
        let effect = import(pex(&format!("<texture name='a.tiff' data='{}\n  {}'/>", &data[..9], &data[9..]))).unwrap();
        assert!(*effect.images["embedded.png"] == dot() && effect.emitters[0].aspect.is_none());
    }
}

#[test]
fn a_damaged_or_explosive_texture_warns_and_becomes_a_dot() {
    let mut bomb = GzEncoder::new(Vec::new(), Compression::fast());
    (0..100).for_each(|_| bomb.write_all(&[0; 1 << 20]).unwrap());
    for (data, fault) in
        [("H4sIAAAA", "damaged"), ("!?", "not base64"), (&STANDARD.encode(bomb.finish().unwrap()), "limit of 96 MiB")]
    {
        let effect = import(pex(&format!("<texture data='{data}'/>"))).unwrap();
        assert!(effect.warnings[0].contains(fault) && effect.emitters[0].sprite.0 == "dot", "{:?}", effect.warnings);
    }
}

#[test]
fn a_texture_is_looked_for_only_beside_the_file() {
    let (folder, elsewhere) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    fs::write(folder.path().join("Near.png"), encode_png(&dot()).unwrap()).unwrap();
    fs::write(elsewhere.path().join("far.png"), encode_png(&dot()).unwrap()).unwrap();
    let finds = |name: &str| {
        !import_in(&folder, pex(&format!("<texture name='{name}' data=''/>")), None).unwrap().images.is_empty()
    };
    assert!(finds("Near.png") && finds("C:\\art\\near.PNG") && finds("../../art/Near.png"));
    let sideways = format!("../{}/far.png", elsewhere.path().file_name().unwrap().display());
    assert!(!finds(&sideways) && !finds(elsewhere.path().join("far.png").to_str().unwrap()) && !finds(".."));
}

#[test]
fn entities_are_never_resolved_and_other_files_are_told_apart() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("number"), "5").unwrap();
    for entity in ["'5'".to_owned(), format!("SYSTEM 'file://{}/number'", folder.path().display())] {
        let text = format!(
            "<!DOCTYPE plist [<!ENTITY e {entity}>]><plist><dict><key>maxParticles</key><real>&e;</real></dict></plist>"
        );
        assert!(import_in(&folder, text, None).unwrap_err().contains("not \"&e;\""));
    }
    let atlas = "<plist><dict><key>frames</key><dict><key>maxParticles</key><real>1</real></dict></dict></plist>";
    assert!(import(atlas).unwrap_err().contains("is a sprite atlas, not a particle file"));
    assert!(import("<svg/>").unwrap_err().contains("not a particle file: its root element is <svg>"));
    assert!(import(pex(&"<a>".repeat(100_000))).unwrap_err().contains("nested more than 32"));
    assert!(import(&PLIST[..400]).unwrap_err().contains("not valid XML"));
}

#[test]
fn mangled_imports_are_refused_or_become_valid_effects() {
    let (rng, folder) = (&mut fastrand::Rng::with_seed(2), TempDir::new().unwrap());
    let radial =
        pex("<emitterType value='1'/><maxRadius value='9'/><startColor red='1' alpha='0.5'/><rotationEnd value='4'/>");
    for original in [PLIST.as_bytes(), BINARY, radial.as_bytes()] {
        let read = (0..crate::testing::soak(3000)).filter_map(|_| {
            designer::read(
                &mangle(original, rng),
                &mut crate::format::image_source::ImageSource::Beside(&folder.path().join("a")),
                None,
            )
            .ok()
        });
        let valid = read.inspect(|effect| {
            assert_eq!(native::read(&to_text(effect), &mut |_| Ok(dot().into())).unwrap().emitters, effect.emitters)
        });
        assert!(valid.count() > 5);
    }
}

#[test]
fn a_textures_name_is_read_in_the_declared_encoding() {
    for (encoding, name) in [(encoding_rs::GBK, "火花.png"), (encoding_rs::SHIFT_JIS, "ほのお.png")] {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join(name), encode_png(&dot()).unwrap()).unwrap();
        let text = format!(
            "<?xml version='1.0' encoding='{}'?>{}",
            encoding.name(),
            pex(&format!("<texture name='{name}'/>"))
        );
        let effect = import_in(&folder, encoding.encode(&text).0, None).unwrap();
        assert_eq!((&*effect.images[name], &effect.warnings[..]), (&dot(), &[][..]));
    }
}

#[test]
fn warnings_skip_bookkeeping_and_name_the_files_own_keys() {
    let warnings = import(plist(&[("spriteFrameUuid", "1"), ("startColorAlpha", "900")])).unwrap().warnings;
    assert!(warnings.len() == 1 && warnings[0].starts_with("`startColorAlpha` was held"), "{warnings:?}");
    let json = import(r#"{"maxParticles": 5, "particleLifespan": 2, "textureFileName": "a.png"}"#).unwrap();
    assert!(json.warnings[0].contains("put a.png in the same folder as the effect"));
}

#[test]
fn a_binary_plist_skips_what_is_nested_up_to_its_limits() {
    use plist::Value;
    let with = |extra: Value| {
        let mut settings = plist::Dictionary::from_iter([("notes", extra)]);
        settings.extend(Value::from_reader(std::io::Cursor::new(BINARY)).unwrap().into_dictionary().unwrap());
        let mut bytes = Vec::new();
        Value::from(settings).to_writer_binary(&mut bytes).unwrap();
        import(bytes).map(|effect| effect.emitters)
    };
    let nested = |depth| (0..depth).fold(Value::from("duration"), |inner, _| Value::from(vec![inner]));
    assert_eq!(with(nested(31)), Ok(import(BINARY).unwrap().emitters));
    assert!(with(nested(32)).unwrap_err().contains("nested more than 32"));
    // The file holds the text once.
    let repeated = |times| Value::from(vec![Value::from("x".repeat(8_000_000)); times]);
    assert!(with(repeated(8)).is_ok() && with(repeated(9)).unwrap_err().contains("limit of 64 MiB"));
}

#[test]
fn converting_never_replaces_a_texture_that_the_import_names_but_does_not_use() {
    let folder = TempDir::new().unwrap();
    let (named, data) = (folder.path().join("new-texture.png"), STANDARD.encode(encode_png(&dot()).unwrap()));
    fs::write(&named, "the artist's own").unwrap();
    let effect = import_in(&folder, pex(&format!("<texture name='new-texture.png' data='{data}'/>")), None).unwrap();
    let guard = Guard { inputs: Vec::new(), existing: Existing::Replace };
    let saved = format::save::save(&effect, None, &folder.path().join("new.toml"), &guard).unwrap();
    assert_eq!(saved.emitters[0].sprite.0, "new-texture-2.png");
    assert_eq!(fs::read(named).unwrap(), b"the artist's own");
}

#[test]
fn a_count_past_the_limit_is_clamped_with_a_warning() {
    let crowd = import(r#"{"maxParticles": 2e8, "particleLifespan": 900, "duration": -1}"#).unwrap();
    assert!(
        crowd.warnings.iter().any(|warning| warning.to_lowercase().contains("maxparticles")),
        "{:?}",
        crowd.warnings
    );
}
