//! The rules that hold between keys. Each key's own limits are in its description.

use super::Effect;
use super::emitter::{Cause, Emitter, Shape};
use super::parts::{Floor, Vortex};
use super::schema::Record;
use super::sprite::Builtin;
use super::sprite::shards::MAX_SHARDS;

/// The most emitters in one effect.
pub(crate) const MAX_EMITTERS: usize = 256;

/// A broken rule, and the key to blame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Violation {
    pub emitter: usize,
    pub key: &'static str,
    pub message: String,
}

pub(crate) fn check(effect: &Effect) -> Result<(), Violation> {
    for (index, emitter) in effect.emitters.iter().enumerate() {
        if let Some((key, message)) = broken_name(effect, index)
            .or_else(|| unfit_for_matter(emitter))
            .or_else(|| broken_rule(emitter))
            .or_else(|| broken_flipbook(effect, emitter))
        {
            return Err(Violation { emitter: index, key, message });
        }
        if emitter.matter.is_some() && effect.about.warm_up > 0.0 {
            let message = "cannot be warmed up; remove `warm_up`, and start with a [[fill]] or saved matter".into();
            return Err(Violation { emitter: index, key: "matter", message });
        }
    }
    Ok(())
}

/// Checks an effect that is to be started without a target.
pub(crate) fn check_target(effect: &Effect) -> Result<(), Violation> {
    let message =
        "needs a target; put `target = [x, y]` at the top of the effect, or give one with --target or in its [[place]]";
    match effect.first_needing_target() {
        Some((emitter, key)) if effect.lacks_target() => Err(Violation { emitter, key, message: message.into() }),
        _ => Ok(()),
    }
}

fn broken_name(effect: &Effect, index: usize) -> Option<(&'static str, String)> {
    let emitter = &effect.emitters[index];
    if !emitter.name.is_empty() && effect.position_of(&emitter.name) != Some(index) {
        return Some(("name", format!("another emitter is already called \"{}\"", emitter.name)));
    }
    Cause::ALL.into_iter().zip(emitter.triggers()).find_map(|(cause, trigger)| {
        let child = &trigger?.emit.0;
        let names = effect.emitters.iter().map(|other| other.name.as_str()).filter(|name| !name.is_empty());
        if child.is_empty() {
            Some((cause.key(), "needs `emit`, the name of the emitter to start".into()))
        } else if effect.position_of(child).is_none() {
            Some((cause.key(), format!("no emitter is called \"{child}\"; {}", suggest(child, names))))
        } else {
            None
        }
    })
}

/// The keys that matter obeys. Any new key is an error for matter until it is named here.
pub(crate) const MATTER_KEYS: &[&str] = &[
    "name",
    "muted",
    "seed",
    "matter",
    "burst",
    "interval",
    "rate",
    "rate_curve",
    "spacing",
    "duration",
    "delay",
    "life",
    "max_particles",
    "max_instances",
    "shape",
    "distribute",
    "origin",
    "path",
    "extent",
    "mask",
    "mask_color",
    "radius",
    "thickness",
    "offset",
    "speed",
    "direction",
    "spread",
    "outward",
    "inherit_velocity",
    "gravity",
    "radial",
    "tangential",
    "attractors",
    "vortex",
    "noise",
    "floor",
    "bounds",
    "sprite",
    "color",
    "color_space",
    "palette",
    "start_color",
    "end_color",
    "opacity",
    "brightness",
    "on_death",
    "on_path",
    "path_interval",
];

fn unfit_for_matter(emitter: &Emitter) -> Option<(&'static str, String)> {
    let is_liquid = emitter.matter?.is_liquid();
    let idle: Vec<_> = emitter.changed_keys().into_iter().filter(|key| !MATTER_KEYS.contains(key)).collect();
    if let Some(&first) = idle.first() {
        return Some((first, format!("means nothing for matter; remove `{}`", idle.join("`, `"))));
    }
    let flat = "matter stays in the xy plane, so this can have no depth";
    let lifeless = "changes over life, so matter needs a `life`";
    let floor = emitter.floor.clone().unwrap_or_default();
    let sets_bounce_or_friction = floor != Floor { y: floor.y, kill: floor.kill, ..Floor::default() };
    let rules = [
        (emitter.offset.z != 0.0, "offset", flat),
        (emitter.gravity().z != 0.0, "gravity", flat),
        (emitter.attractors.iter().any(|attractor| attractor.at.z != 0.0), "attractors", flat),
        (emitter.vortex.as_ref().is_some_and(Vortex::leaves_plane), "vortex", flat),
        (emitter.leaves_plane(), "shape", flat),
        (emitter.shape == Shape::Pieces, "shape", "matter cannot be cut into pieces"),
        (emitter.follow().is_some(), "path", "matter cannot `follow` it"),
        (is_liquid && emitter.sprite != Emitter::default().sprite, "sprite", "means nothing for a liquid; remove it"),
        (emitter.stays() && emitter.color.0.len() > 1, "color", lifeless),
        (emitter.stays() && emitter.opacity.0.len() > 1, "opacity", lifeless),
        (emitter.stays() && emitter.end_color.is_some(), "end_color", lifeless),
        (sets_bounce_or_friction, "floor", "`bounce` and `friction` mean nothing for matter; remove them"),
    ];
    first_broken(rules)
}

