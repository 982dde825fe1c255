//! Particle Designer's `.pex` and JSON files and Cocos's `.plist`: one emitter, under one model.
//!
//! A container (`xml`, `binary`, or JSON) gives flat `settings`, which `mapping` turns into an effect.

mod binary;
mod mapping;
mod settings;
mod texture;
mod xml;

use std::path::Path;

use self::settings::{Dialect, Settings};
use super::{Problem, text};
use crate::effect::Effect;

pub(super) const MAX_BYTES: usize = 32 << 20;

/// Which way y points in a file's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum YAxis {
    Up,
    Down,
}

/// The first character that is not a byte-order mark, a space, or half of a UTF-16 unit.
fn first_sign(bytes: &[u8]) -> Option<u8> {
    bytes.iter().copied().find(u8::is_ascii_graphic)
}

/// No TOML file starts as these do.
pub(super) fn recognises(bytes: &[u8]) -> bool {
    bytes.starts_with(binary::MAGIC) || matches!(first_sign(bytes), Some(b'<' | b'{'))
}

pub(super) fn read(bytes: &[u8], path: &Path, y_axis: Option<YAxis>) -> Result<Effect, Problem> {
    let settings = if bytes.starts_with(binary::MAGIC) {
        binary::read(bytes).ok_or_else(|| Problem::new("is a damaged binary property list"))?
    } else {
        // Old editors wrote names in whatever encoding the system had.
        let text = text::decode(bytes).unwrap_or_else(|_| bytes.iter().copied().map(char::from).collect());
        let text = text.trim_start_matches('\u{feff}');
        if first_sign(bytes) == Some(b'{') { json(text)? } else { xml::read(text)? }
    };
    if !settings.has("maxParticles") {
        let is_atlas = settings.has("frames");
        let what = if is_atlas { "is a sprite atlas, not a particle file" } else { "is not a particle file" };
        return Err(Problem::new(format!("{what}: it has no `maxParticles`")));
    }
    mapping::effect(settings, path, y_axis)
}

fn json(text: &str) -> Result<Settings, Problem> {
    let object: serde_json::Map<_, _> = serde_json::from_str(text)
        .map_err(|error| Problem { line: Some(error.line()), ..Problem::new(format!("not valid JSON: {error}")) })?;
    let mut settings = Settings::new(Dialect::Cocos);
    for (key, value) in object {
        settings.set(&key, value.as_str().map_or_else(|| value.to_string(), str::to_owned), None)?;
    }
    Ok(settings)
}
