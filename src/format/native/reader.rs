//! Walks a TOML document along the schema, and gives each fault its line. Effects and worlds are both read with it.

use std::ops::Range;

use toml_edit::{Document, Item, TableLike};

use super::values;
use crate::effect::About;
use crate::effect::emitter::Emitter;
use crate::effect::rules::suggest;
use crate::effect::schema::{Field, Key, Record};
use crate::format::error::{BACKSLASH_HINT, excerpt};
use crate::format::{Problem, files};

/// The version that this program writes, and the newest that it reads.
pub(super) const FORMAT: i64 = 1;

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

    /// A world's tables of `[[name]]`, each of which must have the key `required`.
    pub fn list<'a>(
        &self,
        root: &'a dyn TableLike,
        name: &str,
        most: usize,
        required: &str,
    ) -> Result<Vec<(&'a dyn TableLike, Location)>, Problem> {
        let refuse = |message: String, span| self.place(Problem::new(message).about(name), span);
        let found = root.get(name).map_or(Some(Vec::new()), tables);
        let found = found.ok_or_else(|| refuse(format!("must be [[{name}]] tables"), key_span(root, name)))?;
        if let Some((_, span)) = found.get(most) {
            return Err(refuse(format!("a world has at most {most} of these"), span.clone()));
        }
        match found.iter().find(|(table, _)| !table.contains_key(required)) {
            Some((_, span)) => Err(refuse(format!("needs `{required}`"), span.clone())),
            None => Ok(found),
        }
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
