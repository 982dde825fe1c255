//! Changes the text of a file as little as it can, so that it holds an edited effect.

use std::path::Path;

use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, TableLike, Value};

use super::comments::{Comments, LinesBelow};
use super::read::read_unfinished;
use super::write::{literal, setting_literal};
use crate::effect::Effect;
use crate::effect::emitter::Emitter;
use crate::effect::export_table::ExportTable;
use crate::effect::schema::{Field, Record};
use crate::effect::sprite::Image;

/// `None` if `text`, the file at `path`, is not a valid effect.
pub(crate) fn update_in_place(text: &str, edited: &Effect, path: Option<&Path>) -> Option<String> {
    let mut old = read_unfinished(text, &mut |_| Ok(Image::new(1, 1, vec![[255; 4]]).into())).ok()?;
    if old.about.name.is_empty() {
        // Loading names an unnamed effect after its file. That name must not count as an edit.
        old.about.name = path.and_then(Path::file_stem).unwrap_or_default().to_string_lossy().into();
    }
    if old.has_keys_of(edited) {
        return Some(text.into());
    }

    let mut document: DocumentMut = text.parse().ok()?;
    update_record(document.as_table_mut(), &mut old.about, &mut edited.about.clone());
    let starts_the_file = starts_with_emitter(&document);
    let left_over = update_emitters(document.get_mut("emitter")?, &old.emitters, &edited.emitters, starts_the_file)?;
    if old.exports != edited.exports {
        update_exports(&mut document, &old.exports, &edited.exports)?;
    }
    document.set_trailing(left_over + document.trailing().as_str()?);

    Some(to_text_like(text, &document))
}

/// The `document` as text, with the byte-order mark and the line endings of the `original`. The parser drops both.
pub(super) fn to_text_like(original: &str, document: &DocumentMut) -> String {
    let mark = if original.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let written = format!("{mark}{document}").replace("\r\n", "\n");
    if original.contains("\r\n") { written.replace('\n', "\r\n") } else { written }
}

/// For each `edited` table, the index of the `old` table that it came from. Equal tables are matched first, then tables
/// with the same name, and then tables with the same index. No old table is matched twice.
fn ancestors<T: PartialEq>(old: &[T], edited: &[T], has_same_name: impl Fn(&T, &T) -> bool) -> Vec<Option<usize>> {
    let mut found = vec![None; edited.len()];
    let mut match_by = |is_match: &dyn Fn(usize, usize) -> bool| {
        for new_index in 0..edited.len() {
            if found[new_index].is_none() {
                found[new_index] = (0..old.len())
                    .find(|&old_index| is_match(old_index, new_index) && !found.contains(&Some(old_index)));
            }
        }
    };
    match_by(&|old_index, new_index| old[old_index] == edited[new_index]);
    match_by(&|old_index, new_index| has_same_name(&old[old_index], &edited[new_index]));
    match_by(&|old_index, new_index| old_index == new_index);
    found
}

/// Takes the tables out of an `item`, whether the file writes them as `[[name]]`, as a list, or as one table.
pub(super) fn take_tables(item: &mut Item) -> Option<Vec<Table>> {
    match std::mem::take(item).into_array_of_tables() {
        Ok(tables) => Some(tables.into_iter().collect()),
        Err(single) => Some(vec![single.into_table().ok()?]),
    }
}

pub(super) fn starts_with_emitter(document: &DocumentMut) -> bool {
    document.iter().next().is_some_and(|(key, _)| key == "emitter")
}

/// Returns the comments that belong after the last emitter.
fn update_emitters(item: &mut Item, old: &[Emitter], edited: &[Emitter], starts_the_file: bool) -> Option<String> {
    let tables = take_tables(item)?;
    let ancestors = ancestors(old, edited, |was, is| !was.name.is_empty() && was.name == is.name);
    let kept_order = ancestors.iter().copied().eq((0..old.len()).map(Some));
    let mut updated = ArrayOfTables::new();
    let mut comments = Comments::new(&tables, &ancestors, starts_the_file, LinesBelow::GoWithTable);
    for (emitter, ancestor) in edited.iter().zip(ancestors) {
        let (mut table, mut before) = match ancestor {
            Some(index) => (tables[index].clone(), old[index].clone()),
            None => (Table::new(), Emitter::default()),
        };
        update_record(&mut table, &mut before, &mut emitter.clone());
        if !kept_order {
            forget_position(&mut table);
            table.decor_mut().set_prefix(comments.before(ancestor));
        }
        updated.push(table);
    }
    *item = Item::ArrayOfTables(updated);
    Some(if kept_order { String::new() } else { comments.take_rest() })
}

