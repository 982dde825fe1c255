use std::path::Path;

use tempfile::TempDir;

use super::generate::mangle;
use super::random_effect;
use crate::effect::values::Span;
use crate::effect::{Effect, Origin};
use crate::format::Source;
use crate::format::unsaved::{Index, UnsavedEffect, UnsavedWriter};
use crate::testing::soak;

/// Format 1, of an effect that breaks a rule.
const SAMPLE: &str = include_str!("../../../tests/data/unsaved-1.json");

#[test]
fn the_sample_opens_and_a_newer_format_is_named() {
    let work = Index::read(SAMPLE.as_bytes()).unwrap().work(Path::new("")).unwrap();
    assert_eq!((work.source.to_string(), work.effect.name()), ("fire".into(), "Sample"));
    assert_eq!(work.effect.emitters[0].burst, Some(Span::fixed(7.0)));
    assert!(Index::read(SAMPLE.replace(": 1", ": 2").as_bytes()).unwrap_err().message.contains("has format 2"));
}

#[test]
fn each_version_comes_back_whole_and_old_images_go() {
    let (folder, mut writer) = (TempDir::new().unwrap(), UnsavedWriter::default());
    let import = Effect::load(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/spark.plist")).unwrap();
    for effect in [import].into_iter().chain((0..soak(10)).map(random_effect)) {
        let work = UnsavedEffect { source: Source::File(folder.path().join("a")), effect, base: Origin::Import };
        writer.write(folder.path(), &work).unwrap();
        let UnsavedEffect { source, effect, base } = Index::load(folder.path()).unwrap().work(folder.path()).unwrap();
        assert_eq!(folder.path().read_dir().unwrap().count(), 1 + effect.images.len());
        assert_eq!(
            UnsavedEffect {
                source,
                base,
                effect: Effect {
                    origin: work.effect.origin.clone(),
                    unused_image: work.effect.unused_image.clone(),
                    ..effect
                }
            },
            work
        );
    }
}

#[test]
fn mangled_work_is_refused_or_opens() {
    let rng = &mut fastrand::Rng::with_seed(4);
    let opens =
        |_: &u64| Index::read(&mangle(SAMPLE.as_bytes(), rng)).is_ok_and(|index| index.work(Path::new("")).is_ok());
    assert!((1..soak(1500)).contains(&((0..soak(1500)).filter(opens).count() as u64)));
}

#[cfg(feature = "editor")]
#[test]
fn remembered_exports_are_read_whole_or_refused() {
    use crate::commands::export::Options;
    use crate::format::remembered::Remembered;
    let sample = include_str!("../../../tests/data/exports-1.json");
    let options = |bytes: &[u8]| Options::from_words(Remembered::read(bytes).ok()?.exports.get("fire")?).ok();
    assert_eq!(options(sample.as_bytes()).map(|options| (options.frames, options.trim)), Some((Some(16), true)));
    assert!(Remembered::read(sample.replace(": 1", ": 2").as_bytes()).unwrap_err().message.contains("format 2"));
    for seed in 0..crate::testing::soak(500) {
        let mangled = options(&super::generate::mangle(sample.as_bytes(), &mut fastrand::Rng::with_seed(seed)));
        mangled.inspect(|read| {
            assert_eq!(Options::from_words(&read.to_words()).ok().map(|again| again.to_words()), Some(read.to_words()))
        });
    }
}
