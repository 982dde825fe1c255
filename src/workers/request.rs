//! What the owner of a simulation asks of its workers.

use std::sync::Arc;

use super::drawing::DrawRequest;
use super::pacing::Pace;
use super::shelf::MatterCopyId;
use super::snapshot::Snapshot;
use super::timeline::Replay;
use crate::sim::command::{Command, PromisedMatter};

pub(super) enum Request {
    /// Only these are part of a run's result, and of its recording.
    Command(Command),
    Pace(Pace),
    /// Pauses after one step, or one more than are already owed.
    Step,
    Threads(usize),
    /// Says what the workers draw from now on, and has them draw the present.
    Draw(DrawRequest),
    /// Copies the present into a snapshot that nobody else holds.
    Save(Arc<Snapshot>),
    Restore(Arc<Snapshot>, Option<Replay>),
    ShelveMatter(MatterCopyId),
    /// Copies the current matter or, given a name, that copy from the shelf.
    CopyMatter(Option<MatterCopyId>, PromisedMatter),
}

/// A request on its way back to the owner, which records it and frees what it holds.
pub(super) struct Receipt {
    /// The number of steps taken before the request was applied.
    pub step: u64,
    pub request: Request,
}

/// A request's place among all that an owner has sent, from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Ticket(pub u64);
