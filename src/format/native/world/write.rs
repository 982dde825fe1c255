//! Writes a world into the text that it was read from, changing as little as it can.

use glam::Vec2;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

use super::{FORMAT_WITH_MATTER, blocks, materials};
use crate::effect::schema::Record;
use crate::format::content::WORLD_LISTS;
use crate::format::native::comments::{Comments, LinesBelow, inherit_comments};
use crate::format::native::reader::FORMAT;
use crate::format::native::update::{set, take_tables, to_text_like, update_record};
use crate::format::native::values::real;
use crate::format::native::write::{literal, number};
use crate::world::matter::Fill;
use crate::world::{ForceField, Mounting, Place, Surface, Wall, World};

const POINTS_PER_LINE: usize = 6;
/// The position of a new table.
const END_OF_FILE: isize = isize::MAX;

/// For each wall, field and place of an edited world, its index in the base world. `None` if it is new.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Ancestors {
    pub walls: Vec<Option<usize>>,
    pub fields: Vec<Option<usize>>,
    pub places: Vec<Option<usize>>,
}

impl Ancestors {
    /// The ancestors of a world that is its own base.
    pub fn own(world: &World) -> Self {
        Self {
            walls: unmoved(world.walls.len()),
            fields: unmoved(world.fields.len()),
            places: unmoved(world.places.len()),
        }
    }
}

/// The ancestors of `count` tables that have all stayed where they were.
fn unmoved(count: usize) -> Vec<Option<usize>> {
    (0..count).map(Some).collect()
}

/// One of a world's tables.
trait WorldTable: Sized {
    /// Writes this value into a `table` that holds the `old` value, or into a new table.
    fn write(&self, old: Option<&Self>, table: &mut Table);
}

/// The first key is required, and so is written even where it has its default.
fn write_record<T: Record + Clone + Default>(new: &T, old: Option<&T>, table: &mut Table) {
    if old.is_none() {
        let required = literal(new.clone().fields().swap_remove(0));
        set(table, new.keys()[0].name, required.as_deref());
    }
    update_record(table, &mut old.cloned().unwrap_or_default(), &mut new.clone());
}

fn write_points(points: &[Vec2], old: Option<&[Vec2]>, table: &mut Table) {
    if old == Some(points) {
        return;
    }
    let point = |point: &Vec2| format!("[{}, {}]", number(point.x), number(point.y));
    let line = |line: &[Vec2]| line.iter().map(point).collect::<Vec<_>>().join(", ");
    let lines: Vec<_> = points.chunks(POINTS_PER_LINE).map(line).collect();
    let text =
        if let [line] = &lines[..] { format!("[{line}]") } else { format!("[\n    {},\n]", lines.join(",\n    ")) };
    set(table, "points", Some(&text));
}

impl WorldTable for Fill {
    fn write(&self, old: Option<&Self>, table: &mut Table) {
        write_record(&self.filling, old.map(|old| &old.filling), table);
        write_points(&self.points, old.map(|old| &*old.points), table);
    }
}

