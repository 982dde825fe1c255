//! Particle Designer's `.pex` and JSON files and Cocos's `.plist`: one emitter, under one model.
//!
//! A container (`xml`, `binary`, or JSON) gives flat `settings`, which `mapping` turns into an effect.

// Each module uses only those in the groups above its own.
mod settings;

mod binary;
mod texture;
mod xml;

mod mapping;

pub(crate) use self::mapping::YAxis;
use self::settings::{Dialect, Settings};
use super::content::BINARY_PLIST;
use super::error::Problem;
use super::image_source::ImageSource;
use super::text;
use crate::effect::Effect;

pub(super) fn read(bytes: &[u8], images: &mut ImageSource<'_>, y_axis: Option<YAxis>) -> Result<Effect, Problem> {
    let mut warnings = Vec::new();
    let settings = if bytes.starts_with(BINARY_PLIST) {
        binary::read(bytes)?
    } else {
        let (text, replaced) = text::decode(bytes, xml::declared_encoding(bytes).as_deref());
        warnings.extend(replaced.map(|encoding| {
            format!("some bytes are not valid {encoding} and were replaced, so a texture's name may be wrong; save the file as UTF-8")
        }));
        if text.trim_start().starts_with('{') { json(&text)? } else { xml::read(&text)? }
    };
    if !settings.has("maxParticles") {
        let is_atlas = settings.has("frames");
        let what = if is_atlas { "is a sprite atlas, not a particle file" } else { "is not a particle file" };
        return Err(Problem::new(format!("{what}: it has no `maxParticles`")));
    }
    mapping::effect(settings, images, y_axis, warnings)
}

fn json(text: &str) -> Result<Settings, Problem> {
    let object: serde_json::Map<_, _> = serde_json::from_str(text)
        .map_err(|error| Problem { line: Some(error.line()), ..Problem::new(format!("not valid JSON: {error}")) })?;
    let mut settings = Settings::new(Dialect::Json);
    for (key, value) in object {
        settings.set(&key, value.as_str().map_or_else(|| value.to_string(), str::to_owned), None)?;
    }
    Ok(settings)
}
