//! Emitters that have been copied, to be pasted into another effect or elsewhere in the same one.

use std::path::Path;

use super::emitters::{free_name, rename};
use crate::effect::emitter::Emitter;
use crate::effect::rules::MAX_EMITTERS;
use crate::effect::{Effect, Origin};
use crate::format::native::excerpt;
use crate::format::{Problem, images, native, save};

/// An effect that has only the copied emitters. Its text keeps their comments.
#[derive(Clone)]
pub(super) struct CopiedEmitters(Effect);

impl CopiedEmitters {
    /// Copies an emitter with all the emitters that it starts. `text` is the effect's text.
    pub fn with_children(effect: &Effect, text: &str, index: usize) -> Self {
        let links = effect.links();
        let mut chosen = vec![index];
        while let Some(link) = links.iter().find(|(parent, child)| chosen.contains(parent) && !chosen.contains(child)) {
            chosen.push(link.1);
        }
        // The emitters keep the order in which they are drawn. But if a trigger among them starts the copied emitter,
        // that one stays first, because otherwise nothing would start it.
        let is_in_cycle = links.iter().any(|&(parent, child)| child == index && chosen.contains(&parent));
        let first_sorted = if is_in_cycle { 1 } else { 0 };
        chosen[first_sorted..].sort_unstable();
        Self::of(effect, text, &chosen)
    }

    pub fn of(effect: &Effect, text: &str, chosen: &[usize]) -> Self {
        let mut copied = Effect {
            emitters: chosen.iter().map(|&index| effect.emitters[index].clone()).collect(),
            ..Effect::default()
        };
        for (name, image) in &effect.images {
            if copied.uses_image(name) {
                copied.images.insert(name.clone(), image.clone());
            }
        }
        copied.about.target = if copied.first_needing_target().is_some() { effect.about.target } else { None };
        copied.origin = excerpt::extract(text, chosen).map_or(Origin::Nothing, |text| Origin::Native(text.into()));
        Self(copied)
    }

    /// Reads text from the system's clipboard. Its images are looked for in `folder`.
    pub fn read(text: &str, folder: &Path) -> Result<Self, Problem> {
        native::read_unfinished(text, &mut |name| images::load_sprite(&folder.join(name)).map(Into::into)).map(Self)
    }

    pub fn text(&self) -> String {
        save::to_text(&self.0, None, &[])
    }

    /// Puts the emitters at `index` of an effect whose images lie in `folder`, under names of their own.
    pub fn paste(&self, effect: &mut Effect, index: usize, folder: &Path) -> Result<(), String> {
        let mut copied = self.0.clone();
        if effect.emitters.len() + copied.emitters.len() > MAX_EMITTERS {
            return Err(format!("An effect has at most {MAX_EMITTERS} emitters"));
        }
        for own in 0..copied.emitters.len() {
            let old = copied.emitters[own].name.clone();
            if !old.is_empty() && effect.position_of(&old).is_some() {
                let name = free_name(&old, |name| effect.position_of(name).or(copied.position_of(name)).is_some());
                rename(&mut copied, own, &old, name);
            }
        }
        for (old, image) in &self.0.images {
            // The image needs a name that no other picture has here, or that picture would replace it.
            let is_free = |name: &str| match effect.images.get(name) {
                Some(known) => known == image,
                None => {
                    !folder.join(name).exists()
                        || images::load_sprite(&folder.join(name)).is_ok_and(|found| found == **image)
                }
            };
            let mut names = [old.clone()].into_iter().chain((2..).map(|number| format!("pasted-{number}.png")));
            let name = names.find(|name| is_free(name)).expect("the names never run out");
            for used in copied.emitters.iter_mut().flat_map(Emitter::images_mut) {
                if used == old {
                    used.clone_from(&name);
                }
            }
            effect.images.entry(name).or_insert(image.clone());
        }

        if let Origin::Native(text) = &effect.origin {
            let longer = excerpt::append(text, &Self(copied.clone()).text());
            effect.origin = Origin::Native(longer.map_or(text.clone(), Into::into));
        }
        effect.about.target = effect.about.target.or(copied.about.target);
        effect.emitters.splice(index..index, copied.emitters);
        Ok(())
    }
}
