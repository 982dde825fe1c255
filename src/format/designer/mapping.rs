//! What Particle Designer's settings mean, in native keys. `docs/import.md` gives the reasons.

use std::sync::Arc;

use glam::Vec3;

use super::settings::{Dialect, Settings};
use super::texture;
use crate::effect::color::Rgba;
use crate::effect::emitter::{Emitter, Light, Shape};
use crate::effect::parts::{Blend, Orbit};
use crate::effect::schema::{Field, Record};
use crate::effect::values::{Channels, Span};
use crate::effect::{BlendSpace, Effect, Look, Origin};
use crate::format::Problem;
use crate::format::image_source::ImageSource;
use crate::math::STEP_SECONDS;

/// Which way y points in a file's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum YAxis {
    Up,
    Down,
}

/// Explosions have life 0, which would make the rate infinite.
const SHORTEST_LIFE: f32 = 0.01;
/// As an end size or an end radius: keep the one at birth.
const UNCHANGED: f32 = -1.0;
/// The most unknown settings that a warning names.
const MAX_NAMED: usize = 12;

/// The starts of keys that one mode or the other leaves unread, or that no engine reads.
const HARMLESS: &[&str] = &[
    "sourcePosition",
    "speed",
    "gravity",
    "radialAccel",
    "tangentialAccel",
    "rotationIsDir",
    "maxRadius",
    "minRadius",
    "rotatePerSecond",
    "finishParticleSize",
    "absolutePosition",
    "positionType",
    "blendAdditive",
    "configName",
    // What editors keep for themselves.
    "metaData",
    "spriteFrameUuid",
    "textureUuid",
];

/// For each native key that can be out of its limits, the starts of the settings that it is made from.
const MADE_FROM: &[(&str, &[&str])] = &[
    ("burst", &["maxParticles"]),
    ("rate", &["emissionRate", "maxParticles"]),
    ("max_particles", &["maxParticles"]),
    ("duration", &["duration"]),
    ("life", &["particleLifespan"]),
    ("extent", &["sourcePositionVariance"]),
    ("speed", &["speed"]),
    ("direction", &["angle"]),
    ("gravity", &["gravity"]),
    ("radial", &["radialAccel"]),
    ("tangential", &["tangentialAccel"]),
    ("orbit", &["maxRadius", "minRadius", "angle", "rotatePerSecond"]),
    ("start_color", &["startColor"]),
    ("end_color", &["finishColor"]),
    ("size", &["startParticleSize"]),
    ("end_size", &["finishParticleSize"]),
    ("angle", &["rotationStart"]),
    ("end_angle", &["rotationEnd"]),
    ("spin", &["rotationStart", "rotationEnd"]),
];

/// OpenGL's blend factors, with the names that some editors write for them.
const FACTORS: [(u32, &str); 11] = [
    (0, "ZERO"),
    (ONE, "ONE"),
    (SOURCE_COLOR, "SRCCOLOR"),
    (ONE_MINUS_SOURCE_COLOR, "ONEMINUSSRCCOLOR"),
    (SOURCE_ALPHA, "SRCALPHA"),
    (ONE_MINUS_SOURCE_ALPHA, "ONEMINUSSRCALPHA"),
    (DESTINATION_ALPHA, "DSTALPHA"),
    (773, "ONEMINUSDSTALPHA"),
    (DESTINATION_COLOR, "DSTCOLOR"),
    (ONE_MINUS_DESTINATION_COLOR, "ONEMINUSDSTCOLOR"),
    (SOURCE_ALPHA_SATURATE, "SRCALPHASATURATE"),
];
const ONE: u32 = 1;
const SOURCE_COLOR: u32 = 768;
const ONE_MINUS_SOURCE_COLOR: u32 = 769;
const SOURCE_ALPHA: u32 = 770;
const ONE_MINUS_SOURCE_ALPHA: u32 = 771;
const DESTINATION_ALPHA: u32 = 772;
const DESTINATION_COLOR: u32 = 774;
const ONE_MINUS_DESTINATION_COLOR: u32 = 775;
const SOURCE_ALPHA_SATURATE: u32 = 776;

/// The engine that a file was most likely made for. The engines disagree on details.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Engine {
    Cocos,
    Designer,
    Starling,
}

