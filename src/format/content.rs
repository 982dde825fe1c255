//! What a file seems to be, from its bytes alone. The readers' messages and the guard on writing both ask here.

use std::fmt;

use serde_json::{Map, Value};

use super::error::{Problem, excerpt};
use super::text;

pub(super) const BINARY_PLIST: &[u8] = b"bplist0";
/// A note in every picture that is exported. An export uses the note to recognise its own earlier files.
pub(crate) const EXPORT_NOTE: [&str; 2] = ["Software", "sparkbox"];
/// The names of a world's lists of tables.
pub(super) const WORLD_LISTS: [&str; 5] = ["wall", "field", "place", "fill", "material"];
/// How an XML particle file can start.
const XML_STARTS: [&str; 3] = ["<?xml", "<plist", "<particleEmitterConfig"];
const WHAT_IS_READ: &str =
    "sparkbox reads its own TOML effects, and Particle Designer's and Cocos's .pex, .plist and JSON";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    Effect,
    World,
    /// A Particle Designer or Cocos file.
    Import,
    /// A file that would be an import if this stray text were not in front of it.
    ImportAfter(String),
    Recording,
    Image,
    /// The JSON of `check` or `bench`, or the CSV of `check`.
    Report,
    /// A file of another program.
    Foreign(&'static str),
    Empty,
    /// XML or JSON of no kind above.
    OtherMarkup,
    OtherText,
}

impl Content {
    pub fn of(bytes: &[u8]) -> Self {
        let text = text::decode(bytes, None).0;
        if bytes.starts_with(BINARY_PLIST) {
            return Self::Import;
        } else if is_image(bytes) {
            return Self::Image;
        } else if text.trim().is_empty() {
            return Self::Empty;
        }
        // No TOML file starts as XML or JSON does.
        match text.trim_start_matches(|sign: char| !sign.is_ascii_graphic()).chars().next() {
            Some('<') if text.contains("<EffekseerProject") => Self::Foreign("an Effekseer project"),
            Some('<') => Self::of_markup(&text),
            Some('{') => Self::of_json(&text),
            _ => Self::of_other(&text),
        }
    }

    fn of_markup(text: &str) -> Self {
        let lower = text.to_ascii_lowercase();
        if lower.contains("maxparticles") || lower.contains("<particleemitterconfig") {
            Self::Import
        } else {
            Self::OtherMarkup
        }
    }

    fn of_json(text: &str) -> Self {
        // A recording is many JSON objects, and the first one identifies it.
        let first = serde_json::Deserializer::from_str(text).into_iter::<Map<String, Value>>().next();
        let Some(Ok(object)) = first else { return Self::of_markup(text) };
        let has = |keys: &[&str]| keys.iter().all(|key| object.keys().any(|found| found.eq_ignore_ascii_case(key)));
        let is_report = has(&["format", "effects", "errors"]) || has(&["format", "rows", "machine"]);
        let has_pixi_keys = has(&["lifetime", "frequency"]) || has(&["behaviors"]);
        if object.get("sparkbox").is_some_and(|sort| sort == "recording") {
            Self::Recording
        } else if is_report {
            Self::Report
        } else if has_pixi_keys && !has(&["particleLifespan"]) {
            Self::Foreign("a PixiJS particle emitter")
        } else {
            Self::of_markup(text)
        }
    }

    fn of_other(text: &str) -> Self {
        let lines = || text.lines().map(str::trim);
        let names = || names_of_tables_and_keys(text);
        let has_emitter = names().any(|name| name.starts_with("emitter"));
        // A plural is taken too, so that the reader can say what is wrong with it.
        let has_world_list = names().any(|name| WORLD_LISTS.contains(&name.to_ascii_lowercase().trim_end_matches('s')));
        let has_world_tables = || has_world_list || lines().any(is_matter_header);
        // Zero bytes within saved matter are only damage, and the file is still a world.
        let is_binary_before_matter =
            || lines().take_while(|line| !is_matter_header(line)).any(|line| line.contains('\0'));
        let first_line = lines().next().filter(|line| !line.starts_with('#')).unwrap_or_default();
        if first_line.starts_with("emitter,x,y,z,") {
            Self::Report
        } else if has_emitter && !text.contains('\0') {
            Self::Effect
        } else if has_world_tables() && !is_binary_before_matter() {
            Self::World
        } else if text.starts_with("[gd_scene") || text.starts_with("[gd_resource") {
            Self::Foreign("a Godot scene or resource")
        } else if text.starts_with("%YAML") && text.contains("unity3d.com") {
            Self::Foreign("a Unity asset")
        } else if text.starts_with("SKFE") || text.starts_with("EFKE") {
            Self::Foreign("an Effekseer effect")
        } else if text.starts_with("PK\u{3}\u{4}") {
            Self::Foreign("a zip archive")
        } else if lines().any(|line| line == "- Delay -") {
            Self::Foreign("a libGDX particle effect")
        } else if let Some(start) = XML_STARTS.iter().filter_map(|start| first_line.find(start)).min() {
            Self::ImportAfter(excerpt(&first_line[..start]))
        } else if text.contains('\0') {
            Self::Foreign("a binary file, or UTF-16 text without a byte-order mark")
        } else {
            Self::OtherText
        }
    }

