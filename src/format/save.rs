//! Saves an effect as a native file, with any images that would not be found from there.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use super::guard::{Guard, WriteError, place_of};
use super::native::{self, update, write};
use super::outputs::Outputs;
use super::{files, images};
use crate::effect::emitter::Emitter;
use crate::effect::sprite::Image;
use crate::effect::{Effect, Origin};

/// Writes `effect`, which was read `from` a file, and returns it as the new file holds it.
pub(crate) fn save(effect: &Effect, from: Option<&Path>, to: &Path, guard: &Guard) -> Result<Effect, WriteError> {
    let (saved, outputs) = plan(effect, from, to)?;
    outputs.write(guard)?;
    Ok(saved)
}

/// [`save`], with the writing left to do.
pub(super) fn plan(effect: &Effect, from: Option<&Path>, to: &Path) -> Result<(Effect, Outputs), WriteError> {
    let mut saved = Effect { images: BTreeMap::new(), unused_image: None, warnings: Vec::new(), ..effect.clone() };
    let mut outputs = Outputs::default();
    let copies = (1..).map(|number| {
        let suffix = if number == 1 { String::new() } else { format!("-{number}") };
        format!("{}-texture{suffix}.png", to.file_stem().unwrap_or_default().to_string_lossy())
    });
    let mut copies = copies.filter(|name| {
        // Saving may replace the edited file, but not the images beside it.
        let is_neighbour = from == Some(to) && to.with_file_name(name).exists();
        let is_named_by_effect = effect.images.contains_key(name) || effect.unused_image.as_ref() == Some(name);
        !is_named_by_effect && !is_neighbour
    });
    let mut new_names = BTreeMap::new();
    for (old_name, image) in effect.images.iter().filter(|(name, _)| effect.uses_image(name)) {
        let found = if effect.origin == Origin::Import { None } else { name_from(to, old_name, image, from) };
        let name = found.unwrap_or_else(|| {
            let name = copies.next().expect("the names never run out");
            outputs.add_image(to.with_file_name(&name), image.clone());
            name
        });
        saved.images.insert(name.clone(), image.clone());
        new_names.insert(old_name, name);
    }
    for used in saved.emitters.iter_mut().flat_map(Emitter::images_mut) {
        if let Some(name) = new_names.get(used) {
            used.clone_from(name);
        }
    }

    let text = to_text(&saved, from, &effect.warnings);
    if let Err(problem) = native::read(&text, &mut |name| Ok(saved.images[name].clone())) {
        let reason = format!("it would not load again: {}", problem.message);
        return Err(WriteError::Io(to.into(), io::Error::other(reason)));
    }
    saved.origin = Origin::Native(text.as_str().into());
    outputs.add_text(to, text);
    Ok((saved, outputs))
}

/// The name under which an effect saved at `to` can find an `image` on disk, or `None` if the image must be copied.
/// `name` is the image's name in the file `from`. An effect with no file names its images from the current folder.
fn name_from(to: &Path, name: &str, image: &Image, from: Option<&Path>) -> Option<String> {
    let found_from = |file: &Path| files::beside(file, name).canonicalize().ok();
    if let Some(from) = from {
        let is_same_file = found_from(to).is_some() && found_from(to) == found_from(from);
        return is_same_file.then(|| name.into());
    }
    let file = place_of(Path::new(name));
    let inside = file.strip_prefix(files::folder_of(&place_of(to))).ok()?.to_str()?;
    let is_unchanged = images::load_sprite(&file).is_ok_and(|found| found == *image);
    // A bare name could be a built-in sprite's.
    let start = if inside.contains('.') { "" } else { "./" };
    is_unchanged.then(|| format!("{start}{}", inside.replace(std::path::MAIN_SEPARATOR, "/")))
}

/// The effect's original text, changed as little as possible. Without one, a fresh text with the `notes` as comments.
pub(crate) fn to_text(effect: &Effect, from: Option<&Path>, notes: &[String]) -> String {
    let updated = match &effect.origin {
        Origin::Native(text) => update::update_in_place(text, effect, from),
        Origin::Nothing | Origin::Import => None,
    };
    let notes = notes.iter().map(|note| format!("# {}\n", note.replace(char::is_control, " ")));
    updated.unwrap_or_else(|| notes.collect::<String>() + &write::to_text(effect))
}