struct Import {
    settings: Settings,
    engine: Engine,
    /// 1 if the file's y is up, or else -1.
    up: f32,
    emitter: Emitter,
    warnings: Vec<String>,
}

pub(super) fn effect(
    mut settings: Settings,
    images: &mut ImageSource<'_>,
    y_axis: Option<YAxis>,
    warnings: Vec<String>,
) -> Result<Effect, Problem> {
    // Despite its name, 1 means not flipped.
    let flag = settings.number("yCoordFlipped").unwrap_or(0.0);
    let engine = match settings.dialect {
        Dialect::Cocos | Dialect::Json => Engine::Cocos,
        Dialect::Pex if flag == 0.0 => Engine::Starling,
        Dialect::Pex => Engine::Designer,
    };
    // Without the flag a .pex is likely Starling's and JSON is Solar2D's, and both have y down.
    let is_down = flag < 0.0 || (flag == 0.0 && settings.dialect != Dialect::Cocos);
    let axis = y_axis.unwrap_or(if is_down { YAxis::Down } else { YAxis::Up });
    let up = if axis == YAxis::Up { 1.0 } else { -1.0 };
    let emitter = Emitter { name: "particles".into(), ..Emitter::default() };
    let mut import = Import { settings, engine, up, emitter, warnings };
    import.emission()?;
    import.appearance()?;
    import.blending()?;
    match import.settings.number("emitterType")? {
        0.0 => import.gravity_mode()?,
        1.0 => import.radial_mode()?,
        _ => return Err(import.settings.blame("emitterType", "must be 0 for gravity or 1 for radial")),
    }

    let Import { mut settings, mut emitter, mut warnings, .. } = import;
    let mut effect = Effect { origin: Origin::Import, ..Effect::default() };
    if let Some((name, image)) = texture::find(&mut settings, images, &mut warnings) {
        // Only Starling keeps a texture's shape. The other engines draw every particle square.
        if engine != Engine::Starling && image.width != image.height {
            emitter.aspect = Some(1.0);
        }
        emitter.sprite.0.clone_from(&name);
        effect.images.insert(name, Arc::new(image));
    }
    effect.unused_image = texture::name(&mut settings, images).filter(|name| !effect.images.contains_key(name));
    for (key, limits) in clamp_to_limits(&mut emitter) {
        let starts = MADE_FROM.iter().find(|(native, _)| *native == key).map_or(&[][..], |(_, starts)| starts);
        warnings.push(match settings.largest(starts) {
            Some(setting) => format!("`{setting}` was held so that what it gives is within {limits}"),
            None => format!("a value was held within {limits}"),
        });
    }
    let unknown = settings.unknown(HARMLESS);
    if !unknown.is_empty() {
        let more = if unknown.len() > MAX_NAMED { " and more" } else { "" };
        warnings.push(format!(
            "unknown settings were left out: {}{more}",
            unknown[..unknown.len().min(MAX_NAMED)].join(", ")
        ));
    }

    let (taken, other) = if axis == YAxis::Up { ("up", "down") } else { ("down", "up") };
    effect.about.description = format!("Imported with y {taken}; if it is upside down, pass --y-axis {other}");
    effect.about.look = Look { bloom: 0.0, tone_map: false, space: BlendSpace::Display, background: Rgba::BLACK };
    Ok(Effect { emitters: vec![emitter], warnings, ..effect })
}

impl Import {
    /// `base ± spread`, mirrored if `sign` is -1. The files' variances are half-ranges.
    fn span(&mut self, base: &str, spread: &str, sign: f32) -> Result<Span, Problem> {
        let base = sign * self.settings.number(base)?;
        let spread = self.settings.number(spread)?.abs();
        Ok(Span::new(tidy(base - spread), tidy(base + spread)))
    }

    fn varied(&mut self, key: &str, sign: f32) -> Result<Span, Problem> {
        self.span(key, &format!("{key}Variance"), sign)
    }

    fn end_value(&mut self, key: &str) -> Result<Option<Span>, Problem> {
        if self.settings.number(key)? == UNCHANGED { Ok(None) } else { self.varied(key, 1.0).map(Some) }
    }

