//! From an effect's `[[export]]` tables to flags, and back.

use std::error::Error as _;
use std::path::Path;

use super::options::Options;
use super::palette::FixedPalette;
use crate::effect::Effect;
use crate::effect::export_table::{ExportTable, Setting};
use crate::effect::rules::suggest;
use crate::format::native::exports::blame;
use crate::format::{LoadError, Source, files};

/// What is wrong with a table, and the key to blame.
pub(crate) struct Fault {
    pub key: String,
    pub message: String,
}

/// The flags of each of an effect's tables.
pub(crate) fn of_effect(effect: &Effect, source: &Source) -> Result<Vec<Options>, LoadError> {
    let file = source.path().unwrap_or(Path::new(""));
    let mut all_options = Vec::new();
    for (index, table) in effect.exports.iter().enumerate() {
        let locate = |key: &str, message: &str| blame(effect, index, key, message).in_file(source.to_string());
        let options = read(table, file).map_err(|fault| locate(&fault.key, &fault.message))?;
        options.checked_form().map_err(|error| locate("export", &error.to_string()))?;
        all_options.push(options);
    }
    Ok(all_options)
}

/// Paths are named from the folder of the effect's `file`.
pub(crate) fn read(table: &ExportTable, file: &Path) -> Result<Options, Fault> {
    let flags = Options::flags();
    let keys: Vec<_> =
        flags.get_arguments().filter_map(|flag| Some((flag.get_long()?.replace('-', "_"), flag))).collect();
    let mut words = Vec::new();
    for (key, setting) in &table.0 {
        let refuse = |message: String| Fault { key: key.clone(), message };
        let Some((_, flag)) = keys.iter().find(|(known, _)| known == key) else {
            return Err(refuse(format!("unknown key; {}", suggest(key, keys.iter().map(|(known, _)| known.as_str())))));
        };
        let name = key.replace('_', "-");
        let word = match (setting, flag.get_action().takes_values()) {
            (Setting::Switch(false), false) => continue,
            (Setting::Switch(true), false) => format!("--{name}"),
            (Setting::Value(_), false) => return Err(refuse("must be true or false".into())),
            (Setting::Switch(_), true) => return Err(refuse("needs a value, not true or false".into())),
            (Setting::Value(size), true) if key == "size" => format!("--size={}", size.replace(',', "x")),
            (Setting::Value(value), true) => format!("--{name}={value}"),
        };
        if let Err(error) = Options::from_words(std::slice::from_ref(&word)) {
            let choices: Vec<_> = flag.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
            let advice = error.source().map(ToString::to_string);
            return Err(refuse(advice.unwrap_or_else(|| format!("must be one of {}", choices.join(", ")))));
        }
        words.push(word);
    }
    let mut options = Options::from_words(&words).expect("each word has been read alone, and no key comes twice");
    let Some(output) = options.output.to_str().filter(|output| !output.is_empty()) else {
        return Err(Fault { key: "export".into(), message: "needs `output`, the file to write".into() });
    };
    options.output = files::beside(file, output);
    if let Some(palette) = &mut options.palette {
        let path = files::beside(file, palette);
        if path.is_file() || FixedPalette::is_path(palette) {
            *palette = path.display().to_string();
        }
    }
    Ok(options)
}

/// The table for some `options`, in an effect whose file is in this `folder`.
#[cfg(feature = "editor")]
pub(crate) fn write(options: &Options, folder: &Path) -> ExportTable {
    let from_folder = |path: &str| {
        let [path, folder] = [Path::new(path), folder].map(|path| std::path::absolute(path).unwrap_or(path.into()));
        path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    };
    let flags = Options::flags();
    let takes_value = |name: &str| {
        flags.get_arguments().any(|flag| flag.get_long() == Some(name) && flag.get_action().takes_values())
    };
    let mut words = options.to_words().into_iter();
    let mut table = ExportTable::default();
    while let Some(flag) = words.next() {
        let name = flag.strip_prefix("--").unwrap_or("output");
        let value = if takes_value(name) { words.next() } else { None };
        let setting = match value {
            Some(path) if name == "output" || (name == "palette" && FixedPalette::is_path(&path)) => {
                Setting::Value(from_folder(&path))
            }
            Some(value) => Setting::Value(value),
            None => Setting::Switch(true),
        };
        table.0.push((name.replace('-', "_"), setting));
    }
    table
}
