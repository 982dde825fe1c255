//! A world's `[[matter]]` tables. They are cut out of its text and read one by one, so that a damaged one, even one that is
//! no longer TOML, leaves the rest readable; and so that amending the rest never parses them.

use std::fmt::Write;
use std::sync::Arc;

use toml_edit::{Document, Item, Value};

use crate::effect::Effect;
use crate::effect::matter::{MaterialId, Matter};
use crate::effect::rules::suggest;
use crate::format::content::{is_matter_header, quotes_left_open};
use crate::format::materials;
use crate::format::matter::{MatterDecoder, encode, names_of, parts_named};
use crate::world::World;
use crate::world::condition::Condition;
use crate::world::materials::Materials;
use crate::world::matter::{MatterBlock, Part};

const LINE_LENGTH: usize = 120;
const KEYS: [&str; 7] = ["material", "effect", "made_by", "count", "parts", "materials", "data"];
/// Data has no punctuation, and the parser would need memory for each sign.
const MOST_PUNCTUATION: usize = 8192;

/// A table's text, without its comment lines, and the line of its header.
pub(super) struct Cut {
    pub line: usize,
    pub text: String,
}

pub(super) struct Split {
    /// All but the blocks.
    pub rest: String,
    /// The same, with a blank line for each that is gone.
    pub in_place: String,
    pub blocks: Vec<Cut>,
}

/// Damaged data may start with a bracket too.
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
    let mut split = Split { rest: String::new(), in_place: String::new(), blocks: Vec::new() };
    let mut open_quotes = None;
    let mut is_in_block = false;
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        if open_quotes.is_none() && is_matter_header(line) {
            is_in_block = true;
            split.blocks.push(Cut { line: number, text: String::new() });
            // The gap above it goes with it.
            let kept = ["\r\n\r\n", "\n\n"].into_iter().find(|gap| split.rest.ends_with(gap));
            split.rest.truncate(split.rest.len() - kept.map_or(0, |gap| gap.len() / 2));
        } else if is_header(line) {
            is_in_block = false;
        }
        let is_remark = line.trim().is_empty() || line.trim_start().starts_with('#');
        match split.blocks.last_mut() {
            Some(block) if is_in_block && !is_remark => {
                block.text += line;
                split.in_place.push('\n');
            }
            _ => {
                open_quotes = quotes_left_open(line, open_quotes);
                split.rest += line;
                split.in_place += line;
            }
        }
    }
    split
}

/// `effects` finds one by its name. Where the block's own is gone or has changed, its material's preset stands in, and a
/// warning comes with the block.
pub(super) fn read(
    cut: &Cut,
    materials: &Materials,
    decoder: &mut MatterDecoder,
    effects: &mut dyn FnMut(&str) -> Result<Arc<Effect>, String>,
) -> Result<(MatterBlock, Option<String>), String> {
    let body = cut.text.split_once('\n').map_or("", |(_header, body)| body);
    if body.matches(['.', ',', '[', '{', '"']).nth(MOST_PUNCTUATION).is_some() {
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
    let names = table.get("materials").and_then(Item::as_array).into_iter().flatten();
    let ids: Vec<_> = names.map(|name| materials.find(name.as_str().unwrap_or_default())).collect();
    let mut warning = None;
    // The world's materials may have been reordered, renamed or removed since.
    for bits in rows.conditions_mut() {
        let saved = Condition::from_bits(*bits);
        let material = match ids.get(saved.material.index()).ok_or("its `materials` leave out one that it has")? {
            Ok(id) => *id,
            Err(reason) => {
                warning
                    .get_or_insert_with(|| format!("some saved matter at line {} opens as sand: {reason}", cut.line));
                Matter::Sand.into()
            }
        };
        *bits = Condition { material, ..saved }.bits();
    }
    let rows = Arc::new(rows);
    let name = text("effect").unwrap_or(material);
    match effects(name).and_then(|effect| find_emitter(&effect, table.get("made_by").and_then(Item::as_value))) {
        Ok(emitter) => Ok((MatterBlock { effect: name.into(), emitter, rows }, warning)),
        Err(reason) => {
            effects(material)?;
            let warning = format!("the saved matter at line {} opens as plain {material}: {reason}", cut.line);
            Ok((MatterBlock { effect: material.into(), emitter: 0, rows }, Some(warning)))
        }
    }
}

/// By its name, or by its number from 1. Without either, it is the effect's first of matter.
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
pub(super) fn append(world: &World, text: &mut String) {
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
            // Matter of a material that has been removed since goes by the name of its stand-in.
            let last = rows
                .columns_of(Part::Heat)
                .nth(1)
                .and_then(|column| rows.column(column).iter().map(|&bits| Condition::from_bits(bits).material.0).max());
            let table = table.get_or_insert_with(|| materials::of(world));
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
    *text += &if newline == "\n" { blocks } else { blocks.replace('\n', newline) };
}
