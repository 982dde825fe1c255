//! `[[material]]` tables: a world's own, the built-in ones, and a recording's.

use std::sync::Arc;

use toml_edit::{Item, TableLike};

use super::FORMAT_WITH_MATTER;
use crate::effect::Effect;
use crate::effect::matter::{MAX_MATERIALS, Matter};
use crate::format::Problem;
use crate::format::native::reader::{Location, Reader, key_span};
use crate::format::native::write::lines;
use crate::world::material::Material;
use crate::world::materials::{EffectSource, Materials, find_name};

const LONGEST_NAME: usize = 32;

/// Finds a preset by its name, for the effects that materials start. It is passed in because the presets are themselves
/// read by this folder.
pub(crate) type FindPreset = fn(&str) -> Result<Effect, String>;

pub(crate) fn read_built_in(mut presets: FindPreset) -> Arc<Materials> {
    let text = include_str!("../../../../assets/materials.toml");
    read_table(text, &[], &mut presets).expect("the tests read the built-in materials")
}

/// Reads the text of a whole table, which starts with the built-in materials. `own` names the materials that a world
/// has added or changed.
pub(crate) fn read_table(
    text: &str,
    own: &[String],
    effects: &mut EffectSource<'_>,
) -> Result<Arc<Materials>, Problem> {
    let reader = Reader { text };
    let document = reader.parse(crate::format::native::MAX_BYTES, FORMAT_WITH_MATTER)?;
    let table = read_materials(&reader, document.as_table(), Vec::new(), effects)?;
    let table = table.filter(|table| table.names().take(Matter::ALL.len()).eq(Matter::NAMES.iter().copied()));
    let mut table = table.ok_or_else(|| Problem::new("must start with the built-in ones").about("material"))?;
    for material in &mut table.list {
        material.is_own = own.contains(&material.keys.name);
    }
    Ok(Arc::new(table))
}

/// The tables of these `materials`.
pub(crate) fn to_text<'a>(materials: impl Iterator<Item = &'a Material>) -> String {
    materials.map(|material| format!("\n[[material]]\n{}", lines(&mut material.clone()))).collect()
}

/// Adds the `[[material]]` tables under `root` to the `known` materials. `None` if there are no such tables.
pub(super) fn read_materials(
    reader: &Reader<'_>,
    root: &dyn TableLike,
    mut known: Vec<Material>,
    effects: &mut EffectSource<'_>,
) -> Result<Option<Materials>, Problem> {
    let tables = reader.list(root, "material", MAX_MATERIALS, "name")?;
    if tables.is_empty() {
        return Ok(None);
    }
    // For each material, the table that defined it. Errors are placed there.
    let mut sources: Vec<Option<(&dyn TableLike, Location)>> = vec![None; known.len()];
    for (table, header) in tables {
        let mut material = read_material(reader, table, &known)?;
        let refuse = |message: String| reader.place(Problem::new(message).about("name"), key_span(table, "name"));
        match find_name(&material.name, known.iter().map(|known| known.name.as_str())) {
            Ok(id) if sources[id.index()].is_some() => {
                return Err(refuse(format!("another material is already called \"{}\"", material.name)));
            }
            Ok(id) => {
                material.name = known[id.index()].name.clone();
                known[id.index()] = material;
                sources[id.index()] = Some((table, header));
            }
            Err(_) if known.len() == MAX_MATERIALS => {
                let built_in = Matter::ALL.len();
                return Err(refuse(format!(
                    "a world has at most {MAX_MATERIALS} materials, with the {built_in} built-in ones"
                )));
            }
            Err(_) => {
                known.push(material);
                sources.push(Some((table, header)));
            }
        }
    }
    let baked = Materials::bake(&known, |index| sources[index].is_some(), effects).map_err(|fault| {
        let source = sources[fault.material.index()].as_ref().or(sources.iter().flatten().next());
        let span = source.and_then(|(table, header)| key_span(*table, fault.key).or(header.clone()));
        reader.place(Problem::new(fault.message).about(fault.key), span)
    })?;
    Ok(Some(baked))
}

/// Reads one material. Its keys start from the material that `like` names, or else from a known one of the same
/// name.
fn read_material(reader: &Reader<'_>, table: &dyn TableLike, known: &[Material]) -> Result<Material, Problem> {
    let refuse = |key, message: String| reader.place(Problem::new(message).about(key), key_span(table, key));
    let named = |key| {
        let name = table.get(key).and_then(Item::as_str).ok_or("must be a material's name in quotes")?;
        find_name(name, known.iter().map(|known| known.name.as_str())).map(|id| known[id.index()].clone())
    };
    let mut material = if table.contains_key("like") {
        named("like").map_err(|message| refuse("like", message))?
    } else {
        named("name").unwrap_or_default()
    };
    // A change is given whole, and takes nothing from the one that it replaces.
    for (key, change) in [("above", &mut material.above), ("below", &mut material.below)] {
        if table.contains_key(key) {
            *change = None;
        }
    }
    reader.record(table, &mut material, "", &["like"])?;
    material.name = material.name.trim().into();
    if !(1..=LONGEST_NAME).contains(&material.name.chars().count()) {
        return Err(refuse("name", format!("must have from 1 to {LONGEST_NAME} letters")));
    }
    Ok(material)
}