/// Each rule is whether it is broken, the key to blame, and the message.
fn first_broken<const N: usize>(rules: [(bool, &'static str, &str); N]) -> Option<(&'static str, String)> {
    rules.into_iter().find(|rule| rule.0).map(|(_, key, message)| (key, message.into()))
}

fn broken_rule(emitter: &Emitter) -> Option<(&'static str, String)> {
    let is_round = matches!(emitter.shape, Shape::Circle | Shape::Ring | Shape::Sphere);
    let is_image = emitter.shape == Shape::Image;
    let is_beam = emitter.beam.is_some();
    let is_pieces = emitter.shape == Shape::Pieces;
    let shard_counts = 1.0..=MAX_SHARDS as f32;
    let has_shard_count = emitter.burst.is_some_and(|burst| burst.is_fixed() && shard_counts.contains(&burst.min));
    let has_births = emitter.burst.is_some() || emitter.rate.is_some() || emitter.spacing.is_some();
    let emits_continuously = emitter.rate.is_some() || emitter.spacing.is_some();
    let empty_bounds =
        emitter.bounds.as_ref().is_some_and(|b| b.min.x >= b.max.x || b.min.y >= b.max.y || b.min.z > b.max.z);
    let rules = [
        (!has_births, "burst", "an emitter needs `burst` or `rate`, or `spacing`"),
        (emitter.shape == Shape::Path && emitter.path.is_none(), "shape", "a path needs `path`, with its `points`"),
        (
            is_pieces && (!has_shard_count || emits_continuously),
            "shape",
            "pieces need a `burst` of one number from 1 to 1024, and no `rate` or `spacing`",
        ),
        (
            is_pieces && (emitter.flipbook.is_some() || emitter.ring.is_some() || is_beam),
            "shape",
            "pieces cannot have a `flipbook`, a `ring` or a `beam`",
        ),
        (is_beam && emitter.follow().is_some(), "path", "`follow` cannot be combined with `beam`, which does not move"),
        (emitter.interval.is_some() && emitter.burst.is_none(), "interval", "repeats a burst, so it needs `burst`"),
        (emitter.life().max <= 0.0, "life", "is never positive, so nothing would be born; it must reach above 0"),
        (is_round && emitter.radius == 0.0, "shape", "a circle, ring or sphere needs a `radius` above 0"),
        (empty_bounds, "bounds", "`min` must be below `max` on each axis"),
        (emitter.vortex.as_ref().is_some_and(|v| v.axis.length() < 1e-6), "vortex", "`axis` must not be zero"),
        (
            !emitter.rate_curve.is_one() && emitter.rate.is_none(),
            "rate_curve",
            "multiplies the rate, so it needs `rate`",
        ),
        (
            !emitter.rate_curve.is_one() && emitter.duration.is_none(),
            "rate_curve",
            "runs over the duration, so it needs `duration`",
        ),
        (is_image && emitter.mask.0.is_empty(), "shape", "an image needs `mask`, the name of its file"),
        (!is_image && !emitter.mask.0.is_empty(), "mask", "needs `shape = \"image\"`"),
        (!is_image && emitter.mask_color, "mask_color", "needs `shape = \"image\"` and a `mask`"),
        (
            emitter.on_arrive.is_some() && emitter.seek.is_none(),
            "on_arrive",
            "needs `seek`, without which nothing arrives",
        ),
        (is_beam && emitter.trail.is_some(), "trail", "cannot be combined with `beam`, which does not move"),
        (is_beam && emitter.seek.is_some(), "seek", "cannot be combined with `beam`, which does not move"),
        (is_beam && emitter.becomes.is_some(), "becomes", "cannot be combined with `beam`, which does not move"),
        (is_beam && emitter.orbit.is_some(), "orbit", "cannot be combined with `beam`, which does not move"),
        (
            emitter.flipbook.is_some() && Builtin::named(&emitter.sprite.0).is_some(),
            "flipbook",
            "needs an image file as its `sprite`",
        ),
    ];
    first_broken(rules)
}

fn broken_flipbook(effect: &Effect, emitter: &Emitter) -> Option<(&'static str, String)> {
    let flipbook = effect.flipbook_of(emitter);
    let cells = flipbook.columns * flipbook.rows;
    let may_bring_a_grid = cells == 1 && !effect.images.contains_key(&emitter.sprite.0);
    if may_bring_a_grid {
        return None;
    }
    let count = flipbook.frame_count();
    let names_missing_frame = flipbook.frame.is_some_and(|frames| frames.0.iter().any(|&frame| frame >= count));
    if count > cells {
        Some(("flipbook", "`frames` must be at most `columns` times `rows`".into()))
    } else if names_missing_frame {
        Some(("flipbook", format!("`frame` counts from 0, so it must be below {count}, the number of frames")))
    } else {
        None
    }
}

/// Names the candidate that `given` most resembles, or else all of them.
pub(crate) fn suggest<'a>(given: &str, candidates: impl Iterator<Item = &'a str> + Clone) -> String {
    /// Longer names are cut to this length, because the comparison takes quadratic time.
    const MAX_LETTERS: usize = 64;
    const MIN_LIKENESS: f64 = 0.5;
    let given: String = given.chars().take(MAX_LETTERS).flat_map(char::to_lowercase).collect();
    let likeness = |name: &str| {
        strsim::normalized_damerau_levenshtein(&given, &name.chars().take(MAX_LETTERS).collect::<String>())
    };
    match candidates.clone().map(|name| (likeness(name), name)).max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, name)) if likeness >= MIN_LIKENESS => format!("did you mean `{name}`?"),
        Some(_) => format!("the choices are {}", candidates.collect::<Vec<_>>().join(", ")),
        None => "there are none to choose from".into(),
    }
}
