//! Reads an effect's text, with the images that it names.

use std::collections::BTreeMap;
use std::sync::Arc;

use toml_edit::TableLike;

use super::exports;
use super::reader::{FORMAT, Location, Reader, key_span, tables};
use crate::effect::emitter::Emitter;
use crate::effect::rules::{self, MAX_EMITTERS, Violation, suggest};
use crate::effect::sprite::{Builtin, Image};
use crate::effect::{Effect, Origin};
use crate::format::Problem;
use crate::format::error::excerpt;

pub(crate) const MAX_BYTES: usize = 1 << 20;
/// The most pixels in all of one effect's images: one of the largest size.
const MAX_PIXELS: usize = 1 << 26;

/// Finds the image that an emitter names.
pub(crate) type ImageLoader<'a> = dyn FnMut(&str) -> Result<Arc<Image>, Problem> + 'a;

pub(crate) fn read(text: &str, images: &mut ImageLoader<'_>) -> Result<Effect, Problem> {
    read_checking(text, images, rules::check)
}

/// Reads an effect in the middle of being edited, which may break the rules between keys.
pub(crate) fn read_unfinished(text: &str, images: &mut ImageLoader<'_>) -> Result<Effect, Problem> {
    read_checking(text, images, |_| Ok(()))
}

/// Checks an effect that is to be started without a target.
pub(crate) fn check_target(effect: &Effect) -> Result<(), Problem> {
    let Err(broken) = rules::check_target(effect) else { return Ok(()) };
    let Origin::Native(text) = &effect.origin else { return Err(Problem::new(broken.message).about(broken.key)) };
    // Reading the text again gives the error its line number.
    read_checking(text, &mut |name| Ok(effect.images[name].clone()), rules::check_target)?;
    Ok(())
}

fn read_checking(
    text: &str,
    images: &mut ImageLoader<'_>,
    check: fn(&Effect) -> Result<(), Violation>,
) -> Result<Effect, Problem> {
    let reader = Reader { text };
    let document = reader.parse(MAX_BYTES, FORMAT)?;
    let root = document.as_table();
    let mut effect = Effect { origin: Origin::Native(text.into()), ..Effect::default() };
    reader.record(root, &mut effect.about, "", &["format", "emitter", "export"])?;
    effect.exports = exports::read(&reader, root)?;
    let tables = emitter_tables(&reader, root)?;
    for (table, _) in &tables {
        reader.record(*table, effect.emitters.push_mut(Emitter::default()), "", &[])?;
    }

    let blame = |problem: Problem, emitter: usize, key: &str| {
        let (table, header) = &tables[emitter];
        reader.place(problem.about(key), key_span(*table, key).or(header.clone()))
    };
    check(&effect).map_err(|broken| blame(Problem::new(broken.message), broken.emitter, broken.key))?;
    for (index, emitter) in effect.emitters.iter().enumerate() {
        for (key, name) in emitter.images() {
            attach_image(&mut effect.images, key, name, images).map_err(|problem| blame(problem, index, key))?;
        }
    }
    // Check again, because an image may have brought a flipbook's grid.
    check(&effect).map_err(|broken| blame(Problem::new(broken.message), broken.emitter, broken.key))?;
    Ok(effect)
}

fn attach_image(
    attached: &mut BTreeMap<String, Arc<Image>>,
    key: &str,
    name: &str,
    images: &mut ImageLoader<'_>,
) -> Result<(), Problem> {
    let is_mask = key == "mask";
    if Builtin::named(name).is_some() {
        let message = format!("must be an image file, and \"{name}\" is a built-in sprite");
        return if is_mask { Err(Problem::new(message)) } else { Ok(()) };
    }
    let loaded = attached.get(name).cloned().map_or_else(|| images(name), Ok);
    let may_be_misspelt_builtin = !is_mask && !name.contains('.');
    if loaded.is_err() && may_be_misspelt_builtin {
        return Err(Problem::new(format!(
            "\"{}\" is neither an image file nor a built-in sprite; {}",
            excerpt(name),
            suggest(name, Builtin::NAMES.iter().copied())
        )));
    }
    let image = loaded?;
    if is_mask && image.mask().is_none() {
        return Err(Problem::new(format!("the image {} is wholly clear, so nothing can be born in it", excerpt(name))));
    }
    attached.insert(name.into(), image);
    if attached.values().map(|image| image.pixels.len()).sum::<usize>() > MAX_PIXELS {
        return Err(Problem::new(format!("the effect's images have more than {MAX_PIXELS} pixels in all")));
    }
    Ok(())
}

fn emitter_tables<'a>(
    reader: &Reader<'_>,
    root: &'a dyn TableLike,
) -> Result<Vec<(&'a dyn TableLike, Location)>, Problem> {
    let found = root.get("emitter").and_then(tables).unwrap_or_default();
    let (message, span) = match found.get(MAX_EMITTERS) {
        Some((_, span)) => (format!("an effect has at most {MAX_EMITTERS} emitters"), span.clone()),
        None if found.is_empty() => {
            ("an effect needs at least one [[emitter]] table".into(), key_span(root, "emitter"))
        }
        None => return Ok(found),
    };
    Err(reader.place(Problem::new(message).about("emitter"), span))
}
