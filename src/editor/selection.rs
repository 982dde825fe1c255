//! The emitters that the panels and the handles work on.

use crate::effect::rules::MAX_EMITTERS;

#[derive(Clone, Copy)]
pub(crate) struct Selection {
    /// The emitter whose keys and handles are shown.
    pub emitter: usize,
    /// Only that emitter is seen.
    pub is_solo: bool,
    /// Any further chosen emitters, which are moved, duplicated and removed along with it.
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

    /// The indices of all chosen emitters, in ascending order.
    pub fn all(&self) -> Vec<usize> {
        (0..MAX_EMITTERS).filter(|&index| self.contains(index)).collect()
    }

    /// Chooses these emitters. The last of them is the one whose keys are shown.
    pub fn choose(&mut self, indices: impl IntoIterator<Item = usize>) {
        self.others = [false; _];
        for index in indices {
            self.others[index] = true;
            self.emitter = index;
        }
        self.others[self.emitter] = false;
    }

    pub fn toggle(&mut self, index: usize) {
        let mut chosen = self.all();
        chosen.retain(|&other| other != index);
        // The last chosen emitter cannot be toggled off.
        if !self.contains(index) || chosen.is_empty() {
            chosen.push(index);
        }
        self.choose(chosen);
    }

    /// Drops indices past the end, since an undo or a change on disk may have removed emitters.
    pub fn keep_within(&mut self, emitters: usize) {
        self.emitter = self.emitter.min(emitters - 1);
        self.others[emitters..].fill(false);
    }
}
