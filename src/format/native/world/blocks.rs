//! A world's `[[matter]]` tables. They are cut out of its text and read one by one, so that a damaged one, even one that is
//! no longer TOML, leaves the rest readable; and so that updating the rest never parses them.

use std::fmt::Write;
use std::sync::Arc;

use toml_edit::{Document, Item, Value};

use super::materials::{FindPreset, read_built_in};
use crate::effect::Effect;
use crate::effect::matter::{MaterialId, Matter};
use crate::effect::rules::suggest;
use crate::format::content::{is_matter_header, quotes_left_open};
use crate::format::matter::{MatterDecoder, encode, names_of, parts_named};
use crate::world::World;
use crate::world::condition::Condition;
use crate::world::materials::Materials;
use crate::world::matter::{MatterBlock, MatterRows, Part};

const LINE_LENGTH: usize = 120;
const KEYS: [&str; 7] = ["material", "effect", "made_by", "count", "parts", "materials", "data"];
/// Valid data has no punctuation. A block with more than this is refused, since the parser needs memory for each sign.
const MAX_PUNCTUATION: usize = 8192;

/// A table's text, without its comment lines, and the line of its header.
pub(super) struct BlockText {
    pub line: usize,
    pub text: String,
}

pub(super) struct Split {
    /// All but the blocks.
    pub rest: String,
    /// `rest`, with a blank line in place of each line of a block, so that errors have the file's line numbers.
    pub rest_with_gaps: String,
    pub blocks: Vec<BlockText>,
}

/// A header must also end with a bracket, because a line of damaged data may start with one.
fn is_header(line: &str) -> bool {
    let line = line.split('#').next().unwrap_or_default().trim();
    line.starts_with('[') && line.ends_with(']')
}

/// Whether a `sign` stands anywhere but in the blocks.
pub(crate) fn has_outside_blocks(text: &str, sign: char) -> bool {
    split(text).rest.contains(sign)
}

/// A block goes on until the next header.
pub(super) fn split(text: &str) -> Split {
    let mut split = Split { rest: String::new(), rest_with_gaps: String::new(), blocks: Vec::new() };
    let mut open_quotes = None;
    let mut is_in_block = false;
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        if open_quotes.is_none() && is_matter_header(line) {
            is_in_block = true;
            split.blocks.push(BlockText { line: number, text: String::new() });
            // The blank line above a block is removed with the block.
            if let Some(gap) = ["\r\n\r\n", "\n\n"].into_iter().find(|gap| split.rest.ends_with(gap)) {
                split.rest.truncate(split.rest.len() - gap.len() / 2);
            }
        } else if is_header(line) {
            is_in_block = false;
        }
        let is_blank_or_comment = line.trim().is_empty() || line.trim_start().starts_with('#');
        match split.blocks.last_mut() {
            Some(block) if is_in_block && !is_blank_or_comment => {
                block.text += line;
                split.rest_with_gaps.push('\n');
            }
            _ => {
                open_quotes = quotes_left_open(line, open_quotes);
                split.rest += line;
                split.rest_with_gaps += line;
            }
        }
    }
    split
}

/// Reads one block. `effects` finds an effect by its name. If the block's effect is gone or has changed, the preset of
/// its material is used instead, and a warning is returned with the block.
pub(super) fn read(
    source: &BlockText,
    materials: &Materials,
    decoder: &mut MatterDecoder,
    effects: &mut dyn FnMut(&str) -> Result<Arc<Effect>, String>,
) -> Result<(MatterBlock, Option<String>), String> {
    let body = source.text.split_once('\n').map_or("", |(_header, body)| body);
    if body.matches(['.', ',', '[', '{', '"']).nth(MAX_PUNCTUATION).is_some() {
        return Err("its `data` is damaged".into());
    }
    let table =
        Document::parse(body).map_err(|error| format!("it is damaged or cut short: {}", error.message().trim()))?;
    if let Some((key, _)) = table.iter().find(|(key, _)| !KEYS.contains(key)) {
        return Err(format!("it has an unknown key `{key:.24}`; {}", suggest(key, KEYS.into_iter())));
    }
    let text =
        |key| table.get(key).and_then(Item::as_str).ok_or_else(|| format!("it needs `{key}`, as text in quotes"));
    let material = text("material")?;
    if !Matter::NAMES.contains(&material) {
        return Err(format!("\"{material:.24}\" is no material; {}", suggest(material, Matter::NAMES.iter().copied())));
    }
    let count = table.get("count").and_then(Item::as_integer).and_then(|count| usize::try_from(count).ok());
    let parts = table.get("parts").and_then(Item::as_array).into_iter().flatten();
    let parts = parts_named(parts.map(|part| part.as_str().unwrap_or_default()))?;
    let mut rows = decoder.decode(text("data")?, count.ok_or("it needs `count`, as a whole number")?, parts)?;
    let warning = renumber_materials(&mut rows, table.get("materials"), materials, source.line)?;
    let rows = Arc::new(rows);
    let name = text("effect").unwrap_or(material);
    match effects(name).and_then(|effect| find_emitter(&effect, table.get("made_by").and_then(Item::as_value))) {
        Ok(emitter) => Ok((MatterBlock { effect: name.into(), emitter, rows }, warning)),
        Err(reason) => {
            effects(material)?;
            let warning = format!("the saved matter at line {} opens as plain {material}: {reason}", source.line);
            Ok((MatterBlock { effect: material.into(), emitter: 0, rows }, Some(warning)))
        }
    }
}

