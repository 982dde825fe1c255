//! An effect baked for the workers. Baking allocates, so it happens on the caller's thread.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::aim::DEFAULT_TARGET;
use super::appearance::Appearance;
use super::color::Rgba;
use super::emitter::{Cause, Collide, Distribution, Emitter, Shape};
use super::mask::Mask;
use super::matter::Matter;
use super::parts::Blend;
pub(crate) use super::rules_version::RulesVersion;
use super::sampled::SampledCurve;
use super::sprite::shards::{Cut, Shards};
use super::sprite::{Builtin, Sprite};
use super::track::Track;
use super::values::{Curve, Gradient, ImageName, Palette, Span};
use super::{DrawOrder, Effect, builtin};
use crate::math::noise::CurlNoise;
use crate::math::random::Stream;
use crate::math::steps_in;

#[derive(Debug)]
pub(crate) struct BakedEffect {
    pub source: Arc<Effect>,
    /// One for each emitter, in the file's order, and then one for each trail, each beam and each `becomes`.
    pub kinds: Vec<Arc<Kind>>,
}

/// What the rows of a kind are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Particles,
    /// The segments that another kind's particles leave behind.
    Trail,
    /// The segments of the bolts that another kind's particles make.
    Beam,
}

/// A baked emitter, or its trails or beams: everything that those particles or segments share.
#[derive(Debug)]
pub(crate) struct Kind {
    pub emitter: Emitter,
    /// The emitter's index in its file.
    pub index: usize,
    pub role: Role,
    /// The index among the effect's kinds of the trail or beam that its particles make.
    pub ribbon: Option<usize>,
    /// The index among the effect's kinds of the matter that its particles become.
    pub deposit: Option<usize>,
    /// Whether this kind is the matter that another kind's particles become.
    pub is_deposit: bool,
    /// Whether the file gives the emitter no colour. Matter then has the colour of its material.
    pub has_default_color: bool,
    pub starts_at_once: bool,
    /// What each trigger starts, indexed by cause.
    pub children: [Option<Child>; Cause::COUNT],
    pub has_triggers: bool,
    /// Whether a trigger or a mask gives each particle a colour.
    pub is_tinted: bool,
    /// The effect's own target, if these particles or their descendants need one.
    pub target: Option<Vec3>,
    pub noise: Option<CurlNoise>,
    pub mask: Option<Arc<Mask>>,
    /// The path, if particles are born along it or follow it.
    pub track: Option<Track>,
    /// How far along the path a following particle is over life, from 0 to 1.
    pub follow: Option<Box<SampledCurve<f32>>>,
    pub shards: Option<Arc<Shards>>,
    /// `order` and `warm_up_steps` are copied from the effect.
    pub order: DrawOrder,
    pub warm_up_steps: u32,
    /// The factors on the speed, the drag, the gravity and the seeking over life. `None` if all are always 1.
    pub motion: Option<Box<SampledCurve<Vec4>>>,
    pub appearance: Appearance,
    /// `period` and `edition` are copied from the [`BakeOptions`].
    pub period: Option<u32>,
    pub edition: RulesVersion,
}

/// Exceptions to how an effect usually plays.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BakeOptions {
    /// The steps after which endless emission and noise repeat, for a seamless loop.
    pub period: Option<u32>,
    pub edition: RulesVersion,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Child {
    pub index: usize,
    /// The particles to count as refused when there is no room to start it.
    pub burst_size: u32,
}

impl BakedEffect {
    pub fn bake(source: Arc<Effect>) -> Arc<Self> {
        Self::bake_with(source, BakeOptions::default())
    }

    pub fn bake_with(source: Arc<Effect>, options: BakeOptions) -> Arc<Self> {
        let mut kinds: Vec<_> = (0..source.emitters.len()).map(|index| Kind::bake(&source, index, options)).collect();
        for (index, carries_target) in source.carriers_of_target().into_iter().enumerate() {
            kinds[index].target = carries_target.then(|| source.about.target.unwrap_or(DEFAULT_TARGET));
            if let Some(ribbon) = kinds[index].bake_ribbon(&source) {
                kinds[index].ribbon = Some(kinds.len());
                kinds.push(ribbon);
            }
            if let Some(deposit) = kinds[index].bake_deposit(&source) {
                kinds[index].deposit = Some(kinds.len());
                kinds.push(deposit);
            }
        }
        let kinds = kinds.into_iter().map(Arc::new).collect();
        Arc::new(Self { source, kinds })
    }
}

