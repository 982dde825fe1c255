//! Walks a TOML document along the schema.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use toml_edit::{Document, Item, TableLike};

use super::values;
use crate::effect::emitter::Emitter;
use crate::effect::rules::{self, MAX_EMITTERS, Violation, suggest};
use crate::effect::schema::{Field, Key, Record};
use crate::effect::sprite::{Builtin, Image};
use crate::effect::{About, Effect, Origin};
use crate::format::error::{BACKSLASH_HINT, excerpt};
use crate::format::{Problem, files};

/// The version that this program writes, and the newest that it reads.
pub(super) const FORMAT: i64 = 1;
pub(crate) const MAX_BYTES: usize = 1 << 20;
/// The most pixels in all of one effect's images: one of the largest size.
const MAX_PIXELS: usize = 1 << 26;

/// Finds the image that an emitter names.
pub(crate) type ImageLoader<'a> = dyn FnMut(&str) -> Result<Arc<Image>, Problem> + 'a;

pub(crate) fn read(text: &str, images: &mut ImageLoader<'_>) -> Result<Effect, Problem> {
    read_checking(text, images, rules::check)
}

/// Reads an effect in the middle of being edited, which may break the rules between keys.
pub(crate) fn read_unfinished(text: &str, images: &mut ImageLoader<'_>) -> Result<Effect, Problem> {
    read_checking(text, images, |_| Ok(()))
}

/// Checks an effect that is to be started without a target.
pub(crate) fn check_target(effect: &Effect) -> Result<(), Problem> {
    let Err(broken) = rules::check_target(effect) else { return Ok(()) };
    let Origin::Native(text) = &effect.origin else { return Err(Problem::new(broken.message).about(broken.key)) };
    // Reading the text again gives the error its line number.
    read_checking(text, &mut |name| Ok(effect.images[name].clone()), rules::check_target)?;
    Ok(())
}

fn read_checking(
    text: &str,
    images: &mut ImageLoader<'_>,
    check: fn(&Effect) -> Result<(), Violation>,
) -> Result<Effect, Problem> {
    let reader = Reader { text };
    let document = reader.parse(MAX_BYTES, FORMAT)?;
    let root = document.as_table();
    let mut effect = Effect { origin: Origin::Native(text.into()), ..Effect::default() };
    reader.record(root, &mut effect.about, "", &["format", "emitter", "export"])?;
    effect.exports = reader.exports(root)?;
    let tables = reader.emitter_tables(root)?;
    for (table, _) in &tables {
        reader.record(*table, effect.emitters.push_mut(Emitter::default()), "", &[])?;
    }

    let blame = |problem: Problem, emitter: usize, key: &str| {
        let (table, header) = &tables[emitter];
        reader.place(problem.about(key), key_span(*table, key).or(header.clone()))
    };
    check(&effect).map_err(|broken| blame(Problem::new(broken.message), broken.emitter, broken.key))?;
    for (index, emitter) in effect.emitters.iter().enumerate() {
        for (key, name) in emitter.images() {
            attach_image(&mut effect.images, key, name, images).map_err(|problem| blame(problem, index, key))?;
        }
    }
    // Check again, because an image may have brought a flipbook's grid.
    check(&effect).map_err(|broken| blame(Problem::new(broken.message), broken.emitter, broken.key))?;
    Ok(effect)
}

fn attach_image(
    attached: &mut BTreeMap<String, Arc<Image>>,
    key: &str,
    name: &str,
    images: &mut ImageLoader<'_>,
) -> Result<(), Problem> {
    let is_mask = key == "mask";
    if Builtin::named(name).is_some() {
        let message = format!("must be an image file, and \"{name}\" is a built-in sprite");
        return if is_mask { Err(Problem::new(message)) } else { Ok(()) };
    }
    let loaded = attached.get(name).cloned().map_or_else(|| images(name), Ok);
    let may_be_misspelt_builtin = !is_mask && !name.contains('.');
    if loaded.is_err() && may_be_misspelt_builtin {
        return Err(Problem::new(format!(
            "\"{}\" is neither an image file nor a built-in sprite; {}",
            excerpt(name),
            suggest(name, Builtin::NAMES.iter().copied())
        )));
    }
    let image = loaded?;
    if is_mask && image.mask().is_none() {
        return Err(Problem::new(format!("the image {} is wholly clear, so nothing can be born in it", excerpt(name))));
    }
    attached.insert(name.into(), image);
    if attached.values().map(|image| image.pixels.len()).sum::<usize>() > MAX_PIXELS {
        return Err(Problem::new(format!("the effect's images have more than {MAX_PIXELS} pixels in all")));
    }
    Ok(())
}

