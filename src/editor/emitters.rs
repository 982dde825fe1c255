//! Adding, renaming, moving, hiding and removing emitters, and keeping the effect valid while it is edited.

use crate::effect::Effect;
use crate::effect::aim::DEFAULT_TARGET;
use crate::effect::color::Rgba;
use crate::effect::emitter::{Cause, Emitter, Shape};
use crate::effect::parts::{Blend, Trigger};
use crate::effect::rules::MAX_EMITTERS;
use crate::effect::sprite::Builtin;
use crate::effect::values::{Curve, Gradient, Segments, Span, Stops};

const FIRST_RADIUS: f32 = 60.0;
const FIRST_SHARDS: f32 = 24.0;
const FIRST_RAMP: [Rgba; 3] = [Rgba([150, 20, 30, 255]), Rgba([255, 130, 20, 255]), Rgba([255, 240, 170, 255])];
/// The name and the burst of the emitter that a new trigger starts, in the order of [`triggers`].
const FIRST_CHILDREN: [(&str, f32); Cause::COUNT] = [("trail", 1.0), ("splash", 5.0), ("child", 6.0), ("hit", 12.0)];

fn triggers(emitter: &mut Emitter) -> [&mut Option<Trigger>; Cause::COUNT] {
    [&mut emitter.on_path, &mut emitter.on_impact, &mut emitter.on_death, &mut emitter.on_arrive]
}

pub(super) fn free_name(stem: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let stem = stem.trim_end_matches(|c: char| c.is_ascii_digit() || c == ' ');
    let stem = if stem.is_empty() { "emitter" } else { stem };
    let mut names = [stem.to_owned()].into_iter().chain((2..).map(|number| format!("{stem} {number}")));
    names.find(|name| !is_taken(name)).expect("the names never run out")
}

/// Puts `emitter` at `index` under a name of its own, if there is room.
pub(super) fn insert(effect: &mut Effect, index: usize, mut emitter: Emitter) -> Option<usize> {
    emitter.name = free_name(&emitter.name, |name| effect.position_of(name).is_some());
    if effect.emitters.len() >= MAX_EMITTERS {
        return None;
    }
    effect.emitters.insert(index, emitter);
    Some(index)
}

/// A small burst in every direction.
pub(super) fn fresh(name: &str, count: f32) -> Emitter {
    Emitter {
        name: name.into(),
        burst: Some(Span::fixed(count)),
        life: Some(Span::fixed(0.6)),
        speed: Span::new(30.0, 90.0),
        spread: Span::fixed(360.0),
        ..Emitter::default()
    }
}

pub(super) fn remove(effect: &mut Effect, index: usize) {
    let name = effect.emitters.remove(index).name;
    for trigger in effect.emitters.iter_mut().flat_map(triggers) {
        trigger.take_if(|trigger| trigger.emit.0 == name);
    }
}

/// Renames an emitter, and updates the triggers that use its `old` name.
pub(super) fn rename(effect: &mut Effect, index: usize, old: &str, name: String) {
    for trigger in effect.emitters.iter_mut().flat_map(triggers).flatten() {
        if !old.is_empty() && trigger.emit.0 == old {
            trigger.emit.0.clone_from(&name);
        }
    }
    effect.emitters[index].name = name;
}

/// The emitters' old indices, in their order after the `moved` ones are put just before index `gap`. Returns `None` if
/// the order stays the same, or if the move would change what a click starts. The first emitter always starts at once,
/// so an emitter that a trigger starts may neither become the first nor stop being the first.
pub(super) fn order_after_move(effect: &Effect, moved: &[usize], gap: usize) -> Option<Vec<usize>> {
    let count = effect.emitters.len();
    let stays = |index: &usize| !moved.contains(index);
    let gap = gap.min(count);
    let order: Vec<_> = (0..gap).filter(stays).chain(moved.iter().copied()).chain((gap..count).filter(stays)).collect();
    let links = effect.links();
    let is_triggered = |index| links.iter().any(|&(parent, child)| child == index && parent != index);
    let keeps_starts = order[0] == 0 || !(is_triggered(0) || is_triggered(order[0]));
    (keeps_starts && !order.is_sorted()).then_some(order)
}

pub(super) fn reorder(effect: &mut Effect, order: &[usize]) {
    effect.emitters = order.iter().map(|&old| effect.emitters[old].clone()).collect();
}

/// The width of one frame of an emitter's image, if it has one.
fn frame_width(effect: &Effect, emitter: &Emitter) -> Option<f32> {
    let image = effect.images.get(&emitter.sprite.0)?;
    Some((image.width / effect.flipbook_of(emitter).columns).max(1) as f32)
}