impl Kind {
    fn bake(effect: &Effect, index: usize, options: BakeOptions) -> Self {
        let mut emitter = effect.emitters[index].clone();
        if let Some(matter) = emitter.matter {
            apply_matter_look(&mut emitter, matter);
        } else if options.period.is_some() && emitter.is_endless() {
            trade_cap_for_rate(&mut emitter);
        }
        if emitter.sprite == Emitter::default().sprite {
            if emitter.beam.is_some() {
                emitter.sprite = ImageName("beam".into());
            } else if emitter.ring.is_some() {
                emitter.sprite = ImageName("square".into());
            }
        }
        let shards = (emitter.shape == Shape::Pieces).then(|| cut_into_shards(effect, &mut emitter));
        let children = emitter.triggers().map(|trigger| {
            let index = effect.position_of(&trigger?.emit.0)?;
            Some(Child { index, burst_size: burst_size(&effect.emitters[index]) })
        });
        let mut all_triggers = effect.emitters.iter().flat_map(Emitter::triggers).flatten();
        let inherits_color = all_triggers.any(|trigger| trigger.inherit_color && trigger.emit.0 == emitter.name);
        let mask = if emitter.shape == Shape::Image { effect.images.get(&emitter.mask.0) } else { None };
        let uses_path = emitter.shape == Shape::Path || emitter.follow().is_some();
        let mut kind = Self {
            track: if uses_path { emitter.path.as_ref().map(Track::of) } else { None },
            follow: emitter.follow().map(|follow| Box::new(SampledCurve::of(|t| follow.at(t)))),
            has_default_color: has_default_color(&effect.emitters[index]),
            starts_at_once: effect.starts_at_once(index),
            children,
            has_triggers: children.iter().any(Option::is_some),
            is_tinted: inherits_color || emitter.mask_color,
            noise: (emitter.noise.as_ref())
                .map(|noise| CurlNoise::new(noise.strength, noise.scale, noise.speed, options.period)),
            mask: mask.and_then(|image| image.mask_for(options.edition).cloned()),
            motion: motion(&emitter),
            period: options.period,
            edition: options.edition,
            ..Self::basic(effect, emitter, index, Role::Particles)
        };
        if let Some(shards) = &shards {
            kind.appearance.show_shards(shards.sheet.clone());
        }
        Self { shards, ..kind }
    }

    /// A kind with its appearance, and with none of the optional features.
    fn basic(effect: &Effect, emitter: Emitter, index: usize, role: Role) -> Self {
        Self {
            index,
            role,
            ribbon: None,
            deposit: None,
            is_deposit: false,
            has_default_color: false,
            starts_at_once: false,
            children: [None; _],
            has_triggers: false,
            is_tinted: false,
            target: None,
            noise: None,
            mask: None,
            track: None,
            follow: None,
            shards: None,
            order: effect.about.order,
            warm_up_steps: steps_in(effect.about.warm_up.into()) as u32,
            motion: None,
            appearance: Appearance::bake(effect, &emitter),
            period: None,
            edition: RulesVersion::Current,
            emitter,
        }
    }

    /// Bakes the kind of this kind's trail or beam. A segment has its particle's identity and clock, so the new emitter
    /// describes the colour and the size at the ribbon's head. [`Emitter::along_ribbon`] gives the change towards the
    /// tail.
    fn bake_ribbon(&self, effect: &Effect) -> Option<Self> {
        if !self.emitter.has_ribbon() {
            return None;
        }
        let mut emitter = Emitter {
            collide: Collide::None,
            stretch: 0.0,
            flipbook: None,
            pixel: None,
            matte: None,
            ramp: None,
            ..self.emitter.clone()
        };
        let Some(trail) = emitter.trail.clone() else {
            emitter.scroll += emitter.beam.as_ref()?.scroll;
            return Some(Self::basic(effect, emitter, self.index, Role::Beam));
        };
        emitter.sprite = trail.texture;
        emitter.size = trail.width;
        emitter.end_size = None;
        emitter.scroll = trail.scroll;
        emitter.blend = trail.blend.unwrap_or(emitter.blend);
        emitter.brightness = trail.brightness.unwrap_or(emitter.brightness);
        if !trail.scale_with_size {
            emitter.size_curve = Curve::constant(1.0);
        }
        if trail.color.is_some() {
            emitter.color = Gradient::default();
            emitter.opacity = Curve::constant(1.0);
            emitter.palette = Palette::default();
            emitter.start_color = None;
            emitter.end_color = None;
            emitter.flicker = 0.0;
        }
        Some(Self::basic(effect, emitter, self.index, Role::Trail))
    }

