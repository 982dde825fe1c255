//! Decides which table each comment belongs to, so that the comment stays with its table when tables are moved or
//! removed. Saving uses this for both effects and worlds.
//!
//! The parser gives a table all that stands above its header. People mean three things by it: lines that
//! follow the table before, lines set apart by blank ones, and lines right above the header.

use std::collections::HashSet;

use toml_edit::{Item, Table};

#[derive(Clone, Default)]
struct TableComments {
    /// Comments above the table that blank lines set apart. They belong to no table, so they stay if this one is
    /// removed.
    apart: String,
    above: String,
    below: String,
}

/// What becomes of the lines right below a table that is removed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LinesBelow {
    /// The lines belong to the table, so they are moved or removed with it.
    GoWithTable,
    /// They stay where they are in the file. This suits tables that never change places.
    Stay,
}

pub(super) struct Comments {
    tables: Vec<TableComments>,
    /// What is to come before the next table.
    pending: String,
    /// The comments left by removed tables at the end of the list, where no kept table follows to take them.
    rest: String,
    is_first: bool,
}

impl Comments {
    /// Assigns comments to the old `tables`, which are in the file's order. `kept` lists the tables that stay.
    pub fn new(tables: &[Table], kept: &[Option<usize>], starts_the_file: bool, lines_below: LinesBelow) -> Self {
        let mut around = vec![TableComments::default(); tables.len()];
        let mut pending = String::new();
        let mut orphaned = String::new();
        let kept: HashSet<_> = kept.iter().flatten().collect();
        for (index, table) in tables.iter().enumerate() {
            let [following, mut apart, mut above] = split(prefix_of(table));
            // A licence at the very top belongs to the file, even with no blank line under it.
            if starts_the_file && index == 0 && apart.is_empty() {
                apart = std::mem::take(&mut above);
            }
            let is_kept = kept.contains(&index);
            let loose = [following, apart].concat();
            if lines_below == LinesBelow::Stay {
                if has_comment(&loose) {
                    // Comments from a removed table already end in a blank line, so a second one is trimmed.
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

    /// All the text that goes above the next table. `old` is that table's old index, or `None` for a new table.
    pub fn before(&mut self, old: Option<usize>) -> String {
        let TableComments { apart, above, below } = old.map(|index| self.tables[index].clone()).unwrap_or_default();
        let mut text = std::mem::replace(&mut self.pending, below) + &apart;
        let ends_in_a_gap = text.lines().next_back().is_some_and(|line| line.trim().is_empty());
        if !self.is_first && !ends_in_a_gap {
            text.push('\n');
        }
        self.is_first = false;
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
pub(super) fn inherit_comments(prefix: String, table: &mut Table) {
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

/// Splits text into three: the lines before the first blank line, the lines from there through the last blank line,
/// and the lines after that. Text with no blank line is all in the third part.
fn split(text: &str) -> [&str; 3] {
    let mut gap_start = None;
    let mut gap_end = 0;
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        if line.ends_with('\n') && line.trim().is_empty() {
            gap_start.get_or_insert(offset);
            gap_end = offset + line.len();
        }
        offset += line.len();
    }
    let gap_start = gap_start.unwrap_or(0);
    [&text[..gap_start], &text[gap_start..gap_end], &text[gap_end..]]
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
