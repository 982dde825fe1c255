//! Takes emitters out of one file's text and adds them to another's, with their comments.

use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

use super::comments::{Comments, LinesBelow};
use super::update::{forget_position, starts_with_emitter, take_tables, to_text_like};

/// The text of an effect that has only the `chosen` emitters.
pub(crate) fn extract(text: &str, chosen: &[usize]) -> Option<String> {
    let mut document: DocumentMut = text.parse().ok()?;
    let starts_the_file = starts_with_emitter(&document);
    let tables = take_tables(document.get_mut("emitter")?)?;
    let comments = Comments::new(&tables, &[], starts_the_file, LinesBelow::GoWithTable);
    let mut excerpt = String::new();
    for &index in chosen {
        let [above, below] = comments.own(index);
        let mut table = tables.get(index)?.clone();
        table.decor_mut().set_prefix(format!("\n{above}"));
        let mut alone = DocumentMut::new();
        put_tables(&mut alone, [table]);
        excerpt += &format!("{alone}{below}");
    }
    Some(excerpt)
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
    Some(to_text_like(text, &format!("{document}\n{}", added.to_string().trim_start()).parse().ok()?))
}

fn put_tables(document: &mut DocumentMut, tables: impl IntoIterator<Item = Table>) {
    let mut tables: ArrayOfTables = tables.into_iter().collect();
    for table in tables.iter_mut() {
        forget_position(table);
    }
    document.insert("emitter", Item::ArrayOfTables(tables));
}
