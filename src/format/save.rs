//! Saves an effect as a native file, with any images that would not be found from there.

use std::collections::BTreeMap;
use std::path::Path;

use super::files::{self, Draft, Existing, Finished, WriteError};
use super::images;
use super::native::{amend, write};
use crate::effect::{Effect, Origin};

/// Writes `effect`, which was read `from` a file, and returns it as the new file holds it.
pub(crate) fn save(effect: &Effect, from: Option<&Path>, to: &Path, existing: Existing) -> Result<Effect, WriteError> {
    let draft = Draft::create(to, existing)?;
    let mut saved = Effect { images: BTreeMap::new(), warnings: Vec::new(), ..effect.clone() };
    let mut finished = Vec::new();
    let in_use =
        effect.images.iter().filter(|(name, _)| effect.emitters.iter().any(|emitter| emitter.sprite.0 == **name));
    let mut copies = (1..).map(|number| {
        let suffix = if number == 1 { String::new() } else { format!("-{number}") };
        format!("{}-texture{suffix}.png", to.file_stem().unwrap_or_default().to_string_lossy())
    });
    for (old_name, image) in in_use {
        let found_from = |file: &Path| files::beside(file, old_name).canonicalize().ok();
        let mut name = old_name.clone();
        if effect.origin == Origin::Import || found_from(to).is_none() || found_from(to) != from.and_then(found_from) {
            name = copies.find(|name| !effect.images.contains_key(name)).expect("the names never run out");
            finished.push(images::write_png(Draft::create(&to.with_file_name(&name), existing)?, image)?);
        }
        for (emitter, _) in saved.emitters.iter_mut().zip(&effect.emitters).filter(|(_, old)| old.sprite.0 == *old_name)
        {
            emitter.sprite.0.clone_from(&name);
        }
        saved.images.insert(name, image.clone());
    }

    let text = match &effect.origin {
        Origin::Native(text) => amend::amend(text, &saved, from),
        Origin::Nothing | Origin::Import => None,
    };
    let notes: String =
        effect.warnings.iter().map(|warning| format!("# {}\n", warning.replace(char::is_control, " "))).collect();
    let text = text.unwrap_or_else(|| notes + &write::to_text(&saved));
    finished.push(draft.holding(text.as_bytes())?);
    // The effect comes last, so that it never names an image that is not there.
    finished.into_iter().try_for_each(Finished::publish)?;
    Ok(Effect { origin: Origin::Native(text.into()), ..saved })
}