/// Changes each particle's material from an index into the block's `saved_names` to an id in the world's table, whose
/// materials may have been reordered, renamed or removed since the save. Returns a warning if some are now sand.
fn renumber_materials(
    rows: &mut MatterRows,
    saved_names: Option<&Item>,
    materials: &Materials,
    line: usize,
) -> Result<Option<String>, String> {
    let names = saved_names.and_then(Item::as_array).into_iter().flatten();
    let ids: Vec<_> = names.map(|name| materials.find(name.as_str().unwrap_or_default())).collect();
    let mut warning = None;
    for bits in rows.conditions_mut() {
        let saved = Condition::from_bits(*bits);
        let material = match ids.get(saved.material.index()).ok_or("its `materials` leave out one that it has")? {
            Ok(id) => *id,
            Err(reason) => {
                warning.get_or_insert_with(|| format!("some saved matter at line {line} opens as sand: {reason}"));
                Matter::Sand.into()
            }
        };
        *bits = Condition { material, ..saved }.bits();
    }
    Ok(warning)
}

/// Finds an emitter of matter by its name, or by its number from 1. Without either, this is the first emitter of
/// matter.
fn find_emitter(effect: &Effect, made_by: Option<&Value>) -> Result<usize, String> {
    let is_meant = |index: usize| match made_by {
        Some(Value::String(name)) => effect.emitters[index].name == *name.value(),
        Some(other) => other.as_integer() == Some(index as i64 + 1),
        None => true,
    };
    let found =
        (0..effect.emitters.len()).find(|&index| effect.emitters[index].material().is_some() && is_meant(index));
    found.ok_or_else(|| match made_by {
        Some(made_by) => format!("its effect has no emitter of matter that is {:.48}", made_by.to_string().trim()),
        None => "its effect has no matter".into(),
    })
}

/// Adds a `world`'s blocks to the rest of its `text`.
pub(super) fn append(world: &World, presets: FindPreset, text: &mut String) {
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut blocks = String::new();
    let mut table = None;
    for MatterBlock { effect, emitter, rows } in &world.matter {
        let source = &world.effects[effect];
        let name = &source.emitters[*emitter].name;
        // Writing to a string cannot fail.
        let _ =
            writeln!(blocks, "\n[[matter]] # As it lay when the world was saved. Delete the table to be rid of it.");
        let material = source.emitters[*emitter].material().unwrap_or_default().name();
        let _ = writeln!(blocks, "material = \"{material}\"");
        if effect != material {
            let _ = writeln!(blocks, "effect = {}", Value::from(effect));
        }
        if source.emitters.iter().filter(|emitter| emitter.material().is_some()).count() > 1 {
            let made_by = if name.is_empty() { Value::from(*emitter as i64 + 1) } else { Value::from(name) };
            let _ = writeln!(blocks, "made_by = {made_by}");
        }
        let _ = writeln!(blocks, "count = {}", rows.count());
        if rows.parts != Default::default() {
            let _ = writeln!(blocks, "parts = {}", Value::from_iter(names_of(rows.parts)));
        }
        if rows.parts.has(Part::Heat) {
            // A material that has been removed from the world is written as sand, which stands in for it.
            let last = rows.conditions().iter().map(|&bits| Condition::from_bits(bits).material.0).max();
            let table = table.get_or_insert_with(|| world.materials.clone().unwrap_or_else(|| read_built_in(presets)));
            let names = (0..=last.unwrap_or_default()).map(|id| table.name(MaterialId(id)));
            let _ = writeln!(blocks, "materials = {}", Value::from_iter(names));
        }
        blocks += "data = '''\n";
        let data = encode(rows);
        for start in (0..data.len()).step_by(LINE_LENGTH) {
            blocks += &data[start..data.len().min(start + LINE_LENGTH)];
            blocks.push('\n');
        }
        blocks += "'''\n";
    }
    for damaged in &world.damaged {
        let _ = writeln!(blocks, "\n{}", damaged.text.replace("\r\n", "\n").trim_end());
    }
    if !blocks.is_empty() && !text.ends_with('\n') {
        *text += newline;
    }
    if newline != "\n" {
        blocks = blocks.replace('\n', newline);
    }
    *text += &blocks;
}
