//! How a step has its phases run, without knowing on which threads.

use super::limits::MAX_SHARES;

/// A rough amount of computing. The unit is an eighth of a ballistic particle's step, and that step takes about a
/// nanosecond.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cost(pub u64);

impl Cost {
    pub const fn of_nanoseconds(nanoseconds: u64) -> Self {
        Self(8 * nanoseconds)
    }

    #[must_use]
    pub fn times(self, count: usize) -> Self {
        Self(self.0 * count as u64)
    }
}

/// Runs phases. A phase is a function over blocks, and ends when every block is done.
///
/// Each block owns the memory that it writes, so the borrow checker proves that the blocks of a phase cannot race, and
/// no result depends on who runs which.
pub(crate) trait Executor {
    /// Says what the next phase costs, so that as many workers take part as it pays for.
    fn recruit(&mut self, cost: Cost);

    /// How fast each of the recruited workers is, beside the others.
    fn speeds(&self) -> &[f32];

    /// Runs a phase in which each worker has one element of `scratch` to itself. So no more workers take part than
    /// `scratch` has elements.
    fn run_with<S: Send, B: Send>(
        &mut self,
        scratch: &mut [S],
        blocks: impl Iterator<Item = B>,
        work: impl Fn(&mut S, B) + Sync,
    );

    fn run<B: Send>(&mut self, blocks: impl Iterator<Item = B>, work: impl Fn(B) + Sync) {
        self.run_with(&mut [(); MAX_SHARES], blocks, |(), block| work(block));
    }

    /// [`Executor::run`], for stretches that would each have been cut into `parts` blocks if there were more workers.
    fn run_stretches<B: Send>(&mut self, stretches: impl Iterator<Item = B>, _parts: usize, work: impl Fn(B) + Sync) {
        self.run(stretches, work);
    }

    /// Runs a phase that has one share for each of the [`Executor::speeds`]. `hand_in` gets their results in order, one
    /// at a time. The work could have been cut into `finest_blocks`, had it not needed to stay in one stretch for each.
    fn run_shares<B: Send, R: Send>(
        &mut self,
        shares: impl Iterator<Item = B>,
        finest_blocks: usize,
        work: impl Fn(B) -> R + Sync,
        hand_in: impl FnMut(R) + Send,
    );
}

/// Runs each phase's blocks in a loop.
pub(crate) struct CallingThread;

impl Executor for CallingThread {
    fn recruit(&mut self, _: Cost) {}

    fn speeds(&self) -> &[f32] {
        &[1.0]
    }

    fn run_with<S: Send, B: Send>(
        &mut self,
        scratch: &mut [S],
        blocks: impl Iterator<Item = B>,
        work: impl Fn(&mut S, B) + Sync,
    ) {
        for block in blocks {
            work(&mut scratch[0], block);
        }
    }

    fn run_shares<B: Send, R: Send>(
        &mut self,
        shares: impl Iterator<Item = B>,
        _: usize,
        work: impl Fn(B) -> R + Sync,
        mut hand_in: impl FnMut(R) + Send,
    ) {
        for share in shares {
            hand_in(work(share));
        }
    }
}