    /// Whether it is one of the kinds that sparkbox reads, or would be after a repair.
    pub fn is_input(&self) -> bool {
        matches!(self, Self::Effect | Self::World | Self::Import | Self::ImportAfter(_) | Self::Recording | Self::Image)
    }

    /// The error for a file with this content that was given as an effect.
    pub(super) fn not_an_effect(&self) -> Problem {
        Problem::new(match self {
            Self::World => "is a world, and only an effect will do here".into(),
            Self::Recording => {
                "is a recording, not an effect; play it with --replay, or give it to `bench` or `export`".into()
            }
            Self::Image => "is an image, not an effect; an emitter can use it as its `sprite`".into(),
            Self::ImportAfter(stray) => {
                format!("seems to be {self}, but has `{stray}` before its first <; delete that")
            }
            Self::Empty => format!("is empty; an effect needs at least one [[emitter]] table. {WHAT_IS_READ}"),
            _ => format!("seems to be {self}. {WHAT_IS_READ}"),
        })
    }

    /// The error for a file with this content that was given as a recording.
    pub(super) fn not_a_recording(&self) -> Problem {
        Problem::new(match self {
            Self::Recording => "is a recording, but its first line is damaged or it is not in UTF-8".into(),
            Self::Effect | Self::World | Self::Import => {
                format!("is not a sparkbox recording but {self}; name it without --replay")
            }
            _ => format!("is not a sparkbox recording, which --record makes; it seems to be {self}"),
        })
    }
}

/// Text can start with the signature of an image format, so this also asks for a zero byte.
pub(super) fn is_image(bytes: &[u8]) -> bool {
    bytes.contains(&0) && image::guess_format(bytes).is_ok()
}

/// Whether a file is a picture or an atlas that sparkbox has exported. A paint program that saves it again drops the
/// note.
pub(super) fn is_export(bytes: &[u8]) -> bool {
    const HEADER_BYTES: usize = 256;
    let has =
        |word: &str| bytes[..bytes.len().min(HEADER_BYTES)].windows(word.len()).any(|part| part == word.as_bytes());
    if image::guess_format(bytes).is_ok() {
        return EXPORT_NOTE.into_iter().all(has);
    }
    serde_json::from_slice::<Value>(bytes).is_ok_and(|atlas| atlas["meta"]["app"] == "sparkbox")
}

/// The first word of each line that looks like a table's header or a key, in text that need not be valid TOML. Lines within
/// a string of several lines are passed over.
fn names_of_tables_and_keys(text: &str) -> impl Iterator<Item = &str> {
    let mut open_quotes = None;
    text.lines().filter_map(move |line| {
        let starts_in_string = open_quotes.is_some();
        open_quotes = quotes_left_open(line, open_quotes);
        let line = line.trim_start();
        let bare = line.trim_start_matches(['[', ' ', '\t', '"', '\'']);
        let name = bare.split(|sign: char| !sign.is_alphanumeric() && sign != '_').next()?;
        let is_header_or_key = line.starts_with('[') || bare.contains([']', '=']);
        (is_header_or_key && !starts_in_string).then_some(name)
    })
}

/// Whether a line is `[[matter]]`, with any spaces or comment.
pub(super) fn is_matter_header(line: &str) -> bool {
    let inside =
        line.trim_start_matches(['\u{feff}', ' ', '\t']).strip_prefix("[[").and_then(|rest| rest.split_once("]]"));
    inside.is_some_and(|(name, _)| name.trim() == "matter")
}

/// The triple quotes that are open at the end of a `line`, given those that were `open` at its start.
pub(super) fn quotes_left_open(mut line: &str, mut open: Option<&'static str>) -> Option<&'static str> {
    loop {
        if let Some(quotes) = open {
            let Some((_, rest)) = line.split_once(quotes) else { return open };
            line = rest;
        }
        // A string starts right after its key's equals sign.
        let (key, value) = line.split_once('=')?;
        if key.contains('#') {
            return None;
        }
        let value = value.trim_start();
        let quotes = ["\"\"\"", "'''"].into_iter().find(|quotes| value.starts_with(quotes))?;
        line = &value[quotes.len()..];
        open = Some(quotes);
    }
}

impl fmt::Display for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Effect => "an effect",
            Self::World => "a world",
            Self::Import | Self::ImportAfter(_) => "a Particle Designer or Cocos effect",
            Self::Recording => "a recording",
            Self::Image => "an image",
            Self::Report => "a report of `sparkbox check` or `sparkbox bench`",
            Self::Foreign(what) => what,
            Self::Empty => "an empty file",
            Self::OtherMarkup => "XML or JSON of another kind",
            Self::OtherText => "text of another kind",
        })
    }
}
