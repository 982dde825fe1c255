//! Apple's binary property list, as Xcode packages one. Only the top dictionary's plain values are kept.

use std::io::Cursor;

use base64::Engine;
use plist::stream::{BinaryReader, Event};

use super::settings::{Dialect, MAX_DEPTH, Settings};
use crate::format::error::Problem;
use crate::format::files::MAX_EFFECT_BYTES;

/// One object can be referred to many times, so a small file can unfold into a huge one. Each value is
/// counted at its length plus this.
const VALUE_BYTES: usize = 16;
const MAX_UNFOLDED: usize = 2 * MAX_EFFECT_BYTES;

pub(super) fn read(bytes: &[u8]) -> Result<Settings, Problem> {
    let mut settings = Settings::new(Dialect::Cocos);
    let mut depth = 0;
    let mut unfolded = 0;
    let mut key = None;
    for event in BinaryReader::new(Cursor::new(bytes)) {
        let event = event.map_err(|error| Problem::new(format!("is a damaged binary property list: {error}")))?;
        let depth_before = depth;
        match event {
            Event::StartDictionary(_) => depth += 1,
            _ if depth == 0 => break,
            Event::StartArray(_) => depth += 1,
            Event::EndCollection => depth -= 1,
            _ => {}
        }
        let text = as_text(event);
        unfolded += VALUE_BYTES + text.len();
        if depth > MAX_DEPTH {
            return Err(Problem::new(format!("is nested more than {MAX_DEPTH} deep")));
        } else if unfolded > MAX_UNFOLDED {
            return Err(Problem::new(format!("unfolds to more than the limit of {} MiB", MAX_UNFOLDED >> 20)));
        } else if depth_before == 1 && depth > 0 {
            // In the top dictionary, keys and values alternate.
            match key.take() {
                None => key = Some(text),
                Some(key) => settings.set(&key, text, None)?,
            }
        }
    }
    Ok(settings)
}

/// A value as the XML form would write it. Anything nested is blank.
fn as_text(event: Event<'_>) -> String {
    match event {
        Event::Boolean(flag) => flag.to_string(),
        Event::Integer(number) => number.to_string(),
        Event::Real(number) => number.to_string(),
        Event::String(text) => text.into(),
        Event::Data(bytes) => base64::engine::general_purpose::STANDARD.encode(bytes),
        _ => String::new(),
    }
}