    /// Bakes the kind for `becomes`: an emitter of one particle of matter, with the same floor as its parent.
    fn bake_deposit(&self, effect: &Effect) -> Option<Self> {
        let matter = self.emitter.becomes?;
        let mut emitter = Emitter {
            name: self.emitter.name.clone(),
            matter: Some(matter),
            burst: Some(Span::ONE),
            inherit_velocity: Span::ONE,
            floor: self.emitter.floor.clone().filter(|floor| !floor.kill),
            ..Emitter::default()
        };
        apply_matter_look(&mut emitter, matter);
        let basic = Self::basic(effect, emitter, self.index, Role::Particles);
        Some(Self { is_deposit: true, has_default_color: true, edition: self.edition, ..basic })
    }

    /// The random stream for one start of this kind, derived from the stream of its effect's `start`.
    pub fn stream_under(&self, start: Stream) -> Stream {
        self.seeded(start).unwrap_or_else(|| start.branch(self.index as u32))
    }

    /// The random stream that the emitter's own `seed` gives, if it has one.
    pub fn seeded(&self, parent: Stream) -> Option<Stream> {
        /// No emitter has this index, so seeded streams never collide with unseeded ones.
        const SEEDS: u32 = u32::MAX;
        self.emitter.seed.map(|seed| parent.branch(SEEDS).branch(seed))
    }

    /// Whether a particle's birthplace depends on more than its own random numbers and a simple shape.
    pub fn has_rare_births(&self) -> bool {
        let has_tilted_shape = self.emitter.tilt != 0.0 && self.emitter.shape != Shape::Point;
        self.mask.is_some() || self.track.is_some() || self.counts_its_births() || has_tilted_shape
    }

    pub fn counts_its_births(&self) -> bool {
        self.emitter.distribute == Distribution::Even || self.shards.is_some() || self.draws_by_birth_order()
    }

    /// Whether a sprite's frame or its angle depends on its place among the births.
    pub fn draws_by_birth_order(&self) -> bool {
        let faces_even_fan = self.emitter.face_launch && self.emitter.distribute == Distribution::Even;
        faces_even_fan || self.appearance.flipbook.dealt_frames().is_some()
    }

    /// Whether its rows are drawn as sprites or points. A beam's particles are drawn only through their bolts.
    pub fn is_drawn_as_sprites(&self) -> bool {
        self.role == Role::Particles && self.emitter.beam.is_none()
    }

    /// Whether its sprites lie along their velocity, and would be seen to turn if they lost that direction at rest.
    pub fn shows_its_heading(&self) -> bool {
        let is_round = matches!(
            self.appearance.sprite,
            Sprite::Builtin(Builtin::Dot | Builtin::Glow | Builtin::Disc | Builtin::Ring)
        );
        let is_a_circle = is_round && self.appearance.aspect == 1.0 && self.emitter.tumble == Span::ZERO;
        self.is_drawn_as_sprites() && self.emitter.stretch > 0.0 && !is_a_circle
    }

    /// The most segments of this kind that one particle makes in a step.
    pub fn segments_per_particle(&self) -> usize {
        self.emitter.beam.as_ref().map_or(1, |beam| beam.segments_per_bolt() as usize)
    }

    /// Whether `edited` is a new version of this kind. Emitters match by name, or by index if they have no name. An
    /// edit never turns living particles into matter, since they may lie anywhere, or matter into particles.
    pub fn is_same_emitter(&self, edited: &Self) -> bool {
        self.role == edited.role
            && self.is_deposit == edited.is_deposit
            && self.emitter.matter.is_some() == edited.emitter.matter.is_some()
            && self.emitter.name == edited.emitter.name
            && (!self.emitter.name.is_empty() || self.index == edited.index)
    }
}