    fn emission(&mut self) -> Result<(), Problem> {
        let life = self.varied("particleLifespan", 1.0)?;
        let cap = self.settings.number("maxParticles")?.trunc();
        let duration = self.settings.number("duration")?;
        let rate = match self.settings.number("emissionRate").unwrap_or(0.0) {
            rate if rate > 0.0 => rate,
            _ => cap / self.settings.number("particleLifespan")?.max(SHORTEST_LIFE),
        };
        let emitter = &mut self.emitter;
        if life.max <= 0.0 || cap < 1.0 {
            self.warnings.push("nothing is ever born, since the life or `maxParticles` is zero".into());
            emitter.burst = Some(Span::ZERO);
            return Ok(());
        }
        emitter.life = Some(life);
        if (0.0..STEP_SECONDS).contains(&duration) {
            // With a duration of 0 the engines still emit for one frame.
            let time = if duration == 0.0 { STEP_SECONDS } else { duration };
            emitter.burst = Some(Span::fixed((rate * time).round().min(cap)));
        } else {
            emitter.rate = Some(Span::fixed(tidy(rate)));
            emitter.max_particles = Some(cap as u32);
            emitter.duration = (duration > 0.0).then_some(Span::fixed(duration));
        }
        Ok(())
    }

    fn gravity_mode(&mut self) -> Result<(), Problem> {
        let angle = self.varied("angle", self.up)?;
        self.emitter.direction = angle;
        if angle.max - angle.min <= 360.0 {
            self.emitter.direction = Span::fixed(tidy(angle.at(0.5)));
            self.emitter.spread = Span::fixed(tidy(angle.max - angle.min));
        }
        self.emitter.speed = self.varied("speed", 1.0)?;
        self.emitter.radial = self.span("radialAcceleration", "radialAccelVariance", 1.0)?;
        self.emitter.tangential = self.span("tangentialAcceleration", "tangentialAccelVariance", self.up)?;
        let mut vector = |key: &str| {
            Ok(Vec3::new(self.settings.number(&format!("{key}x"))?, self.settings.number(&format!("{key}y"))?, 0.0))
        };
        let gravity = vector("gravity")?;
        let half_box = vector("sourcePositionVariance")?;
        let emitter = &mut self.emitter;
        if gravity != Vec3::ZERO {
            emitter.gravity = Some(gravity.with_y(gravity.y * self.up));
        }
        if half_box != Vec3::ZERO {
            emitter.shape = Shape::Box;
            emitter.extent = 2.0 * half_box.abs();
        }
        if self.settings.number("rotationIsDir")? != 0.0 {
            // The launch replaces the angle at birth, and the turn over the life is kept.
            let start = std::mem::take(&mut emitter.angle);
            emitter.face_launch = true;
            if let Some(end) = emitter.end_angle.take() {
                let life = emitter.life().at(0.5).max(SHORTEST_LIFE);
                emitter.spin = Span::new(tidy((end.min - start.max) / life), tidy((end.max - start.min) / life));
                self.warnings
                    .push("with `rotationIsDir`, the turn over a life is approximated by a steady spin".into());
            }
        }
        Ok(())
    }

    fn radial_mode(&mut self) -> Result<(), Problem> {
        let angle = self.varied("angle", self.up)?;
        self.emitter.orbit = Some(Orbit {
            radius: self.varied("maxRadius", 1.0)?,
            end_radius: self.end_value("minRadius")?,
            // The engines subtract the radius, so angle 0 is on the left.
            angle: Span::new(tidy(angle.min + 180.0), tidy(angle.max + 180.0)),
            speed: self.varied("rotatePerSecond", self.up)?,
            ..Orbit::default()
        });
        Ok(())
    }

    fn appearance(&mut self) -> Result<(), Problem> {
        let anticlockwise = if self.engine == Engine::Designer { 1.0 } else { -1.0 };
        let angle = self.varied("rotationStart", anticlockwise)?;
        let end_angle = self.varied("rotationEnd", anticlockwise)?;
        // Two equal ranges still make a particle turn, because each angle is drawn on its own.
        let turns_over_life = end_angle != angle || !angle.is_fixed();
        self.emitter.angle = angle;
        self.emitter.end_angle = turns_over_life.then_some(end_angle);
        self.emitter.size = self.varied("startParticleSize", 1.0)?;
        self.emitter.end_size = self.end_value("finishParticleSize")?;
        self.emitter.start_color = Some(self.color("startColor")?);
        self.emitter.end_color = Some(self.color("finishColor")?);
        Ok(())
    }

