//! The handle by which a game names one start of an effect, and the events of that start.

use crate::sim::{Record, RecordId};

/// One start of an effect, in the runtime that played it. Once that has ended, the handle is stale and does nothing.
///
/// The default handle is always stale.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Handle(pub(super) u32);

impl Handle {
    pub(super) fn of(id: RecordId, record: &Record) -> Self {
        Self(u32::from(record.generation) << u16::BITS | u32::from(id.0))
    }

    pub(super) fn record_id(self) -> RecordId {
        RecordId(self.0 as u16)
    }
}

/// What has happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(u32)]
pub enum EventKind {
    /// A particle that seeks has reached its target.
    Arrived = 1,
    /// A particle has hit a wall, a floor or matter.
    Impact = 2,
    /// Nothing is left of the start, and its handle is stale.
    Ended = 3,
}

/// Something that happened to a start, or to one of its particles.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Event {
    pub(super) handle: Handle,
    pub(super) kind: EventKind,
    pub(super) position: [f32; 3],
}

impl Event {
    /// The start that it belongs to.
    pub fn handle(&self) -> Handle {
        self.handle
    }

    /// What it was.
    pub fn kind(&self) -> EventKind {
        self.kind
    }

    /// Where the particle was, or the start if it has ended.
    pub fn position(&self) -> [f32; 3] {
        self.position
    }
}
