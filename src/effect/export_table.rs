//! An `[[export]]` table: the flags of one export, kept with its effect. The export command says what they mean.

pub(crate) const MAX_EXPORTS: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Setting {
    Switch(bool),
    /// The text that would follow the flag on the command line. The items of a list are joined by commas.
    Value(String),
}

/// Each setting under its flag's name, with `_` for `-`.
#[derive(Clone, Debug, Default)]
pub(crate) struct ExportTable(pub Vec<(String, Setting)>);

impl ExportTable {
    pub fn get(&self, key: &str) -> Option<&Setting> {
        self.0.iter().find(|(name, _)| name == key).map(|(_, setting)| setting)
    }
}

/// The order of the keys means nothing.
impl PartialEq for ExportTable {
    fn eq(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.0.iter().all(|(key, setting)| other.get(key) == Some(setting))
    }
}