    fn color(&mut self, key: &str) -> Result<Channels, Problem> {
        let mut channels = Channels::default();
        for (channel, name) in channels.0.iter_mut().zip(["Red", "Green", "Blue", "Alpha"]) {
            *channel = self.span(&format!("{key}{name}"), &format!("{key}Variance{name}"), 1.0)?;
        }
        Ok(channels)
    }

    fn factor(&mut self, key: &str, usual: u32) -> Result<u32, Problem> {
        let Some(text) = self.settings.text(key) else { return Ok(usual) };
        let name = text
            .to_uppercase()
            .replace("GL_", "")
            .replace(['_', ' '], "")
            .replace("SOURCE", "SRC")
            .replace("DESTINATION", "DST");
        match FACTORS.iter().find(|(_, known)| *known == name) {
            Some(&(factor, _)) => Ok(factor),
            None => self.settings.number(key).map(|number| number as u32),
        }
    }

    /// The engines premultiply the texture, and the colour only for the pair `ONE`, `ONE_MINUS_SOURCE_ALPHA`. The
    /// destination's alpha is taken to be 1.
    fn blending(&mut self) -> Result<(), Problem> {
        let source = self.factor("blendFuncSource", ONE)?;
        let destination = self.factor("blendFuncDestination", ONE_MINUS_SOURCE_ALPHA)?;
        let adds = matches!(
            destination,
            ONE | DESTINATION_ALPHA
                | SOURCE_COLOR
                | ONE_MINUS_SOURCE_COLOR
                | DESTINATION_COLOR
                | ONE_MINUS_DESTINATION_COLOR
        );
        self.emitter.blend = if adds { Blend::Add } else { Blend::Alpha };
        self.emitter.light = match (source, destination) {
            (ONE, ONE_MINUS_SOURCE_ALPHA) => Light::Normal,
            (SOURCE_ALPHA | SOURCE_ALPHA_SATURATE, _) => Light::Squared,
            _ => Light::Unfaded,
        };
        let is_exact = matches!(source, ONE | SOURCE_ALPHA | DESTINATION_ALPHA)
            && matches!(destination, ONE | ONE_MINUS_SOURCE_ALPHA | DESTINATION_ALPHA);
        if !is_exact {
            let like = if adds { "additive" } else { "alpha" };
            self.warnings.push(format!("the blend pair {source}, {destination} is approximated by {like} blending"));
        }
        Ok(())
    }
}

/// Rounds away the error of a sum, so that 0.1 + 0.2 is written as 0.3.
fn tidy(value: f32) -> f32 {
    ((f64::from(value) * 1e4).round() / 1e4) as f32
}

/// An import keeps to the limits that a native file has, so that it can be saved as one. Returns the
/// keys that had to change, with their limits.
fn clamp_to_limits(record: &mut dyn Record) -> Vec<(&'static str, String)> {
    let mut clamped = Vec::new();
    for (key, field) in record.keys().iter().zip(record.fields()) {
        let least = *key.limits.start();
        let most = *key.limits.end();
        let mut changed = false;
        let mut clamp = |value: &mut f32| {
            changed |= !key.limits.contains(value);
            *value = if value.is_nan() { least } else { value.clamp(least, most) };
        };
        match field.present() {
            Some(Field::Span(span)) => {
                clamp(&mut span.min);
                clamp(&mut span.max);
            }
            Some(Field::Channels(channels)) => {
                for span in &mut channels.0 {
                    clamp(&mut span.min);
                    clamp(&mut span.max);
                }
            }
            Some(Field::Vector(vector)) => {
                for axis in vector.as_mut() {
                    clamp(axis);
                }
            }
            Some(Field::Count(count)) => {
                changed |= *count > most as u32;
                *count = (*count).min(most as u32);
            }
            Some(Field::Record(inner)) => {
                for (_, limits) in clamp_to_limits(inner) {
                    clamped.push((key.name, limits));
                }
            }
            _ => {}
        }
        if changed {
            clamped.push((key.name, format!("{least} to {most}")));
        }
    }
    clamped
}