/// Cuts the sprite into shards, and gives the `emitter` the size and the aspect of a shard's frame.
fn cut_into_shards(effect: &Effect, emitter: &mut Emitter) -> Arc<Shards> {
    let count = burst_size(emitter).clamp(1, super::sprite::shards::MAX_SHARDS);
    let cut = Cut { count, overlaps: emitter.blend == Blend::Alpha };
    let shards = match effect.images.get(&emitter.sprite.0) {
        Some(image) => image.shards(cut),
        None => builtin::image(Builtin::named(&emitter.sprite.0).unwrap_or(Builtin::Dot)).shards(cut),
    };
    let frame = shards.frame * shards.world_size(emitter.extent);
    emitter.size = Span::fixed(frame.x);
    emitter.end_size = None;
    emitter.aspect = Some(if frame.x > 0.0 { frame.y / frame.x } else { 1.0 });
    shards
}

fn motion(emitter: &Emitter) -> Option<Box<SampledCurve<Vec4>>> {
    let seek = emitter.seek.clone().unwrap_or_default();
    let curves = [&emitter.speed_curve, &emitter.drag_curve, &emitter.gravity_curve, &seek.curve];
    if curves.into_iter().all(Curve::is_one) {
        return None;
    }
    Some(Box::new(SampledCurve::of(|t| curves.map(|curve| curve.at(t)).into())))
}

/// The particles that one refused start stands for: its first burst, or else one.
pub(crate) fn burst_size(emitter: &Emitter) -> u32 {
    emitter.burst.map_or(1, |burst| burst.at(0.5).round() as u32)
}

/// The number of kinds in all `loaded` effects, once the `new` one has been added and the `replaced` one taken out.
pub(crate) fn kinds_after_loading<'a>(
    loaded: impl Iterator<Item = &'a Arc<BakedEffect>>,
    replaced: Option<&Arc<BakedEffect>>,
    new: &BakedEffect,
) -> usize {
    let before: usize = loaded.map(|effect| effect.kinds.len()).sum();
    before - replaced.map_or(0, |effect| effect.kinds.len()) + new.kinds.len()
}

fn has_default_color(emitter: &Emitter) -> bool {
    emitter.palette.0.is_empty() && emitter.start_color.is_none() && emitter.color == Gradient::constant(Rgba::WHITE)
}

/// Gives matter the look that ordinary particles would need keys for. White stands for the material's own colour.
fn apply_matter_look(emitter: &mut Emitter, matter: Matter) {
    const DROP_SIZE: Span = Span::fixed(6.0);
    const DROP_STRETCH_SECONDS: f32 = 0.022;
    const GRAIN_SIZE: Span = Span::new(5.0, 6.8);
    const GRAIN_SHADES: [u8; 7] = [255, 246, 238, 229, 219, 206, 186];

    let has_one_color = emitter.palette.0.is_empty() && emitter.start_color.is_none();
    if has_default_color(emitter) {
        emitter.color = Gradient::constant(matter.color());
    }
    emitter.blend = Blend::Alpha;
    if emitter.sprite == Emitter::default().sprite {
        emitter.sprite = ImageName("disc".into());
    }
    if matter.is_liquid() {
        emitter.size = DROP_SIZE;
        emitter.stretch = DROP_STRETCH_SECONDS;
    } else {
        emitter.size = GRAIN_SIZE;
        emitter.stretch = 0.0;
        if has_one_color {
            emitter.palette = Palette(GRAIN_SHADES.map(|shade| Rgba([shade, shade, shade, 255])).into());
        }
    }
}

/// Replaces `max_particles` with the rate that it allows on average. A cap would refuse different births in each
/// period, and so break a seamless loop.
fn trade_cap_for_rate(emitter: &mut Emitter) {
    let life = emitter.life();
    let (Some(cap), Some(rate)) = (emitter.max_particles, &mut emitter.rate) else { return };

    // Little's law: particles alive = rate × mean life. A life below zero counts as zero, since it is not born.
    let mean_life = if life.min >= 0.0 { life.at(0.5) } else { life.max * life.max / (2.0 * (life.max - life.min)) };
    let most = cap as f32 / mean_life;
    *rate = Span::new(rate.min.min(most), rate.max.min(most));
    emitter.max_particles = None;
}
