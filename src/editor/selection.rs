//! The emitters that the panels and the handles work on.

use crate::effect::rules::MAX_EMITTERS;

#[derive(Clone, Copy)]
pub(crate) struct Selection {
    /// The one whose keys and handles are shown.
    pub emitter: usize,
    /// Only that emitter is seen.
    pub is_solo: bool,
    /// Any further ones, which are moved, duplicated and removed along with it.
    others: [bool; MAX_EMITTERS],
}

impl Default for Selection {
    fn default() -> Self {
        Self { emitter: 0, is_solo: false, others: [false; _] }
    }
}

impl Selection {
    /// The emitter that is seen alone, if one is.
    pub fn solo(self) -> Option<usize> {
        if self.is_solo { Some(self.emitter) } else { None }
    }

    pub fn contains(&self, index: usize) -> bool {
        index == self.emitter || self.others[index]
    }

    /// In order.
    pub fn all(&self) -> Vec<usize> {
        (0..MAX_EMITTERS).filter(|&index| self.contains(index)).collect()
    }

    /// The keys shown are those of the last.
    pub fn choose(&mut self, indices: impl IntoIterator<Item = usize>) {
        self.others = [false; _];
        for index in indices {
            self.others[index] = true;
            self.emitter = index;
        }
        self.others[self.emitter] = false;
    }

    pub fn toggle(&mut self, index: usize) {
        let others: Vec<_> = self.all().into_iter().filter(|&other| other != index).collect();
        let added = (!self.contains(index) || others.is_empty()).then_some(index);
        self.choose(others.into_iter().chain(added));
    }

    /// For when undo, or a change on disk, may have removed some.
    pub fn keep_within(&mut self, emitters: usize) {
        self.emitter = self.emitter.min(emitters - 1);
        self.others[emitters..].fill(false);
    }
}
