//! Whose the comments between tables are, so that each stays with its owner when tables move or go.
//! Effects and worlds are both saved with it.
//!
//! The parser gives a table all that stands above its header. People mean three things by it: lines that
//! follow the table before, lines set apart by blank ones, and lines right above the header.

use std::collections::HashSet;

use toml_edit::{Item, Table};

#[derive(Clone, Default)]
struct Around {
    /// Set apart above the table. They are nobody's, so they outlast it.
    apart: String,
    above: String,
    below: String,
}

/// What becomes of the lines right below a table that is removed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LinesBelow {
    /// They are the table's, so they move and go with it.
    GoWithTable,
    /// They stay where they are in the file. This suits tables that never change places.
    Stay,
}

pub(super) struct Comments {
    tables: Vec<Around>,
    /// What is to come before the next table.
    pending: String,
    /// What outlasts the removed tables that no kept one follows.
    rest: String,
    is_first: bool,
}

impl Comments {
    /// For old `tables` in the file's order, of which the `kept` ones will be asked for.
    pub fn new(tables: &[Table], kept: &[Option<usize>], starts_the_file: bool, lines_below: LinesBelow) -> Self {
        let mut around = vec![Around::default(); tables.len()];
        let mut pending = String::new();
        let mut orphaned = String::new();
        let kept: HashSet<_> = kept.iter().flatten().collect();
        for (index, table) in tables.iter().enumerate() {
            let [following, mut apart, mut above] = split(prefix_of(table));
            // A licence at the very top is the file's, even with no blank line under it.
            if starts_the_file && index == 0 && apart.is_empty() {
                apart = std::mem::take(&mut above);
            }
            let is_kept = kept.contains(&index);
            let loose = [following, apart].concat();
            if lines_below == LinesBelow::Stay {
                if has_comment(&loose) {
                    // What is handed on ends in a blank line already.
                    let inherits = is_kept && !orphaned.is_empty();
                    orphaned += if inherits { loose.trim_start() } else { &loose };
                }
            } else if index == 0 {
                pending = loose;
            } else {
                if follows(table, &tables[index - 1]) {
                    around[index - 1].below = following.into();
                } else {
                    orphaned += following;
                }
                if has_comment(apart) {
                    orphaned += apart;
                }
            }
            around[index].above = above.into();
            if is_kept {
                around[index].apart = std::mem::take(&mut orphaned);
            }
        }
        Self { tables: around, pending, rest: orphaned, is_first: starts_the_file }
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

    /// What goes after the last table that is kept.
    pub fn take_rest(&mut self) -> String {
        std::mem::take(&mut self.pending) + &std::mem::take(&mut self.rest)
    }
}

/// Puts `prefix` above a table if it brings more comments. If not, the table keeps its own spacing.
pub(super) fn hand_on(prefix: String, table: &mut Table) {
    let count = |text: &str| text.lines().filter(|line| has_comment(line)).count();
    if count(&prefix) > count(prefix_of(table)) {
        table.decor_mut().set_prefix(prefix);
    }
}

/// All that stands above a table's header. A table that was not read from a file gets a blank line.
fn prefix_of(table: &Table) -> &str {
    table.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or("\n")
}

/// Between tables there is nothing but comments and white space.
fn has_comment(text: &str) -> bool {
    !text.trim().is_empty()
}

/// Whether no other table stands between the two.
fn follows(table: &Table, earlier: &Table) -> bool {
    table.position() == last_position(earlier).map(|last| last + 1)
}

/// What is before the first blank line, from there through the last, and after that.
fn split(text: &str) -> [&str; 3] {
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
