//! Saves an effect as a native file, with any images that would not be found from there.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use super::draft::{Draft, Finished};
use super::guard::{Guard, WriteError};
use super::native::{self, amend, write};
use super::{files, images};
use crate::effect::emitter::Emitter;
use crate::effect::{Effect, Origin};

/// Writes `effect`, which was read `from` a file, and returns it as the new file holds it.
pub(crate) fn save(effect: &Effect, from: Option<&Path>, to: &Path, guard: &Guard) -> Result<Effect, WriteError> {
    let mut saved = Effect { images: BTreeMap::new(), unused_image: None, warnings: Vec::new(), ..effect.clone() };
    let mut copied = Vec::new();
    let in_use = effect.images.iter().filter(|(name, _)| effect.uses_image(name));
    let mut copies = (1..).map(|number| {
        let suffix = if number == 1 { String::new() } else { format!("-{number}") };
        format!("{}-texture{suffix}.png", to.file_stem().unwrap_or_default().to_string_lossy())
    });
    // Leave to replace a file that is being edited is no leave to replace its neighbours.
    let is_anothers = |name: &str| from == Some(to) && to.with_file_name(name).exists();
    for (old_name, image) in in_use {
        let found_from = |file: &Path| files::beside(file, old_name).canonicalize().ok();
        let mut name = old_name.clone();
        if effect.origin == Origin::Import || found_from(to).is_none() || found_from(to) != from.and_then(found_from) {
            name = copies
                .find(|name| {
                    !effect.images.contains_key(name)
                        && effect.unused_image.as_ref() != Some(name)
                        && !is_anothers(name)
                })
                .expect("the names never run out");
            copied.push((to.with_file_name(&name), image));
        }
        // No new name is an old one, so none is changed twice.
        let names = saved.emitters.iter_mut().flat_map(Emitter::images_mut);
        names.filter(|used| *used == old_name).for_each(|used| used.clone_from(&name));
        saved.images.insert(name, image.clone());
    }

    let text = to_text(&saved, from, &effect.warnings);
    if let Err(problem) = native::read(&text, &mut |name| Ok(saved.images[name].clone())) {
        return Err(WriteError::Io(
            to.into(),
            io::Error::other(format!("it would not load again: {}", problem.message)),
        ));
    }

    guard.check(copied.iter().map(|copy| &*copy.0).chain([to]))?;
    let images = copied.iter().map(|(path, image)| images::write_sprite(Draft::create(path, guard)?, image));
    let mut finished = images.collect::<Result<Vec<_>, _>>()?;
    finished.push(Draft::create(to, guard)?.holding(text.as_bytes())?);
    // The effect comes last, so that it never names an image that is not there.
    finished.into_iter().try_for_each(Finished::publish)?;
    Ok(Effect { origin: Origin::Native(text.into()), ..saved })
}

/// The text that the effect was read `from`, changed as little as can be, or else a fresh one under the `notes`.
pub(crate) fn to_text(effect: &Effect, from: Option<&Path>, notes: &[String]) -> String {
    let amended = match &effect.origin {
        Origin::Native(text) => amend::amend(text, effect, from),
        Origin::Nothing | Origin::Import => None,
    };
    let notes = notes.iter().map(|note| format!("# {}\n", note.replace(char::is_control, " ")));
    amended.unwrap_or_else(|| notes.collect::<String>() + &write::to_text(effect))
}
