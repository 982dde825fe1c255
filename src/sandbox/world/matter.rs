//! A world's matter, as its document knows it. The poses of the bodies are kept with the matter.
//!
//! The workers own the matter, which moves all the time. The document has only the last copy of it, and takes a new
//! copy before each edit, undo and save. Each step of the history brings back the matter of its moment.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::document::Revision;
use crate::sim::command::{MatterCopy, PromisedMatter};
use crate::workers::MatterCopyId;

#[derive(Clone, Default)]
pub(crate) struct MatterVersion {
    pub origin: MatterOrigin,
    pub held: HeldMatter,
}

/// What the person last did to the matter. Its own motion is no edit, and makes no world unsaved.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum MatterOrigin {
    /// There is no matter, except what placed effects make.
    #[default]
    Nothing,
    /// It was read from a file, and has this hash.
    Read(u64),
    Edit(Revision),
}

/// Where the copy is.
#[derive(Clone, Default)]
pub(crate) enum HeldMatter {
    /// There was no matter, and no effect that makes any.
    #[default]
    Nothing,
    /// The copy stays with the workers. That is enough for undo, and allocates nothing.
    MatterCopyId(MatterCopyId),
    Copy(PromisedMatter),
}

impl HeldMatter {
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Nothing, Self::Nothing) => true,
            (Self::MatterCopyId(own), Self::MatterCopyId(other)) => own == other,
            (Self::Copy(own), Self::Copy(other)) => own.is(other),
            _ => false,
        }
    }

    /// Whether it could be written to a file now.
    pub fn is_ready(&self) -> bool {
        match self {
            Self::Nothing => true,
            Self::MatterCopyId(_) => false,
            Self::Copy(promised) => promised.is_ready(),
        }
    }

    pub fn copy(&self) -> Option<&MatterCopy> {
        if let Self::Copy(promised) = self { promised.get() } else { None }
    }
}

impl MatterVersion {
    /// The matter that a file holds. If it equals the matter of `like`, that version is reused.
    pub fn read(copy: MatterCopy, like: &Self) -> Self {
        if like.held.copy() == Some(&copy) {
            return like.clone();
        }
        if copy.is_empty() {
            return Self::default();
        }
        let mut hasher = DefaultHasher::new();
        for run in &copy.runs {
            (run.effect, run.emitter, &run.rows).hash(&mut hasher);
        }
        for (matter_source, points) in &copy.fills {
            (
                matter_source.material,
                matter_source.temperature.map(f32::to_bits),
                bytemuck::cast_slice::<_, u32>(points),
            )
                .hash(&mut hasher);
        }
        Self { origin: MatterOrigin::Read(hasher.finish()), held: HeldMatter::Copy(PromisedMatter::ready(copy)) }
    }
}