pub(super) type Location = Option<Range<usize>>;

pub(super) fn key_span(table: &dyn TableLike, key: &str) -> Location {
    table.get_key_value(key)?.0.span()
}

/// The tables of `[[name]]`, of a list of inline tables, or of a single table.
pub(super) fn tables(item: &Item) -> Option<Vec<(&dyn TableLike, Location)>> {
    match item {
        Item::ArrayOfTables(tables) => {
            Some(tables.iter().map(|table| (table as &dyn TableLike, table.span())).collect())
        }
        Item::Value(toml_edit::Value::Array(list)) => {
            list.iter().map(|value| Some((value.as_inline_table()? as &dyn TableLike, value.span()))).collect()
        }
        single => Some(vec![(single.as_table_like()?, single.span())]),
    }
}

pub(super) struct Reader<'a> {
    pub text: &'a str,
}

impl Reader<'_> {
    /// The text as TOML of a format that this program reads.
    pub fn parse(&self, most_bytes: usize, newest_format: i64) -> Result<Document<&str>, Problem> {
        if self.text.len() > most_bytes {
            return Err(files::too_large(most_bytes));
        }
        let document = Document::parse(self.text).map_err(|error| self.syntax(&error))?;
        self.check_version(document.as_table(), newest_format)?;
        Ok(document)
    }

    /// Gives a `problem` the line of a `span` of the text, unless it has a line already.
    pub fn place(&self, problem: Problem, span: Location) -> Problem {
        match span {
            Some(span) if problem.line.is_none() => problem.at(self.text, span.start),
            _ => problem,
        }
    }

    fn syntax(&self, error: &toml_edit::TomlError) -> Problem {
        let problem = self.place(Problem::new(""), error.span());
        let Some(line) = problem.line.and_then(|line| self.text.lines().nth(line - 1)) else {
            return Problem { message: format!("not valid TOML: {}", error.message().trim()), ..problem };
        };
        let message = if let Some(space) = self.special_space_to_blame(line, &problem) {
            format!(
                "not valid TOML: `{}` has a special space, U+{:04X}, so type its spaces again",
                excerpt(line),
                space as u32
            )
        } else {
            let may_have_bad_escape = line.contains('\\') && line.contains('"');
            let hint = if may_have_bad_escape { format!("; {BACKSLASH_HINT}") } else { String::new() };
            format!("not valid TOML: {}, in `{}`{hint}", error.message().trim(), excerpt(line))
        };
        Problem { message, ..problem }
    }

    /// A non-ASCII space in the `line` of a `problem`, if the line would be valid with plain spaces. Such spaces come
    /// with text that is copied from a web page.
    fn special_space_to_blame(&self, line: &str, problem: &Problem) -> Option<char> {
        let is_special = |sign: char| {
            (sign.is_whitespace() && !sign.is_ascii()) || matches!(sign, '\u{200b}'..='\u{200d}' | '\u{2060}')
        };
        let space = line.chars().find(|&sign| is_special(sign))?;
        let plain = self.text.replace(is_special, " ");
        let line_at_fault = |error: toml_edit::TomlError| Problem::new("").at(&plain, error.span()?.start).line;
        let still_fails_there = Document::parse(plain.as_str()).err().and_then(line_at_fault) == problem.line;
        if still_fails_there { None } else { Some(space) }
    }

    fn check_version(&self, root: &dyn TableLike, newest: i64) -> Result<(), Problem> {
        let Some(item) = root.get("format") else { return Ok(()) };
        let known = if newest == FORMAT { FORMAT.to_string() } else { format!("{FORMAT} or {newest}") };
        let message = match item.as_value().and_then(values::real) {
            Some(version) if (FORMAT..=newest).any(|known| version == known as f64) => return Ok(()),
            Some(version) if version > newest as f64 => {
                format!("this file is format {version}, from a newer sparkbox; this one reads format {known}")
            }
            _ => format!("must be {known}, as a number without quotes"),
        };
        Err(self.place(Problem::new(message).about("format"), key_span(root, "format")))
    }

    fn emitter_tables<'a>(&self, root: &'a dyn TableLike) -> Result<Vec<(&'a dyn TableLike, Location)>, Problem> {
        let found = root.get("emitter").and_then(tables).unwrap_or_default();
        let (message, span) = match found.get(MAX_EMITTERS) {
            Some((_, span)) => (format!("an effect has at most {MAX_EMITTERS} emitters"), span.clone()),
            None if found.is_empty() => {
                ("an effect needs at least one [[emitter]] table".into(), key_span(root, "emitter"))
            }
            None => return Ok(found),
        };
        Err(self.place(Problem::new(message).about("emitter"), span))
    }

    /// Fills `record` from `table`. Keys in `elsewhere` are allowed, and left to the caller.
    pub fn record(
        &self,
        table: &dyn TableLike,
        record: &mut dyn Record,
        path: &str,
        elsewhere: &[&str],
    ) -> Result<(), Problem> {
        let keys = record.keys();
        for (name, item) in table.iter().filter(|(name, _)| !elsewhere.contains(name)) {
            let full_name = format!("{path}{name}");
            let result = match keys.iter().position(|key| key.name == name) {
                Some(index) => self.field(item, &keys[index], record.fields().swap_remove(index), &full_name),
                None => Err(unknown_key(name, keys, elsewhere).about(&full_name)),
            };
            result.map_err(|problem| self.place(problem, key_span(table, name)))?;
        }
        Ok(())
    }

    fn field(&self, item: &Item, key: &Key, field: Field<'_>, name: &str) -> Result<(), Problem> {
        let expected = |what: &str| {
            let found = item.span().and_then(|span| self.text.get(span)).map_or("a table".into(), excerpt);
            Problem::new(format!("must be {what}, not {found}")).about(name)
        };
        match field {
            Field::Optional(optional) => self.field(item, key, optional.insert(), name),
            Field::Record(record) => match item.as_table_like() {
                Some(table) => self.record(table, record, &format!("{name}."), &[]),
                None => {
                    let names: Vec<_> = record.keys().iter().map(|key| format!("{} = …", key.name)).collect();
                    Err(expected(&format!("a table such as {{ {} }}", names.join(", "))))
                }
            },
            Field::List(list) => {
                let most = *key.limits.end() as usize;
                let found = tables(item).filter(|found| found.len() <= most);
                let found = found.ok_or_else(|| expected(&format!("a list of at most {most} tables")))?;
                for (table, _) in found {
                    self.record(table, list.append(), &format!("{name}."), &[])?;
                }
                Ok(())
            }
            field => values::read(item.as_value(), key, field).map_err(|what| expected(&what)),
        }
    }
}

fn unknown_key(name: &str, keys: &[Key], elsewhere: &[&str]) -> Problem {
    let is_key_of = |record: &dyn Record| record.keys().iter().any(|key| key.name == name);
    // These keys show that the table is part of a world, which has no emitters.
    let is_in_world = elsewhere.iter().any(|key| ["points", "wall", "like"].contains(key));
    let hint = if is_key_of(&Emitter::default()) && !is_in_world {
        "it belongs directly under an [[emitter]] line".into()
    } else if name == "format" || is_key_of(&About::default()) {
        "it belongs at the top of the file, before any [table] line".into()
    } else {
        suggest(name, keys.iter().map(|key| key.name).chain(elsewhere.iter().copied()))
    };
    Problem::new(format!("unknown key; {hint}"))
}
