//! Adding, copying, renaming and removing emitters, and keeping the effect valid while it is edited.

use crate::effect::Effect;
use crate::effect::aim::USUAL_TARGET;
use crate::effect::emitter::{Cause, Emitter, Shape};
use crate::effect::parts::Trigger;
use crate::effect::rules::MAX_EMITTERS;
use crate::effect::sprite::Builtin;
use crate::effect::values::Span;

const FIRST_RADIUS: f32 = 60.0;

fn triggers(emitter: &mut Emitter) -> [&mut Option<Trigger>; Cause::COUNT] {
    [&mut emitter.on_path, &mut emitter.on_impact, &mut emitter.on_death, &mut emitter.on_arrive]
}

fn free_name(effect: &Effect, stem: &str) -> String {
    let stem = stem.trim_end_matches(|c: char| c.is_ascii_digit() || c == ' ');
    let stem = if stem.is_empty() { "emitter" } else { stem };
    let mut names = [stem.to_owned()].into_iter().chain((2..).map(|number| format!("{stem} {number}")));
    names.find(|name| effect.position_of(name).is_none()).expect("the names never run out")
}

/// Puts `emitter` at `index` under a name of its own, if there is room.
pub(super) fn insert(effect: &mut Effect, index: usize, mut emitter: Emitter) -> Option<usize> {
    emitter.name = free_name(effect, &emitter.name);
    (effect.emitters.len() < MAX_EMITTERS).then(|| effect.emitters.insert(index, emitter))?;
    Some(index)
}

/// A small burst in every direction.
pub(super) fn fresh(name: &str, count: f32) -> Emitter {
    let (speed, spread) = (Span::new(30.0, 90.0), Span::fixed(360.0));
    Emitter {
        name: name.into(),
        burst: Some(Span::fixed(count)),
        life: Some(Span::fixed(0.6)),
        speed,
        spread,
        ..Emitter::default()
    }
}

pub(super) fn remove(effect: &mut Effect, index: usize) {
    let name = effect.emitters.remove(index).name;
    for trigger in effect.emitters.iter_mut().flat_map(triggers) {
        trigger.take_if(|trigger| trigger.emit.0 == name);
    }
}

/// Does what an edit of emitter `index`, which was `before`, implies for the rest.
pub(super) fn follow_edit(effect: &mut Effect, index: usize, before: &Emitter) {
    if effect.emitters[index].name != before.name {
        let wanted = std::mem::take(&mut effect.emitters[index].name);
        let name = if wanted.is_empty() || effect.position_of(&wanted).is_some() {
            free_name(effect, &wanted)
        } else {
            wanted
        };
        for trigger in
            effect.emitters.iter_mut().flat_map(triggers).flatten().filter(|trigger| trigger.emit.0 == before.name)
        {
            trigger.emit.0.clone_from(&name);
        }
        effect.emitters[index].name = name;
    }

    let emitter = &mut effect.emitters[index];
    if emitter.shape != before.shape
        && matches!(emitter.shape, Shape::Circle | Shape::Ring | Shape::Sphere)
        && emitter.radius == 0.0
    {
        emitter.radius = FIRST_RADIUS;
    }
    if emitter.on_impact.is_some() && before.on_impact.is_none() {
        emitter.floor.get_or_insert_default();
    }
    if emitter.on_arrive.is_some() && before.on_arrive.is_none() {
        emitter.seek.get_or_insert_default();
    }
    if emitter.shape != Shape::Image {
        (emitter.mask, emitter.mask_color) = Default::default();
    }
    if !emitter.rate_curve.is_one() && before.rate_curve.is_one() {
        emitter.duration.get_or_insert(Span::ONE);
    }
    if emitter.key_needing_target().is_some() && before.key_needing_target().is_none() {
        effect.about.target.get_or_insert(USUAL_TARGET);
    }
    if Builtin::named(&emitter.sprite.0).is_some() {
        emitter.flipbook = None;
    }
    // A new trigger gets an emitter of its own, so that something happens at once.
    for (cause, (name, count)) in
        [("trail", 1.0), ("splash", 5.0), ("child", 6.0), ("hit", 12.0)].into_iter().enumerate()
    {
        if effect.emitters[index].triggers()[cause].is_some_and(|trigger| trigger.emit.0.is_empty())
            && let Some(child) = insert(effect, effect.emitters.len(), fresh(name, count))
        {
            let name = effect.emitters[child].name.clone();
            triggers(&mut effect.emitters[index])[cause].get_or_insert_default().emit.0 = name;
        }
    }
    let Effect { images, emitters, .. } = effect;
    images.retain(|name, _| emitters.iter().flat_map(Emitter::images).any(|used| used.1 == name));
}
