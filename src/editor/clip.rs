//! Emitters on their way from one effect to another, or to another place in the same one.

use std::path::Path;

use super::emitters::{free_name, rename};
use crate::effect::emitter::Emitter;
use crate::effect::rules::MAX_EMITTERS;
use crate::effect::{Effect, Origin};
use crate::format::native::excerpt;
use crate::format::{Problem, images, native, save};

/// An effect that has only those emitters. Its text has their comments.
#[derive(Clone)]
pub(super) struct Clip(Effect);

impl Clip {
    /// An emitter of the effect whose text is `text`, with all that it starts.
    pub fn with_children(effect: &Effect, text: &str, index: usize) -> Self {
        let (mut chosen, links) = (vec![index], effect.links());
        while let Some(link) = links.iter().find(|(parent, child)| chosen.contains(parent) && !chosen.contains(child)) {
            chosen.push(link.1);
        }
        // They keep the order in which they are drawn, unless only being first would start this one.
        let first = usize::from(links.iter().any(|&(parent, child)| child == index && chosen.contains(&parent)));
        chosen[first..].sort_unstable();
        Self::of(effect, text, &chosen)
    }

    pub fn of(effect: &Effect, text: &str, chosen: &[usize]) -> Self {
        let mut clip = Effect {
            emitters: chosen.iter().map(|&index| effect.emitters[index].clone()).collect(),
            ..Effect::default()
        };
        clip.images = effect
            .images
            .iter()
            .filter(|image| clip.uses_image(image.0))
            .map(|(name, image)| (name.clone(), image.clone()))
            .collect();
        clip.about.target = effect.about.target.filter(|_| clip.first_needing_target().is_some());
        clip.origin = excerpt::extract(text, chosen).map_or(Origin::Nothing, |text| Origin::Native(text.into()));
        Self(clip)
    }

    /// From the system's clipboard, with images that lie in `folder`.
    pub fn read(text: &str, folder: &Path) -> Result<Self, Problem> {
        native::read_unfinished(text, &mut |name| images::load_sprite(&folder.join(name)).map(Into::into)).map(Self)
    }

    pub fn text(&self) -> String {
        save::to_text(&self.0, None, &[])
    }

    /// Puts the emitters at `index` of an effect whose images lie in `folder`, under names of their own.
    pub fn paste(&self, effect: &mut Effect, index: usize, folder: &Path) -> Result<(), String> {
        let mut clip = self.0.clone();
        if effect.emitters.len() + clip.emitters.len() > MAX_EMITTERS {
            return Err(format!("An effect has at most {MAX_EMITTERS} emitters"));
        }
        for own in 0..clip.emitters.len() {
            let old = clip.emitters[own].name.clone();
            if !old.is_empty() && effect.position_of(&old).is_some() {
                let name = free_name(&old, |name| effect.position_of(name).or(clip.position_of(name)).is_some());
                rename(&mut clip, own, &old, name);
            }
        }
        for (old, image) in &self.0.images {
            // Under a name that is another picture's here, it would turn into that one.
            let is_free = |name: &str| match effect.images.get(name) {
                Some(known) => known == image,
                None => {
                    !folder.join(name).exists()
                        || images::load_sprite(&folder.join(name)).is_ok_and(|found| found == **image)
                }
            };
            let mut names = [old.clone()].into_iter().chain((2..).map(|number| format!("pasted-{number}.png")));
            let name = names.find(|name| is_free(name)).expect("the names never run out");
            clip.emitters
                .iter_mut()
                .flat_map(Emitter::images_mut)
                .filter(|used| *used == old)
                .for_each(|used| used.clone_from(&name));
            effect.images.entry(name).or_insert(image.clone());
        }

        if let Origin::Native(text) = &effect.origin {
            let longer = excerpt::append(text, &Self(clip.clone()).text());
            effect.origin = Origin::Native(longer.map_or(text.clone(), Into::into));
        }
        effect.about.target = effect.about.target.or(clip.about.target);
        effect.emitters.splice(index..index, clip.emitters);
        Ok(())
    }
}
