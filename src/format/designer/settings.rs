//! A file's values under the plist's key names, which are matched without regard to case.

use std::collections::BTreeMap;

use crate::format::Problem;
use crate::format::error::excerpt;

/// Real files have about sixty.
const MAX_KEYS: usize = 4096;
pub(super) const MAX_DEPTH: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Pex,
    Cocos,
    /// The plist's keys, as Particle Designer 2 writes them for Solar2D.
    Json,
}

struct Setting {
    /// The key as the file spells it.
    key: String,
    value: String,
    line: Option<usize>,
    /// Whether the import has asked for this setting.
    is_known: bool,
}

pub(super) struct Settings {
    pub dialect: Dialect,
    values: BTreeMap<String, Setting>,
}

impl Settings {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, values: BTreeMap::new() }
    }

    pub fn set(&mut self, key: &str, value: String, line: Option<usize>) -> Result<(), Problem> {
        if self.values.len() == MAX_KEYS {
            return Err(Problem::new(format!("is not a particle file: it has more than {MAX_KEYS} keys")));
        }
        self.values.insert(
            key.trim().replace(' ', "").to_lowercase(),
            Setting { key: key.trim().into(), value, line, is_known: false },
        );
        Ok(())
    }

    pub fn has(&self, key: &str) -> bool {
        self.values.contains_key(&key.to_lowercase())
    }

    /// A value that is there and is not blank.
    pub fn text(&mut self, key: &str) -> Option<&str> {
        let setting = self.values.get_mut(&key.to_lowercase())?;
        setting.is_known = true;
        Some(setting.value.trim()).filter(|value| !value.is_empty())
    }

    /// A missing number is 0. Only the keys that are used need to be numbers.
    pub fn number(&mut self, key: &str) -> Result<f32, Problem> {
        let number = match self.text(key).map(str::to_lowercase).as_deref() {
            None | Some("false" | "no") => Some(0.0),
            Some("true" | "yes") => Some(1.0),
            // Some editors write a decimal comma, as the system's language does.
            Some(text) => text.replace(',', ".").parse().ok().filter(|number: &f32| number.is_finite()),
        };
        number.ok_or_else(|| self.blame(key, "must be a number"))
    }

    /// A fault in a key that is there.
    pub fn blame(&self, key: &str, expected: &str) -> Problem {
        let setting = &self.values[&key.to_lowercase()];
        let problem = Problem::new(format!("{expected}, not \"{}\"", excerpt(&setting.value)));
        Problem { line: setting.line, ..problem.about(&setting.key) }
    }

    /// Of the keys that start with one of `starts`, the one with the largest number, as the file spells it.
    pub fn largest(&self, starts: &[&str]) -> Option<&str> {
        let size = |setting: &Setting| setting.value.trim().replace(',', ".").parse().map_or(0.0, f64::abs);
        let found = self.values.iter().filter(|(key, _)| starts_with_any(key, starts)).map(|(_, setting)| setting);
        found.max_by(|a, b| size(a).total_cmp(&size(b))).map(|setting| &setting.key[..])
    }

    /// The keys that were never asked for, apart from those that start with one of `harmless`.
    pub fn unknown(&self, harmless: &[&str]) -> Vec<String> {
        self.values
            .iter()
            .filter(|(key, setting)| !setting.is_known && !starts_with_any(key, harmless))
            .map(|(_, setting)| excerpt(&setting.key))
            .collect()
    }
}

fn starts_with_any(key: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| key.starts_with(&start.to_lowercase()))
}
