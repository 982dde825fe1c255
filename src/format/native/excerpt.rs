//! Takes emitters out of one file's text and adds them to another's, with their comments.

use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

use super::amend::{forget_position, starts_with_emitter, take_tables, written_like};
use super::comments::{Comments, LinesBelow};

/// The text of an effect that has only the `chosen` emitters.
pub(crate) fn extract(text: &str, chosen: &[usize]) -> Option<String> {
    let mut document: DocumentMut = text.parse().ok()?;
    let (is_first, tables) = (starts_with_emitter(&document), take_tables(document.get_mut("emitter")?)?);
    let comments = Comments::new(&tables, &[], is_first, LinesBelow::GoWithTable);
    let each = chosen.iter().map(|&index| {
        let ([above, below], mut table) = (comments.own(index), tables.get(index)?.clone());
        table.decor_mut().set_prefix(format!("\n{above}"));
        let mut alone = DocumentMut::new();
        put_tables(&mut alone, [table]);
        Some(format!("{alone}{below}"))
    });
    each.collect()
}

/// `text`, with the emitters of an `excerpt` after its own.
pub(crate) fn append(text: &str, excerpt: &str) -> Option<String> {
    let mut document: DocumentMut = text.parse().ok()?;
    if !document.get("emitter")?.is_array_of_tables() {
        let tables = take_tables(document.get_mut("emitter")?)?;
        put_tables(&mut document, tables);
    }
    let mut added: DocumentMut = excerpt.parse().ok()?;
    added.retain(|key, _| key == "emitter");
    Some(written_like(text, &format!("{document}\n{}", added.to_string().trim_start()).parse().ok()?))
}

fn put_tables(document: &mut DocumentMut, tables: impl IntoIterator<Item = Table>) {
    let mut tables: ArrayOfTables = tables.into_iter().collect();
    tables.iter_mut().for_each(forget_position);
    document.insert("emitter", Item::ArrayOfTables(tables));
}
