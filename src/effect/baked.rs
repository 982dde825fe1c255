//! An effect baked for the workers. Baking allocates, so it happens on the caller's thread.

use std::sync::Arc;

use super::Effect;
use super::appearance::Appearance;
use super::color::Rgba;
use super::emitter::{Blend, Emitter};
use super::matter::Matter;
use super::values::{Gradient, Palette, Span, SpriteName};
use crate::math::noise::CurlNoise;

#[derive(Debug)]
pub(crate) struct BakedEffect {
    pub source: Arc<Effect>,
    /// One for each emitter, in the file's order.
    pub kinds: Vec<Arc<Kind>>,
}

/// A baked emitter: everything that its particles share.
#[derive(Debug)]
pub(crate) struct Kind {
    pub emitter: Emitter,
    /// The emitter's place in its file.
    pub index: usize,
    pub starts_at_once: bool,
    /// What each trigger starts, indexed by cause.
    pub targets: [Option<Target>; 3],
    pub has_triggers: bool,
    /// Whether some trigger hands this emitter its parent's colour.
    pub inherits_color: bool,
    pub noise: Option<CurlNoise>,
    pub appearance: Appearance,
    pub timing: Timing,
}

/// Exceptions to how emitters usually keep time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Timing {
    /// The steps after which endless emission and noise repeat, for a seamless loop.
    pub period: Option<u32>,
    /// What falls due within the last step of a duration is lost, as it was when recordings were of format 1.
    pub drops_last_step: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    pub index: usize,
    /// The particles to count as refused when there is no room to start it.
    pub burst_size: u32,
}

impl BakedEffect {
    pub fn bake(source: Arc<Effect>) -> Arc<Self> {
        Self::bake_with(source, Timing::default())
    }

    pub fn bake_with(source: Arc<Effect>, timing: Timing) -> Arc<Self> {
        let kinds = (0..source.emitters.len()).map(|index| Arc::new(Kind::bake(&source, index, timing))).collect();
        Arc::new(Self { source, kinds })
    }
}

impl Kind {
    fn bake(effect: &Effect, index: usize, timing: Timing) -> Self {
        let mut emitter = effect.emitters[index].clone();
        if let Some(matter) = emitter.matter {
            dress(&mut emitter, matter);
        } else if timing.period.is_some() && emitter.is_endless() {
            trade_cap_for_rate(&mut emitter);
        }
        let targets = emitter.triggers().map(|trigger| {
            let index = effect.position_of(&trigger?.emit.0)?;
            Some(Target { index, burst_size: burst_size(&effect.emitters[index]) })
        });
        let mut all_triggers = effect.emitters.iter().flat_map(Emitter::triggers).flatten();
        Self {
            index,
            starts_at_once: effect.starts_at_once(index),
            targets,
            has_triggers: targets.iter().any(Option::is_some),
            inherits_color: all_triggers.any(|trigger| trigger.inherit_color && trigger.emit.0 == emitter.name),
            noise: emitter
                .noise
                .as_ref()
                .map(|noise| CurlNoise::new(noise.strength, noise.scale, noise.speed, timing.period)),
            appearance: Appearance::bake(effect, &emitter),
            timing,
            emitter,
        }
    }

    /// Whether an edited emitter is this one: by name, or by place where it has none. Particles never become matter,
    /// since they may lie anywhere, nor does matter become particles.
    pub fn is_same_emitter(&self, edited: &Self) -> bool {
        self.emitter.matter.is_some() == edited.emitter.matter.is_some()
            && self.emitter.name == edited.emitter.name
            && (!self.emitter.name.is_empty() || self.index == edited.index)
    }
}

/// The particles that one refused start stands for: its first burst, or else one.
pub(crate) fn burst_size(emitter: &Emitter) -> u32 {
    emitter.burst.map_or(1, |burst| burst.at(0.5).round() as u32)
}

/// Gives matter the look that ordinary particles would need keys for. White stands for the material's own colour.
fn dress(emitter: &mut Emitter, matter: Matter) {
    let is_plain = emitter.palette.0.is_empty() && emitter.start_color.is_none();
    if is_plain && emitter.color == Gradient::constant(Rgba::WHITE) {
        emitter.color = Gradient::constant(matter.color());
    }
    (emitter.blend, emitter.sprite) = (Blend::Alpha, SpriteName("disc".into()));
    (emitter.size, emitter.stretch) =
        if matter.is_liquid() { (Span::fixed(6.0), 0.022) } else { (Span::new(5.0, 6.8), 0.0) };
    if is_plain && !matter.is_liquid() {
        emitter.palette =
            Palette([255, 246, 238, 229, 219, 206, 186].map(|shade| Rgba([shade, shade, shade, 255])).into());
    }
}

/// Which births a cap turns away does not repeat, so a loop takes the rate that the cap allows.
fn trade_cap_for_rate(emitter: &mut Emitter) {
    let life = emitter.life();
    let (Some(cap), Some(rate)) = (emitter.max_particles, &mut emitter.rate) else { return };

    let mean_life = if life.min >= 0.0 { life.at(0.5) } else { life.max * life.max / (2.0 * (life.max - life.min)) };
    let most = cap as f32 / mean_life;
    (rate.min, rate.max) = (rate.min.min(most), rate.max.min(most));
    emitter.max_particles = None;
}
