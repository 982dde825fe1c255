//! The owner's end of the two queues: requests go to the leader, and each comes back as a receipt.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use super::error::SimError;
use super::request::{Receipt, Request};
use crate::sim::command::{Command, MatterEdit};

/// The most requests that can wait for the workers.
const QUEUE_CAPACITY: u64 = 8192;
/// Commands from the pointer leave this many places free, so that a flood of clicks cannot block other requests.
const KEPT_FOR_CONTROL: u64 = 1024;

pub(super) struct Mailbox {
    requests: SyncSender<Request>,
    receipts: Receiver<Receipt>,
    sent: u64,
    answered: u64,
    /// When the oldest request that no frame shows yet was sent.
    waiting_since: Option<Instant>,
}

impl Mailbox {
    /// Also returns the leader's ends of the queues.
    pub fn new() -> (Self, Receiver<Request>, SyncSender<Receipt>) {
        let (requests, leaders_requests) = sync_channel(QUEUE_CAPACITY as usize);
        let (leaders_receipts, receipts) = sync_channel(QUEUE_CAPACITY as usize);
        (Self { requests, receipts, sent: 0, answered: 0, waiting_since: None }, leaders_requests, leaders_receipts)
    }

    pub fn send(&mut self, request: Request) -> Result<(), SimError> {
        let is_from_pointer = matches!(
            request,
            Request::Command(
                Command::Spawn(..)
                    | Command::Drag { .. }
                    | Command::Force(Some(_))
                    | Command::Matter(MatterEdit::Paint(..) | MatterEdit::Erase(_))
                    | Command::Field(..)
                    | Command::Place(..)
            )
        );
        let limit = if is_from_pointer { QUEUE_CAPACITY - KEPT_FOR_CONTROL } else { QUEUE_CAPACITY };
        if self.sent - self.answered >= limit {
            return Err(SimError::Busy);
        }
        // The queue has room, so this fails only if the leader is gone. The next frame says so.
        let _ = self.requests.try_send(request);
        self.sent += 1;
        self.waiting_since.get_or_insert_with(Instant::now);
        Ok(())
    }

    /// The new receipts of a frame that has `answered` so many requests in all. Reading further could wait on a receipt
    /// that the leader is still writing.
    pub fn receipts_up_to(&mut self, answered: u64) -> impl Iterator<Item = Receipt> {
        let new = answered - std::mem::replace(&mut self.answered, answered);
        if new > 0 {
            self.waiting_since = (answered < self.sent).then(Instant::now);
        }
        self.receipts.try_iter().take(new as usize)
    }

    pub fn sent(&self) -> u64 {
        self.sent
    }

    pub fn answered(&self) -> u64 {
        self.answered
    }

    pub fn unanswered_for(&self, now: Instant) -> Option<Duration> {
        self.waiting_since.map(|since| now.saturating_duration_since(since))
    }
}