impl WorldTable for Wall {
    fn write(&self, old: Option<&Self>, table: &mut Table) {
        write_points(&self.points, old.map(|old| &*old.points), table);
        // Records give their fields only by mutable reference, so these are copies.
        let Self { mut surface, mut mounting, .. } = *self;
        update_record(table, &mut old.map_or_else(Surface::default, |old| old.surface), &mut surface);
        update_record(table, &mut old.map_or_else(Mounting::default, |old| old.mounting), &mut mounting);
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
pub(crate) fn to_text(world: &World, base: &World, ancestors: &Ancestors, presets: materials::FindPreset) -> String {
    let has_played = world.places.iter().any(|place| place.played.is_some());
    let has_mountings = world.walls.iter().any(|wall| wall.mounting != Mounting::default());
    let has_matter = !world.fills.is_empty() || !world.matter.is_empty() || !world.damaged.is_empty();
    let needs_newer_format = has_played || has_mountings || has_matter || world.materials.is_some();
    let original = base.text.as_deref().map_or(format!("format = {FORMAT}\n"), |text| blocks::split(text).rest);
    let document: DocumentMut = original.parse().expect("the base was read from it");
    let stated_format = document.get("format").and_then(Item::as_value).and_then(real);
    let raises_format = needs_newer_format && stated_format != Some(FORMAT_WITH_MATTER as f64);
    let has_same_tables = (&world.walls, &world.fields, &world.places, &world.fills)
        == (&base.walls, &base.fields, &base.places, &base.fills);
    if let Some(text) = &base.text
        && has_same_tables
        && !raises_format
        && world.matter == base.matter
    {
        return text.to_string();
    }
    let mut text = to_text_like(&original, &updated(document, world, base, ancestors, raises_format));
    // A file's materials are in its text already. A world that came from a recording has no text, so they are added.
    if base.text.is_none()
        && let Some(table) = &world.materials
    {
        text += &materials::to_text(table.list.iter().map(|material| &material.keys));
    }
    blocks::append(world, presets, &mut text);
    text
}

fn updated(
    mut document: DocumentMut,
    world: &World,
    base: &World,
    ancestors: &Ancestors,
    raises_format: bool,
) -> DocumentMut {
    let starts_with_list = document.iter().next().is_some_and(|(_, item)| item.is_array_of_tables());
    let old_tables = [
        write_list(&mut document, "wall", &world.walls, &ancestors.walls, &base.walls),
        write_list(&mut document, "field", &world.fields, &ancestors.fields, &base.fields),
        write_list(&mut document, "place", &world.places, &ancestors.places, &base.places),
        write_list(&mut document, "fill", &world.fills, &unmoved(world.fills.len()), &base.fills),
    ];
    keep_comments(&mut document, old_tables.into_iter().flatten().collect(), starts_with_list);
    if raises_format {
        set(document.as_table_mut(), "format", Some(&FORMAT_WITH_MATTER.to_string()));
    }
    if !WORLD_LISTS.iter().any(|list| document.contains_key(list)) && world.matter.is_empty() {
        // Without some list, nothing would show that the file is a world.
        document.insert("wall", toml_edit::value(toml_edit::Array::new()));
    }
    document
}

/// Comments that stood apart from a table that has gone move to the next one, whichever list that is in.
fn keep_comments(document: &mut DocumentMut, mut old_tables: Vec<Table>, starts_the_file: bool) {
    old_tables.sort_by_key(Table::position);
    let lists = document.iter_mut().filter_map(|(_, item)| item.as_array_of_tables_mut());
    let mut tables: Vec<_> = lists.flat_map(ArrayOfTables::iter_mut).collect();
    tables.sort_by_key(|table| table.position());
    let find_old = |table: &Table| old_tables.binary_search_by_key(&table.position(), Table::position).ok();
    let ancestors: Vec<_> = tables.iter().map(|table| find_old(table)).collect();

    let mut comments = Comments::new(&old_tables, &ancestors, starts_the_file, LinesBelow::Stay);
    for (table, ancestor) in tables.into_iter().zip(ancestors) {
        // New tables come after all the old ones.
        let prefix = if ancestor.is_some() { comments.before(ancestor) } else { comments.take_rest() };
        inherit_comments(prefix, table);
    }
    let trailing = comments.take_rest() + document.trailing().as_str().unwrap_or_default();
    document.set_trailing(trailing);
}

/// Returns the tables that the list had before.
fn write_list<T: WorldTable>(
    document: &mut DocumentMut,
    name: &str,
    entries: &[T],
    ancestors: &[Option<usize>],
    base: &[T],
) -> Vec<Table> {
    let old_tables = document.remove(name).and_then(|mut item| take_tables(&mut item)).unwrap_or_default();
    let mut unused: Vec<_> = old_tables.iter().map(Some).collect();
    let mut tables = ArrayOfTables::new();
    for (entry, &ancestor) in entries.iter().zip(ancestors) {
        let kept = ancestor.and_then(|index| unused.get_mut(index)?.take().zip(base.get(index)));
        let (mut table, was) = match kept {
            Some((table, was)) => (table.clone(), Some(was)),
            None => (Table::new(), None),
        };
        if table.position().is_none() {
            table.set_position(Some(END_OF_FILE));
        }
        entry.write(was, &mut table);
        tables.push(table);
    }
    if !tables.is_empty() {
        document.insert(name, Item::ArrayOfTables(tables));
    }
    old_tables
}