fn update_exports(document: &mut DocumentMut, old: &[ExportTable], edited: &[ExportTable]) -> Option<()> {
    let tables = match document.get_mut("export") {
        Some(item) => take_tables(item)?,
        None => Vec::new(),
    };
    let ancestors = ancestors(old, edited, |was, is| was.get("output") == is.get("output"));
    let mut updated = ArrayOfTables::new();
    let blank = ExportTable::default();
    for (new, ancestor) in edited.iter().zip(ancestors) {
        let (mut table, before) = match ancestor {
            Some(index) => (tables[index].clone(), &old[index]),
            None => (Table::new(), &blank),
        };
        for (key, _) in before.0.iter().chain(&new.0) {
            if before.get(key) != new.get(key) {
                set(&mut table, key, new.get(key).map(setting_literal).as_deref());
            }
        }
        updated.push(table);
    }
    document.insert("export", Item::ArrayOfTables(updated));
    Some(())
}

/// Lets a table move. `toml_edit` writes a table where it was read, unless its position is cleared.
pub(super) fn forget_position(table: &mut Table) {
    table.set_position(None);
    for (_, item) in table.iter_mut() {
        match item {
            Item::Table(inner) => forget_position(inner),
            Item::ArrayOfTables(inners) => {
                for inner in inners.iter_mut() {
                    forget_position(inner);
                }
            }
            Item::None | Item::Value(_) => {}
        }
    }
}

/// Writes the keys that differ between `old` and `new` into the `table`. Returns whether a key was added or removed.
pub(super) fn update_record(table: &mut dyn TableLike, old: &mut dyn Record, new: &mut dyn Record) -> bool {
    let mut reshaped = false;
    for (index, key) in new.keys().iter().enumerate() {
        let value = literal(new.fields().swap_remove(index));
        if value == literal(old.fields().swap_remove(index)) {
            continue;
        }
        let was = old.fields().swap_remove(index).present();
        let is = new.fields().swap_remove(index).present();
        if let (Some(item), Some(was), Some(is)) = (table.get_mut(key.name), was, is)
            && update_inside(item, was, is)
        {
            continue;
        }
        reshaped |= set(table, key.name, value.as_deref());
    }
    reshaped
}

/// Gives a key a value that is written as TOML, or none, and keeps its comment. Returns whether it was added or removed.
pub(super) fn set(table: &mut dyn TableLike, key: &str, value: Option<&str>) -> bool {
    let value = value.map(|value| value.parse::<Value>().expect("it was written as TOML"));
    match (table.get_mut(key).and_then(Item::as_value_mut), value) {
        (Some(place), Some(mut value)) => {
            *value.decor_mut() = place.decor().clone();
            *place = value;
            false
        }
        (_, value) => {
            table.remove(key);
            if let Some(value) = value {
                table.insert(key, Item::Value(value));
            }
            true
        }
    }
}

/// Edits a table, or a list of tables, key by key. Returns false if `item` must be replaced instead.
fn update_inside(item: &mut Item, old: Field<'_>, new: Field<'_>) -> bool {
    match (old, new) {
        (Field::Record(old), Field::Record(new)) => {
            let Some(table) = item.as_table_like_mut() else { return false };
            let reshaped = update_record(table, old, new);
            if reshaped && let Some(inline) = item.as_inline_table_mut() {
                // An added or removed key leaves the spacing uneven.
                inline.fmt();
            }
            true
        }
        (Field::List(old), Field::List(new)) => {
            let old = old.items();
            let new = new.items();
            if old.len() != new.len() || item.is_table_like() {
                return false;
            }
            for (index, (old, new)) in old.into_iter().zip(new).enumerate() {
                let Some(inner) = item.get_mut(index) else { return false };
                if !update_inside(inner, Field::Record(old), Field::Record(new)) {
                    return false;
                }
            }
            true
        }
        _ => false,
    }
}
