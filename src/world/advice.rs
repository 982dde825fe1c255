//! What is allowed in a world, but will not do what its author seems to expect.

use glam::Vec2;

use super::{FieldKind, ForceField, Motion, Mounting, World};
use crate::effect::advice::{advice as effect_advice, too_far};
use crate::effect::matter::MAX_ACCELERATION;
use crate::effect::schema::Record;

/// A sentence for each likely mistake.
pub(crate) fn advice(world: &World) -> Vec<String> {
    let mut notes = Vec::new();
    for (name, effect) in &world.effects {
        let mut places = world.places.iter().filter(|place| place.effect == *name);
        let largest_scale = places.clone().map(|place| place.scale).fold(0.0, f32::max);
        let first_too_far = places.find_map(|place| too_far(effect, place.at, place.aim()));
        for note in effect_advice(effect, largest_scale).into_iter().chain(first_too_far) {
            notes.push(format!("{name}: {note}"));
        }
    }
    let gravities = gravities_of_matter(world);
    for (number, field) in (1..).zip(&world.fields) {
        let strongest = gravities.iter().map(|&gravity| strongest_pull(field, gravity)).fold(0.0, f32::max);
        if strongest > MAX_ACCELERATION {
            notes.push(format!(
                "field {number}: with gravity, its `strength` of {} px/s² comes to {strongest:.0}, which is held to \
                 {MAX_ACCELERATION} px/s², the limit on all forces on matter",
                field.strength
            ));
        }
    }
    for (number, wall) in (1..).zip(&world.walls) {
        if let Some((key, motions)) = idle_key(&wall.mounting) {
            notes.push(format!("wall {number}: `{key}` needs a `motion` of {motions}"));
        }
    }
    notes
}

fn gravities_of_matter(world: &World) -> Vec<Vec2> {
    let emitters = world.effects.values().flat_map(|effect| &effect.emitters);
    emitters.filter(|emitter| emitter.matter.is_some()).map(|emitter| emitter.gravity().truncate()).collect()
}

fn strongest_pull(field: &ForceField, gravity: Vec2) -> f32 {
    match field.kind {
        FieldKind::Wind => (gravity + Vec2::from_angle(field.direction.to_radians()) * field.strength).length(),
        // At some point around its centre, such a field pulls in the same direction as gravity.
        FieldKind::Attract | FieldKind::Vortex => gravity.length() + field.strength.abs(),
    }
}

/// A key that the wall's motion ignores, and the motions that would use that key.
fn idle_key(mounting: &Mounting) -> Option<(&'static str, &'static str)> {
    let motion = mounting.motion;
    mounting.changed_keys().into_iter().find_map(|key| match key {
        "speed" if motion != Motion::Motor => Some((key, "motor")),
        "pivot" if !matches!(motion, Motion::Pinned | Motion::Motor) => Some((key, "pinned or motor")),
        "position" | "velocity" if motion != Motion::Free => Some((key, "free")),
        "density" | "angle" | "spin" if motion == Motion::Fixed => Some((key, "free, pinned or motor")),
        _ => None,
    })
}
