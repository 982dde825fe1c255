//! The emitter that the panels and the handles work on.

#[derive(Clone, Copy, Default)]
pub(crate) struct Selection {
    pub emitter: usize,
    /// Only that emitter is seen.
    pub is_solo: bool,
}

impl Selection {
    /// The emitter that is seen alone, if one is.
    pub fn solo(self) -> Option<usize> {
        if self.is_solo { Some(self.emitter) } else { None }
    }
}
