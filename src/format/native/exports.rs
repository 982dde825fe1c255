//! Reads an effect's `[[export]]` tables. The export command checks their keys.

use toml_edit::{Document, TableLike, Value};

use super::reader::{Reader, key_span, tables};
use crate::effect::export_table::{ExportTable, MAX_EXPORTS, Setting};
use crate::effect::{Effect, Origin};
use crate::format::Problem;

pub(super) fn read(reader: &Reader<'_>, root: &dyn TableLike) -> Result<Vec<ExportTable>, Problem> {
    let Some(item) = root.get("export") else { return Ok(Vec::new()) };
    let found = tables(item).filter(|found| found.len() <= MAX_EXPORTS).ok_or_else(|| {
        let problem = Problem::new(format!("must be at most {MAX_EXPORTS} [[export]] tables")).about("export");
        reader.place(problem, key_span(root, "export"))
    })?;
    let read_table = |table: &dyn TableLike| {
        let settings = table.iter().map(|(key, item)| match item.as_value().and_then(setting) {
            Some(setting) => Ok((key.to_owned(), setting)),
            None => {
                let problem = Problem::new("must be a number, text in quotes, true or false, or a list");
                Err(reader.place(problem.about(key), key_span(table, key)))
            }
        });
        settings.collect::<Result<_, _>>().map(ExportTable)
    };
    found.into_iter().map(|(table, _)| read_table(table)).collect()
}

fn setting(value: &Value) -> Option<Setting> {
    let word = |value: &Value| match value {
        Value::String(text) => Some(text.value().clone()),
        Value::Integer(whole) => Some(whole.value().to_string()),
        Value::Float(real) => Some(real.value().to_string()),
        _ => None,
    };
    match value {
        Value::Boolean(is_on) => Some(Setting::Switch(*is_on.value())),
        Value::Array(items) => Some(Setting::Value(items.iter().map(word).collect::<Option<Vec<_>>>()?.join(","))),
        single => word(single).map(Setting::Value),
    }
}

/// A fault in a `key` of one of an effect's exports. It gets the line of the key, or else the line of the table's
/// header.
pub(crate) fn blame(effect: &Effect, export: usize, key: &str, message: &str) -> Problem {
    let problem = Problem::new(message).about(key);
    let Origin::Native(text) = &effect.origin else { return problem };
    let span = Document::parse(&**text).ok().and_then(|document| {
        let (table, header) = tables(document.get("export")?)?.into_iter().nth(export)?;
        key_span(table, key).or(header)
    });
    Reader { text }.place(problem, span)
}
