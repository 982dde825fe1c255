//! Writes a world into the text that it was read from, changing as little as it can.

use std::collections::BTreeMap;

use glam::Vec2;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

use crate::effect::schema::Record;
use crate::format::native::amend::{amend_record, set, take_tables, written_like};
use crate::format::native::comments::split;
use crate::format::native::read::FORMAT;
use crate::format::native::write::{literal, number};
use crate::world::{ForceField, Place, Surface, Wall, World};

const POINTS_PER_LINE: usize = 6;

/// For each wall, field and place, the one of the base that it was.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Ancestors {
    pub walls: Vec<Option<usize>>,
    pub fields: Vec<Option<usize>>,
    pub places: Vec<Option<usize>>,
}

impl Ancestors {
    /// Of a world that is its own base.
    pub fn own(world: &World) -> Self {
        let [walls, fields, places] =
            [world.walls.len(), world.fields.len(), world.places.len()].map(|count| (0..count).map(Some).collect());
        Self { walls, fields, places }
    }
}

/// One of a world's tables.
trait WorldTable: Sized {
    /// Makes `table`, which holds `old` or is new, hold this.
    fn write(&self, old: Option<&Self>, table: &mut Table);
}

/// The first key is required, and so is written even where it has its default.
fn write_record<T: Record + Clone + Default>(new: &T, old: Option<&T>, table: &mut Table) {
    if old.is_none() {
        let required = literal(new.clone().fields().swap_remove(0));
        set(table, new.keys()[0].name, required.as_deref());
    }
    amend_record(table, &mut old.cloned().unwrap_or_default(), &mut new.clone());
}

impl WorldTable for Wall {
    fn write(&self, old: Option<&Self>, table: &mut Table) {
        if old.is_none_or(|old| old.points != self.points) {
            let point = |point: &Vec2| format!("[{}, {}]", number(point.x), number(point.y));
            let lines: Vec<_> = self
                .points
                .chunks(POINTS_PER_LINE)
                .map(|line| line.iter().map(point).collect::<Vec<_>>().join(", "))
                .collect();
            let text = if let [line] = &lines[..] {
                format!("[{line}]")
            } else {
                format!("[\n    {},\n]", lines.join(",\n    "))
            };
            set(table, "points", Some(&text));
        }
        amend_record(table, &mut old.map_or_else(Surface::default, |old| old.surface), &mut { self.surface });
    }
}

impl WorldTable for ForceField {
    fn write(&self, old: Option<&Self>, table: &mut Table) {
        write_record(self, old, table);
    }
}

impl WorldTable for Place {
    fn write(&self, old: Option<&Self>, table: &mut Table) {
        write_record(self, old, table);
    }
}

/// `world` as text. `base` is what it was made from, and may have been read from a file.
pub(crate) fn to_text(world: &World, base: &World, ancestors: &Ancestors) -> String {
    let text = base.text.as_deref().map_or(format!("format = {FORMAT}\n"), Into::into);
    let mut document: DocumentMut = text.parse().expect("the base was read from it");
    let mut orphans = BTreeMap::new();
    write_list(&mut document, "wall", (&world.walls, &ancestors.walls), &base.walls, &mut orphans);
    write_list(&mut document, "field", (&world.fields, &ancestors.fields), &base.fields, &mut orphans);
    write_list(&mut document, "place", (&world.places, &ancestors.places), &base.places, &mut orphans);

    // Comments that stood apart from a table that has gone move to the next one.
    let lists = document.iter_mut().filter_map(|(_, item)| item.as_array_of_tables_mut());
    let mut tables: Vec<_> = lists.flat_map(ArrayOfTables::iter_mut).collect();
    tables.sort_by_key(|table| table.position());
    for table in tables {
        let later = orphans.split_off(&table.position());
        let moved: String = std::mem::replace(&mut orphans, later).into_values().collect();
        if !moved.is_empty() {
            let prefix = moved + prefix_of(table).trim_start();
            table.decor_mut().set_prefix(prefix);
        }
    }
    let rest = orphans.into_values().collect::<String>() + document.trailing().as_str().unwrap_or_default();
    document.set_trailing(rest);
    if world.walls.is_empty() && world.fields.is_empty() && world.places.is_empty() {
        // Without some list, nothing would show that the file is a world.
        document.insert("wall", toml_edit::value(toml_edit::Array::new()));
    }
    written_like(&text, &document)
}

fn prefix_of(table: &Table) -> &str {
    table.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default()
}

fn write_list<T: WorldTable>(
    document: &mut DocumentMut,
    name: &str,
    (entries, ancestors): (&[T], &[Option<usize>]),
    base: &[T],
    orphans: &mut BTreeMap<Option<isize>, String>,
) {
    let old = document.remove(name).and_then(|mut item| take_tables(&mut item));
    let mut old: Vec<_> = old.into_iter().flatten().map(Some).collect();
    let mut tables = ArrayOfTables::new();
    for (entry, &ancestor) in entries.iter().zip(ancestors) {
        let kept = ancestor.and_then(|index| old.get_mut(index)?.take().zip(base.get(index)));
        let (mut table, was) = kept.map_or((Table::new(), None), |(table, was)| (table, Some(was)));
        if table.position().is_none() {
            table.set_position(Some(isize::MAX));
        }
        entry.write(was, &mut table);
        tables.push(table);
    }
    for gone in old.into_iter().flatten() {
        let [before, between, _] = split(prefix_of(&gone));
        orphans.extend(Some((gone.position(), [before, between].concat())).filter(|orphan| orphan.1.contains('#')));
    }
    if !tables.is_empty() {
        document.insert(name, Item::ArrayOfTables(tables));
    }
}
