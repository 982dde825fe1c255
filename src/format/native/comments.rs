//! Whose the comments between tables are, so that each stays with its owner when tables move or go.
//!
//! The parser gives a table all that stands above its header. People mean three things by it: lines that
//! follow the table before, lines set apart by blank ones, and lines right above the header.

use toml_edit::{Item, Table};

#[derive(Clone, Default)]
struct Around {
    /// Set apart above the table. They are nobody's, so they outlast it.
    apart: String,
    above: String,
    below: String,
}

pub(super) struct Comments {
    tables: Vec<Around>,
    /// What is to come before the next table.
    pending: String,
    is_first: bool,
}

impl Comments {
    /// For old `tables`, of which the `kept` ones will be asked for.
    pub fn new(tables: &[Table], kept: &[Option<usize>], starts_the_file: bool) -> Self {
        let mut comments =
            Self { tables: vec![Around::default(); tables.len()], pending: String::new(), is_first: starts_the_file };
        let mut orphaned = String::new();
        for (index, table) in tables.iter().enumerate() {
            let [following, apart, above] =
                split(table.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or("\n"));
            let follows_its_sibling =
                index > 0 && table.position() == last_position(&tables[index - 1]).map(|last| last + 1);
            if index == 0 {
                // A licence at the very top is the file's, even with no blank line under it.
                let is_header = starts_the_file && following.is_empty() && apart.is_empty();
                comments.pending = [following, apart, if is_header { above } else { "" }].concat();
                comments.tables[0].above = if is_header { String::new() } else { above.into() };
                continue;
            } else if follows_its_sibling {
                comments.tables[index - 1].below = following.into();
            } else {
                orphaned += following;
            }
            orphaned += if apart.trim().is_empty() { "" } else { apart };
            comments.tables[index].above = above.into();
            if kept.contains(&Some(index)) {
                comments.tables[index].apart = std::mem::take(&mut orphaned);
            }
        }
        comments.tables.push(Around { apart: orphaned, ..Around::default() });
        comments
    }

    /// All that goes above the next table, which was the `old` one or is new.
    pub fn before(&mut self, old: Option<usize>) -> String {
        let Around { apart, above, below } = old.map(|index| self.tables[index].clone()).unwrap_or_default();
        let mut text = std::mem::replace(&mut self.pending, below) + &apart;
        let ends_in_a_gap = text.lines().next_back().is_some_and(|line| line.trim().is_empty());
        if !std::mem::take(&mut self.is_first) && !ends_in_a_gap {
            text.push('\n');
        }
        text + &above
    }

    /// The lines right above and right below an old table.
    #[cfg(feature = "editor")]
    pub fn own(&self, old: usize) -> [&str; 2] {
        [&self.tables[old].above, &self.tables[old].below]
    }

    /// What goes after the last table.
    pub fn into_rest(mut self) -> String {
        self.pending + &self.tables.pop().unwrap_or_default().apart
    }
}

/// What is before the first blank line, from there through the last, and after that.
pub(super) fn split(text: &str) -> [&str; 3] {
    let lines =
        text.split_inclusive('\n').scan(0, |start, line| Some((std::mem::replace(start, *start + line.len()), line)));
    let mut blanks = lines.filter(|(_, line)| line.ends_with('\n') && line.trim().is_empty());
    let Some(first) = blanks.next() else { return ["", "", text] };
    let (start, line) = blanks.last().unwrap_or(first);
    [&text[..first.0], &text[first.0..start + line.len()], &text[start + line.len()..]]
}

/// The place in the file of the last of a table's sections.
fn last_position(table: &Table) -> Option<isize> {
    let inner = table.iter().filter_map(|(_, item)| match item {
        Item::Table(inner) => last_position(inner),
        Item::ArrayOfTables(inners) => inners.iter().filter_map(last_position).max(),
        Item::None | Item::Value(_) => None,
    });
    inner.chain(table.position()).max()
}