/// Makes an emitter show its new image as the file looks: at the image's own size, and alpha-blended.
pub(super) fn show_as_it_is(effect: &mut Effect, index: usize) {
    let Some(width) = frame_width(effect, &effect.emitters[index]) else { return };
    let emitter = &mut effect.emitters[index];
    if emitter.matter.is_some() || emitter.beam.is_some() {
        return;
    }
    emitter.blend = Blend::Alpha;
    if emitter.shape == Shape::Pieces {
        emitter.extent = glam::Vec3::X * width;
    } else if emitter.ring.is_none() {
        emitter.size = Span::fixed(width);
        emitter.end_size = None;
        emitter.aspect = None;
    }
}

/// When a key has just been switched on, sets the other keys that it needs in order to be seen.
fn complete(emitter: &mut Emitter, before: &Emitter) {
    if emitter.shape == Shape::Path && before.shape != Shape::Path {
        emitter.path.get_or_insert_default();
    } else if emitter.path.is_some() && before.path.is_none() {
        emitter.shape = Shape::Path;
    } else if emitter.path.is_none() && before.path.is_some() && emitter.shape == Shape::Path {
        emitter.shape = Shape::Point;
    }
    if emitter.shape == Shape::Pieces && before.shape != Shape::Pieces {
        emitter.burst = Some(Span::fixed(FIRST_SHARDS));
        emitter.extent = glam::Vec3::X * emitter.size.max.max(emitter.extent.x);
        emitter.rate = None;
        emitter.spacing = None;
        emitter.flipbook = None;
        emitter.rate_curve = Curve::constant(1.0);
    }
    if emitter.matte.is_some() && before.matte.is_none() && !emitter.erodes() {
        emitter.erode = Curve::default();
    }
    if emitter.ramp == Some(Gradient::default()) && before.ramp.is_none() {
        emitter.ramp = Some(Stops([0.0, 0.5, 1.0].into_iter().zip(FIRST_RAMP).collect(), Segments::Straight));
    }
}

/// The effect with only one emitter visible. The others keep running, because their triggers may start that one.
pub(super) fn solo(effect: &Effect, index: usize) -> Effect {
    let mut effect = effect.clone();
    for (_, other) in effect.emitters.iter_mut().enumerate().filter(|other| other.0 != index) {
        other.size = Span::ZERO;
        other.end_size = None;
        other.trail = None;
        other.opacity = Curve::constant(0.0);
    }
    effect
}

/// Updates the rest of the effect after an edit to emitter `index`, which was `before` until the edit.
pub(super) fn follow_edit(effect: &mut Effect, index: usize, before: &Emitter) {
    if effect.emitters[index].name != before.name {
        let wanted = std::mem::take(&mut effect.emitters[index].name);
        let is_taken = |name: &str| effect.position_of(name).is_some();
        let name = if wanted.is_empty() || is_taken(&wanted) { free_name(&wanted, is_taken) } else { wanted };
        rename(effect, index, &before.name, name);
    }

    // An image that is at its own size stays so when it is cut into frames.
    let had_own_size = frame_width(effect, before).is_some_and(|width| before.size == Span::fixed(width));
    let own_size = frame_width(effect, &effect.emitters[index]).map(Span::fixed);
    let emitter = &mut effect.emitters[index];
    if had_own_size
        && emitter.flipbook != before.flipbook
        && let Some(size) = own_size
    {
        emitter.size = size;
    }
    complete(emitter, before);
    let is_round = matches!(emitter.shape, Shape::Circle | Shape::Ring | Shape::Sphere);
    if emitter.shape != before.shape && is_round && emitter.radius == 0.0 {
        emitter.radius = FIRST_RADIUS;
    }
    if emitter.on_impact.is_some() && before.on_impact.is_none() {
        emitter.floor.get_or_insert_default();
    }
    if emitter.on_arrive.is_some() && before.on_arrive.is_none() {
        emitter.seek.get_or_insert_default();
    }
    if emitter.shape != Shape::Image {
        emitter.mask = Default::default();
        emitter.mask_color = false;
    }
    if !emitter.rate_curve.is_one() && before.rate_curve.is_one() {
        emitter.duration.get_or_insert(Span::ONE);
    }
    if emitter.key_needing_target().is_some() && before.key_needing_target().is_none() {
        effect.about.target.get_or_insert(DEFAULT_TARGET);
    }
    if Builtin::named(&emitter.sprite.0).is_some() {
        emitter.flipbook = None;
    }
    add_children_for_new_triggers(effect, index);
    let Effect { images, emitters, .. } = effect;
    images.retain(|name, _| emitters.iter().flat_map(Emitter::images).any(|used| used.1 == name));
}

/// A new trigger gets an emitter of its own, so that something happens at once.
fn add_children_for_new_triggers(effect: &mut Effect, index: usize) {
    for (cause, (name, count)) in FIRST_CHILDREN.into_iter().enumerate() {
        let is_new = effect.emitters[index].triggers()[cause].is_some_and(|trigger| trigger.emit.0.is_empty());
        if is_new && let Some(child) = insert(effect, effect.emitters.len(), fresh(name, count)) {
            let name = effect.emitters[child].name.clone();
            triggers(&mut effect.emitters[index])[cause].get_or_insert_default().emit.0 = name;
        }
    }
}
